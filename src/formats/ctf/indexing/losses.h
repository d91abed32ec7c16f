/* Works out when a CTF stream may have lost events, from the counters and times of its packets. */
#pragma once

#include "formats/ctf/source/source.h"

/* Call it after indexing. It goes on from the last call. `is_whole` says that no more packets will come. */
void tl_ctf_report_losses(TlCtfStream *stream, bool is_whole, TlLoad *load);
