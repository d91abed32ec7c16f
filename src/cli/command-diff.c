#include "cli/command.h"

#include "analysis/diff/diff.h"
#include "analysis/sources/sources.h"
#include "cli/analysis-options.h"
#include "export/table-writer.h"
#include "open/usage.h"

#include <stdio.h>

static const struct {
    const char *name;
    TlStatsBy by;
    TlAnalysisParts needs;
} tables[] = {
    {"symbol", TL_STATS_SYMBOL, 0},
    {"span", TL_STATS_SPAN, TL_ANALYSE_SPANS},
    {"thread", TL_STATS_THREAD, TL_ANALYSE_SCHEDULING},
    {"type", TL_STATS_TYPE, 0},
};
static const char *const formats[] = {"text", "jsonl", "csv", NULL};

/* The number of tables if there is no such one. */
static size_t find_table(const char *name)
{
    size_t at = 0;
    while (name && at < G_N_ELEMENTS(tables) && !g_str_equal(name, tables[at].name))
        at++;
    return at;
}

static bool check_traces(const TlOptions *options, size_t n_traces, GError **error)
{
    return n_traces == 2 || (n_traces == 1 && options->before.given && options->after.given) ||
           tl_usage_error(error,
                          "diff needs two traces, or one with --before=FROM..TO and --after=FROM..TO.");
}

static bool check(const TlOptions *options, GError **error)
{
    if (find_table(options->by) == G_N_ELEMENTS(tables))
        return tl_usage_error(error, "--by needs symbol, span, thread or type, not \"%s\".", options->by);
    if (options->format && !g_strv_contains(formats, options->format))
        return tl_usage_error(error, "--format needs text, jsonl or csv, not \"%s\".", options->format);
    return options->paths->len == 0 || check_traces(options, options->paths->len, error);
}

/* Each trace counts from its own start, or on its own clock. */
static int64_t resolve(TlTimeOption time, const TlAlignedTrace *aligned, int64_t fallback)
{
    if (!time.given)
        return fallback;
    return tl_time_add(tl_time_add(time.ns, time.absolute ? 0 : aligned->trace->begin), aligned->shift);
}

static bool choose_scope(TlScope *scope, TlSide side, const TlOptions *options, const TlOpened *opened,
                         GError **error)
{
    const char *option = side == TL_BEFORE ? "--before" : "--after";
    TlRangeOption range = side == TL_BEFORE ? options->before : options->after;
    uint32_t trace_id = opened->timeline->n_traces > 1 ? side : 0;
    const TlAlignedTrace *aligned = &opened->timeline->traces[trace_id];
    if (range.given && !aligned->trace->timed)
        return tl_usage_error(error, "%s has no times, so %s does not apply.", aligned->trace->path, option);
    if (!range.given)
        range = (TlRangeOption){.from = options->from, .to = options->to};
    scope->from = resolve(range.from, aligned, INT64_MIN);
    scope->to = resolve(range.to, aligned, INT64_MAX);
    scope->only_trace = trace_id + 1;
    if (scope->from > scope->to)
        return tl_usage_error(error, "%s ends before it begins.", option);
    if (scope->from > tl_time_add(aligned->trace->end, aligned->shift) ||
        scope->to < tl_time_add(aligned->trace->begin, aligned->shift))
        return tl_usage_error(error, "The range for %s lies outside %s.", option + 2, aligned->trace->path);
    return true;
}

static bool run(const TlOptions *options, const TlOpened *opened, TlSink standard_output,
                TlProgress *progress, GError **error)
{
    const TlView *view = opened->file->view;
    TlScope both = {.timeline = opened->timeline};
    TlAnalysedSource source;
    tl_scope_set_profile(&both, view->profile, &source, &view->rules, NULL);
    TlScope scopes[TL_N_SIDES] = {both, both};
    if (!check_traces(options, opened->timeline->n_traces, error) ||
        !choose_scope(&scopes[TL_BEFORE], TL_BEFORE, options, opened, error) ||
        !choose_scope(&scopes[TL_AFTER], TL_AFTER, options, opened, error))
        return false;
    g_autoptr(TlContent) before = tl_opened_part(opened, scopes[TL_BEFORE].from, scopes[TL_BEFORE].to,
                                                 opened->content, progress, error);
    g_autoptr(TlContent) after =
        before ? tl_opened_part(opened, scopes[TL_AFTER].from, scopes[TL_AFTER].to, before, progress, error)
               : NULL;
    if (!after)
        return false;
    scopes[TL_BEFORE].timeline = before->shown;
    scopes[TL_AFTER].timeline = after->shown;
    tl_note_idle_filter(options, (const TlContent *[]){before, after}, TL_N_SIDES);
    size_t choice = find_table(options->by);
    g_autoptr(TlAnalyses) analyses =
        tl_analyses_build(opened->timeline, &view->rules, tables[choice].needs,
                          after->analyses ? after->analyses : before->analyses, progress, error);
    g_autoptr(TlTable) table =
        analyses ? tl_diff_table(scopes, tables[choice].by, analyses, progress, error) : NULL;
    if (!table)
        return false;
    const char *gap = tl_diff_explain_gap(table, tables[choice].by);
    if (gap)
        fprintf(stderr, "tracelane: note: %s\n", gap);
    g_autoptr(GString) text = g_string_new(NULL);
    tl_table_append(text, table, options->format, opened->timeline->begin);
    return tl_sink_write(standard_output, text->str, text->len, error);
}

const TlCommand tl_command_diff = {
    .name = "diff",
    .synopsis = "[--by=symbol|span|thread|type] [--format=text|jsonl|csv]",
    .purpose = "Compare two traces, before and after, or two ranges of one",
    .takes = TL_TAKES_BY | TL_TAKES_FORMAT | TL_TAKES_SIDES,
    .compares_traces = true,
    .opens_for = TL_OPEN_FOR_PARTS,
    .check = check,
    .run = run,
};
