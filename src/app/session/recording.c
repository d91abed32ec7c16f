#include "app/session/recording.h"

#include "app/session/live.h"
#include "app/session/loading.h"
#include "app/session/session-private.h"

#include <glib/gi18n.h>

#define LAST_LOOK_US G_USEC_PER_SEC

struct TlRecording {
    TlSession *session;
    TlTask *starting;
    TlRecorder *recorder; /* once it has started */
    guint timer;
    int64_t ended_at; /* or 0 */
    bool has_told;    /* of its shortfall */
};

typedef struct {
    TlOptions *options;
    TlRecorder *recorder;
} Start;

void tl_recording_free(TlRecording *recording)
{
    tl_task_cancel(&recording->starting);
    g_clear_handle_id(&recording->timer, g_source_remove);
    g_clear_pointer(&recording->recorder, tl_recorder_free);
    g_free(recording);
}

static void fail(TlSession *session, const GError *error)
{
    g_clear_pointer(&session->recording, tl_recording_free);
    g_clear_error(&session->load_error);
    session->load_error = g_error_copy(error);
    tl_loading_cancel(session);
}

static gboolean look(void *data)
{
    TlRecording *recording = data;
    TlSession *session = recording->session;
    const char *shortfall = tl_recorder_shortfall(recording->recorder);
    if (shortfall && !recording->has_told && !session->loading)
        tl_session_say(session, TL_MESSAGE_WARNING, "%s", _(shortfall));
    recording->has_told |= !session->loading;
    g_autoptr(GError) error = NULL;
    if (!tl_recorder_has_ended(recording->recorder, &error)) {
        tl_recorder_flush(recording->recorder);
        return G_SOURCE_CONTINUE;
    }
    recording->ended_at = recording->ended_at ? recording->ended_at : g_get_monotonic_time();
    if (!error && session->loading && g_get_monotonic_time() - recording->ended_at < LAST_LOOK_US)
        return G_SOURCE_CONTINUE;
    recording->timer = 0;
    if (error) {
        fail(session, error);
        return G_SOURCE_REMOVE;
    }
    g_autofree char *path = g_strdup(tl_recorder_path(recording->recorder));
    g_clear_pointer(&session->recording, tl_recording_free);
    /* A perf that was killed has not marked the end of its file, for which the follower waits. */
    if (session->loading)
        tl_loading_open_paths(session, (const char *[]){path, NULL});
    else
        tl_live_expect_end(session);
    tl_session_announce(session, TL_CHANGE_STATE);
    tl_session_say(session, TL_MESSAGE_HINT, _("The recording is in %s"), path);
    return G_SOURCE_REMOVE;
}

static void *run_start(void *input, TlProgress *progress G_GNUC_UNUSED, GError **error)
{
    Start *start = input;
    TlRecordRequest request = tl_options_record_request(start->options);
    start->recorder = tl_recorder_start(&request, error);
    return start->recorder ? start : NULL;
}

static void finish_start(void *owner, void *result, const GError *error)
{
    TlRecording *recording = owner;
    TlSession *session = recording->session;
    Start *start = result;
    if (!start) {
        fail(session, error);
        return;
    }
    recording->recorder = g_steal_pointer(&start->recorder);
    recording->timer = g_timeout_add(TL_FOLLOW_EVERY_MS, look, recording);
    g_ptr_array_add(start->options->paths, g_strdup(tl_recorder_path(recording->recorder)));
    start->options->follow = true;
    /* Opening other traces ends a recording. */
    session->recording = NULL;
    tl_loading_open(session, g_steal_pointer(&start->options));
    session->recording = recording;
}

static void free_start(void *input)
{
    Start *start = input;
    g_clear_pointer(&start->options, tl_options_free);
    g_clear_pointer(&start->recorder, tl_recorder_free);
    g_free(start);
}

void tl_recording_start(TlSession *session, TlOptions *options)
{
    static const TlTaskClass task_class = {run_start, finish_start, free_start, NULL};
    g_clear_pointer(&session->recording, tl_recording_free);
    TlRecording *recording = session->recording = g_new0(TlRecording, 1);
    recording->session = session;
    tl_task_start(&recording->starting, &task_class, g_memdup2(&(Start){options, NULL}, sizeof(Start)),
                  recording);
    tl_session_announce(session, TL_CHANGE_STATE);
}

bool tl_recording_is_running(const TlSession *session)
{
    return session->recording != NULL;
}

void tl_recording_stop(TlSession *session)
{
    if (session->recording && session->recording->recorder)
        tl_recorder_stop(session->recording->recorder);
    else
        g_clear_pointer(&session->recording, tl_recording_free);
}
