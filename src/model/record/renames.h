/* Finds exactly when a thread's name came back.
 *
 * A job reads one CPU, and of a name that it sees again and again it reports only the first time and the
 * last. That is enough unless another job saw another name in between. For such a thread, and over that time,
 * the loader reads the events again and tells every name that they hold. */
#pragma once

#include "base/reader.h"
#include "model/record/threads.h"

typedef struct TlRenames TlRenames;

/* NULL if no name is in doubt. The first `n_old` changes are of events that an earlier snapshot had. */
TlRenames *tl_renames_find(TlThreads *threads, size_t n_old);

/* Whether events from `first` to `last` must be read again. */
bool tl_renames_need(const TlRenames *renames, int64_t first, int64_t last);

/* Whether those of an earlier snapshot must be, too. */
bool tl_renames_need_old(const TlRenames *renames);

/* From any thread and in any order. */
void tl_renames_see(TlRenames *renames, TlThreadId id, int64_t time, uint64_t locator, TlBytes name);

/* Adds the changes that were missing to the threads, and frees it. */
void tl_renames_finish(TlRenames *renames);
