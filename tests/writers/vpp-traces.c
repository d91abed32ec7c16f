#include "writers/vpp-traces.h"

#include "base/error.h"
#include "writers/cpel-writer.h"
#include "writers/elog-writer.h"
#include "writers/workload.h"

/* Not a round number of ticks a nanosecond, so that readers must really convert. */
#define CPEL_CLOCK_RATE 2400000000U

static const char *const datum_formats[] = {
    [TL_PAYLOAD_COUNT] = "%d", [TL_PAYLOAD_ADDRESS] = "0x%08x", [TL_PAYLOAD_WORD] = "%s"};

bool tl_generate_cpel(const char *path, const TlRecipe *recipe, GError **error)
{
    g_auto(TlWorkload) workload;
    tl_workload_init(&workload, recipe);
    TlCpelWriter *writer = tl_cpel_writer_new(path, true);

    uint32_t words[TL_WORKLOAD_WORDS];
    for (size_t i = 0; i < TL_WORKLOAD_WORDS; i++)
        words[i] = tl_cpel_writer_string(writer, tl_workload_words[i]);
    for (uint32_t type = 0; type < recipe->n_types; type++) {
        g_autofree char *name = tl_workload_type_name(&workload, type);
        tl_cpel_writer_define_event(writer, type + 1, name,
                                    datum_formats[tl_workload_datum_kind(&workload, type)]);
    }
    for (uint32_t track = 0; track < recipe->n_tracks; track++) {
        g_autofree char *format = g_strconcat(tl_workload_process_name(track), "(%d)", NULL);
        tl_cpel_writer_define_track(writer, tl_workload_pid(track), format);
    }

    tl_cpel_writer_begin_events(writer, CPEL_CLOCK_RATE);
    for (uint64_t i = 0; i < recipe->n_events; i++) {
        const TlWorkloadEvent event = tl_workload_next(&workload);
        const bool is_word = tl_workload_datum_kind(&workload, event.type) == TL_PAYLOAD_WORD;
        tl_cpel_writer_event(writer, (event.time * 12 + 4) / 5, tl_workload_pid(event.track), event.type + 1,
                             is_word ? words[event.datum] : event.datum);
    }
    return tl_cpel_writer_finish(writer, error);
}

bool tl_generate_cpel_names(const char *path, const TlRecipe *recipe, GError **error)
{
    const uint32_t n_calls = (uint32_t)(recipe->n_events / 2);
    const uint32_t ticks_apart = 10000;
    TlCpelWriter *writer = tl_cpel_writer_new(path, true);
    tl_cpel_writer_define_event(writer, 1, "function-call", "%k");
    tl_cpel_writer_define_event(writer, 2, "function-return", "%k");
    for (uint32_t call = 1; call <= n_calls; call++) {
        g_autofree char *name = g_strdup_printf("handler_%u", call);
        tl_cpel_writer_define_symbol(writer, call, name);
    }
    tl_cpel_writer_begin_events(writer, CPEL_CLOCK_RATE);
    uint64_t random = recipe->seed;
    for (uint32_t call = 1; call <= n_calls; call++) {
        uint64_t begin = (uint64_t)call * ticks_apart;
        uint32_t track = tl_random_below(&random, recipe->n_tracks);
        tl_cpel_writer_event(writer, begin, track, 1, call);
        tl_cpel_writer_event(writer, begin + tl_random_below(&random, ticks_apart), track, 2, call);
    }
    return tl_cpel_writer_finish(writer, error);
}

/* Words take turns at being enumerations and inline text, so events differ in size. */
static bool is_inline_text(const TlWorkload *workload, uint32_t type)
{
    return tl_workload_datum_kind(workload, type) == TL_PAYLOAD_WORD && type % 2;
}

static void add_elog_type(TlElogWriter *writer, const TlWorkload *workload, uint32_t type)
{
    const TlPayloadKind kind = tl_workload_datum_kind(workload, type);
    g_autofree char *name = tl_workload_type_name(workload, type);
    g_autofree char *format = g_strconcat(name, ": ", datum_formats[kind], NULL);
    if (is_inline_text(workload, type))
        tl_elog_writer_add_type(writer, format, "s20", NULL);
    else if (kind == TL_PAYLOAD_WORD)
        tl_elog_writer_add_type(writer, format, "t1", tl_workload_words);
    else
        tl_elog_writer_add_type(writer, format, "i4", NULL);
}

bool tl_generate_elog(const char *path, const TlRecipe *recipe, GError **error)
{
    if (recipe->n_events > UINT32_MAX || MAX(recipe->n_tracks, recipe->n_types) > UINT16_MAX + 1) {
        g_set_error(error, TL_ERROR, TL_ERROR_LIMIT,
                    "An event log holds fewer than 2^32 events, and at most 65,536 tracks and types.");
        return false;
    }
    g_auto(TlWorkload) workload;
    tl_workload_init(&workload, recipe);
    TlElogWriter *writer = tl_elog_writer_new(path);

    for (uint32_t type = 0; type < recipe->n_types; type++)
        add_elog_type(writer, &workload, type);
    for (uint32_t track = 0; track < recipe->n_tracks; track++) {
        g_autofree char *name =
            g_strdup_printf("%s(%u)", tl_workload_process_name(track), tl_workload_pid(track));
        tl_elog_writer_add_track(writer, name);
    }

    for (uint64_t i = 0; i < recipe->n_events; i++) {
        const TlWorkloadEvent event = tl_workload_next(&workload);
        TlElogValue argument = {event.datum};
        if (is_inline_text(&workload, event.type))
            argument.text = tl_workload_words[event.datum];
        tl_elog_writer_event(writer, ((double)event.time + 0.5) / 1e9, (uint16_t)event.track,
                             (uint16_t)event.type, &argument);
    }
    return tl_elog_writer_finish(writer, error);
}
