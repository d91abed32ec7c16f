#include "base/sink.h"

#include "base/error.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

bool tl_output_fail(const TlOpenOutput *output, GError **error)
{
    int code = errno;
    g_set_error(error, TL_ERROR, code == EPIPE ? TL_ERROR_CANCELLED : TL_ERROR_IO, "Cannot write %s: %s.",
                output->name, g_strerror(code));
    return false;
}

static bool write_to_output(void *target, const void *data, size_t size, GError **error)
{
    const TlOpenOutput *output = target;
    for (size_t done = 0; done < size;) {
        ssize_t written = write(output->descriptor, (const char *)data + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = output->descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return tl_output_fail(output, error);
    }
    return true;
}

TlSink tl_sink_for_output(TlOpenOutput *output)
{
    return (TlSink){write_to_output, output};
}
