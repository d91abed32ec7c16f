/* Caches a large trace's spans in a sidecar of its index: one for the automatic spans alone, and one for all
 * spans under the rules that were used last. The metadata has the rules, the names and each lane's chart.
 * Pairing again with the same names in the same order gives the same lanes, which is how damage is repaired.
 */
#include "analysis/spans/spans-private.h"
#include "model/record/event-key.h"

static TlSidecarKind kind_of(const TlSpans *spans)
{
    return spans->n_own > 0 ? TL_SIDECAR_OWN_SPANS : TL_SIDECAR_SPANS;
}

static bool may_hold_symbol(const char *key)
{
    return key && (g_str_equal(key, "label") || tl_event_key_parts(key) != TL_DECODE_FIELDS);
}

bool tl_spans_may_be_cached(const TlSpans *spans)
{
    for (const TlOwnSpans *own = spans->own; own < spans->own + spans->n_own; own++) {
        g_autofree char *begin_key = tl_span_rule_key(own->rule, true);
        g_autofree char *end_key = tl_span_rule_key(own->rule, false);
        if (may_hold_symbol(begin_key) || may_hold_symbol(end_key) || may_hold_symbol(own->rule->name_field))
            return false;
    }
    return spans->trace->cache_use != TL_CACHE_NONE && spans->grouping == spans->trace->grouping;
}

static GPtrArray *list_lanes(const TlSpans *spans)
{
    GPtrArray *lanes = g_ptr_array_new();
    for (size_t track = 0; track < spans->grouping->n_tracks; track++) {
        for (size_t depth = 0; depth < tl_spans_n_lanes(spans, track); depth++)
            g_ptr_array_add(lanes, (TlLane *)tl_spans_lane(spans, track, depth));
    }
    return lanes;
}

static void save_names(TlPack *pack, const TlSpans *spans)
{
    tl_pack_number(pack, tl_spans_n_names(spans));
    for (uint32_t label = 0; label < tl_spans_n_names(spans); label++)
        tl_pack_text(pack, tl_spans_name(spans, label));
    g_autoptr(GArray) calls = tl_span_names_calls(spans->names);
    tl_pack_number(pack, calls->len);
    for (guint i = 0; i < calls->len; i++) {
        const TlNamedCall *call = &g_array_index(calls, TlNamedCall, i);
        tl_pack_number(pack, (uint64_t)call->entry.time);
        tl_pack_number(pack, call->entry.locator);
        tl_pack_number(pack, call->entry.type);
        tl_pack_number(pack, call->address);
        tl_pack_number(pack, call->label);
    }
}

static void save_metadata(TlPack *pack, void *data)
{
    const TlSpans *spans = data;
    tl_pack_number(pack, spans->n_own);
    for (const TlOwnSpans *own = spans->own; own < spans->own + spans->n_own; own++) {
        tl_pack_number(pack, own->begin_type);
        tl_pack_number(pack, own->end_type);
        tl_pack_text(pack, own->rule->field);
        tl_pack_text(pack, own->rule->name_field);
    }
    tl_pack_number(pack, spans->n_broken);
    save_names(pack, spans);
    for (size_t track = 0; track < spans->grouping->n_tracks; track++) {
        tl_pack_number(pack, tl_spans_n_lanes(spans, track));
        for (size_t depth = 0; depth < tl_spans_n_lanes(spans, track); depth++) {
            const TlSpanLane *lane = tl_spans_lane_at(spans, track, depth);
            tl_pack_number(pack, lane->chart);
            tl_pack_number(pack, lane->own ? (uint64_t)(lane->own - spans->own) + 1 : 0);
        }
    }
}

bool tl_spans_write_cached(const TlSpans *spans, TlProgress *progress)
{
    g_autoptr(GPtrArray) lanes = list_lanes(spans);
    TlLaneSet set = {(const TlLane *const *)lanes->pdata, .n_lanes = lanes->len};
    return tl_lane_store_write(spans->trace, kind_of(spans), &set, save_metadata, (void *)spans, progress);
}

static bool pair_again(TlLaneStore *store, void *data)
{
    const TlSpans *cached = data;
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    for (size_t i = 0; i < cached->n_own; i++)
        g_ptr_array_add(rules, cached->own[i].rule);
    g_autoptr(TlSpans) fresh = tl_spans_new_planned(cached->trace, cached->grouping, rules, cached->names);
    if (!tl_spans_pair(fresh, NULL, NULL) || !tl_trace_check(cached->trace, NULL))
        return false;
    g_autoptr(GPtrArray) lanes = list_lanes(fresh);
    TlLaneSet set = {(const TlLane *const *)lanes->pdata, .n_lanes = lanes->len};
    return tl_spans_n_names(cached) == tl_spans_n_names(fresh) && tl_lane_store_refill(store, &set);
}

static bool has_same_rules(const TlSpans *spans, TlReader *metadata)
{
    bool same = tl_unpack_number(metadata) == spans->n_own;
    for (const TlOwnSpans *own = spans->own; same && own < spans->own + spans->n_own; own++)
        same = tl_unpack_number(metadata) == own->begin_type && tl_unpack_number(metadata) == own->end_type &&
               g_strcmp0(tl_unpack_text(metadata), own->rule->field) == 0 &&
               g_strcmp0(tl_unpack_text(metadata), own->rule->name_field) == 0;
    return same;
}

/* The plan has added the first names already, as it had when they were saved. */
static bool restore_names(TlSpans *spans, TlReader *metadata)
{
    size_t n_names = tl_unpack_count(metadata);
    for (size_t label = 0; label < n_names; label++) {
        if (tl_span_names_add(spans->names, tl_unpack_required_text(metadata)) != label)
            return false;
    }
    for (size_t left = tl_unpack_count(metadata); left > 0 && !metadata->overrun; left--) {
        TlNamedCall call;
        call.entry.time = (int64_t)tl_unpack_number(metadata);
        call.entry.locator = tl_unpack_number(metadata);
        call.entry.type = (uint16_t)tl_unpack_number_below(metadata, spans->trace->n_types);
        call.address = tl_unpack_number(metadata);
        call.label = (uint32_t)tl_unpack_number_below(metadata, n_names);
        tl_span_names_note_call(spans->names, (int64_t)left, call);
    }
    return !metadata->overrun && tl_span_names_count(spans->names) == n_names && tl_spans_list_names(spans);
}

static bool restore_lanes(TlSpans *spans, TlReader *metadata)
{
    size_t used = 0;
    for (size_t track = 0; track < spans->grouping->n_tracks; track++) {
        uint64_t count = tl_unpack_number_below(metadata, spans->store->n_lanes - used + 1);
        for (; count > 0; count--) {
            uint32_t chart = (uint32_t)tl_unpack_number(metadata);
            uint64_t rule = tl_unpack_number_below(metadata, spans->n_own + 1);
            tl_spans_add_lane(
                spans, track,
                (TlSpanLane){&spans->store->lanes[used++], rule > 0 ? &spans->own[rule - 1] : NULL, chart});
        }
    }
    return !metadata->overrun && tl_reader_left(metadata) == 0 && used == spans->store->n_lanes;
}

TlSpans *tl_spans_read_cached(TlTrace *trace, const GPtrArray *rules)
{
    g_autoptr(TlSpans) spans = tl_spans_new_planned(trace, trace->grouping, rules, NULL);
    spans->store =
        tl_spans_may_be_cached(spans) ? tl_lane_store_open(trace, kind_of(spans), pair_again, spans) : NULL;
    if (!spans->store)
        return NULL;
    TlReader metadata = spans->store->metadata;
    if (!has_same_rules(spans, &metadata))
        return NULL;
    spans->n_broken = tl_unpack_number(&metadata);
    bool holds = restore_names(spans, &metadata) && restore_lanes(spans, &metadata) &&
                 tl_span_names_still_hold(spans->names, trace, spans->meanings);
    return holds ? g_steal_pointer(&spans) : NULL;
}
