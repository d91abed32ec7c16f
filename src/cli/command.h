/* A subcommand. The program parses its options, opens its traces, runs it and reports on the traces. */
#pragma once

#include "base/sink.h"
#include "cli/interrupt.h"
#include "open/open.h"

typedef struct {
    const char *name;
    const char *synopsis; /* its own options */
    const char *purpose;
    TlOptionSet takes;
    TlOpenPurpose opens_for;
    TlOpenPurpose (*choose_purpose)(const TlOptions *options); /* in its place, if the options decide */
    bool reads_no_trace;                                       /* `opened` is then NULL */
    bool compares_traces;                                      /* and so does not need them on one clock */
    /* Finds wrong usage before any trace is loaded. NULL only with `reads_no_trace`. */
    bool (*check)(const TlOptions *options, GError **error);
    bool (*run)(const TlOptions *options, const TlOpened *opened, TlSink standard_output,
                TlProgress *progress, GError **error);
    /* In place of `run`, for --follow. It brings `opened` up to date. */
    bool (*follow)(const TlOptions *options, TlOpened *opened, const TlInterrupt *interrupt,
                   TlSink standard_output, GError **error);
} TlCommand;

extern const TlCommand tl_command_info;
extern const TlCommand tl_command_highlights;
extern const TlCommand tl_command_dump;
extern const TlCommand tl_command_render;
extern const TlCommand tl_command_stats;
extern const TlCommand tl_command_critical_path;
extern const TlCommand tl_command_query;
extern const TlCommand tl_command_diff;
extern const TlCommand tl_command_export;
extern const TlCommand tl_command_record;
extern const TlCommand tl_command_cache;
