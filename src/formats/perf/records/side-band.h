/* Parses side-band records, perf's word for the kernel's records other than samples: forks, exits, names,
 * mappings, context switches and losses. */
#pragma once

#include "formats/perf/records/sample.h"

typedef struct {
    uint32_t type;
    uint16_t misc;
    TlPerfOrigin origin; /* of a record about a task, that task */
    TlReader body;       /* without the trailer, and behind the pid and tid of such a record */
} TlPerfSideBand;

typedef struct {
    int64_t parent_pid, parent_tid;
} TlPerfFork;

typedef struct {
    TlMapping mapping;
    uint32_t protection, flags;
} TlPerfMmap;

typedef struct {
    uint64_t address;
    uint32_t size;
    bool removed;
    TlBytes name;
} TlPerfKernelSymbol;

/* `record.type` is one of the kernel's. False if the record is too short for that type. */
bool tl_perf_side_band_read(TlPerfSideBand *side_band, const TlPerfRecording *recording, TlPerfRecord record);

/* Its name is NULL for the records that are no events. */
TlEventType tl_perf_side_band_type(const TlPerfSideBand *side_band);

TlPerfFork tl_perf_side_band_fork(const TlPerfSideBand *side_band);
TlPerfMmap tl_perf_side_band_mmap(const TlPerfSideBand *side_band);
TlPerfKernelSymbol tl_perf_side_band_kernel_symbol(const TlPerfSideBand *side_band);

/* Reports what it does to an address space, if anything. */
void tl_perf_side_band_change_spaces(const TlPerfSideBand *side_band, TlMoment moment, TlSymbols *symbols);

/* Fills in the fields and the label. */
void tl_perf_side_band_decode(const TlPerfSideBand *side_band, TlEvent *event, TlDecodeParts parts);

/* Whether it says how things are, and not what a thread did. Recorders make up such records, and may date
 * them before the recording: the mapping of generated code by when it was compiled. */
bool tl_perf_side_band_describes_state(const TlPerfSideBand *side_band);
