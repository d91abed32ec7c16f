#include "formats/chrome/follow.h"

#include "base/units.h"
#include "formats/chrome/document.h"
#include "formats/chrome/source.h"

/* A slice is written when it ends, so one that lasts for minutes comes that late. */
#define LONGEST_WAIT TL_NS_PER_S

typedef struct {
    TlChromeIndexer indexer; /* it has no log before the first call */
    TlChromeDocument document;
    bool holds_back;     /* the last snapshot's latest events were not settled */
    uint64_t first_kept; /* the entries before it are forgotten, or 0 */
} Follower;

static void *start(void)
{
    return g_new0(Follower, 1);
}

static void free_follower(void *data)
{
    Follower *follower = data;
    g_clear_pointer(&follower->indexer.log, tl_chrome_log_free);
    tl_chrome_indexer_clear(&follower->indexer);
    g_free(follower);
}

static bool advance(void *data, TlLoad *load, const TlInput *input, bool is_last, GError **error)
{
    Follower *follower = data;
    TlChromeIndexer *indexer = &follower->indexer;
    TlChromeDocument *document = &follower->document;
    if (!indexer->log) {
        tl_chrome_indexer_init(indexer, tl_chrome_log_new(input->file), load);
        indexer->descriptions = g_string_new(NULL);
    }
    indexer->load = load;
    tl_chrome_log_set_file(indexer->log, input->file);
    const uint64_t before = document->list.at;
    const bool compared_names = !indexer->log->has_nameless_ends;
    tl_chrome_document_read(document, indexer, indexer->log->bytes.size, is_last);
    /* The ids of async spans are now others than the earlier snapshots gave. */
    if (compared_names && indexer->log->has_nameless_ends && before > 0 && follower->first_kept == 0)
        return false;
    if (!tl_chrome_indexer_finish(indexer, is_last || document->place >= TL_CHROME_AT_END) &&
        follower->first_kept == 0)
        return false;
    if (document->place >= TL_CHROME_AT_END) {
        is_last = true;
        tl_load_set_finished(load);
    }
    const bool has_news = document->list.at != before && indexer->log->uses->len > 0;
    if (!has_news && !is_last && !follower->holds_back)
        return true;

    /* While events keep coming, more may be as late as some have been. */
    follower->holds_back = has_news && indexer->lateness > 0;
    if (follower->holds_back)
        tl_load_set_settled(load, tl_time_subtract(indexer->latest, MIN(indexer->lateness, LONGEST_WAIT)));
    return tl_chrome_set_source(load, tl_chrome_log_copy(indexer->log), error);
}

static TlByteRange forget(void *data, int64_t time G_GNUC_UNUSED, uint64_t first_locator)
{
    Follower *follower = data;
    const TlChromeDocument *document = &follower->document;
    const TlChromeLog *log = follower->indexer.log;
    if (document->n_lists != 1 || first_locator < document->events_offset)
        return (TlByteRange){0};
    TlV8Sample sample;
    if (tl_v8_is_sample(log->bytes, first_locator) &&
        tl_v8_profiles_find(log->profiles, log->bytes, first_locator, &sample))
        first_locator = sample.chunk;
    /* The snapshots that are still in use share the profiles, so those forget one turn later. */
    tl_v8_profiles_forget(log->profiles, follower->first_kept);
    follower->first_kept = first_locator;
    return (TlByteRange){document->events_offset, first_locator};
}

/* The names of threads are written again, since their entries may be among the forgotten. */
static bool write_kept(void *data, TlBytes input, TlSink sink, GError **error)
{
    const Follower *follower = data;
    const TlChromeDocument *document = &follower->document;
    const GString *descriptions = follower->indexer.descriptions;
    if (follower->first_kept > 0 && !(tl_sink_write(sink, input.data, document->events_offset, error) &&
                                      tl_sink_write(sink, descriptions->str, descriptions->len, error)))
        return false;
    if (document->place != TL_CHROME_IN_LIST)
        return tl_sink_write(sink, input.data + follower->first_kept, input.size - follower->first_kept,
                             error);
    uint64_t end = document->list.at;
    while (end > follower->first_kept &&
           (input.data[end - 1] == ',' || tl_json_is_blank(input.data[end - 1])))
        end--;
    const char *closing = document->is_object ? "]}\n" : "]\n";
    return tl_sink_write(sink, input.data + follower->first_kept, end - follower->first_kept, error) &&
           tl_sink_write(sink, closing, strlen(closing), error);
}

const TlFollowClass tl_chrome_follow_class = {
    .start = start, .free = free_follower, .advance = advance, .forget = forget, .write_kept = write_kept};
