/* CPEL's forerunner: a count and that many entries, with no names and no clock rate. */
#include "formats/cpel/cpel.h"

#include "formats/cpel/indexer.h"
#include "formats/cpel/pointdefs.h"
#include "formats/cpel/source.h"

#include <inttypes.h>

#define COUNT_SIZE 4

static uint64_t announced_size(TlBytes bytes)
{
    return (uint64_t)tl_peek_u32(bytes.data, true) * TL_CPEL_ENTRY_SIZE;
}

static bool recognise(const TlInput *input)
{
    const TlBytes bytes = input->file ? tl_mapped_file_bytes(input->file) : (TlBytes){0};
    if (bytes.size < COUNT_SIZE)
        return false;
    const size_t size = bytes.size - COUNT_SIZE;
    /* Nothing in a log that is cut short tells what it is, but --pointdefs does. */
    const bool cut = input->options->pointdefs && bytes.data[0] == 0 && size >= TL_CPEL_ENTRY_SIZE &&
                     size < announced_size(bytes);
    return cut || size == announced_size(bytes);
}

static bool load_gist(TlLoad *load, const TlInput *input, GError **error)
{
    TlReport *report = tl_load_report(load);
    const char *path = tl_mapped_file_name(input->file), *pointdefs = input->options->pointdefs;
    TlCpelLog *log = tl_cpel_source_new(load, "Gist", input->file, true);
    if (pointdefs && !tl_pointdefs_read(log, pointdefs, report, error))
        return false;
    tl_cpel_log_sort_definitions(log);

    const TlBytes bytes = tl_mapped_file_bytes(input->file);
    const uint64_t rate = tl_cpel_assumed_rate(input->options), size = announced_size(bytes);
    tl_cpel_log_add_events(log, tl_bytes_clip(bytes, COUNT_SIZE, size), 0, rate);
    if (!tl_bytes_has(bytes, COUNT_SIZE, size))
        tl_report_diagnostic(report, TL_SEVERITY_DAMAGE, path,
                             (int64_t)(COUNT_SIZE + log->n_events * TL_CPEL_ENTRY_SIZE),
                             "The log should hold %" PRIu64 " events, but the file ends after %" PRIu64 ".",
                             size / TL_CPEL_ENTRY_SIZE, log->n_events);

    g_autofree char *rate_text = tl_cpel_rate_text(rate);
    tl_report_property(report, "File", "Clock rate", "%s (%s)", rate_text,
                       input->options->ticks_per_us > 0 ? "from --ticks-per-us"
                                                        : "assumed; see --ticks-per-us");
    if (pointdefs)
        tl_report_property(report, "File", "Event definitions", "%u, from %s", log->codes->len, pointdefs);
    else
        tl_report_diagnostic(report, TL_SEVERITY_NOTE, path, TL_NO_OFFSET,
                             "A Gist log has no event names. Give its definitions with --pointdefs=FILE.");
    return tl_cpel_index(load, log, error);
}

const TlFormat tl_gist_format = {.recognise = recognise, .load = load_gist};
