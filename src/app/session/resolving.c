/* Decodes events whose labels were provisional, on a worker, since that may wait for symbols. */
#include "app/session/session-private.h"

typedef struct {
    GPtrArray *traces;
    GArray *events;
    TlDecodeParts parts;
} Resolving;

static void *run_resolve(void *input, TlProgress *progress, GError **error G_GNUC_UNUSED)
{
    const Resolving *resolving = input;
    for (guint trace_id = 0; trace_id < resolving->traces->len; trace_id++) {
        g_autoptr(TlDecoder) decoder = tl_decoder_new(resolving->traces->pdata[trace_id]);
        for (guint i = 0; i < resolving->events->len && !tl_progress_is_cancelled(progress); i++) {
            TlEventRef event = g_array_index(resolving->events, TlEventRef, i);
            if (event.trace_id == trace_id)
                tl_decoder_decode(decoder, event.entry, resolving->parts | TL_DECODE_INLINED);
        }
    }
    return input;
}

void tl_session_symbols_resolved(TlSession *session)
{
    tl_session_announce(session, TL_CHANGE_SYMBOLS);
}

static void finish_resolve(void *session, void *result G_GNUC_UNUSED, const GError *error G_GNUC_UNUSED)
{
    tl_session_symbols_resolved(session);
}

static void free_resolving(void *input)
{
    Resolving *resolving = input;
    g_ptr_array_unref(resolving->traces);
    g_array_unref(resolving->events);
    g_free(resolving);
}

void tl_session_resolve(TlSession *session, const GArray *events, TlDecodeParts parts)
{
    static const TlTaskClass task_class = {run_resolve, finish_resolve, free_resolving, NULL};
    if (events->len == 0 || session->resolving)
        return;
    /* Asking for the same events again would repaint for ever if they stayed provisional. */
    uint64_t signature = parts;
    for (guint i = 0; i < events->len; i++)
        signature = signature * 31 + g_array_index(events, TlEventRef, i).entry.locator + 1;
    if (signature == session->last_resolved)
        return;
    session->last_resolved = signature;
    Resolving *resolving = g_new(Resolving, 1);
    *resolving = (Resolving){g_ptr_array_ref(session->traces), g_array_copy((GArray *)events), parts};
    tl_task_start(&session->resolving, &task_class, resolving, session);
}
