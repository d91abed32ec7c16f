/* Spans and scheduling as text, for tests to compare. Times are given within their second. */
#pragma once

#include "analysis/sched/scheduling.h"
#include "analysis/spans/spans.h"

/* `rule` is as for --span, or NULL. */
TlSpans *tl_test_spans(TlTrace *trace, const char *rule);

/* A line "TRACK|DEPTH|NAME|BEGIN-END\n" for each span, with "?" after the end of an open one. */
char *tl_test_list_spans(TlTrace *trace, const char *rule);

/* A line "CPU N: THREAD BEGIN-END, ..." for each CPU, then "THREAD: STATE BEGIN-END, ..." for each thread
 * that is not idle, with "<WAKER@TIME" after a runnable state that began with a wake-up. */
char *tl_test_list_sched(TlTrace *trace, const TlSchedRule *rule);
char *tl_test_describe_sched(const TlTrace *trace, const TlSched *sched);

/* Takes `listing`. */
#define tl_assert_listing(listing, expected) \
    do {                                     \
        g_autofree char *found = (listing);  \
        ck_assert_str_eq(found, (expected)); \
    } while (0)
