#include "scene/rows.h"

#include "base/bisect.h"
#include "base/text.h"
#include "scene/describe.h"
#include "scene/row-kind.h"

#define PREFETCH_DISTANCE 8

typedef struct {
    const TlContent *content;
    const TlView *view;
    TlRows *rows;
    GArray *list;
    const TlTrackInfo **next_member;
    TlRowBuilder lanes;
    const TlTrackSettings **of_track,
        **of_group; /* by index in the track list, and by group number; NULL until known */
    const TlRanking *ranking;
    const double *shares, *group_shares; /* of a CPU: by index in the track list, and by group number */
    bool *is_placed,
        *is_marked;   /* by index in the track list: is in the user's order; has a pin, selection or hop */
    bool *is_on_path; /* by index in the track list */
} Layout;

/* Few tracks have settings, so this hashes their names and not those of all tracks. */
static void find_settings(Layout *layout)
{
    const TlTrackList *list = layout->content->tracks;
    GHashTableIter each;
    void *name = NULL;
    void *settings = NULL;
    for (g_hash_table_iter_init(&each, layout->view->tracks);
         g_hash_table_iter_next(&each, &name, &settings);) {
        const TlTrackInfo *info = tl_track_list_find_name(list, name);
        if (info)
            layout->of_track[info - list->tracks] = settings;
    }
}

static const TlTrackSettings *track_settings(const Layout *layout, const TlTrackInfo *info)
{
    static const TlTrackSettings defaults = {0};
    const TlTrackSettings *settings = layout->of_track[info - layout->content->tracks->tracks];
    return settings ? settings : &defaults;
}

static const TlTrackSettings *group_settings(const Layout *layout, const TlTrackGroup *group)
{
    if (!layout->of_group[group->number])
        layout->of_group[group->number] = tl_view_track(layout->view, group->name);
    return layout->of_group[group->number];
}

static bool mentions(const char *text, const char *search)
{
    return text && strcasestr(text, search);
}

static bool is_wanted(const Layout *layout, const TlTrackInfo *info, const TlTrackSettings *settings)
{
    const TlView *view = layout->view;
    if (view->track_search && !mentions(info->label, view->track_search) &&
        !mentions(settings->title, view->track_search) &&
        !(info->group && (mentions(info->group->label, view->track_search) ||
                          mentions(group_settings(layout, info->group)->title, view->track_search))))
        return false;
    if (!view->hide_idle)
        return true;
    for (const TlTrackInfo *const *part = info->parts; part < info->parts + info->n_parts; part++) {
        const TlAlignedTrace *aligned = &layout->content->shown->traces[(*part)->trace_id];
        const uint32_t track = (*part)->track;
        TlColumnScale scale = tl_viewport_columns(&view->viewport, tl_aligned_shift(aligned, track), 1);
        if (tl_index_rank_after(aligned->index, track, scale.last) >
            tl_index_rank(aligned->index, track, scale.first))
            return true;
    }
    return false;
}

static TlRankClass class_of(const Layout *layout, const TlTrackInfo *info)
{
    return layout->ranking->classes[info - layout->content->tracks->tracks];
}

static void add_row(Layout *layout, TlRow row, const char *title)
{
    row.lane = (TlLaneId){TL_ROW_EVENTS, row.tracks[0]->trace_id, row.tracks[0]->track, 0};
    if (title) {
        g_autofree char *printable = tl_text_printable(title);
        row.label = g_string_chunk_insert(layout->rows->titles, printable);
    }
    for (uint32_t i = 0; row.has_events && i < row.n_tracks; i++)
        layout->rows->row_of_track[row.tracks[i] - layout->content->tracks->tracks] = layout->list->len;
    g_array_append_val(layout->list, row);
}

static void add_track(Layout *layout, const TlTrackInfo *track, bool pinned, bool indented)
{
    const TlTrackSettings *settings = track_settings(layout, track);
    add_row(layout,
            (TlRow){track->name, track->label, track->parts, track->n_parts, .is_indented = indented,
                    .is_pinned = pinned, .has_events = true,
                    .is_minor = class_of(layout, track) != TL_RANK_BUSY,
                    .cpu_share = layout->shares[track - layout->content->tracks->tracks]},
            settings->title);
    tl_row_builder_add_lanes(&layout->lanes, settings);
    bool has_lanes = layout->list->len > layout->lanes.track_row + 1;
    g_array_index(layout->list, TlRow, layout->lanes.track_row).has_lanes = has_lanes;
    layout->rows->has_lanes |= has_lanes;
}

static bool is_on_path(const Layout *layout, const TlTrackInfo *info)
{
    for (uint32_t i = 0; i < info->n_parts; i++) {
        if (layout->is_on_path[info->parts[i] - layout->content->tracks->tracks])
            return true;
    }
    return false;
}

static void add_group(Layout *layout, const GPtrArray *members, bool pinned)
{
    const TlTrackInfo **tracks = layout->next_member;
    for (guint i = 0; i < members->len; i++) {
        const TlTrackInfo *info = members->pdata[i];
        memcpy(layout->next_member, info->parts, info->n_parts * sizeof(void *));
        layout->next_member += info->n_parts;
    }
    const TlTrackGroup *group = tracks[0]->group;
    bool folded = group_settings(layout, group)->folded;
    for (guint i = 0; folded && i < members->len; i++)
        folded = !is_on_path(layout, tracks[i]);
    add_row(layout,
            (TlRow){group->name, group->label, tracks, (uint32_t)(layout->next_member - tracks),
                    .is_group = true, .is_pinned = pinned, .has_events = folded,
                    .cpu_share = layout->group_shares[group->number]},
            group_settings(layout, group)->title);
    for (guint i = 0; !folded && i < members->len; i++)
        add_track(layout, members->pdata[i], pinned, true);
}

/* A thread that is pinned by itself leaves its process. */
static const TlTrackGroup *group_of(const Layout *layout, const TlTrackInfo *info, bool pinned)
{
    return info->group && group_settings(layout, info->group)->pinned == pinned ? info->group : NULL;
}

/* The order that is shown jumps about in the list of tracks. */
static void prefetch_after(const GPtrArray *tracks, guint at)
{
    if (at + 2 * PREFETCH_DISTANCE >= tracks->len)
        return;
    const TlTrackInfo *later = tracks->pdata[at + 2 * PREFETCH_DISTANCE];
    __builtin_prefetch(later);
    __builtin_prefetch(&later->n_parts);
    __builtin_prefetch(((const TlTrackInfo *)tracks->pdata[at + PREFETCH_DISTANCE])->parts);
}

/* A group stands where its first track would. */
static void add_section(Layout *layout, const GPtrArray *tracks, bool pinned)
{
    for (TlRowKind kind = 0; layout->lanes.analyses && kind < TL_N_ROW_KINDS; kind++) {
        if (tl_row_class(kind)->add_top)
            tl_row_class(kind)->add_top(&layout->lanes, pinned);
    }
    g_autofree GPtrArray **members = g_new0(GPtrArray *, layout->content->tracks->n_groups + 1);
    for (guint i = 0; layout->content->tracks->n_groups > 0 && i < tracks->len; i++) {
        prefetch_after(tracks, i);
        const TlTrackGroup *group = group_of(layout, tracks->pdata[i], pinned);
        if (group && !members[group->number])
            members[group->number] = g_ptr_array_new();
        if (group)
            g_ptr_array_add(members[group->number], tracks->pdata[i]);
    }
    for (guint i = 0; i < tracks->len; i++) {
        prefetch_after(tracks, i);
        const TlTrackGroup *group = group_of(layout, tracks->pdata[i], pinned);
        if (!group) {
            add_track(layout, tracks->pdata[i], pinned, false);
        } else if (members[group->number]) {
            add_group(layout, members[group->number], pinned);
            g_clear_pointer(&members[group->number], g_ptr_array_unref);
        }
    }
}

/* A track that the user has given a place stays there, and so do the threads of a folded process. */
static bool is_folded_away(const Layout *layout, const TlTrackInfo *info)
{
    const TlView *view = layout->view;
    TlRankClass class = class_of(layout, info);
    bool folds = class == TL_RANK_IDLE ? layout->ranking->folds_idle
                                       : class == TL_RANK_QUIET && layout->ranking->folds;
    return folds && view->sort == TL_SORT_AUTOMATIC && !view->track_search && !view->hide_idle &&
           !layout->is_placed[info - layout->content->tracks->tracks] &&
           !(info->group && group_settings(layout, info->group)->folded);
}

/* Folding must not hide what the user has found, selected or pinned. */
static bool is_of_interest(const Layout *layout, const TlTrackInfo *info)
{
    const TlTimeline *matches = layout->content->matches;
    for (uint32_t i = 0; i < info->n_parts; i++) {
        const TlTrackInfo *part = info->parts[i];
        if (layout->is_marked[part - layout->content->tracks->tracks] ||
            (matches && tl_index_count(matches->traces[part->trace_id].index, part->track) > 0))
            return true;
    }
    return track_settings(layout, info)->selected || is_on_path(layout, info);
}

/* An idle task may have many events, so it is not called quiet. */
static char *describe_fold(const Layout *layout, const GPtrArray *tracks)
{
    guint n_idle = 0;
    for (guint i = 0; i < tracks->len; i++)
        n_idle += class_of(layout, tracks->pdata[i]) == TL_RANK_IDLE;
    if (n_idle == tracks->len)
        return tl_describe_count(n_idle, "%s idle task", "%s idle tasks");
    return n_idle > 0 ? tl_describe_count(tracks->len, "%s idle or quiet track", "%s idle or quiet tracks")
                      : tl_describe_count(tracks->len, "%s quiet track", "%s quiet tracks");
}

static void add_quiet(Layout *layout, const GPtrArray *tracks)
{
    if (tracks->len == 0)
        return;
    TlRows *rows = layout->rows;
    guint line = layout->list->len;
    TlRow row = {"quiet tracks", .is_group = true, .cpu_share = -1, .lane = {TL_ROW_QUIET, 0, 0, 0}};
    g_array_append_val(layout->list, row);
    for (guint i = 0; i < tracks->len; i++) {
        prefetch_after(tracks, i);
        const TlTrackInfo *info = tracks->pdata[i];
        bool is_shown = layout->view->show_quiet || is_of_interest(layout, info);
        for (uint32_t part = 0; part < info->n_parts; part++)
            rows->is_in_fold[info->parts[part] - layout->content->tracks->tracks] = true;
        rows->n_folded += !is_shown;
        if (is_shown)
            add_track(layout, info, false, true);
    }
    rows->n_quiet = tracks->len;
    g_array_index(layout->list, TlRow, line).label =
        tl_row_builder_text(&layout->lanes, describe_fold(layout, tracks));
}

static void mark_event(Layout *layout, TlEventId id)
{
    const TlTrackList *list = layout->content->tracks;
    TlEventRef event;
    const TlTrackInfo *info = tl_content_find(layout->content, id, &event)
                                  ? tl_track_list_find(list, event.trace_id, event.track)
                                  : NULL;
    if (info)
        layout->is_marked[info - list->tracks] = true;
}

static void find_exceptions_to_folding(Layout *layout)
{
    const TlView *view = layout->view;
    const TlTrackList *list = layout->content->tracks;
    for (guint i = 0; i < view->order->len; i++) {
        const TlTrackInfo *info = tl_track_list_find_name(list, view->order->pdata[i]);
        if (info)
            layout->is_placed[info - list->tracks] = true;
    }
    for (guint i = 0; i < view->pins->len; i++)
        mark_event(layout, g_array_index(view->pins, TlPin, i).event);
    if (view->has_selection)
        mark_event(layout, view->selection);
}

static bool *find_tracks_on_path(const TlContent *content, uint32_t trace_id, const TlCriticalPath *path)
{
    bool *found = g_new0(bool, content->tracks->n_tracks + 1);
    for (guint i = 0; path && i < path->sums->len; i++) {
        const TlSchedThread *thread =
            &path->sched->threads[g_array_index(path->sums, TlPathSum, i).longest.thread];
        size_t track = 0;
        const TlTrackInfo *info = tl_sched_track_of(thread, content->whole->traces[trace_id].grouping, &track)
                                      ? tl_track_list_find(content->tracks, trace_id, (uint32_t)track)
                                      : NULL;
        if (info)
            found[info - content->tracks->tracks] = true;
    }
    return found;
}

static void mark_trail(Layout *layout, const TlTrail *trail)
{
    const TlTrackList *list = layout->content->tracks;
    for (size_t i = 0; trail && i < list->n_tracks; i++) {
        const TlTrackInfo *info = &list->tracks[i];
        if (tl_index_count(trail->events->traces[info->trace_id].index, info->track) > 0)
            layout->is_marked[i] = true;
    }
}

typedef enum {
    SECTION_PINNED,
    SECTION_SCROLLING,
    SECTION_QUIET,
    SECTION_HIDDEN,
    SECTION_NONE,
    N_SECTIONS,
} Section;

static Section section_of(const Layout *layout, const TlTrackInfo *info)
{
    if (!tl_track_is_first_part(info))
        return SECTION_NONE;
    const TlTrackSettings *own = track_settings(layout, info);
    const TlTrackSettings *group = info->group ? group_settings(layout, info->group) : own;
    if ((own->hidden || group->hidden) && !is_on_path(layout, info))
        return SECTION_HIDDEN;
    if (own->pinned || group->pinned)
        return SECTION_PINNED;
    if (!is_on_path(layout, info) && !is_wanted(layout, info, own))
        return SECTION_NONE;
    return is_folded_away(layout, info) ? SECTION_QUIET : SECTION_SCROLLING;
}

static void add_tracks(Layout *layout, const GPtrArray *ordered)
{
    const TlTrackList *list = layout->content->tracks;
    /* In the list's own order, which is that of the memory. */
    g_autofree uint8_t *section_of_track = g_new(uint8_t, list->n_tracks + 1);
    for (size_t i = 0; i < list->n_tracks; i++)
        section_of_track[i] = section_of(layout, &list->tracks[i]);
    GPtrArray *sections[N_SECTIONS];
    for (Section section = 0; section < N_SECTIONS; section++)
        sections[section] = g_ptr_array_sized_new(ordered->len);
    for (guint i = 0; i < ordered->len; i++) {
        const TlTrackInfo *info = ordered->pdata[i];
        g_ptr_array_add(sections[section_of_track[info - list->tracks]], (void *)info);
    }
    layout->rows->n_hidden = sections[SECTION_HIDDEN]->len;
    add_section(layout, sections[SECTION_PINNED], true);
    layout->rows->n_pinned = layout->list->len;
    add_section(layout, sections[SECTION_SCROLLING], false);
    add_quiet(layout, sections[SECTION_QUIET]);
    for (Section section = 0; section < N_SECTIONS; section++)
        g_ptr_array_unref(sections[section]);
}

TlRows *tl_rows_new(const TlContent *content, const TlAnalyses *analyses, const TlView *view,
                    const TlRanking *ranking, const GPtrArray *ordered, const TlCriticalPath *path,
                    const TlTrail *trail)
{
    TlRows *rows = g_new0(TlRows, 1);
    rows->members = g_new(const TlTrackInfo *, ordered->len + 1);
    rows->row_of_track = memset(g_new(uint32_t, ordered->len + 1), 0xff, ordered->len * sizeof(uint32_t));
    rows->analyses = analyses;
    rows->is_in_fold = g_new0(bool, ordered->len + 1);
    rows->titles = g_string_chunk_new(256);
    GArray *list = tl_row_builder_new_list(ordered->len);
    g_autofree const TlTrackSettings **of_track = g_new0(const TlTrackSettings *, ordered->len + 1);
    g_autofree const TlTrackSettings **of_group =
        g_new0(const TlTrackSettings *, content->tracks->n_groups + 1);
    g_autofree double *shares = tl_cpu_shares_of_tracks(content, analyses);
    g_autofree double *group_shares = tl_cpu_shares_of_groups(content, shares);
    g_autofree bool *is_placed = g_new0(bool, ordered->len + 1);
    g_autofree bool *is_marked = g_new0(bool, ordered->len + 1);
    g_autofree bool *on_path = find_tracks_on_path(content, view->path.trace_id, path);
    Layout layout = {content,       view,
                     rows,          list,
                     rows->members, {view, analyses, list, rows->titles, 0, content->whole},
                     of_track,      of_group,
                     ranking,       shares,
                     group_shares,  is_placed,
                     is_marked,     .is_on_path = on_path};
    find_settings(&layout);
    mark_trail(&layout, trail);
    if (ranking->folds || ranking->folds_idle)
        find_exceptions_to_folding(&layout);

    add_tracks(&layout, ordered);
    for (TlRowKind kind = 0; analyses && kind < TL_N_ROW_KINDS; kind++) {
        if (tl_row_class(kind)->add_bottom)
            tl_row_class(kind)->add_bottom(&layout.lanes);
    }
    rows->n_rows = layout.list->len;
    for (guint i = 0; i < layout.list->len && !rows->has_spare_lanes; i++)
        rows->has_spare_lanes = g_array_index(layout.list, TlRow, i).worth > 0;
    rows->rows = (TlRow *)g_array_free(layout.list, FALSE);
    return rows;
}

void tl_rows_free(TlRows *rows)
{
    g_free(rows->rows);
    g_free(rows->members);
    g_free(rows->is_in_fold);
    g_free(rows->row_of_track);
    g_string_chunk_free(rows->titles);
    g_free(rows);
}

bool tl_row_mixes_traces(const TlRow *row)
{
    for (uint32_t i = 1; i < row->n_tracks; i++) {
        if (row->tracks[i]->trace_id != row->tracks[0]->trace_id)
            return true;
    }
    return false;
}

size_t tl_rows_find(const TlRows *rows, int y)
{
    return TL_BISECT(i, rows->n_pinned, rows->n_rows, rows->rows[i].y + rows->rows[i].height <= y);
}
