/* The CPU profiles that V8 writes for Node and Chrome, once they are read (see v8-chunks.h).
 *
 * A sample is one item of a list `samples`, and its locator is the offset of that item. The item is the id of
 * a node in the profile's call tree. The sample's weight and line come from two lists beside that one. */
#pragma once

#include "base/pack.h"
#include "base/units.h"
#include "formats/chrome/entry.h"
#include "model/record/event.h"

#define TL_V8_MAX_NODES 2000000
#define TL_V8_MAX_WEIGHTS 2000000
#define TL_V8_RUN_SAMPLES 16

/* It is thread-safe, so the snapshots of a growing file share it. It owns the texts of the frames. */
typedef struct TlV8Profiles TlV8Profiles;

TlV8Profiles *tl_v8_profiles_new(void);
TlV8Profiles *tl_v8_profiles_ref(TlV8Profiles *profiles);
void tl_v8_profiles_unref(TlV8Profiles *profiles);

void tl_v8_profiles_save(TlV8Profiles *profiles, TlPack *pack);
void tl_v8_profiles_restore(TlV8Profiles *profiles, TlReader *reader);

/* Returns the number of a new profile, which is of the track with this number. */
uint32_t tl_v8_profiles_add(TlV8Profiles *profiles, uint32_t track);

/* `nodes` is the token of a list. False if some were left out, because there are too many. */
bool tl_v8_profiles_add_nodes(TlV8Profiles *profiles, uint32_t profile, TlBytes nodes);

/* Up to TL_V8_RUN_SAMPLES samples in a row, so that finding one takes few steps however long the lists are.
 */
typedef struct {
    uint64_t chunk;                  /* the locator of the entry that has the lists */
    uint32_t samples, deltas, lines; /* from there to the run's first item in each. `lines` may be 0 */
    uint32_t profile;
    int64_t lead; /* see tl_v8_weigh() */
} TlV8Run;

/* They may come in any order. */
void tl_v8_profiles_add_runs(TlV8Profiles *profiles, const TlV8Run *runs, size_t count);

/* The weight that a sample has in place of the one that tl_v8_weigh() gives it. */
typedef struct {
    uint64_t locator;
    int64_t weight;
} TlV8Weight;

/* Sets both, or neither if there are too many. */
bool tl_v8_profiles_reweigh(TlV8Profiles *profiles, TlV8Weight one, TlV8Weight other);

/* Drops the runs that lie before this locator. */
void tl_v8_profiles_forget(TlV8Profiles *profiles, uint64_t locator);

/* A sample weighs the time since the one before it. V8 writes some out of order, and no time may count twice.
 * So `lead` says how far the latest sample lies beyond the last that was written. One that comes late gets 0,
 * until tl_v8_profiles_reweigh() gives it a share of the next in time. */
static inline int64_t tl_v8_weigh(int64_t delta, int64_t *lead)
{
    const int64_t gain = tl_time_subtract(delta, *lead);
    *lead = gain < 0 ? tl_time_subtract(0, gain) : 0;
    return MAX(gain, 0);
}

/* Whether the node stands for a thread that had nothing to do. */
bool tl_v8_profiles_is_idle(TlV8Profiles *profiles, uint32_t profile, TlBytes node_id);

typedef struct {
    uint64_t chunk;
    uint32_t track; /* its number */
    uint64_t node;  /* unique in the file */
    uint32_t line;  /* or 0 */
    uint64_t weight;
} TlV8Sample;

/* An entry begins with a brace, and a sample with a digit. */
static inline bool tl_v8_is_sample(TlBytes text, uint64_t locator)
{
    return locator < text.size && g_ascii_isdigit(text.data[locator]);
}

bool tl_v8_profiles_find(TlV8Profiles *profiles, TlBytes text, uint64_t locator, TlV8Sample *sample);

/* Fills `frames` with up to `most` TlFrame, innermost first. */
void tl_v8_profiles_read_stack(TlV8Profiles *profiles, const TlV8Sample *sample, size_t most, GArray *frames);
