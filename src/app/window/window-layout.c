#include "app/window/window-layout.h"

#include "scene/row-heights.h"

#define MAX_WIDTH 1560
#define MAX_HEIGHT 940
/* On a screen smaller than this, the window takes all of it. */
#define ROOMY_WIDTH 1200
#define ROOMY_HEIGHT 700
#define SIDEBAR_WIDTH 270
#define NARROW_SIDEBAR_WIDTH 236
#define MIN_PAGES_HEIGHT 190

typedef struct {
    TlWindow *window;
    int width, height; /* while not maximised */
    bool maximized;
    int pages_height;
    int usual_pages_height;
    bool pages_are_dragged; /* otherwise their height follows the trace */
    bool awaits_analyses;
    bool pages_are_placed;
    bool had_sidebar; /* before the page was enlarged */
} Layout;

static GtkPaned *paned_of(void *pane)
{
    return GTK_PANED(gtk_widget_get_parent(pane));
}

static GdkRectangle work_area(GtkWidget *widget)
{
    GdkDisplay *display = gtk_widget_get_display(widget);
    GdkMonitor *monitor = gdk_display_get_primary_monitor(display);
    GdkRectangle area = {0, 0, MAX_WIDTH, MAX_HEIGHT};
    if (monitor || (monitor = gdk_display_get_monitor(display, 0)))
        gdk_monitor_get_workarea(monitor, &area);
    return area;
}

/* The default layout takes most of the screen, since a timeline needs width. */
static void choose(Layout *layout, GdkRectangle area)
{
    bool is_small = area.width < ROOMY_WIDTH || area.height < ROOMY_HEIGHT;
    layout->width = MIN(area.width * 15 / 16, MAX_WIDTH);
    layout->height = MIN(area.height * 9 / 10, MAX_HEIGHT);
    layout->maximized = is_small;
    layout->pages_height = MAX(layout->height * 28 / 100, MIN(MIN_PAGES_HEIGHT, area.height / 3));
    layout->usual_pages_height = layout->pages_height;
    gtk_paned_set_position(paned_of(layout->window->sidebar),
                           is_small ? NARROW_SIDEBAR_WIDTH : SIDEBAR_WIDTH);
}

/* The first release chose this height, and stored it even if the user never moved the divider. */
static int former_pages_height(GdkRectangle area)
{
    return MAX(MIN(area.height * 9 / 10, MAX_HEIGHT) * 3 / 10, MIN(MIN_PAGES_HEIGHT, area.height / 3));
}

/* Limits the saved sizes to the screen, which may be smaller than it was. */
static void restore(Layout *layout, GSettings *settings, GdkRectangle area)
{
    TlWindow *window = layout->window;
    int width = 0;
    int height = 0;
    g_settings_get(settings, "window-size", "(ii)", &width, &height);
    if (width > 0 && height > 0) {
        layout->width = MIN(width, area.width);
        layout->height = MIN(height, area.height);
        layout->maximized = g_settings_get_boolean(settings, "maximized");
    }
    int sidebar_width = g_settings_get_int(settings, "sidebar-width");
    if (sidebar_width > 0)
        gtk_paned_set_position(paned_of(window->sidebar), MIN(sidebar_width, area.width / 2));
    int pages_height = g_settings_get_int(settings, "pages-height");
    layout->pages_are_dragged = pages_height > 0 && pages_height != former_pages_height(area);
    if (layout->pages_are_dragged)
        layout->pages_height = MIN(pages_height, area.height * 2 / 3);
    gtk_widget_set_visible(GTK_WIDGET(window->sidebar), g_settings_get_boolean(settings, "show-sidebar"));
    gtk_widget_set_visible(GTK_WIDGET(window->pages), g_settings_get_boolean(settings, "show-pages"));
}

bool tl_window_page_is_enlarged(TlWindow *window)
{
    return !gtk_widget_get_visible(GTK_WIDGET(window->overlay));
}

void tl_window_enlarge_page(TlWindow *window, bool enlarged)
{
    Layout *layout = g_object_get_data(G_OBJECT(window), "layout");
    if (enlarged == tl_window_page_is_enlarged(window))
        return;
    if (enlarged)
        layout->had_sidebar = gtk_widget_get_visible(GTK_WIDGET(window->sidebar));
    gtk_widget_set_visible(GTK_WIDGET(window->sidebar), !enlarged && layout->had_sidebar);
    gtk_widget_set_visible(GTK_WIDGET(window->overlay), !enlarged);
    g_signal_emit_by_name(window, "updated");
}

static void give_room_back(TlWindow *window)
{
    if (!gtk_widget_in_destruction(GTK_WIDGET(window)))
        tl_window_enlarge_page(window, false);
}

static void save(Layout *layout)
{
    TlWindow *window = layout->window;
    GSettings *settings = window->settings;
    g_settings_delay(settings);
    g_settings_set(settings, "window-size", "(ii)", layout->width, layout->height);
    g_settings_set_boolean(settings, "maximized", layout->maximized);
    g_settings_set_boolean(settings, "show-sidebar",
                           tl_window_page_is_enlarged(window)
                               ? layout->had_sidebar
                               : gtk_widget_get_visible(GTK_WIDGET(window->sidebar)));
    g_settings_set_int(settings, "sidebar-width", gtk_paned_get_position(paned_of(window->sidebar)));
    g_settings_set_boolean(settings, "show-pages", gtk_widget_get_visible(GTK_WIDGET(window->pages)));
    g_settings_set_int(settings, "pages-height", layout->pages_are_dragged ? layout->pages_height : 0);
    g_settings_apply(settings);
}

static void follow_window(Layout *layout)
{
    GtkWindow *window = GTK_WINDOW(layout->window);
    if (!gtk_widget_get_mapped(GTK_WIDGET(window)))
        return;
    GdkWindowState state = gdk_window_get_state(gtk_widget_get_window(GTK_WIDGET(window)));
    layout->maximized = state & GDK_WINDOW_STATE_MAXIMIZED;
    if (!(state & (GDK_WINDOW_STATE_MAXIMIZED | GDK_WINDOW_STATE_TILED | GDK_WINDOW_STATE_FULLSCREEN)))
        gtk_window_get_size(window, &layout->width, &layout->height);
}

static bool knows_lanes(const TlScene *scene)
{
    return scene && scene->analyses &&
           !tl_analyses_lack_stacks(scene->analyses, scene->content->whole, scene->view->profile);
}

/* The bottom pane gets the room that the lanes do not need, up to a third. */
static int pages_height_beside(const Layout *layout, const TlScene *scene)
{
    GtkWidget *pages = GTK_WIDGET(layout->window->pages);
    int room = scene->height - TL_TRACKS_TOP + gtk_widget_get_allocated_height(pages);
    int spare = MIN(room - tl_rows_wanted_room(scene->rows, scene->view, room),
                    gtk_widget_get_allocated_height(GTK_WIDGET(paned_of(pages))) / 3);
    return MAX(spare, layout->usual_pages_height);
}

/* It goes by the allocations, which lag behind a position that was just set, but agree with each other. */
static void set_pages_height(GtkPaned *paned, int height)
{
    gtk_paned_set_position(paned, gtk_widget_get_allocated_height(gtk_paned_get_child1(paned)) +
                                      gtk_widget_get_allocated_height(gtk_paned_get_child2(paned)) - height);
}

/* A paned counts from its top, so the pane at its bottom can be placed only once its height is known. */
static void follow_pages(Layout *layout, const GdkRectangle *whole, GtkPaned *paned)
{
    GtkWidget *pages = GTK_WIDGET(layout->window->pages);
    if (!gtk_widget_get_visible(pages) || whole->height <= 1 || tl_window_page_is_enlarged(layout->window))
        return;
    int height = gtk_widget_get_allocated_height(pages);
    const TlScene *scene = tl_session_scene(layout->window->session);
    if (!layout->pages_are_placed && !layout->pages_are_dragged && knows_lanes(scene) && !scene->is_in_use)
        layout->pages_height = pages_height_beside(layout, scene);
    if (layout->pages_are_placed)
        layout->pages_height = height;
    else
        set_pages_height(paned, layout->pages_height);
    layout->pages_are_placed = true;
}

/* The position also changes with the window's size, but then no event is meant for the divider. */
static void notice_drag(Layout *layout, GParamSpec *property G_GNUC_UNUSED, GtkWidget *paned)
{
    GdkEvent *event = gtk_get_current_event();
    if (!event)
        return;
    layout->pages_are_dragged |= gtk_get_event_widget(event) == paned || gtk_widget_has_focus(paned);
    gdk_event_free(event);
}

/* Moves the divider once the lanes of a trace are known. */
static void share_room(TlWindow *window, TlChange change)
{
    Layout *layout = g_object_get_data(G_OBJECT(window), "layout");
    const TlScene *scene = tl_session_scene(window->session);
    if (!scene)
        return;
    layout->awaits_analyses |= change & (TL_CHANGE_TRACES | TL_CHANGE_CONTENT) && !scene->analyses;
    if (!layout->awaits_analyses || !knows_lanes(scene))
        return;
    layout->awaits_analyses = false;
    GtkWidget *pages = GTK_WIDGET(window->pages);
    if (layout->pages_are_dragged || scene->is_in_use || !layout->pages_are_placed ||
        tl_window_page_is_enlarged(window) || !gtk_widget_get_visible(pages))
        return;
    set_pages_height(paned_of(pages), pages_height_beside(layout, scene));
}

void tl_window_remember_layout(TlWindow *window)
{
    Layout *layout = g_new0(Layout, 1);
    g_object_set_data_full(G_OBJECT(window), "layout", layout, g_free);
    layout->window = window;
    GdkRectangle area = work_area(GTK_WIDGET(window));
    choose(layout, area);
    if (window->settings) {
        restore(layout, window->settings, area);
        g_signal_connect_swapped(window, "hide", G_CALLBACK(save), layout);
    }
    gtk_window_set_default_size(GTK_WINDOW(window), layout->width, layout->height);
    if (layout->maximized)
        gtk_window_maximize(GTK_WINDOW(window));
    g_signal_connect_swapped(window, "size-allocate", G_CALLBACK(follow_window), layout);
    g_signal_connect_swapped(window, "notify::is-maximized", G_CALLBACK(follow_window), layout);
    g_signal_connect_swapped(paned_of(window->pages), "size-allocate", G_CALLBACK(follow_pages), layout);
    g_signal_connect_swapped(paned_of(window->pages), "notify::position", G_CALLBACK(notice_drag), layout);
    g_signal_connect_swapped(window->pages, "switch-page", G_CALLBACK(give_room_back), window);
    tl_session_observe(window->session, (TlChangedFunc)share_room, window);
}
