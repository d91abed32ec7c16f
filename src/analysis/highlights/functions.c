/* The hottest functions of a profile of CPU time, and the share of it that has no symbols. */
#include "analysis/highlights/finder.h"
#include "analysis/profile/costs.h"

#define LEAST_SAMPLES 20
#define LEAST_SHARE 0.05
#define HOT_SHARE 0.15 /* stands out, if it is also twice an even share */
#define LEAST_UNNAMED_SHARE 0.1

typedef enum {
    CPU_TIME,
    BUSY_CPU_TIME,
    WALL_TIME,
} Sampled;

static const char *say_share(TlFinder *finder, double part, double whole, Sampled sampled)
{
    return tl_say(finder,
                  sampled == WALL_TIME       ? _("%s of the sampled time")
                  : sampled == BUSY_CPU_TIME ? _("%s of the sampled CPU time outside idle")
                                             : _("%s of the sampled CPU time"),
                  tl_say_percent(finder, part, whole));
}

static void report_hottest(TlFinder *finder, const TlCost *functions, size_t count, double whole,
                           Sampled sampled)
{
    TlHighlight *found = NULL;
    for (const TlCost *function = functions;
         function < functions + count && (double)function->self >= LEAST_SHARE * whole; function++) {
        if (!function->site->function->has_symbol)
            continue;
        const char *name = tl_say_name(finder, function->site->function->name);
        if (found) {
            tl_highlight_append(found, _("Next is %s, with %s."), name,
                                tl_say_percent(finder, (double)function->self, whole));
            return;
        }
        double share = (double)function->self / whole;
        found = tl_finder_add(finder, TL_HIGHLIGHT_FUNCTION, 0.1 * share,
                              !functions->site->function->has_symbol
                                  ? _("The hottest function with a name is %s, with %s.")
                                  : _("The hottest function is %s, with %s."),
                              name, say_share(finder, (double)function->self, whole, sampled));
        found->place = function->typical->place;
        found->stands_out = share >= HOT_SHARE && share * (double)count >= 2;
    }
}

static void report_unnamed(TlFinder *finder, const TlCost *functions, size_t count, double whole,
                           Sampled sampled)
{
    const TlCost *largest = NULL;
    double sum = 0;
    for (const TlCost *function = functions; function < functions + count; function++) {
        if (!function->site->function->has_symbol) {
            sum += (double)function->self;
            largest = largest ? largest : function;
        }
    }
    if (!largest || sum < LEAST_UNNAMED_SHARE * whole)
        return;
    TlHighlight *found =
        tl_finder_add(finder, TL_HIGHLIGHT_SYMBOLS, 0.01 * sum / whole, _("Symbols are missing for %s."),
                      say_share(finder, sum, whole, sampled));
    found->place = largest->typical->place;
    /* Without a module there is no file to go and fetch. */
    found->stands_out = largest->site->function->module != NULL;
    if (largest->site->function->module)
        tl_highlight_append(found, _("The largest part is in %s."),
                            tl_say_name(finder, largest->site->function->module));
}

/* The tracks of the scope without the idle threads, for a TlScope. Sets `has_idle` if that leaves any out. */
static GPtrArray *choose_tracks(const TlFinder *finder, bool *has_idle)
{
    GPtrArray *chosen = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t id = 0; id < finder->n_traces; id++) {
        const TlGrouping *grouping = finder->traces[id].aligned->grouping;
        bool *tracks = g_new0(bool, grouping->n_tracks + 1);
        g_ptr_array_add(chosen, tracks);
        for (uint32_t track = 0; track < grouping->n_tracks; track++) {
            bool is_wanted = tl_scope_has_track(finder->scope, id, track);
            tracks[track] = is_wanted && !tl_finder_is_idle(finder, id, track);
            *has_idle |= is_wanted && !tracks[track] && tl_index_event_count(grouping->index, track) > 0;
        }
    }
    return chosen;
}

void tl_find_functions(TlFinder *finder)
{
    g_autoptr(GArray) types = tl_profile_types(finder->scope->timeline);
    const TlProfileType *type = tl_profile_types_find(types, finder->scope->profile);
    if (!type || !tl_sampling_is_periodic(type->sampling))
        return;
    bool has_idle = false;
    g_autoptr(GPtrArray) tracks = choose_tracks(finder, &has_idle);
    TlScope scope = *finder->scope;
    scope.tracks = (const bool *const *)tracks->pdata;
    g_autoptr(TlProfile) profile = tl_profile_carry_on(&scope, 0, finder->growth, finder->progress, NULL);
    if (!profile || profile->count < LEAST_SAMPLES || profile->weight == 0)
        return;
    g_autoptr(GArray) costs = tl_profile_costs(profile, TL_COSTS_BY_FUNCTION);
    const TlCost *functions = (const TlCost *)costs->data;
    size_t count = 0;
    while (count < costs->len && functions[count].self > 0)
        count++;
    Sampled sampled = type->sampling == TL_SAMPLES_WALL_TIME ? WALL_TIME
                      : has_idle                             ? BUSY_CPU_TIME
                                                             : CPU_TIME;
    report_hottest(finder, functions, count, (double)profile->weight, sampled);
    report_unnamed(finder, functions, count, (double)profile->weight, sampled);
}
