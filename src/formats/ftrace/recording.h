/* What is known of a trace.dat: its buffers, their pages and the kinds of its events. It is the format's
 * source, and does not change once the trace is loaded. */
#pragma once

#include "base/mapped-file.h"
#include "formats/ftrace/clock.h"
#include "formats/ftrace/kernel-symbols.h"
#include "formats/ftrace/pages.h"
#include "formats/ftrace/programs.h"
#include "formats/linux/tracing-data.h"
#include "symbols/symbols.h"

#define TL_FTRACE_MAX_INSTANCES 256
#define TL_FTRACE_MAX_CPUS 8192
#define TL_FTRACE_N_IDS 65536

typedef enum {
    TL_FTRACE_UNCOMPRESSED,
    TL_FTRACE_ZSTD,
    TL_FTRACE_ZLIB,
} TlFtraceCodec;

/* A ring buffer of the kernel, with a part for each CPU. */
typedef struct {
    const char *name; /* "" for the top one */
    TlFtraceClock clock;
    uint32_t page_size;
} TlFtraceInstance;

/* The pages of one CPU in one instance. */
typedef struct {
    uint64_t locator; /* of its first byte: the streams are numbered through */
    TlBytes bytes;    /* decompressed. A preview has only the first, but the same locators */
    uint64_t n_locators;
    int64_t cpu; /* or TL_UNKNOWN */
    const TlFtraceInstance *instance;
    uint64_t offset, size; /* in the file, as it says */
    bool is_compressed;
    bool is_cut;
} TlFtraceStream;

/* Events that are more than their format says. */
typedef enum {
    TL_FTRACE_PLAIN,
    TL_FTRACE_SWITCH,
    TL_FTRACE_RENAME,
    TL_FTRACE_NEW_TASK,
    TL_FTRACE_FORK,
    TL_FTRACE_EXEC,
    TL_FTRACE_EXIT,
    TL_FTRACE_SYSCALL_ENTRY,
    TL_FTRACE_SYSCALL_EXIT,
    TL_FTRACE_MARKER,
    TL_FTRACE_PRINTK,
    TL_FTRACE_PUTS,
    TL_FTRACE_KERNEL_STACK,
    TL_FTRACE_USER_STACK,
    TL_FTRACE_FUNCTION,
    TL_FTRACE_CALL,
    TL_FTRACE_RETURN,
} TlFtraceRole;

/* From here on, the print format is not what the kernel shows. */
#define TL_FTRACE_FIRST_WITH_OWN_LABEL TL_FTRACE_MARKER

/* The events with one id. */
typedef struct {
    const char *name; /* "system:event" */
    uint16_t id, type;
    TlFtraceRole role;
    const TlLinuxTracepoint *tracepoint; /* NULL if malformed, and may be if there are no such events */
    const TlLinuxField *fields[4];       /* those that its role needs, in the order of kinds.c */
} TlFtraceKind;

typedef struct {
    TlMappedFile *file;
    TlMappedFile *inflated; /* the compressed streams, or NULL */
    TlArena arena;
    GPtrArray *sections; /* those that were decompressed */
    uint64_t n_inflated_bytes;
    bool big_endian;
    unsigned long_size;
    TlFtraceCodec codec;
    TlLinuxTracingData *data;
    TlFtraceSymbols *symbols;
    TlSymbols *user_symbols;
    GPtrArray *address_maps; /* the text of each */
    GArray *programs;        /* TlFtraceProgram, if the kernel has 64 bits */
    TlBytes task_names;      /* lines of "tid name" */
    TlLinuxAbi abi;
    const char *host, *release; /* or NULL */
    GPtrArray *instances;
    GArray *streams;    /* those of an instance follow each other */
    GArray *kinds;      /* the first is for ids without a format */
    GArray *copy_types; /* of uint16_t: the types of events that an earlier instance has too */
    uint16_t kind_of_id[TL_FTRACE_N_IDS];
} TlFtraceRecording;

/* What each decoder has for itself. */
typedef struct {
    TlResolver *resolver;
    TlFtraceProgram program; /* the one that was last asked for */
} TlFtraceScratch;

TlFtraceRecording *tl_ftrace_recording_new(TlMappedFile *file);
void tl_ftrace_recording_free(void *data);

void tl_ftrace_report_damage(const TlFtraceRecording *recording, TlReport *report, uint64_t offset,
                             const char *message);

static inline TlFtraceKind *tl_ftrace_kind(const TlFtraceRecording *recording, size_t number)
{
    return &g_array_index(recording->kinds, TlFtraceKind, number);
}

static inline const TlFtraceKind *tl_ftrace_kind_of(const TlFtraceRecording *recording, TlBytes payload)
{
    return tl_ftrace_kind(recording, recording->kind_of_id[tl_ftrace_id(payload, recording->big_endian)]);
}

/* The page that begins at that offset in the stream. */
static inline TlFtracePage tl_ftrace_stream_page(const TlFtraceRecording *recording,
                                                 const TlFtraceStream *stream, uint64_t offset)
{
    uint32_t page_size = stream->instance->page_size;
    return tl_ftrace_page_open(tl_bytes_clip(stream->bytes, offset, page_size), page_size,
                               recording->long_size, recording->big_endian);
}

/* There is a stream if there is a locator. */
static inline const TlFtraceStream *tl_ftrace_stream_at(const TlFtraceRecording *recording, uint64_t locator)
{
    const TlFtraceStream *stream = &g_array_index(recording->streams, TlFtraceStream, 0);
    for (size_t count = recording->streams->len; count > 1; count -= count / 2)
        stream += stream[count / 2].locator <= locator ? count / 2 : 0;
    return stream;
}

typedef struct {
    const TlFtraceStream *stream;
    TlBytes payload;
} TlFtraceEvent;

/* False only if the file has changed since it was read. */
static inline bool tl_ftrace_event_at(const TlFtraceRecording *recording, uint64_t locator,
                                      TlFtraceEvent *event)
{
    event->stream = tl_ftrace_stream_at(recording, locator);
    TlBytes rest = tl_bytes_clip(event->stream->bytes, locator - event->stream->locator,
                                 event->stream->instance->page_size);
    TlFtracePage page = {.at = rest.data, .end = rest.data + rest.size};
    TlFtraceRecord record;
    if (!tl_ftrace_page_next(&page, recording->big_endian, &record))
        return false;
    event->payload = record.payload;
    return true;
}
