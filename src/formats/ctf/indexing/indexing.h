/* Builds the index of a CTF trace on all cores: its events, threads and losses. The source must have its
 * streams. */
#pragma once

#include "formats/ctf/source/source.h"

typedef struct {
    /* The streams are first scanned for damage to skip and for clocks that step back. That would slow every
     * load, so the first try goes without, and gives up if it meets either. */
    bool prescan;
    bool is_vetted;  /* the caller has seen to both */
    bool is_growing; /* more packets may come */

    /* Set by indexing. */
    bool has_late_switch; /* it gives another thread or name to events that were indexed before */
    bool is_inexact;      /* the new packets may tell the host's ids of earlier events' threads */
    bool met_containers;  /* events have needed their threads' ids on the host. Keep it for the next call */
} TlCtfIndexRun;

/* Reports the events, threads and losses of the packets that are not yet indexed, on all cores. False without
 * an error if all must be read again: with `prescan`, or because a stream proves to take its threads from
 * another. */
bool tl_ctf_index(TlCtfSource *source, TlLoad *load, TlCtfIndexRun *run, GError **error);

/* Equal for the streams of one CPU in one trace. */
char *tl_ctf_cpu_key(const char *trace, int64_t cpu);
