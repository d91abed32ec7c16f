/* What statistics, a flame graph or an export are about: a scene's events as they are now, or those in its
 * selected range and tracks. It never changes, so it can be handed to a worker. */
#pragma once

#include "analysis/scope.h"
#include "view/scene.h"

typedef struct {
    TlScope scope;    /* follows the search, whether or not the scene shows only its matches */
    char *title;      /* printable: "12.5 ms on 2 tracks" */
    bool is_narrowed; /* by a range, tracks, the search or hidden types */
} TlSubject;

bool tl_subject_has_selection(const TlScene *scene);

TlSubject *tl_subject_new(const TlScene *scene, bool only_selection);
TlSubject *tl_subject_ref(TlSubject *subject);
void tl_subject_unref(TlSubject *subject);

/* Whether they give the same results. */
bool tl_subject_equal(const TlSubject *left, const TlSubject *right);

/* Takes long only if the scene's analyses were not ready. */
TlAnalyses *tl_subject_analyse(const TlSubject *subject, TlProgress *progress, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSubject, tl_subject_unref)
