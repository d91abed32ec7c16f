/* Tells records from bytes that are none, and finds where records go on behind those. */
#pragma once

#include "formats/perf/indexing/tool-records.h"

typedef struct {
    uint64_t size;        /* 0 if there is a sound record */
    bool depends_on_more; /* the answer may change if the bytes go on */
} TlPerfDamage;

/* The damage at the start of `bytes`, which are not empty. */
TlPerfDamage tl_perf_measure_damage(const TlPerfToolRecords *tool, TlBytes bytes, const TlProgress *progress);

/* A sentence about it. */
char *tl_perf_describe_damage(const TlPerfRecording *recording, TlBytes bytes, uint64_t size);
