/* The export formats, and what they share. */
#pragma once

#include "export/export.h"

bool tl_export_chrome(const TlExport *export, TlSink sink, TlProgress *progress, GError **error);
bool tl_export_cpel(const TlExport *export, TlSink sink, TlProgress *progress, GError **error);
bool tl_export_folded(const TlExport *export, TlSink sink, TlProgress *progress, GError **error);

/* A timeline that has just the scope's records, or just those of kind TL_KIND_EVENT. */
TlTimeline *tl_export_records(const TlScope *scope, bool only_events, TlProgress *progress, GError **error);

/* Writes the text out and empties it, if it has grown large. Also fails once the work is cancelled. */
bool tl_export_drain(GString *text, TlSink sink, TlProgress *progress, GError **error);
