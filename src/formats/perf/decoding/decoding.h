/* The state of decoding one sample, and the helpers that decode.c, details.c and stack.c share. */
#pragma once

#include "formats/linux/fields.h"
#include "formats/perf/records/recording.h"
#include "formats/perf/records/sample.h"

typedef struct {
    const TlPerfRecording *recording;
    TlResolver *resolver;
    TlEvent *event;
    TlDecodeParts parts;
    bool resolver_is_ready; /* the resolver is at this event; most tracepoints never need it */
} TlPerfDecoding;

/* The resolver, moved to the event's process and time. Borrowed. */
TlResolver *tl_perf_resolver(TlPerfDecoding *decoding);

/* Addresses of a guest or a hypervisor get no symbol. */
void tl_perf_find_frame(TlPerfDecoding *decoding, uint64_t address, TlPerfMode mode, TlFrame *frame);

/* "function+0x1c" in the event's arena, or NULL. With TL_PERF_MODE_UNKNOWN both spaces are tried. */
const char *tl_perf_name_address(TlPerfDecoding *decoding, uint64_t address, TlPerfMode mode);

/* For a TlLinuxCodeNamer. */
void tl_perf_find_code(void *decoding, uint64_t address, TlFrame *frame);
