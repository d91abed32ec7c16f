/* Tells ThreadSanitizer of the order that GLib's locks, counts and queues give. They are built on futexes and
 * atomics inside a library that is not instrumented, so it would see none of it. The linker's --wrap sends
 * the project's calls here. Each note states only what GLib guarantees. */
#include <gio/gio.h>
#include <pthread.h>
#include <sanitizer/tsan_interface.h>
#include <stdbool.h>

#define WRAP(type, name, ...)                               \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name); \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
    type wrap_##name(__VA_ARGS__)

WRAP(void, g_mutex_lock, GMutex *mutex)
{
    real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

WRAP(void, g_mutex_unlock, GMutex *mutex)
{
    __tsan_release(mutex);
    real_g_mutex_unlock(mutex);
}

WRAP(void, g_cond_wait, GCond *condition, GMutex *mutex)
{
    __tsan_release(mutex);
    real_g_cond_wait(condition, mutex);
    __tsan_acquire(mutex);
}

/* Whoever drops the last reference comes after all who dropped theirs. */
static _Thread_local GDestroyNotify clear_box;

static void acquire_and_clear(void *box)
{
    __tsan_acquire(box);
    if (clear_box)
        clear_box(box);
}

WRAP(void, g_atomic_rc_box_release_full, void *box, GDestroyNotify clear)
{
    clear_box = clear;
    __tsan_release(box);
    real_g_atomic_rc_box_release_full(box, acquire_and_clear);
}

WRAP(void, g_atomic_rc_box_release, void *box)
{
    wrap_g_atomic_rc_box_release_full(box, NULL);
}

/* An array has no hook for its last reference, so each thread that drops one comes after those before it. */
WRAP(void, g_ptr_array_unref, GPtrArray *array)
{
    __tsan_release(array);
    __tsan_acquire(array);
    real_g_ptr_array_unref(array);
}

/* GLib allocates the entries of its queues in one thread and frees them in another, under locks that it takes
 * itself and that no wrapper sees. So the calls that fill a queue go unwatched. They run no code of ours. */
void ignore_accesses(const char *file, int line) __asm__("AnnotateIgnoreWritesBegin");
void heed_accesses(const char *file, int line) __asm__("AnnotateIgnoreWritesEnd");
#define UNWATCHED(call) (ignore_accesses(__FILE__, __LINE__), (call), heed_accesses(__FILE__, __LINE__))

/* For the same reason, a thread of GLib's is watched only while it runs a function of ours. */
static pthread_key_t is_away;

static void come_back(void *mark G_GNUC_UNUSED)
{
    heed_accesses(__FILE__, __LINE__);
}

/* ThreadSanitizer wants every thread to end as a watched one. */
__attribute__((constructor)) static void make_key(void)
{
    pthread_key_create(&is_away, come_back);
}

/* The first GError makes a lock inside GLib, and hands it to the other threads unseen. */
__attribute__((constructor)) static void make_first_error(void)
{
    g_error_free(g_error_new_literal(G_FILE_ERROR, 0, "first"));
}

static void enter_our_code(void)
{
    if (pthread_getspecific(is_away))
        come_back(NULL);
    pthread_setspecific(is_away, NULL);
}

static void leave_our_code(void)
{
    pthread_setspecific(is_away, &is_away);
    ignore_accesses(__FILE__, __LINE__);
}

/* Whichever thread asks first works these out, under a lock of GLib's. */
#define WRAP_FOLDER(name)                  \
    WRAP(const char *, name, void)         \
    {                                      \
        const char *folder = NULL;         \
        UNWATCHED(folder = real_##name()); \
        return folder;                     \
    }

WRAP_FOLDER(g_get_home_dir)
WRAP_FOLDER(g_get_tmp_dir)
WRAP_FOLDER(g_get_user_cache_dir)
WRAP_FOLDER(g_get_user_data_dir)

/* A monitor's events pass through a thread of GIO's that never runs our code, so it cannot be set aside in
 * that way. Its callbacks run on the main thread and have no race to show, so these tests do without it. */
WRAP(GFileMonitor *, g_file_monitor_directory, GFile *folder G_GNUC_UNUSED,
     GFileMonitorFlags flags G_GNUC_UNUSED, GCancellable *cancellable G_GNUC_UNUSED, GError **error)
{
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "Not under ThreadSanitizer");
    return NULL;
}

/* A task's thread comes after its start, and its callback after its result. */
typedef struct {
    GTaskThreadFunc run;
    GAsyncReadyCallback callback;
    void *data;
} Task;

/* The note is the task's source tag, which takes no lock. */
static void run_task(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    enter_our_code();
    Task *note = g_task_get_source_tag(task);
    __tsan_acquire(note);
    note->run(task, source, data, cancellable);
    __tsan_release(note);
    leave_our_code();
}

static void finish_task(GObject *source, GAsyncResult *result, void *data)
{
    g_autofree Task *note = data;
    __tsan_acquire(note);
    if (note->callback)
        note->callback(source, result, note->data);
}

WRAP(GTask *, g_task_new, void *source, GCancellable *cancellable, GAsyncReadyCallback callback, void *data)
{
    Task *note = g_memdup2(&(Task){NULL, callback, data}, sizeof(Task));
    GTask *task = NULL;
    UNWATCHED(task = real_g_task_new(source, cancellable, finish_task, note));
    g_task_set_source_tag(task, note);
    return task;
}

WRAP(void, g_task_run_in_thread, GTask *task, GTaskThreadFunc run)
{
    Task *note = g_task_get_source_tag(task);
    note->run = run;
    __tsan_release(note);
    UNWATCHED(real_g_task_run_in_thread(task, run_task));
}

/* A pool's job comes after its push, and the pool's end after its jobs. In a pool of one thread, which may be
 * another each time, a job also comes after those before it. */
typedef struct {
    GFunc run;
    void *data;
    bool is_serial;
} Pool;

static void run_job(void *job, void *data)
{
    enter_our_code();
    Pool *note = data;
    __tsan_acquire(job);
    if (note->is_serial)
        __tsan_acquire(note);
    note->run(job, note->data);
    __tsan_release(note);
    leave_our_code();
}

WRAP(GThreadPool *, g_thread_pool_new, GFunc run, void *data, int max_threads, gboolean exclusive,
     GError **error)
{
    Pool *note = g_memdup2(&(Pool){run, data, max_threads == 1}, sizeof(Pool));
    GThreadPool *pool = NULL;
    UNWATCHED(pool = real_g_thread_pool_new(run_job, note, max_threads, exclusive, error));
    return pool;
}

WRAP(gboolean, g_thread_pool_push, GThreadPool *pool, void *job, GError **error)
{
    __tsan_release(job);
    gboolean pushed = FALSE;
    UNWATCHED(pushed = real_g_thread_pool_push(pool, job, error));
    return pushed;
}

WRAP(void, g_thread_pool_free, GThreadPool *pool, gboolean immediate, gboolean wait)
{
    Pool *note = pool->user_data;
    real_g_thread_pool_free(pool, immediate, wait);
    if (wait) {
        __tsan_acquire(note);
        g_free(note);
    }
}
