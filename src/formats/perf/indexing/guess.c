#include "formats/perf/indexing/guess.h"

#include "formats/perf/records/sample.h"

#define RECORDS_TO_TRUST 16
#define LEAST_SHARE (256 << 10) /* the walk passes less in no time */

void tl_perf_guesses_plan(GArray *guesses, const TlPerfRecording *recording, size_t part, uint64_t offset)
{
    for (; offset + LEAST_SHARE < tl_perf_recording_part(recording, part)->end;
         offset += TL_PERF_CHUNK_SIZE) {
        TlPerfGuess guess = {.part = part, .near = offset};
        g_array_append_val(guesses, guess);
    }
}

static bool is_plausible(const TlPerfRecording *recording, TlPerfRecord record)
{
    if (record.type != TL_PERF_RECORD_SAMPLE)
        return tl_perf_is_kernel_type(record.type) || record.type == TL_PERF_RECORD_FINISHED_ROUND;
    const TlPerfAttr *attr = tl_perf_attrs_of_sample(&recording->attrs, record.bytes, recording->big_endian);
    return attr && tl_perf_sample_fits(attr, record.bytes, recording->big_endian);
}

/* The end of the first run of plausible records, or 0. Its start may be the inside of a record that happens
 * to lead to a true one. */
static uint64_t find_record(const TlPerfRecording *recording, const TlPerfPart *part, uint64_t near)
{
    for (uint64_t start = near; start < MIN(near + UINT16_MAX, part->end); start++) {
        uint64_t at = start;
        for (unsigned count = 1;; count++) {
            TlPerfRecord record =
                tl_perf_record((TlBytes){part->bytes.data + at, part->end - at}, recording->big_endian);
            if (!is_plausible(recording, record))
                break;
            at += record.bytes.size;
            if (count == RECORDS_TO_TRUST)
                return at;
        }
    }
    return 0;
}

bool tl_perf_guess_chunk(const TlPerfRecording *recording, const TlPerfGuess *guess, TlPerfChunk *chunk)
{
    const TlPerfPart *part = tl_perf_recording_part(recording, guess->part);
    uint64_t far = MIN(guess->near + TL_PERF_CHUNK_SIZE, part->end);
    tl_mapped_file_will_read(part->file, guess->near, far - guess->near);
    uint64_t begin = find_record(recording, part, guess->near);
    if (begin == 0)
        return false;
    uint64_t end = find_record(recording, part, far);
    end = MAX(end, far);
    *chunk = (TlPerfChunk){.bytes = tl_bytes_clip(part->bytes, begin, end - begin),
                           .locator = part->base + begin,
                           .file = tl_mapped_file_name(part->file),
                           .offset = begin,
                           .is_guessed = true};
    return true;
}
