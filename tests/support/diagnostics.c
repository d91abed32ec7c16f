#include "support/diagnostics.h"

#include <inttypes.h>

char *tl_test_diagnostics(const TlTrace *trace)
{
    g_autoptr(TlReport) report = tl_trace_report(trace);
    size_t count;
    const TlDiagnostic *diagnostics = tl_report_diagnostics(report, &count);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s@%" PRId64 ": %s\n", tl_severity_name(diagnostics[i].severity),
                               diagnostics[i].offset, diagnostics[i].message);
    return g_string_free(text, FALSE);
}

char *tl_test_property(const TlTrace *trace, const char *name)
{
    g_autoptr(TlReport) report = tl_trace_report(trace);
    size_t count;
    const TlProperty *properties = tl_report_properties(report, &count);
    for (size_t i = 0; i < count; i++) {
        if (g_str_equal(properties[i].name, name))
            return g_strdup(properties[i].value);
    }
    return g_strdup("");
}
