/* The address space of every process at every moment. Each state is a search tree that shares all but a
 * few nodes with the state before it, so a fork costs nothing and a mapping costs a path in the tree. */
#pragma once

#include "symbols/program.h"

#include <glib.h>

/* See lasting.h. */
typedef enum {
    TL_TENURE_UNASKED,
    TL_TENURE_LASTING,
    TL_TENURE_NOT_LINKED,
    TL_TENURE_NO_FILES,
} TlTenure;

/* A mapping, with the build id or debug link that later records added to it. */
typedef struct {
    TlMapping mapping;
    int64_t pid;        /* that made it */
    const char *symbol; /* names all of it, or is NULL */
    const char *debug_link;
    uint32_t debug_link_crc;
    _Atomic TlTenure tenure; /* these two are left to the owner of the spaces */
    struct TlBinary *binary;
} TlRegion;

typedef enum {
    TL_SPACE_MAP,
    TL_SPACE_UNLOAD,
    TL_SPACE_BUILD_ID,
    TL_SPACE_DEBUG_LINK,
    TL_SPACE_FORK,
    TL_SPACE_EXEC,
} TlSpaceChangeKind;

typedef struct {
    TlSpaceChangeKind kind;
    TlMoment moment;
    int64_t parent;
    TlRegion region; /* its `pid` always counts, and the rest as far as the kind needs it */
} TlSpaceChange;

/* Immutable, and shared between threads. */
typedef struct TlSpaces TlSpaces;
typedef struct TlSpace TlSpace;

/* Sorts an array of TlSpaceChange and applies them in order. Keeps a reference to `changes`, in which the
 * regions lie. `earlier` may be NULL; it only keeps identities apart. */
TlSpaces *tl_spaces_new(GArray *changes, const TlSpaces *earlier);

/* The same for changes that come on top of those of `earlier`, at a cost that follows what they affect. Each
 * TlSpaces can be extended once. NULL if all changes must be applied anew. */
TlSpaces *tl_spaces_extend(const TlSpaces *earlier, GArray *changes);
void tl_spaces_free(TlSpaces *spaces);

/* NULL for a process that no change mentions. */
const TlSpace *tl_spaces_at(const TlSpaces *spaces, int64_t pid, TlMoment moment);

/* True only if tl_spaces_at() would give this space, which may be NULL. Quicker, for trying the last one
 * again. */
bool tl_space_is_at(const TlSpace *space, int64_t pid, TlMoment moment);

/* No other state has this number, in these spaces or any that they were made from. 0 for NULL. */
uint64_t tl_space_identity(const TlSpace *space);

/* NULL while nothing is mapped. */
const TlProgram *tl_space_program(const TlSpace *space);

const TlRegion *tl_space_find(const TlSpace *space, uint64_t address);

/* What is mapped at `*address`, or NULL in a gap. Lowers `*address` to where that stretch begins. */
const TlRegion *tl_space_find_stretch(const TlSpace *space, uint64_t *address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSpaces, tl_spaces_free)
