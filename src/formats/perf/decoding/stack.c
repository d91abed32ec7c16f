#include "formats/perf/decoding/stack.h"

#include "base/hash.h"

#define REGISTERS_OF_32_BITS 1
#define MAX_DEPTH_WITH_INLINED 65536 /* a crafted file could make each address hundreds of frames */

typedef struct {
    TlPerfDecoding *decoding;
    TlFrame *frames;
    size_t depth, room;
} Stack;

static inline void append(Stack *stack, TlFrame frame)
{
    if (G_UNLIKELY(stack->depth == stack->room)) {
        stack->room *= 2;
        TlFrame *frames = tl_arena_alloc(stack->decoding->event->arena, stack->room * sizeof *frames);
        stack->frames = memcpy(frames, stack->frames, stack->depth * sizeof *frames);
    }
    stack->frames[stack->depth++] = frame;
}

static void push(Stack *stack, uint64_t address, TlPerfMode mode, bool is_return_address)
{
    TlPerfDecoding *decoding = stack->decoding;
    TlFrame frame;
    /* simpleperf and hiperf keep the symbols of just the addresses that they write, and their unwinders have
     * moved those back to the calls. */
    is_return_address &= decoding->recording->producer == TL_PERF_BY_PERF;
    if (!is_return_address || (mode != TL_PERF_MODE_KERNEL && mode != TL_PERF_MODE_USER)) {
        tl_perf_find_frame(decoding, address, mode, &frame);
    } else {
        tl_resolver_find_caller(tl_perf_resolver(decoding), address, mode == TL_PERF_MODE_KERNEL, &frame);
        if (decoding->parts & TL_DECODE_NO_WAIT)
            decoding->event->provisional |= tl_resolver_is_provisional(decoding->resolver);
    }
    size_t n_inlined = frame.module ? tl_resolver_count_inlined(decoding->resolver) : 0;
    for (size_t i = 0; i < n_inlined && stack->depth < MAX_DEPTH_WITH_INLINED; i++)
        append(stack, tl_resolver_inlined(decoding->resolver, &frame, i));
    append(stack, frame);
}

static TlPerfMode mode_of_marker(uint64_t marker)
{
    if (marker == TL_PERF_CONTEXT_KERNEL)
        return TL_PERF_MODE_KERNEL;
    return marker == TL_PERF_CONTEXT_USER ? TL_PERF_MODE_USER : TL_PERF_MODE_GUEST_KERNEL;
}

/* The kernel's half and the user's each begin where the code was, and go on with return addresses. */
static void push_chain(Stack *stack, TlBytes chain, TlPerfMode mode)
{
    bool is_return_address = false;
    for (size_t at = 0; at + 8 <= chain.size; at += 8) {
        uint64_t address = tl_peek_u64(chain.data + at, stack->decoding->recording->big_endian);
        if (address >= TL_PERF_CONTEXT_FIRST) {
            mode = mode_of_marker(address);
            is_return_address = false;
        } else {
            push(stack, address, mode, is_return_address);
            is_return_address =
                mode != TL_PERF_MODE_KERNEL || !tl_resolver_found_interrupt(stack->decoding->resolver);
        }
    }
}

/* Cuts a marker and a cookie off the end of the chain, and finds the record that they stand for. */
static const TlPerfDeferredChain *take_cookie(const TlPerfDecoding *decoding, TlBytes *chain)
{
    bool big_endian = decoding->recording->big_endian;
    const uint8_t *end = chain->data + chain->size;
    if (chain->size < 16 || tl_peek_u64(end - 16, big_endian) != TL_PERF_CONTEXT_USER_DEFERRED)
        return NULL;
    chain->size -= 16;

    const TlPerfDeferredChain wanted = {.cookie = tl_peek_u64(end - 8, big_endian),
                                        .tid = decoding->event->tid};
    return tl_perf_table_find(&decoding->recording->deferred_chains, &wanted);
}

static TlBytes addresses_of(const TlPerfRecording *recording, const TlPerfDeferredChain *deferred)
{
    TlPerfRecord record = tl_perf_recording_record(recording, deferred->moment.order);
    TlReader body = tl_reader(tl_perf_record_body(record), recording->big_endian);
    tl_reader_u64(&body);
    uint64_t count = tl_reader_u64(&body);
    return tl_reader_bytes(&body, MIN(count, UINT16_MAX) * 8);
}

/* The addresses were taken on the way back to user space, which an exec may have changed by then. */
static void push_deferred(Stack *stack, TlBytes addresses, TlMoment moment)
{
    TlPerfDecoding *decoding = stack->decoding;
    tl_resolver_seek(decoding->resolver, decoding->event->pid, moment, decoding->parts);
    decoding->resolver_is_ready = true;
    push_chain(stack, addresses, TL_PERF_MODE_USER);
    decoding->resolver_is_ready = false;
}

/* The chain up to its user half. */
static TlBytes kernel_half(TlBytes chain, bool big_endian)
{
    size_t size = 0;
    while (size < chain.size && tl_peek_u64(chain.data + size, big_endian) != TL_PERF_CONTEXT_USER)
        size += 8;
    return (TlBytes){chain.data, size};
}

static size_t unwind(TlPerfDecoding *decoding, const TlPerfSample *sample, const TlPerfSampleTail *tail,
                     TlUnwoundFrame frames[TL_MAX_UNWOUND_FRAMES])
{
    if (tail->user_registers.abi == 0 || tail->user_stack.size == 0)
        return 0;
    uint64_t registers[64];
    for (size_t i = 0; i < tail->user_registers.values.size / 8; i++)
        registers[i] = tl_peek_u64(tail->user_registers.values.data + i * 8, sample->big_endian);
    const TlUserState state = {
        .is_32_bit = tail->user_registers.abi == REGISTERS_OF_32_BITS,
        .register_mask = sample->attr->user_register_mask,
        .registers = registers,
        .stack = tail->user_stack.data,
        .stack_size = tail->user_stack.size,
    };
    size_t count = tl_resolver_unwind(tl_perf_resolver(decoding), &state, frames);
    decoding->event->provisional |= tl_resolver_is_provisional(decoding->resolver);
    return count;
}

/* --call-graph lbr: each branch is a call that has not returned yet. */
static void push_calls(Stack *stack, const TlPerfSample *sample, TlBytes calls)
{
    bool in_user = (sample->misc & TL_PERF_MISC_MODE) == TL_PERF_MODE_USER;
    push(stack, in_user ? sample->ip : tl_peek_u64(calls.data + 8, sample->big_endian), TL_PERF_MODE_USER,
         false);
    for (size_t at = 0; at < calls.size; at += TL_PERF_BRANCH_SIZE)
        push(stack, tl_peek_u64(calls.data + at, sample->big_endian), TL_PERF_MODE_USER, false);
}

void tl_perf_decode_stack(TlPerfDecoding *decoding, const TlPerfSample *sample, const TlPerfSampleTail *tail)
{
    TlPerfMode mode = sample->misc & TL_PERF_MISC_MODE;
    TlBytes chain = sample->call_chain;
    const TlPerfDeferredChain *later = take_cookie(decoding, &chain);
    TlBytes deferred = later ? addresses_of(decoding->recording, later) : (TlBytes){0};
    TlUnwoundFrame unwound[TL_MAX_UNWOUND_FRAMES];
    size_t n_unwound = unwind(decoding, sample, tail, unwound);
    bool has_calls = n_unwound == 0 && sample->attr->branch_sample_type & TL_PERF_BRANCH_CALL_STACK;
    TlBytes calls = has_calls ? tail->branches : (TlBytes){0};
    if (n_unwound > 0 || calls.size > 0)
        chain = kernel_half(chain, sample->big_endian);

    size_t room = (chain.size + deferred.size) / 8 + n_unwound + calls.size / TL_PERF_BRANCH_SIZE + 1;
    Stack stack = {.decoding = decoding,
                   .frames = tl_arena_alloc(decoding->event->arena, room * sizeof(TlFrame)),
                   .room = room};
    push_chain(&stack, chain, mode);
    if (later)
        push_deferred(&stack, deferred, later->moment);
    for (size_t i = 0; i < n_unwound; i++)
        push(&stack, unwound[i].address, TL_PERF_MODE_USER, unwound[i].is_return_address);
    if (calls.size > 0)
        push_calls(&stack, sample, calls);
    if (stack.depth == 0 && sample->attr->type != TL_PERF_TYPE_TRACEPOINT &&
        tl_perf_sample_has(sample, TL_PERF_SAMPLE_IP))
        push(&stack, sample->ip, mode, false);

    decoding->event->stack = stack.frames;
    decoding->event->stack_depth = stack.depth;
}

/* Only for a stack that is all in the sample's own call chain, or is just its address. */
/* The period is the last of the fixed words. */
static uint64_t weight_of(const TlPerfAttr *attr, TlPerfRecord record, bool big_endian)
{
    return attr->sample_type & TL_PERF_SAMPLE_PERIOD
               ? tl_peek_u64(record.bytes.data + attr->min_sample_size - 8, big_endian)
               : tl_perf_attr_fixed_weight(attr);
}

bool tl_perf_read_weight(void *source, uint64_t locator, uint64_t *weight)
{
    const TlPerfRecording *recording = source;
    TlPerfRecord record = tl_perf_recording_record(recording, locator);
    if (record.type != TL_PERF_RECORD_SAMPLE || !tl_perf_table_is_empty(&recording->members))
        return false;
    const TlPerfAttr *attr = tl_perf_attrs_of_sample(&recording->attrs, record.bytes, recording->big_endian);
    if (!attr || attr->sample_type & TL_PERF_SAMPLE_READ || record.bytes.size < attr->min_sample_size)
        return false;
    *weight = weight_of(attr, record, recording->big_endian);
    return true;
}

bool tl_perf_hash_stack(void *source, void *scratch, TlEntry entry, uint64_t *hash, uint64_t *weight)
{
    const uint64_t elsewhere = TL_PERF_SAMPLE_READ | TL_PERF_SAMPLE_STACK_USER | TL_PERF_SAMPLE_BRANCH_STACK;
    const TlPerfRecording *recording = source;
    bool big_endian = recording->big_endian;
    TlPerfRecord record = tl_perf_recording_record(recording, entry.locator);
    if (record.type != TL_PERF_RECORD_SAMPLE || !tl_perf_table_is_empty(&recording->deferred_chains) ||
        !tl_perf_table_is_empty(&recording->members) || recording->stack_nodes->len > 0)
        return false;
    const TlPerfAttr *attr = tl_perf_attrs_of_sample(&recording->attrs, record.bytes, big_endian);
    if (!attr || attr->sample_type & elsewhere || record.bytes.size < attr->min_sample_size)
        return false;

    *weight = weight_of(attr, record, big_endian);
    TlReader reader = tl_reader(record.bytes, big_endian);
    tl_reader_take(&reader, attr->min_sample_size);
    uint64_t depth = attr->sample_type & TL_PERF_SAMPLE_CALLCHAIN ? tl_reader_u64(&reader) : 0;
    TlBytes chain = tl_reader_bytes(&reader, MIN(depth, UINT16_MAX) * 8);
    uint64_t sum = tl_hash_mix(TL_HASH_SEED, (uint64_t)entry.type << 16 | record.misc);
    if (attr->sample_type & TL_PERF_SAMPLE_IP) {
        size_t words_before = attr->sample_type & TL_PERF_SAMPLE_IDENTIFIER ? 2 : 1;
        sum = tl_hash_mix(sum, tl_peek_u64(record.bytes.data + 8 * words_before, big_endian));
    }
    bool in_kernel = (record.misc & TL_PERF_MISC_MODE) != TL_PERF_MODE_USER;
    for (size_t at = 0; at < chain.size; at += 8) {
        uint64_t address = tl_peek_u64(chain.data + at, big_endian);
        in_kernel |= address == TL_PERF_CONTEXT_KERNEL;
        sum = tl_hash_mix(sum, address);
    }
    tl_resolver_seek(scratch, tl_perf_sample_origin(attr, record.bytes.data, big_endian).pid,
                     tl_perf_recording_moment(recording, entry.time, entry.locator), 0);
    sum = tl_hash_mix(sum, tl_resolver_space_identity(scratch, false));
    *hash = tl_hash_mix(sum, in_kernel ? tl_resolver_space_identity(scratch, true) : 0);
    return true;
}
