#include "analysis/load/cpu-load.h"
#include "support/script.h"
#include "support/suite.h"
#include "support/synthetic.h"

#include <math.h>

#define N_THREADS 9
#define N_CPUS 3
#define THREAD(tid) tl_track_key(TL_TRACK_THREAD, tid)
#define SWITCH(cpu, from, to)                                                 \
    {                                                                         \
        "sched_switch", "prev_tid prev_state next_tid", {from, 1, to}, 0, cpu \
    }

static TlCpuLoad *load_of(TlTrace *trace, const TlSchedRule *rule)
{
    g_autoptr(TlSched) sched = tl_sched_new(trace, trace->grouping, rule, NULL, NULL);
    return tl_cpu_load_new(NULL, trace, sched, NULL, NULL);
}

static void assert_mean(const TlCpuLoad *load, const TlLaneTally *tally, int64_t from, int64_t to,
                        double mean)
{
    ck_assert_double_eq_tol(tl_cpu_load_mean(load, tally, from, to), mean, 1e-9);
}

/* The slow twin: adds up every run of every thread, of one process or (with NULL) of all. */
static double naive_mean(const TlSched *sched, const TlProcess *process, int64_t from, int64_t to)
{
    int64_t total = 0;
    for (const TlSchedThread *thread = sched->threads; thread < sched->threads + sched->n_threads; thread++) {
        TlInterval state;
        bool more = (!process || tl_track_process(&thread->track) == process) &&
                    tl_lane_seek(thread->states, INT64_MIN, &state);
        for (; more; more = tl_lane_next(thread->states, &state))
            total +=
                state.label == TL_STATE_RUNNING ? MAX(MIN(state.end, to) - MAX(state.begin, from), 0) : 0;
    }
    return (double)total / (double)(to - from);
}

static TlTrace *random_runs(GRand *random)
{
    TlThreadChange changes[N_THREADS];
    for (int tid = 1; tid <= N_THREADS; tid++)
        changes[tid - 1] =
            (TlThreadChange){TL_THREAD_SEEN, .id = (TlThreadId)tid, .tid = tid, .pid = 1 + tid % 2};
    size_t count = (size_t)g_rand_int_range(random, 100, 4000);
    g_autofree TlSyntheticEvent *events = g_new(TlSyntheticEvent, count);
    int64_t time = 0;
    for (size_t i = 0; i < count; i++) {
        time += g_rand_int_range(random, 0, 4) << g_rand_int_range(random, 0, 12);
        int tid = g_rand_int_range(random, 1, N_THREADS + 1);
        events[i] = (TlSyntheticEvent){time, THREAD((uint64_t)tid), "run", 0, tid % N_CPUS};
    }
    return tl_synthetic_trace(
        &(TlSynthetic){.events = events, .n_events = count, .changes = changes, .n_changes = N_THREADS});
}

START_TEST(test_the_load_is_the_sum_of_the_threads)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(TlTrace) trace = random_runs(random);
        g_autoptr(TlSched) sched =
            tl_sched_new(trace, trace->grouping, &(TlSchedRule){NULL, "run"}, NULL, NULL);
        g_autoptr(TlCpuLoad) load = tl_cpu_load_new(NULL, trace, sched, NULL, NULL);
        for (int i = 0; i < 20; i++) {
            int64_t from = g_rand_int_range(random, (int)trace->begin, (int)trace->end);
            int64_t to = from + 1 + ((trace->end - from - 1) >> i);
            const TlProcess *process = tl_track_process(&trace->grouping->tracks[i % N_THREADS]);
            assert_mean(load, &load->busy, from, to, naive_mean(sched, NULL, from, to));
            assert_mean(load, tl_cpu_load_of_process(load, process), from, to,
                        naive_mean(sched, process, from, to));
        }
    }
}
END_TEST

START_TEST(test_a_cpu_is_unknown_before_its_first_switch)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(TlTrace) trace = tl_script_as_ctf(
        scratch, "trace", NULL,
        SCRIPT(SWITCH(0, 0, 7), SWITCH(0, 7, 0), SWITCH(1, 8, 9), SWITCH(0, 0, 7), SWITCH(1, 9, 0)));
    g_autoptr(TlCpuLoad) load = load_of(trace, NULL);
    ck_assert(load->is_of_cpus && !load->is_sampled && load->n_cpus == 2);
    const double busy[] = {1, 0, 1, 2};
    const double unknown[] = {1, 1, 0, 0};
    for (int64_t i = 0, from = trace->begin; i < 4; i++, from += 10) {
        assert_mean(load, &load->busy, from, from + 10, busy[i]);
        assert_mean(load, &load->unknown, from, from + 10, unknown[i]);
    }
    ck_assert(isnan(tl_cpu_load_mean(load, &load->busy, trace->end, INT64_MAX)));
}
END_TEST

START_TEST(test_one_recorded_thread_is_not_the_machine)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(TlTrace) trace =
        tl_script_as_perf(scratch, "trace", "x86_64",
                          SCRIPT(BARE("a:tick"), RECORD(SWITCH_IN, 7, 0), RECORD(SWITCH_OUT, 7, 0),
                                 RECORD(SWITCH_IN, 7, 0), BARE("a:tick")));
    g_autoptr(TlCpuLoad) load = load_of(trace, NULL);
    ck_assert(!load->is_empty && !load->is_of_cpus && !load->is_sampled);
    assert_mean(load, &load->busy, 20, 40, 0.5);
}
END_TEST

static void weigh_by_value(TlEvent *event, const TlSyntheticEvent *own, TlDecodeParts parts G_GNUC_UNUSED)
{
    event->weight = (uint64_t)own->value;
}

static TlCpuLoad *sampled_load(TlSampling sampling)
{
    const TlSyntheticEvent events[] = {
        {0, THREAD(1), "clock", 0, 0},      {100, THREAD(1), "clock", 100, 0},
        {190, THREAD(1), "clock", 100, 0},  {200, THREAD(2), "clock", 50, 1},
        {1000, THREAD(2), "clock", 100, 1},
    };
    g_autoptr(TlTrace) trace =
        tl_synthetic_trace(&(TlSynthetic){.events = events,
                                          .n_events = G_N_ELEMENTS(events),
                                          .losses = &(TlLoss){.time = 500, .begin = 400, .end = 500},
                                          .n_losses = 1,
                                          .sampling = sampling,
                                          .amend = weigh_by_value});
    return load_of(trace, NULL);
}

START_TEST(test_a_sample_stands_for_its_period)
{
    g_autoptr(TlCpuLoad) load = sampled_load(TL_SAMPLES_CPU_TIME);
    ck_assert(load->is_sampled && !load->is_of_cpus);
    assert_mean(load, &load->busy, 0, 1000, 0.35);
    assert_mean(load, &load->busy, 150, 200, 2);
    assert_mean(load, &load->unknown, 0, 400, 0);
    assert_mean(load, &load->unknown, 400, 500, load->n_cpus);
    g_autoptr(TlCpuLoad) of_faults = sampled_load(TL_SAMPLES_COUNT);
    ck_assert(of_faults->is_empty);
}
END_TEST

TL_TEST_MAIN("cpu-load", test_the_load_is_the_sum_of_the_threads,
             test_a_cpu_is_unknown_before_its_first_switch, test_one_recorded_thread_is_not_the_machine,
             test_a_sample_stands_for_its_period)
