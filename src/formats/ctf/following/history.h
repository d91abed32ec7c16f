/* Owns a followed source with its schemas, streams, packets and tables of threads, each for as long as the
 * follower or a snapshot needs it. */
#pragma once

#include "formats/ctf/source/source.h"

typedef struct TlCtfHistory TlCtfHistory;

TlCtfHistory *tl_ctf_history_new(const TlLoadOptions *options);
void tl_ctf_history_free(TlCtfHistory *history);

/* Borrowed. It owns nothing that is in its arrays. */
TlCtfSource *tl_ctf_history_source(TlCtfHistory *history);

/* Takes something that the source's arrays or its packets point to. */
void tl_ctf_history_hold(TlCtfHistory *history, void *thing, GDestroyNotify free_thing);

/* Borrowed. Snapshots are read on other threads, so a packet that they have is copied before it is changed.
 */
TlCtfPacket *tl_ctf_history_copy_packet(TlCtfHistory *history, const TlCtfPacket *packet);

/* Points the packet to a copy of its bytes in a temporary file. Without room for that, it stays as it is. */
void tl_ctf_history_copy_bytes(TlCtfHistory *history, TlCtfPacket *packet);

/* Takes `lookups`. */
TlCtfSource *tl_ctf_history_snapshot(TlCtfHistory *history, GArray *lookups);

/* Frees what the source's schemas and streams no longer lead to, once the snapshots so far are gone. */
void tl_ctf_history_sweep(TlCtfHistory *history);
