#include "analysis/filter/span-tester.h"

#include "analysis/filter/event-tester.h"
#include "base/parallel.h"

#include <string.h>

struct TlSpanTester {
    const TlFilter *filter;
    const TlAlignedTrace *aligned;
    TlFilterPlan *plan;
    bool *asks_events;                      /* for each term: false if their types settle it */
    TlEventTester *ends[TL_MAX_WORKERS][2]; /* of the begin and the end */
};

typedef struct {
    const TlSpanTester *tester;
    TlEventTester **ends;
    const TlTestedSpan *span;
    TlEventRef events[2];
    size_t n_events; /* 0 until a term needs them */
} Test;

/* A span answers to its own name and to those of its events, so for != all must differ. */
static bool needs_all(const TlTerm *term)
{
    return term->key == TL_KEY_NAME && term->accepts & TL_ORDER_NONE;
}

static size_t count_events(Test *test)
{
    if (test->n_events == 0) {
        test->n_events = test->span->find_events(test->span->data, test->events);
        for (size_t i = 0; i < test->n_events; i++)
            tl_event_tester_look_at(test->ends[i], test->events[i].track, &test->events[i].entry);
    }
    return test->n_events;
}

static bool test_event(Test *test, size_t which, const TlTerm *term, bool if_absent)
{
    return which < count_events(test) ? tl_event_tester_term(test->ends[which], term) : if_absent;
}

static bool test_name(TlMatcher *matcher, const TlTerm *term, const char *name)
{
    return tl_matcher_test_text(matcher, term, name, strlen(name));
}

static bool test_either_event(Test *test, const TlTerm *term)
{
    if (term->key == TL_KEY_TRACK)
        return tl_filter_plan_verdict(test->tester->plan, term, test->span->track, 0) == TL_VERDICT_KEEP;
    bool usual = needs_all(term);
    if ((term->key == TL_KEY_NAME || term->key == TL_KEY_NONE) &&
        test_name(test->ends[0]->matcher, term, test->span->name) != usual)
        return !usual;
    for (size_t which = 0; which < 2 && test->tester->asks_events[term->index]; which++) {
        if (test_event(test, which, term, usual) != usual)
            return !usual;
    }
    return usual;
}

static bool test_term(Test *test, const TlTerm *term)
{
    TlMatcher *matcher = test->ends[0]->matcher;
    switch (term->question) {
    case TL_ASKS_DURATION: {
        TlValue duration = tl_value_int(NULL, test->span->duration);
        return !test->span->is_open && tl_matcher_test(matcher, term, &duration);
    }
    case TL_ASKS_NAME:
        return test_name(matcher, term, test->span->name);
    case TL_ASKS_BEGIN:
    case TL_ASKS_END:
        return test_event(test, term->question == TL_ASKS_END, term->inner, false);
    default:
        return test_either_event(test, term);
    }
}

static bool test_clause(Test *test, const TlClause *clause)
{
    if (clause->term)
        return test_term(test, clause->term) != clause->negated;
    if (clause->is_of_one_event) {
        bool passes = false;
        for (size_t which = 0; !passes && which < count_events(test); which++)
            passes = tl_event_tester_clause(test->ends[which], clause->first_part);
        return passes != clause->negated;
    }
    bool decisive = clause->kind == TL_CLAUSE_ANY;
    const TlClause *part = clause->first_part;
    while (part && test_clause(test, part) != decisive)
        part = part->next;
    return (part ? decisive : !decisive) != clause->negated;
}

bool tl_span_tester_test(TlSpanTester *tester, unsigned worker, const TlTestedSpan *span)
{
    TlEventTester **ends = tester->ends[worker];
    for (size_t i = 0; i < 2 && !ends[1]; i++)
        ends[i] = tl_event_tester_new(tester->filter, tester->plan, tester->aligned);
    Test test = {.tester = tester, .ends = ends, .span = span};
    return test_clause(&test, tester->filter->root);
}

static bool asks_events(const TlSpanTester *tester, const TlTerm *term)
{
    TlVerdict usual = needs_all(term) ? TL_VERDICT_KEEP : TL_VERDICT_DROP;
    for (size_t type = 0; term->key != TL_KEY_TRACK && type < tester->aligned->trace->n_types; type++) {
        if (tl_filter_plan_verdict(tester->plan, term, 0, type) != usual)
            return true;
    }
    return false;
}

TlSpanTester *tl_span_tester_new(const TlFilter *filter, const TlAlignedTrace *aligned, GError **error)
{
    TlFilterPlan *plan = tl_filter_plan_new(filter, aligned, error);
    if (!plan)
        return NULL;
    TlSpanTester *tester = g_new(TlSpanTester, 1);
    *tester = (TlSpanTester){filter, aligned, plan, .asks_events = g_new0(bool, filter->terms->len)};
    for (guint i = 0; i < filter->terms->len; i++)
        tester->asks_events[i] = asks_events(tester, filter->terms->pdata[i]);
    return tester;
}

void tl_span_tester_free(TlSpanTester *tester)
{
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++) {
        for (size_t i = 0; i < 2; i++)
            g_clear_pointer(&tester->ends[worker][i], tl_event_tester_free);
    }
    tl_filter_plan_free(tester->plan);
    g_free(tester->asks_events);
    g_free(tester);
}

bool tl_span_tester_check(const TlSpanTester *tester, GError **error)
{
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++) {
        for (size_t i = 0; i < 2; i++) {
            if (tester->ends[worker][i] && !tl_matcher_check(tester->ends[worker][i]->matcher, error))
                return false;
        }
    }
    return true;
}

static bool singles_out(TlMatcher *matcher, const TlTerm *term, const char *name)
{
    return test_name(matcher, term, name) != needs_all(term);
}

static bool singles_out_type(TlMatcher *matcher, const TlTerm *term, const TlTimeline *timeline)
{
    for (size_t i = 0; i < timeline->n_traces; i++) {
        const TlTrace *trace = timeline->traces[i].trace;
        for (size_t type = 0; type < trace->n_types; type++) {
            if (singles_out(matcher, term, trace->types[type].name))
                return true;
        }
    }
    return false;
}

bool tl_filter_names_only_span(const TlFilter *filter, const TlTimeline *timeline, const char *const *names,
                               size_t n_names)
{
    g_autoptr(TlMatcher) matcher = tl_matcher_new(filter);
    bool found = false;
    for (guint i = 0; !found && i < filter->terms->len; i++) {
        const TlTerm *term = filter->terms->pdata[i];
        if (term->key != TL_KEY_NAME || term->is_inner || singles_out_type(matcher, term, timeline))
            continue;
        found = !names;
        for (size_t name = 0; !found && name < n_names; name++)
            found = singles_out(matcher, term, names[name]);
    }
    return found;
}

bool tl_filter_may_need_whole_span(const TlFilter *filter)
{
    const TlTerm *first = filter->terms->len > 0 ? filter->terms->pdata[0] : NULL;
    return filter->terms->len > 1 || (first && (first->key == TL_KEY_NAME || first->key == TL_KEY_NONE ||
                                                first->question != TL_ASKS_EITHER_EVENT));
}

bool tl_filter_is_word_in_no_name(const TlFilter *filter, const char *const *names, size_t n_names)
{
    const TlTerm *term = filter->root ? filter->root->term : NULL;
    if (!term || filter->root->negated || term->key != TL_KEY_NONE)
        return false;
    g_autoptr(TlMatcher) matcher = tl_matcher_new(filter);
    for (size_t i = 0; i < n_names; i++) {
        if (test_name(matcher, term, names[i]))
            return false;
    }
    return true;
}
