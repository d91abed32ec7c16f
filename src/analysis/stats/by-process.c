/* The table by process, which adds up the rows of the table by thread. */
#include "analysis/id-map.h"
#include "analysis/stats/stats-private.h"
#include "analysis/stats/thread-sums.h"

#include <glib/gi18n.h>

enum {
    COLUMN_NAME,
    COLUMN_PID,
    COLUMN_COUNT,
    COLUMN_CPU,
    COLUMN_RUNNING,
    COLUMN_RUNNABLE,
    COLUMN_THREADS,
    COLUMN_UNKNOWN_THREADS,
    COLUMN_WAKEUPS,
    COLUMN_LATENCY_MAX,
};

static const TlTableColumn columns[] = {
    {"name", N_("Process"), TL_CELL_TEXT, false},
    {"pid", N_("Id"), TL_CELL_ID, true},
    {"count", N_("Events"), TL_CELL_COUNT, false},
    {"cpu_percent", N_("CPU"), TL_CELL_PERCENT, false},
    {"running_ns", N_("Running"), TL_CELL_DURATION, false},
    {"runnable_ns", N_("Runnable"), TL_CELL_DURATION, false},
    {"threads", N_("Threads"), TL_CELL_COUNT, false},
    {"unknown_threads", N_("Threads without times"), TL_CELL_COUNT, true},
    {"wakeups", N_("Wake-ups"), TL_CELL_COUNT, false},
    {"latency_max_ns", N_("Worst latency"), TL_CELL_DURATION, false},
    {"trace", N_("Trace"), TL_CELL_ID, false},
};

static const char *const leading[] = {"cpu_percent",    "running_ns",  "threads",
                                      "latency_max_ns", "runnable_ns", NULL};

typedef struct {
    uint32_t trace_id;
    uint32_t timed_by;        /* the trace that tells its threads' times */
    const TlProcess *process; /* NULL for the threads whose process the trace does not tell */
    bool is_idle;
    int64_t n_threads, n_with_times, n_with_wakeups;
    int64_t n_events, running, runnable, n_wakeups, worst_latency;
    TlPlace place, worst_place;
} Process;

typedef struct {
    const TlTimeline *timeline;
    GArray *processes;
    TlIdMap positions; /* plus 1 */
    bool tells_any;
} Collector;

static Process *process_of(Collector *collector, const TlThreadSums *thread)
{
    const TlProcessRef ref = tl_timeline_process_of(collector->timeline, thread->trace_id, thread->track);
    const TlProcess *process = ref.process;
    uint64_t number = process ? process->number : UINT32_MAX;
    uint32_t *position = tl_id_map_at(&collector->positions, (uint64_t)ref.trace_id << 32 | number);
    if (*position == 0) {
        Process sums = {.trace_id = ref.trace_id, .process = process, .is_idle = true};
        *position = g_array_append_val(collector->processes, sums)->len;
    }
    collector->tells_any |= process != NULL;
    return &g_array_index(collector->processes, Process, *position - 1);
}

static void add_thread(const TlThreadSums *thread, void *collector)
{
    if (thread->is_idle && !tl_track_process(thread->track))
        return;
    Process *sums = process_of(collector, thread);
    sums->is_idle &= thread->is_idle;
    sums->n_threads++;
    sums->n_events += (int64_t)thread->n_events;
    tl_place_join(&sums->place, &thread->place);
    if (!thread->has_times)
        return;
    sums->n_with_times++;
    sums->timed_by = thread->trace_id;
    sums->running = tl_time_add(sums->running, thread->states[TL_STATE_RUNNING]);
    sums->runnable = tl_time_add(sums->runnable, thread->states[TL_STATE_RUNNABLE]);
    sums->n_with_wakeups += thread->tells_wakeups;
    if (thread->latencies.count > 0 &&
        (sums->n_wakeups == 0 || thread->latencies.max > sums->worst_latency)) {
        sums->worst_latency = thread->latencies.max;
        sums->worst_place = thread->latencies.longest;
    }
    sums->n_wakeups += thread->latencies.count;
}

/* A figure to which only `n_known` of the threads have added. */
static TlCell partial(TlCell cell, const Process *sums, int64_t n_known)
{
    cell.present &= n_known > 0;
    cell.is_lower_bound = n_known < sums->n_threads;
    return cell;
}

static void write_row(TlTable *table, const TlScope *scope, const Process *sums)
{
    g_autofree char *label = sums->process ? tl_process_label(sums->process) : g_strdup("[unknown]");
    TlCell *row = tl_stats_add_track_row(table, scope, sums->trace_id, label);
    row->comes_last = sums->is_idle;
    tl_table_set_place(table, row, &sums->place);
    if (sums->process && sums->process->pid != TL_UNKNOWN)
        row[COLUMN_PID] = tl_cell_integer(sums->process->pid);
    row[COLUMN_COUNT] = tl_cell_integer(sums->n_events);
    row[COLUMN_THREADS] = tl_cell_integer(sums->n_threads);
    row[COLUMN_UNKNOWN_THREADS] = tl_cell_integer(sums->n_threads - sums->n_with_times);
    row[COLUMN_CPU] =
        partial(tl_stats_cpu_share(scope, sums->timed_by, sums->running), sums, sums->n_with_times);
    row[COLUMN_RUNNING] = partial(tl_cell_integer(sums->running), sums, sums->n_with_times);
    row[COLUMN_RUNNABLE] = partial(tl_cell_integer(sums->runnable), sums, sums->n_with_times);
    row[COLUMN_WAKEUPS] = partial(tl_cell_integer(sums->n_wakeups), sums, sums->n_with_wakeups);
    if (sums->n_wakeups > 0) {
        row[COLUMN_LATENCY_MAX] = partial(tl_cell_integer(sums->worst_latency), sums, sums->n_with_wakeups);
        tl_table_set_place(table, &row[COLUMN_LATENCY_MAX], &sums->worst_place);
    }
}

TlTable *tl_stats_by_process(const TlScope *scope, TlSched *const *sched, TlGrowth *growth,
                             TlProgress *progress, GError **error)
{
    g_autoptr(GArray) processes = g_array_new(FALSE, FALSE, sizeof(Process));
    Collector collector = {.timeline = scope->timeline, .processes = processes};
    bool done = tl_stats_sum_threads(scope, sched, growth, add_thread, &collector, progress, error);
    tl_id_map_clear(&collector.positions);
    if (!done)
        return NULL;
    TlTable *table = tl_stats_new_track_table(scope, columns, G_N_ELEMENTS(columns));
    table->leading = leading;
    for (guint i = 0; collector.tells_any && i < processes->len; i++)
        write_row(table, scope, &g_array_index(processes, Process, i));
    return table;
}
