#include "export/summary.h"

#include "base/text.h"
#include "base/units.h"

#define NAME_COLUMN 20
#define WIDEST_NAME_COLUMN 48

static void append_padded(GString *out, const char *name, const char *value, long column)
{
    g_string_append_printf(out, "  %s  ", name);
    for (long width = g_utf8_strlen(name, -1); width < column; width++)
        g_string_append_c(out, ' ');
    g_string_append_printf(out, "%s\n", value);
}

static void append_row(GString *out, const char *name, const char *value)
{
    append_padded(out, name, value, NAME_COLUMN);
}

static void append_row_and_free(GString *out, const char *name, char *value)
{
    append_row(out, name, value);
    g_free(value);
}

static char *seconds(int64_t time)
{
    GString *text = g_string_new(NULL);
    tl_units_append_seconds(text, time);
    return g_string_free(g_string_append(text, " s"), FALSE);
}

static void append_times(GString *out, const TlTraceSummary *summary)
{
    const TlAlignedTrace *aligned = summary->aligned;
    if (!aligned->trace->timed)
        append_row(out, "Time", "not recorded; events are in file order");
    if (!aligned->trace->timed || summary->records == 0)
        return;
    append_row_and_free(out, "Duration", tl_units_duration(tl_time_subtract(summary->end, summary->begin)));
    append_row_and_free(out, "Begin", seconds(summary->begin));
    append_row_and_free(out, "End", seconds(summary->end));
    if (aligned->trace->has_wall_clock) {
        int64_t begin = tl_time_subtract(summary->begin, aligned->shift);
        append_row_and_free(out, "Begin by wall clock",
                            tl_units_wall_clock(tl_time_add(begin, aligned->trace->wall_clock_offset)));
    }
    if (aligned->shift != 0)
        append_row_and_free(out, "Shifted by", seconds(aligned->shift));
}

static void append_losses(GString *out, const GArray *losses)
{
    uint64_t events = 0;
    uint64_t packets = 0;
    for (unsigned i = 0; i < losses->len; i++) {
        const TlLoss *loss = &g_array_index(losses, TlLoss, i);
        events += MIN(loss->events, UINT64_MAX - events);
        packets += MIN(loss->packets, UINT64_MAX - packets);
    }
    if (losses->len > 0)
        append_row_and_free(out, "Places with losses", tl_units_count(losses->len));
    if (events > 0)
        append_row_and_free(out, "Lost events", tl_units_count(events));
    if (packets > 0)
        append_row_and_free(out, "Lost packets", tl_units_count(packets));
}

/* For the section that `first` opens. */
static long name_column(const TlProperty *first, const TlProperty *end)
{
    long column = NAME_COLUMN;
    for (const TlProperty *each = first; each < end && g_str_equal(each->section, first->section); each++) {
        long width = g_utf8_strlen(each->name, -1);
        column = width <= WIDEST_NAME_COLUMN ? MAX(column, width) : column;
    }
    return column;
}

static void append_properties(GString *out, const TlReport *report)
{
    size_t count = 0;
    const TlProperty *properties = tl_report_properties(report, &count);
    long column = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !g_str_equal(properties[i].section, properties[i - 1].section)) {
            g_string_append_printf(out, "\n%s\n", properties[i].section);
            column = name_column(&properties[i], properties + count);
        }
        append_padded(out, properties[i].name, properties[i].value, column);
    }
}

static void append_tallies(GString *out, const char *title, const GArray *tallies, uint64_t total)
{
    if (tallies->len == 0)
        return;
    g_autofree char *widest = tl_units_count(total);
    g_string_append_printf(out, "\n%s (%u)\n", title, tallies->len);
    for (unsigned i = 0; i < tallies->len; i++) {
        const TlTally *tally = &g_array_index(tallies, TlTally, i);
        g_autofree char *count = tl_units_count(tally->count);
        g_string_append_printf(out, "  %*s  ", (int)strlen(widest), count);
        tl_text_append_printable(out, tally->name, strlen(tally->name));
        g_autofree char *process = tally->process ? tl_process_label(tally->process) : NULL;
        if (process && !strstr(tally->name, process) && !tally->name_tells_process)
            tl_text_append_printable(g_string_append(out, ", in "), process, strlen(process));
        if (tally->kind != TL_KIND_EVENT)
            g_string_append_printf(out, " (%s)", tl_kind_name(tally->kind));
        g_string_append_c(out, '\n');
    }
}

static void append_diagnostics(GString *out, const TlReport *report)
{
    size_t count = 0;
    const TlDiagnostic *diagnostics = tl_report_diagnostics(report, &count);
    if (count > 0)
        g_string_append(out, "\nDiagnostics\n");
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = tl_diagnostic_text(&diagnostics[i]);
        g_string_append_printf(out, "  %s: %s\n", tl_severity_name(diagnostics[i].severity), text);
    }
}

static void append_trace(GString *out, const TlTraceSummary *summary)
{
    const TlTrace *trace = summary->aligned->trace;
    tl_text_append_printable(out, trace->path, strlen(trace->path));
    g_string_append_c(out, '\n');
    append_row(out, "Format", trace->format_name);
    append_row_and_free(out, "Events", tl_units_count(summary->events));
    if (summary->records > summary->events)
        append_row_and_free(out, "Other records", tl_units_count(summary->records - summary->events));
    append_times(out, summary);
    append_losses(out, summary->losses);
    append_row_and_free(out, "Bytes of index", tl_units_count(summary->index_bytes));
    append_properties(out, summary->report);
    append_tallies(out, "Tracks", summary->tracks, summary->records);
    append_tallies(out, "Event types", summary->types, summary->records);
    append_diagnostics(out, summary->report);
}

void tl_summary_append_text(GString *out, const TlSummary *summary)
{
    if (summary->n_traces > 1)
        g_string_append_printf(out, "%zu traces, lined up %s\n", summary->n_traces,
                               tl_alignment_phrase(summary->alignment));
    for (size_t i = 0; i < summary->n_traces; i++) {
        if (summary->n_traces > 1)
            g_string_append_printf(out, "\n#%zu  ", i + 1);
        append_trace(out, &summary->traces[i]);
    }
}
