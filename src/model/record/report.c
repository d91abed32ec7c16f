#include "model/record/report.h"

#include "base/arena.h"
#include "base/text.h"

#define MAX_DIAGNOSTICS 200
#define MAX_PROPERTIES 5000
#define N_SEVERITIES (TL_SEVERITY_DAMAGE + 1)

struct TlReport {
    GMutex lock;
    TlArena texts;
    GArray *properties;
    GArray *diagnostics;
    uint64_t counts[N_SEVERITIES];
};

TlReport *tl_report_new(void)
{
    TlReport *report = g_new0(TlReport, 1);
    g_mutex_init(&report->lock);
    report->properties = g_array_new(FALSE, FALSE, sizeof(TlProperty));
    report->diagnostics = g_array_new(FALSE, FALSE, sizeof(TlDiagnostic));
    return report;
}

void tl_report_free(TlReport *report)
{
    g_mutex_clear(&report->lock);
    tl_arena_clear(&report->texts);
    g_array_unref(report->properties);
    g_array_unref(report->diagnostics);
    g_free(report);
}

static const char *keep(TlReport *report, const char *text)
{
    if (!text)
        return NULL;
    g_autofree char *printable = tl_text_printable(text);
    return tl_arena_strdup(&report->texts, printable);
}

static void add_property(TlReport *report, TlProperty given)
{
    if (report->properties->len > MAX_PROPERTIES)
        return;
    if (report->properties->len == MAX_PROPERTIES)
        given = (TlProperty){"Further properties", "Left out",
                             "all beyond the first " G_STRINGIFY(MAX_PROPERTIES)};
    TlProperty property = {keep(report, given.section), keep(report, given.name), keep(report, given.value)};
    guint after = report->properties->len;
    while (after > 0 &&
           g_strcmp0(g_array_index(report->properties, TlProperty, after - 1).section, property.section) != 0)
        after--;
    g_array_insert_val(report->properties, after > 0 ? after : report->properties->len, property);
}

static void add_diagnostic(TlReport *report, TlDiagnostic diagnostic)
{
    diagnostic.file = keep(report, diagnostic.file);
    diagnostic.message = keep(report, diagnostic.message);
    g_array_append_val(report->diagnostics, diagnostic);
}

void tl_report_property(TlReport *report, const char *section, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_mutex_lock(&report->lock);
    add_property(report, (TlProperty){section, name, value});
    g_mutex_unlock(&report->lock);
}

void tl_report_diagnostic(TlReport *report, TlSeverity severity, const char *file, int64_t offset,
                          const char *format, ...)
{
    g_mutex_lock(&report->lock);
    if (report->counts[severity]++ < MAX_DIAGNOSTICS) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *message = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        add_diagnostic(report, (TlDiagnostic){severity, file, offset, message});
    }
    g_mutex_unlock(&report->lock);
}

void tl_report_add_all(TlReport *report, const TlReport *other)
{
    g_mutex_lock(&report->lock);
    for (guint i = 0; i < other->properties->len; i++)
        add_property(report, g_array_index(other->properties, TlProperty, i));
    for (guint i = 0; i < other->diagnostics->len; i++)
        add_diagnostic(report, g_array_index(other->diagnostics, TlDiagnostic, i));
    g_mutex_unlock(&report->lock);
}

void tl_report_clear_diagnostics(TlReport *report)
{
    g_array_set_size(report->diagnostics, 0);
    memset(report->counts, 0, sizeof report->counts);
}

static int compare_diagnostics(const void *left_data, const void *right_data)
{
    const TlDiagnostic *left = left_data;
    const TlDiagnostic *right = right_data;
    if (left->severity != right->severity)
        return left->severity > right->severity ? -1 : 1;
    int order = !left->file || !right->file ? !left->file - !right->file : strcmp(left->file, right->file);
    return order != 0 ? order : (left->offset > right->offset) - (left->offset < right->offset);
}

void tl_report_finish(TlReport *report)
{
    for (TlSeverity severity = 0; severity < N_SEVERITIES; severity++) {
        if (report->counts[severity] <= MAX_DIAGNOSTICS)
            continue;
        g_autofree char *message =
            g_strdup_printf("%" G_GUINT64_FORMAT " more messages of this kind are not listed.",
                            report->counts[severity] - MAX_DIAGNOSTICS);
        add_diagnostic(report, (TlDiagnostic){severity, NULL, TL_NO_OFFSET, message});
        report->counts[severity] = MAX_DIAGNOSTICS;
    }
    g_array_sort(report->diagnostics, compare_diagnostics);
}

TlReportMark tl_report_mark(const TlReport *report)
{
    TlReportMark mark = {.n_listed = report->diagnostics->len};
    memcpy(mark.counts, report->counts, sizeof mark.counts);
    return mark;
}

void tl_report_save(const TlReport *report, TlReportMark mark, const char *prefix, TlPack *pack)
{
    g_autofree char *printable = tl_text_printable(prefix);
    for (TlSeverity severity = 0; severity < N_SEVERITIES; severity++)
        tl_pack_number(pack, report->counts[severity] - mark.counts[severity]);
    tl_pack_number(pack, report->diagnostics->len - mark.n_listed);
    for (guint i = mark.n_listed; i < report->diagnostics->len; i++) {
        const TlDiagnostic *diagnostic = &g_array_index(report->diagnostics, TlDiagnostic, i);
        bool has_prefix = diagnostic->file && g_str_has_prefix(diagnostic->file, printable);
        tl_pack_number(pack, diagnostic->severity);
        tl_pack_number(pack, has_prefix);
        tl_pack_text(pack, has_prefix ? diagnostic->file + strlen(printable) : diagnostic->file);
        tl_pack_number(pack, (uint64_t)diagnostic->offset);
        tl_pack_text(pack, diagnostic->message);
    }
    tl_pack_number(pack, report->properties->len);
    for (guint i = 0; i < report->properties->len; i++) {
        const TlProperty *property = &g_array_index(report->properties, TlProperty, i);
        tl_pack_text(pack, property->section);
        tl_pack_text(pack, property->name);
        tl_pack_text(pack, property->value);
    }
}

static bool has_property(const TlReport *report, TlProperty wanted)
{
    for (guint i = 0; i < report->properties->len; i++) {
        const TlProperty *property = &g_array_index(report->properties, TlProperty, i);
        if (g_str_equal(property->name, wanted.name) && g_str_equal(property->section, wanted.section))
            return true;
    }
    return false;
}

static bool has_diagnostic(const TlReport *report, guint count, TlDiagnostic wanted)
{
    for (guint i = 0; i < count; i++) {
        const TlDiagnostic *diagnostic = &g_array_index(report->diagnostics, TlDiagnostic, i);
        if (compare_diagnostics(diagnostic, &wanted) == 0 && g_str_equal(diagnostic->message, wanted.message))
            return true;
    }
    return false;
}

void tl_report_carry_on(TlReport *report, const TlReport *earlier)
{
    for (guint i = 0; i < earlier->properties->len; i++) {
        if (!has_property(report, g_array_index(earlier->properties, TlProperty, i)))
            add_property(report, g_array_index(earlier->properties, TlProperty, i));
    }
    guint n_new = report->diagnostics->len;
    for (guint i = 0; i < earlier->diagnostics->len; i++) {
        TlDiagnostic diagnostic = g_array_index(earlier->diagnostics, TlDiagnostic, i);
        if (!has_diagnostic(report, n_new, diagnostic) &&
            report->counts[diagnostic.severity]++ < MAX_DIAGNOSTICS)
            add_diagnostic(report, diagnostic);
    }
    for (TlSeverity severity = 0; severity < N_SEVERITIES; severity++)
        report->counts[severity] += MAX(earlier->counts[severity], MAX_DIAGNOSTICS) - MAX_DIAGNOSTICS;
}

static void restore_diagnostic(TlReport *report, const char *prefix, TlReader *reader)
{
    TlDiagnostic diagnostic = {.severity = (TlSeverity)tl_unpack_number_below(reader, N_SEVERITIES)};
    bool has_prefix = tl_unpack_number(reader);
    const char *rest = tl_unpack_text(reader);
    g_autofree char *file = rest ? g_strconcat(has_prefix ? prefix : "", rest, NULL) : NULL;
    diagnostic.file = file;
    diagnostic.offset = (int64_t)tl_unpack_number(reader);
    diagnostic.message = tl_unpack_required_text(reader);
    add_diagnostic(report, diagnostic);
}

void tl_report_restore(TlReport *report, TlReportMark mark, const char *prefix, TlReader *reader)
{
    g_array_set_size(report->diagnostics, mark.n_listed);
    for (TlSeverity severity = 0; severity < N_SEVERITIES; severity++)
        report->counts[severity] = mark.counts[severity] + tl_unpack_number(reader);
    for (size_t left = tl_unpack_count(reader); left > 0 && !reader->overrun; left--)
        restore_diagnostic(report, prefix, reader);
    for (size_t left = tl_unpack_count(reader); left > 0 && !reader->overrun; left--) {
        TlProperty property = {.section = tl_unpack_required_text(reader)};
        property.name = tl_unpack_required_text(reader);
        property.value = tl_unpack_required_text(reader);
        if (!has_property(report, property))
            add_property(report, property);
    }
}

const TlProperty *tl_report_properties(const TlReport *report, size_t *count)
{
    *count = report->properties->len;
    return (const TlProperty *)report->properties->data;
}

const TlDiagnostic *tl_report_diagnostics(const TlReport *report, size_t *count)
{
    *count = report->diagnostics->len;
    return (const TlDiagnostic *)report->diagnostics->data;
}

bool tl_report_has_damage(const TlReport *report)
{
    for (guint i = 0; i < report->diagnostics->len; i++) {
        if (g_array_index(report->diagnostics, TlDiagnostic, i).severity == TL_SEVERITY_DAMAGE)
            return true;
    }
    return false;
}

char *tl_diagnostic_text(const TlDiagnostic *diagnostic)
{
    GString *text = g_string_new(diagnostic->file);
    if (diagnostic->offset != TL_NO_OFFSET)
        g_string_append_printf(text, "%s %" G_GINT64_FORMAT, text->len ? ", byte" : "Byte",
                               diagnostic->offset);
    g_string_append_printf(text, "%s%s", text->len ? ": " : "", diagnostic->message);
    return g_string_free(text, FALSE);
}

const char *tl_severity_name(TlSeverity severity)
{
    static const char *const names[] = {"note", "warning", "damage"};
    return names[severity];
}
