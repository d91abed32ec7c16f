/* The analyses of each snapshot of a growing trace, carried on from those before, against a fresh build. */
#include "analysis/lanes/builder.h"
#include "analysis/results/analyses.h"
#include "support/following.h"
#include "support/suite.h"
#include "support/synthetic.h"

#define N_EVENTS 1500
#define N_CPUS 3
#define N_THREADS 10
#define OUTER_IDS 100 /* how far ids lie apart inside and outside a pid namespace */
#define N_COLUMNS 7

typedef enum {
    WHOLE_CPUS,
    SOME_THREADS, /* with switches in and out, as perf records a command */
    FILTERED,     /* only the switches away from some threads */
    SAMPLES_ONLY,
    N_STYLES,
} Style;

typedef struct {
    GRand *random;
    Style style;
    bool in_namespace;
    int64_t time;
    int running[N_CPUS]; /* 0 for the idle task */
    GArray *events, *meanings, *changes, *losses;
} Machine;

static int below(const Machine *machine, int limit)
{
    return g_rand_int_range(machine->random, 0, limit);
}

static TlThreadId inner_id(int thread, int cpu)
{
    return tl_thread_id(thread == 0 ? (uint32_t)cpu + 1 : 0, thread);
}

static TlThreadId outer_id(const Machine *machine, int thread, int cpu)
{
    return inner_id(thread && machine->in_namespace ? thread + OUTER_IDS : thread, cpu);
}

static bool is_recorded(const Machine *machine, int thread)
{
    return machine->style == WHOLE_CPUS || thread % 4 != 0;
}

/* A few events go missing without a word. */
static void add(Machine *machine, const char *name, int cpu, TlSyntheticMeaning meaning)
{
    int thread = machine->running[cpu];
    if (!is_recorded(machine, thread) || below(machine, 80) == 0 ||
        (machine->style == SAMPLES_ONLY && meaning.sched_role != TL_SCHED_NONE))
        return;
    meaning.sched.cpu = cpu;
    meaning.sched.logger = meaning.sched.follows_threads ? TL_NO_THREAD : outer_id(machine, thread, cpu);
    TlSyntheticEvent event = {machine->time, tl_track_key(TL_TRACK_THREAD, inner_id(thread, cpu)), name,
                              below(machine, 1000), cpu};
    g_array_append_val(machine->events, event);
    g_array_append_val(machine->meanings, meaning);
}

static void add_sched(Machine *machine, const char *name, int cpu, TlSchedRole role, TlSchedEvent event)
{
    add(machine, name, cpu, (TlSyntheticMeaning){.sched_role = role, .sched = event});
}

/* Threads with high numbers come later. */
static int choose_thread(const Machine *machine)
{
    return below(machine, 3 + (int)(machine->events->len * N_THREADS / N_EVENTS));
}

static void switch_threads(Machine *machine, int cpu)
{
    int next = choose_thread(machine);
    for (int other = 0; other < N_CPUS; other++)
        next = machine->running[other] == next ? 0 : next;
    TlSchedEvent event = {.previous = outer_id(machine, machine->running[cpu], cpu),
                          .next = outer_id(machine, next, cpu),
                          .previous_state = (TlThreadState)(1 + below(machine, TL_N_STATES - 1)),
                          .next_is_idle = next == 0,
                          .follows_threads = machine->style == SOME_THREADS};
    if (event.follows_threads) {
        event.previous = inner_id(machine->running[cpu], cpu);
        event.next = TL_NO_THREAD;
    }
    add_sched(machine, "switch", cpu, TL_SCHED_SWITCH, event);
    machine->running[cpu] = next;
    event.previous = TL_NO_THREAD;
    event.next = inner_id(next, cpu);
    if (event.follows_threads)
        add_sched(machine, "switch", cpu, TL_SCHED_SWITCH, event);
}

static void change_thread(Machine *machine)
{
    int tid = 1 + choose_thread(machine);
    TlThreadChange change = {.kind = (TlThreadChangeKind)below(machine, TL_THREAD_FREED),
                             .time = machine->time,
                             .order = machine->changes->len,
                             .id = inner_id(tid, 0),
                             .tid = tid,
                             .pid = tid - (tid - 1) % 3,
                             .name = below(machine, 2) ? "one" : "other",
                             .name_length = 5};
    g_array_append_val(machine->changes, change);
}

static void step(Machine *machine)
{
    machine->time += below(machine, 4) * below(machine, 20);
    int cpu = below(machine, N_CPUS);
    int choice = below(machine, 200);
    TlSchedEvent own = {.previous = outer_id(machine, machine->running[cpu], cpu), .next = TL_NO_THREAD};
    TlSchedEvent woken = {.previous = TL_NO_THREAD,
                          .next = outer_id(machine, 1 + choose_thread(machine), cpu)};
    if (choice < 60)
        switch_threads(machine, cpu);
    else if (choice < 100)
        add_sched(machine, "wake", cpu, TL_SCHED_WAKE, woken);
    else if (choice < 108)
        add_sched(machine, "enter", cpu, TL_SCHED_INTERRUPT_BEGIN, (TlSchedEvent){.cause = TL_WAKE_TIMER});
    else if (choice < 114)
        add_sched(machine, "leave", cpu, TL_SCHED_INTERRUPT_END, (TlSchedEvent){0});
    else if (choice < 116)
        add_sched(machine, choice % 2 ? "exit" : "exec", cpu, choice % 2 ? TL_SCHED_EXIT : TL_SCHED_EXEC,
                  own);
    else if (choice < 118)
        change_thread(machine);
    else if (choice == 118 && below(machine, 3) == 0)
        g_array_append_vals(machine->losses,
                            &(TlLoss){machine->time, machine->time - 90, machine->time, .cpu = cpu}, 1);
    else
        add(machine, "sample", cpu,
            (TlSyntheticMeaning){.counters = {{choice % 3 ? "often" : "seldom", choice}},
                                 .n_counters = 1,
                                 .flows = {{(uint64_t)below(machine, 30), choice % 2, choice % 3}},
                                 .n_flows = 1});
}

static void make_some_late(const Machine *machine, int reach)
{
    TlSyntheticEvent *events = (TlSyntheticEvent *)machine->events->data;
    TlSyntheticMeaning *meanings = (TlSyntheticMeaning *)machine->meanings->data;
    for (int i = 10; reach > 0 && i + reach < N_EVENTS; i += 1 + below(machine, reach)) {
        int other = i + below(machine, reach);
        TlSyntheticEvent event = events[i];
        TlSyntheticMeaning meaning = meanings[i];
        memmove(events + i, events + i + 1, (size_t)(other - i) * sizeof event);
        memmove(meanings + i, meanings + i + 1, (size_t)(other - i) * sizeof meaning);
        events[other] = event;
        meanings[other] = meaning;
    }
}

static void add_stack(TlEvent *event, const TlSyntheticEvent *own, TlDecodeParts parts G_GNUC_UNUSED)
{
    static const char *const names[] = {"main", "work", "read", "parse", "sort", "hash", "copy", "start"};
    size_t depth = (size_t)own->value % 6;
    TlFrame *frames = tl_arena_new0(event->arena, TlFrame, depth + 1);
    for (size_t i = 0; i < depth; i++)
        frames[depth - 1 - i].symbol = names[i < 2 && own->value > 150 ? i : (size_t)(own->value >> i) % 8];
    event->stack = frames;
    event->stack_depth = depth;
    event->weight = 60;
}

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
    static const int reaches[] = {0, 8, 150};
    Following following = {.rules = tl_rules_new()};
    tl_rules_add_counter(&following.rules, &(TlCounterRule){.type = "sample", .field = "value"});
    for (uint32_t seed = 0; seed < 36; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(TlSyntheticEvent));
        g_autoptr(GArray) meanings = g_array_new(FALSE, FALSE, sizeof(TlSyntheticMeaning));
        g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(TlThreadChange));
        g_autoptr(GArray) losses = g_array_new(FALSE, FALSE, sizeof(TlLoss));
        Machine machine = {random,  seed % N_STYLES, seed / N_STYLES % 2, 1000, {0}, events, meanings,
                           changes, losses};
        while (events->len < N_EVENTS)
            step(&machine);
        make_some_late(&machine, reaches[seed % G_N_ELEMENTS(reaches)]);
        g_free(following.rules.running);
        following.rules.running = g_strdup(seed % 11 == 10 ? "switch" : NULL);
        TlSynthetic synthetic = {.events = (const TlSyntheticEvent *)events->data,
                                 .n_events = events->len,
                                 .changes = (const TlThreadChange *)changes->data,
                                 .n_changes = changes->len,
                                 .losses = (const TlLoss *)losses->data,
                                 .n_losses = losses->len,
                                 .sampling = seed % 5 == 4 ? TL_SAMPLES_CYCLES : TL_SAMPLES_CPU_TIME,
                                 .amend = add_stack,
                                 .meanings = (const TlSyntheticMeaning *)meanings->data};
        tl_synthetic_follow(&synthetic, seed, seed % 13 == 12 ? 5000 : 0, compare_synthetic, &following);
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
