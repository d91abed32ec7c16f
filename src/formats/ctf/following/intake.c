#include "formats/ctf/following/intake.h"

#include "base/parallel.h"
#include "formats/ctf/following/revising.h"
#include "formats/ctf/source/streams.h"

/* A serial line that is silent for so long has sent all that it has for now. */
#define SILENCE_US (150 * INT64_C(1000))

typedef struct {
    TlCtfPacket *packet; /* in its file's list */
    TlCtfWatchedFile *file;
    TlCtfVetted vetted; /* after it */
    bool is_copy;       /* of a packet that the stream has, or has had */
    bool is_late;       /* it belongs before one that the stream has */
} Candidate;

/* The new packets of one feed. */
typedef struct {
    TlCtfFeed *feed;
    GPtrArray *files;
    GArray *candidates;
    bool is_damaged;
} Batch;

typedef struct {
    TlCtfFeeds *feeds;
    GPtrArray *batches;
    bool has_many_folders;
    TlCtfUpdate *update;
} Intake;

static void free_batch(void *data)
{
    Batch *batch = data;
    g_ptr_array_unref(batch->files);
    g_array_unref(batch->candidates);
    g_free(batch);
}

static void gather(const Intake *intake, const TlCtfWatchedFiles *files)
{
    g_autoptr(GHashTable) by_feed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < files->all->len; i++) {
        TlCtfWatchedFile *file = files->all->pdata[i];
        if (file->damage) {
            tl_report_add_all(tl_load_report(intake->update->load), file->damage);
            intake->update->is_inexact = true;
        }
        if (file->scan.packets->len == 0)
            continue;
        /* Until it has a stream, the metadata may have been too short to tell which. */
        if (!file->feed || (!file->feed->stream && file->scan.stream_id.size))
            file->feed = tl_ctf_feed_of(intake->feeds, &file->scan);
        Batch *batch = g_hash_table_lookup(by_feed, file->feed);
        if (!batch) {
            batch = g_new(Batch, 1);
            *batch =
                (Batch){file->feed, g_ptr_array_new(), g_array_new(false, false, sizeof(Candidate)), false};
            g_ptr_array_add(intake->batches, batch);
            g_hash_table_insert(by_feed, file->feed, batch);
        }
        g_ptr_array_add(batch->files, file);
        batch->is_damaged |= file->damage != NULL;
    }
}

static void list_candidates(Batch *batch)
{
    g_autoptr(GPtrArray) packets = g_ptr_array_new();
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL); /* by mapping */
    for (guint i = 0; i < batch->files->len; i++) {
        TlCtfWatchedFile *file = batch->files->pdata[i];
        g_hash_table_insert(files, file->scan.mapping, file);
        for (guint j = 0; j < file->scan.packets->len; j++)
            g_ptr_array_add(packets, &g_array_index(file->scan.packets, TlCtfPacket, j));
    }
    tl_ctf_order_packets(packets);
    for (guint i = 0; i < packets->len; i++) {
        TlCtfPacket *packet = packets->pdata[i];
        g_array_append_vals(batch->candidates,
                            &(Candidate){.packet = packet, .file = g_hash_table_lookup(files, packet->file)},
                            1);
    }
}

static bool is_known(const TlCtfStream *stream, const TlCtfPacket *packet)
{
    const TlCtfPacket *const *known = (const TlCtfPacket *const *)stream->packets->pdata;
    if (stream->indexed.lacks_start && tl_ctf_compare_packets(packet, known[0]) < 0)
        return true;
    for (unsigned count = stream->packets->len; count > 1; count -= count / 2)
        known += tl_ctf_compare_packets(known[count / 2], packet) <= 0 ? count / 2 : 0;
    return tl_ctf_packet_is_copy(packet, *known);
}

/* For a packet from another file than the one before it: whether it can be taken now. */
static bool is_in_turn(const Batch *batch, Candidate *candidate, const TlCtfPacket *before,
                       TlCtfUpdate *update)
{
    const TlCtfStream *stream = batch->feed->stream;
    const TlCtfPacket *packet = candidate->packet;
    int order = tl_ctf_compare_packets(before, packet);
    candidate->is_copy = order >= 0 && stream && is_known(stream, packet);
    if (candidate->is_copy)
        return true;
    candidate->is_late = order > 0 && stream && candidate->file->capture.bits_taken == 0;
    if (candidate->is_late)
        return true;
    if (order >= 0)
        update->is_inexact = true;
    bool leaves_gap = packet->sequence.size == 64 && packet->sequence.value - before->sequence.value > 1;
    return !leaves_gap || update->is_last || batch->is_damaged || candidate->file->appeared_at == 0 ||
           update->now - candidate->file->appeared_at > TL_CTF_PATIENCE_US;
}

static bool is_due(const TlCtfFeed *feed, const Candidate *candidate, const TlCtfUpdate *update)
{
    return update->is_last ||
           (feed->in_doubt_since && update->now - feed->in_doubt_since > TL_CTF_PATIENCE_US) ||
           (candidate->packet->is_bare && update->now - candidate->file->grown_at > SILENCE_US);
}

/* Late packets wait until all may be read again. The stream's other files go on meanwhile. */
static void put_off_late_files(const Batch *batch)
{
    const GPtrArray *known = batch->feed->stream->packets;
    const TlCtfPacket *last = known->pdata[known->len - 1];
    for (guint i = batch->files->len; i-- > 0;) {
        const TlCtfWatchedFile *file = batch->files->pdata[i];
        const TlCtfPacket *first = &g_array_index(file->scan.packets, TlCtfPacket, 0);
        if (!tl_ctf_packets_share_file(last, first) && tl_ctf_compare_packets(last, first) > 0)
            g_ptr_array_remove_index(batch->files, i);
    }
}

static void vet_batch(size_t number, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Intake *intake = data;
    TlCtfUpdate *update = intake->update;
    Batch *batch = intake->batches->pdata[number];
    TlCtfFeed *feed = batch->feed;
    if (feed->stream && !update->may_reread)
        put_off_late_files(batch);
    if (batch->files->len == 0)
        return;
    list_candidates(batch);
    const TlCtfPacket *before =
        feed->stream ? feed->stream->packets->pdata[feed->stream->packets->len - 1] : NULL;
    TlCtfVetted vetted = {.clocks = feed->clocks};
    guint count = 0;
    guint n_clear = 0;
    for (; count < batch->candidates->len && !tl_progress_is_cancelled(tl_load_progress(update->load));
         count++) {
        Candidate *candidate = &g_array_index(batch->candidates, Candidate, count);
        if (before && !tl_ctf_packets_share_file(before, candidate->packet) &&
            !is_in_turn(batch, candidate, before, update))
            break;
        bool may_not_wait = is_due(feed, candidate, update);
        if (!candidate->is_copy &&
            !tl_ctf_vet(candidate->packet, candidate->file, candidate->is_late ? &candidate->vetted : &vetted,
                        may_not_wait, update))
            break;
        if (!candidate->is_copy && !candidate->is_late)
            before = candidate->packet;
        candidate->vetted = vetted;
        if (vetted.n_wanted == 0 || may_not_wait)
            n_clear = count + 1;
        if (vetted.n_wanted > 0 && vetted.has_fall && may_not_wait && !update->is_last)
            update->is_inexact = true;
    }
    if (n_clear == count)
        feed->in_doubt_since = 0;
    else if (n_clear > 0 || !feed->in_doubt_since)
        feed->in_doubt_since = update->now;
    g_array_set_size(batch->candidates, n_clear);
}

static bool may_have_leader(const TlCtfPacket *packet)
{
    const GPtrArray *classes = packet->stream_class->schema->stream_classes;
    for (guint i = 0; i < classes->len && !packet->stream_class->has_switches; i++) {
        if (((const TlCtfStreamClass *)classes->pdata[i])->has_switches)
            return true;
    }
    return false;
}

static const TlCtfPacket *candidate_packet(const Batch *batch, guint number)
{
    return g_array_index(batch->candidates, Candidate, number).packet;
}

/* The feeds with switches, by their CPU. */
static GHashTable *find_leaders(const Intake *intake)
{
    for (guint i = 0; i < intake->batches->len; i++) {
        const Batch *batch = intake->batches->pdata[i];
        if (batch->candidates->len == 0)
            continue;
        const Candidate *last = &g_array_index(batch->candidates, Candidate, batch->candidates->len - 1);
        TlCtfCounter end = last->packet->end_time;
        batch->feed->has_switches |= last->packet->stream_class->has_switches;
        if (end.size == 64 && (end.value > batch->feed->covered || last->vetted.has_fall))
            batch->feed->covered = end.value;
    }
    GHashTable *leaders = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, intake->feeds->all);
    for (void *member; g_hash_table_iter_next(&iter, &member, NULL);) {
        TlCtfFeed *feed = member;
        const TlCtfFeed *rival = feed->cpu_key ? g_hash_table_lookup(leaders, feed->cpu_key) : NULL;
        if (feed->has_switches && feed->cpu_key && (!rival || feed->covered < rival->covered))
            g_hash_table_insert(leaders, feed->cpu_key, feed);
    }
    return leaders;
}

/* Returns the time of the first packet that has to wait, or INT64_MAX. */
static int64_t wait_for_switches(const Batch *batch, const TlCtfFeed *leader, int64_t now)
{
    TlCtfFeed *feed = batch->feed;
    guint count = now >= feed->due_at ? MIN(feed->n_due, batch->candidates->len) : 0;
    /* One from before a step of the clock goes with those after it. */
    for (guint i = count; leader && i < batch->candidates->len; i++) {
        TlCtfCounter end = candidate_packet(batch, i)->end_time;
        count = end.size == 64 && end.value < leader->covered ? i + 1 : count;
    }
    feed->n_due -= MIN(count, feed->n_due);
    if (count == batch->candidates->len)
        return INT64_MAX;
    if (feed->n_due == 0) {
        feed->n_due = batch->candidates->len - count;
        feed->due_at = now + TL_CTF_PATIENCE_US;
    }
    const TlCtfPacket *first = candidate_packet(batch, count);
    g_array_set_size(batch->candidates, count);
    int64_t time;
    return first->stream_class->clock && first->begin_time.size == 64 &&
                   tl_ctf_clock_time(first->stream_class->clock, first->begin_time.value, &time)
               ? time
               : INT64_MAX - 1;
}

static int64_t hold_back(const Intake *intake)
{
    g_autoptr(GHashTable) leaders = find_leaders(intake);
    int64_t waits_from = INT64_MAX;
    for (guint i = 0; i < intake->batches->len && !intake->update->is_last; i++) {
        const Batch *batch = intake->batches->pdata[i];
        const char *cpu_key = batch->feed->cpu_key;
        if (batch->candidates->len == 0 || !cpu_key || batch->is_damaged ||
            !may_have_leader(candidate_packet(batch, 0)))
            continue;
        int64_t time = wait_for_switches(batch, g_hash_table_lookup(leaders, cpu_key), intake->update->now);
        waits_from = MIN(waits_from, time);
    }
    return waits_from;
}

static void take_part(TlCtfFeed *feed, TlCtfPacket *part, TlCtfWatchedFile *file, TlCtfUpdate *update)
{
    if (file->capture.takes_back && feed->stream->packets->len > 0)
        tl_ctf_take_back(feed, part, &file->capture, update);
    if (file->gaps)
        update->is_inexact = true;
    part->breaks = g_steal_pointer(&file->gaps);
    file->capture.takes_back = false;
    file->capture.bits_taken = part->end;
}

static void take_packet(TlCtfFeed *feed, const Candidate *candidate, TlCtfUpdate *update)
{
    TlCtfPacket *packet = tl_ctf_history_copy_packet(update->history, candidate->packet);
    if (packet->is_bare)
        take_part(feed, packet, candidate->file, update);
    packet->stream = feed->stream;
    packet->shift = feed->clocks.shift;
    tl_ctf_metadata_use(candidate->file->metadata, update);
    GPtrArray *packets = feed->stream->packets;
    guint place = packets->len;
    while (candidate->is_late && place > 0 && tl_ctf_compare_packets(packets->pdata[place - 1], packet) > 0)
        place--;
    g_ptr_array_insert(packets, (int)place, packet);
    g_ptr_array_add(update->source->packets, packet);
    update->must_reread |= candidate->is_late;
    feed->may_step_back |= candidate->is_late;
}

/* The packets of a ring must outlast their files. One that is overwritten just now is found missing later. */
static void copy_from_rings(const Batch *batch, const TlCtfUpdate *update)
{
    for (guint i = 0; i < batch->candidates->len; i++) {
        const Candidate *candidate = &g_array_index(batch->candidates, Candidate, i);
        if (!candidate->file->stand_in || candidate->is_copy || candidate->packet->is_bare)
            continue;
        tl_ctf_history_copy_bytes(update->history, candidate->packet);
        candidate->packet->file = candidate->file->stand_in;
        if (tl_ctf_file_is_reused(candidate->file))
            g_array_set_size(batch->candidates, i);
    }
}

static void take_batch(const Intake *intake, const Batch *batch)
{
    TlCtfUpdate *update = intake->update;
    TlCtfFeed *feed = batch->feed;
    copy_from_rings(batch, update);
    const Candidate *last = NULL;
    for (guint i = 0; i < batch->candidates->len; i++) {
        const Candidate *candidate = &g_array_index(batch->candidates, Candidate, i);
        TlCtfFile *scan = &candidate->file->scan;
        if (!candidate->packet->is_bare)
            scan->scan_from = MAX(scan->scan_from, candidate->packet->offset + candidate->packet->size);
        if (candidate->is_copy)
            continue;
        tl_ctf_feed_from(intake->feeds, feed, scan, intake->has_many_folders, update);
        take_packet(feed, candidate, update);
        last = candidate;
    }
    if (!last)
        return;
    TlCtfClockState clocks = feed->clocks;
    feed->may_step_back |= last->vetted.has_fall;
    if (last->vetted.has_fall && !update->must_reread)
        tl_ctf_find_clock_steps(feed->stream, feed->stream->indexed.n_packets, &clocks,
                                update->source->n_registers, update->load);
    feed->clocks = last->vetted.clocks;
    feed->clocks.shift = clocks.shift;
    feed->clocks.has_strays = clocks.has_strays;
}

int64_t tl_ctf_take_in(TlCtfFeeds *feeds, const TlCtfWatchedFiles *files, bool has_many_folders,
                       TlCtfUpdate *update)
{
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func(free_batch);
    Intake intake = {feeds, batches, has_many_folders, update};
    gather(&intake, files);
    tl_parallel_for(batches->len, vet_batch, &intake);
    int64_t waits_from = hold_back(&intake);
    g_ptr_array_set_size(update->source->packets, 0);
    for (guint i = 0; i < batches->len; i++)
        take_batch(&intake, batches->pdata[i]);
    return waits_from;
}
