/* What to ask perf for. Which events a user may record depends on the kernel's settings, so it is tried. */
#pragma once

#include "record/recorder.h"

/* The start of perf's command line, up to where the output and the command go. `*shortfall` is as in
 * tl_recorder_shortfall(), and a literal. */
GPtrArray *tl_perf_command_for(const TlRecordRequest *request, const char **shortfall, GError **error);
