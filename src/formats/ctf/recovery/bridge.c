#include "formats/ctf/recovery/bridge.h"

#include "base/bisect.h"

#define CONVINCING 48 /* evidence in a run of events that reading goes on with */

bool tl_ctf_is_at_end(const TlCtfSearch *search, const TlCtfScannedEvent *failed)
{
    return search->walker.fault == TL_CTF_FAULT_END &&
           failed->start + TL_CTF_CUT_EVENT_BITS >= search->packet->end;
}

/* Whether a convincing run of events starts there. `sure` gets the first of them that is past the margin. */
static bool convinces(TlCtfSearch *search, uint64_t position, TlCtfScannedEvent *sure)
{
    TlCtfScannedEvent before;
    TlCtfScannedEvent event;
    if (!tl_ctf_try_event(search, position, search->clock, &before))
        return false;
    unsigned total = 0;
    for (unsigned count = 0; count < TL_CTF_MAX_RUN && total < CONVINCING; count++, before = event) {
        if (!tl_ctf_try_event(search, before.end, before.clock, &event))
            return tl_ctf_is_at_end(search, &event) && total >= CONVINCING / 2;
        if (total < TL_CTF_MARGIN)
            *sure = event;
        total += tl_ctf_evidence(search, &before, &event);
    }
    return total >= CONVINCING;
}

/* Whether reading from `other` soon fails or falls in step with reading from `ours`. */
static bool gives_way(TlCtfSearch *search, TlCtfScannedEvent ours, TlCtfScannedEvent other)
{
    for (unsigned count = 0; count < 2 * TL_CTF_MAX_RUN && ours.start != other.start; count++) {
        TlCtfScannedEvent *behind = other.start < ours.start ? &other : &ours;
        if (!tl_ctf_try_event(search, behind->end, behind->clock, behind))
            return ours.start == other.start || (behind == &other && !tl_ctf_is_at_end(search, behind));
    }
    return ours.start == other.start;
}

/* Chooses between two positions to read on from: by the time before the damage, or without times by whose
 * text is not cut. */
static bool is_likelier(TlCtfSearch *search, const TlCtfScannedEvent *ours, const TlCtfScannedEvent *other)
{
    if (search->time_size == 0)
        return tl_ctf_count_characters(search, ours) > tl_ctf_count_characters(search, other);
    return search->has_clock &&
           tl_ctf_time_evidence(search, search->clock, ours->clock) >=
               tl_ctf_time_evidence(search, search->clock, other->clock) + TL_CTF_MARGIN / 3;
}

/* Events that repeat may also read well a few bytes off. */
static bool has_rival(TlCtfSearch *search, const TlCtfScannedEvent *sure)
{
    uint64_t reach = sure->end - sure->start;
    uint64_t first =
        tl_ctf_align(MAX(sure->start, search->packet->first_event + reach) - reach, search->step);
    for (uint64_t position = first; position < sure->end && search->work_left > 0; position += search->step) {
        TlCtfScannedEvent other;
        if (convinces(search, position, &other) && !gives_way(search, *sure, other) &&
            !is_likelier(search, sure, &other))
            return true;
    }
    return search->work_left <= 0;
}

/* Whether the bytes of that event read better from another position. */
static bool is_outdone(TlCtfSearch *search, const TlCtfScannedEvent *event)
{
    for (uint64_t position = event->start + search->step; position < event->end && search->work_left > 0;
         position += search->step) {
        TlCtfScannedEvent other;
        if (convinces(search, position, &other) && !gives_way(search, *event, other) &&
            is_likelier(search, &other, event))
            return true;
    }
    return false;
}

/* Without times, events of one size can be read out of step for long. Gives how many of the first `count`
 * recent events come before that. */
static unsigned count_in_step(TlCtfSearch *search, unsigned count)
{
    const TlCtfScannedEvent *events = (const TlCtfScannedEvent *)search->recent->data;
    /* Too few events follow the last ones to make a convincing run. */
    unsigned high = count;
    for (unsigned back = 1; back <= MIN(count, TL_CTF_MAX_RUN) && high == count; back *= 2)
        high = is_outdone(search, &events[count - back]) ? count - back : count;
    return high < count ? TL_BISECT(i, 0, high, !is_outdone(search, &events[i])) : count;
}

/* Without times, a run can begin out of step and fall into step at the damage. Its texts are then cut, so
 * this moves past the events whose texts are shorter than any that come later, and past the one after. */
static uint64_t skip_cut_texts(TlCtfSearch *search, const TlCtfScannedEvent *sure)
{
    TlCtfScannedEvent events[2 * TL_CTF_MAX_DETOUR] = {*sure};
    unsigned count = 1;
    while (count < G_N_ELEMENTS(events) && tl_ctf_try_event(search, events[count - 1].end, 0, &events[count]))
        count++;
    int64_t shortest = INT64_MAX;
    for (unsigned i = count / 2; i < count; i++) {
        int64_t n_characters = tl_ctf_count_characters(search, &events[i]);
        shortest = MIN(shortest, n_characters);
    }
    unsigned first = 0;
    while (first < count / 2 && tl_ctf_count_characters(search, &events[first]) < shortest)
        first++;
    return events[MIN(first + (first > 0), count - 1)].start;
}

/* Where the first sure event after `position` starts, or the packet's end. */
static uint64_t find_resync_point(TlCtfSearch *search, uint64_t position, uint64_t *ruled_out)
{
    search->met_end = false;
    for (position = MAX(position, *ruled_out) + search->step;
         position < search->packet->end && search->work_left > 0 &&
         !tl_progress_is_cancelled(tl_load_progress(search->load));
         position += search->step) {
        TlCtfScannedEvent sure;
        if (convinces(search, position, &sure) && !has_rival(search, &sure))
            return search->time_size > 0 ? sure.start : skip_cut_texts(search, &sure);
        if (!search->met_end && search->work_left > 0)
            *ruled_out = position;
    }
    return search->packet->end;
}

unsigned tl_ctf_count_sure(TlCtfSearch *search, unsigned count, unsigned after)
{
    const TlCtfScannedEvent *events = (const TlCtfScannedEvent *)search->recent->data;
    for (; count > 0 && after < TL_CTF_MARGIN; count--)
        after += count > 1 ? tl_ctf_evidence(search, &events[count - 2], &events[count - 1]) : 0;
    return count;
}

/* Where no events follow the stop, nothing shows that bytes are misplaced. So the events before it stay,
 * unless their times or texts look wrong. */
static unsigned count_unsuspicious(TlCtfSearch *search, unsigned n_sure, unsigned count)
{
    const TlCtfScannedEvent *events = (const TlCtfScannedEvent *)search->recent->data;
    uint64_t far = tl_ctf_mask(MIN(search->time_size, TL_CTF_MAX_TIME_BITS)) / 16;
    unsigned kept = MIN(MAX(n_sure, 1), count);
    while (kept < count && tl_ctf_elapsed(search, events[kept - 1].clock, events[kept].clock) <= far &&
           tl_ctf_count_characters(search, &events[kept]) >= 0)
        kept++;
    return kept;
}

TlCtfBridge tl_ctf_plan_bridge(TlCtfSearch *search, TlCtfStop *stop)
{
    const TlCtfScannedEvent *events = (const TlCtfScannedEvent *)search->recent->data;
    unsigned in_step = search->time_size > 0 ? stop->n_before : count_in_step(search, stop->n_before);
    unsigned kept = tl_ctf_count_sure(search, in_step, stop->evidence);
    if (kept > 0) {
        search->has_clock = true;
        search->clock = events[kept - 1].clock;
    }
    uint64_t resume = find_resync_point(search, kept < stop->n_before ? events[kept].start : stop->position,
                                        &stop->ruled_out);
    if (resume == search->packet->end && in_step == stop->n_before)
        kept = stop->problem || search->has_skipped ? count_unsuspicious(search, kept, stop->n_before)
                                                    : stop->n_before;
    return (TlCtfBridge){kept, kept < stop->n_before ? events[kept].start : stop->position, resume};
}
