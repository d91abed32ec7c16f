/* Writes a VPP event log as a stream. Types, tracks and strings come before the first event. */
#pragma once

#include "writers/output.h"

typedef struct TlElogWriter TlElogWriter;

/* The member that counts is the one for the argument's code: `text` for s, `real` for f. */
typedef union {
    uint64_t integer;
    double real;
    const char *text;
} TlElogValue;

/* The log starts at 2026-03-01 12:00:00 UTC, and its ring has room to spare. */
TlElogWriter *tl_elog_writer_new(const char *path);

/* Also frees the writer. */
bool tl_elog_writer_finish(TlElogWriter *writer, GError **error);

void tl_elog_writer_set_capacity(TlElogWriter *writer, uint32_t capacity);

/* The wall clock as the file stores it. */
void tl_elog_writer_set_start(TlElogWriter *writer, uint64_t wall_clock);

/* `codes` is like "T4i4". `enum_strings` ends with NULL, or is NULL. Each gives the index or offset. */
uint16_t tl_elog_writer_add_type(TlElogWriter *writer, const char *format, const char *codes,
                                 const char *const *enum_strings);
uint16_t tl_elog_writer_add_track(TlElogWriter *writer, const char *name);
uint32_t tl_elog_writer_add_string(TlElogWriter *writer, const char *text);

/* A type that was never added has no arguments. */
void tl_elog_writer_event(TlElogWriter *writer, double seconds, uint16_t track, uint16_t type,
                          const TlElogValue *arguments);
