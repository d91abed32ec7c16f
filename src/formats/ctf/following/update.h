/* What the steps of one update of a followed CTF trace share. */
#pragma once

#include "formats/ctf/following/history.h"

/* How long a packet waits for one that belongs before it, or for the switches that tell its threads. A stream
 * that has nothing to say in this time counts as idle. LTTng's switch timer is usually a second or less. */
#define TL_CTF_PATIENCE_US (1500 * INT64_C(1000))

typedef struct {
    TlCtfHistory *history;
    TlCtfSource *source; /* the history's */
    TlLoad *load;
    int64_t now;   /* g_get_monotonic_time() */
    bool is_first; /* nothing is indexed yet */
    bool is_first_look;
    bool is_last;
    bool may_reread; /* the last time that all was read again is long enough ago */

    /* What the steps find. */
    bool must_start_over;       /* the folder holds another recording */
    bool must_reread;           /* all that is kept */
    GHashTable *successors;     /* TlCtfSchema, by an earlier one whose packets it reads otherwise */
    int64_t withdrawn_from;     /* the earliest time of the entries that were taken back, or INT64_MAX */
    atomic_bool lacks_metadata; /* for some packet */
    atomic_bool is_inexact;     /* the finished trace may read otherwise in details */
} TlCtfUpdate;
