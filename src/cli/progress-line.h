/* Shows long work in a line on standard error, if that is a terminal, and wipes it afterwards. */
#pragma once

#include "base/progress.h"

typedef struct TlProgressLine TlProgressLine;

/* NULL where there is nobody to see it. */
TlProgressLine *tl_progress_line_new(const TlProgress *progress);
void tl_progress_line_free(TlProgressLine *line);
