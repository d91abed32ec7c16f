#include "analysis/spans/track-breaks.h"

TlBreakFinder tl_break_finder(const TlSpans *spans)
{
    TlBreakFinder finder = {spans, false};
    for (size_t type = 0; type < spans->trace->n_types; type++)
        finder.has_switches |= spans->meanings[type].sched.role == TL_SCHED_SWITCH;
    return finder;
}

/* Some CPU lost data between the two records. False if that cannot have been of this track. */
static bool is_break(const TlBreakFinder *finder, TlDecoder *decoder, TlTrackKey key, TlEntry before,
                     TlEntry next, bool *own_cpu)
{
    *own_cpu = true;
    if (tl_track_key_kind(key) != TL_TRACK_THREAD)
        return true;
    int64_t cpu_before = tl_decoder_decode(decoder, before, 0)->cpu;
    int64_t cpu_after = tl_decoder_decode(decoder, next, 0)->cpu;
    if (tl_loss_lookup_trusted_until(finder->spans->losses, cpu_before, before.time) < next.time)
        return true;
    *own_cpu = false;
    /* Its CPU lost nothing, so the trace would show it leaving. */
    bool stayed = finder->has_switches &&
                  finder->spans->meanings[before.type].sched.role != TL_SCHED_SWITCH &&
                  cpu_before == cpu_after;
    return !stayed;
}

TlBreak tl_break_find(const TlBreakFinder *finder, TlDecoder *decoder, size_t track, uint64_t after)
{
    const TlGrouping *grouping = finder->spans->grouping;
    const TlIndex *index = grouping->index;
    TlTrackKey key = grouping->tracks[track].key;
    int64_t cpu = tl_track_key_kind(key) == TL_TRACK_CPU ? (int64_t)tl_track_key_id(key) : TL_UNKNOWN;
    for (TlEntry from = tl_index_get(index, track, after);;) {
        int64_t trusted = tl_loss_lookup_trusted_until(finder->spans->losses, cpu, from.time);
        after = trusted < from.time ? after + 1 : tl_index_rank_after(index, track, trusted);
        if (after >= tl_index_count(index, track))
            return (TlBreak){.rank = UINT64_MAX};
        TlEntry before = tl_index_get(index, track, after - 1);
        from = tl_index_get(index, track, after);
        TlBreak found = {MAX(trusted, before.time), .rank = after};
        if (is_break(finder, decoder, key, before, from, &found.own_cpu))
            return found;
    }
}
