#include "base/text.h"
#include "symbols/lasting.h"
#include "symbols/symbols-private.h"
#include "symbols/trampolines.h"
#include "symbols/unwind.h"

#define CACHE_BITS 12
#define MAX_FRAME_CACHE_BITS 16
#define MAX_MAPPINGS_OF_A_FILE 8
#define GENERATED_CODE_NAME "[bpf]"

/* What a cached answer depends on, besides the address and the state of its address space. */
enum {
    KEY_USED = 1 << 0,
    KEY_KERNEL = 1 << 1,
    KEY_LINE = 1 << 2,
    KEY_RETURN_ADDRESS = 1 << 3,
};

typedef struct {
    const TlSpace *space;
    unsigned flags;
    bool is_interrupt_entry;
    const TlInlineChain *chain;
    TlFrame frame;
} CachedFrame;

typedef struct {
    const TlSpace *space;
    uint64_t address;
    const TlCallFrame *rules;
} CachedRules;

typedef struct {
    const TlSpace *space;
    bool is_found;
} LazySpace;

struct TlResolver {
    TlSymbols *symbols;
    TlSymbolSnapshot *snapshot;
    CachedFrame *frames; /* both direct-mapped, and made when first needed */
    CachedRules *rules;
    unsigned frame_bits;
    size_t frame_misses; /* since `frames` was made */

    int64_t pid;
    TlMoment moment;
    TlLookup lookup;
    bool provisional;
    bool wants_inlined;
    bool found_interrupt;
    const TlInlineChain *found_chain;
    LazySpace spaces[2]; /* the process's and the kernel's */
};

TlResolver *tl_resolver_new(TlSymbols *symbols)
{
    TlResolver *resolver = g_new0(TlResolver, 1);
    resolver->symbols = symbols;
    resolver->frame_bits = CACHE_BITS;
    return resolver;
}

static void forget_snapshot(TlResolver *resolver)
{
    g_clear_pointer(&resolver->snapshot, tl_symbol_snapshot_unref);
    g_clear_pointer(&resolver->frames, g_free);
    g_clear_pointer(&resolver->rules, g_free);
    resolver->spaces[0] = resolver->spaces[1] = (LazySpace){0};
}

void tl_resolver_free(TlResolver *resolver)
{
    if (!resolver)
        return;
    forget_snapshot(resolver);
    g_free(resolver);
}

void tl_resolver_seek(TlResolver *resolver, int64_t pid, TlMoment moment, TlDecodeParts parts)
{
    if (resolver->snapshot && !tl_symbols_is_current(resolver->symbols, resolver->snapshot))
        forget_snapshot(resolver);
    resolver->pid = pid;
    resolver->moment = moment;
    resolver->wants_inlined = parts & TL_DECODE_INLINED && !resolver->symbols->search.options.no_inline;
    resolver->lookup = (TlLookup){.wants_line = parts & TL_DECODE_LINES || resolver->wants_inlined,
                                  .may_wait = !(parts & TL_DECODE_NO_WAIT)};
    resolver->provisional = false;
    resolver->spaces[0].is_found = resolver->spaces[1].is_found = false;
}

/* A large program has more hot addresses than a small cache has room for. */
static void prepare_frame_cache(TlResolver *resolver)
{
    if (resolver->frame_bits < MAX_FRAME_CACHE_BITS && resolver->frame_misses >> resolver->frame_bits >= 4) {
        resolver->frame_bits += 2;
        resolver->frame_misses = 0;
        g_clear_pointer(&resolver->frames, g_free);
    }
    if (!resolver->frames)
        resolver->frames = g_new0(CachedFrame, (size_t)1 << resolver->frame_bits);
}

/* False if that would mean waiting. */
static bool find_space(TlResolver *resolver, bool in_kernel)
{
    if (!resolver->snapshot)
        resolver->snapshot = tl_symbols_snapshot(resolver->symbols, resolver->lookup.may_wait);
    if (!resolver->snapshot) {
        resolver->provisional = true;
        return false;
    }
    resolver->lookup.spaces = resolver->snapshot->spaces;
    prepare_frame_cache(resolver);
    const TlSpace *space = resolver->spaces[in_kernel].space;
    int64_t pid = in_kernel ? TL_KERNEL_PID : resolver->pid;
    if (!in_kernel && pid == TL_KERNEL_PID) /* which is also the pid of a dying task */
        space = NULL;
    else if (!tl_space_is_at(space, pid, resolver->moment))
        space = tl_spaces_at(resolver->snapshot->spaces, pid, resolver->moment);
    resolver->spaces[in_kernel] = (LazySpace){space, true};
    return true;
}

uint64_t tl_resolver_space_identity(TlResolver *resolver, bool in_kernel)
{
    return find_space(resolver, in_kernel) ? tl_space_identity(resolver->spaces[in_kernel].space) : 0;
}

bool tl_resolver_has_mappings(TlResolver *resolver)
{
    return find_space(resolver, false) &&
           (resolver->snapshot->has_kernel_mapping || tl_space_program(resolver->spaces[false].space));
}

unsigned tl_resolver_program_bits(TlResolver *resolver)
{
    const TlSpace *space = find_space(resolver, false) ? resolver->spaces[false].space : NULL;
    const TlProgram *program = tl_space_program(space);
    if (!program || program->bits)
        return program ? program->bits : 0;
    const TlRegion *region = program->file_address ? tl_space_find(space, program->file_address) : NULL;
    TlLookup lookup = resolver->lookup;
    return region && region->binary ? tl_binary_bits(region->binary, &lookup) : 0;
}

static size_t cache_slot(const TlSpace *space, uint64_t address, unsigned bits)
{
    return ((address ^ (uint64_t)(uintptr_t)space << 16) * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - bits);
}

static void describe(TlResolver *resolver, uint64_t address, bool in_kernel, TlLookup *lookup, TlFrame *frame)
{
    const TlRegion *region = tl_space_find(resolver->spaces[in_kernel].space, address);
    *frame = (TlFrame){.address = address, .in_kernel = in_kernel};
    if (tl_embedded_describe(resolver->symbols, region, in_kernel, lookup, frame))
        return;
    if (region && region->symbol) {
        frame->module = GENERATED_CODE_NAME;
        frame->symbol = region->symbol;
        frame->offset = frame->address - region->mapping.start;
    } else if (in_kernel) {
        tl_kernel_describe(resolver->snapshot->kernel, region, lookup, frame);
    } else if (region && (region->mapping.kind != TL_MAPPING_WHOLE_FILE ||
                          tl_region_is_lasting(resolver->spaces[false].space, region, lookup))) {
        frame->module = region->mapping.path;
        if (region->binary)
            tl_binary_describe(region->binary, &region->mapping, lookup, frame);
    }
}

static void describe_caller(TlResolver *resolver, uint64_t address, bool in_kernel, TlLookup *lookup,
                            TlFrame *frame)
{
    TlLookup name_only = *lookup;
    name_only.wants_line = false;
    describe(resolver, address, in_kernel, &name_only, frame);
    lookup->provisional |= name_only.provisional;
    bool follows_call =
        address > 0 && !(frame->symbol && frame->offset == 0 && tl_is_trampoline(frame->symbol));

    describe(resolver, address - follows_call, in_kernel, lookup, frame);
    frame->address = address;
    if (frame->symbol)
        frame->offset += follows_call;
}

static inline void find(TlResolver *resolver, uint64_t address, unsigned flags, TlFrame *frame)
{
    bool in_kernel = flags & KEY_KERNEL;
    if (!resolver->spaces[in_kernel].is_found && !find_space(resolver, in_kernel)) {
        *frame = (TlFrame){.address = address, .in_kernel = in_kernel};
        resolver->found_interrupt = false;
        resolver->found_chain = NULL;
        return;
    }
    const TlSpace *space = resolver->spaces[in_kernel].space;
    flags |= resolver->lookup.wants_line ? KEY_USED | KEY_LINE : KEY_USED;
    CachedFrame *cached =
        &resolver->frames[cache_slot(space, address, resolver->frame_bits) ^ !!(flags & KEY_RETURN_ADDRESS)];
    if (G_LIKELY(cached->frame.address == address && cached->space == space && cached->flags == flags)) {
        *frame = cached->frame;
        resolver->found_interrupt = cached->is_interrupt_entry;
        resolver->found_chain = cached->chain;
        return;
    }

    resolver->frame_misses++;
    TlLookup lookup = resolver->lookup;
    if (flags & KEY_RETURN_ADDRESS)
        describe_caller(resolver, address, in_kernel, &lookup, frame);
    else
        describe(resolver, address, in_kernel, &lookup, frame);
    resolver->found_interrupt = in_kernel && frame->symbol && tl_is_interrupt_entry(frame->symbol);
    resolver->found_chain = lookup.chain;
    if (lookup.provisional)
        resolver->provisional = true;
    else
        *cached = (CachedFrame){space, flags, resolver->found_interrupt, lookup.chain, *frame};
}

void tl_resolver_find(TlResolver *resolver, uint64_t address, bool in_kernel, TlFrame *frame)
{
    find(resolver, address, in_kernel ? KEY_KERNEL : 0, frame);
}

void tl_resolver_find_caller(TlResolver *resolver, uint64_t address, bool in_kernel, TlFrame *frame)
{
    find(resolver, address, KEY_RETURN_ADDRESS | (in_kernel ? KEY_KERNEL : 0), frame);
}

size_t tl_resolver_count_inlined(const TlResolver *resolver)
{
    return resolver->wants_inlined && resolver->found_chain ? resolver->found_chain->depth - 1 : 0;
}

TlFrame tl_resolver_inlined(const TlResolver *resolver, const TlFrame *found, size_t index)
{
    const TlSourceLine *line = &resolver->found_chain->lines[resolver->found_chain->depth - 1 - index];
    return (TlFrame){.address = found->address,
                     .symbol = line->function,
                     .module = found->module,
                     .file = line->file,
                     .line = line->line,
                     .inlined = true,
                     .in_kernel = found->in_kernel};
}

/* A file's variables lie behind its code, with at most a few other mappings of it between. */
void tl_resolver_find_variable(TlResolver *resolver, uint64_t address, TlFrame *variable)
{
    *variable = (TlFrame){.address = address};
    if (!find_space(resolver, false))
        return;
    TlLookup lookup = resolver->lookup;
    uint64_t below = address;
    for (int i = 0; i < MAX_MAPPINGS_OF_A_FILE; i++) {
        const TlRegion *region = tl_space_find_stretch(resolver->spaces[false].space, &below);
        if (region && region->binary && !region->mapping.is_data) {
            tl_binary_describe_variable(region->binary, &region->mapping, &lookup, variable);
            break;
        }
        if (below-- == 0)
            break;
    }
    resolver->provisional |= lookup.provisional;
}

bool tl_resolver_found_interrupt(const TlResolver *resolver)
{
    return resolver->found_interrupt;
}

static bool find_call_frame(void *data, uint64_t address, const TlCallFrame **rules)
{
    TlResolver *resolver = data;
    const TlSpace *space = resolver->spaces[false].space;
    CachedRules *cached = &resolver->rules[cache_slot(space, address, CACHE_BITS)];
    if (space && cached->space == space && cached->address == address) {
        *rules = cached->rules;
        return true;
    }
    const TlRegion *region = tl_space_find(space, address);
    if (!region || !region->binary)
        return false;
    TlLookup lookup = resolver->lookup;
    *rules = tl_binary_call_frame(region->binary, &region->mapping, &lookup, address);
    if (lookup.provisional)
        resolver->provisional = true;
    else
        *cached = (CachedRules){space, address, *rules};
    return !lookup.provisional;
}

size_t tl_resolver_unwind(TlResolver *resolver, const TlUserState *state,
                          TlUnwoundFrame frames[TL_MAX_UNWOUND_FRAMES])
{
    if (!find_space(resolver, false))
        return 0;
    if (!resolver->rules)
        resolver->rules = g_new0(CachedRules, 1 << CACHE_BITS);
    const char *architecture = resolver->snapshot->architecture;
    size_t count = tl_unwind(architecture, state, find_call_frame, resolver, frames);
    if (count == 0 && !tl_unwind_knows(architecture))
        tl_symbols_note_foreign_stack(resolver->symbols);
    /* A guess from the frame pointer that leads to no code is no frame. */
    if (count > 1 && !tl_space_find(resolver->spaces[false].space,
                                    frames[count - 1].address - frames[count - 1].is_return_address))
        count--;
    return count;
}

bool tl_resolver_is_provisional(const TlResolver *resolver)
{
    return resolver->provisional;
}

void tl_frame_append_name(GString *out, const TlFrame *frame)
{
    if (!frame->symbol) {
        tl_text_append_hex(out, frame->address);
        return;
    }
    tl_text_append_string(out, frame->symbol);
    if (frame->offset > 0) {
        g_string_append_c(out, '+');
        tl_text_append_hex(out, frame->offset);
    }
}
