/* The stream files of followed trace folders. A file is known by its inode, since LTTng moves a chunk when it
 * rotates, and gives the name of the oldest file in a ring to a new one. */
#pragma once

#include "formats/ctf/following/folders.h"

typedef struct {
    TlCtfFile scan; /* its `packets` are those that are found and not yet taken */
    char *path;
    TlCtfMetadata *metadata; /* NULL if the file was not found in this update */
    int64_t appeared_at;     /* 0 if it was there from the start */
    unsigned missed;         /* by so many looks in a row */
    bool was_touched;        /* at the last look it had been written and had not grown */
    uint64_t fruitless_size; /* at which the last scan found no packet, or 0 */
    TlReport *damage;        /* that the scan found, or NULL */

    /* For intake.h. */
    struct TlCtfFeed *feed;
    uint64_t bits_taken;  /* of a file that is one bare packet */
    bool begins_in_event; /* as was reported */
    bool is_adrift;       /* it ended in damage, so nothing tells where its next event starts */
} TlCtfWatchedFile;

typedef struct {
    GPtrArray *all; /* TlCtfWatchedFile, in the order in which they appeared */
    GHashTable *by_inode;
    bool has_looked;
    bool has_lost_any; /* a file is gone, so starting over would lose its events */
} TlCtfWatchedFiles;

void tl_ctf_files_init(TlCtfWatchedFiles *files);
void tl_ctf_files_clear(TlCtfWatchedFiles *files);

/* Maps the files of the TlCtfFolder that were found as they are now, and finds their new packets. */
void tl_ctf_files_look(TlCtfWatchedFiles *files, const GPtrArray *found, GHashTable *folders,
                       TlCtfUpdate *update);

/* Lets go of the files that are gone from the disk. Packets keep their own mappings. */
void tl_ctf_files_forget(TlCtfWatchedFiles *files);
