/* Whether a file on this machine is the one that was recorded, where no build id tells. */
#pragma once

#include "symbols/recorded.h"

/* Times here are nanoseconds since 1970, or 0 if unknown. */
typedef struct {
    TlInode inode;
    int64_t created, written;
    int64_t changed; /* in any way, such as by being moved here */
} TlFileStamp;

/* All zeros unless it is a regular file. */
TlFileStamp tl_file_stamp(const char *path);

/* When and where a trace was recorded. The times of one that is followed move on during lookups. */
typedef struct {
    _Atomic int64_t began, ended;   /* by its file, so both are too late in a copy */
    _Atomic int64_t last_wall_time; /* of its last record */
    _Atomic int64_t last_uptime;    /* the same, in nanoseconds since its machine booted */
    _Atomic int64_t ended_if_here;  /* the latest that this uptime can have been on this machine */
    _Atomic(const char *) host;     /* or NULL */
} TlProvenance;

/* `path` may be "-" or a pipe, which count as recorded just now. */
void tl_provenance_set_times(TlProvenance *provenance, const char *path);

/* What the trace itself tells, which a copy keeps. Either may be 0. */
void tl_provenance_set_last_record(TlProvenance *provenance, int64_t wall_time, int64_t uptime);

bool tl_provenance_is_other_host(const TlProvenance *provenance);

/* NULL if the file may be what `mapping` showed, else a note for the user. `mapping` may be NULL. */
const char *tl_provenance_objection(const TlProvenance *provenance, const TlFileStamp *file,
                                    const TlMapping *mapping);
