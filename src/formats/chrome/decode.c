#include "formats/chrome/decode.h"

#include "base/text.h"
#include "formats/chrome/meanings.h"
#include "formats/chrome/values.h"

static void decode_fields(TlChromeValues *values, TlBytes args, TlEvent *event)
{
    TlValue value = tl_chrome_value_of(values, "args", args);
    if (value.kind == TL_VALUE_STRUCT) {
        event->fields = value;
        event->fields.name = NULL;
    } else {
        event->fields = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, 1);
        tl_value_add(&event->fields, value);
    }
}

/* What the event does not tell in another place. */
static bool is_context(TlChromeMember member, const TlEvent *event)
{
    const uint32_t elsewhere = TL_CHROME_BIT(TL_CHROME_NAME) | TL_CHROME_BIT(TL_CHROME_TS) |
                               TL_CHROME_BIT(TL_CHROME_ARGS) | TL_CHROME_BIT(TL_CHROME_STACK) |
                               (event->pid != TL_UNKNOWN ? TL_CHROME_BIT(TL_CHROME_PID) : 0) |
                               (event->tid != TL_UNKNOWN ? TL_CHROME_BIT(TL_CHROME_TID) : 0);
    return !(elsewhere & TL_CHROME_BIT(member));
}

static void decode_context(const TlChromeLog *log, TlChromeValues *values, TlEvent *event)
{
    TlJsonReader members = tl_chrome_log_reader(log, event->entry.locator);
    tl_json_take(&members, '{');
    for (TlBytes name, token;
         values->pending->len < TL_CHROME_MAX_VALUES && tl_json_next_member(&members, &name, &token);) {
        if (!is_context(tl_chrome_member_of(name), event))
            continue;
        TlValue value = tl_chrome_value_of(values, tl_chrome_value_name(values, name), token);
        g_array_append_val(values->pending, value);
    }
    event->context = tl_chrome_value_gather(values, NULL, TL_VALUE_STRUCT, 0);
}

static void append_label(const TlChromeLog *log, TlEvent *event)
{
    const TlValue *exported = log->is_own_export ? tl_value_find(&event->fields, "label") : NULL;
    if (exported && exported->kind == TL_VALUE_TEXT) {
        tl_text_append(event->label, exported->text, exported->length);
        return;
    }
    tl_value_append_members(event->label, &event->fields, TL_CHROME_MAX_LABEL);
    size_t length = TL_CHROME_MAX_LABEL;
    if (event->label->len <= length)
        return;
    while (length > 0 && (event->label->str[length] & 0xc0) == 0x80)
        length--;
    g_string_append(g_string_truncate(event->label, length), "…");
}

/* clang gives the total of each kind of work a thread of its own, and PyTorch gives one to the recording. */
static bool is_summary(const TlEvent *event)
{
    return (g_str_has_prefix(event->name, "Total ") && tl_value_find(&event->fields, "avg ms")) ||
           (g_str_has_prefix(event->name, "PyTorch Profiler (") && tl_value_find(&event->fields, "Op count"));
}

static void decode_stack(const TlChromeLog *log, TlChromeScratch *scratch, const TlChromeEntry *entry,
                         TlEvent *event)
{
    TlBytes table = tl_bytes_clip(log->bytes, log->frames_offset, log->frames_offset ? SIZE_MAX : 0);
    tl_chrome_stacks_read(log->stacks, table, entry, scratch->buffer, scratch->frames);
    event->stack = (const TlFrame *)scratch->frames->data;
    event->stack_depth = scratch->frames->len;
}

static void decode_sample(const TlChromeLog *log, TlChromeScratch *scratch, TlEvent *event,
                          TlDecodeParts parts)
{
    TlV8Sample sample;
    if (!tl_v8_profiles_find(log->profiles, log->bytes, event->entry.locator, &sample))
        return;
    tl_chrome_track_identify(tl_chrome_tracks_get(log->tracks, sample.track), event);
    event->weight = sample.weight;
    if (parts & TL_DECODE_FIELDS) {
        event->fields = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, 1);
        tl_value_add(&event->fields, tl_value_uint("period", sample.weight));
    }
    if (!(parts & (TL_DECODE_STACK | TL_DECODE_LABEL)))
        return;
    tl_v8_profiles_read_stack(log->profiles, &sample, parts & TL_DECODE_STACK ? TL_CHROME_MAX_FRAMES : 1,
                              scratch->frames);
    const TlFrame *frames = (const TlFrame *)scratch->frames->data;
    if (parts & TL_DECODE_LABEL && frames->symbol)
        g_string_append(event->label, frames->symbol);
    if (parts & TL_DECODE_STACK) {
        event->stack = frames;
        event->stack_depth = scratch->frames->len;
    }
}

void tl_chrome_decode(TlChromeLog *log, TlChromeScratch *scratch, TlEvent *event, TlDecodeParts parts)
{
    if (event->type->kind == TL_KIND_META) {
        decode_sample(log, scratch, event, parts);
        return;
    }
    const uint32_t owner =
        TL_CHROME_BIT(TL_CHROME_PH) | TL_CHROME_BIT(TL_CHROME_PID) | TL_CHROME_BIT(TL_CHROME_TID);
    TlChromeEntry entry;
    tl_chrome_log_read(log, event->entry.locator, parts ? TL_CHROME_ALL_MEMBERS : owner, &entry);
    const TlChromeOwner whose = tl_chrome_owner_of(log->tracks, &entry, scratch->buffer);
    tl_chrome_track_identify(tl_chrome_tracks_find(log->tracks, &whose), event);
    const char *name = tl_chrome_further_name(log, event->entry, scratch);
    if (name)
        event->name = tl_arena_strdup(event->arena, name);

    TlChromeValues values = {.arena = event->arena, .pending = scratch->values};
    if (parts & (TL_DECODE_FIELDS | TL_DECODE_LABEL) && tl_chrome_entry_has(&entry, TL_CHROME_ARGS))
        decode_fields(&values, entry.tokens[TL_CHROME_ARGS], event);
    if (values.failed && (log->bad_args == 0 || log->bad_args > event->entry.locator))
        log->bad_args = event->entry.locator;
    event->is_summary = is_summary(event);
    values.n_values = 0;
    if (parts & TL_DECODE_FIELDS && !(event->sole_path && tl_event_find_field(event, event->sole_path)))
        decode_context(log, &values, event);
    if (parts & TL_DECODE_LABEL && event->fields.length > 0)
        append_label(log, event);

    int64_t weight = 0;
    if (tl_chrome_parse_integer(tl_chrome_entry_get(&entry, TL_CHROME_WEIGHT), &weight) && weight >= 0)
        event->weight = (uint64_t)weight;
    /* It only shares its name with samples. */
    if (event->type->sampling == TL_SAMPLES_CYCLES && !(tl_chrome_uses_of(&entry) & TL_CHROME_USES_SAMPLES))
        event->weight = 0;
    if (parts & TL_DECODE_STACK && tl_chrome_entry_has_stack(&entry))
        decode_stack(log, scratch, &entry, event);
}
