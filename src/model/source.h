/* A source is what a loader leaves behind: the format's own state, from which single events are decoded for
 * as long as the trace lives. TlSourceClass is the table of its functions. */
#pragma once

#include "base/progress.h"
#include "model/record/event.h"
#include "model/record/report.h"
#include "model/record/track.h"

/* Many threads use a source at once, each with a `scratch` of its own. */
typedef struct {
    /* `event` comes with its entry, type and name set and all else empty. */
    void (*decode)(void *source, void *scratch, TlEvent *event, TlDecodeParts parts);
    void (*free)(void *source);

    /* The rest is optional. */
    void *(*scratch_new)(void *source);
    void (*scratch_free)(void *scratch);
    void (*label_track)(void *source, uint64_t id, GString *label); /* for TL_TRACK_NAMED */
    TlSortIndex (*sort_track)(void *source, TlTrackKey key);
    void (*prefetch)(void *source, uint64_t locator);    /* this event is decoded soon */
    void (*report_late)(void *source, TlReport *report); /* what decoding found out: missing symbols */
    const struct TlMeaningClass *meaning;                /* see meaning.h */
    const struct TlSieveClass *sieve;                    /* for a quick search; see sieve.h */
    bool (*lacks_symbols)(void *source);                 /* these two: see trace.h */
    bool (*fetch_symbols)(void *source, TlProgress *progress, GError **error);
    /* Sets marks[type] for each type of kind TL_KIND_EVENT whose fields or context may hold this path. */
    void (*mark_types_with_field)(void *source, const char *path, bool *marks);
    bool (*may_have_field)(const char *path); /* in its place, where all types are alike in that */
    bool (*read_integer)(void *source, uint64_t locator, const char *path,
                         TlValue *value); /* see decoder.h */
    bool (*hash_stack)(void *source, void *scratch, TlEntry entry, uint64_t *hash,
                       uint64_t *weight); /* see decoder.h */
    bool (*read_weight)(void *source, uint64_t locator,
                        uint64_t *weight); /* false where it must be decoded */
    /* These write to the cache, and read back, what the source learnt while the events were indexed.
     * `restore` fails by setting the reader's `overrun`.
     */
    void (*save)(void *source, TlPack *pack);
    void (*restore)(void *source, TlReader *reader);
} TlSourceClass;
