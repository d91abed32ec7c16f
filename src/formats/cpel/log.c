#include "formats/cpel/log.h"

#include "base/units.h"

TlCpelLog *tl_cpel_log_new(TlMappedFile *file, bool big_endian)
{
    TlCpelLog *log = g_new0(TlCpelLog, 1);
    log->file = tl_mapped_file_ref(file);
    log->big_endian = big_endian;
    log->tables = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(TlBytes)), 1);
    log->codes = g_array_new(FALSE, FALSE, sizeof(TlCpelDefinition));
    log->tracks = g_array_new(FALSE, FALSE, sizeof(TlCpelDefinition));
    log->symbols = g_array_new(FALSE, FALSE, sizeof(TlCpelDefinition));
    log->sections = g_array_new(FALSE, FALSE, sizeof(TlCpelEvents));
    return log;
}

void tl_cpel_log_free(TlCpelLog *log)
{
    tl_mapped_file_unref(log->file);
    g_array_unref(log->tables);
    g_array_unref(log->codes);
    g_array_unref(log->tracks);
    g_array_unref(log->symbols);
    g_array_unref(log->sections);
    tl_arena_clear(&log->texts);
    g_free(log);
}

void tl_cpel_log_add_events(TlCpelLog *log, TlBytes entries, uint32_t table, uint64_t ticks_per_second)
{
    const TlCpelEvents section = {entries.data, log->n_events, entries.size / TL_CPEL_ENTRY_SIZE, table,
                                  tl_cpel_clock(ticks_per_second)};
    if (section.count > 0)
        g_array_append_val(log->sections, section);
    log->n_events += section.count;
}

static int compare_keys(const void *left, const void *right)
{
    const TlCpelDefinition *first = left, *second = right;
    return (first->key > second->key) - (first->key < second->key);
}

static void sort_definitions(GArray *definitions)
{
    g_array_sort(definitions, compare_keys); /* stable */
    TlCpelDefinition *items = (TlCpelDefinition *)definitions->data;
    guint kept = 0;
    for (guint i = 0; i < definitions->len; i++) {
        if (kept == 0 || items[i].key != items[kept - 1].key)
            items[kept++] = items[i];
    }
    g_array_set_size(definitions, kept);
}

void tl_cpel_log_sort_definitions(TlCpelLog *log)
{
    sort_definitions(log->codes);
    sort_definitions(log->tracks);
    sort_definitions(log->symbols);
}

const TlCpelDefinition *tl_cpel_definition_below(const GArray *definitions, uint32_t key)
{
    const TlCpelDefinition *found = (const TlCpelDefinition *)definitions->data;
    if (definitions->len == 0 || found->key > key)
        return NULL;
    for (size_t left = definitions->len; left > 1; left -= left / 2)
        found += found[left / 2].key <= key ? left / 2 : 0;
    return found;
}

const TlCpelDefinition *tl_cpel_definition(const GArray *definitions, uint32_t key)
{
    static const TlCpelDefinition defaults = {0};
    const TlCpelDefinition *found = tl_cpel_definition_below(definitions, key);
    return found && found->key == key ? found : &defaults;
}

const TlCpelEvents *tl_cpel_log_section_of(const TlCpelLog *log, uint64_t locator)
{
    const TlCpelEvents *found = (const TlCpelEvents *)log->sections->data;
    for (size_t left = log->sections->len; left > 1; left -= left / 2)
        found += found[left / 2].first <= locator ? left / 2 : 0;
    return found;
}

uint64_t tl_cpel_assumed_rate(const TlLoadOptions *options)
{
    if (!(options->ticks_per_us > 0))
        return TL_NS_PER_S;
    const double rounded = options->ticks_per_us * 1e6 + 0.5;
    return (uint64_t)CLAMP(rounded, 1, (double)TL_CPEL_MAX_RATE);
}

char *tl_cpel_rate_text(uint64_t ticks_per_second)
{
    g_autofree char *count = tl_units_count(ticks_per_second);
    return g_strconcat(count, " ticks per second", NULL);
}
