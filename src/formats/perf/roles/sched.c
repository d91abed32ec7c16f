#include "formats/perf/roles/sched.h"

#include "formats/linux/roles.h"
#include "formats/perf/records/side-band.h"

/* perf lets an exec start the events only if they follow its command, and not the CPUs. */
static bool has_switches_of_a_command(const TlPerfAttrs *attrs)
{
    for (guint i = 0; i < attrs->all->len; i++) {
        const TlPerfAttr *attr = tl_perf_attrs_get(attrs, i);
        if (attr->context_switch && attr->enable_on_exec)
            return true;
    }
    return false;
}

void tl_perf_describe_sched(const TlPerfRecording *recording, const TlTrace *trace, TlMeaning *meanings)
{
    const TlPerfAttrs *attrs = &recording->attrs;
    for (guint i = 0; i < attrs->all->len; i++) {
        const TlPerfAttr *attr = tl_perf_attrs_get(attrs, i);
        if (attr->tracepoint && attr->event_type < trace->n_types &&
            meanings[attr->event_type].sched.role == TL_SCHED_NONE &&
            g_str_equal(trace->types[attr->event_type].name, attr->name))
            meanings[attr->event_type].sched = tl_linux_describe_scheduling(attr->tracepoint);
    }
    for (size_t type = 0; type < trace->n_types; type++) {
        if (trace->types[type].kind != TL_KIND_META)
            continue;
        if (g_str_has_prefix(trace->types[type].name, "perf:switch_"))
            meanings[type].sched.role = TL_SCHED_SWITCH;
        else if (g_str_equal(trace->types[type].name, "perf:comm"))
            meanings[type].sched.role = TL_SCHED_EXEC;
        else if (g_str_equal(trace->types[type].name, "perf:exit"))
            meanings[type].sched =
                (TlSchedMeaning){TL_SCHED_EXIT, .follows_threads = has_switches_of_a_command(attrs)};
    }
}

static void read_switch_record(const TlPerfSideBand *record, TlSchedEvent *sched)
{
    int64_t tid = record->origin.tid;
    bool is_dying = tid == -1;
    sched->follows_threads = record->type == TL_PERF_RECORD_SWITCH;
    if (record->misc & TL_PERF_MISC_SWITCH_OUT) {
        sched->previous = is_dying ? TL_CURRENT_THREAD : tl_linux_thread_on(sched->cpu, tid);
        sched->previous_state = record->misc & TL_PERF_MISC_SWITCH_PREEMPT ? TL_STATE_RUNNABLE
                                : is_dying                                 ? TL_STATE_DEAD
                                                                           : TL_STATE_SLEEPING;
    } else if (!is_dying) {
        sched->next = tl_linux_thread_on(sched->cpu, tid);
        sched->next_is_idle = tid == 0;
    }
}

static void read_side_band(const TlPerfRecording *recording, TlEntry entry, TlSchedEvent *sched)
{
    TlPerfRecord record = tl_perf_recording_record(recording, entry.locator);
    bool is_switch = record.type == TL_PERF_RECORD_SWITCH || record.type == TL_PERF_RECORD_SWITCH_CPU_WIDE;
    TlPerfSideBand side_band;
    if ((!is_switch && record.type != TL_PERF_RECORD_EXIT && record.type != TL_PERF_RECORD_COMM) ||
        !tl_perf_side_band_read(&side_band, recording, record) || side_band.origin.tid == TL_UNKNOWN ||
        (record.type == TL_PERF_RECORD_COMM && !(side_band.misc & TL_PERF_MISC_COMM_EXEC)))
        return;
    sched->cpu = side_band.origin.cpu;
    if (is_switch)
        read_switch_record(&side_band, sched);
    else if (side_band.origin.tid > 0)
        sched->previous = tl_linux_thread_on(sched->cpu, side_band.origin.tid);
}

void tl_perf_read_sched(void *source, void *scratch G_GNUC_UNUSED, TlEntry entry, const TlMeaning *meaning,
                        TlSchedEvent *sched)
{
    TlPerfSample sample;
    TlPerfOrigin origin;
    if (!meaning->sched.notes[TL_LINUX_NOTE_TRACEPOINT])
        read_side_band(source, entry, sched);
    else if (tl_perf_read_payload(source, entry, &sample, &origin))
        tl_linux_read_sched(&meaning->sched, sample.raw, origin.cpu, sched);
}
