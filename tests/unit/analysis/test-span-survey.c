#include "analysis/highlights/span-survey.h"
#include "support/suite.h"
#include "support/synthetic.h"

#define N_NAMES 3

typedef struct {
    GMutex lock;
    const TlSpans *spans;
    uint64_t counts[N_NAMES];
    int64_t longest[N_NAMES], self[N_NAMES];
} Sums;

static size_t number_of(const char *name)
{
    return (size_t)(name[0] - 'a');
}

static void add_span(const TlSpanVisit *visit, unsigned worker G_GNUC_UNUSED, void *data)
{
    Sums *sums = data;
    size_t number = number_of(tl_spans_name(sums->spans, visit->span.interval.label));
    g_mutex_lock(&sums->lock);
    sums->counts[number]++;
    sums->longest[number] = MAX(sums->longest[number], visit->duration);
    sums->self[number] += visit->self;
    g_mutex_unlock(&sums->lock);
}

/* Calls that nest, of which a few never return. */
static TlTimeline *random_calls(GRand *random, size_t count, int n_tracks)
{
    static const char *const names[N_NAMES][2] = {
        {"a-call", "a-return"}, {"b-call", "b-return"}, {"c-call", "c-return"}};
    g_autofree TlSyntheticEvent *events = g_new(TlSyntheticEvent, count);
    g_autofree int *depths = g_new0(int, (size_t)n_tracks);
    int64_t time = 0;
    for (size_t i = 0; i < count; i++) {
        int track = g_rand_int_range(random, 0, n_tracks);
        int *depth = &depths[track];
        bool returns = *depth == N_NAMES || (*depth > 0 && g_rand_int_range(random, 0, 4) > 0);
        *depth -= returns && *depth > 1 && g_rand_int_range(random, 0, 50) == 0;
        time += g_rand_int_range(random, 0, 9);
        events[i] = (TlSyntheticEvent){time, tl_track_key(TL_TRACK_NAMED, (uint64_t)track),
                                       .name = returns ? names[--*depth][1] : names[(*depth)++][0]};
    }
    return tl_synthetic_timeline(&(TlSynthetic){.events = events, .n_events = count});
}

static void check_range(const TlScope *scope, const TlAnalyses *analyses)
{
    g_auto(TlFinder) finder;
    tl_finder_init(&finder, scope, analyses, NULL);
    finder.work = g_array_new(FALSE, FALSE, sizeof(TlWork));
    g_autoptr(GHashTable) groups = tl_survey_spans(&finder);
    Sums sums = {.spans = finder.spans[0]};
    ck_assert(tl_spans_walk(scope, finder.spans, add_span, &sums, NULL, NULL));
    for (guint i = 0; i < finder.work->len; i++) {
        const TlWork *work = &g_array_index(finder.work, TlWork, i);
        sums.self[number_of(tl_spans_name(sums.spans, work->label))] -= work->time;
    }
    ck_assert_uint_eq(finder.n_spans, sums.counts[0] + sums.counts[1] + sums.counts[2]);
    g_autoptr(GList) all = g_hash_table_get_values(groups);
    ck_assert_ptr_nonnull(all);
    for (const GList *link = all; link; link = link->next) {
        const TlSpanGroup *group = link->data;
        size_t number = number_of(group->name);
        ck_assert_uint_eq(group->spread.count, sums.counts[number]);
        ck_assert_int_eq(g_array_index(group->slowest, TlSpanVisit, 0).duration, sums.longest[number]);
        ck_assert_int_eq(sums.self[number], 0);
    }
}

START_TEST(test_it_agrees_with_a_walk)
{
    TlRules rules = tl_rules_new();
    for (uint32_t seed = 0; seed < 6; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(TlTimeline) timeline = random_calls(random, seed == 0 ? 250000 : 4000, (int)seed + 1);
        g_autoptr(TlAnalyses) analyses =
            tl_analyses_build(timeline, &rules, TL_ANALYSE_ALL, NULL, NULL, NULL);
        TlScope scope = tl_scope_whole(timeline);
        for (int i = 0; i < (seed == 0 ? 2 : 30); i++) {
            check_range(&scope, analyses);
            scope.from = g_rand_int_range(random, 0, (int)timeline->end / 3);
            scope.to = timeline->end - g_rand_int_range(random, 0, (int)timeline->end / 2);
        }
    }
    tl_rules_clear(&rules);
}
END_TEST

TL_TEST_MAIN("span-survey", test_it_agrees_with_a_walk)
