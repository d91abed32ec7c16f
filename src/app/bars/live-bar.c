/* The bar above a trace that is followed. It says whether the view keeps up, and has the commands for that.
 * Afterwards it offers to save what came through a pipe. */
#include "app/bars/bars.h"
#include "app/session/live.h"
#include "app/session/recording.h"

G_DECLARE_FINAL_TYPE(TlLiveBar, tl_live_bar, TL, LIVE_BAR, GtkBox)

struct _TlLiveBar {
    GtkBox parent;
    TlSession *session;
    GtkLabel *badge, *status;
    GtkWidget *newest, *trigger, *save, *stop, *close;
    bool has_followed; /* these traces, and the user has not closed the bar */
};

G_DEFINE_TYPE(TlLiveBar, tl_live_bar, GTK_TYPE_BOX)

static const char *describe(const TlSession *session)
{
    if (tl_live_state(session) == TL_LIVE_ENDED)
        return _("What came through the pipe is in no file yet.");
    if (tl_live_is_left_behind(session))
        return _("The trace has moved on. The view stays with what it had.");
    if (tl_live_stall(session))
        return _(tl_live_stall(session));
    if (tl_live_is_armed(session))
        return _("Waiting for the next match of the search.");
    if (tl_live_is_kept_by_note(session))
        return _("Nothing is dropped after the first marker or pin, until you remove it.");
    return tl_live_state(session) == TL_LIVE_HOLDING ? _("The view holds still while the trace grows.")
                                                     : _("The view keeps to the newest events.");
}

static void follow_session(TlLiveBar *bar, TlChange change)
{
    if (!(change & TL_CHANGE_STATE))
        return;
    const TlSession *session = bar->session;
    TlLiveState state = tl_live_state(session);
    bool is_following = tl_live_is_following(session);
    bool can_save = tl_live_unsaved_pipe(session) != NULL;
    bar->has_followed = is_following || (bar->has_followed && !(change & TL_CHANGE_TRACES));
    gtk_widget_set_visible(GTK_WIDGET(bar), is_following || (bar->has_followed && can_save));
    if (!bar->has_followed)
        return;
    gtk_label_set_text(bar->badge, state == TL_LIVE_KEEPING_UP ? _("Live")
                                   : is_following              ? _("Holding")
                                                               : _("Ended"));
    GtkStyleContext *style = gtk_widget_get_style_context(GTK_WIDGET(bar->badge));
    (state == TL_LIVE_KEEPING_UP ? gtk_style_context_add_class : gtk_style_context_remove_class)(style,
                                                                                                 "live");
    gtk_label_set_text(bar->status, describe(session));
    gtk_widget_set_tooltip_text(GTK_WIDGET(bar->status), tl_live_stall(session) ? describe(session) : NULL);
    gtk_widget_set_visible(bar->newest, state == TL_LIVE_HOLDING);
    gtk_widget_set_visible(bar->trigger, is_following);
    gtk_button_set_label(GTK_BUTTON(bar->stop),
                         tl_recording_is_running(session) ? _("Stop Recording") : _("Stop Following"));
    gtk_widget_set_visible(bar->stop, is_following);
    gtk_widget_set_visible(bar->save, can_save);
    gtk_widget_set_visible(bar->close, !is_following);
}

static void close_bar(TlLiveBar *bar)
{
    bar->has_followed = false;
    gtk_widget_hide(GTK_WIDGET(bar));
}

static void tl_live_bar_class_init(TlLiveBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, TL_RESOURCE("live-bar.ui"));
    gtk_widget_class_bind_template_child(widget_class, TlLiveBar, badge);
    gtk_widget_class_bind_template_child(widget_class, TlLiveBar, status);
    gtk_widget_class_bind_template_child(widget_class, TlLiveBar, newest);
    gtk_widget_class_bind_template_child(widget_class, TlLiveBar, trigger);
    gtk_widget_class_bind_template_child(widget_class, TlLiveBar, save);
    gtk_widget_class_bind_template_child(widget_class, TlLiveBar, stop);
    gtk_widget_class_bind_template_child(widget_class, TlLiveBar, close);
}

static void tl_live_bar_init(TlLiveBar *bar)
{
    gtk_widget_init_template(GTK_WIDGET(bar));
    g_signal_connect_swapped(bar->close, "clicked", G_CALLBACK(close_bar), bar);
}

GtkWidget *tl_live_bar_new(TlSession *session)
{
    TlLiveBar *bar = g_object_new(tl_live_bar_get_type(), NULL);
    bar->session = session;
    tl_session_observe_late(session, (TlChangedFunc)follow_session, bar);
    return GTK_WIDGET(bar);
}
