/* Following a session's traces while they are written. The view keeps up with the newest events until the
 * user moves away or selects something, and then holds still while the traces go on growing. */
#pragma once

#include "app/session/session.h"

typedef enum {
    TL_LIVE_NONE,
    TL_LIVE_KEEPING_UP,
    TL_LIVE_HOLDING,
    TL_LIVE_ENDED,
} TlLiveState;

/* The session announces TL_CHANGE_STATE when any of these changes. */
TlLiveState tl_live_state(const TlSession *session);
bool tl_live_is_following(const TlSession *session);

/* Whether a marker or a pin keeps events that --keep would have dropped. */
bool tl_live_is_kept_by_note(const TlSession *session);

/* Whether the view holds on to snapshots whose events the newest ones no longer have. */
bool tl_live_is_left_behind(const TlSession *session);

/* Why events that are written cannot be shown yet, untranslated; or NULL. */
const char *tl_live_stall(const TlSession *session);

/* Goes back to the newest events, at the present zoom. It does nothing unless the session is following. */
void tl_live_keep_up(TlSession *session);

/* For a page in which the user has begun to look around. */
void tl_live_hold(TlSession *session);

/* While armed, the next new match of the search is selected and the view holds still there. */
void tl_live_arm(TlSession *session, bool is_armed);
bool tl_live_is_armed(const TlSession *session);

/* Follows no further. A recording is ended and a pipe closed, and what they had is still shown. */
void tl_live_stop(TlSession *session);

/* The producer has ended, so what the files hold now is all. */
void tl_live_expect_end(TlSession *session);

/* The follower of the first trace that came through a pipe and is in no file yet, or NULL. Borrowed. */
TlFollower *tl_live_unsaved_pipe(const TlSession *session);

/* Says that this pipe has been written to `path`. If it has ended, the session goes on with that file, where
 * its markers are remembered. */
void tl_live_pipe_saved(TlSession *session, const TlFollower *pipe, const char *path);

/* The rest is for the session's own files. */
typedef struct TlLive TlLive;

/* For traces that were just opened, before the session takes them. It goes on with those followers of
 * `earlier` (or NULL) whose traces are among them. NULL if none is followed. */
TlLive *tl_live_new(TlSession *session, const TlOpened *opened, const TlLive *earlier);
void tl_live_free(TlLive *live);

/* The user has made this change to the view. */
void tl_live_notice(TlLive *live, TlViewChange change);
