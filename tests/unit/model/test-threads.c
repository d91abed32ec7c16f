/* What a followed trace remembers of its threads when its past is dropped. */
#include "base/hash.h"
#include "model/record/threads.h"
#include "support/diagnostics.h"
#include "support/suite.h"

#define PER_STEP 500

static void add(TlThreads *threads, TlThreadChange change, int64_t tid, int64_t pid)
{
    change.id = tl_thread_id(0, tid);
    change.tid = tid;
    change.pid = pid;
    change.name_length = SIZE_MAX;
    tl_threads_add_change(threads, &change);
}

static char *describe(const TlThreads *threads, int64_t tid)
{
    const TlThread *thread = tl_threads_find(threads, tl_thread_id(0, tid), INT64_MAX);
    return thread ? g_strdup_printf("%s of %s", tl_thread_name_at(thread, INT64_MAX), thread->process->name)
                  : g_strdup("gone");
}

START_TEST(forgets_only_threads_that_have_passed)
{
    g_autoptr(TlThreads) threads = tl_threads_new();
    add(threads, (TlThreadChange){TL_THREAD_NAMED, .name = "sleeper"}, 1, 1);
    add(threads, (TlThreadChange){TL_THREAD_NAMED, .name = "server", .is_fleeting = true}, 2, 2);
    add(threads, (TlThreadChange){TL_THREAD_NAMED, .name = "worker", .is_fleeting = true}, 3, 2);
    TlThreadId worker = tl_thread_id(0, 3);
    g_autoptr(GHashTable) with_events = g_hash_table_new(tl_hash_int64, g_int64_equal);
    g_hash_table_add(with_events, &worker);
    uint32_t n_processes[40];
    int64_t tid = 100000;
    for (size_t step = 0; step < G_N_ELEMENTS(n_processes); step++) {
        for (int i = 0; i < PER_STEP; i++, tid++) {
            add(threads, (TlThreadChange){TL_PROCESS_NAMED, tid, .name = "compiler"}, tid, tid);
            add(threads, (TlThreadChange){TL_THREAD_NAMED, tid, .name = "cc1"}, tid, tid);
            add(threads, (TlThreadChange){TL_THREAD_SEEN, tid, 1, .is_fleeting = true}, tid, tid);
        }
        tl_threads_resolve(threads);
        n_processes[step] = tl_threads_find(threads, tl_thread_id(0, tid - 1), tid)->process->number;
        g_autoptr(TlThreads) earlier = threads;
        threads = tl_threads_new();
        tl_threads_carry_on(threads, earlier, &(TlThreadsKept){tid, with_events});
    }
    ck_assert_uint_eq(n_processes[39], n_processes[9]);
    tl_threads_resolve(threads);
    tl_assert_text(describe(threads, 1), "sleeper of sleeper");
    tl_assert_text(describe(threads, 3), "worker of server");
    tl_assert_text(describe(threads, tid - 1), "cc1 of compiler");
    tl_assert_text(describe(threads, 100000), "gone");
}
END_TEST

TL_TEST_MAIN("threads", forgets_only_threads_that_have_passed)
