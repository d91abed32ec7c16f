/* The Trace Info page: what the open traces say about themselves, with buttons that supply missing symbols
 * and remove one of several traces. */
#include "app/pages/pages.h"
#include "app/session/live.h"
#include "app/widgets/detail-tree.h"
#include "app/widgets/widgets.h"
#include "base/text.h"
#include "scene/rows/place.h"

static void refresh(GtkWidget *tree, TlSession *session)
{
    if (tl_session_scene(session) && gtk_widget_get_mapped(tree))
        tl_detail_tree_show(TL_DETAIL_TREE(tree), tl_details_of_traces(tl_session_scene(session)));
}

static void follow_session(GtkWidget *tree, TlChange change, TlSession *session)
{
    /* A view that holds still is being read. */
    if (change & (TL_CHANGE_CONTENT | TL_CHANGE_SYMBOLS) ||
        (change & TL_CHANGE_TOTALS && tl_live_state(session) != TL_LIVE_HOLDING))
        refresh(tree, session);
}

static void visit_line(TlDetailTree *tree, GtkTreePath *path G_GNUC_UNUSED,
                       GtkTreeViewColumn *column G_GNUC_UNUSED, TlSession *session)
{
    const TlDetail *detail = tl_detail_tree_selected(tree);
    if (!detail || detail->place.kind == TL_PLACE_NONE)
        return;
    g_auto(TlEdit) edit = tl_session_edit(session);
    tl_place_visit(edit.scene, edit.scene->content->whole, &detail->place);
}

static GtkWidget *make_remove_button(const TlTrace *trace, guint number)
{
    g_autofree char *title = tl_text_printable(trace->title);
    /* Translators: a trace's number and name */
    g_autofree char *text = g_strdup_printf(_("Remove %u: %s"), number + 1, title);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "child", label, "tooltip-text",
                     _("Take this trace off the timeline. Its files and your markers stay."), NULL);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "u", number);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.remove-trace");
    gtk_widget_show_all(button);
    return button;
}

static void offer_removal(GtkWidget *bar, TlChange change, TlSession *session)
{
    if (!(change & TL_CHANGE_TRACES))
        return;
    const GPtrArray *traces = tl_session_traces(session);
    tl_widget_empty(GTK_CONTAINER(bar));
    for (guint i = 0; traces->len > 1 && i < traces->len; i++)
        gtk_container_add(GTK_CONTAINER(bar), make_remove_button(traces->pdata[i], i));
    gtk_widget_set_visible(bar, traces->len > 1);
}

static void offer_symbols(GtkWidget *bar, TlChange change, TlSession *session)
{
    if (!(change & (TL_CHANGE_TRACES | TL_CHANGE_CONTENT | TL_CHANGE_SYMBOLS)))
        return;
    const GPtrArray *traces = tl_session_traces(session);
    bool are_missing = false;
    for (guint i = 0; traces && i < traces->len; i++)
        are_missing |= tl_trace_lacks_symbols(traces->pdata[i]);
    gtk_widget_set_visible(bar, are_missing);
}

static void offer_symbols_now(GtkWidget *bar)
{
    offer_symbols(bar, TL_CHANGE_SYMBOLS, g_object_get_data(G_OBJECT(bar), "session"));
}

static void add_button(GtkWidget *bar, const char *label, const char *tooltip, const char *action)
{
    gtk_container_add(GTK_CONTAINER(bar),
                      g_object_new(GTK_TYPE_BUTTON, "label", label, "tooltip-text", tooltip, "action-name",
                                   action, "visible", TRUE, NULL));
}

/* Other pages may have found symbols missing by the time that `tree` is shown. */
static GtkWidget *make_symbols_bar(TlSession *session, GtkWidget *tree)
{
    GtkWidget *bar = g_object_new(GTK_TYPE_BOX, "spacing", 6, "margin", 4, "no-show-all", TRUE, NULL);
    gtk_container_add(GTK_CONTAINER(bar),
                      g_object_new(GTK_TYPE_LABEL, "label", _("Some symbols are missing."), "ellipsize",
                                   PANGO_ELLIPSIZE_END, "visible", TRUE, NULL));
    add_button(bar, _("Find in a Folder…"), _("Choose a folder with copies of the traced programs"),
               "win.find-symbols");
    add_button(bar, _("Download"), _("Ask the debuginfod servers in DEBUGINFOD_URLS, over the network"),
               "win.download-symbols");
    g_object_set_data(G_OBJECT(bar), "session", session);
    g_signal_connect_object(tree, "map", G_CALLBACK(offer_symbols_now), bar,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    tl_session_observe(session, (TlChangedFunc)(GCallback)offer_symbols, bar);
    return bar;
}

GtkWidget *tl_info_page_new(TlSession *session)
{
    GtkWidget *tree = GTK_WIDGET(tl_detail_tree_new(_("Trace info")));
    g_signal_connect_after(tree, "map", G_CALLBACK(refresh), session);
    g_signal_connect(tree, "row-activated", G_CALLBACK(visit_line), session);
    tl_session_observe(session, (TlChangedFunc)(GCallback)follow_session, tree);
    GtkWidget *bar = g_object_new(GTK_TYPE_BOX, "spacing", 6, "margin", 4, "no-show-all", TRUE, NULL);
    tl_session_observe(session, (TlChangedFunc)(GCallback)offer_removal, bar);
    if (tl_session_scene(session))
        offer_removal(bar, TL_CHANGE_TRACES, session);
    GtkWidget *page = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    gtk_box_pack_start(GTK_BOX(page), tl_widget_scrolled(tree), TRUE, TRUE, 0);
    gtk_container_add(GTK_CONTAINER(page), make_symbols_bar(session, tree));
    gtk_container_add(GTK_CONTAINER(page), bar);
    gtk_widget_show_all(page);
    return page;
}
