#include "analysis/diff/diff.h"

#include "analysis/diff/profiles.h"
#include "analysis/diff/rows.h"
#include "analysis/stats/thread-sums.h"
#include "base/error.h"

#include <glib/gi18n.h>

typedef struct {
    const TlScope *scopes;
    const TlAnalyses *analyses;
    GHashTable *rows;
    TlSide side;                  /* that is being added */
    bool tells_times[TL_N_SIDES]; /* of any thread */
} Diff;

static bool add_types(Diff *diff, TlProgress *progress, GError **error)
{
    g_autoptr(TlTable) table =
        tl_stats_table(&diff->scopes[diff->side], TL_STATS_TYPE, NULL, NULL, progress, error);
    if (!table)
        return false;
    int count = tl_table_find_column(table, "count");
    for (size_t i = 0; i < table->rows->len; i++) {
        const TlCell *cells = tl_table_row(table, i);
        tl_diff_rows_get(diff->rows, cells->text, NULL)->sides[diff->side] =
            (TlDiffAmount){.value = cells[count].integer, .place = *tl_table_place(table, cells)};
    }
    return true;
}

static void add_span(const TlSpanSums *sums, void *data)
{
    const Diff *diff = data;
    tl_diff_rows_get(diff->rows, sums->name, NULL)->sides[diff->side] =
        (TlDiffAmount){.value = sums->total,
                       .count = sums->count,
                       .second = sums->mean,
                       .variation = sums->variation,
                       .place = sums->slowest};
}

/* Ids differ from run to run, so a thread goes by its process's name and its own: "server/worker". */
static char *name_across_runs(const TlTrack *track)
{
    const TlThread *thread = track->thread;
    const char *name = thread ? tl_thread_name_at(thread, INT64_MAX) : NULL;
    if (!name)
        return track->label ? g_strdup(track->label) : tl_thread_label(thread, tl_track_key_id(track->key));
    const char *process = thread->process ? thread->process->name : NULL;
    return process && !g_str_equal(process, name) ? g_strconcat(process, "/", name, NULL) : g_strdup(name);
}

static void add_thread(const TlThreadSums *sums, void *data)
{
    Diff *diff = data;
    if (sums->is_idle)
        return;
    g_autofree char *name = name_across_runs(sums->track);
    TlDiffAmount *amount = &tl_diff_rows_get(diff->rows, name, NULL)->sides[diff->side];
    int64_t running = sums->states[TL_STATE_RUNNING];
    /* A row leads to the busiest of its threads. */
    if (amount->count++ == 0 || running > amount->second) {
        amount->second = running;
        amount->place = sums->place;
    }
    amount->value = tl_time_add(amount->value, running);
    amount->is_unknown |= !sums->has_times;
    diff->tells_times[diff->side] |= sums->has_times;
}

static bool add_side(Diff *diff, TlStatsBy by, TlProgress *progress, GError **error)
{
    const TlScope *scope = &diff->scopes[diff->side];
    if (by == TL_STATS_TYPE)
        return add_types(diff, progress, error);
    if (by == TL_STATS_SPAN) {
        g_autofree TlSpans **spans = tl_analyses_spans(diff->analyses);
        return tl_stats_sum_spans(scope, spans, add_span, diff, progress, error);
    }
    g_autofree TlSched **sched = tl_analyses_sched(diff->analyses);
    return tl_stats_sum_threads(scope, sched, NULL, add_thread, diff, progress, error);
}

static TlMeasured measured(const TlDiffAmount *amount)
{
    return (TlMeasured){amount->count, (double)amount->second, amount->variation};
}

static void finish_row(const Diff *diff, TlStatsBy by, TlDiffRow *row)
{
    TlDiffAmount *before = &row->sides[TL_BEFORE], *after = &row->sides[TL_AFTER];
    if (by == TL_STATS_TYPE) {
        row->noise = tl_noise_of_samples((TlSampled){(uint64_t)before->value, 1},
                                         (TlSampled){(uint64_t)after->value, 1});
    } else if (by == TL_STATS_SPAN) {
        row->noise = tl_noise_of_durations(measured(before), measured(after));
    } else {
        /* Where no thread's time is known, one without events may well have run. */
        before->is_unknown |= !diff->tells_times[TL_BEFORE];
        after->is_unknown |= !diff->tells_times[TL_AFTER];
    }
}

static bool is_timed(const TlScope *scope)
{
    return scope->only_trace ? scope->timeline->traces[scope->only_trace - 1].trace->timed
                             : scope->timeline->timed;
}

TlTable *tl_diff_table(const TlScope scopes[TL_N_SIDES], TlStatsBy by, const TlAnalyses *analyses,
                       TlProgress *progress, GError **error)
{
    if (by == TL_STATS_SYMBOL) {
        g_autoptr(TlProfilePair) pair = tl_profile_pair_new(scopes, progress, error);
        return pair ? tl_profile_pair_table(pair) : NULL;
    }
    if (by != TL_STATS_TYPE && is_timed(&scopes[TL_BEFORE]) != is_timed(&scopes[TL_AFTER])) {
        g_set_error_literal(error, TL_ERROR, TL_ERROR_USAGE,
                            _("One of the traces has no times, so durations cannot be compared."));
        return NULL;
    }
    g_autoptr(GHashTable) rows = tl_diff_rows_new();
    Diff diff = {.scopes = scopes, .analyses = analyses, .rows = rows};
    for (diff.side = TL_BEFORE; diff.side < TL_N_SIDES; diff.side++) {
        if (!add_side(&diff, by, progress, error))
            return NULL;
    }
    g_autoptr(GList) all = g_hash_table_get_keys(rows);
    for (const GList *link = all; link; link = link->next)
        finish_row(&diff, by, link->data);
    return tl_diff_rows_table(rows, by, by != TL_STATS_TYPE && is_timed(scopes));
}

const char *tl_diff_explain_gap(const TlTable *table, TlStatsBy by)
{
    if (table->rows->len == 0)
        return by == TL_STATS_SPAN ? N_("Neither side has any spans.")
                                   : N_("Neither side has anything to compare.");
    if (tl_table_column_is_used(table, (size_t)tl_table_find_column(table, "delta")))
        return NULL;
    return N_("How long threads ran is known only where switches were recorded, as by “perf record "
              "--switch-events”.");
}
