#include "analysis/loss-lookup.h"

#include "base/bisect.h"
#include "base/units.h"

typedef struct {
    int64_t cpu;
    int64_t trusted_until;
    int64_t latest_end; /* of this loss and those of its CPU before it */
} Stretch;

struct TlLossLookup {
    Stretch *by_cpu;
    Stretch *all; /* as if they had one CPU */
    size_t count;
};

static int compare_stretches(const void *left_data, const void *right_data)
{
    const Stretch *left = left_data;
    const Stretch *right = right_data;
    if (left->cpu != right->cpu)
        return left->cpu < right->cpu ? -1 : 1;
    if (left->trusted_until != right->trusted_until)
        return left->trusted_until < right->trusted_until ? -1 : 1;
    return (left->latest_end > right->latest_end) - (left->latest_end < right->latest_end);
}

/* A loss of no length comes before the events of its time. */
static Stretch stretch_of(int64_t cpu, int64_t begin, int64_t end)
{
    return (Stretch){cpu, MIN(begin, tl_time_subtract(end, 1)), end};
}

static Stretch *sort_losses(const TlTrace *trace, bool by_cpu, size_t *count)
{
    Stretch *stretches = g_new(Stretch, trace->n_losses + trace->n_blind_spots + 1);
    *count = 0;
    for (size_t i = 0; i < trace->n_losses; i++) {
        const TlLoss *loss = &trace->losses[i];
        if (!loss->is_narrowed)
            stretches[(*count)++] = stretch_of(by_cpu ? loss->cpu : TL_UNKNOWN, loss->begin, loss->end);
    }
    for (size_t i = 0; i < trace->n_blind_spots; i++) {
        const TlBlindSpot *spot = &trace->blind_spots[i];
        stretches[(*count)++] = stretch_of(by_cpu ? spot->cpu : TL_UNKNOWN, spot->begin, spot->end);
    }
    qsort(stretches, *count, sizeof *stretches, compare_stretches);
    for (size_t i = 1; i < *count; i++) {
        if (stretches[i].cpu == stretches[i - 1].cpu)
            stretches[i].latest_end = MAX(stretches[i].latest_end, stretches[i - 1].latest_end);
    }
    return stretches;
}

TlLossLookup *tl_loss_lookup_new(const TlTrace *trace)
{
    TlLossLookup *lookup = g_new(TlLossLookup, 1);
    lookup->by_cpu = sort_losses(trace, true, &lookup->count);
    lookup->all = sort_losses(trace, false, &lookup->count);
    return lookup;
}

void tl_loss_lookup_free(TlLossLookup *lookup)
{
    g_free(lookup->by_cpu);
    g_free(lookup->all);
    g_free(lookup);
}

static int64_t search(const Stretch *stretches, size_t count, int64_t cpu, int64_t since)
{
    const size_t low = TL_BISECT(
        i, 0, count, stretches[i].cpu < cpu || (stretches[i].cpu == cpu && stretches[i].latest_end <= since));
    return low < count && stretches[low].cpu == cpu ? stretches[low].trusted_until : INT64_MAX;
}

int64_t tl_loss_lookup_trusted_until(const TlLossLookup *lookup, int64_t cpu, int64_t since)
{
    if (lookup->count == 0)
        return INT64_MAX;
    if (cpu == TL_UNKNOWN)
        return search(lookup->all, lookup->count, TL_UNKNOWN, since);
    int64_t on_this = search(lookup->by_cpu, lookup->count, cpu, since);
    int64_t on_any = search(lookup->by_cpu, lookup->count, TL_UNKNOWN, since);
    return MIN(on_this, on_any);
}

int64_t tl_loss_lookup_same_until(const TlLossLookup *lookup, const TlLossLookup *other)
{
    int64_t time = INT64_MAX;
    for (size_t i = 0, j = 0; i < lookup->count || j < other->count;) {
        int order = i == lookup->count  ? 1
                    : j == other->count ? -1
                                        : compare_stretches(&lookup->by_cpu[i], &other->by_cpu[j]);
        if (order != 0)
            time = MIN(time, (order < 0 ? lookup->by_cpu[i] : other->by_cpu[j]).trusted_until);
        i += order <= 0;
        j += order >= 0;
    }
    return time;
}
