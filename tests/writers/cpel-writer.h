/* Writes a CPEL file as a stream: strings and definitions first, then the events that use them. */
#pragma once

#include "writers/output.h"

#define TL_CPEL_WRITER_DATE 1772366400 /* 2026-03-01 12:00:00 UTC */

typedef struct TlCpelWriter TlCpelWriter;

/* It begins with a string table called "FileStrtab". */
TlCpelWriter *tl_cpel_writer_new(const char *path, bool big_endian);

/* Also frees the writer. */
bool tl_cpel_writer_finish(TlCpelWriter *writer, GError **error);

/* Later strings, definitions and events belong to a new table. */
void tl_cpel_writer_begin_table(TlCpelWriter *writer, const char *name);

/* These four come before their table's first event section. NULL is offset 0. */
uint32_t tl_cpel_writer_string(TlCpelWriter *writer, const char *text);
void tl_cpel_writer_define_event(TlCpelWriter *writer, uint32_t code, const char *event_format,
                                 const char *datum_format);
void tl_cpel_writer_define_track(TlCpelWriter *writer, uint32_t id, const char *format);
void tl_cpel_writer_define_symbol(TlCpelWriter *writer, uint32_t value, const char *name);

/* A section that grows too long is continued in another. */
void tl_cpel_writer_begin_events(TlCpelWriter *writer, uint32_t clock_rate);
void tl_cpel_writer_event(TlCpelWriter *writer, uint64_t ticks, uint32_t track, uint32_t code,
                          uint32_t datum);

/* Any section, at once: ahead of a table that no event section has used yet. */
void tl_cpel_writer_raw_section(TlCpelWriter *writer, uint32_t type, const void *body, size_t size);

/* One entry of an event section or a Gist log. */
void tl_cpel_write_entry(TlOutput *output, uint64_t ticks, uint32_t track, uint32_t code, uint32_t datum);
