/* `record` where there is no display. With one, the window's program does it. */
#include "cli/command.h"

static bool run(const TlOptions *options, const TlOpened *opened G_GNUC_UNUSED,
                TlSink standard_output G_GNUC_UNUSED, TlProgress *progress G_GNUC_UNUSED, GError **error)
{
    TlRecordRequest request = tl_options_record_request(options);
    return tl_record_to_the_end(&request, error);
}

const TlCommand tl_command_record = {
    .name = "record",
    .synopsis = "[-o FILE] [-p PID | -- COMMAND...]",
    .purpose = "Record a program with perf, and watch it in the window",
    .takes = TL_TAKES_RECORDING,
    .reads_no_trace = true,
    .run = run,
};
