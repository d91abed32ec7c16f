/* Runs `perf record` on a command or a process, with the options that give a complete timeline. It never
 * raises privileges, uses no shell, and never replaces a file. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char **command;     /* the program and its arguments, or NULL */
    int64_t pid;        /* else a process that is running */
    const char *output; /* NULL for the first free name in the current folder */
} TlRecordRequest;

/* "perf.data", or "perf-2.data" and so on if the folder has that already. */
char *tl_record_free_path(const char *folder);

typedef struct TlRecorder TlRecorder;

/* Tries what perf may record here, which takes a moment, and starts it. An error says what to do. perf and
 * its command ignore SIGHUP, so the caller has to stop them at that signal. */
TlRecorder *tl_recorder_start(const TlRecordRequest *request, GError **error);

/* Stops perf if it still runs, and gives it a few seconds to finish its file. */
void tl_recorder_free(TlRecorder *recorder);

const char *tl_recorder_path(const TlRecorder *recorder);

/* A sentence on what this user may not record and how to change that, or NULL. */
const char *tl_recorder_shortfall(const TlRecorder *recorder);

/* Has perf write what it has collected, which it otherwise does only when a buffer fills. */
void tl_recorder_flush(TlRecorder *recorder);

/* As Ctrl+C does: perf ends the command that it started, and finishes its file. */
void tl_recorder_stop(TlRecorder *recorder);

/* Whether perf has ended. `error` is then set if it left no recording. */
bool tl_recorder_has_ended(TlRecorder *recorder, GError **error);

/* Records without showing it, until the end or an interrupt, and tells of it on standard error. */
bool tl_record_to_the_end(const TlRecordRequest *request, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlRecorder, tl_recorder_free)
