/* time-updates TRACE COPY [spans | pages | search FILTER]: follows a copy of a trace whose end is added in
 * small pieces, and prints the median seconds that each takes: for the analyses other than spans, for the
 * spans, for each of the highlights, the table by thread and the call tree, or for a search with its first
 * new match and its tables. */
#include "analysis/highlights/highlights.h"
#include "analysis/profile/call-tree.h"
#include "analysis/sources/sources.h"
#include "analysis/stats/stats.h"
#include "formats/follower.h"
#include "view/content-growth.h"

#include <stdio.h>

#define N_PIECES 30
#define N_PAGES 3
#define MOST_PIECE_SIZE ((size_t)256 << 10)

static int compare_times(const void *left, const void *right)
{
    return (*(const gint64 *)left > *(const gint64 *)right) -
           (*(const gint64 *)left < *(const gint64 *)right);
}

/* Returns the microseconds that it took. */
static gint64 update(TlAnalyses **analyses, TlTrace *trace, const TlRules *rules, bool of_spans)
{
    g_autoptr(TlTimeline) timeline =
        tl_timeline_new(&(TlAlignedTrace){trace, trace->grouping, trace->grouping->index, .shift = 0}, 1);
    gint64 start = g_get_monotonic_time();
    g_autoptr(TlAnalyses) earlier = *analyses;
    g_autoptr(TlAnalyses) built =
        tl_analyses_build(timeline, rules, of_spans ? TL_ANALYSE_SPANS : TL_ANALYSE_ALL & ~TL_ANALYSE_SPANS,
                          earlier, NULL, NULL);
    *analyses = built && !of_spans ? tl_analyses_add_stacks(built, timeline, NULL, NULL, NULL)
                                   : g_steal_pointer(&built);
    return g_get_monotonic_time() - start;
}

typedef struct {
    TlContent *content;
    TlAnalyses *analyses; /* for the pages */
    GPtrArray *seals;
} Search;

static gint64 lap(gint64 *start)
{
    gint64 before = *start;
    *start = g_get_monotonic_time();
    return *start - before;
}

/* Returns the growth from the earlier content, which it leaves in `earlier`. */
static TlGrowth advance(Search *search, TlTrace *trace, const TlView *view, TlContent **earlier)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    g_ptr_array_add(traces, trace);
    *earlier = search->content;
    search->content = tl_content_build(traces, view, *earlier ? TL_CONTENT_DRAWING : TL_CONTENT_PICTURE,
                                       *earlier, NULL, NULL);
    return (TlGrowth){
        g_steal_pointer(&search->seals),
        search->content && *earlier ? tl_content_changed_from(search->content, *earlier) : INT64_MIN, NULL};
}

static gint64 update_search(Search *search, TlTrace *trace, const TlView *view)
{
    gint64 start = g_get_monotonic_time();
    g_autoptr(TlContent) earlier = NULL;
    g_auto(TlGrowth) growth = advance(search, trace, view, &earlier);
    if (!search->content)
        return 0;
    if (earlier)
        tl_content_first_new_match(search->content, earlier);
    TlScope scope = tl_scope_whole(search->content->matches);
    g_autofree TlSpans **spans = tl_analyses_spans(search->content->analyses);
    for (TlStatsBy by = TL_STATS_TYPE; by <= TL_STATS_SPAN; by++)
        tl_table_free(tl_stats_carry_on(&scope, by, (TlBreakdown){0}, spans, NULL, &growth, NULL, NULL));
    search->seals = g_steal_pointer(&growth.next);
    return lap(&start);
}

static void update_pages(Search *search, TlTrace *trace, const TlView *view, gint64 times[][N_PIECES + 1],
                         size_t at)
{
    g_autoptr(TlContent) earlier = NULL;
    g_auto(TlGrowth) growth = advance(search, trace, view, &earlier);
    if (!search->content)
        return;
    TlScope scope = tl_scope_whole(search->content->shown);
    g_autoptr(TlAnalyses) before = search->analyses;
    search->analyses = tl_analyses_build(scope.timeline, &view->rules, TL_ANALYSE_ALL, before, NULL, NULL);
    g_autofree TlSched **sched = tl_analyses_sched(search->analyses);
    g_autoptr(GArray) types = tl_profile_types(scope.timeline);

    gint64 start = g_get_monotonic_time();
    tl_highlights_free(tl_highlights_carry_on(&scope, search->analyses, &growth, NULL, NULL));
    times[0][at] = lap(&start);
    tl_table_free(
        tl_stats_carry_on(&scope, TL_STATS_THREAD, (TlBreakdown){0}, NULL, sched, &growth, NULL, NULL));
    times[1][at] = lap(&start);
    TlAnalysedSource source;
    tl_scope_set_profile(&scope, types->len > 0 ? NULL : TL_PROFILE_SPANS, &source, &view->rules,
                         search->analyses);
    g_autoptr(TlProfile) profile = tl_profile_carry_on(&scope, TL_PROFILE_BY_THREAD, &growth, NULL, NULL);
    tl_call_tree_free(tl_call_tree_new(profile, TL_TOP_DOWN));
    times[2][at] = lap(&start);
    search->seals = g_steal_pointer(&growth.next);
}

static void clear_search(Search *search)
{
    g_clear_pointer(&search->content, tl_content_unref);
    g_clear_pointer(&search->analyses, tl_analyses_unref);
    g_clear_pointer(&search->seals, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, clear_search)

static bool follow(TlBytes bytes, FILE *copy, TlFollower *follower, const char *what, const char *filter)
{
    bool of_spans = g_strcmp0(what, "spans") == 0;
    bool of_pages = g_strcmp0(what, "pages") == 0;
    g_autoptr(TlView) view = tl_view_new();
    tl_view_set_text(&view->filter, filter);
    g_auto(Search) search = {0};
    g_autoptr(TlAnalyses) analyses = NULL;
    gint64 times[N_PAGES][N_PIECES + 1] = {0};
    size_t count = 0;
    size_t piece = MIN(bytes.size / 2 / N_PIECES, MOST_PIECE_SIZE);
    for (size_t done = 0, size = bytes.size - N_PIECES * piece; done < bytes.size;
         done += size, size = piece) {
        if (fwrite(bytes.data + done, 1, size, copy) != size || fflush(copy) != 0)
            break;
        g_autoptr(TlTrace) trace = tl_follower_poll(follower, TL_KEEP_ALL, NULL);
        if (trace && of_pages)
            update_pages(&search, trace, view, times, count++);
        else if (trace)
            times[0][count++] = filter ? update_search(&search, trace, view)
                                       : update(&analyses, trace, &view->rules, of_spans);
    }
    if (filter || of_pages ? !search.content
                           : !analyses || (of_spans ? tl_spans_count(analyses->traces->spans)
                                                    : analyses->traces->sched->n_threads) == 0)
        return false;
    for (size_t page = 0; page < (of_pages ? N_PAGES : 1); page++) {
        qsort(times[page], count, sizeof **times, compare_times);
        gint64 median = times[page][count / 2];
        printf("%f\n", (double)median / G_USEC_PER_SEC);
    }
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TlMappedFile) file = argc >= 3 && argc <= 5 ? tl_mapped_file_open(argv[1], &error) : NULL;
    FILE *copy = file ? fopen(argv[2], "wbe") : NULL;
    g_autoptr(TlFollower) follower = copy ? tl_follower_new(argv[2], NULL, &error) : NULL;
    bool is_timed =
        follower && follow(tl_mapped_file_bytes(file), copy, follower, argv[3], argc == 5 ? argv[4] : NULL);
    if (copy)
        fclose(copy);
    if (!is_timed)
        g_printerr("%s\n",
                   error ? error->message
                         : "Usage: time-updates TRACE COPY [spans | pages | search FILTER], for a trace with "
                           "switches or spans");
    return is_timed ? 0 : 1;
}
