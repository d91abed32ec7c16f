#include "app/pages.h"

#define UPDATE_MS 100
/* A load that ends sooner shows no progress, which would only flash. */
#define QUIET_UPDATES 3

G_DECLARE_FINAL_TYPE(TlLoadingPage, tl_loading_page, TL, LOADING_PAGE, GtkBox)

struct _TlLoadingPage {
    GtkBox parent;
    TlSession *session;
    GtkWidget *content;
    GtkLabel *title, *status;
    GtkProgressBar *bar;
    guint timer;
    unsigned n_updates;
};

G_DEFINE_TYPE(TlLoadingPage, tl_loading_page, GTK_TYPE_BOX)

static gboolean update(void *data)
{
    TlLoadingPage *page = data;
    if (++page->n_updates < QUIET_UPDATES)
        return G_SOURCE_CONTINUE;
    const TlProgress *progress = tl_task_progress(page->session->loading);
    const char *phase = progress->phase;
    double fraction = tl_progress_fraction(progress);
    if (fraction < 0)
        gtk_progress_bar_pulse(page->bar);
    else
        gtk_progress_bar_set_fraction(page->bar, fraction);
    gtk_label_set_text(page->status, phase ? _(phase) : "");
    gtk_widget_show(page->content);
    return G_SOURCE_CONTINUE;
}

static void follow_session(TlLoadingPage *page, TlChange change)
{
    if (!(change & TL_CHANGE_STATE))
        return;
    g_clear_handle_id(&page->timer, g_source_remove);
    gtk_widget_hide(page->content);
    if (!page->session->loading)
        return;
    g_autofree char *title = g_strdup_printf(_("Opening %s"), page->session->loading_name);
    gtk_label_set_text(page->title, title);
    page->n_updates = 0;
    page->timer = g_timeout_add(UPDATE_MS, update, page);
}

static void dispose(GObject *object)
{
    g_clear_handle_id(&TL_LOADING_PAGE(object)->timer, g_source_remove);
    G_OBJECT_CLASS(tl_loading_page_parent_class)->dispose(object);
}

static void tl_loading_page_class_init(TlLoadingPageClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, TL_RESOURCE("loading-page.ui"));
    gtk_widget_class_bind_template_child(widget_class, TlLoadingPage, content);
    gtk_widget_class_bind_template_child(widget_class, TlLoadingPage, title);
    gtk_widget_class_bind_template_child(widget_class, TlLoadingPage, status);
    gtk_widget_class_bind_template_child(widget_class, TlLoadingPage, bar);
}

static void tl_loading_page_init(TlLoadingPage *page)
{
    gtk_widget_init_template(GTK_WIDGET(page));
}

GtkWidget *tl_loading_page_new(TlSession *session)
{
    TlLoadingPage *page = g_object_new(tl_loading_page_get_type(), NULL);
    page->session = session;
    tl_session_observe(session, (TlChangedFunc)follow_session, page);
    return GTK_WIDGET(page);
}
