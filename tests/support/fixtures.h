/* Scratch files for a test, and a trace's records as a user would see them. */
#pragma once

#include "formats/formats.h"
#include "model/decoder.h"
#include "model/timeline.h"

/* A temporary folder that goes, with all in it, at the end of its variable's scope:
 *     g_autoptr(TlScratch) scratch = tl_scratch_new(); */
typedef struct TlScratch TlScratch;

TlScratch *tl_scratch_new(void);
void tl_scratch_free(TlScratch *scratch);

/* The paths belong to the scratch folder. Writing makes the folders on the way. */
const char *tl_scratch_path(TlScratch *scratch, const char *name);
const char *tl_scratch_write(TlScratch *scratch, const char *name, const void *data, size_t size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlScratch, tl_scratch_free)

/* Fails the test if the trace does not open. */
TlTrace *tl_test_open(const char *path, const TlLoadOptions *options);

/* Every record in time order, as an array of TlEventRef. */
GArray *tl_test_records(TlTrace *trace);

/* A line "TIME|TRACK|NAME|LABEL\n" for every record, in time order. */
char *tl_test_listing(TlTrace *trace);

/* Fails the test with the first line that differs, and with `what` was tried, which may be NULL. */
void tl_test_assert_same_text(const char *found, const char *expected, const char *what);
