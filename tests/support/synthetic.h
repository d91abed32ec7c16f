/* A trace made from an array, through the loader interface, for tests of what lies above the formats. */
#pragma once

#include "model/load/loader.h"
#include "model/meaning.h"
#include "model/timeline.h"

/* Decodes with the label "value=N" and the field `value`. Its locator is its position in the array, times
 * TL_SYNTHETIC_STRIDE. */
typedef struct {
    int64_t time;
    TlTrackKey key; /* a named track reads "track N" */
    const char *name;
    int64_t value;
    int cpu;
} TlSyntheticEvent;

/* What one event means: see meaning.h. All zeros mean nothing. */
typedef struct {
    TlSpanEvent span;
    TlCounterValue counters[2];
    size_t n_counters;
    TlFlowPoint flows[2];
    size_t n_flows;
    TlSchedRole sched_role; /* the same for all events of a type */
    TlSchedEvent sched;
} TlSyntheticMeaning;

/* Large enough for locators to use their high bits. */
#define TL_SYNTHETIC_STRIDE UINT64_C(1000003)

typedef struct {
    const TlSyntheticEvent *events; /* copied; the names are not */
    size_t n_events;
    size_t events_per_job; /* 0: one job */
    const TlThreadChange *changes;
    size_t n_changes;
    const TlLoss *losses;
    size_t n_losses;
    bool untimed;
    const char *meta_name; /* the events of this name are of kind TL_KIND_META */
    TlSampling sampling;   /* of all types */
    /* Changes each decoded event, for tests that need other fields. */
    void (*amend)(TlEvent *event, const TlSyntheticEvent *own, TlDecodeParts parts);
    const TlSyntheticMeaning *meanings; /* NULL, or one for each event. Copied; the names are not */
    /* Gives a type a role by its name. An event's number is then its value, unless that is negative. */
    void (*describe)(const char *name, TlMeaning *meaning);
} TlSynthetic;

TlTrace *tl_synthetic_trace(const TlSynthetic *synthetic);
/* The same through the cache. `file` stands for the trace there; its content is not read. */
TlTrace *tl_synthetic_cached_trace(const TlSynthetic *synthetic, TlMappedFile *file);

/* Follows it as it grows by random steps, in the order of its arrays. `visit` gets each snapshot, the one
 * before or NULL, and what has been reported so far. With `keep` above 0, older entries are dropped. */
typedef void (*TlSyntheticStepFunc)(TlTrace *snapshot, TlTrace *earlier, const TlSynthetic *so_far,
                                    void *data);
void tl_synthetic_follow(const TlSynthetic *synthetic, uint32_t seed, int64_t keep, TlSyntheticStepFunc visit,
                         void *data);

TlTimeline *tl_synthetic_timeline(const TlSynthetic *synthetic);

/* Random events of the types "type 0" to "type 7". The seed also picks how they lie in time: dense or
 * sparse, with ties, bursts or long silences, in order, in interleaved batches or shuffled. */
GArray *tl_synthetic_random_events(uint32_t seed, size_t count, unsigned n_tracks);

/* Up to three such random traces that overlap in time, with the records of "type 7" as side-band. */
TlTimeline *tl_synthetic_random_timeline(uint32_t seed, size_t count, unsigned n_tracks);

/* All records between two times in TlMerge's order, as an array of TlEventRef. */
GArray *tl_synthetic_records(TlTimeline *timeline, int64_t from, int64_t to);

/* Fails the test unless two arrays of TlEventRef have the same records. */
void tl_synthetic_assert_same(const TlEventRef *found, const TlEventRef *expected, size_t count);
