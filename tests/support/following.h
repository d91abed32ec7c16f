/* Feeding a finished trace to a follower in random pieces. */
#pragma once

#include "formats/follower.h"

/* Gets each snapshot, and the one before it or NULL. */
typedef void (*TlSnapshotFunc)(TlTrace *snapshot, TlTrace *earlier, void *data);

/* Copies the file or folder at `path` bit by bit, with the files of a folder in random turns, and follows the
 * copy. Fails the test if a snapshot of a sound trace is damaged or reads differently once the next is there,
 * or unless the last has the records, tracks and losses of the trace as opened whole. `visit` may be NULL.
 * Returns how many snapshots there were. */
unsigned tl_test_follow_in_pieces(const char *path, uint32_t seed, TlSnapshotFunc visit, void *data);

/* Fails the test unless two traces have the same records, tracks, counts and losses. */
void tl_test_assert_same_trace(TlTrace *found, TlTrace *expected);
