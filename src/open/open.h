/* From the options to what they ask to see. */
#pragma once

#include "open/following.h"
#include "open/options.h"
#include "scene/ranking.h"
#include "view/content.h"
#include "view/file/view-file.h"

typedef enum {
    TL_OPEN_FOR_RECORDS,
    TL_OPEN_FOR_LISTING, /* as for records, with no analysis to follow */
    TL_OPEN_FOR_STACKS,  /* as for records, of which only those with stacks matter */
    TL_OPEN_FOR_PARTS,   /* nothing is filtered until tl_opened_part() */
    TL_OPEN_FOR_PICTURE,
    TL_OPEN_FOR_WINDOW, /* without --view, it starts from where the user last was in these traces */
} TlOpenPurpose;

typedef struct {
    GPtrArray *traces;
    TlFollowing *following; /* or NULL. `traces` then has the first snapshots */
    TlViewFile *file;       /* the view, with the options applied and its times on the timeline's axis */
    TlContent *content;
    TlRanking *ranking;   /* of the content, for the window; or NULL */
    GError *memory_error; /* why the remembered view could not be read, or NULL */

    /* What to list. */
    TlTimeline *timeline; /* it may have only the records of the range */
    TlAlignment alignment;
    int64_t from, to; /* on the timeline's axis; INT64_MIN and INT64_MAX where not given */
} TlOpened;

/* A saved view among the traces counts as --view. */
void tl_open_take_view(TlOptions *options);

/* The options name at least one trace, or a view. `progress` may be NULL. */
TlOpened *tl_open(const TlOptions *options, TlOpenPurpose purpose, TlProgress *progress, GError **error);
void tl_opened_free(TlOpened *opened);

/* For listing records: goes on to later snapshots of the same traces. Keeps a reference to `traces`. */
bool tl_opened_update(TlOpened *opened, GPtrArray *traces, GError **error);

/* The content for another range, as for records. `earlier` is the opened one, or another part. */
TlContent *tl_opened_part(const TlOpened *opened, int64_t from, int64_t to, const TlContent *earlier,
                          TlProgress *progress, GError **error);

typedef enum {
    TL_REOPEN_MISSING, /* the paths that `traces` does not yet hold whole */
    TL_REOPEN_ALL,
    TL_REOPEN_TO_FOLLOW, /* all, and follows them */
} TlReopening;

/* For the window: opens paths of `file` under its view as it stands. It follows any pipe among them. */
TlOpened *tl_open_again(const TlViewFile *file, const GPtrArray *traces, TlReopening how,
                        TlProgress *progress, GError **error);

/* Refuses an output path that is one of the traces, or lies inside one. */
bool tl_open_check_output(const GPtrArray *traces, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlOpened, tl_opened_free)
