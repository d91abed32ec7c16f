/* The table by thread. */
#include "analysis/stats/stats-private.h"
#include "analysis/stats/thread-sums.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
    COLUMN_NAME,
    COLUMN_TID,
    COLUMN_COUNT,
    COLUMN_STATES,
    COLUMN_SLICES = COLUMN_STATES + TL_N_STATES,
    COLUMN_WAKEUPS = COLUMN_SLICES + 4,
    COLUMN_LATENCY_TOTAL = COLUMN_WAKEUPS + 4,
};

static const TlTableColumn columns[] = {
    {"name", N_("Thread"), TL_CELL_TEXT, false},
    {"tid", N_("Id"), TL_CELL_ID, true},
    {"count", N_("Events"), TL_CELL_COUNT, false},
    {"running_ns", N_("Running"), TL_CELL_DURATION, false},
    {"runnable_ns", N_("Runnable"), TL_CELL_DURATION, false},
    {"sleeping_ns", N_("Sleeping"), TL_CELL_DURATION, false},
    {"blocked_ns", N_("Blocked"), TL_CELL_DURATION, false},
    {"slices", N_("Slices"), TL_CELL_COUNT, false},
    {"slice_mean_ns", N_("Mean slice"), TL_CELL_DURATION, true},
    {"slice_stddev_ns", N_("Slice deviation"), TL_CELL_DURATION, true},
    {"slice_max_ns", N_("Longest slice"), TL_CELL_DURATION, true},
    {"wakeups", N_("Wake-ups"), TL_CELL_COUNT, false},
    {"latency_mean_ns", N_("Mean latency"), TL_CELL_DURATION, false},
    {"latency_stddev_ns", N_("Latency deviation"), TL_CELL_DURATION, true},
    {"latency_max_ns", N_("Worst latency"), TL_CELL_DURATION, false},
    {"latency_total_ns", N_("Total latency"), TL_CELL_DURATION, true},
    {"trace", N_("Trace"), TL_CELL_ID, false},
};

/* It comes after "trace", whose position in CSV is older. */
static const TlTableColumn cpu_column = {"cpu_percent", N_("CPU"), TL_CELL_PERCENT, false};

static const char *const leading[] = {"cpu_percent",     "running_ns",  "latency_max_ns",
                                      "latency_mean_ns", "runnable_ns", NULL};

typedef struct {
    const TlScope *scope;
    TlTable *table;
} Writing;

/* Count, mean, deviation and maximum. */
static void write_moments(TlTable *table, TlCell *cells, const TlMoments *moments)
{
    cells[0] = tl_cell_integer(moments->count);
    if (moments->count == 0)
        return;
    cells[1] = tl_cell_integer(moments->total / moments->count);
    cells[2] = tl_cell_integer(llround(sqrt(moments->squares / (double)MAX(moments->count - 1, 1))));
    cells[3] = tl_cell_integer(moments->max);
    tl_table_set_place(table, &cells[3], &moments->longest);
}

static void write_row(const TlThreadSums *sums, void *data)
{
    const Writing *writing = data;
    TlTable *table = writing->table;
    const TlTrack *track = sums->track;
    uint64_t id = tl_track_key_id(track->key);
    const char *name = tl_aligned_track_name(&writing->scope->timeline->traces[sums->trace_id], track);
    g_autofree char *label = name ? g_strdup(name) : tl_thread_label(track->thread, id);
    TlCell *row = tl_stats_add_track_row(table, writing->scope, sums->trace_id, label);
    row->comes_last = sums->is_idle;
    tl_table_set_place(table, row, &sums->place);
    row[COLUMN_COUNT] = tl_cell_integer((int64_t)sums->n_events);
    if (tl_track_key_kind(track->key) == TL_TRACK_THREAD)
        row[COLUMN_TID] = tl_cell_integer(track->thread ? track->thread->tid : (int32_t)id);
    if (!sums->has_times)
        return;
    for (size_t i = 0; i < TL_N_STATES; i++)
        row[COLUMN_STATES + i] = tl_cell_integer(sums->states[i]);
    row[COLUMN_STATES + TL_STATE_BLOCKED].present = sums->tells_blocked;
    row[table->n_columns - 1] =
        tl_stats_cpu_share(writing->scope, sums->trace_id, sums->states[TL_STATE_RUNNING]);
    write_moments(table, row + COLUMN_SLICES, &sums->slices);
    if (sums->tells_wakeups) {
        write_moments(table, row + COLUMN_WAKEUPS, &sums->latencies);
        row[COLUMN_LATENCY_TOTAL] = tl_cell_integer(sums->latencies.total);
    }
}

TlTable *tl_stats_by_thread(const TlScope *scope, TlSched *const *sched, TlGrowth *growth,
                            TlProgress *progress, GError **error)
{
    g_autoptr(TlTable) table = tl_stats_new_track_table(scope, columns, G_N_ELEMENTS(columns));
    tl_table_add_columns(table, &cpu_column, 1);
    table->leading = leading;
    bool done =
        tl_stats_sum_threads(scope, sched, growth, write_row, &(Writing){scope, table}, progress, error);
    return done ? g_steal_pointer(&table) : NULL;
}
