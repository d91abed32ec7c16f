/* Follows a trace while it is written: a pipe, a file or a folder that grows, or a file that is saved again
 * and again. Each poll that finds something new gives a snapshot, which is an ordinary trace. */
#pragma once

#include "model/load/loader.h"

/* Its functions may be called from any thread. They block while another polls or saves, but for those that
 * say otherwise. */
typedef struct TlFollower TlFollower;

/* Whether the path, which may be "-", can be read only once. */
bool tl_path_is_pipe(const char *path);

/* A pipe is read from now on, whether or not anybody polls. `options` may be NULL. */
TlFollower *tl_follower_new(const char *path, const TlLoadOptions *options, GError **error);
TlFollower *tl_follower_ref(TlFollower *follower);
void tl_follower_unref(TlFollower *follower);

/* How much of the past to keep. Up to half as much again stays, since dropping goes in steps. */
typedef struct {
    int64_t length; /* in nanoseconds before the latest record; 0 keeps all */
    int64_t from;   /* what is at or after this time stays however old it is, or INT64_MAX */
} TlKeep;

#define TL_KEEP_ALL ((TlKeep){0, INT64_MAX})

/* The next snapshot, or NULL if there is nothing new. Cancelling `progress` ends the following. */
TlTrace *tl_follower_poll(TlFollower *follower, TlKeep keep, TlProgress *progress);

/* Whether no further snapshot will come. If that is for a reason other than the trace's end, such as a full
 * disk, `error` is set. The snapshots so far stay good. It does not block. */
bool tl_follower_has_ended(TlFollower *follower, GError **error);

/* Why events that are written cannot be shown yet, as a literal to translate; or NULL. It does not block. */
const char *tl_follower_stall(const TlFollower *follower);

/* Says that the producer has ended, so that the next poll of a file or a folder is the last. It does not
 * block. */
void tl_follower_expect_end(TlFollower *follower);

/* Reads no more from a pipe, whose writer then sees it closed. A record that is cut off there is no damage.
 * The last poll gives what had come. It does not block. */
void tl_follower_close_pipe(TlFollower *follower);

/* Whether its input is a pipe. It does not block. */
bool tl_follower_reads_pipe(const TlFollower *follower);

/* Writes what came through a pipe, and was kept, as a trace in the format in which it came. */
bool tl_follower_save(TlFollower *follower, TlSink sink, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlFollower, tl_follower_unref)
