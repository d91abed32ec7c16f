#include "analysis/highlights/finder.h"

#include "base/parallel.h"
#include "model/index/partial.h"

#include <math.h>

/* Beyond this, being more unusual does not make up for being cheap. */
#define MOST_UNUSUAL 400.0
/* A delay is news from somewhere between these two on, the later the longer the scope is. */
#define SHORT_DELAY (50 * TL_NS_PER_US)
#define LONG_DELAY TL_NS_PER_MS
#define TRACKS_PER_JOB 256
#define BULK_BITS 7 /* of the number of records, from the top */

static void free_highlight(void *data)
{
    g_free(((TlHighlight *)data)->text);
    g_free(data);
}

static TlFinderTrace prepare_trace(const TlAlignedTrace *aligned, const TlAnalysedTrace *analysed)
{
    const TlSched *sched = analysed->sched;
    const TlGrouping *grouping = aligned->grouping;
    uint32_t *tracks = g_new(uint32_t, sched->n_threads + 1);
    for (size_t i = 0; i < sched->n_threads; i++)
        tracks[i] = TL_NO_TRACK;
    for (uint32_t track = 0; track < grouping->n_tracks; track++) {
        const TlSchedThread *thread = tl_sched_find_thread(sched, &grouping->tracks[track]);
        if (thread)
            tracks[thread - sched->threads] = track;
    }
    return (TlFinderTrace){aligned,
                           analysed,
                           tl_trace_meanings(aligned->trace),
                           tl_loss_lookup_new(aligned->trace),
                           tracks,
                           sched->n_threads > 0 ? tl_index_tracks_with_events(aligned->index) : NULL,
                           sched->n_threads > 0 && tl_index_has_any(aligned->index, NULL),
                           g_malloc0_n(grouping->n_tracks + 1, sizeof(uint64_t[2]))};
}

static TlTrackPart times_of(const TlFinder *finder, uint32_t trace_id, uint32_t track)
{
    TlAlignedTrace clock = *finder->traces[trace_id].aligned;
    clock.slews = track == TL_NO_TRACK ? NULL : clock.slews;
    int64_t from = tl_aligned_own_time(&clock, track, finder->scope->from);
    int64_t to = tl_aligned_own_time(&clock, track, finder->scope->to);
    return (TlTrackPart){trace_id, track, clock.index, .from = MAX(from, clock.trace->begin),
                         .to = MIN(to, clock.trace->end)};
}

typedef struct {
    const TlFinder *finder;
    uint32_t trace_id;
} Ranking;

static void find_ranks(size_t job, unsigned worker G_GNUC_UNUSED, void *data)
{
    const TlFinder *finder = ((const Ranking *)data)->finder;
    uint32_t trace_id = ((const Ranking *)data)->trace_id;
    const TlFinderTrace *trace = &finder->traces[trace_id];
    const TlGrouping *grouping = trace->aligned->grouping;
    for (uint32_t track = (uint32_t)job * TRACKS_PER_JOB;
         track < MIN((job + 1) * TRACKS_PER_JOB, grouping->n_tracks); track++) {
        TlTrackPart part = times_of(finder, trace_id, track);
        if (part.from <= part.to && !tl_finder_is_idle(finder, trace_id, track) &&
            tl_track_key_kind(grouping->tracks[track].key) != TL_TRACK_LOSS &&
            tl_scope_has_track(finder->scope, trace_id, track)) {
            trace->ranks[track][0] = tl_index_rank(part.index, track, part.from);
            trace->ranks[track][1] = tl_index_rank_after(part.index, track, part.to);
        }
    }
}

void tl_finder_init(TlFinder *finder, const TlScope *scope, const TlAnalyses *analyses, TlProgress *progress)
{
    const TlTimeline *timeline = scope->timeline;
    int64_t length = tl_time_subtract(MIN(scope->to, timeline->end), MAX(scope->from, timeline->begin));
    *finder = (TlFinder){.scope = scope,
                         .traces = g_new0(TlFinderTrace, timeline->n_traces),
                         .n_traces = (uint32_t)timeline->n_traces,
                         .spans = tl_analyses_spans(analyses),
                         .length = MAX(length, 1),
                         .progress = progress,
                         .found = g_ptr_array_new_with_free_func(free_highlight),
                         .words = g_ptr_array_new_with_free_func(g_free)};
    for (uint32_t id = 0; id < finder->n_traces; id++) {
        finder->traces[id] = prepare_trace(&timeline->traces[id], &analyses->traces[id]);
        finder->is_growing |= timeline->traces[id].trace->is_growing;
        size_t n_tracks = timeline->traces[id].grouping->n_tracks;
        tl_parallel_for((n_tracks + TRACKS_PER_JOB - 1) / TRACKS_PER_JOB, find_ranks, &(Ranking){finder, id});
        for (size_t track = 0; track < n_tracks; track++)
            finder->n_records += finder->traces[id].ranks[track][1] - finder->traces[id].ranks[track][0];
    }
}

void tl_finder_clear(TlFinder *finder)
{
    for (TlFinderTrace *trace = finder->traces; trace < finder->traces + finder->n_traces; trace++) {
        g_free(trace->meanings);
        tl_loss_lookup_free(trace->losses);
        g_free(trace->track_of_thread);
        g_free(trace->has_events);
        g_free(trace->ranks);
    }
    g_free(finder->traces);
    g_free(finder->spans);
    g_ptr_array_unref(finder->found);
    g_clear_pointer(&finder->work, g_array_unref);
    g_ptr_array_unref(finder->words);
}

bool tl_finder_is_idle(const TlFinder *finder, uint32_t trace_id, uint32_t track)
{
    const TlFinderTrace *trace = &finder->traces[trace_id];
    const TlTrack *about = &trace->aligned->grouping->tracks[track];
    const TlSchedThread *thread = tl_sched_find_thread(trace->analysed->sched, about);
    return thread ? thread->is_idle : tl_thread_is_idle_task(about->thread);
}

TlTrackPart tl_finder_track(const TlFinder *finder, uint32_t trace_id, uint32_t track)
{
    TlTrackPart part = times_of(finder, trace_id, track);
    part.first = finder->traces[trace_id].ranks[track][0];
    part.end = finder->traces[trace_id].ranks[track][1];
    return part;
}

bool tl_finder_thread(const TlFinder *finder, uint32_t trace_id, size_t thread, TlTrackPart *part)
{
    const TlFinderTrace *trace = &finder->traces[trace_id];
    uint32_t track = trace->track_of_thread[thread];
    *part = times_of(finder, trace_id, track);
    if (part->from > part->to || trace->analysed->sched->threads[thread].times_unknown)
        return false;
    if (track == TL_NO_TRACK)
        return !finder->scope->tracks && trace->has_records;
    return tl_scope_has_track(finder->scope, trace_id, track) &&
           (trace->has_events[track] ||
            tl_index_count(part->index, track) == tl_index_count(trace->aligned->grouping->index, track));
}

const TlSchedThread *tl_finder_thread_of(const TlFinder *finder, const TlTrackPart *part)
{
    const TlAnalysedTrace *analysed = finder->traces[part->trace_id].analysed;
    const TlSchedThread *thread =
        tl_sched_find_thread(analysed->sched, &analysed->grouping->tracks[part->track]);
    return thread && !thread->times_unknown ? thread : NULL;
}

/* A seal has an array of these for each trace, by track. */
typedef struct {
    uint64_t n_in_bulk, last_in_bulk; /* a locator */
    uint64_t memo[];
} Kept;

typedef struct {
    const TlFinder *finder;
    const TlTrackSearch *search;
    uint32_t trace_id;
    void **results; /* for each track, or NULL */
    const TlSealing *sealing;
    const GPtrArray *sealed; /* or NULL */
} Searching;

static size_t kept_size(const TlTrackSearch *search)
{
    return sizeof(Kept) + tl_align_8(search->memo_size);
}

static Kept *kept_at(const Searching *searching, const GPtrArray *sealed, size_t track)
{
    return (Kept *)((char *)sealed->pdata[searching->trace_id] + track * kept_size(searching->search));
}

static TlTrackMemory recall(const Searching *searching, const TlTrackPart *part)
{
    TlTrackPart bulk = *part;
    uint64_t count = part->end - part->first;
    if (searching->finder->is_growing && count >> BULK_BITS > 0)
        bulk.end -= count % (UINT64_C(1) << (g_bit_storage(count) - BULK_BITS));
    if (!searching->sealed)
        return (TlTrackMemory){.bulk = bulk};
    const TlSealing *sealing = searching->sealing;
    const TlAlignedTrace *aligned = searching->finder->traces[part->trace_id].aligned;
    Kept *kept = kept_at(searching, searching->sealed, part->track);
    size_t before =
        sealing->earlier ? tl_sealing_track_before(sealing, part->trace_id, part->track) : TL_NEW_TRACK;
    if (before != TL_NEW_TRACK)
        memcpy(kept, kept_at(searching, sealing->earlier, before), kept_size(searching->search));
    TlEntry last = tl_index_get(part->index, part->track, bulk.end - 1);
    bool is_same =
        kept->n_in_bulk == bulk.end - bulk.first && kept->last_in_bulk == last.locator &&
        last.time < tl_aligned_own_time(aligned, part->track, searching->finder->growth->changed_from);
    kept->n_in_bulk = bulk.end - bulk.first;
    kept->last_in_bulk = last.locator;
    return (TlTrackMemory){kept->memo, tl_aligned_own_time(aligned, part->track, sealing->newly.until), bulk,
                           is_same};
}

static void search_track(size_t track, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Searching *searching = data;
    const TlFinder *finder = searching->finder;
    tl_progress_advance(finder->progress, 1);
    TlTrackPart part = tl_finder_track(finder, searching->trace_id, (uint32_t)track);
    if (part.end - part.first < searching->search->least || tl_progress_is_cancelled(finder->progress))
        return;
    g_autofree void *result = g_malloc0(searching->search->size);
    if (searching->search->search(finder, &part, recall(searching, &part), result))
        searching->results[track] = g_steal_pointer(&result);
}

static const GPtrArray *begin_seal(const TlFinder *finder, const TlTrackSearch *search, TlSealing *sealing)
{
    if (!tl_sealing_begin(sealing, finder->growth, search->phase, 0, finder->scope))
        return NULL;
    tl_sealing_rest_on_events(sealing);
    GPtrArray *sealed = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t id = 0; id < finder->n_traces; id++)
        g_ptr_array_add(sealed,
                        g_malloc0_n(finder->traces[id].aligned->grouping->n_tracks, kept_size(search)));
    tl_sealing_keep(sealing, sealed, (GDestroyNotify)g_ptr_array_unref);
    return sealed;
}

void tl_finder_search_tracks(TlFinder *finder, const TlTrackSearch *search)
{
    g_auto(TlSealing) sealing;
    const GPtrArray *sealed = begin_seal(finder, search, &sealing);
    for (uint32_t id = 0; id < finder->n_traces; id++) {
        const TlAlignedTrace *aligned = finder->traces[id].aligned;
        size_t n_tracks = aligned->trace->timed ? aligned->grouping->n_tracks : 0;
        g_autofree void **results = g_new0(void *, n_tracks + 1);
        tl_progress_begin(finder->progress, search->phase, n_tracks);
        tl_parallel_for(n_tracks, search_track, &(Searching){finder, search, id, results, &sealing, sealed});
        for (uint32_t track = 0; track < n_tracks; track++) {
            if (!results[track])
                continue;
            TlTrackPart part = tl_finder_track(finder, id, track);
            search->report(finder, &part, results[track]);
            g_free(results[track]);
        }
    }
}

bool tl_finder_has_loss(const TlFinder *finder, uint32_t trace_id, int64_t begin, int64_t end)
{
    return tl_loss_lookup_trusted_until(finder->traces[trace_id].losses, TL_UNKNOWN, begin) < end;
}

bool tl_finder_delay_matters(const TlFinder *finder, int64_t delay)
{
    return delay >= finder->length / 100 || delay >= CLAMP(finder->length / 20000, SHORT_DELAY, LONG_DELAY);
}

double tl_finder_score_delay(const TlFinder *finder, int64_t delay, double high)
{
    return (double)delay / (double)finder->length * sqrt(MIN((double)delay / MAX(high, 1), MOST_UNUSUAL));
}

TlHighlight *tl_finder_add(TlFinder *finder, TlHighlightKind kind, double score, const char *format, ...)
{
    TlHighlight *highlight = g_new(TlHighlight, 1);
    va_list arguments;
    va_start(arguments, format);
    *highlight = (TlHighlight){kind, g_strdup_vprintf(format, arguments), score, .stands_out = true};
    va_end(arguments);
    g_ptr_array_add(finder->found, highlight);
    return highlight;
}

void tl_highlight_append(TlHighlight *highlight, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *more = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *before = highlight->text;
    highlight->text = g_strconcat(before, *before ? " " : "", more, NULL);
}

void tl_highlight_set_track(TlHighlight *highlight, uint32_t trace_id, uint32_t track)
{
    highlight->has_track = track != TL_NO_TRACK;
    highlight->trace_id = trace_id;
    highlight->track = track;
}

void tl_finder_place(const TlFinder *finder, TlHighlight *highlight, const TlTrackPart *part, int64_t begin,
                     int64_t end)
{
    const TlAlignedTrace *aligned = finder->traces[part->trace_id].aligned;
    tl_highlight_set_track(highlight, part->trace_id, part->track);
    int64_t shift = highlight->has_track ? tl_aligned_shift(aligned, part->track) : aligned->shift;
    highlight->has_time = true;
    highlight->begin = tl_time_add(begin, shift);
    highlight->end = tl_time_add(end, shift);
    highlight->place =
        (TlPlace){TL_PLACE_TIME, part->trace_id, part->track, 0, highlight->begin, highlight->end, {0}};
}

TlPlace tl_finder_place_of_events(const TlFinder *finder, const TlTrackPart *part, int64_t begin, int64_t end)
{
    if (part->track == TL_NO_TRACK)
        return (TlPlace){0};
    TlCursor cursor =
        tl_index_cursor(part->index, part->track, tl_index_rank(part->index, part->track, begin));
    for (TlEntry entry; tl_cursor_next(&cursor, &entry) && entry.time <= end;) {
        if (!part->index->type_is_event[entry.type])
            continue;
        TlEventRef first = {entry, part->trace_id, part->track};
        TlPlace place = tl_place_of_event(finder->scope->timeline, first);
        place.end = tl_time_add(place.begin, tl_time_subtract(end, entry.time));
        return place;
    }
    return (TlPlace){0};
}
