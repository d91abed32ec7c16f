/* workload EVENTS: eight threads log that many events between them, through LTTng-UST. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tracepoints.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define N_THREADS 8
#define EVENTS_PER_JOB 5

typedef struct {
    pthread_t thread;
    unsigned number;
    unsigned n_jobs;
} Worker;

static void *work(void *data)
{
    static const char *const kinds[] = {"resize", "compress", "index", "checksum"};
    static const char words[] = "cache miss, fetching";
    const Worker *worker = data;
    char name[16];
    snprintf(name, sizeof name, "worker-%u", worker->number);
    pthread_setname_np(pthread_self(), name);

    for (unsigned job = 0; job < worker->n_jobs; job++) {
        unsigned id = job * N_THREADS + worker->number;
        unsigned mix = id * 2654435761U >> 8;
        lttng_ust_tracepoint(bench, job_begin, id, kinds[mix % 4]);
        lttng_ust_tracepoint(bench, block, 0x7f0000000000UL + mix * 64UL, mix % 4096);
        lttng_ust_tracepoint(bench, message, words, 10 + mix % 11);
        lttng_ust_tracepoint(bench, block, 0x7f0000000000UL + id * 64UL, mix % 512);
        lttng_ust_tracepoint(bench, job_end, id, mix % 50 ? 0 : -5, mix % 1000 / 1000.0);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: workload EVENTS\n", stderr);
        return 2;
    }
    unsigned n_jobs = (unsigned)(strtoull(argv[1], NULL, 10) / EVENTS_PER_JOB / N_THREADS) + 1;
    Worker workers[N_THREADS];
    for (unsigned i = 0; i < N_THREADS; i++) {
        workers[i] = (Worker){.number = i, .n_jobs = n_jobs};
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            return 1;
    }
    for (unsigned i = 0; i < N_THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    return 0;
}
