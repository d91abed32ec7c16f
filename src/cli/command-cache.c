#include "base/cache-folder.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "model/cache/file.h"
#include "model/cache/sidecar.h"
#include "open/usage.h"

#include <fcntl.h>
#include <unistd.h>

static bool check(const TlOptions *options, GError **error)
{
    return options->paths->len == 0 || tl_usage_error(error, "cache takes no trace.");
}

/* Opening it as a load does would count as a use. */
static bool read_trailer(const char *path, TlCacheTrailer *trailer)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    bool sound = tl_cache_read_trailer(descriptor, trailer);
    close(descriptor);
    return sound;
}

static void append_item(GString *out, const TlCacheEntry *item)
{
    TlCacheTrailer trailer;
    bool sound = read_trailer(item->path, &trailer);
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(item->last_used / TL_NS_PER_S);
    g_autofree char *used = time ? g_date_time_format(time, "%Y-%m-%d %H:%M") : g_strdup("");
    g_autofree char *size = g_format_size(item->bytes);
    g_autofree char *events = sound ? tl_units_count(trailer.n_events) : g_strdup("");
    g_autofree char *trace =
        tl_text_printable(sound ? trailer.trace_path : "(damaged, or of another version)");
    g_string_append_printf(out, "%-16s  %*s%s  %14s  %s", item->in_use ? "in use" : used,
                           (int)MAX(9 - g_utf8_strlen(size, -1), 0), "", size, events, trace);
    const char *result = sound ? tl_sidecar_describe(trailer.trace_path, item->path) : NULL;
    if (result)
        g_string_append_printf(out, " (%s)", result);
    g_string_append_c(out, '\n');
}

static void append_listing(GString *out, const TlCacheSettings *settings)
{
    g_autoptr(GArray) items = tl_cache_list();
    uint64_t total = 0;
    for (guint i = 0; i < items->len; i++)
        total += g_array_index(items, TlCacheEntry, i).bytes;
    g_autofree char *folder = tl_cache_folder();
    g_autofree char *name = tl_text_printable(folder);
    g_autofree char *size = g_format_size(total);
    g_autofree char *limit = g_format_size(settings->limit);
    g_autofree char *threshold = tl_units_count(settings->threshold);
    g_string_append_printf(out, "Folder     %s\nSize       %s of %s\nThreshold  %s events\n", name, size,
                           limit, threshold);
    if (items->len > 0)
        g_string_append_printf(out, "\n%-16s  %9s  %14s  %s\n", "Last used", "Size", "Events", "Trace");
    for (guint i = 0; i < items->len; i++)
        append_item(out, &g_array_index(items, TlCacheEntry, i));
}

static bool run(const TlOptions *options, G_GNUC_UNUSED const TlOpened *opened, TlSink standard_output,
                G_GNUC_UNUSED TlProgress *progress, GError **error)
{
    TlCacheSettings settings;
    if (!tl_cache_read_settings(&settings, error) || (options->clear && !tl_cache_trim(0, error)))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    append_listing(text, &settings);
    return tl_sink_write(standard_output, text->str, text->len, error);
}

const TlCommand tl_command_cache = {
    .name = "cache",
    .synopsis = "[--clear]",
    .purpose = "List the indexes that are kept of large traces",
    .takes = TL_TAKES_CLEAR,
    .reads_no_trace = true,
    .check = check,
    .run = run,
};
