/* Chooses which of the packets that were found can be indexed now, and adds them to their streams. The others
 * are found again in the next update. */
#pragma once

#include "formats/ctf/following/feeds.h"

/* Makes the chosen packets the source's `packets`. Returns the earliest time of those that wait for other
 * streams, or INT64_MAX. */
int64_t tl_ctf_take_in(TlCtfFeeds *feeds, const TlCtfWatchedFiles *files, bool has_many_folders,
                       TlCtfUpdate *update);
