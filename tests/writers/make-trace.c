/* make-trace KIND OUTPUT [--events=N] [--tracks=N] [--types=N] [--seed=N] */
#include "writers/chrome-traces.h"
#include "writers/convoy-sample.h"
#include "writers/ctf-traces.h"
#include "writers/ftrace-traces.h"
#include "writers/perf-traces.h"
#include "writers/router-sample.h"
#include "writers/vpp-traces.h"

static const struct {
    const char *name;
    TlGenerateFunc generate;
} kinds[] = {
    {"chrome", tl_generate_chrome},
    {"convoy-sample", tl_generate_convoy_sample},
    {"cpel", tl_generate_cpel},
    {"cpel-names", tl_generate_cpel_names},
    {"ctf-kernel", tl_generate_ctf_kernel},
    {"ctf-sample", tl_generate_ctf_sample},
    {"ctf-session", tl_generate_ctf_session},
    {"elog", tl_generate_elog},
    {"ftrace", tl_generate_ftrace},
    {"perf", tl_generate_perf},
    {"perf-relay", tl_generate_perf_relay},
    {"perf-stacks", tl_generate_perf_stacks},
    {"sample", tl_generate_router_sample},
};

static TlGenerateFunc find_kind(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_equal(name, kinds[i].name))
            return kinds[i].generate;
    }
    return NULL;
}

static int refuse_usage(const GError *error)
{
    if (error)
        g_printerr("make-trace: %s\n", error->message);
    g_printerr("Usage: make-trace KIND OUTPUT [--events=N] [--tracks=N] [--types=N] [--seed=N]\nKinds:");
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        g_printerr(" %s", kinds[i].name);
    g_printerr("\n");
    return 2;
}

int main(int argc, char **argv)
{
    gint64 events = 100000, seed = 1;
    int tracks = 50, types = 36;
    const GOptionEntry options[] = {
        {"events", 0, 0, G_OPTION_ARG_INT64, &events, "Number of events (100000)", "N"},
        {"tracks", 0, 0, G_OPTION_ARG_INT, &tracks, "Number of tracks (50)", "N"},
        {"types", 0, 0, G_OPTION_ARG_INT, &types, "Number of event types (36)", "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "Seed of the random numbers (1)", "N"},
        {0},
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new("KIND OUTPUT");
    g_option_context_add_main_entries(context, options, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error) || argc != 3)
        return refuse_usage(error);
    const TlGenerateFunc generate = find_kind(argv[1]);
    if (!generate || events < 0 || tracks < 1 || types < 1)
        return refuse_usage(NULL);

    const TlRecipe recipe = {(uint64_t)events, (uint32_t)tracks, (uint32_t)types, (uint64_t)seed};
    if (!generate(argv[2], &recipe, &error)) {
        g_printerr("make-trace: %s\n", error->message);
        return 1;
    }
    return 0;
}
