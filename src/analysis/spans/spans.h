/* Spans: stretches of time with a name, laid out in lanes under their tracks. The automatic ones come from
 * what the format says of its events (see meaning.h) and from types named like "x_begin" and "x_end". The
 * user's rules add more. */
#pragma once

#include "analysis/lanes/lane.h"
#include "model/meaning.h"

/* Spans of the user's own. Without a field, an end closes the latest open begin of its track. With one,
 * it closes the latest with the same value on any track, and the span lies on the begin's track. */
typedef struct {
    char *begin_type, *end_type;
    char *field;      /* a key of tl_event_get(), "label", "BEGIN_KEY=END_KEY", or NULL */
    char *name_field; /* the key of the begin that names each span, or NULL */
} TlSpanRule;

/* From "BEGIN_TYPE,END_TYPE[,FIELD[,NAME_FIELD]]", where "\," is a comma in a name. Fails with
 * TL_ERROR_USAGE. */
TlSpanRule *tl_span_rule_parse(const char *text, GError **error);
TlSpanRule *tl_span_rule_copy(const TlSpanRule *rule);
void tl_span_rule_free(TlSpanRule *rule);
bool tl_span_rule_equal(const TlSpanRule *left, const TlSpanRule *right);

/* Whether they differ at most in how they name their spans. */
bool tl_span_rule_pairs_alike(const TlSpanRule *left, const TlSpanRule *right);

/* The key that the rule reads from its begins, or from its ends. NULL if it has no field. */
char *tl_span_rule_key(const TlSpanRule *rule, bool of_begin);

/* The type of that name, if the trace has events of it. A trailing colon is ignored. */
bool tl_trace_find_type(const TlTrace *trace, const char *name, uint16_t *type);

/* It never changes. Keeps a reference to its trace and grouping. A filter does not affect it. */
typedef struct TlSpans TlSpans;

/* Pairs on the tracks of `grouping`, on all cores. If a thread's events are spread over the tracks of CPUs,
 * it makes only interrupts, spans with ids and the user's own. `rules` holds TlSpanRule and may be NULL; a
 * rule whose types the trace lacks makes nothing. */
TlSpans *tl_spans_new(TlTrace *trace, TlGrouping *grouping, const GPtrArray *rules, TlProgress *progress,
                      GError **error);

/* The same, but it does not write them to the cache. `earlier` (or NULL) may be the spans of an earlier
 * snapshot of a growing trace, and the cost then follows what is new. */
TlSpans *tl_spans_new_after(const TlSpans *earlier, TlTrace *trace, TlGrouping *grouping,
                            const GPtrArray *rules, TlProgress *progress, GError **error);
TlSpans *tl_spans_ref(TlSpans *spans);
void tl_spans_unref(TlSpans *spans);

/* Whether they belong in the cache and are not there yet. Keeping them gives true if it wrote them. */
bool tl_spans_are_unkept(const TlSpans *spans);
bool tl_spans_keep(TlSpans *spans, TlProgress *progress);

/* Keeps them, and replaces them by the cached ones, which frees a temporary file as large. `rules` are those
 * that they were made with. */
void tl_spans_move_to_cache(TlSpans **spans, const GPtrArray *rules, TlProgress *progress);

/* The count includes open spans. The memory is in bytes. */
uint64_t tl_spans_count(const TlSpans *spans);
uint64_t tl_spans_memory(const TlSpans *spans);

/* How many spans are open because a loss, a blind spot or a step of the clock came before their end. */
uint64_t tl_spans_count_broken(const TlSpans *spans);

/* A track's lanes from the top: the flame charts of the automatic spans, the spans with ids, then those of
 * each rule. Deep recursion or much overlap can make thousands of lanes. */
size_t tl_spans_n_lanes(const TlSpans *spans, size_t track);
const TlLane *tl_spans_lane(const TlSpans *spans, size_t track, size_t depth);

/* The rule that made a lane, or NULL for automatic spans. */
const TlSpanRule *tl_spans_lane_rule(const TlSpans *spans, size_t track, size_t depth);

/* False for spans that were matched by an id or a field: they lie within others only by chance. */
bool tl_spans_lane_nests(const TlSpans *spans, size_t track, size_t depth);

/* Whether a lane's spans are parts of those in the lane above, and count against their self time. */
bool tl_spans_lane_lies_within(const TlSpans *spans, size_t track, size_t depth);

/* An interval's label is below tl_spans_n_names(). Names are raw text; their order differs between runs. */
size_t tl_spans_n_names(const TlSpans *spans);
const char *const *tl_spans_names(const TlSpans *spans);
const char *tl_spans_name(const TlSpans *spans, uint32_t label);

/* Whether events of this type begin or end spans. */
bool tl_spans_use_type(const TlSpans *spans, uint16_t type);

/* The type that ends the automatic spans of this one, if they are a pair by their names. */
bool tl_spans_find_end_type(const TlSpans *spans, uint16_t begin_type, uint16_t *end_type);

typedef struct {
    uint32_t track, depth;
    TlInterval interval;
} TlSpan;

typedef struct {
    TlEntry begin; /* on the span's track */
    bool has_end;  /* neither an open span nor a complete one has an end event */
    TlEntry end;
    uint32_t end_track;
} TlSpanEvents;

TlSpanEvents tl_spans_events(const TlSpans *spans, const TlSpan *span);

/* A system call with its arguments and result; NULL for any other span. `waiting` is 0 or TL_DECODE_NO_WAIT.
 */
TlCallPhrase *tl_spans_phrase_call(const TlSpans *spans, const TlSpan *span, TlDecoder *decoder,
                                   TlDecodeParts waiting);

/* The duration less that of the closed spans that lie within it in the next lane of its flame chart. */
int64_t tl_spans_self_time(const TlSpans *spans, const TlSpan *span);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSpanRule, tl_span_rule_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSpans, tl_spans_unref)
