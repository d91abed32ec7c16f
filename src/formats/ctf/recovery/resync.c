#include "formats/ctf/recovery/resync.h"

#include "formats/ctf/recovery/bridge.h"
#include "formats/ctf/recovery/edges.h"

#include <inttypes.h>

/* More than this is not an event that is half written, and tells no more of how a capture began. */
#define LONG_STRETCH_BITS (UINT64_C(8) << 16)
#define LEAST_RECENT 4096

struct TlCtfResync {
    TlCtfSearch search;       /* between calls, only what it knows of the events so far holds */
    uint64_t position, clock; /* of its walker */
    bool has_begun;
    bool is_damaged;  /* odd times alone are no damage: only a stream with a fault is doubted */
    bool has_stopped; /* at `stop`, which is not yet bridged */
    TlCtfStop stop;

    /* The run of events since the last damage. */
    uint64_t count, first_clock;
    unsigned room;
};

bool tl_ctf_needs_resync(const TlCtfPacket *packet, const TlCtfWalker *walker, uint64_t start)
{
    if (walker->fault != TL_CTF_FAULT_END)
        return packet->is_bare && walker->fault != TL_CTF_FAULT_EMPTY;
    /* Without times, reading can be out of step all the way to the end. */
    return packet->is_bare && !packet->cut &&
           (packet->end - start > TL_CTF_CUT_EVENT_BITS || !packet->stream_class->clock);
}

/* Other bytes can read as events and then fall in step again, with no fault. Their times give them away: they
 * lead far off and back. Gives the number of the recent events before those, or 0. */
static unsigned find_detour(const TlCtfSearch *search, uint64_t usual_gap)
{
    const TlCtfScannedEvent *events = (const TlCtfScannedEvent *)search->recent->data;
    unsigned last = search->recent->len - 1;
    uint64_t near = tl_ctf_mask(MIN(search->time_size, TL_CTF_MAX_TIME_BITS)) / 32;
    if (last < 2 || usual_gap >= near / 2 ||
        tl_ctf_elapsed(search, events[last - 1].clock, events[last].clock) <= near ||
        (search->time_size > TL_CTF_MAX_TIME_BITS &&
         tl_ctf_elapsed(search, events[last].clock, events[last - 1].clock) <= near))
        return 0;
    for (unsigned back = 2; back <= MIN(last, TL_CTF_MAX_DETOUR); back++) {
        if (tl_ctf_elapsed(search, events[last - back].clock, events[last].clock) <= near)
            return last - back + 1;
    }
    return 0;
}

static void begin_run(TlCtfResync *resync)
{
    g_array_set_size(resync->search.recent, 0);
    resync->count = 0;
    resync->room = LEAST_RECENT;
}

static void stop_at(TlCtfResync *resync, TlCtfStop stop)
{
    resync->stop = stop;
    resync->has_stopped = resync->is_damaged = true;
}

static void note_event(TlCtfResync *resync, const TlCtfScannedEvent *event)
{
    TlCtfSearch *search = &resync->search;
    GArray *recent = g_array_append_vals(search->recent, event, 1);
    const TlCtfScannedEvent *events = (const TlCtfScannedEvent *)recent->data;
    uint64_t count = resync->count++;
    resync->first_clock = count ? resync->first_clock : event->clock;
    uint64_t usual_gap = recent->len > TL_CTF_MAX_DETOUR + 1
                             ? (events[recent->len - 1 - TL_CTF_MAX_DETOUR].clock - resync->first_clock) /
                                   (count - TL_CTF_MAX_DETOUR)
                             : 0;
    unsigned n_before = resync->is_damaged ? find_detour(search, usual_gap) : 0;
    if (n_before > 0) {
        stop_at(resync,
                (TlCtfStop){events[n_before].start, n_before, 0,
                            g_strdup("Expected a time between those of the events around it, found another."),
                            0});
    } else if (recent->len == resync->room && search->time_size > 0) {
        unsigned n_sure = tl_ctf_count_sure(search, recent->len - TL_CTF_MAX_DETOUR, 0);
        g_array_remove_range(recent, 0, n_sure > TL_CTF_MAX_RUN ? n_sure - TL_CTF_MAX_RUN : 0);
        resync->room = MAX(resync->room, 2 * recent->len);
    }
}

/* At the first fault, the events before it are read again with doubt: all, unless they are shown by now. */
static void doubt_earlier_events(TlCtfResync *resync, const TlCtfCapture *capture)
{
    TlCtfSearch *search = &resync->search;
    resync->is_damaged = true;
    if (capture->bits_taken == 0) {
        tl_ctf_search_rewind(search);
        begin_run(resync);
    } else if (search->recent->len > 0) {
        const TlCtfScannedEvent *first = &g_array_index(search->recent, TlCtfScannedEvent, 0);
        search->walker.position = first->start;
        search->walker.clock = first->clock;
        resync->count -= search->recent->len;
        g_array_set_size(search->recent, 0);
    }
}

static bool may_yet_be_read(const TlCtfSearch *search, const TlCtfCapture *capture, uint64_t start)
{
    if (search->walker.fault == TL_CTF_FAULT_END)
        return capture->is_growing && search->packet->end - start <= LONG_STRETCH_BITS;
    return search->walker.fault == TL_CTF_FAULT_EVENT_CLASS && capture->expects_metadata;
}

/* Reads from the walker's position on. Without a stop, it leaves the walker after the last whole event. */
static void read_to_stop(TlCtfResync *resync, const TlCtfCapture *capture)
{
    TlCtfSearch *search = &resync->search;
    TlCtfWalker *walker = &search->walker;
    while (!resync->has_stopped && !tl_ctf_scan_is_done(walker, search->packet) &&
           !tl_progress_is_cancelled(tl_load_progress(search->load))) {
        uint64_t position = walker->position;
        uint64_t before = walker->clock;
        TlCtfScannedEvent event;
        if (tl_ctf_scan_event(walker, search->stream_class, &event)) {
            note_event(resync, &event);
            continue;
        }
        walker->position = position;
        walker->clock = before;
        if (may_yet_be_read(search, capture, event.start) ||
            (!resync->is_damaged && !tl_ctf_needs_resync(search->packet, walker, event.start)))
            return;
        if (!resync->is_damaged) {
            doubt_earlier_events(resync, capture);
            continue;
        }
        /* An ID that the metadata lacks may well come with a true time. */
        bool has_header = walker->fault == TL_CTF_FAULT_EVENT_CLASS;
        stop_at(resync, (TlCtfStop){event.start, search->recent->len,
                                    has_header ? tl_ctf_time_evidence(search, before, event.clock) : 0,
                                    tl_ctf_is_at_end(search, &event) ? NULL : tl_ctf_fault_text(walker), 0});
    }
}

/* The last event before the damage is taken back too, so that one part of the stream has both sides of it. */
static void take_back(TlCtfSearch *search, TlCtfBridge bridge, TlCtfCapture *capture)
{
    const TlCtfScannedEvent *events = (const TlCtfScannedEvent *)search->recent->data;
    uint64_t position = bridge.n_kept > 0 ? events[bridge.n_kept - 1].start : bridge.from;
    if (position >= capture->bits_taken)
        return;
    capture->lowest_clock = capture->takes_back ? MIN(capture->lowest_clock, search->clock) : search->clock;
    capture->clock = search->walker.clock = search->clock;
    search->walker.position = position;
    for (TlCtfScannedEvent event; search->walker.position < capture->bits_taken &&
                                  tl_ctf_scan_event(&search->walker, search->stream_class, &event);)
        capture->lowest_clock = MIN(capture->lowest_clock, event.clock);
    capture->bits_taken = position;
    capture->takes_back = true;
}

static void skip(TlCtfSearch *search, const TlCtfStop *stop, TlCtfBridge bridge)
{
    TlCtfPacket *packet = search->packet;
    search->has_skipped = true;
    tl_ctf_packet_add_break(packet, (TlCtfBreak){.at = bridge.from, .resume = bridge.resume});
    tl_report_diagnostic(
        tl_load_report(search->load), TL_SEVERITY_DAMAGE, tl_mapped_file_name(packet->file),
        (int64_t)tl_ctf_packet_offset(packet, stop->position),
        "%s Bytes %" PRIu64 " to %" PRIu64 " are skipped.",
        stop->problem ? stop->problem : "Expected the rest of an event, found the end of the file.",
        tl_ctf_packet_offset(packet, bridge.from), tl_ctf_packet_offset(packet, bridge.resume - 1));
}

/* Leaves the walker where reading goes on or, if only more bytes can tell that, before the damage. */
static void cross_stop(TlCtfResync *resync, TlCtfCapture *capture)
{
    TlCtfSearch *search = &resync->search;
    TlCtfBridge bridge = tl_ctf_plan_bridge(search, &resync->stop);
    bool reaches_end = bridge.resume == search->packet->end;
    search->walker.position = bridge.from;
    if (capture->is_growing && (reaches_end || (search->met_end && !capture->is_due)))
        return;
    if (resync->stop.problem || bridge.from != resync->stop.position || !reaches_end) {
        take_back(search, bridge, capture);
        skip(search, &resync->stop, bridge);
    }
    search->walker.position = bridge.resume;
    search->walker.clock = search->clock;
    g_clear_pointer(&resync->stop.problem, g_free);
    resync->has_stopped = false;
    begin_run(resync);
}

TlCtfResync *tl_ctf_resync_new(void)
{
    TlCtfResync *resync = g_new0(TlCtfResync, 1);
    resync->search.recent = g_array_new(false, false, sizeof(TlCtfScannedEvent));
    begin_run(resync);
    return resync;
}

void tl_ctf_resync_free(TlCtfResync *resync)
{
    g_array_unref(resync->search.recent);
    g_free(resync->stop.problem);
    g_free(resync);
}

static void begin_call(TlCtfResync *resync, TlCtfPacket *packet, uint32_t n_registers, TlLoad *load)
{
    TlCtfSearch *search = &resync->search;
    const TlCtfSearch earlier = *search;
    tl_ctf_search_init(search, packet, n_registers, load);
    g_array_unref(search->recent);
    search->recent = earlier.recent;
    if (!resync->has_begun)
        return;
    search->has_skipped = earlier.has_skipped;
    search->has_clock = earlier.has_clock;
    search->clock = earlier.clock;
    search->walker.position = resync->position;
    search->walker.clock = resync->clock;
}

static void end_call(TlCtfResync *resync)
{
    resync->has_begun = true;
    resync->position = resync->search.walker.position;
    resync->clock = resync->search.walker.clock;
    g_array_ref(resync->search.recent);
    tl_ctf_search_clear(&resync->search);
}

/* Metadata that has grown gives other classes for the same events. */
static void renew_classes(TlCtfResync *resync)
{
    TlCtfSearch *search = &resync->search;
    const TlCtfWalker walker = search->walker;
    for (unsigned i = 0; i < search->recent->len; i++) {
        TlCtfScannedEvent *event = &g_array_index(search->recent, TlCtfScannedEvent, i);
        search->walker.position = event->start;
        event->event_class = tl_ctf_enter_event(&search->walker, search->stream_class);
        if (!event->event_class)
            g_array_set_size(search->recent, i);
    }
    resync->stop.n_before = MIN(resync->stop.n_before, search->recent->len);
    search->walker = walker;
}

static void look_for_stump(TlCtfResync *resync, uint32_t n_registers)
{
    TlCtfSearch *search = &resync->search;
    if (resync->is_damaged || resync->position > LONG_STRETCH_BITS ||
        !tl_ctf_starts_in_event(search->packet, n_registers, search->load))
        return;
    tl_ctf_search_rewind(search);
    stop_at(resync, (TlCtfStop){.position = search->packet->first_event,
                                .problem = g_strdup(
                                    "Expected an event, found the rest of one that began before the file.")});
}

void tl_ctf_resync_on(TlCtfResync *resync, TlCtfPacket *packet, TlCtfCapture *capture, uint32_t n_registers,
                      TlLoad *load)
{
    begin_call(resync, packet, n_registers, load);
    if (capture->has_new_schema)
        renew_classes(resync);
    look_for_stump(resync, n_registers);
    for (read_to_stop(resync, capture); resync->has_stopped; read_to_stop(resync, capture)) {
        cross_stop(resync, capture);
        if (resync->has_stopped)
            break;
    }
    end_call(resync);
    capture->end = resync->position;
    unsigned time_size = MIN(resync->search.time_size, TL_CTF_MAX_TIME_BITS);
    capture->leap = time_size >= 32 ? tl_ctf_mask(time_size) / 16 : INT64_MAX;
    capture->is_in_doubt = resync->has_stopped;
}

static bool has_fault(TlCtfPacket *packet, uint32_t n_registers, TlLoad *load)
{
    g_auto(TlCtfSearch) search;
    tl_ctf_search_init(&search, packet, n_registers, load);
    for (TlCtfScannedEvent event;
         !tl_ctf_scan_is_done(&search.walker, packet) && !tl_progress_is_cancelled(tl_load_progress(load));) {
        if (!tl_ctf_scan_event(&search.walker, search.stream_class, &event))
            return tl_ctf_needs_resync(packet, &search.walker, event.start);
    }
    return false;
}

void tl_ctf_resync(TlCtfPacket *packet, uint32_t n_registers, TlLoad *load)
{
    if (!packet->is_bare || packet->stream_class->n_events == 0 ||
        (!tl_ctf_starts_in_event(packet, n_registers, load) && !has_fault(packet, n_registers, load)))
        return;
    TlCtfResync *resync = tl_ctf_resync_new();
    tl_ctf_resync_on(resync, packet, &(TlCtfCapture){0}, n_registers, load);
    tl_ctf_resync_free(resync);
}
