/* Hands a log to the model, as the source from which events are decoded. */
#pragma once

#include "formats/chrome/log.h"
#include "model/load/loader.h"

/* Takes `log`, even if it fails because the file is too large. */
bool tl_chrome_set_source(TlLoad *load, TlChromeLog *log, GError **error);
