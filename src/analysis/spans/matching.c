/* Pairs begins and ends across tracks: by the value of a rule's field, or by the ids that the format reports.
 */
#include "analysis/spans/matches.h"
#include "analysis/type-scan.h"
#include "base/error.h"
#include "base/hash.h"

#include <glib/gi18n.h>

typedef struct {
    TlSpans *spans;
    const TlOwnSpans *own;                  /* NULL when matching by id */
    const char *begin_key, *end_key, *stem; /* of that rule */
    TlSpanNamer *const *namers;
    TlMatches *matches;
} Matching;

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
        return tl_span_names_add(matching->spans->names, stem);
    g_autofree char *kept_stem = g_strdup(stem); /* it may belong to the decoder */
    g_autoptr(GString) name = g_string_new(NULL);
    return tl_span_names_add(matching->spans->names,
                             tl_span_namer_read(namer, decoder, entry, kept_stem, name));
}

static void read_key(TlDecoder *decoder, const TlEventRef *ref, void *item, void *data)
{
    const Matching *matching = data;
    const TlOwnSpans *own = matching->own;
    TlMatchKey key = {.label = own->name};
    TlValue value;
    key.ends =
        ref->entry.type == own->end_type && tl_span_read_key(decoder, ref->entry, matching->end_key, &value);
    key.end_key = key.ends ? key_of(&value) : 0;
    key.begins = ref->entry.type == own->begin_type &&
                 tl_span_read_key(decoder, ref->entry, matching->begin_key, &value);
    key.begin_key = key.begins ? key_of(&value) : 0;
    if (key.begins && matching->namers[ref->entry.type])
        key.label = name_span(matching, decoder, ref->entry, matching->stem);
    *(TlMatchKey *)item = key;
}

static void read_id(TlDecoder *decoder, const TlEventRef *ref, void *item, void *data)
{
    const Matching *matching = data;
    TlSpanEvent event =
        tl_decoder_read_span(decoder, ref->entry, &matching->spans->meanings[ref->entry.type]);
    bool sends = event.phase == TL_PHASE_ID_SEND;
    bool begins = sends || event.phase == TL_PHASE_ID_BEGIN;
    bool receives = event.phase == TL_PHASE_ID_RECEIVE;
    *(TlMatchKey *)item = (TlMatchKey){event.id,
                                       receives ? event.next_id : event.id,
                                       begins ? name_span(matching, decoder, ref->entry, event.name) : 0,
                                       begins,
                                       event.phase == TL_PHASE_ID_END,
                                       sends,
                                       receives,
                                       event.qualifiers};
}

static void match_event(const TlEventRef *event, const void *item, void *data)
{
    tl_matches_add(((const Matching *)data)->matches, event, item);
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
    uint64_t n_begins = 0;
    for (size_t type = 0; type < spans->trace->n_types; type++) {
        if (own ? type == own->begin_type : types[type])
            n_begins += tl_index_type_count(spans->grouping->index, (uint16_t)type);
    }
    unsigned part = tl_spans_part(spans, own, TL_MATCHED_CHART);
    tl_spans_begin_part(spans, part, namers);
    TlScanRange range = {.to = INT64_MAX};
    TlMatches *matches = tl_matches_start(spans, part, n_begins, &range.from);
    if (!matches) {
        tl_error_set_out_of_memory(error);
        return false;
    }
    g_autofree char *begin_key = own ? tl_span_rule_key(own->rule, true) : NULL;
    g_autofree char *end_key = own ? tl_span_rule_key(own->rule, false) : NULL;
    Matching matching = {
        spans,  own,    begin_key, end_key, own ? tl_span_names_text(spans->names, own->name) : NULL,
        namers, matches};
    TlTypeScan scan = {.trace = spans->trace,
                       .grouping = spans->grouping,
                       .types = types,
                       .phase = N_("Matching events"),
                       .item_size = sizeof(TlMatchKey),
                       .read = own ? read_key : read_id,
                       .apply = match_event,
                       .data = &matching,
                       .range = &range};
    bool done = tl_type_scan_run(&scan, progress, error);
    if (done)
        tl_matches_lay_out(matches, spans, own);
    if (done && spans->trace->is_growing)
        spans->memory[part].matches = matches;
    else
        tl_matches_free(matches);
    return done;
}
