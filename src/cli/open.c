#include "cli/open.h"

#include "base/units.h"
#include "cli/usage.h"
#include "formats/formats.h"

static void clear_layer(void *data)
{
    TlLayer *layer = data;
    tl_grouping_unref(layer->grouping);
    tl_trace_unref(layer->trace);
}

static bool add_layer(GArray *layers, const char *path, const TlOptions *options, TlProgress *progress,
                      GError **error)
{
    g_autoptr(TlTrace) trace = tl_trace_open(path, &options->load, progress, error);
    if (!trace)
        return false;
    if (!trace->timed && (options->from.given || options->to.given || options->shifts->len > 0))
        return tl_usage_error(error, "%s has no times, so --from, --to and --shift do not apply.", path);

    TlGrouping *grouping = tl_trace_group(trace, options->group_by, options->track_by, progress, error);
    if (!grouping)
        return false;
    TlLayer layer = {.trace = g_steal_pointer(&trace), .grouping = grouping, .index = grouping->index};
    g_array_append_val(layers, layer);
    return true;
}

static void apply_shifts(GArray *layers, const GArray *shifts)
{
    for (unsigned i = 0; i < shifts->len; i++) {
        const TlShiftOption *shift = &g_array_index(shifts, TlShiftOption, i);
        if (shift->layer < layers->len) {
            TlLayer *layer = &g_array_index(layers, TlLayer, shift->layer);
            layer->shift = tl_time_add(layer->shift, shift->ns);
        }
    }
}

static int64_t resolve(TlTimeOption time, const TlTimeline *timeline, int64_t fallback)
{
    if (!time.given)
        return fallback;
    return time.absolute ? time.ns : tl_time_add(timeline->begin, time.ns);
}

TlOpened *tl_open(const TlOptions *options, TlProgress *progress, GError **error)
{
    g_autoptr(GArray) layers = g_array_new(FALSE, FALSE, sizeof(TlLayer));
    g_array_set_clear_func(layers, clear_layer);
    for (unsigned i = 0; i < options->paths->len; i++) {
        if (!add_layer(layers, options->paths->pdata[i], options, progress, error))
            return NULL;
    }

    g_autoptr(TlOpened) opened = g_new(TlOpened, 1);
    TlLayer *first = &g_array_index(layers, TlLayer, 0);
    opened->alignment = tl_align_layers(first, layers->len, options->align);
    apply_shifts(layers, options->shifts);
    opened->timeline = tl_timeline_new(first, layers->len);
    opened->from = resolve(options->from, opened->timeline, INT64_MIN);
    opened->to = resolve(options->to, opened->timeline, INT64_MAX);
    if (opened->from > opened->to) {
        g_set_error(error, TL_ERROR, TL_ERROR_USAGE, "--from is later than --to.");
        return NULL;
    }
    return g_steal_pointer(&opened);
}

void tl_opened_free(TlOpened *opened)
{
    tl_timeline_unref(opened->timeline);
    g_free(opened);
}

void tl_opened_visible_range(const TlOpened *opened, int64_t *from, int64_t *to)
{
    *from = opened->from == INT64_MIN ? MIN(opened->timeline->begin, opened->to) : opened->from;
    *to = opened->to == INT64_MAX ? MAX(opened->timeline->end, *from) : opened->to;
}
