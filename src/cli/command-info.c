#include "cli/command.h"

#include "export/summary.h"
#include "open/usage.h"

static bool wants_json(const TlOptions *options)
{
    return g_strcmp0(options->format, "json") == 0;
}

static bool check(const TlOptions *options, GError **error)
{
    if (!options->format || wants_json(options) || g_str_equal(options->format, "text"))
        return true;
    return tl_usage_error(error, "--format needs text or json, not \"%s\".", options->format);
}

static bool run(const TlOptions *options, const TlOpened *opened, TlSink standard_output,
                TlProgress *progress G_GNUC_UNUSED, GError **error)
{
    g_autoptr(TlSummary) summary =
        tl_summary_new(opened->timeline, opened->alignment, opened->from, opened->to, error);
    if (!summary)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    if (wants_json(options))
        tl_summary_append_json(text, summary);
    else
        tl_summary_append_text(text, summary);
    return tl_sink_write(standard_output, text->str, text->len, error);
}

const TlCommand tl_command_info = {
    .name = "info",
    .synopsis = "[--format=text|json]",
    .purpose = "Summarise traces: events, time, tracks, types and diagnostics",
    .takes = TL_TAKES_FORMAT,
    .opens_for = TL_OPEN_FOR_LISTING,
    .check = check,
    .run = run,
};
