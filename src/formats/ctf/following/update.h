/* What the steps of one update of a followed CTF trace share. */
#pragma once

#include "formats/ctf/source/source.h"

/* How long a packet waits for one that belongs before it, or for the switches that tell its threads. A stream
 * that has nothing to say in this time counts as idle. LTTng's switch timer is usually a second or less. */
#define TL_CTF_PATIENCE_US (1500 * INT64_C(1000))

typedef struct {
    TlCtfSource *source;
    TlLoad *load;
    int64_t now;   /* g_get_monotonic_time() */
    bool is_first; /* nothing is indexed yet */
    bool is_last;
    bool has_started_over;

    /* What the steps find. */
    atomic_bool must_start_over; /* something cannot be read until then */
    atomic_bool is_inexact;      /* the finished trace may read otherwise in details */
} TlCtfUpdate;
