#include "analysis/spans/resume.h"
#include "base/error.h"

void tl_spans_add_lane(TlSpans *spans, size_t track, TlSpanLane lane)
{
    if (!spans->lanes[track])
        spans->lanes[track] = g_array_new(FALSE, FALSE, sizeof(TlSpanLane));
    spans->n_lanes[track] = g_array_append_val(spans->lanes[track], lane)->len;
}

static void free_namer(void *namer)
{
    if (namer)
        tl_span_namer_free(namer);
}

/* How a rule, or the format if `own` is NULL, names the spans that begin with this type. */
static bool find_naming(const TlSpans *spans, const TlOwnSpans *own, size_t type, TlSpanNaming *naming)
{
    const TlMeaning *meaning = &spans->meanings[type];
    if (own && type != own->begin_type)
        return false;
    const char *field = own ? own->rule->name_field : spans->steps[type].name_field;
    if (field) {
        *naming = (TlSpanNaming){.field = field};
        return true;
    }
    bool is_used = own ? own->replaces_pair : spans->steps[type].is_named || meaning->has_id_spans;
    if (is_used && meaning->naming)
        *naming = *meaning->naming;
    return is_used && meaning->naming;
}

/* A TlSpanNamer or NULL for each type. */
static GPtrArray *make_namers(const TlSpans *spans, const TlOwnSpans *own, TlProgress *progress,
                              GError **error)
{
    g_autoptr(GPtrArray) namers = g_ptr_array_new_with_free_func(free_namer);
    g_ptr_array_set_size(namers, (int)spans->trace->n_types);
    for (size_t type = 0; type < spans->trace->n_types; type++) {
        TlSpanNaming naming;
        GError *failure = NULL;
        if (find_naming(spans, own, type, &naming))
            namers->pdata[type] = tl_span_namer_new(spans->trace, (uint16_t)type, &spans->meanings[type],
                                                    &naming, progress, &failure);
        if (failure) {
            g_propagate_error(error, failure);
            return NULL;
        }
    }
    return g_steal_pointer(&namers);
}

static bool pair_own(TlSpans *spans, const TlOwnSpans *own, TlProgress *progress, GError **error)
{
    g_autoptr(GPtrArray) all = make_namers(spans, own, progress, error);
    if (!all)
        return false;
    TlSpanNamer *const *namers = (TlSpanNamer *const *)all->pdata;
    if (own->rule->field)
        return tl_spans_match(spans, own, namers, progress, error);
    g_autofree TlPairingStep *steps = g_new0(TlPairingStep, spans->trace->n_types);
    steps[own->begin_type] = steps[own->end_type] = (TlPairingStep){
        .is_named = namers[own->begin_type] != NULL, .family = TL_FIRST_NAMED_FAMILY, .name = own->name};
    steps[own->begin_type].begins = steps[own->end_type].ends = true;
    tl_spans_pair_on_tracks(spans, steps, own, namers, progress);
    return true;
}

bool tl_spans_pair(TlSpans *spans, TlProgress *progress, GError **error)
{
    g_autoptr(GPtrArray) all = make_namers(spans, NULL, progress, error);
    if (!all)
        return false;
    TlSpanNamer *const *namers = (TlSpanNamer *const *)all->pdata;
    bool any_begins = false;
    for (size_t type = 0; type < spans->trace->n_types; type++)
        any_begins |= spans->steps[type].begins;
    if (any_begins)
        tl_spans_pair_on_tracks(spans, spans->steps, NULL, namers, progress);
    tl_spans_add_reported(spans, progress);
    if (!tl_spans_match(spans, NULL, namers, progress, error))
        return false;
    for (size_t i = 0; i < spans->n_own; i++) {
        if (!spans->own[i].only_names && !pair_own(spans, &spans->own[i], progress, error))
            return false;
    }
    bool failed = !tl_spans_list_names(spans);
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        failed |= spans->pools[worker].pool.failed;
    if (failed)
        tl_error_set_out_of_memory(error);
    return !failed && tl_progress_check(progress, error);
}

bool tl_spans_list_names(TlSpans *spans)
{
    spans->name_list = tl_span_names_list(spans->names, spans->past ? spans->past->earlier->name_list : NULL);
    return spans->name_list != NULL;
}

TlSpans *tl_spans_new_planned(TlTrace *trace, TlGrouping *grouping, const GPtrArray *rules,
                              TlSpanNames *names)
{
    TlSpans *spans = g_atomic_rc_box_new0(TlSpans);
    spans->trace = tl_trace_ref(trace);
    spans->grouping = tl_grouping_ref(grouping);
    spans->meanings = tl_trace_meanings(trace);
    for (size_t type = 0; type < trace->n_types; type++)
        spans->has_calls |= tl_meaning_begins_call(&spans->meanings[type]);
    spans->lanes = g_new0(GArray *, grouping->n_tracks + 1);
    spans->n_lanes = g_new0(uint32_t, grouping->n_tracks + 1);
    spans->names = names ? tl_span_names_ref(names) : tl_span_names_new();
    spans->notes_calls = trace->is_growing || trace->cache_use != TL_CACHE_NONE;
    spans->losses = tl_loss_lookup_new(trace);
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        spans->pools[worker].pool =
            (TlLanePool){.storage = tl_index_storage(grouping->index), .grows = trace->is_growing};
    tl_spans_plan(spans, rules);
    return spans;
}

static TlSpans *plan_after(const TlSpans *earlier, TlTrace *trace, TlGrouping *grouping,
                           const GPtrArray *rules)
{
    if (earlier && tl_spans_may_continue(earlier, trace, grouping)) {
        g_autoptr(TlSpans) spans = tl_spans_new_planned(trace, grouping, rules, earlier->names);
        spans->past = tl_spans_past_new(spans, earlier);
        if (spans->past)
            return g_steal_pointer(&spans);
    }
    return tl_spans_new_planned(trace, grouping, rules, NULL);
}

TlSpans *tl_spans_new_after(const TlSpans *earlier, TlTrace *trace, TlGrouping *grouping,
                            const GPtrArray *rules, TlProgress *progress, GError **error)
{
    bool has_cache = trace->cache_use != TL_CACHE_NONE && grouping == trace->grouping;
    TlSpans *cached = has_cache ? tl_spans_read_cached(trace, rules) : NULL;
    if (cached)
        return cached;
    g_autoptr(TlSpans) spans = plan_after(earlier, trace, grouping, rules);
    tl_spans_memory_init(spans);
    bool paired = tl_spans_pair(spans, progress, error);
    g_clear_pointer(&spans->past, tl_spans_past_free);
    spans->is_unkept = tl_spans_may_be_cached(spans);
    return paired ? g_steal_pointer(&spans) : NULL;
}

bool tl_spans_are_unkept(const TlSpans *spans)
{
    return spans->is_unkept;
}

bool tl_spans_keep(TlSpans *spans, TlProgress *progress)
{
    bool written = spans->is_unkept && tl_spans_write_cached(spans, progress);
    if (written || !tl_progress_is_cancelled(progress))
        spans->is_unkept = false;
    return written;
}

void tl_spans_move_to_cache(TlSpans **spans, const GPtrArray *rules, TlProgress *progress)
{
    TlSpans *cached = tl_spans_keep(*spans, progress) ? tl_spans_read_cached((*spans)->trace, rules) : NULL;
    if (cached) {
        tl_spans_unref(*spans);
        *spans = cached;
    }
}

TlSpans *tl_spans_new(TlTrace *trace, TlGrouping *grouping, const GPtrArray *rules, TlProgress *progress,
                      GError **error)
{
    TlSpans *spans = tl_spans_new_after(NULL, trace, grouping, rules, progress, error);
    if (spans)
        tl_spans_move_to_cache(&spans, rules, progress);
    return spans;
}

TlSpans *tl_spans_ref(TlSpans *spans)
{
    return g_atomic_rc_box_acquire(spans);
}

static void clear_spans(void *data)
{
    TlSpans *spans = data;
    tl_spans_memory_clear(spans);
    for (size_t track = 0; track < spans->grouping->n_tracks; track++)
        g_clear_pointer(&spans->lanes[track], g_array_unref);
    for (size_t i = 0; i < spans->n_own; i++)
        tl_span_rule_free(spans->own[i].rule);
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        tl_lane_pool_clear(&spans->pools[worker].pool);
    g_clear_pointer(&spans->store, tl_lane_store_free);
    g_free(spans->lanes);
    g_free(spans->n_lanes);
    g_free(spans->own);
    g_free(spans->steps);
    g_free(spans->meanings);
    tl_span_names_unref(spans->names);
    g_clear_pointer(&spans->name_list, tl_revision_unref);
    tl_loss_lookup_free(spans->losses);
    tl_grouping_unref(spans->grouping);
    tl_trace_unref(spans->trace);
}

void tl_spans_unref(TlSpans *spans)
{
    g_atomic_rc_box_release_full(spans, clear_spans);
}

uint64_t tl_spans_count(const TlSpans *spans)
{
    uint64_t count = 0;
    for (size_t track = 0; track < spans->grouping->n_tracks; track++) {
        for (size_t depth = 0; depth < tl_spans_n_lanes(spans, track); depth++)
            count += tl_spans_lane(spans, track, depth)->count;
    }
    return count;
}

uint64_t tl_spans_count_broken(const TlSpans *spans)
{
    return spans->n_broken;
}

uint64_t tl_spans_memory(const TlSpans *spans)
{
    uint64_t bytes = 0;
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        bytes += spans->pools[worker].pool.used;
    for (size_t track = 0; track < spans->grouping->n_tracks; track++)
        bytes += tl_spans_n_lanes(spans, track) * sizeof(TlSpanLane);
    return bytes;
}

size_t tl_spans_n_lanes(const TlSpans *spans, size_t track)
{
    return spans->n_lanes[track];
}

const TlLane *tl_spans_lane(const TlSpans *spans, size_t track, size_t depth)
{
    return tl_spans_lane_at(spans, track, depth)->lane;
}

const TlSpanRule *tl_spans_lane_rule(const TlSpans *spans, size_t track, size_t depth)
{
    const TlOwnSpans *own = spans->n_own > 0 ? tl_spans_lane_at(spans, track, depth)->own : NULL;
    return own ? own->rule : NULL;
}

bool tl_spans_lane_nests(const TlSpans *spans, size_t track, size_t depth)
{
    return tl_spans_lane_at(spans, track, depth)->chart != TL_MATCHED_CHART;
}

size_t tl_spans_n_names(const TlSpans *spans)
{
    return spans->name_list->size / sizeof(char *);
}

const char *const *tl_spans_names(const TlSpans *spans)
{
    return spans->name_list->data;
}

const char *tl_spans_name(const TlSpans *spans, uint32_t label)
{
    return tl_spans_names(spans)[label];
}

bool tl_spans_use_type(const TlSpans *spans, uint16_t type)
{
    for (const TlOwnSpans *own = spans->own; own < spans->own + spans->n_own; own++) {
        if (type == own->begin_type || type == own->end_type)
            return true;
    }
    return spans->steps[type].begins || spans->steps[type].ends || spans->meanings[type].has_spans ||
           spans->meanings[type].has_id_spans;
}

bool tl_spans_lane_lies_within(const TlSpans *spans, size_t track, size_t depth)
{
    const TlSpanLane *lane = tl_spans_lane_at(spans, track, depth);
    return depth > 0 && lane->chart != TL_MATCHED_CHART && lane[-1].own == lane->own &&
           lane[-1].chart == lane->chart;
}

bool tl_spans_find_end_type(const TlSpans *spans, uint16_t begin_type, uint16_t *end_type)
{
    const TlPairingStep *begin = &spans->steps[begin_type];
    if (!begin->begins || begin->family < TL_FIRST_NAMED_FAMILY)
        return false;
    for (size_t type = 0; type < spans->trace->n_types; type++) {
        if (spans->steps[type].ends && spans->steps[type].family == begin->family) {
            *end_type = (uint16_t)type;
            return true;
        }
    }
    return false;
}

TlSelfTimer tl_self_timer(const TlSpans *spans, size_t track, size_t depth, int64_t from, int64_t to)
{
    TlSelfTimer timer = {.from = from, .to = to};
    if (depth + 1 < tl_spans_n_lanes(spans, track) && tl_spans_lane_lies_within(spans, track, depth + 1)) {
        timer.below = tl_spans_lane(spans, track, depth + 1);
        timer.has_child = tl_lane_seek(timer.below, from, &timer.child);
    }
    return timer;
}

int64_t tl_self_timer_next(TlSelfTimer *timer, const TlInterval *span)
{
    int64_t self = tl_interval_overlap(span, timer->from, timer->to);
    const TlInterval *child = &timer->child;
    while (timer->has_child && child->end <= span->end && child->begin <= timer->to) {
        if (child->begin >= span->begin && !child->open)
            self -= MIN(tl_interval_overlap(child, timer->from, timer->to), self);
        timer->has_child = tl_lane_step(timer->below, &timer->child);
    }
    return self;
}

int64_t tl_spans_self_time(const TlSpans *spans, const TlSpan *span)
{
    TlSelfTimer timer =
        tl_self_timer(spans, span->track, span->depth, span->interval.begin, span->interval.end);
    return tl_self_timer_next(&timer, &span->interval);
}
