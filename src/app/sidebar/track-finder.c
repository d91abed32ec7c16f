/* The top of the side bar: finding tracks by name, and the menu that arranges them. */
#include "app/sidebar/sidebar.h"
#include "app/widgets/menu-button.h"
#include "scene/arrange.h"

G_DECLARE_FINAL_TYPE(TlTrackFinder, tl_track_finder, TL, TRACK_FINDER, GtkBox)

struct _TlTrackFinder {
    GtkBox parent;
    TlSession *session;
    GtkEntry *search;
    GtkLabel *title;
    GtkWidget *show_all;
};

G_DEFINE_TYPE(TlTrackFinder, tl_track_finder, GTK_TYPE_BOX)

static const char *wanted_text(const TlScene *scene)
{
    return scene->view->track_search ? scene->view->track_search : "";
}

static void search_changed(TlTrackFinder *finder)
{
    g_auto(TlEdit) edit = tl_session_edit(finder->session);
    TlScene *scene = edit.scene;
    if (!scene || g_str_equal(gtk_entry_get_text(finder->search), wanted_text(scene)))
        return;
    tl_view_set_text(&scene->view->track_search, gtk_entry_get_text(finder->search));
    scene->view->scroll = 0;
    tl_scene_arrange(scene);
}

/* Enter selects what was found, so that the commands on tracks act on it. */
static void select_found(TlTrackFinder *finder)
{
    search_changed(finder);
    g_auto(TlEdit) edit = tl_session_edit(finder->session);
    TlScene *scene = edit.scene;
    tl_arrange_select_none(scene);
    for (size_t i = scene->rows->n_pinned; scene->view->track_search && i < scene->rows->n_rows; i++) {
        const TlRow *row = &scene->rows->rows[i];
        if (row->has_events)
            tl_view_edit_track(scene->view, row->name)->selected = true;
    }
    tl_widget_activate(GTK_WIDGET(finder), "focus-timeline", NULL);
}

static void stop_search(TlTrackFinder *finder)
{
    gtk_entry_set_text(finder->search, "");
    tl_widget_activate(GTK_WIDGET(finder), "focus-timeline", NULL);
}

static void follow_session(TlTrackFinder *finder, TlChange change)
{
    const TlScene *scene = tl_session_scene(finder->session);
    if (!scene || !(change & (TL_CHANGE_ROWS | TL_CHANGE_CONTENT)))
        return;
    if (change & TL_CHANGE_LOOK)
        gtk_entry_set_text(finder->search, wanted_text(scene));
    size_t hidden = scene->rows->n_hidden;
    g_autofree char *title = hidden ? g_strdup_printf(_("Tracks, %zu hidden"), hidden)
                                    : g_strdup(scene->view->hide_idle ? _("Active tracks") : _("Tracks"));
    if (!g_str_equal(title, gtk_label_get_text(finder->title)))
        gtk_label_set_text(finder->title, title);
    gtk_widget_set_visible(finder->show_all, hidden > 0 || scene->view->hide_idle);
}

static void grab_focus(GtkWidget *widget)
{
    gtk_widget_grab_focus(GTK_WIDGET(TL_TRACK_FINDER(widget)->search));
}

static void tl_track_finder_class_init(TlTrackFinderClass *class)
{
    GTK_WIDGET_CLASS(class)->grab_focus = grab_focus;
}

static void tl_track_finder_init(TlTrackFinder *finder)
{
    gtk_orientable_set_orientation(GTK_ORIENTABLE(finder), GTK_ORIENTATION_VERTICAL);
    GtkWidget *heading = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    tl_widget_add_class(heading, "side-title");
    finder->title =
        g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    finder->show_all =
        g_object_new(GTK_TYPE_BUTTON, "label", _("All"), "relief", GTK_RELIEF_NONE, "focus-on-click", FALSE,
                     "tooltip-text", _("Show the hidden tracks"), "action-name", "win.show-all-tracks", NULL);
    GtkWidget *menu = g_object_new(TL_TYPE_MENU_BUTTON, "relief", GTK_RELIEF_NONE, "focus-on-click", FALSE,
                                   "tooltip-text", _("Arrange the tracks"), NULL);
    gtk_button_set_image(GTK_BUTTON(menu),
                         gtk_image_new_from_icon_name("view-more-symbolic", GTK_ICON_SIZE_BUTTON));
    tl_widget_set_name_for_reader(menu, _("Arrange the tracks"));
    tl_menu_button_set_menu(TL_MENU_BUTTON(menu), "tracks-menu");
    gtk_container_add(GTK_CONTAINER(heading), GTK_WIDGET(finder->title));
    gtk_container_add(GTK_CONTAINER(heading), finder->show_all);
    gtk_container_add(GTK_CONTAINER(heading), menu);

    finder->search =
        g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _("Find tracks"), "width-chars", 8, NULL);
    tl_widget_set_name_for_reader(GTK_WIDGET(finder->search), _("Find tracks"));
    g_signal_connect_swapped(finder->search, "search-changed", G_CALLBACK(search_changed), finder);
    g_signal_connect_swapped(finder->search, "activate", G_CALLBACK(select_found), finder);
    g_signal_connect_swapped(finder->search, "stop-search", G_CALLBACK(stop_search), finder);
    gtk_container_add(GTK_CONTAINER(finder), heading);
    gtk_container_add(GTK_CONTAINER(finder), GTK_WIDGET(finder->search));
    gtk_widget_show_all(GTK_WIDGET(finder));
}

GtkWidget *tl_track_finder_new(TlSession *session)
{
    TlTrackFinder *finder = g_object_new(tl_track_finder_get_type(), NULL);
    finder->session = session;
    tl_session_observe(session, (TlChangedFunc)follow_session, finder);
    return GTK_WIDGET(finder);
}
