#include "formats/ctf/indexing/renames.h"

#include "base/parallel.h"
#include "formats/ctf/recovery/event-scan.h"
#include "model/record/renames.h"

typedef struct {
    const TlCtfIndexing *indexing;
    const GArray *jobs;
    TlRenames *renames;
} Rereading;

static void see_names(const Rereading *rereading, const TlCtfWalker *walker, const TlCtfPacket *packet,
                      const TlCtfMeaning *meaning, TlMoment moment)
{
    const TlCtfSchema *schema = packet->stream_class->schema;
    const TlCtfThreadFields threads[] = {meaning->own, meaning->previous, meaning->next};
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        if (!threads[i].tid || !threads[i].name)
            continue;
        TlThreadId id = tl_track_key_id(tl_ctf_thread_track(
            schema, (int64_t)walker->registers[threads[i].tid], tl_ctf_event_cpu(walker, meaning, packet)));
        if (threads[i].tid == meaning->own.tid && tl_ctf_is_in_container(walker, meaning)) {
            const TlCtfOwner owner =
                tl_ctf_event_owner(rereading->indexing->source, walker, meaning, schema, moment.time);
            id = owner.tid == 0 ? id : tl_thread_id(owner.scope, owner.tid);
        }
        tl_renames_see(rereading->renames, id, moment.time, moment.order,
                       tl_ctf_watched_text(walker, threads[i].name));
    }
}

static void read_packet(const Rereading *rereading, TlCtfWalker *walker, const TlCtfPacket *packet)
{
    walker->clock = packet->times.clock;
    tl_ctf_enter_packet(walker, packet);
    int64_t shift = packet->shift;
    unsigned n_passed = 0, n_followed = 0;
    for (TlCtfScannedEvent event; tl_ctf_scan_goes_on(walker, packet, packet->breaks, &n_passed) &&
                                  tl_ctf_scan_event(walker, packet->stream_class, &event);) {
        for (; n_followed < n_passed; n_followed++) {
            const TlCtfBreak *passed = &g_array_index(packet->breaks, TlCtfBreak, n_followed);
            shift = passed->resume > passed->at ? shift : passed->shift;
        }
        TlMoment moment = {.order = packet->locator + (event.start >> packet->locator_shift)};
        moment.time = rereading->indexing->timed ? rereading->indexing->fallback_time : (int64_t)moment.order;
        if (packet->stream_class->clock &&
            tl_ctf_clock_time(packet->stream_class->clock, event.clock, &moment.time))
            moment.time = tl_time_add(moment.time, shift);
        see_names(rereading, walker, packet, &event.event_class->meaning, moment);
    }
}

static void read_job(size_t number, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Rereading *rereading = data;
    const TlCtfJob *job = &g_array_index(rereading->jobs, TlCtfJob, number);
    TlProgress *progress = tl_load_progress(rereading->indexing->load);
    g_autofree uint64_t *registers = g_new0(uint64_t, rereading->indexing->source->n_registers);
    TlCtfWalker walker = {.registers = registers};
    for (size_t i = 0; i < job->n_packets && !tl_progress_is_cancelled(progress); i++) {
        const TlCtfPacket *packet = job->packets[i];
        if (tl_renames_need(rereading->renames, packet->times.first, packet->times.last))
            read_packet(rereading, &walker, packet);
    }
}

bool tl_ctf_settle_names(const TlCtfIndexing *indexing, const GArray *jobs, size_t n_old)
{
    Rereading rereading = {indexing, jobs, tl_renames_find(tl_load_threads(indexing->load), n_old)};
    if (!rereading.renames)
        return true;
    tl_parallel_for(jobs->len, read_job, &rereading);
    const bool is_settled = !tl_renames_need_old(rereading.renames);
    tl_renames_finish(rereading.renames);
    return is_settled;
}
