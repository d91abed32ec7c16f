/* Corrects what the snapshots of a followed trace have shown. Neither function looks at the folder: they work
 * on the packets that are held, so the events of deleted files stay, and those that were dropped stay away.
 */
#pragma once

#include "formats/ctf/following/feeds.h"

/* Takes back the events that `part` has too. It is the next part of the feed's file without packets, and
 * begins a little earlier than the last one ended, because damage has put those events in doubt. */
void tl_ctf_take_back(TlCtfFeed *feed, const TlCtfPacket *part, const TlCtfCapture *capture,
                      TlCtfUpdate *update);

/* Takes back everything, and makes all packets the source's `packets`, to be placed and indexed again. */
void tl_ctf_begin_rereading(TlCtfFeeds *feeds, TlCtfUpdate *update);
