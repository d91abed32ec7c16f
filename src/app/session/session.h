/* The state of one window: its traces, view, scene and undo history. Widgets do not call one another. They
 * read the session through its getters, change it inside an edit, and observe it to learn of changes. */
#pragma once

#include "app/session/task.h"
#include "open/open.h"
#include "scene/scene.h"
#include "view/view-parts.h"

#include <glib-object.h>

/* What observers are told. The session works these out; see TlViewChange for the first seven. */
typedef enum {
    TL_CHANGE_EVENTS = TL_VIEW_EVENTS,
    TL_CHANGE_VIEWPORT = TL_VIEW_VIEWPORT,
    TL_CHANGE_ROWS = TL_VIEW_ROWS,
    TL_CHANGE_LOOK = TL_VIEW_LOOK,
    TL_CHANGE_SELECTION = TL_VIEW_SELECTION,
    TL_CHANGE_RANGE = TL_VIEW_RANGE,
    TL_CHANGE_NOTES = TL_VIEW_NOTES,

    TL_CHANGE_STATE = 1 << 16,   /* loading or working began or ended, or commands have another target */
    TL_CHANGE_TRACES = 1 << 17,  /* there is another scene; comes with all others but TL_CHANGE_EVENTS */
    TL_CHANGE_CONTENT = 1 << 18, /* the scene has other content */
    TL_CHANGE_SYMBOLS = 1 << 19, /* provisional labels are now known */
    /* The scene has moved on to later snapshots, many times a second. Pointers into the earlier ones are no
     * longer valid, and tracks may have other numbers. */
    TL_CHANGE_GROWN = 1 << 20,
    TL_CHANGE_TOTALS = 1 << 21, /* comes with that now and then, for what need not be as fresh */
} TlChange;

#define TL_CHANGE_MOVED (TL_CHANGE_VIEWPORT | TL_CHANGE_ROWS)

typedef enum {
    TL_MESSAGE_HINT, /* goes away by itself */
    TL_MESSAGE_WARNING,
    TL_MESSAGE_ERROR,
} TlMessageKind;

#define TL_TYPE_SESSION (tl_session_get_type())
G_DECLARE_FINAL_TYPE(TlSession, tl_session, TL, SESSION, GObject)

TlSession *tl_session_new(void);

/* Stops all work and saves where the user is. Observers hear no more. */
void tl_session_close(TlSession *session);

/* Observing. These signals are "changed" and "message". The handlers go when `observer` does. */
typedef void (*TlChangedFunc)(void *observer, TlChange change);
typedef void (*TlMessageFunc)(void *observer, TlMessageKind kind, const char *text);
void tl_session_observe(TlSession *session, TlChangedFunc changed, void *observer);
void tl_session_listen(TlSession *session, TlMessageFunc message, void *observer);

/* Observes, and tells `observer` alone that everything has changed: for a widget that is made only when it is
 * first shown. */
void tl_session_observe_late(TlSession *session, TlChangedFunc changed, void *observer);

/* Announces everything as changed, for observers that were added after the traces were loaded. */
void tl_session_introduce(TlSession *session);
void tl_session_say(TlSession *session, TlMessageKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Reading. The results are borrowed, and valid until TL_CHANGE_TRACES; the traces only until TL_CHANGE_GROWN.
 * Each is NULL until a trace has loaded.
 */
const TlScene *tl_session_scene(const TlSession *session);
const TlView *tl_session_view(const TlSession *session);
const TlViewFile *tl_session_file(const TlSession *session); /* its view is the scene's */
GPtrArray *tl_session_traces(const TlSession *session);      /* TlTrace; may be referenced, never changed */

/* The load that is running, or NULL. */
const struct TlLoadJob *tl_session_loading(const TlSession *session);

/* Why the last load failed, or NULL. Only the first call returns the error. */
GError *tl_session_take_load_error(TlSession *session);

/* Whether new content is still being built after a change to the view. */
bool tl_session_is_building(const TlSession *session);

/* The smallest loaded fraction of any trace: below 1 in a preview, else 1. */
double tl_session_share(const TlSession *session);

/* Changing. An edit lends out the scene and its view. When it ends, the session compares the view with what
 * it last announced, announces the difference, saves it, and records it for undo:
 *
 *     g_auto(TlEdit) edit = tl_session_edit(session);
 *     tl_view_add_marker(edit.view, time, time, "stall");
 *
 * Edits may nest. `scene` and `view` are NULL until a trace has loaded. */
typedef struct TlEdit {
    TlScene *scene;
    TlView *view;
    TlSession *session;
    void (*commit)(TlSession *session);
} TlEdit;

G_GNUC_WARN_UNUSED_RESULT TlEdit tl_session_edit(TlSession *session);

/* For changing only the viewport, the scroll position, the range or the selected event. Its cost does not
 * grow with the view. */
G_GNUC_WARN_UNUSED_RESULT TlEdit tl_session_navigate(TlSession *session);

/* For taking in what another window or process wrote. That is announced, but is neither a step to undo nor
 * a reason to save. The session brings the scene up to date with the view. */
G_GNUC_WARN_UNUSED_RESULT TlEdit tl_session_edit_from_outside(TlSession *session);

/* Ends an edit before its scope does. */
void tl_edit_end(TlEdit *edit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlEdit, tl_edit_end)

/* The edits of one gesture, such as a drag or a held key, are undone as one step. These two go around the
 * handling of each of its events; `continues` is false for the first. */
void tl_session_enter_gesture(TlSession *session, bool continues);
void tl_session_leave_gesture(TlSession *session);

/* Both show a hint that names the step. */
void tl_session_undo(TlSession *session);
void tl_session_redo(TlSession *session);
bool tl_session_can_undo(const TlSession *session);
bool tl_session_can_redo(const TlSession *session);

/* Adds a snapshot of the view, with a copy of the name. */
void tl_session_take_snapshot(TlSession *session, const char *name);

/* Applies a snapshot to the view. The pins, rules and names that were made since the snapshot stay. */
void tl_session_show_snapshot(TlSession *session, guint number);

/* The index of the snapshot that was last taken or shown. It may have been removed since. */
guint tl_session_last_snapshot(const TlSession *session);

/* Where a menu was opened or the pointer rests. Commands act there, or else on the selection. */
typedef struct {
    bool has_time;
    int64_t time;
    char *row; /* a name, or NULL */
} TlFocus;

const TlFocus *tl_session_focus(const TlSession *session);
void tl_session_focus_time(TlSession *session, const int64_t *time); /* or NULL */
void tl_session_focus_row(TlSession *session, const char *name);     /* or NULL */

/* The rows (TlRow) that a command on tracks acts on. The caller frees the array; the rows are borrowed. */
GPtrArray *tl_session_target_rows(const TlSession *session);

/* An event that the user picked as the first half of a command. */
typedef enum {
    TL_PICK_REFERENCE,  /* to line another trace up with */
    TL_PICK_SPAN_BEGIN, /* for a span rule */
    TL_N_PICKS,
} TlPick;

const TlEventId *tl_session_picked(const TlSession *session, TlPick pick);     /* or NULL */
void tl_session_pick(TlSession *session, TlPick pick, const TlEventId *event); /* or NULL */

/* Only for the canvas. It sets the scene's size, and its painter stores the width of the labels in the scene,
 * which is borrowed. Neither change is announced. */
void tl_session_resize(TlSession *session, int width, int height);
TlScene *tl_session_scene_to_paint(TlSession *session);

/* Call this after painting. It starts the work that was put off so as not to delay the picture. */
void tl_session_painted(TlSession *session);

/* Decodes events (TlEventRef) of which those parts were provisional, and then announces TL_CHANGE_SYMBOLS. */
void tl_session_resolve(TlSession *session, const GArray *events, TlDecodeParts parts);

/* Announces TL_CHANGE_SYMBOLS, for a caller that has decoded such an event itself. */
void tl_session_symbols_resolved(TlSession *session);
