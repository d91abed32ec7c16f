/* An event's label: the members of its payload, as "a=1 b=2". */
#pragma once

#include "formats/ctf/schema/schema.h"

/* From a payload that has been read. */
void tl_ctf_append_label(GString *label, const TlCtfEventClass *event_class, const TlValue *payload,
                         TlArena *arena);

/* The same text straight from the bytes of the payload, at which the walker stands, in half the time. For an
 * event class that has `leads`. False after a fault. */
bool tl_ctf_read_label(GString *label, const TlCtfEventClass *event_class, TlCtfWalker *walker);
