/* Decoding an event of a Chrome JSON file: `args` are its fields, and its other members are its context. */
#pragma once

#include "formats/chrome/log.h"

#define TL_CHROME_MAX_LABEL 400

void tl_chrome_decode(TlChromeLog *log, TlChromeScratch *scratch, TlEvent *event, TlDecodeParts parts);
