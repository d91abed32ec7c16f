#include "cli/command.h"

#include "analysis/sources/sources.h"
#include "analysis/stats/stats.h"
#include "cli/analysis-options.h"
#include "export/table-writer.h"
#include "open/usage.h"

#include <stdio.h>

/* In the order of TlStatsBy. */
static const char *const tables[] = {"type",   "track",  "span", "thread", "process",
                                     "symbol", "module", "line", NULL};
static const char *const formats[] = {"text", "jsonl", "csv", NULL};

static TlStatsBy table_of(const TlOptions *options)
{
    TlStatsBy by = TL_STATS_TYPE;
    while (options->by && !g_str_equal(options->by, tables[by]))
        by++;
    return by;
}

static bool check(const TlOptions *options, GError **error)
{
    if (options->by && !g_strv_contains(tables, options->by))
        return tl_usage_error(
            error, "--by needs type, track, span, thread, process, symbol, module or line, not \"%s\".",
            options->by);
    if (options->format && !g_strv_contains(formats, options->format))
        return tl_usage_error(error, "--format needs text, jsonl or csv, not \"%s\".", options->format);
    if ((options->split_by || options->per) && !tl_stats_can_break_down(table_of(options)))
        return tl_usage_error(error, "%s goes with --by=type, track or span.",
                              options->split_by ? "--split-by" : "--per");
    return true;
}

static void print_scheduling_notes(const TlAnalyses *analyses)
{
    for (size_t i = 0; i < analyses->n_traces; i++) {
        const TlSched *sched = analyses->traces[i].sched;
        if (sched && sched->note)
            fprintf(stderr, "tracelane: note: %s\n", sched->note);
    }
}

static void print_span_note(const TlAnalyses *analyses)
{
    uint64_t count = 0;
    for (size_t i = 0; i < analyses->n_traces; i++)
        count += tl_spans_count_broken(analyses->traces[i].spans);
    if (count > 0)
        fprintf(stderr,
                "tracelane: note: %" G_GUINT64_FORMAT " %s no duration, because events may be missing or the "
                "clock stepped back before %s.\n",
                count, count == 1 ? "span of the trace has" : "spans of the trace have",
                count == 1 ? "its end" : "their ends");
}

static TlTable *make_table(const TlOptions *options, const TlOpened *opened, TlProgress *progress,
                           GError **error)
{
    TlStatsBy by = table_of(options);
    TlAnalysisParts parts = by == TL_STATS_SPAN                               ? TL_ANALYSE_SPANS
                            : by == TL_STATS_THREAD || by == TL_STATS_PROCESS ? TL_ANALYSE_SCHEDULING
                                                                              : 0;
    if (tl_stats_is_of_profile(by) && g_strcmp0(opened->file->view->profile, TL_PROFILE_OFF_CPU) == 0)
        parts = TL_ANALYSE_SCHEDULING;
    g_autoptr(TlAnalyses) analyses = tl_analyses_build(opened->timeline, &opened->file->view->rules, parts,
                                                       opened->content->analyses, progress, error);
    if (!analyses)
        return NULL;
    print_scheduling_notes(analyses);
    if (by == TL_STATS_SPAN)
        print_span_note(analyses);
    TlScope scope = {.timeline = opened->timeline,
                     .from = opened->from,
                     .to = opened->to,
                     .profile_trace = opened->file->view->profile_trace};
    TlAnalysedSource source;
    tl_scope_set_profile(&scope, opened->file->view->profile, &source, &opened->file->view->rules, analyses);
    if (tl_stats_is_of_profile(by))
        tl_note_profile_type(&scope);
    g_autofree TlSpans **spans = tl_analyses_spans(analyses);
    g_autofree TlSched **sched = tl_analyses_sched(analyses);
    return tl_stats_break_down(&scope, by, (TlBreakdown){options->split_by, options->per}, spans, sched,
                               progress, error);
}

static void explain_no_rows(const char *by, const char *profile)
{
    bool is_of_profile =
        g_strcmp0(by, "symbol") == 0 || g_strcmp0(by, "module") == 0 || g_strcmp0(by, "line") == 0;
    if (g_strcmp0(by, "span") == 0 || (is_of_profile && g_strcmp0(profile, TL_PROFILE_SPANS) == 0))
        fputs("tracelane: note: No span lies here. --span=BEGIN,END makes spans of any two event "
              "types.\n",
              stderr);
    else if (g_strcmp0(by, "process") == 0)
        fputs("tracelane: note: No thread here is known to belong to a process. Try --by=thread.\n", stderr);
    else if (is_of_profile && g_strcmp0(profile, TL_PROFILE_OFF_CPU) == 0)
        fputs("tracelane: note: No wait with a known end lies here.\n", stderr);
    else if (is_of_profile)
        fputs("tracelane: note: No event here has a call stack. \"perf record -g\" records them.\n", stderr);
}

static bool run(const TlOptions *options, const TlOpened *opened, TlSink standard_output,
                TlProgress *progress, GError **error)
{
    g_autoptr(TlTable) table = make_table(options, opened, progress, error);
    if (!table)
        return false;
    if (table->rows->len == 0)
        explain_no_rows(options->by, opened->file->view->profile);
    if (table->note)
        fprintf(stderr, "tracelane: note: %s\n", table->note);
    g_autoptr(GString) text = g_string_new(NULL);
    tl_table_append(text, table, options->format, opened->timeline->begin);
    return tl_sink_write(standard_output, text->str, text->len, error);
}

static TlOpenPurpose choose_purpose(const TlOptions *options)
{
    TlStatsBy by = table_of(options);
    if (tl_stats_is_of_profile(by))
        return TL_OPEN_FOR_STACKS;
    return by == TL_STATS_TYPE || by == TL_STATS_TRACK ? TL_OPEN_FOR_LISTING : TL_OPEN_FOR_RECORDS;
}

const TlCommand tl_command_stats = {
    .name = "stats",
    .synopsis = "[--by=type|track|span|thread|process|symbol|module|line] [--format=text|jsonl|csv]",
    .purpose = "Count events, and sum up spans, run times or samples",
    .takes = TL_TAKES_BY | TL_TAKES_FIELDS | TL_TAKES_FORMAT,
    .choose_purpose = choose_purpose,
    .check = check,
    .run = run,
};
