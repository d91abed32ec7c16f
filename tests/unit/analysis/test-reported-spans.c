/* Spans that the format reports event by event: complete, nested, and matched by an id. */
#include "analysis/spans/walk.h"
#include "analysis/stats/stats.h"
#include "model/regroup.h"
#include "support/analyses.h"
#include "support/suite.h"
#include "support/synthetic.h"

#define MAX_EVENTS 600

typedef struct {
    TlSyntheticEvent events[MAX_EVENTS];
    TlSyntheticMeaning meanings[MAX_EVENTS];
    size_t count;
    TlLoss loss; /* none if its time is 0 */
} Script;

static void add(Script *script, int64_t time, unsigned track, TlSpanEvent span)
{
    script->events[script->count] =
        (TlSyntheticEvent){time, tl_track_key(TL_TRACK_THREAD, track + 1), "slice", .value = track % 2};
    script->meanings[script->count++] = (TlSyntheticMeaning){.span = span};
}

static void add_complete(Script *script, int64_t begin, int64_t end, const char *name)
{
    add(script, begin, 0, (TlSpanEvent){TL_PHASE_COMPLETE, end - begin, .name = name});
}

static TlTrace *load(const Script *script)
{
    return tl_synthetic_trace(&(TlSynthetic){script->events, script->count, .losses = &script->loss,
                                             .n_losses = script->loss.time != 0,
                                             .meanings = script->meanings});
}

static TlTimeline *timeline_of(TlTrace *trace, TlIndex *index, int64_t shift)
{
    return tl_timeline_new(&(TlAlignedTrace){trace, trace->grouping, index, .shift = shift}, 1);
}

/* "NAME TOTAL SELF" for each row of the statistics. */
static char *list_statistics(TlTrace *trace, int64_t shift, int64_t from, int64_t to)
{
    g_autoptr(TlSpans) spans = tl_test_spans(trace, NULL);
    g_autoptr(TlTimeline) timeline = timeline_of(trace, trace->grouping->index, shift);
    g_autoptr(TlTable) table = tl_stats_table(&(TlScope){.timeline = timeline, .from = from, .to = to},
                                              TL_STATS_SPAN, &spans, NULL, NULL, NULL);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < table->rows->len; i++) {
        const TlCell *cells = table->rows->pdata[i];
        g_string_append_printf(out, "%s %d %d, ", cells[0].text, (int)cells[2].integer,
                               (int)cells[3].integer);
    }
    return g_string_free(out, FALSE);
}

START_TEST(nests_spans_written_as_they_end)
{
    Script script = {0};
    add_complete(&script, 10, 20, "lex");
    add_complete(&script, 10, 40, "parse");
    add_complete(&script, 40, 90, NULL);
    add_complete(&script, 10, 100, "compile");
    add_complete(&script, 95, 130, "overlap");
    g_autoptr(TlTrace) trace = load(&script);
    ck_assert_int_eq(trace->end, 130);
    tl_assert_listing(tl_test_list_spans(trace, NULL), "thread (1)|0|compile|10-100\n"
                                                       "thread (1)|1|parse|10-40\n"
                                                       "thread (1)|1|slice|40-90\n"
                                                       "thread (1)|2|lex|10-20\n"
                                                       "thread (1)|3|overlap|95-130\n");
    tl_assert_listing(list_statistics(trace, 0, INT64_MIN, INT64_MAX),
                      "compile 90 10, slice 50 50, overlap 35 35, parse 30 20, lex 10 10, ");
    tl_assert_listing(list_statistics(trace, 1000, 1030, 1094), "compile 64 4, slice 50 50, parse 10 10, ");
}
END_TEST

START_TEST(pairs_nothing_across_a_loss)
{
    Script script = {.loss = {.time = 50, .begin = 40, .end = 50, .cpu = TL_UNKNOWN}};
    add(&script, 10, 0, (TlSpanEvent){TL_PHASE_BEGIN, .name = "nested"});
    add(&script, 60, 0, (TlSpanEvent){.phase = TL_PHASE_END});
    add(&script, 10, 1, (TlSpanEvent){TL_PHASE_ID_BEGIN, .id = 7, .name = "by id"});
    add(&script, 60, 1, (TlSpanEvent){TL_PHASE_ID_END, .id = 7});
    add(&script, 10, 2, (TlSpanEvent){TL_PHASE_COMPLETE, 60, .name = "whole"});
    add(&script, 80, 2, (TlSpanEvent){TL_PHASE_COMPLETE, -1, .name = "unknown"});
    g_autoptr(TlTrace) trace = load(&script);
    tl_assert_listing(tl_test_list_spans(trace, NULL), "thread (1)|0|nested|10-40?\n"
                                                       "thread (2)|0|by id|10-40?\n"
                                                       "thread (3)|0|whole|10-70\n"
                                                       "thread (3)|0|unknown|80-80?\n");
}
END_TEST

START_TEST(follows_a_regrouping)
{
    Script script = {0};
    add(&script, 10, 0, (TlSpanEvent){TL_PHASE_COMPLETE, 50, .name = "outer"});
    add(&script, 20, 2, (TlSpanEvent){TL_PHASE_COMPLETE, 10, .name = "inner"});
    add(&script, 30, 1, (TlSpanEvent){TL_PHASE_ID_BEGIN, .id = 1});
    add(&script, 40, 0, (TlSpanEvent){TL_PHASE_ID_END, .id = 1});
    g_autoptr(TlTrace) trace = load(&script);
    g_autoptr(TlGrouping) by_value = tl_trace_group(trace, TL_GROUP_FIELD, "value", NULL, NULL);
    g_autoptr(TlSpans) spans = tl_spans_new(trace, by_value, NULL, NULL, NULL);
    ck_assert_uint_eq(tl_spans_n_lanes(spans, 0), 2);
    ck_assert_uint_eq(tl_spans_n_lanes(spans, 1), 1);
    /* A thread may leave its CPU within a span, so only the one with an id is left. */
    g_autoptr(TlGrouping) by_cpu = tl_trace_group(trace, TL_GROUP_CPU, NULL, NULL, NULL);
    g_autoptr(TlSpans) on_cpus = tl_spans_new(trace, by_cpu, NULL, NULL, NULL);
    ck_assert_uint_eq(tl_spans_count(on_cpus), 1);
}
END_TEST

START_TEST(finds_the_event_among_many_of_one_time)
{
    Script script = {0};
    for (int i = 0; i < 400; i++)
        add_complete(&script, 5, 6 + i, NULL);
    g_autoptr(TlTrace) trace = load(&script);
    g_autoptr(TlSpans) spans = tl_test_spans(trace, NULL);
    for (TlSpan span = {0}; span.depth < 400; span.depth++) {
        ck_assert(tl_lane_seek(tl_spans_lane(spans, 0, span.depth), 0, &span.interval));
        ck_assert_uint_eq(tl_spans_events(spans, &span).begin.locator,
                          (399 - span.depth) * TL_SYNTHETIC_STRIDE);
    }
}
END_TEST

/* The naive twin: the span that each event begins, by its position in the script. */
typedef struct {
    bool exists, closed, by_id;
    int end_event; /* or -1 */
    int64_t begin, end, self;
    int n_visits;
} Expected;

static void pair_naively(const Script *script, Expected *all)
{
    for (int i = 0; i < (int)script->count; i++) {
        const TlSpanEvent *span = &script->meanings[i].span;
        int64_t time = script->events[i].time;
        bool by_id = span->phase == TL_PHASE_ID_BEGIN || span->phase == TL_PHASE_ID_END;
        bool ends = span->phase == TL_PHASE_END || span->phase == TL_PHASE_ID_END;
        all[i] = (Expected){!ends, span->phase == TL_PHASE_COMPLETE, by_id, -1,
                            time,  .end = time + span->duration};
        for (int j = i - 1; ends && j >= 0; j--) {
            bool partners = by_id ? script->meanings[j].span.id == span->id
                                  : script->events[j].key == script->events[i].key;
            if (all[j].exists && !all[j].closed && all[j].by_id == by_id && partners) {
                all[j] = (Expected){true, true, by_id, i, all[j].begin, .end = time};
                break;
            }
        }
    }
    for (size_t i = 0; i < script->count; i++) {
        all[i].end = all[i].closed ? all[i].end : INT64_MAX;
        all[i].self = all[i].end - all[i].begin;
    }
}

static bool comes_before(const Expected *left, const Expected *right)
{
    if (left->begin != right->begin)
        return left->begin < right->begin;
    return left->end != right->end ? left->end > right->end : left < right;
}

static void subtract_children(const Script *script, Expected *all)
{
    for (size_t i = 0; i < script->count; i++) {
        Expected *latest = NULL;
        for (size_t j = 0; all[i].closed && !all[i].by_id && j < script->count; j++) {
            if (all[j].exists && !all[j].by_id && script->events[j].key == script->events[i].key &&
                comes_before(&all[j], &all[i]) && all[j].end > all[i].begin &&
                (!latest || comes_before(latest, &all[j])))
                latest = &all[j];
        }
        if (latest && latest->end >= all[i].end)
            latest->self -= all[i].end - all[i].begin;
    }
}

typedef struct {
    const Script *script;
    const TlSpans *spans;
    Expected *all;
    int n_wrong;
} Comparison;

static void compare_span(const TlSpanVisit *visit, unsigned worker G_GNUC_UNUSED, void *data)
{
    Comparison *comparison = data;
    TlSpanEvents events = tl_spans_events(comparison->spans, &visit->span);
    size_t position = events.begin.locator / TL_SYNTHETIC_STRIDE;
    Expected *expected = &comparison->all[position];
    int end_event = events.has_end ? (int)(events.end.locator / TL_SYNTHETIC_STRIDE) : -1;
    expected->n_visits++;
    if (visit->begin != expected->begin || visit->duration != expected->end - expected->begin ||
        visit->self != expected->self || end_event != expected->end_event ||
        !g_str_equal(tl_spans_name(comparison->spans, visit->span.interval.label),
                     comparison->script->meanings[position].span.name))
        g_atomic_int_inc(&comparison->n_wrong);
}

static bool is_kept(int position)
{
    return position % 3 == 0;
}

static uint32_t keep_some(const TlEntry *entries, unsigned count, size_t track G_GNUC_UNUSED,
                          unsigned worker G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    uint32_t mask = 0;
    for (unsigned i = 0; i < count; i++)
        mask |= (uint32_t)is_kept((int)(entries[i].locator / TL_SYNTHETIC_STRIDE)) << i;
    return mask;
}

static void check_against_twin(const Script *script, bool filters)
{
    static Expected all[MAX_EVENTS];
    pair_naively(script, all);
    subtract_children(script, all);
    g_autoptr(TlTrace) trace = load(script);
    g_autoptr(TlSpans) spans = tl_test_spans(trace, NULL);
    TlIndex *whole = trace->grouping->index;
    g_autoptr(TlIndex) index =
        filters ? tl_index_select(whole, keep_some, NULL, NULL, NULL) : tl_index_ref(whole);
    g_autoptr(TlTimeline) timeline = timeline_of(trace, index, 0);
    Comparison comparison = {script, spans, all, 0};
    ck_assert(tl_spans_walk(&(TlScope){.timeline = timeline, .from = INT64_MIN, .to = INT64_MAX}, &spans,
                            compare_span, &comparison, NULL, NULL));
    ck_assert_int_eq(comparison.n_wrong, 0);
    uint64_t count = 0;
    for (int i = 0; i < (int)script->count; i++) {
        ck_assert_int_eq(all[i].n_visits,
                         all[i].closed && (!filters || is_kept(i) || is_kept(all[i].end_event)));
        count += all[i].exists;
    }
    ck_assert_uint_eq(tl_spans_count(spans), count);
}

START_TEST(agrees_with_the_naive_twin)
{
    static const char *const names[] = {"a", "b", "c"};
    for (uint32_t seed = 0; seed < 40; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Script script = {0};
        for (int64_t time = 1; script.count < 400; time += g_rand_int_range(random, 0, 2 + (int)seed % 7)) {
            TlSpanEvent span = {(TlSpanPhase)g_rand_int_range(random, TL_PHASE_COMPLETE, TL_PHASE_ID_END + 1),
                                g_rand_int_range(random, 0, 1 << (1 + seed % 8)),
                                .id = g_rand_int(random) % 5, .name = names[g_rand_int(random) % 3]};
            /* In a file that is in order, an end without a begin's name takes the innermost. */
            span.name = span.phase == TL_PHASE_END ? "other" : span.name;
            add(&script, time, g_rand_int(random) % (1 + seed % 3), span);
        }
        /* A last span beyond all others, so that only the open ones reach to the end of their tracks. */
        for (unsigned track = 0; track < 3; track++)
            add(&script, 100000, track, (TlSpanEvent){TL_PHASE_COMPLETE, 1, .name = "a"});
        check_against_twin(&script, false);
        check_against_twin(&script, true);
    }
}
END_TEST

TL_TEST_MAIN("reported spans", nests_spans_written_as_they_end, pairs_nothing_across_a_loss,
             follows_a_regrouping, finds_the_event_among_many_of_one_time, agrees_with_the_naive_twin)
