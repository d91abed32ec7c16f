/* Writes the records of a timeline that grows, each of them once. A record waits until no earlier one is
 * expected. One that comes even later is written as soon as it is there, out of its order. */
#pragma once

#include "export/records.h"

typedef struct TlRecordStream TlRecordStream;

/* Of the records from `from` to `to`, both included. `format` and the sink's target must outlive it. */
TlRecordStream *tl_record_stream_new(const TlRecordFormat *format, int64_t from, int64_t to, TlSink sink);
void tl_record_stream_free(TlRecordStream *stream);

/* Writes what the timeline has before the time `until` and was not yet written. */
bool tl_record_stream_write(TlRecordStream *stream, TlTimeline *timeline, int64_t until, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlRecordStream, tl_record_stream_free)
