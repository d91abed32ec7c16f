/* Empties a pipe into a spool on a thread of its own, so that its writer never waits for its reader's work.
 */
#pragma once

#include "base/mapped-file.h"

typedef struct TlPipeFeed TlPipeFeed;

/* Takes `descriptor`, even on failure, and closes it when the feed ends. `name` is for messages. */
TlPipeFeed *tl_pipe_feed_new(int descriptor, const char *name, GError **error);
void tl_pipe_feed_free(TlPipeFeed *feed);

/* Reads no more. What has come stays. */
void tl_pipe_feed_stop(TlPipeFeed *feed);

/* How many bytes have come. Once `has_ended` is set no more will, and `error` says if that is because they
 * could not be read or stored. */
uint64_t tl_pipe_feed_poll(TlPipeFeed *feed, bool *has_ended, GError **error);

/* At least the bytes that had come by the last poll. */
TlMappedFile *tl_pipe_feed_map(TlPipeFeed *feed, GError **error);

/* See tl_spool_discard(). */
void tl_pipe_feed_discard(TlPipeFeed *feed, uint64_t begin, uint64_t end);
