/* What events mean beyond their fields: spans, counter values, flows and scheduling.
 *
 * None of this is in the index. A format describes each of its event types once (TlMeaning), and an analysis
 * later asks it about single events of the types that matter (TlMeaningClass). So loading pays nothing for
 * it.
 *
 * There are two ways to hand over spans. Where the type alone says that an event begins or ends a system
 * call, an interrupt or a function, set `role`: most such events are then paired without being read. For all
 * else set `has_spans` or `has_id_spans`, and answer read_span() for each event.
 *
 * Two things are needed before any analysis runs, so the loader reports them while it loads: how far
 * complete spans reach (tl_load_extend_to()), and the process of a named track (TL_TRACK_JOINED in
 * threads.h). */
#pragma once

#include "model/decoder.h"
#include "model/record/sched-meaning.h"

typedef enum {
    TL_ROLE_NONE,
    TL_ROLE_BEGIN,
    TL_ROLE_END,
} TlRole;

typedef enum {
    TL_SPAN_SYSCALL,
    TL_SPAN_IRQ,
    TL_SPAN_SOFTIRQ,
    TL_SPAN_FUNCTION,
} TlSpanKind;

#define TL_N_SPAN_KINDS (TL_SPAN_FUNCTION + 1)

/* How the begin events of one type give each span a name of its own. Where an event gives none, the span has
 * the name that it would have had anyway, its stem. */
typedef struct {
    const char *field; /* a key of tl_event_get(), or "label". NULL asks read_number() and name_number() */
    /* If set, the field is a handle. The latest earlier event of this type, in the same process and with the
     * same value in that field, has the name in `registered_name`. */
    const char *registering_type, *registered_name;
    void (*tidy)(GString *name); /* may be NULL */
    bool follows_stem;           /* "barrier vlib_cli_input" */
    bool only_if_recurring;      /* the text may as well be a message, which would give each span a row */
} TlSpanNaming;

/* What a format knows about one event type. */
typedef struct {
    TlRole role;
    /* For a type with a role. An end with neither name nor number ends the innermost span of its kind. */
    TlSpanKind kind;
    /* With a role: the name of its spans, if the type tells it. Without: a name to use in place of the type's
     * own when looking for pairs such as "x_begin" and "x_end". Valid as long as the trace. */
    const char *name;
    bool numbered; /* each event has a number that stands for the span's name, whatever `name` is */

    /* What single events of the type may tell. Any of these can be combined, in a type without a role. */
    bool has_spans;    /* read_span(): complete spans, and begins and ends that nest */
    bool has_id_spans; /* read_span(): begins and ends that are matched by an id */
    bool has_counters; /* read_counter() */
    bool has_flows;    /* read_flows() */
    /* If set, it answers in place of the format, and the type may also be one of a pair by its name. */
    const struct TlFieldReader *reader;
    const TlSpanNaming *naming; /* for the begins of a type without a role; may be NULL */

    bool is_state_dump; /* the tracer lists what exists, which is no work of the traced system */

    const void *notes[3]; /* for the format's own use, such as where the fields lie */
    TlSchedMeaning sched; /* independent of the above: an interrupt is a span and matters to scheduling */
} TlMeaning;

typedef enum {
    TL_PHASE_NONE,     /* this event has no part in a span */
    TL_PHASE_COMPLETE, /* a whole span, which begins at the event's time */
    TL_PHASE_BEGIN,
    TL_PHASE_END,      /* ends the innermost open TL_PHASE_BEGIN of its track, whatever their names are */
    TL_PHASE_ID_BEGIN, /* the span lies on this event's track */
    TL_PHASE_ID_END,   /* ends the latest open TL_PHASE_ID_BEGIN with the same id, on any track */
    /* A message, which makes a span for each receiver and none if it has no receiver. */
    TL_PHASE_ID_SEND,    /* the spans begin here */
    TL_PHASE_ID_RECEIVE, /* takes the latest message with `id`, if any. The span's end has `next_id` */
} TlSpanPhase;

/* For formats whose writers do not keep their ids apart. An end closes a begin of its own process if one is
 * open, and otherwise one of any process. If it has a name, the begin must have the same. Where times are
 * equal, it takes the nearest begin before it in the file. Both are hashes. */
typedef struct {
    uint32_t process; /* 0 if the id says all */
    uint32_t name;    /* 0 for none */
} TlIdQualifiers;

/* What one event says about a span. */
typedef struct {
    TlSpanPhase phase;
    int64_t duration;  /* of a complete span. Negative if unknown: the span is then open */
    bool is_cut;       /* a complete span lasted at least its duration, so it is open too */
    bool may_be_stray; /* an end counts only if the name of the innermost open span starts with its own */
    uint64_t id; /* for the whole trace: mix in whatever else must agree, such as a process or a category */
    const char *name;          /* of a complete span or a begin. NULL for the name of the event's type */
    uint64_t next_id;          /* what has waited for it so far gets no end */
    TlIdQualifiers qualifiers; /* of a begin or an end with an id */
} TlSpanEvent;

/* The values with one name, from events of one type on one of the loader's tracks make up a counter. */
typedef struct {
    const char *name; /* NULL for the name of the event's type */
    double value;     /* ignored unless it is finite */
} TlCounterValue;

/* An event's part in a flow. One that `arrives` is joined to the latest earlier event that `leaves` with the
 * same id, on any track, or to one of the same time. Several may arrive from one. A step in the middle of a
 * chain does both. */
typedef struct {
    uint64_t id; /* for the whole trace, and unrelated to the ids of spans */
    bool arrives, leaves;
} TlFlowPoint;

#define TL_MAX_FLOW_POINTS 8

/* The events of a span of the kind TL_SPAN_SYSCALL. */
typedef struct {
    const char *name; /* the span's */
    TlEntry begin, end;
    bool has_end;
    TlDecodeParts waiting; /* 0 or TL_DECODE_NO_WAIT */
} TlCallEvents;

/* That call as people know it: "read", "fd=3" and "512". All is raw text. */
typedef struct {
    const char *name;
    GPtrArray *arguments; /* those that matter, the most telling first. Empty if none is known */
    char *result;         /* or NULL */
    bool provisional;     /* it would say more once its begin was decoded with TL_DECODE_LOCKS */
} TlCallPhrase;

/* For what a producer means by its fields, in whichever format they come. A name may lie in the event's
 * arena. */
typedef struct TlFieldReader {
    void (*read_span)(const TlEvent *event, TlSpanEvent *span);
    bool (*read_counter)(const TlEvent *event, TlCounterValue *value); /* an event has one value at most */
} TlFieldReader;

/* What read_number() says of one event. */
typedef struct {
    uint64_t value;
    bool is_known;
} TlEventNumber;

/* How many events ahead of the one that is read to prefetch. */
#define TL_NUMBERS_AHEAD 16

/* The functions of a format, which it names in its TlSourceClass. It needs only those that its meanings call
 * for. Many threads call them at once, each with its own `scratch`. What they fill in comes zeroed, and a
 * name that they give must stay valid until the next call with that `scratch`. Spans are cached, so the
 * answers must depend on nothing but the trace. */
typedef struct TlMeaningClass {
    /* `meanings` has an item for each type. */
    void (*describe)(void *source, const TlTrace *trace, TlMeaning *meanings);
    bool (*read_number)(void *source, void *scratch, TlEntry entry, const TlMeaning *meaning,
                        uint64_t *number);
    /* Optional: the same for many events of one track, where that is quicker. `meanings` has an item for each
     * type. Returns how many it has answered, and read_number() is asked for the next. */
    size_t (*read_numbers)(void *source, void *scratch, const TlEntry *entries, size_t count,
                           const TlMeaning *meanings, TlEventNumber *numbers);
    /* Optional: a hash of the event's own fields, which spares naming each interrupt. */
    bool (*hash_payload)(void *source, void *scratch, TlEntry entry, uint64_t *hash);
    void (*name_number)(void *source, TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning,
                        uint64_t number, GString *name);
    void (*phrase_call)(void *source, TlDecoder *decoder, const TlCallEvents *call, TlCallPhrase *phrase);
    /* `event` comes with its CPU and its threads unknown. */
    void (*read_sched)(void *source, void *scratch, TlEntry entry, const TlMeaning *meaning,
                       TlSchedEvent *event);
    void (*read_span)(void *source, void *scratch, TlEntry entry, const TlMeaning *meaning,
                      TlSpanEvent *event);
    /* An event may have several values. It is asked for number 0, 1, ... until the answer is false. */
    bool (*read_counter)(void *source, void *scratch, TlEntry entry, const TlMeaning *meaning, size_t number,
                         TlCounterValue *value);
    /* Returns how many points it wrote. */
    size_t (*read_flows)(void *source, void *scratch, TlEntry entry, const TlMeaning *meaning,
                         TlFlowPoint points[TL_MAX_FLOW_POINTS]);
} TlMeaningClass;

/* One for each type of the trace. Types without events mean nothing. Free it with g_free(). */
TlMeaning *tl_trace_meanings(const TlTrace *trace);

/* The number of an event whose meaning is `numbered`. False if this event has none. */
bool tl_decoder_read_number(TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning, uint64_t *number);

/* The same for many events of one track. `meanings` has an item for each type. */
void tl_decoder_read_numbers(TlDecoder *decoder, const TlEntry *entries, size_t count,
                             const TlMeaning *meanings, TlEventNumber *numbers);

/* Equal for events of one type whose own fields are. False where the format has none. */
bool tl_decoder_hash_payload(TlDecoder *decoder, TlEntry entry, uint64_t *hash);

/* Appends what the number of that begin event stands for. It may read symbols, so remember the answer for
 * each number. Interrupts are the exception: two events with one number can have different names. */
void tl_decoder_name_number(TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning, uint64_t number,
                            GString *name);

/* NULL if the format has nothing to add to the name, which the result borrows. */
TlCallPhrase *tl_decoder_phrase_call(TlDecoder *decoder, const TlCallEvents *call);
void tl_call_phrase_free(TlCallPhrase *phrase);

/* Appends "read(fd=3) = 512", with "…" in place of all but the first `n_arguments`. */
void tl_call_phrase_append(GString *out, const TlCallPhrase *phrase, size_t n_arguments, bool with_result);

/* For an event with a role in scheduling. */
void tl_decoder_read_sched(TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning, TlSchedEvent *event);

/* Each for an event whose meaning has such things. Names are never NULL here, and are valid until the
 * decoder's next use. */
TlSpanEvent tl_decoder_read_span(TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning);
bool tl_decoder_read_counter(TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning, size_t number,
                             TlCounterValue *value);
size_t tl_decoder_read_flows(TlDecoder *decoder, TlEntry entry, const TlMeaning *meaning,
                             TlFlowPoint points[TL_MAX_FLOW_POINTS]);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlCallPhrase, tl_call_phrase_free)
