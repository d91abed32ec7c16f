/* What threads.c shares with threads-carry.c and renames.c. */
#pragma once

#include "model/record/threads.h"

typedef struct {
    TlProcess public;
    TlThreadId id; /* that its main thread has */
    bool has_main_thread;
} TlKnownProcess;

typedef struct {
    TlThread public;
    GArray *names;
    bool freed, is_fleeting;
    int64_t freed_at;
} TlKnownThread;

struct TlThreads {
    GMutex lock;
    GArray *changes;
    bool *had_effect; /* for each change, once they are resolved */
    guint n_carried;  /* the first changes are in order and, unless a new one precedes them, have that effect
                         again */
    GStringChunk **names; /* counted: the snapshots between two drops share it */
    TlArena arena;
    GHashTable *lineages;        /* by id */
    GHashTable *processes;       /* by id: the one that has it at the change being played */
    GHashTable *track_processes; /* by the id of a named track */
    GPtrArray *all;
    uint32_t n_processes;
};

/* For threads that have no changes yet. */
void tl_threads_share_names(TlThreads *threads, const TlThreads *earlier);

/* The process that has this pid last, in the scope of `member`. NULL if there is none. */
const TlProcess *tl_threads_last_process(const TlThreads *threads, TlThreadId member, int64_t pid);
