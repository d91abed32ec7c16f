/* Keeps the scene's query tracks up with the view. It runs their queries in the background, one at a time. */
#pragma once

#include "app/session/session.h"

typedef struct TlQuerying TlQuerying;

void tl_querying_free(TlQuerying *querying);

/* Call it when the view, the content or the analyses have changed. Returns what it changed in turn.
 * `runs_again` is for traces that have grown. */
TlChange tl_session_update_query_tracks(TlSession *session, bool runs_again);

/* The scene has moved on to later snapshots. The tracks keep their results until they are run again. */
void tl_querying_advance(TlQuerying *querying, const TlScene *scene);
