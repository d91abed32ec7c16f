#include "cli/command.h"

#include "analysis/sources/sources.h"
#include "cli/analysis-options.h"
#include "export/export.h"
#include "open/usage.h"

#include <stdio.h>

static bool check(const TlOptions *options, GError **error)
{
    if (!options->output)
        return tl_usage_error(error, "export needs a file to write: -o FILE, or -o - for standard output.");
    if (tl_export_find_format(options->format, options->output))
        return true;
    if (options->format)
        return tl_usage_error(error, "--format needs chrome, cpel, folded or csv, not \"%s\".",
                              options->format);
    return tl_usage_error(error, "export needs --format=chrome, cpel, folded or csv.");
}

static bool write_file(const TlExport *export, const TlExportFormat *format, const char *path,
                       TlProgress *progress, GError **error)
{
    uint64_t size = 0;
    if (!tl_export_to_file(export, format, path, &size, progress, error))
        return false;
    if (size == 0)
        fputs("tracelane: note: The file is empty, because none of these events has a call stack.\n", stderr);
    return true;
}

static bool run(const TlOptions *options, const TlOpened *opened, TlSink standard_output,
                TlProgress *progress, GError **error)
{
    const TlExportFormat *format = tl_export_find_format(options->format, options->output);
    bool to_file = !g_str_equal(options->output, "-");
    if (to_file && !tl_open_check_output(opened->traces, options->output, error))
        return false;
    g_autoptr(TlAnalyses) analyses =
        format->holds_analyses ? tl_analyses_build(opened->content->whole, &opened->file->view->rules,
                                                   TL_ANALYSE_ALL, opened->content->analyses, progress, error)
                               : NULL;
    if (format->holds_analyses && !analyses)
        return false;
    TlExport export = {{.timeline = opened->timeline,
                        .from = opened->from,
                        .to = opened->to,
                        .profile_trace = opened->file->view->profile_trace},
                       analyses,
                       &opened->file->view->followed};
    TlAnalysedSource source;
    tl_scope_set_profile(&export.scope, opened->file->view->profile, &source, &opened->file->view->rules,
                         analyses);
    if (format->is_profile)
        tl_note_profile_type(&export.scope);
    return to_file ? write_file(&export, format, options->output, progress, error)
                   : format->write(&export, standard_output, progress, error);
}

static TlOpenPurpose choose_purpose(const TlOptions *options)
{
    const TlExportFormat *format = tl_export_find_format(options->format, options->output);
    return format->holds_analyses ? TL_OPEN_FOR_RECORDS
           : format->is_profile   ? TL_OPEN_FOR_STACKS
                                  : TL_OPEN_FOR_LISTING;
}

const TlCommand tl_command_export = {
    .name = "export",
    .synopsis = "-o FILE --format=chrome|cpel|folded|csv",
    .purpose = "Write a file for Perfetto, g2, a flame graph tool or a spreadsheet",
    .takes = TL_TAKES_OUTPUT | TL_TAKES_FORMAT,
    .choose_purpose = choose_purpose,
    .check = check,
    .run = run,
};
