#include "export/summary.h"

#include "base/text.h"
#include "base/units.h"

typedef struct {
    int64_t from, to; /* on the timeline's axis */
    int64_t shift;
} Stretch;

static bool contains(const Stretch *stretch, int64_t time)
{
    int64_t shifted = tl_time_add(time, stretch->shift);
    return shifted >= stretch->from && shifted <= stretch->to;
}

static uint32_t select_stretch(const TlEntry *entries, unsigned count, G_GNUC_UNUSED size_t track,
                               G_GNUC_UNUSED unsigned worker, void *data)
{
    uint32_t kept = 0;
    for (unsigned i = 0; i < count; i++)
        kept |= (uint32_t)contains(data, entries[i].time) << i;
    return kept;
}

static void tally_tracks(TlTraceSummary *summary, const TlIndex *index)
{
    const TlLayer *layer = summary->layer;
    int64_t first = INT64_MAX;
    int64_t last = INT64_MIN;
    for (size_t track = 0; track < layer->grouping->n_tracks; track++) {
        uint64_t records = tl_index_count(index, track);
        if (records == 0)
            continue;
        first = MIN(first, tl_index_get(index, track, 0).time);
        last = MAX(last, tl_index_get(index, track, records - 1).time);
        TlTally tally = {layer->grouping->tracks[track].label, TL_KIND_EVENT,
                         tl_index_event_count(index, track)};
        if (tally.count > 0)
            g_array_append_val(summary->tracks, tally);
        summary->events += tally.count;
        summary->records += records;
    }
    /* Records that only tell the state before the trace began lie outside its time. */
    summary->begin = tl_time_add(MAX(first, layer->trace->begin), layer->shift);
    summary->end = tl_time_add(MAX(last, layer->trace->begin), layer->shift);
}

static int commonest_first(const void *left_tally, const void *right_tally)
{
    const TlTally *left = left_tally;
    const TlTally *right = right_tally;
    if (left->kind != right->kind)
        return left->kind < right->kind ? -1 : 1;
    if (left->count != right->count)
        return left->count > right->count ? -1 : 1;
    return tl_text_compare_natural(left->name, right->name);
}

static void tally_types(TlTraceSummary *summary, const TlIndex *index)
{
    const TlTrace *trace = summary->layer->trace;
    for (size_t type = 0; type < trace->n_types; type++) {
        TlTally tally = {trace->types[type].name, trace->types[type].kind,
                         tl_index_type_count(index, (uint16_t)type)};
        if (tally.count > 0)
            g_array_append_val(summary->types, tally);
    }
    g_array_sort(summary->types, commonest_first);
}

static void collect_losses(TlTraceSummary *summary, const Stretch *stretch)
{
    const TlTrace *trace = summary->layer->trace;
    for (size_t i = 0; i < trace->n_losses; i++) {
        TlLoss loss = trace->losses[i];
        if (!contains(stretch, loss.time))
            continue;
        loss.time = tl_time_add(loss.time, stretch->shift);
        loss.begin = tl_time_add(loss.begin, stretch->shift);
        loss.end = tl_time_add(loss.end, stretch->shift);
        g_array_append_val(summary->losses, loss);
    }
}

static TlTraceSummary summarise(const TlLayer *layer, const TlIndex *index, const Stretch *stretch)
{
    TlTraceSummary summary = {
        .layer = layer,
        .report = tl_trace_report(layer->trace),
        .index_bytes = tl_index_memory(layer->grouping->index),
        .tracks = g_array_new(FALSE, FALSE, sizeof(TlTally)),
        .types = g_array_new(FALSE, FALSE, sizeof(TlTally)),
        .losses = g_array_new(FALSE, FALSE, sizeof(TlLoss)),
    };
    tally_tracks(&summary, index);
    tally_types(&summary, index);
    collect_losses(&summary, stretch);
    return summary;
}

TlSummary *tl_summary_new(TlTimeline *timeline, TlAlignment alignment, int64_t from, int64_t to,
                          GError **error)
{
    g_autoptr(TlSummary) summary = g_new(TlSummary, 1);
    *summary =
        (TlSummary){tl_timeline_ref(timeline), alignment, g_new(TlTraceSummary, timeline->n_layers), 0};
    bool whole = from == INT64_MIN && to == INT64_MAX;
    for (size_t i = 0; i < timeline->n_layers; i++) {
        const TlLayer *layer = &timeline->layers[i];
        Stretch stretch = {from, to, layer->shift};
        g_autoptr(TlIndex) index = whole
                                       ? tl_index_ref(layer->index)
                                       : tl_index_select(layer->index, select_stretch, &stretch, NULL, error);
        if (!index)
            return NULL;
        summary->traces[summary->n_traces++] = summarise(layer, index, &stretch);
    }
    return g_steal_pointer(&summary);
}

void tl_summary_free(TlSummary *summary)
{
    for (size_t i = 0; i < summary->n_traces; i++) {
        tl_report_free(summary->traces[i].report);
        g_array_unref(summary->traces[i].tracks);
        g_array_unref(summary->traces[i].types);
        g_array_unref(summary->traces[i].losses);
    }
    g_free(summary->traces);
    tl_timeline_unref(summary->timeline);
    g_free(summary);
}
