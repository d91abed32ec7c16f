/* Runs slow work on a worker thread and hands its result to the main thread. Starting a task cancels the one
 * that it replaces, so only the latest result arrives. */
#pragma once

#include "base/progress.h"

typedef struct TlTask TlTask;

typedef struct {
    /* Runs on a worker thread. Returns NULL on failure. */
    void *(*run)(void *input, TlProgress *progress, GError **error);
    /* On the main thread, unless the task was cancelled. The result is freed afterwards. */
    void (*finish)(void *owner, void *result, const GError *error);
    GDestroyNotify free_input, free_result; /* each may be NULL */
} TlTaskClass;

/* Cancels the task in `slot`, if any, and stores the new one there. Takes `input`. The slot is NULL again
 * when the task ends. `owner` must cancel the task before it is freed. */
void tl_task_start(TlTask **slot, const TlTaskClass *task_class, void *input, void *owner);
void tl_task_cancel(TlTask **slot);

/* Starts a task that has no owner yet, from any thread, so that one task can follow another without waiting
 * for the main thread. That must later adopt or cancel it. A task that has ended finishes as it is adopted.
 */
TlTask *tl_task_start_ahead(const TlTaskClass *task_class, void *input);
void tl_task_adopt(TlTask **slot, TlTask *task, void *owner);

const TlProgress *tl_task_progress(const TlTask *task);

/* Frees something large on a worker thread, since handing its memory back can take longer than a frame. */
void tl_task_discard(void *data, GDestroyNotify destroy);
