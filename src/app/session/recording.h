/* Recording a program for a session, which follows the file while perf writes it. */
#pragma once

#include "app/session/session.h"

/* Takes the options, which name a command or a process. The rest of them apply to opening the recording. An
 * earlier recording is stopped first. */
void tl_recording_start(TlSession *session, TlOptions *options);

/* Whether perf is being started, or is running. */
bool tl_recording_is_running(const TlSession *session);

/* Has perf finish its file. The session goes on following until then. */
void tl_recording_stop(TlSession *session);

/* For the session's own files. It waits for perf to finish its file. */
typedef struct TlRecording TlRecording;
void tl_recording_free(TlRecording *recording);
