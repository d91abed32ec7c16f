#include "app/canvas/lane-menus.h"

#include "base/text.h"
#include "scene/details.h"
#include "scene/row-kind.h"
#include "scene/span-flows.h"

#define MAX_OFFERED_FIELDS 8

static GMenu *add_section(GMenu *menu)
{
    g_autoptr(GMenu) section = g_menu_new();
    g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
    return section;
}

static void add_item(GMenu *menu, const char *label, const char *action, GVariant *target)
{
    g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
    g_menu_item_set_action_and_target_value(item, action, target);
    g_menu_append_item(menu, item);
}

/* Each integer's value is in decimal, so that equal ones look equal. */
static GArray *fields_of(const TlScene *scene, TlEventRef ref)
{
    const TlEvent *event = tl_scene_decode(scene, ref, TL_DECODE_FIELDS | TL_DECODE_NO_WAIT);
    GArray *fields = tl_details_of_payload(event);
    for (guint i = 0; i < fields->len; i++) {
        TlDetail *field = &g_array_index(fields, TlDetail, i);
        TlValue value;
        if (field->key && tl_event_get(event, field->key, &value) &&
            (value.kind == TL_VALUE_INT || value.kind == TL_VALUE_UINT)) {
            g_free(field->value);
            field->value = g_strdup_printf("%" G_GUINT64_FORMAT, value.uint);
        }
    }
    return fields;
}

typedef struct {
    const TlDetail *begin, *end;
} EqualFields;

/* Fields of one name come first. Then long values, which are less often equal by chance. */
static int compare_likeliest_first(const void *left_data, const void *right_data)
{
    const EqualFields *left = left_data;
    const EqualFields *right = right_data;
    bool left_alike = g_str_equal(left->begin->key, left->end->key);
    bool right_alike = g_str_equal(right->begin->key, right->end->key);
    if (left_alike || right_alike)
        return right_alike - left_alike;
    return (int)strlen(right->end->value) - (int)strlen(left->end->value);
}

static GArray *find_equal_fields(const GArray *before, const GArray *after)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(EqualFields));
    for (guint i = 0; i < after->len; i++) {
        const TlDetail *end = &g_array_index(after, TlDetail, i);
        for (guint j = 0; end->filter && end->key && j < before->len; j++) {
            const TlDetail *begin = &g_array_index(before, TlDetail, j);
            if (begin->filter && begin->key && g_str_equal(begin->value, end->value))
                g_array_append_vals(pairs, &(EqualFields){begin, end}, 1);
        }
    }
    g_array_sort(pairs, compare_likeliest_first);
    return pairs;
}

static char *name_for_menu(const TlDetail *field)
{
    GString *name = g_string_new(NULL);
    tl_text_append_printable(name, field->name, strlen(field->name));
    g_string_replace(name, "_", "__", 0);
    return g_string_free(name, FALSE);
}

static void add_equal_fields(GMenu *menu, const EqualFields *pair)
{
    bool alike = g_str_equal(pair->begin->key, pair->end->key);
    g_autofree char *begin = name_for_menu(pair->begin);
    g_autofree char *end = name_for_menu(pair->end);
    g_autofree char *label =
        alike ? g_strdup_printf(_("End the Span Here, With the Same %s"), end)
              : g_strdup_printf(_("End the Span Here, Where %s Is the Begin’s %s"), end, begin);
    g_autofree char *key =
        alike ? g_strdup(pair->end->key) : g_strjoin("=", pair->begin->key, pair->end->key, NULL);
    add_item(menu, label, "win.end-span", g_variant_new_take_string(g_utf8_make_valid(key, -1)));
}

/* Offers only the rules that would pair `begin` with the selected event. Returns why there is none, or NULL.
 */
static const char *add_endings(GMenu *menu, const TlScene *scene, TlEventRef begin)
{
    if (begin.trace_id != scene->selection.trace_id)
        return _("Cannot End the Span: It Begins in Another Trace");
    if (!tl_entry_is_before(begin.entry, scene->selection.entry))
        return _("Cannot End the Span: This Event Is Not After Its Begin");
    if (begin.track == scene->selection.track)
        add_item(menu, _("En_d the Span Here"), "win.end-span", g_variant_new_string(""));
    g_autoptr(GArray) before = fields_of(scene, begin);
    g_autoptr(GArray) after = fields_of(scene, scene->selection);
    g_autoptr(GArray) pairs = find_equal_fields(before, after);
    for (guint i = 0; i < MIN(pairs->len, MAX_OFFERED_FIELDS); i++)
        add_equal_fields(menu, &g_array_index(pairs, EqualFields, i));
    return g_menu_model_get_n_items(G_MENU_MODEL(menu)) > 0
               ? NULL
               : _("Cannot End the Span: Another Track, and No Fields With Equal Values");
}

void tl_lane_menus_add_for_event(GMenu *menu, const TlSession *session)
{
    const TlScene *scene = tl_session_scene(session);
    if (tl_scene_has_flows(scene))
        g_menu_append_section(menu, NULL, tl_widget_menu("flow-menu"));
    GMenu *section = add_section(menu);
    TlEventRef begin;
    const TlEventId *picked = tl_session_picked(session, TL_PICK_SPAN_BEGIN);
    const char *obstacle = picked && tl_content_find(scene->content, *picked, &begin)
                               ? add_endings(section, scene, begin)
                               : NULL;
    if (obstacle)
        g_menu_append(section, obstacle, "win.none");
    g_menu_append(section, _("Be_gin a Span Here"), "win.begin-span");
}

void tl_lane_menus_add_for_interval(GMenu *menu, const TlScene *scene)
{
    g_menu_append_section(menu, NULL, tl_widget_menu("interval-menu"));
    if (tl_row_class(scene->selected_interval.lane.kind)->thread)
        g_menu_append_section(menu, NULL, tl_widget_menu("slice-menu"));
    else if (tl_scene_has_flows(scene))
        g_menu_append_section(menu, NULL, tl_widget_menu("flow-menu"));
}

void tl_lane_menus_add_for_row(GMenu *menu, const TlScene *scene, const TlRow *row)
{
    GMenu *section = add_section(menu);
    if (row->n_tracks == 0)
        add_item(section, row->is_pinned ? _("Un_pin") : _("_Pin to the Top"), "win.pin-lanes",
                 g_variant_new_string(row->name));
    const TlRowClass *class = tl_row_class(row->lane.kind);
    if (class->offer)
        class->offer(scene->analyses, row, section);
}
