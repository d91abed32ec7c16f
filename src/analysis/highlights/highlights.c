#include "analysis/highlights/finder.h"

TlHighlights *tl_highlights_find(const TlScope *scope, const TlAnalyses *analyses, TlProgress *progress,
                                 GError **error)
{
    return tl_highlights_carry_on(scope, analyses, NULL, progress, error);
}

TlHighlights *tl_highlights_carry_on(const TlScope *scope, const TlAnalyses *analyses, TlGrowth *growth,
                                     TlProgress *progress, GError **error)
{
    g_auto(TlFinder) finder;
    tl_finder_init(&finder, scope, analyses, progress);
    finder.growth = growth;
    if (!tl_find_cpu_users(&finder))
        finder.work = g_array_new(FALSE, FALSE, sizeof(TlWork));
    tl_find_slow_spans(&finder);
    tl_find_latencies(&finder);
    tl_find_silences(&finder);
    tl_find_joint_silences(&finder);
    tl_find_bursts(&finder);
    tl_find_losses(&finder);
    tl_find_functions(&finder);
    if (finder.work)
        tl_find_busy(&finder);
    if (!tl_progress_check(progress, error))
        return NULL;
    TlHighlights *highlights = g_new(TlHighlights, 1);
    *highlights = (TlHighlights){.rows = g_ptr_array_new(), .found = g_ptr_array_ref(finder.found)};
    tl_highlights_rank(&finder, highlights);
    return highlights;
}

void tl_highlights_free(TlHighlights *highlights)
{
    g_ptr_array_unref(highlights->rows);
    g_ptr_array_unref(highlights->found);
    g_free(highlights);
}

const char *tl_highlight_kind_name(TlHighlightKind kind)
{
    static const char *const names[TL_N_HIGHLIGHT_KINDS] = {
        "latency", "slow-span", "silence", "burst", "loss", "function", "symbols", "cpu", "busy"};
    return names[kind];
}
