#include "formats/linux/tracepoint-parser.h"

#include "formats/linux/print-format.h"

#define PRINT_FORMAT "\nprint fmt: "
#define MAX_LAYOUT 32768
#define MAX_PAYLOAD 65535

/* What the C declaration of a field tells. */
typedef struct {
    const char *name;
    size_t name_length;
    TlLinuxFieldLocation location;
    bool has_type, is_array, is_pointer, is_char, is_unsigned;
    unsigned type_size; /* 0 if the type's name is not known */
    uint64_t n_items;   /* 0 if an array's length is no plain number */
} Declaration;

static bool take(const char **at, const char *wanted)
{
    *at += strspn(*at, " \t");
    if (!g_str_has_prefix(*at, wanted))
        return false;
    *at += strlen(wanted);
    return true;
}

static bool take_number(const char **at, const char *before, const char *after, uint32_t *number)
{
    if (!take(at, before) || !g_ascii_isdigit(**at))
        return false;
    char *end = NULL;
    uint64_t value = g_ascii_strtoull(*at, &end, 10);
    *at = end;
    *number = (uint32_t)value;
    return value <= MAX_PAYLOAD && take(at, after);
}

/* Steps over the brackets that open at `*at`, with all that is nested or quoted in them. */
static bool skip_brackets(const char **at)
{
    unsigned depth = 0;
    for (bool quoted = false; **at;) {
        char next = *(*at)++;
        if (next == '"')
            quoted = !quoted;
        else if (!quoted && (next == '(' || next == '['))
            depth++;
        else if (!quoted && (next == ')' || next == ']') && --depth == 0)
            return true;
    }
    return false;
}

static unsigned size_of_type(const char *word, unsigned size_so_far, unsigned long_size)
{
    static const struct {
        const char *name;
        unsigned size;
    } types[] = {
        {"char", 1},     {"short", 2}, {"u16", 2}, {"s16", 2},  {"le16", 2}, {"be16", 2},    {"int16_t", 2},
        {"uint16_t", 2}, {"u32", 4},   {"s32", 4}, {"le32", 4}, {"be32", 4}, {"int32_t", 4}, {"uint32_t", 4},
        {"pid_t", 4},    {"u64", 8},   {"s64", 8}, {"le64", 8}, {"be64", 8}, {"int64_t", 8}, {"uint64_t", 8},
    };
    if (g_str_equal(word, "long") || g_str_equal(word, "size_t"))
        return size_so_far == long_size ? 8 : long_size;
    if (g_str_equal(word, "int"))
        return size_so_far ? size_so_far : 4;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_str_equal(word + strspn(word, "_"), types[i].name))
            return types[i].size;
    }
    return size_so_far;
}

/* The last word of a declaration is the name, so each word is of the type once another follows. */
static void add_word(Declaration *declaration, const char *next, size_t length, unsigned long_size)
{
    g_autofree char *word = g_strndup(declaration->name, declaration->name_length);
    declaration->name = next;
    declaration->name_length = length;
    if (!word)
        return;
    if (g_str_equal(word, "__data_loc")) {
        declaration->location = TL_LINUX_FIELD_DYNAMIC;
    } else if (g_str_equal(word, "__rel_loc")) {
        declaration->location = TL_LINUX_FIELD_RELATIVE;
    } else {
        declaration->has_type = true;
        declaration->is_char |= g_str_equal(word, "char");
        declaration->is_unsigned |= g_str_equal(word, "unsigned");
        declaration->type_size = size_of_type(word, declaration->type_size, long_size);
    }
}

static void add_dimension(Declaration *declaration, const char *brackets)
{
    uint32_t length = 0;
    bool is_plain = take_number(&brackets, "[", "]", &length);
    declaration->is_array = true;
    declaration->n_items = is_plain ? MIN(declaration->n_items * length, MAX_PAYLOAD + 1) : 0;
}

/* Reads up to the semicolon. Attributes, such as the type tags of kernels built with clang, say nothing of
 * the layout. */
static bool parse_declaration(const char **at, Declaration *declaration, unsigned long_size)
{
    while (!take(at, ";")) {
        const char *start = *at;
        if (take(at, "__attribute__")) {
            *at += strspn(*at, " ");
            if (**at != '(' || !skip_brackets(at))
                return false;
        } else if (*start == '(' || *start == '[') {
            if (!skip_brackets(at))
                return false;
            if (*start == '[')
                add_dimension(declaration, start);
            else
                declaration->is_pointer |= start[1] == '*';
        } else if (take(at, "*")) {
            declaration->is_pointer = true;
        } else {
            *at += strspn(start, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
            if (*at == start)
                return false;
            add_word(declaration, start, (size_t)(*at - start), long_size);
        }
    }
    return declaration->name != NULL;
}

static bool is_integer_size(uint64_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static uint64_t item_size_of(const Declaration *declaration, uint32_t size, unsigned long_size)
{
    bool has_length = declaration->location == TL_LINUX_FIELD_FIXED && size > 0 && declaration->n_items > 0;
    if (has_length)
        return size / declaration->n_items;
    return declaration->is_pointer ? long_size : declaration->type_size;
}

static void set_shape(TlLinuxField *field, const Declaration *declaration, unsigned long_size)
{
    bool is_array =
        declaration->is_array || declaration->location != TL_LINUX_FIELD_FIXED || field->size == 0;
    /* Before Linux 2.6.32 a dynamic field had no type, and was a string. */
    bool holds_characters = !declaration->has_type ||
                            (declaration->is_char && !declaration->is_unsigned && !declaration->is_pointer);
    if (!is_array && is_integer_size(field->size))
        field->shape = TL_LINUX_SHAPE_NUMBER;
    else
        field->shape = is_array && holds_characters ? TL_LINUX_SHAPE_TEXT : TL_LINUX_SHAPE_LIST;
    uint64_t item_size = item_size_of(declaration, field->size, long_size);
    field->item_size =
        field->shape != TL_LINUX_SHAPE_TEXT && is_integer_size(item_size) ? (uint8_t)item_size : 1;
}

/* `field:char comm[16]; offset:8; size:16; signed:0;` Old kernels leave out the last part. */
static bool parse_field(const char *at, TlLinuxField *field, unsigned long_size, TlArena *arena)
{
    Declaration declaration = {.n_items = 1};
    uint32_t is_signed = 0;
    if (!take(&at, "field:") || !parse_declaration(&at, &declaration, long_size) ||
        !take_number(&at, "offset:", ";", &field->offset) || !take_number(&at, "size:", ";", &field->size) ||
        (*at && !take_number(&at, "signed:", ";", &is_signed)))
        return false;
    field->name = tl_arena_strndup(arena, declaration.name, declaration.name_length);
    field->location = (uint8_t)declaration.location;
    field->is_signed = is_signed;
    field->is_pointer = declaration.is_pointer;
    set_shape(field, &declaration, long_size);
    return true;
}

static const TlLinuxField *find_own_name(const TlLinuxTracepoint *tracepoint)
{
    if (!g_str_equal(tracepoint->system, "sched"))
        return NULL;
    if (g_str_equal(tracepoint->name, "sched_switch"))
        return tl_linux_tracepoint_field(tracepoint, "prev_comm");
    return g_str_equal(tracepoint->name, "sched_process_exit") ? tl_linux_tracepoint_field(tracepoint, "comm")
                                                               : NULL;
}

/* Three lines of heading, the common fields, an empty line and the tracepoint's own fields. */
static TlLinuxTracepoint *parse_layout(const char *layout, unsigned long_size, TlArena *arena)
{
    g_auto(GStrv) lines = g_strsplit(layout, "\n", -1);
    size_t n_lines = g_strv_length(lines);
    const char *name = lines[0];
    if (n_lines < 3 || !take(&name, "name: ") || !*name || !g_str_equal(lines[2], "format:"))
        return NULL;
    TlLinuxTracepoint *tracepoint = tl_arena_new0(arena, TlLinuxTracepoint, 1);
    tracepoint->name = tl_arena_strdup(arena, name);
    tracepoint->fields = tl_arena_new0(arena, TlLinuxField, n_lines);
    bool is_common = true;
    for (size_t i = 3; i < n_lines; i++) {
        if (!*lines[i])
            is_common = false;
        else if (!parse_field(lines[i], &tracepoint->fields[tracepoint->n_fields++], long_size, arena))
            return NULL;
        tracepoint->n_common_fields += is_common;
    }
    return tracepoint;
}

const TlLinuxTracepoint *tl_linux_tracepoint_parse(const char *system, TlBytes text,
                                                   const TlLinuxKernel *kernel, TlArena *arena)
{
    g_autofree char *layout = g_strndup((const char *)text.data, text.size);
    char *print_format = strstr(layout, PRINT_FORMAT);
    if (!print_format || print_format - layout > MAX_LAYOUT)
        return NULL;
    *print_format = '\0';
    TlLinuxTracepoint *tracepoint = parse_layout(layout, kernel->long_size, arena);
    if (!tracepoint)
        return NULL;
    tracepoint->system = tl_arena_strdup(arena, system);
    tracepoint->big_endian = kernel->big_endian;
    tracepoint->own_name = find_own_name(tracepoint);
    if (tl_linux_tracepoint_field(tracepoint, "prev_state"))
        tracepoint->task_states = tl_task_states_of_print_format(print_format + strlen(PRINT_FORMAT));
    tracepoint->print_format =
        tl_linux_print_format_compile(print_format + strlen(PRINT_FORMAT), tracepoint, kernel, arena);
    return tracepoint;
}
