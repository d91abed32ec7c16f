/* Events in their two forms: the small entry that the index stores for each record, and the full event
 * that a decoder makes from an entry. */
#pragma once

#include "model/record/value.h"

/* Where a loader finds an event again. Locators have 40 bits, differ from event to event, and ascend in
 * file order, because they decide the order of equal times. */
#define TL_LOCATOR_BITS 40
#define TL_LOCATOR_MAX ((UINT64_C(1) << TL_LOCATOR_BITS) - 1)

#define TL_MAX_TYPES 65536

/* The last type numbers are reserved for loss records, and for a catch-all type once the others run out. */
#define TL_MAX_NAMED_TYPES (TL_MAX_TYPES - 4)

/* What the index stores of a record. */
typedef struct {
    int64_t time;
    uint64_t locator;
    uint16_t type;
} TlEntry;

static inline bool tl_entry_is_before(TlEntry left, TlEntry right)
{
    return left.time < right.time || (left.time == right.time && left.locator < right.locator);
}

typedef enum {
    TL_KIND_EVENT, /* what the producer logged */
    TL_KIND_META,  /* a side-band record; at time 0 it tells the state before the trace began */
    TL_KIND_LOSS,  /* the producer dropped data */
} TlKind;

/* Whether the events of a type have call stacks, and what their weights measure. */
typedef enum {
    TL_SAMPLES_NOTHING,   /* they have no stacks */
    TL_SAMPLES_COUNT,     /* page faults, cache misses, hits of a tracepoint */
    TL_SAMPLES_CYCLES,    /* CPU time, in cycles or in no known unit */
    TL_SAMPLES_CPU_TIME,  /* CPU time, in nanoseconds */
    TL_SAMPLES_WALL_TIME, /* nanoseconds since the thread's last sample, whether or not it had a CPU */
    TL_SAMPLES_WAIT_TIME, /* time off the CPU, in nanoseconds */
    TL_SAMPLES_SWITCHES,  /* a count too: each is taken as its thread leaves a CPU */
    TL_SAMPLES_SPAN_TIME, /* nanoseconds in spans. It is that of a profile, never of an event type */
} TlSampling;

typedef struct {
    const char *name;
    TlKind kind;
    bool hidden_at_first;
    bool label_includes_name; /* the label is a whole line, so the name is not shown before it */
    TlSampling sampling;
    const char *former_name; /* what saved views of version 1 call it, or NULL. Not kept in the cache */
} TlEventType;

/* One frame of a call stack. Its texts are valid until the trace is freed. */
typedef struct {
    uint64_t address;   /* as recorded */
    const char *symbol; /* NULL if unknown, like `module` and `file` */
    uint64_t offset;    /* from the symbol */
    const char *module;
    const char *file;
    uint32_t line;
    bool inlined; /* into the next frame, whose address and module it shares. It has no offset. */
    bool in_kernel;
    bool awaits_name; /* it is in generated code that has no symbol so far, but may get one at any time */
} TlFrame;

/* Which parts of an event to decode. Its name, CPU, process and thread always come. */
typedef enum {
    TL_DECODE_FIELDS = 1 << 0, /* `fields` and `context` */
    TL_DECODE_LABEL = 1 << 1,
    TL_DECODE_STACK = 1 << 2,
    TL_DECODE_DETAILS = 1 << 3, /* `details`, and the `symbol` of fields that are addresses */
    TL_DECODE_LINES = 1 << 4,   /* source file and line of each frame */
    TL_DECODE_WEIGHT = 1 << 5,  /* `weight`, without the cost of the stack */
    /* Inlined functions get frames of their own, and name a sample's label, unless the trace was opened with
     * `no_inline`. Each frame's line is then the one in its own function. */
    TL_DECODE_INLINED = 1 << 6,
    TL_DECODE_ALL = (1 << 7) - 1,
    TL_DECODE_NO_WAIT = 1 << 7, /* do not wait for symbols to be read: set `provisional` instead */
    TL_DECODE_LOCKS = 1 << 8,   /* with the fields: the `symbol` of one that may be the address of a lock */
} TlDecodeParts;

/* A CPU, process or thread that the trace does not tell. perf uses -1 for a dying task. */
#define TL_UNKNOWN INT64_MIN

/* A decoded event. All that it points to is valid until its decoder's next event. */
typedef struct {
    TlEntry entry;
    const TlEventType *type;
    const char *name; /* the type's, unless the trace has more than TL_MAX_TYPES types */
    int64_t cpu, pid, tid;
    uint32_t thread_scope; /* see tl_thread_id() */
    const char *comm;      /* the thread's name at that moment, or NULL */
    GString *label;        /* raw bytes from the trace, without NULs */
    TlValue fields;        /* each a struct, or TL_VALUE_NULL */
    TlValue context;
    TlValue details;      /* all else worth showing: log level, registers, branch stack */
    const TlFrame *stack; /* innermost first */
    size_t stack_depth;
    uint64_t weight;       /* what the stack stands for: the sample's period, or 1. Comes with the stack. */
    bool provisional;      /* decoding without TL_DECODE_NO_WAIT would say more */
    bool is_summary;       /* it sums other events up, and is no work of its track. Comes with the fields */
    const char *sole_path; /* see tl_decoder_decode_field(); NULL otherwise */
    TlArena *arena;        /* for the loader's allocations */
} TlEvent;

/* A field by its path: "fields.a.b", "context.vtid", "details.weight", or without that first word. */
const TlValue *tl_event_find_field(const TlEvent *event, const char *path);

/* As above, but "name", "cpu", "pid", "tid" and "comm" are the event's own where it has them. */
bool tl_event_get(const TlEvent *event, const char *key, TlValue *value);

/* Name and label as one line of raw text. */
void tl_event_append_line(GString *out, const TlEvent *event);

const char *tl_kind_name(TlKind kind);
