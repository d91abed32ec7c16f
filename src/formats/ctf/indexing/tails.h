/* LTTng discards an event only if it does not fit into the rest of the packet. So a packet that reports
 * discarded events is intact up to its tail: the last stretch, in which an event may have found no room. */
#pragma once

#include "formats/ctf/source/source.h"

/* Sets the `tail` of such packets. Call it before indexing. */
void tl_ctf_find_tails(TlCtfSource *source, TlProgress *progress);
