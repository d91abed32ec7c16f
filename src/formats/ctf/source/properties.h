/* Lists a CTF trace's size, environment and clocks for `tracelane info` and the window. */
#pragma once

#include "formats/ctf/source/source.h"

typedef struct {
    uint64_t folders, files, packets;
} TlCtfCounts;

/* Call it once the source has its streams. */
void tl_ctf_report_properties(const TlCtfSource *source, TlCtfCounts counts, TlReport *report);
