/* Makes samples of the events in which V8 writes a CPU profile.
 *
 * A `Profile` event begins one, on the thread that is profiled. Each `ProfileChunk` with the same pid and id
 * then has new nodes of the call tree, samples, and the time from each sample to the next. Chunks come from
 * other threads too, and so in any order in the file. A `CpuProfile` event has a whole profile.
 *
 * The samples are side-band records, since the file's events are its entries. */
#pragma once

#include "formats/chrome/log.h"
#include "model/load/loader.h"

static inline bool tl_v8_may_be_chunk(const TlChromeEntry *entry)
{
    if (entry->phase == 'P')
        return tl_chrome_entry_has(entry, TL_CHROME_ID);
    return entry->phase == 'I' &&
           tl_json_text_is(tl_chrome_entry_get(entry, TL_CHROME_NAME), "\"CpuProfile\"");
}

typedef struct TlV8Chunks TlV8Chunks;

TlV8Chunks *tl_v8_chunks_new(void);
void tl_v8_chunks_free(TlV8Chunks *chunks);

/* Notes an event for which tl_v8_may_be_chunk() holds. */
void tl_v8_chunks_add(TlV8Chunks *chunks, int64_t time, uint64_t locator);

/* Notes damage, which may have been a chunk. Offsets must ascend. */
void tl_v8_chunks_add_fault(TlV8Chunks *chunks, uint64_t offset);

typedef struct {
    int64_t lateness; /* the most by which a sample lies before its chunk */
    bool is_misread;  /* one of these events belongs before some that an earlier call read */
} TlV8Outcome;

/* Reads the events that were noted since the last call, in the order of their times. */
TlV8Outcome tl_v8_chunks_read(TlV8Chunks *chunks, TlChromeLog *log, TlLoad *load, bool is_last);
