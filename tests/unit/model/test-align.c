#include "model/align.h"
#include "support/suite.h"

#define N_TRACES 3

static const TlGrouping one_track = {.n_tracks = 1};

static TlTrace stretch(int64_t begin, int64_t end, int64_t wall_clock_offset)
{
    return (TlTrace){.begin = begin,
                     .end = end,
                     .timed = true,
                     .has_wall_clock = wall_clock_offset != 0,
                     .wall_clock_offset = wall_clock_offset,
                     .grouping = (TlGrouping *)&one_track};
}

static void assert_aligned(TlTrace *traces, TlAlignRequest request, const char *expected)
{
    TlLayer layers[N_TRACES] = {{.trace = &traces[0]}, {.trace = &traces[1]}, {.trace = &traces[2]}};
    TlAlignment alignment = tl_align_layers(layers, N_TRACES, request);
    g_autofree char *found =
        g_strdup_printf("%s %d %d %d", tl_alignment_name(alignment), (int)layers[0].shift,
                        (int)layers[1].shift, (int)layers[2].shift);
    ck_assert_str_eq(found, expected);
}

START_TEST(test_wall_clock_only_where_all_have_one)
{
    TlTrace traces[] = {stretch(10, 20, 1000), stretch(15, 30, 1500), stretch(0, 12, 900)};
    assert_aligned(traces, TL_ALIGN_AUTO, "wall_clock 0 500 -100");
    assert_aligned(traces, TL_ALIGN_CLOCK, "wall_clock 0 500 -100");
    assert_aligned(traces, TL_ALIGN_START, "starts 0 -5 10");
    traces[2].has_wall_clock = false;
    assert_aligned(traces, TL_ALIGN_AUTO, "own_clocks 0 0 0");
    traces[2].timed = false;
    assert_aligned(traces, TL_ALIGN_CLOCK, "starts 0 -5 10");
}
END_TEST

START_TEST(test_a_gap_parts_the_clocks)
{
    TlTrace traces[] = {stretch(10, 20, 0), stretch(40, 50, 0), stretch(20, 40, 0)};
    assert_aligned(traces, TL_ALIGN_AUTO, "own_clocks 0 0 0");
    traces[2].end = 39;
    assert_aligned(traces, TL_ALIGN_AUTO, "starts 0 -30 -10");
    assert_aligned(traces, TL_ALIGN_CLOCK, "own_clocks 0 0 0");
}
END_TEST

START_TEST(test_an_empty_trace_makes_no_gap)
{
    TlGrouping no_tracks = {0};
    TlTrace traces[] = {stretch(10, 20, 0), stretch(15, 50, 0), {.timed = true, .grouping = &no_tracks}};
    assert_aligned(traces, TL_ALIGN_AUTO, "own_clocks 0 0 0");
}
END_TEST

TL_TEST_MAIN("align", test_wall_clock_only_where_all_have_one, test_a_gap_parts_the_clocks,
             test_an_empty_trace_makes_no_gap)
