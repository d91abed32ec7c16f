#include "export/summary.h"

#include "base/text.h"
#include "base/units.h"
#include "model/index/partial.h"

typedef struct {
    int64_t from, to; /* on the timeline's axis */
    const TlAlignedTrace *aligned;
} Stretch;

static bool contains(const Stretch *stretch, int64_t time)
{
    return time >= stretch->from && time <= stretch->to;
}

static uint32_t select_stretch(const TlEntry *entries, unsigned count, size_t track,
                               G_GNUC_UNUSED unsigned worker, void *data)
{
    const Stretch *stretch = data;
    int64_t shift = tl_aligned_shift(stretch->aligned, track);
    uint32_t kept = 0;
    for (unsigned i = 0; i < count; i++)
        kept |= (uint32_t)contains(stretch, tl_time_add(entries[i].time, shift)) << i;
    return kept;
}

static TlIndex *narrow(Stretch *stretch, GError **error)
{
    const TlAlignedTrace *aligned = stretch->aligned;
    int64_t from = stretch->from;
    int64_t to = stretch->to;
    tl_aligned_own_range(aligned, &from, &to);
    uint8_t *verdicts =
        memset(g_malloc(aligned->trace->n_types + 1), TL_VERDICT_ASK, aligned->trace->n_types);
    return tl_index_select_range_among(aligned->index, from, to, verdicts, select_stretch, stretch, NULL,
                                       NULL, error);
}

/* Records that only tell the state before the trace began lie outside its time. */
static int64_t time_at(const TlAlignedTrace *aligned, const TlIndex *index, size_t track, uint64_t rank)
{
    int64_t time = tl_index_get(index, track, rank).time;
    return tl_time_add(MAX(time, aligned->trace->begin), tl_aligned_shift(aligned, track));
}

static void tally_tracks(TlTraceSummary *summary, const TlIndex *index)
{
    const TlAlignedTrace *aligned = summary->aligned;
    summary->begin = INT64_MAX;
    summary->end = INT64_MIN;
    for (size_t track = 0; track < aligned->grouping->n_tracks; track++) {
        uint64_t records = tl_index_count(index, track);
        if (records == 0)
            continue;
        int64_t first = time_at(aligned, index, track, 0);
        int64_t last = time_at(aligned, index, track, records - 1);
        summary->begin = MIN(summary->begin, first);
        summary->end = MAX(summary->end, last);
        const TlTrack *about = &aligned->grouping->tracks[track];
        const char *name = tl_aligned_track_name(aligned, about);
        TlTally tally = {name, TL_KIND_EVENT, tl_index_event_count(index, track), about->named_process,
                         name == about->long_label};
        if (tally.count > 0)
            g_array_append_val(summary->tracks, tally);
        summary->events += tally.count;
        summary->records += records;
    }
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
    const TlTrace *trace = summary->aligned->trace;
    for (size_t type = 0; type < trace->n_types; type++) {
        TlTally tally = {trace->types[type].name, trace->types[type].kind,
                         tl_index_type_count(index, (uint16_t)type), NULL, false};
        if (tally.count > 0)
            g_array_append_val(summary->types, tally);
    }
    g_array_sort(summary->types, commonest_first);
}

static void collect_losses(TlTraceSummary *summary, const Stretch *stretch)
{
    const TlTrace *trace = summary->aligned->trace;
    int64_t shift = summary->aligned->shift;
    for (size_t i = 0; i < trace->n_losses; i++) {
        TlLoss loss = trace->losses[i];
        loss.time = tl_time_add(loss.time, shift);
        if (!contains(stretch, loss.time))
            continue;
        loss.begin = tl_time_add(loss.begin, shift);
        loss.end = tl_time_add(loss.end, shift);
        g_array_append_val(summary->losses, loss);
    }
}

static TlTraceSummary summarise(const TlAlignedTrace *aligned, const TlIndex *index, const Stretch *stretch)
{
    TlTraceSummary summary = {
        .aligned = aligned,
        .report = tl_trace_report(aligned->trace),
        .index_bytes = tl_index_memory(aligned->grouping->index),
        .tracks = g_array_new(FALSE, FALSE, sizeof(TlTally)),
        .types = g_array_new(FALSE, FALSE, sizeof(TlTally)),
        .losses = g_array_new(FALSE, FALSE, sizeof(TlLoss)),
    };
    tally_tracks(&summary, index);
    /* A span may last beyond the last record. */
    if (index == aligned->grouping->index && !aligned->slews && summary.records > 0)
        summary.end = MAX(summary.end, tl_time_add(aligned->trace->end, aligned->shift));
    tally_types(&summary, index);
    collect_losses(&summary, stretch);
    return summary;
}

TlSummary *tl_summary_new(TlTimeline *timeline, TlAlignment alignment, int64_t from, int64_t to,
                          GError **error)
{
    g_autoptr(TlSummary) summary = g_new(TlSummary, 1);
    *summary =
        (TlSummary){tl_timeline_ref(timeline), alignment, g_new(TlTraceSummary, timeline->n_traces), 0};
    bool whole = from == INT64_MIN && to == INT64_MAX;
    for (size_t i = 0; i < timeline->n_traces; i++) {
        const TlAlignedTrace *aligned = &timeline->traces[i];
        Stretch stretch = {from, to, aligned};
        g_autoptr(TlIndex) index = whole ? tl_index_ref(aligned->index) : narrow(&stretch, error);
        if (!index)
            return NULL;
        summary->traces[summary->n_traces++] = summarise(aligned, index, &stretch);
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
