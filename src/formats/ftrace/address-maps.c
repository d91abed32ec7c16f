#include "formats/ftrace/address-maps.h"

#define DELETED " (deleted)"
#define MAX_ANCESTORS 64

/* When a map holds. */
typedef struct {
    int64_t begin, end;
    bool is_known;
} Validity;

/* A map is of the last program of a thread that began or exited during the recording. Any other thread's may
 * be from before its exec, unless the name of the program tells. */
static Validity find_validity(const GArray *clues, int32_t tid, const char *program)
{
    const size_t length = strlen(program) - (g_str_has_suffix(program, DELETED) ? strlen(DELETED) : 0);
    const uint32_t name = tl_ftrace_hash_program((TlBytes){(const uint8_t *)program, length});
    Validity validity = {INT64_MIN, INT64_MAX, true};
    bool was_born = false, has_exited = false;
    for (guint i = tl_ftrace_clues_find(clues, tid, INT64_MIN); i < clues->len; i++) {
        const TlFtraceClue *clue = &g_array_index(clues, TlFtraceClue, i);
        if (clue->tid != tid)
            break;
        if (clue->kind == TL_FTRACE_CLUE_BORN && has_exited) {
            validity.end = clue->time;
            break;
        }
        was_born |= clue->kind == TL_FTRACE_CLUE_BORN;
        if (clue->kind == TL_FTRACE_CLUE_BORN || clue->kind == TL_FTRACE_CLUE_EXEC)
            validity = (Validity){clue->time, INT64_MAX, was_born || clue->value == name};
        else if (clue->kind == TL_FTRACE_CLUE_EXITED)
            has_exited = validity.is_known = true;
    }
    return validity;
}

/* When the program that a thread runs from `begin` on was started, by itself or an ancestor; or 0. */
static int64_t find_exec(const GArray *clues, int32_t tid, int64_t begin)
{
    for (int i = 0; i < MAX_ANCESTORS && begin < INT64_MAX; i++) {
        const guint after = tl_ftrace_clues_find(clues, tid, begin + 1);
        const TlFtraceClue *start = after > 0 ? &g_array_index(clues, TlFtraceClue, after - 1) : NULL;
        if (!start || start->tid != tid || start->kind == TL_FTRACE_CLUE_EXITED)
            break;
        if (start->kind == TL_FTRACE_CLUE_EXEC)
            return start->time;
        tid = (int32_t)start->value;
        begin = start->time;
    }
    return 0;
}

/* Takes "HEX HEX TEXT". NULL if there is no such line. */
static const char *take_line(char **rest, uint64_t *first, uint64_t *second)
{
    char *at = strsep(rest, "\n");
    if (!at)
        return NULL;
    *first = g_ascii_strtoull(at, &at, 16);
    *second = g_ascii_strtoull(at, &at, 16);
    return *at == ' ' ? at + 1 : NULL;
}

static void report_file(TlSymbols *symbols, int32_t tid, int64_t begin, const char *program,
                        TlMapping mapping)
{
    /* trace-cmd cuts paths at a blank, which also drops " (deleted)". Only the program's is whole. */
    const size_t length = strlen(mapping.path);
    mapping.is_program = strncmp(program, mapping.path, length) == 0 && strchr(" ", program[length]);
    mapping.kind = *mapping.path == '/' ? TL_MAPPING_WHOLE_FILE : TL_MAPPING_BY_OFFSET;
    mapping.path = mapping.is_program ? program : mapping.path;
    mapping.path_length = SIZE_MAX;
    if (*mapping.path == '/' || g_str_equal(mapping.path, "[vdso]"))
        tl_symbols_add_mapping(symbols, tid, (TlMoment){begin, 0}, &mapping);
}

/* "PID COUNT PROGRAM", and then "START END PATH" for each range. Those of one file follow each other. */
static void report_map(TlSymbols *symbols, const GArray *clues, bool is_dated, const char *text)
{
    g_autofree char *copy = g_strdup(text);
    char *rest = copy;
    uint64_t tid = 0, count = 0;
    const char *program = take_line(&rest, &tid, &count);
    if (!program || tid == 0 || tid > INT32_MAX)
        return;
    const Validity validity = find_validity(clues, (int32_t)tid, program);
    if (!validity.is_known)
        return;
    const int64_t started = is_dated ? find_exec(clues, (int32_t)tid, validity.begin) : 0;
    for (TlMapping file = {0};;) {
        uint64_t start = 0, end = 0;
        const char *path = take_line(&rest, &start, &end);
        if (file.path && (g_strcmp0(path, file.path) != 0 || start < file.start + file.size)) {
            report_file(symbols, (int32_t)tid, validity.begin, program, file);
            file.path = NULL;
        }
        if (!path || end <= start)
            break;
        if (!file.path)
            file = (TlMapping){.start = start, .path = path, .wall_time = started};
        file.size = end - file.start;
    }
    if (validity.end < INT64_MAX)
        tl_symbols_add_exec(symbols, (int32_t)tid, (TlMoment){validity.end, 0});
}

void tl_ftrace_report_address_maps(const TlFtraceRecording *recording, const GArray *clues)
{
    if (recording->address_maps->len == 0 || recording->streams->len == 0)
        return;
    g_autoptr(GArray) milestones = g_array_new(FALSE, FALSE, sizeof(TlFtraceClue));
    for (guint i = 0; i < clues->len; i++) {
        const TlFtraceClue *clue = &g_array_index(clues, TlFtraceClue, i);
        if (clue->kind <= TL_FTRACE_CLUE_EXITED)
            g_array_append_vals(milestones, clue, 1);
    }
    const bool is_dated = g_array_index(recording->streams, TlFtraceStream, 0).instance->clock.is_dated;
    for (guint i = 0; i < recording->address_maps->len; i++)
        report_map(recording->user_symbols, milestones, is_dated, recording->address_maps->pdata[i]);
}
