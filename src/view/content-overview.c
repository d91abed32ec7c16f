/* The last step of building a content: counting its events for the strip above the axis. */
#include "base/parallel.h"
#include "view/content-private.h"

#define TRACKS_PER_JOB 16

typedef struct {
    const TlContent *content;
    const TlTimeline *timeline;
    TlDensityFunc add_density;
    TlColumn *columns[TL_MAX_WORKERS];
} Overview;

static void add_to_overview(size_t job, unsigned worker, void *data)
{
    Overview *overview = data;
    const TlTrackList *list = overview->content->tracks;
    if (!overview->columns[worker])
        overview->columns[worker] = g_new0(TlColumn, TL_OVERVIEW_COLUMNS);
    for (size_t i = job * TRACKS_PER_JOB; i < MIN((job + 1) * TRACKS_PER_JOB, list->n_tracks); i++) {
        const TlAlignedTrace *aligned = &overview->timeline->traces[list->tracks[i].trace_id];
        int64_t shift = tl_aligned_shift(aligned, list->tracks[i].track);
        TlColumnScale scale = tl_viewport_columns(&overview->content->bounds, shift, TL_OVERVIEW_COLUMNS);
        overview->add_density(aligned->index, list->tracks[i].track, &scale, overview->columns[worker]);
    }
}

static float *make_overview(const TlContent *content, const TlTimeline *timeline, TlContentUse use)
{
    Overview overview = {content, timeline,
                         .add_density = use == TL_CONTENT_PICTURE ? tl_density_add_exactly : tl_density_add};
    tl_parallel_for((content->tracks->n_tracks + TRACKS_PER_JOB - 1) / TRACKS_PER_JOB, add_to_overview,
                    &overview);
    float *counts = g_new0(float, TL_OVERVIEW_COLUMNS);
    for (int x = 0; x < TL_OVERVIEW_COLUMNS; x++) {
        uint64_t sum = 0;
        for (unsigned worker = 0; worker < TL_MAX_WORKERS; worker++)
            sum += overview.columns[worker] ? overview.columns[worker][x].count : 0;
        counts[x] = (float)sum;
    }
    for (unsigned worker = 0; worker < TL_MAX_WORKERS; worker++)
        g_free(overview.columns[worker]);
    return counts;
}

void tl_content_add_overviews(const TlContentBuild *build)
{
    TlContent *content = &build->content->public;
    /* What a filter kept of a range would look as if nothing lay outside it. */
    bool has_range = tl_content_has_range(content);
    content->overview = make_overview(content, has_range ? content->whole : content->shown, build->use);
    if (content->matches && !has_range)
        content->overview_matches = make_overview(content, content->matches, build->use);
}
