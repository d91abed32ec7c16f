/* Which program each thread ran when. That decides what the number of a system call means, and from when on
 * a process's address map holds. No event says so outright, so the indexing collects clues. */
#pragma once

#include "base/reader.h"
#include "formats/linux/calls.h"

typedef enum {
    TL_FTRACE_CLUE_BORN,
    TL_FTRACE_CLUE_EXEC,
    TL_FTRACE_CLUE_EXITED,
    TL_FTRACE_CLUE_EXEC_CALL, /* it began a call whose number is that of an exec, in one of the two widths */
    TL_FTRACE_CLUE_64_BITS,
    TL_FTRACE_CLUE_32_BITS,
} TlFtraceClueKind;

typedef struct {
    int64_t time;
    int32_t tid;
    TlFtraceClueKind kind;
    uint32_t value; /* of a birth, the parent; of an exec, tl_ftrace_hash_program(); of a call, its number */
} TlFtraceClue;

/* Of the file's base name. */
uint32_t tl_ftrace_hash_program(TlBytes path);

/* By thread, and then by time. */
void tl_ftrace_clues_sort(GArray *clues);

/* The first of the sorted clues that is about this thread at this time or later, or about a later thread. */
guint tl_ftrace_clues_find(const GArray *clues, int32_t tid, int64_t time);

/* A thread's program had that many bits, after `begin` and up to `end`. */
typedef struct {
    int64_t begin, end;
    int32_t tid;
    uint32_t bits; /* 32, 64, or 0 if unknown */
} TlFtraceProgram;

/* Appends to `programs` those whose width the sorted clues tell, in the same order. */
void tl_ftrace_programs_find(GArray *programs, const GArray *clues, TlLinuxFamily family);

/* `recent` is the answer to an earlier call, or zeros. */
unsigned tl_ftrace_program_bits(const GArray *programs, int32_t tid, int64_t time, TlFtraceProgram *recent);
