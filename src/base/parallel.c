#include "base/parallel.h"

#include "base/sanitizer.h"

#include <glib.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Stacks count against a limit on the data segment, and the default is 8 MB. */
#define STACK_SIZE ((size_t)1 << 20)

typedef struct {
    atomic_size_t next_job;
    size_t n_jobs;
    TlJobFunc run;
    void *data;
} Loop;

typedef struct {
    Loop *loop;
    unsigned number;
    pthread_t thread;
} Worker;

unsigned tl_parallel_workers(void)
{
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : TL_MAX_WORKERS;
    return (unsigned)CLAMP(count, 1, TL_MAX_WORKERS);
}

static void *work(void *data)
{
    const Worker *worker = data;
    Loop *loop = worker->loop;
    for (size_t job = loop->next_job++; job < loop->n_jobs; job = loop->next_job++)
        loop->run(job, worker->number, loop->data);
    return NULL;
}

void *tl_call_with_signal_stack(void *(*function)(void *), void *data)
{
    if (TL_ADDRESS_SANITIZER) /* it has one of its own */
        return function(data);
    char room[TL_SIGNAL_STACK_SIZE];
    stack_t earlier;
    bool is_set = sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, &earlier) == 0;
    void *result = function(data);
    if (is_set)
        sigaltstack(&earlier, NULL);
    return result;
}

static void *start_worker(void *worker)
{
    return tl_call_with_signal_stack(work, worker);
}

void tl_parallel_for(size_t n_jobs, TlJobFunc run, void *data)
{
    Loop loop = {0, n_jobs, run, data};
    Worker workers[TL_MAX_WORKERS] = {{.loop = &loop}};
    size_t wanted = n_jobs > 1 ? tl_parallel_workers() : 1;
    wanted = MIN(wanted, n_jobs);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    unsigned started = 1;
    /* If a thread cannot be had, the others do its share. */
    for (; started < wanted; started++) {
        workers[started] = (Worker){.loop = &loop, .number = started};
        if (pthread_create(&workers[started].thread, &attributes, start_worker, &workers[started]) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);

    work(&workers[0]);
    for (unsigned i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
}
