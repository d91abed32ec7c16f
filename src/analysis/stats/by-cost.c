#include "analysis/stats/by-cost.h"

#include "analysis/stats/stats-private.h"

#include <glib/gi18n.h>
#include <string.h>

/* The weights follow these, and then the columns of a line. The table by module has no COLUMN_MODULE. */
enum {
    COLUMN_NAME,
    COLUMN_COUNT,
    COLUMN_PERCENT,
    COLUMN_INCLUSIVE,
    COLUMN_INCLUSIVE_PERCENT,
    COLUMN_MODULE,
};

static const TlTableColumn sample_columns[] = {
    {"count", N_("Samples"), TL_CELL_COUNT, false},
    {"percent", N_("Share"), TL_CELL_PERCENT, false},
    {"inclusive", N_("Samples with callees"), TL_CELL_COUNT, true},
    {"inclusive_percent", N_("Share"), TL_CELL_PERCENT, false},
    {"module", N_("Module"), TL_CELL_TEXT, false},
};

static const TlTableColumn line_columns[] = {
    {"symbol", N_("Symbol"), TL_CELL_TEXT, false},
    {"file", N_("File"), TL_CELL_TEXT, true},
};

static const char *const leading[] = {"weight", "percent", "inclusive_weight", "inclusive_percent", NULL};

static const struct {
    TlTableColumn name;
    TlProfileFlags flags;
} shapes[] = {
    [TL_COSTS_BY_FUNCTION] = {{"name", N_("Symbol"), TL_CELL_TEXT, false}, 0},
    [TL_COSTS_BY_MODULE] = {{"name", N_("Module"), TL_CELL_TEXT, false}, TL_PROFILE_NO_INLINED},
    [TL_COSTS_BY_LINE] = {{"name", N_("Line"), TL_CELL_TEXT, false}, TL_PROFILE_LINES},
};

static TlTable *new_table(TlSampling sampling, TlCostsBy by)
{
    TlCellKind kind = tl_sampling_is_in_ns(sampling) ? TL_CELL_DURATION : TL_CELL_COUNT;
    const TlTableColumn weight_columns[] = {
        {"weight", N_("Self"), kind, false},
        {"inclusive_weight", N_("With callees"), kind, false},
    };
    TlTable *table = tl_table_new(&shapes[by].name, 1);
    tl_table_add_columns(table, sample_columns, G_N_ELEMENTS(sample_columns) - (by == TL_COSTS_BY_MODULE));
    tl_table_add_columns(table, weight_columns, G_N_ELEMENTS(weight_columns));
    if (by == TL_COSTS_BY_LINE)
        tl_table_add_columns(table, line_columns, G_N_ELEMENTS(line_columns));
    table->leading = leading;
    return table;
}

static char *name_row(const TlSite *site, TlCostsBy by)
{
    if (by == TL_COSTS_BY_FUNCTION)
        return g_strdup(site->function->name);
    if (by == TL_COSTS_BY_MODULE && site->function->module)
        return g_strdup(site->function->module);
    if (by == TL_COSTS_BY_MODULE || !site->file)
        return g_strdup("[unknown]");
    const char *slash = strrchr(site->file, '/');
    return g_strdup_printf("%s:%u", slash ? slash + 1 : site->file, site->line);
}

TlTable *tl_stats_of_costs(const TlProfile *profile, const GArray *costs, TlCostsBy by)
{
    TlTable *table = new_table(profile->type.sampling, by);
    int weights = tl_table_find_column(table, "weight");
    int line = tl_table_find_column(table, "symbol");
    for (guint i = 0; i < costs->len; i++) {
        const TlCost *cost = &g_array_index(costs, TlCost, i);
        g_autofree char *name = name_row(cost->site, by);
        TlCell *row = tl_table_add_row(table, name);
        tl_table_set_place(table, row, &cost->typical->place);
        row[weights] = tl_cell_integer((int64_t)cost->self);
        row[COLUMN_PERCENT] = tl_cell_percent((double)cost->self, (double)profile->weight);
        row[weights + 1] = tl_cell_integer((int64_t)cost->total);
        row[COLUMN_INCLUSIVE_PERCENT] = tl_cell_percent((double)cost->total, (double)profile->weight);
        row[COLUMN_COUNT] = tl_cell_integer((int64_t)cost->n_self);
        row[COLUMN_INCLUSIVE] = tl_cell_integer((int64_t)cost->n_total);
        if (by != TL_COSTS_BY_MODULE)
            row[COLUMN_MODULE] = tl_table_text(table, cost->site->function->module);
        if (by == TL_COSTS_BY_LINE) {
            row[line] = tl_table_text(table, cost->site->function->name);
            row[line + 1] = tl_table_text(table, cost->site->file);
        }
    }
    return table;
}

TlTable *tl_stats_by_cost(const TlScope *scope, TlCostsBy by, TlGrowth *growth, TlProgress *progress,
                          GError **error)
{
    g_autoptr(TlProfile) profile = tl_profile_carry_on(scope, shapes[by].flags, growth, progress, error);
    if (!profile)
        return NULL;
    g_autoptr(GArray) costs = tl_profile_costs(profile, by);
    return tl_stats_of_costs(profile, costs, by);
}
