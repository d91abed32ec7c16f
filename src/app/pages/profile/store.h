/* The profile of one scope in the forms that the Profile page needs, with the user's transforms applied. Each
 * form is made by the first task that asks for it and then kept, so that another view or another transform
 * does not read the trace again. For a later snapshot of a growing trace, each carries on from the one
 * before. */
#pragma once

#include "analysis/profile/call-tree.h"
#include "scene/scene-scope.h"

typedef struct {
    TlSceneScope *scene_scope;
    GPtrArray *transforms; /* TlTransform */
    bool by_thread;
} TlProfileStore;

/* Keeps a reference to the scope, and shares what still holds with `previous`, which may be NULL. */
TlProfileStore *tl_profile_store_new(TlSceneScope *scene_scope, const TlView *view, bool by_thread,
                                     TlProfileStore *previous);
TlProfileStore *tl_profile_store_ref(TlProfileStore *store);
void tl_profile_store_unref(TlProfileStore *store);

/* For worker threads. Both are valid as long as the store, and NULL if cancelled. */
const TlProfile *tl_profile_store_profile(TlProfileStore *store, bool with_lines, TlProgress *progress,
                                          GError **error);
const TlCallTree *tl_profile_store_tree(TlProfileStore *store, bool with_lines, TlTreeDirection direction,
                                        TlProgress *progress, GError **error);
