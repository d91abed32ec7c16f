/* Decodes single events. These are the functions of the format's TlSourceClass. */
#pragma once

#include "model/source.h"

void tl_ftrace_decode(void *source, void *scratch, TlEvent *event, TlDecodeParts parts);
void tl_ftrace_prefetch(void *source, uint64_t locator);
bool tl_ftrace_read_integer(void *source, uint64_t locator, const char *path, TlValue *value);
bool tl_ftrace_hash_stack(void *source, void *scratch, TlEntry entry, uint64_t *hash, uint64_t *weight);
void tl_ftrace_mark_types_with_field(void *source, const char *path, bool *marks);
