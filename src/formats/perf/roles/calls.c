#include "formats/perf/roles/calls.h"

#define N_ARGUMENTS 6
#define REGISTERS_OF_32_BITS 1
#define REGISTERS_OF_64_BITS 2
#define N_RECENT_CALLS 64

/* How far into a sample without a call chain the number lies. */
#define USUAL_REACH 72

/* In sys_enter, the arguments follow the number, and all are longs of the kernel. */
static bool has_wide_argument(const TlPerfSample *sample, const TlLinuxField *id)
{
    TlBytes arguments = tl_bytes_clip(sample->raw, (uint64_t)id->offset + 8, N_ARGUMENTS * sizeof(uint64_t));
    for (size_t at = 0; at + 8 <= arguments.size; at += 8) {
        if (tl_linux_argument_is_wide(tl_peek_u64(arguments.data + at, sample->big_endian)))
            return true;
    }
    return false;
}

static unsigned bits_of_registers(TlPerfSample *sample)
{
    if (!tl_perf_sample_has(sample, TL_PERF_SAMPLE_REGS_USER))
        return 0;
    TlPerfSampleTail tail;
    tl_perf_sample_read_tail(sample, &tail);
    uint64_t abi = tail.user_registers.abi;
    return abi & REGISTERS_OF_32_BITS ? 32 : abi & REGISTERS_OF_64_BITS ? 64 : 0;
}

/* Where the program made the call: the first user address of the call chain, or 0. */
static uint64_t user_address(const TlPerfSample *sample)
{
    if ((sample->misc & TL_PERF_MISC_MODE) == TL_PERF_MODE_USER &&
        tl_perf_sample_has(sample, TL_PERF_SAMPLE_IP))
        return sample->ip;
    TlBytes chain = sample->call_chain;
    for (size_t at = 0; at + 16 <= chain.size; at += 8) {
        if (tl_peek_u64(chain.data + at, sample->big_endian) == TL_PERF_CONTEXT_USER)
            return tl_peek_u64(chain.data + at + 8, sample->big_endian);
    }
    return 0;
}

/* What the sample itself shows of its program: 32, 64 or 0. */
static unsigned bits_of_sample(TlPerfSample *sample, TlRole role, const TlLinuxField *id)
{
    unsigned bits = bits_of_registers(sample);
    if (bits)
        return bits;
    uint64_t address = user_address(sample);
    if (address > UINT32_MAX && address < TL_PERF_CONTEXT_FIRST)
        return 64;
    return role == TL_ROLE_BEGIN && has_wide_argument(sample, id) ? 64 : 0;
}

static unsigned bits_of_process(const TlPerfRecording *recording, TlResolver *resolver,
                                const TlPerfSample *sample)
{
    unsigned bits = tl_resolver_program_bits(resolver);
    if (bits)
        return bits;
    if (tl_is_code_of_32_bits(user_address(sample)))
        return 32;
    /* A file that holds no mappings says of its programs only what machine they are for. */
    return tl_resolver_has_mappings(resolver) ? 0 : recording->abi.bits;
}

bool tl_perf_read_call(const TlPerfRecording *recording, TlResolver *resolver, TlEntry entry, TlRole role,
                       const TlLinuxField *id, TlLinuxCall *call)
{
    bool big_endian = recording->big_endian;
    TlPerfRecord record = tl_perf_recording_record(recording, entry.locator);
    if (record.type != TL_PERF_RECORD_SAMPLE)
        return false;
    const TlPerfAttr *attr = tl_perf_attrs_of_sample(&recording->attrs, record.bytes, big_endian);
    if (!attr || attr->event_type != entry.type || record.bytes.size < attr->min_sample_size)
        return false;
    TlPerfSample sample;
    tl_perf_sample_read(&sample, attr, record, big_endian);
    int32_t number = (int32_t)tl_linux_field_number(id, sample.raw, big_endian);
    TlLinuxAbi abi = recording->abi;
    if (sample.raw.size == 0 || (role == TL_ROLE_END && !tl_linux_exit_identifies_call(abi.family, number)))
        return false;

    /* The size of a long tells the kernel's width, which `uname -m` hides from a perf under linux32. */
    abi.bits = id->size == 8 ? bits_of_sample(&sample, role, id) : 32;
    if (abi.bits == 0) {
        tl_resolver_seek(resolver, tl_perf_sample_origin(attr, record.bytes.data, big_endian).pid,
                         tl_perf_recording_moment(recording, entry.time, entry.locator), 0);
        abi.bits = bits_of_process(recording, resolver, &sample);
    }
    *call = tl_linux_call(abi, number, false);
    return role == TL_ROLE_BEGIN || abi.bits != 0;
}

typedef struct {
    TlLinuxCall call;
    int32_t number;
    bool exit_identifies, is_set;
} RecentCall;

/* One of 64 bits, while it maps nothing new. */
typedef struct {
    int64_t pid;
    RecentCall recent[N_RECENT_CALLS]; /* by number */
} Program;

static uintptr_t find_space(const TlPerfRecording *recording, TlResolver *resolver, int64_t pid,
                            TlEntry entry)
{
    tl_resolver_seek(resolver, pid, tl_perf_recording_moment(recording, entry.time, entry.locator), 0);
    return tl_resolver_space_identity(resolver, false);
}

static unsigned bits_between(const TlPerfRecording *recording, TlResolver *resolver, int64_t pid,
                             TlEntry first, TlEntry last)
{
    uintptr_t space = find_space(recording, resolver, pid, last);
    return find_space(recording, resolver, pid, first) == space ? tl_resolver_program_bits(resolver) : 0;
}

/* False unless it is a sample of the usual kind, from a program of 64 bits. Then nothing that it shows can
 * change the answer. */
static inline bool read_usual_call(const TlPerfRecording *recording, TlPerfRecord record, TlEntry entry,
                                   const TlMeaning *meaning, Program *program, TlEventNumber *found)
{
    bool big_endian = recording->big_endian;
    const TlPerfAttr *attr = record.type == TL_PERF_RECORD_SAMPLE
                                 ? tl_perf_attrs_of_sample(&recording->attrs, record.bytes, big_endian)
                                 : NULL;
    const TlLinuxField *id = meaning->notes[0];
    uint64_t telling = TL_PERF_SAMPLE_READ | TL_PERF_SAMPLE_REGS_USER | TL_PERF_SAMPLE_RAW;
    if (!attr || attr->event_type != entry.type || record.bytes.size < attr->min_sample_size ||
        id->size != 8 || (attr->sample_type & telling) != TL_PERF_SAMPLE_RAW || attr->tid_at == 0 ||
        (int32_t)tl_peek_u32(record.bytes.data + attr->tid_at, big_endian) != program->pid)
        return false;
    TlReader reader = tl_reader(record.bytes, big_endian);
    tl_reader_take(&reader, attr->min_sample_size);
    if (attr->sample_type & TL_PERF_SAMPLE_CALLCHAIN) {
        uint64_t depth = tl_reader_u64(&reader);
        tl_reader_take(&reader, MIN(depth, UINT16_MAX) * 8);
    }
    TlBytes raw = tl_reader_bytes(&reader, tl_reader_u32(&reader));
    if (reader.overrun || !tl_bytes_has(raw, id->offset, 8))
        return false;
    int32_t number = (int32_t)tl_peek_u64(raw.data + id->offset, big_endian);
    RecentCall *recent = &program->recent[(uint32_t)number % N_RECENT_CALLS];
    if (G_UNLIKELY(!recent->is_set || recent->number != number))
        *recent = (RecentCall){tl_linux_call((TlLinuxAbi){recording->abi.family, 64}, number, false), number,
                               tl_linux_exit_identifies_call(recording->abi.family, number), true};
    *found = (TlEventNumber){recent->call, meaning->role == TL_ROLE_BEGIN || recent->exit_identifies};
    return true;
}

static bool is_call(const TlMeaning *meaning)
{
    return meaning->numbered && meaning->kind == TL_SPAN_SYSCALL;
}

static int64_t pid_of(const TlPerfRecording *recording, TlEntry entry)
{
    TlPerfSample sample;
    TlPerfOrigin origin;
    return tl_perf_read_payload(recording, entry, &sample, &origin) ? origin.pid : TL_UNKNOWN;
}

size_t tl_perf_read_calls(void *source, void *scratch, const TlEntry *entries, size_t count,
                          const TlMeaning *meanings, TlEventNumber *numbers)
{
    const TlPerfRecording *recording = source;
    if (!is_call(&meanings[entries[0].type]))
        return 0;
    Program program = {.pid = pid_of(recording, entries[0])};
    bool is_wide = bits_between(recording, scratch, program.pid, entries[0], entries[count - 1]) == 64;
    for (size_t i = 0, fetched = 0; i < count; i++) {
        for (; fetched < MIN(i + TL_NUMBERS_AHEAD, count); fetched++) {
            TlBytes ahead = tl_perf_recording_bytes_at(recording, entries[fetched].locator);
            __builtin_prefetch(ahead.data);
            __builtin_prefetch(ahead.data + MIN(ahead.size, USUAL_REACH));
        }
        const TlMeaning *meaning = &meanings[entries[i].type];
        if (!is_call(meaning))
            return i;
        if (is_wide && read_usual_call(recording, tl_perf_recording_record(recording, entries[i].locator),
                                       entries[i], meaning, &program, &numbers[i]))
            continue;
        numbers[i].value = 0;
        numbers[i].is_known = tl_perf_read_call(recording, scratch, entries[i], meaning->role,
                                                meaning->notes[0], &numbers[i].value);
    }
    return count;
}
