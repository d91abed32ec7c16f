/* Tracks that fall silent against their habit. */
#include "analysis/highlights/spread.h"
#include "analysis/highlights/waits.h"

#define LEAST_EVENTS 30
#define MOST_NAMED 4
#define LEAST_BESIDE 8 /* records on each side of a silence, for another track to share it */
/* A shorter pause counts only if it can be seen in a picture of the whole scope. */
#define LONG_PAUSE (5 * TL_NS_PER_MS)
/* The habit of a long track is taken from this many runs of neighbouring events. */
#define N_RUNS 64
#define RUN_LENGTH 256
/* On such a track, only pauses of this many mean gaps are looked for, since the index's summaries show those
 * without the events being read. */
#define LEAST_MEAN_GAPS 64
/* A pause is a habit if this many are about as long. */
#define N_LONGEST 4
#define ALIKE 3
/* It has to be further off the habit if it might be chance, or the thread might just have had no work. */
#define ALIKE_IN_DOUBT 5

typedef struct {
    int64_t begin, length;
} Pause;

/* What is known of the events that have been passed. */
typedef struct {
    int64_t first, latest;    /* the times of the first, and of the last; INT64_MIN without any */
    Pause longest[N_LONGEST]; /* the longest first */
} Pauses;

typedef struct {
    const TlTrackPart *part;
    TlTree tree;
    int64_t from, to;
    int64_t least;   /* shorter pauses are not wanted */
    int64_t skipped; /* a shorter node is passed as a whole */
    bool has_only_events;
    Pauses pauses;
} Search;

typedef struct {
    TlTail gaps;
    bool has_pauses;
    int64_t until;
    Pauses pauses; /* before that, however short: what is unusual changes as the track grows */
} Memo;

typedef struct {
    Pause pause;
    bool is_final;                /* it lasts to the end */
    double usual;                 /* no other pause is longer, but for those of which there are few */
    const TlEventType *last_type; /* of the record before it */
    TlDoing doing;
} Silence;

static TlTail sample_gaps(const TlTrackPart *part)
{
    g_auto(TlSpread) spread = {0};
    uint64_t count = part->end - part->first;
    uint64_t n_runs = count > (uint64_t)N_RUNS * RUN_LENGTH ? N_RUNS : 1;
    for (uint64_t run = 0; run < n_runs; run++) {
        TlCursor cursor = tl_index_cursor(part->index, part->track, part->first + run * (count / n_runs));
        int64_t latest = INT64_MIN;
        TlEntry entry;
        for (uint64_t left = n_runs > 1 ? RUN_LENGTH : count; left > 0 && tl_cursor_next(&cursor, &entry);
             left--) {
            if (!part->index->type_is_event[entry.type])
                continue;
            if (latest != INT64_MIN)
                tl_spread_add(&spread, tl_time_subtract(entry.time, latest));
            latest = entry.time;
        }
    }
    return tl_spread_tail(&spread);
}

/* Passes records from `first` to `last` between which there is no pause of note. */
static void pass(Search *search, int64_t first, int64_t last)
{
    Pauses *pauses = &search->pauses;
    if (pauses->latest == INT64_MIN)
        pauses->first = pauses->latest = first;
    Pause pause = {pauses->latest, tl_time_subtract(first, pauses->latest)};
    pauses->latest = last;
    if (pause.length < search->least || pause.length <= pauses->longest[N_LONGEST - 1].length)
        return;
    size_t at = N_LONGEST - 1;
    for (; at > 0 && pause.length > pauses->longest[at - 1].length; at--)
        pauses->longest[at] = pauses->longest[at - 1];
    pauses->longest[at] = pause;
    if (search->has_only_events)
        search->skipped = MAX(search->skipped, pauses->longest[N_LONGEST - 1].length);
}

static void search_node(Search *search, unsigned level, uint64_t at)
{
    const TlTrackPart *part = search->part;
    TlNode node = tl_tree_node(&search->tree, level, at);
    if (node.last < search->from || node.first > search->to)
        return;
    if (node.first >= search->from && node.last <= search->to &&
        tl_time_subtract(node.last, node.first) < search->skipped) {
        pass(search, node.first, node.last);
    } else if (level > 0) {
        uint64_t end = MIN((at + 1) * TL_FANOUT, search->tree.sizes[level - 1]);
        for (uint64_t child = at * TL_FANOUT; child < end; child++)
            search_node(search, level - 1, child);
    } else {
        const TlLeaf *leaf = &search->tree.leaves[at];
        for (uint32_t mask = leaf->mask; mask; mask &= mask - 1) {
            TlEntry entry = tl_leaf_entry(part->index->slots, leaf, (unsigned)__builtin_ctz(mask));
            if (part->index->type_is_event[entry.type] && entry.time >= search->from &&
                entry.time <= search->to)
                pass(search, entry.time, entry.time);
        }
    }
}

/* Passing a node as a whole takes its first and last record for events, though they may be side-band. That
 * would make the pauses of a growing track depend on when they were looked for. */
static Pauses find_pauses(const TlFinder *finder, const TlTrackPart *part, TlStretch stretch, int64_t least,
                          Pauses before)
{
    Search search = {part,
                     .from = MAX(part->from, stretch.from),
                     .to = tl_stretch_ends_by(stretch, part->to) ? stretch.until - 1 : part->to,
                     .least = least,
                     .has_only_events = tl_index_event_count(part->index, part->track) ==
                                        tl_index_count(part->index, part->track),
                     .pauses = before};
    search.skipped = search.has_only_events ? MAX(least, before.longest[N_LONGEST - 1].length)
                     : finder->is_growing   ? 0
                                            : least;
    tl_tree_init(&search.tree, part->index, part->track);
    search_node(&search, search.tree.top, 0);
    return search.pauses;
}

static Pauses carry_pauses_on(const TlFinder *finder, const TlTrackPart *part, TlTrackMemory memory,
                              int64_t least)
{
    Memo *memo = memory.memo;
    memo->pauses =
        find_pauses(finder, part, (TlStretch){memo->has_pauses ? memo->until : INT64_MIN, memory.sealed}, 0,
                    memo->has_pauses ? memo->pauses : (Pauses){.latest = INT64_MIN});
    memo->has_pauses = true;
    memo->until = memory.sealed;
    Pauses pauses = find_pauses(finder, part, (TlStretch){memory.sealed, INT64_MAX}, least, memo->pauses);
    for (size_t i = 0; i < N_LONGEST; i++) {
        if (pauses.longest[i].length < least)
            pauses.longest[i] = (Pause){0};
    }
    return pauses;
}

/* A thread that ends is not silent, so one counts only if it is known to be still there. */
static bool stops_early(const TlFinder *finder, const TlTrackPart *part, const Pauses *pauses)
{
    int64_t whole = tl_time_subtract(part->to, part->from);
    if (tl_time_subtract(part->to, pauses->latest) < whole / 5 ||
        tl_time_subtract(pauses->latest, pauses->first) < whole / 5)
        return false;
    if (!finder->traces[part->trace_id].aligned->grouping->tracks[part->track].thread)
        return true;
    TlDoing doing = tl_doing(finder, part, 0, pauses->latest, part->to);
    return doing.main_state == TL_STATE_BLOCKED || doing.main_state == TL_STATE_RUNNABLE;
}

static bool is_unexplained(const TlFinder *finder, const TlTrackPart *part, const Pauses *pauses,
                           const TlNorm *norm, Silence *silence)
{
    Pause pause = silence->pause;
    int64_t end = tl_time_add(pause.begin, pause.length);
    if ((double)pause.length <= norm->arrival_limit || pause.length < MIN(finder->length / 500, LONG_PAUSE) ||
        tl_finder_has_loss(finder, part->trace_id, pause.begin, end))
        return false;
    silence->doing = tl_doing(finder, part, 0, pause.begin, end);
    TlNameSense sense = silence->doing.span ? tl_name_sense(silence->doing.span) : TL_NAME_WORKS;
    TlEntry last = tl_index_get(part->index, part->track,
                                tl_index_rank_after(part->index, part->track, pause.begin) - 1);
    silence->last_type = &finder->traces[part->trace_id].aligned->trace->types[last.type];
    /* Samples of CPU time pause whenever a thread sleeps. */
    bool is_sampled = silence->last_type->sampling == TL_SAMPLES_CYCLES ||
                      silence->last_type->sampling == TL_SAMPLES_CPU_TIME;
    bool waits = is_sampled || silence->doing.main_state == TL_STATE_SLEEPING || sense >= TL_NAME_WAITS;
    if (sense == TL_NAME_IDLES || (waits && sense == TL_NAME_READS))
        return false;
    /* What is spent in a span or waiting for a CPU is a duration, and has their longer tail. */
    bool is_moderate = (double)pause.length <= norm->limit;
    if (is_moderate && (silence->doing.span || silence->doing.main_state == TL_STATE_RUNNABLE))
        return false;
    if ((double)pause.length < (waits || is_moderate ? ALIKE_IN_DOUBT : ALIKE) * silence->usual)
        return false;
    if (silence->is_final)
        return true;
    /* A habit has to last for a while on both sides. Otherwise this lies between setting up and working, or
     * between two jobs. */
    double before = (double)tl_time_subtract(pause.begin, pauses->first);
    double after = (double)tl_time_subtract(pauses->latest, end);
    double active = before + after;
    for (size_t i = 1; i + 1 < N_LONGEST; i++)
        active -= (double)pauses->longest[i].length;
    return MIN(before, after) >= 3 * silence->usual && active * (waits ? 1 : 4) >= (double)pause.length;
}

static bool search_track(const TlFinder *finder, const TlTrackPart *part, TlTrackMemory memory, void *result)
{
    Memo *memo = memory.memo ? memory.memo : &(Memo){0};
    if (!memory.has_same_bulk)
        memo->gaps = sample_gaps(&memory.bulk);
    if (memo->gaps.count + 1 < LEAST_EVENTS)
        return false;
    TlNorm norm = tl_tail_norm(memo->gaps, finder->n_records);
    uint64_t count = part->end - part->first;
    double least = norm.high;
    if (count > (uint64_t)N_RUNS * RUN_LENGTH * 4) {
        int64_t life = tl_time_subtract(tl_index_get(part->index, part->track, part->end - 1).time,
                                        tl_index_get(part->index, part->track, part->first).time);
        least = MAX(least, LEAST_MEAN_GAPS * (double)life / (double)count);
    }
    int64_t shortest = (int64_t)MIN(least, 9e18);
    Pauses pauses = memory.memo
                        ? carry_pauses_on(finder, part, memory, shortest)
                        : find_pauses(finder, part, TL_ALL_TIME, shortest, (Pauses){.latest = INT64_MIN});

    Silence *silence = result;
    *silence =
        (Silence){pauses.longest[0], .usual = MAX(least, (double)pauses.longest[N_LONGEST - 1].length)};
    if (is_unexplained(finder, part, &pauses, &norm, silence))
        return true;
    silence->is_final = true;
    silence->pause = (Pause){pauses.latest, tl_time_subtract(part->to, pauses.latest)};
    silence->usual = MAX(least, (double)pauses.longest[0].length);
    return stops_early(finder, part, &pauses) && is_unexplained(finder, part, &pauses, &norm, silence);
}

static void report(TlFinder *finder, const TlTrackPart *part, const void *result)
{
    const Silence *silence = result;
    Pause pause = silence->pause;
    /* It may be no more than a lull, or the end of the track's work. */
    double weight = silence->is_final ? 0.02 : 0.5;
    TlHighlight *found = tl_finder_add(
        finder, TL_HIGHLIGHT_SILENCE, weight * tl_finder_score_delay(finder, pause.length, silence->usual),
        silence->is_final ? _("%s fell silent for the last %s, though it had seldom paused for over %s.")
                          : _("%s fell silent for %s, though it seldom pauses for over %s."),
        tl_say_track(finder, part->trace_id, part->track), tl_say_duration(finder, pause.length),
        tl_say_rough_duration(finder, silence->usual));
    tl_doing_append(&silence->doing, finder, found);
    bool is_plain = !silence->doing.span && silence->doing.main_state < 0;
    found->is_plain_stop = is_plain && silence->is_final;
    if (is_plain)
        tl_highlight_append(found, _("Its last event before that was %s."),
                            tl_say_name(finder, silence->last_type->name));
    int64_t end = tl_time_add(pause.begin, pause.length);
    tl_finder_place(finder, found, part, pause.begin, end);
    found->place = tl_finder_place_of_events(finder, part, pause.begin, end);
}

static uint64_t count_between(const TlAlignedTrace *aligned, uint32_t track, int64_t from, int64_t to)
{
    return tl_index_rank(aligned->index, track, tl_aligned_own_time(aligned, track, to)) -
           tl_index_rank(aligned->index, track, tl_aligned_own_time(aligned, track, from));
}

unsigned tl_count_silent_too(const TlFinder *finder, const TlHighlight *silence)
{
    int64_t length = tl_time_subtract(silence->end, silence->begin);
    int64_t from = tl_time_add(silence->begin, length / 5);
    int64_t to = tl_time_subtract(silence->end, length / 5);
    const TlAlignedTrace *aligned = finder->traces[silence->trace_id].aligned;
    unsigned count = 0;
    for (uint32_t track = 0; track < aligned->grouping->n_tracks; track++)
        count += track != silence->track && tl_scope_has_track(finder->scope, silence->trace_id, track) &&
                 count_between(aligned, track, from, to) == 0 &&
                 count_between(aligned, track, tl_time_subtract(from, length), from) >= LEAST_BESIDE &&
                 count_between(aligned, track, to, tl_time_add(to, length)) >= LEAST_BESIDE;
    return count;
}

static int compare_beginnings(const void *left, const void *right)
{
    int64_t left_time = (*(const TlHighlight *const *)left)->begin;
    int64_t right_time = (*(const TlHighlight *const *)right)->begin;
    return (left_time > right_time) - (left_time < right_time);
}

static const char *last_name_of(const TlFinder *finder, const TlHighlight *stop)
{
    return finder->traces[stop->trace_id].aligned->trace->types[stop->place.entry.type].name;
}

/* Tracks that stop for good are told in one row, that of the first. */
static void join_stops(TlFinder *finder)
{
    g_autoptr(GPtrArray) stops = g_ptr_array_new();
    for (guint i = 0; i < finder->found->len; i++) {
        if (((const TlHighlight *)finder->found->pdata[i])->is_plain_stop)
            g_ptr_array_add(stops, finder->found->pdata[i]);
    }
    if (stops->len < 2)
        return;
    g_ptr_array_sort(stops, compare_beginnings);
    TlHighlight *first = stops->pdata[0];
    const char *names = tl_say_track(finder, first->trace_id, first->track);
    bool end_alike = true;
    for (guint i = 1; i < stops->len; i++) {
        const TlHighlight *stop = stops->pdata[i];
        end_alike &= g_str_equal(last_name_of(finder, first), last_name_of(finder, stop));
        first->score = MAX(first->score, stop->score);
        if (i < MOST_NAMED)
            names = tl_say(finder, "%s, %s", names, tl_say_track(finder, stop->trace_id, stop->track));
        if (first->n_others < TL_MAX_OTHER_PLACES)
            first->others[first->n_others++] = stop->place;
    }
    names = stops->len > MOST_NAMED ? tl_say(finder, _("%s and others"), names) : names;
    g_free(first->text);
    first->text = end_alike ? g_strdup_printf(_("%u tracks stopped early, each after %s: %s."), stops->len,
                                              tl_say_name(finder, last_name_of(finder, first)), names)
                            : g_strdup_printf(_("%u tracks stopped early: %s."), stops->len, names);
    for (guint i = finder->found->len; i-- > 0;) {
        const TlHighlight *found = finder->found->pdata[i];
        if (found->is_plain_stop && found != first)
            g_ptr_array_remove_index_fast(finder->found, i);
    }
}

void tl_find_silences(TlFinder *finder)
{
    static const TlTrackSearch search = {
        N_("Looking for silences"), LEAST_EVENTS, sizeof(Silence), sizeof(Memo), search_track, report};
    tl_finder_search_tracks(finder, &search);
    join_stops(finder);
}
