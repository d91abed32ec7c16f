#include "formats/elog/elog.h"

#include "base/text.h"
#include "base/units.h"
#include "formats/common/vpp.h"
#include "formats/elog/decode.h"
#include "formats/elog/indexer.h"
#include "formats/elog/sift.h"

/* Since April 2017 VPP's wall clock counts from here, and before that from 1970. */
#define VPP_EPOCH (INT64_C(1490885108) * TL_NS_PER_S)
#define MIN_UNIX_CLOCK UINT64_C(1200000000000000000)

#define USUAL_EVENT_SIZE 20

static bool recognise(const TlInput *input)
{
    const TlBytes bytes = input->file ? tl_mapped_file_bytes(input->file) : (TlBytes){0};
    return bytes.size >= TL_ELOG_MAGIC_SIZE && memcmp(bytes.data, TL_ELOG_MAGIC, TL_ELOG_MAGIC_SIZE) == 0;
}

static void decode(void *source, G_GNUC_UNUSED void *scratch, TlEvent *event, TlDecodeParts parts)
{
    tl_elog_decode(source, event, parts);
}

static bool read_integer(void *source, uint64_t locator, const char *path, TlValue *value)
{
    return tl_elog_read_field(source, locator, path, value);
}

static bool may_have_field(const char *path)
{
    return g_str_has_prefix(path, "arg");
}

static void label_track(void *source, uint64_t id, GString *label)
{
    const TlElog *log = source;
    if (id < log->n_tracks && log->tracks[id].size > 0)
        tl_text_append(label, (const char *)log->tracks[id].data, log->tracks[id].size);
    else
        tl_text_append_uint(label, id);
}

static void prefetch(void *source, uint64_t locator)
{
    const TlElog *log = source;
    __builtin_prefetch(log->bytes.data + locator);
    __builtin_prefetch(log->bytes.data + MIN(locator + USUAL_EVENT_SIZE - 1, log->bytes.size));
}

static void describe_types(void *source, const TlTrace *trace, TlMeaning *meanings)
{
    static const TlSpanNaming by_text = {"arg0", .only_if_recurring = true};
    const TlElog *log = source;
    g_autoptr(GHashTable) with_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const TlElogType *type = log->types; type < log->types + log->n_types; type++) {
        if (type->n_arguments == 1 && strchr("stT", type->arguments[0].code))
            g_hash_table_add(with_text, tl_elog_type_name(type));
    }
    for (size_t type = 0; type < trace->n_types; type++) {
        const char *name = trace->types[type].name;
        if (!tl_vpp_describe(name, &meanings[type]) && g_hash_table_contains(with_text, name))
            meanings[type].naming = &by_text;
    }
}

static void free_source(void *source)
{
    tl_elog_free(source);
}

/* Nanoseconds since 1970, or 0 if the stamp has none. */
static int64_t unix_time(TlElogStamp stamp)
{
    if (stamp.wall_clock == 0 || stamp.wall_clock > INT64_MAX)
        return 0;
    return (int64_t)stamp.wall_clock + (stamp.wall_clock < MIN_UNIX_CLOCK ? VPP_EPOCH : 0);
}

static void report_stamp(TlReport *report, const char *name, TlElogStamp stamp)
{
    g_autofree char *date = tl_units_wall_clock(unix_time(stamp));
    tl_report_property(report, "File", name, "%s", unix_time(stamp) ? date : "not recorded");
}

static void report_count(TlReport *report, const char *name, uint64_t count, const char *unit)
{
    g_autofree char *text = tl_units_count(count);
    tl_report_property(report, "File", name, "%s%s", text, unit);
}

static void report_clock_rate(TlReport *report, const TlElog *log)
{
    if (log->saved.wall_clock <= log->started.wall_clock || log->saved.cycles <= log->started.cycles)
        return;
    const double megahertz = (double)(log->saved.cycles - log->started.cycles) * 1e3 /
                             (double)(log->saved.wall_clock - log->started.wall_clock);
    if (megahertz >= 1 && megahertz < 1e6)
        report_count(report, "Clock rate", (uint64_t)(megahertz + 0.5), " MHz (estimated)");
}

static void describe(TlReport *report, const TlElog *log)
{
    report_stamp(report, "Date", log->saved);
    report_stamp(report, "Log started", log->started);
    report_clock_rate(report, log);
    report_count(report, "Ring capacity", log->capacity, " events");
    report_count(report, "Declared types", log->n_types, "");
    report_count(report, "Declared tracks", log->n_tracks, "");
    report_count(report, "String table", log->strings.size, " bytes");
    if (log->n_events > 0 && log->n_events == log->capacity)
        tl_report_diagnostic(
            report, TL_SEVERITY_NOTE, tl_mapped_file_name(log->file), TL_NO_OFFSET,
            "The ring is full and has probably wrapped: older events were overwritten, and the "
            "first returns may lack their calls.");
}

static bool load_elog(TlLoad *load, const TlInput *input, GError **error)
{
    static const TlMeaningClass meaning_class = {.describe = describe_types};
    static const TlSourceClass source_class = {.decode = decode,
                                               .free = free_source,
                                               .label_track = label_track,
                                               .prefetch = prefetch,
                                               .meaning = &meaning_class,
                                               .sieve = &tl_elog_sieve_class,
                                               .may_have_field = may_have_field,
                                               .read_integer = read_integer};
    TlElog *log = tl_elog_read_tables(input->file, error);
    if (!log)
        return false;
    tl_load_set_source(load, "VPP event log", &source_class, log);
    describe(tl_load_report(load), log);
    if (unix_time(log->started))
        tl_load_set_wall_clock(load, unix_time(log->started));
    return tl_load_from_cache(load, log->bytes.size) || tl_elog_index(load, log, error);
}

const TlFormat tl_elog_format = {.recognise = recognise, .load = load_elog};
