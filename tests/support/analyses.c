#include "support/analyses.h"

#include "base/units.h"

#include <check.h>

TlSpans *tl_test_spans(TlTrace *trace, const char *rule)
{
    g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func((GDestroyNotify)tl_span_rule_free);
    if (rule)
        g_ptr_array_add(rules, tl_span_rule_parse(rule, NULL));
    TlSpans *spans = tl_spans_new(trace, trace->grouping, rules, NULL, NULL);
    ck_assert_ptr_nonnull(spans);
    return spans;
}

static void append_times(GString *out, const TlInterval *interval)
{
    g_string_append_printf(out, "%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT "%s", interval->begin % TL_NS_PER_S,
                           interval->end % TL_NS_PER_S, interval->open ? "?" : "");
}

char *tl_test_list_spans(TlTrace *trace, const char *rule)
{
    g_autoptr(TlSpans) spans = tl_test_spans(trace, rule);
    GString *out = g_string_new(NULL);
    for (size_t track = 0; track < trace->grouping->n_tracks; track++) {
        for (size_t depth = 0; depth < tl_spans_n_lanes(spans, track); depth++) {
            const TlLane *lane = tl_spans_lane(spans, track, depth);
            TlInterval span;
            for (bool more = tl_lane_seek(lane, INT64_MIN, &span); more; more = tl_lane_next(lane, &span)) {
                g_string_append_printf(out, "%s|%zu|%s|", trace->grouping->tracks[track].label, depth,
                                       tl_spans_name(spans, span.label));
                append_times(out, &span);
                g_string_append_c(out, '\n');
            }
        }
    }
    return g_string_free(out, FALSE);
}

/* `thread` is NULL for a CPU's lane. */
static void append_lane(GString *out, const TlSched *sched, const TlLane *lane, const TlSchedThread *thread)
{
    TlInterval at;
    for (bool more = tl_lane_seek(lane, INT64_MIN, &at); more; more = tl_lane_next(lane, &at)) {
        g_string_append_printf(out, "%s %s ", at.position ? "," : "",
                               thread ? tl_thread_state_name(at.label)
                                      : sched->threads[at.label].track.label);
        append_times(out, &at);
        const TlWakeup *wakeup =
            thread && at.label == TL_STATE_RUNNABLE ? tl_sched_wakeup_of(thread, at.begin) : NULL;
        if (wakeup)
            g_string_append_printf(out, "<%s@%" G_GINT64_FORMAT,
                                   wakeup->waker == TL_NO_WAKER ? ""
                                                                : sched->threads[wakeup->waker].track.label,
                                   wakeup->time % TL_NS_PER_S);
    }
    g_string_append_c(out, '\n');
}

char *tl_test_describe_sched(const TlTrace *trace, const TlSched *sched)
{
    GString *out = g_string_new(NULL);
    for (const TlSchedCpu *cpu = sched->cpus; cpu < sched->cpus + sched->n_cpus; cpu++) {
        g_string_append_printf(out, "CPU %" G_GINT64_FORMAT ":", cpu->cpu);
        append_lane(out, sched, cpu->slices, NULL);
    }
    for (size_t track = 0; track < trace->grouping->n_tracks; track++) {
        const TlSchedThread *thread = tl_sched_find_thread(sched, &trace->grouping->tracks[track]);
        if (thread && !thread->is_idle) {
            g_string_append_printf(out, "%s:", thread->track.label);
            append_lane(out, sched, thread->states, thread);
        }
    }
    return g_string_free(out, FALSE);
}

char *tl_test_list_sched(TlTrace *trace, const TlSchedRule *rule)
{
    g_autoptr(TlSched) sched = tl_sched_new(trace, trace->grouping, rule, NULL, NULL);
    return tl_test_describe_sched(trace, sched);
}
