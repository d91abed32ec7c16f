/* The bars that appear above the timeline when they are needed, and the hint that floats over it. Each
 * observes the session and updates itself. */
#pragma once

#include "app/session/session.h"
#include "app/widgets/widgets.h"

/* The progress of a load, while a preview is shown. */
GtkWidget *tl_loading_bar_new(TlSession *session);
/* Warnings and errors. */
GtkWidget *tl_message_bar_new(TlSession *session);
/* Offers to reload or follow when a trace's file changes on disk. */
GtkWidget *tl_change_bar_new(TlSession *session);
/* Whether the view keeps up with a trace that is followed. */
GtkWidget *tl_live_bar_new(TlSession *session);
/* A short message that goes away by itself. */
GtkWidget *tl_hint_new(TlSession *session);

GtkWidget *tl_search_bar_new(TlSession *session);
/* Shows the bar and puts the cursor in it. */
void tl_search_bar_open(GtkWidget *widget);

/* The text becomes the view's filter only a moment after it is typed. */
bool tl_search_bar_has_text(GtkWidget *widget);
