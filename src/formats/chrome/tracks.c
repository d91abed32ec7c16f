#include "formats/chrome/tracks.h"

#include "base/hash.h"

#define MAX_TRACK_NAME 256
#define FIRST_INVENTED_ID 10000000

struct TlChromeTracks {
    GPtrArray *all;
    GHashTable *by_owner;
    GHashTable *by_key;
    bool is_own_export;
};

static inline uint32_t read_id(const TlChromeEntry *entry, TlChromeMember member, GString *buffer,
                               int64_t *id)
{
    TlBytes token = tl_chrome_entry_get(entry, member);
    if (tl_chrome_parse_integer(token, id))
        return TL_CHROME_ID_NUMBER;
    bool has_text = tl_json_unquote(token).size > 0;
    *id = has_text ? (int64_t)tl_chrome_hash_text(token, buffer) : 0;
    return has_text ? TL_CHROME_ID_TEXT : TL_CHROME_ID_NONE;
}

TlChromeOwner tl_chrome_owner_of(const TlChromeTracks *tracks, const TlChromeEntry *entry, GString *buffer)
{
    TlChromeOwner owner;
    owner.pid_kind = read_id(entry, TL_CHROME_PID, buffer, &owner.pid);
    owner.tid_kind = read_id(entry, TL_CHROME_TID, buffer, &owner.tid);
    if (entry->phase == 'C' && (!tracks->is_own_export || owner.tid == owner.pid))
        return (TlChromeOwner){owner.pid, 0, owner.pid_kind, TL_CHROME_ID_COUNTERS};
    return owner;
}

static guint hash_owner(const void *data)
{
    const TlChromeOwner *owner = data;
    return (guint)tl_hash_mix(tl_hash_mix(owner->tid_kind, (uint64_t)owner->pid), (uint64_t)owner->tid);
}

static gboolean is_same_owner(const void *left, const void *right)
{
    return tl_chrome_owner_equal(left, right);
}

static void free_track(void *data)
{
    TlChromeTrack *track = data;
    g_free(track->id);
    g_free(track->name);
    g_free(track->labels);
    g_free(track->thread_name);
    g_free(track);
}

TlChromeTracks *tl_chrome_tracks_new(void)
{
    TlChromeTracks *tracks = g_new(TlChromeTracks, 1);
    *tracks = (TlChromeTracks){g_ptr_array_new_with_free_func(free_track),
                               g_hash_table_new(hash_owner, is_same_owner),
                               g_hash_table_new(tl_hash_int64, g_int64_equal), false};
    return tracks;
}

void tl_chrome_tracks_free(TlChromeTracks *tracks)
{
    g_hash_table_unref(tracks->by_key);
    g_hash_table_unref(tracks->by_owner);
    g_ptr_array_unref(tracks->all);
    g_free(tracks);
}

static TlChromeTrack *insert_copy(TlChromeTracks *tracks, const TlChromeTrack *model)
{
    TlChromeTrack *track = g_memdup2(model, sizeof *model);
    track->number = tracks->all->len;
    track->id = g_strdup(model->id);
    track->name = g_strdup(model->name);
    track->labels = g_strdup(model->labels);
    track->thread_name = g_strdup(model->thread_name);
    g_ptr_array_add(tracks->all, track);
    g_hash_table_insert(tracks->by_owner, &track->owner, track);
    if (!g_hash_table_contains(tracks->by_key, &track->key))
        g_hash_table_insert(tracks->by_key, &track->key, track);
    return track;
}

TlChromeTracks *tl_chrome_tracks_copy(const TlChromeTracks *tracks)
{
    TlChromeTracks *copy = tl_chrome_tracks_new();
    for (guint i = 0; i < tracks->all->len; i++)
        insert_copy(copy, tracks->all->pdata[i]);
    copy->is_own_export = tracks->is_own_export;
    return copy;
}

void tl_chrome_tracks_expect_own_export(TlChromeTracks *tracks)
{
    tracks->is_own_export = true;
}

static bool is_invented(const TlChromeTracks *tracks, uint32_t kind, int64_t id)
{
    return tracks->is_own_export && kind == TL_CHROME_ID_NUMBER && id >= FIRST_INVENTED_ID;
}

const TlChromeTrack *tl_chrome_tracks_find(const TlChromeTracks *tracks, const TlChromeOwner *owner)
{
    return g_hash_table_lookup(tracks->by_owner, owner);
}

/* NULL for an empty one. */
static char *copy_text(TlBytes token)
{
    GString *text = g_string_new(NULL);
    tl_json_append_unescaped(text, token, MAX_TRACK_NAME);
    return g_string_free(text, *g_strstrip(text->str) == '\0');
}

/* The model keeps 32 bits of a pid. A process with any other goes by its name. */
static bool has_usual_pid(const TlChromeOwner *owner)
{
    return owner->pid_kind == TL_CHROME_ID_NUMBER && (uint64_t)owner->pid <= UINT32_MAX;
}

static int64_t pid_of(const TlChromeTrack *track)
{
    return has_usual_pid(&track->owner) && !track->has_invented_pid ? track->owner.pid : TL_UNKNOWN;
}

static TlThreadId process_scope(const TlChromeTrack *track)
{
    return tl_thread_id(pid_of(track) != TL_UNKNOWN ? 0 : track->process + 1, 0);
}

static bool is_thread(const TlChromeTrack *track)
{
    return tl_track_key_kind(track->key) == TL_TRACK_THREAD;
}

/* "python3.10, GPU 0", or NULL. */
static char *process_name(const TlChromeTrack *process)
{
    const char *name = process->name || has_usual_pid(&process->owner) ? process->name : process->id;
    return name && process->labels ? g_strconcat(name, ", ", process->labels, NULL)
                                   : g_strdup(name ? name : process->labels);
}

/* A name holds for the whole trace, whatever the time of its entry. */
static void report_name(const TlChromeTrack *track, uint64_t order, TlThreads *threads)
{
    bool is_process = track->number == track->process;
    g_autofree char *name = is_process ? process_name(track) : g_strdup(track->name);
    if (is_process ? track->owner.pid_kind == TL_CHROME_ID_NONE : !is_thread(track))
        return;
    /* Otherwise it would be called after whichever of its threads comes first. */
    if (is_process && !name)
        name = g_strdup("process");
    tl_threads_add_change(
        threads, &(TlThreadChange){.kind = is_process ? TL_PROCESS_NAMED : TL_THREAD_NAMED,
                                   .time = INT64_MIN,
                                   .order = order,
                                   .id = is_process ? process_scope(track) : tl_track_key_id(track->key),
                                   .tid = track->owner.tid,
                                   .pid = pid_of(track),
                                   .name = name,
                                   .name_length = SIZE_MAX});
}

static TlTrackKey choose_key(const TlChromeTracks *tracks, const TlChromeOwner *owner, bool is_sample)
{
    uint32_t number = tracks->all->len;
    if (owner->tid_kind != TL_CHROME_ID_NUMBER || is_invented(tracks, owner->tid_kind, owner->tid) ||
        (!has_usual_pid(owner) && owner->pid_kind != TL_CHROME_ID_NONE))
        return tl_track_key(TL_TRACK_NAMED, number);
    TlTrackKey key =
        tl_track_key(TL_TRACK_THREAD, tl_thread_id(owner->tid == 0 ? TL_SCOPE_OF_OWN_TIDS : 0, owner->tid));
    const TlChromeTrack *holder = g_hash_table_lookup(tracks->by_key, &key);
    /* The list of samples has no pids. */
    if (!holder || (is_sample && owner->pid_kind == TL_CHROME_ID_NONE && holder->owner.tid == owner->tid))
        return key;
    return tl_track_key(TL_TRACK_THREAD, tl_thread_id(TL_SCOPE_OF_OWN_TIDS | number, owner->tid));
}

static char *name_from_pid(const TlChromeTracks *tracks, const TlChromeOwner *owner)
{
    const TlChromeTrack *process =
        tl_chrome_tracks_find(tracks, &(TlChromeOwner){.pid = owner->tid, .pid_kind = TL_CHROME_ID_NUMBER});
    return process && owner->tid_kind == TL_CHROME_ID_NUMBER ? process->thread_name : NULL;
}

static TlChromeTrack *add_owner(TlChromeTracks *tracks, const TlChromeOwner *owner,
                                const TlChromeEntry *entry, TlThreads *threads)
{
    TlChromeTrack *track = g_hash_table_lookup(tracks->by_owner, owner);
    if (track || tracks->all->len >= TL_CHROME_MAX_TRACKS)
        return track;
    bool is_process = owner->tid_kind == TL_CHROME_ID_NONE;
    const TlChromeOwner whole = {.pid = owner->pid, .pid_kind = owner->pid_kind};
    uint32_t process = is_process ? tracks->all->len : add_owner(tracks, &whole, entry, threads)->number;
    g_autofree char *id = copy_text(tl_chrome_entry_get(entry, is_process ? TL_CHROME_PID : TL_CHROME_TID));
    track = insert_copy(tracks,
                        &(TlChromeTrack){.owner = *owner,
                                         .key = choose_key(tracks, owner, entry->phase == 0),
                                         .process = process,
                                         .has_invented_pid = is_invented(tracks, owner->pid_kind, owner->pid),
                                         .has_invented_tid = is_invented(tracks, owner->tid_kind, owner->tid),
                                         .id = id,
                                         .name = name_from_pid(tracks, owner)});
    report_name(track, 0, threads);
    if (!is_thread(track) && owner->pid_kind != TL_CHROME_ID_NONE)
        tl_threads_add_change(threads, &(TlThreadChange){.kind = TL_TRACK_JOINED,
                                                         .time = INT64_MIN,
                                                         .id = track->number,
                                                         .pid = pid_of(track),
                                                         .parent = process_scope(track)});
    return track;
}

const TlChromeTrack *tl_chrome_tracks_add(TlChromeTracks *tracks, const TlChromeEntry *entry,
                                          TlThreads *threads)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    TlChromeOwner owner = tl_chrome_owner_of(tracks, entry, buffer);
    return add_owner(tracks, &owner, entry, threads);
}

static bool set_sort_index(TlChromeTrack *track, TlBytes token)
{
    int64_t index = 0;
    int32_t before = track->sort_index;
    if (tl_chrome_parse_integer(token, &index))
        track->sort_index = (int32_t)CLAMP(index, INT32_MIN, INT32_MAX);
    return track->sort_index != before;
}

static bool set_text(char **text, const char *given)
{
    if (!given || g_strcmp0(given, *text) == 0)
        return false;
    g_free(*text);
    *text = g_strdup(given);
    return true;
}

/* uftrace writes "[1234] name", and the label has that id already. */
static const char *skip_id(const TlChromeTrack *track, const char *name)
{
    g_autofree char *prefix = g_strconcat("[", track->id ? track->id : "", "] ", NULL);
    return name && g_str_has_prefix(name, prefix) ? name + strlen(prefix) : name;
}

/* uftrace names each thread in an entry that has no tid, and the thread's id as its pid. A name that came
 * with a tid is the better one. */
static bool name_thread_by_pid(const TlChromeTracks *tracks, TlChromeTrack *process, const char *name,
                               uint64_t locator, TlThreads *threads)
{
    const TlTrackKey key = tl_track_key(TL_TRACK_THREAD, tl_thread_id(0, process->owner.pid));
    TlChromeTrack *thread = has_usual_pid(&process->owner) ? g_hash_table_lookup(tracks->by_key, &key) : NULL;
    if (thread && g_strcmp0(thread->name, process->thread_name) == 0 && set_text(&thread->name, name))
        report_name(thread, locator, threads);
    return set_text(&process->thread_name, name);
}

bool tl_chrome_tracks_describe(TlChromeTracks *tracks, const TlChromeEntry *entry, uint64_t locator,
                               TlThreads *threads)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    TlChromeOwner owner = tl_chrome_owner_of(tracks, entry, buffer);
    g_autofree char *subject = copy_text(tl_chrome_entry_get(entry, TL_CHROME_NAME));
    if (!subject)
        return false;
    const bool is_by_pid = owner.tid_kind == TL_CHROME_ID_NONE && g_str_equal(subject, "thread_name");
    if (is_by_pid || g_str_has_prefix(subject, "process_"))
        owner = (TlChromeOwner){.pid = owner.pid, .pid_kind = owner.pid_kind};
    else if (!g_str_has_prefix(subject, "thread_") || owner.tid_kind == TL_CHROME_ID_NONE)
        return false;
    const char *what = strchr(subject, '_') + 1;
    TlBytes value = tl_chrome_find_member(tl_chrome_entry_get(entry, TL_CHROME_ARGS), what);
    TlChromeTrack *track = value.size > 0 ? add_owner(tracks, &owner, entry, threads) : NULL;
    if (!track)
        return false;
    if (g_str_equal(what, "sort_index"))
        return set_sort_index(track, value);
    g_autofree char *text = copy_text(value);
    if (is_by_pid)
        return name_thread_by_pid(tracks, track, skip_id(track, text), locator, threads);
    bool is_new = (g_str_equal(what, "name") && set_text(&track->name, skip_id(track, text))) ||
                  (g_str_equal(what, "labels") && set_text(&track->labels, text));
    if (is_new)
        report_name(track, locator, threads);
    return is_new;
}

const TlChromeTrack *tl_chrome_tracks_get(const TlChromeTracks *tracks, uint64_t number)
{
    return number < tracks->all->len ? tracks->all->pdata[number] : NULL;
}

void tl_chrome_track_identify(const TlChromeTrack *track, TlEvent *event)
{
    if (!track)
        return;
    const TlChromeOwner owner = track->owner;
    if (owner.pid_kind == TL_CHROME_ID_NUMBER && !track->has_invented_pid)
        event->pid = owner.pid;
    if (owner.tid_kind == TL_CHROME_ID_NUMBER && !track->has_invented_tid)
        event->tid = owner.tid;
    if (is_thread(track)) {
        event->thread_scope = (uint32_t)(tl_track_key_id(track->key) >> 32);
    } else {
        event->thread_scope = track->process + 1; /* which has no threads */
        event->comm = track->number != track->process ? track->name : track->thread_name;
    }
}

void tl_chrome_tracks_label(const TlChromeTracks *tracks, uint64_t id, GString *label)
{
    if (id >= tracks->all->len)
        return;
    const TlChromeTrack *track = tracks->all->pdata[id], *process = tracks->all->pdata[track->process];
    g_autofree char *of_process = process_name(process);
    const char *detail = has_usual_pid(&track->owner) ? process->id : of_process;
    if (track == process) {
        const char *name = track->thread_name ? track->thread_name : of_process;
        g_string_append(label, name ? name : process->id ? "process" : "events");
        detail = has_usual_pid(&track->owner) ? process->id : NULL;
    } else if (track->owner.tid_kind == TL_CHROME_ID_COUNTERS) {
        g_string_append(label, "counters");
    } else {
        g_string_append(label, !track->name && track->owner.tid_kind == TL_CHROME_ID_NUMBER ? "thread " : "");
        g_string_append(label, track->name ? track->name : track->id ? track->id : "thread");
    }
    if (detail && !track->has_invented_pid && !track->has_invented_tid)
        g_string_append_printf(label, " (%s)", detail);
}

TlSortIndex tl_chrome_tracks_sort_index(const TlChromeTracks *tracks, TlTrackKey key)
{
    const TlChromeTrack *track = g_hash_table_lookup(tracks->by_key, &key);
    if (!track)
        return (TlSortIndex){0};
    const TlChromeTrack *process = tracks->all->pdata[track->process];
    return (TlSortIndex){process->sort_index, track == process ? 0 : track->sort_index};
}

void tl_chrome_tracks_save(const TlChromeTracks *tracks, TlPack *pack)
{
    tl_pack_number(pack, tracks->is_own_export);
    tl_pack_number(pack, tracks->all->len);
    for (guint i = 0; i < tracks->all->len; i++) {
        const TlChromeTrack *track = tracks->all->pdata[i];
        tl_pack_raw(pack, &track->owner, sizeof track->owner);
        tl_pack_number(pack, track->key);
        tl_pack_number(pack, track->process);
        tl_pack_number(pack, (uint32_t)track->sort_index);
        tl_pack_number(pack, track->has_invented_pid);
        tl_pack_number(pack, track->has_invented_tid);
        tl_pack_text(pack, track->id);
        tl_pack_text(pack, track->name);
        tl_pack_text(pack, track->labels);
        tl_pack_text(pack, track->thread_name);
    }
}

void tl_chrome_tracks_restore(TlChromeTracks *tracks, TlReader *reader)
{
    tracks->is_own_export = tl_unpack_number(reader);
    for (size_t left = tl_unpack_count(reader); left > 0 && !reader->overrun; left--) {
        TlChromeTrack track = {0};
        tl_unpack_raw(reader, &track.owner, sizeof track.owner);
        track.key = tl_unpack_number(reader);
        track.process = (uint32_t)tl_unpack_number_below(reader, tracks->all->len + 1);
        track.sort_index = (int32_t)tl_unpack_number(reader);
        track.has_invented_pid = tl_unpack_number(reader);
        track.has_invented_tid = tl_unpack_number(reader);
        track.id = (char *)tl_unpack_text(reader);
        track.name = (char *)tl_unpack_text(reader);
        track.labels = (char *)tl_unpack_text(reader);
        track.thread_name = (char *)tl_unpack_text(reader);
        insert_copy(tracks, &track);
    }
}
