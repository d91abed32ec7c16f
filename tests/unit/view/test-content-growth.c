/* What is carried on from snapshot to snapshot of a growing trace equals what is made afresh. */
#include "analysis/spans/choice.h"
#include "support/following.h"
#include "support/sealing.h"
#include "support/suite.h"
#include "support/workloads.h"
#include "view/content-growth.h"

typedef struct {
    const char *filter;
    const char *hidden; /* a part of the names of the hidden types */
    TlGroupBy group_by;
    const char *track_by;
    const char *span_rule;
} Setting;

typedef struct {
    const Setting *setting;
    GRand *random;
    TlView *view;
    TlContent *content;
    TlAnalyses *analyses;
    TlSealCheck sealed;
    unsigned n_carried, n_chosen_on, n_triggers;
} Follower;

static void describe_timeline(GString *out, const TlTimeline *timeline)
{
    const TlAlignedTrace *aligned = timeline->traces;
    const TlSpanChoice *choice = tl_span_choice_of(aligned);
    for (size_t track = 0; track < aligned->grouping->n_tracks; track++) {
        g_string_append_printf(out, "%s\n", aligned->grouping->tracks[track].label);
        TlCursor cursor = tl_index_cursor(aligned->index, track, 0);
        for (TlEntry entry; tl_cursor_next(&cursor, &entry);)
            g_string_append_printf(out, "entry %" G_GUINT64_FORMAT "\n", entry.locator);
        for (size_t depth = 0; choice && depth < tl_spans_n_lanes(choice->spans, track); depth++) {
            const TlLane *lane = tl_span_choice_lane(choice, track, depth);
            TlInterval span;
            for (bool more = lane && tl_lane_seek(lane, INT64_MIN, &span); more;
                 more = tl_lane_next(lane, &span))
                g_string_append_printf(out, "%zu %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %d\n", depth,
                                       tl_spans_name(choice->spans, span.label), span.begin, span.end,
                                       span.open);
        }
    }
    for (size_t type = 0; type < aligned->trace->n_types; type++)
        g_string_append_printf(out, "%" G_GUINT64_FORMAT "\n",
                               tl_index_type_count(aligned->index, (uint16_t)type));
}

static char *describe_content(const TlContent *content)
{
    GString *out = g_string_new(content->missing_key);
    g_string_append_printf(out, "about spans: %d\n", content->matches_are_spans);
    describe_timeline(out, content->shown);
    if (content->matches)
        describe_timeline(out, content->matches);
    return g_string_free(out, FALSE);
}

static void check_sums(Follower *follower, const TlContent *content)
{
    TlScope scope = tl_scope_whole(content->matches ? content->matches : content->shown);
    int64_t changed_from =
        follower->content ? tl_content_changed_from(content, follower->content) : INT64_MIN;
    follower->n_carried += changed_from > INT64_MIN;
    g_autoptr(TlAnalyses) before = follower->analyses;
    follower->analyses =
        tl_analyses_build(content->whole, &follower->view->rules, TL_ANALYSE_ALL, before, NULL, NULL);
    tl_seal_check(&follower->sealed, &scope, follower->analyses, &follower->view->rules, changed_from,
                  follower->setting->filter);
}

static GHashTable *list_locators(const TlIndex *index)
{
    GHashTable *locators = g_hash_table_new(NULL, NULL);
    for (size_t track = 0; track < tl_index_n_tracks(index); track++) {
        TlCursor cursor = tl_index_cursor(index, track, 0);
        for (TlEntry entry; tl_cursor_next(&cursor, &entry);)
            g_hash_table_add(locators, GSIZE_TO_POINTER(entry.locator + 1));
    }
    return locators;
}

/* When the first new match came, by looking at them all. */
static int64_t naive_first_new(const TlContent *content, const TlContent *earlier)
{
    g_autoptr(GHashTable) old = list_locators(earlier->whole->traces->index);
    const TlAlignedTrace *aligned = content->matches->traces;
    const TlSpanChoice *choice = content->matches_are_spans ? tl_span_choice_of(aligned) : NULL;
    int64_t first = INT64_MAX;
    for (uint32_t track = 0; track < aligned->grouping->n_tracks; track++) {
        TlCursor cursor = tl_index_cursor(aligned->index, track, 0);
        for (TlEntry entry; !choice && tl_cursor_next(&cursor, &entry);)
            first = g_hash_table_contains(old, GSIZE_TO_POINTER(entry.locator + 1)) ? first
                                                                                    : MIN(first, entry.time);
        for (uint32_t depth = 0; choice && depth < tl_spans_n_lanes(choice->spans, track); depth++) {
            const TlLane *lane = tl_span_choice_lane(choice, track, depth);
            TlSpan span = {.track = track, .depth = depth};
            for (bool more = lane && tl_lane_seek(lane, INT64_MIN, &span.interval); more;
                 more = tl_lane_next(lane, &span.interval)) {
                TlSpanEvents events = tl_spans_events(choice->spans, &span);
                TlEntry last = events.has_end ? events.end : events.begin;
                if (!g_hash_table_contains(old, GSIZE_TO_POINTER(last.locator + 1)))
                    first = MIN(first, last.time);
            }
        }
    }
    return first;
}

static void check_trigger(Follower *follower, const TlContent *content)
{
    const TlTrace *earlier = follower->content ? follower->content->whole->traces->trace : NULL;
    if (!earlier || !content->matches || !tl_trace_continues(content->whole->traces->trace, earlier))
        return;
    TlPlace place = tl_content_first_new_match(content, follower->content);
    int64_t expected = naive_first_new(content, follower->content);
    ck_assert_int_eq(place.kind != TL_PLACE_NONE, expected != INT64_MAX);
    if (place.kind == TL_PLACE_NONE)
        return;
    ck_assert_int_eq(place.kind, content->matches_are_spans ? TL_PLACE_SPAN : TL_PLACE_EVENTS);
    ck_assert(place.end == expected || (place.kind == TL_PLACE_SPAN && place.begin == expected));
    follower->n_triggers++;
}

static void check_snapshot(TlTrace *snapshot, TlTrace *earlier G_GNUC_UNUSED, void *data)
{
    Follower *follower = data;
    if (g_rand_int_range(follower->random, 0, 4) == 0)
        return; /* a busy window skips snapshots */
    for (size_t type = 0; follower->setting->hidden && type < snapshot->n_types; type++) {
        if (strstr(snapshot->types[type].name, follower->setting->hidden))
            g_hash_table_insert(follower->view->types, g_strdup(snapshot->types[type].name),
                                GINT_TO_POINTER(false));
    }
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    g_ptr_array_add(traces, snapshot);
    TlContent *content =
        tl_content_build(traces, follower->view, TL_CONTENT_PICTURE, follower->content, NULL, NULL);
    g_autoptr(TlContent) fresh =
        tl_content_build(traces, follower->view, TL_CONTENT_PICTURE, NULL, NULL, NULL);
    g_autofree char *found = describe_content(content);
    g_autofree char *expected = describe_content(fresh);
    tl_test_assert_same_text(found, expected, follower->setting->filter);
    const TlSpanChoice *choice =
        tl_span_choice_of((content->matches ? content->matches : content->shown)->traces);
    follower->n_chosen_on += choice && choice->changed_from;
    check_sums(follower, content);
    check_trigger(follower, content);
    g_clear_pointer(&follower->content, tl_content_unref);
    follower->content = content;
}

static void follow(const char *path, const Setting *settings, size_t n_settings)
{
    Follower all = {0};
    for (const Setting *setting = settings; setting < settings + n_settings; setting++) {
        uint32_t seed = (uint32_t)(setting - settings);
        g_autoptr(TlView) view = tl_view_new();
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        tl_view_set_text(&view->filter, setting->filter);
        tl_view_set_text(&view->track_by, setting->track_by);
        view->group_by = setting->group_by;
        g_autoptr(TlSpanRule) rule = setting->span_rule ? tl_span_rule_parse(setting->span_rule, NULL) : NULL;
        if (rule)
            tl_rules_add_span(&view->rules, rule);
        Follower follower = {.setting = setting, .random = random, .view = view};
        tl_test_follow_in_pieces(path, seed, check_snapshot, &follower);
        ck_assert_msg(follower.n_carried > 0, "Nothing was carried on with setting %u", seed);
        all.n_chosen_on += follower.n_chosen_on;
        all.n_triggers += follower.n_triggers;
        tl_content_unref(follower.content);
        tl_analyses_unref(follower.analyses);
        tl_seal_check_forget(&follower.sealed);
    }
    ck_assert_uint_gt(all.n_chosen_on, 0);
    ck_assert_uint_gt(all.n_triggers, 0);
}

/* Its records come out of order, CPU by CPU. */
START_TEST(test_perf)
{
    static const Setting settings[] = {
        {.hidden = "sys_exit"},
        {"ret < 0 or id == 1", .hidden = "switch"},
        {.filter = "duration > 5us"},
        {.filter = "span.name ~ e and not duration < 2us"},
        {.filter = "comm ~ s and gap > 3us or track ~ 1"},
        {"NR", .group_by = TL_GROUP_CPU},
        {"12", .group_by = TL_GROUP_FIELD, .track_by = "ret"},
        {.filter = "nokey == 1"},
        {"span.name ~ sys", .span_rule = "raw_syscalls:sys_enter,raw_syscalls:sys_exit,id"},
    };
    g_autofree char *path =
        g_build_filename(g_getenv("TL_TESTS"), "recordings", "recorded", "syscalls.perf.data", NULL);
    follow(path, settings, G_N_ELEMENTS(settings));
}

START_TEST(test_workloads)
{
    static const Setting settings[] = {
        {.filter = "duration > 2us"},
        {.filter = "1", .hidden = "exit"},
        {.filter = "span.name ~ ."},
        {.group_by = TL_GROUP_FIELD, .track_by = "tid"},
    };
    static const unsigned growing[] = {2, 4, 6}; /* perf, CTF and Chrome JSON */
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(growing); i++)
        follow(tl_workload_write(scratch, growing[i], 2000), settings, G_N_ELEMENTS(settings));
}

TL_TEST_MAIN("content-growth", test_perf, test_workloads)
