/* Charts of stacks beside a slow twin that lists every sample's frames and adds up every nanosecond. */
#include "analysis/stacks/columns.h"
#include "support/suite.h"

#include <math.h>

#define N_SEEDS 60
#define N_STACKS 12
#define MOST_DEPTH 9
#define STRIDE (MOST_DEPTH + 1)
#define N_FUNCTIONS 4
#define ROOT 10
#define WIDTH 40

typedef struct {
    uint32_t frames[N_STACKS * STRIDE];
    TlChartSample samples[1500];
    bool joins[1500];
    uint32_t count;
    uint32_t n_shared; /* by the stacks that begin with ROOT, which all but the last do */
    TlStackChart *chart;
} Case;

static void make_stacks(Case *made, GRand *random)
{
    made->n_shared = (uint32_t)g_rand_int_range(random, 1, 4);
    for (size_t i = 0; i < N_STACKS; i++) {
        uint32_t *stack = made->frames + i * STRIDE;
        /* The first has only the shared frames, so that no more are. */
        stack[0] = i == 0 ? made->n_shared : (uint32_t)g_rand_int_range(random, (int)made->n_shared, STRIDE);
        for (uint32_t at = 0; at < stack[0]; at++)
            stack[at + 1] = at < made->n_shared && i + 1 < N_STACKS
                                ? ROOT + at
                                : (uint32_t)g_rand_int_range(random, 0, N_FUNCTIONS);
    }
}

static Case *make_case(uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Case *made = g_new0(Case, 1);
    make_stacks(made, random);
    made->count = (uint32_t)g_rand_int_range(random, 30, G_N_ELEMENTS(made->samples));
    int64_t time = -3000;
    uint32_t stack = 0;
    for (uint32_t i = 0; i < made->count; i++) {
        uint32_t length = (uint32_t)g_rand_int_range(random, 1, 30);
        made->joins[i] = g_rand_int_range(random, 0, 10) > 0;
        time += length + (made->joins[i] ? 0 : g_rand_int_range(random, 0, 300));
        if (i > made->count / 2 || (i > 0 && i % 2 == 0))
            stack = (uint32_t)g_rand_int_range(random, 0, i > made->count / 2 ? N_STACKS : N_STACKS - 1);
        made->samples[i] = (TlChartSample){time, length, stack * STRIDE};
    }
    /* Each chart keeps some samples of the one before, whose others turn out to be wrong. */
    for (uint32_t n_right = 0, n_kept = 0; n_right < made->count; n_kept = n_right) {
        n_right += seed % 2 ? made->count : (uint32_t)g_rand_int_range(random, 1, 90);
        n_right = MIN(n_right, made->count);
        uint32_t count = n_right < made->count ? n_right + seed % 5 : n_right;
        g_autoptr(TlStackChart) earlier = made->chart;
        TlStackChart *chart = made->chart =
            tl_stack_chart_begin(earlier, n_kept, count - n_kept, made->frames);
        for (; chart->n_samples < count; chart->n_samples++) {
            uint32_t model =
                chart->n_samples < n_right ? chart->n_samples : made->count - 1 - chart->n_samples % 9;
            chart->samples[chart->n_samples] = made->samples[model];
            chart->joins[chart->n_samples] = made->joins[model];
        }
        ck_assert(tl_stack_chart_finish(chart));
    }
    return made;
}

static void free_case(Case *made)
{
    tl_stack_chart_free(made->chart);
    g_free(made);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Case, free_case)

/* How many of a sample's frames a row and those above it stand for. 0 if the sample is not in the row. */
static uint32_t frames_down_to(const Case *made, uint32_t sample, uint32_t row)
{
    const uint32_t *stack = made->frames + made->samples[sample].stack;
    uint32_t count = row + (stack[1] == ROOT ? made->n_shared : 1);
    return count <= stack[0] ? count : 0;
}

static bool continues(const Case *made, uint32_t sample, uint32_t row)
{
    uint32_t count = frames_down_to(made, sample, row);
    return made->joins[sample] && count == frames_down_to(made, sample - 1, row) &&
           memcmp(made->frames + made->samples[sample].stack + 1,
                  made->frames + made->samples[sample - 1].stack + 1, count * sizeof(uint32_t)) == 0;
}

static GArray *slow_boxes(const Case *made, uint32_t row)
{
    GArray *boxes = g_array_new(FALSE, FALSE, sizeof(TlInterval));
    for (uint32_t i = 0; i < made->count; i++) {
        const TlChartSample *sample = &made->samples[i];
        uint32_t count = frames_down_to(made, i, row);
        TlInterval box = {sample->time - sample->length, sample->time, i,
                          .label = made->frames[sample->stack + count]};
        if (count > 0 && i > 0 && continues(made, i, row))
            g_array_index(boxes, TlInterval, boxes->len - 1).end = sample->time;
        else if (count > 0)
            g_array_append_val(boxes, box);
    }
    return boxes;
}

static void assert_same_box(const TlInterval *found, const TlInterval *expected)
{
    ck_assert(found->begin == expected->begin && found->end == expected->end &&
              found->position == expected->position && found->label == expected->label);
}

static void check_boxes(const Case *made, uint32_t row)
{
    g_autoptr(GArray) boxes = slow_boxes(made, row);
    for (guint i = 0; i < boxes->len; i++) {
        const TlInterval *expected = &g_array_index(boxes, TlInterval, i);
        TlInterval box = {0};
        ck_assert(tl_stack_chart_find(made->chart, row, expected->end - 1, expected->end - 1, &box));
        assert_same_box(&box, expected);
        for (int way = -1; way <= 1; way += 2) {
            box = *expected;
            bool exists = i + (guint)way < boxes->len;
            ck_assert(tl_stack_chart_step(made->chart, row, way > 0, &box) == exists);
            assert_same_box(&box, exists ? expected + way : expected);
        }
    }
}

START_TEST(test_boxes)
{
    for (uint32_t seed = 0; seed < N_SEEDS / 4; seed++) {
        g_autoptr(Case) made = make_case(seed);
        ck_assert_uint_eq(made->chart->n_folded, made->n_shared - 1);
        for (uint32_t row = 0; row < made->chart->n_rows; row++)
            check_boxes(made, row);
    }
}
END_TEST

static TlColumnScale scale_of(int64_t first, int64_t span)
{
    return (TlColumnScale){first, first + span - 1, 0, (double)WIDTH / (double)span, WIDTH};
}

static double slow_cover(const Case *made, uint32_t row, int64_t from, int64_t to)
{
    int64_t covered = 0;
    for (uint32_t i = 0; i < made->count; i++) {
        const TlChartSample *sample = &made->samples[i];
        if (frames_down_to(made, i, row) > 0)
            covered += MAX(MIN(sample->time, to) - MAX(sample->time - sample->length, from), 0);
    }
    return (double)covered / (double)(to - from);
}

START_TEST(test_ink_is_exact_at_every_zoom)
{
    for (uint32_t seed = 0; seed < N_SEEDS; seed++) {
        g_autoptr(Case) made = make_case(seed);
        int64_t span = (int64_t)7 << seed % 15;
        TlColumnScale scale = scale_of(made->samples[made->count / 2].time - span / 2, span);
        g_autofree TlChartColumn *columns = tl_chart_columns_new(made->chart, &scale);
        for (uint32_t row = 0; row < made->chart->n_rows; row++) {
            float covers[WIDTH];
            tl_chart_columns_cover(made->chart, columns, WIDTH, row, covers);
            for (int x = 0; x < WIDTH; x++) {
                int64_t begin = columns[x].begin;
                ck_assert(fabs(tl_position_of(&scale, begin) - x) <= 0.51 + scale.columns_per_ns);
                ck_assert_double_eq_tol(
                    covers[x], slow_cover(made, row, begin, MAX(columns[x + 1].begin, begin + 1)), 1e-5);
            }
        }
    }
}
END_TEST

START_TEST(test_panning_only_moves_the_columns)
{
    g_autoptr(Case) made = make_case(3);
    TlColumnScale scale = scale_of(-2000, 9001);
    g_autofree TlChartColumn *before = tl_chart_columns_new(made->chart, &scale);
    for (int64_t distance = 1; distance < 2000; distance += 37) {
        scale = scale_of(-2000 + distance, 9001);
        g_autofree TlChartColumn *after = tl_chart_columns_new(made->chart, &scale);
        int moved = 0;
        while (moved < WIDTH && before[moved].begin != after[0].begin)
            moved++;
        ck_assert_int_lt(moved, WIDTH / 2);
        for (int x = 0; x + moved < WIDTH; x++) {
            ck_assert_int_eq(after[x].begin, before[x + moved].begin);
            for (int i = 0; i < TL_N_PROBES; i++)
                ck_assert_ptr_eq(after[x].probes[i].functions, before[x + moved].probes[i].functions);
        }
    }
}
END_TEST

static bool holds(const Case *made, uint32_t sample, uint32_t function)
{
    const uint32_t *stack = made->frames + made->samples[sample].stack;
    bool found = false;
    for (uint32_t at = 1; at <= stack[0]; at++)
        found |= stack[at] == function;
    return found;
}

START_TEST(test_the_samples_of_a_function)
{
    for (uint32_t seed = 0; seed < N_SEEDS; seed++) {
        g_autoptr(Case) made = make_case(seed);
        uint32_t function = seed % 3 ? seed % N_FUNCTIONS : ROOT + 1;
        g_autoptr(GArray) found = tl_stack_chart_samples_in(made->chart, function);
        TlColumnScale scale = scale_of(-2500, (int64_t)100 << seed % 10);
        int32_t counts[WIDTH] = {0};
        tl_chart_count_samples(made->chart, found, &scale, counts);
        guint n_expected = 0;
        for (uint32_t i = 0; i < made->count; i++) {
            if (!holds(made, i, function))
                continue;
            ck_assert(n_expected < found->len && g_array_index(found, uint32_t, n_expected++) == i);
            if (made->samples[i].time >= scale.first && made->samples[i].time <= scale.last)
                counts[tl_column_of(&scale, made->samples[i].time)]--;
        }
        ck_assert_uint_eq(found->len, n_expected);
        for (int x = 0; x < WIDTH; x++)
            ck_assert_int_eq(counts[x], 0);
    }
}
END_TEST

TL_TEST_MAIN("stack-chart", test_boxes, test_ink_is_exact_at_every_zoom, test_panning_only_moves_the_columns,
             test_the_samples_of_a_function)
