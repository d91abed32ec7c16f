/* A content that was filtered for a range gives the same answers about that range as a whole one. */
#include "analysis/sources/sources.h"
#include "analysis/stats/stats.h"
#include "export/export.h"
#include "export/table-writer.h"
#include "support/fixtures.h"
#include "support/string-sink.h"
#include "support/suite.h"
#include "view/content.h"

#define N_RANGES 3

static void append_table(GString *out, const TlScope *scope, TlStatsBy by, const TlAnalyses *analyses)
{
    g_autofree TlSpans **spans = tl_analyses_spans(analyses);
    g_autofree TlSched **sched = tl_analyses_sched(analyses);
    g_autoptr(TlTable) table = tl_stats_table(scope, by, spans, sched, NULL, NULL);
    tl_table_append_jsonl(out, table);
}

/* Without `analyses`, only what lists records. A filter about spans chooses threads by the range. */
static char *describe(const TlContent *content, const TlView *view, TlContentRange range,
                      const TlAnalyses *analyses, bool with_threads)
{
    GString *out = g_string_new(NULL);
    TlExport export = {{content->shown, range.from, .to = range.to}, analyses, NULL};
    ck_assert(tl_export_find_format("csv", NULL)->write(&export, tl_sink_for_string(out), NULL, NULL));
    for (TlStatsBy by = TL_STATS_TYPE; by <= TL_STATS_TRACK; by++) {
        g_autoptr(TlTable) table = tl_stats_table(&export.scope, by, NULL, NULL, NULL, NULL);
        tl_table_append_jsonl(out, table);
    }
    if (analyses)
        append_table(out, &export.scope, TL_STATS_SPAN, analyses);
    if (analyses && with_threads) {
        append_table(out, &export.scope, TL_STATS_THREAD, analyses);
        ck_assert(tl_export_find_format("chrome", NULL)->write(&export, tl_sink_for_string(out), NULL, NULL));
        TlAnalysedSource source;
        tl_scope_set_profile(&export.scope, TL_PROFILE_OFF_CPU, &source, &view->rules, analyses);
        append_table(out, &export.scope, TL_STATS_SYMBOL, analyses);
    }
    return g_string_free(out, FALSE);
}

static void check_view(const GPtrArray *traces, const TlView *view, GRand *random)
{
    g_autoptr(TlContent) whole = tl_content_build(traces, view, TL_CONTENT_RECORDS, NULL, NULL, NULL);
    g_autoptr(TlAnalyses) analyses =
        tl_analyses_build(whole->whole, &view->rules, TL_ANALYSE_ALL, whole->analyses, NULL, NULL);
    double length = (double)(whole->whole->end - whole->whole->begin);
    for (int i = 0; i < N_RANGES; i++) {
        int64_t from = whole->whole->begin + (int64_t)g_rand_double_range(random, 0, length);
        TlContentRange range = {from, from + (int64_t)(length / (i == 1 ? 2000 : 30)), i == 0};
        g_autoptr(TlContent) part =
            tl_content_build_between(traces, view, TL_CONTENT_RECORDS, range, NULL, NULL, NULL);
        g_autoptr(TlAnalyses) own =
            range.only_lists
                ? NULL
                : tl_analyses_build(part->whole, &view->rules, TL_ANALYSE_ALL, part->analyses, NULL, NULL);
        g_autofree char *expected =
            describe(whole, view, range, own ? analyses : NULL, !whole->matches_are_spans);
        g_autofree char *found = describe(part, view, range, own, !whole->matches_are_spans);
        tl_test_assert_same_text(found, expected, view->filter);
        ck_assert_pstr_eq(part->missing_key, whole->missing_key);
        if (view->filter)
            ck_assert_uint_eq(tl_index_rank(part->shown->traces[0].index, 0, range.from), 0);
    }
}

static void check_sample(const char *name, const char *hidden_type, const char *const *filters)
{
    g_autofree char *path = g_build_filename(g_getenv("TL_SAMPLES"), name, NULL);
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)tl_trace_unref);
    g_ptr_array_add(traces, tl_test_open(path, &(TlLoadOptions){.no_cache = true}));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i <= g_strv_length((char **)filters); i++) {
        for (TlGroupBy by = TL_GROUP_THREAD; by <= TL_GROUP_FIELD; by++) {
            g_autoptr(TlView) view = tl_view_new();
            view->group_by = by;
            view->only_matches = true;
            tl_view_set_text(&view->track_by, by == TL_GROUP_FIELD ? "name" : NULL);
            tl_view_set_text(&view->filter, filters[i]);
            if (!filters[i] || g_rand_boolean(random))
                g_hash_table_insert(view->types, g_strdup(hidden_type), GINT_TO_POINTER(false));
            check_view(traces, view, random);
        }
    }
}

START_TEST(test_perf)
{
    check_sample(
        "convoy.perf.data", "sched:sched_waking",
        (const char *[]){"name ~ switch", "tid == 4101", "futex", "duration > 1ms", "next_pid > 0", NULL});
}

START_TEST(test_ctf)
{
    check_sample("web-server.ctf", "syscall_entry_openat",
                 (const char *[]){"orders", "ret > 3000", "fd == 4 and ret > 5", "fd == 4 and not ret > 5",
                                  "duration > 20us", "gap > 10us", "rett == 1", NULL});
}

TL_TEST_MAIN("content-range", test_perf, test_ctf)
