#include "analysis/spans/pairer.h"

/* How many frames a function's end may skip. It bounds the cost of ends that match nothing. */
#define MAX_UNWOUND 1024

#define SIDES (TL_ACTION_BEGINS | TL_ACTION_ENDS)

void tl_pairer_init(TlPairer *pairer, size_t n_types, TlLanePool *pool)
{
    *pairer = (TlPairer){pool, .tops = g_new0(uint32_t, n_types + TL_FIRST_NAMED_FAMILY),
                         .opens = g_new0(TlOpenSpan, 1), .n_opens = 1,
                         .unended = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
}

void tl_pairer_clear(TlPairer *pairer)
{
    tl_lane_stack_clear(&pairer->lanes);
    g_free(pairer->tops);
    g_free(pairer->opens);
    g_array_unref(pairer->unended);
}

static inline uint32_t family_of(const TlPairEvent *event)
{
    return event->action.code >> TL_ACTION_FAMILY_SHIFT;
}

G_ALWAYS_INLINE static inline void close_top(TlPairer *pairer, uint32_t family, int64_t time, uint8_t tie,
                                             bool open)
{
    uint32_t position = pairer->tops[family];
    TlOpenSpan *top = &pairer->opens[position];
    TlInterval span = {top->time,     time, .label = top->name, .open = open, .begin_tie = top->tie,
                       .end_tie = tie};
    tl_lane_builder_add(&pairer->lanes.builders[top->depth], pairer->pool, span);
    tl_lane_stack_release(&pairer->lanes, top->depth);
    pairer->tops[family] = top->below;
    top->in_use = false;
    top->below = pairer->first_unused;
    pairer->first_unused = position;
}

static void cut_top(TlPairer *pairer, uint32_t family, int64_t time)
{
    close_top(pairer, family, time, 0, true);
}

static void add_unused_open(TlPairer *pairer)
{
    if (pairer->n_opens >= pairer->open_room) {
        pairer->open_room = pairer->open_room * 2 + 16;
        pairer->opens = g_renew(TlOpenSpan, pairer->opens, pairer->open_room);
    }
    pairer->first_unused = pairer->n_opens++;
    pairer->opens[pairer->first_unused].below = 0;
}

G_ALWAYS_INLINE static inline void push(TlPairer *pairer, TlOpenSpan span)
{
    if (G_UNLIKELY(pairer->first_unused == 0))
        add_unused_open(pairer);
    uint32_t position = pairer->first_unused;
    pairer->first_unused = pairer->opens[position].below;
    span.below = pairer->tops[span.family];
    pairer->opens[position] = span;
    pairer->tops[span.family] = position;
}

static inline bool is_endless(TlPairer *pairer, uint64_t rank)
{
    while (G_UNLIKELY(pairer->endless != pairer->end_of_endless) && *pairer->endless <= rank) {
        if (*pairer->endless++ == rank)
            return true;
    }
    return false;
}

/* These two give false if the event depends on what was open before a run that `is_ahead`. */
G_ALWAYS_INLINE static inline bool begin_span(TlPairer *pairer, const TlPairEvent *event, uint64_t rank,
                                              bool is_ahead)
{
    uint32_t family = family_of(event);
    bool endless = is_endless(pairer, rank);
    if (is_ahead && endless && !pairer->tops[family])
        return false;
    if ((endless || (event->action.code & TL_ACTION_EXCLUSIVE)) && pairer->tops[family])
        cut_top(pairer, family, event->time);
    push(pairer, (TlOpenSpan){event->time, rank, event->number, event->action.name,
                              tl_lane_stack_take(&pairer->lanes), 0, family, event->tie, true, endless});
    return true;
}

static inline bool fits(const TlPairEvent *end, uint32_t name, uint64_t number)
{
    return end->action.code & TL_ACTION_HAS_NUMBER
               ? end->number == number
               : (end->action.code & TL_ACTION_ANY_NAME) || end->action.name == name;
}

/* For an end that does not fit the innermost span. Those above the one with its number were left without an
 * end, as by longjmp(). */
static bool end_other_span(TlPairer *pairer, const TlPairEvent *event, bool is_ahead)
{
    uint32_t family = family_of(event);
    if (event->action.code & TL_ACTION_EXCLUSIVE) {
        close_top(pairer, family, event->time, event->tie, true);
        return true;
    }
    if (!(event->action.code & TL_ACTION_HAS_NUMBER))
        return true;
    uint32_t position = pairer->tops[family];
    for (unsigned skipped = 0; pairer->opens[position].number != event->number; skipped++) {
        position = pairer->opens[position].below;
        if (position == 0 || skipped == MAX_UNWOUND)
            return position != 0 || !is_ahead;
    }
    while (pairer->tops[family] != position)
        cut_top(pairer, family, event->time);
    close_top(pairer, family, event->time, event->tie, false);
    return true;
}

G_ALWAYS_INLINE static inline bool end_span(TlPairer *pairer, const TlPairEvent *event, bool is_ahead)
{
    uint32_t family = family_of(event);
    if (pairer->tops[family] == 0)
        return !is_ahead;
    const TlOpenSpan *top = &pairer->opens[pairer->tops[family]];
    if (G_UNLIKELY(!fits(event, top->name, top->number)))
        return end_other_span(pairer, event, is_ahead);
    if (G_UNLIKELY(top->is_endless))
        pairer->misjudged = MIN(pairer->misjudged, top->rank);
    close_top(pairer, family, event->time, event->tie, false);
    return true;
}

/* Whether a begin's own end is the next event, as for most spans. */
static inline bool ends_at_once(const TlPairer *pairer, const TlPairEvent *begin)
{
    uint32_t code = begin->action.code;
    uint32_t telling = ~0U << TL_ACTION_FAMILY_SHIFT | SIDES;
    return (code & SIDES) == TL_ACTION_BEGINS && ((code ^ begin[1].action.code) & telling) == SIDES &&
           fits(begin + 1, begin->action.name, begin->number) &&
           !((code & TL_ACTION_EXCLUSIVE) && pairer->tops[family_of(begin)]);
}

G_ALWAYS_INLINE static inline unsigned take(TlPairer *pairer, const TlPairBatch *batch, unsigned first,
                                            bool is_ahead)
{
    const TlPairEvent *event = batch->events + first;
    uint32_t codes = 0;
    for (const TlPairEvent *end = batch->events + batch->count; event < end; event++) {
        if (ends_at_once(pairer, event)) {
            TlLaneBuilder *lane = tl_lane_stack_first_free(&pairer->lanes);
            do {
                codes |= event->action.code;
                tl_lane_builder_add(lane, pairer->pool,
                                    (TlInterval){event->time, event[1].time, .label = event->action.name,
                                                 .begin_tie = event->tie, .end_tie = event[1].tie});
                event += 2;
            } while (ends_at_once(pairer, event));
            if (event == end)
                break;
        }
        uint32_t code = event->action.code;
        if ((code & TL_ACTION_ENDS) && !end_span(pairer, event, is_ahead))
            break;
        if ((code & TL_ACTION_BEGINS) && !begin_span(pairer, event, batch->rank + event->offset, is_ahead))
            break;
        codes |= code;
    }
    pairer->exclusive |= codes & TL_ACTION_EXCLUSIVE;
    return (unsigned)(event - batch->events);
}

void tl_pairer_take(TlPairer *pairer, const TlPairBatch *batch)
{
    take(pairer, batch, 0, false);
}

unsigned tl_pairer_take_ahead(TlPairer *pairer, const TlPairBatch *batch, unsigned first)
{
    return take(pairer, batch, first, true);
}

static int compare_oldest_first(const void *left, const void *right)
{
    uint64_t left_rank = ((const TlOpenSpan *)left)->rank;
    uint64_t right_rank = ((const TlOpenSpan *)right)->rank;
    return (left_rank > right_rank) - (left_rank < right_rank);
}

GArray *tl_pairer_list_opens(const TlPairer *pairer)
{
    GArray *opens = g_array_new(FALSE, FALSE, sizeof(TlOpenSpan));
    for (const TlOpenSpan *open = pairer->opens + 1; open < pairer->opens + pairer->n_opens; open++) {
        if (open->in_use)
            g_array_append_vals(opens, open, 1);
    }
    g_array_sort(opens, compare_oldest_first);
    return opens;
}

TlPairedRun tl_pairer_end_run(TlPairer *pairer, uint64_t first, uint64_t end)
{
    TlPairedRun run = {first, end, pairer->lanes, tl_pairer_list_opens(pairer), pairer->exclusive};
    for (guint i = 0; i < run.opens->len; i++)
        pairer->tops[g_array_index(run.opens, TlOpenSpan, i).family] = 0;
    pairer->lanes = (TlLaneStack){0};
    pairer->n_opens = 1;
    pairer->first_unused = pairer->exclusive = 0;
    return run;
}

void tl_paired_run_clear(void *data)
{
    TlPairedRun *run = data;
    tl_lane_stack_clear(&run->lanes);
    g_array_unref(run->opens);
}

/* Opens spans whose depths count only the lanes that are free. Returns the first `n_lanes` of those. */
static uint32_t *open_within(TlPairer *pairer, const TlOpenSpan *opens, size_t count, uint32_t n_lanes)
{
    uint32_t *depths = g_new(uint32_t, n_lanes + 1);
    g_autofree bool *is_held = g_new0(bool, n_lanes + 1);
    for (uint32_t lane = 0; lane < n_lanes; lane++)
        depths[lane] = tl_lane_stack_take(&pairer->lanes);
    for (size_t i = 0; i < count; i++) {
        TlOpenSpan open = opens[i];
        is_held[open.depth] = true;
        open.depth = depths[open.depth];
        push(pairer, open);
    }
    for (uint32_t lane = n_lanes; lane-- > 0;) {
        if (!is_held[lane])
            tl_lane_stack_release(&pairer->lanes, depths[lane]);
    }
    return depths;
}

void tl_pairer_reopen(TlPairer *pairer, const TlOpenSpan *opens, size_t count, uint32_t n_lanes)
{
    g_free(open_within(pairer, opens, count, n_lanes));
}

bool tl_pairer_splice(TlPairer *pairer, TlPairedRun *run)
{
    for (uint32_t family = 0; family < TL_N_SPAN_KINDS; family++) {
        if ((run->exclusive & TL_ACTION_FIRST_EXCLUSIVE << family) && pairer->tops[family])
            return false;
    }
    uint32_t n_lanes = tl_lane_stack_count(&run->lanes);
    g_autofree uint32_t *depths =
        open_within(pairer, (const TlOpenSpan *)run->opens->data, run->opens->len, n_lanes);
    for (uint32_t lane = 0; lane < n_lanes; lane++)
        tl_lane_builder_append(&pairer->lanes.builders[depths[lane]], pairer->pool,
                               &run->lanes.builders[lane]);
    return true;
}

uint64_t tl_pairer_abandon(TlPairer *pairer, int64_t time, bool spare_interrupts)
{
    for (const TlOpenSpan *open = pairer->opens + 1; open < pairer->opens + pairer->n_opens; open++) {
        if (open->in_use && open->family >= TL_FIRST_NAMED_FAMILY && open->below != 0)
            g_array_append_val(pairer->unended, open->rank);
    }
    bool any_spared = false;
    uint64_t count = 0;
    for (const TlOpenSpan *open = pairer->opens + 1; open < pairer->opens + pairer->n_opens; open++) {
        bool spared = spare_interrupts && open->in_use &&
                      (open->family == TL_SPAN_IRQ || open->family == TL_SPAN_SOFTIRQ);
        any_spared |= spared;
        for (; open->in_use && !spared; count++)
            cut_top(pairer, open->family, time);
    }
    if (!any_spared) {
        pairer->n_opens = 1;
        pairer->first_unused = 0;
    }
    return count;
}
