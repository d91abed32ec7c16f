/* A counter's value over time: under its track, or above or below all tracks if it is of them all. */
#include "scene/rows/counter.h"

#include "base/text.h"
#include "scene/row-kind.h"

#include <glib/gi18n.h>
#include <math.h>

#define HEIGHT 60

static void add_plots(const TlRowBuilder *builder, bool pinned, bool reported)
{
    const TlAnalyses *analyses = builder->analyses;
    for (uint32_t i = 0; i < analyses->n_plots; i++) {
        const TlPlot *plot = &analyses->plots[i];
        if (plot->track != TL_ALL_TRACKS || plot->is_reported != reported)
            continue;
        g_autofree char *both = g_strjoin(" of ", plot->rule->field, plot->rule->type, NULL);
        TlRow row = {tl_row_builder_name(builder, plot->trace_id, "counter", both),
                     tl_row_builder_text(builder, g_strdup(plot->rule->field)), .is_pinned = pinned,
                     .lane = {TL_ROW_COUNTER, plot->trace_id, i, 0}};
        if (tl_row_builder_wants(builder, &row))
            g_array_append_val(builder->list, row);
    }
}

static void add_top(const TlRowBuilder *builder, bool pinned)
{
    add_plots(builder, pinned, false);
    if (pinned)
        add_plots(builder, true, true);
}

/* Nobody asked for these, and two for each CPU would push the threads off the screen. */
static void add_bottom(const TlRowBuilder *builder)
{
    add_plots(builder, false, true);
}

static void add_under(const TlRowBuilder *builder, const TlRow *row,
                      const TlTrackSettings *settings G_GNUC_UNUSED)
{
    for (size_t i = 0; i < builder->analyses->n_plots; i++) {
        const TlPlot *plot = &builder->analyses->plots[i];
        if (plot->trace_id == row->lane.trace_id && plot->track == row->lane.owner)
            tl_row_builder_attach(builder, *row, TL_ROW_COUNTER, i, 0,
                                  tl_row_builder_text(builder, g_strdup(plot->rule->field)));
    }
}

int tl_counter_row_height(int track_height)
{
    return MIN(3 * track_height, HEIGHT);
}

char *tl_counter_format_value(double value, bool exact)
{
    /* "32,596" is no longer than "3.26e+04". */
    if (!exact && fabs(value) >= 1000)
        value = round(value);
    if (value == floor(value) && fabs(value) < (exact ? 0x1p63 : 1e9)) {
        g_autofree char *digits = tl_units_count((uint64_t)fabs(value));
        return g_strconcat(value < 0 ? "-" : "", digits, NULL);
    }
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(g_ascii_formatd(text, sizeof text, exact ? "%.15g" : "%.4g", value));
}

bool tl_counter_find_value(const TlCounter *counter, int64_t first, int64_t last, TlInterval *found)
{
    const TlCounterPoint *best = tl_counter_at(counter, last);
    if (!best)
        return false;
    for (const TlCounterPoint *point = best; point > counter->points && point->time > first;) {
        point--;
        best = point->value > best->value ? point : best;
    }
    uint64_t position = (uint64_t)(best - counter->points);
    bool is_last = position + 1 == counter->n_points;
    *found = (TlInterval){.begin = best->time,
                          .end = is_last ? best->time : best[1].time,
                          .position = position,
                          .open = is_last};
    return true;
}

static bool find(const TlAnalyses *analyses, TlLaneId id, int64_t first, int64_t last, TlInterval *found)
{
    return id.owner < analyses->n_plots && analyses->plots[id.owner].trace_id == id.trace_id &&
           tl_counter_find_value(analyses->plots[id.owner].counter, first, last, found);
}

void tl_counter_describe_value(const TlCounter *counter, const TlScene *scene, const TlIntervalRef *ref,
                               TlDescription *description)
{
    tl_description_add(description, _("Value"),
                       tl_counter_format_value(counter->points[ref->interval.position].value, true));
    tl_description_add_time(description, scene, ref, _("Since"), ref->interval.begin);
    if (!ref->interval.open)
        tl_description_add_length(description, scene, _("Holds for"), ref->interval.begin, ref->interval.end);
}

static void describe(const TlScene *scene, const TlIntervalRef *ref, TlDescription *description)
{
    const TlPlot *plot = &scene->analyses->plots[ref->lane.owner];
    description->title = tl_text_printable(plot->rule->field);
    tl_counter_describe_value(plot->counter, scene, ref, description);
    tl_description_add(description, _("Event type"), tl_text_printable(plot->rule->type));
    tl_description_add(description, _("Least"), tl_counter_format_value(plot->counter->min, true));
    tl_description_add(description, _("Greatest"), tl_counter_format_value(plot->counter->max, true));
}

static size_t track_of(const TlAnalyses *analyses, TlLaneId id)
{
    return analyses->plots[id.owner].track;
}

static void offer(const TlAnalyses *analyses, const TlRow *row, GMenu *menu)
{
    if (analyses->plots[row->lane.owner].is_reported)
        return;
    g_autoptr(GMenuItem) entry = g_menu_item_new(_("_Remove the Counter"), NULL);
    g_menu_item_set_action_and_target_value(entry, "win.remove-counter",
                                            g_variant_new_uint32(row->lane.owner));
    g_menu_append_item(menu, entry);
}

const TlRowClass tl_counter_rows = {
    .height = tl_counter_row_height,
    .add_top = add_top,
    .add_bottom = add_bottom,
    .add_under = add_under,
    .track = track_of,
    .find = find,
    .describe = describe,
    .offer = offer,
    .hint = N_("A field plotted as a counter"),
};
