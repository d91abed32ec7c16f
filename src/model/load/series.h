/* The snapshots of one followed trace. Each is a trace of its own that never changes, and shares with the one
 * before all that has not changed (see growth.h). One thread at a time may use a series. */
#pragma once

#include "model/load/loader.h"

typedef struct TlSeries TlSeries;

/* `format` has a TlFollowClass. */
TlSeries *tl_series_new(const TlFormat *format);
void tl_series_free(TlSeries *series);

/* The next snapshot. NULL without an error if nothing is new. After an error, or a snapshot that is not
 * growing, the series has ended. */
TlTrace *tl_series_advance(TlSeries *series, const TlInput *input, bool is_last, TlProgress *progress,
                           GError **error);

/* See TlFollowClass. */
const char *tl_series_stall(const TlSeries *series);

/* The next snapshot will lack the entries before `time`. Call it right after one was made. It costs as much
 * as what stays. */
void tl_series_drop(TlSeries *series, int64_t time);

/* Gives the dropped parts of the input that no snapshot can read any more, each time that one has grown. */
bool tl_series_take_unneeded(TlSeries *series, TlByteRange *range);

/* Writes what was read from `input` and not dropped, as a trace in the same format. */
bool tl_series_write(TlSeries *series, TlBytes input, TlSink sink, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSeries, tl_series_free)
