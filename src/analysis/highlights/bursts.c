/* Stretches in which a track that is otherwise steady logs far more than usual. The track's life is cut into
 * bins, which the index counts without reading events. */
#include "analysis/highlights/finder.h"
#include "base/bisect.h"

#include <math.h>

#define LEAST_RECORDS 100
#define RECORDS_PER_BIN 8
#define LEAST_BINS 16
#define MOST_BINS 4096
#define LEAST_EXTRA 40 /* events */
#define LEAST_FACTOR 3
/* Bursts are a habit if this many are about as large. */
#define N_LARGEST 3
#define ALIKE 3
#define MOST_STEPS 4096  /* in looking for its edges */
#define MOST_WALKED 1024 /* records in a bin; for more, the summaries are searched */

/* Neighbouring bins that are crowded. */
typedef struct {
    size_t first, end;
    double extra;
} Run;

typedef struct {
    int64_t begin, end;
    uint64_t count, type_count;
    uint16_t type; /* the commonest */
    double factor; /* of its rate to that of the rest of the track */
} Burst;

typedef struct {
    bool is_searched, is_found;
    Burst burst;
} Memo;

static int64_t time_at(const TlTrackPart *part, uint64_t rank)
{
    return tl_index_get(part->index, part->track, rank).time;
}

static size_t count_bins_up_to(const uint64_t *ranks, size_t n_bins, uint64_t most)
{
    size_t count = 0;
    for (size_t bin = 0; bin < n_bins; bin++)
        count += ranks[bin + 1] - ranks[bin] <= most;
    return count;
}

/* The count that two thirds of the bins do not exceed. It is at most three times the mean, and halving that
 * range is far quicker than sorting. */
static uint64_t find_usual_count(const uint64_t *ranks, size_t n_bins)
{
    const uint64_t most = (ranks[n_bins] - ranks[0]) / (n_bins - n_bins * 2 / 3);
    return TL_BISECT(count, 0, most, count_bins_up_to(ranks, n_bins, count) <= n_bins * 2 / 3);
}

/* `rank` is that of the first record that is left of the cursor's leaf. */
typedef struct {
    TlCursor cursor;
    uint64_t rank;
} Walk;

/* The rank of a time that is no earlier than the one before. */
static uint64_t walk_to(Walk *walk, int64_t time)
{
    TlCursor *cursor = &walk->cursor;
    while (cursor->mask && cursor->leaf->first + (int64_t)cursor->leaf->span < time) {
        walk->rank += tl_mask_count(cursor->mask);
        cursor->mask = ++cursor->leaf < cursor->end ? tl_leaf_checked(cursor->slots, cursor->leaf)->mask : 0;
    }
    if (!cursor->mask)
        return walk->rank;
    const uint64_t *stamps = tl_slots_stamps(cursor->slots, tl_leaf_slot(cursor->leaf));
    for (; tl_stamp_time(stamps[__builtin_ctz(cursor->mask)], cursor->leaf->first) < time; walk->rank++)
        cursor->mask &= cursor->mask - 1;
    return walk->rank;
}

/* Sets the rank at which each bin begins, and one more. Returns the count of a well filled bin, or 0 if many
 * are empty. */
static double fill_bins(const TlTrackPart *part, int64_t begin, double width, size_t n_bins, uint64_t *ranks)
{
    ranks[0] = part->first;
    ranks[n_bins] = part->end;
    Walk walk = {tl_index_cursor(part->index, part->track, part->first), part->first};
    bool is_dense = (part->end - part->first) / n_bins > MOST_WALKED;
    for (size_t bin = 1; bin < n_bins; bin++) {
        int64_t time = tl_time_add(begin, (int64_t)(width * (double)bin));
        ranks[bin] = is_dense ? tl_index_rank(part->index, part->track, time) : walk_to(&walk, time);
        ranks[bin] = CLAMP(ranks[bin], ranks[bin - 1], part->end);
    }
    return count_bins_up_to(ranks, n_bins, 0) > n_bins / 4 ? 0 : (double)find_usual_count(ranks, n_bins);
}

static void find_runs(const uint64_t *ranks, size_t n_bins, double usual, Run largest[N_LARGEST])
{
    double crowded = 2 * usual + 3 * sqrt(usual);
    for (size_t bin = 0; bin < n_bins; bin++) {
        Run run = {.first = bin};
        for (; bin < n_bins && (double)(ranks[bin + 1] - ranks[bin]) > crowded; bin++)
            run.extra += (double)(ranks[bin + 1] - ranks[bin]) - usual;
        run.end = bin;
        for (Run *kept = largest; kept < largest + N_LARGEST; kept++) {
            if (run.extra > kept->extra) {
                Run smaller = *kept;
                *kept = run;
                run = smaller;
            }
        }
    }
}

/* Narrows the ranks from `*first` to `*last` down to the stretch that most exceeds a rate. */
static void find_edges(const TlTrackPart *part, double per_ns, uint64_t *first, uint64_t *last)
{
    uint64_t end = *last;
    uint64_t step = (end - *first) / MOST_STEPS + 1;
    uint64_t start = *first;
    double sum = 0;
    double best = 0;
    for (uint64_t rank = start; rank + step <= end; rank += step) {
        sum +=
            (double)step - per_ns * (double)tl_time_subtract(time_at(part, rank + step), time_at(part, rank));
        if (sum <= 0) {
            sum = 0;
            start = rank + step;
        } else if (sum > best) {
            best = sum;
            *first = start;
            *last = rank + step;
        }
    }
}

/* False if it is the tracer's own doing. */
static bool count_events(const TlFinder *finder, const TlTrackPart *part, Burst *burst)
{
    const TlMeaning *meanings = finder->traces[part->trace_id].meanings;
    g_autofree uint64_t *counts = g_new0(uint64_t, part->index->n_types);
    TlCursor cursor =
        tl_index_cursor(part->index, part->track, tl_index_rank(part->index, part->track, burst->begin));
    for (TlEntry entry; tl_cursor_next(&cursor, &entry) && entry.time <= burst->end;) {
        if (meanings[entry.type].is_state_dump)
            return false;
        if (!part->index->type_is_event[entry.type])
            continue;
        burst->count++;
        if (++counts[entry.type] > burst->type_count) {
            burst->type_count = counts[entry.type];
            burst->type = entry.type;
        }
    }
    return true;
}

static bool find_burst(const TlFinder *finder, const TlTrackPart *part, int64_t begin, double life,
                       Burst *burst)
{
    uint64_t total = part->end - part->first;
    size_t n_bins = CLAMP(total / RECORDS_PER_BIN, LEAST_BINS, MOST_BINS);
    g_autofree uint64_t *ranks = g_new(uint64_t, n_bins + 1);
    double usual = 0;
    while (n_bins >= LEAST_BINS &&
           (usual = fill_bins(part, begin, life / (double)n_bins, n_bins, ranks)) == 0)
        n_bins /= 3;
    if (usual == 0)
        return false;
    Run largest[N_LARGEST] = {0};
    find_runs(ranks, n_bins, usual, largest);
    const Run *run = &largest[0];
    /* Starting up and shutting down are busy times for any program. */
    size_t edge = n_bins / 100 + 1;
    if (run->extra < MAX(LEAST_EXTRA, ALIKE * largest[N_LARGEST - 1].extra) || run->first < edge ||
        run->end + edge > n_bins)
        return false;

    double usual_rate = usual * (double)n_bins / life;
    double run_rate = usual_rate * (1 + run->extra / usual / (double)(run->end - run->first));
    uint64_t first = ranks[run->first - 1];
    uint64_t last = ranks[run->end + 1] - 1;
    find_edges(part, (usual_rate + run_rate) / 2, &first, &last);
    *burst = (Burst){.begin = time_at(part, first), .end = time_at(part, last)};
    if (!count_events(finder, part, burst) || burst->count < LEAST_EXTRA || burst->count >= total)
        return false;
    double length = MAX((double)tl_time_subtract(burst->end, burst->begin), 1);
    burst->factor = (double)burst->count / length / ((double)(total - burst->count) / (life - length));
    return burst->factor >= LEAST_FACTOR;
}

static bool search_track(const TlFinder *finder, const TlTrackPart *part, TlTrackMemory memory, void *result)
{
    Memo *memo = memory.memo ? memory.memo : &(Memo){0};
    memo->is_searched &= memory.has_same_bulk;
    int64_t begin = time_at(part, part->first);
    double life = (double)tl_time_subtract(time_at(part, memory.bulk.end - 1), begin);
    if (life < (double)finder->length / 10)
        return false;
    if (!memo->is_searched)
        memo->is_found = find_burst(finder, &memory.bulk, begin, life, &memo->burst);
    memo->is_searched = true;
    *(Burst *)result = memo->burst;
    return memo->is_found;
}

static void report(TlFinder *finder, const TlTrackPart *part, const void *result)
{
    const Burst *burst = result;
    double unit = pow(10, floor(log10(MAX(burst->factor, 10))) - 1);
    double score = 0.1 * (double)burst->count / (double)finder->n_records * sqrt(MIN(burst->factor, 100));
    TlHighlight *found =
        tl_finder_add(finder, TL_HIGHLIGHT_BURST, score,
                      _("%s logged a burst of %s events in %s, about %s times its usual rate."),
                      tl_say_track(finder, part->trace_id, part->track), tl_say_count(finder, burst->count),
                      tl_say_duration(finder, tl_time_subtract(burst->end, burst->begin)),
                      tl_say_count(finder, (uint64_t)MIN(round(burst->factor / unit) * unit, 1e18)));
    const char *type =
        tl_say_name(finder, finder->traces[part->trace_id].aligned->trace->types[burst->type].name);
    if (burst->type_count == burst->count)
        tl_highlight_append(found, _("All are %s."), type);
    else if (burst->type_count * 4 >= burst->count)
        tl_highlight_append(found, _("%s of them are %s."), tl_say_count(finder, burst->type_count), type);
    tl_finder_place(finder, found, part, burst->begin, burst->end);
    found->place = tl_finder_place_of_events(finder, part, burst->begin, burst->end);
}

void tl_find_bursts(TlFinder *finder)
{
    static const TlTrackSearch search = {
        N_("Looking for bursts"), LEAST_RECORDS, sizeof(Burst), sizeof(Memo), search_track, report};
    tl_finder_search_tracks(finder, &search);
}
