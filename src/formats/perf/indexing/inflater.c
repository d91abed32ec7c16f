#include "formats/perf/indexing/inflater.h"

#include "base/error.h"
#include "base/inflate.h"
#include "base/spool.h"

/* Stack dumps, which compress best, shrink a few hundred times. */
#define MAX_RATIO 4096

/* The time between two discards. Each keeps the next alive, and the last one owns the spool. */
typedef struct Era {
    TlSpool *spool;
    uint64_t last_needed_end;
    struct Era *next;
} Era;

struct TlPerfInflater {
    TlInflater *stream;
    Era *era;
    uint64_t file_size, read, written;
    GError *spool_error;
    bool broken;
};

static void release_era(void *era);

static void clear_era(void *data)
{
    Era *era = data;
    if (era->next) {
        tl_spool_discard(era->spool, 0, era->last_needed_end);
        release_era(era->next);
    } else {
        tl_spool_free(era->spool);
    }
}

static void release_era(void *era)
{
    g_atomic_rc_box_release_full(era, clear_era);
}

static Era *new_era(TlSpool *spool)
{
    Era *era = g_atomic_rc_box_new0(Era);
    era->spool = spool;
    return era;
}

/* The limit moves, since the file may grow. */
static bool receive(TlBytes piece, G_GNUC_UNUSED size_t read, void *data)
{
    TlPerfInflater *inflater = data;
    if ((inflater->written + piece.size) / MAX_RATIO > MAX(inflater->file_size, inflater->read))
        return false;
    inflater->written += piece.size;
    return tl_spool_append(inflater->era->spool, piece.data, piece.size, &inflater->spool_error);
}

TlPerfInflater *tl_perf_inflater_new(const TlMappedFile *file, GError **error)
{
    g_autofree char *name = g_strdup_printf("%s (decompressed)", tl_mapped_file_name(file));
    TlSpool *spool = tl_spool_new(name, error);
    if (!spool)
        return NULL;
    TlPerfInflater *inflater = g_new0(TlPerfInflater, 1);
    inflater->era = new_era(spool);
    inflater->file_size = tl_mapped_file_bytes(file).size;
    inflater->stream = tl_inflater_new(TL_CODEC_ZSTD, UINT64_MAX / 2, receive, inflater);
    return inflater;
}

void tl_perf_inflater_free(TlPerfInflater *inflater)
{
    tl_inflater_free(inflater->stream);
    release_era(inflater->era);
    g_free(inflater);
}

bool tl_perf_inflater_add(TlPerfInflater *inflater, TlBytes compressed, GError **error)
{
    if (inflater->broken)
        return true;
    inflater->read += compressed.size;
    TlInflateEnd end = tl_inflater_add(inflater->stream, compressed);
    if (end == TL_INFLATE_WHOLE || end == TL_INFLATE_CUT) /* perf never ends its stream */
        return true;
    inflater->broken = true;
    if (inflater->spool_error) {
        g_propagate_error(error, g_steal_pointer(&inflater->spool_error));
        return false;
    }
    g_autofree char *problem =
        end == TL_INFLATE_STOPPED
            ? g_strdup("Expected records, found data that expands beyond any recording.")
            : tl_inflate_problem(TL_CODEC_ZSTD, end);
    g_set_error(error, TL_ERROR, TL_ERROR_MALFORMED, "%s The compressed records from here on are lost.",
                problem);
    return false;
}

bool tl_perf_inflater_measure(TlPerfInflater *inflater, uint64_t *size, GError **error)
{
    tl_inflater_flush(inflater->stream);
    *size = inflater->written;
    if (!inflater->spool_error)
        return true;
    g_propagate_error(error, g_steal_pointer(&inflater->spool_error));
    return false;
}

TlMappedFile *tl_perf_inflater_map(TlPerfInflater *inflater, GError **error)
{
    uint64_t size;
    return tl_perf_inflater_measure(inflater, &size, error) ? tl_spool_map(inflater->era->spool, error)
                                                            : NULL;
}

TlPerfHold tl_perf_inflater_hold(TlPerfInflater *inflater)
{
    return (TlPerfHold){g_atomic_rc_box_acquire(inflater->era), release_era};
}

void tl_perf_inflater_discard(TlPerfInflater *inflater, uint64_t end)
{
    Era *era = inflater->era;
    inflater->era = new_era(era->spool);
    era->last_needed_end = end;
    era->next = g_atomic_rc_box_acquire(inflater->era);
    release_era(era);
}
