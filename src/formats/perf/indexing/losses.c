#include "formats/perf/indexing/losses.h"

typedef struct {
    TlLoss loss; /* `begin` is 0 if an earlier chunk has to tell */
    uint64_t chunk;
    size_t slot;
} Pending;

typedef struct {
    uint64_t chunk;
    size_t slot;
    int64_t time;
} LastTime;

struct TlPerfLosses {
    GMutex lock;
    GArray *pending;
    GArray *last_times;
    int64_t reported_times[TL_PERF_BUFFER_SLOTS]; /* the last of those that were taken from `last_times` */
    uint64_t n_lost;
    uint64_t closing_total;
    int64_t end;
};

TlPerfLosses *tl_perf_losses_new(void)
{
    TlPerfLosses *losses = g_new0(TlPerfLosses, 1);
    g_mutex_init(&losses->lock);
    losses->pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    losses->last_times = g_array_new(FALSE, FALSE, sizeof(LastTime));
    return losses;
}

void tl_perf_losses_free(TlPerfLosses *losses)
{
    g_mutex_clear(&losses->lock);
    g_array_unref(losses->pending);
    g_array_unref(losses->last_times);
    g_free(losses);
}

void tl_perf_losses_add(TlPerfLosses *losses, const TlPerfSideBand *record, int64_t time,
                        const TlPerfLastTimes *so_far)
{
    TlReader body = record->body;
    bool of_samples = record->type == TL_PERF_RECORD_LOST_SAMPLES;
    if (!of_samples)
        tl_reader_u64(&body);
    uint64_t count = tl_reader_u64(&body);
    if (count == 0 || (of_samples && record->misc & TL_PERF_MISC_LOST_BY_FILTER))
        return;

    size_t slot = tl_perf_buffer_slot(&record->origin);
    Pending pending = {
        .loss = {.time = time,
                 .begin = so_far->times[slot],
                 .end = time,
                 .cpu = record->origin.cpu,
                 .events = count},
        .chunk = so_far->locator,
        .slot = slot,
    };
    g_mutex_lock(&losses->lock);
    if (of_samples && record->origin.time <= 0) {
        losses->closing_total += count;
    } else {
        losses->n_lost += count;
        g_array_append_val(losses->pending, pending);
    }
    g_mutex_unlock(&losses->lock);
}

void tl_perf_losses_end_chunk(TlPerfLosses *losses, const TlPerfLastTimes *last_times)
{
    g_mutex_lock(&losses->lock);
    for (size_t slot = 0; slot < TL_PERF_BUFFER_SLOTS; slot++) {
        LastTime last = {last_times->locator, slot, last_times->times[slot]};
        if (last.time != 0)
            g_array_append_val(losses->last_times, last);
        losses->end = MAX(losses->end, last.time);
    }
    g_mutex_unlock(&losses->lock);
}

static int compare_pending(const void *left, const void *right)
{
    const Pending *a = left;
    const Pending *b = right;
    return (a->chunk > b->chunk) - (a->chunk < b->chunk);
}

static int compare_last_times(const void *left, const void *right)
{
    const LastTime *a = left;
    const LastTime *b = right;
    return (a->chunk > b->chunk) - (a->chunk < b->chunk);
}

void tl_perf_losses_report(TlPerfLosses *losses, TlLoad *load, bool is_last)
{
    g_array_sort(losses->pending, compare_pending);
    g_array_sort(losses->last_times, compare_last_times);
    int64_t *before_chunk = losses->reported_times;
    guint next = 0;
    for (guint i = 0; i < losses->pending->len; i++) {
        Pending *pending = &g_array_index(losses->pending, Pending, i);
        for (; next < losses->last_times->len; next++) {
            const LastTime *last = &g_array_index(losses->last_times, LastTime, next);
            if (last->chunk >= pending->chunk)
                break;
            before_chunk[last->slot] = last->time;
        }
        TlLoss *loss = &pending->loss;
        if (loss->begin == 0)
            loss->begin = before_chunk[pending->slot];
        if (loss->begin == 0 || loss->begin > loss->end)
            loss->begin = loss->end;
        tl_load_add_loss(load, loss);
    }
    for (; next < losses->last_times->len; next++) {
        const LastTime *last = &g_array_index(losses->last_times, LastTime, next);
        before_chunk[last->slot] = last->time;
    }
    g_array_set_size(losses->pending, 0);
    g_array_set_size(losses->last_times, 0);

    /* perf closes a file with totals. They say something new only if a buffer was still full at the end. */
    if (is_last && losses->closing_total > losses->n_lost) {
        tl_load_add_loss(load, &(TlLoss){.time = losses->end,
                                         .begin = losses->end,
                                         .end = losses->end,
                                         .cpu = TL_UNKNOWN,
                                         .events = losses->closing_total - losses->n_lost});
    }
}
