/* Finds streams that begin later or end earlier than the others of their trace, because they were overwritten
 * in a snapshot or a ring of files, or were cut short. */
#pragma once

#include "formats/ctf/source/source.h"

/* Call it after indexing. Reports as blind spots what new streams lack at their start and, if no more packets
 * will come, what any lacks at its end. */
void tl_ctf_report_missing_ends(const TlCtfSource *source, bool is_whole, TlLoad *load);
