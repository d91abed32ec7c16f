#include "analysis/filter/plan.h"

#include "analysis/filter/match.h"
#include "model/decoder.h"
#include "model/index/partial.h"

#include <string.h>

static TlVerdict judge_text(TlMatcher *matcher, const TlTerm *term, const char *text)
{
    if (tl_matcher_test_text(matcher, term, text, strlen(text)))
        return TL_VERDICT_KEEP;
    return term->key == TL_KEY_NONE ? TL_VERDICT_ASK : TL_VERDICT_DROP;
}

/* A renamed track answers to all its names, so renaming breaks no filter. For != all must differ. */
static TlVerdict judge_track(TlMatcher *matcher, const TlTerm *term, const TlAlignedTrace *aligned,
                             const TlTrack *track)
{
    const char *title = tl_titles_of_track(aligned->titles, track);
    TlVerdict decisive = term->accepts & TL_ORDER_NONE ? TL_VERDICT_DROP : TL_VERDICT_KEEP;
    if ((title && judge_text(matcher, term, title) == decisive) ||
        (track->long_label && judge_text(matcher, term, track->long_label) == decisive))
        return decisive;
    return judge_text(matcher, term, track->label);
}

static TlSieve *new_sieve(const TlTerm *term, const TlAlignedTrace *aligned)
{
    /* A span is judged by its events even if their types are hidden. */
    const TlIndex *index = aligned->grouping->index;
    if (term->key == TL_KEY_NONE && !term->pattern)
        return tl_sieve_new(aligned->trace, index, term->text, false);
    bool is_literal =
        term->key == TL_KEY_LABEL && term->pattern && !strpbrk(term->pattern, "\\^$.[]|()?*+{}");
    return is_literal ? tl_sieve_new(aligned->trace, index, term->pattern, true) : NULL;
}

static TlVerdict judge_type(TlMatcher *matcher, const TlTerm *term, const TlSieve *sieve,
                            const TlTrace *trace, size_t type)
{
    if (type >= TL_MAX_NAMED_TYPES)
        return TL_VERDICT_ASK;
    TlVerdict verdict =
        term->key == TL_KEY_LABEL ? TL_VERDICT_ASK : judge_text(matcher, term, trace->types[type].name);
    return verdict == TL_VERDICT_ASK && sieve ? tl_sieve_type_verdict(sieve, (uint16_t)type) : verdict;
}

static uint8_t *judge_term(TlMatcher *matcher, const TlTerm *term, const TlSieve *sieve,
                           const TlAlignedTrace *aligned)
{
    uint8_t *verdicts = NULL;
    if (term->key == TL_KEY_TRACK) {
        verdicts = g_malloc(aligned->grouping->n_tracks);
        for (size_t track = 0; track < aligned->grouping->n_tracks; track++)
            verdicts[track] = judge_track(matcher, term, aligned, &aligned->grouping->tracks[track]);
    } else if (term->key == TL_KEY_NAME || term->key == TL_KEY_NONE || sieve) {
        verdicts = g_malloc(aligned->trace->n_types);
        for (size_t type = 0; type < aligned->trace->n_types; type++)
            verdicts[type] = judge_type(matcher, term, sieve, aligned->trace, type);
    } else if (term->key == TL_KEY_FIELD && term->root != TL_ROOT_DETAILS) {
        g_autofree bool *may_have = tl_trace_types_with_field(aligned->trace, term->path);
        verdicts = g_malloc(aligned->trace->n_types);
        for (size_t type = 0; type < aligned->trace->n_types; type++)
            verdicts[type] = may_have[type] ? TL_VERDICT_ASK : TL_VERDICT_DROP;
    }
    return verdicts;
}

static TlVerdict opposite(TlVerdict verdict)
{
    return verdict == TL_VERDICT_ASK    ? verdict
           : verdict == TL_VERDICT_KEEP ? TL_VERDICT_DROP
                                        : TL_VERDICT_KEEP;
}

static TlVerdict judge_clause(const TlFilterPlan *plan, const TlClause *clause, size_t track, size_t type)
{
    TlVerdict decisive = clause->kind == TL_CLAUSE_ANY ? TL_VERDICT_KEEP : TL_VERDICT_DROP;
    TlVerdict verdict =
        clause->term ? tl_filter_plan_verdict(plan, clause->term, track, type) : opposite(decisive);
    for (const TlClause *part = clause->first_part; part && verdict != decisive; part = part->next) {
        TlVerdict own = judge_clause(plan, part, track, type);
        if (own != opposite(decisive))
            verdict = own;
    }
    return clause->negated ? opposite(verdict) : verdict;
}

/* NULL if nothing on the track can match. */
static uint8_t *judge_types(const TlFilterPlan *plan, const TlFilter *filter, const TlAlignedTrace *aligned,
                            size_t track)
{
    g_autofree uint8_t *verdicts = g_malloc(aligned->trace->n_types);
    const TlIndex *index = tl_index_is_partial(aligned->index) ? aligned->grouping->index : aligned->index;
    bool any = false;
    for (size_t type = 0; type < aligned->trace->n_types; type++) {
        verdicts[type] = judge_clause(plan, filter->root, track, type);
        any |= verdicts[type] != TL_VERDICT_DROP && tl_index_type_count(index, (uint16_t)type) > 0;
    }
    return any ? g_steal_pointer(&verdicts) : NULL;
}

static void judge_tracks(TlFilterPlan *plan, const TlFilter *filter, const TlAlignedTrace *aligned)
{
    g_autoptr(GString) answers = g_string_new(NULL);
    for (size_t track = 0; track < aligned->grouping->n_tracks; track++) {
        g_string_truncate(answers, 0);
        for (size_t i = 0; i < plan->n_terms; i++) {
            const TlTerm *term = filter->terms->pdata[i];
            if (term->key == TL_KEY_TRACK)
                g_string_append_c(answers, plan->terms[i][track] == TL_VERDICT_KEEP ? 'y' : 'n');
        }
        void *verdicts = NULL;
        if (!g_hash_table_lookup_extended(plan->tables, answers->str, NULL, &verdicts)) {
            verdicts = judge_types(plan, filter, aligned, track);
            g_hash_table_insert(plan->tables, g_strdup(answers->str), verdicts);
        }
        plan->tracks[track] = verdicts;
    }
}

TlFilterPlan *tl_filter_plan_new(const TlFilter *filter, const TlAlignedTrace *aligned, GError **error)
{
    g_autoptr(TlFilterPlan) plan = g_new(TlFilterPlan, 1);
    *plan = (TlFilterPlan){g_new0(uint8_t *, filter->terms->len), g_new0(TlSieve *, filter->terms->len),
                           filter->terms->len, g_new0(const uint8_t *, aligned->grouping->n_tracks),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_autoptr(TlMatcher) matcher = tl_matcher_new(filter);
    for (size_t i = 0; i < plan->n_terms; i++) {
        plan->sieves[i] = new_sieve(filter->terms->pdata[i], aligned);
        plan->terms[i] = judge_term(matcher, filter->terms->pdata[i], plan->sieves[i], aligned);
    }
    if (!tl_matcher_check(matcher, error))
        return NULL;
    judge_tracks(plan, filter, aligned);
    return g_steal_pointer(&plan);
}

void tl_filter_plan_free(TlFilterPlan *plan)
{
    for (size_t i = 0; i < plan->n_terms; i++) {
        g_free(plan->terms[i]);
        g_clear_pointer(&plan->sieves[i], tl_sieve_free);
    }
    g_free(plan->sieves);
    g_free(plan->terms);
    g_free(plan->tracks);
    g_hash_table_unref(plan->tables);
    g_free(plan);
}
