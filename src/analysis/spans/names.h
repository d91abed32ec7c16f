/* The names of spans, each stored once and known by a number, its label. Names are only ever added, so the
 * spans of all snapshots of a growing trace share one table. Any thread may call these functions. */
#pragma once

#include "base/revision.h"
#include "model/meaning.h"

typedef struct TlSpanNames TlSpanNames;

TlSpanNames *tl_span_names_new(void);
TlSpanNames *tl_span_names_ref(TlSpanNames *names);
void tl_span_names_unref(TlSpanNames *names);

/* The label of a name, which is added if it is new. */
uint32_t tl_span_names_add(TlSpanNames *names, const char *text);
const char *tl_span_names_text(TlSpanNames *names, uint32_t label);
size_t tl_span_names_count(TlSpanNames *names);

/* The texts so far, by label. `earlier` is such a list or NULL. NULL when out of memory. */
TlRevision *tl_span_names_list(TlSpanNames *names, const TlRevision *earlier);

/* A function's name depends on the symbols at hand, so one call of each is noted, to ask about it again. */
typedef struct {
    TlEntry entry;
    uint64_t address;
    uint32_t label;
} TlNamedCall;

/* It is noted unless the process has one with the same address and label. */
void tl_span_names_note_call(TlSpanNames *names, int64_t process, TlNamedCall call);

/* A copy, as an array of TlNamedCall. */
GArray *tl_span_names_calls(TlSpanNames *names);

/* Whether all those calls would get the same names now. `meanings` has an item for each type. */
bool tl_span_names_still_hold(TlSpanNames *names, TlTrace *trace, const TlMeaning *meanings);
