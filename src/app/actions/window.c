/* Showing and focusing the parts of the window, the dark style, help and the clipboard. */
#include "app/actions/action.h"
#include "app/desktop/settings.h"
#include "app/pages/pages.h"
#include "app/window/window-layout.h"

enum {
    PART_SIDEBAR,
    PART_PAGES,
};

static GtkWidget *part_of(const TlActionContext *context)
{
    return context->argument == PART_SIDEBAR ? GTK_WIDGET(context->window->sidebar)
                                             : GTK_WIDGET(context->window->pages);
}

static void toggle_part(const TlActionContext *context)
{
    bool shown = !gtk_widget_get_visible(part_of(context));
    tl_window_enlarge_page(context->window, false);
    gtk_widget_set_visible(part_of(context), shown);
    gtk_widget_grab_focus(context->window->canvas);
}

static GVariant *part_state(const TlActionContext *context)
{
    return g_variant_new_boolean(gtk_widget_get_visible(part_of(context)));
}

static void show_page(const TlActionContext *context)
{
    GtkNotebook *pages = context->window->pages;
    gtk_widget_show(GTK_WIDGET(pages));
    gtk_notebook_set_current_page(pages, context->argument);
    GtkWidget *page = gtk_notebook_get_nth_page(pages, gtk_notebook_get_current_page(pages));
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(context->window));
    if (!focus || !gtk_widget_is_ancestor(focus, page))
        gtk_widget_child_focus(page, GTK_DIR_TAB_FORWARD);
}

static void enlarge_profile(const TlActionContext *context)
{
    bool enlarged = !tl_window_page_is_enlarged(context->window);
    show_page(context);
    tl_window_enlarge_page(context->window, enlarged);
}

static GVariant *enlarged_state(const TlActionContext *context)
{
    return g_variant_new_boolean(tl_window_page_is_enlarged(context->window));
}

static void focus_timeline(const TlActionContext *context)
{
    tl_window_enlarge_page(context->window, false);
    gtk_widget_grab_focus(context->window->canvas);
}

static void find_tracks(const TlActionContext *context)
{
    tl_window_enlarge_page(context->window, false);
    gtk_widget_show(GTK_WIDGET(context->window->sidebar));
    gtk_widget_grab_focus(context->window->track_finder);
}

static void open_menu(const TlActionContext *context)
{
    gtk_button_clicked(GTK_BUTTON(context->window->main_menu));
}

static void open_recent(const TlActionContext *context)
{
    GtkPopover *popover = GTK_POPOVER(gtk_widget_get_parent(context->window->recent_box));
    gtk_button_clicked(GTK_BUTTON(gtk_popover_get_relative_to(popover)));
}

static GVariant *dark_state(const TlActionContext *context)
{
    gboolean dark = FALSE;
    g_object_get(gtk_widget_get_settings(GTK_WIDGET(context->window)), "gtk-application-prefer-dark-theme",
                 &dark, NULL);
    return g_variant_new_boolean(dark);
}

static void toggle_dark(const TlActionContext *context)
{
    g_autoptr(GVariant) dark = g_variant_ref_sink(dark_state(context));
    tl_settings_choose_style(context->window->settings, !g_variant_get_boolean(dark));
}

static void copy_text(const TlActionContext *context)
{
    tl_widget_copy_text(GTK_WIDGET(context->window), tl_action_text(context));
}

static bool has_details(const TlActionContext *context)
{
    return context->scene->has_selection || context->scene->has_interval;
}

static void copy_event(const TlActionContext *context)
{
    g_autofree char *text = tl_details_page_text(tl_window_page(context->window, "details"));
    tl_widget_copy_text(GTK_WIDGET(context->window), text);
    tl_session_say(context->session, TL_MESSAGE_HINT, _("Copied the details"));
}

/* Built when asked for: GtkApplication would build a gtk/help-overlay.ui with every window, before its first
 * picture. */
static void show_shortcuts(const TlActionContext *context)
{
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(TL_RESOURCE("shortcuts.ui"));
    GtkWindow *shortcuts = GTK_WINDOW(gtk_builder_get_object(builder, "shortcuts"));
    gtk_window_set_transient_for(shortcuts, GTK_WINDOW(context->window));
    gtk_widget_show_all(GTK_WIDGET(shortcuts));
}

static void show_about(const TlActionContext *context)
{
    gtk_show_about_dialog(
        GTK_WINDOW(context->window), "program-name", "Tracelane", "version", TL_VERSION, "logo-icon-name",
        TL_APPLICATION_ID, "license-type", GTK_LICENSE_MIT_X11, "comments",
        _("A timeline for perf.data, trace.dat, CTF, Chrome JSON, CPEL and VPP event logs"), NULL);
}

static void close_window(const TlActionContext *context)
{
    gtk_window_close(GTK_WINDOW(context->window));
}

const TlAction tl_window_actions[] = {
    {"show-sidebar", toggle_part, PART_SIDEBAR, .accelerators = "F9", .state = part_state},
    {"show-pages", toggle_part, PART_PAGES, .accelerators = "<Control>F9", .state = part_state},
    {"page-1", show_page, 1, .accelerators = "<Alt>1"},
    {"page-2", show_page, 2, .accelerators = "<Alt>2"},
    {"page-3", show_page, 3, .accelerators = "<Alt>3"},
    {"page-4", show_page, 4, .accelerators = "<Alt>4"},
    {"page-5", show_page, 5, .accelerators = "<Alt>5"},
    {"page-6", show_page, 6, .accelerators = "<Alt>6"},
    {"page-7", show_page, 0, .accelerators = "<Alt>7"},
    {"page-8", show_page, 7, .accelerators = "<Alt>8"},
    {"enlarge-profile", enlarge_profile, 4, .accelerators = "F11", .state = enlarged_state},
    {"focus-timeline", focus_timeline, .accelerators = "<Alt>0"},
    {"find-tracks", find_tracks, .accelerators = "<Control><Shift>f"},
    {"copy-text", copy_text, .parameter_type = "s"},
    {"copy-event", copy_event, .is_enabled = has_details},
    {"main-menu", open_menu, .accelerators = "F10", .works_without_trace = true},
    {"recent-traces", open_recent, .accelerators = "<Control><Alt>o", .works_without_trace = true},
    {"dark-style", toggle_dark, .state = dark_state, .works_without_trace = true},
    {"shortcuts", show_shortcuts, .accelerators = "F1 <Control>question", .works_without_trace = true},
    {"about", show_about, .works_without_trace = true},
    {"close", close_window, .accelerators = "<Control>w <Control>q", .works_without_trace = true},
    {0},
};
