#include "analysis/filter/filter.h"
#include "base/cache-folder.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/analysis-options.h"
#include "cli/command.h"
#include "cli/launch.h"
#include "cli/progress-line.h"
#include "model/trace-files.h"
#include "open/out-of-memory.h"
#include "open/usage.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIPE_BYTES (1 << 20)
#define FEW_FILES 100
#define BYTES_PER_CHECKED_FILE 2048

typedef enum {
    STATUS_WHOLE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_DAMAGED = 3,
} Status;

static const TlCommand *const commands[] = {
    &tl_command_info,   &tl_command_highlights, &tl_command_dump,          &tl_command_stats,
    &tl_command_query,  &tl_command_diff,       &tl_command_critical_path, &tl_command_render,
    &tl_command_export, &tl_command_record,     &tl_command_cache,         NULL};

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
        g_string_append_printf(out, "       tracelane %s %s%s\n", (*command)->name, (*command)->synopsis,
                               (*command)->reads_no_trace ? "" : " TRACE...");
    g_string_append(out, "\nShows traces on a timeline. With no command it opens the window.\n\nCommands:\n");
    for (const TlCommand *const *command = commands; *command; command++)
        g_string_append_printf(out, "  %-15s%s\n", (*command)->name, (*command)->purpose);
    g_string_append(out, "\nOptions, for the window and dump:\n");
    tl_options_append_help(out, TL_TAKES_FOLLOW);
    g_string_append(out, "\nOptions, for the window and every command that reads traces:\n");
}

/* `command` is NULL for the program as a whole. */
static void append_help(GString *out, const TlCommand *command)
{
    if (command) {
        g_string_append_printf(out, "Usage: tracelane %s %s%s\n\n%s.\n\nOptions:\n", command->name,
                               command->synopsis, command->reads_no_trace ? "" : " [OPTIONS] TRACE...",
                               command->purpose);
        tl_options_append_help(out, command->takes);
        if (command->reads_no_trace)
            return;
    } else {
        append_overview(out);
    }
    tl_options_append_help(out, TL_TAKES_COMMON);
    g_string_append(
        out, "\nA TRACE is a file, a folder, or - for standard input. Its content tells its format.\n"
             "A TIME has a unit (1.5s, 20ms, 300us, 7ns) and counts from the trace's start, or with\n"
             "@ in front on the trace's own clock.\n"
             "An EXPR is a word to find in names and labels, or KEY OP VALUE with name, label, track,\n"
             "cpu, pid, tid, comm, gap or a field, and ==, !=, <, <=, >, >= or ~ (regular expression);\n"
             "joined by and, or, not and parentheses. Spans have a name, a duration and the fields of\n"
             "both their events; begin.KEY and end.KEY choose one.\n"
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

/* Appends a part of a text, and a mark under each column that it takes. */
static void append_marked(GString *line, GString *marks, const char *text, size_t length, char mark)
{
    size_t start = line->len;
    tl_text_append_printable(line, text, length);
    for (const char *at = line->str + start; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        for (int width = g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character); width > 0;
             width--)
            g_string_append_c(marks, mark);
    }
}

static Status fail_in_filter(const char *text, TlTextRange mistake, const GError *error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) marks = g_string_new(NULL);
    append_marked(line, marks, text, mistake.begin, ' ');
    append_marked(line, marks, text + mistake.begin, mistake.end - mistake.begin, '^');
    tl_text_append_printable(line, text + mistake.end, strlen(text + mistake.end));
    fprintf(stderr, "tracelane: --filter: %s\n  %s\n  %s\n", error->message, line->str, marks->str);
    return STATUS_USAGE;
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

static void note_alignment(const TlOpened *opened)
{
    const char *advice = tl_alignment_advice(opened->timeline, opened->alignment, opened->file->view->align);
    if (advice)
        fprintf(stderr, "tracelane: note: %s\n", advice);
}

/* Most often a time that was copied from dump, without its @. */
static void note_stray_range(const TlOpened *opened)
{
    const TlTimeline *timeline = opened->timeline;
    if (opened->from <= timeline->end && opened->to >= timeline->begin)
        return;
    g_autofree char *length = tl_units_duration(tl_time_subtract(timeline->end, timeline->begin));
    fprintf(stderr,
            "tracelane: note: The range lies outside the trace, which lasts %s. A time counts from its "
            "start, or with @ in front on its own clock.\n",
            length);
}

typedef struct {
    TlSink sink;
    const TlTimeline *timeline;
    TlProgress progress;
    TlProgressLine *line;
    const TlInterrupt *interrupt; /* for --follow */
    bool is_file;
    GString *held;
    size_t least_bytes; /* that are worth a check of all files */
} Output;

/* Nothing is printed that was read from a file after it changed. */
static bool check_and_write(Output *output, const void *data, size_t size, GError **error)
{
    /* What goes into a pipe may reach the same terminal. */
    if (!output->is_file)
        g_clear_pointer(&output->line, tl_progress_line_free);
    return tl_timeline_check(output->timeline, error) && tl_sink_write(output->sink, data, size, error);
}

static bool write_held(Output *output, GError **error)
{
    bool written =
        output->held->len == 0 || check_and_write(output, output->held->str, output->held->len, error);
    g_string_truncate(output->held, 0);
    return written;
}

/* The more files there are to check, the more output is collected for each check. */
static bool write_output(void *target, const void *data, size_t size, GError **error)
{
    Output *output = target;
    if (output->held->len == 0 && size >= output->least_bytes)
        return check_and_write(output, data, size, error);
    g_string_append_len(output->held, data, (gssize)size);
    return output->held->len < output->least_bytes || write_held(output, error);
}

static size_t bytes_worth_a_check(const TlTimeline *timeline)
{
    size_t n_files = 0;
    for (size_t i = 0; i < timeline->n_traces; i++)
        n_files += tl_trace_n_files(timeline->traces[i].trace);
    return n_files > FEW_FILES ? n_files * BYTES_PER_CHECKED_FILE : 0;
}

static bool run_once(const TlCommand *command, const TlOptions *options, const TlOpened *opened,
                     Output *output, GError **error)
{
    output->timeline = opened->timeline;
    tl_progress_begin(&output->progress, NULL, 0);
    g_autoptr(GString) held = output->held = g_string_new(NULL);
    output->least_bytes = bytes_worth_a_check(opened->timeline);
    return command->run(options, opened, (TlSink){write_output, output}, &output->progress, error) &&
           write_held(output, error);
}

static bool follow(const TlCommand *command, const TlOptions *options, TlOpened *opened, Output *output,
                   GError **error)
{
    g_clear_pointer(&output->line, tl_progress_line_free);
    return command->follow(options, opened, output->interrupt, output->sink, error);
}

static TlOpened *open_and_run(const TlCommand *command, const TlOptions *options, Output *output,
                              GError **error)
{
    TlOpenPurpose purpose = command->choose_purpose ? command->choose_purpose(options) : command->opens_for;
    g_autoptr(TlOpened) opened = tl_open(options, purpose, &output->progress, error);
    if (!opened || !tl_check_analysis_options(options, opened->content->whole, error))
        return NULL;

    /* These become errors of write(). A reader that has seen enough, like head, is no failure. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* A larger pipe takes a batch of records at once. On anything else this fails, harmlessly. */
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
    bool done = (options->follow ? follow(command, options, opened, output, error)
                                 : run_once(command, options, opened, output, error)) ||
                g_error_matches(*error, TL_ERROR, TL_ERROR_CANCELLED);
    return done ? g_steal_pointer(&opened) : NULL;
}

static Status run_command(const TlCommand *command, const TlOptions *options, TlSink standard_output)
{
    g_autoptr(GError) error = NULL;
    if (command->reads_no_trace)
        return (!command->check || command->check(options, &error)) &&
                       command->run(options, NULL, standard_output, NULL, &error)
                   ? STATUS_WHOLE
                   : fail(error);
    if (options->paths->len == 0 && !options->view)
        g_set_error(&error, TL_ERROR, TL_ERROR_USAGE, "%s needs %sa trace.", command->name,
                    command->takes & TL_TAKES_SQL ? "SQL and " : "");
    if (error || !command->check(options, &error))
        return fail(error);
    struct stat status;
    Output output = {.sink = standard_output,
                     .is_file = fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode)};
    g_autoptr(TlInterrupt) interrupt = options->follow ? tl_interrupt_new(&output.progress) : NULL;
    output.interrupt = interrupt;
    output.line = tl_progress_line_new(&output.progress);
    g_autoptr(TlOpened) opened = open_and_run(command, options, &output, &error);
    g_clear_pointer(&output.line, tl_progress_line_free);
    if (!opened)
        return tl_progress_is_cancelled(&output.progress) &&
                       g_error_matches(error, TL_ERROR, TL_ERROR_CANCELLED)
                   ? STATUS_WHOLE
                   : fail(error);

    tl_note_idle_filter(options, (const TlContent *[]){opened->content}, 1);
    note_stray_range(opened);
    if (!command->compares_traces)
        note_alignment(opened);
    bool damaged = false;
    for (size_t i = 0; i < opened->timeline->n_traces; i++)
        damaged |= print_diagnostics(opened->timeline->traces[i].trace);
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
    tl_explain_running_out_of_memory();
    g_autoptr(GError) error = NULL;
    bool asks_for_help = g_strcmp0(argv[1], "help") == 0 && !g_file_test("help", G_FILE_TEST_EXISTS);
    const TlCommand *command = find_command(argv[asks_for_help ? 2 : 1]);
    g_autoptr(TlOptions) options = command ? tl_options_parse(argv + 2, command->takes, &error)
                                           : tl_options_parse(argv + 1, TL_TAKES_FOLLOW, &error);
    if (!options)
        return fail(error);

    TlOpenOutput standard_output = {STDOUT_FILENO, "to standard output"};
    options->help |= asks_for_help;
    if (options->help || options->version)
        return print_about(options, command, tl_sink_for_output(&standard_output));
    if (!tl_cache_read_settings(&(TlCacheSettings){0}, &error))
        return fail(error);
    TlTextRange mistake = {0};
    g_autoptr(TlFilter) filter = options->filter ? tl_filter_parse(options->filter, &mistake, &error) : NULL;
    if (options->filter && !filter)
        return fail_in_filter(options->filter, mistake, error);
    /* Without the window's program it only records. */
    if (command == &tl_command_record && (g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY")))
        tl_launch_window(argv, NULL);
    if (command) {
        tl_open_take_view(options);
        return run_command(command, options, tl_sink_for_output(&standard_output));
    }
    if (check_first_trace(options, &error))
        tl_launch_window(argv, &error);
    return fail(error);
}
