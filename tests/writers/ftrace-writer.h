/* Writes a trace.dat of version 6, from a little-endian kernel of 64 bits, one CPU after the other. It is for
 * large files. tests/cli/ftrace_writer.py writes small ones of every other layout. */
#pragma once

#include "writers/output.h"

typedef struct {
    const char *system, *name;
    const char *fields; /* the lines of its own fields */
    const char *print_format;
} TlFtraceEventSpec;

typedef struct {
    const TlFtraceEventSpec *events; /* the id of each is its position plus 1 */
    size_t n_events;
    const char *kallsyms;
    const char *task_names; /* lines of "tid name" */
    uint32_t n_cpus;
} TlFtraceSpec;

typedef struct TlFtraceWriter TlFtraceWriter;

TlFtraceWriter *tl_ftrace_writer_new(const char *path, const TlFtraceSpec *spec);

typedef struct {
    uint64_t time; /* less than 2^27 ns after the one before */
    uint16_t id;
    uint8_t flags;
    int32_t tid;
} TlFtraceEventHead;

/* `fields` are what follows the common ones, up to 104 bytes. */
void tl_ftrace_writer_add(TlFtraceWriter *writer, TlFtraceEventHead head, const void *fields, size_t size);

/* Call it once for each CPU, after its events. */
void tl_ftrace_writer_end_cpu(TlFtraceWriter *writer);

/* Also frees the writer. */
bool tl_ftrace_writer_close(TlFtraceWriter *writer, GError **error);
