#include "writers/chrome-traces.h"

#include "base/text.h"
#include "writers/output.h"

#define PID 4100
#define GPU 0
#define FIRST_STREAM 7
#define START_NS UINT64_C(1712195495000000000)

typedef struct {
    const TlRecipe *recipe;
    TlOutput *output;
    GString *text;
    uint64_t random;
    uint64_t n_events;
} Writer;

typedef struct {
    uint32_t pid, tid;
    uint64_t time;
} Thread;

static void append_number(GString *text, const char *before, uint64_t number)
{
    tl_text_append_string(text, before);
    tl_text_append_uint(text, number);
}

static void append_microseconds(GString *text, const char *before, uint64_t ns)
{
    append_number(text, before, ns / 1000);
    tl_text_append_string(text, ".");
    tl_text_append_digits(text, ns % 1000, 10, 3);
}

static void append_place(GString *text, const Thread *thread)
{
    append_number(text, ", \"pid\": ", thread->pid);
    append_number(text, ", \"tid\": ", thread->tid);
    append_microseconds(text, ",\n    \"ts\": ", thread->time);
}

static void end_event(Writer *writer, const char *rest)
{
    tl_text_append_string(writer->text, rest);
    if (writer->n_events++ < writer->recipe->n_events)
        tl_output_bytes(writer->output, writer->text->str, writer->text->len);
    g_string_truncate(writer->text, 0);
}

/* It leaves `args` open. */
static void begin_slice(Writer *writer, const Thread *thread, const char *category, const char *name,
                        uint64_t duration)
{
    tl_text_append_string(writer->text, "  {\n    \"ph\": \"X\", \"cat\": \"");
    tl_text_append_string(writer->text, category);
    tl_text_append_string(writer->text, "\", \"name\": \"");
    tl_text_append_string(writer->text, name);
    tl_text_append_string(writer->text, "\"");
    append_place(writer->text, thread);
    append_microseconds(writer->text, ", \"dur\": ", duration);
    append_number(writer->text, ",\n    \"args\": {\n      \"External id\": ", writer->n_events);
}

static void write_operator(Writer *writer, const Thread *thread, uint64_t duration)
{
    static const char *const names[] = {"aten::linear", "aten::addmm", "aten::view", "aten::empty_strided",
                                        "aten::conv2d", "aten::relu_", "aten::to",   "aten::copy_"};
    uint32_t type = tl_random_below(&writer->random, writer->recipe->n_types);
    char name[64];
    g_snprintf(name, sizeof name, type < G_N_ELEMENTS(names) ? "%s" : "%s.%u",
               names[type % G_N_ELEMENTS(names)], type);
    begin_slice(writer, thread, "cpu_op", name, duration);
    append_number(writer->text, ",\"Sequence number\": ", writer->n_events / 8);
    append_number(writer->text, ", \"Input Dims\": [[", 8U << type % 7);
    end_event(writer, ", 1024], []], \"Input type\": [\"float\", \"\"]\n    }\n  },\n");
}

static void write_flow(Writer *writer, const Thread *thread, uint64_t id)
{
    bool arrives = thread->pid == GPU;
    append_number(writer->text,
                  arrives ? "  {\n    \"ph\": \"f\", \"id\": " : "  {\n    \"ph\": \"s\", \"id\": ", id);
    append_place(writer->text, thread);
    tl_text_append_string(writer->text, ", \"cat\": \"ac2g\", \"name\": \"ac2g\"");
    end_event(writer, arrives ? ", \"bp\": \"e\"\n  },\n" : "\n  },\n");
}

static void write_launch(Writer *writer, const Thread *thread, Thread *stream, uint64_t duration)
{
    const uint64_t id = writer->n_events, on_gpu = 500 + tl_random_below(&writer->random, 20000);
    stream->time = MAX(stream->time, thread->time + duration);
    begin_slice(writer, stream, "kernel",
                "void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, "
                "at::detail::Array<char*, 3> >(int, at::native::CUDAFunctor_add<float>, "
                "at::detail::Array<char*, 3>)",
                on_gpu);
    append_number(writer->text, ", \"stream\": ", stream->tid);
    append_number(writer->text, ", \"correlation\": ", id);
    end_event(writer, ",\n      \"registers per thread\": 22, \"blocks per SM\": 1.6,\n"
                      "      \"grid\": [128, 1, 1], \"block\": [128, 1, 1]\n    }\n  },\n");
    write_flow(writer, stream, id);
    stream->time += on_gpu + 300;
    begin_slice(writer, thread, "cuda_runtime", "cudaLaunchKernel", duration);
    append_number(writer->text, ", \"cbid\": 211, \"correlation\": ", id);
    end_event(writer, "\n    }\n  },\n");
    write_flow(writer, thread, id);
}

/* Operators within one another, and a launch in the innermost. */
static void write_step(Writer *writer, Thread *thread, Thread *stream)
{
    uint64_t duration = 8000 + tl_random_below(&writer->random, 60000);
    Thread inside = *thread;
    thread->time += duration + 200 + tl_random_below(&writer->random, 5000);
    for (uint32_t depth = 1 + tl_random_below(&writer->random, 6); depth > 0; depth--) {
        write_operator(writer, &inside, duration);
        inside.time += duration / 8;
        duration -= duration / 4;
    }
    write_launch(writer, &inside, stream, duration);
}

static void name_threads(GString *text, const Thread *threads, uint32_t count)
{
    for (const Thread *thread = threads; thread < threads + count; thread++)
        g_string_append_printf(text,
                               "  {\"name\": \"thread_name\", \"ph\": \"M\", \"pid\": %u, \"tid\": %u, "
                               "\"args\": {\"name\": \"%s\"}},\n",
                               thread->pid, thread->tid, thread->pid == GPU ? "stream" : "pt_autograd");
}

bool tl_generate_chrome(const char *path, const TlRecipe *recipe, GError **error)
{
    const uint32_t n_streams = MAX(recipe->n_tracks / 4, 1);
    const uint32_t n_threads = MAX(recipe->n_tracks - n_streams, 1);
    g_autofree Thread *threads = g_new0(Thread, n_threads + n_streams);
    for (uint32_t i = 0; i < n_threads + n_streams; i++)
        threads[i] = i < n_threads ? (Thread){PID, PID + i, START_NS}
                                   : (Thread){GPU, FIRST_STREAM + i - n_threads, START_NS};
    g_autoptr(GString) text = g_string_new("{\n  \"schemaVersion\": 1,\n  \"traceEvents\": [\n");
    Writer writer = {recipe, tl_output_new(path, false), text, recipe->seed, 0};
    tl_output_bytes(writer.output, text->str, text->len);
    g_string_truncate(text, 0);
    while (writer.n_events < recipe->n_events) {
        uint32_t thread = tl_random_below(&writer.random, n_threads);
        write_step(&writer, &threads[thread], &threads[n_threads + thread % n_streams]);
    }
    name_threads(text, threads, n_threads + n_streams);
    g_string_append_printf(
        text,
        "  {\"name\": \"process_name\", \"ph\": \"M\", \"pid\": %d, \"args\": {\"name\": \"python3\"}},\n"
        "  {\"name\": \"process_labels\", \"ph\": \"M\", \"pid\": %d, \"args\": {\"labels\": \"GPU 0\"}}\n"
        "  ],\n  \"displayTimeUnit\": \"ns\"\n}\n",
        PID, GPU);
    tl_output_bytes(writer.output, text->str, text->len);
    return tl_output_close(writer.output, error);
}
