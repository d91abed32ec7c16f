#include "analysis/type-scan.h"

#include "analysis/time-sort.h"
#include "base/parallel.h"
#include "base/turns.h"

#define EVENTS_PER_BATCH 8192 /* so that a batch stays in its core's cache */
#define LEAVES_PER_TRACK 4    /* in a batch, to make up for searching each track */
#define MOST_LEAVES 8192
#define SAMPLES_PER_BATCH 8
#define PREFETCH_EVENTS 16
#define PREFETCH_LEAVES 4
#define CACHE_LINE 64
#define FIRST_STRIDE 16

/* The leaves of a track that may have events in the range. */
typedef struct {
    const TlLeaf *leaves;
    uint64_t count;
    int64_t first, last;
    uint32_t track;
} Track;

/* How far one worker has come on a track. Most batches have nothing of a track that is seldom active. */
typedef struct {
    uint64_t passed;     /* so many leaves lie before its next batch for sure */
    int64_t quiet_until; /* after its last batch, no event is wanted before this time */
} Mark;

typedef struct {
    const TlLeaf *leaf;
    Mark *mark;
    uint32_t track;
} TrackLeaf;

typedef struct {
    _Alignas(64) TlTimedList found; /* the owner is the track, and the detail a position in `places` */
    uint64_t *places;               /* the type above the locator */
    TlEventRef *events;
    uint8_t *items;
    size_t room; /* of those three */
    TlDecoder *decoder;
    GArray *leaves; /* TrackLeaf: those of the batch */
    Mark *marks;    /* for each of the tracks */
} Worker;

typedef struct {
    const TlTypeScan *scan;
    const TlSlots *slots;
    GArray *tracks;
    GArray *borders; /* TlEntry: where each batch begins, and where the last one ends */
    TlTurns *turns;
    TlProgress *progress;
    Worker workers[TL_MAX_WORKERS];
} Scanning;

static TlEntry first_entry(const TlSlots *slots, const TlLeaf *leaf)
{
    return tl_leaf_entry(slots, tl_leaf_checked(slots, leaf), 0);
}

static inline bool begins_before(const TlSlots *slots, const TlLeaf *leaf, TlEntry entry)
{
    if (G_UNLIKELY(tl_leaf_checked(slots, leaf)->first == entry.time))
        return first_entry(slots, leaf).locator < entry.locator;
    return leaf->first < entry.time;
}

/* The last leaf that begins before an entry, or else the first. It is sought from number `low` on. */
static const TlLeaf *find_leaf(const TlSlots *slots, const Track *track, uint64_t low, TlEntry entry)
{
    uint64_t count = FIRST_STRIDE;
    for (; low + count < track->count && begins_before(slots, &track->leaves[low + count], entry); count *= 4)
        low += count;
    for (count = MIN(count, track->count - low); count > 1; count -= count / 2)
        low += (count / 2) & -(uint64_t)begins_before(slots, &track->leaves[low + count / 2], entry);
    return &track->leaves[low];
}

static uint64_t list_tracks(Scanning *scanning, TlEntry from, TlEntry until)
{
    const TlTypeScan *scan = scanning->scan;
    const TlIndex *index = scan->grouping->index;
    uint64_t n_leaves = 0;
    size_t end = scan->track ? *scan->track + 1 : scan->grouping->n_tracks;
    for (size_t number = scan->track ? *scan->track : 0; number < end; number++) {
        TlCursor cursor = tl_index_cursor(index, number, 0);
        if (cursor.mask == 0)
            continue;
        Track track = {cursor.leaf, (uint64_t)(cursor.end - cursor.leaf), .track = (uint32_t)number};
        const TlLeaf *last = tl_leaf_checked(scanning->slots, find_leaf(scanning->slots, &track, 0, until));
        track.leaves = tl_leaf_checked(scanning->slots, find_leaf(scanning->slots, &track, 0, from));
        track.first = track.leaves->first;
        track.last = last->first + (int64_t)last->span;
        if (track.leaves > last || track.first > until.time || track.last < from.time)
            continue;
        track.count = (uint64_t)(last - track.leaves) + 1;
        g_array_append_val(scanning->tracks, track);
        n_leaves += track.count;
    }
    return n_leaves;
}

static int compare_entries(const void *left_data, const void *right_data)
{
    const TlEntry *left = left_data;
    const TlEntry *right = right_data;
    return tl_entry_is_before(*right, *left) - tl_entry_is_before(*left, *right);
}

/* `share` of all entries are wanted. */
static void plan_batches(Scanning *scanning, TlEntry from, TlEntry until, double share)
{
    uint64_t n_leaves = list_tracks(scanning, from, until);
    double wanted = MAX(EVENTS_PER_BATCH / share / TL_LEAF_SIZE, LEAVES_PER_TRACK * scanning->tracks->len);
    uint64_t step = (uint64_t)MIN(wanted, MOST_LEAVES) / SAMPLES_PER_BATCH;
    g_autoptr(GArray) samples = g_array_sized_new(FALSE, FALSE, sizeof(TlEntry), n_leaves / step + 1);
    uint64_t at = step;
    for (guint i = 0; i < scanning->tracks->len; i++) {
        const Track *track = &g_array_index(scanning->tracks, Track, i);
        for (; at < track->count; at += step) {
            TlEntry sample = first_entry(scanning->slots, &track->leaves[at]);
            if (tl_entry_is_before(from, sample) && tl_entry_is_before(sample, until))
                g_array_append_val(samples, sample);
        }
        at -= track->count;
    }
    g_array_sort(samples, compare_entries);
    g_array_append_val(scanning->borders, from);
    for (guint i = SAMPLES_PER_BATCH; i < samples->len; i += SAMPLES_PER_BATCH)
        g_array_append_val(scanning->borders, g_array_index(samples, TlEntry, i));
    g_array_append_val(scanning->borders, until);
}

static uint32_t mask_types(const uint64_t *stamps, uint32_t mask, const bool *types)
{
    uint32_t wanted = 0;
    if (mask == UINT32_MAX) {
#pragma GCC unroll 32
        for (int bit = TL_LEAF_SIZE - 1; bit >= 0; bit--)
            wanted = wanted * 2 + types[tl_stamp_type(stamps[bit])];
        return wanted;
    }
    for (int bit = 31 - __builtin_clz(mask); bit >= 0; bit--)
        wanted = wanted * 2 + types[tl_stamp_type(stamps[bit])];
    return wanted & mask;
}

static void make_room(Worker *worker, size_t item_size)
{
    worker->room = worker->found.room;
    worker->places = g_renew(uint64_t, worker->places, worker->room);
    g_free(worker->events);
    g_free(worker->items);
    worker->events = g_new(TlEventRef, worker->room);
    worker->items = g_malloc_n(worker->room, item_size);
}

static void list_leaves(const Scanning *scanning, Worker *worker, TlEntry from, TlEntry until)
{
    if (!worker->leaves) {
        worker->leaves = g_array_new(FALSE, FALSE, sizeof(TrackLeaf));
        worker->marks = g_new(Mark, scanning->tracks->len + 1);
        for (guint i = 0; i < scanning->tracks->len; i++)
            worker->marks[i] = (Mark){0, g_array_index(scanning->tracks, Track, i).first};
    }
    g_array_set_size(worker->leaves, 0);
    for (guint i = 0; i < scanning->tracks->len; i++) {
        const Track *track = &g_array_index(scanning->tracks, Track, i);
        Mark *mark = &worker->marks[i];
        if (mark->quiet_until > until.time || track->last < from.time)
            continue;
        const TlLeaf *leaf = find_leaf(scanning->slots, track, mark->passed, from);
        mark->passed = (uint64_t)(leaf - track->leaves);
        const TlLeaf *end = find_leaf(scanning->slots, track, mark->passed, until) + 1;
        mark->quiet_until =
            end < track->leaves + track->count ? tl_leaf_checked(scanning->slots, end)->first : INT64_MAX;
        leaf += tl_leaf_checked(scanning->slots, leaf)->first + (int64_t)leaf->span < from.time;
        guint at = worker->leaves->len;
        for (g_array_set_size(worker->leaves, at + (guint)(end - leaf)); leaf < end; leaf++)
            g_array_index(worker->leaves, TrackLeaf, at++) = (TrackLeaf){leaf, mark, track->track};
    }
}

static void prefetch_leaf(const TlSlots *slots, const TlLeaf *leaf)
{
    const char *stamps = (const char *)tl_slots_stamps(slots, tl_leaf_slot(tl_leaf_checked(slots, leaf)));
    const char *low_locators = (const char *)tl_slots_low_locators(slots, tl_leaf_slot(leaf));
    size_t count = TL_LEAF_SIZE - (size_t)__builtin_clz(leaf->mask);
    for (size_t at = 0; at < count * sizeof(uint64_t); at += CACHE_LINE) {
        __builtin_prefetch(stamps + at);
        __builtin_prefetch(low_locators + at / 2);
    }
}

static void collect_leaf(const Scanning *scanning, Worker *worker, TrackLeaf source, TlEntry from,
                         TlEntry until)
{
    const TlLeaf *leaf = tl_leaf_checked(scanning->slots, source.leaf);
    const uint64_t *stamps = tl_slots_stamps(scanning->slots, tl_leaf_slot(leaf));
    const uint32_t *low_locators = tl_slots_low_locators(scanning->slots, tl_leaf_slot(leaf));
    int64_t near = leaf->first;
    tl_timed_list_reserve(&worker->found, TL_LEAF_SIZE);
    if (G_UNLIKELY(worker->room < worker->found.room))
        make_room(worker, scanning->scan->item_size);
    TlTimed *found = worker->found.items;
    uint64_t *places = worker->places;
    size_t count = worker->found.count;
    int64_t next = source.mark->quiet_until;
    uint64_t length = (uint64_t)until.time - (uint64_t)from.time;
    for (uint32_t mask = mask_types(stamps, leaf->mask, scanning->scan->types); mask; mask &= mask - 1) {
        int bit = __builtin_ctz(mask);
        TlEntry entry = tl_stamp_entry(stamps[bit], low_locators[bit], near);
        found[count] = (TlTimed){entry.time, source.track, (uint32_t)count};
        places[count] = (uint64_t)entry.type << TL_LOCATOR_BITS | entry.locator;
        next = MIN(next, entry.time >= until.time ? entry.time : INT64_MAX);
        uint64_t offset = (uint64_t)entry.time - (uint64_t)from.time;
        if (G_UNLIKELY(offset == 0 || offset == length))
            count += !tl_entry_is_before(entry, from) && tl_entry_is_before(entry, until);
        else
            count += offset < length;
    }
    worker->found.count = count;
    source.mark->quiet_until = next;
}

static void sort_ties(TlEventRef *events, size_t count)
{
    for (size_t first = 0, end = 1; first < count; first = end++) {
        bool is_sorted = true;
        for (; end < count && events[end].entry.time == events[first].entry.time; end++)
            is_sorted &= events[end - 1].entry.locator < events[end].entry.locator;
        if (!is_sorted)
            qsort(events + first, end - first, sizeof *events, compare_entries);
    }
}

static void collect_events(const Scanning *scanning, Worker *worker, TlEntry from, TlEntry until)
{
    list_leaves(scanning, worker, from, until);
    const TrackLeaf *leaves = (const TrackLeaf *)worker->leaves->data;
    for (guint i = 0; i < worker->leaves->len; i++) {
        if (i + PREFETCH_LEAVES < worker->leaves->len)
            prefetch_leaf(scanning->slots, leaves[i + PREFETCH_LEAVES].leaf);
        collect_leaf(scanning, worker, leaves[i], from, until);
    }
    tl_timed_list_sort(&worker->found);
    const TlTimed *found = worker->found.items;
    bool has_ties = false;
    for (size_t i = 0; i < worker->found.count; i++) {
        uint64_t place = worker->places[found[i].detail];
        uint64_t locator = place & ((UINT64_C(1) << TL_LOCATOR_BITS) - 1);
        worker->events[i] = (TlEventRef){{found[i].time, locator, (uint16_t)(place >> TL_LOCATOR_BITS)},
                                         .track = found[i].owner};
        has_ties |= i > 0 && found[i].time == found[i - 1].time;
    }
    if (has_ties)
        sort_ties(worker->events, worker->found.count);
}

static void read_events(const TlTypeScan *scan, Worker *worker)
{
    size_t count = worker->found.count;
    if (count > 0 && !worker->decoder)
        worker->decoder = tl_decoder_new(scan->trace);
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_EVENTS < count)
            tl_decoder_prefetch(worker->decoder, worker->events[i + PREFETCH_EVENTS].entry);
        scan->read(worker->decoder, &worker->events[i], worker->items + i * scan->item_size, scan->data);
    }
}

static void hand_over(const TlTypeScan *scan, const TlScanBatch *batch, unsigned stage)
{
    if (scan->take) {
        scan->take(batch, stage, scan->data);
        return;
    }
    for (size_t i = 0; i < batch->count; i++)
        scan->apply(&batch->events[i], (const uint8_t *)batch->items + i * scan->item_size, scan->data);
}

static void run_batch(size_t job, unsigned number, void *data)
{
    Scanning *scanning = data;
    const TlTypeScan *scan = scanning->scan;
    Worker *worker = &scanning->workers[number];
    const TlEntry *border = &g_array_index(scanning->borders, TlEntry, job);
    worker->found.count = 0;
    if (!tl_progress_is_cancelled(scanning->progress))
        collect_events(scanning, worker, border[0], border[1]);
    read_events(scan, worker);
    TlScanBatch batch = {worker->events, worker->items, worker->found.count, number};
    for (unsigned stage = 0; stage < MAX(scan->n_stages, 1); stage++) {
        tl_turns_enter(scanning->turns, stage, job);
        hand_over(scan, &batch, stage);
        tl_turns_leave(scanning->turns, stage);
    }
    tl_progress_advance(scanning->progress, 1);
}

bool tl_type_scan_run(const TlTypeScan *scan, TlProgress *progress, GError **error)
{
    const TlIndex *index = scan->grouping->index;
    uint64_t n_wanted = 0;
    for (size_t type = 0; type < scan->trace->n_types; type++)
        n_wanted += scan->types[type] ? tl_index_type_count(index, (uint16_t)type) : 0;
    TlScanRange range = scan->range ? *scan->range : (TlScanRange){INT64_MIN, INT64_MAX};
    if (n_wanted == 0 || range.from > range.to)
        return tl_progress_check(progress, error);

    g_autoptr(GArray) tracks = g_array_new(FALSE, FALSE, sizeof(Track));
    g_autoptr(GArray) borders = g_array_new(FALSE, FALSE, sizeof(TlEntry));
    g_autoptr(TlTurns) turns = tl_turns_new(MAX(scan->n_stages, 1));
    Scanning scanning = {scan, index->slots, tracks, borders, turns, .progress = progress};
    plan_batches(&scanning, (TlEntry){.time = range.from}, (TlEntry){.time = range.to, .locator = UINT64_MAX},
                 (double)n_wanted / (double)tl_index_total(index));
    tl_progress_begin(progress, scan->phase, borders->len - 1);
    tl_parallel_for(borders->len - 1, run_batch, &scanning);
    for (Worker *worker = scanning.workers; worker < scanning.workers + TL_MAX_WORKERS; worker++) {
        tl_timed_list_clear(&worker->found);
        g_free(worker->places);
        g_free(worker->events);
        g_free(worker->items);
        g_clear_pointer(&worker->leaves, g_array_unref);
        g_free(worker->marks);
        g_clear_pointer(&worker->decoder, tl_decoder_free);
    }
    return tl_progress_check(progress, error);
}
