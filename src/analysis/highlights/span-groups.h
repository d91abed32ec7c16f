/* What a survey (see span-survey.h) has found of some spans, and how to add such findings up. */
#pragma once

#include "analysis/highlights/spread.h"
#include "analysis/highlights/waits.h"
#include "analysis/spans/walk.h"

/* The spans of one name. */
typedef struct {
    const char *name;
    TlNameSense sense;
    TlSpread spread;
    GArray *slowest;    /* a few TlSpanVisit, the slowest first; only their places and durations are set */
    int64_t least_kept; /* the duration of the last of them, once there are enough */
} TlSpanGroup;

/* Keeps the span if it is among the slowest. */
void tl_span_group_offer(TlSpanGroup *kind, const TlSpanVisit *visit);

typedef struct {
    GHashTable *groups; /* TlSpanGroup, by name */
    GArray *work;       /* TlWork, or NULL */
    uint64_t n_spans;
} TlSurveyed;

TlSurveyed *tl_surveyed_new(bool with_work);
void tl_surveyed_free(TlSurveyed *surveyed);

void tl_surveyed_take_group(TlSurveyed *surveyed, TlSpanGroup *group);

/* `moving` is NULL if `more` is of the same snapshot. */
void tl_surveyed_add_all(TlSurveyed *surveyed, const TlSurveyed *more, const TlSealing *moving);

/* Leaves one item of work for each track and label. */
void tl_surveyed_join_work(TlSurveyed *surveyed);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSurveyed, tl_surveyed_free)
