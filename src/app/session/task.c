#include "app/session/task.h"

#include "base/parallel.h"

#include <gio/gio.h>
#include <sys/resource.h>
#include <unistd.h>

#define NICENESS 5

struct TlTask {
    const TlTaskClass *class;
    TlTask **slot;  /* NULL until it is adopted, and once it is cancelled */
    bool has_ended; /* before it was adopted */
    void *input, *owner, *result;
    GError *error;
    TlProgress progress;
};

static void *work(void *data)
{
    TlTask *task = data;
    if (tl_progress_check(&task->progress, &task->error))
        task->result = task->class->run(task->input, &task->progress, &task->error);
    return NULL;
}

/* With few cores, a task's workers would take turns with the main thread and hold up its pictures. On Linux
 * each thread has its own priority, and hands it down to those that it starts. */
static void yield_to_main_thread(void)
{
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, (id_t)getpid()) + NICENESS);
}

static void run_task(GTask *thread, void *source G_GNUC_UNUSED, void *data,
                     GCancellable *cancellable G_GNUC_UNUSED)
{
    yield_to_main_thread();
    tl_call_with_signal_stack(work, data);
    g_task_return_boolean(thread, TRUE);
}

static void finish_task(TlTask *task)
{
    if (task->slot) {
        *task->slot = NULL;
        task->class->finish(task->owner, task->result, task->error);
    }
    if (task->result && task->class->free_result)
        task->class->free_result(task->result);
    if (task->class->free_input)
        task->class->free_input(task->input);
    g_clear_error(&task->error);
    g_free(task);
}

static void notice_end(GObject *source G_GNUC_UNUSED, GAsyncResult *result G_GNUC_UNUSED, void *data)
{
    TlTask *task = data;
    task->has_ended = true;
    if (task->slot || tl_progress_is_cancelled(&task->progress))
        finish_task(task);
}

TlTask *tl_task_start_ahead(const TlTaskClass *task_class, void *input)
{
    TlTask *task = g_new0(TlTask, 1);
    task->class = task_class;
    task->input = input;
    g_autoptr(GTask) thread = g_task_new(NULL, NULL, notice_end, task);
    g_task_set_task_data(thread, task, NULL);
    g_task_run_in_thread(thread, run_task);
    return task;
}

void tl_task_adopt(TlTask **slot, TlTask *task, void *owner)
{
    tl_task_cancel(slot);
    *slot = task;
    task->slot = slot;
    task->owner = owner;
    if (task->has_ended)
        finish_task(task);
}

void tl_task_start(TlTask **slot, const TlTaskClass *task_class, void *input, void *owner)
{
    tl_task_cancel(slot);
    tl_task_adopt(slot, tl_task_start_ahead(task_class, input), owner);
}

void tl_task_cancel(TlTask **slot)
{
    TlTask *task = g_steal_pointer(slot);
    if (!task)
        return;
    bool is_waiting = task->has_ended && !task->slot;
    task->slot = NULL;
    tl_progress_cancel(&task->progress);
    if (is_waiting)
        finish_task(task);
}

const TlProgress *tl_task_progress(const TlTask *task)
{
    return &task->progress;
}

typedef struct {
    void *data;
    GDestroyNotify destroy;
} Garbage;

static void free_garbage(GTask *thread, void *source G_GNUC_UNUSED, void *data,
                         GCancellable *cancellable G_GNUC_UNUSED)
{
    const Garbage *garbage = data;
    garbage->destroy(garbage->data);
    g_task_return_boolean(thread, TRUE);
}

void tl_task_discard(void *data, GDestroyNotify destroy)
{
    g_autoptr(GTask) thread = g_task_new(NULL, NULL, NULL, NULL);
    g_task_set_task_data(thread, g_memdup2(&(Garbage){data, destroy}, sizeof(Garbage)), g_free);
    g_task_run_in_thread(thread, free_garbage);
}
