#include "scene/details.h"
#include "scene/flows.h"
#include "scene/row-kind.h"
#include "scene/wait-stacks.h"

#include <glib/gi18n.h>

GArray *tl_details_of_interval(const TlScene *scene, const TlIntervalRef *ref)
{
    g_autoptr(TlDescription) description = tl_interval_describe(scene, ref);
    GArray *details = tl_details_new();
    tl_details_add(details, 0, _("Name"), description->title);
    for (guint i = 0; i < description->names->len; i++)
        tl_details_add(details, 0, description->names->pdata[i], description->values->pdata[i]);
    return details;
}

static void add_event(GArray *details, const TlScene *scene, bool is_end, TlEventRef event)
{
    const TlEvent *decoded = tl_scene_decode(scene, event, TL_DECODE_ALL | TL_DECODE_NO_WAIT);
    tl_details_add(details, 0, is_end ? _("End") : _("Begin"), "");
    g_autoptr(GArray) payload = tl_details_of_payload(decoded);
    for (guint i = 0; i < payload->len; i++) {
        TlDetail line = g_array_index(payload, TlDetail, i);
        g_array_index(payload, TlDetail, i) = (TlDetail){0};
        line.depth++;
        line.has_event = true;
        line.is_of_end = is_end;
        line.event = event;
        g_array_append_val(details, line);
    }
}

GArray *tl_details_of_interval_events(const TlScene *scene, const TlIntervalRef *ref)
{
    GArray *details = tl_details_new();
    const TlRowClass *class = tl_row_class(ref->lane.kind);
    tl_details_add_wait_stacks(details, scene, ref);
    TlEventRef events[2];
    size_t n_events = class->events ? class->events(scene->analyses, ref, events) : 0;
    tl_details_add_span_flows(details, scene, ref);
    for (size_t i = 0; i < n_events; i++)
        add_event(details, scene, i > 0, events[i]);
    return details;
}

char *tl_detail_span_key(const TlDetail *detail)
{
    return g_strconcat(detail->is_of_end ? "end." : "", detail->key, NULL);
}
