/* The ways to write a record as a line. */
#pragma once

#include "model/timeline.h"

typedef struct {
    const TlEventRef *ref;
    const TlEvent *event;
    bool timed;           /* its trace has times */
    int64_t time;         /* on the timeline's axis */
    unsigned trace;       /* from 1; 0 if the timeline has only one */
    const GString *track; /* as append_track() wrote it */
    GString *scratch;     /* the format's to use */
    const void *context;  /* the format's */
} TlRecord;

typedef struct {
    TlDecodeParts parts;
    void (*append_header)(GString *out, const TlTimeline *timeline); /* or NULL */
    /* Or NULL. Runs once for each track. `widest` is the length of the timeline's longest label. */
    void (*append_track)(GString *out, const char *label, size_t widest);
    void (*append_record)(GString *out, const TlRecord *record);
    const void *context;
} TlRecordFormat;

extern const TlRecordFormat tl_records_as_text;
extern const TlRecordFormat tl_records_as_jsonl;
extern const TlRecordFormat tl_records_as_csv;
