#include "formats/cpel/source.h"

#include "formats/cpel/render.h"
#include "formats/cpel/roles.h"
#include "formats/cpel/sift.h"

static void decode(void *source, G_GNUC_UNUSED void *scratch, TlEvent *event, TlDecodeParts parts)
{
    const TlCpelLog *log = source;
    const TlCpelEvents *section = tl_cpel_log_section_of(log, event->entry.locator);
    const TlCpelEntry entry =
        tl_cpel_entry(tl_cpel_events_at(section, event->entry.locator), log->big_endian);

    /* One type stands for all those that found no room. */
    if (G_UNLIKELY(event->entry.type >= TL_MAX_NAMED_TYPES)) {
        tl_cpel_append_name(event->label, log, section->table, entry.code);
        event->name = tl_arena_strdup(event->arena, event->label->str);
        g_string_truncate(event->label, 0);
    }
    if (parts & TL_DECODE_LABEL)
        tl_cpel_append_label(event->label, log, section->table, entry.code, entry.datum);
    if (parts & TL_DECODE_FIELDS) {
        event->fields = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, 2);
        tl_value_add(&event->fields, tl_value_uint("code", entry.code));
        tl_value_add(&event->fields, tl_value_uint("datum", entry.datum));
    }
    if (parts & TL_DECODE_DETAILS) {
        event->details = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, 2);
        tl_value_add(&event->details, tl_value_uint("track_id", entry.track));
        tl_value_add(&event->details, tl_value_uint("ticks", entry.ticks));
    }
}

static bool read_integer(void *source, uint64_t locator, const char *path, TlValue *value)
{
    const TlCpelLog *log = source;
    if (strcmp(path, "datum") != 0)
        return false;
    const uint8_t *entry = tl_cpel_events_at(tl_cpel_log_section_of(log, locator), locator);
    *value = tl_value_uint("datum", tl_cpel_entry(entry, log->big_endian).datum);
    return true;
}

static bool may_have_field(const char *path)
{
    return g_str_equal(path, "code") || g_str_equal(path, "datum");
}

static void label_track(void *source, uint64_t id, GString *label)
{
    tl_cpel_append_track(label, source, (uint32_t)(id >> 32), (uint32_t)id);
}

static void prefetch(void *source, uint64_t locator)
{
    const uint8_t *entry = tl_cpel_events_at(tl_cpel_log_section_of(source, locator), locator);
    __builtin_prefetch(entry);
    __builtin_prefetch(entry + TL_CPEL_ENTRY_SIZE - 1);
}

static void free_source(void *source)
{
    tl_cpel_log_free(source);
}

TlCpelLog *tl_cpel_source_new(TlLoad *load, const char *format_name, TlMappedFile *file, bool big_endian)
{
    static const TlSourceClass source_class = {.decode = decode,
                                               .free = free_source,
                                               .label_track = label_track,
                                               .prefetch = prefetch,
                                               .meaning = &tl_cpel_meaning_class,
                                               .sieve = &tl_cpel_sieve_class,
                                               .may_have_field = may_have_field,
                                               .read_integer = read_integer};
    TlCpelLog *log = tl_cpel_log_new(file, big_endian);
    tl_load_set_source(load, format_name, &source_class, log);
    return log;
}
