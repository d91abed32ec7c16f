/* What there is to say about a trace besides its events: properties and diagnostics. */
#pragma once

#include "base/pack.h"

typedef struct {
    const char *section; /* "File", "Machine" */
    const char *name;    /* "Clock rate" */
    const char *value;
} TlProperty;

typedef enum {
    TL_SEVERITY_NOTE,    /* worth knowing: something was skipped or is not decoded */
    TL_SEVERITY_WARNING, /* what is shown may mislead */
    TL_SEVERITY_DAMAGE,  /* part of the trace could not be read */
} TlSeverity;

#define TL_NO_OFFSET INT64_C(-1)

typedef struct {
    TlSeverity severity;
    const char *file; /* or NULL */
    int64_t offset;   /* in bytes, or TL_NO_OFFSET */
    const char *message;
} TlDiagnostic;

/* Adding is thread-safe. Texts are copied and made printable. */
typedef struct TlReport TlReport;

TlReport *tl_report_new(void);
void tl_report_free(TlReport *report);

/* Properties keep their order within a section, and sections the order of their first use. */
void tl_report_property(TlReport *report, const char *section, const char *name, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* A sentence that says what was expected and what was found. Beyond the first 200 they are only counted. */
void tl_report_diagnostic(TlReport *report, TlSeverity severity, const char *file, int64_t offset,
                          const char *format, ...) G_GNUC_PRINTF(5, 6);

void tl_report_add_all(TlReport *report, const TlReport *other);

/* For the next snapshot of a followed trace: adds what `earlier`, which is not finished, has and it lacks. */
void tl_report_carry_on(TlReport *report, const TlReport *earlier);

void tl_report_clear_diagnostics(TlReport *report);

/* Puts diagnostics in order, the most serious first, and sums up those that were only counted. */
void tl_report_finish(TlReport *report);

/* How many diagnostics an unfinished report had at some point. */
typedef struct {
    unsigned n_listed;
    uint64_t counts[TL_SEVERITY_DAMAGE + 1];
} TlReportMark;

TlReportMark tl_report_mark(const TlReport *report);

/* For a cached index: the diagnostics since `mark`, and the properties, of which only the missing are
 * restored. `prefix` is stripped from file names on saving and put back on restoring, since the user may
 * spell the trace's path differently each time. */
void tl_report_save(const TlReport *report, TlReportMark mark, const char *prefix, TlPack *pack);
void tl_report_restore(TlReport *report, TlReportMark mark, const char *prefix, TlReader *reader);

const TlProperty *tl_report_properties(const TlReport *report, size_t *count);
const TlDiagnostic *tl_report_diagnostics(const TlReport *report, size_t *count);
bool tl_report_has_damage(const TlReport *report);

/* "FILE, byte 1234: MESSAGE" */
char *tl_diagnostic_text(const TlDiagnostic *diagnostic);
const char *tl_severity_name(TlSeverity severity);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlReport, tl_report_free)
