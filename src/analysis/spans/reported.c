/* Reads the spans that a format reports event by event: complete ones, and begins and ends that nest. Reading
 * takes most of the time, so all cores share that of a long track. charts.c lays them out. */
#include "analysis/spans/tied-ends.h"
#include "analysis/spans/track-breaks.h"
#include "base/pages.h"
#include "base/units.h"

#include <glib/gi18n.h>

#define PIECE_LENGTH ((uint64_t)1 << 15)

/* The events of a track from its checkpoint on. Each takes an item, and the spans then move to the front. */
typedef struct {
    size_t track;
    GPtrArray *checkpoints; /* NULL if there is nothing to do */
    TlReportedSpan *items;
    uint64_t room;
    struct Piece *pieces; /* if they are read ahead */
    size_t n_pieces;
} Track;

typedef struct Piece {
    size_t track;
    uint64_t first, end;
    TlReportedSpan *events;
    uint64_t count;
} Piece;

typedef struct {
    TlSpans *spans;
    TlBreakFinder breaks;
    TlProgress *progress;
    uint64_t n_events; /* of the types with spans, on all tracks */
    Track *tracks;
    Piece *pieces;
    TlWorkerDecoders decoders;
} Job;

/* The spans of one track, in the order of their begins. */
typedef struct {
    TlReportedSpan *items;
    uint64_t count;
    GArray *opens; /* their positions, the innermost last */
    TlBreak next_break;
    TlTiedEnds ends;
} SpanList;

static TlDecoder *get_decoder(Job *job, unsigned worker)
{
    return tl_worker_decoder(&job->decoders, worker, job->spans->trace);
}

static void read_piece(const Job *job, TlDecoder *decoder, Piece *piece)
{
    TlSpans *spans = job->spans;
    TlCursor cursor = tl_index_cursor(spans->grouping->index, piece->track, piece->first);
    TlTies ties = tl_ties_before(spans->grouping->index, piece->track, piece->first);
    if (tl_progress_is_cancelled(job->progress))
        return;
    TlCursor ahead = cursor;
    TlEntry entry, coming;
    for (unsigned i = 0; i < TL_NUMBERS_AHEAD; i++)
        tl_cursor_next(&ahead, &coming);
    for (uint64_t rank = piece->first; rank < piece->end && tl_cursor_next(&cursor, &entry); rank++) {
        if (tl_cursor_next(&ahead, &coming) && spans->meanings[coming.type].has_spans)
            tl_decoder_prefetch(decoder, coming);
        uint8_t tie = tl_ties_next(&ties, entry.time);
        if (!spans->meanings[entry.type].has_spans)
            continue;
        TlSpanEvent event = tl_decoder_read_span(decoder, entry, &spans->meanings[entry.type]);
        if (event.phase != TL_PHASE_BEGIN && event.phase != TL_PHASE_END && event.phase != TL_PHASE_COMPLETE)
            continue;
        bool has_length = event.phase == TL_PHASE_COMPLETE && event.duration >= 0;
        TlReportedSpan *item = &piece->events[piece->count++];
        *item = (TlReportedSpan){.begin = entry.time,
                                 .end = has_length ? tl_time_add(entry.time, event.duration) : entry.time,
                                 .rank = rank,
                                 .label = event.phase == TL_PHASE_END && !event.may_be_stray
                                              ? 0
                                              : tl_span_names_add(spans->names, event.name),
                                 .begin_tie = tie,
                                 .end_tie = TL_NO_END_EVENT,
                                 .phase = (uint8_t)event.phase,
                                 .open = !has_length || event.is_cut,
                                 .may_be_stray = event.may_be_stray};
        if (event.phase != TL_PHASE_COMPLETE)
            item->origin = tl_span_origin(entry, event.name);
    }
    tl_progress_advance(job->progress, piece->end - piece->first);
}

static void read_ahead(size_t number, unsigned worker, void *data)
{
    Job *job = data;
    read_piece(job, get_decoder(job, worker), &job->pieces[number]);
}

static TlReportedSpan *end_innermost(SpanList *list, int64_t time)
{
    TlReportedSpan *span = &list->items[g_array_index(list->opens, uint64_t, --list->opens->len)];
    span->end = time;
    return span;
}

/* A begin is not paired across a break, where its real end may have been lost. A complete span is whole
 * whatever was lost around it. */
static void pass_break(const Job *job, TlDecoder *decoder, size_t track, SpanList *list, uint64_t rank)
{
    if (G_LIKELY(rank < list->next_break.rank))
        return;
    while (list->opens->len > 0)
        end_innermost(list, list->next_break.time)->is_broken = true;
    list->next_break = tl_break_find(&job->breaks, decoder, track, rank);
}

static void add_span(SpanList *list, TlReportedSpan span)
{
    if (span.phase == TL_PHASE_BEGIN)
        g_array_append_val(list->opens, list->count);
    list->items[list->count++] = span;
}

static bool lacks_begin(const TlSpans *spans, const SpanList *list, const TlReportedSpan *end)
{
    if (list->opens->len == 0 || !end->may_be_stray)
        return list->opens->len == 0;
    const TlReportedSpan *innermost =
        &list->items[g_array_index(list->opens, uint64_t, list->opens->len - 1)];
    return !g_str_has_prefix(tl_span_names_text(spans->names, innermost->label),
                             tl_span_names_text(spans->names, end->label));
}

/* `end` is the first of `count` events that are yet to be added. */
static void add_end(const TlSpans *spans, SpanList *list, const TlReportedSpan *end, uint64_t count)
{
    if (list->ends.n_left == 0) {
        list->ends = (TlTiedEnds){end->begin, 0, end->begin};
        for (uint64_t i = 0; i < count && end[i].begin == end->begin; i++)
            list->ends.n_left += end[i].phase == TL_PHASE_END;
    }
    if (lacks_begin(spans, list, end)) {
        list->ends.n_left--;
        return;
    }
    uint64_t *opens = (uint64_t *)list->opens->data;
    size_t chosen = tl_tied_ends_choose(&list->ends, end, list->items, opens, list->opens->len);
    TlReportedSpan *span = &list->items[opens[chosen]];
    for (list->opens->len--; chosen < list->opens->len; chosen++)
        opens[chosen] = opens[chosen + 1];
    span->end = end->begin;
    span->end_tie = end->begin_tie;
    span->open = false;
}

static void add_piece(const Job *job, TlDecoder *decoder, const Piece *piece, SpanList *list)
{
    for (uint64_t i = 0; i < piece->count; i++) {
        pass_break(job, decoder, piece->track, list, piece->events[i].rank);
        if (piece->events[i].phase == TL_PHASE_END)
            add_end(job->spans, list, &piece->events[i], piece->count - i);
        else
            add_span(list, piece->events[i]);
    }
}

static int compare_ranks(const void *left, const void *right, void *items)
{
    uint64_t left_rank = ((const TlReportedSpan *)items)[*(const uint64_t *)left].rank;
    uint64_t right_rank = ((const TlReportedSpan *)items)[*(const uint64_t *)right].rank;
    return (left_rank > right_rank) - (left_rank < right_rank);
}

static void add_running(const TlSpans *spans, const Track *track, SpanList *list)
{
    const TlChartsCheckpoint *checkpoint = tl_track_checkpoints_last(track->checkpoints);
    for (uint32_t i = 0; checkpoint && i < checkpoint->n_running; i++) {
        TlReportedSpan span = checkpoint->running[i].span;
        if (span.phase == TL_PHASE_BEGIN) {
            span.origin = tl_span_origin(tl_index_get(spans->grouping->index, track->track, span.rank),
                                         tl_span_names_text(spans->names, span.label));
            span.end_tie = TL_NO_END_EVENT;
            span.open = true;
            span.is_broken = false;
        }
        add_span(list, span);
    }
    g_array_sort_with_data(list->opens, compare_ranks, list->items);
}

/* A piece ends at `rank` or after it, since the events of one time are paired together. */
static uint64_t end_piece(const TlIndex *index, size_t track, uint64_t rank)
{
    rank = MIN(rank, tl_index_count(index, track));
    return tl_index_rank_after(index, track, tl_index_get(index, track, rank - 1).time);
}

/* Returns how many spans the track's items have then. */
static uint64_t pair_events(const Job *job, TlDecoder *decoder, const Track *track)
{
    const TlIndex *index = job->spans->grouping->index;
    uint64_t first = tl_track_checkpoints_rank(track->checkpoints);
    uint64_t end = tl_index_count(index, track->track);
    g_autoptr(GArray) opens = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    SpanList list = {track->items, 0, opens, tl_break_find(&job->breaks, decoder, track->track, first), {0}};
    add_running(job->spans, track, &list);
    for (size_t i = 0; i < track->n_pieces; i++)
        add_piece(job, decoder, &track->pieces[i], &list);
    while (track->n_pieces == 0 && first < end) {
        Piece piece = {track->track, first, end_piece(index, track->track, first + PIECE_LENGTH),
                       list.items + list.count, 0};
        read_piece(job, decoder, &piece);
        add_piece(job, decoder, &piece, &list);
        first = piece.end;
    }
    pass_break(job, decoder, track->track, &list, end - 1);
    int64_t last = tl_track_last_time(index, track->track);
    for (guint i = 0; i < opens->len; i++)
        list.items[g_array_index(opens, uint64_t, i)].end = last;
    for (uint64_t i = 0; opens->len > 0 && i < list.count; i++)
        last = MAX(last, list.items[i].end);
    while (opens->len > 0)
        end_innermost(&list, last);
    return list.count;
}

static uint64_t count_running(const Track *track)
{
    const TlChartsCheckpoint *checkpoint = tl_track_checkpoints_last(track->checkpoints);
    return checkpoint ? checkpoint->n_running : 0;
}

static uint64_t count_due(const Job *job, const Track *track)
{
    return tl_index_count(job->spans->grouping->index, track->track) -
           tl_track_checkpoints_rank(track->checkpoints);
}

static bool allocate(Track *track, uint64_t n_events, TlLanePool *pool)
{
    track->room = count_running(track) + n_events;
    track->items = tl_pages_alloc(track->room * sizeof(TlReportedSpan), pool->storage);
    pool->failed |= !track->items;
    return track->items != NULL;
}

static void add_track(size_t number, unsigned worker, void *data)
{
    Job *job = data;
    Track *track = &job->tracks[number];
    TlLanePool *pool = &job->spans->pools[worker].pool;
    while (track->checkpoints &&
           (track->items || allocate(track, MIN(count_due(job, track), job->n_events), pool))) {
        uint64_t count = pair_events(job, get_decoder(job, worker), track);
        const TlChartsCheckpoint *start = tl_track_checkpoints_last(track->checkpoints);
        if (tl_progress_is_cancelled(job->progress))
            g_clear_pointer(&track->checkpoints, g_ptr_array_unref);
        else if (start && !tl_charts_checkpoint_holds(start, track->items))
            tl_track_checkpoints_drop_after(track->checkpoints, start->public.rank - 1);
        else
            tl_charts_lay_out(job->spans, number, g_steal_pointer(&track->checkpoints), track->items, count,
                              pool);
        tl_pages_free(g_steal_pointer(&track->items), track->room * sizeof(TlReportedSpan));
        track->n_pieces = 0;
    }
    g_clear_pointer(&track->checkpoints, g_ptr_array_unref);
}

/* Only of a track that would keep one core busy when the others are done: all these need memory at once. */
static size_t cut_pieces(Job *job, uint64_t total)
{
    size_t n_pieces = 0;
    uint64_t longest = MAX(total / tl_parallel_workers() / 2, 2 * PIECE_LENGTH);
    for (Track *track = job->tracks; track < job->tracks + job->spans->grouping->n_tracks; track++) {
        uint64_t due = track->checkpoints ? count_due(job, track) : 0;
        if (due < longest || job->n_events < due / 2 || !allocate(track, due, &job->spans->pools[0].pool))
            continue;
        uint64_t first = tl_track_checkpoints_rank(track->checkpoints);
        track->pieces = job->pieces + n_pieces;
        for (uint64_t at = first, end = first; at < first + due; at = end, track->n_pieces++) {
            bool is_last = first + due - at < 2 * PIECE_LENGTH;
            end = is_last ? first + due
                          : end_piece(job->spans->grouping->index, track->track, at + PIECE_LENGTH);
            job->pieces[n_pieces++] =
                (Piece){track->track, at, end, track->items + count_running(track) + (at - first), 0};
        }
    }
    return n_pieces;
}

/* Returns how many entries there are to read. */
static uint64_t plan_tracks(Job *job, unsigned part)
{
    TlSpans *spans = job->spans;
    uint64_t total = 0;
    for (size_t number = 0; number < spans->grouping->n_tracks; number++) {
        if (tl_spans_share_track(spans, number, part, &spans->pools[0].pool))
            continue;
        Track *track = &job->tracks[number];
        *track = (Track){number, .checkpoints = tl_spans_earlier_checkpoints(spans, number, part)};
        /* A checkpoint of charts also depends on the entry at its rank. */
        if (track->checkpoints->len > 0)
            tl_track_checkpoints_drop_after(track->checkpoints, spans->past->changes[number].kept - 1);
        total += count_due(job, track);
    }
    return total;
}

void tl_spans_add_reported(TlSpans *spans, TlProgress *progress)
{
    Job job = {spans, tl_break_finder(spans), .progress = progress};
    for (size_t type = 0; type < spans->trace->n_types; type++) {
        if (spans->meanings[type].has_spans)
            job.n_events += tl_index_type_count(spans->grouping->index, (uint16_t)type);
    }
    if (job.n_events == 0)
        return;
    unsigned part = tl_spans_part(spans, NULL, TL_FIRST_REPORTED_CHART);
    tl_spans_begin_part(spans, part, NULL);
    job.tracks = g_new0(Track, spans->grouping->n_tracks);
    uint64_t total = plan_tracks(&job, part);
    job.pieces = g_new(Piece, 2 * total / PIECE_LENGTH + 1);
    tl_progress_begin(progress, N_("Pairing events"), total);
    tl_parallel_for(cut_pieces(&job, total), read_ahead, &job);
    tl_parallel_for(spans->grouping->n_tracks, add_track, &job);
    tl_worker_decoders_clear(&job.decoders);
    g_free(job.pieces);
    g_free(job.tracks);
}
