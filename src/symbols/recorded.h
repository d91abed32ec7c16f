/* What a trace tells about the code in its processes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A position in the trace. A change to an address space applies to lookups at its moment and after. */
typedef struct {
    int64_t time;
    uint64_t order; /* decides between equal times: the record's locator */
} TlMoment;

static inline bool tl_moment_is_before(TlMoment left, TlMoment right)
{
    return left.time < right.time || (left.time == right.time && left.order < right.order);
}

#define TL_BUILD_ID_MAX 32

/* Size 0 means unknown. An id that was padded with zeros, as old perf does, matches the shorter one. */
typedef struct {
    uint8_t size;
    uint8_t bytes[TL_BUILD_ID_MAX];
} TlBuildId;

/* Keeps the first TL_BUILD_ID_MAX bytes. */
TlBuildId tl_build_id_new(const void *bytes, size_t size);

/* The address space of the kernel, its modules and BPF code. */
#define TL_KERNEL_PID INT64_C(-1)

/* Which file of a machine it is. What is unknown is 0. */
typedef struct {
    uint32_t major, minor; /* of its device */
    uint64_t number, generation;
} TlInode;

typedef enum {
    TL_MAPPING_BY_OFFSET,  /* `start` shows the file from `file_offset` on (perf) */
    TL_MAPPING_BY_BASE,    /* an ELF file was loaded at `start`, position-independent or not (LTTng) */
    TL_MAPPING_WHOLE_FILE, /* the same to its last page, at a moment that is not known (trace.dat) */
    TL_MAPPING_IN_PLACE,   /* generated code, whose symbols have the addresses that it ran at (simpleperf) */
} TlMappingKind;

/* A mapping cuts away what it overlaps. These paths have a meaning of their own:
 *   in TL_KERNEL_PID  "[kernel.kallsyms]SYMBOL", with that symbol's address in `file_offset`;
 *                     any other is a module: "[name]" or the path of its file
 *   elsewhere         "[vdso]"; "//anon" and the like, which /tmp/perf-PID.map names */
typedef struct {
    TlMappingKind kind;
    uint64_t start, size;
    uint64_t file_offset;
    const char *path; /* copied, up to a NUL or `path_length` bytes */
    size_t path_length;
    TlBuildId build_id;
    bool is_data;       /* not executable, so that no JIT map names it */
    bool already_there; /* from a state dump: it also serves earlier lookups that find nothing else */
    bool is_program;    /* of a TL_MAPPING_WHOLE_FILE: it is no library */

    /* Without a build id, these distinguish the file from a later one at the same path. */
    TlInode inode;
    int64_t wall_time; /* when it was mapped, in nanoseconds since 1970, or 0 */
} TlMapping;

/* The registers and the top of the stack of a user thread, as perf samples them. */
typedef struct {
    bool is_32_bit; /* PERF_SAMPLE_REGS_ABI_32 */
    uint64_t register_mask;
    const uint64_t *registers; /* in host order, one for each set bit of the mask, in perf's numbering */
    const uint8_t *stack;      /* memory from the stack pointer up, as recorded */
    size_t stack_size;
} TlUserState;
