#include "scene/ranking.h"

#include "base/text.h"

#include <math.h>

/* So few tracks are taken in at a glance, and found best by name, unless their labels tell their shares. */
#define FEW_TRACKS 8
#define ABOUT_EQUAL 0.8

/* A quiet track is small beside the busiest in every respect, and small in itself. */
#define QUIET_PART 0.02
#define MOST_QUIET_EVENTS 200
#define MOST_QUIET_SHARE 0.01
#define LEAST_TRACKS_TO_FOLD 13
#define LEAST_QUIET_TO_FOLD 3

/* A track, or a process with its tracks. */
typedef struct {
    const char *label;
    const TlTrackInfo *info; /* of a process, its first track */
    double time;             /* on a CPU or in spans, as a share of the trace */
    double events;
} Item;

static double own_cpu_share(const TlContent *content, const TlAnalyses *analyses, const TlTrackInfo *info)
{
    const TlTrace *trace = content->whole->traces[info->trace_id].trace;
    const int64_t *times = analyses ? analyses->traces[info->trace_id].cpu_times : NULL;
    if (!times || times[info->track] < 0 || trace->end <= trace->begin)
        return -1;
    return (double)times[info->track] / (double)tl_time_subtract(trace->end, trace->begin);
}

/* A thread that is in several traces goes by the one that tells its states, or else by any that knows. */
double tl_cpu_share_of(const TlContent *content, const TlAnalyses *analyses, const TlTrackInfo *info)
{
    if (info->n_parts == 1 || !analyses)
        return own_cpu_share(content, analyses, info);
    g_autofree TlSched **sched = tl_analyses_sched(analyses);
    const TlThreadPart *best =
        tl_sched_best_part(sched, tl_timeline_part_of_track(content->whole, info->trace_id, info->track));
    double share =
        own_cpu_share(content, analyses, tl_track_list_find(content->tracks, best->trace_id, best->track));
    for (uint32_t i = 0; share < 0 && i < info->n_parts; i++)
        share = own_cpu_share(content, analyses, info->parts[i]);
    return share;
}

double *tl_cpu_shares_of_tracks(const TlContent *content, const TlAnalyses *analyses)
{
    const TlTrackList *list = content->tracks;
    double *shares = g_new(double, list->n_tracks + 1);
    for (size_t i = 0; i < list->n_tracks; i++)
        shares[i] = tl_cpu_share_of(content, analyses, &list->tracks[i]);
    return shares;
}

double *tl_cpu_shares_of_groups(const TlContent *content, const double *of_tracks)
{
    const TlTrackList *list = content->tracks;
    double *shares = g_new(double, list->n_groups + 1);
    for (size_t i = 0; i < list->n_groups; i++)
        shares[i] = -1;
    for (const TlTrackInfo *info = list->tracks; info < list->tracks + list->n_tracks; info++) {
        double share = of_tracks[info - list->tracks];
        if (info->group && share >= 0 && tl_track_is_first_part(info))
            shares[info->group->number] = MAX(shares[info->group->number], 0) + share;
    }
    return shares;
}

double tl_span_share_of(const TlContent *content, const TlAnalyses *analyses, const TlTrackInfo *info)
{
    const TlTrace *trace = content->whole->traces[info->trace_id].trace;
    const TlSpans *spans = analyses ? analyses->traces[info->trace_id].spans : NULL;
    if (!spans || tl_spans_n_lanes(spans, info->track) == 0 || trace->end <= trace->begin)
        return 0;
    return tl_lane_totals(tl_spans_lane(spans, info->track, 0)).busy /
           (double)tl_time_subtract(trace->end, trace->begin);
}

static int decimals_of(double percent)
{
    return percent == 0 ? 0 : (percent < 9.95) + (percent < 0.995);
}

/* What is too small to show still counts more than nothing. */
static double shown_percent(double share)
{
    static const double steps[] = {1, 10, 100};
    double step = steps[decimals_of(share * 100)];
    return share > 0 ? MAX(round(share * 100 * step) / step, DBL_MIN) : 0;
}

char *tl_share_format(double share, bool is_estimate)
{
    double percent = shown_percent(share);
    if (percent == DBL_MIN)
        return g_strdup("<0.01%");
    return g_strdup_printf("%s%.*f%%", is_estimate ? "≈" : "", decimals_of(percent), percent);
}

static const TlTrack *track_of(const TlContent *content, const TlTrackInfo *info)
{
    return &content->whole->traces[info->trace_id].grouping->tracks[info->track];
}

static bool is_idle(const TlContent *content, const TlAnalyses *analyses, const TlTrackInfo *info)
{
    const TlTrack *track = track_of(content, info);
    const TlSched *sched = analyses ? analyses->traces[info->trace_id].sched : NULL;
    const TlSchedThread *thread = sched && sched->n_threads > 0 ? tl_sched_find_thread(sched, track) : NULL;
    return thread ? thread->is_idle : tl_thread_is_idle_task(track->thread);
}

static int compare_labels(const void *left, const void *right)
{
    return tl_text_compare_natural(((const Item *)left)->label, ((const Item *)right)->label);
}

static int compare_weights(const void *left_item, const void *right_item)
{
    const Item *left = left_item;
    const Item *right = right_item;
    if (left->time != right->time)
        return left->time < right->time ? 1 : -1;
    return (left->events < right->events) - (left->events > right->events);
}

static bool is_about_as_busy(const Item *item, const Item *busier)
{
    return busier->time > 0 ? shown_percent(item->time) == shown_percent(busier->time)
                            : item->events >= busier->events * ABOUT_EQUAL;
}

static void sort_items(GArray *list, bool by_name_alone)
{
    if (by_name_alone) {
        g_array_sort(list, compare_labels);
        return;
    }
    g_array_sort(list, compare_weights);
    Item *items = (Item *)list->data;
    for (guint first = 0, end = 1; first < list->len; first = end++) {
        while (end < list->len && is_about_as_busy(&items[end], &items[first]))
            end++;
        qsort(items + first, end - first, sizeof(Item), compare_labels);
    }
}

static int compare_process_indexes(const void *left_item, const void *right_item)
{
    int32_t left = ((const Item *)left_item)->info->sort_index.of_process;
    int32_t right = ((const Item *)right_item)->info->sort_index.of_process;
    return (left > right) - (left < right);
}

static int compare_track_indexes(const void *left_item, const void *right_item)
{
    int32_t left = ((const Item *)left_item)->info->sort_index.in_process;
    int32_t right = ((const Item *)right_item)->info->sort_index.in_process;
    return (left > right) - (left < right);
}

/* Appends the tracks to `ordered`, with those of a process together. A process weighs their sum. An order
 * that the trace itself asks for comes first. */
static void add_by_process(GPtrArray *ordered, const GArray *tracks, size_t n_groups, bool by_name_alone)
{
    g_autoptr(GArray) units = g_array_new(FALSE, FALSE, sizeof(Item));
    g_autofree GArray **members = g_new0(GArray *, n_groups + 1);
    g_autofree guint *unit_of_group = g_new0(guint, n_groups + 1);
    for (guint i = 0; i < tracks->len; i++) {
        const Item *item = &g_array_index(tracks, Item, i);
        const TlTrackGroup *group = item->info->group;
        if (!group) {
            g_array_append_vals(units, item, 1);
            continue;
        }
        if (!members[group->number]) {
            members[group->number] = g_array_new(FALSE, FALSE, sizeof(Item));
            unit_of_group[group->number] = units->len;
            g_array_append_vals(units, &(Item){group->label, item->info, 0, 0}, 1);
        }
        g_array_append_vals(members[group->number], item, 1);
        Item *unit = &g_array_index(units, Item, unit_of_group[group->number]);
        unit->time += tl_track_is_first_part(item->info) ? item->time : 0;
        unit->events += tl_track_is_first_part(item->info) ? item->events : 0;
    }
    sort_items(units, by_name_alone);
    g_array_sort(units, compare_process_indexes); /* stable */
    for (guint i = 0; i < units->len; i++) {
        const TlTrackInfo *info = g_array_index(units, Item, i).info;
        g_autoptr(GArray) own = info->group ? members[info->group->number] : NULL;
        if (!own) {
            g_ptr_array_add(ordered, (void *)info);
            continue;
        }
        sort_items(own, by_name_alone);
        g_array_sort(own, compare_track_indexes);
        for (guint at = 0; at < own->len; at++)
            g_ptr_array_add(ordered, (void *)g_array_index(own, Item, at).info);
    }
}

typedef struct {
    const TlContent *content;
    const TlAnalyses *analyses;
    TlRanking *ranking;
    bool *has_plot; /* by index in the track list */
} Ranker;

/* Weighs the tracks of one trace. Idle tasks and CPUs weigh nothing, so that they stand by name. But in a
 * trace that proves not to tell who ran, what the idle tasks logged is as much its subject as anything. */
static GArray *weigh(const Ranker *ranker, const TlTrackInfo *first, const TlTrackInfo *end)
{
    const TlContent *content = ranker->content;
    bool knows_cpu = false;
    for (const TlTrackInfo *info = first; info < end && !knows_cpu; info++)
        knows_cpu = tl_cpu_share_of(content, ranker->analyses, info) > 0;
    const bool sets_idle_apart =
        knows_cpu || !ranker->analyses || !ranker->analyses->traces[first->trace_id].load;
    GArray *items = g_array_sized_new(FALSE, FALSE, sizeof(Item), (guint)(end - first));
    for (const TlTrackInfo *info = first; info < end; info++) {
        Item item = {info->label, info, 0, 0};
        if (sets_idle_apart && is_idle(content, ranker->analyses, info)) {
            ranker->ranking->classes[info - content->tracks->tracks] = TL_RANK_IDLE;
        } else if (tl_track_key_kind(track_of(content, info)->key) != TL_TRACK_CPU) {
            double share = (knows_cpu ? tl_cpu_share_of : tl_span_share_of)(content, ranker->analyses, info);
            item.time = MAX(share, 0);
            for (uint32_t i = 0; i < info->n_parts; i++)
                item.events += (double)info->parts[i]->n_events;
        }
        g_array_append_val(items, item);
    }
    return items;
}

/* Returns how many of the tracks are quiet. */
static size_t find_quiet(const Ranker *ranker, const GArray *items)
{
    Item most = {0};
    for (guint i = 0; i < items->len; i++) {
        most.time = MAX(most.time, g_array_index(items, Item, i).time);
        most.events = MAX(most.events, g_array_index(items, Item, i).events);
    }
    size_t n_quiet = 0;
    for (guint i = 0; i < items->len; i++) {
        const Item *item = &g_array_index(items, Item, i);
        size_t at = (size_t)(item->info - ranker->content->tracks->tracks);
        uint8_t *class = &ranker->ranking->classes[at];
        if (*class == TL_RANK_BUSY && !ranker->has_plot[at] &&
            tl_track_key_kind(track_of(ranker->content, item->info)->key) != TL_TRACK_CPU &&
            item->time <= MIN(most.time * QUIET_PART, MOST_QUIET_SHARE) &&
            item->events < MIN(most.events * QUIET_PART, MOST_QUIET_EVENTS))
            *class = TL_RANK_QUIET;
        n_quiet += *class == TL_RANK_QUIET && tl_track_is_first_part(item->info);
    }
    return n_quiet;
}

/* Quiet tracks that will not be folded stand among the others. */
static void order_trace(const Ranker *ranker, const GArray *items)
{
    const TlTrackList *list = ranker->content->tracks;
    const TlRanking *ranking = ranker->ranking;
    for (TlRankClass section = TL_RANK_BUSY; section <= TL_RANK_QUIET; section++) {
        g_autoptr(GArray) alike = g_array_new(FALSE, FALSE, sizeof(Item));
        bool has_shares = false;
        for (guint i = 0; i < items->len; i++) {
            const Item *item = &g_array_index(items, Item, i);
            TlRankClass class = ranking->classes[item->info - list->tracks];
            if ((class == TL_RANK_QUIET && !ranking->folds ? TL_RANK_BUSY : class) != section)
                continue;
            g_array_append_vals(alike, item, 1);
            has_shares |= item->time > 0;
        }
        add_by_process(ranking->tracks, alike, list->n_groups,
                       section != TL_RANK_BUSY || (alike->len <= FEW_TRACKS && !has_shares));
    }
}

TlRanking *tl_ranking_new(const TlContent *content, TlAnalyses *analyses)
{
    const TlTrackList *list = content->tracks;
    TlRanking *ranking = g_new(TlRanking, 1);
    *ranking = (TlRanking){.tracks = g_ptr_array_sized_new((guint)list->n_tracks),
                           .classes = g_new0(uint8_t, list->n_tracks + 1),
                           .list = tl_track_list_ref(content->tracks),
                           .analyses = analyses ? tl_analyses_ref(analyses) : NULL};
    g_autofree bool *has_plot = g_new0(bool, list->n_tracks + 1);
    for (size_t i = 0; analyses && i < analyses->n_plots; i++) {
        const TlPlot *plot = &analyses->plots[i];
        const TlTrackInfo *info = plot->track == TL_ALL_TRACKS
                                      ? NULL
                                      : tl_track_list_find(list, plot->trace_id, (uint32_t)plot->track);
        if (info)
            has_plot[info->parts[0] - list->tracks] = true;
    }
    /* Traces are measured in different ways, so each is ranked by itself, unless they share threads. */
    const Ranker ranker = {content, analyses, ranking, has_plot};
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    size_t n_quiet = 0;
    for (size_t first = 0, end = 1; first < list->n_tracks; first = end++) {
        while (end < list->n_tracks &&
               (list->n_joined > 0 || list->tracks[end].trace_id == list->tracks[first].trace_id))
            end++;
        GArray *items = weigh(&ranker, list->tracks + first, list->tracks + end);
        n_quiet += find_quiet(&ranker, items);
        g_ptr_array_add(traces, items);
    }
    ranking->folds =
        list->n_tracks - list->n_joined >= LEAST_TRACKS_TO_FOLD && n_quiet >= LEAST_QUIET_TO_FOLD;
    size_t n_idle = 0;
    for (size_t i = 0; i < list->n_tracks; i++)
        n_idle += ranking->classes[i] == TL_RANK_IDLE;
    ranking->folds_idle = ranking->folds || (n_idle > 1 && n_idle < list->n_tracks);
    for (guint i = 0; i < traces->len; i++)
        order_trace(&ranker, traces->pdata[i]);
    return ranking;
}

void tl_ranking_outdate(TlRanking *ranking)
{
    g_clear_pointer(&ranking->list, tl_track_list_unref);
    g_clear_pointer(&ranking->analyses, tl_analyses_unref);
}

void tl_ranking_free(TlRanking *ranking)
{
    g_ptr_array_unref(ranking->tracks);
    g_free(ranking->classes);
    tl_ranking_outdate(ranking);
    g_free(ranking);
}

bool tl_ranking_is_of(const TlRanking *ranking, const TlContent *content, const TlAnalyses *analyses)
{
    if (!ranking || ranking->list != content->tracks)
        return false;
    /* Analyses that differ only in their query tracks share these. */
    return analyses && ranking->analyses ? analyses->traces == ranking->analyses->traces
                                         : analyses == ranking->analyses;
}
