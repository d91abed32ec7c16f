/* A recording's attrs (perf_event_attr): one for each event that it was set up with. An attr decides the
 * layout of its samples, so this also finds the attr of a record. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"
#include "formats/linux/tracepoint.h"
#include "formats/perf/records/abi.h"
#include "model/record/event.h"

typedef struct {
    uint32_t type;
    uint64_t config;
    uint64_t period; /* or the frequency */
    uint64_t sample_type, read_format, branch_sample_type;
    uint64_t user_register_mask, interrupt_register_mask;
    bool inherit, by_frequency, sample_id_all, exclude_user, exclude_kernel, enable_on_exec, context_switch;
    int32_t clock_id; /* as in <time.h> of Linux, or -1 for perf's own clock */

    /* Offsets from the start of a sample; 0 for what it lacks. */
    uint8_t tid_at, time_at, id_at, cpu_at;
    uint8_t min_sample_size;
    bool is_usual; /* its samples tell their thread and time, and are one event each that names no thread */
    uint8_t trailer_size;
    uint8_t trailer_id_from_end; /* 0 if the trailer has no id */

    const char *name;
    const char *former_name;             /* see TlEventType */
    const TlLinuxTracepoint *tracepoint; /* NULL if it is none, or its format is missing */
    unsigned taken_names; /* TL_PERF_SAMPLE_IP, _ADDR and _PERIOD, if its fields are called so */
    uint16_t event_type;
} TlPerfAttr;

typedef struct {
    GPtrArray *all; /* of TlPerfAttr */
    GHashTable *by_id;
    uint64_t lowest_id, highest_id;
    const TlPerfAttr **near_ids; /* from `lowest_id` on: the kernel counts ids up, so this holds most */
    size_t n_near_ids;
    TlArena arena;
} TlPerfAttrs;

void tl_perf_attrs_init(TlPerfAttrs *attrs);
void tl_perf_attrs_clear(TlPerfAttrs *attrs);

/* `bytes` is an attr of any size and `ids` an array of u64. */
void tl_perf_attrs_add(TlPerfAttrs *attrs, TlBytes bytes, TlBytes ids, bool big_endian);

void tl_perf_attrs_add_id(TlPerfAttrs *attrs, TlPerfAttr *attr, uint64_t id);

/* Ends the adding, and names each attr that has no name yet. */
void tl_perf_attrs_finish(TlPerfAttrs *attrs);

/* Borrowed, like the result of tl_perf_attrs_lookup(). */
static inline TlPerfAttr *tl_perf_attrs_get(const TlPerfAttrs *attrs, size_t index)
{
    return attrs->all->pdata[index];
}

TlPerfAttr *tl_perf_attrs_lookup(const TlPerfAttrs *attrs, uint64_t id);

static inline const TlPerfAttr *tl_perf_attrs_find(const TlPerfAttrs *attrs, uint64_t id)
{
    uint64_t index = id - attrs->lowest_id;
    return G_LIKELY(index < attrs->n_near_ids) ? attrs->near_ids[index] : tl_perf_attrs_lookup(attrs, id);
}

/* NULL if the sample is too short for an id, or has one that no attr has. */
static inline const TlPerfAttr *tl_perf_attrs_of_sample(const TlPerfAttrs *attrs, TlBytes record,
                                                        bool big_endian)
{
    const TlPerfAttr *first = tl_perf_attrs_get(attrs, 0);
    if (attrs->all->len == 1 || first->id_at == 0)
        return first;
    if (G_UNLIKELY(record.size < first->id_at + sizeof(uint64_t)))
        return NULL;
    uint64_t id = tl_peek_u64(record.data + first->id_at, big_endian);
    return id == 0 ? first : tl_perf_attrs_find(attrs, id);
}

/* For the kernel's other records. Those that perf made up belong to the first attr. */
const TlPerfAttr *tl_perf_attrs_of_side_band(const TlPerfAttrs *attrs, TlBytes record, bool big_endian);

/* The weight of a sample that has no period of its own. */
static inline uint64_t tl_perf_attr_fixed_weight(const TlPerfAttr *attr)
{
    return attr->by_frequency ? 1 : MAX(attr->period, 1);
}

TlSampling tl_perf_attr_sampling(const TlPerfAttr *attr);

/* ":u", ":k" or "" */
const char *tl_perf_attr_modifier(const TlPerfAttr *attr);

/* The name that follows from its type and config alone. */
const char *tl_perf_attr_plain_name(const TlPerfAttr *attr, TlArena *arena);

/* A dummy event only carries side-band records. */
bool tl_perf_attr_is_dummy(const TlPerfAttr *attr);
