#include "base/pipe-feed.h"

#include "base/error.h"
#include "base/spool.h"
#include "base/unreadable.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#define CHUNK_BYTES (1 << 20)
#define STOP_CHECK_MS 20

struct TlPipeFeed {
    int descriptor;
    char *name;
    TlSpool *spool;
    GThread *thread;
    _Atomic uint64_t size;
    atomic_bool must_stop;
    atomic_bool has_ended;
    GError *error; /* set before `has_ended` */
};

static bool move_chunk(TlPipeFeed *feed, uint8_t *chunk)
{
    struct pollfd waiting = {.fd = feed->descriptor, .events = POLLIN};
    if (poll(&waiting, 1, STOP_CHECK_MS) <= 0)
        return true;
    ssize_t size = read(feed->descriptor, chunk, CHUNK_BYTES);
    if (size < 0 && (errno == EINTR || errno == EAGAIN))
        return true;
    if (size < 0)
        tl_error_set_unreadable(&feed->error, feed->name, errno);
    if (size <= 0 || !tl_spool_append(feed->spool, chunk, (size_t)size, &feed->error))
        return false;
    feed->size += (uint64_t)size;
    return true;
}

static void *run(void *data)
{
    TlPipeFeed *feed = data;
    g_autofree uint8_t *chunk = g_malloc(CHUNK_BYTES);
    /* Fewer, larger reads. On anything but a pipe this fails, harmlessly. */
    fcntl(feed->descriptor, F_SETPIPE_SZ, CHUNK_BYTES);
    while (!feed->must_stop && move_chunk(feed, chunk)) {
    }
    close(feed->descriptor);
    feed->has_ended = true;
    return NULL;
}

TlPipeFeed *tl_pipe_feed_new(int descriptor, const char *name, GError **error)
{
    TlSpool *spool = tl_spool_new(name, error);
    if (!spool) {
        close(descriptor);
        return NULL;
    }
    TlPipeFeed *feed = g_new0(TlPipeFeed, 1);
    feed->descriptor = descriptor;
    feed->name = g_strdup(name);
    feed->spool = spool;
    feed->thread = g_thread_new("pipe", run, feed);
    return feed;
}

void tl_pipe_feed_free(TlPipeFeed *feed)
{
    tl_pipe_feed_stop(feed);
    g_thread_join(feed->thread);
    tl_spool_free(feed->spool);
    g_clear_error(&feed->error);
    g_free(feed->name);
    g_free(feed);
}

void tl_pipe_feed_stop(TlPipeFeed *feed)
{
    feed->must_stop = true;
}

uint64_t tl_pipe_feed_poll(TlPipeFeed *feed, bool *has_ended, GError **error)
{
    *has_ended = feed->has_ended;
    if (*has_ended && feed->error)
        g_propagate_error(error, g_error_copy(feed->error));
    return feed->size;
}

TlMappedFile *tl_pipe_feed_map(TlPipeFeed *feed, GError **error)
{
    return tl_spool_map(feed->spool, error);
}

void tl_pipe_feed_discard(TlPipeFeed *feed, uint64_t begin, uint64_t end)
{
    tl_spool_discard(feed->spool, begin, end);
}
