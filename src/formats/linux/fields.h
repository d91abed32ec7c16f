/* Decodes the payload of a tracepoint into an event's fields and label. */
#pragma once

#include "formats/linux/print-format.h"

/* A list of integers of `item_size` bytes each. */
TlValue tl_linux_list_value(TlArena *arena, const char *name, TlBytes bytes, unsigned item_size,
                            bool is_signed, bool big_endian);

/* Adds the tracepoint's own fields to a struct, or else those that all tracepoints have in common. Fields
 * that lie outside the payload are left out. With a `namer`, addresses of code get their symbols. */
void tl_linux_add_fields(TlEvent *event, TlValue *fields, const TlLinuxTracepoint *tracepoint,
                         TlBytes payload, bool common, const TlLinuxCodeNamer *namer);

/* By the print format, or as a list of the fields where that cannot be evaluated. */
void tl_linux_set_label(TlEvent *event, const TlLinuxTracepoint *tracepoint, TlBytes payload,
                        const TlLinuxCodeNamer *namer);

/* One of the tracepoint's own fields. False unless it is a number and lies in the payload. */
bool tl_linux_find_number(const TlLinuxTracepoint *tracepoint, TlBytes payload, const char *name,
                          TlValue *value);

/* Whether a path leads to or through one of the fields. */
bool tl_linux_may_have_path(const TlLinuxTracepoint *tracepoint, const char *path);

/* "function+0x1c" in the arena, or NULL if the frame has no symbol. */
const char *tl_linux_name_frame(TlArena *arena, const TlFrame *frame);
