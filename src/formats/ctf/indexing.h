#pragma once

#include "formats/ctf/source.h"

/* Reports every event, thread and loss of an arranged source, on all cores. */
bool tl_ctf_index(TlCtfSource *source, TlLoad *load, GError **error);
