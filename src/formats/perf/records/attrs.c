#include "formats/perf/records/attrs.h"

#include "base/hash.h"

#define READ_ATTR_SIZE 104 /* no later member changes the layout of a record */
#define MAX_NEAR_IDS (1 << 18)
#define HARDWARE_CYCLES 0
#define SOFTWARE_TASK_CLOCK 1 /* follows cpu-clock */
#define SOFTWARE_CONTEXT_SWITCHES 3
#define SOFTWARE_DUMMY 9

void tl_perf_attrs_init(TlPerfAttrs *attrs)
{
    *attrs = (TlPerfAttrs){
        .all = g_ptr_array_new(),
        .by_id = g_hash_table_new(tl_hash_int64, g_int64_equal),
        .lowest_id = UINT64_MAX,
    };
}

void tl_perf_attrs_clear(TlPerfAttrs *attrs)
{
    g_ptr_array_unref(attrs->all);
    g_hash_table_unref(attrs->by_id);
    tl_arena_clear(&attrs->arena);
}

/* The flags are a C bit field, which a big-endian compiler fills from the top of each byte. */
static bool has_flag(const uint8_t *flags, unsigned number, bool big_endian)
{
    return flags[number / 8] >> (big_endian ? 7 - number % 8 : number % 8) & 1;
}

static uint8_t size_of_words(uint64_t sample_type, uint64_t words)
{
    return (uint8_t)(8 * __builtin_popcountll(sample_type & words));
}

static uint8_t assign_offset(const TlPerfAttr *attr, uint64_t word, uint8_t *offset)
{
    if (!(attr->sample_type & word))
        return 0;
    *offset += 8;
    return *offset - 8;
}

static void lay_out_sample(TlPerfAttr *attr)
{
    uint8_t offset = TL_PERF_RECORD_HEADER_SIZE;
    uint8_t identifier_at = assign_offset(attr, TL_PERF_SAMPLE_IDENTIFIER, &offset);
    assign_offset(attr, TL_PERF_SAMPLE_IP, &offset);
    attr->tid_at = assign_offset(attr, TL_PERF_SAMPLE_TID, &offset);
    attr->time_at = assign_offset(attr, TL_PERF_SAMPLE_TIME, &offset);
    assign_offset(attr, TL_PERF_SAMPLE_ADDR, &offset);
    uint8_t id_at = assign_offset(attr, TL_PERF_SAMPLE_ID, &offset);
    assign_offset(attr, TL_PERF_SAMPLE_STREAM_ID, &offset);
    attr->cpu_at = assign_offset(attr, TL_PERF_SAMPLE_CPU, &offset);
    assign_offset(attr, TL_PERF_SAMPLE_PERIOD, &offset);
    attr->id_at = identifier_at ? identifier_at : id_at;
    attr->min_sample_size = offset;
}

static void lay_out_trailer(TlPerfAttr *attr)
{
    const uint64_t from_id = TL_PERF_SAMPLE_ID | TL_PERF_SAMPLE_STREAM_ID | TL_PERF_SAMPLE_CPU;
    const uint64_t all = TL_PERF_SAMPLE_TID | TL_PERF_SAMPLE_TIME | from_id | TL_PERF_SAMPLE_IDENTIFIER;
    attr->trailer_size = size_of_words(attr->sample_type, all);
    if (attr->sample_type & TL_PERF_SAMPLE_IDENTIFIER)
        attr->trailer_id_from_end = 8;
    else if (attr->sample_type & TL_PERF_SAMPLE_ID)
        attr->trailer_id_from_end = size_of_words(attr->sample_type, from_id);
}

static TlPerfAttr parse_attr(TlBytes bytes, bool big_endian)
{
    uint8_t padded[READ_ATTR_SIZE] = {0};
    memcpy(padded, bytes.data, MIN(bytes.size, sizeof padded));
    const uint8_t *flags = padded + 40;
    TlPerfAttr attr = {
        .type = tl_peek_u32(padded, big_endian),
        .config = tl_peek_u64(padded + 8, big_endian),
        .period = tl_peek_u64(padded + 16, big_endian),
        .sample_type = tl_peek_u64(padded + 24, big_endian),
        .read_format = tl_peek_u64(padded + 32, big_endian),
        .branch_sample_type = tl_peek_u64(padded + 72, big_endian),
        .user_register_mask = tl_peek_u64(padded + 80, big_endian),
        .interrupt_register_mask = tl_peek_u64(padded + 96, big_endian),
        .clock_id = has_flag(flags, TL_PERF_FLAG_USE_CLOCKID, big_endian)
                        ? (int32_t)tl_peek_u32(padded + 92, big_endian)
                        : -1,
        .inherit = has_flag(flags, TL_PERF_FLAG_INHERIT, big_endian),
        .by_frequency = has_flag(flags, TL_PERF_FLAG_FREQUENCY, big_endian),
        .sample_id_all = has_flag(flags, TL_PERF_FLAG_SAMPLE_ID_ALL, big_endian),
        .enable_on_exec = has_flag(flags, TL_PERF_FLAG_ENABLE_ON_EXEC, big_endian),
        .context_switch = has_flag(flags, TL_PERF_FLAG_CONTEXT_SWITCH, big_endian),
        .exclude_user = has_flag(flags, TL_PERF_FLAG_EXCLUDE_USER, big_endian),
        .exclude_kernel = has_flag(flags, TL_PERF_FLAG_EXCLUDE_KERNEL, big_endian),
    };
    lay_out_sample(&attr);
    if (attr.sample_id_all)
        lay_out_trailer(&attr);
    return attr;
}

void tl_perf_attrs_add(TlPerfAttrs *attrs, TlBytes bytes, TlBytes ids, bool big_endian)
{
    TlPerfAttr *attr = tl_arena_new0(&attrs->arena, TlPerfAttr, 1);
    *attr = parse_attr(bytes, big_endian);
    g_ptr_array_add(attrs->all, attr);

    for (size_t at = 0; at + 8 <= ids.size; at += 8)
        tl_perf_attrs_add_id(attrs, attr, tl_peek_u64(ids.data + at, big_endian));
}

void tl_perf_attrs_add_id(TlPerfAttrs *attrs, TlPerfAttr *attr, uint64_t id)
{
    uint64_t *key = tl_arena_new0(&attrs->arena, uint64_t, 1);
    *key = id;
    g_hash_table_insert(attrs->by_id, key, attr);
    attrs->lowest_id = MIN(attrs->lowest_id, id);
    attrs->highest_id = MAX(attrs->highest_id, id);
}

TlPerfAttr *tl_perf_attrs_lookup(const TlPerfAttrs *attrs, uint64_t id)
{
    return g_hash_table_lookup(attrs->by_id, &id);
}

static const char *generic_name(const TlPerfAttr *attr)
{
    static const char *const hardware[] = {
        "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
        "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
    };
    static const char *const software[] = {
        "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
        "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
        "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
    };
    uint32_t event = (uint32_t)attr->config; /* hybrid CPUs have their PMU in the upper half */
    if (attr->type == TL_PERF_TYPE_HARDWARE && event < G_N_ELEMENTS(hardware))
        return hardware[event];
    if (attr->type == TL_PERF_TYPE_SOFTWARE && event < G_N_ELEMENTS(software))
        return software[event];
    return NULL;
}

const char *tl_perf_attr_modifier(const TlPerfAttr *attr)
{
    if (attr->exclude_kernel == attr->exclude_user || attr->type == TL_PERF_TYPE_TRACEPOINT)
        return "";
    return attr->exclude_kernel ? ":u" : ":k";
}

const char *tl_perf_attr_plain_name(const TlPerfAttr *attr, TlArena *arena)
{
    if (attr->type == TL_PERF_TYPE_TRACEPOINT)
        return tl_arena_printf(arena, "tracepoint-%" G_GUINT64_FORMAT, attr->config);

    const char *modifier = tl_perf_attr_modifier(attr);
    const char *name = generic_name(attr);
    if (name)
        return tl_arena_printf(arena, "%s%s", name, modifier);
    return tl_arena_printf(arena, "pmu%u/config=0x%" G_GINT64_MODIFIER "x/%s", attr->type, attr->config,
                           modifier);
}

static const char *make_up_name(const TlPerfAttr *attr, TlArena *arena)
{
    return attr->tracepoint
               ? tl_arena_printf(arena, "%s:%s", attr->tracepoint->system, attr->tracepoint->name)
               : tl_perf_attr_plain_name(attr, arena);
}

static unsigned names_taken_by(const TlLinuxTracepoint *tracepoint)
{
    return (tl_linux_tracepoint_field(tracepoint, "ip") ? TL_PERF_SAMPLE_IP : 0) |
           (tl_linux_tracepoint_field(tracepoint, "addr") ? TL_PERF_SAMPLE_ADDR : 0) |
           (tl_linux_tracepoint_field(tracepoint, "period") ? TL_PERF_SAMPLE_PERIOD : 0);
}

void tl_perf_attrs_finish(TlPerfAttrs *attrs)
{
    for (size_t i = 0; i < attrs->all->len; i++) {
        TlPerfAttr *attr = tl_perf_attrs_get(attrs, i);
        if (!attr->name || !*attr->name)
            attr->name = make_up_name(attr, &attrs->arena);
        if (attr->tracepoint)
            attr->taken_names = names_taken_by(attr->tracepoint);
        attr->is_usual = attr->tid_at && attr->time_at && !(attr->sample_type & TL_PERF_SAMPLE_READ) &&
                         !(attr->tracepoint && attr->tracepoint->own_name);
    }
    if (g_hash_table_size(attrs->by_id) == 0)
        return;
    attrs->n_near_ids = MIN(attrs->highest_id - attrs->lowest_id, MAX_NEAR_IDS) + 1;
    attrs->near_ids = tl_arena_new0(&attrs->arena, const TlPerfAttr *, attrs->n_near_ids);
    for (size_t i = 0; i < attrs->n_near_ids; i++)
        attrs->near_ids[i] = tl_perf_attrs_lookup(attrs, attrs->lowest_id + i);
}

const TlPerfAttr *tl_perf_attrs_of_side_band(const TlPerfAttrs *attrs, TlBytes record, bool big_endian)
{
    const TlPerfAttr *first = tl_perf_attrs_get(attrs, 0);
    size_t from_end = first->trailer_id_from_end;
    if (from_end == 0 || record.size < TL_PERF_RECORD_HEADER_SIZE + from_end)
        return first;
    uint64_t id = tl_peek_u64(record.data + record.size - from_end, big_endian);
    const TlPerfAttr *attr = id == 0 ? NULL : tl_perf_attrs_find(attrs, id);
    return attr ? attr : first;
}

bool tl_perf_attr_is_dummy(const TlPerfAttr *attr)
{
    return attr->type == TL_PERF_TYPE_SOFTWARE && attr->config == SOFTWARE_DUMMY;
}

/* Hybrid and Arm machines count cycles on a PMU of their own, as in "cpu_core/cycles/u". */
static bool counts_cycles(const TlPerfAttr *attr)
{
    if (attr->type == TL_PERF_TYPE_HARDWARE)
        return (uint32_t)attr->config == HARDWARE_CYCLES;
    static const char *const names[] = {"cycles", "cpu-cycles", "cpu_cycles", NULL};
    const char *slash = strchr(attr->name, '/');
    const char *event = slash ? slash + 1 : attr->name;
    g_autofree char *bare = g_strndup(event, strcspn(event, "/:,"));
    return attr->type != TL_PERF_TYPE_TRACEPOINT && g_strv_contains(names, bare);
}

static bool has_stacks_of_switches(const TlPerfAttr *attr)
{
    if (!(attr->sample_type & (TL_PERF_SAMPLE_CALLCHAIN | TL_PERF_SAMPLE_STACK_USER)))
        return false;
    if (attr->type == TL_PERF_TYPE_SOFTWARE)
        return attr->config == SOFTWARE_CONTEXT_SWITCHES;
    return attr->type == TL_PERF_TYPE_TRACEPOINT && g_str_has_prefix(attr->name, "sched:sched_switch");
}

TlSampling tl_perf_attr_sampling(const TlPerfAttr *attr)
{
    /* The address of a tracepoint is always the same, and is no stack. */
    uint64_t stacks = TL_PERF_SAMPLE_CALLCHAIN | TL_PERF_SAMPLE_STACK_USER | TL_PERF_SAMPLE_READ |
                      (attr->type == TL_PERF_TYPE_TRACEPOINT ? 0 : TL_PERF_SAMPLE_IP);
    if (!(attr->sample_type & stacks))
        return TL_SAMPLES_NOTHING;
    bool has_period =
        !attr->by_frequency || attr->sample_type & (TL_PERF_SAMPLE_PERIOD | TL_PERF_SAMPLE_READ);
    if (attr->type == TL_PERF_TYPE_SOFTWARE && attr->config <= SOFTWARE_TASK_CLOCK)
        return has_period ? TL_SAMPLES_CPU_TIME : TL_SAMPLES_CYCLES;
    if (g_str_equal(attr->name, "offcpu-time"))
        return TL_SAMPLES_WAIT_TIME;
    if (has_stacks_of_switches(attr))
        return TL_SAMPLES_SWITCHES;
    return counts_cycles(attr) ? TL_SAMPLES_CYCLES : TL_SAMPLES_COUNT;
}
