#include "formats/ftrace/programs.h"

#include "base/bisect.h"

#include <xxhash.h>

uint32_t tl_ftrace_hash_program(TlBytes path)
{
    path.size = strnlen((const char *)path.data, path.size);
    const uint8_t *slash = memrchr(path.data, '/', path.size);
    const TlBytes name = tl_bytes_clip(path, slash ? (size_t)(slash - path.data) + 1 : 0, SIZE_MAX);
    return (uint32_t)XXH3_64bits(name.data, name.size);
}

/* What the arguments of an exec show is of the program that calls it. */
static int compare_clues(const void *left_data, const void *right_data)
{
    const TlFtraceClue *left = left_data, *right = right_data;
    if (left->tid != right->tid)
        return left->tid < right->tid ? -1 : 1;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left->kind < right->kind) - (left->kind > right->kind);
}

void tl_ftrace_clues_sort(GArray *clues)
{
    g_array_sort(clues, compare_clues);
}

guint tl_ftrace_clues_find(const GArray *clues, int32_t tid, int64_t time)
{
    const TlFtraceClue *all = (const TlFtraceClue *)clues->data;
    return TL_BISECT(i, 0, clues->len, all[i].tid < tid || (all[i].tid == tid && all[i].time < time));
}

static void end_program(GArray *programs, TlFtraceProgram *program, int64_t time)
{
    program->end = time;
    if (program->bits != 0)
        g_array_append_vals(programs, program, 1);
    *program = (TlFtraceProgram){.begin = time, .tid = program->tid};
}

void tl_ftrace_programs_find(GArray *programs, const GArray *clues, TlLinuxFamily family)
{
    TlFtraceProgram program = {.begin = INT64_MIN};
    for (guint i = 0; i < clues->len; i++) {
        const TlFtraceClue *clue = &g_array_index(clues, TlFtraceClue, i);
        if (clue->tid != program.tid) {
            end_program(programs, &program, INT64_MAX);
            program = (TlFtraceProgram){.begin = INT64_MIN, .tid = clue->tid};
        }
        /* The stack of an exec's entry follows it, so a sign of 32 bits may be of the program before. */
        if (clue->kind == TL_FTRACE_CLUE_64_BITS)
            program.bits = 64;
        else if (clue->kind == TL_FTRACE_CLUE_32_BITS)
            program.bits = MAX(program.bits, 32);
        else if (clue->kind == TL_FTRACE_CLUE_EXEC_CALL
                     ? tl_linux_may_be_exec((TlLinuxAbi){family, program.bits}, (int32_t)clue->value)
                     : clue->kind != TL_FTRACE_CLUE_EXITED)
            end_program(programs, &program, clue->time);
    }
    end_program(programs, &program, INT64_MAX);
}

static bool covers(const TlFtraceProgram *program, int32_t tid, int64_t time)
{
    return program->tid == tid && time > program->begin && time <= program->end;
}

unsigned tl_ftrace_program_bits(const GArray *programs, int32_t tid, int64_t time, TlFtraceProgram *recent)
{
    if (covers(recent, tid, time))
        return recent->bits;
    const TlFtraceProgram *all = (const TlFtraceProgram *)programs->data;
    const guint found =
        TL_BISECT(i, 0, programs->len, all[i].tid < tid || (all[i].tid == tid && all[i].end < time));
    if (found == programs->len || !covers(&all[found], tid, time))
        return 0;
    *recent = all[found];
    return recent->bits;
}
