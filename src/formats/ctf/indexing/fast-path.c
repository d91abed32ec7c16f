#include "formats/ctf/indexing/fast-path.h"

#include "formats/ctf/indexing/indexer.h"
#include "model/index/stretch.h"

/* The processor does not fetch ahead across pages by itself. */
#define FETCH_AHEAD 1024
#define PACKED_WORDS 4

static const uint8_t *context_words(const TlCtfContextPlan *plan, const uint8_t *data, uint64_t start)
{
    return data + start / 8 + plan->first_byte;
}

/* Where events may start so that their headers and contexts can be read without further checks. */
static uint64_t safe_limit(const TlCtfPacket *packet)
{
    const TlCtfStreamClass *stream_class = packet->stream_class;
    uint64_t reach = (uint64_t)stream_class->header_plan.bits + stream_class->context_plan.align +
                     stream_class->context_plan.bits + sizeof(uint64_t[PACKED_WORDS]) * 8;
    return packet->bytes.size * 8 - MIN(reach, packet->bytes.size * 8);
}

bool tl_ctf_fast_path_remember(TlCtfFastPath *fast_path, const TlCtfPacket *packet, uint64_t position)
{
    const TlCtfContextPlan *plan = &packet->stream_class->context_plan;
    if (!plan->is_fixed || !packet->stream_class->clock || position >= safe_limit(packet))
        return false;
    const uint8_t *words = context_words(plan, packet->bytes.data, tl_ctf_align(position, plan->align));
    for (size_t i = 0; i < plan->n_words; i++)
        fast_path->context[i] = tl_peek_u64(words + 8 * i, false);
    return true;
}

/* The loop is compiled once for each, so that what is known costs nothing. */
typedef enum {
    LAYOUT_ANY,
    LAYOUT_PACKED,         /* little-endian, aligned to bytes, in nanoseconds, with no watched context */
    LAYOUT_PACKED_CONTEXT, /* the same with up to PACKED_WORDS of it */
} Layout;

static Layout layout_of(const TlCtfStreamClass *stream_class)
{
    const TlCtfHeaderPlan *header = &stream_class->header_plan;
    const TlCtfContextPlan *context = &stream_class->context_plan;
    if (header->id.big_endian || header->id.shift || header->time.big_endian || header->align != 8 ||
        header->bits % 8 || context->align > 8 || context->n_words > PACKED_WORDS ||
        stream_class->clock->frequency != TL_NS_PER_S)
        return LAYOUT_ANY;
    return context->n_words ? LAYOUT_PACKED_CONTEXT : LAYOUT_PACKED;
}

G_ALWAYS_INLINE static inline bool context_differs(const TlCtfFastPath *fast_path, const uint64_t *masks,
                                                   const uint8_t *words, size_t n_words)
{
    uint64_t difference = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < n_words; i++)
        difference |= (tl_peek_u64(words + 8 * i, false) ^ fast_path->context[i]) & masks[i];
    return difference != 0;
}

/* Gives the event's end in bits, or UINT64_MAX after a fault. */
G_GNUC_NO_INLINE static uint64_t skip_body(TlCtfWalker *walker, const TlCtfStreamClass *stream_class,
                                           uint64_t id, uint64_t start)
{
    const TlCtfContextPlan *context = &stream_class->context_plan;
    walker->registers[stream_class->header_plan.id_register] = id;
    walker->position = tl_ctf_align(start + stream_class->header_plan.bits, context->align) + context->bits;
    walker->budget = TL_CTF_MAX_VALUES;
    return tl_ctf_run_plan(walker, stream_class->shortcuts[id].plan) ? walker->position : UINT64_MAX;
}

/* One of a switch's threads, if the job has met it under this name. */
static inline TlCtfSeenTrack *known_thread(const TlCtfIndexer *indexer, const uint8_t *event,
                                           struct TlCtfThreadPlace place)
{
    int64_t tid = (int32_t)tl_peek_u32(event + place.tid, false);
    TlTrackKey key = tl_ctf_thread_track(indexer->schema, tid, indexer->packet->cpu);
    TlCtfSeenTrack *known = tl_ctf_seen_tracks_slot(&indexer->seen, key);
    return tl_ctf_seen_track_is(known, key, event + place.name) ? known : NULL;
}

typedef struct {
    TlCtfSeenTrack *previous, *next;
} Switch;

/* It has a `next` only if it leaves the running thread and tells nothing new. */
static inline Switch read_switch(const TlCtfIndexer *indexer, const uint8_t *event)
{
    const TlCtfSwitchPlan *plan = &indexer->packet->stream_class->switch_plan;
    if (!indexer->job->running || indexer->job->leader || indexer->running_tid == TL_UNKNOWN)
        return (Switch){0};
    TlCtfSeenTrack *previous = known_thread(indexer, event, plan->previous);
    if (!previous || previous->key != indexer->fast_path.track)
        return (Switch){0};
    return (Switch){previous, known_thread(indexer, event, plan->next)};
}

/* Positions are in bytes here. All that the loop reads is copied first, or each store would have it read
 * again. */
G_ALWAYS_INLINE static inline void run(TlCtfIndexer *indexer, uint64_t limit, TlIndexStretch stretch,
                                       const Layout layout)
{
    TlCtfFastPath *fast_path = &indexer->fast_path;
    TlCtfWalker *walker = &indexer->walker;
    const TlCtfPacket *packet = indexer->packet;
    const TlCtfStreamClass *stream_class = packet->stream_class;
    const TlCtfHeaderPlan header = stream_class->header_plan;
    const TlCtfContextPlan *context = &stream_class->context_plan;
    const TlCtfShortcut *shortcuts = stream_class->shortcuts;
    const size_t n_shortcuts = stream_class->n_shortcuts;
    const bool packed = layout != LAYOUT_ANY;
    const int64_t zero = fast_path->clock.offset_ns + (int64_t)fast_path->clock.offset_cycles;
    const uint8_t *data = packet->bytes.data;
    const uint64_t packet_end = packet->end / 8;
    const uint64_t first_locator = packet->locator;
    const uint64_t align = packed ? 1 : MAX(header.align / 8, 1);
    uint64_t position = walker->position / 8;
    uint64_t clock = walker->clock;

    for (uint64_t start; (start = tl_ctf_align(position, align)) < limit;) {
        const uint8_t *event = data + start;
        __builtin_prefetch(event + FETCH_AHEAD);
        uint64_t id = packed ? tl_peek_u64(event + header.id.byte, false) & header.id.mask
                             : tl_ctf_peek(event, &header.id);
        if (G_UNLIKELY(id >= n_shortcuts))
            break;
        uint64_t context_start = tl_ctf_align(start * 8 + header.bits, packed ? 1 : context->align);
        if (layout != LAYOUT_PACKED &&
            G_UNLIKELY(context_differs(fast_path, context->masks, context_words(context, data, context_start),
                                       packed ? PACKED_WORDS : context->n_words)))
            break;

        const TlCtfShortcut *shortcut = &shortcuts[id];
        uint64_t end = start + shortcut->size;
        Switch threads = {0};
        if (G_UNLIKELY(end > packet_end))
            break;
        if (G_UNLIKELY(shortcut->pass != TL_CTF_PASS_FIXED)) {
            if (shortcut->pass == TL_CTF_PASS_STRING) {
                const uint8_t *nul = memchr(data + end, 0, packet_end - end);
                end = nul ? (uint64_t)(nul + 1 - data) + shortcut->rest : UINT64_MAX;
            } else if (shortcut->pass == TL_CTF_PASS_BY_PLAN) {
                uint64_t bits = skip_body(walker, stream_class, id, start * 8);
                /* Spare bits may be the start of the next event. */
                end = bits % 8 && header.align < 8 ? UINT64_MAX : bits / 8 + (bits % 8 != 0);
            } else if (layout == LAYOUT_PACKED && shortcut->pass == TL_CTF_PASS_SWITCH) {
                threads = read_switch(indexer, event);
                end = threads.next ? end : UINT64_MAX;
            } else {
                break;
            }
            if (G_UNLIKELY(end > packet_end))
                break;
        }

        uint64_t low_bits = packed ? tl_peek_u64(event + header.time.byte, false) >> header.time.shift
                                   : tl_ctf_peek(event, &header.time);
        uint64_t cycles = tl_ctf_widen(clock, low_bits, header.time.mask);
        int64_t time = (int64_t)((uint64_t)zero + cycles);
        bool in_range = packed ? time >= zero : tl_ctf_clock_time(&fast_path->clock, cycles, &time);
        uint64_t locator = first_locator + (packed ? start : start * 8 >> packet->locator_shift);
        if (G_UNLIKELY(!in_range || !tl_index_stretch_add(&stretch, time, shortcut->type, locator)))
            break;
        position = end;
        clock = cycles;
        if (!threads.next)
            continue;
        TlTrackKey next_track = threads.next->key;
        threads.previous->repeated_at = threads.next->repeated_at = time;
        indexer->moment = (TlMoment){time, locator};
        tl_ctf_switch_to(indexer, (int32_t)tl_peek_u32(event + stream_class->switch_plan.next.tid, false),
                         next_track);
        fast_path->track = next_track;
        tl_index_stretch_end(&stretch);
        /* One that fails to begin stays as it was, and ends again without effect. */
        if (!tl_index_stretch_begin(&stretch, indexer->writer, next_track, time, fast_path->until))
            break;
    }
    tl_index_stretch_end(&stretch);
    walker->position = position * 8;
    walker->clock = clock;
}

void tl_ctf_fast_path_run(TlCtfIndexer *indexer, uint64_t limit)
{
    const TlCtfFastPath *fast_path = &indexer->fast_path;
    TlIndexStretch stretch;
    uint64_t position =
        tl_ctf_align(indexer->walker.position, indexer->packet->stream_class->header_plan.align);
    limit = MIN(limit, safe_limit(indexer->packet));
    if (position % 8 || position >= limit ||
        !tl_index_stretch_begin(&stretch, indexer->writer, fast_path->track, fast_path->from,
                                fast_path->until))
        return;
    indexer->walker.position = position;
    limit = (limit + 7) / 8;
    Layout layout = layout_of(indexer->packet->stream_class);
    if (layout == LAYOUT_PACKED)
        run(indexer, limit, stretch, LAYOUT_PACKED);
    else if (layout == LAYOUT_PACKED_CONTEXT)
        run(indexer, limit, stretch, LAYOUT_PACKED_CONTEXT);
    else
        run(indexer, limit, stretch, LAYOUT_ANY);
    if (fast_path->is_named && indexer->walker.position > position)
        tl_ctf_clock_time(&fast_path->clock, indexer->walker.clock,
                          &tl_ctf_seen_tracks_slot(&indexer->seen, fast_path->track)->repeated_at);
}
