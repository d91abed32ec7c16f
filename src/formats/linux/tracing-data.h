/* Tracing data: the kernel's tracepoint formats and constant strings, as perf and trace-cmd store them. */
#pragma once

#include "formats/linux/tracepoint.h"

#define TL_LINUX_TRACING_MAGIC "\x17\x08\x44tracing"

/* A tracepoint's format before it is parsed. */
typedef struct {
    uint64_t id;
    const char *system;
    TlBytes text;
    bool is_parsed;
    const TlLinuxTracepoint *tracepoint;
} TlLinuxFormat;

/* It points into the bytes that were read, which must outlive it. */
typedef struct {
    const char *version;
    unsigned user_long_size;
    uint32_t page_size;
    TlLinuxKernel *kernel;
    bool describes_pages; /* of ftrace's buffer, which tells the size of the kernel's long */
    TlBytes kallsyms;
    GPtrArray *formats; /* of TlLinuxFormat, in file order */
    GHashTable *by_id;
    TlArena *arena;
    bool is_whole; /* if it is not, the formats before the fault still count */
} TlLinuxTracingData;

/* In the order in which they follow each other, where they do. */
typedef enum {
    TL_LINUX_PART_HEADERS,
    TL_LINUX_PART_FTRACE_FORMATS,
    TL_LINUX_PART_EVENT_FORMATS,
    TL_LINUX_PART_KALLSYMS,
    TL_LINUX_PART_STRINGS,
} TlLinuxPart;

#define TL_LINUX_N_PARTS (TL_LINUX_PART_STRINGS + 1)

/* Reads the first bytes, up to the page size, and sets the reader's byte order. Tracepoints are put in
 * `arena`. */
TlLinuxTracingData *tl_linux_tracing_data_begin(TlReader *reader, TlArena *arena);
void tl_linux_tracing_data_read_part(TlLinuxTracingData *data, TlLinuxPart part, TlReader *reader);

/* Reads the first bytes and all parts. */
TlLinuxTracingData *tl_linux_tracing_data_new(TlBytes bytes, TlArena *arena);
void tl_linux_tracing_data_free(TlLinuxTracingData *data);

/* NULL if there is no format with this id, or if it is malformed. The first call for a malformed one sets
 * `malformed` to its text. */
const TlLinuxTracepoint *tl_linux_tracing_data_find(TlLinuxTracingData *data, uint64_t id,
                                                    const uint8_t **malformed);

/* A text that ends with a NUL, or "" if it does not. */
const char *tl_linux_read_name(TlReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlLinuxTracingData, tl_linux_tracing_data_free)
