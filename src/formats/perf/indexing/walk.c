#include "formats/perf/indexing/walk.h"

#include "base/error.h"
#include "formats/perf/indexing/damage.h"
#include "formats/perf/indexing/inflater.h"
#include "formats/perf/indexing/tool-records.h"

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
    bool has_inflated; /* in this pass over the part */
    TlPerfToolRecords tool;

    GArray *chunks_ahead;
    size_t n_chunks_taken;
    bool counts_chunks; /* as progress, since it has passed all bytes */
    GArray *guesses;
    size_t n_guesses_passed;

    bool is_followed, is_growing;
    uint64_t n_rounds[2]; /* passed in the file, and in what it decompresses to */
    GArray *round_ends;   /* the offsets in the latter of those that lie between */
    guint n_round_ends_passed;
};

TlPerfWalk *tl_perf_walk_new(TlPerfRecording *recording, TlReport *report, TlProgress *progress)
{
    TlPerfWalk *walk = g_new0(TlPerfWalk, 1);
    walk->recording = recording;
    walk->report = report;
    walk->progress = progress;
    walk->chunks_ahead = g_array_new(FALSE, FALSE, sizeof(TlPerfChunk));
    walk->guesses = g_array_new(FALSE, FALSE, sizeof(TlPerfGuess));
    walk->round_ends = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    tl_perf_tool_records_init(&walk->tool, recording);
    g_mutex_init(&walk->lock);
    return walk;
}

void tl_perf_walk_free(TlPerfWalk *walk)
{
    g_clear_pointer(&walk->inflater, tl_perf_inflater_free);
    tl_perf_tool_records_clear(&walk->tool);
    g_array_unref(walk->guesses);
    g_array_unref(walk->round_ends);
    g_clear_error(&walk->error);
    g_array_unref(walk->chunks_ahead);
    g_mutex_clear(&walk->lock);
    g_free(walk);
}

static TlBytes rest_from(const TlPerfWalk *walk, uint64_t at)
{
    return (TlBytes){walk->part.bytes.data + at, walk->part.end - at};
}

static void report_damage(const TlPerfWalk *walk, const char *message)
{
    tl_report_diagnostic(walk->report, TL_SEVERITY_DAMAGE, tl_mapped_file_name(walk->part.file),
                         (int64_t)walk->at, "%s", message);
}

static void skip_damage(TlPerfWalk *walk, uint64_t size)
{
    g_autofree char *message = tl_perf_describe_damage(walk->recording, rest_from(walk, walk->at), size);
    report_damage(walk, message);
    walk->at += size;
}

static void inflate(TlPerfWalk *walk, TlBytes compressed)
{
    if (walk->part.decompressed) {
        report_damage(walk, "Expected a plain record inside compressed data, but found a compressed one.");
        return;
    }
    if (!walk->inflater)
        walk->inflater = tl_perf_inflater_new(walk->part.file, &walk->error);
    walk->has_inflated = walk->inflater != NULL;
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
        if (describes)
            walk->recording->described_until = walk->part.base + next;
        const char *damage = tl_perf_tool_records_read(&walk->tool, record, payload, walk->report);
        if (damage)
            report_damage(walk, damage);
    }
    return next;
}

static void end_round(TlPerfWalk *walk)
{
    uint64_t size = 0;
    if (walk->inflater && !tl_perf_inflater_measure(walk->inflater, &size, &walk->error))
        return;
    walk->n_rounds[0]++;
    if (walk->inflater)
        g_array_append_val(walk->round_ends, size);
    else
        walk->n_rounds[1]++;
}

/* When perf ends a file, it leaves zeros for the table of features behind the records. */
static bool must_wait(const TlPerfWalk *walk, TlPerfDamage damage)
{
    if (!walk->is_growing)
        return false;
    if (damage.size > 0 && !walk->recording->is_pipe && !walk->part.decompressed)
        return true;
    return damage.depends_on_more ||
           (damage.size == 0 && tl_perf_record_is_cut_off(walk->recording, rest_from(walk, walk->at)));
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
    /* A followed chunk ends with its round, which may be one record, so what is mapped is used up first. */
    if (walk->prepared < (walk->is_followed ? MIN(walk->at + 1, stop) : stop)) {
        tl_mapped_file_will_read(walk->part.file, walk->at, stop - walk->at);
        walk->prepared = stop;
    }
    while (!walk->error && (walk->at = pass_kernel_records(walk, stop)) < stop) {
        TlPerfRecord record = tl_perf_record(rest_from(walk, walk->at), walk->recording->big_endian);
        uint64_t start = walk->at;
        TlPerfDamage damage = tl_perf_measure_damage(&walk->tool, rest_from(walk, start), walk->progress);
        if (must_wait(walk, damage)) {
            walk->part.end = start;
            return start;
        }
        if (damage.size > 0) {
            skip_damage(walk, damage.size);
            return start;
        }
        walk->at = read_tool_record(walk, record);
        if (walk->at != start + record.bytes.size)
            return start;
        if (walk->is_followed && record.type == TL_PERF_RECORD_FINISHED_ROUND && !walk->part.decompressed) {
            end_round(walk);
            break;
        }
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

static bool add_decompressed_part(TlPerfWalk *walk)
{
    g_autoptr(TlMappedFile) file = tl_perf_inflater_map(walk->inflater, &walk->error);
    if (!file)
        return false;
    uint64_t size = tl_mapped_file_bytes(file).size;
    if (walk->is_followed)
        return tl_perf_recording_regrow(walk->recording, file, size, true, &walk->error);
    g_clear_pointer(&walk->inflater, tl_perf_inflater_free);
    return tl_perf_recording_add_part(walk->recording, file, 0, size, true, &walk->error);
}

static bool begin_next_part(TlPerfWalk *walk)
{
    if (walk->is_followed && walk->next_part > 0)
        g_array_index(walk->recording->parts, TlPerfPart, walk->next_part - 1).begin = walk->at;
    if (walk->has_inflated && !add_decompressed_part(walk))
        return false;
    walk->has_inflated = false;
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

/* Counts the rounds that it has passed in decompressed records, and returns where the next ends. */
static uint64_t pass_rounds(TlPerfWalk *walk)
{
    for (; walk->part.decompressed && walk->n_round_ends_passed < walk->round_ends->len;
         walk->n_round_ends_passed++) {
        uint64_t end = g_array_index(walk->round_ends, uint64_t, walk->n_round_ends_passed);
        if (end > walk->at)
            return MIN(end, walk->part.end);
        walk->n_rounds[1]++;
    }
    return walk->part.end;
}

static bool walk_on(TlPerfWalk *walk, TlPerfChunk *chunk)
{
    while (!walk->error && tl_progress_check(walk->progress, &walk->error)) {
        uint64_t limit = walk->is_followed ? pass_rounds(walk) : pass_guesses(walk);
        if (walk->is_void)
            return false;
        if (walk->at == walk->part.end) {
            if (!begin_next_part(walk))
                return false;
            continue;
        }
        uint64_t start = walk->at;
        uint64_t round = walk->n_rounds[walk->part.decompressed];
        uint64_t end = find_chunk_end(walk, limit);
        tl_progress_advance(walk->progress, walk->at - start);
        if (end > start) {
            *chunk = (TlPerfChunk){.bytes = tl_bytes_clip(walk->part.bytes, start, end - start),
                                   .locator = walk->part.base + start,
                                   .file = tl_mapped_file_name(walk->part.file),
                                   .offset = start,
                                   .round = round};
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

void tl_perf_walk_resume(TlPerfWalk *walk, TlReport *report, TlProgress *progress, bool is_last)
{
    walk->report = report;
    walk->progress = progress;
    walk->is_followed = true;
    walk->is_growing = !is_last;
    walk->part = (TlPerfPart){0};
    walk->next_part = walk->at = walk->n_chunks_taken = 0;
    g_array_set_size(walk->chunks_ahead, 0);
    g_array_remove_range(walk->round_ends, 0, walk->n_round_ends_passed);
    walk->n_round_ends_passed = 0;
}

uint64_t tl_perf_walk_count_rounds(const TlPerfWalk *walk)
{
    return walk->n_rounds[1];
}

TlPerfHold tl_perf_walk_hold(TlPerfWalk *walk)
{
    return walk->inflater ? tl_perf_inflater_hold(walk->inflater) : (TlPerfHold){0};
}

void tl_perf_walk_discard(TlPerfWalk *walk, uint64_t end)
{
    tl_perf_inflater_discard(walk->inflater, end);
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
    if (!walk->is_growing)
        tl_perf_tool_records_report(&walk->tool, walk->report);
    return true;
}
