/* From the options to what they ask to see. */
#pragma once

#include "cli/options.h"

typedef struct {
    TlTimeline *timeline;
    TlAlignment alignment;
    int64_t from, to; /* on the timeline's axis; INT64_MIN and INT64_MAX where not given */
} TlOpened;

/* Loads, groups and lines up the traces, of which there is at least one. `progress` may be NULL. */
TlOpened *tl_open(const TlOptions *options, TlProgress *progress, GError **error);
void tl_opened_free(TlOpened *opened);

/* The range to draw: an end that was not given is the timeline's. */
void tl_opened_visible_range(const TlOpened *opened, int64_t *from, int64_t *to);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlOpened, tl_opened_free)
