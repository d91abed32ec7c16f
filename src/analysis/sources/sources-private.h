/* The functions of each source, which must be a TlAnalysedSource, and what they share. */
#pragma once

#include "analysis/sources/sources.h"

bool tl_read_waits(const TlStackSource *source, const TlScope *scope, TlStackSink *sink, TlProgress *progress,
                   GError **error);
bool tl_read_spans(const TlStackSource *source, const TlScope *scope, TlStackSink *sink, TlProgress *progress,
                   GError **error);

bool tl_rest_on_waits(const TlStackSource *source, const TlScope *scope, TlProfileFlags flags,
                      TlSealing *sealing, TlProgress *progress, GError **error);
bool tl_rest_on_spans(const TlStackSource *source, const TlScope *scope, TlProfileFlags flags,
                      TlSealing *sealing, TlProgress *progress, GError **error);

TlAnalyses *tl_source_analyse(const TlStackSource *source, const TlScope *scope, TlAnalysisParts parts,
                              TlProgress *progress, GError **error);

/* What the samples of a track's thread are filed under. Valid as long as the timeline. */
const char *tl_source_thread_name(const TlAlignedTrace *aligned, const TlTrack *track);
