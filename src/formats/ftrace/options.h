/* The options of a trace.dat that are the same in both versions: time corrections, and notes about the
 * recording. */
#pragma once

#include "formats/ftrace/recording.h"

typedef enum {
    TL_FTRACE_OPTION_DONE,
    TL_FTRACE_OPTION_DATE,
    TL_FTRACE_OPTION_CPU_STATS,
    TL_FTRACE_OPTION_BUFFER,
    TL_FTRACE_OPTION_CLOCK,
    TL_FTRACE_OPTION_UNAME,
    TL_FTRACE_OPTION_OFFSET = 7,
    TL_FTRACE_OPTION_CPU_COUNT,
    TL_FTRACE_OPTION_VERSION,
    TL_FTRACE_OPTION_ADDRESS_MAP,
    TL_FTRACE_OPTION_TIME_SHIFT = 12,
    TL_FTRACE_OPTION_TSC_TO_NS = 14,
    TL_FTRACE_OPTION_FIRST_PART = 16, /* and so on for each TlLinuxPart: where its section is */
    TL_FTRACE_OPTION_TASK_NAMES = 21,
    TL_FTRACE_OPTION_BUFFER_TEXT,
} TlFtraceOption;

/* Zero-initialise it. */
typedef struct {
    TlFtraceClock clock; /* what all instances start from */
    bool has_clock;      /* in version 6, each instance then names its own */
    const char *uname, *version;
    uint32_t n_cpus;
    uint64_t n_dropped;
} TlFtraceOptions;

/* Skips an id that it does not know. Sets the reader's `overrun` if the option is malformed. */
void tl_ftrace_read_option(TlFtraceOptions *options, unsigned id, TlReader *reader,
                           TlFtraceRecording *recording);

/* "global" for "local [global] counter", and NULL if there are no brackets. */
const char *tl_ftrace_chosen_clock(TlBytes choices, TlArena *arena);

/* Gives the instances their corrections and the recording its machine, and reports them. */
void tl_ftrace_apply_options(const TlFtraceOptions *options, TlFtraceRecording *recording,
                             double ticks_per_us, TlReport *report);
