#include "record/recorder.h"

#include "base/error.h"
#include "base/hangup.h"
#include "base/text.h"
#include "formats/formats.h"
#include "record/perf-options.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CONTROL_DESCRIPTOR 3
#define FINISH_WITHIN_US (5 * G_USEC_PER_SEC)
#define LOOK_EVERY_MS 20
#define MOST_BYTES_WITHOUT_EVENTS (256 << 10)

struct TlRecorder {
    char *path;
    const char *shortfall;
    GPid perf;      /* 0 once it has ended */
    int control[2]; /* its reading end stays open here too, so that writing never raises a signal */
    bool is_stopped;
};

char *tl_record_free_path(const char *folder)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *name = number == 1 ? g_strdup("perf.data") : g_strdup_printf("perf-%u.data", number);
        g_autofree char *path = folder ? g_build_filename(folder, name, NULL) : g_strdup(name);
        struct stat status;
        if (lstat(path, &status) != 0)
            return g_steal_pointer(&path);
    }
}

/* perf would move an existing file over its own ".old". An empty one it just fills. */
static bool claim_path(const char *path, GError **error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0)
        close(descriptor);
    else if (errno == EEXIST)
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "%s exists already. Remove it, or choose another name.",
                    path);
    else
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "%s cannot be written: %s.", path, g_strerror(errno));
    return descriptor >= 0;
}

/* perf would die of SIGHUP with its file unfinished. It is stopped in good order from here instead. */
static void ignore_hangup(void *data G_GNUC_UNUSED)
{
    signal(SIGHUP, SIG_IGN);
}

static bool spawn_perf(TlRecorder *recorder, GPtrArray *command, const TlRecordRequest *request,
                       GError **error)
{
    g_ptr_array_add(command, g_strdup("--control=fd:" G_STRINGIFY(CONTROL_DESCRIPTOR)));
    g_autofree char *output = g_canonicalize_filename(recorder->path, NULL);
    g_ptr_array_add(command, g_strconcat("--output=", output, NULL));
    if (request->command)
        g_ptr_array_add(command, g_strdup("--"));
    for (char **word = request->command; word && *word; word++)
        g_ptr_array_add(command, g_strdup(*word));
    g_ptr_array_add(command, NULL);
    return g_unix_open_pipe(recorder->control, FD_CLOEXEC, error) &&
           g_unix_set_fd_nonblocking(recorder->control[1], TRUE, error) &&
           g_spawn_async_with_pipes_and_fds(
               NULL, (const char *const *)command->pdata, NULL,
               G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN, ignore_hangup, NULL, -1, -1, -1,
               recorder->control, (int[]){CONTROL_DESCRIPTOR}, 1, &recorder->perf, NULL, NULL, NULL, error);
}

TlRecorder *tl_recorder_start(const TlRecordRequest *request, GError **error)
{
    g_autoptr(TlRecorder) recorder = g_new(TlRecorder, 1);
    *recorder = (TlRecorder){.control = {-1, -1}};
    g_autoptr(GPtrArray) command = tl_perf_command_for(request, &recorder->shortfall, error);
    recorder->path = request->output ? g_strdup(request->output) : tl_record_free_path(NULL);
    if (!command || !claim_path(recorder->path, error))
        return NULL;
    if (spawn_perf(recorder, command, request, error))
        return g_steal_pointer(&recorder);
    unlink(recorder->path);
    return NULL;
}

void tl_recorder_free(TlRecorder *recorder)
{
    tl_recorder_stop(recorder);
    for (int64_t until = g_get_monotonic_time() + FINISH_WITHIN_US;
         recorder->perf && !tl_recorder_has_ended(recorder, NULL) && g_get_monotonic_time() < until;)
        g_usleep((gulong)LOOK_EVERY_MS * 1000);
    for (size_t end = 0; end < G_N_ELEMENTS(recorder->control); end++) {
        if (recorder->control[end] >= 0)
            close(recorder->control[end]);
    }
    g_free(recorder->path);
    g_free(recorder);
}

const char *tl_recorder_path(const TlRecorder *recorder)
{
    return recorder->path;
}

const char *tl_recorder_shortfall(const TlRecorder *recorder)
{
    return recorder->shortfall;
}

/* Any command wakes perf, which then empties its buffers. That disturbs the program far less than
 * --no-buffering, which wakes perf for every event. */
void tl_recorder_flush(TlRecorder *recorder)
{
    static const char ping[] = "ping\n";
    G_GNUC_UNUSED ssize_t written = write(recorder->control[1], ping, strlen(ping));
}

void tl_recorder_stop(TlRecorder *recorder)
{
    if (recorder->perf && !recorder->is_stopped)
        kill(recorder->perf, SIGINT);
    recorder->is_stopped = true;
}

/* If the command cannot be started, perf leaves the beginning of a file. */
static bool is_abandoned(const char *path, const struct stat *status)
{
    g_autoptr(TlTrace) trace = status->st_size <= MOST_BYTES_WITHOUT_EVENTS
                                   ? tl_trace_open(path, &(TlLoadOptions){.no_cache = true}, NULL, NULL)
                                   : NULL;
    return trace && trace->n_events == 0 && tl_trace_is_damaged(trace);
}

bool tl_recorder_has_ended(TlRecorder *recorder, GError **error)
{
    int how = 0;
    if (recorder->perf && waitpid(recorder->perf, &how, WNOHANG) == 0)
        return false;
    bool has_failed = WIFEXITED(how) && WEXITSTATUS(how) != 0;
    recorder->perf = 0;
    struct stat status;
    bool exists = stat(recorder->path, &status) == 0;
    if (exists && status.st_size > 0 && !(has_failed && is_abandoned(recorder->path, &status)))
        return true;
    if (exists)
        unlink(recorder->path);
    g_set_error(error, TL_ERROR, TL_ERROR_IO, "perf has ended without a recording.");
    return true;
}

static gboolean stop_recorder(void *recorder)
{
    tl_recorder_stop(*(TlRecorder **)recorder);
    return G_SOURCE_CONTINUE;
}

bool tl_record_to_the_end(const TlRecordRequest *request, GError **error)
{
    /* A signal that comes while perf starts must not leave it running alone. */
    g_autoptr(TlRecorder) recorder = NULL;
    guint sources[] = {g_unix_signal_add(SIGINT, stop_recorder, &recorder),
                       g_unix_signal_add(SIGTERM, stop_recorder, &recorder),
                       tl_hangup_is_ignored() ? 0 : g_unix_signal_add(SIGHUP, stop_recorder, &recorder)};
    g_autoptr(GError) failure = NULL;
    recorder = tl_recorder_start(request, &failure);
    if (recorder && recorder->shortfall)
        fprintf(stderr, "tracelane: note: %s\n", recorder->shortfall);
    while (recorder && !tl_recorder_has_ended(recorder, &failure)) {
        g_usleep((gulong)LOOK_EVERY_MS * 1000);
        g_main_context_iteration(NULL, FALSE);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        g_clear_handle_id(&sources[i], g_source_remove);
    if (!recorder || failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_autofree char *path = tl_text_printable(recorder->path);
    fprintf(stderr, "tracelane: note: The recording is in %s.\n", path);
    return true;
}
