#include "base/arena.h"

#include "base/sanitizer.h"

#include <string.h>

#define FIRST_BLOCK_SIZE ((size_t)4096)
#define LARGEST_USUAL_BLOCK ((size_t)1 << 20)

struct TlArenaBlock {
    struct TlArenaBlock *older;
    size_t size;
    uint8_t data[];
};

void tl_arena_grow(TlArena *arena, size_t size)
{
    size_t usual = arena->blocks ? MIN(arena->blocks->size * 2, LARGEST_USUAL_BLOCK) : FIRST_BLOCK_SIZE;
    /* With a block for each allocation, the sanitizer sees them overrun. */
    size_t block_size = TL_ADDRESS_SANITIZER ? size + 1 : MAX(usual, size + 8);
    struct TlArenaBlock *block = g_malloc(sizeof *block + block_size);
    block->older = arena->blocks;
    block->size = block_size;
    *arena = (TlArena){block->data, block_size, block};
}

void *tl_arena_alloc0(TlArena *arena, size_t size)
{
    return memset(tl_arena_alloc(arena, size), 0, size);
}

char *tl_arena_strndup(TlArena *arena, const char *text, size_t max_length)
{
    size_t length = strnlen(text, max_length);
    char *copy = tl_arena_alloc(arena, length + 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *tl_arena_strdup(TlArena *arena, const char *text)
{
    return tl_arena_strndup(arena, text, strlen(text));
}

char *tl_arena_printf(TlArena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return tl_arena_strdup(arena, text);
}

static void free_blocks(struct TlArenaBlock *block)
{
    while (block) {
        struct TlArenaBlock *older = block->older;
        g_free(block);
        block = older;
    }
}

void tl_arena_reset(TlArena *arena)
{
    struct TlArenaBlock *newest = arena->blocks;
    if (!newest)
        return;
    free_blocks(g_steal_pointer(&newest->older));
    *arena = (TlArena){newest->data, newest->size, newest};
}

void tl_arena_clear(TlArena *arena)
{
    free_blocks(arena->blocks);
    *arena = (TlArena){0};
}
