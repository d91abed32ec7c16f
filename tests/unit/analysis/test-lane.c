#include "analysis/lanes/flat.h"
#include "analysis/lanes/tally.h"
#include "support/suite.h"

#define N_SEEDS 40
#define WIDTH 200
#define N_LABELS 3

static int64_t random_length(GRand *random, unsigned style)
{
    switch (style % 4) {
    case 0:
        return g_rand_int_range(random, 0, 3);
    case 1:
        return g_rand_int_range(random, 0, 3000);
    case 2:
        return g_rand_int_range(random, 0, 50) == 0 ? g_rand_int_range(random, 0, 900000) : 150;
    default:
        return (int64_t)g_rand_int_range(random, 0, 1000) << g_rand_int_range(random, 0, 32);
    }
}

static GArray *random_intervals(GRand *random, unsigned seed)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(TlInterval));
    int64_t time = seed % 2 ? INT64_C(1790000000000000000) : -5000;
    for (int count = seed % 5 == 0 ? (int)seed : g_rand_int_range(random, 500, 20000); count > 0; count--) {
        TlInterval interval = {.begin = time += random_length(random, seed),
                               .label = (uint32_t)g_rand_int_range(random, 0, TL_LANE_MAX_LABELS),
                               .open = g_rand_boolean(random),
                               .end_tie = g_rand_int_range(random, 0, 90) == 0 ? 255 : 0};
        interval.end = time += random_length(random, seed / 4);
        g_array_append_val(all, interval);
    }
    return all;
}

static const TlLane *build(const GArray *all, TlLanePool *pool)
{
    TlLaneBuilder builder = {0};
    for (guint i = 0; i < all->len; i++)
        tl_lane_builder_add(&builder, pool, g_array_index(all, TlInterval, i));
    return tl_lane_builder_finish(&builder, pool);
}

static bool is_same(const TlInterval *left, const TlInterval *right)
{
    return left->begin == right->begin && left->end == right->end && left->label == right->label &&
           left->open == right->open && left->begin_tie == right->begin_tie &&
           left->end_tie == right->end_tie;
}

static void check_find(const TlLane *lane, const GArray *all, int64_t first, int64_t last)
{
    const TlInterval *longest = NULL;
    for (guint i = 0; i < all->len; i++) {
        const TlInterval *one = &g_array_index(all, TlInterval, i);
        if (one->end >= first && one->begin <= last &&
            (!longest || one->end - one->begin > longest->end - longest->begin))
            longest = one;
    }
    TlInterval found;
    ck_assert(tl_lane_find(lane, first, last, &found) == (longest != NULL));
    ck_assert(!longest || is_same(&found, longest));
}

START_TEST(test_a_lane_gives_back_its_intervals)
{
    for (unsigned seed = 0; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) all = random_intervals(random, seed);
        TlLanePool pool = {0};
        const TlLane *lane = build(all, &pool);
        ck_assert_uint_eq(tl_lane_count(lane), all->len);
        TlInterval at;
        guint count = 0;
        bool same = true;
        for (bool more = tl_lane_seek(lane, INT64_MIN, &at); more; more = tl_lane_next(lane, &at))
            same &= is_same(&at, &g_array_index(all, TlInterval, count++));
        ck_assert_uint_eq(count, all->len);
        for (bool more = count > 0; more; more = tl_lane_previous(lane, &at))
            same &= is_same(&at, &g_array_index(all, TlInterval, --count));
        ck_assert(same && count == 0);
        for (int i = 0; i < 20 && all->len > 0; i++) {
            int64_t first =
                g_array_index(all, TlInterval, g_rand_int_range(random, 0, (int)all->len)).end + i % 2;
            check_find(lane, all, first, first + random_length(random, seed) * i * i);
        }
        tl_lane_pool_clear(&pool);
    }
}
END_TEST

typedef struct {
    bool touched[WIDTH], near[WIDTH];
    double count, cover, longest;
    size_t n_boxes;
    const TlInterval *boxes[WIDTH + 2];
} Picture;

static void draw_naively(const GArray *all, const TlColumnScale *scale, Picture *picture)
{
    for (guint i = 0; i < all->len; i++) {
        const TlInterval *one = &g_array_index(all, TlInterval, i);
        if (one->end < scale->first || one->begin > scale->last)
            continue;
        if ((double)(one->end - one->begin) * scale->columns_per_ns >= TL_LANE_BOX_COLUMNS) {
            picture->boxes[picture->n_boxes++] = one;
            continue;
        }
        double left = (double)(MAX(one->begin, scale->first) - scale->first) * scale->columns_per_ns;
        double right = (double)(MIN(one->end, scale->last) - scale->first) * scale->columns_per_ns;
        for (int column = (int)left; column <= (int)right; column++)
            picture->touched[column] = true;
        for (int column = (int)MAX(left - 0.5, 0); column <= MIN((int)(right + 0.5), WIDTH - 1); column++)
            picture->near[column] = true;
        picture->count++;
        picture->cover += right - left;
        picture->longest = MAX(picture->longest, (double)(one->end - one->begin));
    }
}

static void check_query(const TlLane *lane, const GArray *all, int64_t first, int64_t length)
{
    TlColumnScale scale = {first, first + length - 1, 0, WIDTH / (double)length, WIDTH};
    Picture wanted = {0};
    draw_naively(all, &scale, &wanted);
    TlLaneColumn columns[WIDTH + 2] = {0};
    TlInterval boxes[WIDTH + 2];
    ck_assert_uint_eq(tl_lane_query(lane, &scale, columns, boxes), wanted.n_boxes);
    bool right = true;
    for (size_t i = 0; i < wanted.n_boxes; i++)
        right &= is_same(&boxes[i], wanted.boxes[i]);
    Picture sum = {0};
    for (int column = 0; column < WIDTH; column++) {
        right &= columns[column].count > 0 ? wanted.near[column] : !wanted.touched[column];
        sum.count += columns[column].count;
        sum.cover += columns[column].cover;
        sum.longest = MAX(sum.longest, columns[column].longest);
    }
    ck_assert(right);
    ck_assert(sum.count >= wanted.count * 0.999 && sum.count <= wanted.count * 1.001 + 3 * WIDTH);
    ck_assert_double_eq_tol(sum.cover, wanted.cover, 0.01);
    ck_assert((float)sum.longest == (float)wanted.longest);
}

START_TEST(test_the_query_agrees_with_naive_drawing)
{
    for (unsigned seed = 1; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) all = random_intervals(random, seed);
        TlLanePool pool = {0};
        const TlLane *lane = build(all, &pool);
        int64_t whole =
            g_array_index(all, TlInterval, all->len - 1).end - g_array_index(all, TlInterval, 0).begin;
        for (int64_t length = whole * 4; length > 0; length = length * 2 / 3) {
            int64_t middle = g_array_index(all, TlInterval, g_rand_int_range(random, 0, (int)all->len)).begin;
            check_query(lane, all, middle - length / 2, length);
        }
        tl_lane_pool_clear(&pool);
    }
}
END_TEST

/* Only narrow intervals count with `narrow`, and then all under label 0. */
static void share_naively(const GArray *all, const TlColumnScale *scale, bool narrow,
                          double shares[WIDTH][N_LABELS])
{
    for (guint i = 0; i < all->len; i++) {
        const TlInterval *one = &g_array_index(all, TlInterval, i);
        double left = MAX((double)(one->begin - scale->first) * scale->columns_per_ns, 0);
        double right = MIN((double)(one->end - scale->first) * scale->columns_per_ns, WIDTH);
        if (left >= right ||
            (narrow && (double)(one->end - one->begin) * scale->columns_per_ns >= TL_LANE_BOX_COLUMNS))
            continue;
        for (int column = (int)left; column < right; column++)
            shares[column][narrow ? 0 : one->label] += MIN(right, column + 1) - MAX(left, column);
    }
}

static void check_shares(const TlLaneTally *tally, const GArray *all, int64_t first, int64_t length)
{
    TlColumnScale scale = {first, first + length - 1, 0, WIDTH / (double)length, WIDTH};
    double wanted[WIDTH][N_LABELS] = {0};
    double found[WIDTH * N_LABELS] = {0};
    share_naively(all, &scale, false, wanted);
    tl_lane_tally_query(tally, &scale, found);
    double whole[N_LABELS] = {0};
    tl_lane_tally_shares(tally, first, first + length, whole);
    double times[N_LABELS] = {0};
    tl_lane_tally_sum(tally, first, first + length, times);
    for (int label = 0; label < N_LABELS; label++) {
        double sum = 0;
        double drift = 0;
        double worst = 0;
        for (int column = 0; column < WIDTH; column++) {
            sum += wanted[column][label];
            drift += found[column * N_LABELS + label] - wanted[column][label];
            worst = MAX(worst, ABS(drift));
        }
        ck_assert_double_le(worst, 1.0 / 16 + 1e-6);
        ck_assert_double_eq_tol(drift, 0, 1e-6);
        ck_assert_double_eq_tol(whole[label], sum / WIDTH, 1e-9);
        ck_assert_double_eq_tol(times[label] / (double)length, sum / WIDTH, 1e-9);
    }
}

/* The cover is the height of the ink, so it has to be right column by column. */
static void check_cover(const TlLane *lane, const GArray *all, int64_t first, int64_t length)
{
    TlColumnScale scale = {first, first + length - 1, 0, WIDTH / (double)length, WIDTH};
    double wanted[WIDTH][N_LABELS] = {0};
    share_naively(all, &scale, true, wanted);
    TlLaneColumn columns[WIDTH + 2] = {0};
    TlInterval boxes[WIDTH + 2];
    tl_lane_query(lane, &scale, columns, boxes);
    double error = 0;
    double worst = 0;
    for (int column = 0; column < WIDTH; column++) {
        error += ABS(columns[column].cover - wanted[column][0]);
        worst = MAX(worst, ABS(columns[column].cover - wanted[column][0]));
    }
    ck_assert_double_le(error / WIDTH, 0.06);
    ck_assert_double_le(worst, 0.4);
}

START_TEST(test_each_column_has_its_share_of_time)
{
    for (unsigned seed = 1; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) all = random_intervals(random, seed);
        for (guint i = 0; i < all->len; i++)
            g_array_index(all, TlInterval, i).label %= N_LABELS;
        TlLanePool pool = {0};
        TlLaneTally tally = tl_lane_tally_new(build(all, &pool), N_LABELS, &pool);
        int64_t whole =
            g_array_index(all, TlInterval, all->len - 1).end - g_array_index(all, TlInterval, 0).begin;
        for (int64_t length = whole * 64; length > 0; length /= 3) {
            int64_t middle = g_array_index(all, TlInterval, g_rand_int_range(random, 0, (int)all->len)).begin;
            check_shares(&tally, all, middle - length / 2, length);
            if (length >= (int64_t)WIDTH * 32)
                check_cover(tally.lane, all, middle - length / 2, length);
        }
        tl_lane_pool_clear(&pool);
    }
}
END_TEST

typedef struct {
    uint8_t *bytes;
    const uint8_t *sound;
    size_t size;
    unsigned n_repairs;
} Flat;

static void repair(void *data)
{
    Flat *flat = data;
    memcpy(flat->bytes, flat->sound, flat->size);
    flat->n_repairs++;
}

static void read_somehow(const TlLane *lane, const GArray *all, GRand *random)
{
    int64_t time = g_array_index(all, TlInterval, g_rand_int_range(random, 0, (int)all->len)).begin;
    int64_t whole =
        g_array_index(all, TlInterval, all->len - 1).end - g_array_index(all, TlInterval, 0).begin;
    int64_t length = (whole * 4 >> g_rand_int_range(random, 0, 8)) + 1;
    if (g_rand_boolean(random))
        check_query(lane, all, time - length / 2, length);
    else
        check_find(lane, all, time, time + length);
}

START_TEST(test_a_flat_lane_reads_the_same_wherever_it_is_damaged)
{
    unsigned n_repairs = 0;
    for (unsigned seed = 1; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) all = random_intervals(random, seed);
        TlLanePool pool = {0};
        const TlLane *built = build(all, &pool);
        uint64_t middle = built->n_leaves / 3;
        TlLanePart first = {built, 0, middle, tl_lane_summary_size(built->n_leaves)};
        TlLanePart second = {built, middle, built->n_leaves, first.offset + tl_lane_part_size(&first)};
        size_t size = second.offset + tl_lane_part_size(&second);
        g_autofree uint8_t *sound = g_malloc0(size);
        tl_lane_flatten(&first, sound);
        tl_lane_flatten(&second, sound);
        g_autofree uint64_t *sums = tl_blocks_sum_up((TlBytes){sound, size});
        for (int trial = 0; trial < 20; trial++) {
            Flat flat = {g_memdup2(sound, size), sound, size, 0};
            size_t start = (size_t)g_rand_int_range(random, 0, (int)size) >> trial % 5;
            memset(flat.bytes + start, 0x7f, MIN(size - start, 3000));
            TlCheckedBlocks blocks;
            tl_checked_blocks_init(&blocks, (TlBytes){flat.bytes, size}, sums, repair, &flat);
            TlLane lane;
            ck_assert(tl_lane_from_flat(&lane, blocks.bytes, built->n_leaves, built->count, &blocks));
            read_somehow(&lane, all, random);
            n_repairs += flat.n_repairs;
            tl_checked_blocks_clear(&blocks);
            g_free(flat.bytes);
        }
        tl_lane_pool_clear(&pool);
    }
    ck_assert_uint_gt(n_repairs, 100);
}
END_TEST

static void check_all(const TlLane *lane, const GArray *all)
{
    TlInterval at;
    guint count = 0;
    bool same = tl_lane_count(lane) == all->len;
    for (bool more = tl_lane_seek(lane, INT64_MIN, &at); more && same; more = tl_lane_next(lane, &at))
        same = is_same(&at, &g_array_index(all, TlInterval, count++));
    ck_assert(same && count == all->len);
}

static void check_tally(const TlLaneTally *tally, const GArray *all)
{
    int64_t from = g_array_index(all, TlInterval, 0).begin - 1;
    int64_t to = g_array_index(all, TlInterval, all->len - 1).end + 2;
    double expected = 0;
    for (const TlInterval *one = (TlInterval *)all->data; one < (TlInterval *)all->data + all->len; one++)
        expected += (double)(one->end - one->begin) * one->label / (double)(to - from);
    double share = 0;
    tl_lane_tally_shares(tally, from, to, &share);
    ck_assert_double_eq_tol(share, expected, expected * 1e-6 + 1e-9);
}

START_TEST(test_a_lane_carries_on_from_any_start_of_an_earlier_one)
{
    for (unsigned seed = 1; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) source = random_intervals(random, seed);
        g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(TlInterval));
        TlLanePool pool = {.grows = seed % 7 != 0};
        TlLaneTally tally = tl_lane_tally_new(build(all, &pool), TL_TALLY_AMOUNTS, &pool);
        for (guint taken = 0; taken < source->len;) {
            g_autoptr(GArray) before = g_array_copy(all);
            g_array_set_size(all, all->len -
                                      (guint)(g_rand_int_range(random, 0, (int)all->len + 1) >> taken % 12));
            TlLanePool next = {.grows = pool.grows};
            TlLaneBuilder builder;
            tl_lane_builder_resume(&builder, &next, tally.lane, all->len);
            for (int left = 1 << g_rand_int_range(random, 0, 13); left > 0 && taken < source->len; left--) {
                g_array_append_val(all, g_array_index(source, TlInterval, taken));
                tl_lane_builder_add(&builder, &next, g_array_index(source, TlInterval, taken++));
            }
            TlLaneTally grown = tl_lane_tally_resume(tl_lane_builder_finish(&builder, &next), &tally, &next);
            check_all(tally.lane, before);
            tl_lane_pool_clear(&pool);
            pool.grows = next.grows;
            tally = tl_lane_tally_resume(tl_lane_share(grown.lane, &pool), &grown, &pool);
            tl_lane_pool_clear(&next);
            check_all(tally.lane, all);
            check_tally(&tally, all);
            read_somehow(tally.lane, all, random);
        }
        tl_lane_pool_clear(&pool);
    }
}
END_TEST

START_TEST(test_an_interval_may_last_for_all_time)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(TlInterval));
    const TlInterval intervals[] = {{INT64_MIN, INT64_MIN, .label = 1},
                                    {INT64_MIN, INT64_MAX, .label = 2},
                                    {INT64_MAX, INT64_MAX, .label = 3}};
    g_array_append_vals(all, intervals, G_N_ELEMENTS(intervals));
    TlLanePool pool = {0};
    TlLaneColumn columns[WIDTH + 2] = {0};
    TlInterval boxes[WIDTH + 2];
    ck_assert_uint_eq(
        tl_lane_query(build(all, &pool), &(TlColumnScale){0, WIDTH - 1, 0, 1, WIDTH}, columns, boxes), 1);
    ck_assert(is_same(&boxes[0], &intervals[1]));
    tl_lane_pool_clear(&pool);
}
END_TEST

TL_TEST_MAIN("lane", test_a_lane_gives_back_its_intervals, test_the_query_agrees_with_naive_drawing,
             test_each_column_has_its_share_of_time, test_a_flat_lane_reads_the_same_wherever_it_is_damaged,
             test_a_lane_carries_on_from_any_start_of_an_earlier_one, test_an_interval_may_last_for_all_time)
