#include "analysis/stats/stats-private.h"

static TlTable *make_table(const TlScope *scope, TlStatsBy by, TlBreakdown fields, TlSpans *const *spans,
                           TlSched *const *sched, TlGrowth *growth, TlProgress *progress, GError **error)
{
    if ((fields.split_by || fields.per) && (by == TL_STATS_TYPE || by == TL_STATS_TRACK))
        return tl_stats_of_event_fields(scope, by == TL_STATS_TYPE, fields, progress, error);
    switch (by) {
    case TL_STATS_TYPE:
    case TL_STATS_TRACK:
        return tl_stats_by_count(scope, by == TL_STATS_TYPE, growth, progress, error);
    case TL_STATS_SPAN:
        return tl_stats_by_span(scope, spans, fields, growth, progress, error);
    case TL_STATS_THREAD:
        return tl_stats_by_thread(scope, sched, growth, progress, error);
    case TL_STATS_PROCESS:
        return tl_stats_by_process(scope, sched, growth, progress, error);
    case TL_STATS_MODULE:
        return tl_stats_by_cost(scope, TL_COSTS_BY_MODULE, growth, progress, error);
    case TL_STATS_LINE:
        return tl_stats_by_cost(scope, TL_COSTS_BY_LINE, growth, progress, error);
    default:
        return tl_stats_by_cost(scope, TL_COSTS_BY_FUNCTION, growth, progress, error);
    }
}

/* Without times, a duration is a number of records and a time is a record's ordinal. */
static void count_in_records(TlTable *table)
{
    TlTableColumn *columns = tl_arena_new0(&table->arena, TlTableColumn, table->n_columns);
    for (size_t i = 0; i < table->n_columns; i++) {
        columns[i] = table->columns[i];
        if (columns[i].kind == TL_CELL_DURATION || columns[i].kind == TL_CELL_TIME)
            columns[i].kind = TL_CELL_COUNT;
        bool needs_times = columns[i].kind == TL_CELL_TREND || columns[i].kind == TL_CELL_FINE_DURATION;
        for (size_t row = 0; needs_times && row < table->rows->len; row++)
            ((TlCell *)table->rows->pdata[row])[i].present = false;
    }
    table->columns = columns;
}

TlTable *tl_stats_carry_on(const TlScope *scope, TlStatsBy by, TlBreakdown fields, TlSpans *const *spans,
                           TlSched *const *sched, TlGrowth *growth, TlProgress *progress, GError **error)
{
    g_autoptr(TlTable) table = make_table(scope, by, fields, spans, sched, growth, progress, error);
    if (!table)
        return NULL;
    if (!scope->timeline->timed)
        count_in_records(table);
    int time = tl_table_find_column(table, by == TL_STATS_SPAN          ? "total_ns"
                                           : tl_stats_is_of_profile(by) ? "weight"
                                                                        : "running_ns");
    bool has_times = time >= 0 && tl_table_column_is_used(table, (size_t)time);
    tl_table_sort(table, (size_t)(has_times ? time : tl_table_find_column(table, "count")), true, progress);
    return tl_progress_check(progress, error) ? g_steal_pointer(&table) : NULL;
}

TlTable *tl_stats_break_down(const TlScope *scope, TlStatsBy by, TlBreakdown fields, TlSpans *const *spans,
                             TlSched *const *sched, TlProgress *progress, GError **error)
{
    return tl_stats_carry_on(scope, by, fields, spans, sched, NULL, progress, error);
}

TlTable *tl_stats_table(const TlScope *scope, TlStatsBy by, TlSpans *const *spans, TlSched *const *sched,
                        TlProgress *progress, GError **error)
{
    return tl_stats_break_down(scope, by, (TlBreakdown){0}, spans, sched, progress, error);
}
