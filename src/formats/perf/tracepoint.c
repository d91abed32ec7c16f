#include "formats/perf/tracepoint.h"

#include "formats/perf/abi.h"

#include "formats/perf/print-format.h"

#include <event-parse.h>

#define PRINT_FORMAT "\nprint fmt: "
#define MAX_LAYOUT 32768

/* libtraceevent's parser keeps its place in global variables. */
static GMutex parser_lock;

int tl_perf_kernel_string_compare(const void *left, const void *right)
{
    uint64_t a = ((const TlPerfKernelString *)left)->address;
    uint64_t b = ((const TlPerfKernelString *)right)->address;
    return (a > b) - (a < b);
}

TlPerfField *tl_perf_tracepoint_field(const TlPerfTracepoint *tracepoint, const char *name)
{
    for (size_t i = 0; name && i < tracepoint->n_fields; i++) {
        if (g_str_equal(tracepoint->fields[i].name, name))
            return &tracepoint->fields[i];
    }
    return NULL;
}

static bool is_integer_size(uint64_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

/* The library also takes arrays of u8 for text, which are addresses and the like. */
static bool holds_characters(const struct tep_format_field *field)
{
    return strstr(field->type, "char") && !strstr(field->type, "unsigned") && !strchr(field->type, '*');
}

static TlPerfField convert_field(const struct tep_format_field *from, TlArena *arena)
{
    TlPerfField field = {
        .name = tl_arena_strdup(arena, from->name),
        .offset = (uint32_t)from->offset,
        .size = (uint32_t)from->size,
        .item_size = 1,
        .is_signed = from->flags & TEP_FIELD_IS_SIGNED,
        .is_pointer = from->flags & TEP_FIELD_IS_POINTER,
    };
    if (from->flags & TEP_FIELD_IS_DYNAMIC)
        field.place = from->flags & TEP_FIELD_IS_RELATIVE ? TL_PERF_PLACE_RELATIVE : TL_PERF_PLACE_DYNAMIC;
    bool is_array = from->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC) || field.size == 0;
    if (!is_array && is_integer_size(field.size))
        field.shape = TL_PERF_SHAPE_NUMBER;
    else if (is_array && holds_characters(from))
        field.shape = TL_PERF_SHAPE_TEXT;
    else
        field.shape = TL_PERF_SHAPE_LIST;
    if (field.shape != TL_PERF_SHAPE_TEXT && is_integer_size(from->elementsize))
        field.item_size = (uint8_t)from->elementsize;
    return field;
}

static void add_fields(TlPerfTracepoint *tracepoint, const struct tep_format_field *list, size_t room,
                       TlArena *arena)
{
    for (; list && tracepoint->n_fields < room; list = list->next) {
        if (list->name && list->type)
            tracepoint->fields[tracepoint->n_fields++] = convert_field(list, arena);
    }
}

static const TlPerfField *find_own_name(const TlPerfTracepoint *tracepoint)
{
    if (!g_str_equal(tracepoint->system, "sched"))
        return NULL;
    if (g_str_equal(tracepoint->name, "sched_switch"))
        return tl_perf_tracepoint_field(tracepoint, "prev_comm");
    return g_str_equal(tracepoint->name, "sched_process_exit") ? tl_perf_tracepoint_field(tracepoint, "comm")
                                                               : NULL;
}

static TlPerfTracepoint *convert(const struct tep_event *event, const char *system, TlArena *arena)
{
    size_t room = (size_t)event->format.nr_common + (size_t)event->format.nr_fields;
    TlPerfTracepoint *tracepoint = tl_arena_new0(arena, TlPerfTracepoint, 1);
    tracepoint->system = tl_arena_strdup(arena, system);
    tracepoint->name = tl_arena_strdup(arena, event->name);
    tracepoint->fields = tl_arena_new0(arena, TlPerfField, room);
    add_fields(tracepoint, event->format.common_fields, room, arena);
    tracepoint->n_common_fields = tracepoint->n_fields;
    add_fields(tracepoint, event->format.fields, room, arena);

    tracepoint->own_name = find_own_name(tracepoint);
    tracepoint->taken_names = (tl_perf_tracepoint_field(tracepoint, "ip") ? TL_PERF_SAMPLE_IP : 0) |
                              (tl_perf_tracepoint_field(tracepoint, "addr") ? TL_PERF_SAMPLE_ADDR : 0) |
                              (tl_perf_tracepoint_field(tracepoint, "period") ? TL_PERF_SAMPLE_PERIOD : 0);
    return tracepoint;
}

/* The library trusts its text to come from the kernel, so it gets only lines of the kernel's shape. */
static bool is_well_formed(const char *layout)
{
    static const char pattern[] =
        "^name: \\w+\\nID: \\d{1,9}\\nformat:\\n"
        "(?:\\n|\\tfield:\\w++(?:[ *]++\\w++(?:\\(\\(\\w+\\)\\))?)++" /* type and name */
        "(?:[ *]*+\\[[\\w ()*+/<-]*+\\](?: \\w++)?)*+;"
        "\\toffset:\\d{1,5};\\tsize:\\d{1,5};(?:\\tsigned:[01];)?\\n)*+$";
    /* The pattern's \w also takes Latin-1 letters. */
    return strlen(layout) <= MAX_LAYOUT && g_str_is_ascii(layout) &&
           g_regex_match_simple(pattern, layout, G_REGEX_RAW, 0);
}

static TlPerfTracepoint *parse_layout(const char *system, const char *layout, const TlPerfKernel *kernel,
                                      TlArena *arena)
{
    struct tep_handle *handle = is_well_formed(layout) ? tep_alloc() : NULL;
    if (!handle)
        return NULL;
    tep_set_long_size(handle, (int)kernel->long_size);
    g_autofree char *text = g_strconcat(layout, PRINT_FORMAT "\"\"\n", NULL);

    g_mutex_lock(&parser_lock);
    tep_set_loglevel(TEP_LOG_NONE);
    tep_parse_event(handle, text, strlen(text), "");
    g_mutex_unlock(&parser_lock);

    const struct tep_event *event = tep_get_first_event(handle);
    TlPerfTracepoint *tracepoint = event ? convert(event, system, arena) : NULL;
    tep_free(handle);
    return tracepoint;
}

const TlPerfTracepoint *tl_perf_tracepoint_parse(const char *system, TlBytes text, const TlPerfKernel *kernel,
                                                 TlArena *arena)
{
    g_autofree char *layout = g_strndup((const char *)text.data, text.size);
    char *print_format = strstr(layout, PRINT_FORMAT);
    if (!print_format)
        return NULL;
    *print_format = '\0';
    TlPerfTracepoint *tracepoint = parse_layout(system, layout, kernel, arena);
    if (tracepoint)
        tracepoint->print_format =
            tl_perf_print_format_compile(print_format + strlen(PRINT_FORMAT), tracepoint, kernel, arena);
    return tracepoint;
}
