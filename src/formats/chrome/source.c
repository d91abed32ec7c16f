#include "formats/chrome/source.h"

#include "base/error.h"
#include "base/hash.h"
#include "formats/chrome/decode.h"
#include "formats/chrome/meanings.h"
#include "formats/chrome/sift.h"

#define MAX_FILE_SIZE (UINT64_C(1000) << 30)
#define CLOCK_SEARCH_BYTES (UINT64_C(256) << 10)

static void decode(void *source, void *scratch, TlEvent *event, TlDecodeParts parts)
{
    tl_chrome_decode(source, scratch, event, parts);
}

static void free_source(void *source)
{
    tl_chrome_log_free(source);
}

static void *new_scratch(void *source G_GNUC_UNUSED)
{
    return tl_chrome_scratch_new();
}

static void free_scratch(void *scratch)
{
    tl_chrome_scratch_free(scratch);
}

static void label_track(void *source, uint64_t id, GString *label)
{
    tl_chrome_tracks_label(((const TlChromeLog *)source)->tracks, id, label);
}

static TlSortIndex sort_track(void *source, TlTrackKey key)
{
    return tl_chrome_tracks_sort_index(((const TlChromeLog *)source)->tracks, key);
}

static void prefetch(void *source, uint64_t locator)
{
    const TlBytes bytes = ((const TlChromeLog *)source)->bytes;
    for (uint64_t at = locator; at < MIN(locator + 192, bytes.size); at += 64)
        __builtin_prefetch(bytes.data + at);
}

static bool hash_stack(void *source, void *scratch G_GNUC_UNUSED, TlEntry entry, uint64_t *hash,
                       uint64_t *weight)
{
    const TlChromeLog *log = source;
    TlV8Sample sample;
    if (!tl_v8_is_sample(log->bytes, entry.locator) ||
        !tl_v8_profiles_find(log->profiles, log->bytes, entry.locator, &sample))
        return false;
    *hash = tl_hash_mix(tl_hash_mix(TL_HASH_SEED, sample.node), sample.line);
    *weight = sample.weight;
    return true;
}

static void report_late(void *source, TlReport *report)
{
    const TlChromeLog *log = source;
    if (log->bad_args > 0)
        tl_report_diagnostic(report, TL_SEVERITY_WARNING, tl_mapped_file_name(log->file),
                             (int64_t)log->bad_args,
                             "The \"args\" of this event are not valid JSON, or hold over a million values. "
                             "All such are shown as one text.");
}

static void save(void *source, TlPack *pack)
{
    tl_chrome_log_save(source, pack);
}

static void restore(void *source, TlReader *reader)
{
    tl_chrome_log_restore(source, reader);
}

/* Chrome names its clock in the metadata before or after the events. It must be known before those are read.
 */
static bool is_on_monotonic_clock(TlBytes text)
{
    static const char name[] = "\"clock-domain\"";
    const TlBytes ends[] = {tl_bytes_clip(text, 0, CLOCK_SEARCH_BYTES),
                            tl_bytes_clip(text, text.size - MIN(text.size, CLOCK_SEARCH_BYTES), SIZE_MAX)};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        TlJsonReader reader = tl_json_reader(ends[i]);
        reader.at = memmem(ends[i].data, ends[i].size, name, strlen(name));
        TlBytes member, token;
        if (reader.at && tl_json_next_member(&reader, &member, &token))
            return tl_json_text_is(token, "\"LINUX_CLOCK_MONOTONIC\"");
    }
    return false;
}

bool tl_chrome_set_source(TlLoad *load, TlChromeLog *log, GError **error)
{
    static const TlSourceClass source_class = {.decode = decode,
                                               .free = free_source,
                                               .scratch_new = new_scratch,
                                               .scratch_free = free_scratch,
                                               .label_track = label_track,
                                               .sort_track = sort_track,
                                               .prefetch = prefetch,
                                               .report_late = report_late,
                                               .meaning = &tl_chrome_meaning_class,
                                               .sieve = &tl_chrome_sieve_class,
                                               .hash_stack = hash_stack,
                                               .save = save,
                                               .restore = restore};
    tl_load_set_source(load, "Chrome JSON", &source_class, log);
    if (is_on_monotonic_clock(log->bytes))
        tl_load_set_system_clock(load, &(TlSystemClock){.kind = TL_SYSTEM_CLOCK_MONOTONIC});
    if (log->bytes.size > MAX_FILE_SIZE)
        g_set_error(error, TL_ERROR, TL_ERROR_LIMIT, "%s is larger than the limit of 1,000 GiB.",
                    tl_mapped_file_name(log->file));
    return log->bytes.size <= MAX_FILE_SIZE;
}
