#include "cli/interrupt.h"

#include "base/hangup.h"

#include <signal.h>

#define LAST_WORDS_US G_USEC_PER_SEC
/* timeout(1) sends its signal twice: to the program, and to its group. */
#define SAME_SIGNAL_US (100 * 1000)
#define LOOK_EVERY_NS (20L * 1000 * 1000)

struct TlInterrupt {
    TlProgress *opening;
    sigset_t signals;
    GThread *thread;
    _Atomic int64_t came_at; /* or 0 */
    atomic_bool must_stop;
};

static bool came_before(const TlInterrupt *interrupt, int64_t microseconds)
{
    return interrupt->came_at && g_get_monotonic_time() - interrupt->came_at > microseconds;
}

static void *wait_for_signals(void *data)
{
    TlInterrupt *interrupt = data;
    while (!interrupt->must_stop) {
        int number = sigtimedwait(&interrupt->signals, NULL, &(struct timespec){.tv_nsec = LOOK_EVERY_NS});
        if (number > 0 && !interrupt->came_at) {
            interrupt->came_at = g_get_monotonic_time();
        } else if (number > 0 && number != SIGHUP && came_before(interrupt, SAME_SIGNAL_US)) {
            signal(number, SIG_DFL);
            pthread_sigmask(SIG_UNBLOCK, &interrupt->signals, NULL);
            raise(number);
        }
        if (tl_interrupt_is_overdue(interrupt))
            tl_progress_cancel(interrupt->opening);
    }
    return NULL;
}

TlInterrupt *tl_interrupt_new(TlProgress *opening)
{
    TlInterrupt *interrupt = g_new0(TlInterrupt, 1);
    interrupt->opening = opening;
    sigemptyset(&interrupt->signals);
    sigaddset(&interrupt->signals, SIGINT);
    sigaddset(&interrupt->signals, SIGTERM);
    if (!tl_hangup_is_ignored())
        sigaddset(&interrupt->signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &interrupt->signals, NULL);
    interrupt->thread = g_thread_new("signals", wait_for_signals, interrupt);
    return interrupt;
}

void tl_interrupt_free(TlInterrupt *interrupt)
{
    interrupt->must_stop = true;
    g_thread_join(interrupt->thread);
    g_free(interrupt);
}

bool tl_interrupt_has_come(const TlInterrupt *interrupt)
{
    return interrupt->came_at != 0;
}

bool tl_interrupt_is_overdue(const TlInterrupt *interrupt)
{
    return came_before(interrupt, LAST_WORDS_US);
}
