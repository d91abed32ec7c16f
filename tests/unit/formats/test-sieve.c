/* A search gives exactly the events whose formatted labels have the word, whatever the sieve rules out. */
#include "analysis/filter/filter.h"
#include "model/sieve.h"
#include "support/suite.h"
#include "support/workloads.h"
#include "writers/cpel-writer.h"
#include "writers/ctf-writer.h"
#include "writers/elog-writer.h"
#include "writers/perf-writer.h"

#define N_WORDS 150
#define N_ODD_EVENTS 400

typedef struct {
    TlEventRef ref;
    char *name;
    char *labels[2]; /* without and with the inlined function */
} Record;

static void clear_record(void *data)
{
    Record *record = data;
    g_free(record->name);
    g_free(record->labels[0]);
    g_free(record->labels[1]);
}

static GArray *format_all(TlTrace *trace)
{
    g_autoptr(GArray) refs = tl_test_records(trace);
    g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
    GArray *records = g_array_new(FALSE, FALSE, sizeof(Record));
    g_array_set_clear_func(records, clear_record);
    for (guint i = 0; i < refs->len; i++) {
        Record record = {.ref = g_array_index(refs, TlEventRef, i)};
        const TlEvent *event = tl_decoder_decode(decoder, record.ref.entry, TL_DECODE_LABEL);
        record.name = g_strdup(event->name);
        record.labels[0] = g_strdup(event->label->str);
        event = tl_decoder_decode(decoder, record.ref.entry, TL_DECODE_LABEL | TL_DECODE_INLINED);
        record.labels[1] = g_strdup(event->label->str);
        g_array_append_val(records, record);
    }
    return records;
}

/* A piece of a label from anywhere in it, at times with one character changed. */
static char *pick_word(GRand *random, const GArray *records)
{
    for (;;) {
        const Record *record =
            &g_array_index(records, Record, g_rand_int_range(random, 0, (int)records->len));
        const char *label = record->labels[1][0] ? record->labels[1] : record->name;
        char *word = g_strndup(label + g_rand_int_range(random, 0, (int)strlen(label)),
                               (size_t)g_rand_int_range(random, 1, g_rand_boolean(random) ? 6 : 30));
        char *changed = &word[g_rand_int_range(random, 0, (int)strlen(word))];
        if (g_rand_int_range(random, 0, 4) == 0)
            *changed = "0123456789 -xe="[g_rand_int_range(random, 0, 15)];
        else if (g_rand_boolean(random))
            *changed = g_ascii_toupper(*changed);
        if (g_str_is_ascii(word))
            return word;
        g_free(word);
    }
}

static bool has_word(const Record *record, const char *word, bool is_bare)
{
    if (!is_bare)
        return strstr(record->labels[0], word) || strstr(record->labels[1], word);
    return strcasestr(record->name, word) || strcasestr(record->labels[0], word) ||
           strcasestr(record->labels[1], word);
}

static void check_word(TlTimeline *timeline, const GArray *records, const char *word, bool is_bare)
{
    g_autoptr(GString) text = g_string_new(is_bare ? "" : "label ~ ");
    TlValue value = tl_value_text(NULL, word, SIZE_MAX);
    tl_filter_append_value(text, &value);
    g_autoptr(TlFilter) filter = tl_filter_parse(text->str, NULL, NULL);
    ck_assert_msg(filter, "%s", text->str);
    g_autoptr(TlTimeline) matches = tl_filter_apply(filter, timeline, NULL, NULL);
    for (guint i = 0; i < records->len; i++) {
        const Record *record = &g_array_index(records, Record, i);
        bool found = tl_index_contains(matches->traces[0].index, record->ref.track, record->ref.entry);
        if (found != has_word(record, word, is_bare))
            ck_abort_msg("%s %s “%s” of %s", text->str, found ? "finds" : "misses", record->labels[1],
                         timeline->traces[0].trace->path);
    }
}

static void check_trace(const char *path, const char *symfs)
{
    g_autoptr(TlTrace) trace = tl_test_open(path, &(TlLoadOptions){.no_cache = true, .symfs = symfs});
    g_autoptr(TlTimeline) timeline =
        tl_timeline_new(&(TlAlignedTrace){trace, trace->grouping, trace->grouping->index, .shift = 0}, 1);
    g_autoptr(GArray) records = format_all(trace);
    g_autoptr(GRand) random = g_rand_new_with_seed(records->len);
    for (int i = 0; i < N_WORDS * (records->len <= 2 * N_ODD_EVENTS ? 10 : 1); i++) {
        g_autofree char *word = pick_word(random, records);
        check_word(timeline, records, word, i % 4 > 0 || strpbrk(word, "\\^$.[]|()?*+{}\"\n"));
    }
}

START_TEST(test_generated_traces)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    for (unsigned number = 0; number < TL_N_WORKLOADS; number++)
        check_trace(tl_workload_write(scratch, number, 1000), NULL);
}

START_TEST(test_recordings)
{
    static const char *const names[] = {"both.ctf", "both.perf.data", "jobs.ctf", "profile.perf.data",
                                        "syscalls.perf.data"};
    g_autofree char *folder = g_build_filename(g_getenv("TL_TESTS"), "recordings", "recorded", NULL);
    g_autofree char *symfs = g_build_filename(folder, "symfs", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        check_trace(path, symfs);
    }
}

/* Of any size, and often negative. */
static uint64_t any_number(GRand *random)
{
    uint64_t number =
        ((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) >> g_rand_int_range(random, 0, 64);
    return g_rand_int_range(random, 0, 4) == 0 ? -number : number;
}

static const char *any_text(GRand *random)
{
    static const char *const texts[] = {"", "", "1", "a_b", "Eth0", "x=12 y", "0x1f -3", "café 7"};
    return texts[g_rand_int_range(random, 0, G_N_ELEMENTS(texts))];
}

START_TEST(test_odd_cpel_formats)
{
    static const char *const formats[][2] = {
        {"a", "%d%u"},  {"a", "1%x2 %#x"}, {"b", "[%5d|%-4u|%08X]"}, {"c", "<%s>%s %.2s"}, {"d", "%k+%c"},
        {"E9", "nine"}, {"%s", "%+d % d"}, {"e", "100%% %y %.0u."},  {"f", "%#o %.5d"},    {"g", NULL},
    };
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const char *path = tl_scratch_path(scratch, "odd.cpel");
    TlCpelWriter *writer = tl_cpel_writer_new(path, true);
    for (uint32_t i = 0; i < G_N_ELEMENTS(formats); i++)
        tl_cpel_writer_define_event(writer, i + 10, formats[i][0], formats[i][1]);
    tl_cpel_writer_define_symbol(writer, 50, "main");
    tl_cpel_writer_begin_events(writer, 1000000);
    for (uint64_t i = 0; i < N_ODD_EVENTS; i++)
        tl_cpel_writer_event(writer, i, i % 3, (uint32_t)g_rand_int_range(random, 9, 20),
                             (uint32_t)(i % 2 ? any_number(random) : i % 90));
    ck_assert(tl_cpel_writer_finish(writer, NULL));
    check_trace(path, NULL);
}

START_TEST(test_odd_elog_formats)
{
    static const char *const formats[][2] = {
        {"a %d%s%lx", "i4s0i8"},    {"a %d%s%lx", "i2s0i1"}, {"b=%S,%5s:%c", "s0s8i1"},
        {"c %f %.1e %d", "f8f4f8"}, {"d %s%d %s", "t1t1T4"}, {"e %p %s %d", "i8i8"},
        {"f %08ld", "i8i4"},
    };
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    const char *path = tl_scratch_path(scratch, "odd.elog");
    TlElogWriter *writer = tl_elog_writer_new(path);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        tl_elog_writer_add_type(writer, formats[i][0], formats[i][1], (const char *[]){"up", "down", NULL});
    tl_elog_writer_add_track(writer, "main");
    tl_elog_writer_add_string(writer, "in the table");
    for (int i = 0; i < N_ODD_EVENTS; i++) {
        uint16_t type = (uint16_t)g_rand_int_range(random, 0, G_N_ELEMENTS(formats));
        TlElogValue values[3] = {0};
        for (size_t at = 0; 2 * at < strlen(formats[type][1]); at++) {
            char code = formats[type][1][2 * at];
            if (code == 's')
                values[at].text = any_text(random);
            else if (code == 'f')
                values[at].real = (double)(int64_t)any_number(random) / (i % 9);
            else
                values[at].integer = code == 'i' ? any_number(random) : any_number(random) % 3 * (i % 8);
        }
        tl_elog_writer_event(writer, i, 0, type, values);
    }
    ck_assert(tl_elog_writer_finish(writer, NULL));
    check_trace(path, NULL);
}

START_TEST(test_odd_tracepoints)
{
    static const char fields[] = "\tfield:long a;\toffset:8;\tsize:8;\tsigned:1;\n"
                                 "\tfield:long b;\toffset:16;\tsize:8;\tsigned:1;\n"
                                 "\tfield:char text[12];\toffset:24;\tsize:12;\tsigned:0;\n";
    static const char *const formats[] = {
        "\"%ld%s%lx\\n\", REC->a, REC->text, REC->b",
        "\"a=%hhd %-9s|%.2s %#lx 5%%\", REC->a, REC->text, REC->text, REC->b",
        "\"%*d %c %pS %03u\", REC->b & 7, REC->a, REC->a, REC->b, REC->a",
        "\"s=%s%s\", __print_flags(REC->a & 7, \"|\", {1, \"S\"}, {2, \"D\"}), REC->b & 1 ? \"+\" : \"\"",
        "\"%s\", in_the_kernel(REC->a)",
    };
    TlPerfWriterEvent events[G_N_ELEMENTS(formats)];
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
        events[i] =
            (TlPerfWriterEvent){(const char *[]){"t:a", "t:b", "t:c", "t:d", "t:e"}[i],
                                TL_PW_USUAL | TL_PW_RAW, .fields = fields, .print_format = formats[i]};
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    const char *path = tl_scratch_path(scratch, "odd.data");
    TlPerfWriter *writer =
        tl_perf_writer_new(path, &(TlPerfWriterSetup){.events = events, .n_events = G_N_ELEMENTS(events)});
    for (uint64_t i = 0; i < N_ODD_EVENTS; i++) {
        TlPerfWriterOrigin origin = {i + 1, 7, 7, 0};
        if (i % 11 == 0) {
            tl_perf_writer_begin_sample(writer, i % G_N_ELEMENTS(events), origin, 0x1234);
            tl_perf_writer_number(writer, 0, 8); /* no payload */
        } else {
            tl_perf_writer_begin_tracepoint(writer, i % G_N_ELEMENTS(events), origin, 28);
            tl_perf_writer_number(writer, any_number(random), 8);
            tl_perf_writer_number(writer, any_number(random), 8);
            tl_perf_writer_text(writer, any_text(random), 12);
        }
        tl_perf_writer_end(writer);
    }
    ck_assert(tl_perf_writer_close(writer, NULL));
    check_trace(path, NULL);
}

static void write_odd_ctf_event(TlCtfWriter *writer, GRand *random, unsigned id)
{
    if (id == 3) {
        g_autofree char *filler = g_strnfill((size_t)g_rand_int_range(random, 0, 200), '.');
        tl_ctf_writer_string(writer, filler);
        for (int i = 0; i < 20; i++)
            tl_ctf_writer_number(writer, g_rand_int(random), 4);
    }
    tl_ctf_writer_number(writer, any_number(random), 8);
    tl_ctf_writer_string(writer, any_text(random));
    tl_ctf_writer_number(writer, id == 1 ? any_number(random) % 4 : any_number(random), 8);
}

START_TEST(test_odd_ctf_fields)
{
    static const TlCtfEventSpec events[] = {
        {"plain", "s64 a; string b; integer { size = 64; signed = true; base = 16; } c;"},
        {"plain", "floating_point { exp_dig = 11; mant_dig = 53; } a; string b; "
                  "enum : u64 { UP = 0 ... 1, Odd = 1 } c;"},
        {"nested", "struct { u8 x[3]; u8 y; integer { size = 32; base = 8; } z; } a; string b; "
                   "integer { size = 64; base = 2; } c;"},
        {"cut", "string filler; u32 list[20]; x64 late; string b; u64 last;"},
    };
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    const char *path = tl_scratch_path(scratch, "odd.ctf");
    TlCtfWriter *writer = tl_ctf_writer_new(
        path, &(TlCtfTraceSpec){"ust", NULL, events, G_N_ELEMENTS(events), 1, 1 << 20}, NULL);
    for (unsigned i = 0; i < N_ODD_EVENTS; i++) {
        tl_ctf_writer_event(writer, 0, i % 4, i + 1);
        write_odd_ctf_event(writer, random, i % 4);
    }
    ck_assert(tl_ctf_writer_close(writer, NULL));
    check_trace(path, NULL);
}

START_TEST(test_odd_chrome_args)
{
    static const char *const values[] = {"12",
                                         "-0",
                                         "007",
                                         "-120",
                                         "1e5",
                                         "2.50",
                                         "0.25",
                                         ".5",
                                         "1.",
                                         "0.00001",
                                         "00.5",
                                         "1e999",
                                         "NaN",
                                         "0x1f",
                                         "+4",
                                         "true",
                                         "None",
                                         "[1,2]",
                                         "{\"In\":[]}",
                                         "\"a:b\"",
                                         "\"h\\u0065llo\"",
                                         "\"Two words\"",
                                         "[1 2]",
                                         "123456789012345678901",
                                         "0.30000000000000004",
                                         "\"\""};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new("[");
    for (int i = 0; i < N_ODD_EVENTS; i++) {
        g_string_append_printf(text, "{\"ph\":\"i\",\"ts\":%d,\"args\":{", i);
        for (int left = g_rand_int_range(random, 0, i % 10 ? 3 : 80); left > 0; left--)
            g_string_append_printf(
                text, "\"k%d\":%s,", left,
                values[i % 20 == 0 ? 0 : g_rand_int_range(random, 0, G_N_ELEMENTS(values))]);
        g_string_append(text, "}},");
    }
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    check_trace(tl_scratch_write(scratch, "odd.json", text->str, text->len), NULL);
}

/* The tests above would pass with a sieve that always asks. */
START_TEST(test_labels_are_rarely_needed)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    for (unsigned number = 0; number < TL_N_WORKLOADS; number++) {
        g_autoptr(TlTrace) trace = tl_test_open(tl_workload_write(scratch, number, 1000), NULL);
        g_autoptr(GArray) records = tl_test_records(trace);
        g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
        g_autoptr(GString) text = g_string_new(NULL);
        TlSieve *sieve = tl_sieve_new(trace, trace->grouping->index, "12", false);
        TlSifting sifting = {.sieve = sieve, .text = text};
        guint asked = 0;
        for (guint i = 0; i < records->len; i++) {
            const TlEntry *entry = &g_array_index(records, TlEventRef, i).entry;
            asked += tl_decoder_sift(decoder, entry, &sifting) == TL_VERDICT_ASK && !sifting.key[0];
        }
        ck_assert_uint_lt(asked, records->len / 20);
        tl_arena_clear(&sifting.arena);
        tl_sieve_free(sieve);
    }
}

TL_TEST_MAIN("sieve", test_generated_traces, test_recordings, test_odd_cpel_formats, test_odd_elog_formats,
             test_odd_tracepoints, test_odd_ctf_fields, test_odd_chrome_args, test_labels_are_rarely_needed)
