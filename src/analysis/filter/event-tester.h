/* Whether one event satisfies a term or a clause. For the filter's own files. */
#pragma once

#include "analysis/filter/match.h"
#include "analysis/filter/plan.h"
#include "analysis/gaps.h"
#include "model/decoder.h"

/* One worker's tools, and the event that it is looking at. */
typedef struct {
    const TlFilterPlan *plan;
    TlDecoder *decoder;
    TlMatcher *matcher;
    TlGapWalk gaps;
    TlSifting sifting;
    struct TlLabelMemo *memos; /* NULL until the sieve gives a key */
    size_t track;
    const TlEntry *entry;
    const TlEvent *event; /* NULL until a term needs it */
    TlDecodeParts parts;
} TlEventTester;

TlEventTester *tl_event_tester_new(const TlFilter *filter, const TlFilterPlan *plan,
                                   const TlAlignedTrace *aligned);
void tl_event_tester_free(TlEventTester *tester);

/* Turns to another event. `entry` must last while it is tested. */
static inline void tl_event_tester_look_at(TlEventTester *tester, size_t track, const TlEntry *entry)
{
    tester->track = track;
    tester->entry = entry;
    tester->event = NULL;
    tester->parts = 0;
}

bool tl_event_tester_term(TlEventTester *tester, const TlTerm *term);
bool tl_event_tester_clause(TlEventTester *tester, const TlClause *clause);
