/* Lets all cores index a recording without waiting for the walk. Only the record before it says where a
 * record begins, but bytes that look like many records in a row nearly always are. So each worker guesses
 * where its share begins, and indexes from there. The walk then steps over what they did. If it ever passes a
 * guess without landing on it, the guess was wrong, and the recording is read again without any. */
#pragma once

#include "formats/perf/records/recording.h"

#define TL_PERF_CHUNK_SIZE (8 << 20)

/* Whole records, one behind the other. */
typedef struct {
    TlBytes bytes;
    uint64_t locator; /* of the first */
    const char *file;
    uint64_t offset; /* in that file */
    uint64_t round;  /* while the recording grows: how many of perf's rounds had ended before it */
    bool is_guessed;
} TlPerfChunk;

typedef struct {
    size_t part;
    uint64_t near;       /* the offset from which a record is sought */
    uint64_t begin, end; /* what was then indexed; equal if nothing was */
} TlPerfGuess;

/* Appends a TlPerfGuess for each share of a part from `offset` on. */
void tl_perf_guesses_plan(GArray *guesses, const TlPerfRecording *recording, size_t part, uint64_t offset);

/* From any thread. The chunk ends where that of the next guess begins. False if nothing looks like records.
 */
bool tl_perf_guess_chunk(const TlPerfRecording *recording, const TlPerfGuess *guess, TlPerfChunk *chunk);
