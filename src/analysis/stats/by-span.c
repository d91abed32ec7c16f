/* The table by span. */
#include "analysis/stats/span-samples.h"
#include "analysis/stats/stats-private.h"
#include "base/units.h"

#include <glib/gi18n.h>
#include <math.h>

static const TlTableColumn columns[] = {
    {"name", N_("Span"), TL_CELL_TEXT, false},
    {"count", N_("Count"), TL_CELL_COUNT, false},
    {"total_ns", N_("Total"), TL_CELL_DURATION, false},
    {"self_ns", N_("Self"), TL_CELL_DURATION, false},
    {"min_ns", N_("Minimum"), TL_CELL_DURATION, false},
    {"p50_ns", N_("Median"), TL_CELL_DURATION, false},
    {"p99_ns", N_("99th"), TL_CELL_DURATION, false},
    {"max_ns", N_("Maximum"), TL_CELL_DURATION, false},
    {"trend_ns_per_s", N_("Trend"), TL_CELL_TREND, false},
    {"slowest_ts", N_("Slowest at"), TL_CELL_TIME, true},
    {"mean_ns", N_("Mean"), TL_CELL_DURATION, false},
    {"cut", N_("Cut by the range"), TL_CELL_COUNT, false}, /* only with a range */
};

static const char *const leading[] = {"count", "total_ns", "mean_ns", "max_ns", "p50_ns", "p99_ns", NULL};

enum {
    COLUMN_MIN = 4,
    COLUMN_MAX = 7,
};

/* The last digits depend on the order in which the workers added. */
static double round_trend(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.6g", round(value * 1000) / 1000 + 0.0), NULL);
}

typedef struct {
    const GPtrArray *samples;
    TlTable *table;
    bool has_range;
} Writing;

static void write_row(size_t job, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Writing *writing = data;
    const TlSpanSample *sample = writing->samples->pdata[job];
    TlCell *cell = (TlCell *)writing->table->rows->pdata[job] + 1;
    *cell++ = tl_cell_integer((int64_t)tl_span_sample_count(sample));
    *cell++ = tl_cell_integer(sample->total);
    *cell++ = tl_cell_integer(sample->self);
    *cell++ = tl_cell_integer(sample->fastest.duration);
    *cell++ = tl_cell_integer(tl_span_sample_percentile(sample, 50));
    *cell++ = tl_cell_integer(tl_span_sample_percentile(sample, 99));
    *cell++ = tl_cell_integer(sample->slowest.duration);
    double slope = 0;
    *cell++ = tl_span_sample_slope(sample, &slope) ? tl_cell_real(round_trend(slope * (double)TL_NS_PER_S))
                                                   : (TlCell){0};
    *cell++ = tl_cell_integer(sample->slowest.place.begin);
    *cell++ = tl_cell_integer(tl_span_sample_mean(sample));
    if (writing->has_range)
        *cell = tl_cell_integer(sample->n_cut);
}

static TlTable *table_of_samples(const TlScope *scope, const TlGroups *groups)
{
    const GPtrArray *samples = groups->merged;
    bool has_range = scope->from != INT64_MIN || scope->to != INT64_MAX;
    TlTable *table = tl_table_new(columns, G_N_ELEMENTS(columns) - !has_range);
    table->leading = leading;
    tl_groups_add_columns(groups, table);
    for (guint i = 0; i < samples->len; i++)
        tl_table_add_row(table, ((const TlSpanSample *)samples->pdata[i])->group.name);
    tl_parallel_for(samples->len, write_row, &(Writing){samples, table, has_range});
    for (guint i = 0; i < samples->len; i++) {
        const TlSpanSample *sample = samples->pdata[i];
        TlCell *row = table->rows->pdata[i];
        tl_table_set_place(table, &row[COLUMN_MIN], &sample->fastest.place);
        tl_table_set_place(table, &row[COLUMN_MAX], &sample->slowest.place);
        row->place = row[COLUMN_MAX].place;
        tl_groups_fill_row(groups, &sample->group, table, row);
    }
    return table;
}

TlTable *tl_stats_by_span(const TlScope *scope, TlSpans *const *spans, TlBreakdown fields, TlGrowth *growth,
                          TlProgress *progress, GError **error)
{
    g_auto(TlGroups) groups = {.fields = fields};
    g_auto(TlSealing) sealing = {0};
    bool done =
        !fields.split_by && !fields.per && tl_sealing_begin(&sealing, growth, "span samples", 0, scope)
            ? tl_span_samples_carry_on(&groups, scope, spans, &sealing, progress, error)
            : tl_span_samples_collect(&groups, scope, spans, NULL, progress, error);
    return done ? table_of_samples(scope, &groups) : NULL;
}

bool tl_stats_sum_spans(const TlScope *scope, TlSpans *const *spans, TlSpanSumsFunc visit, void *data,
                        TlProgress *progress, GError **error)
{
    g_auto(TlGroups) samples = {0};
    if (!tl_span_samples_collect(&samples, scope, spans, NULL, progress, error))
        return false;
    for (guint i = 0; i < samples.merged->len; i++) {
        const TlSpanSample *sample = samples.merged->pdata[i];
        visit(&(TlSpanSums){sample->group.name, tl_span_sample_count(sample), sample->total,
                            tl_span_sample_mean(sample), tl_span_sample_variation(sample),
                            sample->slowest.place},
              data);
    }
    return true;
}
