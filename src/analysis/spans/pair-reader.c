#include "analysis/spans/pair-reader.h"

#define LEAVES_AHEAD 4
#define CACHE_LINE 64

TlPairPlan tl_pair_plan(TlSpans *spans, const TlPairingStep *steps, TlSpanNamer *const *namers)
{
    size_t n_types = spans->trace->n_types;
    TlPairPlan plan = {spans,
                       steps,
                       namers,
                       g_new0(TlPairAction, n_types + 1),
                       g_new0(uint64_t, n_types + 1),
                       g_new0(const char *, n_types + 1),
                       false,
                       false};
    for (size_t type = 0; type < n_types; type++) {
        const TlPairingStep *step = &steps[type];
        bool is_named = step->begins && step->is_named && namers[type];
        bool reads = step->numbers || is_named;
        uint32_t code = step->family << TL_ACTION_FAMILY_SHIFT;
        code |= (step->begins ? TL_ACTION_BEGINS : 0) | (step->ends ? TL_ACTION_ENDS : 0);
        code |= step->name == TL_NO_NAME || step->is_named ? TL_ACTION_ANY_NAME : 0;
        code |= reads ? TL_ACTION_READS : 0;
        code |= step->exclusive ? TL_ACTION_FIRST_EXCLUSIVE << step->family : 0;
        plan.actions[type] = (TlPairAction){step->name, code};
        plan.stems[type] = is_named ? tl_span_names_text(spans->names, step->name) : NULL;
        plan.uses[type] = (uint64_t)(step->begins || step->ends) | (uint64_t)(reads && step->begins) << 32;
        plan.reads_begins |= reads && step->begins;
        plan.reads_ends |= reads && !step->begins;
    }
    return plan;
}

void tl_pair_plan_clear(TlPairPlan *plan)
{
    g_free(plan->actions);
    g_free(plan->uses);
    g_free(plan->stems);
}

void tl_pair_reader_init(TlPairReader *reader, const TlPairPlan *plan)
{
    *reader = (TlPairReader){plan, tl_decoder_new(plan->spans->trace), .text = g_string_new(NULL)};
}

void tl_pair_reader_clear(TlPairReader *reader)
{
    tl_decoder_free(reader->decoder);
    for (size_t kind = 0; kind < TL_N_SPAN_KINDS; kind++)
        tl_id_map_clear(&reader->by_number[kind]);
    tl_id_map_clear(&reader->by_hash);
    g_string_free(reader->text, TRUE);
}

void tl_pair_reader_seek(TlPairReader *reader, size_t track, uint64_t rank)
{
    const TlIndex *index = reader->plan->spans->grouping->index;
    reader->track = track;
    reader->rank = rank;
    reader->cursor = tl_index_cursor(index, track, rank);
    reader->ties = tl_ties_before(index, track, rank);
    tl_id_map_clear(&reader->by_number[TL_SPAN_FUNCTION]);
}

G_ALWAYS_INLINE static inline void prefetch_leaf(const TlSlots *slots, const TlLeaf *leaf, bool with_locators)
{
    uint64_t slot = tl_leaf_slot(tl_leaf_checked(slots, leaf));
    const char *stamps = (const char *)tl_slots_stamps(slots, slot);
    for (size_t at = 0; at < TL_LEAF_SIZE * sizeof(uint64_t); at += CACHE_LINE)
        __builtin_prefetch(stamps + at);
    if (with_locators) {
        const char *locators = (const char *)tl_slots_low_locators(slots, slot);
        __builtin_prefetch(locators);
        __builtin_prefetch(locators + CACHE_LINE);
    }
}

/* Up to a leaf's worth of neighbouring slots. */
typedef struct {
    const uint64_t *stamps;
    const uint32_t *low_locators;
    int64_t near;
    unsigned count;
    uint32_t offset; /* of the first from the batch's rank */
} Stretch;

static void list_for_reading(const Stretch *stretch, uint32_t mask, TlPairEvent *const *events,
                             TlPairReading *reading)
{
    unsigned count = reading->count;
    for (; mask != 0; mask &= mask - 1, count++) {
        unsigned at = (unsigned)__builtin_ctz(mask);
        reading->entries[count] =
            tl_stamp_entry(stretch->stamps[at], stretch->low_locators[at], stretch->near);
        reading->events[count] = events[at];
    }
    reading->count = count;
}

static uint32_t find_ends_to_read(const TlPairPlan *plan, const Stretch *stretch)
{
    uint32_t mask = 0;
    for (unsigned at = stretch->count; at-- > 0;)
        mask = mask * 2 + ((plan->actions[tl_stamp_type(stretch->stamps[at])].code &
                            (TL_ACTION_READS | TL_ACTION_BEGINS)) == TL_ACTION_READS);
    return mask;
}

static void number_ties(TlTies *ties, const Stretch *stretch, uint32_t mask, TlPairEvent *event)
{
    for (unsigned at = 0; at < stretch->count; at++) {
        uint8_t tie = tl_ties_next(ties, tl_stamp_time(stretch->stamps[at], stretch->near));
        if (mask >> at & 1)
            event++->tie = tie;
    }
}

/* It sorts the entries by masks first, so that neither a branch nor the address of a store waits for one. */
G_ALWAYS_INLINE static inline TlPairEvent *gather(TlPairReader *reader, const Stretch *stretch,
                                                  TlPairEvent *first, bool reads)
{
    const TlPairPlan *plan = reader->plan;
    const TlPairAction *actions = plan->actions;
    const uint64_t *stamps = stretch->stamps;
    int64_t near = stretch->near;
    uint64_t uses = 0;
    bool has_ties = tl_stamp_time(stamps[0], near) == reader->ties.time;
    uint64_t later = UINT64_MAX;
    for (unsigned at = stretch->count; at-- > 0;) {
        uses = uses * 2 + plan->uses[tl_stamp_type(stamps[at])];
        has_ties |= stamps[at] >> TL_STAMP_TIME_SHIFT == later;
        later = stamps[at] >> TL_STAMP_TIME_SHIFT;
    }
    TlPairEvent *events[TL_LEAF_SIZE];
    TlPairEvent *event = first;
    uint32_t offset = stretch->offset;
    for (uint32_t mask = (uint32_t)uses; mask != 0; mask &= mask - 1, event++) {
        unsigned at = (unsigned)__builtin_ctz(mask);
        event->time = tl_stamp_time(stamps[at], near);
        event->action = actions[tl_stamp_type(stamps[at])];
        event->number = 0;
        event->offset = offset + at;
        event->tie = 0;
        if (reads)
            events[at] = event;
    }
    if (has_ties)
        number_ties(&reader->ties, stretch, (uint32_t)uses, first);
    else
        reader->ties = (TlTies){tl_stamp_time(stamps[stretch->count - 1], near), 1};
    if (reads && plan->reads_begins)
        list_for_reading(stretch, (uint32_t)(uses >> 32), events, &reader->begins);
    if (reads && plan->reads_ends)
        list_for_reading(stretch, find_ends_to_read(plan, stretch), events, &reader->ends);
    return event;
}

G_ALWAYS_INLINE static inline void gather_batch(TlPairReader *reader, uint32_t limit, TlPairBatch *batch,
                                                bool reads)
{
    TlCursor *cursor = &reader->cursor;
    TlPairEvent *event = batch->events;
    for (uint32_t offset = 0; offset < limit;) {
        if (cursor->end - cursor->leaf > LEAVES_AHEAD)
            prefetch_leaf(cursor->slots, cursor->leaf + LEAVES_AHEAD, reads);
        unsigned bit = (unsigned)__builtin_ctz(cursor->mask);
        unsigned count = MIN((unsigned)__builtin_ctzll(~((uint64_t)cursor->mask >> bit)), limit - offset);
        uint64_t slot = tl_leaf_slot(cursor->leaf);
        Stretch stretch = {tl_slots_stamps(cursor->slots, slot) + bit,
                           reads ? tl_slots_low_locators(cursor->slots, slot) + bit : NULL,
                           cursor->leaf->first, count, offset};
        event = gather(reader, &stretch, event, reads);
        offset += count;
        cursor->mask &= ~tl_mask_of_first(bit + count);
        if (cursor->mask == 0 && ++cursor->leaf < cursor->end)
            cursor->mask = tl_leaf_checked(cursor->slots, cursor->leaf)->mask;
    }
    event->action.code = 0;
    batch->count = (unsigned)(event - batch->events);
}

static uint32_t read_name(TlPairReader *reader, const TlPairingStep *step, TlEntry entry, uint64_t number)
{
    TlSpans *spans = reader->plan->spans;
    tl_decoder_name_number(reader->decoder, entry, step->numbers, number, g_string_truncate(reader->text, 0));
    uint32_t label = tl_span_names_add(spans->names, reader->text->str);
    if (step->family == TL_SPAN_FUNCTION && spans->notes_calls) {
        const TlProcess *process = tl_track_process(&spans->grouping->tracks[reader->track]);
        tl_span_names_note_call(spans->names, process ? process->pid : -(int64_t)reader->track,
                                (TlNamedCall){entry, number, label});
    }
    return label;
}

static inline uint32_t name_number(TlPairReader *reader, const TlPairingStep *step, TlEntry entry,
                                   uint64_t number)
{
    uint64_t key = number;
    /* Devices may share an interrupt's number, so that does not tell the handler. */
    if (step->family == TL_SPAN_IRQ && !tl_decoder_hash_payload(reader->decoder, entry, &key))
        return read_name(reader, step, entry, number);
    uint32_t name = tl_id_map_get(&reader->by_number[step->family], key);
    if (G_UNLIKELY(name == 0)) {
        name = read_name(reader, step, entry, number) + 1;
        *tl_id_map_at(&reader->by_number[step->family], key) = name;
    }
    return name - 1;
}

static uint32_t name_by_event(TlPairReader *reader, TlEntry entry)
{
    const TlPairPlan *plan = reader->plan;
    const TlSpanNamer *namer = plan->namers[entry.type];
    uint64_t hash = 0;
    uint32_t unknown = 0;
    uint32_t *name = tl_span_namer_hash(namer, reader->decoder, entry, &hash)
                         ? tl_id_map_at(&reader->by_hash, hash)
                         : &unknown;
    if (*name == 0)
        *name = 1 + tl_span_names_add(plan->spans->names,
                                      tl_span_namer_read(namer, reader->decoder, entry,
                                                         plan->stems[entry.type], reader->text));
    return *name - 1;
}

static void read_begins(TlPairReader *reader)
{
    const TlPairPlan *plan = reader->plan;
    TlPairReading *begins = &reader->begins;
    tl_decoder_read_numbers(reader->decoder, begins->entries, begins->count, plan->spans->meanings,
                            begins->numbers);
    uint32_t names[TL_PAIR_BATCH_SIZE];
    for (unsigned i = 0; i < begins->count; i++) {
        const TlPairingStep *step = &plan->steps[begins->entries[i].type];
        if (!step->numbers)
            names[i] = name_by_event(reader, begins->entries[i]);
        else if (begins->numbers[i].is_known)
            names[i] = name_number(reader, step, begins->entries[i], begins->numbers[i].value);
        else
            names[i] = TL_NO_NAME;
    }
    for (unsigned i = 0; i < begins->count; i++) {
        TlPairEvent *event = begins->events[i];
        event->number = begins->numbers[i].value;
        event->action.name = names[i];
        if (G_UNLIKELY(names[i] == TL_NO_NAME))
            event->action.code = 0;
    }
}

static void read_ends(TlPairReader *reader)
{
    TlPairReading *ends = &reader->ends;
    tl_decoder_read_numbers(reader->decoder, ends->entries, ends->count, reader->plan->spans->meanings,
                            ends->numbers);
    for (unsigned i = 0; i < ends->count; i++) {
        ends->events[i]->number = ends->numbers[i].value;
        ends->events[i]->action.code |= ends->numbers[i].is_known ? TL_ACTION_HAS_NUMBER : 0;
    }
}

void tl_pair_reader_read(TlPairReader *reader, uint64_t end, TlPairBatch *batch)
{
    uint32_t limit = (uint32_t)MIN(end - reader->rank, TL_PAIR_BATCH_SIZE);
    batch->rank = reader->rank;
    reader->rank += limit;
    if (!reader->plan->reads_begins && !reader->plan->reads_ends) {
        gather_batch(reader, limit, batch, false);
        return;
    }
    reader->begins.count = reader->ends.count = 0;
    gather_batch(reader, limit, batch, true);
    read_begins(reader);
    read_ends(reader);
}
