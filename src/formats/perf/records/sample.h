/* Parses sample records. Parts that are longer than a word are not copied: they point into the file, and have
 * its byte order. */
#pragma once

#include "formats/linux/roles.h"
#include "formats/perf/records/recording.h"
#include "model/record/track.h"

/* Who wrote a record, when and where. What the record does not tell is TL_UNKNOWN. */
typedef struct {
    int64_t time, pid, tid, cpu;
} TlPerfOrigin;

typedef struct {
    uint64_t abi; /* 0 if there are no registers */
    TlBytes values;
} TlPerfRegisters;

typedef struct {
    uint64_t value, id, lost;
} TlPerfCounter;

typedef struct {
    const TlPerfAttr *attr;
    bool big_endian;
    uint16_t misc;
    uint64_t ip, address, id, stream_id, period;
    uint64_t time_enabled, time_running;
    size_t n_counters;
    TlBytes counters, call_chain, raw;
    TlReader rest; /* for tl_perf_sample_read_tail() */
} TlPerfSample;

/* What few samples have. */
typedef struct {
    uint64_t branch_index;
    TlBytes branches, branch_counters;
    TlPerfRegisters user_registers, interrupt_registers;
    TlBytes user_stack, aux;
    uint64_t weight, data_source, transaction, physical_address, cgroup, data_page_size, code_page_size;
} TlPerfSampleTail;

#define TL_PERF_BRANCH_SIZE 24

/* The sample has at least `attr->min_sample_size` bytes. */
static inline TlPerfOrigin tl_perf_sample_origin(const TlPerfAttr *attr, const uint8_t *sample,
                                                 bool big_endian)
{
    TlPerfOrigin origin = {TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN};
    if (attr->time_at)
        origin.time = (int64_t)tl_peek_u64(sample + attr->time_at, big_endian);
    if (attr->tid_at) {
        origin.pid = (int32_t)tl_peek_u32(sample + attr->tid_at, big_endian);
        origin.tid = (int32_t)tl_peek_u32(sample + attr->tid_at + 4, big_endian);
    }
    if (attr->cpu_at) {
        int32_t cpu = (int32_t)tl_peek_u32(sample + attr->cpu_at, big_endian);
        origin.cpu = cpu < 0 ? TL_UNKNOWN : cpu;
    }
    return origin;
}

/* Whether the record holds the fixed words, and the call chain and payload that it announces. It is quick
 * enough for every sample; the rarer parts are checked when they are decoded. */
G_ALWAYS_INLINE static inline bool tl_perf_sample_fits(const TlPerfAttr *attr, TlBytes record,
                                                       bool big_endian)
{
    TlReader reader = tl_reader(record, big_endian);
    tl_reader_take(&reader, attr->min_sample_size);
    if (attr->sample_type & TL_PERF_SAMPLE_READ)
        return !reader.overrun;
    if (attr->sample_type & TL_PERF_SAMPLE_CALLCHAIN) {
        uint64_t depth = tl_reader_u64(&reader);
        tl_reader_take(&reader, MIN(depth, UINT16_MAX) * 8);
    }
    if (attr->sample_type & TL_PERF_SAMPLE_RAW)
        tl_reader_take(&reader, tl_reader_u32(&reader));
    return !reader.overrun;
}

/* Every CPU has an idle task of its own, and all have tid 0. */
static inline uint32_t tl_perf_thread_scope(const TlPerfOrigin *origin)
{
    return tl_linux_thread_scope(origin->cpu, origin->tid);
}

/* Parts that do not fit the record are empty, and set `rest.overrun`. */
void tl_perf_sample_read(TlPerfSample *sample, const TlPerfAttr *attr, TlPerfRecord record, bool big_endian);
void tl_perf_sample_read_tail(TlPerfSample *sample, TlPerfSampleTail *tail);

/* Reads just the tracepoint payload of an event: of `sample`, only `raw` and `big_endian` are valid. False if
 * it has none, as a member of a group does not. `origin` may be NULL. */
bool tl_perf_read_payload(const TlPerfRecording *recording, TlEntry entry, TlPerfSample *sample,
                          TlPerfOrigin *origin);
/* `index` is below `n_counters`. */
TlPerfCounter tl_perf_sample_counter(const TlPerfSample *sample, size_t index);

static inline bool tl_perf_sample_has(const TlPerfSample *sample, uint64_t parts)
{
    return (sample->attr->sample_type & parts) != 0;
}
