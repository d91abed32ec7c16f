#include "app/widgets/hop-pane.h"

#include "analysis/stats/hop-table.h"
#include "app/session/live.h"
#include "app/widgets/table-view.h"
#include "app/widgets/widgets.h"
#include "scene/describe.h"
#include "scene/rows/place.h"
#include "scene/trail.h"

#define WIDTH 540

G_DECLARE_FINAL_TYPE(TlHopPane, tl_hop_pane, TL, HOP_PANE, GtkBox)

struct _TlHopPane {
    GtkBox parent;
    TlSession *session;
    GtkLabel *heading;
    GtkWidget *longest;
    TlTableView *table;
    const TlTrail *shown; /* only for comparing: the scene has none between two trails */
    TlTask *listing;
};

G_DEFINE_TYPE(TlHopPane, tl_hop_pane, GTK_TYPE_BOX)

typedef struct {
    TlTrail *trail;
    TlTable *table;
} Listing;

static void *run_listing(void *input, TlProgress *progress G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    Listing *listing = input;
    listing->table = tl_hop_table_new(listing->trail);
    return listing;
}

static void finish_listing(void *owner, void *result, const GError *error G_GNUC_UNUSED)
{
    Listing *listing = result;
    tl_table_view_set(TL_HOP_PANE(owner)->table, g_steal_pointer(&listing->table), listing->trail->events);
}

static void free_listing(void *input)
{
    Listing *listing = input;
    tl_trail_unref(listing->trail);
    g_clear_pointer(&listing->table, tl_table_free);
    g_free(listing);
}

static void show_heading(TlHopPane *pane, const TlScene *scene, const TlTrail *trail)
{
    g_autofree char *title = tl_followed_title(&scene->view->followed);
    g_autofree char *count = tl_describe_count(trail ? trail->n_events : 0, "%s event", "%s events");
    g_autofree char *listed = tl_describe_count(TL_MAX_HOP_ROWS, "%s event", "%s events");
    g_autofree char *heading = !trail ? g_strdup_printf(_("Looking for %s…"), title)
                               : trail->n_events > TL_MAX_HOP_ROWS
                                   ? g_strdup_printf(_("%s: the first %s of %s"), title, listed, count)
                                   : g_strdup_printf(_("%s: %s"), title, count);
    gtk_label_set_text(pane->heading, heading);
    gtk_widget_set_tooltip_text(GTK_WIDGET(pane->heading), heading);
    gtk_widget_set_visible(pane->longest, trail && trail->n_hops > 0);
    TlClock clock = tl_scene_clock(scene);
    g_autofree char *delay = tl_clock_format_length(&clock, trail ? trail->longest.delay : 0, false);
    g_autofree char *label = g_strdup_printf(_("Longest: %s"), delay);
    gtk_button_set_label(GTK_BUTTON(pane->longest), label);
}

static void follow_session(TlHopPane *pane, TlChange change)
{
    static const TlTaskClass task_class = {run_listing, finish_listing, free_listing, NULL};
    bool catches_up =
        change & TL_CHANGE_TOTALS && !pane->listing && tl_live_state(pane->session) != TL_LIVE_HOLDING;
    if (!(change & (TL_CHANGE_LOOK | TL_CHANGE_CONTENT)) && !catches_up)
        return;
    const TlScene *scene = tl_session_scene(pane->session);
    const TlTrail *trail = scene ? tl_scene_trail(scene) : NULL;
    bool follows = scene && scene->view->followed.key;
    gtk_widget_set_visible(GTK_WIDGET(pane), follows);
    if (follows)
        show_heading(pane, scene, trail);
    if (trail == pane->shown && !catches_up)
        return;
    pane->shown = trail;
    tl_task_cancel(&pane->listing);
    if (!catches_up)
        tl_table_view_set(pane->table, NULL, NULL);
    if (trail) {
        Listing listing = {tl_trail_ref(scene->trail), NULL};
        tl_task_start(&pane->listing, &task_class, g_memdup2(&listing, sizeof listing), pane);
    }
}

static void visit_longest(TlHopPane *pane)
{
    g_auto(TlEdit) edit = tl_session_edit(pane->session);
    const TlTrail *trail = edit.scene ? tl_scene_trail(edit.scene) : NULL;
    if (!trail)
        return;
    TlPlace place = tl_place_of_hop(trail, &trail->longest);
    tl_place_visit(edit.scene, trail->events, &place);
    tl_table_view_select_outstanding(pane->table);
}

static void destroy(GtkWidget *widget)
{
    tl_task_cancel(&TL_HOP_PANE(widget)->listing);
    GTK_WIDGET_CLASS(tl_hop_pane_parent_class)->destroy(widget);
}

static void tl_hop_pane_class_init(TlHopPaneClass *class)
{
    GTK_WIDGET_CLASS(class)->destroy = destroy;
}

static void tl_hop_pane_init(TlHopPane *pane)
{
    pane->heading = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                 "margin-start", 8, NULL);
    GtkWidget *anywhere = g_object_new(GTK_TYPE_CHECK_BUTTON, "label", _("Any field"), "tooltip-text",
                                       _("Also follow the value in fields of other names"), "action-name",
                                       "win.follow-in-any-field", NULL);
    pane->longest = g_object_new(GTK_TYPE_BUTTON, "relief", GTK_RELIEF_NONE, "tooltip-text",
                                 _("Go to the hop with the longest delay"), NULL);
    g_signal_connect_swapped(pane->longest, "clicked", G_CALLBACK(visit_longest), pane);
    GtkWidget *close = tl_widget_icon_button("window-close-symbolic", _("Stop following (Escape)"));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(close), "win.stop-following");
    GtkBox *line = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0));
    gtk_box_pack_start(line, GTK_WIDGET(pane->heading), TRUE, TRUE, 0);
    gtk_box_pack_start(line, anywhere, FALSE, FALSE, 0);
    gtk_box_pack_start(line, pane->longest, FALSE, FALSE, 0);
    gtk_box_pack_start(line, close, FALSE, FALSE, 0);
    gtk_container_add(GTK_CONTAINER(pane), GTK_WIDGET(line));
}

GtkWidget *tl_hop_pane_new(TlSession *session)
{
    TlHopPane *pane = g_object_new(tl_hop_pane_get_type(), "orientation", GTK_ORIENTATION_VERTICAL,
                                   "width-request", WIDTH, "hexpand", FALSE, NULL);
    pane->session = session;
    pane->table = tl_table_view_new(session, _("The hops of the followed value"));
    tl_widget_finish_pane(GTK_BOX(pane), GTK_WIDGET(pane->table), "stop-following");
    tl_session_observe_late(session, (TlChangedFunc)follow_session, pane);
    return GTK_WIDGET(pane);
}
