#include "formats/formats.h"

#include "base/error.h"
#include "base/inflate.h"
#include "formats/chrome/chrome.h"
#include "formats/compressed.h"
#include "formats/cpel/cpel.h"
#include "formats/ctf/ctf.h"
#include "formats/elog/elog.h"
#include "formats/foreign.h"
#include "formats/ftrace/ftrace.h"
#include "formats/perf/perf.h"
#include "formats/recognise.h"
#include "model/symbols-folder.h"

/* The first that recognises an input reads it, so formats with a magic number come first. */
static const TlFormat *const formats[] = {
    &tl_perf_format,   &tl_ftrace_format, &tl_elog_format, &tl_cpel_format,
    &tl_chrome_format, &tl_gist_format,   &tl_ctf_format,  NULL,
};

static void refuse(const TlInput *input, GError **error)
{
    if (!input->file) {
        g_set_error(error, TL_ERROR, TL_ERROR_FOREIGN, "The folder %s holds no trace.", input->path);
        return;
    }
    TlBytes bytes = tl_mapped_file_bytes(input->file);
    const char *description = bytes.size == 0 ? "empty." : tl_foreign_describe(bytes);
    g_set_error(error, TL_ERROR, TL_ERROR_FOREIGN, "%s is %s", tl_mapped_file_name(input->file),
                description ? description : "not a trace in any format that Tracelane reads.");
}

/* A pipe can be read only once, and a compressed file only whole. */
static bool check_preview(const char *path, GError **error)
{
    g_autoptr(TlMappedFile) file = tl_mapped_file_open(path, NULL);
    if (!g_str_equal(path, "-") && (file ? tl_codec_of(tl_mapped_file_bytes(file)) == TL_CODEC_NONE
                                         : g_file_test(path, G_FILE_TEST_IS_DIR)))
        return true;
    g_set_error(error, TL_ERROR, TL_ERROR_LIMIT, "%s cannot be read in part.", path);
    return false;
}

const TlFormat *tl_format_recognise(const TlInput *input)
{
    const TlFormat *const *format = formats;
    while (*format && !(*format)->recognise(input))
        format++;
    return *format;
}

TlTrace *tl_trace_open_mapped(const char *path, TlMappedFile *stored, const TlLoadOptions *options,
                              TlProgress *progress, GError **error)
{
    g_autoptr(TlReport) unpacking = tl_report_new();
    g_autoptr(TlMappedFile) file = stored ? tl_decompress_file(stored, unpacking, progress, error) : NULL;
    if (stored && !file)
        return NULL;
    const TlInput input = {path, file, options, unpacking, stored, false};
    const TlFormat *format = tl_format_recognise(&input);
    if (format)
        return tl_load_trace(format, &input, progress, error);
    refuse(&input, error);
    return NULL;
}

TlTrace *tl_trace_open(const char *path, const TlLoadOptions *options, TlProgress *progress, GError **error)
{
    if (options && options->preview_share > 0 && !check_preview(path, error))
        return NULL;
    bool is_folder = !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autoptr(TlMappedFile) stored = is_folder ? NULL : tl_mapped_file_open_input(path, progress, error);
    if (!stored && !is_folder)
        return NULL;
    TlLoadOptions own = options ? *options : (TlLoadOptions){0};
    g_autofree char *symbols_folder = tl_symbols_folder(own.symfs, path);
    own.symfs = symbols_folder;
    return tl_trace_open_mapped(path, stored, &own, progress, error);
}
