#include "formats/perf/inflater.h"

#include "base/error.h"
#include "base/spool.h"

#include <zstd.h>
#include <zstd_errors.h>

#define BUFFER_SIZE (1 << 20)

/* Stack dumps, which compress best, shrink a few hundred times. */
#define MAX_RATIO 4096

struct TlPerfInflater {
    ZSTD_DStream *stream;
    ZSTD_outBuffer output;
    TlSpool *spool;
    uint64_t room;
    bool broken;
};

TlPerfInflater *tl_perf_inflater_new(const TlMappedFile *file, GError **error)
{
    g_autofree char *name = g_strdup_printf("%s (decompressed)", tl_mapped_file_name(file));
    g_autoptr(TlPerfInflater) inflater = g_new0(TlPerfInflater, 1);
    inflater->output = (ZSTD_outBuffer){g_malloc(BUFFER_SIZE), BUFFER_SIZE, 0};
    inflater->room = (uint64_t)tl_mapped_file_bytes(file).size * MAX_RATIO;
    inflater->stream = ZSTD_createDStream();
    if (!inflater->stream) {
        tl_error_set_out_of_memory(error);
        return NULL;
    }
    inflater->spool = tl_spool_new(name, error);
    return inflater->spool ? g_steal_pointer(&inflater) : NULL;
}

void tl_perf_inflater_free(TlPerfInflater *inflater)
{
    ZSTD_freeDStream(inflater->stream);
    g_clear_pointer(&inflater->spool, tl_spool_free);
    g_free(inflater->output.dst);
    g_free(inflater);
}

static bool flush(TlPerfInflater *inflater, GError **error)
{
    size_t size = inflater->output.pos;
    inflater->output.pos = 0;
    inflater->room -= MIN(size, inflater->room);
    return tl_spool_append(inflater->spool, inflater->output.dst, size, error);
}

bool tl_perf_inflater_add(TlPerfInflater *inflater, TlBytes compressed, GError **error)
{
    ZSTD_inBuffer input = {compressed.data, compressed.size, 0};
    while (!inflater->broken) {
        size_t result = ZSTD_decompressStream(inflater->stream, &inflater->output, &input);
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) {
            tl_error_set_out_of_memory(error);
            return false;
        }
        if (ZSTD_isError(result) || inflater->room == 0) {
            inflater->broken = true;
            g_set_error(
                error, TL_ERROR, TL_ERROR_MALFORMED,
                "Expected zstd data, but found an error (%s); the compressed records from here on are lost.",
                ZSTD_isError(result) ? ZSTD_getErrorName(result) : "it expands beyond any recording");
            return false;
        }
        if (inflater->output.pos < inflater->output.size && input.pos == input.size)
            break;
        if (inflater->output.pos == inflater->output.size && !flush(inflater, error))
            return false;
    }
    return true;
}

TlMappedFile *tl_perf_inflater_finish(TlPerfInflater *inflater, GError **error)
{
    return flush(inflater, error) ? tl_spool_map(inflater->spool, error) : NULL;
}
