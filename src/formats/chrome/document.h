/* The outside of a Chrome JSON file: a bare list of entries, or an object that has that list in `traceEvents`
 * among other members. It can be read in several goes, as far as the file is written. */
#pragma once

#include "formats/chrome/list.h"

bool tl_chrome_document_recognise(TlBytes text);

typedef enum {
    TL_CHROME_AT_START,
    TL_CHROME_IN_OBJECT,
    TL_CHROME_IN_LIST,
    TL_CHROME_AT_END,
    TL_CHROME_GIVEN_UP,
} TlChromePlace;

/* Zero-initialise it. */
typedef struct {
    TlChromePlace place;
    TlChromeList list; /* its `at` holds outside lists too */
    bool is_object;
    unsigned n_lists;        /* that were begun. The first has the events */
    uint64_t events_offset;  /* after its opening bracket */
    uint64_t samples_offset; /* of a list of samples that waits for the events to tell their threads */
} TlChromeDocument;

/* Reads on, up to the offset `end`. With `is_last`, a missing end is damage. */
void tl_chrome_document_read(TlChromeDocument *document, TlChromeIndexer *indexer, uint64_t end,
                             bool is_last);
