#include "base/fault-guard.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* The handler can take no lock, so guards are reused but never leave the table. */
struct TlFaultGuard {
    _Atomic(uint8_t *) begin; /* NULL while it is unused */
    atomic_size_t size;
    atomic_int protection;
    atomic_bool has_tripped;
    TlFaultGuard *next, *next_unused;
};

static struct {
    _Atomic(TlFaultGuard *) first;
    TlFaultGuard *first_unused;
    atomic_size_t n_used;
    GMutex lock;
    size_t page_size;
    struct sigaction earlier_action;
} table;

static bool replace_with_zeros(TlFaultGuard *guard, uintptr_t address)
{
    uint8_t *begin = guard->begin;
    size_t size = guard->size;
    size_t offset = address - (uintptr_t)begin;
    /* Another thread may have given the guard to another mapping between the two reads. */
    if (!begin || offset >= size || begin != guard->begin)
        return false;
    guard->has_tripped = true;
    offset -= offset % table.page_size;
    return mmap(begin + offset, size - offset, guard->protection,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED;
}

static void handle_fault(int number, siginfo_t *info, void *context G_GNUC_UNUSED)
{
    int saved_errno = errno;
    bool was_sent = info->si_code <= 0;
    TlFaultGuard *guard = info->si_code == BUS_ADRERR ? table.first : NULL;
    while (guard && !replace_with_zeros(guard, (uintptr_t)info->si_addr))
        guard = guard->next;
    if (!guard) {
        /* A fault happens again on return, but a signal that was sent does not. */
        sigaction(number, &table.earlier_action, NULL);
        if (was_sent)
            raise(number);
    }
    errno = saved_errno;
}

static void install_handler(void)
{
    table.page_size = (size_t)sysconf(_SC_PAGESIZE);
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, &table.earlier_action);
}

TlFaultGuard *tl_fault_guard_new(const void *mapping, size_t size, int protection)
{
    g_mutex_lock(&table.lock);
    if (!table.first)
        install_handler();
    TlFaultGuard *guard = table.first_unused;
    if (guard) {
        table.first_unused = guard->next_unused;
    } else {
        guard = g_new0(TlFaultGuard, 1);
        guard->next = table.first;
        table.first = guard;
    }
    g_mutex_unlock(&table.lock);

    table.n_used++;
    guard->has_tripped = false;
    guard->protection = protection;
    guard->size = size;
    guard->begin = (uint8_t *)mapping;
    return guard;
}

void tl_fault_guard_free(TlFaultGuard *guard)
{
    guard->begin = NULL;
    table.n_used--;
    g_mutex_lock(&table.lock);
    guard->next_unused = table.first_unused;
    table.first_unused = guard;
    g_mutex_unlock(&table.lock);
}

bool tl_fault_guard_has_tripped(const TlFaultGuard *guard)
{
    return guard->has_tripped;
}

size_t tl_fault_guard_count(void)
{
    return table.n_used;
}
