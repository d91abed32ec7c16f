#include "analysis/seal.h"

#include "analysis/past.h"

/* The lag shrinks by this part with each seal. */
#define LAG_DECAY 64
/* It grows by at most itself and so many updates, so that one very late event does not slow many down. */
#define MOST_LAG_STEPS 4

struct TlSeal {
    const char *name;
    unsigned variant;
    TlScope scope;    /* it has a reference to the timeline, and `masks` for its tracks */
    GPtrArray *masks; /* or NULL */
    int64_t settled;
    int64_t lag;  /* how far `time` stays behind that, since something has come later */
    int64_t time; /* the sums are of what lies before it */
    void *sums, *basis;
    GDestroyNotify free_sums, free_basis;
};

void tl_growth_clear(TlGrowth *growth)
{
    g_clear_pointer(&growth->earlier, g_ptr_array_unref);
    g_clear_pointer(&growth->next, g_ptr_array_unref);
}

static void free_seal(void *data)
{
    TlSeal *seal = data;
    g_clear_pointer(&seal->sums, seal->free_sums);
    g_clear_pointer(&seal->basis, seal->free_basis);
    g_clear_pointer(&seal->masks, g_ptr_array_unref);
    tl_timeline_unref(seal->scope.timeline);
    g_free(seal);
}

static void copy_scope(TlSeal *seal, const TlScope *scope)
{
    seal->scope =
        (TlScope){tl_timeline_ref(scope->timeline), scope->from, scope->to, .only_trace = scope->only_trace};
    if (!scope->tracks)
        return;
    seal->masks = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < scope->timeline->n_traces; i++)
        g_ptr_array_add(seal->masks,
                        g_memdup2(scope->tracks[i], scope->timeline->traces[i].grouping->n_tracks));
    seal->scope.tracks = (const bool *const *)seal->masks->pdata;
}

/* INT64_MAX if no trace grows, or if tracks have shifts of their own, which change as they grow. */
static int64_t settled_time(const TlTimeline *timeline)
{
    int64_t settled = INT64_MAX;
    for (const TlAlignedTrace *aligned = timeline->traces; aligned < timeline->traces + timeline->n_traces;
         aligned++) {
        if (aligned->slews)
            return INT64_MAX;
        if (aligned->trace->is_growing)
            settled =
                MIN(settled, tl_time_add(MIN(aligned->trace->settled, aligned->trace->end), aligned->shift));
    }
    return settled;
}

static const TlSeal *find_earlier(const GPtrArray *seals, const TlSeal *seal)
{
    const TlScope *scope = &seal->scope;
    for (guint i = 0; seals && i < seals->len; i++) {
        const TlSeal *other = seals->pdata[i];
        if (g_str_equal(other->name, seal->name) && other->variant == seal->variant &&
            other->scope.from == scope->from && other->scope.to == scope->to &&
            other->scope.only_trace == scope->only_trace &&
            other->scope.timeline->n_traces == scope->timeline->n_traces)
            return other;
    }
    return NULL;
}

/* False unless the same of them count as before. */
static bool find_tracks_again(TlSealing *sealing)
{
    const TlScope *scope = &sealing->seal->scope;
    const TlScope *earlier = &sealing->before->scope;
    sealing->tracks = g_ptr_array_new_with_free_func(g_free);
    sealing->numbers = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < scope->timeline->n_traces; i++) {
        const TlGrouping *grouping = scope->timeline->traces[i].grouping;
        const TlGrouping *earlier_grouping = earlier->timeline->traces[i].grouping;
        size_t *tracks = tl_past_find_tracks(grouping, earlier_grouping);
        if (!tracks)
            return false;
        g_ptr_array_add(sealing->tracks, tracks);
        g_ptr_array_add(sealing->numbers, tl_past_invert(tracks, grouping, earlier_grouping));
        for (size_t track = 0; track < grouping->n_tracks; track++) {
            if (tracks[track] != TL_NEW_TRACK &&
                tl_scope_has_track(scope, i, track) != tl_scope_has_track(earlier, i, tracks[track]))
                return false;
        }
    }
    return true;
}

/* Twice the lateness that was seen, so that events which are always about as late do not break a seal. */
static int64_t choose_lag(const TlSeal *seal, const TlSeal *before, int64_t same_until)
{
    double late = (double)before->settled - (double)same_until;
    double step = MAX((double)seal->settled - (double)before->settled, 0);
    double wanted = MIN(2 * late, 2 * (double)before->lag + MOST_LAG_STEPS * step);
    return MAX(before->lag - before->lag / LAG_DECAY, (int64_t)CLAMP(wanted, 0, 0x1p62));
}

static void plan(TlSealing *sealing)
{
    TlSeal *seal = sealing->seal;
    const TlSeal *before = sealing->same_until > INT64_MIN ? sealing->before : NULL;
    bool holds = before && sealing->same_until >= before->time;
    int64_t from = holds ? before->time : INT64_MIN;
    seal->lag = before ? choose_lag(seal, before, sealing->same_until) : 0;
    seal->time = MAX(tl_time_subtract(seal->settled, seal->lag), MAX(from, INT64_MIN + 1));
    sealing->earlier = holds ? before->sums : NULL;
    sealing->newly = (TlStretch){from, seal->time};
    sealing->rest = (TlStretch){seal->time, INT64_MAX};
}

bool tl_sealing_begin(TlSealing *sealing, TlGrowth *growth, const char *name, unsigned variant,
                      const TlScope *scope)
{
    *sealing = (TlSealing){.newly = {INT64_MIN, INT64_MIN}, .rest = TL_ALL_TIME, .growth = growth};
    int64_t settled = growth && scope->timeline->timed ? settled_time(scope->timeline) : INT64_MAX;
    if (settled == INT64_MAX)
        return false;
    sealing->seal = g_new(TlSeal, 1);
    *sealing->seal = (TlSeal){name, variant, .settled = settled};
    copy_scope(sealing->seal, scope);
    sealing->before = find_earlier(growth->earlier, sealing->seal);
    sealing->same_until = sealing->before && find_tracks_again(sealing) ? growth->changed_from : INT64_MIN;
    plan(sealing);
    return true;
}

void tl_sealing_clear(TlSealing *sealing)
{
    if (sealing->seal && !sealing->seal->sums)
        free_seal(sealing->seal);
    g_clear_pointer(&sealing->tracks, g_ptr_array_unref);
    g_clear_pointer(&sealing->numbers, g_ptr_array_unref);
}

void tl_sealing_limit(TlSealing *sealing, int64_t time)
{
    if (!sealing->earlier || time >= sealing->newly.from)
        return;
    sealing->same_until = time;
    plan(sealing);
}

void tl_sealing_rest_on_events(TlSealing *sealing)
{
    const TlScope *scope = &sealing->seal->scope;
    for (uint32_t id = 0; sealing->earlier && id < scope->timeline->n_traces; id++) {
        const TlAlignedTrace *aligned = &scope->timeline->traces[id];
        const TlIndex *earlier = sealing->before->scope.timeline->traces[id].index;
        for (size_t track = 0; sealing->earlier && track < aligned->grouping->n_tracks; track++) {
            if (!tl_scope_has_track(scope, id, track))
                continue;
            size_t before = tl_sealing_track_before(sealing, id, track);
            int64_t sealed = tl_aligned_own_time(aligned, track, sealing->newly.from);
            if (tl_index_rank(aligned->index, track, sealed) !=
                (before == TL_NEW_TRACK ? 0 : tl_index_rank(earlier, before, sealed)))
                tl_sealing_limit(sealing, INT64_MIN);
        }
    }
}

static bool are_named_alike(TlTrackNameFunc name, const TlAlignedTrace *now, const TlGrouping *grouping,
                            const TlAlignedTrace *then, const TlGrouping *earlier)
{
    g_autofree size_t *tracks = tl_past_find_tracks(grouping, earlier);
    for (size_t track = 0; tracks && track < grouping->n_tracks; track++) {
        if (tracks[track] != TL_NEW_TRACK &&
            g_strcmp0(name(now, &grouping->tracks[track]), name(then, &earlier->tracks[tracks[track]])) != 0)
            return false;
    }
    return tracks != NULL;
}

void tl_sealing_rest_on_names(TlSealing *sealing, TlTrackNameFunc name)
{
    const TlTimeline *timeline = sealing->seal->scope.timeline;
    for (size_t id = 0; sealing->earlier && id < timeline->n_traces; id++) {
        const TlAlignedTrace *now = &timeline->traces[id];
        const TlAlignedTrace *then = &sealing->before->scope.timeline->traces[id];
        if (!are_named_alike(name, now, now->grouping, then, then->grouping) ||
            !are_named_alike(name, now, now->trace->grouping, then, then->trace->grouping))
            tl_sealing_limit(sealing, INT64_MIN);
    }
}

const void *tl_sealing_rest_on(TlSealing *sealing, void *basis, GDestroyNotify free_basis)
{
    sealing->seal->basis = basis;
    sealing->seal->free_basis = free_basis;
    return sealing->earlier ? sealing->before->basis : NULL;
}

const TlScope *tl_sealing_scope(const TlSealing *sealing)
{
    return &sealing->seal->scope;
}

const TlScope *tl_sealing_earlier_scope(const TlSealing *sealing)
{
    return &sealing->before->scope;
}

size_t tl_sealing_track_before(const TlSealing *sealing, uint32_t trace_id, size_t track)
{
    return ((const size_t *)sealing->tracks->pdata[trace_id])[track];
}

uint32_t tl_sealing_track_now(const TlSealing *sealing, uint32_t trace_id, size_t before)
{
    return (uint32_t)((const size_t *)sealing->numbers->pdata[trace_id])[before];
}

void tl_sealing_keep(TlSealing *sealing, void *sums, GDestroyNotify free_sums)
{
    sealing->seal->sums = sums;
    sealing->seal->free_sums = free_sums;
    if (!sealing->growth->next)
        sealing->growth->next = g_ptr_array_new_with_free_func(free_seal);
    g_ptr_array_add(sealing->growth->next, sealing->seal);
}
