/* The stream files of followed trace folders. A file is known by its inode, since LTTng moves a chunk when it
 * rotates. In a ring of files, it empties or deletes the oldest and writes it again. */
#pragma once

#include "formats/ctf/following/folders.h"
#include "formats/ctf/recovery/resync.h"

typedef struct {
    TlCtfFile scan; /* its `packets` are found and not yet taken; closed, it has no mapping */
    char *path;
    struct stat status; /* at the last look at which it had grown */
    uint64_t head_hash; /* of its first bytes, which tell it from what is later written in its place */
    size_t head_size;
    bool is_in_ring;
    TlMappedFile *stand_in;  /* in a ring, the `file` of its packets, which is never called changed */
    TlCtfMetadata *metadata; /* NULL if the file is gone and has nothing more to give */
    unsigned rank;           /* among the files of that update */
    int64_t appeared_at;     /* 0 if it was there from the start */
    int64_t grown_at;
    unsigned missed;         /* by so many looks in a row */
    bool was_touched;        /* at the last look it had been written and had not grown */
    uint64_t fruitless_size; /* at which the last scan found no packet, or 0 */
    TlReport *damage;        /* that the scan found, or NULL */
    struct TlCtfFeed *feed;

    /* For a file that is one bare packet. */
    TlCtfResync *resync; /* or NULL */
    TlCtfCapture capture;
    GArray *gaps; /* TlCtfBreak, after the bits that are taken; or NULL */
    int64_t schema_read_at;
} TlCtfWatchedFile;

typedef struct {
    GPtrArray *all; /* TlCtfWatchedFile, in the order in which they appeared */
    GHashTable *by_inode;
    unsigned n_found;    /* at the last look */
    bool has_reused_any; /* a file has been written again */
    bool has_lost_any;   /* a file is gone or reused, so opening the folder anew would lose its events */
} TlCtfWatchedFiles;

void tl_ctf_files_init(TlCtfWatchedFiles *files);
void tl_ctf_files_clear(TlCtfWatchedFiles *files);

/* Maps the files of the TlCtfFolder that were found as they are now, and finds their new packets. */
void tl_ctf_files_look(TlCtfWatchedFiles *files, const GPtrArray *found, GHashTable *folders,
                       TlCtfUpdate *update);

/* Lets go of the files that are gone from the disk. Packets keep their own mappings. */
void tl_ctf_files_forget_gone(TlCtfWatchedFiles *files);

/* Whether it has packets that are not yet taken, or is read event by event. */
bool tl_ctf_file_is_busy(const TlCtfWatchedFile *file);

/* Whether the mapping no longer has the bytes that it had. */
bool tl_ctf_file_is_reused(const TlCtfWatchedFile *file);

/* Unmaps a file that is not busy, until it grows again. */
void tl_ctf_file_close(TlCtfWatchedFile *file);
