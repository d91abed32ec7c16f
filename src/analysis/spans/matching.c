/* Pairs begins and ends across tracks: by the value of a rule's field, or by the ids that the format reports.
 */
#include "analysis/id-map.h"
#include "analysis/loss-lookup.h"
#include "analysis/spans/spans-private.h"
#include "analysis/type-scan.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/pages.h"

#include <glib/gi18n.h>

/* A span. Links are positions in Matching.matches, which count from 1; 0 is none. */
typedef struct {
    int64_t begin, end;
    uint32_t below; /* the open span with the same value before it */
    uint32_t next_on_track;
    uint32_t label;
    uint8_t begin_tie, end_tie;
    bool closed;
    bool is_message; /* it is no span unless it is closed */
} Match;

typedef struct {
    uint32_t first, last;
} Chain;

typedef struct {
    TlSpans *spans;
    const TlOwnSpans *own;                  /* NULL when matching by id */
    const char *begin_key, *end_key, *stem; /* of that rule */
    TlSpanNamer *const *namers;
    Match *matches;
    uint32_t n_matches;
    Chain *chains;  /* by track */
    TlIdMap latest; /* by key */
    TlTies ties;
    const TlLossLookup *losses;
} Matching;

/* What was read from one event. */
typedef struct {
    uint64_t begin_key, end_key;
    uint32_t label;
    bool begins, ends, sends, receives;
} Key;

/* Integers are their own keys. Anything else is hashed to 64 bits. */
static uint64_t key_of(const TlValue *value)
{
    uint64_t hash = tl_hash_mix(TL_HASH_SEED, value->kind);
    switch (value->kind) {
    case TL_VALUE_BOOL:
        return value->boolean;
    case TL_VALUE_TEXT:
        for (uint32_t i = 0; i < value->length; i++)
            hash = tl_hash_mix(hash, (uint8_t)value->text[i]);
        return hash;
    case TL_VALUE_LIST:
    case TL_VALUE_STRUCT:
        for (uint32_t i = 0; i < value->length; i++)
            hash = tl_hash_mix(hash, key_of(&value->items[i]));
        return hash;
    default:
        return value->uint;
    }
}

static uint32_t name_span(const Matching *matching, TlDecoder *decoder, TlEntry entry, const char *stem)
{
    const TlSpanNamer *namer = matching->namers[entry.type];
    if (!namer)
        return tl_spans_add_name(matching->spans, stem);
    g_autofree char *kept_stem = g_strdup(stem); /* it may belong to the decoder */
    g_autoptr(GString) name = g_string_new(NULL);
    return tl_spans_add_name(matching->spans, tl_span_namer_read(namer, decoder, entry, kept_stem, name));
}

static void read_key(TlDecoder *decoder, const TlEventRef *ref, void *item, void *data)
{
    const Matching *matching = data;
    const TlOwnSpans *own = matching->own;
    Key key = {.label = own->name};
    TlValue value;
    key.ends =
        ref->entry.type == own->end_type && tl_span_read_key(decoder, ref->entry, matching->end_key, &value);
    key.end_key = key.ends ? key_of(&value) : 0;
    key.begins = ref->entry.type == own->begin_type &&
                 tl_span_read_key(decoder, ref->entry, matching->begin_key, &value);
    key.begin_key = key.begins ? key_of(&value) : 0;
    if (key.begins && matching->namers[ref->entry.type])
        key.label = name_span(matching, decoder, ref->entry, matching->stem);
    *(Key *)item = key;
}

static void read_id(TlDecoder *decoder, const TlEventRef *ref, void *item, void *data)
{
    const Matching *matching = data;
    TlSpanEvent event =
        tl_decoder_read_span(decoder, ref->entry, &matching->spans->meanings[ref->entry.type]);
    bool sends = event.phase == TL_PHASE_ID_SEND;
    bool begins = sends || event.phase == TL_PHASE_ID_BEGIN;
    bool receives = event.phase == TL_PHASE_ID_RECEIVE;
    *(Key *)item = (Key){event.id,
                         receives ? event.next_id : event.id,
                         begins ? name_span(matching, decoder, ref->entry, event.name) : 0,
                         begins,
                         event.phase == TL_PHASE_ID_END,
                         sends,
                         receives};
}

/* The end may come from any CPU, so every loss counts. */
static int64_t trusted_until(const Matching *matching, const Match *match)
{
    return tl_loss_lookup_trusted_until(matching->losses, TL_UNKNOWN, match->begin);
}

/* Where the latest open span with that key is noted. Valid until the next call. */
static uint32_t *find_latest(Matching *matching, uint64_t key, int64_t time)
{
    uint32_t *latest = tl_id_map_at(&matching->latest, key);
    if (*latest != 0 && trusted_until(matching, &matching->matches[*latest]) < time)
        *latest = 0;
    return latest;
}

/* The receiver's span follows the message in its chain, which so stays in time order. */
static void receive(Matching *matching, const Key *key, int64_t time)
{
    uint32_t sent = *find_latest(matching, key->begin_key, time);
    uint32_t position = 0;
    if (sent != 0) {
        Match *message = &matching->matches[sent];
        position = ++matching->n_matches;
        matching->matches[position] = *message;
        matching->matches[position].below = 0;
        message->next_on_track = position;
    }
    *tl_id_map_at(&matching->latest, key->end_key) = position;
}

static void append_to_chain(Matching *matching, Chain *chain, uint32_t position)
{
    uint32_t *link = chain->last ? &matching->matches[chain->last].next_on_track : &chain->first;
    while (*link) /* past the receivers of the last message */
        link = &matching->matches[*link].next_on_track;
    *link = chain->last = position;
}

static void match_event(const TlEventRef *event, const void *item, void *data)
{
    Matching *matching = data;
    const Key *key = item;
    int64_t time = event->entry.time;
    uint8_t tie = tl_ties_next(&matching->ties, time);
    if (key->receives)
        receive(matching, key, time);
    uint32_t *latest = key->ends ? find_latest(matching, key->end_key, time) : NULL;
    if (latest && *latest != 0) {
        Match *match = &matching->matches[*latest];
        match->end = time;
        match->end_tie = tie;
        match->closed = true;
        *latest = match->below;
    }
    if (key->begins) {
        latest = find_latest(matching, key->begin_key, time);
        uint32_t position = ++matching->n_matches;
        matching->matches[position] = (Match){
            .begin = time, .below = *latest, .label = key->label, .begin_tie = tie, .is_message = key->sends};
        *latest = position;
        append_to_chain(matching, &matching->chains[event->track], position);
    }
}

/* An open span is drawn as far as a loss or the next one, so that they do not take a lane each. */
static void bound_open_spans(const Matching *matching, size_t track)
{
    int64_t last_time = tl_track_last_time(matching->spans->grouping->index, track);
    Match *previous = NULL;
    for (uint32_t at = matching->chains[track].first; at; at = matching->matches[at].next_on_track) {
        Match *match = &matching->matches[at];
        if (match->closed || match->is_message)
            continue;
        if (previous)
            previous->end = MIN(previous->end, match->begin);
        int64_t trusted = trusted_until(matching, match);
        match->end = CLAMP(trusted, match->begin, last_time);
        matching->spans->n_broken += trusted < matching->spans->trace->end;
        previous = match;
    }
}

static void lay_out_track(size_t track, unsigned worker, void *data)
{
    const Matching *matching = data;
    TlLanePool *pool = &matching->spans->pools[worker].pool;
    TlLanePacker lanes = {0};
    bound_open_spans(matching, track);
    for (uint32_t at = matching->chains[track].first; at; at = matching->matches[at].next_on_track) {
        const Match *match = &matching->matches[at];
        if (match->is_message && !match->closed)
            continue;
        uint32_t depth = tl_lane_packer_take(&lanes, match->begin, match->end);
        tl_lane_builder_add(&lanes.stack.builders[depth], pool,
                            (TlInterval){match->begin, match->end, .label = match->label,
                                         .open = !match->closed, .begin_tie = match->begin_tie,
                                         .end_tie = match->end_tie});
    }
    tl_spans_add_stack(matching->spans, track, &lanes.stack, pool,
                       (TlSpanLane){.own = matching->own, .chart = TL_MATCHED_CHART});
    tl_lane_packer_clear(&lanes);
}

bool *tl_spans_types_to_match(const TlSpans *spans, const TlOwnSpans *own)
{
    g_autofree bool *types = g_new(bool, spans->trace->n_types + 1);
    bool any = false;
    for (size_t type = 0; type < spans->trace->n_types; type++) {
        types[type] = tl_spans_match_type(spans, own, type);
        any |= types[type];
    }
    return any && (!own || own->rule->field) ? g_steal_pointer(&types) : NULL;
}

bool tl_spans_match(TlSpans *spans, const TlOwnSpans *own, TlSpanNamer *const *namers, TlProgress *progress,
                    GError **error)
{
    g_autofree bool *types = tl_spans_types_to_match(spans, own);
    if (!types)
        return true;
    uint64_t room = 1;
    for (size_t type = 0; type < spans->trace->n_types; type++) {
        if (own ? type == own->begin_type : types[type])
            room += tl_index_type_count(spans->grouping->index, (uint16_t)type);
    }
    Match *matches = room < UINT32_MAX
                         ? tl_pages_alloc(room * sizeof(Match), tl_index_storage(spans->grouping->index))
                         : NULL;
    if (!matches) {
        tl_error_set_out_of_memory(error);
        return false;
    }
    g_autofree Chain *chains = g_new0(Chain, spans->grouping->n_tracks);
    g_autoptr(TlLossLookup) losses = tl_loss_lookup_new(spans->trace);
    g_autofree char *begin_key = own ? tl_span_rule_key(own->rule, true) : NULL;
    g_autofree char *end_key = own ? tl_span_rule_key(own->rule, false) : NULL;
    Matching matching = {.spans = spans,
                         .own = own,
                         .begin_key = begin_key,
                         .end_key = end_key,
                         .stem = own ? tl_spans_name(spans, own->name) : NULL,
                         .namers = namers,
                         .matches = matches,
                         .chains = chains,
                         .losses = losses};
    TlTypeScan scan = {spans->trace,
                       spans->grouping,
                       types,
                       NULL,
                       N_("Matching events"),
                       sizeof(Key),
                       own ? read_key : read_id,
                       match_event,
                       .data = &matching};
    bool done = tl_type_scan_run(&scan, progress, error);
    if (done)
        tl_parallel_for(spans->grouping->n_tracks, lay_out_track, &matching);
    tl_id_map_clear(&matching.latest);
    tl_pages_free(matches, room * sizeof(Match));
    return done;
}
