/* A loaded perf recording: its files, attrs, features and symbols. It is the trace's source, and does not
 * change once loading has ended. While a recording is followed, each snapshot gets a copy. */
#pragma once

#include "base/mapped-file.h"
#include "formats/linux/calls.h"
#include "formats/perf/records/attrs.h"
#include "formats/perf/records/table.h"
#include "symbols/symbols.h"

/* A file of the recording, or what one decompressed to. A locator is an offset into all parts, laid
 * end to end. */
typedef struct {
    TlMappedFile *file;
    TlBytes bytes;
    uint64_t base;       /* the locator of its first byte */
    uint64_t begin, end; /* where its records are */
    bool decompressed;
} TlPerfPart;

typedef struct {
    uint32_t type;
    uint16_t misc;
    TlBytes bytes; /* with the header */
} TlPerfRecord;

/* One counter of a sample that reads its group. Its locator is the record's plus its index in the group. */
typedef struct {
    uint64_t locator : 48;
    uint64_t index : 16;
    uint64_t period;
} TlPerfMember;

/* The user half of the call chains that end in this cookie. */
typedef struct {
    uint64_t cookie;
    int64_t tid;
    TlMoment moment; /* its order is its locator */
} TlPerfDeferredChain;

/* One frame in hiperf's table of stacks. */
typedef struct {
    uint32_t pid, index;
    uint64_t value;
} TlPerfStackNode;

typedef enum {
    TL_PERF_BY_PERF,
    TL_PERF_BY_SIMPLEPERF,
    TL_PERF_BY_HIPERF,
} TlPerfProducer;

/* Keeps bytes that a snapshot reads from being discarded. */
typedef struct {
    void *data;
    GDestroyNotify release;
} TlPerfHold;

typedef struct TlPerfRecording {
    TlPerfProducer producer;
    bool big_endian;
    bool is_pipe;
    uint64_t described_until; /* where the last record of a pipe that describes events ends */
    bool timed;
    bool is_stat;             /* written by `perf stat record` */
    const char *architecture; /* as `uname -m` says, or NULL */
    TlLinuxAbi abi;           /* that `architecture` stands for */
    GArray *parts;            /* of TlPerfPart, by base */
    TlPerfAttrs attrs;
    TlBytes features[TL_PERF_MAX_FEATURES]; /* `data` is NULL for those that it lacks */
    TlPerfTable members;                    /* of TlPerfMember, by locator */
    TlPerfTable deferred_chains;            /* of TlPerfDeferredChain, by cookie and tid */
    GArray *stack_nodes;                    /* of TlPerfStackNode, by pid and index */
    TlSymbols *symbols;
    TlArena arena;
    TlMappedFile *header_file; /* the mapping that the features lie in */

    /* A copy owns only its parts, members and deferred chains. */
    struct TlPerfRecording *original;
    TlPerfHold hold;
    struct TlPerfRecording *former_header; /* has what earlier copies use */
} TlPerfRecording;

/* Takes `symbols`. */
TlPerfRecording *tl_perf_recording_new(TlSymbols *symbols);
void tl_perf_recording_unref(TlPerfRecording *recording);

/* The recording as it is now, for other threads to read while it grows. Takes `hold`. */
TlPerfRecording *tl_perf_recording_copy(TlPerfRecording *recording, TlPerfHold hold);

/* Takes `other`, and from then on has its attrs and features. Only once. */
void tl_perf_recording_take_header(TlPerfRecording *recording, TlPerfRecording *other);

/* Drops the members and deferred chains before a locator. */
void tl_perf_recording_forget(TlPerfRecording *recording, uint64_t first_locator);

/* Keeps a reference to `file`. Fails when locators run out. */
bool tl_perf_recording_add_part(TlPerfRecording *recording, TlMappedFile *file, uint64_t begin, uint64_t end,
                                bool decompressed, GError **error);

/* For a recording of one file that grows: gives it, or what it decompresses to, a new mapping. */
bool tl_perf_recording_regrow(TlPerfRecording *recording, TlMappedFile *file, uint64_t end, bool decompressed,
                              GError **error);

static inline const TlPerfPart *tl_perf_recording_part(const TlPerfRecording *recording, size_t index)
{
    return &g_array_index(recording->parts, TlPerfPart, index);
}

/* The name of the file that has the header. */
const char *tl_perf_recording_name(const TlPerfRecording *recording);

/* For a diagnostic: where `at` is in that file, or TL_NO_OFFSET. */
int64_t tl_perf_recording_offset_of(const TlPerfRecording *recording, const uint8_t *at);

/* The bytes from a locator to the end of its part. */
TlBytes tl_perf_recording_bytes_at(const TlPerfRecording *recording, uint64_t locator);

static inline bool tl_perf_is_kernel_type(uint32_t type)
{
    return type - 1 < TL_PERF_KERNEL_RECORDS_END - 1;
}

/* The record at the start of `bytes`. Its type is 0 if it is not all there. */
static inline TlPerfRecord tl_perf_record(TlBytes bytes, bool big_endian)
{
    size_t size = bytes.size < TL_PERF_RECORD_HEADER_SIZE ? 0 : tl_peek_u16(bytes.data + 6, big_endian);
    if (G_UNLIKELY(size < TL_PERF_RECORD_HEADER_SIZE || size > bytes.size))
        return (TlPerfRecord){.bytes = {bytes.data, 0}};
    return (TlPerfRecord){
        tl_peek_u32(bytes.data, big_endian), tl_peek_u16(bytes.data + 4, big_endian), {bytes.data, size}};
}

/* For a walk over records, where each step waits for the one before. Fetching from memory into the second
 * cache, and from there into the first, is twice as fast as one step. GCC drops the call unless it is
 * inlined, since it has no effect. */
G_ALWAYS_INLINE static inline void tl_perf_prefetch_records(TlBytes rest)
{
    enum {
        NEAR = 768,
        FAR = 8192,
        LINE = 64
    };
    if (G_UNLIKELY(rest.size <= FAR + LINE))
        return;
    __builtin_prefetch(rest.data + FAR, 0, 2);
    __builtin_prefetch(rest.data + FAR + LINE, 0, 2);
    __builtin_prefetch(rest.data + NEAR);
    __builtin_prefetch(rest.data + NEAR + LINE);
}

static inline TlBytes tl_perf_record_body(TlPerfRecord record)
{
    return tl_bytes_clip(record.bytes, TL_PERF_RECORD_HEADER_SIZE, UINT64_MAX);
}

/* Two kinds of record are followed by data that their size does not cover. */
uint64_t tl_perf_record_payload_size(const TlPerfRecording *recording, TlPerfRecord record);

/* Whether `bytes` end before the record at their start does, or its data. */
bool tl_perf_record_is_cut_off(const TlPerfRecording *recording, TlBytes bytes);

/* Takes the next record off `rest`, with such data. Its size is 0 if there is no whole one. */
TlPerfRecord tl_perf_take_record(const TlPerfRecording *recording, TlBytes *rest);

static inline TlPerfRecord tl_perf_recording_record(const TlPerfRecording *recording, uint64_t locator)
{
    return tl_perf_record(tl_perf_recording_bytes_at(recording, locator), recording->big_endian);
}

/* A text and its NUL, which the result leaves out. */
static inline TlBytes tl_perf_read_text(TlReader *reader)
{
    size_t left = tl_reader_left(reader);
    TlBytes text =
        tl_reader_bytes(reader, left ? strnlen((const char *)reader->bytes.data + reader->offset, left) : 0);
    tl_reader_take(reader, 1);
    return text;
}

/* Without times, file order alone decides. */
static inline TlMoment tl_perf_recording_moment(const TlPerfRecording *recording, int64_t time,
                                                uint64_t locator)
{
    return (TlMoment){recording->timed ? time : 0, locator};
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlPerfRecording, tl_perf_recording_unref)
