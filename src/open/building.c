#include "open/building.h"

#include "open/usage.h"
#include "view/view-names.h"

static TlContentUse use_for(TlOpenPurpose purpose)
{
    return purpose == TL_OPEN_FOR_WINDOW    ? TL_CONTENT_PREVIEW
           : purpose == TL_OPEN_FOR_PICTURE ? TL_CONTENT_PICTURE
                                            : TL_CONTENT_RECORDS;
}

static int64_t resolve(TlTimeOption time, const TlTimeline *timeline, int64_t fallback)
{
    if (!time.given)
        return fallback;
    return time.absolute ? time.ns : tl_time_add(timeline->begin, time.ns);
}

static bool choose_range(TlOpened *opened, const TlOptions *options, GError **error)
{
    TlView *view = opened->file->view;
    const TlTimeline *timeline = opened->timeline;
    bool given = options->from.given || options->to.given;
    bool from_view = view->has_viewport && !given;
    opened->from =
        resolve(options->from, timeline, from_view ? tl_viewport_first(&view->viewport) : INT64_MIN);
    opened->to = resolve(options->to, timeline, from_view ? tl_viewport_last(&view->viewport) : INT64_MAX);
    if (opened->from > opened->to)
        return tl_usage_error(error, "--from is later than --to.");
    if (given) {
        int64_t from = options->from.given ? opened->from : MIN(timeline->begin, opened->to);
        view->viewport =
            tl_viewport_of_range(from, options->to.given ? opened->to : MAX(timeline->end, from));
        view->has_viewport = true;
    }
    return true;
}

static bool update_content(TlOpened *opened, TlContentUse use, TlContentRange range, TlProgress *progress,
                           GError **error)
{
    g_autoptr(TlContent) earlier = opened->content;
    opened->content =
        tl_content_build_between(opened->traces, opened->file->view, use, range, earlier, progress, error);
    if (!opened->content)
        return false;
    opened->timeline = opened->content->shown;
    opened->alignment = opened->content->alignment;
    if (use == TL_CONTENT_PREVIEW && range.from <= range.to &&
        !tl_ranking_is_of(opened->ranking, opened->content, NULL)) {
        g_clear_pointer(&opened->ranking, tl_ranking_free);
        opened->ranking = tl_ranking_new(opened->content, NULL);
    }
    return true;
}

/* Lines the traces up, and filters nothing yet. */
static bool build_axis(TlOpened *opened, TlContentUse use, bool only_lists, TlProgress *progress,
                       GError **error)
{
    TlContentRange none = {INT64_MAX, INT64_MIN, only_lists};
    /* Slews and titles that have gone to other tracks are not in the first content. */
    return update_content(opened, use, none, progress, error) &&
           (!tl_view_adopt_names(opened->file->view, opened->content) ||
            update_content(opened, use, none, progress, error));
}

bool tl_opened_build_for_window(TlOpened *opened, TlProgress *progress, GError **error)
{
    return build_axis(opened, TL_CONTENT_PREVIEW, false, progress, error) &&
           update_content(opened, TL_CONTENT_PREVIEW, TL_WHOLE_CONTENT, progress, error);
}

static bool has_stacks(const GPtrArray *traces)
{
    for (guint i = 0; i < traces->len; i++) {
        const TlTrace *trace = traces->pdata[i];
        for (size_t type = 0; type < trace->n_types; type++) {
            if (trace->types[type].sampling != TL_SAMPLES_NOTHING)
                return true;
        }
    }
    return false;
}

static TlContentRange range_of_records(const TlView *view, int64_t from, int64_t to, bool only_lists)
{
    return view->anomalies.name || view->followed.key ? TL_WHOLE_CONTENT
                                                      : (TlContentRange){from, to, only_lists};
}

/* What has to be filtered. */
static TlContentRange range_for(const TlOpened *opened, const TlOptions *options, TlOpenPurpose purpose,
                                bool only_lists)
{
    const TlView *view = opened->file->view;
    if (options->follow) /* only a whole content carries on */
        return TL_WHOLE_CONTENT;
    if (use_for(purpose) == TL_CONTENT_RECORDS)
        return range_of_records(view, opened->from, opened->to, only_lists);
    if (purpose == TL_OPEN_FOR_WINDOW || !(options->from.given || options->to.given))
        return TL_WHOLE_CONTENT;
    /* What lies just outside a picture may reach into it. */
    TlViewport drawn = view->viewport;
    tl_viewport_confine(&drawn, &opened->content->bounds);
    tl_viewport_zoom(&drawn, 0.5, 0.5);
    return range_of_records(view, tl_viewport_first(&drawn), tl_viewport_last(&drawn), false);
}

bool tl_opened_build_content(TlOpened *opened, const TlOptions *options, TlOpenPurpose purpose,
                             TlProgress *progress, GError **error)
{
    const TlView *view = opened->file->view;
    TlContentUse use = use_for(purpose);
    bool needs_nothing =
        purpose == TL_OPEN_FOR_STACKS && !view->profile && !options->track_by && !has_stacks(opened->traces);
    /* The checks of a profile and of rules look for their types on the tracks. */
    bool only_lists = (purpose == TL_OPEN_FOR_LISTING || purpose == TL_OPEN_FOR_STACKS) && !view->profile &&
                      options->span_rules->len == 0 && !options->sched_rule.running;
    if (!build_axis(opened, use, only_lists, progress, error) || !choose_range(opened, options, error))
        return false;
    if (purpose == TL_OPEN_FOR_PARTS || needs_nothing)
        return true;
    return update_content(opened, use, range_for(opened, options, purpose, only_lists), progress, error);
}

TlContent *tl_opened_part(const TlOpened *opened, int64_t from, int64_t to, const TlContent *earlier,
                          TlProgress *progress, GError **error)
{
    const TlView *view = opened->file->view;
    return tl_content_build_between(opened->traces, view, TL_CONTENT_RECORDS,
                                    range_of_records(view, from, to, false), earlier, progress, error);
}

bool tl_opened_update(TlOpened *opened, GPtrArray *traces, GError **error)
{
    g_ptr_array_unref(opened->traces);
    opened->traces = g_ptr_array_ref(traces);
    return update_content(opened, TL_CONTENT_RECORDS, TL_WHOLE_CONTENT, NULL, error) &&
           (!tl_view_adopt_names(opened->file->view, opened->content) ||
            update_content(opened, TL_CONTENT_RECORDS, TL_WHOLE_CONTENT, NULL, error));
}
