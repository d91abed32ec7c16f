/* Shows the session's messages: warnings and errors in a bar, hints over the timeline. */
#include "app/bars/bars.h"
#include "app/session/live.h"
#include "app/session/load-job.h"

#define HINT_MS 3500

static void show_in_bar(GtkInfoBar *bar, GtkMessageType type, const char *text)
{
    gtk_label_set_text(g_object_get_data(G_OBJECT(bar), "label"), text);
    gtk_info_bar_set_message_type(bar, type);
    gtk_widget_show(GTK_WIDGET(bar));
}

static void bar_hears(GtkInfoBar *bar, TlMessageKind kind, const char *text)
{
    if (kind != TL_MESSAGE_HINT)
        show_in_bar(bar, kind == TL_MESSAGE_ERROR ? GTK_MESSAGE_ERROR : GTK_MESSAGE_WARNING, text);
}

static void tell_of_damage(TlSession *session)
{
    for (guint i = 0; i < tl_session_traces(session)->len; i++) {
        if (!tl_trace_is_damaged(tl_session_traces(session)->pdata[i]))
            continue;
        g_autoptr(TlReport) report = tl_trace_report(tl_session_traces(session)->pdata[i]);
        size_t count = 0;
        g_autofree char *first = tl_diagnostic_text(tl_report_diagnostics(report, &count));
        tl_session_say(session, TL_MESSAGE_WARNING, "%s %s", first,
                       count > 1 ? _("All that could be read is shown, and Trace Info says more.")
                                 : _("All that could be read is shown."));
        return;
    }
}

static void tell_of_alignment(TlSession *session)
{
    const TlScene *scene = tl_session_scene(session);
    const char *advice =
        scene ? tl_alignment_advice(scene->content->whole, scene->content->alignment, scene->view->align)
              : NULL;
    if (advice)
        tl_session_say(session, TL_MESSAGE_WARNING, "%s", _(advice));
}

static void bar_follows_session(GtkInfoBar *bar, TlChange change, TlSession *session)
{
    if (change & TL_CHANGE_TRACES ||
        (change & TL_CHANGE_STATE && tl_load_job_hides_scene(tl_session_loading(session))))
        gtk_widget_hide(GTK_WIDGET(bar));
    if (change & TL_CHANGE_TRACES) {
        tell_of_alignment(session);
        tell_of_damage(session); /* last, since it matters more and the bar shows one message */
    }
    if (change & TL_CHANGE_TOTALS && tl_live_state(session) == TL_LIVE_ENDED)
        tell_of_damage(session);
    g_autoptr(GError) error = tl_session_take_load_error(session);
    if (error)
        tl_session_say(session, TL_MESSAGE_ERROR, "%s", error->message);
}

GtkWidget *tl_message_bar_new(TlSession *session)
{
    GtkWidget *bar = g_object_new(GTK_TYPE_INFO_BAR, "show-close-button", TRUE, NULL);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign",
                                    0.0, "lines", 3, "ellipsize", PANGO_ELLIPSIZE_END, "selectable", TRUE,
                                    "can-focus", FALSE, "visible", TRUE, NULL);
    gtk_container_add(GTK_CONTAINER(gtk_info_bar_get_content_area(GTK_INFO_BAR(bar))), label);
    g_object_set_data(G_OBJECT(bar), "label", label);
    g_signal_connect(bar, "response", G_CALLBACK(gtk_widget_hide), NULL);
    tl_session_listen(session, (TlMessageFunc)bar_hears, bar);
    tl_session_observe(session, (TlChangedFunc)(GCallback)bar_follows_session, bar);
    return bar;
}

static gboolean hide_hint(void *hint)
{
    g_object_steal_data(hint, "timer");
    gtk_widget_hide(hint);
    return G_SOURCE_REMOVE;
}

static void remove_timer(void *timer)
{
    g_source_remove(GPOINTER_TO_UINT(timer));
}

static void hint_hears(GtkLabel *hint, TlMessageKind kind, const char *text)
{
    if (kind != TL_MESSAGE_HINT)
        return;
    gtk_label_set_text(hint, text);
    gtk_widget_show(GTK_WIDGET(hint));
    tl_widget_announce(GTK_WIDGET(hint), text);
    g_object_set_data_full(G_OBJECT(hint), "timer", GUINT_TO_POINTER(g_timeout_add(HINT_MS, hide_hint, hint)),
                           remove_timer);
}

GtkWidget *tl_hint_new(TlSession *session)
{
    GtkWidget *hint = g_object_new(GTK_TYPE_LABEL, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_END,
                                   "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    tl_widget_add_class(hint, "hint");
    tl_session_listen(session, (TlMessageFunc)hint_hears, hint);
    return hint;
}
