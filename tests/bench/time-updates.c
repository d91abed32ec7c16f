/* time-updates TRACE COPY [spans]: follows a copy of a trace whose end is added in small pieces, and prints
 * the median seconds that the analyses other than spans, or else the spans, take for each. */
#include "analysis/results/analyses.h"
#include "formats/follower.h"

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

static bool follow(TlBytes bytes, FILE *copy, TlFollower *follower, bool of_spans)
{
    TlRules rules = tl_rules_new();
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
            times[count++] = update(&analyses, trace, &rules, of_spans);
    }
    tl_rules_clear(&rules);
    if (!analyses ||
        (of_spans ? tl_spans_count(analyses->traces->spans) : analyses->traces->sched->n_threads) == 0)
        return false;
    qsort(times, count, sizeof *times, compare_times);
    gint64 median = times[count / 2];
    printf("%f\n", (double)median / G_USEC_PER_SEC);
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TlMappedFile) file = argc == 3 || argc == 4 ? tl_mapped_file_open(argv[1], &error) : NULL;
    FILE *copy = file ? fopen(argv[2], "wbe") : NULL;
    g_autoptr(TlFollower) follower = copy ? tl_follower_new(argv[2], NULL, &error) : NULL;
    bool is_timed = follower && follow(tl_mapped_file_bytes(file), copy, follower, argc == 4);
    if (copy)
        fclose(copy);
    if (!is_timed)
        g_printerr("%s\n",
                   error ? error->message
                         : "Usage: time-updates TRACE COPY [spans], for a trace with switches or spans");
    return is_timed ? 0 : 1;
}
