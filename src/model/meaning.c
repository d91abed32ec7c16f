#include "model/meaning.h"

#include "model/decoder-private.h"
#include "model/trace-private.h"

TlMeaning *tl_trace_meanings(const TlTrace *trace)
{
    const TlTracePrivate *inside = tl_trace_private(trace);
    const TlMeaningClass *meaning_class = inside->source_class->meaning;
    TlMeaning *meanings = g_new0(TlMeaning, trace->n_types + 1);
    if (meaning_class)
        meaning_class->describe(inside->source, trace, meanings);
    for (size_t type = 0; type < trace->n_types; type++) {
        if (tl_index_type_count(trace->grouping->index, (uint16_t)type) == 0)
            meanings[type] = (TlMeaning){0};
    }
    return meanings;
}

bool tl_decoder_read_number(TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning, uint64_t *number)
{
    return tl_decoder_is_in_source(decoder, entry.locator) &&
           decoder->source_class->meaning->read_number(decoder->source, decoder->scratch, entry, meaning,
                                                       number);
}

void tl_decoder_read_numbers(TlDecoder *decoder, const TlEntry *entries, size_t count,
                             const TlMeaning *meanings, TlEventNumber *numbers)
{
    const TlMeaningClass *meaning_class = decoder->source_class->meaning;
    uint64_t highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = MAX(highest, entries[i].locator);
    bool in_batches =
        meaning_class && meaning_class->read_numbers && tl_decoder_is_in_source(decoder, highest);
    for (size_t i = 0, fetched = 0; i < count; i++) {
        if (in_batches)
            i += meaning_class->read_numbers(decoder->source, decoder->scratch, entries + i, count - i,
                                             meanings, numbers + i);
        if (i == count)
            break;
        for (fetched = MAX(fetched, i); fetched < MIN(i + TL_NUMBERS_AHEAD, count); fetched++)
            tl_decoder_prefetch(decoder, entries[fetched]);
        const TlMeaning *meaning = &meanings[entries[i].type];
        numbers[i].value = 0;
        numbers[i].is_known =
            meaning->numbered && tl_decoder_read_number(decoder, entries[i], meaning, &numbers[i].value);
    }
}

bool tl_decoder_hash_payload(TlDecoder *decoder, TlEntry entry, uint64_t *hash)
{
    const TlMeaningClass *meaning_class = decoder->source_class->meaning;
    return meaning_class->hash_payload && tl_decoder_is_in_source(decoder, entry.locator) &&
           meaning_class->hash_payload(decoder->source, decoder->scratch, entry, hash);
}

void tl_decoder_name_number(TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning, uint64_t number,
                            GString *name)
{
    if (tl_decoder_is_in_source(decoder, entry.locator))
        decoder->source_class->meaning->name_number(decoder->source, decoder, entry, meaning, number, name);
}

TlCallPhrase *tl_decoder_phrase_call(TlDecoder *decoder, const TlCallEvents *call)
{
    const TlMeaningClass *meaning_class = decoder->source_class->meaning;
    if (!meaning_class->phrase_call || !tl_decoder_is_in_source(decoder, call->begin.locator))
        return NULL;
    g_autoptr(TlCallPhrase) phrase = g_new(TlCallPhrase, 1);
    *phrase = (TlCallPhrase){.name = call->name, .arguments = g_ptr_array_new_with_free_func(g_free)};
    meaning_class->phrase_call(decoder->source, decoder, call, phrase);
    return phrase->arguments->len > 0 || phrase->result ? g_steal_pointer(&phrase) : NULL;
}

void tl_call_phrase_free(TlCallPhrase *phrase)
{
    g_ptr_array_unref(phrase->arguments);
    g_free(phrase->result);
    g_free(phrase);
}

void tl_call_phrase_append(GString *out, const TlCallPhrase *phrase, size_t n_arguments, bool with_result)
{
    g_string_append_c(g_string_append(out, phrase->name), '(');
    size_t shown = MIN(n_arguments, phrase->arguments->len);
    for (size_t i = 0; i < shown; i++)
        g_string_append(g_string_append(out, i > 0 ? ", " : ""), phrase->arguments->pdata[i]);
    if ((shown == 0 || shown < phrase->arguments->len) && !g_str_has_suffix(out->str, "…"))
        g_string_append(out, shown > 0 ? ", …" : "…");
    g_string_append_c(out, ')');
    if (with_result && phrase->result)
        g_string_append(g_string_append(out, " = "), phrase->result);
}

void tl_decoder_read_sched(TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning, TlSchedEvent *event)
{
    *event = (TlSchedEvent){.cpu = TL_UNKNOWN,
                            .previous = TL_NO_THREAD,
                            .next = TL_NO_THREAD,
                            .logger = TL_NO_THREAD,
                            .cause = meaning->sched.cause};
    if (tl_decoder_is_in_source(decoder, entry.locator))
        decoder->source_class->meaning->read_sched(decoder->source, decoder->scratch, entry, meaning, event);
}

static const char *name_or_type(const TlDecoder *decoder, TlEntry entry, const char *name)
{
    return name ? name : decoder->trace->types[entry.type].name;
}

TlSpanEvent tl_decoder_read_span(TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning)
{
    TlSpanEvent event = {0};
    if (meaning->reader)
        meaning->reader->read_span(tl_decoder_decode(decoder, entry, TL_DECODE_FIELDS), &event);
    else if (tl_decoder_is_in_source(decoder, entry.locator))
        decoder->source_class->meaning->read_span(decoder->source, decoder->scratch, entry, meaning, &event);
    event.name = name_or_type(decoder, entry, event.name);
    return event;
}

bool tl_decoder_read_counter(TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning, size_t number,
                             TlCounterValue *value)
{
    *value = (TlCounterValue){0};
    bool found = false;
    if (meaning->reader)
        found = number == 0 &&
                meaning->reader->read_counter(tl_decoder_decode(decoder, entry, TL_DECODE_FIELDS), value);
    else if (tl_decoder_is_in_source(decoder, entry.locator))
        found = decoder->source_class->meaning->read_counter(decoder->source, decoder->scratch, entry,
                                                             meaning, number, value);
    value->name = name_or_type(decoder, entry, value->name);
    return found;
}

size_t tl_decoder_read_flows(TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning,
                             TlFlowPoint points[TL_MAX_FLOW_POINTS])
{
    memset(points, 0, TL_MAX_FLOW_POINTS * sizeof *points);
    if (!tl_decoder_is_in_source(decoder, entry.locator))
        return 0;
    return decoder->source_class->meaning->read_flows(decoder->source, decoder->scratch, entry, meaning,
                                                      points);
}
