#include "formats/ctf/following/revising.h"

#include "formats/ctf/source/running.h"

static bool is_step(const TlCtfBreak *stream_break)
{
    return stream_break->at == stream_break->resume;
}

static int64_t thread_before(const TlCtfPacket *packet, uint64_t locator)
{
    int64_t tid = packet->running ? tl_ctf_running_at(packet->running, MAX(locator, 1) - 1).tid : TL_UNKNOWN;
    return tid == TL_CTF_UNKNOWN_TID ? TL_UNKNOWN : tid;
}

static int64_t time_at(const TlCtfPacket *packet, uint64_t cycles, int64_t shift)
{
    int64_t time;
    const TlCtfClock *clock = packet->stream_class->clock;
    return clock && tl_ctf_clock_time(clock, cycles, &time) ? tl_time_add(time, shift) : INT64_MIN;
}

/* Returns the shift of the event at its new end. */
static int64_t shorten_part(TlCtfPacket *part, uint64_t end, uint64_t clock)
{
    int64_t shift = part->shift;
    guint n_breaks = 0;
    for (guint i = 0; part->breaks && i < part->breaks->len; i++) {
        const TlCtfBreak *stream_break = &g_array_index(part->breaks, TlCtfBreak, i);
        shift = is_step(stream_break) && stream_break->at <= end ? stream_break->shift : shift;
        n_breaks += stream_break->at < end;
    }
    if (part->breaks)
        g_array_set_size(part->breaks, n_breaks);
    part->end = end;
    part->times.closed = part->times.last = MIN(part->times.last, time_at(part, clock, shift));
    return shift;
}

void tl_ctf_take_back(TlCtfFeed *feed, const TlCtfPacket *part, const TlCtfCapture *capture,
                      TlCtfUpdate *update)
{
    GPtrArray *packets = feed->stream->packets;
    TlCtfIndexed *indexed = &feed->stream->indexed;
    TlCtfPacket **parts = (TlCtfPacket **)packets->pdata;
    guint last = packets->len - 1;
    if (indexed->n_packets < packets->len || !tl_ctf_packets_share_file(parts[last], part))
        return;
    while (last > 0 && parts[last]->first_event > part->first_event &&
           tl_ctf_packets_share_file(parts[last - 1], part))
        last--;

    TlCtfPacket *shortened = parts[last] = tl_ctf_history_copy_packet(update->history, parts[last]);
    uint64_t end = CLAMP(part->first_event, shortened->first_event, shortened->end);
    uint64_t locator = shortened->locator + (end >> shortened->locator_shift);
    int64_t from = time_at(shortened, capture->lowest_clock, shortened->shift);
    tl_load_withdraw(update->load, (TlWithdrawal){from, locator, feed->lookup.end});
    update->withdrawn_from = MIN(update->withdrawn_from, from);

    feed->clocks.shift = shorten_part(shortened, end, capture->clock);
    tl_ctf_turn_back_clocks(&feed->clocks, capture);
    tl_ctf_lookup_shorten(&feed->lookup, last);
    g_ptr_array_set_size(packets, (int)last + 1);
    indexed->n_packets = packets->len;
    indexed->n_counted = MIN(indexed->n_counted, packets->len);
    indexed->last_sound_count = MIN(indexed->last_sound_count, last);
    indexed->clock = capture->clock;
    indexed->last_time = shortened->times.last;
    indexed->tid = thread_before(shortened, locator);
}

/* The first packet that is held tells all that those before it have left. */
static void rewind_stream(TlCtfStream *stream)
{
    TlCtfIndexed *indexed = &stream->indexed;
    const TlCtfPacket *first = stream->packets->pdata[0];
    g_clear_pointer(&indexed->switches, g_array_unref);
    *indexed = (TlCtfIndexed){.lacks_start = indexed->lacks_start};
    if (!indexed->lacks_start)
        return;
    indexed->clock = first->times.clock;
    indexed->tid = thread_before(first, first->first_locator);
    indexed->knows_first_thread = indexed->tid != TL_UNKNOWN;
}

static TlCtfPacket *renew_packet(const TlCtfPacket *old, const TlCtfUpdate *update)
{
    TlCtfPacket *packet = tl_ctf_history_copy_packet(update->history, old);
    packet->running = NULL;
    for (guint i = packet->breaks ? packet->breaks->len : 0; i-- > 0;) {
        if (is_step(&g_array_index(packet->breaks, TlCtfBreak, i)))
            g_array_remove_index(packet->breaks, i);
    }
    if (packet->breaks && packet->breaks->len == 0)
        g_clear_pointer(&packet->breaks, g_array_unref);
    const TlCtfSchema *schema = g_hash_table_lookup(update->successors, old->stream_class->schema);
    const TlCtfStreamClass *stream_class =
        schema ? tl_ctf_schema_stream_class(schema, old->stream_class->id) : NULL;
    packet->stream_class = stream_class ? stream_class : old->stream_class;
    return packet;
}

static void find_steps_again(TlCtfFeed *feed, const TlCtfUpdate *update)
{
    const TlCtfStream *stream = feed->stream;
    const TlCtfPacket *first = stream->packets->pdata[0];
    TlCtfClockState clocks = {.clock = stream->indexed.clock,
                              .shift = stream->indexed.lacks_start ? first->shift : 0,
                              .has_strays = feed->clocks.has_strays};
    tl_ctf_find_clock_steps(stream, 0, &clocks, update->source->n_registers, update->load);
    feed->clocks.shift = clocks.shift;
    feed->clocks.has_strays = clocks.has_strays;
}

void tl_ctf_begin_rereading(TlCtfFeeds *feeds, TlCtfUpdate *update)
{
    tl_load_withdraw_all(update->load);
    tl_ctf_feeds_drop_ranges(feeds);
    g_ptr_array_set_size(update->source->packets, 0);
    for (guint rank = 0; rank < feeds->ranked->len; rank++) {
        TlCtfFeed *feed = feeds->ranked->pdata[rank];
        GPtrArray *packets = feed->stream->packets;
        rewind_stream(feed->stream);
        for (guint i = 0; i < packets->len; i++)
            packets->pdata[i] = renew_packet(packets->pdata[i], update);
        g_ptr_array_extend(update->source->packets, packets, NULL, NULL);
        if (feed->may_step_back)
            find_steps_again(feed, update);
    }
}
