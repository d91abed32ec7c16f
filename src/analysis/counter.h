/* A counter: a number that changes over time, summarised so that any range is quick to draw. It never
 * changes. Times are on the trace's own clock. */
#pragma once

#include "model/index/density.h"
#include "model/trace.h"

typedef struct {
    int64_t time;
    double value;
} TlCounterPoint;

typedef struct {
    const TlCounterPoint *points; /* by time. A value holds until the next */
    size_t n_points;
    double min, max; /* both 0 without points */
} TlCounter;

#define TL_ALL_TRACKS SIZE_MAX

/* What is known already: the points of a counter for an earlier snapshot, before a time. They cost nothing.
 */
typedef struct {
    const TlCounter *counter;
    int64_t until;
} TlCounterPast;

#define TL_NO_PAST ((TlCounterPast){NULL, INT64_MIN})

/* The events of `type` on one track of `grouping`, or on all. `field` is a key of tl_event_get(). Events
 * in which it is not a finite number are left out. Decodes on all cores. */
TlCounter *tl_counter_new(TlCounterPast past, TlTrace *trace, TlGrouping *grouping, size_t track,
                          uint16_t type, const char *field, TlProgress *progress, GError **error);

/* Copies the points, which follow the past in time order and are finite. NULL if memory runs out. */
TlCounter *tl_counter_from_points(TlCounterPast past, const TlCounterPoint *points, size_t count,
                                  TlStorage storage);

TlCounter *tl_counter_ref(TlCounter *counter);
void tl_counter_unref(TlCounter *counter);

/* Whether a field can be plotted, and as what. */
bool tl_counter_value_of(const TlValue *value, double *number);

/* The last point at or before `time`, or NULL. */
const TlCounterPoint *tl_counter_at(const TlCounter *counter, int64_t time);

/* `min` and `max` take in the value that holds as the column begins, so filling between them draws a
 * connected line in which no spike is lost. All three are NaN before the first point. */
typedef struct {
    double min, max, last;
} TlCounterColumn;

/* Writes scale->width columns, exactly, at a cost that follows their number. */
void tl_counter_query(const TlCounter *counter, const TlColumnScale *scale, TlCounterColumn *columns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlCounter, tl_counter_unref)
