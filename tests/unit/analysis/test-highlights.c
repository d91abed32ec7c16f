/* Stalls are planted in a simulated program, which is written in each format. */
#include "analysis/highlights/highlights.h"
#include "analysis/highlights/spread.h"
#include "support/fixtures.h"
#include "support/suite.h"
#include "writers/cpel-writer.h"
#include "writers/ctf-writer.h"
#include "writers/elog-writer.h"
#include "writers/perf-writer.h"

#include <math.h>

#define N_THREADS 4
#define FIRST_TID 100
#define VICTIM 2
#define LENGTH TL_NS_PER_S
#define STALL (60 * TL_NS_PER_MS)
#define BURST 600
#define N_SEEDS 2

typedef enum {
    READY,
    RUN,
    LEAVE,
    BEGIN,
    END,
    TICK,
    N_TYPES
} Type;

typedef struct {
    int64_t time;
    Type type;
    uint32_t thread;
} Step;

typedef struct {
    GRand *random;
    bool is_wild;       /* Poisson arrivals and log-normal durations, or else a little jitter */
    int plant;          /* a TlHighlightKind, or -1 */
    const char *begins; /* the name of BEGIN, and of END */
    const char *ends;
    GArray *steps;
    int64_t planted_at;
} Story;

static double log_normal(GRand *random, double sigma)
{
    return exp(sigma * sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random)));
}

static int64_t duration(const Story *story, double median)
{
    return 1 + (int64_t)(median * log_normal(story->random, story->is_wild ? 0.7 : 0.05));
}

static void add_step(Story *story, uint32_t thread, Type type, int64_t time)
{
    g_array_append_vals(story->steps, &(Step){time, type, thread}, 1);
}

static bool plants(Story *story, uint32_t thread, int kind, int64_t time)
{
    if (story->plant != kind || thread != VICTIM || time < story->planted_at)
        return false;
    story->plant = -1;
    story->planted_at = time;
    return true;
}

/* Each thread has a CPU, and is woken for a job about once a millisecond. */
static void simulate(Story *story, uint32_t thread)
{
    for (int64_t time = 1000 + thread; time < LENGTH;) {
        add_step(story, thread, READY, time);
        time += plants(story, thread, TL_HIGHLIGHT_LATENCY, time) ? STALL : duration(story, 20e3);
        add_step(story, thread, RUN, time);
        add_step(story, thread, BEGIN, time += 1000);
        time += plants(story, thread, TL_HIGHLIGHT_SLOW_SPAN, time) ? STALL : duration(story, 100e3);
        add_step(story, thread, END, time);
        for (int n = plants(story, thread, TL_HIGHLIGHT_BURST, time) ? BURST : 1; n > 0; n--)
            add_step(story, thread, TICK, time += 1000);
        add_step(story, thread, LEAVE, time += 1000);
        time += plants(story, thread, TL_HIGHLIGHT_SILENCE, time) ? STALL
                : story->is_wild ? 1 - (int64_t)(900e3 * log(1 - g_rand_double(story->random)))
                                 : duration(story, 900e3);
    }
}

static int compare_steps(const void *left, const void *right)
{
    int64_t difference = ((const Step *)left)->time - ((const Step *)right)->time;
    return (difference > 0) - (difference < 0);
}

static const char *const tracks[N_THREADS + 1] = {"worker0", "worker1", "worker2", "worker3", "nobody"};

/* These two formats have one CPU, on which a thread runs until the next does. */
static const char *logged_name(const Story *story, Type type)
{
    return (const char *[]){"ready", "running", "leave", story->begins, story->ends, "tick"}[type];
}

#define FOR_EACH_STEP(step, story)                              \
    for (const Step *step = (const Step *)(story)->steps->data; \
         step < &g_array_index((story)->steps, Step, (story)->steps->len); step++)

static void write_cpel(const Story *story, const char *path)
{
    TlCpelWriter *writer = tl_cpel_writer_new(path, true);
    for (Type type = 0; type < N_TYPES; type++)
        tl_cpel_writer_define_event(writer, type, logged_name(story, type), NULL);
    for (uint32_t track = 0; track <= N_THREADS; track++)
        tl_cpel_writer_define_track(writer, track, tracks[track]);
    tl_cpel_writer_begin_events(writer, TL_NS_PER_S);
    FOR_EACH_STEP(step, story)
    {
        bool leaves = step->type == LEAVE;
        tl_cpel_writer_event(writer, (uint64_t)step->time, leaves ? N_THREADS : step->thread,
                             leaves ? RUN : step->type, 0);
    }
    ck_assert(tl_cpel_writer_finish(writer, NULL));
}

static void write_elog(const Story *story, const char *path)
{
    TlElogWriter *writer = tl_elog_writer_new(path);
    uint16_t types[N_TYPES];
    uint16_t numbers[N_THREADS + 1];
    for (Type type = 0; type < N_TYPES; type++)
        types[type] = tl_elog_writer_add_type(writer, logged_name(story, type), "", NULL);
    for (uint32_t track = 0; track <= N_THREADS; track++)
        numbers[track] = tl_elog_writer_add_track(writer, tracks[track]);
    FOR_EACH_STEP(step, story)
    {
        bool leaves = step->type == LEAVE;
        tl_elog_writer_event(writer, (double)step->time / 1e9, numbers[leaves ? N_THREADS : step->thread],
                             types[leaves ? RUN : step->type], NULL);
    }
    ck_assert(tl_elog_writer_finish(writer, NULL));
}

/* A step as a kernel logs it. Both switches have one type. */
typedef struct {
    unsigned type;
    int32_t tid;
    uint64_t fields[3];
    size_t n_fields;
} KernelEvent;

static KernelEvent kernel_event(const Step *step)
{
    uint32_t tid = FIRST_TID + step->thread;
    if (step->type == READY)
        return (KernelEvent){0, 0, {tid}, 1};
    if (step->type == RUN)
        return (KernelEvent){1, 0, {0, 0, tid}, 3};
    if (step->type == LEAVE)
        return (KernelEvent){1, (int32_t)tid, {tid, 1, 0}, 3};
    return (KernelEvent){step->type - 1, (int32_t)tid, {0}, 1};
}

static void write_ctf(const Story *story, const char *path)
{
    const TlCtfEventSpec events[] = {{"sched_wakeup", "s64 tid;"},
                                     {"sched_switch", "s64 prev_tid; s64 prev_state; s64 next_tid;"},
                                     {story->begins, "s64 id;"},
                                     {story->ends, "s64 id;"},
                                     {"tick", "s64 id;"}};
    TlCtfTraceSpec spec = {"kernel", "s32 tid;", events, G_N_ELEMENTS(events), N_THREADS, 4096};
    TlCtfWriter *writer = tl_ctf_writer_new(path, &spec, NULL);
    FOR_EACH_STEP(step, story)
    {
        KernelEvent event = kernel_event(step);
        tl_ctf_writer_event(writer, step->thread, event.type, (uint64_t)step->time);
        tl_ctf_writer_number(writer, (uint64_t)event.tid, 4);
        for (size_t i = 0; i < event.n_fields; i++)
            tl_ctf_writer_number(writer, event.fields[i], 8);
    }
    ck_assert(tl_ctf_writer_close(writer, NULL));
}

#define FIELD(name, offset) "\tfield:long " name ";\toffset:" #offset ";\tsize:8;\tsigned:1;\n"
#define TRACEPOINT(type, layout)                                                                           \
    {                                                                                                      \
        .name = (type), .sample_type = TL_PW_USUAL | TL_PW_RAW, .fields = (layout), .print_format = "\"\"" \
    }

static void write_perf(const Story *story, const char *path)
{
    const TlPerfWriterEvent events[] = {
        TRACEPOINT("sched:sched_waking", FIELD("pid", 8)),
        TRACEPOINT("sched:sched_switch", FIELD("prev_pid", 8) FIELD("prev_state", 16) FIELD("next_pid", 24)),
        TRACEPOINT(story->begins, FIELD("id", 8)), TRACEPOINT(story->ends, FIELD("id", 8)),
        TRACEPOINT("app:tick", FIELD("id", 8))};
    TlPerfWriter *writer =
        tl_perf_writer_new(path, &(TlPerfWriterSetup){.events = events, .n_events = G_N_ELEMENTS(events)});
    FOR_EACH_STEP(step, story)
    {
        KernelEvent event = kernel_event(step);
        TlPerfWriterOrigin origin = {(uint64_t)step->time, event.tid, event.tid, (int32_t)step->thread};
        tl_perf_writer_begin_tracepoint(writer, event.type, origin, 8 * event.n_fields + 4);
        tl_perf_writer_words(writer, event.fields, event.n_fields);
        tl_perf_writer_number(writer, 0, 4);
        tl_perf_writer_end(writer);
    }
    ck_assert(tl_perf_writer_close(writer, NULL));
}

static void (*const writers[])(const Story *, const char *) = {write_cpel, write_elog, write_ctf, write_perf};
#define N_FORMATS ((int)G_N_ELEMENTS(writers))

typedef struct {
    TlHighlights *highlights;
    int64_t planted_at; /* on the timeline's axis */
    bool first_is_victim;
} Result;

static Result find(int format, guint32 seed, bool is_wild, int plant, const char *span)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed * N_FORMATS + (guint32)format);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    g_autofree char *begins = g_strdup_printf("app:%s_begin", span);
    g_autofree char *ends = g_strdup_printf("app:%s_end", span);
    bool has_providers = writers[format] == write_ctf || writers[format] == write_perf;
    size_t skipped = has_providers ? 0 : strlen("app:");
    Story story = {random,
                   is_wild,
                   plant,
                   begins + skipped,
                   ends + skipped,
                   steps,
                   g_rand_int_range(random, LENGTH / 10, LENGTH * 8 / 10)};
    for (uint32_t thread = 0; thread < N_THREADS; thread++)
        simulate(&story, thread);
    g_array_sort(steps, compare_steps);
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = tl_scratch_path(scratch, "trace");
    writers[format](&story, path);

    g_autoptr(TlTrace) trace = tl_test_open(path, &(TlLoadOptions){0});
    TlAlignedTrace aligned = {.trace = trace, .grouping = trace->grouping, .index = trace->grouping->index};
    g_autoptr(TlTimeline) timeline = tl_timeline_new(&aligned, 1);
    TlRules rules = tl_rules_new();
    rules.ready = g_strdup("ready");
    rules.running = g_strdup("running");
    g_autoptr(TlAnalyses) analyses = tl_analyses_build(timeline, &rules, TL_ANALYSE_ALL, NULL, NULL, NULL);
    tl_rules_clear(&rules);
    TlScope scope = tl_scope_whole(timeline);
    Result result = {.highlights = tl_highlights_find(&scope, analyses, NULL, NULL),
                     .planted_at = trace->begin + story.planted_at - g_array_index(steps, Step, 0).time};
    const TlHighlight *first = result.highlights->rows->len ? result.highlights->rows->pdata[0] : NULL;
    const char *name = first && first->has_track ? tl_aligned_name_at(&aligned, first->track) : "";
    result.first_is_victim = g_str_equal(name, tracks[VICTIM]) || strstr(name, "(102)");
    return result;
}

static const char *text_of(const TlHighlights *highlights, guint row)
{
    return row < highlights->rows->len ? ((const TlHighlight *)highlights->rows->pdata[row])->text : "";
}

static void check_plant(int which)
{
    TlHighlightKind plant = (TlHighlightKind)(which / N_FORMATS);
    for (guint32 seed = 0; seed < 2 * N_SEEDS; seed++) {
        Result result = find(which % N_FORMATS, seed, seed % 2, (int)plant, "job");
        g_autoptr(TlHighlights) highlights = result.highlights;
        ck_assert_msg(highlights->rows->len == 2, "case %d, seed %u: %s | %s", which, seed,
                      text_of(highlights, 0), text_of(highlights, 1));
        const TlHighlight *first = highlights->rows->pdata[0];
        ck_assert_msg(first->kind == plant && result.first_is_victim, "case %d, seed %u: %s", which, seed,
                      first->text);
        ck_assert_ptr_eq(highlights->rows->pdata[1], highlights->summary);
        bool is_exact = plant == TL_HIGHLIGHT_LATENCY || plant == TL_HIGHLIGHT_SLOW_SPAN;
        int64_t slack = is_exact ? 2 : plant == TL_HIGHLIGHT_SILENCE ? TL_NS_PER_MS / 2 : TL_NS_PER_MS;
        ck_assert_int_le(ABS(first->begin - result.planted_at), slack);
        ck_assert_int_le(
            ABS(first->end - first->begin - (plant == TL_HIGHLIGHT_BURST ? BURST * 1000 : STALL)), slack);
    }
}

START_TEST(test_a_planted_stall_comes_first_and_once)
{
    for (int which = 0; which < N_FORMATS * (TL_HIGHLIGHT_BURST + 1); which++)
        check_plant(which);
}
END_TEST

static void check_even(int which)
{
    for (guint32 seed = 0; seed < 4 * N_SEEDS; seed++) {
        g_autoptr(TlHighlights) highlights = find(which, seed, seed % 2, -1, "job").highlights;
        ck_assert_msg(highlights->rows->len == 0, "case %d, seed %u: %s", which, seed,
                      text_of(highlights, 0));
        ck_assert_ptr_nonnull(highlights->summary);
    }
}

START_TEST(test_an_even_trace_has_none)
{
    for (int which = 0; which < N_FORMATS; which++)
        check_even(which);
}
END_TEST

static void check_wait(int which)
{
    g_autoptr(TlHighlights) highlights =
        find(which, 0, false, TL_HIGHLIGHT_SLOW_SPAN, "epoll_wait").highlights;
    ck_assert_str_eq(text_of(highlights, 0), "");
}

START_TEST(test_waiting_for_work_is_no_stall)
{
    for (int which = 0; which < N_FORMATS; which++)
        check_wait(which);
}
END_TEST

static int compare_values(const void *left, const void *right)
{
    return (*(const int64_t *)left < *(const int64_t *)right) -
           (*(const int64_t *)left > *(const int64_t *)right);
}

START_TEST(test_a_spread_agrees_with_sorting)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int64_t values[500] = {0, INT64_MAX};
    g_auto(TlSpread) sum = {0};
    g_auto(TlSpread) half = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        values[i] = i < 2 ? values[i] : (int64_t)(1e4 * log_normal(random, 4));
        tl_spread_add(i % 2 ? &half : &sum, values[i]);
    }
    tl_spread_add_all(&sum, &half);
    qsort(values, G_N_ELEMENTS(values), sizeof *values, compare_values);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        ck_assert(fabs(tl_spread_from_top(&sum, i + 1) - (double)values[i]) <= (double)values[i] / 64);
}
END_TEST

static void check_chance(int which)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    const unsigned counts[] = {12, 40, 200, 2000};
    unsigned passed = 0;
    for (unsigned trial = 0; trial < 600; trial++) {
        g_auto(TlSpread) spread = {0};
        for (unsigned i = 0; i < counts[which]; i++)
            tl_spread_add(&spread, (int64_t)(1e5 * log_normal(random, 0.5 * (1 + trial % 3))));
        passed +=
            tl_spread_from_top(&spread, 1) > fmin(tl_spread_norm(&spread, 0).limit, tl_spread_gap(&spread));
    }
    ck_assert_uint_le(passed, counts[which] < 100 ? 12 : 6);
}

START_TEST(test_chance_seldom_passes_the_limit)
{
    for (int which = 0; which < 4; which++)
        check_chance(which);
}
END_TEST

TL_TEST_MAIN("highlights", test_a_planted_stall_comes_first_and_once, test_an_even_trace_has_none,
             test_waiting_for_work_is_no_stall, test_a_spread_agrees_with_sorting,
             test_chance_seldom_passes_the_limit)
