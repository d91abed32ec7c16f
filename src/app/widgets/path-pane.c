#include "app/widgets/path-pane.h"

#include "analysis/stats/path-tables.h"
#include "app/widgets/table-view.h"
#include "app/widgets/widgets.h"
#include "base/text.h"
#include "scene/path.h"

#define WIDTH 480

G_DECLARE_FINAL_TYPE(TlPathPane, tl_path_pane, TL, PATH_PANE, GtkBox)

struct _TlPathPane {
    GtkBox parent;
    TlSession *session;
    GtkLabel *heading;
    TlTableView *table;
    const TlCriticalPath *shown; /* only for comparing: the scene has none between two paths */
};

G_DEFINE_TYPE(TlPathPane, tl_path_pane, GTK_TYPE_BOX)

static void follow_session(TlPathPane *pane, TlChange change)
{
    const TlScene *scene = tl_session_scene(pane->session);
    const TlCriticalPath *path = scene ? tl_scene_path(scene) : NULL;
    /* The path of one range is the same in a later snapshot. */
    if (change & TL_CHANGE_GROWN && path && pane->shown)
        pane->shown = path;
    if (path == pane->shown && !(path && change & TL_CHANGE_CONTENT))
        return;
    pane->shown = path;
    gtk_widget_set_visible(GTK_WIDGET(pane), path != NULL);
    if (!path) {
        tl_table_view_set(pane->table, NULL, NULL);
        return;
    }
    TlTimeline *timeline = scene->content->whole;
    uint32_t trace_id = scene->view->path.trace_id;
    TlClock clock = tl_scene_clock(scene);
    g_autofree char *name =
        tl_text_printable(tl_aligned_track_name(&timeline->traces[trace_id], &path->thread->track));
    g_autofree char *length = tl_clock_format_length(&clock, scene->view->path.length, false);
    g_autofree char *heading = g_strdup_printf(_("Critical path of %s, over %s"), name, length);
    gtk_label_set_text(pane->heading, heading);
    tl_table_view_set(pane->table, tl_path_table_of_sums(path, timeline, trace_id), timeline);
}

static void tl_path_pane_class_init(TlPathPaneClass *class G_GNUC_UNUSED)
{
}

static void tl_path_pane_init(TlPathPane *pane)
{
    pane->heading = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                 "margin-start", 8, NULL);
    GtkWidget *close = tl_widget_icon_button("window-close-symbolic", _("Drop the critical path (Escape)"));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(close), "win.drop-path");
    GtkBox *line = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0));
    gtk_box_pack_start(line, GTK_WIDGET(pane->heading), TRUE, TRUE, 0);
    gtk_box_pack_start(line, close, FALSE, FALSE, 0);
    gtk_container_add(GTK_CONTAINER(pane), GTK_WIDGET(line));
}

GtkWidget *tl_path_pane_new(TlSession *session)
{
    TlPathPane *pane = g_object_new(tl_path_pane_get_type(), "orientation", GTK_ORIENTATION_VERTICAL,
                                    "width-request", WIDTH, "hexpand", FALSE, NULL);
    pane->session = session;
    pane->table = tl_table_view_new(session, _("The critical path"));
    tl_widget_finish_pane(GTK_BOX(pane), GTK_WIDGET(pane->table), "drop-path");
    tl_session_observe_late(session, (TlChangedFunc)follow_session, pane);
    return GTK_WIDGET(pane);
}
