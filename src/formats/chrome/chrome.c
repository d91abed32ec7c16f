#include "formats/chrome/chrome.h"

#include "formats/chrome/document.h"
#include "formats/chrome/follow.h"
#include "formats/chrome/source.h"

static bool recognise(const TlInput *input)
{
    return input->file && tl_chrome_document_recognise(tl_mapped_file_bytes(input->file));
}

static bool load_chrome(TlLoad *load, const TlInput *input, GError **error)
{
    TlChromeLog *log = tl_chrome_log_new(input->file);
    if (!tl_chrome_set_source(load, log, error))
        return false;
    if (tl_load_from_cache(load, log->bytes.size))
        return true;

    const uint64_t end = tl_load_limit(load, log->bytes.size);
    g_auto(TlChromeIndexer) indexer = {0};
    tl_chrome_indexer_init(&indexer, log, load);
    tl_progress_begin_reading(tl_load_progress(load), "Reading events", end);
    tl_chrome_document_read(&(TlChromeDocument){0}, &indexer, end, true);
    tl_chrome_indexer_finish(&indexer, true);
    return true;
}

const TlFormat tl_chrome_format = {
    .recognise = recognise, .load = load_chrome, .follow = &tl_chrome_follow_class};
