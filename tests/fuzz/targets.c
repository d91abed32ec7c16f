/* Every target is a row at the end, and a function of its name in seeds.py. */
#include "analysis/filter/completion.h"
#include "formats/ctf/metadata/metadata.h"
#include "formats/ctf/schema/compile.h"
#include "formats/formats.h"
#include "fuzz/cached-index.h"
#include "fuzz/exercise.h"
#include "fuzz/follow.h"
#include "fuzz/target.h"
#include "symbols/symbols.h"
#include "view/file/view-file.h"

#define CODE_START UINT64_C(0x400000)
#define CODE_SIZE 0x8000

/* Symbols are looked for among the target's own files. */
static const TlLoadOptions own_files = {.symfs = ".", .kallsyms = "kallsyms", .no_cache = true};

static void run_trace(uint32_t choice)
{
    tl_fuzz_exercise_path("trace", &own_files, choice);
}

/* Only a front end, which gets through far more inputs than the whole program. */
static void run_metadata(uint32_t choice G_GNUC_UNUSED)
{
    g_autoptr(TlMappedFile) file = tl_mapped_file_open("metadata", NULL);
    if (!file)
        return;
    g_autoptr(GPtrArray) no_streams = g_ptr_array_new();
    g_autoptr(TlReport) report = tl_report_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(TlCtfSchema) schema =
        tl_ctf_read_metadata(tl_mapped_file_bytes(file), "metadata", no_streams, report, &error);
    if (schema)
        tl_ctf_schema_compile(schema);
    else if (!error)
        g_error("Metadata is refused without a reason.");
}

static void run_gist(uint32_t choice)
{
    tl_fuzz_exercise_path("trace", &(TlLoadOptions){.pointdefs = "points.h", .no_cache = true}, choice);
}

/* The files "trace" and "other", as far as they open. */
static GPtrArray *open_traces(void)
{
    static const char *const paths[] = {"trace", "other"};
    GPtrArray *traces = g_ptr_array_new_with_free_func((GDestroyNotify)tl_trace_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        TlTrace *trace = tl_trace_open(paths[i], &own_files, NULL, NULL);
        if (trace)
            g_ptr_array_add(traces, trace);
    }
    return traces;
}

static void complete(TlTrace *trace, const char *text, size_t cursor)
{
    g_autoptr(TlTimeline) timeline = tl_fuzz_timeline(trace);
    g_autoptr(TlVocabulary) vocabulary = tl_vocabulary_gather(timeline, NULL, NULL);
    TlSuggestion suggestions[8];
    TlTextRange replaced = {0};
    tl_complete(vocabulary, text, cursor, &replaced, suggestions, G_N_ELEMENTS(suggestions));
    if (replaced.begin > replaced.end || replaced.end > strlen(text))
        g_error("A completion replaces bytes outside the text.");
}

static void run_filter(uint32_t choice)
{
    g_autoptr(GPtrArray) traces = open_traces();
    g_autoptr(TlView) view = tl_view_new();
    if (traces->len == 0 || !g_file_get_contents("filter", &view->filter, NULL, NULL))
        return;
    complete(traces->pdata[0], view->filter, choice % (strlen(view->filter) + 1));
    view->only_matches = choice >> 31;
    tl_fuzz_exercise(traces, view, choice);
}

/* The paths in the view are not followed. */
static void run_view(uint32_t choice)
{
    g_autoptr(TlViewFile) file = tl_view_file_read("view", NULL);
    g_autoptr(GPtrArray) traces = file ? open_traces() : NULL;
    if (!traces || traces->len == 0)
        return;
    tl_view_file_settle(file, traces);
    tl_fuzz_exercise(traces, file->view, choice);

    g_autoptr(GError) error = NULL;
    g_autoptr(TlViewFile) again =
        tl_view_file_write(file, traces, "saved", &error) ? tl_view_file_read("saved", &error) : NULL;
    if (!again)
        g_error("A view that was read cannot be saved and read again: %s", error->message);
}

static void unwind_from(TlResolver *resolver, uint64_t address)
{
    uint64_t registers[33], stack[64];
    TlUnwoundFrame frames[TL_MAX_UNWOUND_FRAMES];
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++)
        registers[i] = i == 8 || i == 32 ? address : 0x7000; /* perf's numbers for x86's and ARM's counter */
    for (size_t i = 0; i < G_N_ELEMENTS(stack); i++)
        stack[i] = address + 16 * i;
    const TlUserState state = {false, (UINT64_C(1) << G_N_ELEMENTS(registers)) - 1, registers,
                               (const uint8_t *)stack, sizeof stack};
    tl_resolver_unwind(resolver, &state, frames);
}

static void run_elf(uint32_t choice)
{
    g_autoptr(TlSymbols) symbols = tl_symbols_new(&(TlSymbolOptions){.symfs = "."});
    const TlMapping mapping = {choice % 2 ? TL_MAPPING_BY_BASE : TL_MAPPING_BY_OFFSET, CODE_START, CODE_SIZE,
                               .path = "/program", .path_length = SIZE_MAX};
    tl_symbols_add_mapping(symbols, 1, (TlMoment){0}, &mapping);
    g_autoptr(TlResolver) resolver = tl_resolver_new(symbols);
    tl_resolver_seek(resolver, 1, (TlMoment){1, 0}, TL_DECODE_LINES);
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint64_t offset = 0x1000; offset < 0x1400; offset += 13) {
        TlFrame frame;
        tl_resolver_find(resolver, CODE_START + offset, false, &frame);
        tl_frame_append_name(names, &frame);
        g_string_append(names, frame.file ? frame.file : "");
        unwind_from(resolver, CODE_START + offset);
    }
    g_autoptr(TlReport) report = tl_report_new();
    tl_symbols_report(symbols, report);
}

const TlFuzzTarget tl_fuzz_targets[] = {
    {"chrome", run_trace, {"trace"}, 0},
    {"cpel", run_trace, {"trace"}, 0},
    {"elog", run_trace, {"trace"}, 0},
    {"gist", run_gist, {"points.h", "trace"}, 0},
    {"perf", run_trace, {"trace", "kallsyms", "tmp/perf-7.map"}, 0},
    {"ftrace", run_trace, {"trace"}, 0},
    {"ctf-tsdl", run_trace, {"trace/metadata", "trace/stream_0"}, 0},
    {"ctf-json", run_trace, {"trace/metadata", "trace/stream_0"}, 0},
    {"ctf-stream", run_trace, {"trace/metadata", "trace/stream_0", "trace/stream_1"}, 1},
    {"ctf-v11", run_trace, {"trace/metadata", "trace/s_0"}, 0},
    {"ctf-v16", run_trace, {"trace/metadata", "trace/s_0"}, 0},
    {"ctf-draft-text", run_metadata, {"metadata"}, 0},
    {"compressed", run_trace, {"trace"}, 0},
    {"follow", tl_fuzz_follow, {"first", "second", "third"}, 0},
    {"filter", run_filter, {"trace", "filter"}, 1},
    {"view", run_view, {"trace", "other", "view"}, 2},
    {"elf", run_elf, {"program"}, 0},
    {"cache", tl_fuzz_cached_index, {"trace", "patches"}, 1},
    {"cache-ctf", tl_fuzz_cached_index, {"trace/metadata", "trace/stream_0", "patches"}, 2},
    {0},
};
