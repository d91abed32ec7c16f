#include "formats/ctf/recovery/clock-steps.h"

#include "formats/ctf/recovery/event-scan.h"

#include <inttypes.h>

/* Parts of a second. */
#define JITTER 1000000 /* between the clocks of CPUs */
#define LATE 1000      /* an interrupt can hold up the writing of an event for so long */
#define FAR 10

typedef struct {
    TlCtfPacket *packet;
    uint64_t position;
    uint64_t clock;
} Reading;

typedef struct {
    TlLoad *load;
    Reading last, before_last;   /* those that are in order; no packet where there is none */
    Reading fall, peak;          /* an event far behind the one before it, and that one */
    unsigned confirmations_left; /* 0 unless `fall` is in doubt */
    Reading resumed;             /* the first event after the last step */
    int64_t shift;
    bool has_strays;
} Search;

bool tl_ctf_clock_falls(const TlCtfClock *clock, uint64_t before, uint64_t after)
{
    return clock && after < before && before - after > clock->frequency / JITTER;
}

static bool is_behind(const Reading *before, const Reading *after, unsigned part_of_second)
{
    return after->clock < before->clock &&
           before->clock - after->clock > after->packet->stream_class->clock->frequency / part_of_second;
}

/* Less is far too if the counter looks to have started again. */
static bool is_far_behind(const Reading *before, const Reading *after)
{
    return is_behind(before, after, after->clock < before->clock / 2 ? LATE : FAR);
}

static int64_t written_time(const Reading *reading)
{
    int64_t time = 0;
    tl_ctf_clock_time(reading->packet->stream_class->clock, reading->clock, &time);
    return time;
}

static void warn(const Search *search, const Reading *at, const char *message)
{
    tl_report_diagnostic(tl_load_report(search->load), TL_SEVERITY_WARNING,
                         tl_mapped_file_name(at->packet->file),
                         (int64_t)tl_ctf_packet_offset(at->packet, at->position), "%s", message);
}

static void report_stray(Search *search, const Reading *stray)
{
    if (!search->has_strays)
        warn(search, stray,
             "An event's time is out of order with those of its neighbours. It is shown at that time.");
    search->has_strays = true;
}

static void report_retiming(const Search *search, const Reading *last)
{
    if (!search->resumed.packet)
        return;
    int64_t begin = written_time(&search->resumed);
    int64_t end = MAX(begin, written_time(last));
    tl_load_add_retiming(search->load, &(TlRetiming){begin, end, tl_time_add(begin, search->shift),
                                                     tl_time_add(end, search->shift)});
}

static void take_step(Search *search)
{
    report_retiming(search, &search->peak);
    int64_t fall = tl_time_subtract(written_time(&search->peak), written_time(&search->fall));
    /* Nothing tells how much time passed, so no span or state may be measured across the step. */
    int64_t before = tl_time_add(written_time(&search->peak), search->shift);
    tl_load_add_blind_spot(search->load,
                           &(TlBlindSpot){before, tl_time_add(before, 1), search->fall.packet->cpu});
    search->shift = tl_time_add(search->shift, tl_time_add(fall, 1));
    search->resumed = search->fall;
    search->confirmations_left = 0;
    tl_ctf_packet_add_break(search->fall.packet,
                            (TlCtfBreak){search->fall.position, search->fall.position, search->shift});
    g_autofree char *message = g_strdup_printf("The clock steps back by %" PRId64 ".%09" PRId64
                                               " s. The events from here on are moved to follow "
                                               "those before, as if no time had passed in between.",
                                               (int64_t)(fall / TL_NS_PER_S), (int64_t)(fall % TL_NS_PER_S));
    warn(search, &search->fall, message);
}

static void dismiss_fall(Search *search)
{
    if (is_behind(&search->peak, &search->fall, LATE))
        report_stray(search, &search->fall);
    search->confirmations_left = 0;
    search->last = search->peak;
}

/* After a step the clock makes up for the fall at its usual pace. After late events it jumps. */
static bool has_crept_back(const Search *search, const Reading *now)
{
    return search->last.clock > search->fall.clock &&
           (now->clock - search->last.clock) / TL_CTF_CONFIRMATIONS <=
               search->last.clock - search->fall.clock;
}

static void check_event(Search *search, Reading now)
{
    if (search->confirmations_left > 0 && now.clock >= search->peak.clock) {
        if (has_crept_back(search, &now))
            take_step(search);
        else
            dismiss_fall(search);
    }
    bool is_far = search->last.packet && is_far_behind(&search->last, &now);
    bool was_spike = is_far && search->before_last.packet && now.clock >= search->before_last.clock;
    if (search->confirmations_left > 0 && (--search->confirmations_left == 0 || (is_far && !was_spike)))
        take_step(search);
    bool falls =
        is_far || (search->last.packet && search->confirmations_left == 0 &&
                   tl_ctf_clock_falls(now.packet->stream_class->clock, search->last.clock, now.clock));
    if (was_spike) {
        report_stray(search, &search->last);
    } else if (falls) {
        search->peak = search->last;
        search->fall = now;
        search->confirmations_left = TL_CTF_CONFIRMATIONS;
    }
    search->before_last = falls ? (Reading){0} : search->last;
    search->last = now;
}

static void walk_packet(Search *search, TlCtfWalker *walker, TlCtfPacket *packet)
{
    walker->clock = tl_ctf_packet_clock(packet, walker->clock);
    tl_ctf_enter_packet(walker, packet);
    /* Steps are added to the packet's own array meanwhile. */
    g_autoptr(GArray) gaps = packet->breaks ? g_array_copy(packet->breaks) : NULL;
    unsigned n_passed = 0;
    for (TlCtfScannedEvent event; tl_ctf_scan_goes_on(walker, packet, gaps, &n_passed) &&
                                  !tl_progress_is_cancelled(tl_load_progress(search->load)) &&
                                  tl_ctf_scan_event(walker, packet->stream_class, &event);)
        check_event(search, (Reading){packet, event.start, event.clock});
}

static int compare_breaks(const void *left, const void *right)
{
    const TlCtfBreak *a = left;
    const TlCtfBreak *b = right;
    return (a->at > b->at) - (a->at < b->at);
}

static void hand_on_shifts(const TlCtfStream *stream, unsigned first, int64_t shift)
{
    for (unsigned i = first; i < stream->packets->len; i++) {
        TlCtfPacket *packet = stream->packets->pdata[i];
        packet->shift = shift;
        if (!packet->breaks)
            continue;
        g_array_sort(packet->breaks, compare_breaks);
        for (unsigned j = 0; j < packet->breaks->len; j++) {
            const TlCtfBreak *stream_break = &g_array_index(packet->breaks, TlCtfBreak, j);
            if (stream_break->at == stream_break->resume)
                shift = stream_break->shift;
            if (stream_break->at ==
                tl_ctf_align(packet->first_event, packet->stream_class->header_plan.align))
                packet->shift = shift;
        }
    }
}

static Search resume_search(const TlCtfStream *stream, unsigned first, const TlCtfClockState *state,
                            TlLoad *load)
{
    Search search = {.load = load, .shift = state->shift, .has_strays = state->has_strays};
    TlCtfPacket *before = first > 0 ? stream->packets->pdata[first - 1] : NULL;
    if (!before || !before->stream_class->clock)
        return search;
    if (state->n_known > 0)
        search.last = (Reading){before, before->end, state->last};
    if (state->n_known > 1)
        search.before_last = (Reading){before, before->end, state->before_last};
    if (state->shift != 0)
        search.resumed = search.last;
    return search;
}

void tl_ctf_find_clock_steps(const TlCtfStream *stream, unsigned first, TlCtfClockState *state,
                             uint32_t n_registers, TlLoad *load)
{
    g_autofree uint64_t *registers = g_new0(uint64_t, n_registers);
    TlCtfWalker walker = {.registers = registers, .clock = state->clock};
    Search search = resume_search(stream, first, state, load);
    for (unsigned i = first; i < stream->packets->len; i++) {
        TlCtfPacket *packet = stream->packets->pdata[i];
        const TlCtfPacket *before = search.last.packet;
        /* Only their numbers can tell that one file goes on from another that it overlaps. */
        if (before && !tl_ctf_packets_share_file(before, packet) &&
            packet->sequence.value <= before->sequence.value && search.shift == 0)
            search.last = (Reading){0};
        if (packet->stream_class->clock)
            walk_packet(&search, &walker, packet);
    }
    if (search.confirmations_left == TL_CTF_CONFIRMATIONS && !is_far_behind(&search.peak, &search.fall))
        dismiss_fall(&search);
    if (search.confirmations_left > 0)
        take_step(&search);
    if (search.last.packet)
        report_retiming(&search, &search.last);
    hand_on_shifts(stream, first, state->shift);
    state->shift = search.shift;
    state->has_strays = search.has_strays;
}
