/* `dump --follow`: prints records as they come, until the traces end or the user interrupts. */
#pragma once

#include "cli/interrupt.h"
#include "export/records.h"
#include "open/open.h"

/* `opened` is left with the last snapshots. */
bool tl_follow_records(TlOpened *opened, const TlRecordFormat *format, const TlInterrupt *interrupt,
                       TlSink sink, GError **error);
