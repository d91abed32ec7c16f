/* What one window shows. Widgets change its scene, say what they changed, and observe it; they do not call
 * one another. */
#pragma once

#include "app/task.h"
#include "cli/open.h"
#include "view/scene.h"

#include <glib-object.h>

typedef enum {
    /* Set by the session. */
    TL_CHANGE_STATE = 1 << 0,   /* loading or working began or ended */
    TL_CHANGE_TRACES = 1 << 1,  /* there is another scene; comes with all that follow */
    TL_CHANGE_CONTENT = 1 << 2, /* the scene has other content */
    TL_CHANGE_SYMBOLS = 1 << 3, /* provisional labels are now known */

    /* Set by whoever changed the view. */
    TL_CHANGE_EVENTS = 1 << 4, /* grouping, types, filter or shifts: the session builds new content */
    TL_CHANGE_VIEWPORT = 1 << 5,
    TL_CHANGE_ROWS = 1 << 6, /* their arrangement, selection or scroll */
    TL_CHANGE_LOOK = 1 << 7, /* colours, summary, clock, columns */
    TL_CHANGE_SELECTION = 1 << 8,
    TL_CHANGE_RANGE = 1 << 9,
    TL_CHANGE_NOTES = 1 << 10, /* markers, pins, snapshots: saved at once */
} TlChange;

#define TL_CHANGE_MOVED (TL_CHANGE_VIEWPORT | TL_CHANGE_ROWS)
#define TL_CHANGE_STEPPED (TL_CHANGE_MOVED | TL_CHANGE_SELECTION)
#define TL_CHANGE_WHOLE_VIEW (TL_CHANGE_STEPPED | TL_CHANGE_LOOK | TL_CHANGE_RANGE | TL_CHANGE_NOTES)
#define TL_CHANGE_EVERYTHING (TL_CHANGE_STATE | TL_CHANGE_TRACES | TL_CHANGE_CONTENT | TL_CHANGE_WHOLE_VIEW)

typedef enum {
    TL_MESSAGE_HINT, /* goes away by itself */
    TL_MESSAGE_WARNING,
    TL_MESSAGE_ERROR,
} TlMessageKind;

/* Where a menu was opened or the pointer rests. Commands act there, or else on the selection. */
typedef struct {
    bool has_time;
    int64_t time;
    char *row; /* a name, or NULL */
} TlFocus;

#define TL_TYPE_SESSION (tl_session_get_type())
G_DECLARE_FINAL_TYPE(TlSession, tl_session, TL, SESSION, GObject)

struct _TlSession {
    GObject parent;
    TlScene *scene; /* NULL until a trace has loaded */
    GPtrArray *traces;
    TlViewFile *file; /* its view is the scene's */
    TlFocus focus;
    bool has_reference; /* an event to line another trace up with */
    TlEventId reference;
    bool has_span_begin; /* an event picked for a span rule */
    TlEventId span_begin;
    guint snapshot; /* the one last taken or shown */

    struct TlLoadJob *loading;
    TlTask *building, *resolving;
    GError *load_error; /* of the last load, for a window that did not exist yet */
    uint64_t last_resolved;
    struct TlAutosave *autosave;
    struct TlAnalysing *analysing;
};

TlSession *tl_session_new(void);

/* These signals are "changed" and "message". The handlers go when `observer` does. */
typedef void (*TlChangedFunc)(void *observer, TlChange change);
typedef void (*TlMessageFunc)(void *observer, TlMessageKind kind, const char *text);
void tl_session_observe(TlSession *session, TlChangedFunc changed, void *observer);
void tl_session_listen(TlSession *session, TlMessageFunc message, void *observer);

void tl_session_notify(TlSession *session, TlChange change);
void tl_session_say(TlSession *session, TlMessageKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Decodes events (TlEventRef) whose labels were provisional, and then announces TL_CHANGE_SYMBOLS. */
void tl_session_resolve(TlSession *session, const GArray *events);

/* The rows (TlRow) that a command on tracks acts on. */
GPtrArray *tl_session_target_rows(const TlSession *session);

/* Takes a snapshot's place in the view. */
void tl_session_restore(TlSession *session, const TlView *snapshot);

/* Shows the traces that were opened, and takes what it needs from them. */
void tl_session_take(TlSession *session, TlOpened *opened);

/* The least share of any trace that is shown: below 1 in a preview. */
double tl_session_share(const TlSession *session);

/* Stops all work and saves where the user is. */
void tl_session_close(TlSession *session);
