#include "support/sealing.h"

#include "analysis/sources/sources.h"
#include "analysis/stats/stats.h"
#include "export/table-writer.h"
#include "support/fixtures.h"
#include "support/suite.h"

#include <inttypes.h>
#include <math.h>

static void describe_place(GString *out, const TlPlace *place)
{
    if (place)
        g_string_append_printf(out, " at %d %" PRId64 " %" PRId64 " on %u %u", place->kind, place->begin,
                               place->end, place->track, place->depth);
}

/* Takes the table. The last digits of a trend depend on the order of adding. */
static void describe_table(GString *out, TlTable *table, TlStatsBy by)
{
    int trend = tl_table_find_column(table, "trend_ns_per_s");
    for (guint i = 0; i < table->rows->len; i++) {
        TlCell *row = table->rows->pdata[i];
        g_string_append(out, row->text);
        for (size_t column = 0; column < (by == TL_STATS_THREAD ? table->n_columns : 1); column++)
            describe_place(out, tl_table_place(table, &row[column]));
        g_string_append_c(out, '\n');
        if (trend >= 0 && row[trend].present)
            row[trend].real = round(log1p(fabs(row[trend].real)) * 100);
    }
    tl_table_append_jsonl(out, table);
    tl_table_free(table);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Takes the profile, and returns its number of stacks. */
static size_t describe_profile(GString *out, TlProfile *profile)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (const TlWeighedStack *sum = profile->stacks; sum < profile->stacks + profile->n_stacks; sum++) {
        GString *line = g_string_new(profile->type.name);
        for (size_t i = 0; i < sum->stack->depth; i++) {
            const TlFunction *function = sum->stack->sites[i]->function;
            g_string_append_printf(line, ";%s %u %d", function->name, function->number, function->inlined);
        }
        g_string_append_printf(line, " %" PRIu64 " %" PRIu64, sum->weight, sum->count);
        describe_place(line, &sum->place);
        g_ptr_array_add(lines, g_string_free(line, FALSE));
    }
    g_ptr_array_sort(lines, compare_texts);
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(out, "%s\n", (const char *)lines->pdata[i]);
    tl_profile_unref(profile);
    return lines->len;
}

static char *describe_all(TlSealCheck *check, const TlScope *scope, const TlAnalyses *analyses,
                          const TlRules *rules, TlGrowth *growth)
{
    GString *out = g_string_new(NULL);
    g_autofree TlSpans **spans = tl_analyses_spans(analyses);
    g_autofree TlSched **sched = tl_analyses_sched(analyses);
    g_autoptr(TlHighlights) highlights = tl_highlights_carry_on(scope, analyses, growth, NULL, NULL);
    for (guint i = 0; i < highlights->found->len; i++) {
        const TlHighlight *found = highlights->found->pdata[i];
        g_string_append_printf(out, "%s %a %d", found->text, found->score, found->stands_out);
        describe_place(out, &found->place);
        g_string_append_c(out, '\n');
        check->n_found[found->kind]++;
    }
    for (TlStatsBy by = 0; by <= TL_STATS_LINE; by++) {
        describe_table(out, tl_stats_carry_on(scope, by, (TlBreakdown){0}, spans, sched, growth, NULL, NULL),
                       by);
    }
    describe_profile(out, tl_profile_carry_on(scope, TL_PROFILE_BY_THREAD, growth, NULL, NULL));
    TlScope weighed = *scope;
    TlAnalysedSource source;
    tl_scope_set_profile(&weighed, TL_PROFILE_SPANS, &source, rules, analyses);
    check->n_span_stacks += describe_profile(out, tl_profile_carry_on(&weighed, 0, growth, NULL, NULL));
    describe_profile(out, tl_profile_carry_on(&weighed, TL_PROFILE_BY_THREAD, growth, NULL, NULL));
    tl_scope_set_profile(&weighed, TL_PROFILE_OFF_CPU, &source, rules, analyses);
    check->n_waits +=
        describe_profile(out, tl_profile_carry_on(&weighed, TL_PROFILE_BY_THREAD, growth, NULL, NULL));
    return g_string_free(out, FALSE);
}

void tl_seal_check(TlSealCheck *check, const TlScope *scope, const TlAnalyses *analyses, const TlRules *rules,
                   int64_t changed_from, const char *what)
{
    g_auto(TlGrowth) growth = {check->seals, changed_from, NULL};
    g_autofree char *found = describe_all(check, scope, analyses, rules, &growth);
    g_autofree char *expected = describe_all(&(TlSealCheck){0}, scope, analyses, rules, NULL);
    check->seals = g_steal_pointer(&growth.next);
    tl_test_assert_same_text(found, expected, what);
}

void tl_seal_check_forget(TlSealCheck *check)
{
    g_clear_pointer(&check->seals, g_ptr_array_unref);
}
