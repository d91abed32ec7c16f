#include "base/turns.h"

#include "base/parallel.h"

#define WORKERS_PER_SHARE 4

G_STATIC_ASSERT(TL_MAX_WORKERS / WORKERS_PER_SHARE == TL_MAX_SHARES);

struct TlTurns {
    GMutex lock;
    GCond called[TL_MAX_WORKERS]; /* by job, so that leaving wakes no more than the next */
    size_t next_jobs[];           /* by stage */
};

TlTurns *tl_turns_new(unsigned n_stages)
{
    TlTurns *turns = g_malloc0(sizeof(TlTurns) + n_stages * sizeof(size_t));
    g_mutex_init(&turns->lock);
    for (size_t i = 0; i < TL_MAX_WORKERS; i++)
        g_cond_init(&turns->called[i]);
    return turns;
}

void tl_turns_free(TlTurns *turns)
{
    for (size_t i = 0; i < TL_MAX_WORKERS; i++)
        g_cond_clear(&turns->called[i]);
    g_mutex_clear(&turns->lock);
    g_free(turns);
}

void tl_turns_enter(TlTurns *turns, unsigned stage, size_t job)
{
    g_mutex_lock(&turns->lock);
    while (turns->next_jobs[stage] != job)
        g_cond_wait(&turns->called[job % TL_MAX_WORKERS], &turns->lock);
    g_mutex_unlock(&turns->lock);
}

void tl_turns_leave(TlTurns *turns, unsigned stage)
{
    g_mutex_lock(&turns->lock);
    size_t next = ++turns->next_jobs[stage];
    g_mutex_unlock(&turns->lock);
    g_cond_broadcast(&turns->called[next % TL_MAX_WORKERS]);
}

unsigned tl_turns_share_count(void)
{
    return 1U << (g_bit_storage(MAX(tl_parallel_workers() / WORKERS_PER_SHARE, 1)) - 1);
}
