#pragma once

#include "formats/elog/tables.h"
#include "model/event.h"

void tl_elog_decode(const TlElog *log, TlEvent *event, TlDecodeParts parts);
