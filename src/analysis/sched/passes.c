/* Chooses the events to read and the passes to make (see sched-private.h). For a growing trace, each pass
 * carries on from a checkpoint of the same pass over the snapshot before. */
#include "analysis/sched/reading.h"
#include "analysis/scope.h"
#include "analysis/spans/spans.h"

/* What a pass takes for granted from its start. */
typedef struct {
    bool has_wakeups, follows_threads, in_namespace;
} Premises;

typedef struct {
    TlSchedPrivate *result;
    const TlSchedPrivate *earlier; /* or NULL */
    int64_t changed_from;
    TlMeaning *meanings;
    bool *types;
    TlLossLookup *losses;
    bool by_rule;
    Premises premises;
    TlInnerIds foreseen;
    TlIdMap coverage;
    TlProgress *progress;
} Build;

typedef struct {
    TlSchedReading reading; /* first, since a scan's data is both */
    const Build *build;
} Pass;

typedef struct {
    Premises premises;
    TlScheduler scheduler;
    TlInterrupts interrupts;
    TlInnerIds inner_ids;
    TlSchedFindings findings;
    GArray *mark; /* of the lanes, or NULL if the pass wrote none */
} Checkpoint;

/* NULL if the rule does not apply. */
static TlMeaning *meanings_of_rule(const TlTrace *trace, const TlSchedRule *rule)
{
    uint16_t running = 0;
    uint16_t ready = 0;
    if (!rule || !rule->running || !tl_trace_find_type(trace, rule->running, &running))
        return NULL;
    TlMeaning *meanings = g_new0(TlMeaning, trace->n_types);
    if (rule->ready && tl_trace_find_type(trace, rule->ready, &ready))
        meanings[ready].sched.role = TL_SCHED_WAKE;
    meanings[running].sched.role = TL_SCHED_SWITCH;
    return meanings;
}

/* False if the types tell of no switches. */
static bool choose_types(Build *build)
{
    size_t n_types = build->result->trace->n_types;
    bool has_switches = false;
    bool has_end[UINT8_MAX + 1] = {false};
    for (size_t type = 0; type < n_types; type++) {
        const TlSchedMeaning *meaning = &build->meanings[type].sched;
        has_switches |= meaning->role == TL_SCHED_SWITCH;
        has_end[meaning->interrupt] |= meaning->role == TL_SCHED_INTERRUPT_END;
        build->premises.has_wakeups |= tl_sched_role_wakes(meaning->role);
        build->premises.follows_threads |= meaning->follows_threads;
    }
    build->types = g_new0(bool, n_types + 1);
    build->result->readings = g_new0(TlSchedRole, n_types + 1);
    for (size_t type = 0; type < n_types; type++) {
        const TlSchedMeaning *meaning = &build->meanings[type].sched;
        if (tl_sched_role_is_of_interrupt(meaning->role))
            build->types[type] = build->premises.has_wakeups &&
                                 (meaning->role != TL_SCHED_INTERRUPT_BEGIN || has_end[meaning->interrupt]);
        else
            build->types[type] = meaning->role != TL_SCHED_NONE;
        build->result->readings[type] = build->types[type] ? meaning->role : TL_SCHED_NONE;
    }
    return has_switches || build->premises.follows_threads;
}

static int64_t find_change(const TlSchedPrivate *result, const TlSchedPrivate *earlier)
{
    int64_t time =
        tl_snapshot_changed_from(result->trace, result->grouping, earlier->trace, earlier->grouping);
    for (size_t type = 0; time != INT64_MIN && type < earlier->trace->n_types; type++) {
        if (tl_index_type_count(earlier->grouping->index, (uint16_t)type) > 0 &&
            earlier->readings[type] != result->readings[type])
            return INT64_MIN;
    }
    return time;
}

static void *save_pass(void *data)
{
    const Pass *pass = data;
    const TlSchedReading *reading = &pass->reading;
    Checkpoint *checkpoint = g_new(Checkpoint, 1);
    *checkpoint = (Checkpoint){pass->build->premises, tl_scheduler_save(&reading->scheduler),
                               .findings = reading->findings,
                               .mark = reading->writer ? tl_sched_writer_mark(reading->writer) : NULL};
    tl_interrupts_copy(&checkpoint->interrupts, &reading->interrupts);
    tl_inner_ids_copy(&checkpoint->inner_ids, &reading->inner_ids);
    return checkpoint;
}

static void free_checkpoint(void *data)
{
    Checkpoint *checkpoint = data;
    tl_scheduler_clear(&checkpoint->scheduler);
    tl_interrupts_clear(&checkpoint->interrupts);
    tl_inner_ids_clear(&checkpoint->inner_ids);
    g_clear_pointer(&checkpoint->mark, g_array_unref);
    g_free(checkpoint);
}

static bool restore_pass(const void *state, void *data)
{
    const Checkpoint *checkpoint = state;
    Pass *pass = data;
    TlSchedReading *reading = &pass->reading;
    if (memcmp(&checkpoint->premises, &pass->build->premises, sizeof(Premises)) != 0 ||
        !tl_inner_ids_agree(&checkpoint->inner_ids, reading->inner_ids.foreseen) ||
        !tl_scheduler_restore(&reading->scheduler, &checkpoint->scheduler))
        return false;
    tl_interrupts_copy(&reading->interrupts, &checkpoint->interrupts);
    tl_inner_ids_copy(&reading->inner_ids, &checkpoint->inner_ids);
    reading->findings = checkpoint->findings;
    if (reading->writer)
        tl_sched_writer_resume(reading->writer, pass->build->earlier, checkpoint->mark,
                               pass->build->changed_from);
    return true;
}

static void clear_pass(Pass *pass)
{
    g_clear_pointer(&pass->reading.writer, tl_sched_writer_free);
    tl_scheduler_clear(&pass->reading.scheduler);
    tl_interrupts_clear(&pass->reading.interrupts);
    tl_inner_ids_clear(&pass->reading.inner_ids);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, clear_pass)

static bool play(Pass *pass, const Build *build, TlSchedPassKind kind, bool writes, GError **error)
{
    TlSchedPrivate *result = build->result;
    TlSchedFacts facts = {build->premises.has_wakeups, build->by_rule,
                          .follows_threads = build->premises.follows_threads};
    *pass =
        (Pass){{result->trace, result->grouping, build->meanings, writes ? tl_sched_writer_new(result) : NULL,
                .scheduler = {result->trace->threads, build->losses,
                              kind == TL_PASS_WITH_COVERAGE ? &build->coverage : NULL, .facts = facts},
                .interrupts.losses = build->losses,
                .inner_ids.foreseen = kind == TL_PASS_FIRST ? NULL : &build->foreseen,
                .findings.in_namespace = build->premises.in_namespace},
               build};
    tl_scheduler_init(&pass->reading.scheduler);
    const TlSchedPrivate *earlier = build->earlier;
    bool may_resume = earlier && (!writes || earlier->last_pass == kind);
    g_clear_pointer(&result->checkpoints[kind], tl_checkpoints_free);
    result->checkpoints[kind] = tl_checkpoints_new(may_resume ? earlier->checkpoints[kind] : NULL,
                                                   build->changed_from, restore_pass, pass);
    TlTypeScan scan = tl_sched_reading_scan(&pass->reading, build->types);
    return tl_checkpoints_scan(result->checkpoints[kind], &scan, save_pass, free_checkpoint, build->progress,
                               error);
}

/* Returns `kind` itself if the pass is the last. Otherwise it hands on what the pass has found out. */
static TlSchedPassKind choose_next(Build *build, const TlSchedReading *reading, TlSchedPassKind kind)
{
    TlSchedPassKind next = kind;
    if (kind == TL_PASS_FIRST && reading->findings.in_namespace) {
        tl_inner_ids_copy(&build->foreseen, &reading->inner_ids);
        build->premises.in_namespace = true;
        next = TL_PASS_IN_NAMESPACE;
    } else if (kind != TL_PASS_WITH_COVERAGE && reading->findings.mentions_others &&
               tl_scheduler_judge_coverage(&reading->scheduler, &build->coverage)) {
        next = TL_PASS_WITH_COVERAGE;
    }
    if (next != kind)
        build->premises.follows_threads = reading->scheduler.facts.follows_threads;
    return next;
}

/* Only the last pass needs to write lanes. Which that is, is a guess until it has run. */
static bool make_passes(Build *build, GError **error)
{
    bool is_partial = build->premises.follows_threads && build->premises.has_wakeups;
    TlSchedPassKind last = build->earlier ? build->earlier->last_pass
                           : is_partial   ? TL_PASS_WITH_COVERAGE
                                          : TL_PASS_FIRST;
    for (TlSchedPassKind kind = TL_PASS_FIRST;;) {
        g_auto(Pass) pass = {0};
        if (!play(&pass, build, kind, kind >= last, error))
            return false;
        TlSchedPassKind next = choose_next(build, &pass.reading, kind);
        if (next == kind && pass.reading.writer) {
            build->result->last_pass = kind;
            build->result->public.tells_blocked = pass.reading.findings.tells_blocked;
            tl_scheduler_finish(&pass.reading.scheduler, pass.reading.writer, build->meanings, build->result);
            return tl_lane_pools_check(build->result->pools, error);
        }
        last = next == kind ? kind : last;
        kind = next;
    }
}

static void clear_build(Build *build)
{
    g_free(build->meanings);
    g_free(build->types);
    g_clear_pointer(&build->losses, tl_loss_lookup_free);
    tl_inner_ids_clear(&build->foreseen);
    tl_id_map_clear(&build->coverage);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Build, clear_build)

static TlSched *replay(const TlSchedPrivate *earlier, TlTrace *trace, TlGrouping *grouping,
                       const TlSchedRule *rule, TlProgress *progress, GError **error)
{
    g_auto(Build) build = {.meanings = meanings_of_rule(trace, rule), .progress = progress};
    build.by_rule = build.meanings != NULL;
    if (!build.by_rule)
        build.meanings = tl_trace_meanings(trace);
    if (!build.by_rule || tl_grouping_splits_threads(grouping, trace))
        grouping = trace->grouping;
    build.result = tl_sched_new_empty(trace, grouping);
    g_autoptr(TlSched) sched = &build.result->public;
    if (!choose_types(&build))
        return g_steal_pointer(&sched);
    if (trace->n_losses + trace->n_blind_spots > 0)
        build.losses = tl_loss_lookup_new(trace);
    if (earlier && earlier->checkpoints[TL_PASS_FIRST] && earlier->public.is_by_rule == build.by_rule) {
        build.earlier = earlier;
        build.changed_from = find_change(build.result, earlier);
    }
    return make_passes(&build, error) ? g_steal_pointer(&sched) : NULL;
}

TlSched *tl_sched_replay(TlTrace *trace)
{
    return replay(NULL, trace, trace->grouping, NULL, NULL, NULL);
}

TlSched *tl_sched_carry_on(const TlSched *earlier, TlTrace *trace, TlGrouping *grouping,
                           const TlSchedRule *rule, TlProgress *progress, GError **error)
{
    g_autofree TlMeaning *own_meanings = meanings_of_rule(trace, rule);
    TlSched *cached = own_meanings ? NULL : tl_sched_read_cached(trace);
    if (cached)
        return cached;
    g_autoptr(TlSched) sched =
        replay((const TlSchedPrivate *)earlier, trace, grouping, rule, progress, error);
    /* Large lanes lie in a temporary file. Switching to the cached ones frees that second copy. */
    if (sched && !own_meanings && tl_sched_write_cached(sched, progress))
        cached = tl_sched_read_cached(trace);
    return cached ? cached : g_steal_pointer(&sched);
}

TlSched *tl_sched_new(TlTrace *trace, TlGrouping *grouping, const TlSchedRule *rule, TlProgress *progress,
                      GError **error)
{
    return tl_sched_carry_on(NULL, trace, grouping, rule, progress, error);
}
