/* The base class of the Highlights, Statistics and Profile pages. It has a bar that names the scope of
 * the results, and computes them again when the selection or the search changes, but only while the page is
 * visible. */
#pragma once

#include "app/session/session.h"
#include "app/widgets/widgets.h"
#include "scene/scope-memory.h"

#define TL_TYPE_ANALYSIS_PAGE (tl_analysis_page_get_type())

typedef struct {
    GtkBox parent;
    TlSession *session;
    TlSceneScope *scene_scope; /* of `task`, or else of what is shown; or NULL */
    TlTask *task;
    GtkBox *bar; /* pack controls at its start */

    GtkWidget *strip, *stack, *message, *title, *only_selection, *spinner;
    GtkWidget *movable, *its_place, *second_bar; /* see tl_analysis_page_add_movable() */
    guint moving;
    const GtkWidget *stand_in; /* has the focus until there are results; only compared */
    guint refresh_timer, busy_timer;

    /* While the traces are followed. */
    bool has_only_grown; /* since `scene_scope`: the search, the types and the tracks are the same */
    bool catches_up;     /* the next refresh computes for the newest snapshots */
    int64_t computing_since, last_work, rests_until;
    TlScopeMemory *memory; /* for `task` to carry on from */
} TlAnalysisPage;

typedef struct {
    GtkBoxClass parent;
    /* Starts `task` for `scene_scope`. When the task ends, it calls tl_analysis_page_show(). */
    void (*compute)(TlAnalysisPage *page);
    /* Frees all results. */
    void (*forget)(TlAnalysisPage *page);
    /* The page is open without the user having asked for it. It waits for the whole trace and its lanes, and
     * keeps to the whole at first. Its bar lies below, and shows only while there is a scope to tell. */
    bool is_unasked;
    bool ignores_selection;
} TlAnalysisPageClass;

GType tl_analysis_page_get_type(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlAnalysisPage, g_object_unref)

void tl_analysis_page_set_up(TlAnalysisPage *page, TlSession *session, GtkWidget *body);

/* Takes the bar out of the page, and returns it as a new widget, to be placed elsewhere. */
GtkWidget *tl_analysis_page_detach_bar(TlAnalysisPage *page);

/* Adds controls to the bar. They move to a line of their own while they would crowd out the scope. */
void tl_analysis_page_add_movable(TlAnalysisPage *page, GtkWidget *controls);

/* Ends the bar with the button that gives the Profile page the whole window. */
void tl_analysis_page_offer_enlarging(TlAnalysisPage *page);

/* Computes the results again, although the scope has not changed. */
void tl_analysis_page_redo(TlAnalysisPage *page);

/* The same after a moment, for a cause that may repeat with every frame. */
void tl_analysis_page_redo_soon(TlAnalysisPage *page);

/* Shows a sentence in place of the body or, with NULL, the body. */
void tl_analysis_page_show(TlAnalysisPage *page, const char *message);
