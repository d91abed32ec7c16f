/* time-updates TRACE COPY [spans | search FILTER]: follows a copy of a trace whose end is added in small
 * pieces, and prints the median seconds that each takes: for the analyses other than spans, for the spans, or
 * for a search with its first new match and its tables. */
#include "analysis/stats/growing.h"
#include "formats/follower.h"
#include "view/content-growth.h"

#include <stdio.h>

#define N_PIECES 30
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
    TlStatsMemory *tables[TL_STATS_SPAN + 1];
} Search;

static gint64 update_search(Search *search, TlTrace *trace, const TlView *view)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    g_ptr_array_add(traces, trace);
    gint64 start = g_get_monotonic_time();
    g_autoptr(TlContent) earlier = search->content;
    TlContent *content = search->content = tl_content_build(
        traces, view, earlier ? TL_CONTENT_DRAWING : TL_CONTENT_PICTURE, earlier, NULL, NULL);
    if (!content)
        return 0;
    if (earlier)
        tl_content_first_new_match(content, earlier);
    TlScope scope = tl_scope_whole(content->matches);
    g_autofree TlSpans **spans = tl_analyses_spans(content->analyses);
    for (TlStatsBy by = TL_STATS_TYPE; by <= TL_STATS_SPAN; by++) {
        g_autoptr(TlStatsMemory) memory = search->tables[by];
        TlStatsGrowth growth = {memory, earlier ? tl_content_changed_from(content, earlier) : INT64_MIN,
                                NULL};
        g_autoptr(TlTable) table =
            tl_stats_carry_on(&scope, by, (TlBreakdown){0}, spans, NULL, &growth, NULL, NULL);
        search->tables[by] = growth.next;
    }
    return g_get_monotonic_time() - start;
}

static void clear_search(Search *search)
{
    g_clear_pointer(&search->content, tl_content_unref);
    for (size_t by = 0; by < G_N_ELEMENTS(search->tables); by++)
        g_clear_pointer(&search->tables[by], tl_stats_memory_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, clear_search)

static bool follow(TlBytes bytes, FILE *copy, TlFollower *follower, bool of_spans, const char *filter)
{
    g_autoptr(TlView) view = tl_view_new();
    tl_view_set_text(&view->filter, filter);
    g_auto(Search) search = {0};
    g_autoptr(TlAnalyses) analyses = NULL;
    gint64 times[N_PIECES + 1];
    size_t count = 0;
    size_t piece = MIN(bytes.size / 2 / N_PIECES, MOST_PIECE_SIZE);
    for (size_t done = 0, size = bytes.size - N_PIECES * piece; done < bytes.size;
         done += size, size = piece) {
        if (fwrite(bytes.data + done, 1, size, copy) != size || fflush(copy) != 0)
            break;
        g_autoptr(TlTrace) trace = tl_follower_poll(follower, TL_KEEP_ALL, NULL);
        if (trace)
            times[count++] = filter ? update_search(&search, trace, view)
                                    : update(&analyses, trace, &view->rules, of_spans);
    }
    if (filter ? !search.content
               : !analyses || (of_spans ? tl_spans_count(analyses->traces->spans)
                                        : analyses->traces->sched->n_threads) == 0)
        return false;
    qsort(times, count, sizeof *times, compare_times);
    gint64 median = times[count / 2];
    printf("%f\n", (double)median / G_USEC_PER_SEC);
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TlMappedFile) file = argc >= 3 && argc <= 5 ? tl_mapped_file_open(argv[1], &error) : NULL;
    FILE *copy = file ? fopen(argv[2], "wbe") : NULL;
    g_autoptr(TlFollower) follower = copy ? tl_follower_new(argv[2], NULL, &error) : NULL;
    bool is_timed =
        follower && follow(tl_mapped_file_bytes(file), copy, follower, argc == 4, argc == 5 ? argv[4] : NULL);
    if (copy)
        fclose(copy);
    if (!is_timed)
        g_printerr("%s\n", error ? error->message
                                 : "Usage: time-updates TRACE COPY [spans | search FILTER], for a trace with "
                                   "switches or spans");
    return is_timed ? 0 : 1;
}
