/* Makes index entries of the entries of a Chrome JSON file. Types and tracks are added by one thread, in the
 * order of the file. Between such times, any number of threads can prepare entries that need nothing new. */
#pragma once

#include "formats/chrome/v8-chunks.h"
#include "formats/common/tally.h"
#include "model/load/loader.h"

typedef struct {
    TlChromeLog *log;
    TlLoad *load;
    TlIndexWriter *writer;
    GHashTable *types; /* their numbers, by name */
    bool has_further_types;
    TlV8Chunks *chunks;
    int64_t latest;        /* the time of the latest event */
    int64_t lateness;      /* the most by which an event has come after a later one */
    GString *descriptions; /* if set, collects the entries that name or sort tracks, each with a comma */
    TlTally untimed, mistimed, trackless, endless;
} TlChromeIndexer;

void tl_chrome_indexer_init(TlChromeIndexer *indexer, TlChromeLog *log, TlLoad *load);
void tl_chrome_indexer_clear(TlChromeIndexer *indexer);

/* After a stretch of the file: adds the samples of its V8 profiles, and reports what was left out. False if
 * it changes what an earlier stretch meant. */
bool tl_chrome_indexer_finish(TlChromeIndexer *indexer, bool is_last);

/* What each thread has for itself. */
typedef struct {
    GString *buffer;
    const TlChromeTrack *last_track;
    int64_t lasts_until;
} TlChromeWorker;

typedef struct {
    int64_t time;
    TlTrackKey key;
    uint64_t locator : TL_LOCATOR_BITS;
    uint64_t type : 16;
    uint64_t is_ready : 1; /* otherwise only the locator is set */
    uint64_t has_bad_duration : 1;
    uint64_t may_be_chunk : 1;
} TlChromePrepared;

/* Changes nothing in the indexer. */
void tl_chrome_indexer_prepare(const TlChromeIndexer *indexer, TlChromeWorker *worker,
                               const TlChromeEntry *entry, uint64_t locator, TlChromePrepared *prepared);

void tl_chrome_indexer_add(TlChromeIndexer *indexer, TlChromeWorker *worker, const TlChromeEntry *entry,
                           uint64_t locator);
void tl_chrome_indexer_add_prepared(TlChromeIndexer *indexer, TlChromeWorker *worker,
                                    const TlChromePrepared *prepared, size_t count);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlChromeIndexer, tl_chrome_indexer_clear)
