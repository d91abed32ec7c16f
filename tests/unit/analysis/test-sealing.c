/* Tables, profiles and highlights of a growing trace, carried on from seals. */
#include "analysis/checkpoints.h"
#include "analysis/profile/profile.h"
#include "support/following.h"
#include "support/machine.h"
#include "support/sealing.h"
#include "support/suite.h"

#define N_SAMPLES 4000

typedef struct {
    uint32_t seed;
    TlRules rules;
    TlAnalyses *analyses;
    TlSealCheck check;
} Following;

static TlTimeline *timeline_of(TlTrace *trace)
{
    return tl_timeline_new(&(TlAlignedTrace){trace, trace->grouping, trace->grouping->index, .shift = 77}, 1);
}

static int64_t changed_from(const TlTrace *trace, const TlTrace *earlier)
{
    int64_t time =
        earlier ? tl_snapshot_changed_from(trace, trace->grouping, earlier, earlier->grouping) : INT64_MIN;
    return time == INT64_MIN ? time : tl_time_add(time, 77);
}

static void compare(TlTrace *trace, TlTrace *earlier, void *data)
{
    Following *following = data;
    g_autoptr(TlTimeline) timeline = timeline_of(trace);
    g_autoptr(TlAnalyses) before = following->analyses;
    following->analyses = tl_analyses_build(timeline, &following->rules, TL_ANALYSE_ALL, before, NULL, NULL);
    TlScope scope = tl_scope_whole(timeline);
    if (following->seed % 7 == 5) {
        scope.from = 2500;
        scope.to = 40000;
    }
    g_autofree bool *chosen = g_new(bool, trace->grouping->n_tracks + 1);
    const bool *const tracks[] = {chosen};
    for (size_t track = 0; track < trace->grouping->n_tracks; track++)
        chosen[track] = trace->grouping->tracks[track].key % 3 != 0;
    scope.tracks = following->seed % 7 == 6 ? tracks : NULL;
    g_autofree char *what = g_strdup_printf("seed %u at %" G_GINT64_FORMAT, following->seed, trace->end);
    tl_seal_check(&following->check, &scope, following->analyses, &following->rules,
                  changed_from(trace, earlier), what);
}

static void compare_synthetic(TlTrace *trace, TlTrace *earlier, const TlSynthetic *so_far G_GNUC_UNUSED,
                              void *data)
{
    compare(trace, earlier, data);
}

static void forget(Following *following)
{
    g_clear_pointer(&following->analyses, tl_analyses_unref);
    tl_seal_check_forget(&following->check);
}

START_TEST(test_they_equal_fresh_ones)
{
    Following following = {.rules = tl_rules_new()};
    for (following.seed = 0; following.seed < 21; following.seed++) {
        tl_machine_follow(following.seed, true, compare_synthetic, &following);
        forget(&following);
    }
    tl_rules_clear(&following.rules);
    for (TlHighlightKind kind = 0; kind < TL_N_HIGHLIGHT_KINDS; kind++)
        ck_assert_msg(kind == TL_HIGHLIGHT_SYMBOLS || following.check.n_found[kind] > 0, "There was no %s",
                      tl_highlight_kind_name(kind));
    ck_assert_uint_gt(following.check.n_waits, 0);
    ck_assert_uint_gt(following.check.n_span_stacks, 0);
}
END_TEST

START_TEST(test_so_they_do_for_real_recordings)
{
    static const char *const names[] = {"profile", "phases", "both"};
    Following following = {.rules = tl_rules_new()};
    for (following.seed = 0; following.seed < 5; following.seed++) {
        g_autofree char *path = g_strdup_printf("%s/recordings/recorded/%s.perf.data", g_getenv("TL_TESTS"),
                                                names[following.seed % G_N_ELEMENTS(names)]);
        tl_test_follow_in_pieces(path, following.seed, compare, &following);
        forget(&following);
    }
    tl_rules_clear(&following.rules);
    ck_assert_uint_gt(following.check.n_found[TL_HIGHLIGHT_CPU], 0);
}
END_TEST

/* Three tracks take turns and all pause now and then. A fourth becomes busy only after some of that. */
START_TEST(test_so_do_silences_of_all_tracks)
{
    g_autofree TlSyntheticEvent *events = g_new(TlSyntheticEvent, N_SAMPLES);
    for (int i = 0; i < N_SAMPLES; i++)
        events[i] = (TlSyntheticEvent){(10 * i + 400 * ((i + 400) / 900)) * TL_NS_PER_US,
                                       tl_track_key(TL_TRACK_NAMED, (uint64_t)(i % (i < 2000 ? 3 : 4))),
                                       "tick", i, 0};
    /* Its first event cuts the second pause in two. */
    events[1400].key = tl_track_key(TL_TRACK_NAMED, 3);
    events[1400].time -= 200 * TL_NS_PER_US;
    Following following = {.rules = tl_rules_new()};
    for (following.seed = 0; following.seed < 3; following.seed++) {
        tl_synthetic_follow(&(TlSynthetic){events, N_SAMPLES, .sampling = TL_SAMPLES_NOTHING}, following.seed,
                            0, compare_synthetic, &following);
        forget(&following);
    }
    tl_rules_clear(&following.rules);
    ck_assert_uint_gt(following.check.n_found[TL_HIGHLIGHT_SILENCE], 0);
}
END_TEST

/* As a JIT compiler's map does, it names the function at an address only some time after that has run. */
static atomic_int n_named, n_decoded;

static void add_generated_frame(TlEvent *event, const TlSyntheticEvent *own, TlDecodeParts parts)
{
    if (!(parts & TL_DECODE_STACK))
        return;
    bool is_named = own->value > 0 && own->value < n_named;
    TlFrame *frame = tl_arena_new0(event->arena, TlFrame, 1);
    *frame = (TlFrame){(uint64_t)own->value, is_named ? "compiled" : NULL, .module = "//anon",
                       .awaits_name = !is_named};
    event->stack = frame;
    event->stack_depth = 1;
    event->weight = 1;
    n_decoded++;
}

typedef struct {
    int delay; /* of the names, in samples */
    GPtrArray *seals;
    int n_snapshots;
} Naming;

static void count_named(TlTrace *trace, TlTrace *earlier, const TlSynthetic *so_far, void *data)
{
    Naming *naming = data;
    if (!trace->is_growing)
        return;
    n_named = (int)so_far->n_events - naming->delay;
    g_autoptr(TlTimeline) timeline = timeline_of(trace);
    TlScope scope = tl_scope_whole(timeline);
    g_auto(TlGrowth) growth = {naming->seals, changed_from(trace, earlier), NULL};
    g_autoptr(TlProfile) profile = tl_profile_carry_on(&scope, 0, &growth, NULL, NULL);
    naming->seals = g_steal_pointer(&growth.next);
    naming->n_snapshots++;
    uint64_t named = 0;
    for (size_t i = 0; i < profile->n_stacks; i++)
        named += profile->stacks[i].stack->sites[0]->function->has_symbol ? profile->stacks[i].count : 0;
    ck_assert_uint_eq(profile->count, so_far->n_events);
    ck_assert_uint_eq(named, MAX(n_named - 1, 0));
}

/* Returns how many snapshots it took. The first address never gets a name. */
static int follow_generated_code(int delay)
{
    g_autofree TlSyntheticEvent *events = g_new(TlSyntheticEvent, N_SAMPLES);
    for (int i = 0; i < N_SAMPLES; i++)
        events[i] = (TlSyntheticEvent){(int64_t)10 * i, tl_track_key(TL_TRACK_NAMED, 0), "sample", i, 0};
    Naming naming = {delay, NULL, 0};
    n_decoded = 0;
    tl_synthetic_follow(
        &(TlSynthetic){events, N_SAMPLES, .sampling = TL_SAMPLES_CPU_TIME, .amend = add_generated_frame}, 1,
        0, count_named, &naming);
    g_ptr_array_unref(naming.seals);
    return naming.n_snapshots;
}

START_TEST(test_a_sample_is_read_once)
{
    int n_snapshots = follow_generated_code(0);
    ck_assert_int_gt(n_snapshots, 10);
    /* Each snapshot reads its last sample again, and asks about the first. */
    ck_assert_int_le(n_decoded, N_SAMPLES + 2 * n_snapshots);
}
END_TEST

START_TEST(test_a_sealed_sample_gets_a_late_name)
{
    follow_generated_code(300);
}
END_TEST

TL_TEST_MAIN("sealing", test_they_equal_fresh_ones, test_so_they_do_for_real_recordings,
             test_so_do_silences_of_all_tracks, test_a_sample_is_read_once,
             test_a_sealed_sample_gets_a_late_name)
