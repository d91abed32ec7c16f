#include "model/decoder-private.h"
#include "model/trace-private.h"

TlDecoder *tl_decoder_new(TlTrace *trace)
{
    TlDecoder *decoder = g_new0(TlDecoder, 1);
    decoder->trace = tl_trace_ref(trace);
    decoder->source_class = tl_trace_private(trace)->source_class;
    decoder->source = tl_trace_private(trace)->source;
    decoder->n_locators = tl_trace_private(trace)->n_locators;
    if (decoder->source_class->scratch_new)
        decoder->scratch = decoder->source_class->scratch_new(decoder->source);
    decoder->label = g_string_sized_new(256);
    return decoder;
}

void tl_decoder_free(TlDecoder *decoder)
{
    if (decoder->scratch)
        decoder->source_class->scratch_free(decoder->scratch);
    tl_arena_clear(&decoder->arena);
    g_string_free(decoder->label, TRUE);
    tl_trace_unref(decoder->trace);
    g_free(decoder);
}

TlDecoder *tl_worker_decoder(TlWorkerDecoders *decoders, unsigned worker, TlTrace *trace)
{
    if (!decoders->of_worker[worker])
        decoders->of_worker[worker] = tl_decoder_new(trace);
    return decoders->of_worker[worker];
}

void tl_worker_decoders_clear(TlWorkerDecoders *decoders)
{
    for (unsigned worker = 0; worker < TL_MAX_WORKERS; worker++)
        g_clear_pointer(&decoders->of_worker[worker], tl_decoder_free);
}

static void decode_loss(const TlLoss *loss, TlEvent *event)
{
    event->cpu = loss->cpu;
    event->fields = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, 2);
    if (loss->events > 0)
        tl_value_add(&event->fields, tl_value_uint("events", loss->events));
    if (loss->packets > 0)
        tl_value_add(&event->fields, tl_value_uint("packets", loss->packets));
    tl_value_append_members(event->label, &event->fields, SIZE_MAX);
}

static const TlThread *find_thread(TlDecoder *decoder, TlThreadId id, int64_t time)
{
    const TlThread **sole = &decoder->sole_threads[(id ^ id >> 32) % G_N_ELEMENTS(decoder->sole_threads)];
    if (*sole && (*sole)->id == id)
        return *sole;
    size_t count = 0;
    const TlThread *const *threads = tl_threads_with_id(decoder->trace->threads, id, &count);
    if (count != 1)
        return tl_threads_find(decoder->trace->threads, id, time);
    *sole = threads[0];
    return threads[0];
}

static void name_thread(TlDecoder *decoder, TlEvent *event)
{
    /* Changes to threads have the times that the loader gave, which in an untimed trace are locators. */
    int64_t time = decoder->trace->timed ? event->entry.time : (int64_t)event->entry.locator;
    const TlThread *thread = find_thread(decoder, tl_thread_id(event->thread_scope, event->tid), time);
    if (!thread)
        return;
    if (!event->comm)
        event->comm = tl_thread_name_at(thread, time);
    if (event->pid == TL_UNKNOWN && thread->process)
        event->pid = thread->process->pid;
}

static inline TlEvent *decode(TlDecoder *decoder, const TlEntry *entry, TlDecodeParts parts,
                              const char *sole_path)
{
    tl_arena_reset(&decoder->arena);
    if (decoder->label->len > 0) {
        decoder->label->len = 0;
        decoder->label->str[0] = '\0';
    }

    TlEvent *event = &decoder->event;
    event->entry = *entry;
    event->sole_path = sole_path;
    event->type = &decoder->trace->types[entry->type];
    event->name = event->type->name;
    event->cpu = event->pid = event->tid = TL_UNKNOWN;
    event->thread_scope = 0;
    event->comm = NULL;
    event->label = decoder->label;
    event->fields = event->context = event->details = (TlValue){0};
    event->stack = NULL;
    event->stack_depth = 0;
    event->weight = 1;
    event->provisional = event->is_summary = false;
    event->arena = &decoder->arena;

    if (event->type->kind == TL_KIND_LOSS &&
        entry->locator - TL_FIRST_LOSS_LOCATOR < decoder->trace->n_losses)
        decode_loss(&decoder->trace->losses[entry->locator - TL_FIRST_LOSS_LOCATOR], event);
    else if (tl_decoder_is_in_source(decoder, entry->locator))
        decoder->source_class->decode(decoder->source, decoder->scratch, event, parts);
    return event;
}

const TlEvent *tl_decoder_decode(TlDecoder *decoder, TlEntry entry, TlDecodeParts parts)
{
    TlEvent *event = decode(decoder, &entry, parts, NULL);
    if (event->tid != TL_UNKNOWN)
        name_thread(decoder, event);
    return event;
}

const TlEvent *tl_decoder_decode_field(TlDecoder *decoder, const TlEntry *entry, const char *path)
{
    return decode(decoder, entry, TL_DECODE_FIELDS, path);
}

bool tl_decoder_read_integer(const TlDecoder *decoder, const TlEntry *entry, const char *path, TlValue *value)
{
    return decoder->source_class->read_integer && entry->locator < TL_FIRST_LOSS_LOCATOR &&
           decoder->source_class->read_integer(decoder->source, entry->locator, path, value);
}

bool *tl_trace_types_with_field(const TlTrace *trace, const char *path)
{
    const TlTracePrivate *inside = tl_trace_private(trace);
    bool can_tell = inside->source_class->mark_types_with_field != NULL;
    bool *marks = g_new0(bool, TL_MAX_TYPES); /* a source may have its numbers from the cache */
    bool is_possible = !inside->source_class->may_have_field || inside->source_class->may_have_field(path);
    for (size_t type = 0; type < trace->n_types; type++)
        marks[type] = (!can_tell && is_possible) || trace->types[type].kind != TL_KIND_EVENT;
    if (can_tell)
        inside->source_class->mark_types_with_field(inside->source, path, marks);
    return marks;
}

void tl_decoder_prefetch(TlDecoder *decoder, TlEntry entry)
{
    if (decoder->source_class->prefetch && tl_decoder_is_in_source(decoder, entry.locator))
        decoder->source_class->prefetch(decoder->source, entry.locator);
}

const TlTrace *tl_decoder_trace(const TlDecoder *decoder)
{
    return decoder->trace;
}

uint64_t tl_decoder_read_weight(TlDecoder *decoder, TlEntry entry)
{
    uint64_t weight = 0;
    if (decoder->source_class->read_weight && tl_decoder_is_in_source(decoder, entry.locator) &&
        decoder->source_class->read_weight(decoder->source, entry.locator, &weight))
        return weight;
    return decode(decoder, &entry, TL_DECODE_WEIGHT, NULL)->weight;
}

bool tl_decoder_hash_stack(TlDecoder *decoder, TlEntry entry, uint64_t *hash, uint64_t *weight)
{
    return decoder->source_class->hash_stack && tl_decoder_is_in_source(decoder, entry.locator) &&
           decoder->source_class->hash_stack(decoder->source, decoder->scratch, entry, hash, weight);
}
