/* The schema: all that one metadata file declares, namely clocks, stream classes and event classes. A parser
 * fills it in, link.h resolves its references, producers/ marks the fields that matter, and compile.h makes
 * the plans for reading events. */
#pragma once

#include "formats/ctf/fields/clock.h"
#include "formats/ctf/fields/plan.h"
#include "formats/ctf/schema/meaning.h"
#include "formats/linux/calls.h"

#define TL_CTF_MAX_METADATA_MIB 64

typedef struct TlCtfSchema TlCtfSchema;
typedef struct TlCtfLead TlCtfLead;

typedef struct {
    const TlCtfStep *plan; /* steps over its own context and its payload */
    bool allows_fast_path; /* only the common context says whose the event is */
    bool has_addresses;    /* of code, in its payload */
    uint16_t type;
    TlCtfMeaning meaning;
    uint64_t id;
    uint64_t stream_class_id;
    bool has_stream_class_id;
    const char *name;
    const char *log_level; /* or NULL, like the rest */
    const char *model_uri;
    TlCtfField *context;
    TlCtfField *payload;
    const TlCtfLead *leads; /* for each member of the payload */
    TlCtfTextPosition position;
} TlCtfEventClass;

/* How the indexer's fast path steps over an event. */
typedef enum {
    TL_CTF_PASS_SLOWLY, /* it does not */
    TL_CTF_PASS_FIXED,
    TL_CTF_PASS_STRING, /* all but one string is of fixed size */
    TL_CTF_PASS_SWITCH, /* of fixed size, and laid out as the stream class's `switch_plan` says */
    TL_CTF_PASS_BY_PLAN,
} TlCtfPass;

/* What the fast path needs of an event class, packed small. */
typedef struct {
    const TlCtfStep *plan;
    uint16_t size; /* the bytes of the whole event, or of what precedes its string */
    uint16_t rest; /* the bytes after the string */
    uint16_t type;
    uint8_t pass; /* a TlCtfPass */
} TlCtfShortcut;

/* Where Linux's context switch has a thread's 32-bit id and its name, in bytes from the event's start. */
#define TL_CTF_COMM_SIZE 16
typedef struct {
    struct TlCtfThreadPlace {
        uint16_t tid, name;
    } previous, next;
} TlCtfSwitchPlan;

/* A field's name as a label shows it: " name=". */
#define TL_CTF_LEAD_SIZE 31
struct TlCtfLead {
    char text[TL_CTF_LEAD_SIZE];
    uint8_t length; /* 0 if it does not fit */
};

typedef struct {
    uint64_t id;
    const TlCtfSchema *schema;
    const TlCtfClock *clock;    /* NULL if the stream has no time */
    TlCtfField *packet_context; /* each may be NULL */
    TlCtfField *event_header;
    TlCtfField *common_context;
    TlCtfHeaderPlan header_plan;
    TlCtfContextPlan context_plan;
    TlCtfSwitchPlan switch_plan;
    const TlCtfStep *common_steps;
    bool events_need_packet; /* a length or selector lies in the packet's header or context */
    bool dated_by_end;       /* the only times are those of the packets' ends */
    bool has_switches;
    bool has_missing_fields;   /* see packets/missing-fields.h */
    TlCtfRegister stream_name; /* in the packet context */
    TlCtfEventClass **events;  /* by id */
    size_t n_events;
    TlCtfEventClass **direct; /* indexed by the small ids */
    size_t n_direct;
    TlCtfShortcut *shortcuts; /* likewise, for the ids that the header plan covers */
    size_t n_shortcuts;
    TlCtfTextPosition position;
} TlCtfStreamClass;

typedef struct {
    const char *name;
    const char *value;
} TlCtfSetting;

struct TlCtfSchema {
    TlArena arena;
    const char *version;   /* "1.8" */
    const char *identity;  /* shared by the chunks of one trace; or NULL */
    struct TlDraft *draft; /* NULL from CTF 1.8 on */
    bool big_endian;
    bool ids_must_differ;      /* an event ID that is declared twice is an error */
    GArray *environment;       /* TlCtfSetting */
    GPtrArray *clocks;         /* TlCtfClock */
    GPtrArray *stream_classes; /* TlCtfStreamClass; by id once linked */
    GPtrArray *event_classes;  /* TlCtfEventClass */
    GPtrArray *warnings;       /* texts in the arena */
    TlCtfField *packet_header;
    uint32_t n_registers;
    size_t max_fields; /* what aliases may expand to */

    uint32_t host_scope; /* keeps apart the threads of different machines */

    /* Set by tl_ctf_interpret(). */
    bool events_tell_cpus;
    bool has_idle_tasks; /* thread 0 is another one on each CPU */
    bool has_inner_ids;  /* its events name their threads as their pid namespaces do */
    bool has_host_ids;   /* it is a kernel's, and may tell what those are on the host */
    int64_t pid;         /* of a trace of one process, or TL_UNKNOWN */
    TlLinuxAbi kernel_abi;
};

/* `text_size` is that of the metadata, to which its memory stays in proportion. */
TlCtfSchema *tl_ctf_schema_new(size_t text_size);
void tl_ctf_schema_free(TlCtfSchema *schema);

/* Borrowed: what these three return lives in the schema's arena. */
TlCtfClock *tl_ctf_schema_add_clock(TlCtfSchema *schema);
TlCtfStreamClass *tl_ctf_schema_add_stream_class(TlCtfSchema *schema, TlCtfTextPosition position);
TlCtfEventClass *tl_ctf_schema_add_event_class(TlCtfSchema *schema, TlCtfTextPosition position);
void tl_ctf_schema_add_setting(TlCtfSchema *schema, const char *name, const char *value);

/* The first step of tl_ctf_schema_link(): sorts the classes by id, and gives each stream class its event
 * classes. */
bool tl_ctf_schema_sort(TlCtfSchema *schema, GError **error);

/* Watching a field makes the walker store its value in a register, even while it only skips the event. The
 * field is a linked integer or UTF-8 text. Returns the register, or 0 for NULL and for a field of another
 * kind. */
TlCtfRegister tl_ctf_schema_watch_integer(TlCtfSchema *schema, TlCtfField *field);
TlCtfRegister tl_ctf_schema_watch_text(TlCtfSchema *schema, TlCtfField *field);

/* Each returns NULL if there is none. Borrowed from the schema. */
const char *tl_ctf_schema_setting(const TlCtfSchema *schema, const char *name);
bool tl_ctf_is_of_lttng(const TlCtfSchema *schema);
const TlCtfClock *tl_ctf_schema_clock(const TlCtfSchema *schema, const char *id);
TlCtfStreamClass *tl_ctf_schema_stream_class(const TlCtfSchema *schema, uint64_t id);
const TlCtfEventClass *tl_ctf_search_event_class(const TlCtfStreamClass *stream_class, uint64_t id);

static inline const TlCtfEventClass *tl_ctf_event_class(const TlCtfStreamClass *stream_class, uint64_t id)
{
    return G_LIKELY(id < stream_class->n_direct) ? stream_class->direct[id]
                                                 : tl_ctf_search_event_class(stream_class, id);
}

/* Sets "line 3, column 7: MESSAGE", unless an error is set already. Returns false. */
bool tl_ctf_fail(GError **error, TlCtfTextPosition position, const char *format, ...) G_GNUC_PRINTF(3, 4);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlCtfSchema, tl_ctf_schema_free)
