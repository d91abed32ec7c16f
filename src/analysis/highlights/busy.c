/* The busiest track and what it did, for traces that do not tell who ran: by its time in spans if the trace
 * is largely made of them, and otherwise by its events. */
#include "analysis/highlights/waits.h"

#include <string.h>

#define MOST_RECORDS_PER_SPAN 20
/* The commonest type of a long track is taken from this many runs of neighbouring records. */
#define N_RUNS 1024
#define RUN_LENGTH 64
#define EVEN 1.25 /* times the mean */

typedef struct {
    TlTrackPart part;
    int64_t amount;
} Entry;

typedef struct {
    Entry first, second;
    uint64_t count; /* of the tracks that have any */
    double sum;
    bool leaves_out_idle;
} Ranking;

static int64_t count_events(const TlTrackPart *part)
{
    uint64_t n_events = tl_index_event_count(part->index, part->track);
    uint64_t n_records = tl_index_count(part->index, part->track);
    if (n_events == n_records || part->end - part->first == n_records)
        return (int64_t)MIN(n_events, part->end - part->first);
    int64_t count = 0;
    TlCursor cursor = tl_index_cursor(part->index, part->track, part->first);
    TlEntry entry;
    for (uint64_t rank = part->first; rank < part->end && tl_cursor_next(&cursor, &entry); rank++)
        count += part->index->type_is_event[entry.type];
    return count;
}

static bool holds_only_a_summary(TlDecoder *decoder, const TlTrackPart *part)
{
    return tl_index_count(part->index, part->track) == 1 &&
           tl_decoder_decode(decoder, tl_index_get(part->index, part->track, 0), TL_DECODE_FIELDS)
               ->is_summary;
}

static Ranking rank_tracks(const TlFinder *finder, bool by_work)
{
    Ranking ranking = {0};
    for (uint32_t id = 0; id < finder->n_traces && !tl_progress_is_cancelled(finder->progress); id++) {
        size_t n_tracks = finder->traces[id].aligned->grouping->n_tracks;
        g_autofree int64_t *times = g_new0(int64_t, n_tracks + 1);
        g_autoptr(TlDecoder) decoder = tl_decoder_new(finder->traces[id].aligned->trace);
        for (guint i = 0; by_work && i < finder->work->len; i++) {
            const TlWork *work = &g_array_index(finder->work, TlWork, i);
            if (work->trace_id == id)
                times[work->track] = tl_time_add(times[work->track], work->time);
        }
        for (uint32_t track = 0; track < n_tracks; track++) {
            Entry entry = {.part = tl_finder_track(finder, id, track)};
            if (entry.part.first < entry.part.end &&
                !(times[track] > 0 && holds_only_a_summary(decoder, &entry.part)))
                entry.amount = by_work ? times[track] : count_events(&entry.part);
            ranking.leaves_out_idle |=
                tl_finder_is_idle(finder, id, track) && tl_scope_has_track(finder->scope, id, track);
            ranking.count += entry.amount > 0;
            ranking.sum += (double)entry.amount;
            if (entry.amount > ranking.first.amount) {
                ranking.second = ranking.first;
                ranking.first = entry;
            } else if (entry.amount > ranking.second.amount) {
                ranking.second = entry;
            }
        }
    }
    return ranking;
}

/* The position of the largest amount. Of equal ones, that whose name comes first. */
static size_t find_largest(const int64_t *amounts, const char *const *names, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        if (amounts[i] > amounts[best] || (amounts[i] == amounts[best] && strcmp(names[i], names[best]) < 0))
            best = i;
    }
    return best;
}

static const char *commonest_type(const TlFinder *finder, const TlTrackPart *part)
{
    const TlTrace *trace = finder->traces[part->trace_id].aligned->trace;
    g_autofree int64_t *counts = g_new0(int64_t, trace->n_types);
    g_autofree const char **names = g_new0(const char *, trace->n_types);
    const char *only = NULL;
    for (size_t type = 0; type < trace->n_types; type++) {
        names[type] = trace->types[type].name;
        if (part->index->type_is_event[type] &&
            tl_index_type_count(part->index, (uint16_t)type) == trace->n_events)
            only = names[type];
    }
    if (only)
        return only;
    uint64_t count = part->end - part->first;
    uint64_t n_runs = count > (uint64_t)N_RUNS * RUN_LENGTH ? N_RUNS : 1;
    for (uint64_t run = 0; run < n_runs; run++) {
        /* Uneven steps, so that they do not fall in with a cycle of types. */
        uint64_t step = count / n_runs;
        uint64_t length = n_runs > 1 ? RUN_LENGTH : count;
        TlCursor cursor = tl_index_cursor(part->index, part->track,
                                          part->first + run * step + run * run % (step - length + 1));
        for (TlEntry entry; length-- > 0 && tl_cursor_next(&cursor, &entry);)
            counts[entry.type] += part->index->type_is_event[entry.type];
    }
    return names[find_largest(counts, names, trace->n_types)];
}

/* The name of the spans in which the track worked longest. */
static const char *main_work(const TlFinder *finder, const TlTrackPart *part, int64_t *time)
{
    const TlSpans *spans = finder->spans[part->trace_id];
    size_t count = tl_spans_n_names(spans);
    const char *const *names = tl_spans_names(spans);
    g_autofree int64_t *times = g_new0(int64_t, count);
    for (guint i = 0; i < finder->work->len; i++) {
        const TlWork *work = &g_array_index(finder->work, TlWork, i);
        if (work->trace_id == part->trace_id && work->track == part->track)
            times[work->label] = tl_time_add(times[work->label], work->time);
    }
    size_t best = find_largest(times, names, count);
    *time = times[best];
    return names[best];
}

static const char *say_work(TlFinder *finder, const Entry *entry)
{
    int64_t time = 0;
    const char *name = tl_say_name(finder, main_work(finder, &entry->part, &time));
    const char *total = tl_say_duration(finder, entry->amount);
    /* The spans of a rule can overlap the automatic ones. */
    if (entry->amount <= finder->length)
        total = tl_say(finder, _("%s (%s of the time)"), total,
                       tl_say_percent(finder, (double)entry->amount, (double)finder->length));
    return time == entry->amount ? tl_say(finder, _("%s in %s"), total, name)
                                 : tl_say(finder, _("%s in spans, led by %s with %s"), total, name,
                                          tl_say_duration(finder, time));
}

static const char *say_events(TlFinder *finder, int64_t count)
{
    return tl_say(finder, ngettext("%s event", "%s events", (uint64_t)count),
                  tl_say_count(finder, (uint64_t)count));
}

void tl_find_busy(TlFinder *finder)
{
    uint64_t n_events = 0; /* side-band records, however many, say nothing against the spans */
    for (uint32_t id = 0; id < finder->n_traces; id++)
        n_events += finder->traces[id].aligned->trace->n_events;
    bool by_work = finder->scope->timeline->timed &&
                   finder->n_spans * MOST_RECORDS_PER_SPAN >= MIN(finder->n_records, n_events);
    Ranking ranking = rank_tracks(finder, by_work);
    if (by_work && ranking.count == 0) {
        by_work = false;
        ranking = rank_tracks(finder, by_work);
    }
    if (ranking.count == 0)
        return;
    const TlTrackPart *top = &ranking.first.part;
    const char *name = tl_say_track(finder, top->trace_id, top->track);
    const char *what =
        by_work ? say_work(finder, &ranking.first)
                : tl_say(finder,
                         ranking.leaves_out_idle ? _("%s (%s of those outside the idle tasks), most often %s")
                                                 : _("%s (%s of all), most often %s"),
                         say_events(finder, ranking.first.amount),
                         tl_say_percent(finder, (double)ranking.first.amount, ranking.sum),
                         tl_say_name(finder, commonest_type(finder, top)));
    TlHighlight *found = tl_finder_add(finder, TL_HIGHLIGHT_BUSY, 0, "%s", "");
    found->stands_out = false;
    tl_highlight_set_track(found, top->trace_id, top->track);
    found->place = tl_finder_place_of_events(finder, top, top->from, top->to);
    if (ranking.count > 2 && (double)ranking.first.amount <= EVEN * ranking.sum / (double)ranking.count) {
        tl_highlight_append(found, _("%s tracks were about equally busy. %s had the most: %s."),
                            tl_say_count(finder, ranking.count), name, what);
        return;
    }
    tl_highlight_append(found, _("%s was busiest: %s."), name, what);
    const Entry *next = &ranking.second;
    if (ranking.count > 1)
        tl_highlight_append(
            found, _("Next is %s, with %s."), tl_say_track(finder, next->part.trace_id, next->part.track),
            by_work ? tl_say_duration(finder, next->amount) : say_events(finder, next->amount));
}
