/* The threads and processes of a trace, and their names over time. A loader reports changes such as forks,
 * execs and renames in any order, and they are then replayed in time order. */
#pragma once

#include "base/pack.h"
#include "model/record/event.h"

typedef uint64_t TlThreadId;

/* `scope` (24 bits) is 0, except to keep apart threads that have one tid at one time, such as the idle
 * task of each CPU, or the threads of two containers. It keeps their processes apart too, but for pid 0. */
static inline TlThreadId tl_thread_id(uint32_t scope, int64_t tid)
{
    return (uint64_t)(scope & 0xffffff) << 32 | (uint32_t)tid;
}

/* A scope with this bit keeps only threads apart, whose processes are those of scope 0. It is for tids that
 * are not Linux's: each process may count its own, and 0 is no idle task. */
#define TL_SCOPE_OF_OWN_TIDS UINT32_C(0x800000)

typedef enum {
    TL_THREAD_SEEN,   /* the thread exists; tells its process and, if `name` is set, hints at its name */
    TL_THREAD_NAMED,  /* it is called `name` from now on, by exec or rename */
    TL_THREAD_FORKED, /* a new thread takes this id, with `name` or else the name that `parent` has now */
    TL_THREAD_FREED,  /* the id is given back: the next change about it starts a new thread */
    TL_PROCESS_NAMED, /* process `pid` is called `name`, whatever its main thread is called */
    TL_TRACK_JOINED,  /* the named track with this `id` belongs to process `pid`, in the scope of `parent` */
} TlThreadChangeKind;

typedef struct {
    TlThreadChangeKind kind;
    int64_t time;
    uint64_t order; /* decides between equal times: the record's locator */
    TlThreadId id;
    int64_t tid; /* as shown */
    int64_t pid; /* or TL_UNKNOWN */
    TlThreadId parent;
    const char *name; /* or NULL; copied, up to a NUL or `name_length` bytes */
    size_t name_length;
    bool is_fleeting; /* the thread may be forgotten with its events: it has exited, or they all tell its name
                       */
    int64_t seen_for; /* see tl_threads_confirm_name() */
} TlThreadChange;

typedef struct {
    int64_t since;
    const char *name;
} TlThreadName;

typedef struct {
    int64_t pid;      /* TL_UNKNOWN if it has only a name, and then a scope to itself */
    const char *name; /* its own, else its main thread's last, else its first thread's; or NULL */
    uint32_t number;  /* counts the processes of the trace from 0 */
    bool has_own_name;
} TlProcess;

typedef struct TlThread {
    TlThreadId id;
    int64_t tid;
    int64_t born;                  /* INT64_MIN for the first thread with this id */
    const struct TlThread *parent; /* the thread that forked it at `forked_at`, or NULL */
    int64_t forked_at;
    const TlProcess *process;  /* or NULL */
    const TlThreadName *names; /* oldest first. A hint counts only for a thread with no name yet */
    size_t n_names;
} TlThread;

/* `thread` may be NULL. */
static inline bool tl_thread_is_idle_task(const TlThread *thread)
{
    return thread && thread->tid == 0 && !(thread->id >> 32 & TL_SCOPE_OF_OWN_TIDS);
}

typedef struct TlThreads TlThreads;

TlThreads *tl_threads_new(void);
void tl_threads_free(TlThreads *threads);

/* From any thread and in any order. Each change is stored, so report changes and not every event. */
void tl_threads_add_change(TlThreads *threads, const TlThreadChange *change);

/* A job that has reported a name at `first` saw it, and no other, up to `last`. Another CPU's job may have
 * seen another in between, which renames.h sorts out. */
void tl_threads_confirm_name(TlThreads *threads, TlThreadId id, int64_t first, int64_t last, const char *name,
                             size_t length);

size_t tl_threads_count_changes(const TlThreads *threads);

/* Write the changes to the cache and read them back, in place of any that were added. */
void tl_threads_save(const TlThreads *threads, TlPack *pack);
void tl_threads_restore(TlThreads *threads, TlReader *reader);

/* Frees the changes, once they have been resolved and saved. */
void tl_threads_forget_changes(TlThreads *threads);

/* What stays of a followed trace when its past is dropped. */
typedef struct {
    int64_t from;
    GHashTable *with_events; /* a set of TlThreadId */
} TlThreadsKept;

/* For the next snapshot of a followed trace: begins with the changes of `earlier`, which is resolved. Those
 * that have long been without effect are left out. With `kept`, what happened before it is summed up. */
void tl_threads_carry_on(TlThreads *threads, const TlThreads *earlier, const TlThreadsKept *kept);

/* Takes back the changes at or after a time whose `order` is from `first` up to but not including `end`. */
void tl_threads_withdraw(TlThreads *threads, int64_t from, uint64_t first, uint64_t end);

/* Takes back the names of the processes in a set of TlThreadId, as their main threads have. */
void tl_threads_forget_processes(TlThreads *threads, GHashTable *ids);

/* Replays the changes in time order. The functions below work from then on. */
void tl_threads_resolve(TlThreads *threads);

/* All threads that had this id, oldest first. */
const TlThread *const *tl_threads_with_id(const TlThreads *threads, TlThreadId id, size_t *count);

/* The thread that had this id at that time, or NULL if no change tells of the id. */
const TlThread *tl_threads_find(const TlThreads *threads, TlThreadId id, int64_t time);

/* The process that the named track with this id joined last, or NULL. */
const TlProcess *tl_threads_process_of_track(const TlThreads *threads, uint64_t id);

/* The first name also holds for the time before it. NULL if the thread has no name. */
const char *tl_thread_name_at(const TlThread *thread, int64_t time);

/* "comm (tid)" with the last name, and "name (pid)". */
char *tl_thread_label(const TlThread *thread, TlThreadId id);
char *tl_process_label(const TlProcess *process);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlThreads, tl_threads_free)
