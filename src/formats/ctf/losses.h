#pragma once

#include "formats/ctf/job.h"

/* Reports the discarded events and the missing packets of a stream that has been indexed. */
void tl_ctf_report_losses(const TlCtfStream *stream, const TlCtfIndexing *indexing);
