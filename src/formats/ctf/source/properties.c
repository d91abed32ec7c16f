#include "formats/ctf/source/properties.h"

#include "base/text.h"

/* A session with per-process buffers has thousands of traces, each with an environment of its own. */
#define MAX_VALUES 4

typedef struct {
    char *section;
    char *name;
    GPtrArray *values; /* the different ones, up to one more than are shown */
} Row;

typedef struct {
    GPtrArray *rows;
    GHashTable *by_name;
} Table;

static void free_row(void *data)
{
    Row *row = data;
    g_free(row->section);
    g_free(row->name);
    g_ptr_array_unref(row->values);
    g_free(row);
}

static void add(Table *table, const char *section, const char *name, const char *value)
{
    if (!value)
        return;
    g_autofree char *key = g_strconcat(section, "\n", name, NULL);
    Row *row = g_hash_table_lookup(table->by_name, key);
    if (!row) {
        row = g_new(Row, 1);
        *row = (Row){g_strdup(section), g_strdup(name), g_ptr_array_new_with_free_func(g_free)};
        g_ptr_array_add(table->rows, row);
        g_hash_table_insert(table->by_name, g_steal_pointer(&key), row);
    }
    if (row->values->len <= MAX_VALUES &&
        !g_ptr_array_find_with_equal_func(row->values, value, g_str_equal, NULL))
        g_ptr_array_add(row->values, g_strdup(value));
}

static void add_count(Table *table, const char *name, uint64_t count)
{
    g_autofree char *text = tl_units_count(count);
    add(table, "CTF", name, text);
}

static void add_clock(Table *table, const TlCtfClock *clock, TlReport *report)
{
    g_autofree char *section = g_strconcat("Clock ", clock->name, NULL);
    g_autofree char *count = tl_units_count(clock->frequency);
    g_autofree char *frequency = g_strconcat(count, " Hz", NULL);
    int64_t zero = 0;
    tl_ctf_clock_time(clock, 0, &zero);
    g_autoptr(GString) offset = g_string_new(NULL);
    tl_units_append_seconds(offset, zero);
    add(table, section, "Description", clock->description);
    add(table, section, "Frequency", frequency);
    add(table, section, "Offset", g_string_append(offset, " s")->str);
    add(table, section, "Origin", clock->since_1970 ? "1970-01-01 UTC" : "unknown");
    add(table, section, "Identity", clock->uid);
    if (clock->offset_ignored)
        tl_report_diagnostic(
            report, TL_SEVERITY_WARNING, NULL, TL_NO_OFFSET,
            "The offset of the clock \"%s\" is over 292 years, so times are shown without it.", clock->name);
}

static void add_schema(Table *table, const TlCtfSchema *schema, TlReport *report)
{
    add(table, "CTF", "Version", schema->version);
    add(table, "CTF", "Identity", schema->identity);
    for (unsigned i = 0; i < schema->environment->len; i++) {
        const TlCtfSetting *setting = &g_array_index(schema->environment, TlCtfSetting, i);
        add(table, "Environment", setting->name, setting->value);
    }
    for (unsigned i = 0; i < schema->clocks->len; i++)
        add_clock(table, schema->clocks->pdata[i], report);
}

void tl_ctf_report_properties(const TlCtfSource *source, TlCtfCounts counts, TlReport *report)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(free_row);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Table table = {rows, by_name};
    for (unsigned i = 0; i < source->schemas->len; i++)
        add_schema(&table, source->schemas->pdata[i], report);
    add_count(&table, "Trace folders", counts.folders);
    add_count(&table, "Stream files", counts.files);
    add_count(&table, "Streams", source->streams->len);
    add_count(&table, "Packets", counts.packets);

    for (unsigned i = 0; i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        g_autoptr(GString) text = g_string_new(row->values->pdata[0]);
        for (unsigned j = 1; j < row->values->len; j++)
            g_string_append(g_string_append(text, ", "), j < MAX_VALUES ? row->values->pdata[j] : "…");
        tl_report_property(report, row->section, row->name, "%s", text->str);
    }
}
