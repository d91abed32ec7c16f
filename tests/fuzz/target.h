/* A fuzz target reads a few files. One input holds them all, with TL_FUZZ_SEPARATOR between them. */
#pragma once

#include "base/reader.h"

#define TL_FUZZ_SEPARATOR "\n--next file--\n"
#define TL_FUZZ_MAX_FILES 4

typedef struct {
    const char *name;
    /* The files lie in the working directory. `choice` is a hash of them, to choose among slow steps. */
    void (*run)(uint32_t choice);
    const char *files[TL_FUZZ_MAX_FILES];
    unsigned n_kept; /* the first files are not mutated */
} TlFuzzTarget;

/* Ends with one that has no name. */
extern const TlFuzzTarget tl_fuzz_targets[];

/* Finds the target, and makes `folder`, which is its own, the working directory. Exits if it cannot. */
const TlFuzzTarget *tl_fuzz_begin(const char *name, const char *folder);

void tl_fuzz_run(const TlFuzzTarget *target, TlBytes input);

/* Changes bytes in place, and returns their new size. */
typedef size_t (*TlMutateFunc)(uint8_t *data, size_t size, size_t capacity, uint64_t *random);

/* Mutates one of the files in an input. */
size_t tl_fuzz_mutate(const TlFuzzTarget *target, TlMutateFunc mutate, uint8_t *data, size_t size,
                      size_t capacity, uint64_t *random);
