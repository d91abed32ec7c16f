#include "analysis/trail.h"

#include "analysis/loss-lookup.h"
#include "base/parallel.h"
#include "model/merge.h"

#define BATCH 256
#define FIELDS "fields."

typedef struct {
    TlTrail public;
    GPtrArray *losses; /* a TlLossLookup for each trace */
} Trail;

typedef struct {
    const TlFollowed *followed;
    TlValue value;
    TlProgress *progress;
    TlTrace *trace;
    TlWorkerDecoders decoders;
} Search;

static uint32_t test_entries(const TlEntry *entries, unsigned count, size_t track G_GNUC_UNUSED,
                             unsigned worker, void *data)
{
    Search *search = data;
    TlDecoder *decoder = tl_worker_decoder(&search->decoders, worker, search->trace);
    for (unsigned i = 0; i < count; i++)
        tl_decoder_prefetch(decoder, entries[i]);
    uint32_t chosen = 0;
    for (unsigned i = 0; i < count; i++) {
        /* What tells the state before the trace began is no moment in it. */
        if (entries[i].time >= search->trace->begin &&
            tl_followed_is_in(search->followed, &search->value, decoder, entries[i]))
            chosen |= UINT32_C(1) << i;
    }
    return chosen;
}

static TlIndex *search_trace(const TlTimeline *timeline, uint32_t trace_id, void *data, GError **error)
{
    Search *search = data;
    const TlFollowed *followed = search->followed;
    TlTrace *trace = search->trace = timeline->traces[trace_id].trace;
    g_autofree bool *may_have = !followed->in_any_field && g_str_has_prefix(followed->key, FIELDS)
                                    ? tl_trace_types_with_field(trace, followed->key + strlen(FIELDS))
                                    : NULL;
    g_autofree uint8_t *verdicts = g_new(uint8_t, trace->n_types + 1);
    for (size_t type = 0; type < trace->n_types; type++) {
        bool asks = trace->types[type].kind != TL_KIND_LOSS && (!may_have || may_have[type]);
        verdicts[type] = asks ? TL_VERDICT_ASK : TL_VERDICT_DROP;
    }
    TlIndex *part = tl_index_select_among(timeline->traces[trace_id].index, verdicts, test_entries, search,
                                          search->progress, error);
    tl_worker_decoders_clear(&search->decoders);
    return part;
}

/* The value may have passed through any CPU of any trace, so every loss counts. */
bool tl_trail_hop(const TlTrail *trail, TlEventRef from, TlEventRef to, TlHop *hop)
{
    const GPtrArray *losses = ((const Trail *)trail)->losses;
    int64_t begin = tl_timeline_time_of(trail->events, from);
    int64_t end = tl_timeline_time_of(trail->events, to);
    for (guint i = 0; i < losses->len; i++) {
        int64_t shift = trail->events->traces[i].shift;
        if (tl_loss_lookup_trusted_until(losses->pdata[i], TL_UNKNOWN, tl_time_subtract(begin, shift)) <
            tl_time_subtract(end, shift))
            return false;
    }
    *hop = (TlHop){from, to, tl_time_subtract(end, begin)};
    return true;
}

bool tl_trail_visit(const TlTrail *trail, int64_t first, int64_t last, TlTrailFunc visit, void *data)
{
    g_autoptr(TlMerge) merge = tl_merge_new(trail->events, first, last);
    TlEventRef events[BATCH];
    TlEventRef previous = {0};
    bool has_previous = false;
    for (size_t count = BATCH; count == BATCH;) {
        count = tl_merge_read(merge, events, BATCH);
        for (size_t i = 0; i < count; i++) {
            TlHop hop;
            bool is_hop = has_previous && tl_trail_hop(trail, previous, events[i], &hop);
            if (!visit(events[i], is_hop ? &hop : NULL, data))
                return false;
            previous = events[i];
            has_previous = true;
        }
    }
    return true;
}

typedef struct {
    TlTrail *trail;
    const TlProgress *progress;
} Count;

static bool count_event(TlEventRef event G_GNUC_UNUSED, const TlHop *hop, void *data)
{
    const Count *count = data;
    TlTrail *trail = count->trail;
    trail->n_events++;
    if (hop && (trail->n_hops++ == 0 || hop->delay > trail->longest.delay))
        trail->longest = *hop;
    return !tl_progress_is_cancelled(count->progress);
}

TlTrail *tl_trail_new(TlTimeline *timeline, const TlFollowed *followed, TlProgress *progress, GError **error)
{
    Search search = {followed, tl_followed_value(followed), .progress = progress};
    TlTimeline *events = tl_timeline_select(timeline, search_trace, &search, error);
    if (!events)
        return NULL;
    Trail *inside = g_atomic_rc_box_new(Trail);
    *inside = (Trail){{tl_followed_copy(followed), tl_timeline_ref(timeline), .events = events},
                      g_ptr_array_new_with_free_func((GDestroyNotify)tl_loss_lookup_free)};
    g_autoptr(TlTrail) trail = &inside->public;
    for (size_t i = 0; i < timeline->n_traces; i++)
        g_ptr_array_add(inside->losses, tl_loss_lookup_new(timeline->traces[i].trace));
    tl_trail_visit(trail, INT64_MIN, INT64_MAX, count_event, &(Count){trail, progress});
    return tl_progress_check(progress, error) ? g_steal_pointer(&trail) : NULL;
}

TlTrail *tl_trail_ref(TlTrail *trail)
{
    return g_atomic_rc_box_acquire(trail);
}

static void clear_trail(void *data)
{
    Trail *inside = data;
    tl_followed_clear(&inside->public.followed);
    tl_timeline_unref(inside->public.searched);
    tl_timeline_unref(inside->public.events);
    g_ptr_array_unref(inside->losses);
}

void tl_trail_unref(TlTrail *trail)
{
    g_atomic_rc_box_release_full(trail, clear_trail);
}
