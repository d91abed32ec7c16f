#include "formats/perf/indexing/walk.h"

#include "base/error.h"
#include "formats/perf/indexing/inflater.h"
#include "formats/perf/indexing/tool-records.h"

#define RECORDS_TO_TRUST 4 /* so many known records in a row are no accident */

struct TlPerfWalk {
    TlPerfRecording *recording;
    TlReport *report;
    TlProgress *progress;
    GMutex lock;
    GError *error;
    bool is_sealed;
    bool is_void; /* see tl_perf_walk_finish() */

    size_t next_part;
    TlPerfPart part;
    uint64_t at;
    uint64_t prepared; /* the part's pages are mapped up to here, or soon will be */
    TlPerfInflater *inflater;
    TlPerfToolRecords tool;

    GArray *chunks_ahead;
    size_t n_chunks_taken;
    bool counts_chunks; /* as progress, since it has passed all bytes */
    GArray *guesses;
    size_t n_guesses_passed;
};

TlPerfWalk *tl_perf_walk_new(TlPerfRecording *recording, TlReport *report, TlProgress *progress)
{
    TlPerfWalk *walk = g_new0(TlPerfWalk, 1);
    walk->recording = recording;
    walk->report = report;
    walk->progress = progress;
    walk->chunks_ahead = g_array_new(FALSE, FALSE, sizeof(TlPerfChunk));
    walk->guesses = g_array_new(FALSE, FALSE, sizeof(TlPerfGuess));
    tl_perf_tool_records_init(&walk->tool, recording);
    g_mutex_init(&walk->lock);
    return walk;
}

void tl_perf_walk_free(TlPerfWalk *walk)
{
    g_clear_pointer(&walk->inflater, tl_perf_inflater_free);
    tl_perf_tool_records_clear(&walk->tool);
    g_array_unref(walk->guesses);
    g_clear_error(&walk->error);
    g_array_unref(walk->chunks_ahead);
    g_mutex_clear(&walk->lock);
    g_free(walk);
}

static TlBytes rest_from(const TlPerfWalk *walk, uint64_t at)
{
    return (TlBytes){walk->part.bytes.data + at, walk->part.end - at};
}

static bool records_begin_at(const TlPerfWalk *walk, uint64_t at)
{
    for (unsigned i = 0; i < RECORDS_TO_TRUST && at < walk->part.end; i++) {
        TlPerfRecord record = tl_perf_record(rest_from(walk, at), walk->recording->big_endian);
        bool is_padded =
            tl_perf_is_kernel_type(record.type) && walk->recording->producer != TL_PERF_BY_HIPERF;
        if (!tl_perf_tool_records_know(&walk->tool, record.type) || (is_padded && record.bytes.size % 8 != 0))
            return false;
        at += record.bytes.size;
    }
    return true;
}

static void report_damage(const TlPerfWalk *walk, const char *message)
{
    tl_report_diagnostic(walk->report, TL_SEVERITY_DAMAGE, tl_mapped_file_name(walk->part.file),
                         (int64_t)walk->at, "%s", message);
}

static void skip_damage(TlPerfWalk *walk)
{
    TlBytes rest = rest_from(walk, walk->at);
    uint64_t next = walk->at + 1;
    while (next < walk->part.end && !records_begin_at(walk, next) &&
           !tl_progress_is_cancelled(walk->progress))
        next++;

    TlReader header = tl_reader(rest, walk->recording->big_endian);
    uint32_t type = tl_reader_u32(&header);
    tl_reader_u16(&header);
    unsigned size = tl_reader_u16(&header);
    g_autofree char *message =
        header.overrun || (size > rest.size && next == walk->part.end)
            ? g_strdup_printf("Expected a whole record, but found the end of the data after %zu bytes.",
                              rest.size)
            : g_strdup_printf("Expected a record, but found type %u with size %u; %" G_GUINT64_FORMAT
                              " bytes were skipped.",
                              type, size, next - walk->at);
    report_damage(walk, message);
    walk->at = next;
}

static void inflate(TlPerfWalk *walk, TlBytes compressed)
{
    if (walk->part.decompressed) {
        report_damage(walk, "Expected a plain record inside compressed data, but found a compressed one.");
        return;
    }
    if (!walk->inflater)
        walk->inflater = tl_perf_inflater_new(walk->part.file, &walk->error);
    if (!walk->inflater || tl_perf_inflater_add(walk->inflater, compressed, &walk->error))
        return;
    if (g_error_matches(walk->error, TL_ERROR, TL_ERROR_MALFORMED)) {
        report_damage(walk, walk->error->message);
        g_clear_error(&walk->error);
    }
}

static TlBytes take_payload(TlPerfWalk *walk, uint64_t size, uint64_t *next)
{
    TlBytes payload = tl_bytes_clip(rest_from(walk, *next), 0, size);
    if (payload.size < size) {
        g_autofree char *message = g_strdup_printf(
            "Expected %" G_GUINT64_FORMAT " bytes behind this record, but found %zu.", size, payload.size);
        report_damage(walk, message);
    }
    *next += payload.size;
    return payload;
}

/* Returns where the next record begins. */
static uint64_t read_tool_record(TlPerfWalk *walk, TlPerfRecord record)
{
    bool big_endian = walk->recording->big_endian;
    TlReader reader = tl_reader(tl_perf_record_body(record), big_endian);
    uint64_t next = walk->at + record.bytes.size;
    TlBytes payload = take_payload(walk, tl_perf_record_payload_size(walk->recording, record), &next);
    bool describes = tl_perf_record_describes_events(walk->recording, record);
    if (record.type == TL_PERF_RECORD_COMPRESSED) {
        inflate(walk, reader.bytes);
    } else if (record.type == TL_PERF_RECORD_COMPRESSED2) {
        inflate(walk, tl_bytes_clip(reader.bytes, 8, tl_reader_u64(&reader)));
    } else if (walk->is_sealed && describes) {
        walk->is_void = true;
    } else {
        walk->recording->is_described_late |=
            describes && (walk->part.decompressed || walk->at >= TL_PERF_CHUNK_SIZE);
        const char *damage = tl_perf_tool_records_read(&walk->tool, record, payload, walk->report);
        if (damage)
            report_damage(walk, damage);
    }
    return next;
}

/* A newer perf may write any type, but bytes that only look like a header seldom lead on to a record. */
static bool is_sound(const TlPerfWalk *walk, TlPerfRecord record)
{
    return record.bytes.size > 0 && ((record.type > 0 && record.type <= UINT16_MAX) ||
                                     records_begin_at(walk, walk->at + record.bytes.size));
}

static uint64_t pass_kernel_records(const TlPerfWalk *walk, uint64_t stop)
{
    const bool big_endian = walk->recording->big_endian;
    uint64_t at = walk->at;
    while (at < stop) {
        TlBytes rest = rest_from(walk, at);
        tl_perf_prefetch_records(rest);
        TlPerfRecord record = tl_perf_record(rest, big_endian);
        if (G_UNLIKELY(!tl_perf_is_kernel_type(record.type)))
            break;
        at += record.bytes.size;
    }
    return at;
}

/* Returns where the chunk ends. The walk may be further, behind something that is no record. */
static uint64_t find_chunk_end(TlPerfWalk *walk, uint64_t limit)
{
    uint64_t stop = MIN(walk->at + TL_PERF_CHUNK_SIZE, limit);
    if (walk->prepared < stop) {
        tl_mapped_file_will_read(walk->part.file, walk->at, stop - walk->at);
        walk->prepared = stop;
    }
    while (!walk->error && (walk->at = pass_kernel_records(walk, stop)) < stop) {
        TlPerfRecord record = tl_perf_record(rest_from(walk, walk->at), walk->recording->big_endian);
        uint64_t start = walk->at;
        if (!is_sound(walk, record)) {
            skip_damage(walk);
            return start;
        }
        walk->at = read_tool_record(walk, record);
        if (walk->at != start + record.bytes.size)
            return start;
    }
    return walk->at;
}

static uint64_t bytes_from(const TlPerfWalk *walk, size_t first_part)
{
    uint64_t total = 0;
    for (size_t i = first_part; i < walk->recording->parts->len; i++)
        total += tl_perf_recording_part(walk->recording, i)->end -
                 tl_perf_recording_part(walk->recording, i)->begin;
    return total;
}

static bool begin_next_part(TlPerfWalk *walk)
{
    if (walk->inflater) {
        g_autoptr(TlPerfInflater) inflater = g_steal_pointer(&walk->inflater);
        g_autoptr(TlMappedFile) file = tl_perf_inflater_finish(inflater, &walk->error);
        if (!file || !tl_perf_recording_add_part(walk->recording, file, 0, tl_mapped_file_bytes(file).size,
                                                 true, &walk->error))
            return false;
    }
    if (walk->next_part == walk->recording->parts->len)
        return false;
    bool was_decompressed = walk->part.decompressed;
    walk->part = *tl_perf_recording_part(walk->recording, walk->next_part++);
    if (walk->part.decompressed && !was_decompressed)
        tl_progress_begin_reading(walk->progress, "Reading decompressed events",
                                  bytes_from(walk, walk->next_part - 1));
    walk->at = walk->prepared = walk->part.begin;
    return true;
}

/* Steps over the guesses that it has reached, and returns where the next begins. */
static uint64_t pass_guesses(TlPerfWalk *walk)
{
    for (; walk->n_guesses_passed < walk->guesses->len; walk->n_guesses_passed++) {
        const TlPerfGuess *guess = &g_array_index(walk->guesses, TlPerfGuess, walk->n_guesses_passed);
        if (guess->begin == guess->end)
            continue;
        if (guess->part >= walk->next_part)
            break;
        if (guess->begin > walk->at)
            return guess->begin;
        walk->is_void |= guess->begin < walk->at;
        walk->at = MAX(walk->at, guess->end);
    }
    return walk->part.end;
}

static bool walk_on(TlPerfWalk *walk, TlPerfChunk *chunk)
{
    while (!walk->error && tl_progress_check(walk->progress, &walk->error)) {
        uint64_t limit = pass_guesses(walk);
        if (walk->is_void)
            return false;
        if (walk->at == walk->part.end) {
            if (!begin_next_part(walk))
                return false;
            continue;
        }
        uint64_t start = walk->at;
        uint64_t end = find_chunk_end(walk, limit);
        tl_progress_advance(walk->progress, walk->at - start);
        if (end > start) {
            *chunk = (TlPerfChunk){.bytes = tl_bytes_clip(walk->part.bytes, start, end - start),
                                   .locator = walk->part.base + start,
                                   .file = tl_mapped_file_name(walk->part.file),
                                   .offset = start};
            return true;
        }
    }
    return false;
}

static bool check(TlPerfWalk *walk, GError **error)
{
    if (!walk->error)
        return !walk->is_void;
    g_propagate_error(error, g_steal_pointer(&walk->error));
    return false;
}

static bool has_started(const TlPerfWalk *walk)
{
    const TlPerfRecording *recording = walk->recording;
    if (walk->inflater || recording->features[TL_PERF_FEATURE_COMPRESSED].data)
        return walk->part.decompressed;
    return !recording->is_pipe || walk->part.decompressed ||
           (walk->at >= TL_PERF_CHUNK_SIZE && recording->attrs.all->len > 0);
}

bool tl_perf_walk_start(TlPerfWalk *walk, GError **error)
{
    for (TlPerfChunk chunk; !has_started(walk) && walk_on(walk, &chunk);)
        g_array_append_val(walk->chunks_ahead, chunk);
    return check(walk, error);
}

void tl_perf_walk_seal(TlPerfWalk *walk)
{
    walk->is_sealed = true;
}

GArray *tl_perf_walk_plan_guesses(TlPerfWalk *walk)
{
    /* Hardware traces are mostly data between the records. */
    if (walk->recording->features[TL_PERF_FEATURE_AUXTRACE].data)
        return walk->guesses;
    if (walk->next_part > 0)
        tl_perf_guesses_plan(walk->guesses, walk->recording, walk->next_part - 1, walk->at);
    for (size_t i = walk->next_part; i < walk->recording->parts->len; i++)
        tl_perf_guesses_plan(walk->guesses, walk->recording, i,
                             tl_perf_recording_part(walk->recording, i)->begin);
    return walk->guesses;
}

bool tl_perf_walk_ahead(TlPerfWalk *walk, GError **error)
{
    TlPerfChunk chunk;
    while (walk_on(walk, &chunk))
        g_array_append_val(walk->chunks_ahead, chunk);
    walk->counts_chunks = true;
    tl_progress_begin(walk->progress, "Indexing events", walk->chunks_ahead->len);
    return check(walk, error);
}

bool tl_perf_walk_next(TlPerfWalk *walk, TlPerfChunk *chunk)
{
    g_mutex_lock(&walk->lock);
    bool found = walk->n_chunks_taken < walk->chunks_ahead->len && !tl_progress_is_cancelled(walk->progress);
    if (found) {
        *chunk = g_array_index(walk->chunks_ahead, TlPerfChunk, walk->n_chunks_taken++);
        tl_progress_advance(walk->progress, walk->counts_chunks);
    } else {
        found = walk_on(walk, chunk);
    }

    /* Mapping pages costs half as much as the walk, and need not keep the other workers waiting. */
    const TlMappedFile *file = walk->part.file;
    uint64_t begin = MAX(walk->prepared, walk->at);
    uint64_t end = walk->prepared =
        MAX(begin, MIN(walk->at + 2 * (uint64_t)TL_PERF_CHUNK_SIZE, walk->part.end));
    g_mutex_unlock(&walk->lock);
    if (found && begin < end && walk->guesses->len == 0)
        tl_mapped_file_will_read(file, begin, end - begin);
    return found;
}

bool tl_perf_walk_finish(TlPerfWalk *walk, GError **error)
{
    if (!check(walk, error))
        return false;
    tl_perf_tool_records_report(&walk->tool, walk->report);
    return true;
}
