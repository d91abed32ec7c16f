#include "model/cache/sidecar.h"

#include "base/cache-folder.h"
#include "model/cache/file.h"
#include "model/trace-private.h"

#include <sys/stat.h>

typedef struct {
    TlSidecar public;
    TlCacheFile *file;
} Sidecar;

static const char *const kind_names[TL_N_SIDECAR_KINDS] = {
    [TL_SIDECAR_SPANS] = "spans",
    [TL_SIDECAR_OWN_SPANS] = "spans by rules",
    [TL_SIDECAR_SCHEDULING] = "scheduling",
    [TL_SIDECAR_LOAD] = "load",
};

/* The name of an index comes from an absolute path, so the two never meet. */
char *tl_sidecar_path_for(const char *trace_path, TlSidecarKind kind)
{
    g_autofree char *name = g_strconcat(kind_names[kind], " of ", trace_path, NULL);
    return tl_cache_path_for(name);
}

const char *tl_sidecar_describe(const char *trace_path, const char *path)
{
    for (TlSidecarKind kind = 0; kind < TL_N_SIDECAR_KINDS; kind++) {
        g_autofree char *own_path = tl_sidecar_path_for(trace_path, kind);
        if (g_str_equal(own_path, path))
            return kind_names[kind];
    }
    return NULL;
}

static uint64_t room_beside_index(const char *trace_path, uint64_t limit)
{
    g_autofree char *path = tl_cache_path_for(trace_path);
    struct stat index;
    return stat(path, &index) == 0 ? limit - MIN(limit, (uint64_t)index.st_size) : 0;
}

static bool write_file(TlCacheDraft *draft, TlCacheTrailer *trailer, const TlSidecarWriter *writer,
                       TlPack *pack)
{
    size_t size = tl_cache_layout(trailer).sums;
    uint8_t *blocks = tl_cache_draft_alloc(draft, 0, size);
    if (!blocks)
        return false;
    pack->descriptor = tl_cache_draft_descriptor(draft);
    bool written = writer->fill(blocks, writer->data) && tl_cache_write_sums(pack, (TlBytes){blocks, size});
    tl_pages_free(blocks, size);
    if (written)
        writer->save_metadata(pack, writer->data);
    return written && tl_cache_write_trailer(pack, trailer);
}

bool tl_sidecar_write(const TlTrace *trace, TlSidecarKind kind, uint64_t size, const TlSidecarWriter *writer)
{
    if (trace->cache_use == TL_CACHE_NONE)
        return false;
    const TlTracePrivate *inside = tl_trace_private(trace);
    TlCacheTrailer trailer = {.key = inside->cache_key, .sidecar_size = size, .n_events = trace->n_events};
    g_strlcpy(trailer.trace_path, inside->cache_trace_path, sizeof trailer.trace_path);
    TlCacheSettings settings;
    tl_cache_read_settings(&settings, NULL);
    uint64_t room = room_beside_index(trailer.trace_path, settings.limit);
    if (tl_cache_layout(&trailer).metadata > room)
        return false;

    g_autofree char *path = tl_sidecar_path_for(inside->cache_trace_path, kind);
    g_autofree TlPack *pack = g_new0(TlPack, 1);
    TlCacheDraft *draft = tl_cache_draft_new();
    bool written = write_file(draft, &trailer, writer, pack) && pack->offset <= room &&
                   tl_trace_check(trace, NULL) && tl_cache_draft_publish(draft, path);
    if (written)
        tl_cache_trim(settings.limit, NULL);
    tl_cache_draft_free(draft);
    return written;
}

TlSidecar *tl_sidecar_open(const TlTrace *trace, TlSidecarKind kind,
                           bool (*refill)(uint8_t *bytes, void *data), void *data)
{
    if (trace->cache_use == TL_CACHE_NONE)
        return NULL;
    const TlTracePrivate *inside = tl_trace_private(trace);
    g_autofree char *path = tl_sidecar_path_for(inside->cache_trace_path, kind);
    TlCacheFile *file = tl_cache_file_open(path, inside->cache_key);
    if (!file)
        return NULL;
    Sidecar *sidecar = g_new(Sidecar, 1);
    *sidecar = (Sidecar){
        {.bytes = tl_bytes_clip(file->bytes, 0, file->trailer.sidecar_size), .metadata = file->metadata},
        file};
    tl_cache_file_guard(file, &sidecar->public.blocks, refill, data);
    return &sidecar->public;
}

void tl_sidecar_free(TlSidecar *sidecar)
{
    Sidecar *inside = (Sidecar *)sidecar;
    tl_checked_blocks_clear(&sidecar->blocks);
    tl_cache_file_free(inside->file);
    g_free(inside);
}
