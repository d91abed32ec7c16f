#include "formats/ftrace/streams.h"

#include "base/disk.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/spool.h"
#include "formats/ftrace/compression.h"

#include <errno.h>
#include <unistd.h>

#define BATCH_SIZE ((size_t)1 << 20)

/* Blocks in a row, which one job inflates. */
typedef struct {
    uint64_t offset;   /* in the file */
    uint64_t position; /* in the temporary file */
    size_t size;
} Batch;

typedef struct {
    TlFtraceInflater inflater;
    uint8_t *buffer;
    size_t room;
} Worker;

typedef struct {
    TlFtraceRecording *recording;
    TlLoad *load;
    TlBytes file;
    uint64_t unclaimed; /* bytes of the file: streams that overlap must not multiply it */
    GArray *batches;
    uint64_t total;
    int descriptor;
    atomic_int failure; /* an errno */
    Worker workers[TL_MAX_WORKERS];
} Opening;

static TlReader reader_at(const Opening *opening, uint64_t offset)
{
    TlReader reader = tl_reader(opening->file, opening->recording->big_endian);
    tl_reader_take(&reader, offset);
    return reader;
}

static void cut_at(const Opening *opening, TlFtraceStream *stream, uint64_t offset, const char *found)
{
    g_autofree char *whose =
        stream->cpu == TL_UNKNOWN ? g_strdup("") : g_strdup_printf(" of CPU %d", (int)stream->cpu);
    g_autofree char *message = g_strdup_printf("Expected more events%s, but found %s.", whose, found);
    tl_ftrace_report_damage(opening->recording, tl_load_report(opening->load), offset, message);
    stream->is_cut = true;
}

static void open_plain(Opening *opening, TlFtraceStream *stream)
{
    TlBytes bytes = tl_bytes_clip(opening->file, stream->offset, MIN(stream->size, opening->unclaimed));
    opening->unclaimed -= bytes.size;
    if (bytes.size < stream->size)
        cut_at(opening, stream, opening->file.size, "the end of the file");
    uint32_t page_size = stream->instance->page_size;
    uint64_t n_pages = (tl_load_limit(opening->load, bytes.size) + page_size - 1) / page_size;
    stream->bytes = tl_bytes_clip(bytes, 0, n_pages * page_size);
    stream->n_locators = bytes.size;
}

/* Versions of trace-cmd differ in what the stream's size counts, so this goes by its number of blocks. */
static void plan_compressed(Opening *opening, TlFtraceStream *stream)
{
    TlReader reader = reader_at(opening, stream->offset);
    uint64_t count = tl_reader_u32(&reader);
    uint64_t last_wanted = tl_load_limit(opening->load, count);
    size_t offset = reader.offset;
    for (uint64_t i = 0; i < count; i++, offset = reader.offset) {
        TlFtraceBlock block = tl_ftrace_read_block(&reader);
        if (reader.overrun)
            break;
        if (block.size == 0 || reader.offset - offset > opening->unclaimed ||
            !tl_ftrace_admit_block(opening->recording, block)) {
            cut_at(opening, stream, offset, "a block of a size that no recording has");
            return;
        }
        opening->unclaimed -= reader.offset - offset;
        stream->n_locators += block.size;
        if (i > last_wanted)
            continue;
        GArray *batches = opening->batches;
        if (i == 0 || g_array_index(batches, Batch, batches->len - 1).size >= BATCH_SIZE)
            g_array_append_vals(batches, &(Batch){offset, opening->total, 0}, 1);
        g_array_index(batches, Batch, batches->len - 1).size += block.size;
        stream->bytes.size += block.size;
        opening->total += block.size;
    }
    if (reader.overrun)
        cut_at(opening, stream, opening->file.size, "the end of the file");
}

static void inflate_batch(size_t job, unsigned number, void *data)
{
    Opening *opening = data;
    const Batch *batch = &g_array_index(opening->batches, Batch, job);
    Worker *worker = &opening->workers[number];
    if (opening->failure || tl_progress_is_cancelled(tl_load_progress(opening->load)))
        return;
    if (worker->room < batch->size) {
        g_free(worker->buffer);
        worker->buffer = g_try_malloc(batch->size);
        worker->room = batch->size;
    }
    if (!worker->buffer) {
        opening->failure = ENOMEM;
        return;
    }
    TlReader reader = reader_at(opening, batch->offset);
    for (size_t done = 0; done < batch->size;) {
        TlFtraceBlock block = tl_ftrace_read_block(&reader);
        if (block.size == 0 || block.size > batch->size - done) /* the file has changed */
            block.size = (uint32_t)(batch->size - done);
        /* The indexer reports pages of such bytes as damaged, and knows which times they cost. */
        if (!tl_ftrace_inflate(&worker->inflater, opening->recording->codec, block, worker->buffer + done))
            memset(worker->buffer + done, 0xff, block.size);
        done += block.size;
    }
    if (!tl_disk_write(opening->descriptor, batch->position, worker->buffer, batch->size))
        opening->failure = errno;
    tl_progress_advance(tl_load_progress(opening->load), batch->size);
}

static bool inflate_all(Opening *opening, GError **error)
{
    TlFtraceRecording *recording = opening->recording;
    const char *name = tl_mapped_file_name(recording->file);
    opening->descriptor = tl_disk_open_nameless(opening->total);
    opening->failure = opening->descriptor < 0 ? errno : 0;
    tl_progress_begin(tl_load_progress(opening->load), "Decompressing", opening->total);
    tl_parallel_for(opening->batches->len, inflate_batch, opening);
    for (size_t i = 0; i < G_N_ELEMENTS(opening->workers); i++) {
        tl_ftrace_inflater_clear(&opening->workers[i].inflater);
        g_free(opening->workers[i].buffer);
    }
    if (opening->failure == ENOMEM)
        tl_error_set_out_of_memory(error);
    else if (opening->failure)
        tl_spool_set_error(name, opening->failure, error);
    else if (tl_progress_check(tl_load_progress(opening->load), error))
        recording->inflated = tl_mapped_file_from_descriptor(opening->descriptor, name, error);
    if (opening->descriptor >= 0)
        close(opening->descriptor);
    return recording->inflated != NULL;
}

bool tl_ftrace_open_streams(TlFtraceRecording *recording, TlLoad *load, uint64_t *n_locators, GError **error)
{
    g_autoptr(GArray) batches = g_array_new(FALSE, FALSE, sizeof(Batch));
    TlBytes file = tl_mapped_file_bytes(recording->file);
    Opening opening = {
        .recording = recording, .load = load, .file = file, .unclaimed = file.size, .batches = batches};
    for (guint i = 0; i < recording->streams->len; i++) {
        TlFtraceStream *stream = &g_array_index(recording->streams, TlFtraceStream, i);
        stream->bytes = (TlBytes){file.data, 0};
        (stream->is_compressed ? plan_compressed : open_plain)(&opening, stream);
    }
    if (opening.total > 0 && !inflate_all(&opening, error))
        return false;

    uint64_t position = 0;
    *n_locators = 0;
    for (guint i = 0; i < recording->streams->len; i++) {
        TlFtraceStream *stream = &g_array_index(recording->streams, TlFtraceStream, i);
        if (stream->is_compressed && stream->bytes.size > 0) {
            stream->bytes =
                tl_bytes_clip(tl_mapped_file_bytes(recording->inflated), position, stream->bytes.size);
            position += stream->bytes.size;
        }
        stream->locator = *n_locators;
        *n_locators += stream->n_locators;
    }
    if (*n_locators <= TL_LOCATOR_MAX / 2)
        return true;
    g_set_error(error, TL_ERROR, TL_ERROR_LIMIT, "%s has more than the limit of 512 GiB of events.",
                tl_mapped_file_name(recording->file));
    return false;
}
