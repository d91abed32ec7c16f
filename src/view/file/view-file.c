#include "view/file/view-file.h"

#include "base/atomic-file.h"
#include "base/error.h"
#include "base/json-check.h"
#include "base/text-file.h"
#include "view/file/members.h"
#include "view/file/upgrade.h"

#include <sys/stat.h>

#define FORMAT_NAME "tracelane-view"
#define FORMAT_VERSION 2
#define MAX_FILE_SIZE (64 << 20)
#define URI_PREFIX "file:"
#define MAX_DEPTH 32

TlViewFile *tl_view_file_new(void)
{
    TlViewFile *file = g_new0(TlViewFile, 1);
    file->view = tl_view_new();
    file->paths = g_ptr_array_new_with_free_func(g_free);
    file->version = FORMAT_VERSION;
    file->origins = g_array_new(FALSE, TRUE, sizeof(TlOrigin));
    file->taken_in = g_ptr_array_new_with_free_func(g_free);
    return file;
}

void tl_view_file_free(TlViewFile *file)
{
    g_clear_pointer(&file->view, tl_view_free);
    g_clear_pointer(&file->remembered, tl_view_free);
    g_ptr_array_unref(file->paths);
    g_array_unref(file->origins);
    g_ptr_array_unref(file->taken_in);
    g_free((char *)file->load.symfs);
    g_free((char *)file->load.kallsyms);
    g_free((char *)file->load.pointdefs);
    g_free(file);
}

static void take_option(const char **kept, const char *given)
{
    if (given)
        tl_view_set_text((char **)kept, given);
}

void tl_view_file_add_options(TlViewFile *file, const TlLoadOptions *options)
{
    take_option(&file->load.symfs, options->symfs);
    take_option(&file->load.kallsyms, options->kallsyms);
    take_option(&file->load.pointdefs, options->pointdefs);
    if (options->ticks_per_us > 0)
        file->load.ticks_per_us = options->ticks_per_us;
    file->load.no_inline |= options->no_inline;
    file->load.no_cache |= options->no_cache;
}

TlViewFile *tl_view_file_copy(const TlViewFile *file)
{
    TlViewFile *copy = tl_view_file_new();
    tl_view_free(copy->view);
    copy->view = tl_view_copy(file->view);
    copy->remembered = file->remembered ? tl_view_copy(file->remembered) : NULL;
    copy->width = file->width;
    copy->height = file->height;
    copy->dark = file->dark;
    for (guint i = 0; i < file->paths->len; i++)
        g_ptr_array_add(copy->paths, g_strdup(file->paths->pdata[i]));
    tl_view_file_add_options(copy, &file->load);
    return copy;
}

/* Links are resolved, since ".." leads out of where a link points and not out of where it lies. */
static char *real_folder_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    char *real = realpath(folder, NULL);
    return real ? real : g_canonicalize_filename(folder, NULL);
}

static char *relative_path(const char *path, const char *folder)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *parent = real_folder_of(absolute);
    g_autofree char *name = g_path_get_basename(absolute);
    g_autofree char *whole = g_build_filename(parent, name, NULL);
    g_auto(GStrv) to = g_strsplit(whole + 1, "/", -1);
    g_auto(GStrv) from = g_strsplit(folder + 1, "/", -1);
    guint shared = 0;
    while (from[shared] && to[shared] && g_str_equal(from[shared], to[shared]))
        shared++;
    GString *relative = g_string_new(NULL);
    for (guint i = shared; from[i]; i++)
        g_string_append(relative, "../");
    g_autofree char *rest = g_strjoinv("/", to + shared);
    g_string_append(relative, *rest ? rest : ".");
    return g_string_free(relative, FALSE);
}

/* JSON holds only UTF-8, and a path may hold any bytes. Such a one is stored as a URI. */
static char *path_to_store(const char *path, const char *folder)
{
    g_autofree char *relative = relative_path(path, folder);
    if (g_utf8_validate(relative, -1, NULL) && !g_str_has_prefix(relative, URI_PREFIX))
        return g_steal_pointer(&relative);
    g_autofree char *escaped = g_uri_escape_string(relative, "/", FALSE);
    return g_strconcat(URI_PREFIX, escaped, NULL);
}

static char *path_to_use(const char *stored, const char *folder, int64_t version)
{
    bool is_uri = version > 1 && g_str_has_prefix(stored, URI_PREFIX);
    g_autofree char *plain = is_uri ? g_uri_unescape_string(stored + strlen(URI_PREFIX), NULL) : NULL;
    return g_canonicalize_filename(plain ? plain : stored, folder);
}

/* Standard input or a pipe cannot be opened again. */
static bool is_fleeting(const char *path)
{
    struct stat status;
    return g_str_equal(path, "-") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static void code_path(const TlCodec *codec, const char *key, const char **path, const char *folder,
                      int64_t version)
{
    g_autofree char *stored = *path && !is_fleeting(*path) ? path_to_store(*path, folder) : NULL;
    tl_codec_text(codec, key, &stored);
    if (!codec->writing && stored)
        *path = path_to_use(stored, folder, version);
}

static void code_traces(const TlCodec *codec, GPtrArray *paths, const char *folder, int64_t version)
{
    g_autoptr(GPtrArray) stored = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < paths->len; i++) {
        /* Without one, the other traces' numbers would be wrong. */
        if (is_fleeting(paths->pdata[i]))
            return;
        g_ptr_array_add(stored, path_to_store(paths->pdata[i], folder));
    }
    tl_codec_texts(codec, "traces", stored);
    for (guint i = 0; !codec->writing && i < stored->len; i++)
        g_ptr_array_add(paths, path_to_use(stored->pdata[i], folder, version));
}

static void code_origin(const TlCodec *codec, guint number, void *data)
{
    GArray *origins = data;
    if (!codec->writing)
        g_array_set_size(origins, number + 1);
    TlOrigin *origin = &g_array_index(origins, TlOrigin, number);
    tl_codec_int64(codec, "event_ns", &origin->event_time);
    tl_codec_int64(codec, "locator", &origin->locator);
    tl_codec_int64(codec, "lead_ns", &origin->lead);
    tl_codec_int64(codec, "auto_ns", &origin->aligned[TL_ALIGN_AUTO]);
    tl_codec_int64(codec, "clock_ns", &origin->aligned[TL_ALIGN_CLOCK]);
    tl_codec_int64(codec, "start_ns", &origin->aligned[TL_ALIGN_START]);
}

static void code_file(const TlCodec *codec, TlViewFile *file, const char *path)
{
    static const char *const themes[] = {"light", "dark", NULL};
    g_autofree char *folder = real_folder_of(path);
    code_traces(codec, file->paths, folder, file->version);
    if (file->version > 1) {
        tl_codec_list(codec, "origins", file->origins->len, code_origin, file->origins);
        tl_codec_texts(codec, "taken_in", file->taken_in);
    }
    code_path(codec, "symfs", &file->load.symfs, folder, file->version);
    code_path(codec, "kallsyms", &file->load.kallsyms, folder, file->version);
    tl_codec_bool(codec, "no_inline", &file->load.no_inline);
    code_path(codec, "pointdefs", &file->load.pointdefs, folder, file->version);
    tl_codec_real(codec, "ticks_per_us", &file->load.ticks_per_us, 0, G_MAXDOUBLE);
    tl_codec_int(codec, "width", &file->width, 16, TL_MAX_PICTURE_SIDE);
    tl_codec_int(codec, "height", &file->height, 16, TL_MAX_PICTURE_SIDE);
    file->dark = tl_codec_choice(codec, "theme", file->dark, themes);
    tl_view_code(codec, file->view);
}

bool tl_view_file_recognise(const char *path)
{
    g_autoptr(TlMappedFile) mapped = tl_mapped_file_open(path, NULL);
    if (!mapped)
        return false;
    g_autofree char *converted = NULL;
    TlBytes head = tl_text_file_decode(tl_bytes_clip(tl_mapped_file_bytes(mapped), 0, 4096), &converted);
    const char *text = (const char *)head.data;
    return head.size > 0 && *text == '{' && g_strstr_len(text, (gssize)head.size, FORMAT_NAME) &&
           !g_strstr_len(text, (gssize)head.size, "\"traceEvents\"");
}

static size_t line_of(TlBytes text, size_t offset)
{
    size_t line = 1;
    for (size_t at = 0; at < offset; at++)
        line += text.data[at] == '\n';
    return line;
}

static JsonParser *parse(TlBytes text, GError **error)
{
    if (text.size > MAX_FILE_SIZE) {
        g_set_error(error, TL_ERROR, TL_ERROR_LIMIT, "it is larger than the limit of %d MiB",
                    MAX_FILE_SIZE >> 20);
        return NULL;
    }
    g_autofree char *converted = NULL;
    text = tl_text_file_decode(text, &converted);
    TlJsonFault fault;
    if (!tl_json_check(text, MAX_DEPTH, &fault)) {
        if (fault.expected)
            g_set_error(error, TL_ERROR, TL_ERROR_MALFORMED,
                        "it is not whole, valid JSON: expected %s in line %zu", fault.expected,
                        line_of(text, fault.offset));
        else
            g_set_error(error, TL_ERROR, TL_ERROR_LIMIT, "it nests too deeply");
        return NULL;
    }
    g_autoptr(JsonParser) parser = json_parser_new_immutable();
    if (!json_parser_load_from_data(parser, (const char *)text.data, (gssize)text.size, NULL)) {
        g_set_error(error, TL_ERROR, TL_ERROR_MALFORMED, "it is not whole, valid JSON");
        return NULL;
    }
    return g_steal_pointer(&parser);
}

static void read_root(JsonNode *root, TlViewFile *file, const char *path, GError **error)
{
    g_autofree char *format = NULL;
    int64_t version = 0;
    TlCodec codec = {root && JSON_NODE_HOLDS_OBJECT(root) ? json_node_get_object(root) : NULL, false, 0,
                     error};
    if (codec.object) {
        tl_codec_text(&codec, "format", &format);
        tl_codec_int64(&codec, "version", &version);
    }
    bool is_view = g_strcmp0(format, FORMAT_NAME) == 0;
    if (is_view && *error)
        return;
    if (!is_view || version < 1) {
        g_clear_error(error);
        g_set_error(error, TL_ERROR, TL_ERROR_FOREIGN,
                    "it does not say \"format\": \"" FORMAT_NAME "\" and a version");
    } else if (version > FORMAT_VERSION) {
        g_set_error(error, TL_ERROR, TL_ERROR_FOREIGN,
                    "a newer Tracelane saved it in version %" G_GINT64_FORMAT
                    ", and this one reads up to version %d",
                    version, FORMAT_VERSION);
    } else {
        file->version = version;
        code_file(&codec, file, path);
    }
}

static TlViewFile *read_text(TlBytes text, const char *path, GError **error)
{
    g_autoptr(TlViewFile) file = tl_view_file_new();
    g_autoptr(JsonParser) parser = parse(text, error);
    if (parser)
        read_root(json_parser_get_root(parser), file, path, error);
    return *error ? NULL : g_steal_pointer(&file);
}

TlViewFile *tl_view_file_read(const char *path, GError **error)
{
    g_autoptr(TlMappedFile) mapped = tl_mapped_file_open(path, error);
    if (!mapped)
        return NULL;
    g_autoptr(GError) fault = NULL;
    TlViewFile *file = read_text(tl_mapped_file_bytes(mapped), path, &fault);
    if (!file)
        g_set_error(error, TL_ERROR, fault->code, "%s cannot be opened as a saved view: %s.", path,
                    fault->message);
    return file;
}

/* A range without a length runs to the end of the traces. */
static void complete_range(TlView *view, const GPtrArray *traces)
{
    for (guint i = 0; i < view->snapshots->len; i++)
        complete_range(view->snapshots->pdata[i], traces);
    if (!view->has_viewport || view->viewport.span > 0)
        return;
    g_autofree TlOrigin *origins = g_new0(TlOrigin, traces->len);
    tl_origins_align(origins, traces, tl_align_traces);
    int64_t end = view->viewport.origin;
    for (guint i = 0; i < traces->len; i++) {
        int64_t shift = tl_time_add(origins[i].aligned[view->align], tl_view_shift(view, i));
        end = MAX(end, tl_time_add(((const TlTrace *)traces->pdata[i])->end, shift));
    }
    view->viewport.span = CLAMP((double)tl_time_subtract(end, view->viewport.origin), 1, 0x1p62);
}

void tl_view_file_settle(TlViewFile *file, const GPtrArray *traces)
{
    if (file->version == 1)
        tl_view_upgrade(file->view, traces);
    else
        tl_view_settle(file->view, file->origins, traces);
    complete_range(file->view, traces);
}

static char *write_text(const TlViewFile *file, const GPtrArray *traces, const char *path)
{
    g_autoptr(GArray) origins = traces ? tl_origins_new(traces) : g_array_ref(file->origins);
    TlViewFile stored = *file;
    stored.version = FORMAT_VERSION;
    stored.origins = origins;
    g_autoptr(JsonObject) object = json_object_new();
    json_object_set_string_member(object, "format", FORMAT_NAME);
    json_object_set_int_member(object, "version", FORMAT_VERSION);
    g_autoptr(GError) unused = NULL;
    int64_t zero = traces ? ((const TlTrace *)traces->pdata[0])->begin : 0;
    code_file(&(TlCodec){object, true, zero, &unused}, &stored, path);

    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    g_autofree char *json = json_to_string(root, TRUE);
    return g_strconcat(json, "\n", NULL);
}

bool tl_view_file_write(const TlViewFile *file, const GPtrArray *traces, const char *path, GError **error)
{
    g_autofree char *text = write_text(file, traces, path);
    g_autoptr(GError) fault = NULL;
    g_autoptr(TlViewFile) again = read_text((TlBytes){(const uint8_t *)text, strlen(text)}, path, &fault);
    if (!again) {
        g_set_error(error, TL_ERROR, fault->code, "The view was not saved, since %s.", fault->message);
        return false;
    }
    g_autoptr(TlAtomicFile) output = tl_atomic_file_new(path, error);
    return output && tl_sink_write(tl_atomic_file_sink(output), text, strlen(text), error) &&
           tl_atomic_file_commit(output, error);
}
