/* The source of a CTF trace: the schemas, files, streams and packets of all traces under the folder that was
 * opened. Loading builds it, and decoding finds each event in it by its locator. */
#pragma once

#include "formats/ctf/source/lookup.h"
#include "formats/ctf/source/namespaces.h"
#include "model/load/loader.h"
#include "symbols/symbols.h"

/* How far a stream is indexed, and all that indexing needs to go on from there. It begins as zeros. */
typedef struct {
    unsigned n_packets;
    uint64_t clock;    /* after them, in cycles */
    int64_t last_time; /* of their events, if there are any */
    bool has_events;
    bool lacks_start; /* its first packets were forgotten */

    bool has_switches;
    bool knows_first_thread;   /* or knows that nothing will tell it */
    int64_t tid;               /* that runs after them, or TL_UNKNOWN */
    const TlCtfStream *leader; /* another stream of its CPU, which has the switches */
    GArray *switches;          /* TlCtfSwitch, if it may lead another */
    unsigned n_old_switches;   /* that it had before the packets at hand */

    unsigned n_counted;           /* the packets whose losses are reported */
    unsigned last_sound_count;    /* the last of those whose total of discarded events holds */
    uint64_t discarded, sequence; /* the highest among them */
} TlCtfIndexed;

/* The packets of one ring buffer, which may lie in many files and chunks. */
struct TlCtfStream {
    GPtrArray *packets; /* TlCtfPacket, in order; never empty */
    uint32_t number;
    char *path;  /* of its first file */
    char *trace; /* shared by the streams of one trace */
    char *label;
    bool is_named; /* by its packets' context */
    TlCtfIndexed indexed;
};

typedef struct {
    GPtrArray *schemas;   /* those that could be read */
    GPtrArray *streams;   /* TlCtfStream, by their numbers */
    uint32_t n_registers; /* enough for any schema */

    TlCtfLookup lookup; /* of a finished trace */
    GArray *lookups;    /* TlCtfLookup, ascending: in its place in a snapshot */

    TlCtfNamespaces *namespaces;
    struct TlCtfProgramBits *program_bits; /* made and freed by the loader; see roles/program-bits.h */
    TlSymbols *symbols;
    atomic_bool has_mappings;
    GMutex *lock;
    GHashTable *track_labels; /* by the id of a TL_TRACK_NAMED; under `lock` */

    /* For loading and for the cache. A snapshot has none of these. */
    GPtrArray *folders;     /* TlCtfFolder */
    GArray *files;          /* TlCtfFile */
    GPtrArray *packets;     /* all, or while following those of the latest update */
    GPtrArray *runnings;    /* TlCtfRunning, of those packets */
    GHashTable *hosts;      /* their scopes, by name */
    uint32_t n_numbered;    /* streams, with those that are forgotten */
    uint64_t largest_event; /* in bits, of those that were measured: see indexing/tails.h */

    /* Only in a snapshot: what keeps alive all that it borrows. */
    void *lender;
    GDestroyNotify release_lender;
} TlCtfSource;

TlCtfSource *tl_ctf_source_new(const TlLoadOptions *options);

/* The source as it is now, for other threads to decode from while `source` takes more packets. Takes
 * `lookups`, and `lender`, which must keep `source` and its packets alive. */
TlCtfSource *tl_ctf_source_snapshot(const TlCtfSource *source, GArray *lookups, void *lender,
                                    GDestroyNotify release_lender);

void tl_ctf_stream_free(TlCtfStream *stream);
void tl_ctf_source_free(TlCtfSource *source);

/* Functions for the TlSourceClass. `data` is the TlCtfSource. */
void tl_ctf_source_append_track_label(void *data, uint64_t id, GString *label);
void tl_ctf_source_save(void *data, TlPack *pack);
void tl_ctf_source_restore(void *data, TlReader *reader);

/* NULL if there is none: a followed trace may have dropped the event that a selection still names. */
static inline const TlCtfPacket *tl_ctf_source_packet(const TlCtfSource *source, uint64_t locator)
{
    return G_UNLIKELY(source->lookups) ? tl_ctf_lookups_find(source->lookups, locator)
                                       : tl_ctf_lookup_find(&source->lookup, locator);
}

/* The kinds of TL_TRACK_NAMED. */
typedef enum {
    TL_CTF_TRACK_STREAM,
    TL_CTF_TRACK_PROCESS, /* for events that tell only their process */
    TL_CTF_TRACK_NAME,    /* for those that tell their thread's name but not its id */
    TL_CTF_TRACK_PENDING, /* stands for the thread before a job's first context switch */
} TlCtfTrackKind;

#define TL_CTF_TRACK_KIND_SHIFT 56

static inline TlTrackKey tl_ctf_named_track(TlCtfTrackKind kind, uint64_t id)
{
    return tl_track_key(TL_TRACK_NAMED, (uint64_t)kind << TL_CTF_TRACK_KIND_SHIFT |
                                            (id & tl_ctf_mask(TL_CTF_TRACK_KIND_SHIFT)));
}

/* From any worker. `pid` may be TL_UNKNOWN. */
void tl_ctf_source_label_track(TlCtfSource *source, TlTrackKey key, TlBytes name, int64_t pid);
void tl_ctf_source_forget_label(TlCtfSource *source, TlTrackKey key);

/* The scope keeps apart threads with the same id: those of different machines, and the idle tasks of
 * different CPUs. `tid` is the id on the host. */
static inline uint32_t tl_ctf_thread_scope(const TlCtfSchema *schema, int64_t tid, int64_t cpu)
{
    bool is_idle = tid == 0 && schema->has_idle_tasks && cpu != TL_UNKNOWN;
    return schema->host_scope | (is_idle ? (uint32_t)((cpu + 1) & tl_ctf_mask(TL_CTF_SCOPE_BITS)) : 0);
}

/* The process as `symbols` knows it. Processes that the trace does not tell apart share one. */
static inline int64_t tl_ctf_address_space(uint32_t scope, int64_t pid)
{
    return (int64_t)scope << 32 | (pid == TL_UNKNOWN ? 0 : (uint32_t)pid);
}

/* These two read the watched fields of the event that the walker has just passed. Each may return
 * TL_UNKNOWN. */
static inline int64_t tl_ctf_event_cpu(const TlCtfWalker *walker, const TlCtfMeaning *meaning,
                                       const TlCtfPacket *packet)
{
    return meaning->cpu && walker->registers[meaning->cpu] <= INT32_MAX
               ? (int64_t)walker->registers[meaning->cpu]
               : packet->cpu;
}

static inline int64_t tl_ctf_event_pid(const TlCtfWalker *walker, const TlCtfMeaning *meaning,
                                       const TlCtfSchema *schema)
{
    return meaning->pid ? (int64_t)walker->registers[meaning->pid] : schema->pid;
}

static inline TlTrackKey tl_ctf_process_track(uint32_t scope, int64_t pid)
{
    return tl_ctf_named_track(TL_CTF_TRACK_PROCESS, (uint64_t)tl_ctf_address_space(scope, pid));
}

/* The thread and process of an event: by their ids on the host where a kernel trace gives those, otherwise by
 * the event's own ids. */
typedef struct {
    uint32_t scope;
    int64_t tid, pid;      /* each may be TL_UNKNOWN */
    int64_t address_space; /* by the event's own ids in either case */
    int64_t from, until;   /* the times for which all this holds */
} TlCtfOwner;

TlCtfOwner tl_ctf_event_owner(const TlCtfSource *source, const TlCtfWalker *walker,
                              const TlCtfMeaning *meaning, const TlCtfSchema *schema, int64_t time);

static inline bool tl_ctf_is_in_container(const TlCtfWalker *walker, const TlCtfMeaning *meaning)
{
    return G_UNLIKELY(meaning->pid_ns) && tl_ctf_is_container((uint32_t)walker->registers[meaning->pid_ns]);
}
