#include "base/progress.h"

#include "base/error.h"

static void begin(TlProgress *progress, const char *phase, uint64_t total, bool counts_bytes)
{
    if (!progress)
        return;
    progress->done = 0;
    progress->total = total;
    progress->counts_bytes = counts_bytes;
    progress->phase = phase;
    progress->phase_number++;
}

void tl_progress_begin(TlProgress *progress, const char *phase, uint64_t total)
{
    begin(progress, phase, total, false);
}

void tl_progress_begin_reading(TlProgress *progress, const char *phase, uint64_t total)
{
    begin(progress, phase, total, true);
}

void tl_progress_advance(TlProgress *progress, uint64_t amount)
{
    if (progress)
        progress->done += amount;
}

double tl_progress_fraction(const TlProgress *progress)
{
    uint64_t total = progress ? progress->total : 0;
    if (total == 0)
        return -1;
    uint64_t done = progress->done;
    return (double)MIN(done, total) / (double)total;
}

void tl_progress_cancel(TlProgress *progress)
{
    if (progress)
        progress->cancelled = true;
}

bool tl_progress_is_cancelled(const TlProgress *progress)
{
    return progress && progress->cancelled;
}

bool tl_progress_check(const TlProgress *progress, GError **error)
{
    if (!tl_progress_is_cancelled(progress))
        return true;
    g_set_error_literal(error, TL_ERROR, TL_ERROR_CANCELLED, "Cancelled.");
    return false;
}
