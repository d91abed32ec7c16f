/* One update of a session that follows its traces: the part that runs on a worker. It asks for the newest
 * snapshots and works out all that the scene shows of them, carrying on from what it shows now. */
#pragma once

#include "open/following.h"
#include "scene/advance.h"

typedef struct {
    TlFollowing *following;
    GPtrArray *traces;  /* the newest snapshots, before and after */
    int64_t *keep_from; /* see tl_following_poll() */
    bool has_ended;
    GError *failure; /* why it has ended, or NULL */

    /* The scene as it was. NULL if the update only asks for snapshots. */
    TlView *view;
    TlContent *content;
    TlAnalyses *analyses;

    TlAdvance advance; /* all NULL if there is nothing new to show */
    bool looks_for_match;
    TlPlace match; /* the first that is new, or no place */
} TlLiveUpdate;

/* With `builds`, the scene must have its analyses. */
TlLiveUpdate *tl_live_update_new(TlFollowing *following, GPtrArray *traces, const TlScene *scene,
                                 bool builds);
void tl_live_update_free(TlLiveUpdate *update);

/* Returns the update. */
void *tl_live_update_run(void *data, TlProgress *progress, GError **error);

/* Whether the scene has been changed since in a way that makes `advance` useless. */
bool tl_live_update_is_outdated(const TlLiveUpdate *update, const TlScene *scene);

/* Whether `newest`, which are later snapshots, lack events that the scene has. */
bool tl_scene_would_lose_events(const TlScene *scene, const GPtrArray *newest);
/* Whether --keep has dropped events from them that lie at or after a marker or a pin. */
bool tl_scene_would_lose_noted_events(const TlScene *scene, const GPtrArray *newest);

/* The earliest time on the axis that a marker or a pin is on, or INT64_MAX. */
int64_t tl_scene_first_note(const TlScene *scene);
