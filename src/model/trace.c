#include "model/trace-private.h"

TlTracePrivate *tl_trace_new(const char *path)
{
    TlTracePrivate *trace = g_atomic_rc_box_new0(TlTracePrivate);
    trace->report = tl_report_new();
    trace->threads = tl_threads_new();
    /* With room, so that an empty list is no NULL for loops to add to. */
    trace->types = g_array_sized_new(FALSE, FALSE, sizeof(TlEventType), 1);
    trace->losses = g_array_sized_new(FALSE, FALSE, sizeof(TlLoss), 1);
    trace->blind_spots = g_array_sized_new(FALSE, FALSE, sizeof(TlBlindSpot), 1);
    trace->retimings = g_array_sized_new(FALSE, FALSE, sizeof(TlRetiming), 1);
    trace->files = g_ptr_array_new_with_free_func((GDestroyNotify)tl_mapped_file_unref);
    trace->public.share = 1;
    trace->public.path = tl_arena_strdup(&trace->texts, path);
    g_autofree char *name = g_path_get_basename(path);
    trace->public.title = tl_arena_strdup(&trace->texts, name);
    trace->public.threads = trace->threads;
    trace->public.timed = trace->public.written.timed = true;
    trace->n_locators = TL_FIRST_LOSS_LOCATOR;
    return trace;
}

TlTrace *tl_trace_ref(TlTrace *trace)
{
    return g_atomic_rc_box_acquire(trace);
}

static void clear_trace(void *data)
{
    TlTracePrivate *trace = data;
    g_clear_pointer(&trace->public.grouping, tl_grouping_unref);
    if (trace->source_class)
        trace->source_class->free(trace->source);
    tl_report_free(trace->report);
    tl_threads_free(trace->threads);
    g_array_unref(trace->types);
    g_array_unref(trace->losses);
    g_array_unref(trace->blind_spots);
    g_array_unref(trace->retimings);
    g_ptr_array_unref(trace->files);
    tl_arena_clear(&trace->texts);
    if (trace->era)
        trace->leave_era(trace->era);
}

void tl_trace_unref(TlTrace *trace)
{
    g_atomic_rc_box_release_full(trace, clear_trace);
}

bool tl_trace_is_damaged(const TlTrace *trace)
{
    return tl_report_has_damage(tl_trace_private(trace)->report);
}

TlFileChange tl_trace_change(const TlTrace *trace, const char **name)
{
    const GPtrArray *files = tl_trace_private(trace)->files;
    TlFileChange gravest = TL_FILE_UNCHANGED;
    for (guint i = 0; i < files->len; i++) {
        TlFileChange change = tl_mapped_file_change(files->pdata[i]);
        if (change > gravest) {
            gravest = change;
            *name = tl_mapped_file_name(files->pdata[i]);
        }
    }
    return gravest;
}

bool tl_trace_check(const TlTrace *trace, GError **error)
{
    /* Its files are meant to change. Whoever follows them sees if one is written anew. */
    if (trace->is_growing)
        return true;
    const GPtrArray *files = tl_trace_private(trace)->files;
    for (guint i = 0; i < files->len; i++) {
        if (!tl_mapped_file_check(files->pdata[i], error))
            return false;
    }
    return true;
}

TlReport *tl_trace_report(const TlTrace *trace)
{
    const TlTracePrivate *inside = tl_trace_private(trace);
    TlReport *report = tl_report_new();
    tl_report_add_all(report, inside->report);
    if (inside->source_class->report_late)
        inside->source_class->report_late(inside->source, report);
    tl_report_finish(report);
    return report;
}

bool tl_trace_lacks_symbols(const TlTrace *trace)
{
    const TlTracePrivate *inside = tl_trace_private(trace);
    return inside->source_class->lacks_symbols && inside->source_class->lacks_symbols(inside->source);
}

bool tl_trace_fetch_symbols(TlTrace *trace, TlProgress *progress, GError **error)
{
    const TlTracePrivate *inside = tl_trace_private(trace);
    return !inside->source_class->fetch_symbols ||
           inside->source_class->fetch_symbols(inside->source, progress, error);
}
