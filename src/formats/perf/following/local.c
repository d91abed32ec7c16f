#include "formats/perf/following/local.h"

#include "formats/perf/records/writing.h"

#include <glob.h>
#include <sys/utsname.h>
#include <unistd.h>

#define IS_BIG_ENDIAN (G_BYTE_ORDER == G_BIG_ENDIAN)
#define TRACING_MAGIC "\x17\x08\x44tracing0.6"

/* "" if it cannot be read. */
static char *read_text(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static bool records_to(const char *process, const struct stat *file)
{
    g_autofree char *folder_path = g_build_filename(process, "fd", NULL);
    g_autoptr(GDir) folder = g_dir_open(folder_path, 0, NULL);
    bool has_file = false;
    bool has_events = false;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(folder_path, name, NULL);
        g_autofree char *target = g_file_read_link(path, NULL);
        struct stat link, status;
        has_events |= g_strcmp0(target, "anon_inode:[perf_event]") == 0;
        /* The link's own mode tells what the descriptor was opened for. */
        has_file |= lstat(path, &link) == 0 && link.st_mode & S_IWUSR && stat(path, &status) == 0 &&
                    status.st_dev == file->st_dev && status.st_ino == file->st_ino;
    }
    return has_file && has_events;
}

static bool is_recorded_here(const struct stat *file)
{
    g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *process = g_build_filename("/proc", name, NULL);
        g_autofree char *command = g_ascii_isdigit(*name) ? read_text(process, "comm") : NULL;
        if (command && g_str_has_prefix(command, "perf") && records_to(process, file))
            return true;
    }
    return false;
}

static void append_name(GByteArray *out, const char *name)
{
    g_byte_array_append(out, (const uint8_t *)name, (guint)strlen(name) + 1);
}

static void append_sized(GByteArray *out, const char *text, unsigned size_of_size)
{
    tl_perf_append_number(out, strlen(text), size_of_size, IS_BIG_ENDIAN);
    g_byte_array_append(out, (const uint8_t *)text, (guint)strlen(text));
}

static void set_feature(TlPerfRecording *recording, TlPerfFeature feature, const GByteArray *bytes)
{
    recording->features[feature] =
        (TlBytes){memcpy(tl_arena_alloc(&recording->arena, bytes->len), bytes->data, bytes->len), bytes->len};
}

static void set_string_feature(TlPerfRecording *recording, TlPerfFeature feature, const char *text)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    append_sized(bytes, text, 4);
    set_feature(recording, feature, bytes);
}

static GHashTable *list_tracepoint_ids(const TlPerfAttrs *attrs)
{
    GHashTable *ids = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < attrs->all->len; i++) {
        TlPerfAttr *attr = tl_perf_attrs_get(attrs, i);
        if (attr->type == TL_PERF_TYPE_TRACEPOINT)
            g_hash_table_add(ids, &attr->config);
    }
    return ids;
}

/* Each as a system of its own. Returns how many there are. */
static uint32_t append_formats(GByteArray *out, const char *tracing, GHashTable *ids)
{
    g_autofree char *pattern = g_build_filename(tracing, "events", "*", "*", "id", NULL);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    uint32_t count = 0;
    for (size_t i = 0; i < found.gl_pathc && count < g_hash_table_size(ids); i++) {
        g_autofree char *event = g_path_get_dirname(found.gl_pathv[i]);
        g_autofree char *digits = read_text(event, "id");
        uint64_t id = g_ascii_strtoull(digits, NULL, 10);
        if (!g_hash_table_contains(ids, &id))
            continue;
        g_autofree char *system = g_path_get_dirname(event);
        g_autofree char *format = read_text(event, "format");
        append_name(out, strrchr(system, '/') + 1);
        tl_perf_append_number(out, 1, 4, IS_BIG_ENDIAN);
        append_sized(out, format, 8);
        count++;
    }
    globfree(&found);
    return count;
}

static bool add_tracing_data(TlPerfRecording *recording, const char *tracing, GHashTable *ids)
{
    g_autoptr(GByteArray) formats = g_byte_array_new();
    uint32_t n_systems = append_formats(formats, tracing, ids);
    if (n_systems == 0)
        return false;
    g_autoptr(GByteArray) data = g_byte_array_new();
    append_name(data, TRACING_MAGIC);
    tl_perf_append_number(data, IS_BIG_ENDIAN, 1, IS_BIG_ENDIAN);
    tl_perf_append_number(data, sizeof(long), 1, IS_BIG_ENDIAN);
    tl_perf_append_number(data, (uint64_t)sysconf(_SC_PAGESIZE), 4, IS_BIG_ENDIAN);
    append_name(data, "header_page");
    append_sized(data, "", 8);
    append_name(data, "header_event");
    append_sized(data, "", 8);
    tl_perf_append_number(data, 0, 4, IS_BIG_ENDIAN); /* ftrace's own formats */
    tl_perf_append_number(data, n_systems, 4, IS_BIG_ENDIAN);
    g_byte_array_append(data, formats->data, formats->len);
    append_sized(data, "", 4); /* kallsyms */
    g_autofree char *strings = read_text(tracing, "printk_formats");
    append_sized(data, strings, 4);
    set_feature(recording, TL_PERF_FEATURE_TRACING_DATA, data);
    return true;
}

void tl_perf_add_local_features(TlPerfRecording *recording, const struct stat *file)
{
    struct utsname machine;
    if (recording->big_endian != IS_BIG_ENDIAN || uname(&machine) != 0 || !is_recorded_here(file))
        return;
    set_string_feature(recording, TL_PERF_FEATURE_OS_RELEASE, machine.release);
    set_string_feature(recording, TL_PERF_FEATURE_ARCH, machine.machine);
    g_autoptr(GHashTable) ids = list_tracepoint_ids(&recording->attrs);
    if (g_hash_table_size(ids) > 0 && !add_tracing_data(recording, "/sys/kernel/tracing", ids))
        add_tracing_data(recording, "/sys/kernel/debug/tracing", ids);
}
