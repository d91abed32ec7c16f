/* The allocator for everything that grows with the number of events. */
#pragma once

#include <stddef.h>

/* Zeroed memory, in huge pages where it is large. NULL when there is none left. */
void *tl_pages_alloc(size_t size);
void tl_pages_free(void *pages, size_t size);
