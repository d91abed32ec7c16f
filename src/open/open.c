#include "open/open.h"

#include "formats/formats.h"
#include "model/trace-files.h"
#include "open/building.h"
#include "open/usage.h"
#include "view/file/merge.h"
#include "view/file/remembered.h"
#include "view/view-names.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef enum {
    FOLLOW_NOTHING,
    FOLLOW_PIPES,
    FOLLOW_ALL,
} Follows;

/* How to open traces, besides what a view keeps. */
typedef struct {
    const TlLoadOptions *once;
    const GPtrArray *earlier; /* or NULL. Those of them that were read whole are not read again */
    Follows follows;
    int64_t keep;
    bool tells_stalls;
} Opening;

static TlTrace *known_trace(const Opening *opening, guint number)
{
    TlTrace *known =
        opening->earlier && number < opening->earlier->len ? opening->earlier->pdata[number] : NULL;
    return known && known->share >= 1 ? known : NULL;
}

/* All pipes are read from the start, since one writer may wait for another. */
static bool start_following(TlOpened *opened, const Opening *opening, GError **error)
{
    const GPtrArray *paths = opened->file->paths;
    g_clear_pointer(&opened->following, tl_following_unref);
    for (guint i = 0; i < paths->len && opening->once->preview_share == 0; i++) {
        if (known_trace(opening, i) ||
            opening->follows < (tl_path_is_pipe(paths->pdata[i]) ? FOLLOW_PIPES : FOLLOW_ALL))
            continue;
        if (!opened->following)
            opened->following = tl_following_new(paths->len, opening->keep);
        opened->following->followers[i] = tl_follower_new(paths->pdata[i], &opened->file->load, error);
        if (!opened->following->followers[i])
            return false;
    }
    return true;
}

static bool open_traces(TlOpened *opened, const Opening *opening, TlProgress *progress, GError **error)
{
    const GPtrArray *paths = opened->file->paths;
    TlLoadOptions options = opened->file->load;
    options.preview_share = opening->once->preview_share;
    bool fetches = opening->once->debuginfod && options.preview_share == 0;
    if (!start_following(opened, opening, error))
        return false;
    for (guint i = 0; i < paths->len; i++) {
        TlTrace *known = known_trace(opening, i);
        TlFollower *follower = opened->following ? opened->following->followers[i] : NULL;
        TlTrace *trace = known ? tl_trace_ref(known)
                         : follower
                             ? tl_following_wait_for_first(follower, opening->tells_stalls, progress, error)
                             : tl_trace_open(paths->pdata[i], &options, progress, error);
        if (!trace)
            return false;
        g_ptr_array_add(opened->traces, trace);
        if (fetches && !known && !tl_trace_fetch_symbols(trace, progress, error))
            return false;
    }
    return true;
}

static bool check_is_stored(const char *path, GError **error)
{
    struct stat status;
    if (!path || stat(path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
        return true;
    g_set_error(error, TL_ERROR, TL_ERROR_IO, "The view names %s, which is not a regular file.", path);
    return false;
}

/* Only the user may ask to wait for a pipe. */
static bool check_paths_in_view(const TlViewFile *file, const TlOptions *options, GError **error)
{
    for (guint i = 0; i < file->paths->len && options->paths->len == 0; i++) {
        if (!check_is_stored(file->paths->pdata[i], error))
            return false;
    }
    return options->load.pointdefs || check_is_stored(file->load.pointdefs, error);
}

static void choose_traces(TlViewFile *file, const TlOptions *options)
{
    if (options->paths->len > 0)
        g_ptr_array_set_size(file->paths, 0);
    for (guint i = 0; i < options->paths->len; i++)
        g_ptr_array_add(file->paths, g_strdup(options->paths->pdata[i]));
    tl_view_file_add_options(file, &options->load);
}

/* Only those of the command line: a view may come without the files that it names. */
static bool check_symbol_paths(const TlLoadOptions *load, GError **error)
{
    if (load->symfs && !g_file_test(load->symfs, G_FILE_TEST_IS_DIR))
        return tl_usage_error(error, "--symfs: there is no folder %s.", load->symfs);
    if (load->kallsyms && !g_file_test(load->kallsyms, G_FILE_TEST_EXISTS))
        return tl_usage_error(error, "--kallsyms: there is no file %s.", load->kallsyms);
    return true;
}

static bool check_times(const TlOptions *options, const GPtrArray *traces, GError **error)
{
    for (guint i = 0; i < traces->len; i++) {
        const TlTrace *trace = traces->pdata[i];
        if (!trace->timed && (options->from.given || options->to.given || options->shifts->len > 0))
            return tl_usage_error(error, "%s has no times, so --from, --to and --shift do not apply.",
                                  trace->path);
    }
    return true;
}

static void apply_scheduling_rule(TlView *view, const TlOptions *options)
{
    if (options->sched_rule.running) {
        tl_view_set_text(&view->rules.ready, options->sched_rule.ready);
        tl_view_set_text(&view->rules.running, options->sched_rule.running);
    }
}

static void apply_options(TlView *view, const TlOptions *options, TlOpenPurpose purpose)
{
    if (options->group_given) {
        view->group_by = options->group_by;
        tl_view_set_text(&view->track_by, options->track_by);
    }
    /* Most spans belong to a thread, whichever CPUs it ran on. */
    if (view->group_by == TL_GROUP_CPU && g_strcmp0(options->by, "span") == 0)
        view->group_by = TL_GROUP_THREAD;
    if (options->profile)
        tl_view_set_text(&view->profile, options->profile);
    if (options->profile_trace != TL_FIRST_TRACE_WITH_STACKS)
        view->profile_trace = options->profile_trace;
    if (options->align != TL_ALIGN_AUTO)
        view->align = options->align;
    if (options->shifts->len > 0)
        g_array_set_size(view->shifts, 0);
    for (guint i = 0; i < options->shifts->len; i++) {
        const TlShiftOption *shift = &g_array_index(options->shifts, TlShiftOption, i);
        tl_view_set_shift(view, shift->trace_id,
                          tl_time_add(tl_view_shift(view, shift->trace_id), shift->ns));
    }
    if (options->filter) {
        tl_view_set_text(&view->filter, options->filter);
        tl_view_set_text(&view->anomalies.name, NULL);
    }
    for (guint i = 0; i < options->span_rules->len; i++)
        tl_rules_add_span(&view->rules, options->span_rules->pdata[i]);
    apply_scheduling_rule(view, options);
    view->only_matches |=
        options->filter || (purpose != TL_OPEN_FOR_WINDOW && purpose != TL_OPEN_FOR_PICTURE);
}

static void read_remembered_view(TlOpened *opened)
{
    g_autoptr(TlViewMemory) memory = tl_remembered_view_new(opened->traces);
    g_clear_pointer(&opened->file->remembered, tl_view_free);
    opened->file->remembered = memory ? tl_remembered_view_read(memory, &opened->memory_error) : NULL;
}

/* Only an open trace can be recognised, so it is opened once more with the options that it had last time. */
static bool use_remembered_symbols(TlOpened *opened, const Opening *opening, TlProgress *progress,
                                   GError **error)
{
    g_autoptr(TlViewMemory) memory = tl_remembered_view_new(opened->traces);
    if (!memory || !tl_remembered_view_add_symbol_options(memory, opened->file))
        return true;
    g_clear_pointer(&memory, tl_remembered_view_free);
    g_ptr_array_set_size(opened->traces, 0);
    return open_traces(opened, opening, progress, error);
}

/* Another view replaces where the user was, but not what the user wrote down. Both must call the tracks by
 * the same names first, or a snapshot that they share would count as two. `options` may be NULL. */
static bool add_remembered_notes(TlOpened *opened, const TlOptions *options, TlProgress *progress,
                                 GError **error)
{
    if (!opened->file->remembered)
        return true;
    g_autoptr(TlView) remembered = tl_view_copy(opened->file->remembered);
    tl_view_adopt_names(remembered, opened->content);
    tl_view_merge(opened->file->view, NULL, remembered);
    tl_view_take_names_and_scheduling(opened->file->view, remembered);
    if (options)
        apply_scheduling_rule(opened->file->view, options);
    return tl_opened_build_for_window(opened, progress, error);
}

void tl_open_take_view(TlOptions *options)
{
    for (guint i = 0; i < options->paths->len && !options->view; i++) {
        const char *path = options->paths->pdata[i];
        /* A look into a pipe would take from it. */
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && tl_view_file_recognise(path)) {
            options->view = tl_arena_strdup(&options->strings, path);
            g_ptr_array_remove_index(options->paths, i);
        }
    }
}

TlOpened *tl_open(const TlOptions *options, TlOpenPurpose purpose, TlProgress *progress, GError **error)
{
    g_autoptr(TlOpened) opened = g_new0(TlOpened, 1);
    opened->traces = g_ptr_array_new_with_free_func((GDestroyNotify)tl_trace_unref);
    TlViewFile *file = opened->file =
        options->view ? tl_view_file_read(options->view, error) : tl_view_file_new();
    if (!file || !check_paths_in_view(file, options, error) || !check_symbol_paths(&options->load, error))
        return NULL;
    choose_traces(file, options);
    if (file->paths->len == 0) {
        g_set_error(error, TL_ERROR, TL_ERROR_USAGE, "The view %s names no trace, so one must be given.",
                    options->view);
        return NULL;
    }
    if (options->profile_trace > (int)file->paths->len) {
        g_set_error(error, TL_ERROR, TL_ERROR_USAGE,
                    "--profile-trace names trace %d, and there is no such trace.", options->profile_trace);
        return NULL;
    }
    Follows by_itself = purpose == TL_OPEN_FOR_WINDOW ? FOLLOW_PIPES : FOLLOW_NOTHING;
    const Opening opening = {&options->load, NULL, options->follow ? FOLLOW_ALL : by_itself, options->keep,
                             purpose != TL_OPEN_FOR_WINDOW};
    if (!tl_options_check_shifts(options, file->paths->len, error) ||
        !open_traces(opened, &opening, progress, error) || !check_times(options, opened->traces, error))
        return NULL;

    if (purpose == TL_OPEN_FOR_WINDOW && !options->view &&
        !use_remembered_symbols(opened, &opening, progress, error))
        return NULL;
    tl_view_file_settle(file, opened->traces);
    if (purpose == TL_OPEN_FOR_WINDOW)
        read_remembered_view(opened);
    if (file->remembered && !options->view) {
        tl_view_free(file->view);
        file->view = tl_view_copy(file->remembered);
    }
    apply_options(file->view, options, purpose);
    if (!tl_opened_build_content(opened, options, purpose, progress, error))
        return NULL;
    if (options->view && !add_remembered_notes(opened, options, progress, error))
        return NULL;
    return g_steal_pointer(&opened);
}

/* The same stretch of a new recording lies as far from its start, whatever its clock says. */
static void follow_new_recording(TlView *view, const TlTrace *before, const TlTrace *now)
{
    if (now->begin > before->end || now->end < before->begin)
        tl_view_move(view, tl_time_subtract(now->begin, before->begin));
}

TlOpened *tl_open_again(const TlViewFile *file, const GPtrArray *traces, TlReopening how,
                        TlProgress *progress, GError **error)
{
    g_autoptr(TlOpened) opened = g_new0(TlOpened, 1);
    opened->file = tl_view_file_copy(file);
    opened->traces = g_ptr_array_new_with_free_func((GDestroyNotify)tl_trace_unref);
    const Opening opening = {&file->load, how == TL_REOPEN_MISSING ? traces : NULL,
                             how == TL_REOPEN_TO_FOLLOW ? FOLLOW_ALL : FOLLOW_PIPES, 0, false};
    if (!open_traces(opened, &opening, progress, error))
        return NULL;
    follow_new_recording(opened->file->view, traces->pdata[0], opened->traces->pdata[0]);
    if (!tl_opened_build_for_window(opened, progress, error))
        return NULL;
    g_autoptr(GArray) before = tl_origins_new(traces);
    g_autoptr(GArray) now = tl_origins_new(opened->traces);
    if (!tl_origins_are_of(before, now, opened->traces)) {
        read_remembered_view(opened);
        if (!add_remembered_notes(opened, NULL, progress, error))
            return NULL;
    }
    return g_steal_pointer(&opened);
}

void tl_opened_free(TlOpened *opened)
{
    g_clear_pointer(&opened->ranking, tl_ranking_free);
    g_clear_pointer(&opened->content, tl_content_unref);
    g_clear_pointer(&opened->file, tl_view_file_free);
    g_clear_pointer(&opened->traces, g_ptr_array_unref);
    g_clear_pointer(&opened->following, tl_following_unref);
    g_clear_error(&opened->memory_error);
    g_free(opened);
}

bool tl_open_check_output(const GPtrArray *traces, const char *path, GError **error)
{
    /* Writing follows links. A file that does not exist yet has no real path, and replaces nothing. */
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *folder = real ? g_path_get_dirname(real) : NULL;
    for (guint i = 0; i < traces->len; i++) {
        if (tl_trace_has_file(traces->pdata[i], path))
            return tl_usage_error(error, "%s is the trace itself, which is never written.", path);
        if (folder && tl_trace_has_folder(traces->pdata[i], folder))
            return tl_usage_error(error, "%s lies in the trace's folder, where no file is replaced.", path);
    }
    return true;
}
