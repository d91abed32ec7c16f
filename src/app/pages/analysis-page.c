#include "app/pages/analysis-page.h"

#include "app/session/live.h"
#include "base/text.h"

/* Dragging changes the range with every frame, so the page waits this long before it computes. */
#define REFRESH_DELAY_MS 60
/* The spinner waits this long, so that quick work replaces the old result without a flicker. */
#define BUSY_DELAY_MS 250
/* While a trace grows, a page rests so many times as long as it has worked. One long turn does not count,
 * since reading symbols is not repeated. */
#define REST_PER_WORK 4
#define LEAST_TITLE_WIDTH 80

G_DEFINE_ABSTRACT_TYPE(TlAnalysisPage, tl_analysis_page, GTK_TYPE_BOX)

static TlAnalysisPageClass *class_of(TlAnalysisPage *page)
{
    return (TlAnalysisPageClass *)G_OBJECT_GET_CLASS(page);
}

static const GtkWidget *focus_of_window(TlAnalysisPage *page)
{
    return gtk_window_get_focus(GTK_WINDOW(gtk_widget_get_toplevel(GTK_WIDGET(page))));
}

/* A message cannot have the focus, so the bar holds it meanwhile, and the page's keys go on working. */
static void put_message(TlAnalysisPage *page, const char *message)
{
    if (message && *message && gtk_container_get_focus_child(GTK_CONTAINER(page->stack)) &&
        gtk_widget_child_focus(GTK_WIDGET(page->bar), GTK_DIR_TAB_FORWARD))
        page->stand_in = focus_of_window(page);
    g_autofree char *text = tl_text_printable(message ? message : "");
    gtk_label_set_text(GTK_LABEL(page->message), text);
    gtk_stack_set_visible_child_name(GTK_STACK(page->stack), message ? "message" : "body");
}

static void stop_work(TlAnalysisPage *page)
{
    if (page->task)
        g_clear_pointer(&page->scene_scope, tl_scene_scope_unref);
    tl_task_cancel(&page->task);
    g_clear_handle_id(&page->busy_timer, g_source_remove);
    gtk_spinner_stop(GTK_SPINNER(page->spinner));
}

void tl_analysis_page_show(TlAnalysisPage *page, const char *message)
{
    int64_t now = g_get_monotonic_time();
    int64_t work = now - page->computing_since;
    page->rests_until = now + REST_PER_WORK * MIN(work, page->last_work);
    page->last_work = work;
    stop_work(page);
    put_message(page, message);
    if (message)
        return;
    if (page->stand_in && page->stand_in == focus_of_window(page))
        gtk_widget_child_focus(page->stack, GTK_DIR_TAB_FORWARD);
    page->stand_in = NULL;
}

static gboolean show_progress(void *data)
{
    TlAnalysisPage *page = data;
    const TlProgress *progress = tl_task_progress(page->task);
    const char *phase = progress->phase;
    double fraction = tl_progress_fraction(progress);
    g_autofree char *text = phase && fraction >= 0
                                ? g_strdup_printf("%s… %d%%", _(phase), (int)(100 * fraction))
                                : g_strdup_printf("%s…", phase ? _(phase) : _("Working"));
    put_message(page, text);
    gtk_spinner_start(GTK_SPINNER(page->spinner));
    return G_SOURCE_CONTINUE;
}

static void refresh(TlAnalysisPage *page)
{
    const TlScene *scene = tl_session_scene(page->session);
    g_clear_handle_id(&page->refresh_timer, g_source_remove);
    if (!scene || scene->content->matches_are_partial || !gtk_widget_get_mapped(GTK_WIDGET(page)))
        return;
    bool is_unasked = class_of(page)->is_unasked;
    if (is_unasked && (!scene->analyses || tl_content_share(scene->content) < 1)) {
        put_message(page, _("Waiting for the trace to be analysed…"));
        return;
    }
    bool has_selection = !class_of(page)->ignores_selection && tl_scene_scope_has_selection(scene);
    gtk_widget_set_visible(page->only_selection, has_selection);
    g_autoptr(TlSceneScope) scene_scope = tl_scene_scope_new(
        scene, has_selection && gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(page->only_selection)));
    gtk_widget_set_visible(page->strip, !is_unasked || has_selection || scene_scope->is_narrowed);
    bool asks_the_same = page->scene_scope && page->has_only_grown &&
                         tl_scene_scope_asks_alike(scene_scope, page->scene_scope);
    bool catches_up = page->catches_up;
    page->catches_up = false;
    if (page->scene_scope &&
        (tl_scene_scope_equal(scene_scope, page->scene_scope) || (asks_the_same && !catches_up)))
        return;
    page->has_only_grown = true;
    page->computing_since = g_get_monotonic_time();
    gtk_label_set_text(GTK_LABEL(page->title), class_of(page)->ignores_selection && !scene_scope->is_narrowed
                                                   ? ""
                                                   : scene_scope->title);
    g_clear_pointer(&page->scene_scope, tl_scene_scope_unref);
    page->scene_scope = g_steal_pointer(&scene_scope);
    if (!page->memory)
        page->memory = tl_scope_memory_new();
    class_of(page)->compute(page);
    if (page->task && !page->busy_timer && !asks_the_same)
        page->busy_timer = g_timeout_add(BUSY_DELAY_MS, show_progress, page);
}

void tl_analysis_page_redo(TlAnalysisPage *page)
{
    stop_work(page);
    g_clear_pointer(&page->scene_scope, tl_scene_scope_unref);
    refresh(page);
}

static gboolean refresh_now(void *data)
{
    TlAnalysisPage *page = data;
    page->refresh_timer = 0;
    refresh(page);
    return G_SOURCE_REMOVE;
}

void tl_analysis_page_redo_soon(TlAnalysisPage *page)
{
    stop_work(page);
    g_clear_pointer(&page->scene_scope, tl_scene_scope_unref);
    if (!page->refresh_timer)
        page->refresh_timer = g_timeout_add(REFRESH_DELAY_MS, refresh_now, page);
}

static void forget_all(TlAnalysisPage *page)
{
    stop_work(page);
    g_clear_handle_id(&page->refresh_timer, g_source_remove);
    g_clear_pointer(&page->scene_scope, tl_scene_scope_unref);
    g_clear_pointer(&page->memory, tl_scope_memory_unref);
    class_of(page)->forget(page);
    put_message(page, "");
}

/* Results that changed under the user's hands could not be read, so they wait while the view holds still. */
static bool is_due_to_catch_up(TlAnalysisPage *page, TlChange change)
{
    TlLiveState state = tl_live_state(page->session);
    bool is_rested = !page->task && g_get_monotonic_time() >= page->rests_until;
    page->catches_up |=
        change & TL_CHANGE_TOTALS && (state == TL_LIVE_ENDED || (state == TL_LIVE_KEEPING_UP && is_rested));
    return page->catches_up || !page->scene_scope;
}

static void follow_session(void *observer, TlChange change)
{
    TlAnalysisPage *page = observer;
    if (!page->session)
        return;
    if (change & TL_CHANGE_TRACES)
        forget_all(page);
    if (change & TL_CHANGE_CONTENT)
        page->has_only_grown = false;
    if (change & TL_CHANGE_GROWN && !is_due_to_catch_up(page, change))
        return;
    if (!(change & ~TL_CHANGE_VIEWPORT) || page->refresh_timer || !gtk_widget_get_mapped(GTK_WIDGET(page)))
        return;
    /* A page that fills itself as the trace opens starts at once, and works while the picture is painted. */
    bool is_first = class_of(page)->is_unasked && !page->scene_scope;
    page->refresh_timer = is_first ? g_idle_add_full(G_PRIORITY_HIGH_IDLE, refresh_now, page, NULL)
                                   : g_timeout_add(REFRESH_DELAY_MS, refresh_now, page);
}

static void map(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(tl_analysis_page_parent_class)->map(widget);
    ((TlAnalysisPage *)widget)->catches_up = true;
    refresh((TlAnalysisPage *)widget);
}

static void unmap(GtkWidget *widget)
{
    if (((TlAnalysisPage *)widget)->session)
        stop_work((TlAnalysisPage *)widget);
    GTK_WIDGET_CLASS(tl_analysis_page_parent_class)->unmap(widget);
}

/* The focus comes to the results first, and Shift+Tab leads on to the bar. */
static gboolean focus(GtkWidget *widget, GtkDirectionType direction)
{
    bool enters = direction == GTK_DIR_TAB_FORWARD && !gtk_container_get_focus_child(GTK_CONTAINER(widget));
    TlAnalysisPage *page = (TlAnalysisPage *)widget;
    if (enters && gtk_widget_child_focus(page->stack, direction))
        return TRUE;
    gboolean taken = GTK_WIDGET_CLASS(tl_analysis_page_parent_class)->focus(widget, direction);
    page->stand_in = enters && page->task ? focus_of_window(page) : NULL;
    return taken;
}

static void destroy(GtkWidget *widget)
{
    TlAnalysisPage *page = (TlAnalysisPage *)widget;
    if (page->session)
        forget_all(page);
    g_clear_handle_id(&page->moving, g_source_remove);
    g_clear_object(&page->session);
    GTK_WIDGET_CLASS(tl_analysis_page_parent_class)->destroy(widget);
}

static void tl_analysis_page_class_init(TlAnalysisPageClass *class)
{
    GTK_WIDGET_CLASS(class)->map = map;
    GTK_WIDGET_CLASS(class)->unmap = unmap;
    GTK_WIDGET_CLASS(class)->focus = focus;
    GTK_WIDGET_CLASS(class)->destroy = destroy;
}

static void tl_analysis_page_init(TlAnalysisPage *page)
{
    gtk_orientable_set_orientation(GTK_ORIENTABLE(page), GTK_ORIENTATION_VERTICAL);
    page->bar = g_object_new(GTK_TYPE_BOX, "spacing", 8, NULL);
    tl_widget_add_class(GTK_WIDGET(page->bar), "analysis-bar");
    page->only_selection = g_object_new(GTK_TYPE_CHECK_BUTTON, "label", _("Only the selection"), "active",
                                        TRUE, "focus-on-click", FALSE, "no-show-all", TRUE, NULL);
    g_signal_connect_swapped(page->only_selection, "toggled", G_CALLBACK(refresh), page);
    page->title = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "xalign", 1.0, NULL);
    gtk_widget_set_tooltip_text(
        page->title, _("Drag with the right button to select a range, or click the labels of tracks"));
    tl_widget_add_class(page->title, GTK_STYLE_CLASS_DIM_LABEL);
    page->spinner = gtk_spinner_new();
    gtk_box_pack_end(page->bar, page->only_selection, FALSE, FALSE, 0);
    gtk_box_pack_end(page->bar, page->title, FALSE, FALSE, 0);
    gtk_box_pack_end(page->bar, page->spinner, FALSE, FALSE, 0);

    page->stack = g_object_new(GTK_TYPE_STACK, "expand", TRUE, NULL);
    page->message = tl_widget_placeholder("");
    gtk_stack_add_named(GTK_STACK(page->stack), page->message, "message");
    /* The bar must not keep the window wide. */
    GtkWidget *strip = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_EXTERNAL,
                                    "vscrollbar-policy", GTK_POLICY_NEVER, NULL);
    gtk_container_add(GTK_CONTAINER(strip), GTK_WIDGET(page->bar));
    page->strip = strip;
    gtk_container_add(GTK_CONTAINER(page), strip);
    gtk_container_add(GTK_CONTAINER(page), gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
    gtk_container_add(GTK_CONTAINER(page), page->stack);
}

void tl_analysis_page_set_up(TlAnalysisPage *page, TlSession *session, GtkWidget *body)
{
    page->session = g_object_ref(session);
    gtk_stack_add_named(GTK_STACK(page->stack), body, "body");
    gtk_widget_show_all(GTK_WIDGET(page));
    if (class_of(page)->is_unasked) {
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(page->only_selection), FALSE);
        gtk_box_reorder_child(GTK_BOX(page), page->stack, 0);
        gtk_box_reorder_child(GTK_BOX(page), page->strip, -1);
        gtk_widget_hide(page->strip);
    }
    tl_session_observe(session, follow_session, page);
}

GtkWidget *tl_analysis_page_detach_bar(TlAnalysisPage *page)
{
    g_object_ref(page->strip);
    g_autoptr(GList) children = gtk_container_get_children(GTK_CONTAINER(page));
    for (const GList *link = children; link; link = link->next) {
        if (link->data != page->stack)
            gtk_container_remove(GTK_CONTAINER(page), link->data);
    }
    gtk_style_context_remove_class(gtk_widget_get_style_context(GTK_WIDGET(page->bar)), "analysis-bar");
    g_object_force_floating(G_OBJECT(page->strip));
    return page->strip;
}

static int least_width(GtkWidget *widget)
{
    int width = 0;
    gtk_widget_get_preferred_width(widget, &width, NULL);
    return width;
}

static gboolean move_controls(void *data)
{
    TlAnalysisPage *page = data;
    page->moving = 0;
    GtkWidget *old_line = gtk_widget_get_parent(page->movable);
    int width = least_width(page->movable);
    int needed = least_width(GTK_WIDGET(page->bar)) + (old_line == page->second_bar ? width : 0) +
                 (page->scene_scope && page->scene_scope->is_narrowed ? LEAST_TITLE_WIDTH : 0);
    bool fits = width == 0 || needed <= gtk_widget_get_allocated_width(GTK_WIDGET(page));
    GtkWidget *line = fits ? page->its_place : page->second_bar;
    if (line == old_line)
        return G_SOURCE_REMOVE;
    GtkWidget *focused = gtk_window_get_focus(GTK_WINDOW(gtk_widget_get_toplevel(line)));
    bool has_focus = focused && gtk_widget_is_ancestor(focused, page->movable);
    g_autoptr(GtkWidget) controls = g_object_ref(page->movable);
    gtk_container_remove(GTK_CONTAINER(old_line), controls);
    gtk_container_add(GTK_CONTAINER(line), controls);
    gtk_widget_set_visible(page->second_bar, !fits);
    if (has_focus)
        gtk_widget_grab_focus(focused);
    return G_SOURCE_REMOVE;
}

/* Widgets cannot move in the middle of an allocation. */
static void move_controls_soon(TlAnalysisPage *page)
{
    if (page->session && !page->moving)
        page->moving = g_idle_add(move_controls, page);
}

void tl_analysis_page_add_movable(TlAnalysisPage *page, GtkWidget *controls)
{
    page->movable = controls;
    page->its_place = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    gtk_container_add(GTK_CONTAINER(page->its_place), controls);
    gtk_container_add(GTK_CONTAINER(page->bar), page->its_place);
    page->second_bar = g_object_new(GTK_TYPE_BOX, "no-show-all", TRUE, NULL);
    tl_widget_add_class(page->second_bar, "analysis-bar");
    gtk_container_add_with_properties(GTK_CONTAINER(page), page->second_bar, "position", 1, NULL);
    g_signal_connect(page, "size-allocate", G_CALLBACK(move_controls_soon), NULL);
}

void tl_analysis_page_offer_enlarging(TlAnalysisPage *page)
{
    GtkWidget *enlarge =
        g_object_new(GTK_TYPE_TOGGLE_BUTTON, "action-name", "win.enlarge-profile", "focus-on-click", FALSE,
                     "tooltip-text", _("Give the profile the whole window (F11)"), "image",
                     gtk_image_new_from_icon_name("view-fullscreen-symbolic", GTK_ICON_SIZE_BUTTON), NULL);
    tl_widget_set_name_for_reader(enlarge, _("Whole window"));
    gtk_box_pack_end(page->bar, enlarge, FALSE, FALSE, 0);
    gtk_box_reorder_child(page->bar, enlarge, 0);
    gtk_widget_show(enlarge);
}
