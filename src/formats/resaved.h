/* Following a file that is written whole each time, as VPP saves its event log. Every version is loaded from
 * a private copy, because the next one may be written over it while it is still shown. */
#pragma once

#include "model/load/loader.h"

typedef struct TlResaved TlResaved;

TlResaved *tl_resaved_new(void);
void tl_resaved_free(TlResaved *resaved);

/* The trace, if `input->file` is a version that was not loaded yet and is no longer being written. A version
 * that is damaged or unreadable counts only once it has stayed so for a while, and an unreadable one only if
 * there was no good one before. */
TlTrace *tl_resaved_poll(TlResaved *resaved, const TlInput *input, bool is_last, TlProgress *progress,
                         GError **error);
