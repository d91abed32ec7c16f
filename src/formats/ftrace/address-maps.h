/* The address maps that `trace-cmd record --proc-map` stores, from which addresses in user space get names.
 *
 * Each is one look at /proc/PID/maps: when the thread exited, or else when the recording began. It has the
 * ranges and paths of the files, but neither offsets nor inodes nor build ids. */
#pragma once

#include "formats/ftrace/recording.h"

/* Reports them to the recording's `user_symbols`. `clues` are sorted. */
void tl_ftrace_report_address_maps(const TlFtraceRecording *recording, const GArray *clues);
