/* The expression language of search and --filter. docs/filters.md describes it. */
#pragma once

#include "analysis/past.h"

/* Bytes from `begin` up to `end`. */
typedef struct {
    size_t begin, end;
} TlTextRange;

/* It never changes, so threads share it. */
typedef struct TlFilter TlFilter;

/* Fails with TL_ERROR_USAGE, and sets `mistake` (or NULL) to the text to underline, which is never empty.
 * A blank text matches everything. */
TlFilter *tl_filter_parse(const char *text, TlTextRange *mistake, GError **error);

/* Each reference is freed. */
TlFilter *tl_filter_ref(const TlFilter *filter);
void tl_filter_free(TlFilter *filter);

/* Whether an event's answer depends on the event before it. */
bool tl_filter_asks_for_gaps(const TlFilter *filter);

/* The records that match, of every kind, on the same tracks. Runs on all cores. Besides being cancelled, it
 * fails with TL_ERROR_USAGE if a regular expression takes too many steps. */
TlTimeline *tl_filter_apply(const TlFilter *filter, TlTimeline *timeline, TlProgress *progress,
                            GError **error);

/* Only those between two times on the timeline's axis, both included. It looks at no other events. */
TlTimeline *tl_filter_apply_between(const TlFilter *filter, TlTimeline *timeline, int64_t from, int64_t to,
                                    TlProgress *progress, GError **error);

/* The same as partial indexes (model/index/partial.h), which answer for the other events when asked. */
TlTimeline *tl_filter_apply_partly(const TlFilter *filter, TlTimeline *timeline, int64_t from, int64_t to,
                                   TlProgress *progress, GError **error);

/* For a growing trace: the time, the past's `changed_from` at most, from which the filter may give other
 * answers than before. Late news can rename a track or a thread. */
int64_t tl_filter_changed_from(const TlFilter *filter, const TlAlignedTrace *aligned, const TlPast *past);

/* As tl_filter_apply(), at the cost of what lies after those times. `pasts` has an item for each trace. */
TlTimeline *tl_filter_apply_after(const TlFilter *filter, TlTimeline *timeline, const TlPast *pasts,
                                  TlProgress *progress, GError **error);

/* Appends `KEY == VALUE`, as valid UTF-8. `key` is a key of the language ("name", "track", "tid") or the
 * whole path of a field ("fields.pid", "context.a.0", "details.weight"), which is shortened where that
 * means the same. */
void tl_filter_append_equality(GString *out, const char *key, const TlValue *value);

/* The two sides of such a comparison. */
void tl_filter_append_key(GString *out, const char *key);
void tl_filter_append_value(GString *out, const TlValue *value);

/* A filter for the spans of one name that last from `least` to `most` nanoseconds, among those that `text`
 * (or NULL) matches as a filter about spans, or else about records. What an earlier call added to `text` is
 * replaced. */
char *tl_filter_narrow_to_spans(const char *text, bool is_about_spans, const char *name, int64_t least,
                                int64_t most);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlFilter, tl_filter_free)
