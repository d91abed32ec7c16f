/* Two threads count under one GMutex or, given an argument, under one each. Only the second is a race. */
#include <glib.h>
#include <pthread.h>

#define N_STEPS 100000

typedef struct {
    GMutex *lock;
    int *count;
} Counter;

static void *count_up(void *data)
{
    const Counter *counter = data;
    for (int i = 0; i < N_STEPS; i++) {
        g_mutex_lock(counter->lock);
        ++*counter->count;
        g_mutex_unlock(counter->lock);
    }
    return NULL;
}

int main(int argc, char **argv G_GNUC_UNUSED)
{
    GMutex locks[2] = {0};
    int count = 0;
    Counter counters[] = {{&locks[0], &count}, {&locks[argc > 1], &count}};
    pthread_t thread;
    if (pthread_create(&thread, NULL, count_up, &counters[1]) != 0)
        return 0;
    count_up(&counters[0]);
    pthread_join(thread, NULL);
    return 0;
}
