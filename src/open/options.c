/* GOption would lose the order of traces named with and without a flag, and has no short prefixes. */
#include "open/options.h"

#include "analysis/scope.h"
#include "analysis/spans/spans.h"
#include "base/units.h"
#include "open/usage.h"
#include "view/file/view-file.h"

#include <math.h>

#define MIN_PICTURE_SIDE 16
#define MIN_PREFIX 4

/* A setter gets the member of TlOptions that the table names, and says whether the value is right. */
typedef struct {
    TlOptions *options;
    void *member;
    const char *value;
} Setting;

typedef struct {
    const char *name;
    const char *value_name; /* NULL for a switch */
    const char *help;
    bool (*set)(Setting setting);
    size_t member;
    const char *expected; /* for a value that can be wrong */
    const char *short_name;
    TlOptionSet only_for;
    bool from_g2; /* which also takes a prefix of the name */
} Option;

static bool set_switch(Setting setting)
{
    *(bool *)setting.member = true;
    return true;
}

static bool set_string(Setting setting)
{
    *(const char **)setting.member = tl_arena_strdup(&setting.options->strings, setting.value);
    return true;
}

static bool add_path(Setting setting)
{
    g_ptr_array_add(setting.options->paths, g_strdup(setting.value));
    return true;
}

static bool set_time(Setting setting)
{
    TlTimeOption *time = setting.member;
    *time = (TlTimeOption){.given = true, .absolute = setting.value[0] == '@'};
    return tl_units_parse_duration(setting.value + time->absolute, &time->ns, NULL);
}

static bool set_range(Setting setting)
{
    TlRangeOption *range = setting.member;
    *range = (TlRangeOption){.given = true};
    g_auto(GStrv) ends = g_strsplit(setting.value, "..", 2);
    return g_strv_length(ends) == 2 &&
           (!*ends[0] || set_time((Setting){.member = &range->from, .value = ends[0]})) &&
           (!*ends[1] || set_time((Setting){.member = &range->to, .value = ends[1]}));
}

static bool set_profile_trace(Setting setting)
{
    guint64 number = 0;
    bool is_number = g_ascii_string_to_unsigned(setting.value, 10, 1, G_MAXINT, &number, NULL);
    setting.options->profile_trace = is_number ? (int)number : TL_SUM_OF_TRACES;
    return is_number || g_str_equal(setting.value, "all");
}

static bool set_group(Setting setting)
{
    bool by_cpu = g_str_equal(setting.value, "cpu");
    setting.options->group_given = true;
    setting.options->group_by = by_cpu ? TL_GROUP_CPU : TL_GROUP_THREAD;
    return by_cpu || g_str_equal(setting.value, "thread");
}

static bool set_align(Setting setting)
{
    bool by_clock = g_str_equal(setting.value, "clock");
    setting.options->align = by_clock ? TL_ALIGN_CLOCK : TL_ALIGN_START;
    return by_clock || g_str_equal(setting.value, "start");
}

static bool add_shift(Setting setting)
{
    g_auto(GStrv) parts = g_strsplit(setting.value, ":", 2);
    guint64 number = 0;
    TlShiftOption shift;
    if (g_strv_length(parts) != 2 || !g_ascii_string_to_unsigned(parts[0], 10, 1, G_MAXINT, &number, NULL) ||
        !tl_units_parse_duration(parts[1], &shift.ns, NULL))
        return false;
    shift.trace_id = number - 1;
    g_array_append_val(setting.options->shifts, shift);
    return true;
}

static bool add_span_rule(Setting setting)
{
    TlSpanRule *rule = tl_span_rule_parse(setting.value, NULL);
    if (rule)
        g_ptr_array_add(setting.options->span_rules, rule);
    return rule != NULL;
}

static bool set_rate(Setting setting)
{
    char *end = NULL;
    double rate = g_ascii_strtod(setting.value, &end);
    *(double *)setting.member = rate;
    return *end == '\0' && isfinite(rate) && rate > 0;
}

static bool set_side(Setting setting)
{
    guint64 side = 0;
    bool valid =
        g_ascii_string_to_unsigned(setting.value, 10, MIN_PICTURE_SIDE, TL_MAX_PICTURE_SIDE, &side, NULL);
    *(int *)setting.member = (int)side;
    return valid;
}

static bool set_tid(Setting setting)
{
    return g_ascii_string_to_signed(setting.value, 10, 1, INT64_MAX, setting.member, NULL);
}

static bool set_pid(Setting setting)
{
    return g_ascii_string_to_signed(setting.value, 10, 1, INT32_MAX, setting.member, NULL);
}

static bool set_keep(Setting setting)
{
    return tl_units_parse_duration(setting.value, setting.member, NULL) && setting.options->keep > 0;
}

#define MEMBER(name) .member = offsetof(TlOptions, name)
#define A_TIME "a time such as 1.5s, 20ms, 300us or 7ns, with @ in front for the trace's own clock"
#define A_RANGE "two times such as 1s..2.5s, of which either may be left out"
#define A_SIDE "a number from " G_STRINGIFY(MIN_PICTURE_SIDE) " to " G_STRINGIFY(TL_MAX_PICTURE_SIDE)

static const Option table[] = {
    {"--by", "WHAT", "what a row stands for; the first above is the default", set_string, MEMBER(by),
     .only_for = TL_TAKES_BY},
    {"--split-by", "FIELD", "a row for each value of this field", set_string, MEMBER(split_by),
     .only_for = TL_TAKES_FIELDS},
    {"--per", "FIELD", "sum up this field, and give the time of spans for each unit of it", set_string,
     MEMBER(per), .only_for = TL_TAKES_FIELDS},
    {"--format", "FORMAT", "one of those above; where optional, the first by default", set_string,
     MEMBER(format), .only_for = TL_TAKES_FORMAT},
    {"--output", "FILE", "the file to write", set_string, MEMBER(output), .short_name = "-o",
     .only_for = TL_TAKES_OUTPUT | TL_TAKES_RECORDING},
    {"--pid", "PID", "record this process, which is running already", set_pid, MEMBER(pid),
     "the id of a process", .short_name = "-p", .only_for = TL_TAKES_RECORDING},
    {"--width", "N", "width in pixels (default 1600)", set_side, MEMBER(width), A_SIDE,
     .only_for = TL_TAKES_SIZE},
    {"--height", "N", "height in pixels (default: what the tracks need)", set_side, MEMBER(height), A_SIDE,
     .only_for = TL_TAKES_SIZE},
    {"--tid", "N", "the thread whose critical path is wanted, over --from and --to", set_tid, MEMBER(tid),
     "the id of a thread", .only_for = TL_TAKES_TID},
    {"--clear", NULL, "first remove all that are not in use", set_switch, MEMBER(clear),
     .only_for = TL_TAKES_CLEAR},
    {"--before", "FROM..TO", "the range that counts as before", set_range, MEMBER(before), A_RANGE,
     .only_for = TL_TAKES_SIDES},
    {"--after", "FROM..TO", "the range that counts as after", set_range, MEMBER(after), A_RANGE,
     .only_for = TL_TAKES_SIDES},
    {"--follow", NULL, "go on reading while the trace is written", set_switch, MEMBER(follow),
     .only_for = TL_TAKES_FOLLOW},
    {"--keep", "TIME", "while following, drop what is older than this", set_keep, MEMBER(keep),
     "a length of time such as 30s", .only_for = TL_TAKES_FOLLOW | TL_TAKES_RECORDING},
    {"--from", "TIME", "start at this time", set_time, MEMBER(from), A_TIME},
    {"--to", "TIME", "end at this time, which is included", set_time, MEMBER(to), A_TIME},
    {"--filter", "EXPR", "only the records that match, such as 'tid == 812 and not idle'", set_string,
     MEMBER(filter)},
    {"--view", "FILE", "a saved view; it names its traces, so TRACE may be left out", set_string,
     MEMBER(view)},
    {"--group", "thread|cpu", "a track for each thread (default) or CPU", set_group,
     .expected = "thread or cpu"},
    {"--track-by", "FIELD", "a track for each value of a field", set_string, MEMBER(track_by)},
    {"--span", "BEGIN,END[,KEY[,NAME]]", "pair two event types into spans, by the field KEY", add_span_rule,
     .expected = "two event types and perhaps a field, such as rx,tx,id"},
    {"--running", "TYPE", "the event type that says that its track starts to run", set_string,
     MEMBER(sched_rule.running)},
    {"--ready", "TYPE", "the event type that says that its track is ready to run", set_string,
     MEMBER(sched_rule.ready)},
    {"--profile", "TYPE", "what profiles weigh: a type, off-cpu or spans (default: CPU time)", set_string,
     MEMBER(profile)},
    {"--profile-trace", "N|all", "the trace that profiles are of (default: the first), or their sum",
     set_profile_trace, .expected = "a trace's number from 1, or all"},
    {"--align", "clock|start", "line several traces up by clock or by their starts", set_align,
     .expected = "clock or start"},
    {"--shift", "N:TIME", "move the Nth trace, from 1, by this time", add_shift,
     .expected = "a trace's number and a time, such as 2:-1.5ms"},
    {"--symfs", "DIR", "look for programs and libraries under this folder", set_string, MEMBER(load.symfs)},
    {"--kallsyms", "FILE", "the traced kernel's symbols", set_string, MEMBER(load.kallsyms)},
    {"--debuginfod", NULL, "download missing symbols from the servers in DEBUGINFOD_URLS", set_switch,
     MEMBER(load.debuginfod)},
    {"--no-inline", NULL, "leave inlined functions out of stacks", set_switch, MEMBER(load.no_inline)},
    {"--pointdefs", "FILE", "the event definitions of a Gist log", set_string, MEMBER(load.pointdefs),
     .from_g2 = true},
    {"--ticks-per-us", "N", "the clock rate of a trace.dat, or of a Gist log (1000)", set_rate,
     MEMBER(load.ticks_per_us), "a number above 0", .from_g2 = true},
    {"--no-cache", NULL, "neither read nor keep an index on disk", set_switch, MEMBER(load.no_cache)},
    {"--cpel-input", "FILE", "names a trace, as in g2", add_path, .from_g2 = true},
    {"--clib-input", "FILE", "names a trace, as in g2", add_path, .from_g2 = true},
    {"--event-log", "FILE", "names a trace, as in g2", add_path, .from_g2 = true},
    {"--help", NULL, "show this help", set_switch, MEMBER(help), .short_name = "-h"},
    {"--version", NULL, "show the version", set_switch, MEMBER(version)},
};

static const Option *find_option(const char *name)
{
    for (const Option *option = table; option < table + G_N_ELEMENTS(table); option++) {
        if (g_str_equal(name, option->name) || g_strcmp0(name, option->short_name) == 0 ||
            (option->from_g2 && strlen(name) >= MIN_PREFIX && g_str_has_prefix(option->name, name)))
            return option;
    }
    return NULL;
}

static bool apply(TlOptions *options, const Option *option, const char *value, GError **error)
{
    if (!option->value_name && value)
        return tl_usage_error(error, "%s takes no value.", option->name);
    if (option->value_name && (!value || !*value))
        return tl_usage_error(error, "%s needs a value: %s=%s.", option->name, option->name,
                              option->value_name);
    if (!option->set((Setting){options, (char *)options + option->member, value}))
        return tl_usage_error(error, "%s needs %s, not \"%s\".", option->name, option->expected, value);
    return true;
}

/* Returns how many arguments it used, or 0. */
static size_t parse_option(TlOptions *options, char *const *arguments, TlOptionSet takes, GError **error)
{
    const char *equals = strchr(arguments[0], '=');
    g_autofree char *name = g_strndup(arguments[0], strcspn(arguments[0], "="));
    const Option *option = find_option(name);
    if (!option)
        return tl_usage_error(error, "There is no option %s.", name);
    if (option->only_for && !(option->only_for & takes))
        return tl_usage_error(error, "The option %s belongs to another command.", name);

    bool separate = option->value_name && !equals;
    const char *value = separate ? arguments[1] : equals ? equals + 1 : NULL;
    if (!apply(options, option, value, error))
        return 0;
    return separate ? 2 : 1;
}

bool tl_options_check_shifts(const TlOptions *options, size_t n_traces, GError **error)
{
    for (unsigned i = 0; i < options->shifts->len; i++) {
        size_t number = g_array_index(options->shifts, TlShiftOption, i).trace_id + 1;
        if (number > n_traces)
            return tl_usage_error(error, "--shift names trace %zu, and there is no such trace.", number);
    }
    return true;
}

static bool check_together(const TlOptions *options, GError **error)
{
    const TlTimeOption *from = &options->from;
    const TlTimeOption *to = &options->to;
    if (from->given && to->given && from->absolute == to->absolute && from->ns > to->ns)
        return tl_usage_error(error, "--from is later than --to.");

    if ((options->paths->len > 0 || !options->view) &&
        !tl_options_check_shifts(options, options->paths->len, error))
        return false;

    if (options->sched_rule.ready && !options->sched_rule.running)
        return tl_usage_error(error, "--ready needs --running.");

    unsigned standard_inputs = 0;
    for (unsigned i = 0; i < options->paths->len; i++)
        standard_inputs += g_str_equal(options->paths->pdata[i], "-");
    return standard_inputs <= 1 || tl_usage_error(error, "Standard input can be read only once.");
}

TlOptions *tl_options_new(void)
{
    TlOptions *options = g_new0(TlOptions, 1);
    options->paths = g_ptr_array_new_with_free_func(g_free);
    options->shifts = g_array_new(FALSE, FALSE, sizeof(TlShiftOption));
    options->span_rules = g_ptr_array_new_with_free_func((GDestroyNotify)tl_span_rule_free);
    return options;
}

void tl_options_free(TlOptions *options)
{
    g_ptr_array_unref(options->paths);
    g_clear_pointer(&options->command, g_ptr_array_unref);
    g_array_unref(options->shifts);
    g_ptr_array_unref(options->span_rules);
    tl_arena_clear(&options->strings);
    g_free(options);
}

/* All that is left belongs to the command. */
static size_t take_command(TlOptions *options, char *const *arguments)
{
    options->command = g_ptr_array_new_with_free_func(g_free);
    for (; *arguments; arguments++)
        g_ptr_array_add(options->command, g_strdup(*arguments));
    g_ptr_array_add(options->command, NULL);
    return options->command->len - 1;
}

static bool check_recording(const TlOptions *options, GError **error)
{
    if (!options->help && !options->version && !options->command == !options->pid)
        return tl_usage_error(error, "record needs either -p PID or a command after --.");
    return g_strcmp0(options->output, "-") != 0 ||
           tl_usage_error(error, "record writes a file, not standard output.");
}

TlRecordRequest tl_options_record_request(const TlOptions *options)
{
    return (TlRecordRequest){options->command ? (char **)options->command->pdata : NULL, options->pid,
                             options->output};
}

TlOptions *tl_options_parse(char *const *arguments, TlOptionSet takes, GError **error)
{
    g_autoptr(TlOptions) options = tl_options_new();
    bool only_paths = false;
    while (*arguments) {
        size_t used = 1;
        bool is_operand = only_paths || arguments[0][0] != '-' || g_str_equal(*arguments, "-");
        /* SQL may begin with a comment. */
        if ((takes & TL_TAKES_SQL) && !options->sql && (is_operand || g_str_has_prefix(*arguments, "-- ")))
            options->sql = tl_arena_strdup(&options->strings, *arguments);
        else if (is_operand && (takes & TL_TAKES_RECORDING))
            used = take_command(options, arguments);
        else if (is_operand)
            g_ptr_array_add(options->paths, g_strdup(*arguments));
        else if (g_str_equal(*arguments, "--"))
            only_paths = true;
        else
            used = parse_option(options, arguments, takes, error);
        if (used == 0)
            return NULL;
        arguments += used;
    }
    if (options->track_by) {
        options->group_given = true;
        options->group_by = TL_GROUP_FIELD;
    }
    if ((takes & TL_TAKES_RECORDING) && !check_recording(options, error))
        return NULL;
    return check_together(options, error) ? g_steal_pointer(&options) : NULL;
}

void tl_options_append_help(GString *out, TlOptionSet set)
{
    for (const Option *option = table; option < table + G_N_ELEMENTS(table); option++) {
        if (set == TL_TAKES_COMMON ? option->only_for != TL_TAKES_COMMON : !(option->only_for & set))
            continue;
        g_autoptr(GString) usage = g_string_new(NULL);
        if (option->short_name)
            g_string_append_printf(usage, "%s, ", option->short_name);
        g_string_append(usage, option->name);
        if (option->value_name)
            g_string_append_printf(usage, "=%s", option->value_name);
        g_string_append_printf(out, "  %-24s%s\n", usage->str, option->help);
    }
}
