/* What statistics, a flame graph or an export are about: a scene's events as they are now, or those in its
 * selected range and tracks. It never changes, so it can be handed to a worker. */
#pragma once

#include "analysis/scope.h"
#include "scene/scene.h"

typedef struct {
    TlScope scope;    /* follows the search, whether or not the scene shows only its matches */
    char *title;      /* printable: "12.5 ms on 2 tracks" */
    bool is_narrowed; /* by a range, tracks, the search or hidden types */
    const TlFollowed *followed;
} TlSceneScope;

bool tl_scene_scope_has_selection(const TlScene *scene);

TlSceneScope *tl_scene_scope_new(const TlScene *scene, bool only_selection);
TlSceneScope *tl_scene_scope_ref(TlSceneScope *scene_scope);
void tl_scene_scope_unref(TlSceneScope *scene_scope);

/* Whether they give the same results. */
bool tl_scene_scope_equal(const TlSceneScope *left, const TlSceneScope *right);

/* Whether they ask for the same range, tracks and profile, if of different snapshots. */
bool tl_scene_scope_asks_alike(const TlSceneScope *left, const TlSceneScope *right);

/* For growing traces: the time before which both have the same events and closed spans, or INT64_MIN. */
int64_t tl_scene_scope_changed_from(const TlSceneScope *scene_scope, const TlSceneScope *earlier);

/* Takes long only if the scene's analyses were not ready. */
TlAnalyses *tl_scene_scope_analyse(const TlSceneScope *scene_scope, TlProgress *progress, GError **error);

/* The names of the profiles that the scene's traces allow: event types, "off-cpu" and "spans". `*current`
 * becomes the one that its scopes weigh, or NULL. The names are borrowed. */
GPtrArray *tl_scene_profiles(const TlScene *scene, const char **current);

/* What the window calls one of those. It is printable. */
char *tl_profile_title(const char *name);

/* Why a profile of the scene or of its selection has no samples, and what to do about it. */
char *tl_scene_explain_empty_profile(const TlScene *scene);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSceneScope, tl_scene_scope_unref)
