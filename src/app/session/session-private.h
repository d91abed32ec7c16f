/* The session's state, shared by the files of this folder that load, analyse, edit and save for it. Widgets
 * use session.h. */
#pragma once

#include "app/session/session.h"
#include "scene/advance.h"
#include "scene/flags.h"
#include "view/history.h"

struct _TlSession {
    GObject parent;
    TlScene *scene;
    GPtrArray *traces;
    TlViewFile *file;
    TlView *announced; /* a copy of the view as observers know it */
    bool is_closed;

    TlHistory *history;
    bool is_in_gesture;
    bool gesture_has_step; /* the history's last step is of the latest gesture */

    /* A viewport that did not fit the old content while new content was being built, and what it was cut to.
     * It is restored when the new content arrives. */
    bool has_wanted_viewport;
    TlViewport wanted_viewport, cut_viewport;

    GHashTable
        *removed_shifts; /* by the path of a trace that was removed: its shift for when it is added again */

    TlFlags flags;
    TlFocus focus;
    bool has_picked[TL_N_PICKS];
    TlEventId picked[TL_N_PICKS];
    guint snapshot;

    struct TlLoadJob *loading;
    TlTask *building, *resolving, *finding_path, *finding_trail;
    const struct TlTrailSearch *trail_search; /* valid while `finding_trail` runs */
    GError *load_error;                       /* of the last load, for a window that did not exist yet */
    uint64_t last_resolved;
    struct TlAutosave *autosave;
    bool owes_saving; /* the begin of a followed trace has moved */
    struct TlAnalysing *analysing;
    struct TlQuerying *querying;
    struct TlLive *live;
    struct TlRecording *recording;
    int64_t keep; /* from --keep */
};

/* Tells the observers. With TL_CHANGE_EVENTS it first starts to build the content again. */
void tl_session_announce(TlSession *session, TlChange change);

/* The same, together with how new content or analyses have moved the view. */
void tl_session_announce_scene(TlSession *session, TlChange change);

/* Moves on to later snapshots of the traces, without announcing it. */
void tl_session_advance(TlSession *session, GPtrArray *traces, const TlAdvance *advance, bool reranks);

/* Adds the step from the announced view to `after` to the history, if they differ. See tl_step_new(). */
void tl_session_record(TlSession *session, const TlView *after, const char *jump);

/* Shows the traces that were opened. Takes the traces and the view file out of `opened`. */
void tl_session_take(TlSession *session, TlOpened *opened);

void tl_session_set_analyses(TlSession *session, TlAnalyses *analyses);
