#include "formats/resaved.h"

#include "base/spool.h"
#include "formats/recognise.h"

#define WRITTEN_AFTER_US (30 * 1000)
/* A file that never rests is tried this often all the same. */
#define TRIED_EVERY_US (150 * 1000)
#define ABANDONED_AFTER_US (2 * G_USEC_PER_SEC)
/* Less than this may be the start of any format. */
#define LEAST_FOREIGN_BYTES 64

typedef enum {
    VERSION_NEW,
    VERSION_FAULTY, /* perhaps only half written */
    VERSION_DONE,
} VersionState;

struct TlResaved {
    TlMappedFile *version;
    int64_t seen_at;
    int64_t untried_since; /* when the first version came that was not tried, or 0 */
    VersionState state;
    bool has_trace;
};

TlResaved *tl_resaved_new(void)
{
    return g_new0(TlResaved, 1);
}

void tl_resaved_free(TlResaved *resaved)
{
    g_clear_pointer(&resaved->version, tl_mapped_file_unref);
    g_free(resaved);
}

static TlMappedFile *copy_of(const TlMappedFile *file, GError **error)
{
    TlBytes bytes = tl_mapped_file_bytes(file);
    g_autoptr(TlSpool) spool = tl_spool_new(tl_mapped_file_name(file), error);
    return spool && tl_spool_append(spool, bytes.data, bytes.size, error) ? tl_spool_map(spool, error) : NULL;
}

TlTrace *tl_resaved_poll(TlResaved *resaved, const TlInput *input, bool is_last, TlProgress *progress,
                         GError **error)
{
    int64_t now = g_get_monotonic_time();
    if (input->file != resaved->version) {
        g_clear_pointer(&resaved->version, tl_mapped_file_unref);
        *resaved = (TlResaved){tl_mapped_file_ref(input->file), now,
                               resaved->untried_since ? resaved->untried_since : now, VERSION_NEW,
                               resaved->has_trace};
    }
    int64_t age = is_last ? INT64_MAX : now - resaved->seen_at;
    bool is_due = resaved->state == VERSION_NEW
                      ? age >= WRITTEN_AFTER_US || now - resaved->untried_since >= TRIED_EVERY_US
                      : resaved->state == VERSION_FAULTY && age >= ABANDONED_AFTER_US;
    if (!is_due)
        return NULL;

    g_autoptr(GError) failure = NULL;
    g_autoptr(TlMappedFile) copy = copy_of(input->file, &failure);
    if (tl_mapped_file_change(input->file) >= TL_FILE_OVERWRITTEN)
        return NULL;
    resaved->untried_since = 0;
    g_autoptr(TlTrace) trace =
        copy ? tl_trace_open_mapped(input->path, copy, input->options, progress, &failure) : NULL;
    if (copy && (!trace || tl_trace_is_damaged(trace)) && age < ABANDONED_AFTER_US) {
        resaved->state = VERSION_FAULTY;
        return NULL;
    }
    resaved->state = VERSION_DONE;
    resaved->has_trace |= trace != NULL;
    if (!copy || (!resaved->has_trace && tl_mapped_file_bytes(copy).size >= LEAST_FOREIGN_BYTES))
        g_propagate_error(error, g_steal_pointer(&failure));
    return g_steal_pointer(&trace);
}
