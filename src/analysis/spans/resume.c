#include "analysis/spans/resume.h"

#include "analysis/spans/matches.h"
#include "analysis/spans/track-breaks.h"
#include "base/hash.h"
#include "base/units.h"

/* The automatic parts have the numbers of their charts. */
#define N_AUTOMATIC_PARTS (TL_FIRST_REPORTED_CHART + 1)

bool tl_spans_may_continue(const TlSpans *earlier, const TlTrace *trace, const TlGrouping *grouping)
{
    return earlier->trace->is_growing && earlier->grouping == earlier->trace->grouping &&
           grouping == trace->grouping && tl_trace_continues(trace, earlier->trace);
}

static bool have_same_rules(const TlSpans *spans, const TlSpans *earlier)
{
    bool same = spans->n_own == earlier->n_own;
    for (size_t i = 0; same && i < spans->n_own; i++) {
        const TlOwnSpans *now = &spans->own[i];
        const TlOwnSpans *then = &earlier->own[i];
        same = tl_span_rule_equal(now->rule, then->rule) && now->begin_type == then->begin_type &&
               now->end_type == then->end_type && now->name == then->name &&
               now->replaces_pair == then->replaces_pair && now->only_names == then->only_names;
    }
    return same;
}

static bool does_the_same(const TlSpans *spans, const TlSpans *earlier, size_t type)
{
    const TlPairingStep *now = &spans->steps[type];
    const TlPairingStep *then = &earlier->steps[type];
    const TlMeaning *meaning = &spans->meanings[type];
    const TlMeaning *meant = &earlier->meanings[type];
    return now->begins == then->begins && now->ends == then->ends && now->exclusive == then->exclusive &&
           now->is_named == then->is_named && g_strcmp0(now->name_field, then->name_field) == 0 &&
           now->family == then->family && now->name == then->name && !now->numbers == !then->numbers &&
           meaning->has_spans == meant->has_spans && meaning->has_id_spans == meant->has_id_spans &&
           meaning->reader == meant->reader;
}

static uint64_t count_type(const TlSpans *spans, size_t type)
{
    return type < spans->trace->n_types ? tl_index_type_count(spans->grouping->index, (uint16_t)type) : 0;
}

static bool have_same_plan(const TlSpans *spans, const TlSpans *earlier)
{
    bool may_know_more = !spans->trace->is_growing;
    for (size_t type = 0; type < spans->trace->n_types; type++) {
        if (count_type(earlier, type) > 0 && !does_the_same(spans, earlier, type))
            return false;
        may_know_more |=
            spans->meanings[type].is_state_dump && count_type(spans, type) != count_type(earlier, type);
    }
    bool has_losses = earlier->trace->n_losses + earlier->trace->n_blind_spots > 0;
    return have_same_rules(spans, earlier) &&
           (!has_losses || tl_break_finder(spans).has_switches == tl_break_finder(earlier).has_switches) &&
           (!may_know_more || tl_span_names_still_hold(spans->names, spans->trace, spans->meanings));
}

TlSpansPast *tl_spans_past_new(const TlSpans *spans, const TlSpans *earlier)
{
    if (!have_same_plan(spans, earlier))
        return NULL;
    TlSpansPast *past = g_new(TlSpansPast, 1);
    *past = (TlSpansPast){earlier, tl_grouping_compare(spans->grouping, earlier->grouping),
                          tl_loss_lookup_same_until(spans->losses, earlier->losses)};
    for (size_t track = 0; past->losses_from < INT64_MAX && track < spans->grouping->n_tracks; track++) {
        uint64_t before = tl_index_rank(spans->grouping->index, track, past->losses_from);
        past->changes[track].kept = MIN(past->changes[track].kept, before);
    }
    return past;
}

void tl_spans_past_free(TlSpansPast *past)
{
    g_free(past->changes);
    g_free(past);
}

unsigned tl_spans_part(const TlSpans *spans, const TlOwnSpans *own, uint32_t chart)
{
    return own ? N_AUTOMATIC_PARTS + (unsigned)(own - spans->own) : MIN(chart, TL_FIRST_REPORTED_CHART);
}

void tl_spans_memory_init(TlSpans *spans)
{
    if (spans->past || spans->trace->is_growing)
        spans->memory = g_new0(TlPartMemory, N_AUTOMATIC_PARTS + spans->n_own);
}

void tl_spans_memory_clear(TlSpans *spans)
{
    for (size_t part = 0; spans->memory && part < N_AUTOMATIC_PARTS + spans->n_own; part++) {
        TlPartMemory *memory = &spans->memory[part];
        for (size_t track = 0; memory->tracks && track < spans->grouping->n_tracks; track++)
            g_clear_pointer(&memory->tracks[track].checkpoints, g_ptr_array_unref);
        g_free(memory->tracks);
        if (memory->matches)
            tl_matches_free(memory->matches);
    }
    g_clear_pointer(&spans->memory, g_free);
}

void tl_spans_begin_part(TlSpans *spans, unsigned part, TlSpanNamer *const *namers)
{
    if (!spans->memory)
        return;
    TlPartMemory *memory = &spans->memory[part];
    memory->tracks = g_new0(TlTrackMemory, spans->grouping->n_tracks + 1);
    for (size_t type = 0; namers && type < spans->trace->n_types; type++) {
        if (namers[type])
            memory->naming =
                tl_hash_mix(tl_hash_mix(memory->naming + 1, type), tl_span_namer_n_registered(namers[type]));
    }
    const TlPartMemory *before = spans->past ? &spans->past->earlier->memory[part] : NULL;
    memory->resumes = before && before->tracks && before->naming == memory->naming;
}

bool tl_spans_part_resumes(const TlSpans *spans, unsigned part)
{
    return spans->past && spans->memory[part].resumes;
}

bool tl_spans_are_named_alike(const TlSpans *spans, const TlSpans *other)
{
    bool alike = spans->memory && other->memory;
    for (size_t part = 0; alike && part < N_AUTOMATIC_PARTS + spans->n_own; part++)
        alike = spans->memory[part].naming == other->memory[part].naming;
    return alike;
}

static const TlTrackChange *find_change(const TlSpans *spans, size_t track, unsigned part)
{
    const TlTrackChange *change = tl_spans_part_resumes(spans, part) ? &spans->past->changes[track] : NULL;
    return change && change->earlier != TL_NEW_TRACK ? change : NULL;
}

TlSpanLanes tl_spans_earlier_lanes(const TlSpans *spans, size_t track, unsigned part)
{
    const TlTrackChange *change = find_change(spans, track, part);
    const TlSpans *earlier = change ? spans->past->earlier : NULL;
    if (!earlier || tl_spans_n_lanes(earlier, change->earlier) == 0)
        return (TlSpanLanes){0};
    const TlSpanLane *first = tl_spans_lane_at(earlier, change->earlier, 0);
    const TlSpanLane *end = first + tl_spans_n_lanes(earlier, change->earlier);
    while (first < end && tl_spans_part(earlier, first->own, first->chart) != part)
        first++;
    while (first < end && tl_spans_part(earlier, end[-1].own, end[-1].chart) != part)
        end--;
    return (TlSpanLanes){first, end};
}

bool tl_spans_share_track(TlSpans *spans, size_t track, unsigned part, TlLanePool *pool)
{
    const TlTrackChange *change = find_change(spans, track, part);
    if (!change || change->changed_from != INT64_MAX ||
        change->kept != tl_index_count(spans->grouping->index, track))
        return false;
    const TlSpans *earlier = spans->past->earlier;
    TlSpanLanes lanes = tl_spans_earlier_lanes(spans, track, part);
    for (const TlSpanLane *lane = lanes.first; lane != lanes.end; lane++)
        tl_spans_add_lane(spans, track,
                          (TlSpanLane){tl_lane_share(lane->lane, pool),
                                       lane->own ? spans->own + (lane->own - earlier->own) : NULL,
                                       lane->chart});
    TlTrackMemory memory = earlier->memory[part].tracks[change->earlier];
    if (memory.checkpoints)
        g_ptr_array_ref(memory.checkpoints);
    spans->memory[part].tracks[track] = memory;
    spans->n_broken += memory.n_broken;
    return true;
}

static uint64_t rank_at(const GPtrArray *checkpoints, guint position)
{
    return ((const TlTrackCheckpoint *)checkpoints->pdata[position])->rank;
}

GPtrArray *tl_spans_earlier_checkpoints(const TlSpans *spans, size_t track, unsigned part)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(g_atomic_rc_box_release);
    const TlTrackChange *change = find_change(spans, track, part);
    const GPtrArray *all =
        change ? spans->past->earlier->memory[part].tracks[change->earlier].checkpoints : NULL;
    for (guint i = 0; all && i < all->len && rank_at(all, i) <= change->kept; i++)
        g_ptr_array_add(list, g_atomic_rc_box_acquire(all->pdata[i]));
    return list;
}

/* Where this snapshot's changes began, the next one's may begin too, whatever `settled` says. */
TlCheckpointRanks tl_spans_plan_checkpoints(const TlSpans *spans, size_t track, uint64_t first)
{
    TlCheckpointRanks plan = {{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}};
    if (!spans->trace->is_growing)
        return plan;
    uint64_t kept = spans->past ? spans->past->changes[track].kept : 0;
    uint64_t settled = tl_index_rank(spans->grouping->index, track, spans->trace->settled);
    const uint64_t wanted[] = {MIN(kept, settled), MAX(kept, settled),
                               tl_index_count(spans->grouping->index, track)};
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        if (wanted[i] > first)
            first = plan.ranks[count++] = wanted[i];
    }
    return plan;
}

/* No gap that it makes is longer than what follows it, so few stay, and going back costs at most double. */
static void thin_out(GPtrArray *checkpoints)
{
    uint64_t end = tl_track_checkpoints_rank(checkpoints);
    for (guint next = checkpoints->len; next-- > 2;) {
        if (rank_at(checkpoints, next) - rank_at(checkpoints, next - 2) <= end - rank_at(checkpoints, next))
            g_ptr_array_remove_index(checkpoints, next - 1);
    }
}

void tl_spans_end_track(TlSpans *spans, size_t track, unsigned part, GPtrArray *checkpoints,
                        uint64_t n_broken)
{
    spans->n_broken += n_broken;
    if (spans->trace->is_growing) {
        thin_out(checkpoints);
        spans->memory[part].tracks[track] = (TlTrackMemory){checkpoints, n_broken};
    } else {
        g_ptr_array_unref(checkpoints);
    }
}

void *tl_track_checkpoints_add(GPtrArray *checkpoints, uint64_t rank, size_t size)
{
    TlTrackCheckpoint *checkpoint = g_atomic_rc_box_alloc(size);
    checkpoint->rank = rank;
    g_ptr_array_add(checkpoints, checkpoint);
    return checkpoint;
}

void tl_track_checkpoints_drop_after(GPtrArray *checkpoints, uint64_t rank)
{
    while (tl_track_checkpoints_rank(checkpoints) > rank)
        g_ptr_array_remove_index(checkpoints, checkpoints->len - 1);
}

const void *tl_track_checkpoints_last(const GPtrArray *checkpoints)
{
    return checkpoints->len > 0 ? checkpoints->pdata[checkpoints->len - 1] : NULL;
}

uint64_t tl_track_checkpoints_rank(const GPtrArray *checkpoints)
{
    return checkpoints->len > 0 ? rank_at(checkpoints, checkpoints->len - 1) : 0;
}
