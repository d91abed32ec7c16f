/* A cached index is megabytes long and names the trace's inode, so an input is not the file but changes to
 * it. Checksums would stop every change to the metadata at the door, so these are made right again. */
#include "fuzz/cached-index.h"

#include "analysis/load/cpu-load.h"
#include "analysis/spans/spans.h"
#include "base/cache-folder.h"
#include "base/hash.h"
#include "formats/formats.h"
#include "model/cache/file.h"
#include "model/cache/sidecar.h"
#include "model/decoder.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#define MAX_TRIALS 16
#define PATCHES_PER_TRIAL 2

typedef struct {
    uint16_t position;
    uint8_t size;
    uint8_t bytes[5];
} Patch;

typedef struct {
    uint8_t *data;
    size_t size;
    TlCacheTrailer trailer;
    TlCacheLayout layout;
} File;

static TlTrace *open_trace(const char *threshold)
{
    g_setenv("TRACELANE_CACHE_THRESHOLD", threshold, TRUE);
    return tl_trace_open("trace", &(TlLoadOptions){.symfs = "."}, NULL, NULL);
}

static File map_cached_file(const char *path)
{
    File file = {0};
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0 || !tl_cache_read_trailer(descriptor, &file.trailer))
        g_error("The index that was cached cannot be read.");
    file.layout = tl_cache_layout(&file.trailer);
    file.size = file.layout.metadata + file.trailer.metadata_size + sizeof file.trailer;
    file.data = mmap(NULL, file.size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (file.data == MAP_FAILED)
        g_error("The index that was cached cannot be mapped.");
    return file;
}

static void apply(TlReader *patches, uint8_t *region, size_t size)
{
    Patch patch;
    tl_unpack_raw(patches, &patch, sizeof patch);
    size_t offset = size > 0 ? patch.position % size : 0;
    memcpy(region + offset, patch.bytes, MIN(patch.size % (sizeof patch.bytes + 1), size - offset));
}

static void seal(const File *file)
{
    TlCacheTrailer trailer = file->trailer;
    trailer.metadata_sum = XXH3_64bits(file->data + file->layout.metadata, trailer.metadata_size);
    trailer.sum = XXH3_64bits(&trailer, offsetof(TlCacheTrailer, sum));
    memcpy(file->data + file->size - sizeof trailer, &trailer, sizeof trailer);
}

/* Decodes the entries of `index`, and some with a wild locator, and gives a hash of the true ones. */
static uint64_t read_entries(TlTrace *trace, const TlIndex *index, uint32_t choice)
{
    g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
    uint64_t hash = TL_HASH_SEED;
    for (size_t track = 0; track < tl_index_n_tracks(index); track++) {
        TlCursor cursor = tl_index_cursor(index, track, 0);
        for (TlEntry entry; tl_cursor_next(&cursor, &entry) && entry.type < trace->n_types;) {
            const TlEvent *event = tl_decoder_decode(decoder, entry, TL_DECODE_ALL);
            hash = tl_hash_mix(tl_hash_mix(hash, (uint64_t)entry.time), entry.locator);
            hash = tl_hash_mix(hash, g_str_hash(event->type->name) ^ g_string_hash(event->label));
            entry.locator = tl_hash_mix(hash, choice) >> (64 - TL_LOCATOR_BITS + choice % TL_LOCATOR_BITS);
            tl_decoder_decode(decoder, entry, TL_DECODE_ALL);
        }
    }
    return hash;
}

static void try_other_metadata(const File *file, TlReader *patches, const TlTrace *fresh, uint32_t choice)
{
    uint8_t *metadata = file->data + file->layout.metadata;
    g_autofree uint8_t *sound = g_memdup2(metadata, file->trailer.metadata_size);
    for (unsigned i = 0; i < PATCHES_PER_TRIAL; i++)
        apply(patches, metadata, file->trailer.metadata_size);
    seal(file);
    g_autoptr(TlTrace) trace = open_trace("1T");
    if (!trace)
        g_error("A cached index stops its trace from being opened.");
    tl_report_free(tl_trace_report(trace));
    read_entries(trace, fresh->grouping->index, choice);
    memcpy(metadata, sound, file->trailer.metadata_size);
    seal(file);
}

/* Most of a small trace's segment is empty, so each patch goes to the start of a part. */
static void try_damage(const File *file, TlReader *patches, uint64_t expected, uint32_t choice)
{
    const uint64_t starts[] = {0,
                               offsetof(TlSegment, low_locators),
                               file->layout.leaves,
                               file->layout.sums,
                               file->layout.metadata,
                               file->size - sizeof file->trailer};
    uint64_t start = MIN(starts[choice % G_N_ELEMENTS(starts)], file->size);
    apply(patches, file->data + start, MIN(file->size - start, 512));
    g_autoptr(TlTrace) trace = open_trace("1T");
    if (!trace || read_entries(trace, trace->grouping->index, choice) != expected)
        g_error("A damaged index gives other events than a fresh one.");
}

static void try_other_spans(const char *trace_path, TlReader patches, TlTrace *trace)
{
    g_autofree char *path = tl_sidecar_path_for(trace_path, TL_SIDECAR_SPANS);
    unlink(path);
    G_GNUC_UNUSED g_autoptr(TlSpans) sound = tl_spans_new(trace, trace->grouping, NULL, NULL, NULL);
    if (access(path, F_OK) != 0)
        return;
    File file = map_cached_file(path);
    for (unsigned i = 0; i < PATCHES_PER_TRIAL; i++)
        apply(&patches, file.data + file.layout.metadata, file.trailer.metadata_size);
    seal(&file);
    g_autoptr(TlSpans) spans = tl_spans_new(trace, trace->grouping, NULL, NULL, NULL);
    if (!spans)
        g_error("Cached spans stop their trace from being paired.");
    munmap(file.data, file.size);
}

static uint64_t hash_tally(uint64_t hash, const TlLaneTally *tally)
{
    double sums[TL_N_STATES] = {0};
    tl_lane_tally_sum(tally, INT64_MIN, INT64_MAX, sums);
    return tl_hash_mix(hash, XXH3_64bits(sums, sizeof sums));
}

static uint64_t read_scheduling(TlTrace *trace)
{
    g_autoptr(TlSched) sched = tl_sched_new(trace, trace->grouping, NULL, NULL, NULL);
    g_autoptr(TlCpuLoad) load = tl_cpu_load_new(NULL, trace, sched, NULL, NULL);
    uint64_t hash = load->is_empty ? 0 : hash_tally(hash_tally(0, &load->busy), &load->unknown);
    for (const TlSchedThread *thread = sched->threads; thread < sched->threads + sched->n_threads; thread++) {
        hash = hash_tally(hash, &thread->state_times);
        for (size_t i = 0; i < thread->n_wakeups; i++)
            hash = tl_hash_mix(hash, XXH3_64bits(tl_sched_wakeup(thread, i), sizeof(TlWakeup)));
    }
    return hash;
}

static void try_other_scheduling(const char *trace_path, TlSidecarKind kind, TlReader patches, TlTrace *trace)
{
    g_autofree char *path = tl_sidecar_path_for(trace_path, kind);
    unlink(path);
    uint64_t expected = read_scheduling(trace);
    if (access(path, F_OK) != 0)
        return;
    File file = map_cached_file(path);
    apply(&patches, file.data, file.trailer.sidecar_size);
    if (read_scheduling(trace) != expected)
        g_error("Damage in the cache gives other states or another load.");
    munmap(file.data, file.size);

    unlink(path);
    read_scheduling(trace);
    file = map_cached_file(path);
    for (unsigned i = 0; i < PATCHES_PER_TRIAL; i++)
        apply(&patches, file.data + file.layout.metadata, file.trailer.metadata_size);
    seal(&file);
    g_autoptr(TlSched) sched = tl_sched_new(trace, trace->grouping, NULL, NULL, NULL);
    g_autoptr(TlCpuLoad) load = sched ? tl_cpu_load_new(NULL, trace, sched, NULL, NULL) : NULL;
    if (!load)
        g_error("Cached scheduling or load stops its trace from being analysed.");
    munmap(file.data, file.size);
    unlink(path);
}

void tl_fuzz_cached_index(uint32_t choice)
{
    g_autoptr(TlMappedFile) list = tl_mapped_file_open("patches", NULL);
    g_autoptr(TlTrace) fresh = open_trace("0");
    if (!list || !fresh || fresh->cache_use != TL_CACHE_STORED)
        return;
    uint64_t expected = read_entries(fresh, fresh->grouping->index, choice);
    g_autofree char *trace_path = g_canonicalize_filename("trace", NULL);
    g_autofree char *path = tl_cache_path_for(trace_path);
    File file = map_cached_file(path);
    TlReader patches = tl_unpack_begin(tl_mapped_file_bytes(list));
    TlReader first = patches;
    try_other_spans(trace_path, patches, fresh);
    try_other_scheduling(trace_path, TL_SIDECAR_LOAD, patches, fresh);
    try_other_scheduling(trace_path, TL_SIDECAR_SCHEDULING, patches, fresh);
    for (unsigned trial = 0; trial < MAX_TRIALS && tl_reader_left(&patches) > 0; trial++)
        try_other_metadata(&file, &patches, fresh, choice);
    try_damage(&file, &first, expected, choice);
    munmap(file.data, file.size);
}
