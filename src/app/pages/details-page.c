/* The Details page: the fields of the selected event or interval. */
#include "app/pages/pages.h"
#include "app/widgets/detail-tree.h"
#include "app/widgets/hop-pane.h"
#include "app/widgets/path-pane.h"
#include "scene/description.h"
#include "scene/path.h"

#define LEAST_WIDTH_OF_TWO_COLUMNS 440

G_DECLARE_FINAL_TYPE(TlDetailsPage, tl_details_page, TL, DETAILS_PAGE, GtkStack)

struct _TlDetailsPage {
    GtkStack parent;
    TlSession *session;
    TlDetailTree *summary, *payload;
    GtkWidget *columns;
    TlTask *decoding;
    guint fitting;
    bool awaits_symbols; /* for the interval that it shows */
};

G_DEFINE_TYPE(TlDetailsPage, tl_details_page, GTK_TYPE_STACK)

typedef struct {
    TlTrace *trace;
    TlEntry entry;
} Decoding;

static void *run_decoding(void *input, TlProgress *progress G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    const Decoding *decoding = input;
    g_autoptr(TlDecoder) decoder = tl_decoder_new(decoding->trace);
    return tl_details_of_payload(tl_decoder_decode(decoder, decoding->entry, TL_DECODE_ALL));
}

static void free_decoding(void *input)
{
    tl_trace_unref(((Decoding *)input)->trace);
    g_free(input);
}

static const TlEvent *show_summary(TlDetailsPage *page)
{
    const TlScene *scene = tl_session_scene(page->session);
    const TlEvent *event = tl_scene_decode(scene, scene->selection, TL_DECODE_ALL | TL_DECODE_NO_WAIT);
    tl_detail_tree_show(page->summary, tl_details_of_position(scene, scene->selection, event));
    return event;
}

static void finish_decoding(void *owner, void *details, const GError *error G_GNUC_UNUSED)
{
    TlDetailsPage *page = owner;
    show_summary(page);
    tl_detail_tree_show(page->payload, g_array_ref(details));
    tl_session_symbols_resolved(page->session);
}

static void show_interval(TlDetailsPage *page)
{
    const TlScene *scene = tl_session_scene(page->session);
    tl_detail_tree_show(page->summary, tl_details_of_interval(scene, &scene->selected_interval));
    tl_detail_tree_show(page->payload, tl_details_of_interval_events(scene, &scene->selected_interval));
    g_autoptr(TlDescription) description = tl_interval_describe(scene, &scene->selected_interval);
    page->awaits_symbols = description->provisional->len > 0;
    tl_session_resolve(page->session, description->provisional, TL_DESCRIBED_PARTS);
}

static void follow_session(TlDetailsPage *page, TlChange change)
{
    static const TlTaskClass task_class = {run_decoding, finish_decoding, free_decoding,
                                           (GDestroyNotify)g_array_unref};
    const TlScene *scene = tl_session_scene(page->session);
    if (scene && scene->has_interval && page->awaits_symbols && change == TL_CHANGE_SYMBOLS)
        show_interval(page);
    if (!scene || !(change & (TL_CHANGE_SELECTION | TL_CHANGE_CONTENT | TL_CHANGE_LOOK)))
        return;
    tl_task_cancel(&page->decoding);
    bool has_details = scene->has_selection || scene->has_interval;
    gtk_widget_set_visible(page->columns, has_details);
    gtk_stack_set_visible_child_name(
        GTK_STACK(page), has_details || tl_scene_path(scene) || scene->view->followed.key ? "event" : "none");
    if (scene->has_interval)
        show_interval(page);
    if (!scene->has_selection)
        return;
    const TlEvent *event = show_summary(page);
    tl_detail_tree_show(page->payload, tl_details_of_payload(event));
    if (event->provisional) {
        Decoding *decoding = g_new(Decoding, 1);
        *decoding =
            (Decoding){tl_trace_ref(tl_session_traces(page->session)->pdata[scene->selection.trace_id]),
                       scene->selection.entry};
        tl_task_start(&page->decoding, &task_class, decoding, page);
    }
}

char *tl_details_page_text(GtkWidget *widget)
{
    TlDetailsPage *page = TL_DETAILS_PAGE(widget);
    if (g_strcmp0(gtk_stack_get_visible_child_name(GTK_STACK(page)), "event") != 0 ||
        !gtk_widget_get_visible(page->columns))
        return NULL;
    GString *text = g_string_new(NULL);
    tl_details_append_text(text, tl_detail_tree_details(page->summary));
    tl_details_append_text(text, tl_detail_tree_details(page->payload));
    return g_string_free(text, FALSE);
}

/* Beside a table in a narrow window, there is room only for the fields. */
static gboolean fit_columns(void *data)
{
    TlDetailsPage *page = data;
    page->fitting = 0;
    gtk_widget_set_visible(gtk_widget_get_ancestor(GTK_WIDGET(page->summary), GTK_TYPE_SCROLLED_WINDOW),
                           gtk_widget_get_allocated_width(page->columns) >= LEAST_WIDTH_OF_TWO_COLUMNS ||
                               gtk_widget_get_allocated_width(page->columns) ==
                                   gtk_widget_get_allocated_width(gtk_widget_get_parent(page->columns)));
    return G_SOURCE_REMOVE;
}

/* A widget cannot be hidden in the middle of an allocation. */
static void fit_columns_soon(TlDetailsPage *page)
{
    if (!page->fitting)
        page->fitting = g_idle_add_full(G_PRIORITY_HIGH_IDLE, fit_columns, page, NULL);
}

static void dispose(GObject *object)
{
    g_clear_handle_id(&TL_DETAILS_PAGE(object)->fitting, g_source_remove);
    tl_task_cancel(&TL_DETAILS_PAGE(object)->decoding);
    G_OBJECT_CLASS(tl_details_page_parent_class)->dispose(object);
}

static void tl_details_page_class_init(TlDetailsPageClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
}

static void tl_details_page_init(TlDetailsPage *page)
{
    page->summary = tl_detail_tree_new(_("The selected event"));
    page->payload = tl_detail_tree_new(_("Its fields"));
    GtkWidget *columns = g_object_new(GTK_TYPE_BOX, "homogeneous", TRUE, "spacing", 1, NULL);
    tl_widget_add_class(columns, "columns");
    gtk_container_add(GTK_CONTAINER(columns), tl_widget_scrolled(GTK_WIDGET(page->summary)));
    gtk_container_add(GTK_CONTAINER(columns), tl_widget_scrolled(GTK_WIDGET(page->payload)));
    gtk_stack_add_named(
        GTK_STACK(page),
        tl_widget_placeholder(_("Click an event to see its details.\n"
                                "Drag to zoom in, or use W and S. A and D move, and Ctrl+0 shows all.")),
        "none");
    page->columns = columns;
    g_signal_connect_swapped(columns, "size-allocate", G_CALLBACK(fit_columns_soon), page);
    GtkWidget *panes = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 1);
    gtk_box_pack_end(GTK_BOX(panes), columns, TRUE, TRUE, 0);
    gtk_stack_add_named(GTK_STACK(page), panes, "event");
    gtk_widget_show_all(GTK_WIDGET(page));
}

GtkWidget *tl_details_page_new(TlSession *session)
{
    TlDetailsPage *page = g_object_new(tl_details_page_get_type(), NULL);
    page->session = session;
    gtk_container_add(GTK_CONTAINER(gtk_widget_get_parent(page->columns)), tl_path_pane_new(session));
    gtk_container_add(GTK_CONTAINER(gtk_widget_get_parent(page->columns)), tl_hop_pane_new(session));
    tl_session_observe_late(session, (TlChangedFunc)follow_session, page);
    return GTK_WIDGET(page);
}
