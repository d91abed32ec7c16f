#include "app/actions/unsaved.h"

#include "app/session/live.h"

static void answer(GtkWidget *dialog, int response, TlWindow *window)
{
    g_autofree char *action = g_object_steal_data(G_OBJECT(dialog), "action");
    g_autoptr(GVariant) parameter = g_object_steal_data(G_OBJECT(dialog), "parameter");
    gtk_widget_destroy(dialog);
    if (response == GTK_RESPONSE_ACCEPT) {
        tl_live_stop(window->session);
        tl_widget_activate(GTK_WIDGET(window), "save-trace", NULL);
    } else if (response == GTK_RESPONSE_CLOSE && !action) {
        gtk_widget_destroy(GTK_WIDGET(window));
    } else if (response == GTK_RESPONSE_CLOSE) {
        window->may_lose_notes = true;
        tl_widget_activate(GTK_WIDGET(window), action, parameter);
        window->may_lose_notes = false;
    }
}

static bool would_lose_notes(const TlWindow *window)
{
    const TlView *view = tl_session_view(window->session);
    return !window->may_lose_notes && tl_live_unsaved_pipe(window->session) &&
           view->markers->len + view->pins->len + view->snapshots->len > 0;
}

bool tl_ask_before_losing_notes(TlWindow *window, const char *action, GVariant *parameter)
{
    if (!would_lose_notes(window))
        return false;
    GtkWidget *dialog =
        gtk_message_dialog_new(GTK_WINDOW(window), GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT,
                               GTK_MESSAGE_QUESTION, GTK_BUTTONS_NONE, "%s", _("Save this trace first?"));
    gtk_window_set_title(GTK_WINDOW(dialog), _("Trace Not Saved"));
    gtk_message_dialog_format_secondary_text(
        GTK_MESSAGE_DIALOG(dialog), "%s",
        _("It came through a pipe. Unless it is saved, it is lost with your markers."));
    gtk_dialog_add_buttons(GTK_DIALOG(dialog), _("_Discard It"), GTK_RESPONSE_CLOSE, _("_Cancel"),
                           GTK_RESPONSE_CANCEL, _("_Save Trace…"), GTK_RESPONSE_ACCEPT, NULL);
    gtk_dialog_set_default_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT);
    g_object_set_data_full(G_OBJECT(dialog), "action", g_strdup(action), g_free);
    if (parameter)
        g_object_set_data_full(G_OBJECT(dialog), "parameter", g_variant_ref(parameter),
                               (GDestroyNotify)g_variant_unref);
    g_signal_connect(dialog, "response", G_CALLBACK(answer), window);
    gtk_window_present(GTK_WINDOW(dialog));
    return true;
}
