#include "base/text.h"
#include "cli/command.h"
#include "cli/launch.h"
#include "cli/usage.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define PIPE_BYTES (1 << 20)

typedef enum {
    STATUS_WHOLE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_DAMAGED = 3,
} Status;

static const TlCommand *const commands[] = {&tl_command_info, &tl_command_dump, NULL};

static const TlCommand *find_command(const char *name)
{
    for (const TlCommand *const *command = commands; *command; command++) {
        if (g_strcmp0(name, (*command)->name) == 0)
            return *command;
    }
    return NULL;
}

static void append_overview(GString *out)
{
    g_string_append(out, "Usage: tracelane [OPTIONS] [TRACE...]\n");
    for (const TlCommand *const *command = commands; *command; command++)
        g_string_append_printf(out, "       tracelane %s %s TRACE...\n", (*command)->name,
                               (*command)->synopsis);
    g_string_append(out, "\nShows traces on a timeline. With no command it opens the window.\n\nCommands:\n");
    for (const TlCommand *const *command = commands; *command; command++)
        g_string_append_printf(out, "  %-8s%s\n", (*command)->name, (*command)->purpose);
    g_string_append(out, "\nOptions, for the window and every command:\n");
}

/* `command` is NULL for the program as a whole. */
static void append_help(GString *out, const TlCommand *command)
{
    if (command) {
        g_string_append_printf(out, "Usage: tracelane %s %s [OPTIONS] TRACE...\n\n%s.\n\nOptions:\n",
                               command->name, command->synopsis, command->purpose);
        tl_options_append_help(out, command->takes);
    } else {
        append_overview(out);
    }
    tl_options_append_help(out, TL_TAKES_COMMON);
    g_string_append(out,
                    "\nA TRACE is a file, a folder, or - for standard input. Its content tells its format.\n"
                    "A TIME has a unit (1.5s, 20ms, 300us, 7ns) and counts from the first event, or with\n"
                    "@ in front on the trace's own clock.\n"
                    "\nExit status: 0 read whole, 1 unreadable or failed, 2 wrong usage,\n"
                    "3 damaged, with the readable part delivered.\n");
}

static Status fail(const GError *error)
{
    bool usage = g_error_matches(error, TL_ERROR, TL_ERROR_USAGE);
    g_autofree char *message = tl_text_printable(error->message);
    fprintf(stderr, "tracelane: %s%s\n", message, usage ? " See \"tracelane --help\"." : "");
    return usage ? STATUS_USAGE : STATUS_FAILED;
}

static Status print_about(const TlOptions *options, const TlCommand *command, TlSink standard_output)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (options->help)
        append_help(text, command);
    else
        g_string_append(text, "tracelane " TL_VERSION "\n");
    g_autoptr(GError) error = NULL;
    return tl_sink_write(standard_output, text->str, text->len, &error) ? STATUS_WHOLE : fail(error);
}

/* Returns whether the trace is damaged. */
static bool print_diagnostics(const TlTrace *trace)
{
    g_autoptr(TlReport) report = tl_trace_report(trace);
    size_t count = 0;
    const TlDiagnostic *diagnostics = tl_report_diagnostics(report, &count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = tl_diagnostic_text(&diagnostics[i]);
        fprintf(stderr, "tracelane: %s: %s\n", tl_severity_name(diagnostics[i].severity), text);
    }
    return tl_report_has_damage(report);
}

static Status run_command(const TlCommand *command, const TlOptions *options, TlSink standard_output)
{
    g_autoptr(GError) error = NULL;
    if (options->paths->len == 0)
        g_set_error(&error, TL_ERROR, TL_ERROR_USAGE, "%s needs a trace.", command->name);
    if (error || !command->check(options, &error))
        return fail(error);
    g_autoptr(TlOpened) opened = tl_open(options, NULL, &error);
    if (!opened)
        return fail(error);

    /* These become errors of write(). A reader that has seen enough, like head, is no failure. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* A larger pipe takes a batch of records at once. On anything else this fails, harmlessly. */
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
    if (!command->run(options, opened, standard_output, &error) &&
        !g_error_matches(error, TL_ERROR, TL_ERROR_CANCELLED))
        return fail(error);

    bool damaged = false;
    for (size_t i = 0; i < opened->timeline->n_layers; i++)
        damaged |= print_diagnostics(opened->timeline->layers[i].trace);
    return damaged ? STATUS_DAMAGED : STATUS_WHOLE;
}

/* A bare word before other traces, with no file of that name, was meant as a command. */
static bool check_first_trace(const TlOptions *options, GError **error)
{
    if (options->paths->len < 2)
        return true;
    const char *word = options->paths->pdata[0];
    if (strpbrk(word, "./-") || g_file_test(word, G_FILE_TEST_EXISTS))
        return true;
    if (find_command(word))
        return tl_usage_error(error, "The command %s must come before the options.", word);
    return tl_usage_error(error, "There is no command or trace named %s.", word);
}

int main(int argc, char **argv)
{
    if (argc < 1)
        return STATUS_USAGE;
    g_autoptr(GError) error = NULL;
    const TlCommand *command = find_command(argv[1]);
    g_autoptr(TlOptions) options = command ? tl_options_parse(argv + 2, command->takes, &error)
                                           : tl_options_parse(argv + 1, TL_TAKES_COMMON, &error);
    if (!options)
        return fail(error);

    TlOutput standard_output = {STDOUT_FILENO, "to standard output"};
    if (options->help || options->version)
        return print_about(options, command, tl_sink_for_output(&standard_output));
    if (command)
        return run_command(command, options, tl_sink_for_output(&standard_output));
    if (check_first_trace(options, &error))
        tl_launch_window(argv, &error);
    return fail(error);
}
