/* From one snapshot of a followed trace to the next: adding entries to a grouping, and telling what was
 * added, so that an analysis can carry on from where it was. */
#pragma once

#include "model/index/extend.h"
#include "model/trace.h"

/* Whether `trace` is `earlier` or a later snapshot of it, with nothing dropped in between. Types and locators
 * then have the same numbers in both. Tracks may not, and each snapshot has threads of its own. */
bool tl_trace_continues(const TlTrace *trace, const TlTrace *earlier);

/* Whether a locator names the same event in two snapshots of one recording. */
bool tl_trace_keeps_locators(const TlTrace *trace, const TlTrace *earlier);

/* The time before which a snapshot's records were dropped, or INT64_MIN. It may have earlier ones that came
 * late. */
int64_t tl_trace_kept_from(const TlTrace *trace);

/* Whether a followed file now holds another recording than `earlier` was a snapshot of. */
bool tl_trace_replaces(const TlTrace *trace, const TlTrace *earlier);

/* What became of a track. A late entry may land anywhere. A late fork moves the last entries of a thread to
 * the track of the thread that took over its id. The latest entries of a trace may prove to be noise, and go.
 */
typedef struct {
    size_t earlier;       /* its number before, or TL_NEW_TRACK */
    uint64_t kept;        /* so many of its first entries are the same */
    int64_t changed_from; /* the time of the first that is new or gone, or INT64_MAX */
} TlTrackChange;

/* One for each track of `grouping`, which continues `earlier`. A track that has lost all its entries is in
 * none of them. Free the array with g_free(). */
TlTrackChange *tl_grouping_compare(const TlGrouping *grouping, const TlGrouping *earlier);

/* The time from which events that both snapshots have may name another thread or process, or INT64_MAX. A
 * thread's first name and its process hold from its start, however late they are told. */
int64_t tl_threads_changed_from(const TlTrace *trace, const TlTrace *earlier);

/* As tl_grouping_build(), with the entries of `earlier` as well, at a cost that follows what the builder
 * holds and how late it is. `kept` is NULL, or says for each earlier track how many of its entries stay. */
TlGrouping *tl_grouping_extend(const TlGrouping *earlier, const uint64_t *kept, TlIndexBuilder *builder,
                               const TlTrace *trace, TlLabelTrackFunc label_named, void *data,
                               TlProgress *progress, GError **error);
