#include "analysis/chase.h"

#include "analysis/followed.h"
#include "analysis/number.h"
#include "base/parallel.h"
#include "model/decoder.h"

#define BATCH 64

typedef struct {
    const TlTimeline *timeline;
    TlEventRef origin;
    TlChaseBy by;
    bool forwards;
    TlProgress *progress;
    const TlEvent *event; /* the origin's */
    const TlFollowed *datum;
    TlValue value; /* the datum's */
    const TlTrack *track;

    /* For the trace at hand. */
    uint32_t trace_id;
    bool *has_name; /* for each type */
    TlWorkerDecoders decoders;

    GMutex lock;
    GArray *finds;
} Chase;

static bool names_thread(const TlValue *fields, const TlThread *thread)
{
    TlValue tid = tl_value_int(NULL, thread->tid);
    for (uint32_t i = 0; fields->kind == TL_VALUE_STRUCT && i < fields->length; i++) {
        const TlValue *field = &fields->items[i];
        if (tl_value_is_number(field) && tl_number_compare(field, &tid) == TL_ORDER_EQUAL &&
            (g_str_has_suffix(field->name, "pid") || g_str_has_suffix(field->name, "tid")))
            return true;
    }
    return false;
}

static bool shows(const Chase *chase, TlDecoder *decoder, TlEntry entry)
{
    if (chase->by == TL_CHASE_DATUM)
        return tl_followed_is_in(chase->datum, &chase->value, decoder, entry);
    if (chase->by == TL_CHASE_TRACK)
        return names_thread(&tl_decoder_decode(decoder, entry, TL_DECODE_FIELDS)->fields,
                            chase->track->thread);
    if (entry.type < TL_MAX_NAMED_TYPES)
        return chase->has_name[entry.type];
    return g_str_equal(tl_decoder_decode(decoder, entry, 0)->name, chase->event->name);
}

/* The next entries in the chase's direction. `rank` counts the entries before the position reached. */
static unsigned read_batch(const Chase *chase, size_t track, uint64_t *rank, TlEntry *entries)
{
    const TlIndex *index = chase->timeline->traces[chase->trace_id].index;
    uint64_t left = chase->forwards ? tl_index_count(index, track) - *rank : *rank;
    unsigned count = (unsigned)MIN(left, BATCH);
    TlCursor cursor = tl_index_cursor(index, track, chase->forwards ? *rank : *rank - count);
    for (unsigned i = 0; i < count; i++)
        tl_cursor_next(&cursor, &entries[chase->forwards ? i : count - 1 - i]);
    *rank = chase->forwards ? *rank + count : *rank - count;
    return count;
}

static bool find_on_track(const Chase *chase, TlDecoder *decoder, TlEventRef *find)
{
    bool is_that_track =
        chase->by == TL_CHASE_TRACK &&
        g_str_equal(tl_timeline_track_of(chase->timeline, *find)->label, chase->track->label);
    if (chase->by == TL_CHASE_TRACK && !is_that_track && !chase->track->thread)
        return false;
    TlEventRef start = chase->origin;
    start.entry.locator += !chase->forwards;
    uint64_t rank = tl_timeline_rank_of(chase->timeline, find->trace_id, find->track, start);

    TlEntry entries[BATCH] = {0};
    for (unsigned count = BATCH; count == BATCH && !tl_progress_is_cancelled(chase->progress);) {
        count = read_batch(chase, find->track, &rank, entries);
        for (unsigned i = 0; i < count && chase->by != TL_CHASE_NAME; i++)
            tl_decoder_prefetch(decoder, entries[i]);
        for (unsigned i = 0; i < count; i++) {
            if (is_that_track || shows(chase, decoder, entries[i])) {
                find->entry = entries[i];
                return true;
            }
        }
    }
    return false;
}

static void chase_track(size_t track, unsigned worker, void *data)
{
    Chase *chase = data;
    TlDecoder *decoder =
        tl_worker_decoder(&chase->decoders, worker, chase->timeline->traces[chase->trace_id].trace);
    TlEventRef find = {.trace_id = chase->trace_id, .track = (uint32_t)track};
    if (find_on_track(chase, decoder, &find)) {
        g_mutex_lock(&chase->lock);
        g_array_append_val(chase->finds, find);
        g_mutex_unlock(&chase->lock);
    }
    tl_progress_advance(chase->progress, 1);
}

static void chase_trace(Chase *chase)
{
    const TlAlignedTrace *aligned = &chase->timeline->traces[chase->trace_id];
    chase->has_name = g_new(bool, aligned->trace->n_types);
    for (size_t type = 0; type < aligned->trace->n_types; type++)
        chase->has_name[type] = g_str_equal(aligned->trace->types[type].name, chase->event->name);
    tl_parallel_for(aligned->grouping->n_tracks, chase_track, chase);
    tl_worker_decoders_clear(&chase->decoders);
    g_free(chase->has_name);
}

static int compare_finds(const void *left, const void *right, void *data)
{
    const Chase *chase = data;
    int order = tl_timeline_compare(chase->timeline, *(const TlEventRef *)left, *(const TlEventRef *)right);
    return chase->forwards ? order : -order;
}

GArray *tl_chase(TlTimeline *timeline, TlEventRef origin, TlChaseBy by, TlDirection direction,
                 TlProgress *progress, GError **error)
{
    g_autoptr(TlDecoder) decoder = tl_decoder_new(timeline->traces[origin.trace_id].trace);
    g_autoptr(GArray) finds = g_array_new(FALSE, FALSE, sizeof(TlEventRef));
    Chase chase = {timeline, origin, by, direction == TL_FORWARDS, progress, .finds = finds};
    g_auto(TlFollowed) datum = tl_followed_of_datum(decoder, origin.entry);
    chase.datum = &datum;
    chase.value = tl_followed_value(&datum);
    chase.event = tl_decoder_decode(decoder, origin.entry, 0);
    chase.track = tl_timeline_track_of(timeline, origin);

    g_mutex_init(&chase.lock);
    tl_progress_begin(progress, "Chasing", tl_timeline_n_tracks(timeline));
    for (; chase.trace_id < timeline->n_traces; chase.trace_id++)
        chase_trace(&chase);
    g_mutex_clear(&chase.lock);
    g_array_sort_with_data(finds, compare_finds, &chase);
    return tl_progress_check(progress, error) ? g_steal_pointer(&finds) : NULL;
}
