#include "analysis/stats/sorted-runs.h"

#include "base/bisect.h"

#include <string.h>

/* Longer runs are not merged, so that no update has to copy much. */
#define FULL_RUN (1 << 20)

GPtrArray *tl_sorted_runs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

void tl_sorted_runs_join(GPtrArray *runs, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(runs, g_array_ref(more->pdata[i]));
}

/* A radix sort, byte by byte. */
static void sort_run(GArray *run)
{
    g_autofree uint64_t *spare = g_new(uint64_t, run->len);
    uint64_t *from = (uint64_t *)run->data;
    uint64_t *to = spare;
    uint64_t differing = 0;
    for (guint i = 0; i < run->len; i++)
        differing |= from[i] ^ from[0];
    for (unsigned shift = 0; shift < 64 && differing >> shift; shift += 8) {
        guint starts[UINT8_MAX + 2] = {0};
        for (guint i = 0; i < run->len; i++)
            starts[(from[i] >> shift & UINT8_MAX) + 1]++;
        for (size_t digit = 1; digit <= UINT8_MAX; digit++)
            starts[digit] += starts[digit - 1];
        for (guint i = 0; i < run->len; i++)
            to[starts[from[i] >> shift & UINT8_MAX]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from == spare)
        memcpy(run->data, spare, run->len * sizeof *spare);
}

void tl_sorted_runs_add(GPtrArray *runs, const int64_t *values, size_t count)
{
    for (size_t done = 0; done < count; done += FULL_RUN) {
        GArray *run = g_array_new(FALSE, FALSE, sizeof(int64_t));
        g_array_append_vals(run, values + done, (guint)MIN(count - done, FULL_RUN));
        /* Each run stays more than twice as long as the next, so there are few. */
        while (runs->len > 0) {
            const GArray *last = runs->pdata[runs->len - 1];
            if (last->len >= FULL_RUN || last->len > 2 * run->len)
                break;
            g_array_append_vals(run, last->data, last->len);
            g_ptr_array_remove_index(runs, runs->len - 1);
        }
        sort_run(run);
        g_ptr_array_add(runs, run);
    }
}

static guint count_up_to(const GArray *run, int64_t value)
{
    return TL_BISECT(i, 0, run->len, g_array_index(run, int64_t, i) <= value);
}

int64_t tl_sorted_runs_select(const GPtrArray *runs, uint64_t rank, int64_t least, int64_t most)
{
    while (least < most) {
        int64_t middle = least + (most - least) / 2;
        uint64_t count = 0;
        for (guint i = 0; i < runs->len; i++)
            count += count_up_to(runs->pdata[i], middle);
        if (count >= rank)
            most = middle;
        else
            least = middle + 1;
    }
    return least;
}
