/* The call stacks of a Chrome JSON file. An entry lists its frames in `stack`, or points with `sf` into the
 * file's `stackFrames`, where each frame names its parent. That table is read when it is first needed. */
#pragma once

#include "formats/chrome/entry.h"

#define TL_CHROME_MAX_FRAMES 4096

/* It is thread-safe, and owns the texts of the frames. */
typedef struct TlChromeStacks TlChromeStacks;

TlChromeStacks *tl_chrome_stacks_new(void);
TlChromeStacks *tl_chrome_stacks_ref(TlChromeStacks *stacks);
void tl_chrome_stacks_unref(TlChromeStacks *stacks);

static inline bool tl_chrome_entry_has_stack(const TlChromeEntry *entry)
{
    return tl_chrome_entry_has(entry, TL_CHROME_SF) || tl_chrome_entry_has(entry, TL_CHROME_STACK);
}

/* Fills `frames` with TlFrame, innermost first. `table` starts at the value of `stackFrames`, or is empty. */
void tl_chrome_stacks_read(TlChromeStacks *stacks, TlBytes table, const TlChromeEntry *entry, GString *buffer,
                           GArray *frames);
