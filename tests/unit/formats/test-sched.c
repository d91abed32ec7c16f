/* The scheduling that perf.data and CTF tell. */
#include "formats/linux/task-state.h"
#include "support/analyses.h"
#include "support/script.h"
#include "support/suite.h"

static void check_sched(TlTrace *trace, const char *expected)
{
    tl_script_check(trace, tl_test_list_sched(trace, NULL), expected);
}

/* Thread 1 blocks and is woken by 2. Then 2 is woken from the other CPU on its way to sleep, and 1 exits. */
#define STORY(SWITCH, WAKE)                                                                                \
    SCRIPT(SWITCH(0, 0, 1), SWITCH(1, 2, 2), WAKE(2, 1, 0), WAKE(2, 1, 0), WAKE(3, 2, 1), SWITCH(2, 1, 1), \
           SWITCH(1, 256, 2), SWITCH(2, 1, 1), SWITCH(1, 16, 0), WAKE(0, 2, 0))

static const char story[] =
    "CPU 0: T1 10-20, T2 20-60, T1 60-70, T2 70-80, T1 80-90\n"
    "T1: Running 10-20, Blocked 20-30, Runnable 30-60<T2@30, Running 60-70, Runnable 70-80, Running 80-90\n"
    "T2: Running 20-60, Runnable 60-70<T3@50, Running 70-80, Sleeping 80-100\n"
    "T3:\n";

#define PERF_SWITCH_STEP(from, state, to)                                                \
    {                                                                                    \
        "sched:sched_switch", "prev_pid prev_state next_pid", {from, state, to}, from, 0 \
    }
#define PERF_WAKE_STEP(by, whom, cpu)                \
    {                                                \
        "sched:sched_waking", "pid", {whom}, by, cpu \
    }
#define LTTNG_SWITCH_STEP(from, state, to)                                         \
    {                                                                              \
        "sched_switch", "prev_tid prev_state next_tid", {from, state, to}, from, 0 \
    }
#define LTTNG_WAKE_STEP(by, whom, cpu)         \
    {                                          \
        "sched_wakeup", "tid", {whom}, by, cpu \
    }
#define CONVERTED_SWITCH_STEP(from, state, to)                                                          \
    {                                                                                                   \
        "sched:sched_switch", "perf_tid prev_pid prev_state next_pid", {from, from, state, to}, from, 0 \
    }
#define CONVERTED_WAKE_STEP(by, whom, cpu)                        \
    {                                                             \
        "sched:sched_wakeup", "perf_tid pid", {by, whom}, by, cpu \
    }

START_TEST(test_linux_scheduling_is_the_same_in_every_format)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    check_sched(tl_script_as_perf(scratch, "perf", "x86_64", STORY(PERF_SWITCH_STEP, PERF_WAKE_STEP)), story);
    check_sched(tl_script_as_ctf(scratch, "lttng", "s32 tid;", STORY(LTTNG_SWITCH_STEP, LTTNG_WAKE_STEP)),
                story);
    check_sched(
        tl_script_as_ctf(scratch, "converted", NULL, STORY(CONVERTED_SWITCH_STEP, CONVERTED_WAKE_STEP)),
        story);
}
END_TEST

#define OF_7(kind, thread, cpu)         \
    {                                   \
        kind, NULL, {0, 7}, thread, cpu \
    }

START_TEST(test_an_exec_hands_the_slice_to_the_leader)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    check_sched(
        tl_script_as_perf(scratch, "exec", "x86_64",
                          SCRIPT(OF_7(SWITCH_IN, 7, 0), OF_7(THREAD_EXIT, 7, 0), OF_7(SWITCH_IN, 8, 1),
                                 OF_7(THREAD_NAME, 7, 1), OF_7(SWITCH_OUT, 7, 1), OF_7(SWITCH_IN, 7, 1),
                                 OF_7(THREAD_EXIT, 7, 1), BARE("demo:tick"))),
        "CPU 0: main (7) 10-20\nCPU 1: T8 30-40, main (7) 40-50, main (7) 60-70\n"
        "main (7): Running 10-20, Running 40-50, Sleeping 50-60, Running 60-70\nT8: Running 30-40\n");
    check_sched(
        tl_script_as_perf(scratch, "preempted", "x86_64",
                          SCRIPT(OF_7(SWITCH_IN, 7, 0), OF_7(THREAD_EXIT, 7, 0), OF_7(SWITCH_IN, 8, 1),
                                 OF_7(SWITCH_OUT, 7, 1), OF_7(SWITCH_IN, 7, 1), OF_7(THREAD_NAME, 7, 1),
                                 OF_7(THREAD_EXIT, 7, 1), BARE("demo:tick"))),
        "CPU 0: main (7) 10-20\nCPU 1: T8 30-40, main (7) 40-40, main (7) 50-70\n"
        "main (7): Running 10-20, Running 40-40, Sleeping 40-50, Running 50-70\nT8: Running 30-40\n");
}
END_TEST

START_TEST(test_switch_records_alone_and_beside_sched_switch)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    check_sched(
        tl_script_as_perf(scratch, "alone", "x86_64",
                          SCRIPT(RECORD(SWITCH_IN, 7, 0), RECORD(SWITCH_OUT, 7, 1), RECORD(SWITCH_IN, 7, 0),
                                 RECORD(SWITCH_OUT, 7, 0), RECORD(SWITCH_IN, 7, 0), RECORD(SWITCH_OUT, -1, 0),
                                 BARE("demo:tick"))),
        "CPU 0: T7 10-20, T7 30-40, T7 50-60\n"
        "T7: Running 10-20, Runnable 20-30, Running 30-40, Sleeping 40-50, Running 50-60\n");
    check_sched(
        tl_script_as_perf(scratch, "both", "x86_64",
                          SCRIPT(RECORD(SWITCH_IN, 1, 0), PERF_SWITCH_STEP(1, 2, 2), RECORD(SWITCH_OUT, 1, 0),
                                 RECORD(SWITCH_IN, 2, 0), PERF_SWITCH_STEP(2, 16, 1),
                                 RECORD(SWITCH_OUT, -1, 0), RECORD(SWITCH_IN, 1, 0))),
        "CPU 0: T1 10-20, T2 20-50, T1 50-70?\n"
        "T1: Running 10-20, Blocked 20-50, Running 50-70?\nT2: Running 20-50\n");
}
END_TEST

START_TEST(test_a_recording_of_one_process_guesses_nothing)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    check_sched(
        tl_script_as_perf(scratch, "own", "x86_64",
                          SCRIPT(PERF_SWITCH_STEP(7, 1, 8), PERF_SWITCH_STEP(7, 1, 9), BARE("demo:tick"))),
        "T7:\n");
}
END_TEST

#define ZEPHYR(type, thread)                        \
    {                                               \
        "thread_" type, "thread_id", {thread}, 0, 0 \
    }

START_TEST(test_a_zephyr_thread_slept_only_if_it_is_made_ready)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    check_sched(
        tl_script_as_ctf(scratch, "zephyr", NULL,
                         SCRIPT(ZEPHYR("switched_in", 1), ZEPHYR("switched_out", 1), ZEPHYR("switched_in", 2),
                                ZEPHYR("ready", 1), ZEPHYR("switched_out", 2), ZEPHYR("switched_in", 1),
                                ZEPHYR("switched_out", 1), ZEPHYR("switched_in", 2))),
        "CPU 0: T1 10-20, T2 30-50, T1 60-70, T2 80-80?\n"
        "T1: Running 10-20, Sleeping 20-40, Runnable 40-60<T2@40, Running 60-70, Sleeping 70-80?\n"
        "T2: Running 30-50, Runnable 50-80, Running 80-80?\n");
}
END_TEST

#define IN(thread) RECORD(SWITCH_IN, thread, 0)
#define OUT(thread) RECORD(SWITCH_OUT, thread, 0)
#define ON(cpu, type, fields, thread, ...)       \
    {                                            \
        type, fields, {__VA_ARGS__}, thread, cpu \
    }
#define TICK(thread) ON(0, "demo:tick", "", thread, 0)

static void check_perf(const TlStep *script, const char *expected)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    check_sched(tl_script_as_perf(scratch, "perf.data", "x86_64", script), expected);
}

static void check_ctf(const char *context, const TlStep *script, const char *expected)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    check_sched(tl_script_as_ctf(scratch, "trace", context, script), expected);
}

START_TEST(test_an_exit_ends_the_last_slice)
{
    check_perf(SCRIPT(IN(7), RECORD(THREAD_EXIT, 7, 0), IN(8), RECORD(THREAD_EXIT, 8, 0), TICK(7)),
               "CPU 0: T7 10-20, T8 30-40\nT7: Running 10-20\nT8: Running 30-40\n");
    check_perf(SCRIPT(ON(-1, SWITCH_IN, NULL, 7, 0), ON(-1, THREAD_EXIT, NULL, 7, 0), TICK(7)),
               "T7: Running 10-20\n");
    check_perf(SCRIPT(IN(7), ON(0, "sched:sched_process_exit", "pid", 7, 7), TICK(7)),
               "CPU 0: T7 10-20\nT7: Running 10-20\n");
}
END_TEST

START_TEST(test_a_slice_that_begins_after_the_exit_has_no_length)
{
    check_perf(SCRIPT(IN(7), RECORD(THREAD_EXIT, 7, 0), IN(8), PERF_SWITCH_STEP(8, 1, 7), OUT(8), TICK(8)),
               "CPU 0: T7 10-20, T8 30-40, T7 40-40?\n"
               "T7: Running 10-20, Running 40-40?\nT8: Running 30-40, Sleeping 40-60?\n");
}
END_TEST

START_TEST(test_a_thread_runs_on_after_its_exit_if_a_switch_says_so)
{
    check_ctf("s32 tid;",
              SCRIPT(LTTNG_SWITCH_STEP(0, 0, 7), ON(0, "sched_process_exit", "tid", 7, 7),
                     LTTNG_SWITCH_STEP(7, 2, 0), LTTNG_SWITCH_STEP(0, 0, 7), LTTNG_SWITCH_STEP(7, 1, 0),
                     TICK(0)),
              "CPU 0: T7 10-30, T7 40-50\nT7: Running 10-30, Blocked 30-40, Running 40-50\n");
}
END_TEST

START_TEST(test_a_followed_thread_ran_from_its_first_record)
{
    check_perf(
        SCRIPT(RECORD(THREAD_NAME, 7, 0), TICK(7), OUT(7), IN(7), RECORD(THREAD_EXIT, 7, 0)),
        "CPU 0: main (7) 10-30, main (7) 40-50\nmain (7): Running 10-30, Sleeping 30-40, Running 40-50\n");
    check_perf(SCRIPT(TICK(7), RECORD(LOSS, 7, 0), TICK(7), OUT(7), IN(7), OUT(7)),
               "CPU 0: T7 50-60\nT7: Sleeping 40-50, Running 50-60\n");
}
END_TEST

START_TEST(test_only_the_tracepoints_tell_the_cpu)
{
    check_perf(SCRIPT(ON(-1, SWITCH_IN, NULL, 7, 0), PERF_SWITCH_STEP(7, 2, 8),
                      ON(-1, SWITCH_OUT, NULL, 7, 0), ON(-1, SWITCH_IN, NULL, 7, 0),
                      ON(-1, THREAD_EXIT, NULL, 7, 0)),
               "CPU 0: T7 10-20\nT7: Running 10-20, Blocked 20-40, Running 40-50\n");
}
END_TEST

/* Takes the trace. Lists the threads whose times are unknown, and says whether there is a note. */
static void check_unknown(TlTrace *trace, const char *expected)
{
    g_autoptr(TlSched) sched = tl_sched_new(trace, trace->grouping, NULL, NULL, NULL);
    GString *out = g_string_new(sched->note && strstr(sched->note, "--switch-events") ? "note\n" : "");
    for (const TlSchedThread *thread = sched->threads; thread < sched->threads + sched->n_threads; thread++) {
        if (thread->times_unknown)
            g_string_append_printf(out, "%s with %d states\n", thread->track.label,
                                   (int)tl_lane_count(thread->states));
    }
    tl_script_check(trace, g_string_free(out, FALSE), expected);
}

START_TEST(test_threads_that_were_not_recorded_have_no_times)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const TlStep *followed = SCRIPT(IN(7), PERF_WAKE_STEP(7, 9, 0), PERF_SWITCH_STEP(7, 1, 8), OUT(7),
                                    ON(1, SWITCH_IN, NULL, 7, 0), ON(1, THREAD_EXIT, NULL, 7, 0));
    check_perf(followed,
               "CPU 0: T7 10-30\nCPU 1: T7 50-60\nT7: Running 10-30, Sleeping 30-50, Running 50-60\n");
    check_unknown(tl_script_as_perf(scratch, "followed", "x86_64", followed),
                  "T9 with 0 states\nT8 with 0 states\n");
    check_unknown(tl_script_as_perf(scratch, "out", "x86_64",
                                    SCRIPT(PERF_SWITCH_STEP(7, 1, 8), PERF_SWITCH_STEP(7, 1, 8), TICK(7))),
                  "note\nT8 with 0 states\nT7 with 0 states\n");
    check_unknown(tl_script_as_perf(scratch, "once", "x86_64",
                                    SCRIPT(PERF_SWITCH_STEP(7, 1, 8), ON(1, THREAD_EXIT, NULL, 7, 0))),
                  "note\nT8 with 0 states\nT7 with 0 states\n");
    check_unknown(
        tl_script_as_perf(scratch, "moved", "x86_64",
                          SCRIPT(PERF_SWITCH_STEP(7, 1, 8),
                                 ON(1, "sched:sched_switch", "prev_pid prev_state next_pid", 7, 7, 1, 9))),
        "note\nT8 with 0 states\nT7 with 0 states\nT9 with 0 states\n");
    /* One missing switch does not make a recording of the whole system a partial one. */
    check_unknown(tl_script_as_perf(scratch, "whole", "x86_64",
                                    SCRIPT(PERF_SWITCH_STEP(0, 0, 8), PERF_SWITCH_STEP(7, 1, 9), TICK(9))),
                  "");
}
END_TEST

/* Inner 2 is outer 502, and inner 3 is 503, which is mentioned before it logs anything. Outer 3 is a
 * stranger. */
START_TEST(test_perf_in_a_pid_namespace)
{
    const char *const fields = "prev_pid prev_state next_pid";
    check_perf(SCRIPT(IN(2), ON(0, "sched:sched_switch", fields, 2, 502, 1, 3), OUT(2), IN(2),
                      ON(0, "sched:sched_switch", fields, 2, 502, 2, 503), OUT(2), IN(3),
                      ON(0, "sched:sched_switch", fields, 3, 503, 1, 3), OUT(3)),
               "CPU 0: T2 10-20, T2 40-50, T3 50-80\n"
               "T2: Running 10-20, Sleeping 20-40, Running 40-50, Blocked 50-90?\n"
               "T3: Running 50-80, Sleeping 80-90?\n");
}
END_TEST

#define WAKING(cpu, by, whom) ON(cpu, "sched_waking", "tid", by, whom)

START_TEST(test_a_wakeup_that_finds_its_thread_leaving_counts)
{
    check_ctf("s32 tid;",
              SCRIPT(LTTNG_SWITCH_STEP(0, 0, 7), WAKING(1, 8, 7), LTTNG_SWITCH_STEP(7, 1, 0),
                     LTTNG_WAKE_STEP(0, 7, 0), LTTNG_SWITCH_STEP(0, 0, 7)),
              "CPU 0: T7 10-30, T7 50-50?\nT7: Running 10-30, Runnable 30-50<T8@20, Running 50-50?\nT8:\n");
    /* One that is over before the thread leaves has nothing to do with its next sleep. */
    check_ctf("s32 tid;",
              SCRIPT(LTTNG_SWITCH_STEP(0, 0, 7), WAKING(1, 8, 7), LTTNG_WAKE_STEP(8, 7, 1),
                     LTTNG_SWITCH_STEP(7, 1, 0), LTTNG_SWITCH_STEP(0, 0, 7)),
              "CPU 0: T7 10-40, T7 50-50?\nT7: Running 10-40, Sleeping 40-50, Running 50-50?\nT8:\n");
}
END_TEST

/* Takes the trace, which has one wake-up. */
static void check_cause(TlTrace *trace, TlWakeCause cause)
{
    g_autoptr(TlSched) sched = tl_sched_new(trace, trace->grouping, NULL, NULL, NULL);
    size_t count = 0;
    for (const TlSchedThread *thread = sched->threads; thread < sched->threads + sched->n_threads; thread++) {
        for (size_t i = 0; i < thread->n_wakeups; i++, count++) {
            ck_assert_int_eq(tl_sched_wakeup(thread, i)->cause, cause);
            ck_assert((tl_sched_wakeup(thread, i)->waker != TL_NO_WAKER) == (cause == TL_WAKE_THREAD));
        }
    }
    ck_assert_uint_eq(count, 1);
    tl_trace_unref(trace);
}

#define AROUND(...) SCRIPT(LTTNG_SWITCH_STEP(0, 0, 8), __VA_ARGS__, LTTNG_SWITCH_STEP(8, 0, 7))
#define IRQ(cpu, edge) ON(cpu, "irq_handler_" edge, "irq", 8, 5)
#define SOFTIRQ(edge, vector) ON(0, "irq_softirq_" edge, "vec", 8, vector)
#define HRTIMER(edge) ON(0, "timer_hrtimer_expire_" edge, "", 8, 0)

START_TEST(test_a_wakeup_in_an_interrupt_has_no_waker)
{
    const TlStep waking = WAKING(0, 8, 7);
    const struct {
        const TlStep *script;
        TlWakeCause cause;
    } cases[] = {
        {AROUND(IRQ(0, "entry"), IRQ(0, "exit"), waking), TL_WAKE_THREAD},
        {AROUND(IRQ(1, "entry"), waking, IRQ(1, "exit")), TL_WAKE_THREAD},
        {AROUND(IRQ(0, "entry"), waking), TL_WAKE_THREAD}, /* the ends were not recorded */
        {AROUND(IRQ(0, "entry"), waking, IRQ(0, "exit")), TL_WAKE_INTERRUPT},
        {AROUND(HRTIMER("entry"), waking, HRTIMER("exit")), TL_WAKE_TIMER},
        {AROUND(IRQ(0, "entry"), ON(0, "block_rq_complete", "", 8, 0), waking, IRQ(0, "exit")), TL_WAKE_DISK},
        {AROUND(SOFTIRQ("entry", 3), IRQ(0, "entry"), IRQ(0, "exit"), waking, SOFTIRQ("exit", 3)),
         TL_WAKE_NETWORK},
        {SCRIPT(WAKING(0, 0, 7), LTTNG_SWITCH_STEP(0, 0, 7)), TL_WAKE_INTERRUPT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TlScratch) scratch = tl_scratch_new();
        check_cause(tl_script_as_ctf(scratch, "trace", "s32 tid;", cases[i].script), cases[i].cause);
    }
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    check_cause(tl_script_as_ctf(scratch, "zephyr", NULL,
                                 SCRIPT(ZEPHYR("switched_in", 1), BARE("isr_enter"), ZEPHYR("ready", 2),
                                        BARE("isr_exit_to_scheduler"), ZEPHYR("switched_out", 1),
                                        ZEPHYR("switched_in", 2))),
                TL_WAKE_INTERRUPT);
}
END_TEST

START_TEST(test_the_flags_of_a_tracepoint_tell_an_interrupt)
{
    static const struct {
        int64_t flags;
        TlWakeCause cause;
    } cases[] = {{0x01, TL_WAKE_THREAD}, {0x09, TL_WAKE_INTERRUPT}, {0x10, TL_WAKE_INTERRUPT}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TlScratch) scratch = tl_scratch_new();
        const TlStep *script =
            SCRIPT(CONVERTED_SWITCH_STEP(0, 0, 8),
                   ON(0, "sched:sched_waking", "perf_tid common_flags pid", 8, 8, cases[i].flags, 7),
                   CONVERTED_SWITCH_STEP(8, 0, 7));
        check_cause(tl_script_as_ctf(scratch, "trace", NULL, script), cases[i].cause);
    }
}
END_TEST

/* A letter for each of these states: Runnable, Sleeping, Blocked or Dead. */
static void check_states(TlTaskStates states, const char *expected)
{
    static const uint64_t bits[] = {0, 1, 2, 32, 64, 128, 256, 512, 130, 258, 1026, 4096};
    for (size_t i = 0; i < G_N_ELEMENTS(bits); i++) {
        ck_assert_msg(expected[i] == '-' || expected[i] == " RSBD"[tl_task_state(&states, bits[i])],
                      "%d is not as in %s", (int)bits[i], expected);
    }
}

static void check_lttng_states(TlLttngOrigin origin, const char *expected)
{
    check_states(tl_task_states_of_lttng(&origin), expected);
}

START_TEST(test_states_are_read_as_their_kernel_and_tracer_meant_them)
{
    const char *const before_parking = "RSBDD--RB---";
    const char *const old = "RSBDD--SB-SR";
    const char *const raw = "RSBDSD---BSR";
    const char *const reported = "RSBDSSR-----";
    check_states(tl_task_states_of_kernel("3.2.0-4-amd64"), before_parking);
    check_states(tl_task_states_of_kernel("4.9.0"), old);
    check_states(tl_task_states_of_kernel("6.1.0"), reported);
    check_states(tl_task_states_of_print_format("{ 1, \"S\"} , { 2, \"D\" }, { 32, \"X\" }, { 64, \"x\" }, "
                                                "{ 128, \"K\" }, { 512, \"P\" }, { 1024, \"N\" }"),
                 old);
    check_states(tl_task_states_of_print_format("{ 0x01, \"S\" }, { 0x02, \"D\" }, { 0x20, \"Z\" }, "
                                                "{ 0x40, \"P\" }, { 0x80, \"I\" }"),
                 reported);
    check_lttng_states((TlLttngOrigin){"4.4.0", .major = 2, .minor = 13}, old);
    check_lttng_states((TlLttngOrigin){"4.15.0", .major = 2, .minor = 10, .patch_level = 8}, raw);
    check_lttng_states((TlLttngOrigin){"4.15.0", .major = 2, .minor = 10, .patch_level = 14}, reported);
    check_lttng_states((TlLttngOrigin){"4.15.0", .major = 2, .minor = 11, .created = "20190205T1200"}, raw);
    check_lttng_states((TlLttngOrigin){"5.4.0", .major = 2, .minor = 11, .created = "20200205T1200"},
                       reported);
    check_lttng_states((TlLttngOrigin){"3.10.0", .major = 2, .minor = 12, .parked = 64}, reported);
}
END_TEST

TL_TEST_MAIN("sched", test_linux_scheduling_is_the_same_in_every_format,
             test_switch_records_alone_and_beside_sched_switch, test_an_exec_hands_the_slice_to_the_leader,
             test_a_recording_of_one_process_guesses_nothing,
             test_a_zephyr_thread_slept_only_if_it_is_made_ready, test_an_exit_ends_the_last_slice,
             test_a_slice_that_begins_after_the_exit_has_no_length,
             test_a_thread_runs_on_after_its_exit_if_a_switch_says_so,
             test_a_followed_thread_ran_from_its_first_record, test_only_the_tracepoints_tell_the_cpu,
             test_threads_that_were_not_recorded_have_no_times, test_perf_in_a_pid_namespace,
             test_a_wakeup_that_finds_its_thread_leaving_counts, test_a_wakeup_in_an_interrupt_has_no_waker,
             test_the_flags_of_a_tracepoint_tell_an_interrupt,
             test_states_are_read_as_their_kernel_and_tracer_meant_them)
