/* The options of both programs. */
#pragma once

#include "analysis/sched/scheduling.h"
#include "model/align.h"
#include "model/load/loader.h"
#include "model/regroup.h"
#include "record/recorder.h"

typedef struct {
    bool given;
    bool absolute; /* on the first trace's clock, not from its start */
    int64_t ns;
} TlTimeOption;

typedef struct {
    bool given;
    TlTimeOption from, to;
} TlRangeOption;

typedef struct {
    size_t trace_id; /* from 0 */
    int64_t ns;
} TlShiftOption;

/* The options that only some subcommands take. */
typedef enum {
    TL_TAKES_COMMON = 0,
    TL_TAKES_FORMAT = 1 << 0,
    TL_TAKES_OUTPUT = 1 << 1,
    TL_TAKES_SIZE = 1 << 2,
    TL_TAKES_BY = 1 << 3,
    TL_TAKES_CLEAR = 1 << 4,
    TL_TAKES_TID = 1 << 5,
    TL_TAKES_SIDES = 1 << 6,
    TL_TAKES_FOLLOW = 1 << 7,    /* so does the window */
    TL_TAKES_RECORDING = 1 << 8, /* its arguments are a command, not traces */
    TL_TAKES_FIELDS = 1 << 13,
    TL_TAKES_SQL = 1 << 10, /* as its first argument */
} TlOptionSet;

/* It owns all its strings. */
typedef struct {
    GPtrArray *paths; /* in the order given; freed with g_free() */
    TlLoadOptions load;
    TlTimeOption from, to;
    const char *filter; /* as typed, or NULL */
    const char *view;   /* a saved view, which the other options override */
    bool group_given;
    TlGroupBy group_by;
    const char *track_by; /* for TL_GROUP_FIELD */
    TlAlignRequest align;
    GArray *shifts;        /* TlShiftOption */
    GPtrArray *span_rules; /* TlSpanRule */
    TlSchedRule sched_rule;
    const char *profile; /* an event type, or NULL */
    int profile_trace;   /* as in TlScope */

    const char *format; /* NULL or 0 if not given */
    const char *by;
    const char *split_by, *per;
    const char *sql;
    const char *output;
    int width, height;
    int64_t tid;
    bool clear;
    GPtrArray *command; /* to record, ending with NULL; or NULL */
    int64_t pid;        /* to record */
    bool follow;
    int64_t keep; /* in nanoseconds; 0 keeps all */
    TlRangeOption before, after;

    bool help;
    bool version;
    TlArena strings;
} TlOptions;

/* The defaults, with no paths. */
TlOptions *tl_options_new(void);
void tl_options_free(TlOptions *options);

/* Parsing does this too, but cannot know how many traces a saved view names. */
bool tl_options_check_shifts(const TlOptions *options, size_t n_traces, GError **error);

/* `arguments` ends with NULL and holds neither the program's name nor a subcommand.
 * Every error is TL_ERROR_USAGE. */
TlOptions *tl_options_parse(char *const *arguments, TlOptionSet takes, GError **error);

/* It points into the options. */
TlRecordRequest tl_options_record_request(const TlOptions *options);

/* A line of help for each option of exactly that set. */
void tl_options_append_help(GString *out, TlOptionSet set);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlOptions, tl_options_free)
