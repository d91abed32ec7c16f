#include "formats/chrome/indexer.h"

#include "base/units.h"
#include "formats/chrome/meanings.h"

#include <xxhash.h>

typedef struct {
    TlBytes name;
    uint16_t number;
    char text[];
} Type;

static guint hash_name(const void *data)
{
    const TlBytes *name = data;
    return (guint)XXH3_64bits(name->data, name->size);
}

static gboolean is_same_name(const void *left_data, const void *right_data)
{
    const TlBytes *left = left_data, *right = right_data;
    return left->size == right->size && memcmp(left->data, right->data, left->size) == 0;
}

void tl_chrome_indexer_init(TlChromeIndexer *indexer, TlChromeLog *log, TlLoad *load)
{
    *indexer = (TlChromeIndexer){.log = log,
                                 .load = load,
                                 .types = g_hash_table_new_full(hash_name, is_same_name, g_free, NULL),
                                 .chunks = tl_v8_chunks_new(),
                                 .latest = INT64_MIN};
}

void tl_chrome_indexer_clear(TlChromeIndexer *indexer)
{
    g_clear_pointer(&indexer->types, g_hash_table_unref);
    g_clear_pointer(&indexer->chunks, tl_v8_chunks_free);
    if (indexer->descriptions)
        g_string_free(indexer->descriptions, TRUE);
}

bool tl_chrome_indexer_finish(TlChromeIndexer *indexer, bool is_last)
{
    const TlV8Outcome outcome = tl_v8_chunks_read(indexer->chunks, indexer->log, indexer->load, is_last);
    indexer->lateness = MAX(indexer->lateness, outcome.lateness);
    TlReport *report = tl_load_report(indexer->load);
    const char *file = tl_mapped_file_name(indexer->log->file);
    tl_tally_report(&indexer->untimed, report, TL_SEVERITY_WARNING, file,
                    "An entry has no \"ts\", and is left out.");
    tl_tally_report(&indexer->mistimed, report, TL_SEVERITY_DAMAGE, file,
                    "An entry is left out: its \"ts\" is no number of microseconds within 292 years.");
    tl_tally_report(&indexer->trackless, report, TL_SEVERITY_DAMAGE, file,
                    "An entry is left out: there are more than 4 million threads and processes.");
    tl_tally_report(
        &indexer->endless, report, TL_SEVERITY_DAMAGE, file,
        "A span is left open: its \"dur\" is no number of microseconds, or ends beyond 292 years.");
    indexer->untimed = indexer->mistimed = indexer->endless = indexer->trackless = (TlTally){0};
    return !outcome.is_misread;
}

static inline bool find_type(const TlChromeIndexer *indexer, TlBytes name, uint16_t *number)
{
    const Type *type = g_hash_table_lookup(indexer->types, &name);
    *number = type ? type->number : TL_MAX_NAMED_TYPES;
    return type || indexer->has_further_types;
}

static uint16_t add_type(TlChromeIndexer *indexer, const TlChromeEntry *entry, GString *buffer)
{
    TlBytes name = tl_chrome_entry_name(entry, buffer);
    uint16_t number = 0;
    if (find_type(indexer, name, &number))
        return number;
    Type *type = g_malloc0(sizeof *type + name.size + 1);
    type->name = (TlBytes){memcpy(type->text, name.data, name.size), name.size};
    type->number = tl_load_add_type(indexer->load, &(TlEventType){.name = type->text});
    g_hash_table_add(indexer->types, type);
    indexer->has_further_types = type->number >= TL_MAX_NAMED_TYPES;
    if (type->number >= indexer->log->uses->len)
        g_array_set_size(indexer->log->uses, type->number + 1U);
    return type->number;
}

static void add_uses(TlChromeIndexer *indexer, uint16_t type, uint8_t added)
{
    uint8_t uses = g_array_index(indexer->log->uses, uint8_t, type) |= added;
    if (added & (TL_CHROME_USES_SAMPLES | TL_CHROME_USES_STACKS))
        tl_load_set_sampling(indexer->load, type,
                             uses & TL_CHROME_USES_SAMPLES ? TL_SAMPLES_CYCLES : TL_SAMPLES_COUNT);
}

static inline bool is_nameless_end(const TlChromeEntry *entry)
{
    return (entry->phase == 'e' || entry->phase == 'F') && !tl_chrome_entry_has_name(entry);
}

static inline const TlChromeTrack *find_track(const TlChromeLog *log, TlChromeWorker *worker,
                                              const TlChromeEntry *entry)
{
    TlChromeOwner owner = tl_chrome_owner_of(log->tracks, entry, worker->buffer);
    if (!worker->last_track || !tl_chrome_owner_equal(&worker->last_track->owner, &owner))
        worker->last_track = tl_chrome_tracks_find(log->tracks, &owner);
    return worker->last_track;
}

void tl_chrome_indexer_prepare(const TlChromeIndexer *indexer, TlChromeWorker *worker,
                               const TlChromeEntry *entry, uint64_t locator, TlChromePrepared *prepared)
{
    const TlChromeLog *log = indexer->log;
    int64_t time = 0, duration = 0;
    uint16_t type = 0;
    bool is_ready = entry->phase != 'M' &&
                    tl_chrome_parse_microseconds(tl_chrome_entry_get(entry, TL_CHROME_TS), &time) &&
                    find_type(indexer, tl_chrome_entry_name(entry, worker->buffer), &type) &&
                    !(tl_chrome_uses_of(entry) & ~g_array_index(log->uses, uint8_t, type)) &&
                    (log->has_nameless_ends || !is_nameless_end(entry)) &&
                    (log->has_repeats || !entry->has_repeats) && find_track(log, worker, entry);
    *prepared = (TlChromePrepared){time,
                                   is_ready ? worker->last_track->key : 0,
                                   locator,
                                   type,
                                   is_ready,
                                   false,
                                   tl_v8_may_be_chunk(entry)};
    if (!is_ready || entry->phase != 'X' || !tl_chrome_entry_has(entry, TL_CHROME_DUR))
        return;
    if (tl_chrome_entry_duration(entry, time, &duration))
        worker->lasts_until = MAX(worker->lasts_until, time + duration);
    else
        prepared->has_bad_duration = true;
}

static void describe_track(TlChromeIndexer *indexer, const TlChromeEntry *entry, uint64_t locator)
{
    TlJsonReader reader = tl_chrome_log_reader(indexer->log, locator);
    TlBytes text;
    if (tl_chrome_tracks_describe(indexer->log->tracks, entry, locator, tl_load_threads(indexer->load)) &&
        indexer->descriptions && tl_json_read_token(&reader, TL_CHROME_MAX_DEPTH + 1, &text))
        g_string_append(
            g_string_append_len(indexer->descriptions, (const char *)text.data, (gssize)text.size), ",\n");
}

/* Adds what keeps the entry from being ready. False if it is no event. */
static bool learn(TlChromeIndexer *indexer, const TlChromeEntry *entry, uint64_t locator, GString *buffer)
{
    TlChromeLog *log = indexer->log;
    int64_t time = 0;
    log->has_repeats |= entry->has_repeats;
    if (entry->phase == 'M') {
        describe_track(indexer, entry, locator);
    } else if (!tl_chrome_entry_has(entry, TL_CHROME_TS)) {
        /* Some programs end the list with {}, to be rid of the last comma. */
        if (entry->present)
            tl_tally_add(&indexer->untimed, locator);
    } else if (!tl_chrome_parse_microseconds(entry->tokens[TL_CHROME_TS], &time)) {
        tl_tally_add(&indexer->mistimed, locator);
    } else if (!tl_chrome_tracks_add(log->tracks, entry, tl_load_threads(indexer->load))) {
        tl_tally_add(&indexer->trackless, locator);
    } else {
        add_uses(indexer, add_type(indexer, entry, buffer), tl_chrome_uses_of(entry));
        log->has_nameless_ends |= is_nameless_end(entry);
        return true;
    }
    return false;
}

static inline void write_entry(TlChromeIndexer *indexer, const TlChromePrepared *prepared)
{
    tl_index_writer_add(indexer->writer, prepared->key, prepared->time, prepared->type, prepared->locator);
    if (G_UNLIKELY(prepared->has_bad_duration))
        tl_tally_add(&indexer->endless, prepared->locator);
    if (G_UNLIKELY(prepared->may_be_chunk))
        tl_v8_chunks_add(indexer->chunks, prepared->time, prepared->locator);
    indexer->latest = MAX(indexer->latest, prepared->time);
    indexer->lateness = MAX(indexer->lateness, tl_time_subtract(indexer->latest, prepared->time));
}

void tl_chrome_indexer_add(TlChromeIndexer *indexer, TlChromeWorker *worker, const TlChromeEntry *entry,
                           uint64_t locator)
{
    TlChromePrepared prepared;
    tl_chrome_indexer_prepare(indexer, worker, entry, locator, &prepared);
    if (!prepared.is_ready && learn(indexer, entry, locator, worker->buffer))
        tl_chrome_indexer_prepare(indexer, worker, entry, locator, &prepared);
    if (prepared.is_ready)
        write_entry(indexer, &prepared);
}

void tl_chrome_indexer_add_prepared(TlChromeIndexer *indexer, TlChromeWorker *worker,
                                    const TlChromePrepared *prepared, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (G_LIKELY(prepared[i].is_ready)) {
            write_entry(indexer, &prepared[i]);
            continue;
        }
        TlChromeEntry entry;
        tl_chrome_log_read(indexer->log, prepared[i].locator, TL_CHROME_ALL_MEMBERS, &entry);
        tl_chrome_indexer_add(indexer, worker, &entry, prepared[i].locator);
    }
}
