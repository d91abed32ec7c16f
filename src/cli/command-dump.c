#include "cli/command.h"

#include "cli/follow.h"
#include "open/usage.h"

static const TlRecordFormat *find_format(const char *name)
{
    if (!name || g_str_equal(name, "text"))
        return &tl_records_as_text;
    if (g_str_equal(name, "jsonl"))
        return &tl_records_as_jsonl;
    return g_str_equal(name, "csv") ? &tl_records_as_csv : NULL;
}

static bool check(const TlOptions *options, GError **error)
{
    if (options->keep > 0 && !options->follow)
        return tl_usage_error(error, "--keep needs --follow.");
    if (find_format(options->format))
        return true;
    return tl_usage_error(error, "--format needs text, jsonl or csv, not \"%s\".", options->format);
}

static bool run(const TlOptions *options, const TlOpened *opened, TlSink standard_output,
                TlProgress *progress, GError **error)
{
    return tl_records_write(opened->timeline, opened->from, opened->to, find_format(options->format),
                            standard_output, progress, error);
}

static bool follow(const TlOptions *options, TlOpened *opened, const TlInterrupt *interrupt,
                   TlSink standard_output, GError **error)
{
    return tl_follow_records(opened, find_format(options->format), interrupt, standard_output, error);
}

const TlCommand tl_command_dump = {
    .name = "dump",
    .synopsis = "[--format=text|jsonl|csv] [--follow]",
    .purpose = "Print every record, in time order",
    .takes = TL_TAKES_FORMAT | TL_TAKES_FOLLOW,
    .opens_for = TL_OPEN_FOR_LISTING,
    .check = check,
    .run = run,
    .follow = follow,
};
