/* Sorting a track in place. Runs that overlap no other stay where they are; the rest are merged into the
 * slots that they came from, so the extra memory is that of the runs that overlap at one moment. */
#include "base/units.h"
#include "model/index/entry-heap.h"
#include "model/index/runs.h"

#define BLOCK 16

/* An entry whose two words sort like (time, locator). */
typedef struct {
    int64_t time;
    uint64_t order;
} Packed;

/* A run that was copied out of its slots. */
typedef struct {
    uint32_t next, count;
    int64_t near;
    uint32_t *low_locators; /* after the stamps */
    uint64_t stamps[];
} Loaded;

typedef struct {
    const TlSlots *slots;
    GArray *sorted;
    TlHeap heap;
    const TlRun *vacant; /* the next run whose slots are written again */
    uint32_t vacant_used;
    TlRun open; /* the last output, not yet in `sorted` */
} Merger;

static Packed read_packed(const TlSlots *slots, const TlRun *run, uint32_t at)
{
    TlEntry entry = tl_slots_entry(slots, run->slot + at, run->near);
    return (Packed){entry.time, entry.locator << 16 | entry.type};
}

static void write_packed(const TlSlots *slots, uint64_t slot, Packed entry)
{
    *tl_slots_stamps(slots, slot) = tl_stamp(entry.time, (uint16_t)entry.order, entry.order >> 16);
    *tl_slots_low_locators(slots, slot) = (uint32_t)(entry.order >> 16);
}

static bool is_before(Packed left, Packed right)
{
    return (left.time < right.time) | ((left.time == right.time) & (left.order < right.order));
}

static uint32_t end_of_ascent(const Packed *entries, uint32_t at, uint32_t count)
{
    while (++at < count && !is_before(entries[at], entries[at - 1])) {
    }
    return MIN(at, count);
}

/* Merges neighbouring ascents in pairs, and says how many are left. */
static uint32_t merge_ascents(const Packed *from, Packed *to, uint32_t count)
{
    uint32_t n_ascents = 0;
    for (uint32_t out = 0; out < count; n_ascents++) {
        uint32_t left = out;
        uint32_t middle = end_of_ascent(from, left, count);
        uint32_t right = middle;
        uint32_t end = end_of_ascent(from, middle, count);
        while (out < end) {
            bool take_right = left == middle || (right < end && is_before(from[right], from[left]));
            to[out++] = from[take_right ? right++ : left++];
        }
    }
    return n_ascents;
}

/* An unsorted run is usually a few ascents, one from each CPU's buffer. */
static void sort_run(const TlSlots *slots, const TlRun *run)
{
    Packed buffers[2][TL_MAX_RUN];
    uint32_t count = run->count;
    for (uint32_t i = 0; i < count; i++)
        buffers[0][i] = read_packed(slots, run, i);
    unsigned side = 1;
    while (merge_ascents(buffers[!side], buffers[side], count) > 1)
        side = !side;
    for (uint32_t i = 0; i < count; i++)
        write_packed(slots, run->slot + i, buffers[side][i]);
}

static int compare_first_entries(const void *left_data, const void *right_data, void *slots)
{
    const TlRun *left = left_data;
    const TlRun *right = right_data;
    if (left->near != right->near)
        return left->near < right->near ? -1 : 1;
    return is_before(read_packed(slots, left, 0), read_packed(slots, right, 0)) ? -1 : 1;
}

static void close_output(Merger *merger)
{
    if (merger->open.count > 0)
        g_array_append_val(merger->sorted, merger->open);
    merger->open.count = 0;
}

static inline Packed read_loaded(const Loaded *loaded, uint32_t at)
{
    TlEntry entry = tl_stamp_entry(loaded->stamps[at], loaded->low_locators[at], loaded->near);
    return (Packed){entry.time, entry.locator << 16 | entry.type};
}

static inline int64_t loaded_time(const Loaded *loaded, uint32_t at)
{
    return tl_stamp_time(loaded->stamps[at], loaded->near);
}

/* Copies the next entry and those after it that are before `until`, `room` at most, and gives their number.
 * Whole blocks are copied and counted, since the processor cannot foresee where a burst ends. */
static inline uint32_t copy_burst(uint64_t *stamps, uint32_t *low_locators, const Loaded *loaded,
                                  uint32_t room, int64_t until)
{
    const uint64_t *from = loaded->stamps + loaded->next;
    const uint32_t *from_locators = loaded->low_locators + loaded->next;
    const uint64_t limit = (uint64_t)until << TL_STAMP_TIME_SHIFT;
    uint32_t count = 0;
    while (count + BLOCK <= room) {
        uint64_t before = 0;
#pragma GCC unroll 16
        for (size_t i = 0; i < BLOCK; i++)
            before += (from[count + i] - limit) >> 63;
        memcpy(stamps + count, from + count, sizeof(uint64_t[BLOCK]));
        memcpy(low_locators + count, from_locators + count, sizeof(uint32_t[BLOCK]));
        count += (uint32_t)before;
        if (before < BLOCK)
            return MAX(count, 1);
    }
    for (; count < room && (count == 0 || (from[count] - limit) >> 63); count++) {
        stamps[count] = from[count];
        low_locators[count] = from_locators[count];
    }
    return count;
}

/* Moves a run's next entry, and those after it that are before `rival` and fit. A thread stays on one CPU for
 * many events, so they come in bursts, which need no heap. */
static void emit_burst(Merger *merger, Loaded *loaded, int64_t rival)
{
    uint64_t slot = merger->vacant->slot + merger->vacant_used;
    int64_t first = loaded_time(loaded, loaded->next);
    if (merger->open.count == 0 || !tl_run_reaches(merger->open.near, first)) {
        close_output(merger);
        merger->open = (TlRun){.near = first, .slot = slot};
    }
    int64_t until = MIN(rival, tl_time_add(merger->open.near, TL_STAMP_REACH / 2));
    uint64_t *stamps = tl_slots_stamps(merger->slots, slot);
    uint32_t *low_locators = tl_slots_low_locators(merger->slots, slot);
    uint32_t room = MIN(merger->vacant->count - merger->vacant_used, loaded->count - loaded->next);
    uint32_t count = copy_burst(stamps, low_locators, loaded, room, until);

    loaded->next += count;
    merger->open.count += count;
    merger->vacant_used += count;
    if (merger->vacant_used == merger->vacant->count) {
        close_output(merger);
        merger->vacant++;
        merger->vacant_used = 0;
    }
}

static void load_run(Merger *merger, const TlRun *run)
{
    Loaded *loaded = g_malloc(sizeof *loaded + run->count * (sizeof(uint64_t) + sizeof(uint32_t)));
    *loaded = (Loaded){0, run->count, run->near, (uint32_t *)(loaded->stamps + run->count)};
    memcpy(loaded->stamps, tl_slots_stamps(merger->slots, run->slot), run->count * sizeof(uint64_t));
    memcpy(loaded->low_locators, tl_slots_low_locators(merger->slots, run->slot),
           run->count * sizeof(uint32_t));
    Packed first = read_loaded(loaded, 0);
    tl_heap_push(&merger->heap, (TlHeapItem){first.time, first.order, loaded});
}

static void emit_until(Merger *merger, Packed limit)
{
    const TlHeapItem *items = merger->heap.items;
    while (merger->heap.count > 0 && !is_before(limit, (Packed){items[0].time, items[0].order})) {
        Loaded *loaded = items[0].sequence;
        int64_t rival = limit.time;
        for (size_t child = 1; child < MIN(merger->heap.count, 3); child++)
            rival = MIN(rival, items[child].time);
        emit_burst(merger, loaded, rival);
        if (loaded->next < loaded->count) {
            Packed next = read_loaded(loaded, loaded->next);
            tl_heap_replace_top(&merger->heap, (TlHeapItem){next.time, next.order, loaded});
        } else {
            tl_heap_pop(&merger->heap);
            g_free(loaded);
        }
    }
}

void tl_run_sort(const TlSlots *slots, TlRun *run)
{
    if (!run->unsorted)
        return;
    sort_run(slots, run);
    *run = (TlRun){read_packed(slots, run, 0).time, run->slot, run->count, false};
}

void tl_runs_sort(const TlSlots *slots, GArray *runs)
{
    TlRun *first = (TlRun *)runs->data;
    const TlRun *end = first + runs->len;
    for (TlRun *run = first; run < end; run++)
        tl_run_sort(slots, run);
    g_array_sort_with_data(runs, compare_first_entries, (void *)slots);

    g_autoptr(GArray) sorted = g_array_sized_new(FALSE, FALSE, sizeof(TlRun), runs->len);
    g_autofree TlHeapItem *items = g_new(TlHeapItem, runs->len);
    Merger merger = {.slots = slots, .sorted = sorted, .heap = {items, 0}, .vacant = first};
    for (const TlRun *run = first; run < end; run++) {
        Packed limit = run + 1 < end ? read_packed(slots, run + 1, 0) : (Packed){INT64_MAX, UINT64_MAX};
        if (merger.heap.count == 0 && !is_before(limit, read_packed(slots, run, run->count - 1))) {
            g_array_append_vals(sorted, merger.vacant++, 1);
        } else {
            load_run(&merger, run);
            emit_until(&merger, limit);
        }
    }
    g_array_set_size(runs, 0);
    g_array_append_vals(runs, sorted->data, sorted->len);
}

GArray *tl_runs_split_off(const TlSlots *slots, GArray *runs, int64_t time)
{
    guint kept = runs->len;
    while (kept > 0 && g_array_index(runs, TlRun, kept - 1).near >= time)
        kept--;
    GArray *later = g_array_new(FALSE, FALSE, sizeof(TlRun));
    if (kept > 0) {
        TlRun *run = &g_array_index(runs, TlRun, kept - 1);
        uint32_t before = run->count;
        while (read_packed(slots, run, before - 1).time >= time)
            before--;
        if (before < run->count) {
            TlRun rest = {read_packed(slots, run, before).time, run->slot + before, run->count - before,
                          false};
            g_array_append_val(later, rest);
            run->count = before;
        }
    }
    if (kept < runs->len)
        g_array_append_vals(later, &g_array_index(runs, TlRun, kept), runs->len - kept);
    g_array_set_size(runs, kept);
    return later;
}

typedef struct {
    TlRun *run, *end;
    uint32_t at;
    int64_t first_ordinal;
} TrackWalk;

static TlHeapItem walk_item(const TlSlots *slots, TrackWalk *walk)
{
    Packed entry = read_packed(slots, walk->run, walk->at);
    return (TlHeapItem){entry.time, entry.order, walk};
}

void tl_runs_renumber(const TlSlots *slots, GArray *tracks)
{
    g_autofree TrackWalk *walks = g_new(TrackWalk, tracks->len);
    g_autofree TlHeapItem *items = g_new(TlHeapItem, tracks->len);
    TlHeap heap = {items, 0};
    for (guint i = 0; i < tracks->len; i++) {
        const GArray *runs = g_array_index(tracks, TlTrackRuns, i).runs;
        walks[i] = (TrackWalk){.run = (TlRun *)runs->data, .end = (TlRun *)runs->data + runs->len};
        tl_heap_push(&heap, walk_item(slots, &walks[i]));
    }
    for (int64_t ordinal = 0; heap.count > 0; ordinal++) {
        TrackWalk *walk = heap.items[0].sequence;
        write_packed(slots, walk->run->slot + walk->at, (Packed){ordinal, heap.items[0].order});
        if (walk->at == 0)
            walk->first_ordinal = ordinal;
        if (++walk->at == walk->run->count) {
            (walk->run++)->near = walk->first_ordinal;
            walk->at = 0;
        }
        if (walk->run < walk->end)
            tl_heap_replace_top(&heap, walk_item(slots, walk));
        else
            tl_heap_pop(&heap);
    }
}
