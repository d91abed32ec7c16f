/* The steps from what the workers wrote to a finished index. Workers leave runs: consecutive slots with
 * entries of one track. The runs of each track are sorted, and then the leaves and nodes are built over
 * them. Only src/model/ uses this. */
#pragma once

#include "model/index/builder.h"
#include "model/index/index.h"

#define TL_MAX_RUN 1024

/* Neighbouring slots of one track, all within a stamp's reach of `near` and of each other. */
typedef struct {
    int64_t near;
    uint64_t slot : 47;
    uint64_t count : 16;
    uint64_t unsorted : 1;
} TlRun;

typedef struct {
    TlTrackKey key;
    GArray *runs;
} TlTrackRuns;

/* See tl_slots_new(). */
TlIndexBuilder *tl_index_builder_new(uint64_t in_memory);
void tl_index_builder_free(TlIndexBuilder *builder);
TlSlots *tl_index_builder_slots(TlIndexBuilder *builder);

/* A TlTrackRuns for each key, in order of key. NULL if memory ran out on the way. */
GArray *tl_index_builder_take_tracks(TlIndexBuilder *builder, GError **error);

GArray *tl_track_runs_array_new(void);

/* Each puts entries in order, in the slots that they have, and their runs to match: those of one run, of one
 * track, and of each TlTrackRuns. The last works on all cores, which share a long track. */
void tl_run_sort(const TlSlots *slots, TlRun *run);
void tl_runs_sort(const TlSlots *slots, GArray *runs);
void tl_tracks_sort(const TlSlots *slots, const GArray *tracks, TlProgress *progress);

/* Replaces the times of all sorted tracks by 0, 1, 2, ... in their common order. */
void tl_runs_renumber(const TlSlots *slots, GArray *tracks);

/* Removes the entries from `time` on from sorted runs, and returns them. */
GArray *tl_runs_split_off(const TlSlots *slots, GArray *runs, int64_t time);

/* The index of sorted tracks. */
TlIndex *tl_index_from_runs(TlSlots *slots, const GArray *tracks, const TlEventType *types, size_t n_types,
                            GError **error);

/* An index with no summary yet. tl_index_lay_out_track() then assigns each track, in order, its range of
 * leaves and nodes. */
TlIndex *tl_index_new_blank(TlSlots *slots, size_t n_tracks, const bool *type_is_event, size_t n_types);
void tl_index_lay_out_track(TlIndex *index, size_t track, uint64_t n_leaves);

/* Gives each track as many leaves as `leaf_counts` says, has `fill` append them with tl_leaf_writer_add(),
 * and builds the nodes above them, on all cores. */
typedef struct TlLeafWriter TlLeafWriter;
typedef void (*TlFillLeavesFunc)(TlLeafWriter *writer, size_t track, const void *data);

TlIndex *tl_index_assemble(TlSlots *slots, const uint64_t *leaf_counts, size_t n_tracks,
                           const bool *type_is_event, size_t n_types, TlFillLeavesFunc fill, const void *data,
                           GError **error);
void tl_leaf_writer_add(TlLeafWriter *writer, uint64_t slot, uint32_t mask, int64_t near);

/* Has `fill` write a track's leaves from `first_leaf` on, builds the nodes above those, and counts them in.
 */
void tl_index_fill_track(TlIndex *index, size_t track, uint64_t first_leaf, TlFillLeavesFunc fill,
                         const void *data, uint64_t *type_counts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlIndexBuilder, tl_index_builder_free)
