/* The main window. It puts the canvas, the bars, the side bar and the pages together around one session. It
 * emits "updated" whenever the state of an action may have changed. Its members are public for the actions.
 */
#pragma once

#include "app/session/session.h"
#include "app/widgets/widgets.h"

#define TL_TYPE_WINDOW (tl_window_get_type())
G_DECLARE_FINAL_TYPE(TlWindow, tl_window, TL, WINDOW, GtkApplicationWindow)

struct _TlWindow {
    GtkApplicationWindow parent;
    TlSession *session;
    GSettings *settings; /* or NULL */
    TlTask *task;        /* started by an action: a chase, a gap search or an export of the picture */
    int step_direction;  /* of a step that waits for the search */
    guint16 held_key;    /* the code of the key that went down last, or 0 once it is up */
    bool is_typing;      /* while a key that was pressed in a text entry is handled */
    bool may_lose_notes; /* while a command runs to which the user has agreed */
    bool has_visited_marker;
    int64_t visited_marker;

    GtkHeaderBar *header;
    GtkWidget *recent_box, *group_switch, *trace_buttons, *main_menu;
    GtkSpinner *spinner;
    guint spinner_delay, accepting_drops;
    GtkBox *main_box, *trace_page, *sidebar;
    GtkStack *stack;
    GtkOverlay *overlay;
    GtkNotebook *pages;
    GtkWidget *canvas, *track_finder;
    GtkWidget *live_bar;   /* NULL until a trace is followed */
    GtkWidget *search_bar; /* see tl_window_search_bar() */
};

/* Borrowed: GTK owns the window. Keeps a reference to the session. */
TlWindow *tl_window_new(GtkApplication *application, TlSession *session);

/* Updates the visible page and the spinner, and emits "updated". Call it after showing or hiding a pane, and
 * when `task` starts or ends. */
void tl_window_show_state(TlWindow *window);

/* Borrowed. Each is made when it is first needed, so that the start does not wait for it. */
GtkWidget *tl_window_page(TlWindow *window, const char *name);
GtkWidget *tl_window_search_bar(TlWindow *window);

/* Shows a page below the timeline by its name in window.c, such as "events". */
void tl_window_show_page(TlWindow *window, const char *name);
