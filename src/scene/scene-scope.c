#include "scene/scene-scope.h"

#include "analysis/sources/sources.h"
#include "base/text.h"
#include "scene/describe.h"
#include "view/content-growth.h"

#include <glib/gi18n.h>
typedef struct {
    TlSceneScope public;
    TlContent *content;
    TlAnalyses *analyses; /* or NULL */
    TlView *view;
    TlAnalysedSource source;
    GPtrArray *tracks; /* for the scope, or NULL */
} SceneScope;

static bool is_selected(const TlView *view, const TlTrackInfo *info)
{
    return tl_view_track(view, info->parts[0]->name)->selected ||
           (info->group && tl_view_track(view, info->group->name)->selected);
}

/* Few tracks have settings, so this spares looking up the names of all. */
static bool selects_a_name(const TlView *view)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, view->tracks);
    for (void *settings; g_hash_table_iter_next(&each, NULL, &settings);) {
        if (((const TlTrackSettings *)settings)->selected)
            return true;
    }
    return false;
}

bool tl_scene_scope_has_selection(const TlScene *scene)
{
    const TlTrackList *list = scene->content->tracks;
    bool found = scene->view->range.active;
    if (!selects_a_name(scene->view))
        return found;
    for (size_t i = 0; !found && i < list->n_tracks; i++)
        found = is_selected(scene->view, &list->tracks[i]);
    return found;
}

/* Returns their name in the title, or NULL if no track is selected. */
static char *choose_tracks(SceneScope *scene_scope)
{
    const TlTimeline *timeline = scene_scope->content->whole;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < timeline->n_traces; i++)
        g_ptr_array_add(chosen, g_new0(bool, timeline->traces[i].grouping->n_tracks + 1));
    const TlTrackList *list = scene_scope->content->tracks;
    const TlTrackInfo *last = NULL;
    size_t count = 0;
    for (const TlTrackInfo *info = list->tracks; info < list->tracks + list->n_tracks; info++) {
        if (is_selected(scene_scope->view, info)) {
            ((bool *)chosen->pdata[info->trace_id])[info->track] = true;
            last = info->parts[0];
            count += tl_track_is_first_part(info);
        }
    }
    if (!last)
        return NULL;
    scene_scope->tracks = g_steal_pointer(&chosen);
    scene_scope->public.scope.tracks = (const bool *const *)scene_scope->tracks->pdata;
    const char *title = tl_view_track(scene_scope->view, last->name)->title;
    return count == 1 ? tl_text_printable(title ? title : last->name)
                      : tl_describe_count(count, "%s track", "%s tracks");
}

static bool hides_events(const TlTimeline *timeline)
{
    for (const TlAlignedTrace *aligned = timeline->traces; aligned < timeline->traces + timeline->n_traces;
         aligned++) {
        for (size_t type = 0; type < aligned->trace->n_types; type++) {
            if (aligned->trace->types[type].kind == TL_KIND_EVENT &&
                tl_index_type_count(aligned->index, (uint16_t)type) <
                    tl_index_type_count(aligned->grouping->index, (uint16_t)type))
                return true;
        }
    }
    return false;
}

static const char *name_all(const TlContent *content)
{
    return tl_content_share(content) < 1 ? _("The part that is loaded") : _("Whole trace");
}

/* A trace without call stacks has only its spans to weigh. */
static const char *choose_profile(const TlView *view, const TlContent *content)
{
    if (view->profile)
        return view->profile;
    g_autoptr(GArray) recorded = tl_profile_types(content->whole);
    return recorded->len == 0 ? TL_PROFILE_SPANS : NULL;
}

TlSceneScope *tl_scene_scope_new(const TlScene *scene, bool only_selection)
{
    SceneScope *inside = g_atomic_rc_box_new0(SceneScope);
    const TlContent *content = inside->content = tl_content_ref(scene->content);
    inside->analyses = scene->analyses ? tl_analyses_ref(scene->analyses) : NULL;
    inside->view = tl_view_snapshot(scene->view);
    TlSceneScope *scene_scope = &inside->public;
    scene_scope->scope = tl_scope_whole(content->matches ? content->matches : content->shown);
    tl_scope_set_profile(&scene_scope->scope, choose_profile(inside->view, content), &inside->source,
                         &inside->view->rules, inside->analyses);
    scene_scope->followed = &inside->view->followed;
    scene_scope->scope.profile_trace = inside->view->profile_trace;

    g_autofree char *length = NULL;
    if (only_selection && scene->view->range.active) {
        scene_scope->scope.from = MIN(scene->view->range.from, scene->view->range.to);
        scene_scope->scope.to = MAX(scene->view->range.from, scene->view->range.to);
        TlClock clock = tl_scene_clock(scene);
        length = tl_clock_format_length(
            &clock, tl_time_subtract(scene_scope->scope.to, scene_scope->scope.from), false);
    }
    g_autofree char *tracks = only_selection ? choose_tracks(inside) : NULL;
    const char *filter = content->matches               ? _(", matches of the search")
                         : hides_events(content->shown) ? _(", types that are shown")
                                                        : "";
    /* Translators: "2.5 ms of 3 tracks", and perhaps ", matches of the search" */
    scene_scope->title =
        length   ? g_strdup_printf(_("%s of %s%s"), length, tracks ? tracks : _("all tracks"), filter)
        : tracks ? g_strconcat(tracks, filter, NULL)
                 : g_strconcat(name_all(content), filter, NULL);
    scene_scope->is_narrowed = length || tracks || *filter;
    return scene_scope;
}

TlSceneScope *tl_scene_scope_ref(TlSceneScope *scene_scope)
{
    return g_atomic_rc_box_acquire(scene_scope);
}

static void clear_scope(void *data)
{
    SceneScope *scene_scope = data;
    g_free(scene_scope->public.title);
    g_clear_pointer(&scene_scope->tracks, g_ptr_array_unref);
    g_clear_pointer(&scene_scope->analyses, tl_analyses_unref);
    tl_view_free(scene_scope->view);
    tl_content_unref(scene_scope->content);
}

void tl_scene_scope_unref(TlSceneScope *scene_scope)
{
    g_atomic_rc_box_release_full(scene_scope, clear_scope);
}

/* Whether `other` has all the tracks that `one` has chosen. */
static bool has_tracks_of(const TlScope *other, const TlScope *one)
{
    for (uint32_t i = 0; i < one->timeline->n_traces; i++) {
        for (uint32_t track = 0; track < one->timeline->traces[i].grouping->n_tracks; track++) {
            uint32_t same = track;
            if (one->tracks[i][track] &&
                !(tl_timeline_find_track(other->timeline, one->timeline, i, &same) && other->tracks[i][same]))
                return false;
        }
    }
    return true;
}

bool tl_scene_scope_asks_alike(const TlSceneScope *left, const TlSceneScope *right)
{
    const TlScope *one = &left->scope, *other = &right->scope;
    return one->from == other->from && one->to == other->to && !one->tracks == !other->tracks &&
           one->profile_trace == other->profile_trace && g_strcmp0(one->profile, other->profile) == 0 &&
           tl_rules_equal(&((const SceneScope *)left)->view->rules,
                          &((const SceneScope *)right)->view->rules) &&
           (!one->tracks || (has_tracks_of(one, other) && has_tracks_of(other, one)));
}

bool tl_scene_scope_equal(const TlSceneScope *left, const TlSceneScope *right)
{
    return left->scope.timeline == right->scope.timeline && tl_scene_scope_asks_alike(left, right);
}

int64_t tl_scene_scope_changed_from(const TlSceneScope *scene_scope, const TlSceneScope *earlier)
{
    return tl_content_changed_from(((const SceneScope *)scene_scope)->content,
                                   ((const SceneScope *)earlier)->content);
}

TlAnalyses *tl_scene_scope_analyse(const TlSceneScope *scene_scope, TlProgress *progress, GError **error)
{
    const SceneScope *inside = (const SceneScope *)scene_scope;
    if (inside->analyses &&
        tl_analyses_are_current(inside->analyses, inside->content->whole, &inside->view->rules))
        return tl_analyses_ref(inside->analyses);
    return tl_analyses_build(inside->content->whole, &inside->view->rules, TL_ANALYSE_ALL, inside->analyses,
                             progress, error);
}

static bool has_spans(const TlScene *scene)
{
    for (size_t i = 0; scene->analyses && i < scene->analyses->n_traces; i++) {
        if (tl_spans_count(scene->analyses->traces[i].spans) > 0)
            return true;
    }
    return false;
}

GPtrArray *tl_scene_profiles(const TlScene *scene, const char **current)
{
    const TlContent *content = scene->content;
    g_autoptr(GArray) all = tl_profile_types(content->whole);
    g_autoptr(GArray) left = tl_profile_types(content->matches ? content->matches : content->shown);
    const char *wanted = choose_profile(scene->view, content);
    const TlProfileType *type = tl_profile_types_find(wanted ? all : left, wanted);
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        g_ptr_array_add(names, (char *)g_array_index(all, TlProfileType, i).name);
    if (tl_timeline_has_waits(content->whole))
        g_ptr_array_add(names, TL_PROFILE_OFF_CPU);
    if (has_spans(scene))
        g_ptr_array_add(names, TL_PROFILE_SPANS);
    guint at = 0;
    bool is_listed = wanted && g_ptr_array_find_with_equal_func(names, wanted, g_str_equal, &at);
    *current = is_listed ? names->pdata[at] : type ? type->name : NULL;
    return names;
}

char *tl_profile_title(const char *name)
{
    if (g_str_equal(name, TL_PROFILE_OFF_CPU))
        return g_strdup(_("Off-CPU"));
    return g_str_equal(name, TL_PROFILE_SPANS) ? g_strdup(_("Spans")) : tl_text_printable(name);
}

/* NULL for the profile of an event type. */
static const char *explain_empty_source(const TlScene *scene)
{
    const char *name = choose_profile(scene->view, scene->content);
    if (g_strcmp0(name, TL_PROFILE_OFF_CPU) == 0)
        return _("No wait with a known end lies here. “perf record -g -e sched:sched_switch --switch-events” "
                 "records waits.");
    if (g_strcmp0(name, TL_PROFILE_SPANS) == 0 && (scene->view->profile || has_spans(scene)))
        return _("No span lies here. Widen the selection, or clear the search.");
    return NULL;
}

char *tl_scene_explain_empty_profile(const TlScene *scene)
{
    const char *explanation = explain_empty_source(scene);
    if (explanation)
        return g_strdup(explanation);
    g_autoptr(GArray) recorded = tl_profile_types(scene->content->whole);
    if (recorded->len == 0)
        return g_strdup(_("This trace has no call stacks. “perf record -g” records them."));
    const char *wanted = scene->view->profile;
    const TlProfileType *type = tl_profile_types_find(recorded, wanted);
    g_autofree char *name = tl_text_printable(type ? type->name : wanted);
    if (!type)
        return g_strdup_printf(_("This trace has no call stacks of “%s”. Choose another type above."), name);
    bool is_hidden = true;
    for (const TlProfileType *each = (const TlProfileType *)recorded->data;
         each < (const TlProfileType *)recorded->data + recorded->len; each++) {
        if (each == type || !wanted)
            is_hidden &= !tl_view_shows_type(scene->view, &(TlEventType){.name = each->name});
    }
    return is_hidden
               ? g_strdup_printf(_("The type “%s” is hidden. Show it in the side bar."), name)
               : g_strdup(_("No event here has a call stack. Widen the selection, or clear the search."));
}
