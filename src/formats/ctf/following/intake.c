#include "formats/ctf/following/intake.h"

#include "base/parallel.h"
#include "formats/ctf/following/vetting.h"
#include "formats/ctf/indexing/indexing.h"
#include "formats/ctf/recovery/clock-steps.h"
#include "formats/ctf/source/streams.h"

typedef struct {
    TlCtfPacket *packet; /* in its file's list */
    TlCtfWatchedFile *file;
    TlCtfVerdict verdict;
    TlCtfVetted vetted; /* after it */
    bool is_copy;       /* of a packet that the stream has, or has had */
} Candidate;

/* A stream, from before it has its first packet. */
typedef struct TlCtfFeed {
    TlCtfStream *stream; /* or NULL */
    char *cpu_key;       /* NULL if it has no CPU */
    ino_t last_inode;    /* of the file of its last packet */
    TlCtfVetted vetted;
    int64_t shift;    /* since the last step of its clock */
    uint64_t covered; /* in cycles: the end of the last packet that was chosen, or 0 */
    bool has_switches;
    int64_t due_at; /* when so many candidates have waited long enough for switches */
    unsigned n_due;

    /* Of the update at hand. */
    GPtrArray *files;
    GArray *candidates;
    bool is_damaged;
} Feed;

struct TlCtfIntake {
    GPtrArray *feeds;
    GHashTable *by_key;
    GPtrArray *active; /* those with new packets */
    TlCtfUpdate *update;
    int64_t first_due_at; /* 0 until a packet has waited */
};

static void free_feed(void *data)
{
    Feed *feed = data;
    g_free(feed->cpu_key);
    g_ptr_array_unref(feed->files);
    g_array_unref(feed->candidates);
    g_free(feed);
}

TlCtfIntake *tl_ctf_intake_new(void)
{
    TlCtfIntake *intake = g_new0(TlCtfIntake, 1);
    intake->feeds = g_ptr_array_new_with_free_func(free_feed);
    intake->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    intake->active = g_ptr_array_new();
    return intake;
}

void tl_ctf_intake_free(TlCtfIntake *intake)
{
    g_ptr_array_unref(intake->active);
    g_hash_table_unref(intake->by_key);
    g_ptr_array_unref(intake->feeds);
    g_free(intake);
}

static Feed *feed_of(TlCtfIntake *intake, const TlCtfFile *file)
{
    g_autofree char *key = tl_ctf_stream_key(file);
    Feed *feed = key ? g_hash_table_lookup(intake->by_key, key) : NULL;
    if (feed)
        return feed;
    int64_t cpu = g_array_index(file->packets, TlCtfPacket, 0).cpu;
    g_autofree char *trace = tl_ctf_trace_of(file);
    feed = g_new0(Feed, 1);
    feed->cpu_key = cpu == TL_UNKNOWN ? NULL : tl_ctf_cpu_key(trace, cpu);
    feed->files = g_ptr_array_new();
    feed->candidates = g_array_new(false, false, sizeof(Candidate));
    g_ptr_array_add(intake->feeds, feed);
    if (key)
        g_hash_table_insert(intake->by_key, g_steal_pointer(&key), feed);
    return feed;
}

static void gather(TlCtfIntake *intake, const TlCtfWatchedFiles *files)
{
    for (guint i = 0; i < intake->active->len; i++) {
        Feed *feed = intake->active->pdata[i];
        g_ptr_array_set_size(feed->files, 0);
        g_array_set_size(feed->candidates, 0);
        feed->is_damaged = false;
    }
    g_ptr_array_set_size(intake->active, 0);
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
            file->feed = feed_of(intake, &file->scan);
        if (file->feed->files->len == 0)
            g_ptr_array_add(intake->active, file->feed);
        g_ptr_array_add(file->feed->files, file);
        file->feed->is_damaged |= file->damage != NULL;
    }
}

static void list_candidates(Feed *feed)
{
    g_autoptr(GPtrArray) packets = g_ptr_array_new();
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL); /* by mapping */
    for (guint i = 0; i < feed->files->len; i++) {
        TlCtfWatchedFile *file = feed->files->pdata[i];
        g_hash_table_insert(files, file->scan.mapping, file);
        for (guint j = 0; j < file->scan.packets->len; j++)
            g_ptr_array_add(packets, &g_array_index(file->scan.packets, TlCtfPacket, j));
    }
    tl_ctf_order_packets(packets);
    for (guint i = 0; i < packets->len; i++) {
        TlCtfPacket *packet = packets->pdata[i];
        g_array_append_vals(feed->candidates,
                            &(Candidate){.packet = packet, .file = g_hash_table_lookup(files, packet->file)},
                            1);
    }
}

static ino_t inode_of(const TlCtfWatchedFile *file)
{
    return tl_mapped_file_status(file->scan.mapping)->st_ino;
}

static bool is_known(const TlCtfSource *source, const TlCtfStream *stream, const TlCtfPacket *packet)
{
    const TlCtfPacket *const *known = (const TlCtfPacket *const *)stream->packets->pdata;
    if (source->first_locator > 0 && tl_ctf_compare_packets(packet, known[0]) < 0)
        return true;
    for (unsigned count = stream->packets->len; count > 1; count -= count / 2)
        known += tl_ctf_compare_packets(known[count / 2], packet) <= 0 ? count / 2 : 0;
    return tl_ctf_packet_is_copy(packet, *known);
}

/* For a packet from another file than the one before it: whether it can be taken now. */
static bool is_in_turn(const Feed *feed, Candidate *candidate, const TlCtfPacket *before, TlCtfUpdate *update)
{
    const TlCtfPacket *packet = candidate->packet;
    int order = tl_ctf_compare_packets(before, packet);
    candidate->is_copy = order >= 0 && feed->stream && is_known(update->source, feed->stream, packet);
    if (candidate->is_copy)
        return true;
    if (order > 0 && feed->stream) {
        update->must_start_over = true;
        return false;
    }
    if (order >= 0)
        update->is_inexact = true;
    bool leaves_gap = packet->sequence.size == 64 && packet->sequence.value - before->sequence.value > 1;
    return !leaves_gap || update->is_last || feed->is_damaged || candidate->file->appeared_at == 0 ||
           update->now - candidate->file->appeared_at > TL_CTF_PATIENCE_US;
}

static bool passes(Candidate *candidate, TlCtfVetted *vetted, TlCtfUpdate *update)
{
    candidate->verdict = tl_ctf_vet(candidate->packet, candidate->file, vetted, update);
    if (candidate->verdict == TL_CTF_PACKET_SOUND || candidate->verdict == TL_CTF_PACKET_EARLY)
        return candidate->verdict == TL_CTF_PACKET_SOUND;
    *(update->is_first ? &update->is_inexact : &update->must_start_over) = true;
    return update->is_first;
}

static void vet_feed(size_t number, G_GNUC_UNUSED unsigned worker, void *data)
{
    const TlCtfIntake *intake = data;
    TlCtfUpdate *update = intake->update;
    Feed *feed = intake->active->pdata[number];
    list_candidates(feed);
    const TlCtfPacket *before =
        feed->stream ? feed->stream->packets->pdata[feed->stream->packets->len - 1] : NULL;
    ino_t inode = feed->last_inode;
    TlCtfVetted vetted = feed->vetted;
    guint count = 0;
    for (; count < feed->candidates->len && !tl_progress_is_cancelled(tl_load_progress(update->load));
         count++) {
        Candidate *candidate = &g_array_index(feed->candidates, Candidate, count);
        if (before && inode_of(candidate->file) != inode && !is_in_turn(feed, candidate, before, update))
            break;
        if (candidate->is_copy)
            continue;
        if (!passes(candidate, &vetted, update))
            break;
        candidate->vetted = vetted;
        before = candidate->packet;
        inode = inode_of(candidate->file);
    }
    g_array_set_size(feed->candidates, count);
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

static const TlCtfPacket *candidate_packet(const Feed *feed, guint number)
{
    return g_array_index(feed->candidates, Candidate, number).packet;
}

/* The feeds with switches, by their CPU. */
static GHashTable *find_leaders(const TlCtfIntake *intake)
{
    GHashTable *leaders = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < intake->feeds->len; i++) {
        Feed *feed = intake->feeds->pdata[i];
        const TlCtfPacket *last =
            feed->candidates->len ? candidate_packet(feed, feed->candidates->len - 1) : NULL;
        feed->has_switches |= last && last->stream_class->has_switches;
        if (last && last->end_time.size == 64)
            feed->covered = MAX(feed->covered, last->end_time.value);
        if (feed->has_switches && feed->cpu_key)
            g_hash_table_insert(leaders, feed->cpu_key, feed);
    }
    return leaders;
}

/* Returns the time of the first packet that has to wait, or INT64_MAX. */
static int64_t wait_for_switches(Feed *feed, const Feed *leader, int64_t now)
{
    guint count = now >= feed->due_at ? MIN(feed->n_due, feed->candidates->len) : 0;
    while (leader && count < feed->candidates->len && candidate_packet(feed, count)->end_time.size == 64 &&
           candidate_packet(feed, count)->end_time.value < leader->covered)
        count++;
    feed->n_due -= MIN(count, feed->n_due);
    if (count == feed->candidates->len)
        return INT64_MAX;
    if (feed->n_due == 0) {
        feed->n_due = feed->candidates->len - count;
        feed->due_at = now + TL_CTF_PATIENCE_US;
    }
    const TlCtfPacket *first = candidate_packet(feed, count);
    g_array_set_size(feed->candidates, count);
    int64_t time;
    return first->stream_class->clock && first->begin_time.size == 64 &&
                   tl_ctf_clock_time(first->stream_class->clock, first->begin_time.value, &time)
               ? time
               : INT64_MAX - 1;
}

int64_t tl_ctf_intake_choose(TlCtfIntake *intake, const TlCtfWatchedFiles *files, TlCtfUpdate *update)
{
    intake->update = update;
    gather(intake, files);
    tl_parallel_for(intake->active->len, vet_feed, intake);
    g_autoptr(GHashTable) leaders = find_leaders(intake);
    int64_t waits_from = INT64_MAX;
    for (guint i = 0; i < intake->active->len && !update->is_last; i++) {
        Feed *feed = intake->active->pdata[i];
        if (feed->candidates->len == 0 || !feed->cpu_key || feed->is_damaged ||
            !may_have_leader(candidate_packet(feed, 0)))
            continue;
        int64_t time = wait_for_switches(feed, g_hash_table_lookup(leaders, feed->cpu_key), update->now);
        waits_from = MIN(waits_from, time);
    }
    /* After starting over, the first snapshot is to show no less than the one before it. */
    if (waits_from < INT64_MAX && intake->first_due_at == 0)
        intake->first_due_at = update->now + TL_CTF_PATIENCE_US;
    bool holds_all = update->is_first && update->has_started_over && waits_from < INT64_MAX &&
                     update->now < intake->first_due_at;
    for (guint i = 0; holds_all && i < intake->active->len; i++)
        g_array_set_size(((Feed *)intake->active->pdata[i])->candidates, 0);
    return waits_from;
}

static void take_packet(Feed *feed, const Candidate *candidate, TlCtfUpdate *update)
{
    TlCtfWatchedFile *file = candidate->file;
    TlCtfPacket *packet = g_memdup2(candidate->packet, sizeof *packet);
    packet->file = tl_mapped_file_ref(file->scan.mapping);
    packet->stream = feed->stream;
    packet->shift = feed->shift;
    feed->vetted = candidate->vetted;
    feed->last_inode = inode_of(file);
    if (candidate->verdict == TL_CTF_PACKET_OUT_OF_STEP)
        tl_ctf_bring_into_step(packet, file, &feed->vetted, update);
    if (packet->is_bare)
        file->bits_taken = packet->end;
    tl_ctf_metadata_use(file->metadata, update->source);
    g_ptr_array_add(feed->stream->packets, packet);
    g_ptr_array_add(update->source->packets, packet);
}

static int64_t last_shift(const TlCtfStream *stream)
{
    const TlCtfPacket *packet = stream->packets->pdata[stream->packets->len - 1];
    int64_t shift = packet->shift;
    for (guint i = 0; packet->breaks && i < packet->breaks->len; i++) {
        const TlCtfBreak *stream_break = &g_array_index(packet->breaks, TlCtfBreak, i);
        shift = stream_break->at == stream_break->resume ? stream_break->shift : shift;
    }
    return shift;
}

static void take_feed(Feed *feed, bool has_many_folders, TlCtfUpdate *update)
{
    bool may_step_back = false;
    for (guint i = 0; i < feed->candidates->len; i++) {
        const Candidate *candidate = &g_array_index(feed->candidates, Candidate, i);
        TlCtfFile *scan = &candidate->file->scan;
        if (!candidate->packet->is_bare)
            scan->scan_from = MAX(scan->scan_from, candidate->packet->offset + candidate->packet->size);
        if (candidate->is_copy)
            continue;
        if (!feed->stream)
            feed->stream = tl_ctf_source_add_stream(update->source, scan, has_many_folders);
        take_packet(feed, candidate, update);
        may_step_back |= candidate->verdict != TL_CTF_PACKET_SOUND;
    }
    if (may_step_back) {
        tl_ctf_find_clock_steps(feed->stream, update->source->n_registers, update->load);
        feed->shift = last_shift(feed->stream);
    }
}

void tl_ctf_intake_take(TlCtfIntake *intake, bool has_many_folders, TlCtfUpdate *update)
{
    g_ptr_array_set_size(update->source->packets, 0);
    g_ptr_array_set_size(update->source->runnings, 0);
    for (guint i = 0; i < intake->active->len; i++)
        take_feed(intake->active->pdata[i], has_many_folders, update);
}
