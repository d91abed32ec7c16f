/* Computes the analyses that a session's scene needs (spans, scheduling, counters, stacks) on a worker
 * thread, and again whenever they are out of date. */
#pragma once

#include "app/session/session.h"

typedef struct TlAnalysing TlAnalysing;

TlAnalysing *tl_analysing_new(TlSession *session);
void tl_analysing_free(TlAnalysing *analysing);

/* The first analyses of traces that were just opened. They start on the thread that opened them, since the
 * main thread may still be busy with starting GTK. The main thread adopts them once its session shows those
 * traces, and frees the rest in any case. */
typedef struct TlHeadStart TlHeadStart;
TlHeadStart *tl_head_start_new(const TlOpened *opened);
void tl_analysing_adopt(TlAnalysing *analysing, TlHeadStart *head_start);
void tl_head_start_free(TlHeadStart *head_start);

/* Starts the work if any is needed. Call it after painting, so that it never delays a picture. When the work
 * ends, the session announces TL_CHANGE_ROWS. */
void tl_analysing_update(TlAnalysing *analysing);

bool tl_analysing_is_idle(const TlAnalysing *analysing);

/* The scene has got later snapshots together with all their analyses. */
void tl_analysing_advance(TlAnalysing *analysing);
