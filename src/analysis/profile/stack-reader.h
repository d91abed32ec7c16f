/* Reads the call stacks of events into a set, with inlined functions as frames. A stack that it has met
 * lately is not decoded again. To follow a thread through a range of time, read the entries of a cursor on
 * its track. */
#pragma once

#include "analysis/profile/stack-set.h"
#include "model/decoder.h"

/* For one thread at a time. Several may share a table. */
typedef struct TlStackReader TlStackReader;

/* The table and the set must outlive it. Without `with_lines`, sites have no file and line. */
TlStackReader *tl_stack_reader_new(TlFunctionTable *table, TlStackSet *set, bool with_lines);
void tl_stack_reader_free(TlStackReader *reader);

/* Call these before reading. `watch` gets each event that is decoded, and the parts that were asked for. */
typedef void (*TlStackWatchFunc)(const TlEvent *event, TlDecodeParts parts, void *data);
void tl_stack_reader_skip_inlined(TlStackReader *reader);
void tl_stack_reader_watch(TlStackReader *reader, TlStackWatchFunc watch, void *data);

/* The stack of an event, or NULL if it has none, and its weight. `root`, unless NULL, becomes its outermost
 * frame. It waits for symbols. The decoder's trace must outlive the reader. */
const TlStack *tl_stack_reader_read(TlStackReader *reader, TlDecoder *decoder, TlEntry entry,
                                    const TlSite *root, uint64_t *weight);

/* The same for frames from elsewhere, innermost first. Their texts must outlive the reader, unchanged. */
const TlStack *tl_stack_reader_add(TlStackReader *reader, const TlFrame *frames, size_t depth,
                                   const TlSite *root);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlStackReader, tl_stack_reader_free)
