#include "export/record-stream.h"

#include "base/hash.h"
#include "model/decoder.h"
#include "model/growth.h"

#include <stdlib.h>

#define FIRST_STEP_BACK_NS 1000

struct TlRecordStream {
    TlRecordFormat format;
    int64_t from, to;
    TlSink sink;
    TlTimeline *written;    /* all its records before `written_until` are written. NULL at first */
    int64_t *written_until; /* for each trace */
};

/* Which records of one trace to write. Times are on the trace's own clock. */
typedef struct {
    TlTrace *trace;
    int64_t written_until;
    GArray *written;   /* TlEntry, in order: those from the first late record on */
    bool is_read_anew; /* so the locators are not those of what was written */
    TlWorkerDecoders decoders;
} Choice;

TlRecordStream *tl_record_stream_new(const TlRecordFormat *format, int64_t from, int64_t to, TlSink sink)
{
    TlRecordStream *stream = g_new(TlRecordStream, 1);
    *stream = (TlRecordStream){*format, from, to, sink, NULL, NULL};
    return stream;
}

void tl_record_stream_free(TlRecordStream *stream)
{
    g_clear_pointer(&stream->written, tl_timeline_unref);
    g_free(stream->written_until);
    g_free(stream);
}

static uint64_t count_between(const TlIndex *index, int64_t from, int64_t until)
{
    uint64_t count = 0;
    for (size_t track = 0; from < until && track < tl_index_n_tracks(index); track++)
        count += tl_index_rank(index, track, until) - tl_index_rank(index, track, from);
    return count;
}

/* What `then` has before `kept_from` was dropped, so all that `now` has there is late. */
static int64_t count_late(const TlIndex *now, const TlIndex *then, int64_t kept_from, int64_t from,
                          int64_t until)
{
    return (int64_t)(count_between(now, from, until) - count_between(then, MAX(from, kept_from), until));
}

/* A time at or before all records that have appeared before `until`, and not much earlier than need be. */
static int64_t find_late_records(const TlAlignedTrace *now, const TlAlignedTrace *then, int64_t until)
{
    /* Two versions of a file that is saved again and again have no locators in common. */
    if (!then->trace->is_growing && now->trace != then->trace)
        return until;
    int64_t kept_from =
        tl_trace_continues(now->trace, then->trace) ? INT64_MIN : tl_trace_kept_from(now->trace);
    /* Reading a trace from its start again brings back records that were written and dropped. */
    int64_t earliest =
        tl_trace_keeps_locators(now->trace, then->trace) ? INT64_MIN : tl_trace_kept_from(then->trace);
    int64_t n_late = count_late(now->index, then->index, kept_from, earliest, until);
    if (n_late <= 0)
        return until;
    for (int64_t step = FIRST_STEP_BACK_NS; step < INT64_MAX / 4; step *= 4) {
        int64_t from = MAX(tl_time_subtract(until, step), earliest);
        if (count_late(now->index, then->index, kept_from, from, until) >= n_late)
            return from;
    }
    return earliest;
}

/* A loss's locator changes when an earlier one is reported. Where all locators have changed, what a record
 * says stands for it. */
static TlEntry identity(TlDecoder *decoder, TlEntry entry, bool is_read_anew)
{
    if (tl_decoder_trace(decoder)->types[entry.type].kind == TL_KIND_LOSS) {
        entry.locator = TL_LOCATOR_MAX;
    } else if (is_read_anew) {
        const TlEvent *event = tl_decoder_decode(decoder, entry, TL_DECODE_LABEL);
        uint64_t hash =
            tl_hash_mix(tl_hash_mix(TL_HASH_SEED, (uint64_t)event->cpu), g_str_hash(event->label->str));
        entry.locator = tl_hash_mix(hash, g_str_hash(event->type->name)) % TL_LOCATOR_MAX;
    }
    return entry;
}

static int compare_entries(const void *left, const void *right)
{
    return tl_entry_is_before(*(const TlEntry *)right, *(const TlEntry *)left) -
           tl_entry_is_before(*(const TlEntry *)left, *(const TlEntry *)right);
}

static void list_written(const Choice *choice, const TlAlignedTrace *then, int64_t from)
{
    GArray *entries = choice->written;
    int64_t until = choice->written_until;
    g_autoptr(TlDecoder) decoder = from < until ? tl_decoder_new(then->trace) : NULL;
    for (size_t track = 0; decoder && track < tl_index_n_tracks(then->index); track++) {
        TlCursor cursor = tl_index_cursor(then->index, track, tl_index_rank(then->index, track, from));
        for (TlEntry entry; tl_cursor_next(&cursor, &entry) && entry.time < until;) {
            entry = identity(decoder, entry, choice->is_read_anew);
            g_array_append_val(entries, entry);
        }
    }
    g_array_sort(entries, compare_entries);
}

static uint32_t choose(const TlEntry *entries, unsigned count, size_t track G_GNUC_UNUSED, unsigned worker,
                       void *data)
{
    Choice *choice = data;
    TlDecoder *decoder = tl_worker_decoder(&choice->decoders, worker, choice->trace);
    uint32_t chosen = 0;
    for (unsigned i = 0; i < count; i++) {
        bool is_written = entries[i].time < choice->written_until;
        if (is_written) {
            TlEntry entry = identity(decoder, entries[i], choice->is_read_anew);
            is_written = g_array_binary_search(choice->written, &entry, compare_entries, NULL);
        }
        chosen |= (uint32_t)!is_written << i;
    }
    return chosen;
}

typedef struct {
    const TlRecordStream *stream;
    const int64_t *until; /* for each trace */
} Batch;

static TlIndex *select_unwritten(const TlTimeline *timeline, uint32_t trace_id, void *data, GError **error)
{
    const Batch *batch = data;
    const TlAlignedTrace *now = &timeline->traces[trace_id];
    g_autoptr(GArray) written = g_array_new(FALSE, FALSE, sizeof(TlEntry));
    Choice choice = {now->trace, INT64_MIN, .written = written};
    int64_t from = INT64_MIN;
    const TlAlignedTrace *then = batch->stream->written ? &batch->stream->written->traces[trace_id] : NULL;
    if (then && !tl_trace_replaces(now->trace, then->trace)) {
        choice.written_until = tl_time_subtract(batch->stream->written_until[trace_id], then->shift);
        from = find_late_records(now, then, choice.written_until);
        choice.is_read_anew = !tl_trace_keeps_locators(now->trace, then->trace);
        list_written(&choice, then, from);
    }

    g_autofree uint8_t *verdicts = g_malloc(now->trace->n_types + 1);
    memset(verdicts, written->len > 0 ? TL_VERDICT_ASK : TL_VERDICT_KEEP, now->trace->n_types);
    g_autofree const uint8_t **tracks = g_new(const uint8_t *, now->grouping->n_tracks + 1);
    for (size_t track = 0; track < now->grouping->n_tracks; track++)
        tracks[track] = verdicts;
    TlSelection selection = {.from = from,
                             .to = tl_time_subtract(batch->until[trace_id], tl_time_add(now->shift, 1)),
                             .verdicts = tracks,
                             .ask = choose,
                             .data = &choice};
    TlIndex *unwritten = tl_index_select_by(now->index, &selection, NULL, error);
    tl_worker_decoders_clear(&choice.decoders);
    return unwritten;
}

static bool write_batch(TlRecordStream *stream, TlTimeline *timeline, const int64_t *until, GError **error)
{
    size_t size = timeline->n_traces * sizeof *until;
    if (timeline == stream->written && memcmp(until, stream->written_until, size) == 0)
        return true;
    g_autoptr(TlTimeline) unwritten =
        tl_timeline_select(timeline, select_unwritten, &(Batch){stream, until}, error);
    if (!unwritten ||
        !tl_records_write(unwritten, stream->from, stream->to, &stream->format, stream->sink, NULL, error))
        return false;
    stream->format.append_header = NULL;
    G_GNUC_UNUSED g_autoptr(TlTimeline) earlier = stream->written;
    stream->written = tl_timeline_ref(timeline);
    g_free(stream->written_until);
    stream->written_until = g_memdup2(until, size);
    return true;
}

/* A new recording in the same place may have a clock that starts over. The records of the old one that were
 * still waiting come first. */
bool tl_record_stream_write(TlRecordStream *stream, TlTimeline *timeline, int64_t until, GError **error)
{
    g_autofree int64_t *old_until = g_new(int64_t, timeline->n_traces);
    g_autofree int64_t *new_until = g_new(int64_t, timeline->n_traces);
    TlTimeline *old = stream->written;
    for (size_t i = 0; i < timeline->n_traces; i++) {
        bool starts_over = !old || tl_trace_replaces(timeline->traces[i].trace, old->traces[i].trace);
        old_until[i] = starts_over ? INT64_MAX : stream->written_until[i];
        new_until[i] = starts_over ? until : MAX(until, stream->written_until[i]);
    }
    return (!old || write_batch(stream, old, old_until, error)) &&
           write_batch(stream, timeline, new_until, error);
}
