/* Lets go of what a followed trace needed only for the events that were dropped: packets, mappings, and the
 * streams and schemas of processes and files that are gone. */
#pragma once

#include "formats/ctf/following/feeds.h"

/* The events before `time` are dropped. */
void tl_ctf_forget(TlCtfHistory *history, TlCtfFeeds *feeds, TlCtfWatchedFiles *files, GHashTable *folders,
                   int64_t time);

/* For the update after that: frees the names and symbols of the processes that have long had no events. */
void tl_ctf_forget_processes(TlCtfFeeds *feeds, const TlCtfUpdate *update);
