/* Loads traces for a session in the background. If that takes long, it also loads previews (the start of the
 * input, a larger share each time) and shows them until the whole is ready. */
#pragma once

#include "app/session/session.h"
#include "base/pace.h"

/* What to load. Set either `options`, for tl_open(), or the other members, for tl_open_again(). */
typedef struct {
    TlOptions *options;
    TlViewFile *file;
    GPtrArray *traces;
    TlReopening how;
    bool applies_view;  /* `file` has a new view, and changing to it is a step that can be undone */
    bool removes_trace; /* `file` and `traces` lack the session's trace with the number `removed` */
    guint removed;
} TlLoadRequest;

typedef struct TlLoadJob TlLoadJob;

/* Takes what the request holds. The job is the session's `loading` until it ends, and has the session emit
 * "progress" as it goes. */
void tl_load_job_start(TlSession *session, TlLoadRequest request, const char *path);

/* Shows a preview or the whole traces, carrying over what the user did in the previous preview. Takes the
 * traces and the view file out of `opened`. */
void tl_load_job_show(TlLoadJob *job, TlOpened *opened);

/* Cancels it, without waiting. */
void tl_load_job_free(TlLoadJob *job);

/* The name of what is being loaded, safe to display. */
const char *tl_load_job_name(const TlLoadJob *job);
const TlPace *tl_load_job_pace(const TlLoadJob *job);

/* Whether the job has nothing to show yet. False for NULL. */
bool tl_load_job_hides_scene(const TlLoadJob *job);
