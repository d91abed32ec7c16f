/* Touching a mapped page that its file no longer has raises SIGBUS. In a guarded mapping it reads as zeros
 * instead, as does all that follows it. Any other SIGBUS goes to whoever handled it before. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct TlFaultGuard TlFaultGuard;

/* `protection` is the mapping's, as mmap() takes it. Free the guard before unmapping. */
TlFaultGuard *tl_fault_guard_new(const void *mapping, size_t size, int protection);
void tl_fault_guard_free(TlFaultGuard *guard);

/* Whether any page has been replaced by zeros. */
bool tl_fault_guard_has_tripped(const TlFaultGuard *guard);

/* How many mappings are guarded now. */
size_t tl_fault_guard_count(void);
