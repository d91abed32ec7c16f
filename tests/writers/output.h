/* A buffered binary file for the trace writers. A failure is remembered and told on closing. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define TL_OUTPUT_BUFFER_SIZE (1 << 18)

typedef struct {
    char *path;
    int descriptor;
    int failure; /* an errno */
    bool big_endian;
    uint64_t flushed;
    size_t used;
    uint8_t buffer[TL_OUTPUT_BUFFER_SIZE];
} TlOutput;

TlOutput *tl_output_new(const char *path, bool big_endian);

/* Also frees the output. */
bool tl_output_close(TlOutput *output, GError **error);

void tl_output_flush(TlOutput *output);
void tl_output_bytes(TlOutput *output, const void *data, size_t size);

/* Overwrites a number of 1 to 8 bytes that was written before. */
void tl_output_patch(TlOutput *output, uint64_t offset, uint64_t value, unsigned size);

static inline uint64_t tl_output_offset(const TlOutput *output)
{
    return output->flushed + output->used;
}

/* A word whose first `size` bytes in memory are the number. */
static inline uint64_t tl_output_encode(const TlOutput *output, uint64_t value, unsigned size)
{
    return output->big_endian ? GUINT64_TO_BE(value << (64 - 8 * size)) : GUINT64_TO_LE(value);
}

/* A number of 1 to 8 bytes. */
static inline void tl_output_number(TlOutput *output, uint64_t value, unsigned size)
{
    const uint64_t word = tl_output_encode(output, value, size);
    if (G_UNLIKELY(output->used + sizeof word > TL_OUTPUT_BUFFER_SIZE))
        tl_output_flush(output);
    memcpy(output->buffer + output->used, &word, sizeof word);
    output->used += size;
}
