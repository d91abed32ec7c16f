/* The analyses of each snapshot of a growing trace, carried on from those before, against a fresh build. */
#include "analysis/lanes/builder.h"
#include "analysis/results/analyses.h"
#include "support/following.h"
#include "support/machine.h"
#include "support/suite.h"

#define N_COLUMNS 7

static void list_lane(GString *out, const TlLane *lane)
{
    TlInterval at;
    for (bool more = tl_lane_seek(lane, INT64_MIN, &at); more; more = tl_lane_next(lane, &at))
        g_string_append_printf(out, " %d-%d:%u%s", (int)at.begin, (int)at.end, at.label, at.open ? "?" : "");
    g_string_append_c(out, '\n');
}

static void list_tally(GString *out, const TlLaneTally *tally)
{
    double sums[TL_N_STATES] = {0};
    tl_lane_tally_sum(tally, INT64_MIN, INT64_MAX, sums);
    g_string_append_printf(out, " sums %.0f %.0f", sums[0], sums[TL_STATE_SLEEPING]);
    list_lane(out, tally->lane);
}

static void list_sched(GString *out, const TlSched *sched)
{
    g_string_append_printf(out, "%d %d %s\n", sched->is_partial, sched->tells_blocked,
                           sched->note ? "note" : "");
    for (const TlSchedThread *thread = sched->threads; thread < sched->threads + sched->n_threads; thread++) {
        g_string_append_printf(out, "%s %p %d %d %d %d %d", thread->track.label,
                               (const void *)thread->track.thread, thread->is_idle, thread->times_unknown,
                               (int)thread->first_seen, (int)thread->last_seen, (int)thread->running_time);
        list_tally(out, &thread->state_times);
        for (size_t i = 0; i < thread->n_wakeups; i++) {
            const TlWakeup *wakeup = tl_sched_wakeup(thread, i);
            g_string_append_printf(out, " %d<%d,%d,%u", (int)wakeup->running, (int)wakeup->time,
                                   wakeup->cause, wakeup->waker);
        }
    }
    for (size_t i = 0; i < sched->n_cpus; i++)
        list_lane(g_string_append(out, "CPU"), sched->cpus[i].slices);
}

static void list_load(GString *out, const TlAnalysedTrace *analysed)
{
    const TlCpuLoad *load = analysed->load;
    g_string_append_printf(out, "load %d %u %u", load->is_empty, load->n_cpus, load->process_top);
    if (load->is_empty)
        return;
    list_tally(out, &load->busy);
    list_tally(g_string_append(out, "unknown"), &load->unknown);
    for (size_t i = 0; i < analysed->grouping->n_tracks; i++) {
        const TlLaneTally *own =
            tl_cpu_load_of_process(load, tl_track_process(&analysed->grouping->tracks[i]));
        g_string_append_printf(out, "track %d", (int)analysed->cpu_times[i]);
        if (own)
            list_tally(out, own);
    }
}

static void list_chart(GString *out, const TlStackCharts *charts, const TlStackChart *chart)
{
    g_string_append_printf(out, "chart %u %u", chart->n_rows, chart->n_folded);
    for (uint32_t i = 0; i < chart->n_samples; i++) {
        uint32_t row = chart->depths[i] - 1U;
        g_string_append_printf(
            out, " %d:%u,%u,%s,%d,%u", (int)chart->samples[i].time, chart->lengths[i], chart->shared[i],
            tl_stack_charts_function(charts, tl_stack_chart_functions(chart, i)[row])->name,
            (int)tl_stack_chart_covered(chart, row, i),
            tl_stack_chart_rank_after(chart, 0, chart->samples[i].time));
    }
    g_string_append_c(out, '\n');
}

static void list_plot(GString *out, const TlPlot *plot, const TlTrace *trace)
{
    g_string_append_printf(out, "plot %s %zu %zu", plot->rule->field, plot->track, plot->counter->n_points);
    TlCounterColumn columns[N_COLUMNS];
    double length = (double)(trace->end - trace->begin + 1);
    tl_counter_query(plot->counter,
                     &(TlColumnScale){trace->begin, trace->end, 0, N_COLUMNS / length, N_COLUMNS}, columns);
    for (size_t i = 0; i < N_COLUMNS; i++)
        g_string_append_printf(out, " %g,%g,%g", columns[i].min, columns[i].max, columns[i].last);
    g_string_append_c(out, '\n');
}

static bool list_flow(const TlFlow *flow, void *out)
{
    g_string_append_printf(out, " %u@%d>%u@%d", flow->from.track, (int)flow->from.entry.time, flow->to.track,
                           (int)flow->to.entry.time);
    return true;
}

static char *list_all(const TlAnalyses *analyses)
{
    const TlAnalysedTrace *analysed = analyses->traces;
    GString *out = g_string_new(NULL);
    list_sched(out, analysed->sched);
    list_load(out, analysed);
    for (size_t i = 0; analysed->stacks && i < analysed->stacks->n_tracks; i++) {
        if (analysed->stacks->of_track[i])
            list_chart(out, analysed->stacks, analysed->stacks->of_track[i]);
    }
    for (size_t i = 0; i < analyses->n_plots; i++)
        list_plot(out, &analyses->plots[i], analysed->trace);
    tl_flows_visit(analysed->flows, analysed->trace->end / 3, analysed->trace->end / 3 * 2, list_flow, out);
    tl_flows_visit(analysed->flows, analysed->trace->end - 500, INT64_MAX, list_flow, out);
    return g_string_free(out, FALSE);
}

static void assert_listed(const TlAnalyses *analyses, const char *expected)
{
    g_autofree char *found = list_all(analyses);
    size_t at = 0;
    while (found[at] && found[at] == expected[at])
        at++;
    size_t from = at - MIN(at, 150);
    ck_assert_msg(found[at] == expected[at], "found\n%.250s\nexpected\n%.250s", found + from,
                  expected + from);
}

typedef struct {
    TlRules rules;
    TlAnalyses *analyses;
    char *listing;
    unsigned n_snapshots, n_carried;
} Following;

static TlAnalyses *analyse(TlTimeline *timeline, const TlRules *rules, const TlAnalyses *earlier)
{
    g_autoptr(TlAnalyses) analyses =
        tl_analyses_build(timeline, rules, TL_ANALYSE_ALL & ~TL_ANALYSE_SPANS, earlier, NULL, NULL);
    return tl_analyses_add_stacks(analyses, timeline, "sample", NULL, NULL);
}

static bool has_kept_leaves(const TlLane *lane)
{
    return lane && lane->growth && lane->growth->kept_leaves > 0;
}

static void compare(TlTrace *trace, TlTrace *earlier, void *data)
{
    Following *following = data;
    g_autoptr(TlTimeline) timeline =
        tl_timeline_new(&(TlAlignedTrace){trace, trace->grouping, trace->grouping->index, .shift = 0}, 1);
    g_autoptr(TlAnalyses) before = following->analyses;
    g_autofree char *listed_before = following->listing;
    g_autoptr(TlAnalyses) fresh = analyse(timeline, &following->rules, NULL);
    following->analyses = analyse(timeline, &following->rules, before);
    following->listing = list_all(fresh);
    assert_listed(following->analyses, following->listing);
    if (earlier)
        assert_listed(before, listed_before);
    const TlAnalysedTrace *analysed = following->analyses->traces;
    following->n_snapshots += !analysed->load->is_empty;
    following->n_carried += has_kept_leaves(analysed->load->busy.lane);
}

static void compare_synthetic(TlTrace *trace, TlTrace *earlier, const TlSynthetic *so_far G_GNUC_UNUSED,
                              void *data)
{
    compare(trace, earlier, data);
}

static void forget_snapshot(Following *following)
{
    ck_assert_ptr_nonnull(following->analyses->traces->stacks);
    g_clear_pointer(&following->analyses, tl_analyses_unref);
    g_clear_pointer(&following->listing, g_free);
}

START_TEST(test_it_gives_what_a_fresh_build_gives)
{
    Following following = {.rules = tl_rules_new()};
    tl_rules_add_counter(&following.rules, &(TlCounterRule){.type = "sample", .field = "value"});
    for (uint32_t seed = 0; seed < 36; seed++) {
        g_free(following.rules.running);
        following.rules.running = g_strdup(seed % 11 == 10 ? "switch" : NULL);
        tl_machine_follow(seed, false, compare_synthetic, &following);
        forget_snapshot(&following);
    }
    tl_rules_clear(&following.rules);
    ck_assert_uint_gt(following.n_carried, following.n_snapshots / 2);
}
END_TEST

START_TEST(test_so_it_does_for_real_recordings)
{
    static const char *const names[] = {"profile", "phases"};
    Following following = {.rules = tl_rules_new()};
    for (uint32_t seed = 0; seed < 4; seed++) {
        g_autofree char *path = g_strdup_printf("%s/../../tests/recordings/recorded/%s.perf.data",
                                                g_getenv("TL_SAMPLES"), names[seed % 2]);
        tl_test_follow_in_pieces(path, seed, compare, &following);
        forget_snapshot(&following);
    }
    tl_rules_clear(&following.rules);
    ck_assert_uint_gt(following.n_snapshots, 8);
}
END_TEST

TL_TEST_MAIN("carrying-on", test_it_gives_what_a_fresh_build_gives, test_so_it_does_for_real_recordings)
