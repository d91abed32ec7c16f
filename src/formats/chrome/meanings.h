/* What the phases of Chrome JSON mean: spans, counters and flows. */
#pragma once

#include "formats/chrome/log.h"
#include "model/meaning.h"

extern const TlMeaningClass tl_chrome_meaning_class;

/* A set of TlChromeUses. */
uint8_t tl_chrome_uses_of(const TlChromeEntry *entry);
