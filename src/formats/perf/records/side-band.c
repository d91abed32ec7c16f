#include "formats/perf/records/side-band.h"

#include "base/text.h"
#include "symbols/build-id.h"

#define MAX_FIELDS 8
#define MAX_LABEL 4096
#define BUILD_ID_SIZE 20
#define PROTECTION_READ 1
#define PROTECTION_EXECUTE 4
#define PROTECTION_SIMPLEPERF_JIT 0x4000
#define MAPPING_SHARED 1

/* A member of a record that needs no code of its own. Size 0 is the text that ends the record. */
typedef struct {
    const char *name;
    uint8_t size;
    uint8_t base;
} Member;

typedef struct {
    const char *name;
    uint8_t min_size;    /* of the body */
    bool names_its_task; /* the body begins with a pid and a tid */
    bool hidden_at_first;
    void (*decode)(const TlPerfSideBand *side_band, TlEvent *event);
    Member members[5];
} Layout;

static TlBytes rest_of(TlReader *reader)
{
    return tl_reader_bytes(reader, tl_reader_left(reader));
}

static TlValue text_value(const char *name, TlBytes bytes)
{
    return tl_value_text(name, (const char *)bytes.data, bytes.size);
}

static void add_to_label(TlEvent *event, const TlValue *text)
{
    tl_text_append(event->label, text->text, text->length);
}

TlPerfFork tl_perf_side_band_fork(const TlPerfSideBand *side_band)
{
    const uint8_t *body = side_band->body.bytes.data;
    bool big_endian = side_band->body.big_endian;
    return (TlPerfFork){(int32_t)tl_peek_u32(body + 4, big_endian),
                        (int32_t)tl_peek_u32(body + 12, big_endian)};
}

TlPerfMmap tl_perf_side_band_mmap(const TlPerfSideBand *side_band)
{
    TlReader body = side_band->body;
    TlPerfMmap map = {.mapping.is_data = side_band->misc & TL_PERF_MISC_MMAP_DATA};
    map.mapping.start = tl_reader_u64(&body);
    map.mapping.size = tl_reader_u64(&body);
    map.mapping.file_offset = tl_reader_u64(&body);
    map.protection = PROTECTION_READ | (map.mapping.is_data ? 0 : PROTECTION_EXECUTE);
    if (side_band->type == TL_PERF_RECORD_MMAP2) {
        if (side_band->misc & TL_PERF_MISC_MMAP_BUILD_ID) {
            const uint8_t *id = tl_reader_take(&body, 4 + BUILD_ID_SIZE);
            if (id)
                map.mapping.build_id = tl_build_id_new(id + 4, MIN(id[0], BUILD_ID_SIZE));
        } else {
            map.mapping.inode.major = tl_reader_u32(&body);
            map.mapping.inode.minor = tl_reader_u32(&body);
            map.mapping.inode.number = tl_reader_u64(&body);
            map.mapping.inode.generation = tl_reader_u64(&body);
        }
        map.protection = tl_reader_u32(&body);
        map.flags = tl_reader_u32(&body);
        if (map.protection & PROTECTION_SIMPLEPERF_JIT)
            map.mapping.kind = TL_MAPPING_IN_PLACE;
    }
    TlBytes path = rest_of(&body);
    map.mapping.path = (const char *)path.data;
    map.mapping.path_length = path.size;
    return map;
}

TlPerfKernelSymbol tl_perf_side_band_kernel_symbol(const TlPerfSideBand *side_band)
{
    TlReader body = side_band->body;
    TlPerfKernelSymbol symbol = {.address = tl_reader_u64(&body)};
    symbol.size = tl_reader_u32(&body);
    tl_reader_u16(&body);
    symbol.removed = tl_reader_u16(&body) & 1;
    symbol.name = rest_of(&body);
    return symbol;
}

static void report_kernel_symbol(TlSymbols *symbols, const TlPerfSideBand *record, TlMoment moment)
{
    TlPerfKernelSymbol symbol = tl_perf_side_band_kernel_symbol(record);
    if (symbol.removed)
        tl_symbols_add_unload(symbols, TL_KERNEL_PID, moment, symbol.address);
    else
        tl_symbols_add_kernel_symbol(symbols, moment, symbol.address, symbol.size,
                                     (const char *)symbol.name.data, symbol.name.size);
}

static void report_mapping(TlSymbols *symbols, const TlPerfSideBand *record, TlMoment moment)
{
    unsigned mode = record->misc & TL_PERF_MISC_MODE;
    TlMapping mapping = tl_perf_side_band_mmap(record).mapping;
    if (mode < TL_PERF_MODE_GUEST_KERNEL)
        tl_symbols_add_mapping(symbols, mode == TL_PERF_MODE_KERNEL ? TL_KERNEL_PID : record->origin.pid,
                               moment, &mapping);
}

/* An exec leaves the mappings until new ones cover them, as in perf: while it goes on, call chains still
 * end in the old program. */
void tl_perf_side_band_change_spaces(const TlPerfSideBand *side_band, TlMoment moment, TlSymbols *symbols)
{
    if (side_band->type == TL_PERF_RECORD_MMAP || side_band->type == TL_PERF_RECORD_MMAP2)
        report_mapping(symbols, side_band, moment);
    else if (side_band->type == TL_PERF_RECORD_KSYMBOL)
        report_kernel_symbol(symbols, side_band, moment);
    else if (side_band->type == TL_PERF_RECORD_FORK && !(side_band->misc & TL_PERF_MISC_FORK_EXEC))
        tl_symbols_add_fork(symbols, side_band->origin.pid, moment,
                            tl_perf_side_band_fork(side_band).parent_pid);
}

static void decode_mmap(const TlPerfSideBand *side_band, TlEvent *event)
{
    TlPerfMmap map = tl_perf_side_band_mmap(side_band);
    const TlMapping *mapping = &map.mapping;
    const char *access = tl_arena_printf(event->arena, "%c%c%c%c", map.protection & 1 ? 'r' : '-',
                                         map.protection & 2 ? 'w' : '-', map.protection & 4 ? 'x' : '-',
                                         map.flags & MAPPING_SHARED ? 's' : 'p');
    add_to_label(event,
                 tl_value_add(&event->fields, tl_value_text("path", mapping->path, mapping->path_length)));
    g_string_append_printf(event->label, " at 0x%" G_GINT64_MODIFIER "x-0x%" G_GINT64_MODIFIER "x %s",
                           mapping->start, mapping->start + mapping->size, access);
    tl_value_add(&event->fields, tl_value_hex("start", mapping->start));
    tl_value_add(&event->fields, tl_value_uint("size", mapping->size));
    tl_value_add(&event->fields, tl_value_hex("offset", mapping->file_offset));
    tl_value_add(&event->fields, tl_value_text("access", access, SIZE_MAX));
    if (mapping->build_id.size > 0) {
        g_autofree char *id = tl_build_id_text(&mapping->build_id);
        tl_value_add(&event->fields, tl_value_text("build_id", tl_arena_strdup(event->arena, id), SIZE_MAX));
    }
}

static void decode_comm(const TlPerfSideBand *side_band, TlEvent *event)
{
    TlReader body = side_band->body;
    bool is_exec = side_band->misc & TL_PERF_MISC_COMM_EXEC;
    tl_text_append_string(event->label, is_exec ? "exec " : "named ");
    add_to_label(event, tl_value_add(&event->fields, text_value("comm", rest_of(&body))));
    tl_value_add(&event->fields, tl_value_bool("exec", is_exec));
}

static void decode_fork_or_exit(const TlPerfSideBand *side_band, TlEvent *event)
{
    TlPerfFork fork = tl_perf_side_band_fork(side_band);
    const TlPerfOrigin *task = &side_band->origin;
    tl_value_add(&event->fields, tl_value_int("parent_pid", fork.parent_pid));
    tl_value_add(&event->fields, tl_value_int("parent_tid", fork.parent_tid));
    tl_text_append_string(event->label, task->pid == task->tid ? "process " : "thread ");
    tl_text_append_int(event->label, task->tid);
    tl_text_append_string(event->label, side_band->type == TL_PERF_RECORD_FORK ? " started by " : " ended");
    if (side_band->type == TL_PERF_RECORD_FORK)
        tl_text_append_int(event->label, fork.parent_tid);
}

static void decode_switch(const TlPerfSideBand *side_band, TlEvent *event)
{
    bool out = side_band->misc & TL_PERF_MISC_SWITCH_OUT;
    bool preempted = side_band->misc & TL_PERF_MISC_SWITCH_PREEMPT;
    const char *state = preempted ? "preempted" : "waiting";
    tl_text_append_string(event->label, out ? state : "running");
    if (out)
        tl_value_add(&event->fields, tl_value_bool("preempted", preempted));
    if (side_band->type == TL_PERF_RECORD_SWITCH)
        return;
    TlReader body = side_band->body;
    tl_value_add(&event->fields, tl_value_int(out ? "next_pid" : "prev_pid", (int32_t)tl_reader_u32(&body)));
    int32_t tid = (int32_t)tl_reader_u32(&body);
    tl_value_add(&event->fields, tl_value_int(out ? "next_tid" : "prev_tid", tid));
    tl_text_append_string(event->label, out ? ", next is " : ", after ");
    tl_text_append_int(event->label, tid);
}

static void decode_namespaces(const TlPerfSideBand *side_band, TlEvent *event)
{
    static const char *const names[] = {"net", "uts", "ipc", "pid_ns", "user", "mnt", "cgroup", "time"};
    G_STATIC_ASSERT(G_N_ELEMENTS(names) <= MAX_FIELDS);
    TlReader body = side_band->body;
    uint64_t count = tl_reader_u64(&body);
    for (size_t i = 0; i < MIN(count, G_N_ELEMENTS(names)) && tl_reader_left(&body) >= 16; i++) {
        tl_reader_u64(&body); /* the device; the inode is what /proc shows */
        tl_value_add(&event->fields, tl_value_uint(names[i], tl_reader_u64(&body)));
    }
    tl_value_append_members(event->label, &event->fields, MAX_LABEL);
}

static const Layout layouts[TL_PERF_KERNEL_RECORDS_END] = {
    [TL_PERF_RECORD_MMAP] = {"perf:mmap", 32, true, true, .decode = decode_mmap},
    [TL_PERF_RECORD_MMAP2] = {"perf:mmap", 64, true, true, .decode = decode_mmap},
    [TL_PERF_RECORD_COMM] = {"perf:comm", 8, true, .decode = decode_comm},
    [TL_PERF_RECORD_FORK] = {"perf:fork", 24, .decode = decode_fork_or_exit},
    [TL_PERF_RECORD_EXIT] = {"perf:exit", 24, .decode = decode_fork_or_exit},
    [TL_PERF_RECORD_SWITCH] = {"perf:switch_in", 0, .decode = decode_switch},
    [TL_PERF_RECORD_SWITCH_CPU_WIDE] = {"perf:switch_in", 8, .decode = decode_switch},
    [TL_PERF_RECORD_NAMESPACES] = {"perf:namespaces", 16, true, .decode = decode_namespaces},
    [TL_PERF_RECORD_THROTTLE] = {"perf:throttle", 24,
                                 .members = {{NULL, 8, 0}, {"id", 8, 10}, {"stream_id", 8, 10}}},
    [TL_PERF_RECORD_UNTHROTTLE] = {"perf:unthrottle", 24,
                                   .members = {{NULL, 8, 0}, {"id", 8, 10}, {"stream_id", 8, 10}}},
    [TL_PERF_RECORD_READ] = {"perf:read", 16, true, .members = {{"value", 8, 10}}},
    [TL_PERF_RECORD_AUX] = {"perf:aux", 24,
                            .members = {{"offset", 8, 16}, {"size", 8, 10}, {"flags", 8, 16}}},
    [TL_PERF_RECORD_ITRACE_START] = {"perf:itrace_start", 8, .names_its_task = true},
    [TL_PERF_RECORD_AUX_OUTPUT_HW_ID] = {"perf:aux_output_hw_id", 8, .members = {{"hw_id", 8, 10}}},
    [TL_PERF_RECORD_KSYMBOL] =
        {"perf:ksymbol", 16, .hidden_at_first = true,
         .members = {{"addr", 8, 16}, {"size", 4, 10}, {"type", 2, 10}, {"flags", 2, 16}, {"symbol", 0, 0}}},
    [TL_PERF_RECORD_BPF_EVENT] = {"perf:bpf_event", 16, .hidden_at_first = true,
                                  .members = {{"type", 2, 10}, {"flags", 2, 16}, {"id", 4, 10}}},
    [TL_PERF_RECORD_CGROUP] = {"perf:cgroup", 8, .members = {{"id", 8, 10}, {"path", 0, 0}}},
    [TL_PERF_RECORD_TEXT_POKE] = {"perf:text_poke", 12, .hidden_at_first = true,
                                  .members = {{"addr", 8, 16}, {"old_size", 2, 10}, {"new_size", 2, 10}}},
    [TL_PERF_RECORD_LOST] = {.min_size = 16},
    [TL_PERF_RECORD_LOST_SAMPLES] = {.min_size = 8},
    [TL_PERF_RECORD_CALLCHAIN_DEFERRED] = {.min_size = 16},
};

static void decode_members(const TlPerfSideBand *side_band, const Layout *layout, TlEvent *event)
{
    TlReader body = side_band->body;
    for (size_t i = 0; i < G_N_ELEMENTS(layout->members); i++) {
        const Member *member = &layout->members[i];
        TlBytes bytes = member->size ? tl_reader_bytes(&body, member->size) : rest_of(&body);
        if (!member->name)
            continue;
        TlValue number =
            tl_value_uint(member->name, tl_linux_peek_number(bytes.data, bytes.size, body.big_endian));
        number.base = member->base;
        tl_value_add(&event->fields, member->size ? number : text_value(member->name, bytes));
    }
    tl_value_append_members(event->label, &event->fields, MAX_LABEL);
}

void tl_perf_side_band_decode(const TlPerfSideBand *side_band, TlEvent *event, TlDecodeParts parts)
{
    if (!(parts & (TL_DECODE_FIELDS | TL_DECODE_LABEL)))
        return;
    const Layout *layout = &layouts[side_band->type];
    event->fields = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, MAX_FIELDS);
    if (layout->decode)
        layout->decode(side_band, event);
    else
        decode_members(side_band, layout, event);
}

TlEventType tl_perf_side_band_type(const TlPerfSideBand *side_band)
{
    const Layout *layout = &layouts[side_band->type];
    bool switches_out = layout->decode == decode_switch && side_band->misc & TL_PERF_MISC_SWITCH_OUT;
    return (TlEventType){
        .name = switches_out ? "perf:switch_out" : layout->name,
        .kind = TL_KIND_META,
        .hidden_at_first = layout->hidden_at_first,
    };
}

bool tl_perf_side_band_describes_state(const TlPerfSideBand *side_band)
{
    switch (side_band->type) {
    case TL_PERF_RECORD_COMM:
        return !(side_band->misc & TL_PERF_MISC_COMM_EXEC);
    case TL_PERF_RECORD_FORK:
        return side_band->misc & TL_PERF_MISC_FORK_EXEC;
    case TL_PERF_RECORD_MMAP:
    case TL_PERF_RECORD_MMAP2:
    case TL_PERF_RECORD_NAMESPACES:
    case TL_PERF_RECORD_KSYMBOL:
    case TL_PERF_RECORD_BPF_EVENT:
    case TL_PERF_RECORD_CGROUP:
    case TL_PERF_RECORD_TEXT_POKE:
        return true;
    default:
        return false;
    }
}

static TlPerfOrigin read_trailer(const TlPerfAttr *attr, TlReader *trailer)
{
    TlPerfOrigin origin = {TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN};
    uint64_t type = attr->sample_id_all ? attr->sample_type : 0;
    if (type & TL_PERF_SAMPLE_TID) {
        origin.pid = (int32_t)tl_reader_u32(trailer);
        origin.tid = (int32_t)tl_reader_u32(trailer);
    }
    if (type & TL_PERF_SAMPLE_TIME)
        origin.time = (int64_t)tl_reader_u64(trailer);
    if (origin.time == -1) /* perf's other way to say that there is no time */
        origin.time = 0;
    tl_reader_take(trailer,
                   8 * (uint64_t)__builtin_popcountll(type & (TL_PERF_SAMPLE_ID | TL_PERF_SAMPLE_STREAM_ID)));
    int32_t cpu = type & TL_PERF_SAMPLE_CPU ? (int32_t)tl_reader_u32(trailer) : -1;

    /* The trailer of a record that perf made up is only zeros. */
    if (origin.time == 0 && origin.tid == 0)
        origin.pid = origin.tid = TL_UNKNOWN;
    if (cpu >= 0 && origin.time != 0)
        origin.cpu = cpu;
    return origin;
}

static void read_task(TlPerfSideBand *side_band)
{
    TlPerfOrigin *origin = &side_band->origin;
    TlReader *body = &side_band->body;
    if (layouts[side_band->type].names_its_task) {
        origin->pid = (int32_t)tl_reader_u32(body);
        origin->tid = (int32_t)tl_reader_u32(body);
        if (origin->pid == TL_KERNEL_PID && origin->tid <= 0)
            origin->tid = TL_UNKNOWN;
    } else if (layouts[side_band->type].decode == decode_fork_or_exit) {
        origin->pid = (int32_t)tl_peek_u32(body->bytes.data, body->big_endian);
        origin->tid = (int32_t)tl_peek_u32(body->bytes.data + 8, body->big_endian);
        if (origin->time == TL_UNKNOWN)
            origin->time = (int64_t)tl_peek_u64(body->bytes.data + 16, body->big_endian);
    }
}

bool tl_perf_side_band_read(TlPerfSideBand *side_band, const TlPerfRecording *recording, TlPerfRecord record)
{
    const TlPerfAttr *attr =
        tl_perf_attrs_of_side_band(&recording->attrs, record.bytes, recording->big_endian);
    TlBytes body = tl_perf_record_body(record);
    size_t min_size = layouts[record.type].min_size;
    if (body.size < min_size + attr->trailer_size)
        return false;
    size_t size = body.size - attr->trailer_size;
    TlReader trailer = tl_reader(tl_bytes_clip(body, size, UINT64_MAX), recording->big_endian);
    *side_band = (TlPerfSideBand){
        .type = record.type,
        .misc = record.misc,
        .origin = read_trailer(attr, &trailer),
        .body = tl_reader((TlBytes){body.data, size}, recording->big_endian),
    };
    read_task(side_band);
    return true;
}
