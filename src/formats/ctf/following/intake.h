/* Chooses which of the packets that were found can be indexed now, and adds them to the source's streams. The
 * others are found again in the next update. */
#pragma once

#include "formats/ctf/following/files.h"

typedef struct TlCtfIntake TlCtfIntake;

TlCtfIntake *tl_ctf_intake_new(void);
void tl_ctf_intake_free(TlCtfIntake *intake);

/* Returns the earliest time of the packets that wait for other streams, or INT64_MAX. */
int64_t tl_ctf_intake_choose(TlCtfIntake *intake, const TlCtfWatchedFiles *files, TlCtfUpdate *update);

/* Makes the chosen packets the source's `packets`. They belong to their streams: see history.h. */
void tl_ctf_intake_take(TlCtfIntake *intake, bool has_many_folders, TlCtfUpdate *update);
