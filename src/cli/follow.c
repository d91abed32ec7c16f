#include "cli/follow.h"

#include "export/record-stream.h"

#define SHORTEST_WAIT (150 * TL_NS_PER_MS)
#define LONGEST_WAIT (1500 * TL_NS_PER_MS)

typedef struct {
    TlOpened *opened;
    const TlInterrupt *interrupt;
    int64_t *last_news; /* for each trace */
    const char *stall;  /* that was last told */
} Watch;

/* Nothing from `unwritten` on is dropped. */
static bool take_news(Watch *watch, int64_t unwritten, GError **error)
{
    TlOpened *opened = watch->opened;
    g_autofree int64_t *keep_from = g_new(int64_t, opened->traces->len);
    for (guint i = 0; i < opened->traces->len; i++)
        keep_from[i] = tl_time_subtract(unwritten, opened->timeline->traces[i].shift);
    g_autoptr(GPtrArray) newest = tl_following_poll(opened->following, opened->traces, keep_from);
    for (guint i = 0; newest && i < newest->len; i++) {
        if (newest->pdata[i] != opened->traces->pdata[i])
            watch->last_news[i] = g_get_monotonic_time();
    }
    tl_following_tell_stall(tl_following_stall(opened->following), &watch->stall);
    return !newest || tl_opened_update(opened, newest, error);
}

/* Records are held back for as long as their trace says that others may be late, and then no longer. */
static bool holds_back(const TlTrace *trace, int64_t last_news)
{
    int64_t lateness = tl_time_subtract(trace->end, trace->settled);
    return trace->is_growing &&
           (g_get_monotonic_time() - last_news) * 1000 < CLAMP(lateness, SHORTEST_WAIT, LONGEST_WAIT);
}

/* The time on the axis before which no further record is expected. */
static int64_t settled_until(const Watch *watch)
{
    const TlTimeline *timeline = watch->opened->timeline;
    int64_t until = tl_time_add(timeline->end, 1);
    for (size_t i = 0; i < timeline->n_traces; i++) {
        const TlAlignedTrace *aligned = &timeline->traces[i];
        if (holds_back(aligned->trace, watch->last_news[i]))
            until = MIN(until, tl_time_add(aligned->trace->settled, aligned->shift));
    }
    return until;
}

/* After an interrupt: whether a pipe may still bring something. */
static bool wind_up(const Watch *watch)
{
    const TlFollowing *following = watch->opened->following;
    bool is_waiting = false;
    for (size_t i = 0; i < following->count; i++) {
        TlFollower *follower = following->followers[i];
        if (tl_interrupt_is_overdue(watch->interrupt))
            tl_follower_close_pipe(follower);
        is_waiting |= tl_follower_reads_pipe(follower) && !tl_follower_has_ended(follower, NULL);
    }
    return is_waiting;
}

bool tl_follow_records(TlOpened *opened, const TlRecordFormat *format, const TlInterrupt *interrupt,
                       TlSink sink, GError **error)
{
    g_autofree int64_t *last_news = g_new(int64_t, opened->traces->len);
    for (guint i = 0; i < opened->traces->len; i++)
        last_news[i] = g_get_monotonic_time();
    Watch watch = {opened, interrupt, last_news, NULL};
    int64_t next_look = 0;

    g_autoptr(TlRecordStream) stream = tl_record_stream_new(format, opened->from, opened->to, sink);
    g_autoptr(GError) failure = NULL;
    for (bool is_last = false; !tl_following_has_ended(opened->following, &failure) && !is_last;) {
        int64_t until = settled_until(&watch);
        if (until > opened->to)
            break;
        if (!tl_record_stream_write(stream, opened->timeline, until, error))
            return false;
        g_usleep((gulong)MAX(next_look - g_get_monotonic_time(), 0));
        next_look = g_get_monotonic_time() + (int64_t)TL_FOLLOW_EVERY_MS * 1000;
        /* Asked before the look, so that all that was written before an interrupt is printed. */
        is_last = tl_interrupt_has_come(interrupt) && !wind_up(&watch);
        if (!take_news(&watch, until, error))
            return false;
    }
    if (!tl_record_stream_write(stream, opened->timeline, INT64_MAX, error))
        return false;
    if (!failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
