#include "formats/ctf/schema/link.h"
#include "base/bisect.h"
#include "formats/ctf/schema/duplicates.h"

#include <inttypes.h>
#include <string.h>

/* Each of these costs time for every event, or every event class, however few bits it has. */
#define MAX_UNSIZED_FIELDS 4096
#define MAX_SELECTING_RANGES 4096
#define MAX_COMMON_MEMBERS 1024

typedef struct {
    TlCtfSchema *schema;
    TlCtfStreamClass *stream_class;
    TlCtfScope scope;
    TlCtfField *roots[TL_CTF_N_SCOPES];
    TlCtfField *ancestors[TL_CTF_MAX_DEPTH]; /* each one's last child is the one being linked */
    unsigned depth;
    size_t n_fields;
    size_t n_unsized;    /* in this scope */
    GPtrArray *targets;  /* of the path being resolved */
    GArray *same_as;     /* for each register, the one that it was merged with, or itself */
    GPtrArray *numbered; /* every field that has a register */
    GError **error;
} Linker;

static const uint16_t roles_of_scope[TL_CTF_N_SCOPES] = {
    [TL_CTF_PACKET_HEADER] = TL_CTF_ROLE(MAGIC) | TL_CTF_ROLE(STREAM_CLASS) | TL_CTF_ROLE(STREAM),
    [TL_CTF_PACKET_CONTEXT] = TL_CTF_ROLE(PACKET_SIZE) | TL_CTF_ROLE(CONTENT_SIZE) | TL_CTF_ROLE(BEGIN_TIME) |
                              TL_CTF_ROLE(END_TIME) | TL_CTF_ROLE(DISCARDED) | TL_CTF_ROLE(SEQUENCE),
    [TL_CTF_EVENT_HEADER] = TL_CTF_ROLE(EVENT_CLASS) | TL_CTF_ROLE(TIME),
};

static bool spend(Linker *linker, size_t count, TlCtfTextPosition position)
{
    linker->n_fields += count;
    return linker->n_fields <= linker->schema->max_fields ||
           tl_ctf_fail(linker->error, position,
                       "The types expand to more than %zu fields, the limit for metadata of this size.",
                       linker->schema->max_fields);
}

static bool check_count(Linker *linker, const TlCtfField *field, size_t count, int limit, const char *what)
{
    return count <= (size_t)limit || tl_ctf_fail(linker->error, field->position,
                                                 "There are more %s than the limit of %d.", what, limit);
}

/* Whether it is empty, or an earlier field decides its size. */
static bool is_unsized(const TlCtfField *field)
{
    bool has_length = field->kind == TL_CTF_ARRAY || field->kind == TL_CTF_TEXT;
    return field->path ||
           (has_length ? field->length == 0 : field->kind == TL_CTF_STRUCT && field->n_children == 0);
}

static TlCtfField *find_child(const TlCtfField *parent, uint32_t count, const char *key)
{
    while (count-- > 0) {
        if (key && g_strcmp0(parent->children[count].key, key) == 0)
            return &parent->children[count];
    }
    return NULL;
}

static bool is_ancestor(const Linker *linker, const TlCtfField *field)
{
    for (unsigned i = 0; i < linker->depth; i++) {
        if (linker->ancestors[i] == field)
            return true;
    }
    return false;
}

/* Arrays, variants and optionals take no name: they stand for what is being decoded in them. */
static void collect_targets(Linker *linker, TlCtfField *field, const char **names, size_t n_names)
{
    if (!field)
        return;
    linker->n_fields++;
    if (field->kind == TL_CTF_STRUCT && n_names > 0) {
        collect_targets(linker, find_child(field, field->n_children, names[0]), names + 1, n_names - 1);
    } else if (is_ancestor(linker, field) && field->kind != TL_CTF_STRUCT) {
        TlCtfField *current = &field->children[field->n_children - 1];
        size_t named = n_names > 1 && g_strcmp0(current->key, names[0]) == 0; /* TSDL may name the option */
        guint before = linker->targets->len;
        collect_targets(linker, current, names, n_names);
        if (named && linker->targets->len == before)
            collect_targets(linker, current, names + 1, n_names - 1);
    } else if ((field->kind == TL_CTF_VARIANT || field->kind == TL_CTF_OPTIONAL) && field->n_children > 0) {
        for (uint32_t i = 0; i < field->n_children; i++)
            collect_targets(linker, &field->children[i], names, n_names);
    } else if (n_names == 0) {
        g_ptr_array_add(linker->targets, field);
    }
}

static void collect_relative_targets(Linker *linker, const TlCtfPath *path)
{
    size_t first = 0;
    for (unsigned depth = linker->depth; depth-- > 0 && first < path->n_names;) {
        TlCtfField *structure = linker->ancestors[depth];
        if (structure->kind != TL_CTF_STRUCT)
            continue;
        if (!path->names[first]) {
            first++;
        } else if (path->kind == TL_CTF_PATH_RELATIVE || path->n_names > 1) {
            collect_targets(linker, structure, path->names + first, path->n_names - first);
            if (path->kind == TL_CTF_PATH_RELATIVE)
                return;
        } else {
            collect_targets(linker, find_child(structure, structure->n_children - 1, path->names[0]), NULL,
                            0);
        }
        if (linker->targets->len > 0)
            return;
    }
}

static TlCtfRegister final_register(const Linker *linker, TlCtfRegister number)
{
    while (g_array_index(linker->same_as, TlCtfRegister, number) != number)
        number = g_array_index(linker->same_as, TlCtfRegister, number);
    return number;
}

/* Several targets lie in different options of a variant, so they can share a register. */
static void connect(Linker *linker, TlCtfField *field)
{
    for (unsigned i = 0; i < linker->targets->len; i++) {
        TlCtfField *target = linker->targets->pdata[i];
        if (!target->store) {
            target->store = linker->schema->n_registers++;
            g_array_append_val(linker->same_as, target->store);
            g_ptr_array_add(linker->numbered, target);
        }
        TlCtfRegister number = final_register(linker, target->store);
        if (i == 0)
            field->source = number;
        g_array_index(linker->same_as, TlCtfRegister, number) = field->source;
    }
    g_ptr_array_add(linker->numbered, field);
}

/* Returns the field that gives the length or selects. */
static const TlCtfField *resolve_path(Linker *linker, TlCtfField *field)
{
    const TlCtfPath *path = field->path;
    g_ptr_array_set_size(linker->targets, 0);
    if (path->kind != TL_CTF_PATH_ABSOLUTE)
        collect_relative_targets(linker, path);
    else if (path->origin <= linker->scope)
        collect_targets(linker, linker->roots[path->origin], path->names, path->n_names);

    bool is_length = field->kind == TL_CTF_ARRAY || field->kind == TL_CTF_TEXT;
    const char *what = is_length ? "length" : "selector";
    const char *name = path->n_names && path->names[path->n_names - 1] ? path->names[path->n_names - 1] : "";
    if (linker->targets->len == 0) {
        tl_ctf_fail(linker->error, field->position, "The %s \"%s\" is not an earlier field.", what, name);
        return NULL;
    }
    for (unsigned i = 0; i < linker->targets->len; i++) {
        const TlCtfField *target = linker->targets->pdata[i];
        if (!tl_ctf_field_is_integer(target) &&
            !(target->kind == TL_CTF_BOOLEAN && field->kind == TL_CTF_OPTIONAL)) {
            tl_ctf_fail(linker->error, field->position, "The %s \"%s\" is not an integer.", what, name);
            return NULL;
        }
    }
    if (path->kind == TL_CTF_PATH_ABSOLUTE && path->origin <= TL_CTF_PACKET_CONTEXT &&
        linker->scope > TL_CTF_PACKET_CONTEXT)
        linker->stream_class->events_need_packet = true;
    connect(linker, field);
    return linker->targets->pdata[0];
}

static void add_ranges_with_label(GArray *ranges, const TlCtfField *tag, const char *label, uint32_t option)
{
    uint32_t low = TL_BISECT(i, 0, tag->n_ranges, strcmp(tag->ranges[i].label, label) < 0);
    for (; low < tag->n_ranges && g_str_equal(tag->ranges[low].label, label); low++) {
        TlCtfRange range = {tag->ranges[low].low, tag->ranges[low].high, NULL, option};
        g_array_append_val(ranges, range);
    }
}

/* Names as written come first. Some producers put an underscore before the option but not the label. */
static bool select_by_label(Linker *linker, TlCtfField *variant, const TlCtfField *tag)
{
    if (!tag->is_enum)
        return tl_ctf_fail(linker->error, variant->position,
                           "The variant's tag \"%s\" is not an enumeration.", tag->key);
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(TlCtfRange));
    for (uint32_t i = 0; i < variant->n_children && ranges->len <= linker->schema->max_fields; i++)
        add_ranges_with_label(ranges, tag, variant->children[i].key, i);
    for (uint32_t i = 0; i < variant->n_children && ranges->len <= linker->schema->max_fields; i++) {
        if (variant->children[i].name != variant->children[i].key)
            add_ranges_with_label(ranges, tag, variant->children[i].name, i);
    }
    tl_ctf_field_set_ranges(variant, &linker->schema->arena, ranges);
    return spend(linker, ranges->len, variant->position);
}

static bool link_field(Linker *linker, TlCtfField *field);

static bool link_children(Linker *linker, TlCtfField *field, const TlCtfField *shared, uint32_t count)
{
    if (linker->depth == TL_CTF_MAX_DEPTH)
        return tl_ctf_fail(linker->error, field->position, "Types are nested deeper than the limit of %d.",
                           TL_CTF_MAX_DEPTH);
    if (!spend(linker, count, field->position))
        return false;
    tl_ctf_field_set_children(field, &linker->schema->arena, shared, count);
    linker->ancestors[linker->depth++] = field;
    for (uint32_t i = 0; i < count; i++) {
        field->n_children = i + 1;
        if (!link_field(linker, &field->children[i]))
            return false;
        if (field->kind == TL_CTF_STRUCT || field->kind == TL_CTF_ARRAY)
            field->align = MAX(field->align, field->children[i].align);
    }
    linker->depth--;
    return true;
}

static bool link_field(Linker *linker, TlCtfField *field)
{
    if (field->native_order)
        field->big_endian = linker->schema->big_endian;
    field->roles &= roles_of_scope[linker->scope];
    if (field->kind == TL_CTF_ARRAY && field->length > TL_CTF_MAX_VALUES)
        return tl_ctf_fail(linker->error, field->position,
                           "An array has %" PRIu64 " elements, above the limit of %" PRId64 ".",
                           field->length, TL_CTF_MAX_VALUES);
    if (field->kind == TL_CTF_VARIANT && !field->path)
        return tl_ctf_fail(linker->error, field->position, "The variant has no tag.");
    linker->n_unsized += is_unsized(field);
    if (!check_count(linker, field, linker->n_unsized, MAX_UNSIZED_FIELDS,
                     "sequences, variants and empty fields in one structure"))
        return false;

    /* Until they are copied, the children are other scopes' too, and no path may reach them. */
    uint32_t count = field->n_children;
    field->n_children = 0;
    const TlCtfField *source = field->path ? resolve_path(linker, field) : NULL;
    if (field->path && !source)
        return false;
    if (count > 0 && !link_children(linker, field, field->children, count))
        return false;
    if (source && field->kind == TL_CTF_VARIANT && count > 0 && field->n_ranges == 0 &&
        !select_by_label(linker, field, source))
        return false;
    return !source ||
           check_count(linker, field, field->n_ranges, MAX_SELECTING_RANGES, "ranges that select an option");
}

static bool link_scope(Linker *linker, TlCtfScope scope, TlCtfField **root)
{
    linker->scope = scope;
    linker->n_unsized = 0;
    linker->roots[scope] = NULL;
    if (!*root)
        return true;
    if ((*root)->kind != TL_CTF_STRUCT)
        return tl_ctf_fail(linker->error, (*root)->position,
                           "A header, context or payload must be a structure.");
    TlCtfField *copy = tl_arena_new0(&linker->schema->arena, TlCtfField, 1);
    *copy = **root;
    *root = linker->roots[scope] = copy;
    return link_field(linker, copy);
}

static bool link_stream_class(Linker *linker, TlCtfStreamClass *stream_class)
{
    linker->stream_class = stream_class;
    if (!link_scope(linker, TL_CTF_PACKET_CONTEXT, &stream_class->packet_context) ||
        !link_scope(linker, TL_CTF_EVENT_HEADER, &stream_class->event_header) ||
        !link_scope(linker, TL_CTF_COMMON_CONTEXT, &stream_class->common_context))
        return false;

    const TlCtfField *common = stream_class->common_context;
    if (common && !check_count(linker, common, common->n_children, MAX_COMMON_MEMBERS,
                               "fields in a stream's event context"))
        return false;

    TlCtfField *cpu = tl_ctf_field_member(stream_class->packet_context, "cpu_id");
    if (cpu && tl_ctf_field_is_integer(cpu))
        cpu->roles |= TL_CTF_ROLE(CPU);

    for (size_t i = 0; i < stream_class->n_events; i++) {
        TlCtfEventClass *event = stream_class->events[i];
        if (!link_scope(linker, TL_CTF_SPECIFIC_CONTEXT, &event->context) ||
            !link_scope(linker, TL_CTF_PAYLOAD, &event->payload))
            return false;
    }
    return true;
}

static bool link_all_fields(TlCtfSchema *schema, GError **error)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    g_autoptr(GPtrArray) numbered = g_ptr_array_new();
    g_autoptr(GArray) same_as = g_array_new(false, true, sizeof(TlCtfRegister));
    g_array_set_size(same_as, 1);
    Linker linker = {
        .schema = schema, .targets = targets, .same_as = same_as, .numbered = numbered, .error = error};

    if (!link_scope(&linker, TL_CTF_PACKET_HEADER, &schema->packet_header))
        return false;
    for (unsigned i = 0; i < schema->stream_classes->len; i++) {
        if (!link_stream_class(&linker, schema->stream_classes->pdata[i]))
            return false;
    }
    for (unsigned i = 0; i < numbered->len; i++) {
        TlCtfField *field = numbered->pdata[i];
        field->store = final_register(&linker, field->store);
        field->source = final_register(&linker, field->source);
    }
    return true;
}

bool tl_ctf_schema_link(TlCtfSchema *schema, GError **error)
{
    if (!tl_ctf_schema_sort(schema, error) || !link_all_fields(schema, error))
        return false;
    tl_ctf_drop_duplicates(schema);
    return true;
}
