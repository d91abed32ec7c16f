/* Caches a large trace's automatic spans in a sidecar of its index. The lanes lie one after another, and the
 * metadata has the names and each lane's sizes and chart. Pairing again with the same names in the same order
 * gives the same lanes, which is how damage is repaired. */
#include "analysis/spans/spans-private.h"

static GPtrArray *list_lanes(const TlSpans *spans)
{
    GPtrArray *lanes = g_ptr_array_new();
    for (size_t track = 0; track < spans->grouping->n_tracks; track++) {
        for (size_t depth = 0; depth < tl_spans_n_lanes(spans, track); depth++)
            g_ptr_array_add(lanes, (TlLane *)tl_spans_lane(spans, track, depth));
    }
    return lanes;
}

static void save_metadata(TlPack *pack, void *data)
{
    const TlSpans *spans = data;
    tl_pack_number(pack, spans->n_broken);
    tl_pack_number(pack, tl_spans_n_names(spans));
    for (uint32_t label = 0; label < tl_spans_n_names(spans); label++)
        tl_pack_text(pack, tl_spans_name(spans, label));
    for (size_t track = 0; track < spans->grouping->n_tracks; track++) {
        tl_pack_number(pack, tl_spans_n_lanes(spans, track));
        for (size_t depth = 0; depth < tl_spans_n_lanes(spans, track); depth++)
            tl_pack_number(pack, tl_spans_lane_at(spans, track, depth)->chart);
    }
}

/* Such spans are not cached, because the next run may find other symbols. */
static bool names_functions(const TlSpans *spans)
{
    for (size_t type = 0; type < spans->trace->n_types; type++) {
        if (spans->steps[type].begins && spans->steps[type].family == TL_SPAN_FUNCTION)
            return true;
    }
    return false;
}

bool tl_spans_write_cached(const TlSpans *spans, TlProgress *progress)
{
    if (names_functions(spans))
        return false;
    g_autoptr(GPtrArray) lanes = list_lanes(spans);
    TlLaneSet set = {(const TlLane *const *)lanes->pdata, .n_lanes = lanes->len};
    return tl_lane_store_write(spans->trace, TL_SIDECAR_SPANS, &set, save_metadata, (void *)spans, progress);
}

static bool pair_again(TlLaneStore *store, void *data)
{
    const TlSpans *cached = data;
    g_autoptr(TlSpans) fresh = tl_spans_new_blank(cached->trace, cached->grouping);
    for (uint32_t label = 0; label < tl_spans_n_names(cached); label++)
        tl_spans_add_name(fresh, tl_spans_name(cached, label));
    tl_spans_plan(fresh, NULL);
    if (!tl_spans_pair(fresh, NULL, NULL) || !tl_trace_check(cached->trace, NULL))
        return false;
    g_autoptr(GPtrArray) lanes = list_lanes(fresh);
    TlLaneSet set = {(const TlLane *const *)lanes->pdata, .n_lanes = lanes->len};
    return tl_spans_n_names(cached) == tl_spans_n_names(fresh) && tl_lane_store_refill(store, &set);
}

static bool restore_lanes(TlSpans *spans, TlReader *metadata)
{
    size_t used = 0;
    for (size_t track = 0; track < spans->grouping->n_tracks; track++) {
        uint64_t count = tl_unpack_number_below(metadata, spans->store->n_lanes - used + 1);
        for (; count > 0; count--) {
            uint32_t chart = (uint32_t)tl_unpack_number(metadata);
            tl_spans_add_lane(spans, track, (TlSpanLane){&spans->store->lanes[used++], NULL, chart});
        }
    }
    return !metadata->overrun && tl_reader_left(metadata) == 0 && used == spans->store->n_lanes;
}

TlSpans *tl_spans_read_cached(TlTrace *trace)
{
    g_autoptr(TlSpans) spans = tl_spans_new_blank(trace, trace->grouping);
    spans->store = tl_lane_store_open(trace, TL_SIDECAR_SPANS, pair_again, spans);
    if (!spans->store)
        return NULL;
    TlReader metadata = spans->store->metadata;
    spans->n_broken = tl_unpack_number(&metadata);
    size_t n_names = tl_unpack_count(&metadata);
    for (size_t label = 0; label < n_names; label++)
        tl_spans_add_name(spans, tl_unpack_required_text(&metadata));
    tl_spans_plan(spans, NULL);
    return tl_spans_n_names(spans) == n_names && restore_lanes(spans, &metadata) ? g_steal_pointer(&spans)
                                                                                 : NULL;
}
