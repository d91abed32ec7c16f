#include "model/track-list.h"

#include "base/text.h"
#include "model/same-threads.h"
#include "model/trace-private.h"

typedef struct {
    TlTrackList public;
    GArray *tracks;
    TlArena arena;
    GHashTable *by_name;
    const TlTrackInfo ***by_number; /* for each trace and track */
} List;

typedef struct {
    size_t n_tracks;
    TlTrackGroup *group;
} Membership;

/* `uses` counts the names so far. */
static const char *make_name(List *list, GHashTable *uses, uint32_t trace_id, const char *prefix,
                             const char *label)
{
    g_autoptr(GString) name = g_string_new(NULL);
    if (trace_id > 0)
        g_string_append_printf(name, "%u: ", trace_id + 1);
    g_string_append(g_string_append(name, prefix), label);
    unsigned earlier = GPOINTER_TO_UINT(g_hash_table_lookup(uses, name->str));
    char *plain = tl_arena_strdup(&list->arena, name->str);
    g_hash_table_insert(uses, plain, GUINT_TO_POINTER(earlier + 1));
    return earlier == 0 ? plain : tl_arena_printf(&list->arena, "%s #%u", plain, earlier + 1);
}

static const char *store_printable(List *list, const char *text)
{
    g_autofree char *printable = tl_text_printable(text);
    return tl_arena_strdup(&list->arena, printable);
}

static bool is_ordered_by_pid(const TlTrack *track)
{
    return tl_track_key_kind(track->key) == TL_TRACK_THREAD || track->named_process;
}

static TlSortIndex sort_index_of(const TlAlignedTrace *aligned, const TlTrack *track)
{
    const TlTracePrivate *trace = tl_trace_private(aligned->trace);
    return trace->source_class->sort_track && aligned->grouping == aligned->trace->grouping
               ? trace->source_class->sort_track(trace->source, track->key)
               : (TlSortIndex){0};
}

static int compare_tracks(const void *left_data, const void *right_data, void *data)
{
    const TlAlignedTrace *aligned = data;
    const TlTrack *left = &aligned->grouping->tracks[*(const uint32_t *)left_data];
    const TlTrack *right = &aligned->grouping->tracks[*(const uint32_t *)right_data];
    TlSortIndex left_index = sort_index_of(aligned, left), right_index = sort_index_of(aligned, right);
    if (left_index.of_process != right_index.of_process)
        return left_index.of_process < right_index.of_process ? -1 : 1;
    if (is_ordered_by_pid(left) != is_ordered_by_pid(right))
        return is_ordered_by_pid(left) ? 1 : -1;
    if (!is_ordered_by_pid(left))
        return left < right ? -1 : 1;
    int64_t left_id = tl_track_process(left) ? tl_track_process(left)->pid : (int32_t)left->key;
    int64_t right_id = tl_track_process(right) ? tl_track_process(right)->pid : (int32_t)right->key;
    if (left_id != right_id)
        return left_id < right_id ? -1 : 1;
    if (left_id == TL_UNKNOWN && left->named_process != right->named_process)
        return left->named_process->number < right->named_process->number ? -1 : 1;
    if (left_index.in_process != right_index.in_process)
        return left_index.in_process < right_index.in_process ? -1 : 1;
    return left < right ? -1 : 1;
}

static GArray *listed_tracks(const TlAlignedTrace *aligned)
{
    const TlIndex *index = aligned->grouping->index;
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t track = 0; track < aligned->grouping->n_tracks; track++) {
        if (tl_index_rank(index, track, aligned->trace->begin) < tl_index_count(index, track))
            g_array_append_val(numbers, track);
    }
    g_array_sort_with_data(numbers, compare_tracks, (void *)aligned);
    return numbers;
}

static void add_trace(List *list, GHashTable *uses, const TlAlignedTrace *aligned, uint32_t number)
{
    g_autoptr(GArray) numbers = listed_tracks(aligned);
    const TlIndex *index = aligned->grouping->index;
    for (guint i = 0; i < numbers->len; i++) {
        TlTrackInfo info = {.trace_id = number, .track = g_array_index(numbers, uint32_t, i)};
        info.label = store_printable(list, aligned->grouping->tracks[info.track].label);
        info.name = make_name(list, uses, number, "", info.label);
        info.first_time =
            tl_index_get(index, info.track, tl_index_rank(index, info.track, aligned->trace->begin)).time;
        info.n_events = tl_index_event_count(index, info.track);
        info.sort_index = sort_index_of(aligned, &aligned->grouping->tracks[info.track]);
        g_array_append_val(list->tracks, info);
    }
}

static void find_parts(List *list, const TlTimeline *timeline, TlTrackInfo *info)
{
    const TlThreadPart *own = tl_timeline_part_of_track(timeline, info->trace_id, info->track);
    if (!own) {
        info->parts = &list->by_number[info->trace_id][info->track];
        info->n_parts = 1;
        return;
    }
    const TlTrackInfo **parts = tl_arena_new0(&list->arena, const TlTrackInfo *, timeline->n_traces);
    for (const TlThreadPart *part = own->first; part; part = part->next)
        parts[info->n_parts++] = list->by_number[part->trace_id][part->track];
    info->parts = parts;
    list->public.n_joined += own != own->first;
}

static TlProcessRef process_of(const TlTimeline *timeline, const TlTrackInfo *info)
{
    return tl_timeline_process_of(timeline, info->trace_id,
                                  &timeline->traces[info->trace_id].grouping->tracks[info->track]);
}

static GHashTable *count_members(const List *list, const TlTimeline *timeline)
{
    GHashTable *members = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < list->tracks->len; i++) {
        const TlTrackInfo *info = &g_array_index(list->tracks, TlTrackInfo, i);
        const TlProcess *process = process_of(timeline, info).process;
        if (process && !g_hash_table_contains(members, process))
            g_hash_table_insert(members, (void *)process, g_new0(Membership, 1));
        if (process)
            ((Membership *)g_hash_table_lookup(members, process))->n_tracks += tl_track_is_first_part(info);
    }
    return members;
}

/* Such as the GPU that a stream is on. A process with one track needs a heading only for that. */
static bool tells_more(const TlProcess *process, const TlTimeline *timeline, const TlTrackInfo *info)
{
    /* After an exec, the process's name may be only what its thread was called before. */
    const TlThread *thread = timeline->traces[info->trace_id].grouping->tracks[info->track].thread;
    for (size_t i = 0; thread && i < thread->n_names; i++) {
        if (g_strcmp0(thread->names[i].name, process->name) == 0)
            return false;
    }
    return process->has_own_name && !strstr(info->label, process->name);
}

static void add_groups(List *list, GHashTable *uses, const TlTimeline *timeline)
{
    g_autoptr(GHashTable) members = count_members(list, timeline);
    for (guint i = 0; i < list->tracks->len; i++) {
        TlTrackInfo *info = &g_array_index(list->tracks, TlTrackInfo, i);
        TlProcessRef process = process_of(timeline, info);
        Membership *membership = g_hash_table_lookup(members, process.process);
        if (membership && !membership->group &&
            (membership->n_tracks > 1 || tells_more(process.process, timeline, info))) {
            g_autofree char *label = tl_process_label(process.process);
            TlTrackGroup *group = membership->group = tl_arena_new0(&list->arena, TlTrackGroup, 1);
            group->label = store_printable(list, label);
            group->name = make_name(list, uses, process.trace_id, "process ", group->label);
            group->number = list->public.n_groups++;
        }
        info->group = membership ? membership->group : NULL;
    }
}

TlTrackList *tl_track_list_new(const TlTimeline *timeline)
{
    List *list = g_atomic_rc_box_new0(List);
    /* With room, so that an empty list is no NULL for loops to add to. */
    list->tracks = g_array_sized_new(FALSE, FALSE, sizeof(TlTrackInfo), 1);
    list->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    list->by_number = tl_arena_new0(&list->arena, const TlTrackInfo **, timeline->n_traces);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t trace_id = 0; trace_id < timeline->n_traces; trace_id++) {
        add_trace(list, uses, &timeline->traces[trace_id], trace_id);
        size_t n_tracks = timeline->traces[trace_id].grouping->n_tracks;
        list->by_number[trace_id] = tl_arena_new0(&list->arena, const TlTrackInfo *, n_tracks);
    }
    for (guint i = 0; i < list->tracks->len; i++) {
        TlTrackInfo *info = &g_array_index(list->tracks, TlTrackInfo, i);
        list->by_number[info->trace_id][info->track] = info;
        g_hash_table_insert(list->by_name, (char *)info->name, info);
    }
    for (guint i = 0; i < list->tracks->len; i++)
        find_parts(list, timeline, &g_array_index(list->tracks, TlTrackInfo, i));
    add_groups(list, uses, timeline);
    list->public.tracks = (const TlTrackInfo *)list->tracks->data;
    list->public.n_tracks = list->tracks->len;
    return &list->public;
}

TlTrackList *tl_track_list_ref(TlTrackList *list)
{
    return g_atomic_rc_box_acquire(list);
}

static void clear_list(void *data)
{
    List *list = data;
    g_array_unref(list->tracks);
    g_hash_table_unref(list->by_name);
    tl_arena_clear(&list->arena);
}

void tl_track_list_unref(TlTrackList *list)
{
    g_atomic_rc_box_release_full(list, clear_list);
}

bool tl_track_list_fits(const TlTrackList *list, const TlTimeline *timeline)
{
    if (!timeline->same_threads)
        return list->n_joined == 0;
    for (const TlTrackInfo *info = list->tracks; info < list->tracks + list->n_tracks; info++) {
        const TlThreadPart *part = tl_timeline_part_of_track(timeline, info->trace_id, info->track);
        if (info->parts[0] !=
            (part ? tl_track_list_find(list, part->first->trace_id, part->first->track) : info))
            return false;
    }
    return true;
}

const TlTrackInfo *tl_track_list_find(const TlTrackList *list, uint32_t trace_id, uint32_t track)
{
    return ((const List *)list)->by_number[trace_id][track];
}

const TlTrackInfo *tl_track_list_find_name(const TlTrackList *list, const char *name)
{
    return g_hash_table_lookup(((const List *)list)->by_name, name);
}
