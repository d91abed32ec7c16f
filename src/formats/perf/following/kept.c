#include "formats/perf/following/kept.h"

#include "base/units.h"
#include "formats/perf/following/tasks.h"
#include "formats/perf/header/header.h"

/* Samples follow an exit for a moment, and the rounds are not always right. */
#define MARGIN TL_NS_PER_S
#define WRITE_SIZE (1 << 20)

typedef struct {
    uint64_t locator, size, round;
    int64_t end;
} Chunk;

struct TlPerfKept {
    const TlPerfRecording *recording;
    GArray *chunks; /* by round, but for the last `n_new` */
    guint n_new, n_settled;
    int64_t settled;
    bool has_rounds;
    uint64_t head_end;

    TlPerfTasks *tasks; /* NULL until something is forgotten */
    int64_t summed_up_until;
};

TlPerfKept *tl_perf_kept_new(const TlPerfRecording *recording)
{
    TlPerfKept *kept = g_new0(TlPerfKept, 1);
    kept->recording = recording;
    kept->chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
    kept->head_end = tl_perf_header_progress(tl_perf_recording_part(recording, 0)->bytes).head_end;
    return kept;
}

void tl_perf_kept_free(TlPerfKept *kept)
{
    g_clear_pointer(&kept->tasks, tl_perf_tasks_free);
    g_array_unref(kept->chunks);
    g_free(kept);
}

static const Chunk *chunk_at(const TlPerfKept *kept, guint index)
{
    return &g_array_index(kept->chunks, Chunk, index);
}

static TlBytes bytes_of(const TlPerfKept *kept, const Chunk *chunk)
{
    return tl_bytes_clip(tl_perf_recording_bytes_at(kept->recording, chunk->locator), 0, chunk->size);
}

void tl_perf_kept_add(TlPerfKept *kept, const TlPerfChunk *chunk, int64_t end)
{
    g_array_append_vals(kept->chunks, &(Chunk){chunk->locator, chunk->bytes.size, chunk->round, end}, 1);
    kept->n_new++;
}

static int compare_rounds(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const Chunk *a = left;
    const Chunk *b = right;
    return (a->round > b->round) - (a->round < b->round);
}

int64_t tl_perf_kept_settle(TlPerfKept *kept, uint64_t n_rounds)
{
    /* The decompressed chunks come after all the others. */
    if (kept->n_new > 0)
        g_qsort_with_data(chunk_at(kept, kept->chunks->len - kept->n_new), (int)kept->n_new, sizeof(Chunk),
                          compare_rounds, NULL);
    kept->n_new = 0;
    kept->has_rounds = n_rounds > 0;
    for (; kept->n_settled < kept->chunks->len && chunk_at(kept, kept->n_settled)->round + 2 <= n_rounds;
         kept->n_settled++)
        kept->settled = MAX(kept->settled, chunk_at(kept, kept->n_settled)->end);
    return kept->settled;
}

/* The symbols get the mappings that are left in place of all that led to them. */
static void sum_up(TlPerfKept *kept, int64_t until)
{
    const TlPerfRecording *recording = kept->recording;
    kept->summed_up_until = until;
    tl_perf_tasks_sum_up(kept->tasks, until);
    g_autoptr(GByteArray) records = tl_perf_tasks_state(kept->tasks);
    TlMoment moment = {until - 1, UINT64_MAX};
    TlBytes rest = {records->data, records->len};
    for (TlPerfRecord record; (record = tl_perf_take_record(recording, &rest)).bytes.size > 0;) {
        TlPerfSideBand side_band;
        if (tl_perf_side_band_read(&side_band, recording, record))
            tl_perf_side_band_change_spaces(&side_band, moment, recording->symbols);
    }
    tl_symbols_forget(recording->symbols, moment);
}

void tl_perf_kept_forget(TlPerfKept *kept, int64_t time)
{
    guint count = 0;
    while (count + 1 < kept->chunks->len && chunk_at(kept, count)->end < time)
        count++;
    if (count == 0)
        return;
    if (!kept->tasks)
        kept->tasks = tl_perf_tasks_new(kept->recording);

    int64_t all_seen_until = 0;
    for (guint i = 0; i < count; i++) {
        const Chunk *chunk = chunk_at(kept, i);
        tl_perf_tasks_add(kept->tasks, bytes_of(kept, chunk));
        if (!kept->has_rounds || chunk->round + 2 <= chunk_at(kept, count)->round)
            all_seen_until = MAX(all_seen_until, chunk->end);
    }
    g_array_remove_range(kept->chunks, 0, count);
    kept->n_settled -= MIN(kept->n_settled, count);
    if (all_seen_until - MARGIN > kept->summed_up_until)
        sum_up(kept, all_seen_until - MARGIN);
}

bool tl_perf_kept_has_forgotten(const TlPerfKept *kept)
{
    return kept->tasks != NULL;
}

uint64_t tl_perf_kept_first_offset(const TlPerfKept *kept, size_t part_number)
{
    const TlPerfPart *part = tl_perf_recording_part(kept->recording, part_number);
    for (guint i = 0; i < kept->chunks->len; i++) {
        uint64_t offset = chunk_at(kept, i)->locator - part->base;
        if (offset < part->bytes.size)
            return offset;
    }
    return part->begin;
}

uint64_t tl_perf_kept_head_end(const TlPerfKept *kept)
{
    return MAX(kept->head_end, kept->recording->described_until);
}

typedef struct {
    const TlPerfRecording *recording;
    GByteArray *buffer;
    TlSink sink;
} Output;

static bool flush(Output *output, GError **error)
{
    bool is_written = tl_sink_write(output->sink, output->buffer->data, output->buffer->len, error);
    g_byte_array_set_size(output->buffer, 0);
    return is_written;
}

static bool belongs_to_head(uint32_t type)
{
    return !tl_perf_is_kernel_type(type) && type != TL_PERF_RECORD_FINISHED_ROUND &&
           type != TL_PERF_RECORD_COMPRESSED && type != TL_PERF_RECORD_COMPRESSED2 &&
           type != TL_PERF_RECORD_AUXTRACE;
}

static bool write_records(Output *output, TlBytes rest, bool (*is_wanted)(uint32_t type), GError **error)
{
    for (TlPerfRecord record; (record = tl_perf_take_record(output->recording, &rest)).bytes.size > 0;) {
        if (is_wanted(record.type))
            g_byte_array_append(output->buffer, record.bytes.data, (guint)record.bytes.size);
        if (output->buffer->len >= WRITE_SIZE && !flush(output, error))
            return false;
    }
    return true;
}

bool tl_perf_kept_write(const TlPerfKept *kept, TlSink sink, GError **error)
{
    const TlPerfRecording *recording = kept->recording;
    g_autoptr(GByteArray) buffer = g_byte_array_new();
    Output output = {recording, buffer, sink};
    TlBytes head = tl_bytes_clip(tl_perf_recording_part(recording, 0)->bytes, 0, tl_perf_kept_head_end(kept));
    g_byte_array_append(buffer, head.data, TL_PERF_PIPE_HEADER_SIZE);
    if (!write_records(&output, tl_bytes_clip(head, TL_PERF_PIPE_HEADER_SIZE, UINT64_MAX), belongs_to_head,
                       error))
        return false;
    if (kept->tasks) {
        g_autoptr(GByteArray) state = tl_perf_tasks_state(kept->tasks);
        g_byte_array_append(buffer, state->data, state->len);
        tl_perf_tasks_append_pending(kept->tasks, buffer);
    }

    for (guint i = 0; i < kept->chunks->len; i++) {
        if (i > 0 && chunk_at(kept, i)->round > chunk_at(kept, i - 1)->round)
            tl_perf_append_record_header(buffer, TL_PERF_RECORD_FINISHED_ROUND, 0, 0, recording->big_endian);
        if (!write_records(&output, bytes_of(kept, chunk_at(kept, i)), tl_perf_is_kernel_type, error))
            return false;
    }
    return flush(&output, error);
}
