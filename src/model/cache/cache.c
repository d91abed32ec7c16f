#include "model/cache/cache.h"

#include "base/cache-folder.h"
#include "model/cache/metadata.h"
#include "model/cache/sidecar.h"
#include "model/cache/source-digest.h"

#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define BYTES_LIKE_A_RECORD 100

/* Two writes within one tick of the kernel's clock may leave a file with the same times. */
#define CLOCK_TICK_US 10000

struct TlTraceCache {
    TlReloader reloader;
    const TlInput *input;
    TlCacheSettings settings;
    _Atomic uint64_t key_low, key_high; /* sums of digests, so that their order does not matter */
    int64_t last_change;                /* of any file, in microseconds since 1970 */
    char *trace_path;
    char *path;
    char *name_prefix;
    TlReportMark mark;
    TlCacheFile *file;   /* after a hit */
    TlCacheDraft *draft; /* after a miss */
    TlSlots *slots;      /* that may write to it */
};

TlTraceCache *tl_trace_cache_new(const TlInput *input, TlReloader reloader)
{
    TlTraceCache *cache = g_new0(TlTraceCache, 1);
    cache->reloader = reloader;
    cache->input = input;
    tl_cache_read_settings(&cache->settings, NULL);
    return cache;
}

void tl_trace_cache_free(TlTraceCache *cache)
{
    if (cache->slots) {
        cache->slots->draft = NULL;
        tl_slots_unref(cache->slots);
    }
    g_clear_pointer(&cache->draft, tl_cache_draft_free);
    g_clear_pointer(&cache->file, tl_cache_file_free);
    g_free(cache->trace_path);
    g_free(cache->path);
    g_free(cache->name_prefix);
    g_free(cache);
}

uint64_t tl_cache_entries_in_memory(const TlTraceCache *cache)
{
    const TlLoadOptions *options = cache->input->options;
    return options && options->no_cache ? UINT64_MAX : cache->settings.threshold;
}

static bool may_use_cache(const TlInput *input)
{
    const TlLoadOptions *options = input->options;
    return options && !options->no_cache && !(options->preview_share > 0) && !g_str_equal(input->path, "-") &&
           (input->stored || !input->file);
}

void tl_cache_depend_on(TlTraceCache *cache, uint64_t name, TlBytes content)
{
    XXH128_hash_t digest = XXH3_128bits_withSeed(content.data, content.size, name);
    cache->key_low += digest.low64;
    cache->key_high += digest.high64;
}

static void depend_on_text(TlTraceCache *cache, uint64_t name, const char *text)
{
    tl_cache_depend_on(cache, name, (TlBytes){(const uint8_t *)text, strlen(text)});
}

/* The time of the last change cannot be set back, as that of the last write can. */
static bool depend_on_file(TlTraceCache *cache, const TlMappedFile *file)
{
    const struct stat *status = tl_mapped_file_status(file);
    if (!status)
        return false;
    g_autofree char *path = g_canonicalize_filename(tl_mapped_file_name(file), NULL);
    const int64_t identity[] = {(int64_t)status->st_dev, (int64_t)status->st_ino, status->st_size,
                                status->st_mtim.tv_sec,  status->st_mtim.tv_nsec, status->st_ctim.tv_sec,
                                status->st_ctim.tv_nsec};
    tl_cache_depend_on(cache, XXH3_64bits(path, strlen(path)),
                       (TlBytes){(const uint8_t *)identity, sizeof identity});
    int64_t changed =
        MIN(status->st_ctim.tv_sec, G_MAXUINT32) * G_USEC_PER_SEC + status->st_ctim.tv_nsec / 1000;
    cache->last_change = MAX(cache->last_change, changed);
    return true;
}

static bool make_key(TlTraceCache *cache, TlTracePrivate *trace)
{
    for (guint i = 0; i < trace->files->len; i++) {
        if (!depend_on_file(cache, trace->files->pdata[i]))
            return false;
    }
    g_autofree char *rest =
        g_strdup_printf("%s, %zu, %d, %s, %a", tl_source_digest, sizeof(void *), G_BYTE_ORDER,
                        trace->public.format_name, cache->input->options->ticks_per_us);
    depend_on_text(cache, 0, rest);
    trace->cache_key = (TlCacheKey){cache->key_low, cache->key_high};
    return true;
}

/* What the names of the trace's files begin with, which differs with how the user spells its path. */
static char *name_prefix(const TlInput *input)
{
    size_t length = strlen(input->path);
    while (length > 0 && (input->path[length - 1] == '/') == !input->file)
        length--;
    return g_strndup(input->path, length);
}

/* After this, any write to a file shows in its times. */
static void wait_for_tick(const TlTraceCache *cache)
{
    int64_t age = g_get_real_time() - cache->last_change;
    if (age >= 0 && age < CLOCK_TICK_US)
        g_usleep((gulong)(CLOCK_TICK_US - age));
}

bool tl_cache_read(TlTraceCache *cache, TlTracePrivate *trace, TlSlots *slots)
{
    cache->mark = tl_report_mark(trace->report);
    if (!may_use_cache(cache->input) || !make_key(cache, trace))
        return false;
    cache->trace_path = g_canonicalize_filename(cache->input->path, NULL);
    trace->cache_trace_path = tl_arena_strdup(&trace->texts, cache->trace_path);
    cache->path = tl_cache_path_for(cache->trace_path);
    cache->name_prefix = name_prefix(cache->input);
    if (!cache->input->options->index_anew)
        cache->file = tl_cache_file_open(cache->path, trace->cache_key);
    if (cache->file)
        return true;
    /* An event takes a byte or more, so a small trace need not wait. */
    uint64_t bytes = cache->input->file ? tl_mapped_file_bytes(cache->input->file).size : 0;
    for (guint i = 0; i < trace->files->len; i++)
        bytes += tl_mapped_file_bytes(trace->files->pdata[i]).size;
    if (bytes >= cache->settings.threshold)
        wait_for_tick(cache);
    cache->slots = tl_slots_ref(slots);
    cache->draft = slots->draft = tl_cache_draft_new();
    return false;
}

bool tl_cache_restore(TlTraceCache *cache, TlTracePrivate *trace)
{
    TlReader reader = tl_unpack_begin(cache->file->metadata);
    tl_report_restore(trace->report, cache->mark, cache->name_prefix, &reader);
    g_autoptr(GArray) tracks = tl_cache_restore_metadata(trace, &reader);
    if (!tracks)
        return false;
    g_autoptr(TlIndex) index = tl_cache_restore_index(g_steal_pointer(&cache->file), &reader, &trace->public,
                                                      tracks->len, cache->input, cache->reloader);
    if (!index)
        return false;
    trace->public.grouping = tl_grouping_new(tracks, index, trace->source_class->label_track, trace->source);
    trace->public.cache_use = TL_CACHE_REUSED;
    return true;
}

static bool write_file(TlTraceCache *cache, TlTracePrivate *trace, TlPack *pack)
{
    const TlIndex *index = trace->public.grouping->index;
    TlCacheTrailer trailer = {.key = trace->cache_key, .n_events = trace->public.n_events};
    g_strlcpy(trailer.trace_path, cache->trace_path, sizeof trailer.trace_path);
    if (!tl_cache_write_index(pack, &trailer, index))
        return false;
    tl_report_save(trace->report, cache->mark, cache->name_prefix, pack);
    tl_cache_save_metadata(trace, pack);
    tl_cache_save_index(index, pack);
    return tl_cache_write_trailer(pack, &trailer) && pack->offset <= cache->settings.limit;
}

void tl_cache_write(TlTraceCache *cache, TlTracePrivate *trace)
{
    const TlIndex *index = trace->public.grouping->index;
    const char *changed = NULL;
    uint64_t input_size = cache->input->file ? tl_mapped_file_bytes(cache->input->file).size : 0;
    /* Large records take long to read even where they are few. */
    if (!cache->draft ||
        MAX(tl_index_total(index), input_size / BYTES_LIKE_A_RECORD) < cache->settings.threshold ||
        tl_index_memory(index) > cache->settings.limit ||
        tl_trace_change(&trace->public, &changed) != TL_FILE_UNCHANGED)
        return;
    g_autofree TlPack *pack = g_new0(TlPack, 1);
    pack->descriptor = tl_cache_draft_descriptor(cache->draft);
    if (pack->descriptor < 0 || !write_file(cache, trace, pack) ||
        !tl_cache_draft_publish(cache->draft, cache->path))
        return;
    for (TlSidecarKind kind = 0; kind < TL_N_SIDECAR_KINDS; kind++) {
        g_autofree char *outdated = tl_sidecar_path_for(cache->trace_path, kind);
        unlink(outdated);
    }
    tl_cache_move_segments(pack->descriptor, cache->slots);
    trace->public.cache_use = TL_CACHE_STORED;
    tl_cache_trim(cache->settings.limit, NULL);
}
