#include "analysis/highlights/waits.h"

#include "analysis/lanes/builder.h"

#include <string.h>

static TlNameSense sense_of_word(const char *word)
{
    static const char *const words[] = {
        [TL_NAME_WRITES] = " write writev pwrite pwritev send sendto sendmsg sendmmsg sendfile connect sync "
                           "fsync fdatasync msync ",
        [TL_NAME_READS] = " read readv recv recvfrom recvmsg recvmmsg receive ",
        [TL_NAME_WAITS] =
            " wait waitid waitpid timedwait sigtimedwait sigsuspend futex sleep nanosleep usleep "
            "msleep pause take join yield semop semtimedop vfork ",
        [TL_NAME_IDLES] = " idle epoll ppoll select pselect newselect accept getevents pgetevents msgrcv "
                          "timedreceive ",
    };
    g_autofree char *wanted = g_strconcat(" ", word, " ", NULL);
    TlNameSense sense = TL_NAME_IDLES;
    while (sense != TL_NAME_WORKS && !strstr(words[sense], wanted))
        sense--;
    return sense;
}

TlNameSense tl_name_sense(const char *name)
{
    /* As a part of a name, as in "napi_poll", polling is work. */
    if (g_str_equal(name, "poll") || g_str_equal(name, "restart_syscall") || strstr(name, "wait_for_work"))
        return TL_NAME_IDLES;
    g_autofree char *lower = g_strcanon(g_ascii_strdown(name, -1), G_CSET_a_2_z, ' ');
    g_auto(GStrv) words = g_strsplit(lower, " ", 0);
    TlNameSense strongest = TL_NAME_WORKS;
    for (char **word = words; *word; word++) {
        TlNameSense sense = **word ? sense_of_word(*word) : TL_NAME_WORKS;
        /* And so is a database's "select". */
        if (!g_str_equal(*word, "select") || g_str_equal(name, "select"))
            strongest = MAX(strongest, sense);
    }
    return strongest;
}

void tl_add_state_times(const TlSchedThread *thread, int64_t from, int64_t to, int64_t states[TL_N_STATES])
{
    double sums[TL_N_STATES] = {0};
    tl_lane_tally_sum(&thread->state_times, from, to, sums);
    for (size_t state = 0; state < TL_N_STATES; state++)
        states[state] = tl_time_add(states[state], sums[state] < 0x1p63 ? (int64_t)sums[state] : INT64_MAX);
}

TlDoing tl_doing(const TlFinder *finder, const TlTrackPart *part, size_t depth, int64_t begin, int64_t end)
{
    TlDoing doing = {.main_state = -1};
    int64_t half = tl_interval_length(begin, end) / 2;
    const TlSchedThread *thread = tl_finder_thread_of(finder, part);
    if (thread)
        tl_add_state_times(thread, begin, end, doing.states);
    for (int state = 0; state < TL_N_STATES; state++) {
        if (doing.states[state] > half) {
            doing.main_state = state;
            doing.is_throughout = doing.states[state] == tl_interval_length(begin, end);
        }
    }
    /* What takes most of a stretch covers its middle. */
    const TlSpans *spans = finder->spans[part->trace_id];
    for (; depth < tl_spans_n_lanes(spans, part->track); depth++) {
        TlInterval span;
        if (tl_spans_lane_nests(spans, part->track, depth) &&
            tl_lane_seek(tl_spans_lane(spans, part->track, depth), begin + half, &span) && !span.open &&
            tl_time_subtract(MIN(span.end, end), MAX(span.begin, begin)) > half)
            doing.span = tl_spans_name(spans, span.label);
    }
    return doing;
}

void tl_doing_append(const TlDoing *doing, TlFinder *finder, TlHighlight *highlight)
{
    const char *span = doing->span ? tl_say_name(finder, doing->span) : NULL;
    if (doing->main_state < 0) {
        if (span)
            tl_highlight_append(highlight, _("Most of that was in %s."), span);
        return;
    }
    const char *time =
        doing->is_throughout ? _("all that time") : tl_say_duration(finder, doing->states[doing->main_state]);
    const char *const states[TL_N_STATES] = {_("running"), _("waiting for a CPU"), _("asleep"), _("blocked")};
    if (span)
        /* Translators: "It was blocked for 52 ms, mostly in fsync." */
        tl_highlight_append(highlight, _("It was %s for %s, mostly in %s."), states[doing->main_state], time,
                            span);
    else
        tl_highlight_append(highlight, _("It was %s for %s."), states[doing->main_state], time);
}
