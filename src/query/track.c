#include "query/track.h"

#include "base/error.h"
#include "query/shape.h"

#include <glib/gi18n.h>

#define MOST_ROWS 1000000
#define MOST_SECONDS 30
#define MOST_NAME_BYTES 200

typedef struct {
    TlQueryTrack *track;
    TlResultShape shape;
    int64_t shift;
    GArray *intervals, *points;
    GHashTable *labels; /* by name, plus one */
    size_t n_unfit;
} Gathering;

char *tl_query_title(const char *sql)
{
    sql += strspn(sql, " \t\r\n");
    if (!g_str_has_prefix(sql, "--"))
        return NULL;
    g_autofree char *line = g_strndup(sql + 2, MIN(strcspn(sql + 2, "\n"), MOST_NAME_BYTES));
    return *g_strstrip(line) ? g_steal_pointer(&line) : NULL;
}

TlQueryTrack *tl_query_track_of_note(const char *sql, const char *note)
{
    char *title = tl_query_title(sql);
    TlQueryTrack *track = tl_query_track_new(sql, title ? title : g_strdup(_("Query")));
    track->note = g_strdup(note);
    return track;
}

static uint32_t label_of(const Gathering *gathering, const TlValue *row)
{
    GPtrArray *names = gathering->track->names;
    g_autofree char *name = tl_result_text(row, gathering->shape.name, MOST_NAME_BYTES);
    if (!name)
        name = g_strdup(gathering->track->title);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(gathering->labels, name));
    if (known)
        return known - 1;
    g_hash_table_insert(gathering->labels, name, GUINT_TO_POINTER(names->len + 1));
    g_ptr_array_add(names, g_steal_pointer(&name));
    return names->len - 1;
}

static bool take_row(const TlValue *row, void *data, GError **error G_GNUC_UNUSED)
{
    Gathering *gathering = data;
    const TlResultShape *shape = &gathering->shape;
    int64_t time = 0;
    int64_t duration = 0;
    double value = 0;
    bool has_time = tl_result_integer(row, shape->ts, &time);
    time = tl_time_subtract(time, gathering->shift);
    if (has_time && shape->value >= 0 && tl_counter_value_of(&row[shape->value], &value)) {
        TlCounterPoint point = {time, value};
        g_array_append_val(gathering->points, point);
    } else if (has_time && shape->value < 0 && tl_result_integer(row, shape->duration, &duration) &&
               duration >= 0) {
        TlInterval interval = {time, tl_time_add(time, duration), .label = label_of(gathering, row)};
        g_array_append_val(gathering->intervals, interval);
    } else {
        gathering->n_unfit++;
    }
    return true;
}

static int compare_points(const void *left_item, const void *right_item)
{
    const TlCounterPoint *left = left_item;
    const TlCounterPoint *right = right_item;
    return (left->time > right->time) - (left->time < right->time);
}

/* Of two that begin together, the longer lies above. */
static int compare_intervals(const void *left_item, const void *right_item)
{
    const TlInterval *left = left_item;
    const TlInterval *right = right_item;
    if (left->begin != right->begin)
        return left->begin > right->begin ? 1 : -1;
    return (left->end < right->end) - (left->end > right->end);
}

/* Returns the note, or NULL. */
static char *build(const Gathering *gathering)
{
    TlQueryTrack *track = gathering->track;
    GArray *points = gathering->points;
    GArray *intervals = gathering->intervals;
    g_array_sort(points, compare_points);
    g_array_sort(intervals, compare_intervals);
    if (points->len > 0)
        track->counter =
            tl_counter_from_points(TL_NO_PAST, (TlCounterPoint *)points->data, points->len, TL_IN_MEMORY);
    if (points->len > 0 && !track->counter)
        return g_strdup(_("There is not enough memory for this track."));
    size_t n_crowded = tl_query_track_fill_lanes(track, (TlInterval *)intervals->data, intervals->len);
    size_t n_left_out = n_crowded + gathering->n_unfit;
    if (n_left_out == 0)
        return points->len + intervals->len == 0 ? g_strdup(_("The query gives no rows.")) : NULL;
    g_autofree char *count = tl_units_count(n_left_out);
    const char *reason = n_crowded > 0                 ? _("too many overlap")
                         : gathering->shape.value >= 0 ? _("ts or the value is not a number")
                                                       : _("ts or the duration is unknown or negative");
    return g_strdup_printf(ngettext("%s row is not drawn: %s.", "%s rows are not drawn: %s.", n_left_out),
                           count, reason);
}

static char *fill(TlQueryTrack *track, const TlQuerySource *source, TlProgress *progress)
{
    g_autoptr(GError) error = NULL;
    TlTextRange mistake;
    g_autoptr(TlQuery) query = tl_query_new(source, track->sql, &mistake, &error);
    if (!query)
        return g_strdup_printf(_("The query failed: %s"), error->message);
    g_autoptr(GArray) intervals = g_array_new(FALSE, FALSE, sizeof(TlInterval));
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(TlCounterPoint));
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    Gathering gathering = {
        track, tl_result_shape(query), source->timeline->traces[0].shift, intervals, points, labels, 0};
    if (!tl_result_can_be_track(&gathering.shape))
        return g_strdup(_("A track needs the columns ts and duration, or ts and value."));
    tl_query_limit_time(query, MOST_SECONDS);
    if (!tl_query_run(query, MOST_ROWS, take_row, &gathering, progress, &error))
        return g_strdup_printf(_("The query failed: %s"), error->message);
    if (tl_query_has_more(query))
        return g_strdup(_("The query gives more than a million rows, which is too many for a track."));
    return build(&gathering);
}

TlQueryTrack *tl_query_track_run(const TlQuerySource *source, const char *sql, TlProgress *progress)
{
    TlQueryTrack *track = tl_query_track_of_note(sql, NULL);
    track->note = fill(track, source, progress);
    return track;
}
