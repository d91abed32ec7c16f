#include "formats/chrome/meanings.h"

#include "base/hash.h"
#include "base/text.h"
#include "formats/chrome/values.h"

#include <math.h>

static TlSpanPhase span_phase_of(char phase)
{
    switch (phase) {
    case 'X':
        return TL_PHASE_COMPLETE;
    case 'B':
        return TL_PHASE_BEGIN;
    case 'E':
        return TL_PHASE_END;
    case 'b':
    case 'S':
        return TL_PHASE_ID_BEGIN;
    case 'e':
    case 'F':
        return TL_PHASE_ID_END;
    default:
        return TL_PHASE_NONE;
    }
}

static bool is_matched_by_id(TlSpanPhase phase)
{
    return phase == TL_PHASE_ID_BEGIN || phase == TL_PHASE_ID_END;
}

static bool is_flow(char phase)
{
    return phase == 's' || phase == 't' || phase == 'f';
}

/* The events of V8's profiler have an id. They are no samples, but hold some. */
static unsigned stack_uses_of(const TlChromeEntry *entry)
{
    bool has_stack = tl_chrome_entry_has_stack(entry);
    if (entry->phase == 'P' ? !tl_chrome_entry_has(entry, TL_CHROME_ID) : entry->phase == 0 && has_stack)
        return TL_CHROME_USES_SAMPLES;
    return has_stack ? TL_CHROME_USES_STACKS : 0;
}

/* uftrace writes this end whenever a thread runs again, but may leave out the begin if it was preempted. */
static bool may_be_stray(const TlChromeEntry *entry)
{
    return entry->phase == 'E' &&
           tl_json_text_is(tl_chrome_entry_get(entry, TL_CHROME_NAME), "\"linux:schedule\"");
}

uint8_t tl_chrome_uses_of(const TlChromeEntry *entry)
{
    TlSpanPhase phase = span_phase_of(entry->phase);
    unsigned uses = is_matched_by_id(phase)  ? TL_CHROME_USES_ID_SPANS
                    : phase != TL_PHASE_NONE ? TL_CHROME_USES_SPANS
                    : entry->phase == 'C'    ? TL_CHROME_USES_COUNTERS
                                             : 0;
    bool has_flow = is_flow(entry->phase) || tl_chrome_entry_has(entry, TL_CHROME_BIND_ID);
    return (uint8_t)(uses | stack_uses_of(entry) | (has_flow ? TL_CHROME_USES_FLOWS : 0) |
                     (may_be_stray(entry) ? TL_CHROME_USES_STRAY_ENDS : 0));
}

static void describe(void *source, const TlTrace *trace, TlMeaning *meanings)
{
    const TlChromeLog *log = source;
    for (size_t type = 0; type < trace->n_types; type++) {
        uint8_t uses = type < log->uses->len ? g_array_index(log->uses, uint8_t, type) : 0;
        /* The file says what is a span, so instants are not paired by their names. */
        meanings[type] = (TlMeaning){.name = "",
                                     .has_spans = uses & TL_CHROME_USES_SPANS,
                                     .has_id_spans = uses & TL_CHROME_USES_ID_SPANS,
                                     .has_counters = uses & TL_CHROME_USES_COUNTERS,
                                     .has_flows = uses & TL_CHROME_USES_FLOWS};
    }
}

/* 18, "18" and "0x12" are one id. */
static uint64_t hash_id(TlBytes token, GString *buffer)
{
    int64_t number = 0;
    if (tl_chrome_parse_integer(token, &number))
        return (uint64_t)number;
    TlBytes text = tl_json_unquote(token);
    bool is_hex = text.size > 2 && text.size <= 18 && memcmp(text.data, "0x", 2) == 0;
    uint64_t bits = 0;
    for (size_t at = 2; is_hex && at < text.size; at++) {
        is_hex = g_ascii_isxdigit(text.data[at]);
        bits = bits << 4 | ((unsigned)g_ascii_xdigit_value((char)text.data[at]) & 0xf);
    }
    return is_hex ? bits : tl_chrome_hash_text(token, buffer);
}

static uint64_t mix_text(uint64_t hash, const TlChromeEntry *entry, TlChromeMember member, GString *buffer)
{
    return tl_hash_mix(hash, tl_chrome_hash_text(tl_chrome_entry_get(entry, member), buffer));
}

/* Its `id`, or the one in its `id2`. */
static TlBytes id_of(const TlChromeEntry *entry, bool *is_local)
{
    TlBytes id = tl_chrome_entry_get(entry, TL_CHROME_ID), reach = {0};
    TlJsonReader id2 = tl_json_members(tl_chrome_entry_get(entry, TL_CHROME_ID2));
    *is_local = false;
    while (!tl_chrome_entry_has(entry, TL_CHROME_ID) && tl_json_next_member(&id2, &reach, &id))
        *is_local = tl_chrome_name_is(reach, "local");
    return id;
}

/* All that the events of one async span or one flow have in common. */
static uint64_t identify(const TlChromeEntry *entry, bool with_name, GString *buffer)
{
    uint64_t hash = mix_text(TL_HASH_SEED, entry, TL_CHROME_CAT, buffer);
    hash = mix_text(hash, entry, TL_CHROME_SCOPE, buffer);
    if (with_name)
        hash = mix_text(hash, entry, TL_CHROME_NAME, buffer);
    bool is_local = false;
    TlBytes id = id_of(entry, &is_local);
    if (is_local)
        hash = mix_text(hash, entry, TL_CHROME_PID, buffer);
    return tl_hash_mix(hash, hash_id(id, buffer));
}

static uint32_t qualifier_of(const TlChromeEntry *entry, TlChromeMember member, GString *buffer)
{
    uint32_t hash = (uint32_t)tl_chrome_hash_text(tl_chrome_entry_get(entry, member), buffer);
    return MAX(hash, 1);
}

/* Its categories are "node,node.async_hooks" and so on. */
static bool is_of_node(const TlChromeEntry *entry)
{
    TlBytes start = tl_bytes_clip(tl_chrome_entry_get(entry, TL_CHROME_CAT), 0, strlen("\"node,"));
    return tl_json_text_is(start, "\"node,") || tl_json_text_is(start, "\"node.");
}

/* Programs number their ids in each process, Chrome across them, and Node in each worker. A name costs less
 * as a part of the id. */
static void identify_span(const TlChromeLog *log, const TlChromeEntry *entry, GString *buffer,
                          TlSpanEvent *event)
{
    TlIdQualifiers qualifiers = {.process = qualifier_of(entry, TL_CHROME_PID, buffer)};
    if (log->has_nameless_ends && tl_chrome_entry_has_name(entry))
        qualifiers.name = qualifier_of(entry, TL_CHROME_NAME, buffer);
    event->id = identify(entry, !log->has_nameless_ends, buffer);
    if (is_of_node(entry))
        event->id = mix_text(tl_hash_mix(event->id, qualifiers.process), entry, TL_CHROME_TID, buffer);
    event->qualifiers = qualifiers;
}

/* Tracelane's export ties each flow to a slice that is no span, and says which spans had no end. */
static void undo_export(const TlChromeEntry *entry, TlSpanEvent *event)
{
    if (tl_json_text_is(tl_chrome_entry_get(entry, TL_CHROME_CAT), "\"flow\""))
        event->phase = TL_PHASE_NONE;
    event->is_cut = tl_chrome_find_member(tl_chrome_entry_get(entry, TL_CHROME_ARGS), "incomplete").size > 0;
}

static void read_span(void *source, void *scratch_data, TlEntry at, const TlMeaning *meaning,
                      TlSpanEvent *event)
{
    const TlChromeLog *log = source;
    TlChromeScratch *scratch = scratch_data;
    TlChromeEntry entry;
    bool needs_all = log->is_own_export || meaning->has_id_spans;
    tl_chrome_log_read(log, at.locator,
                       needs_all ? TL_CHROME_ALL_MEMBERS
                                 : TL_CHROME_BIT(TL_CHROME_PH) | TL_CHROME_BIT(TL_CHROME_DUR),
                       &entry);
    event->phase = span_phase_of(entry.phase);
    event->name = tl_chrome_further_name(log, at, scratch);
    event->may_be_stray = event->phase == TL_PHASE_END && at.type < MIN(log->uses->len, TL_MAX_NAMED_TYPES) &&
                          g_array_index(log->uses, uint8_t, at.type) & TL_CHROME_USES_STRAY_ENDS;
    if (is_matched_by_id(event->phase))
        identify_span(log, &entry, scratch->buffer, event);
    if (event->phase != TL_PHASE_COMPLETE)
        return;
    if (!tl_chrome_entry_duration(&entry, at.time, &event->duration))
        event->duration = -1;
    if (log->is_own_export)
        undo_export(&entry, event);
}

static void begin_counter(const TlChromeLog *log, TlChromeScratch *scratch, TlEntry at)
{
    TlChromeEntry entry;
    tl_chrome_log_read(log, at.locator, TL_CHROME_ALL_MEMBERS, &entry);
    TlBytes name = tl_chrome_entry_name(&entry, scratch->buffer);
    tl_text_append(g_string_truncate(scratch->text, 0), (const char *)name.data, name.size);
    bool is_local = false;
    TlBytes id = id_of(&entry, &is_local);
    if (id.size > 0)
        tl_json_append_unescaped(g_string_append_c(scratch->text, ' '), id, TL_CHROME_MAX_NAME);
    scratch->counter_name_length = scratch->text->len;
    TlBytes args = tl_chrome_entry_get(&entry, TL_CHROME_ARGS);
    scratch->series = tl_json_members(tl_bytes_clip(args, 0, entry.phase == 'C' ? args.size : 0));
}

static bool read_counter(void *source, void *scratch_data, TlEntry at, const TlMeaning *meaning G_GNUC_UNUSED,
                         size_t number, TlCounterValue *value)
{
    TlChromeScratch *scratch = scratch_data;
    if (number == 0)
        begin_counter(source, scratch, at);
    TlBytes series, token;
    if (!tl_json_next_member(&scratch->series, &series, &token))
        return false;
    GString *name = g_string_truncate(scratch->text, scratch->counter_name_length);
    if (series.size > 0 && !tl_chrome_name_is(series, "value") && !tl_chrome_name_is(series, name->str))
        tl_json_append_unescaped(g_string_append(name, ": "), series, TL_CHROME_MAX_NAME);
    value->name = name->str;
    if (!tl_chrome_parse_real(token, &value->value))
        value->value = NAN;
    return true;
}

static bool is_true(const TlChromeEntry *entry, TlChromeMember member)
{
    return tl_json_text_is(tl_json_unquote(tl_chrome_entry_get(entry, member)), "true");
}

static size_t read_flows(void *source, void *scratch_data, TlEntry at, const TlMeaning *meaning G_GNUC_UNUSED,
                         TlFlowPoint points[TL_MAX_FLOW_POINTS])
{
    GString *buffer = ((TlChromeScratch *)scratch_data)->buffer;
    TlChromeEntry entry;
    tl_chrome_log_read(source, at.locator, TL_CHROME_ALL_MEMBERS, &entry);
    size_t count = 0;
    if (is_flow(entry.phase))
        points[count++] = (TlFlowPoint){identify(&entry, true, buffer), .arrives = entry.phase != 's',
                                        .leaves = entry.phase != 'f'};
    if (tl_chrome_entry_has(&entry, TL_CHROME_BIND_ID))
        points[count++] = (TlFlowPoint){hash_id(entry.tokens[TL_CHROME_BIND_ID], buffer),
                                        .arrives = is_true(&entry, TL_CHROME_FLOW_IN),
                                        .leaves = is_true(&entry, TL_CHROME_FLOW_OUT)};
    return count;
}

const TlMeaningClass tl_chrome_meaning_class = {
    .describe = describe, .read_span = read_span, .read_counter = read_counter, .read_flows = read_flows};
