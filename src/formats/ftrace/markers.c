#include "formats/ftrace/markers.h"

#include "base/hash.h"

#define MAX_PID_DIGITS 9

TlBytes tl_ftrace_marker_text(TlBytes buffer)
{
    size_t length = strnlen((const char *)buffer.data, buffer.size);
    return (TlBytes){buffer.data, length - (length > 0 && buffer.data[length - 1] == '\n')};
}

/* Leaves in `text` what comes before the first bar, and returns what follows it. */
static TlBytes split(TlBytes *text)
{
    const uint8_t *bar = memchr(text->data, '|', text->size);
    TlBytes rest = tl_bytes_clip(*text, bar ? (size_t)(bar - text->data) + 1 : text->size, UINT64_MAX);
    text->size = bar ? (size_t)(bar - text->data) : text->size;
    return rest;
}

static int64_t parse_pid(TlBytes digits)
{
    int64_t pid = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (!g_ascii_isdigit(digits.data[i]) || i == MAX_PID_DIGITS)
            return TL_UNKNOWN;
        pid = pid * 10 + digits.data[i] - '0';
    }
    return digits.size > 0 ? pid : TL_UNKNOWN;
}

TlFtraceMarker tl_ftrace_marker_parse(TlBytes text)
{
    if (text.size == 0 || (text.size > 1 && text.data[1] != '|') || !strchr("BESFC", text.data[0]))
        return (TlFtraceMarker){0};
    TlBytes pid = tl_bytes_clip(text, 2, UINT64_MAX);
    TlFtraceMarker marker = {.letter = (char)text.data[0], .name = split(&pid)};
    marker.pid = parse_pid(pid);
    if (marker.letter == 'E')
        return marker;
    if (marker.letter != 'B') {
        marker.last = split(&marker.name);
        split(&marker.last); /* Chrome adds a category */
    }
    bool is_whole = marker.pid != TL_UNKNOWN && (marker.letter == 'B' || marker.last.size > 0);
    return is_whole ? marker : (TlFtraceMarker){0};
}

static TlFtraceMarker marker_of(const TlEvent *event)
{
    const TlValue *buffer = tl_value_find(&event->fields, "buf");
    if (!buffer || buffer->kind != TL_VALUE_TEXT)
        return (TlFtraceMarker){0};
    return tl_ftrace_marker_parse(
        tl_ftrace_marker_text((TlBytes){(const uint8_t *)buffer->text, buffer->length}));
}

static const char *copy(const TlEvent *event, TlBytes text)
{
    return tl_arena_strndup(event->arena, (const char *)text.data, text.size);
}

static uint64_t mix_text(uint64_t hash, TlBytes text)
{
    for (size_t i = 0; i < text.size; i++)
        hash = tl_hash_mix(hash, text.data[i]);
    return tl_hash_mix(hash, '|');
}

static void read_span(const TlEvent *event, TlSpanEvent *span)
{
    TlFtraceMarker marker = marker_of(event);
    if (marker.letter == 'B' || marker.letter == 'E') {
        span->phase = marker.letter == 'B' ? TL_PHASE_BEGIN : TL_PHASE_END;
    } else if (marker.letter == 'S' || marker.letter == 'F') {
        span->phase = marker.letter == 'S' ? TL_PHASE_ID_BEGIN : TL_PHASE_ID_END;
        span->id =
            mix_text(mix_text(tl_hash_mix(TL_HASH_SEED, (uint64_t)marker.pid), marker.name), marker.last);
    }
    if (span->phase != TL_PHASE_NONE && marker.name.size > 0)
        span->name = copy(event, marker.name);
}

/* A counter is its process's, whichever thread sets it. */
static bool read_counter(const TlEvent *event, TlCounterValue *value)
{
    TlFtraceMarker marker = marker_of(event);
    if (marker.letter != 'C')
        return false;
    char *end = NULL;
    value->value = g_ascii_strtod(copy(event, marker.last), &end);
    value->name = tl_arena_printf(event->arena, "%s (%d)", copy(event, marker.name), (int)marker.pid);
    return *end == '\0';
}

const TlFieldReader tl_ftrace_marker_reader = {read_span, read_counter};
