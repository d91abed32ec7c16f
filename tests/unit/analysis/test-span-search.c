#include "analysis/filter/completion.h"
#include "analysis/spans/choice.h"
#include "analysis/spans/search.h"
#include "analysis/stats/span-list.h"
#include "scene/rows/span-matches.h"
#include "support/suite.h"
#include "support/synthetic.h"

#define N_TRACKS 3
#define N_EVENTS 3000

/* A span as the generator made it. */
typedef struct {
    char name;
    uint32_t track;
    int64_t begin, end, self, begin_value, end_value;
} Known;

static void add_event(GArray *events, const Known *span, bool begins)
{
    static const char *const names[2][2] = {{"a_end", "a_begin"}, {"b_end", "b_begin"}};
    TlSyntheticEvent event = {.time = begins ? span->begin : span->end,
                              .key = tl_track_key(TL_TRACK_NAMED, span->track),
                              .name = names[span->name - 'a'][begins],
                              .value = begins ? span->begin_value : span->end_value};
    g_array_append_val(events, event);
}

/* Spans "a" with some "b" inside, many of no length. Returns the span's duration. */
static int64_t add_span(GRand *random, GArray *events, GArray *known, Known span, int64_t *time)
{
    span.begin = *time += g_rand_int_range(random, 0, 3);
    span.begin_value = g_rand_int_range(random, 0, 5);
    span.end_value = g_rand_int_range(random, 0, 5);
    add_event(events, &span, true);
    int64_t inside = 0;
    while (span.name == 'a' && g_rand_boolean(random))
        inside += add_span(random, events, known, (Known){.name = 'b', .track = span.track}, time);
    span.end = *time += g_rand_int_range(random, 0, g_rand_int_range(random, 0, 50) ? 3 : 5000);
    span.self = span.end - span.begin - inside;
    add_event(events, &span, false);
    g_array_append_val(known, span);
    return span.end - span.begin;
}

static TlTimeline *random_spans(uint32_t seed, GArray *known)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(TlSyntheticEvent));
    for (uint32_t track = 0; track < N_TRACKS; track++) {
        for (int64_t time = 0; events->len < (track + 1) * N_EVENTS / N_TRACKS; time++)
            add_span(random, events, known, (Known){.name = 'a', .track = track}, &time);
    }
    return tl_synthetic_timeline(
        &(TlSynthetic){.events = (TlSyntheticEvent *)events->data, .n_events = events->len});
}

static TlSpans *pair(const TlTimeline *timeline)
{
    return tl_spans_new(timeline->traces->trace, timeline->traces->grouping, NULL, NULL, NULL);
}

static TlSpans *const *give_spans(void *data, GError **error G_GNUC_UNUSED)
{
    return data;
}

/* NULL unless the filter is about spans. */
static TlTimeline *search(const char *text, TlTimeline *timeline, TlSpans *spans)
{
    g_autoptr(TlFilter) filter = tl_filter_parse(text, NULL, NULL);
    g_autoptr(TlTimeline) records = tl_filter_apply(filter, timeline, NULL, NULL);
    TlTimeline *found = NULL;
    g_autoptr(GHashTable) answers = tl_key_answers_new();
    TlKeySearch keys = {timeline, records, .answers = answers};
    TlSpanSearch request = {filter, &keys, timeline, records, give_spans, &spans, INT64_MIN, .to = INT64_MAX};
    ck_assert(tl_spans_search(&request, &found, NULL, NULL));
    return found;
}

static const char *const filters[] = {
    "duration > 2ns",
    "name == b",
    "name != b",
    "begin.value == 1 and end.value > 2",
    "value == 1 and value == 2",
    "name == a_end and not duration < 3",
    "span.name == a and (end.value == 0 or track == 'track 1')",
};

static bool naively_matches(size_t filter, const Known *span)
{
    int64_t duration = span->end - span->begin;
    const bool answers[] = {
        duration > 2,
        span->name == 'b',
        span->name != 'b',
        span->begin_value == 1 && span->end_value > 2,
        span->begin_value * span->end_value == 2,
        span->name == 'a' && duration >= 3,
        span->name == 'a' && (span->end_value == 0 || span->track == 1),
    };
    return answers[filter];
}

static int compare_longest_first(const void *one, const void *other)
{
    const Known *left = one, *right = other;
    int64_t order = (right->end - right->begin) - (left->end - left->begin);
    return (int)(order ? order : left->begin - right->begin);
}

START_TEST(test_filters_agree_with_the_generator)
{
    g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(Known));
    g_autoptr(TlTimeline) timeline = random_spans(1, known);
    g_autoptr(TlSpans) spans = pair(timeline);
    for (size_t filter = 0; filter < G_N_ELEMENTS(filters); filter++) {
        int64_t count = 0, total = 0, begins = 0;
        for (const Known *span = (Known *)known->data; span < (Known *)known->data + known->len; span++) {
            bool matches = naively_matches(filter, span);
            count += matches;
            total += matches ? span->end - span->begin : 0;
            begins += matches ? span->begin : 0;
        }
        g_autoptr(TlTimeline) found = search(filters[filter], timeline, spans);
        ck_assert_int_gt(count, 0);
        ck_assert_uint_eq(tl_span_choice_of(found->traces)->count, count);
        if (!strstr(filters[filter], "!=") && !strstr(filters[filter], "not"))
            ck_assert_uint_eq(tl_index_total(found->traces->index), 2 * count);
        TlScope scope = tl_scope_whole(found);
        g_autoptr(TlTable) table =
            tl_span_list(&scope, &spans, (TlSpanListOrder){TL_SPAN_LIST_BEGIN, false, N_EVENTS}, NULL, NULL);
        ck_assert_int_eq(table->rows->len, count);
        for (guint row = 0; row < table->rows->len; row++) {
            total -= tl_table_row(table, row)[TL_SPAN_LIST_DURATION].integer;
            begins -= tl_table_row(table, row)[TL_SPAN_LIST_BEGIN].integer;
        }
        ck_assert(total == 0 && begins == 0);
    }
}
END_TEST

START_TEST(test_what_records_answer_is_not_about_spans)
{
    g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(Known));
    g_autoptr(TlTimeline) timeline = random_spans(2, known);
    g_autoptr(TlSpans) spans = pair(timeline);
    const char *const texts[] = {
        "value == 1", "value == 9", "name ~ a", "name != c", "name == a_end and value > 1", "a", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        ck_assert_msg(search(texts[i], timeline, spans) == NULL, "%s", texts[i]);
}
END_TEST

START_TEST(test_the_longest_agree_with_sorting_all)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(Known));
        g_autoptr(TlTimeline) timeline = random_spans(seed, known);
        g_autoptr(TlSpans) spans = pair(timeline);
        g_array_sort(known, compare_longest_first);
        TlScope scope = tl_scope_whole(timeline);
        size_t limit = 1 + 2 * seed;
        g_autoptr(TlTable) table =
            tl_span_list(&scope, &spans, (TlSpanListOrder){TL_SPAN_LIST_DURATION, true, limit}, NULL, NULL);
        ck_assert_uint_eq(table->rows->len, limit);
        int64_t self = 0;
        for (size_t row = 0; row < limit; row++) {
            const Known *span = &g_array_index(known, Known, row);
            const TlCell *cells = tl_table_row(table, row);
            ck_assert_int_eq(cells[TL_SPAN_LIST_DURATION].integer, span->end - span->begin);
            ck_assert_int_eq(cells[TL_SPAN_LIST_BEGIN].integer, span->begin);
            ck_assert_int_eq(tl_table_place(table, cells)->end, span->end);
            const Known *next = span + 1;
            self += cells[TL_SPAN_LIST_SELF].integer - span->self;
            /* Spans with the same times may come in either order. */
            ck_assert(self == 0 || compare_longest_first(span, next) == 0);
        }
    }
}
END_TEST

/* Takes the view. */
static TlScene *scene_of(const TlTimeline *timeline, TlView *view)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    g_ptr_array_add(traces, timeline->traces->trace);
    g_autoptr(TlContent) early = tl_content_build(traces, view, TL_CONTENT_DRAWING, NULL, NULL, NULL);
    g_autoptr(TlAnalyses) analyses =
        tl_analyses_build(early->whole, &view->rules, TL_ANALYSE_ALL, NULL, NULL, NULL);
    g_autoptr(TlContent) content =
        tl_content_build_with(traces, view, TL_CONTENT_DRAWING, early, analyses, NULL, NULL);
    ck_assert(!tl_content_lacks_spans(content, analyses));
    TlScene *scene = tl_scene_new(view, content, 1000, 600);
    tl_scene_set_analyses(scene, analyses);
    return scene;
}

START_TEST(test_stepping_visits_each_match_once)
{
    g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(Known));
    g_autoptr(TlTimeline) timeline = random_spans(3, known);
    for (int backwards = 0; backwards < 2; backwards++) {
        TlView *view = tl_view_new();
        tl_view_set_text(&view->filter, filters[3]);
        g_autoptr(TlScene) scene = scene_of(timeline, view);
        int64_t begins = 0, first = 0;
        for (guint i = 0; i < known->len; i++)
            begins += naively_matches(3, &g_array_index(known, Known, i))
                          ? g_array_index(known, Known, i).begin
                          : 0;
        for (uint64_t i = 0, count = tl_scene_count_matching_spans(scene); i <= count; i++) {
            ck_assert(tl_scene_step_matching_span(scene, !backwards));
            int64_t begin = scene->selected_interval.interval.begin;
            first = i == 0 ? begin : first;
            begins -= i < count ? begin : 0;
        }
        ck_assert_int_eq(begins, 0);
        ck_assert_int_eq(scene->selected_interval.interval.begin, first);
    }
}
END_TEST

START_TEST(test_hiding_both_types_hides_their_spans)
{
    g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(Known));
    g_autoptr(TlTimeline) timeline = random_spans(4, known);
    for (int both = 0; both < 2; both++) {
        TlView *view = tl_view_new();
        tl_view_show_type(view, "b_begin", false);
        tl_view_show_type(view, "b_end", !both);
        g_autoptr(TlScene) scene = scene_of(timeline, view);
        ck_assert_ptr_nonnull(tl_scene_shown_spans(scene, (TlLaneId){TL_ROW_SPANS, 0, 0, 0}));
        ck_assert_int_eq(tl_scene_shown_spans(scene, (TlLaneId){TL_ROW_SPANS, 0, 0, 1}) == NULL, both);
    }
}
END_TEST

START_TEST(test_narrowing_keeps_the_search_and_replaces_itself)
{
    g_autofree char *first = tl_filter_narrow_to_spans(NULL, false, "a b", 999, 1500);
    ck_assert_str_eq(first, "span.name == \"a b\" and duration >= 999ns and duration <= 1.5us");
    g_autofree char *second = tl_filter_narrow_to_spans("x or y", true, "a", 1000001, 2000000000);
    ck_assert_str_eq(second, "(x or y) and span.name == \"a\" and duration >= 1.000001ms and duration <= 2s");
    g_autofree char *third = tl_filter_narrow_to_spans(second, true, "a", 0, 1);
    ck_assert_str_eq(third, "(x or y) and span.name == \"a\" and duration >= 0ns and duration <= 1ns");
    g_autofree char *fourth = tl_filter_narrow_to_spans("not x", false, "a", 5, 6);
    g_autofree char *fifth = tl_filter_narrow_to_spans(fourth, true, "a", 0, 1);
    ck_assert_str_eq(fifth,
                     "span.event(not x) and span.name == \"a\" and duration >= 0ns and duration <= 1ns");
}
END_TEST

START_TEST(test_narrowing_a_filter_on_records_loses_no_span)
{
    g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(Known));
    g_autoptr(TlTimeline) timeline = random_spans(7, known);
    g_autoptr(TlSpans) spans = pair(timeline);
    g_autofree char *text = tl_filter_narrow_to_spans("value > 0 and not value > 2", false, "a", 1, 4);
    uint64_t expected = 0;
    for (const Known *span = (Known *)known->data; span < (Known *)known->data + known->len; span++) {
        bool passes =
            span->begin_value == 1 || span->begin_value == 2 || span->end_value == 1 || span->end_value == 2;
        expected +=
            passes && span->name == 'a' && span->end - span->begin >= 1 && span->end - span->begin <= 4;
    }
    g_autoptr(TlTimeline) found = search(text, timeline, spans);
    ck_assert_uint_gt(expected, 0);
    ck_assert_uint_eq(tl_span_choice_of(found->traces)->count, expected);
}
END_TEST

START_TEST(test_completion_knows_spans)
{
    g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(Known));
    g_autoptr(TlTimeline) timeline = random_spans(5, known);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, "job");
    g_autoptr(TlVocabulary) vocabulary = tl_vocabulary_gather_with(timeline, names, NULL, NULL);
    const char *const cases[][2] = {{"dur", "duration"},
                                    {"name == j", "\"job\""},
                                    {"end.v", "end.value"},
                                    {"val", "value"},
                                    {"begin.value == 4", "4"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        TlSuggestion found[4];
        TlTextRange replaced;
        ck_assert_uint_eq(
            tl_complete(vocabulary, cases[i][0], strlen(cases[i][0]), &replaced, found, G_N_ELEMENTS(found)),
            1);
        ck_assert_str_eq(found[0].text, cases[i][1]);
    }
}
END_TEST

TL_TEST_MAIN("span-search", test_completion_knows_spans, test_filters_agree_with_the_generator,
             test_what_records_answer_is_not_about_spans, test_the_longest_agree_with_sorting_all,
             test_stepping_visits_each_match_once, test_hiding_both_types_hides_their_spans,
             test_narrowing_keeps_the_search_and_replaces_itself,
             test_narrowing_a_filter_on_records_loses_no_span)
