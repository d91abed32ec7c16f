#include "formats/perf/decoding/details.h"

#include "formats/perf/records/members.h"

#include <fnmatch.h>

#define MAX_DETAILS 32

typedef struct {
    TlPerfDecoding *decoding;
    const TlPerfSample *sample;
    TlArena *arena;
    TlValue *all;
} Details;

static TlValue text(const char *name, const char *value)
{
    return tl_value_text(name, value, SIZE_MAX);
}

static void add_if(const Details *details, uint64_t part, TlValue value)
{
    if (tl_perf_sample_has(details->sample, part))
        tl_value_add(details->all, value);
}

static TlValue *add_container(const Details *details, TlValue *parent, const char *name, TlValueKind kind,
                              size_t room)
{
    return tl_value_add(parent, tl_value_container(name, kind, details->arena, room));
}

static void add_mode(const Details *details)
{
    static const char *const modes[] = {"unknown",      "kernel",     "user",    "hypervisor",
                                        "guest kernel", "guest user", "unknown", "unknown"};
    tl_value_add(details->all, text("mode", modes[details->sample->misc & TL_PERF_MISC_MODE]));
    if (details->sample->misc & TL_PERF_MISC_EXACT_IP)
        tl_value_add(details->all, tl_value_bool("exact_ip", true));
}

/* The common fields of a tracepoint, and the sample's own where the tracepoint has taken their names. */
static void add_payload(const Details *details)
{
    const TlPerfSample *sample = details->sample;
    const TlLinuxTracepoint *tracepoint = sample->attr->tracepoint;
    if (sample->raw.size == 0)
        return;
    if (!tracepoint) {
        tl_value_add(details->all, tl_linux_list_value(details->arena, "raw", sample->raw, 1, false, false));
        return;
    }
    TlValue *common =
        add_container(details, details->all, "common", TL_VALUE_STRUCT, tracepoint->n_common_fields);
    tl_linux_add_fields(details->decoding->event, common, tracepoint, sample->raw, true, NULL);
    add_if(details, sample->attr->taken_names & TL_PERF_SAMPLE_IP, tl_value_hex("sample_ip", sample->ip));
    add_if(details, sample->attr->taken_names & TL_PERF_SAMPLE_PERIOD,
           tl_value_uint("sample_period", sample->period));
    add_if(details, sample->attr->taken_names & TL_PERF_SAMPLE_ADDR,
           tl_value_hex("sample_addr", sample->address));
}

static void add_counters(const Details *details)
{
    const TlPerfSample *sample = details->sample;
    uint64_t format = sample->attr->read_format;
    if (format & TL_PERF_READ_TIME_ENABLED)
        tl_value_add(details->all, tl_value_uint("time_enabled", sample->time_enabled));
    if (format & TL_PERF_READ_TIME_RUNNING)
        tl_value_add(details->all, tl_value_uint("time_running", sample->time_running));
    TlValue *list = add_container(details, details->all, "counters", TL_VALUE_LIST, sample->n_counters);
    for (size_t index = 0; index < sample->n_counters; index++) {
        TlPerfCounter counter = tl_perf_sample_counter(sample, index);
        TlValue *item = add_container(details, list, NULL, TL_VALUE_STRUCT, 3);
        tl_value_add(item,
                     text("event", tl_perf_member_attr(details->decoding->recording, sample, index)->name));
        tl_value_add(item, tl_value_uint("total", counter.value));
        if (format & TL_PERF_READ_LOST)
            tl_value_add(item, tl_value_uint("lost", counter.lost));
    }
}

/* A member of a C bit field, which a big-endian compiler fills from the top. */
static uint64_t bit_field(uint64_t word, unsigned first, unsigned width, bool big_endian)
{
    return word >> (big_endian ? 64 - first - width : first) & ((UINT64_C(1) << width) - 1);
}

static void add_branch_end(const Details *details, TlValue *branch, const char *name, const uint8_t *at)
{
    TlValue *end = tl_value_add(branch, tl_value_hex(name, tl_peek_u64(at, details->sample->big_endian)));
    end->symbol = tl_perf_name_address(details->decoding, end->uint, TL_PERF_MODE_UNKNOWN);
}

static void add_branches(const Details *details, const TlPerfSampleTail *tail)
{
    static const struct {
        const char *name;
        uint8_t first, width;
    } flags[] = {{"mispredicted", 0, 1}, {"predicted", 1, 1}, {"in_transaction", 2, 1},
                 {"abort", 3, 1},        {"cycles", 4, 16},   {"type", 20, 4},
                 {"speculation", 24, 2}, {"new_type", 26, 4}, {"privilege", 30, 3}};
    bool big_endian = details->sample->big_endian;
    size_t count = tail->branches.size / TL_PERF_BRANCH_SIZE;
    TlValue *list = add_container(details, details->all, "branches", TL_VALUE_LIST, count);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *entry = tail->branches.data + i * TL_PERF_BRANCH_SIZE;
        TlValue *branch = add_container(details, list, NULL, TL_VALUE_STRUCT, 3 + G_N_ELEMENTS(flags));
        add_branch_end(details, branch, "from", entry);
        add_branch_end(details, branch, "to", entry + 8);
        for (size_t flag = 0; flag < G_N_ELEMENTS(flags); flag++) {
            uint64_t value = bit_field(tl_peek_u64(entry + 16, big_endian), flags[flag].first,
                                       flags[flag].width, big_endian);
            if (value != 0)
                tl_value_add(branch, flags[flag].width == 1 ? tl_value_bool(flags[flag].name, true)
                                                            : tl_value_uint(flags[flag].name, value));
        }
        if (tail->branch_counters.size > 0)
            tl_value_add(branch, tl_value_hex("counters",
                                              tl_peek_u64(tail->branch_counters.data + i * 8, big_endian)));
    }
    if (details->sample->attr->branch_sample_type & TL_PERF_BRANCH_HW_INDEX)
        tl_value_add(details->all, tl_value_int("branch_hw_index", (int64_t)tail->branch_index));
}

static const char *register_name(const char *architecture, unsigned number, TlArena *arena)
{
    static const char *const x86[] = {"ax", "bx",    "cx", "dx", "si", "di", "bp", "sp",
                                      "ip", "flags", "cs", "ss", "ds", "es", "fs", "gs"};
    static const char *const arm[] = {"fp", "ip", "sp", "lr", "pc"};
    static const char *const arm64[] = {"lr", "sp", "pc"};
    if (g_str_has_prefix(architecture, "x86") || fnmatch("i?86", architecture, 0) == 0) {
        if (number < G_N_ELEMENTS(x86))
            return x86[number];
        if (number < 24)
            return tl_arena_printf(arena, "r%u", number - 8);
    } else if (g_str_has_prefix(architecture, "aarch64") || g_str_equal(architecture, "arm64")) {
        if (number < 33)
            return number < 30 ? tl_arena_printf(arena, "x%u", number) : arm64[number - 30];
    } else if (g_str_has_prefix(architecture, "arm") && number < 16) {
        return number < 11 ? tl_arena_printf(arena, "r%u", number) : arm[number - 11];
    }
    return tl_arena_printf(arena, "reg%u", number);
}

static void add_registers(const Details *details, const char *name, TlPerfRegisters registers, uint64_t mask)
{
    if (registers.abi == 0)
        return;
    const char *architecture = details->decoding->recording->architecture;
    TlValue *all = add_container(details, details->all, name, TL_VALUE_STRUCT, registers.values.size / 8);
    for (size_t at = 0; mask != 0; mask &= mask - 1, at += 8) {
        unsigned number = (unsigned)__builtin_ctzll(mask);
        tl_value_add(all,
                     tl_value_hex(register_name(architecture ? architecture : "", number, details->arena),
                                  tl_peek_u64(registers.values.data + at, details->sample->big_endian)));
    }
}

/* Adds the names of the set bits, as "load" or "L1 hit". */
static void add_bit_names(const Details *details, TlValue *parent, const char *name, uint64_t bits,
                          const char *const *names)
{
    g_autoptr(GString) words = g_string_new(NULL);
    for (unsigned bit = 0; names[bit]; bit++) {
        if (bits >> bit & 1 && *names[bit])
            g_string_append_printf(words, "%s%s", words->len > 0 ? ", " : "", names[bit]);
    }
    if (words->len > 0)
        tl_value_add(parent, text(name, tl_arena_strdup(details->arena, words->str)));
}

static void add_data_source(const Details *details, uint64_t source)
{
    static const char *const operations[] = {"", "load", "store", "prefetch", "execute", NULL};
    static const char *const levels[] = {"",
                                         "hit",
                                         "miss",
                                         "L1",
                                         "line fill buffer",
                                         "L2",
                                         "L3",
                                         "local RAM",
                                         "remote RAM (1 hop)",
                                         "remote RAM (2 hops)",
                                         "remote cache (1 hop)",
                                         "remote cache (2 hops)",
                                         "I/O",
                                         "uncached",
                                         NULL};
    static const char *const level_numbers[] = {"",
                                                "L1",
                                                "L2",
                                                "L3",
                                                "L4",
                                                "L2 miss buffer",
                                                "memory-side cache",
                                                "L0",
                                                "uncached",
                                                "CXL",
                                                "I/O",
                                                "any cache",
                                                "line fill buffer",
                                                "RAM",
                                                "persistent memory",
                                                NULL};
    static const char *const snoops[] = {"", "none", "hit", "miss", "hit modified", NULL};
    static const char *const locks[] = {"", "locked", NULL};
    static const char *const tlbs[] = {"", "hit", "miss", "L1", "L2", "walker", "fault", NULL};
    TlValue *all = add_container(details, details->all, "data_source", TL_VALUE_STRUCT, 7);
    tl_value_add(all, tl_value_hex("value", source));
    add_bit_names(details, all, "operation", source, operations);
    add_bit_names(details, all, "level", source >> 5, levels);
    add_bit_names(details, all, "served_by", UINT64_C(1) << (source >> 33 & 15), level_numbers);
    add_bit_names(details, all, "snoop", source >> 19, snoops);
    add_bit_names(details, all, "lock", source >> 24, locks);
    add_bit_names(details, all, "tlb", source >> 26, tlbs);
}

static void add_words(const Details *details, const TlPerfSampleTail *tail)
{
    if (tl_perf_sample_has(details->sample, TL_PERF_SAMPLE_WEIGHT_STRUCT)) {
        tl_value_add(details->all, tl_value_uint("weight", (uint32_t)tail->weight));
        tl_value_add(details->all, tl_value_uint("weight2", (uint16_t)(tail->weight >> 32)));
        tl_value_add(details->all, tl_value_uint("weight3", tail->weight >> 48));
    } else {
        add_if(details, TL_PERF_SAMPLE_WEIGHT, tl_value_uint("weight", tail->weight));
    }
    if (tl_perf_sample_has(details->sample, TL_PERF_SAMPLE_DATA_SRC))
        add_data_source(details, tail->data_source);
    add_if(details, TL_PERF_SAMPLE_TRANSACTION, tl_value_hex("transaction", tail->transaction));
    add_if(details, TL_PERF_SAMPLE_PHYS_ADDR, tl_value_hex("physical_addr", tail->physical_address));
    add_if(details, TL_PERF_SAMPLE_CGROUP, tl_value_uint("cgroup", tail->cgroup));
    add_if(details, TL_PERF_SAMPLE_DATA_PAGE_SIZE, tl_value_uint("data_page_size", tail->data_page_size));
    add_if(details, TL_PERF_SAMPLE_CODE_PAGE_SIZE, tl_value_uint("code_page_size", tail->code_page_size));
    add_if(details, TL_PERF_SAMPLE_STACK_USER, tl_value_uint("user_stack_bytes", tail->user_stack.size));
    add_if(details, TL_PERF_SAMPLE_AUX, tl_value_uint("aux_bytes", tail->aux.size));
}

void tl_perf_decode_details(TlPerfDecoding *decoding, const TlPerfSample *sample,
                            const TlPerfSampleTail *tail)
{
    TlEvent *event = decoding->event;
    event->details = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, MAX_DETAILS);
    const Details details = {decoding, sample, event->arena, &event->details};
    if (sample->rest.overrun)
        tl_value_add(details.all, text("damage", "The record is shorter than its parts say."));
    add_mode(&details);
    add_if(&details, TL_PERF_SAMPLE_ID | TL_PERF_SAMPLE_IDENTIFIER, tl_value_uint("sample_id", sample->id));
    add_if(&details, TL_PERF_SAMPLE_STREAM_ID, tl_value_uint("stream_id", sample->stream_id));
    add_payload(&details);
    if (sample->n_counters > 0)
        add_counters(&details);
    add_words(&details, tail);
    if (tl_perf_sample_has(sample, TL_PERF_SAMPLE_BRANCH_STACK))
        add_branches(&details, tail);
    add_registers(&details, "user_registers", tail->user_registers, sample->attr->user_register_mask);
    add_registers(&details, "interrupt_registers", tail->interrupt_registers,
                  sample->attr->interrupt_register_mask);
}
