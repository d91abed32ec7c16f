#include "base/pages.h"

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

static size_t round_up(size_t size)
{
    return (size + HUGE_PAGE - 1) & ~(HUGE_PAGE - 1);
}

void *tl_pages_alloc(size_t size)
{
    if (size < HUGE_PAGE)
        return g_try_malloc0(MAX(size, 1));

    /* Only aligned stretches can become huge pages, so map more and give the ends back. */
    size = round_up(size);
    uint8_t *mapped =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    size_t lead = round_up((uintptr_t)mapped) - (uintptr_t)mapped;
    if (lead > 0)
        munmap(mapped, lead);
    munmap(mapped + lead + size, HUGE_PAGE - lead);
    madvise(mapped + lead, size, MADV_HUGEPAGE);
    return mapped + lead;
}

void tl_pages_free(void *pages, size_t size)
{
    if (size < HUGE_PAGE)
        g_free(pages);
    else if (pages)
        munmap(pages, round_up(size));
}
