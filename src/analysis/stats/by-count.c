/* The tables that count events: by type and by track. */
#include "analysis/stats/groups.h"
#include "analysis/stats/stats-private.h"
#include "analysis/stats/track-table.h"
#include "base/parallel.h"

#include <glib/gi18n.h>

enum {
    COLUMN_NAME,
    COLUMN_COUNT,
    COLUMN_PERCENT,
};

static const TlTableColumn type_columns[] = {
    {"name", N_("Type"), TL_CELL_TEXT, false},
    {"count", N_("Events"), TL_CELL_COUNT, false},
    {"percent", N_("Share"), TL_CELL_PERCENT, false},
};

static const TlTableColumn track_columns[] = {
    {"name", N_("Track"), TL_CELL_TEXT, false},
    {"count", N_("Events"), TL_CELL_COUNT, false},
    {"percent", N_("Share"), TL_CELL_PERCENT, false},
    {"trace", N_("Trace"), TL_CELL_ID, false},
};

static void add_shares(TlTable *table)
{
    double total = 0;
    for (size_t row = 0; row < table->rows->len; row++)
        total += (double)tl_table_row(table, row)[COLUMN_COUNT].integer;
    for (size_t row = 0; row < table->rows->len; row++) {
        TlCell *cells = table->rows->pdata[row];
        cells[COLUMN_PERCENT] = tl_cell_percent((double)cells[COLUMN_COUNT].integer, total);
    }
}

static void add_to_row(TlTable *table, TlCell *row, TlEventCount events)
{
    row[COLUMN_COUNT] = tl_cell_integer(row[COLUMN_COUNT].integer + (int64_t)events.count);
    if (tl_table_place(table, row))
        tl_place_join(&events.place, tl_table_place(table, row));
    tl_table_set_place(table, row, &events.place);
}

/* Each worker counts in a row of its own, in which each trace has a stretch. */
typedef struct {
    const TlScope *scope;
    size_t *starts;
    TlEventCount *rows[TL_MAX_WORKERS];
} Tally;

static void clear_tally(Tally *tally)
{
    g_free(tally->starts);
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++)
        g_free(tally->rows[worker]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, clear_tally)

static Tally make_tally(const TlScope *scope, bool by_type)
{
    Tally tally = {.scope = scope, .starts = g_new0(size_t, scope->timeline->n_traces + 1)};
    for (size_t i = 0; i < scope->timeline->n_traces; i++) {
        const TlAlignedTrace *aligned = &scope->timeline->traces[i];
        tally.starts[i + 1] =
            tally.starts[i] + (by_type ? aligned->trace->n_types : aligned->grouping->n_tracks);
    }
    return tally;
}

static TlEventCount *tally_counts(Tally *tally, unsigned worker, size_t trace_id)
{
    if (!tally->rows[worker])
        tally->rows[worker] = g_new0(TlEventCount, tally->starts[tally->scope->timeline->n_traces]);
    return tally->rows[worker] + tally->starts[trace_id];
}

static TlEventCount tally_sum(const Tally *tally, size_t trace_id, size_t item)
{
    TlEventCount sum = {0};
    for (size_t worker = 0; worker < TL_MAX_WORKERS; worker++) {
        if (tally->rows[worker])
            tl_event_count_add(&sum, &tally->rows[worker][tally->starts[trace_id] + item]);
    }
    return sum;
}

static void count_types(TlScopePart part, unsigned worker, void *data)
{
    Tally *tally = data;
    const TlTimeline *timeline = tally->scope->timeline;
    TlEventCount *counts = tally_counts(tally, worker, part.trace_id);
    int64_t shift = tl_aligned_shift(&timeline->traces[part.trace_id], part.track);
    for (TlEntry entry; part.count-- > 0 && tl_cursor_next(&part.cursor, &entry);) {
        TlEventCount *events = &counts[entry.type];
        int64_t time = tl_time_add(entry.time, shift);
        if (G_UNLIKELY(events->count++ == 0 || time <= events->place.begin)) {
            TlPlace place = tl_place_of_event(timeline, (TlEventRef){entry, part.trace_id, part.track});
            tl_place_join(&events->place, &place);
        }
        events->place.end = MAX(events->place.end, time);
    }
}

static TlTable *table_by_type(const TlScope *scope, const GPtrArray *counts)
{
    TlTable *table = tl_table_new(type_columns, G_N_ELEMENTS(type_columns));
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t trace_id = 0; trace_id < scope->timeline->n_traces; trace_id++) {
        const TlTrace *trace = scope->timeline->traces[trace_id].trace;
        for (size_t type = 0; type < trace->n_types; type++) {
            const char *name = trace->types[type].name;
            TlEventCount events = g_array_index((const GArray *)counts->pdata[trace_id], TlEventCount, type);
            if (events.count == 0 || trace->types[type].kind != TL_KIND_EVENT)
                continue;
            if (!g_hash_table_contains(rows, name))
                g_hash_table_insert(rows, (char *)name, tl_table_add_row(table, name));
            add_to_row(table, g_hash_table_lookup(rows, name), events);
        }
    }
    add_shares(table);
    return table;
}

static void count_track(TlScopePart part, unsigned worker, void *data)
{
    Tally *tally = data;
    TlEventCount events = tl_stats_count_events(tally->scope, part);
    tl_event_count_add(&tally_counts(tally, worker, part.trace_id)[part.track], &events);
}

static TlTable *table_by_track(const TlScope *scope, const GPtrArray *counts)
{
    TlTable *table = tl_stats_new_track_table(scope, track_columns, G_N_ELEMENTS(track_columns));
    for (size_t trace_id = 0; trace_id < scope->timeline->n_traces; trace_id++) {
        const TlGrouping *grouping = scope->timeline->traces[trace_id].grouping;
        for (size_t track = 0; track < grouping->n_tracks; track++) {
            TlEventCount events = g_array_index((const GArray *)counts->pdata[trace_id], TlEventCount, track);
            const char *name = tl_aligned_name_at(&scope->timeline->traces[trace_id], track);
            if (events.count > 0)
                add_to_row(table, tl_stats_add_track_row(table, scope, trace_id, name), events);
        }
    }
    add_shares(table);
    return table;
}

/* For each trace a GArray, with a TlEventCount for each type or track. */
static GPtrArray *count_in(const TlScope *scope, TlStretch stretch, bool by_type, TlProgress *progress,
                           GError **error)
{
    TlScope part = tl_scope_within(scope, stretch);
    g_auto(Tally) tally = make_tally(&part, by_type);
    if (!tl_scope_walk(&part, by_type ? count_types : count_track, &tally, "Counting events", progress,
                       error))
        return NULL;
    GPtrArray *counts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t trace_id = 0; trace_id < scope->timeline->n_traces; trace_id++) {
        guint length = (guint)(tally.starts[trace_id + 1] - tally.starts[trace_id]);
        GArray *items = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(TlEventCount)), length);
        for (guint item = 0; item < length; item++)
            g_array_index(items, TlEventCount, item) = tally_sum(&tally, trace_id, item);
        g_ptr_array_add(counts, items);
    }
    return counts;
}

/* `moving` is NULL if `part` is of the same snapshot. */
static void add_counts(GPtrArray *sums, const GPtrArray *part, const TlSealing *moving, bool by_type)
{
    for (guint trace_id = 0; trace_id < part->len; trace_id++) {
        const GArray *counts = part->pdata[trace_id];
        for (guint item = 0; item < counts->len; item++) {
            TlEventCount events = g_array_index(counts, TlEventCount, item);
            if (events.count == 0)
                continue;
            if (moving)
                tl_sealing_move(moving, &events.place);
            tl_event_count_add(&g_array_index((GArray *)sums->pdata[trace_id], TlEventCount,
                                              by_type ? item : events.place.track),
                               &events);
        }
    }
}

TlTable *tl_stats_by_count(const TlScope *scope, bool by_type, TlGrowth *growth, TlProgress *progress,
                           GError **error)
{
    g_auto(TlSealing) sealing;
    GPtrArray *sealed = NULL;
    if (tl_sealing_begin(&sealing, growth, "event counts", by_type, scope)) {
        tl_sealing_rest_on_events(&sealing);
        sealed = count_in(scope, sealing.newly, by_type, progress, error);
        if (!sealed)
            return NULL;
        if (sealing.earlier)
            add_counts(sealed, sealing.earlier, &sealing, by_type);
        tl_sealing_keep(&sealing, sealed, (GDestroyNotify)g_ptr_array_unref);
    }
    g_autoptr(GPtrArray) counts = count_in(scope, sealing.rest, by_type, progress, error);
    if (!counts)
        return NULL;
    if (sealed)
        add_counts(counts, sealed, NULL, by_type);
    return (by_type ? table_by_type : table_by_track)(scope, counts);
}

/* With a field to split by or to sum, each event has to be read. */
typedef struct {
    TlGroup group; /* a track's id holds its trace and its number */
    TlEventCount events;
} EventGroup;

typedef struct {
    TlGroups *groups;
    bool by_type;
} Reading;

static void merge_events(TlGroup *sum, const TlGroup *part)
{
    tl_event_count_add(&((EventGroup *)sum)->events, &((const EventGroup *)part)->events);
}

static void read_events(TlScopePart part, unsigned worker, void *data)
{
    Reading *reading = data;
    TlGroups *groups = reading->groups;
    TlGroupWorker *own = tl_groups_worker(groups, worker);
    const TlAlignedTrace *aligned = &groups->timeline->traces[part.trace_id];
    TlGroup key = {0};
    if (!reading->by_type)
        key = (TlGroup){.name = tl_aligned_name_at(aligned, part.track),
                        .id = (uint64_t)part.trace_id << 32 | part.track};
    TlGroup *group = NULL;
    TlEventRef event = {.trace_id = part.trace_id, .track = part.track};
    while (part.count-- > 0 && !groups->is_full && tl_cursor_next(&part.cursor, &event.entry)) {
        const TlEventType *type = &aligned->trace->types[event.entry.type];
        if (type->kind != TL_KIND_EVENT)
            continue;
        key.name = reading->by_type ? type->name : key.name;
        if (own->split)
            key.split = tl_datum_reader_of_event(own->split, event);
        if (own->split || !group || group->name != key.name)
            group = tl_groups_find(groups, own, &key);
        TlEventCount one = {1, tl_place_of_event(groups->timeline, event)};
        tl_event_count_add(&((EventGroup *)group)->events, &one);
        if (own->per) {
            TlDatum number = tl_datum_reader_of_event(own->per, event);
            tl_group_add_number(group, &number, 0, &one.place);
        }
    }
}

TlTable *tl_stats_of_event_fields(const TlScope *scope, bool by_type, TlBreakdown fields,
                                  TlProgress *progress, GError **error)
{
    static const TlGroupClass class = {.size = sizeof(EventGroup), .merge = merge_events};
    g_auto(TlGroups) groups = {.class = &class, .timeline = scope->timeline, .fields = fields};
    if (!tl_scope_walk(scope, read_events, &(Reading){&groups, by_type}, "Counting events", progress,
                       error) ||
        !tl_groups_merge(&groups, progress, error))
        return NULL;
    TlTable *table = by_type ? tl_table_new(type_columns, G_N_ELEMENTS(type_columns))
                             : tl_stats_new_track_table(scope, track_columns, G_N_ELEMENTS(track_columns));
    tl_groups_add_columns(&groups, table);
    for (guint i = 0; i < groups.merged->len; i++) {
        const EventGroup *each = groups.merged->pdata[i];
        TlCell *row = by_type ? tl_table_add_row(table, each->group.name)
                              : tl_stats_add_track_row(table, scope, each->group.id >> 32, each->group.name);
        add_to_row(table, row, each->events);
        tl_groups_fill_row(&groups, &each->group, table, row);
    }
    add_shares(table);
    return table;
}
