/* Spans that are far slower than others of their name. */
#include "analysis/highlights/span-survey.h"

#include <math.h>

static bool is_expected(const TlFinder *finder, const TlSpanGroup *kind, const TlSpanVisit *visit,
                        const TlDoing *doing)
{
    TlEntry begin = tl_spans_events(finder->spans[visit->trace_id], &visit->span).begin;
    const TlMeaning *meaning = &finder->traces[visit->trace_id].meanings[begin.type];
    bool is_call = meaning->role != TL_ROLE_NONE && meaning->kind == TL_SPAN_SYSCALL;
    bool may_wait = kind->sense == TL_NAME_READS || (is_call && kind->sense != TL_NAME_WRITES);
    return meaning->is_state_dump || (may_wait && doing->main_state == TL_STATE_SLEEPING) ||
           (doing->span && tl_name_sense(doing->span) == TL_NAME_IDLES);
}

static bool report_span(TlFinder *finder, const TlSpanGroup *kind, const TlNorm *norm,
                        const TlSpanVisit *visit)
{
    const TlInterval *span = &visit->span.interval;
    TlTrackPart part = {.trace_id = visit->trace_id, .track = visit->span.track};
    bool nests = tl_spans_lane_nests(finder->spans[part.trace_id], part.track, visit->span.depth);
    TlDoing doing = nests ? tl_doing(finder, &part, visit->span.depth + 1, span->begin, span->end)
                          : (TlDoing){.main_state = -1};
    if (!finder->traces[part.trace_id].aligned->trace->timed || is_expected(finder, kind, visit, &doing))
        return false;
    TlHighlight *found = tl_finder_add(
        finder, TL_HIGHLIGHT_SLOW_SPAN, tl_finder_score_delay(finder, visit->duration, norm->high),
        _("%s took %s on %s, against a median of about %s."), tl_say_name(finder, kind->name),
        tl_say_duration(finder, visit->duration), tl_say_track(finder, part.trace_id, part.track),
        tl_say_rough_duration(finder, norm->median));
    tl_doing_append(&doing, finder, found);
    tl_finder_place(finder, found, &part, span->begin, span->end);
    found->place.kind = TL_PLACE_SPAN;
    found->place.depth = visit->span.depth;
    return true;
}

static void report_kind(TlFinder *finder, const TlSpanGroup *kind)
{
    TlNorm norm = tl_spread_norm(&kind->spread, finder->n_spans);
    double limit = fmin(norm.limit, tl_spread_gap(&kind->spread));
    double weight = 1;
    for (guint i = 0; i < kind->slowest->len && kind->sense < TL_NAME_WAITS; i++) {
        const TlSpanVisit *visit = &g_array_index(kind->slowest, TlSpanVisit, i);
        if ((double)visit->duration <= limit || !tl_finder_delay_matters(finder, visit->duration))
            return;
        if (!report_span(finder, kind, &norm, visit))
            continue;
        /* More of one name say less than the first. */
        ((TlHighlight *)finder->found->pdata[finder->found->len - 1])->score *= weight;
        weight /= 4;
    }
}

void tl_find_slow_spans(TlFinder *finder)
{
    g_autoptr(GHashTable) kinds = tl_survey_spans(finder);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, kinds);
    for (void *kind; g_hash_table_iter_next(&iterator, NULL, &kind);)
        report_kind(finder, kind);
}
