/* Writes a little-endian CTF 1.8 trace laid out as LTTng does on x86: a stream for each CPU, compact headers.
 */
#pragma once

#include "writers/output.h"

typedef struct {
    const char *name;
    const char *fields; /* TSDL members, of the types u8, u32, u64, s32, s64, x64 (hex), text and string */
} TlCtfEventSpec;

typedef struct {
    const char *domain;           /* "kernel" or "ust" */
    const char *context;          /* TSDL members that come before every payload, or NULL */
    const TlCtfEventSpec *events; /* 31 at most; their ids count from 0 */
    size_t n_events;
    unsigned n_cpus;
    size_t packet_size;
} TlCtfTraceSpec;

typedef struct TlCtfWriter TlCtfWriter;

/* Makes the folder and its metadata. */
TlCtfWriter *tl_ctf_writer_new(const char *folder, const TlCtfTraceSpec *spec, GError **error);

/* Also frees the writer. */
bool tl_ctf_writer_close(TlCtfWriter *writer, GError **error);

/* Starts an event, whose context and payload follow and take under 256 bytes. Times do not fall. */
void tl_ctf_writer_event(TlCtfWriter *writer, unsigned cpu, unsigned id, uint64_t time);
void tl_ctf_writer_number(TlCtfWriter *writer, uint64_t value, unsigned size);
void tl_ctf_writer_string(TlCtfWriter *writer, const char *text);

/* A "text name[16]". */
void tl_ctf_writer_comm(TlCtfWriter *writer, const char *text);
