/* Lets `dump --follow` end in good order at SIGINT, SIGTERM or SIGHUP, also while it waits for its first
 * events. A second signal ends the program at once, unless it is SIGHUP: a closing terminal may send two. */
#pragma once

#include "base/progress.h"

typedef struct TlInterrupt TlInterrupt;

/* Call it before there are other threads, since they must not get the signals. `opening` is cancelled once
 * the interrupt is overdue, and must outlive it. */
TlInterrupt *tl_interrupt_new(TlProgress *opening);
void tl_interrupt_free(TlInterrupt *interrupt);

bool tl_interrupt_has_come(const TlInterrupt *interrupt);

/* Ctrl+C reaches the writer of a pipe too, which then writes what it still has. This says whether it has had
 * its time for that. */
bool tl_interrupt_is_overdue(const TlInterrupt *interrupt);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlInterrupt, tl_interrupt_free)
