#include "record/perf-options.h"

#include "base/error.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <unistd.h>

#define PARANOID_SETTING "/proc/sys/kernel/perf_event_paranoid"
/* Up to this, users may record their own programs. */
#define MOST_PARANOID 2
#define MOST_QUOTED_LINES 3

/* cpu-clock works in virtual machines too, and its samples are times. */
static const char *const basics[] = {"record",    "-g", "--switch-events", "--sample-cpu", "-k", "mono", "-e",
                                     "cpu-clock", NULL};

#define TRACEPOINTS \
    "-e", "sched:sched_switch,sched:sched_waking", "-e", "raw_syscalls:sys_enter,raw_syscalls:sys_exit"

typedef struct {
    const char *options[7];
    bool has_tracepoints;
} Choice;

/* The first that perf takes is used. */
static const Choice choices[] = {
    /* A busy program fills the usual buffers with system calls faster than perf empties them. */
    {{TRACEPOINTS, "-m", "8M"}, true},
    {{TRACEPOINTS}, true},
    {{NULL}, false},
    /* Some kernels refuse -g to a user unless it leaves their own frames out. */
    {{"--user-callchains"}, false},
};

static void add_all(GPtrArray *arguments, const char *const *more)
{
    for (; *more; more++)
        g_ptr_array_add(arguments, g_strdup(*more));
}

static GPtrArray *make_command(const char *perf, const TlRecordRequest *request, const Choice *choice)
{
    GPtrArray *arguments = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(arguments, g_strdup(perf));
    add_all(arguments, basics);
    add_all(arguments, choice->options);
    if (!request->command)
        g_ptr_array_add(arguments, g_strdup_printf("--pid=%" G_GINT64_FORMAT, request->pid));
    return arguments;
}

/* `*complaint` becomes what perf said. */
static bool try_command(const GPtrArray *command, char **complaint)
{
    g_autoptr(GPtrArray) trial = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < command->len; i++)
        g_ptr_array_add(trial, g_strdup(command->pdata[i]));
    add_all(trial, (const char *[]){"--no-buildid", "--output=/dev/null", "--", "true", NULL});
    g_ptr_array_add(trial, NULL);
    int status = 0;
    g_clear_pointer(complaint, g_free);
    return g_spawn_sync(NULL, (char **)trial->pdata, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                        complaint, &status, NULL) &&
           status == 0;
}

static bool check_target(const TlRecordRequest *request, GError **error)
{
    g_autofree char *program = request->command ? g_find_program_in_path(request->command[0]) : NULL;
    if (program || (!request->command && kill((pid_t)request->pid, 0) == 0))
        return true;
    if (request->command)
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "There is no program %s that can be run.",
                    request->command[0]);
    else
        g_set_error(error, TL_ERROR, TL_ERROR_IO,
                    errno == EPERM ? "Process %d is another user's. Record it as that user, or as root."
                                   : "There is no process %d.",
                    (int)request->pid);
    return false;
}

static void explain_refusal(const char *complaint, GError **error)
{
    g_autofree char *setting = NULL;
    if (geteuid() != 0 && g_file_get_contents(PARANOID_SETTING, &setting, NULL, NULL) &&
        g_ascii_strtoll(setting, NULL, 10) > MOST_PARANOID) {
        g_set_error(
            error, TL_ERROR, TL_ERROR_IO,
            "perf may not record here, since kernel.perf_event_paranoid is %s. To let users record their "
            "own programs until the next boot, run: sudo sysctl kernel.perf_event_paranoid=2",
            g_strstrip(setting));
        return;
    }
    g_auto(GStrv) lines = g_strsplit(complaint ? complaint : "", "\n", -1);
    g_autoptr(GString) quoted = g_string_new(NULL);
    for (unsigned i = 0, count = 0; lines[i] && count < MOST_QUOTED_LINES; i++) {
        if (*g_strstrip(lines[i]) && !g_str_equal(lines[i], "Error:"))
            g_string_append_printf(quoted, count++ > 0 ? " %s" : "%s", lines[i]);
    }
    g_set_error(error, TL_ERROR, TL_ERROR_IO,
                "perf cannot record here. It needs kernel.perf_event_paranoid of 2 or less (sudo sysctl "
                "kernel.perf_event_paranoid=2), and in a container the capability PERFMON. It says: %s",
                quoted->str);
}

GPtrArray *tl_perf_command_for(const TlRecordRequest *request, const char **shortfall, GError **error)
{
    g_autofree char *perf = g_find_program_in_path("perf");
    if (!perf) {
        g_set_error(error, TL_ERROR, TL_ERROR_IO,
                    "Recording needs perf, which is not installed. Install the package linux-perf on Debian, "
                    "linux-tools-generic on Ubuntu, or perf on Fedora and Arch.");
        return NULL;
    }
    if (!check_target(request, error))
        return NULL;
    g_autofree char *complaint = NULL;
    for (const Choice *choice = choices; choice < choices + G_N_ELEMENTS(choices); choice++) {
        g_autoptr(GPtrArray) command = make_command(perf, request, choice);
        if (!try_command(command, &complaint))
            continue;
        *shortfall = choice->has_tracepoints
                         ? NULL
                         : N_("System calls and wake-ups are not recorded. They need root, or "
                              "kernel.perf_event_paranoid=-1 and leave to read /sys/kernel/tracing.");
        return g_steal_pointer(&command);
    }
    explain_refusal(complaint, error);
    return NULL;
}
