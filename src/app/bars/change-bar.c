/* Notices that a trace's file has changed, and offers to reload or follow it. It asks the file system now and
 * then, since a file monitor misses what another machine writes. */
#include "app/bars/bars.h"

#include "app/session/live.h"
#include "base/text.h"

#define LOOK_EVERY_S 1

G_DECLARE_FINAL_TYPE(TlChangeBar, tl_change_bar, TL, CHANGE_BAR, GtkInfoBar)

struct _TlChangeBar {
    GtkInfoBar parent;
    TlSession *session;
    GtkLabel *label;
    guint timer;
    TlTask *looking;
    TlFileChange told; /* the worst change so far; a closed bar comes back only for a worse one */
};

G_DEFINE_TYPE(TlChangeBar, tl_change_bar, GTK_TYPE_INFO_BAR)

typedef struct {
    TlFileChange change;
    const char *path;
} Finding;

static void *run_look(void *input, TlProgress *progress G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    const GPtrArray *traces = input;
    Finding *gravest = g_new0(Finding, 1);
    for (guint i = 0; i < traces->len; i++) {
        Finding finding = {0};
        finding.change = tl_trace_change(traces->pdata[i], &finding.path);
        if (finding.change > gravest->change)
            *gravest = finding;
    }
    return gravest;
}

static char *describe(const Finding *finding)
{
    g_autofree char *base = g_path_get_basename(finding->path);
    g_autofree char *name = tl_text_printable(base);
    switch (finding->change) {
    case TL_FILE_GROWN:
        return g_strdup_printf(_("%s has grown since it was opened."), name);
    case TL_FILE_REPLACED:
        return g_strdup_printf(_("%s has been replaced by another file. The old one is still shown."), name);
    case TL_FILE_UNREADABLE:
        return g_strdup_printf(_("%s can no longer be read, so labels and details may be wrong."), name);
    default:
        return g_strdup_printf(_("%s has changed on disk, so labels and details may be wrong."), name);
    }
}

static void finish_look(void *owner, void *result, const GError *error G_GNUC_UNUSED)
{
    TlChangeBar *bar = owner;
    const Finding *finding = result;
    if (finding->change <= bar->told)
        return;
    bar->told = finding->change;
    g_autofree char *text = describe(finding);
    gtk_label_set_text(bar->label, text);
    gtk_info_bar_set_message_type(
        GTK_INFO_BAR(bar), finding->change >= TL_FILE_OVERWRITTEN ? GTK_MESSAGE_WARNING : GTK_MESSAGE_INFO);
    gtk_widget_show(GTK_WIDGET(bar));
}

static gboolean look(void *data)
{
    static const TlTaskClass task_class = {run_look, finish_look, (GDestroyNotify)g_ptr_array_unref, g_free};
    TlChangeBar *bar = data;
    if (!bar->looking)
        tl_task_start(&bar->looking, &task_class, g_ptr_array_ref(tl_session_traces(bar->session)), bar);
    return G_SOURCE_CONTINUE;
}

static void stop_looking(TlChangeBar *bar)
{
    g_clear_handle_id(&bar->timer, g_source_remove);
    tl_task_cancel(&bar->looking);
}

static void follow_session(TlChangeBar *bar, TlChange change)
{
    bool is_paused = tl_session_loading(bar->session) || tl_live_is_following(bar->session);
    if (change & TL_CHANGE_TRACES || is_paused) {
        stop_looking(bar);
        bar->told = TL_FILE_UNCHANGED;
        gtk_widget_hide(GTK_WIDGET(bar));
    }
    if (!bar->timer && tl_session_traces(bar->session) && !is_paused)
        bar->timer = g_timeout_add_seconds(LOOK_EVERY_S, look, bar);
}

static void response(GtkInfoBar *bar, int id)
{
    gtk_widget_hide(GTK_WIDGET(bar));
    if (id == GTK_RESPONSE_ACCEPT || id == GTK_RESPONSE_APPLY)
        tl_widget_activate(GTK_WIDGET(bar), id == GTK_RESPONSE_APPLY ? "follow" : "reload", NULL);
}

static void dispose(GObject *object)
{
    stop_looking(TL_CHANGE_BAR(object));
    G_OBJECT_CLASS(tl_change_bar_parent_class)->dispose(object);
}

static void tl_change_bar_class_init(TlChangeBarClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
    GTK_INFO_BAR_CLASS(class)->response = response;
}

static void tl_change_bar_init(TlChangeBar *bar)
{
    bar->label = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "visible", TRUE, NULL);
    gtk_container_add(GTK_CONTAINER(gtk_info_bar_get_content_area(GTK_INFO_BAR(bar))),
                      GTK_WIDGET(bar->label));
    gtk_info_bar_add_button(GTK_INFO_BAR(bar), _("_Follow"), GTK_RESPONSE_APPLY);
    gtk_info_bar_add_button(GTK_INFO_BAR(bar), _("_Reload"), GTK_RESPONSE_ACCEPT);
}

GtkWidget *tl_change_bar_new(TlSession *session)
{
    TlChangeBar *bar = g_object_new(tl_change_bar_get_type(), "show-close-button", TRUE, NULL);
    bar->session = session;
    tl_session_observe(session, (TlChangedFunc)follow_session, bar);
    return GTK_WIDGET(bar);
}
