#include "writers/output.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

TlOutput *tl_output_new(const char *path, bool big_endian)
{
    TlOutput *output = g_new0(TlOutput, 1);
    output->path = g_strdup(path);
    output->big_endian = big_endian;
    output->descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (output->descriptor < 0)
        output->failure = errno;
    return output;
}

static void write_at(TlOutput *output, uint64_t offset, const void *data, size_t size)
{
    for (size_t done = 0; done < size && !output->failure;) {
        ssize_t written =
            pwrite(output->descriptor, (const uint8_t *)data + done, size - done, (off_t)(offset + done));
        if (written < 0)
            output->failure = errno;
        else
            done += (size_t)written;
    }
}

void tl_output_flush(TlOutput *output)
{
    write_at(output, output->flushed, output->buffer, output->used);
    output->flushed += output->used;
    output->used = 0;
}

void tl_output_bytes(TlOutput *output, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        tl_output_number(output, ((const uint8_t *)data)[i], 1);
}

void tl_output_patch(TlOutput *output, uint64_t offset, uint64_t value, unsigned size)
{
    const uint64_t word = tl_output_encode(output, value, size);
    tl_output_flush(output);
    write_at(output, offset, &word, size);
}

bool tl_output_close(TlOutput *output, GError **error)
{
    tl_output_flush(output);
    if (output->descriptor >= 0 && close(output->descriptor) != 0 && !output->failure)
        output->failure = errno;
    const int failure = output->failure;
    if (failure)
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "%s cannot be written: %s.", output->path,
                    g_strerror(failure));
    g_free(output->path);
    g_free(output);
    return !failure;
}
