#include "formats/follower.h"

#include "base/error.h"
#include "base/pipe-feed.h"
#include "base/units.h"
#include "base/unreadable.h"
#include "formats/recognise.h"
#include "formats/resaved.h"
#include "model/load/series.h"
#include "model/symbols-folder.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The last bytes of a file, which stay as they are when it is appended to. */
#define TAIL_BYTES 64

struct TlFollower {
    GMutex lock;
    TlArena texts;
    const char *path;
    TlLoadOptions options;
    TlPipeFeed *feed; /* for a pipe */
    bool is_folder;
    TlMappedFile *file; /* as of the last poll */
    int descriptor;     /* of a file, so that it can be read to its end if it is moved away; or -1 */
    uint8_t tail[TAIL_BYTES];
    TlSeries *series; /* once the format is known, if it can carry on */
    TlResaved *resaved;
    bool has_snapshot;
    atomic_bool expects_end, is_closed;
    _Atomic(const char *) stall;
    atomic_bool has_ended;
    GError *error; /* set before `has_ended` */
};

bool tl_path_is_pipe(const char *path)
{
    struct stat status;
    if (!g_str_equal(path, "-"))
        return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
    return fstat(STDIN_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

static bool open_pipe(TlFollower *follower, GError **error)
{
    bool is_standard_input = g_str_equal(follower->path, "-");
    const char *name = is_standard_input ? "Standard input" : follower->path;
    if (is_standard_input && isatty(STDIN_FILENO)) {
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "%s is a terminal, not a trace.", name);
        return false;
    }
    int descriptor = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        tl_error_set_unreadable(error, name, errno);
        return false;
    }
    /* The writer must see the pipe close when the feed ends. */
    int nothing = is_standard_input ? open("/dev/null", O_RDONLY | O_CLOEXEC) : -1;
    if (nothing >= 0) {
        dup2(nothing, STDIN_FILENO);
        close(nothing);
    }
    follower->feed = tl_pipe_feed_new(descriptor, name, error);
    return follower->feed != NULL;
}

static const char *keep_text(TlFollower *follower, const char *text)
{
    return text ? tl_arena_strdup(&follower->texts, text) : NULL;
}

TlFollower *tl_follower_new(const char *path, const TlLoadOptions *options, GError **error)
{
    g_autoptr(TlFollower) follower = g_atomic_rc_box_new0(TlFollower);
    g_mutex_init(&follower->lock);
    follower->descriptor = -1;
    follower->path = keep_text(follower, path);
    TlLoadOptions *own = &follower->options;
    if (options)
        *own = *options;
    g_autofree char *symbols_folder = tl_symbols_folder(own->symfs, path);
    own->symfs = keep_text(follower, symbols_folder);
    own->kallsyms = keep_text(follower, own->kallsyms);
    own->pointdefs = keep_text(follower, own->pointdefs);
    own->no_cache = true;
    own->preview_share = 0;
    if (g_str_equal(path, "-") || tl_path_is_pipe(path))
        return open_pipe(follower, error) ? g_steal_pointer(&follower) : NULL;
    follower->is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autoptr(TlMappedFile) file = follower->is_folder ? NULL : tl_mapped_file_open(path, error);
    return file || follower->is_folder ? g_steal_pointer(&follower) : NULL;
}

TlFollower *tl_follower_ref(TlFollower *follower)
{
    return g_atomic_rc_box_acquire(follower);
}

static void clear_follower(void *data)
{
    TlFollower *follower = data;
    g_clear_pointer(&follower->series, tl_series_free);
    g_clear_pointer(&follower->resaved, tl_resaved_free);
    g_clear_pointer(&follower->file, tl_mapped_file_unref);
    g_clear_pointer(&follower->feed, tl_pipe_feed_free);
    if (follower->descriptor >= 0)
        close(follower->descriptor);
    g_clear_error(&follower->error);
    tl_arena_clear(&follower->texts);
    g_mutex_clear(&follower->lock);
}

void tl_follower_unref(TlFollower *follower)
{
    g_atomic_rc_box_release_full(follower, clear_follower);
}

static size_t size_of(const TlMappedFile *file)
{
    return file ? tl_mapped_file_bytes(file).size : 0;
}

/* It may also have been saved anew, with the same start. */
static bool is_appended_to(const TlFollower *follower, const TlMappedFile *file)
{
    size_t size = size_of(follower->file);
    size_t tail = MIN(size, TAIL_BYTES);
    return size_of(file) >= size &&
           memcmp(tl_mapped_file_bytes(file).data + size - tail, follower->tail, tail) == 0;
}

static bool is_moved_away(const TlFollower *follower)
{
    struct stat own, named;
    return fstat(follower->descriptor, &own) == 0 &&
           (stat(follower->path, &named) != 0 || named.st_dev != own.st_dev || named.st_ino != own.st_ino);
}

/* NULL if there is nothing new. A file that is missing or unreadable for a moment is being saved. */
static TlMappedFile *map_news(TlFollower *follower)
{
    /* A file that was moved away is looked at once more, and for as long as it grows. */
    bool was_at_path = follower->file && tl_mapped_file_status(follower->file);
    if (follower->series && is_moved_away(follower)) {
        g_autoptr(TlMappedFile) rest =
            tl_mapped_file_from_descriptor(follower->descriptor, follower->path, NULL);
        if (rest && (was_at_path || size_of(rest) > size_of(follower->file)))
            return g_steal_pointer(&rest);
    } else if (was_at_path && tl_mapped_file_change(follower->file) == TL_FILE_UNCHANGED) {
        return NULL;
    }
    TlMappedFile *file = tl_mapped_file_open(follower->path, NULL);
    if (!file)
        return NULL;
    if (follower->descriptor >= 0)
        close(follower->descriptor);
    follower->descriptor = open(follower->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return file;
}

static void look_at_file(TlFollower *follower)
{
    TlMappedFile *file = map_news(follower);
    if (!file)
        return;
    if (follower->file && !is_appended_to(follower, file))
        g_clear_pointer(&follower->series, tl_series_free);
    g_clear_pointer(&follower->file, tl_mapped_file_unref);
    follower->file = file;
    size_t tail = MIN(size_of(file), TAIL_BYTES);
    memcpy(follower->tail, tl_mapped_file_bytes(file).data + size_of(file) - tail, tail);
}

/* Returns whether more may come. */
static bool look_at_pipe(TlFollower *follower, GError **error)
{
    bool has_ended = false;
    uint64_t size = tl_pipe_feed_poll(follower->feed, &has_ended, error);
    if (follower->file && size <= size_of(follower->file))
        return !has_ended;
    TlMappedFile *file = tl_pipe_feed_map(follower->feed, *error ? NULL : error);
    if (!file)
        return false;
    g_clear_pointer(&follower->file, tl_mapped_file_unref);
    follower->file = file;
    return !has_ended;
}

static void drop_what_is_old(TlFollower *follower, const TlTrace *trace, TlKeep keep)
{
    int64_t cut = MIN(tl_time_subtract(trace->end, keep.length), keep.from);
    if (keep.length > 0 && tl_time_subtract(cut, trace->begin) > keep.length / 2)
        tl_series_drop(follower->series, cut);
    for (TlByteRange range; tl_series_take_unneeded(follower->series, &range);) {
        if (follower->feed)
            tl_pipe_feed_discard(follower->feed, range.begin, range.end);
    }
}

static TlTrace *read_on(TlFollower *follower, TlKeep keep, bool is_last, TlProgress *progress, GError **error)
{
    const TlInput input = {follower->path, follower->file, &follower->options, NULL, follower->file, false};
    /* What has come whole before the first look is opened like any other trace. */
    if (is_last && !follower->has_snapshot) {
        g_clear_pointer(&follower->series, tl_series_free);
        return tl_trace_open_mapped(input.path, input.file, input.options, progress, error);
    }
    if (!follower->series) {
        const TlFormat *format = tl_format_recognise(&input);
        follower->series = format && format->follow ? tl_series_new(format) : NULL;
    }
    if (!follower->series && follower->is_folder) {
        g_set_error(error, TL_ERROR, TL_ERROR_LIMIT, "The trace in %s cannot be followed.", input.path);
        return NULL;
    }
    if (!follower->series && follower->feed)
        return NULL;
    if (!follower->series) {
        if (!follower->resaved)
            follower->resaved = tl_resaved_new();
        return tl_resaved_poll(follower->resaved, &input, is_last, progress, error);
    }

    TlTrace *trace = tl_series_advance(follower->series, &input, is_last, progress, error);
    if (trace && trace->is_growing)
        drop_what_is_old(follower, trace, keep);
    return trace;
}

TlTrace *tl_follower_poll(TlFollower *follower, TlKeep keep, TlProgress *progress)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&follower->lock);
    if (follower->has_ended)
        return NULL;
    GError *error = NULL;
    bool has_ended = follower->feed ? !look_at_pipe(follower, &error) : follower->expects_end;
    if (!follower->feed && !follower->is_folder)
        look_at_file(follower);
    bool is_cut_off = error || follower->is_closed;
    TlTrace *trace = NULL;
    if (follower->file || follower->is_folder)
        trace = read_on(follower, keep, has_ended && !is_cut_off, progress, error ? NULL : &error);
    follower->has_snapshot |= trace != NULL;
    has_ended |= error || (trace && follower->series && !trace->is_growing);
    if (has_ended && !follower->has_snapshot && !error)
        g_set_error(&error, TL_ERROR, TL_ERROR_CANCELLED, "Nothing of the trace had come yet.");
    follower->stall = follower->series && !has_ended ? tl_series_stall(follower->series) : NULL;
    follower->error = error;
    follower->has_ended = has_ended;
    return trace;
}

bool tl_follower_has_ended(TlFollower *follower, GError **error)
{
    bool has_ended = follower->has_ended;
    if (has_ended && follower->error)
        g_propagate_error(error, g_error_copy(follower->error));
    return has_ended;
}

const char *tl_follower_stall(const TlFollower *follower)
{
    return follower->stall;
}

void tl_follower_expect_end(TlFollower *follower)
{
    follower->expects_end = true;
}

void tl_follower_close_pipe(TlFollower *follower)
{
    if (!follower->feed)
        return;
    follower->is_closed = true;
    tl_pipe_feed_stop(follower->feed);
}

bool tl_follower_reads_pipe(const TlFollower *follower)
{
    return follower->feed != NULL;
}

bool tl_follower_save(TlFollower *follower, TlSink sink, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&follower->lock);
    TlBytes bytes = follower->file ? tl_mapped_file_bytes(follower->file) : (TlBytes){(const uint8_t *)"", 0};
    return follower->series ? tl_series_write(follower->series, bytes, sink, error)
                            : tl_sink_write(sink, bytes.data, bytes.size, error);
}
