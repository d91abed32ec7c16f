#include "formats/ctf/source/decode.h"

#include "formats/ctf/source/label.h"
#include "formats/ctf/source/running.h"
#include "formats/ctf/source/source.h"

#define MAX_DETAILS 8
#define CACHE_LINE 64
#define RECENT_STREAMS 64

/* Indexing counts fewer values against the budget than decoding does. A larger budget here lets every indexed
 * event be shown whole. */
#define DECODING_BUDGET (4 * TL_CTF_MAX_VALUES)

typedef struct {
    TlCtfWalker walker;
    TlResolver *resolver;
    GString *text;
    TlCtfSlice slices[RECENT_STREAMS]; /* the last one met in each stream */
} Scratch;

/* The event at hand. */
typedef struct {
    const TlCtfSource *source;
    Scratch *scratch;
    const TlCtfPacket *packet;
    const TlCtfEventClass *event_class;
    TlEvent *event;
    TlValue common, specific, payload;
    bool has_label;
} Decoding;

void *tl_ctf_scratch_new(void *data)
{
    TlCtfSource *source = data;
    Scratch *scratch = g_new0(Scratch, 1);
    scratch->walker.registers = g_new0(uint64_t, source->n_registers);
    scratch->resolver = source->has_mappings ? tl_resolver_new(source->symbols) : NULL;
    scratch->text = g_string_new(NULL);
    return scratch;
}

void tl_ctf_scratch_free(void *data)
{
    Scratch *scratch = data;
    g_string_free(scratch->text, true);
    g_clear_pointer(&scratch->resolver, tl_resolver_free);
    g_free(scratch->walker.registers);
    g_free(scratch);
}

static uint64_t position_of(const TlCtfPacket *packet, uint64_t locator)
{
    return (locator - packet->locator) << packet->locator_shift;
}

void tl_ctf_prefetch(void *source, uint64_t locator)
{
    const TlCtfPacket *packet = tl_ctf_source_packet(source, locator);
    if (!packet)
        return;
    uint64_t offset = position_of(packet, locator) / 8;
    __builtin_prefetch(packet->bytes.data + offset);
    __builtin_prefetch(packet->bytes.data + MIN(offset + CACHE_LINE - 1, packet->bytes.size));
}

static bool read_scopes(Decoding *decoding, TlDecodeParts parts)
{
    TlCtfWalker *walker = &decoding->scratch->walker;
    const TlCtfEventClass *event_class = decoding->event_class;
    const TlCtfField *common = decoding->packet->stream_class->common_context;
    walker->budget = DECODING_BUDGET;
    if (parts & TL_DECODE_FIELDS)
        return tl_ctf_read(walker, common, &decoding->common) &&
               tl_ctf_read(walker, event_class->context, &decoding->specific) &&
               tl_ctf_read(walker, event_class->payload, &decoding->payload);
    if (!tl_ctf_run_plan(walker, decoding->packet->stream_class->common_steps))
        return false;
    if (!(parts & TL_DECODE_LABEL))
        return tl_ctf_run_plan(walker, event_class->plan);
    if (event_class->context && !tl_ctf_skip(walker, event_class->context))
        return false;
    decoding->has_label = event_class->leads && !decoding->packet->stream_class->has_missing_fields &&
                          !(decoding->scratch->resolver && event_class->has_addresses);
    return decoding->has_label ? tl_ctf_read_label(decoding->event->label, event_class, walker)
                               : tl_ctf_read(walker, event_class->payload, &decoding->payload);
}

static int64_t running_thread(Scratch *scratch, const TlCtfPacket *packet, uint64_t locator)
{
    TlCtfSlice *slice = &scratch->slices[packet->stream->number % RECENT_STREAMS];
    if (slice->running != packet->running || locator < slice->from || locator >= slice->until)
        *slice = tl_ctf_running_at(packet->running, locator);
    return slice->tid == TL_CTF_UNKNOWN_TID ? TL_UNKNOWN : slice->tid;
}

static TlCtfOwner owner_of(const Decoding *decoding)
{
    const TlCtfStreamClass *stream_class = decoding->packet->stream_class;
    const TlEntry *entry = &decoding->event->entry;
    return tl_ctf_event_owner(decoding->source, &decoding->scratch->walker, &decoding->event_class->meaning,
                              stream_class->schema,
                              stream_class->clock ? entry->time : (int64_t)entry->locator);
}

static void identify(const Decoding *decoding)
{
    const TlCtfWalker *walker = &decoding->scratch->walker;
    const TlCtfMeaning *meaning = &decoding->event_class->meaning;
    const TlCtfSchema *schema = decoding->packet->stream_class->schema;
    TlEvent *event = decoding->event;
    event->cpu = tl_ctf_event_cpu(walker, meaning, decoding->packet);
    event->pid = tl_ctf_event_pid(walker, meaning, schema);
    if (meaning->own.tid)
        event->tid = (int64_t)walker->registers[meaning->own.tid];
    else if (decoding->packet->running)
        event->tid = running_thread(decoding->scratch, decoding->packet, event->entry.locator);
    event->thread_scope = tl_ctf_thread_scope(schema, event->tid, event->cpu);
    if (tl_ctf_is_in_container(walker, meaning)) {
        TlCtfOwner owner = owner_of(decoding);
        event->thread_scope = owner.scope;
        event->tid = owner.tid;
        event->pid = owner.pid;
    }

    TlBytes name = meaning->own.name ? tl_ctf_watched_text(walker, meaning->own.name) : (TlBytes){0};
    if (name.size > 0 && name.data[0])
        event->comm = tl_arena_strndup(event->arena, (const char *)name.data, name.size);
}

static void name_addresses(Decoding *decoding, const TlCtfField *scope, TlValue *values, TlDecodeParts parts)
{
    Scratch *scratch = decoding->scratch;
    TlEvent *event = decoding->event;
    for (uint32_t i = 0; i < values->length; i++) {
        if (!scope->children[i].is_address)
            continue;
        TlFrame frame;
        tl_resolver_seek(scratch->resolver, owner_of(decoding).address_space,
                         (TlMoment){event->entry.time, event->entry.locator}, parts & TL_DECODE_NO_WAIT);
        if (scope->children[i].follows_call)
            tl_resolver_find_caller(scratch->resolver, values->items[i].uint, false, &frame);
        else
            tl_resolver_find(scratch->resolver, values->items[i].uint, false, &frame);
        event->provisional |= tl_resolver_is_provisional(scratch->resolver);
        if (frame.symbol) {
            tl_frame_append_name(g_string_truncate(scratch->text, 0), &frame);
            values->items[i].symbol = tl_arena_strndup(event->arena, scratch->text->str, scratch->text->len);
        }
    }
}

/* A name that both contexts have means the event's own field. */
static TlValue join_contexts(const Decoding *decoding)
{
    const TlValue *common = &decoding->common;
    const TlValue *specific = &decoding->specific;
    if (specific->length == 0)
        return common->length ? *common : (TlValue){0};
    TlValue joined =
        tl_value_container(NULL, TL_VALUE_STRUCT, decoding->event->arena, common->length + specific->length);
    for (uint32_t i = 0; i < common->length; i++) {
        if (!tl_ctf_field_member(decoding->event_class->context, common->items[i].name))
            tl_value_add(&joined, common->items[i]);
    }
    for (uint32_t i = 0; i < specific->length; i++)
        tl_value_add(&joined, specific->items[i]);
    return joined;
}

static void add_text(TlValue *details, const char *name, const char *text)
{
    if (text)
        tl_value_add(details, tl_value_text(name, text, strlen(text)));
}

static void add_scope(TlValue *details, const char *name, TlCtfWalker *walker, const TlCtfField *scope)
{
    TlValue value;
    tl_ctf_read(walker, scope, &value);
    value.name = name;
    if (value.length > 0)
        tl_value_add(details, value);
}

static TlValue describe(const Decoding *decoding)
{
    const TlCtfPacket *packet = decoding->packet;
    const TlCtfStreamClass *stream_class = packet->stream_class;
    TlCtfWalker *walker = &decoding->scratch->walker;
    uint64_t position = position_of(packet, decoding->event->entry.locator);

    TlValue details = tl_value_container(NULL, TL_VALUE_STRUCT, walker->arena, MAX_DETAILS);
    add_text(&details, "log_level", decoding->event_class->log_level);
    add_text(&details, "model_uri", decoding->event_class->model_uri);
    add_text(&details, "clock", stream_class->clock ? stream_class->clock->name : NULL);
    add_text(&details, "stream", packet->stream->label);
    add_text(&details, "file", tl_mapped_file_name(packet->file));
    tl_value_add(&details, tl_value_uint("offset", tl_ctf_packet_offset(packet, position)));
    walker->position = 0;
    walker->budget = DECODING_BUDGET;
    tl_ctf_skip(walker, stream_class->schema->packet_header);
    add_scope(&details, "packet", walker, stream_class->packet_context);
    walker->position = position;
    add_scope(&details, "header", walker, stream_class->event_header);
    return details;
}

void tl_ctf_decode(void *source, void *scratch, TlEvent *event, TlDecodeParts parts)
{
    const TlCtfPacket *packet = tl_ctf_source_packet(source, event->entry.locator);
    if (!packet)
        return;
    /* Member by member: clearing the whole at once takes a slow instruction. */
    Decoding decoding;
    decoding.source = source;
    decoding.scratch = scratch;
    decoding.packet = packet;
    decoding.event = event;
    decoding.common = decoding.specific = decoding.payload = (TlValue){0};
    decoding.has_label = false;
    TlCtfWalker *walker = &decoding.scratch->walker;
    walker->arena = event->arena;
    tl_ctf_enter_packet(walker, packet);
    walker->position = position_of(packet, event->entry.locator);

    /* What was sound when it was indexed fails only if the file has changed since. */
    decoding.event_class = tl_ctf_enter_event(walker, packet->stream_class);
    if (!decoding.event_class)
        return;
    event->name = decoding.event_class->name;
    if (read_scopes(&decoding, parts) && !event->sole_path)
        identify(&decoding);
    if (G_UNLIKELY(packet->stream_class->has_missing_fields))
        tl_draft_blank_missing(walker, position_of(packet, event->entry.locator), packet->stream_class,
                               &decoding.payload);

    if (decoding.scratch->resolver && parts & (TL_DECODE_LABEL | TL_DECODE_DETAILS))
        name_addresses(&decoding, decoding.event_class->payload, &decoding.payload, parts);
    if (decoding.scratch->resolver && parts & TL_DECODE_DETAILS)
        name_addresses(&decoding, packet->stream_class->common_context, &decoding.common, parts);
    if (parts & TL_DECODE_LABEL && !decoding.has_label)
        tl_ctf_append_label(event->label, decoding.event_class, &decoding.payload, event->arena);
    if (parts & TL_DECODE_FIELDS) {
        event->fields = decoding.payload.length ? decoding.payload : (TlValue){0};
        event->context = join_contexts(&decoding);
    }
    if (parts & TL_DECODE_DETAILS)
        event->details = describe(&decoding);
}

bool tl_ctf_read_watched_fields(void *source, void *scratch, uint64_t locator, TlCtfWatchedFields *event)
{
    const TlCtfPacket *packet = tl_ctf_source_packet(source, locator);
    if (!packet)
        return false;
    TlCtfWalker *walker = &((Scratch *)scratch)->walker;
    tl_ctf_enter_packet(walker, packet);
    walker->position = position_of(packet, locator);
    const TlCtfEventClass *event_class = tl_ctf_enter_event(walker, packet->stream_class);
    if (!event_class)
        return false;
    bool has_context = tl_ctf_run_plan(walker, packet->stream_class->common_steps);
    *event = (TlCtfWatchedFields){packet, &event_class->meaning, walker, walker->position};
    return has_context && tl_ctf_run_plan(walker, event_class->plan);
}

bool tl_ctf_enter_payload(void *source, void *scratch, uint64_t locator, TlCtfPayload *event)
{
    const TlCtfPacket *packet = tl_ctf_source_packet(source, locator);
    if (!packet)
        return false;
    TlCtfWalker *walker = &((Scratch *)scratch)->walker;
    tl_ctf_enter_packet(walker, packet);
    walker->position = position_of(packet, locator);
    const TlCtfEventClass *event_class = tl_ctf_enter_event(walker, packet->stream_class);
    walker->budget = DECODING_BUDGET;
    if (!event_class || !tl_ctf_run_plan(walker, packet->stream_class->common_steps) ||
        (event_class->context && !tl_ctf_skip(walker, event_class->context)))
        return false;
    if (event_class->payload)
        walker->position = tl_ctf_align(walker->position, event_class->payload->align);
    *event = (TlCtfPayload){packet, event_class, walker, ((Scratch *)scratch)->resolver};
    return true;
}

static bool may_hold(const TlCtfField *scope, const char *path)
{
    for (uint32_t i = 0; scope && i < scope->n_children; i++) {
        if (scope->kind != TL_CTF_STRUCT || tl_path_starts_at(path, scope->children[i].name))
            return true;
    }
    return false;
}

void tl_ctf_mark_types_with_field(void *source, const char *path, bool *marks)
{
    const GPtrArray *schemas = ((const TlCtfSource *)source)->schemas;
    for (guint number = 0; number < schemas->len; number++) {
        const TlCtfSchema *schema = schemas->pdata[number];
        bool is_common = false;
        for (guint i = 0; i < schema->stream_classes->len; i++)
            is_common |=
                may_hold(((const TlCtfStreamClass *)schema->stream_classes->pdata[i])->common_context, path);
        for (guint i = 0; i < schema->event_classes->len; i++) {
            const TlCtfEventClass *event_class = schema->event_classes->pdata[i];
            marks[event_class->type] |=
                is_common || may_hold(event_class->context, path) || may_hold(event_class->payload, path);
        }
    }
}
