/* Follows several traces together, of which some may be finished ones that were opened as usual. */
#pragma once

#include "formats/follower.h"

/* How often to look for news. An event then reaches the screen well within a quarter of a second. */
#define TL_FOLLOW_EVERY_MS 50

/* Its list of followers never changes, so threads share it. */
typedef struct {
    TlFollower **followers; /* for each trace; NULL for one that is not followed */
    size_t count;
    int64_t keep; /* see TlKeep */
} TlFollowing;

/* With no followers yet. */
TlFollowing *tl_following_new(size_t count, int64_t keep);
TlFollowing *tl_following_ref(TlFollowing *following);
void tl_following_unref(TlFollowing *following);

/* Waits for a follower's first snapshot that has something to show. What stalls it is the phase of
 * `progress`, and with `tells_stalls` also a note. */
TlTrace *tl_following_wait_for_first(TlFollower *follower, bool tells_stalls, TlProgress *progress,
                                     GError **error);

/* `traces` with the newest snapshots in place of the earlier ones, or NULL if there are none. `keep_from` is
 * NULL, or has TlKeep's `from` for each trace. */
GPtrArray *tl_following_poll(const TlFollowing *following, const GPtrArray *traces, const int64_t *keep_from);

/* The first that tl_follower_stall() gives for any of them, or NULL. */
const char *tl_following_stall(const TlFollowing *following);

/* Prints a stall, which may be NULL, as a note on standard error, unless it is still the one in `last`. */
void tl_following_tell_stall(const char *stall, const char **last);

/* Whether all its followers have ended. `error` is then set if any of them failed. */
bool tl_following_has_ended(const TlFollowing *following, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlFollowing, tl_following_unref)
