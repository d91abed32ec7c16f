/* Walks a list of entries on all cores.
 *
 * Nothing at an offset tells whether it lies in a string, so each worker guesses where an entry begins in its
 * piece of the file, and prepares the entries from there on. One thread then walks the list from its known
 * start. It takes over a piece's work only on arriving exactly at the guess, and reads all else itself. So a
 * wrong guess costs time, and never changes the result. */
#pragma once

#include "formats/chrome/indexer.h"

typedef enum {
    TL_CHROME_LIST_CLOSED, /* `at` is at the closing bracket */
    TL_CHROME_LIST_OPEN,   /* the text ends between two entries */
    TL_CHROME_LIST_CUT,    /* it ends in the entry at `at` */
} TlChromeListEnd;

typedef struct {
    uint64_t at;
    bool is_lost; /* after damage: `at` is where to look on for the next entry */
} TlChromeList;

/* Adds the entries up to the offset `end`, and reports damage. Unless `is_last`, it stops before whatever
 * more text could change. */
TlChromeListEnd tl_chrome_list_walk(TlChromeList *list, TlChromeIndexer *indexer, uint64_t end, bool is_last);

/* "Expected a colon. ", followed by `outcome`. */
void tl_chrome_report_fault(const TlChromeIndexer *indexer, const TlJsonReader *reader, const char *outcome);
