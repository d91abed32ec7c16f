#include "formats/chrome/log.h"

#include "base/text.h"

TlChromeLog *tl_chrome_log_new(TlMappedFile *file)
{
    TlChromeLog *log = g_new0(TlChromeLog, 1);
    tl_chrome_log_set_file(log, file);
    log->tracks = tl_chrome_tracks_new();
    log->uses = g_array_new(FALSE, TRUE, 1);
    log->stacks = tl_chrome_stacks_new();
    log->profiles = tl_v8_profiles_new();
    return log;
}

void tl_chrome_log_set_file(TlChromeLog *log, TlMappedFile *file)
{
    tl_mapped_file_ref(file);
    g_clear_pointer(&log->file, tl_mapped_file_unref);
    log->file = file;
    log->bytes = tl_mapped_file_bytes(file);
}

TlChromeLog *tl_chrome_log_copy(const TlChromeLog *log)
{
    TlChromeLog *copy = g_memdup2(log, sizeof *log);
    tl_mapped_file_ref(copy->file);
    tl_chrome_stacks_ref(copy->stacks);
    tl_v8_profiles_ref(copy->profiles);
    copy->tracks = tl_chrome_tracks_copy(log->tracks);
    copy->uses = g_array_copy(log->uses);
    return copy;
}

void tl_chrome_log_free(TlChromeLog *log)
{
    tl_chrome_stacks_unref(log->stacks);
    tl_v8_profiles_unref(log->profiles);
    g_array_unref(log->uses);
    tl_chrome_tracks_free(log->tracks);
    tl_mapped_file_unref(log->file);
    g_free(log);
}

void tl_chrome_log_save(const TlChromeLog *log, TlPack *pack)
{
    tl_chrome_tracks_save(log->tracks, pack);
    tl_pack_array(pack, log->uses);
    tl_v8_profiles_save(log->profiles, pack);
    tl_pack_number(pack, log->frames_offset);
    tl_pack_number(pack, log->has_nameless_ends);
    tl_pack_number(pack, log->has_repeats);
    tl_pack_number(pack, log->is_own_export);
}

void tl_chrome_log_restore(TlChromeLog *log, TlReader *reader)
{
    tl_chrome_tracks_restore(log->tracks, reader);
    tl_unpack_array(reader, log->uses);
    tl_v8_profiles_restore(log->profiles, reader);
    log->frames_offset = tl_unpack_number(reader);
    log->has_nameless_ends = tl_unpack_number(reader);
    log->has_repeats = tl_unpack_number(reader);
    log->is_own_export = tl_unpack_number(reader);
}

TlChromeScratch *tl_chrome_scratch_new(void)
{
    TlChromeScratch *scratch = g_new(TlChromeScratch, 1);
    *scratch = (TlChromeScratch){.text = g_string_new(NULL),
                                 .buffer = g_string_new(NULL),
                                 .values = g_array_new(FALSE, FALSE, sizeof(TlValue)),
                                 .frames = g_array_new(FALSE, FALSE, sizeof(TlFrame))};
    return scratch;
}

void tl_chrome_scratch_free(TlChromeScratch *scratch)
{
    g_string_free(scratch->text, TRUE);
    g_string_free(scratch->buffer, TRUE);
    g_array_unref(scratch->values);
    g_array_unref(scratch->frames);
    g_free(scratch->word.text);
    g_free(scratch);
}

const char *tl_chrome_further_name(const TlChromeLog *log, TlEntry entry, TlChromeScratch *scratch)
{
    if (entry.type < TL_MAX_NAMED_TYPES)
        return NULL;
    TlChromeEntry read;
    tl_chrome_log_read(log, entry.locator, TL_CHROME_BIT(TL_CHROME_NAME) | TL_CHROME_BIT(TL_CHROME_PH),
                       &read);
    TlBytes name = tl_chrome_entry_name(&read, scratch->buffer);
    tl_text_append(g_string_truncate(scratch->text, 0), (const char *)name.data, name.size);
    return scratch->text->str;
}
