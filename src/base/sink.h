/* A destination for output, so that a writer need not know whether it writes to a pipe or to a file. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Unbuffered. Any thread may write, but only one at a time. */
typedef struct {
    bool (*write)(void *target, const void *data, size_t size, GError **error);
    void *target;
} TlSink;

static inline bool tl_sink_write(TlSink sink, const void *data, size_t size, GError **error)
{
    return sink.write(sink.target, data, size, error);
}

typedef struct {
    int descriptor;
    const char *name; /* for messages */
} TlOpenOutput;

/* A pipe whose reader has gone gives TL_ERROR_CANCELLED, if the program ignores SIGPIPE. */
TlSink tl_sink_for_output(TlOpenOutput *output);

/* Sets an error from errno, and returns false. */
bool tl_output_fail(const TlOpenOutput *output, GError **error);
