/* The interface between the model and a file format. A format's loader reads the input once and reports
 * what it finds through the tl_load_ functions: event types, an index entry for each record, threads and
 * losses. It leaves behind a source (see source.h), which later decodes single events. */
#pragma once

#include "base/sink.h"
#include "model/index/builder.h"
#include "model/input.h"
#include "model/source.h"
#include "model/trace.h"

/* A load in progress. All its functions may be called from any worker. */
typedef struct TlLoad TlLoad;

/* Bytes of an input, from `begin` up to but not including `end`. */
typedef struct {
    uint64_t begin, end;
} TlByteRange;

/* How a format reads an input that is still being written, as a series of snapshots. One thread at a time
 * calls these, while others decode events from the sources of earlier snapshots. */
typedef struct {
    void *(*start)(void); /* the follower: what the format remembers from call to call */
    void (*free)(void *follower);

    /* Reads what is new, and reports it as a loader does. `input->file` is the input as it is now. All that
     * was reported before still holds, but for the source and the watched files: give a new source, which may
     * share what is sealed with the earlier ones, and name its files. If there is nothing to show yet or
     * nothing new, set no source; the next call then has the same `load`.
     *
     * An end that is not yet written is no damage, unless `is_last`: then read it as in a finished trace, and
     * always set a source or fail. To start over with a new follower, return false without an error. */
    bool (*advance)(void *follower, TlLoad *load, const TlInput *input, bool is_last, GError **error);

    /* The rest is optional. The entries before `time` are dropped from the next snapshot on, and those that
     * stay have `first_locator` or more. Frees what only the others needed, and returns bytes of the input
     * that no later call or source reads. Those of a pipe become zeros a while later.
     */
    TlByteRange (*forget)(void *follower, int64_t time, uint64_t first_locator);

    /* Writes a trace that the format's own tools read, of what was read from `input` and is not forgotten.
     * Without this, the input is copied but for the forgotten bytes. */
    bool (*write_kept)(void *follower, TlBytes input, TlSink sink, GError **error);

    /* If events have been written that cannot be read yet, a literal that tells the user why. Else NULL. */
    const char *(*stall)(const void *follower);
} TlFollowClass;

typedef struct {
    /* By content, and quickly. */
    bool (*recognise)(const TlInput *input);
    /* Fails only if nothing can be shown. Damage is a diagnostic. To discard all that it has reported and be
     * called again, it may return false without an error, unless `second_try` is set. */
    bool (*load)(TlLoad *load, const TlInput *input, GError **error);
    const TlFollowClass *follow; /* if NULL, following loads a file anew each time that it is saved */
} TlFormat;

/* Takes `source`, even if loading then fails. `format_name` is a literal: "CPEL". */
void tl_load_set_source(TlLoad *load, const char *format_name, const TlSourceClass *source_class,
                        void *source);

/* Names a file that events are decoded from, besides the input's own, so that a change to it is noticed.
 * Keeps a reference to `file`. */
void tl_load_watch_file(TlLoad *load, TlMappedFile *file);

/* How many of `total` events or bytes to read, from the start: all, unless the load is a preview. */
uint64_t tl_load_limit(const TlLoad *load, uint64_t total);

/* Adds `content` to the cache key, so that a cached index is not used once that content differs. It is for
 * input other than the watched files. Give each such input a different `name`, which may be any number.
 */
void tl_load_depend_on(TlLoad *load, uint64_t name, TlBytes content);

/* Looks for the trace's index in the cache. Call it from one thread, just before reading the events, whose
 * locators are below `n_locators`. If it returns true, the loader stops: the model restores from the cache
 * all that an earlier load reported after this call. The types added before it must come in the same order
 * each time. */
bool tl_load_from_cache(TlLoad *load, uint64_t n_locators);

/* Borrowed, all three. */
TlProgress *tl_load_progress(TlLoad *load);
TlReport *tl_load_report(TlLoad *load);
TlThreads *tl_load_threads(TlLoad *load);

/* Where entries are added: see index/builder.h. Borrowed. */
TlIndexBuilder *tl_load_builder(TlLoad *load);

/* Returns the type's number, which is the same for the same name and kind. It takes a lock, so do not call it
 * for each event. */
uint16_t tl_load_add_type(TlLoad *load, const TlEventType *type);

/* For a type whose events turn out to have call stacks. */
void tl_load_set_sampling(TlLoad *load, uint16_t type, TlSampling sampling);

/* Also makes the record of kind TL_KIND_LOSS, at `loss->time`. */
void tl_load_add_loss(TlLoad *load, const TlLoss *loss);
void tl_load_add_blind_spot(TlLoad *load, const TlBlindSpot *spot);

/* For a trace without timestamps. The loader gives the locator as the time of each entry and each change to a
 * thread. The model renumbers the entries 0, 1, ...
 */
void tl_load_set_untimed(TlLoad *load);

/* Saved views of version 1 count from the earliest time as written, so a loader that dates records later than
 * the file does reports each such stretch. */
void tl_load_add_retiming(TlLoad *load, const TlRetiming *retiming);

/* Likewise if no record has a time of its own, and the loader worked out all of them. */
void tl_load_set_written_untimed(TlLoad *load);

/* The recording was running by this time (INT64_MAX if only its events tell). Side-band records from long
 * before both that and the first event tell of the past, and the trace does not begin with them. */
void tl_load_set_running_by(TlLoad *load, int64_t time);

/* The trace lasts at least until this time, because a complete span (see meaning.h) ends then. It takes a
 * lock, so report the latest end of each job rather than every span. */
void tl_load_extend_to(TlLoad *load, int64_t time);

/* Decoded events tell their CPU, so they can be grouped by it. */
void tl_load_set_has_cpus(TlLoad *load);

/* What to add to a time to get nanoseconds since 1970. */
void tl_load_set_wall_clock(TlLoad *load, int64_t offset);

/* Its texts are copied. A cached index does not hold it, so call this before tl_load_from_cache(). */
void tl_load_set_system_clock(TlLoad *load, const TlSystemClock *clock);

/* For a trace whose path ends in a name that says nothing. */
void tl_load_set_title(TlLoad *load, const char *title);

/* While following: no further entry is expected before `time`. Without this, none is expected before the
 * latest so far. */
void tl_load_set_settled(TlLoad *load, int64_t time);

/* The entries with these locators, up to but not including the end. None is earlier than `from`. */
typedef struct {
    int64_t from;
    uint64_t first_locator, end_locator;
} TlWithdrawal;

/* While following: takes back entries of the earlier snapshots, and what they told of threads. Call it from
 * one thread, before adding entries. It is quick if they are the latest of the trace. */
void tl_load_withdraw(TlLoad *load, TlWithdrawal withdrawal);

/* While following: takes back all entries, losses and blind spots, which the loader then reports again, with
 * any locators. What was dropped stays so. Call it from one thread. */
void tl_load_withdraw_all(TlLoad *load);

/* While following: the producer has finished the trace, and this call has read it as if `is_last`. */
void tl_load_set_finished(TlLoad *load);

/* Runs a loader and builds the trace from what it reports. */
TlTrace *tl_load_trace(const TlFormat *format, const TlInput *input, TlProgress *progress, GError **error);
