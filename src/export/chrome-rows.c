/* Numbers and names for processes and rows. Ids are the trace's own, unless they are taken or special. */
#include "export/chrome.h"

#include "export/json.h"
#include "model/same-threads.h"

#define FIRST_INVENTED_ID 10000000 /* above Linux's largest */

/* Readers take microseconds as doubles, which keep every nanosecond only this far from 0. */
#define EXACT_NS (INT64_C(1) << 51)

void tl_chrome_init(TlChrome *chrome, const TlExport *export, TlSink sink, TlProgress *progress)
{
    const TlTimeline *timeline = export->scope.timeline;
    *chrome = (TlChrome){
        .export = export,
        .sink = sink,
        .progress = progress,
        .text = g_string_new(NULL),
        .origin = timeline->begin >= 0 && timeline->end < EXACT_NS ? 0 : timeline->begin,
        .processes = g_hash_table_new(NULL, NULL),
        .used_pids = g_hash_table_new(NULL, NULL),
        .used_tids = g_hash_table_new(NULL, NULL),
        .track_rows = g_new(TlChromeRow *, timeline->n_traces),
        .decoders = g_ptr_array_new_with_free_func((GDestroyNotify)tl_decoder_free),
    };
    for (size_t i = 0; i < timeline->n_traces; i++) {
        chrome->track_rows[i] = g_new0(TlChromeRow, timeline->traces[i].grouping->n_tracks);
        g_ptr_array_add(chrome->decoders, tl_decoder_new(timeline->traces[i].trace));
    }
}

void tl_chrome_clear(TlChrome *chrome)
{
    for (size_t i = 0; i < chrome->export->scope.timeline->n_traces; i++)
        g_free(chrome->track_rows[i]);
    g_free(chrome->track_rows);
    g_ptr_array_unref(chrome->decoders);
    g_hash_table_unref(chrome->processes);
    g_hash_table_unref(chrome->used_pids);
    g_hash_table_unref(chrome->used_tids);
    g_string_free(chrome->text, TRUE);
}

static uint32_t take_id(TlChrome *chrome, GHashTable *used, int64_t wanted)
{
    if (wanted > 0 && wanted < FIRST_INVENTED_ID && g_hash_table_add(used, GUINT_TO_POINTER(wanted)))
        return (uint32_t)wanted;
    return FIRST_INVENTED_ID + chrome->n_invented_ids++;
}

static void append_name(TlChrome *chrome, const char *what, TlChromeRow row, const char *name)
{
    GString *out = chrome->text;
    if (out->len == 0 || out->str[out->len - 1] != '[')
        g_string_append_c(out, ',');
    tl_text_append_string(out, "\n{\"ph\":\"M\"");
    tl_json_member_string(out, "name", what);
    tl_json_member_uint(out, "pid", row.pid);
    tl_json_member_uint(out, "tid", row.tid);
    tl_json_member_open(out, "args", '{');
    tl_json_member_string(out, "name", name);
    tl_text_append_string(out, "}}");
}

static void name_process(TlChrome *chrome, uint32_t trace_id, uint32_t pid, const char *name)
{
    bool several = chrome->export->scope.timeline->n_traces > 1;
    g_autofree char *numbered = several ? g_strdup_printf("%u: %s", trace_id + 1, name) : NULL;
    append_name(chrome, "process_name", (TlChromeRow){pid, pid}, several ? numbered : name);
}

uint32_t tl_chrome_new_process(TlChrome *chrome, uint32_t trace_id, const char *name)
{
    uint32_t pid = take_id(chrome, chrome->used_pids, 0);
    name_process(chrome, trace_id, pid, name);
    return pid;
}

uint32_t tl_chrome_process_of(TlChrome *chrome, uint32_t trace_id, const TlTrack *track)
{
    const TlTimeline *timeline = chrome->export->scope.timeline;
    const TlProcessRef ref =
        track ? tl_timeline_process_of(timeline, trace_id, track) : (TlProcessRef){trace_id, NULL};
    const TlAlignedTrace *own = &timeline->traces[ref.trace_id];
    const TlProcess *process = ref.process;
    void *key = process ? (void *)process : (void *)own;
    uint32_t pid = GPOINTER_TO_UINT(g_hash_table_lookup(chrome->processes, key));
    if (pid != 0)
        return pid;
    pid = take_id(chrome, chrome->used_pids, process ? process->pid : 0);
    g_autofree char *label = process ? tl_process_label(process) : g_strdup(own->trace->title);
    /* Viewers show the id beside the name. */
    const char *name = !process || pid != process->pid ? label : process->name ? process->name : "process";
    const char *title = tl_titles_of_process(own->titles, process);
    name_process(chrome, ref.trace_id, pid, title ? title : name);
    g_hash_table_insert(chrome->processes, key, GUINT_TO_POINTER(pid));
    return pid;
}

TlChromeRow tl_chrome_new_row(TlChrome *chrome, uint32_t pid, const char *name)
{
    TlChromeRow row = {pid, take_id(chrome, chrome->used_tids, 0)};
    append_name(chrome, "thread_name", row, name);
    return row;
}

static TlChromeRow name_row(TlChrome *chrome, uint32_t trace_id, size_t track)
{
    TlChromeRow *row = &chrome->track_rows[trace_id][track];
    if (row->tid != 0)
        return *row;
    const TlTrack *own = &chrome->export->scope.timeline->traces[trace_id].grouping->tracks[track];
    const TlThread *thread = own->thread;
    row->pid = tl_chrome_process_of(chrome, trace_id, own);
    /* Without its pid, only a track with an invented id would read back as a part of its process. */
    const bool keeps_process = thread && (!thread->process || thread->process->pid == row->pid);
    row->tid = take_id(chrome, chrome->used_tids, keeps_process ? thread->tid : 0);
    const bool has_own_id = thread && row->tid == thread->tid;
    const char *comm = has_own_id ? tl_thread_name_at(thread, INT64_MAX) : NULL;
    const char *title = tl_titles_of_track(chrome->export->scope.timeline->traces[trace_id].titles, own);
    append_name(chrome, "thread_name", *row,
                title        ? title
                : comm       ? comm
                : has_own_id ? "thread"
                             : own->label);
    return *row;
}

TlChromeRow tl_chrome_row_of(TlChrome *chrome, uint32_t trace_id, size_t track)
{
    const TlThreadPart *part = tl_timeline_part_of_track(chrome->export->scope.timeline, trace_id, track);
    if (!part)
        return name_row(chrome, trace_id, track);
    return chrome->track_rows[trace_id][track] = name_row(chrome, part->first->trace_id, part->first->track);
}

void tl_chrome_append_microseconds(GString *out, int64_t ns)
{
    uint64_t size = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
    if (ns < 0)
        g_string_append_c(out, '-');
    tl_text_append_uint(out, size / 1000);
    const unsigned rest = size % 1000;
    const char decimals[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                             (char)('0' + rest % 10)};
    tl_text_append(out, decimals, sizeof decimals);
}

void tl_chrome_begin_event(const TlChrome *chrome, GString *out, char phase, const char *category,
                           const char *name, TlChromeRow row, int64_t time)
{
    tl_text_append_string(out, ",\n{\"ph\":\"?\"");
    out->str[out->len - 2] = phase;
    tl_json_member_string(out, "cat", category);
    tl_json_member_string(out, "name", name);
    tl_json_member_uint(out, "pid", row.pid);
    tl_json_member_uint(out, "tid", row.tid);
    tl_json_key(out, "ts");
    tl_chrome_append_microseconds(out, tl_time_subtract(time, chrome->origin));
}
