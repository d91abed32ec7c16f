#include "open/following.h"

#include <glib/gi18n.h>
#include <stdio.h>

#define FIRST_LOOK_EVERY_US 10000

TlFollowing *tl_following_new(size_t count, int64_t keep)
{
    TlFollowing *following = g_atomic_rc_box_new(TlFollowing);
    *following = (TlFollowing){g_new0(TlFollower *, count), count, keep};
    return following;
}

TlFollowing *tl_following_ref(TlFollowing *following)
{
    return g_atomic_rc_box_acquire(following);
}

static void clear_following(void *data)
{
    TlFollowing *following = data;
    for (size_t i = 0; i < following->count; i++)
        g_clear_pointer(&following->followers[i], tl_follower_unref);
    g_free(following->followers);
}

void tl_following_unref(TlFollowing *following)
{
    g_atomic_rc_box_release_full(following, clear_following);
}

/* A producer first tells what is there already, without times. An axis cannot be laid out on that. */
static bool has_begun(const TlTrace *trace)
{
    return trace && (trace->n_events > 0 || trace->end > trace->begin);
}

TlTrace *tl_following_wait_for_first(TlFollower *follower, bool tells_stalls, TlProgress *progress,
                                     GError **error)
{
    g_autoptr(TlTrace) latest = NULL;
    const char *told = NULL;
    while (tl_progress_check(progress, error)) {
        TlTrace *snapshot = tl_follower_poll(follower, TL_KEEP_ALL, progress);
        if (snapshot) {
            g_clear_pointer(&latest, tl_trace_unref);
            latest = snapshot;
        }
        if (has_begun(latest) || tl_follower_has_ended(follower, latest ? NULL : error))
            return g_steal_pointer(&latest);
        const char *stall = tl_follower_stall(follower);
        if (tells_stalls)
            tl_following_tell_stall(stall, &told);
        tl_progress_begin(progress, stall ? stall : N_("Waiting for the first events"), 0);
        g_usleep(FIRST_LOOK_EVERY_US);
    }
    return NULL;
}

GPtrArray *tl_following_poll(const TlFollowing *following, const GPtrArray *traces, const int64_t *keep_from)
{
    g_autoptr(GPtrArray) newest = g_ptr_array_new_with_free_func((GDestroyNotify)tl_trace_unref);
    bool has_news = false;
    for (size_t i = 0; i < following->count; i++) {
        TlKeep keep = {following->keep, keep_from ? keep_from[i] : INT64_MAX};
        TlTrace *snapshot =
            following->followers[i] ? tl_follower_poll(following->followers[i], keep, NULL) : NULL;
        has_news |= snapshot != NULL;
        g_ptr_array_add(newest, snapshot ? snapshot : tl_trace_ref(traces->pdata[i]));
    }
    return has_news ? g_steal_pointer(&newest) : NULL;
}

const char *tl_following_stall(const TlFollowing *following)
{
    const char *stall = NULL;
    for (size_t i = 0; i < following->count && !stall; i++)
        stall = following->followers[i] ? tl_follower_stall(following->followers[i]) : NULL;
    return stall;
}

void tl_following_tell_stall(const char *stall, const char **last)
{
    if (stall && stall != *last)
        fprintf(stderr, "tracelane: note: %s\n", stall);
    *last = stall;
}

bool tl_following_has_ended(const TlFollowing *following, GError **error)
{
    g_autoptr(GError) failure = NULL;
    for (size_t i = 0; i < following->count; i++) {
        TlFollower *follower = following->followers[i];
        if (follower && !tl_follower_has_ended(follower, failure ? NULL : &failure))
            return false;
    }
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return true;
}
