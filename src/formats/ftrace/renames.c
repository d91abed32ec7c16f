#include "formats/ftrace/renames.h"

#include "base/parallel.h"
#include "model/record/renames.h"

typedef struct {
    const TlFtraceRecording *recording;
    TlProgress *progress;
    TlRenames *renames;
} Rereading;

static void read_page(const Rereading *rereading, const TlFtraceStream *stream, TlFtracePage page)
{
    const bool big_endian = rereading->recording->big_endian;
    for (TlFtraceRecord record; tl_ftrace_page_next(&page, big_endian, &record);) {
        const TlFtraceKind *kind = tl_ftrace_kind_of(rereading->recording, record.payload);
        for (size_t i = 0; i < 4 && kind->role == TL_FTRACE_SWITCH; i += 2) {
            const int32_t tid = (int32_t)tl_linux_field_number(kind->fields[i], record.payload, big_endian);
            if (tid > 0)
                tl_renames_see(rereading->renames, tl_thread_id(0, tid),
                               tl_ftrace_clock_time(&stream->instance->clock, stream->cpu, page.time),
                               stream->locator + (uint64_t)(record.start - stream->bytes.data),
                               tl_linux_field_bytes(kind->fields[i + 1], record.payload, big_endian));
        }
    }
}

static void read_stream(size_t number, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Rereading *rereading = data;
    const TlFtraceStream *stream = &g_array_index(rereading->recording->streams, TlFtraceStream, number);
    for (uint64_t offset = 0; offset < stream->bytes.size && !tl_progress_is_cancelled(rereading->progress);
         offset += stream->instance->page_size)
        read_page(rereading, stream, tl_ftrace_stream_page(rereading->recording, stream, offset));
}

void tl_ftrace_settle_names(const TlFtraceRecording *recording, TlLoad *load)
{
    Rereading rereading = {recording, tl_load_progress(load), tl_renames_find(tl_load_threads(load), 0)};
    if (!rereading.renames)
        return;
    tl_parallel_for(recording->streams->len, read_stream, &rereading);
    tl_renames_finish(rereading.renames);
}
