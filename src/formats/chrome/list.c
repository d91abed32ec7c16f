#include "formats/chrome/list.h"

#include "base/parallel.h"

#define PIECE_BYTES (UINT64_C(256) << 10)
#define PIECES_PER_WORKER 32
#define MAX_PIECES 512

typedef struct {
    uint64_t first, stop; /* the entries from here to there are prepared */
    TlChromePrepared *entries;
    size_t count, capacity;
    int64_t lasts_until;
} Piece;

typedef struct {
    TlChromeList *list;
    TlChromeIndexer *indexer;
    TlBytes text;
    bool is_last;
    TlChromeWorker own;
    uint64_t start; /* of the first piece */
    Piece *pieces;
} Walk;

static uint64_t offset_of(const Walk *walk, const TlJsonReader *reader)
{
    return (uint64_t)(reader->at - walk->text.data);
}

static TlJsonReader reader_at(const Walk *walk, uint64_t offset, uint64_t size)
{
    return (TlJsonReader){.at = walk->text.data + offset,
                          .end = walk->text.data + offset + MIN(size, walk->text.size - offset)};
}

/* Gives the byte after the commas and blanks between two entries. */
static inline uint8_t skip_separator(TlJsonReader *reader)
{
    while (tl_json_take(reader, ',')) {
    }
    return tl_json_peek(reader);
}

static inline bool is_cut(const TlJsonReader *reader)
{
    return reader->at == reader->end;
}

/* Where to look on after a fault in what begins at `start`. A string that lacks its closing quote runs on to
 * the first quote of the next entry, so the fault shows just within that. */
static const uint8_t *place_after_fault(const uint8_t *start, const uint8_t *fault)
{
    const uint8_t *at = fault;
    for (const char *mark = "\"{"; *mark; mark++) {
        while (at > start && tl_json_is_blank(at[-1]))
            at--;
        if (at <= start + 1 || *--at != (uint8_t)*mark)
            return fault;
    }
    return at;
}

/* Moves to the next place before `limit` that reads as an event. If there is none, it stops where one may yet
 * be once the text goes on. */
static bool find_entry(TlJsonReader *reader, const uint8_t *limit, bool is_last)
{
    while (reader->at < limit) {
        const uint8_t *brace = memchr(reader->at, '{', (size_t)(limit - reader->at));
        reader->at = brace ? brace : limit;
        if (!brace)
            break;
        TlJsonReader trial = *reader;
        TlChromeEntry entry;
        bool is_whole = tl_chrome_entry_read(&trial, TL_CHROME_ALL_MEMBERS, &entry);
        if (is_whole && (entry.phase != 0 || tl_chrome_entry_has(&entry, TL_CHROME_SF)))
            return true;
        if (!is_whole && !is_last && (is_cut(&trial) || trial.is_unsure))
            break;
        reader->at = MAX(place_after_fault(brace, trial.at), brace + 1);
    }
    return false;
}

/* It stops at anything but a sound entry, and leaves that to the one who knows that it is no wrong guess. */
static void prepare_piece(size_t number, unsigned worker_number G_GNUC_UNUSED, void *data)
{
    const Walk *walk = data;
    uint64_t start = walk->start + number * PIECE_BYTES;
    tl_mapped_file_will_read(walk->indexer->log->file, start, MIN(PIECE_BYTES, walk->text.size - start));
    TlJsonReader reader = reader_at(walk, start, 2 * PIECE_BYTES);
    const uint8_t *limit = reader_at(walk, start, PIECE_BYTES).end;
    g_autoptr(GString) buffer = g_string_new(NULL);
    TlChromeWorker worker = {buffer, NULL, INT64_MIN};
    Piece piece = walk->pieces[number];
    bool goes_on = find_entry(&reader, limit, true);
    piece.first = piece.stop = offset_of(walk, &reader);
    piece.count = 0;
    for (TlChromeEntry entry; goes_on && tl_chrome_entry_read(&reader, TL_CHROME_ALL_MEMBERS, &entry);) {
        if (piece.count == piece.capacity) {
            piece.capacity = MAX(2 * piece.capacity, 256);
            piece.entries = g_renew(TlChromePrepared, piece.entries, piece.capacity);
        }
        tl_chrome_indexer_prepare(walk->indexer, &worker, &entry, piece.stop, &piece.entries[piece.count++]);
        goes_on = skip_separator(&reader) == '{' && reader.at < limit;
        piece.stop = offset_of(walk, &reader);
    }
    piece.lasts_until = worker.lasts_until;
    walk->pieces[number] = piece;
}

void tl_chrome_report_fault(const TlChromeIndexer *indexer, const TlJsonReader *reader, const char *outcome)
{
    g_autofree char *fault =
        reader->expected
            ? g_strdup_printf("This is not valid JSON: expected %s.", reader->expected)
            : g_strdup_printf("Values are nested deeper than the limit of %d.", TL_CHROME_MAX_DEPTH);
    tl_report_diagnostic(tl_load_report(indexer->load), TL_SEVERITY_DAMAGE,
                         tl_mapped_file_name(indexer->log->file), reader->at - indexer->log->bytes.data,
                         "%s %s", fault, outcome);
}

/* Reads one entry, or takes over the piece if that begins here. False at the list's end. */
static bool step(Walk *walk, const Piece *piece, TlChromeListEnd *end)
{
    TlChromeList *list = walk->list;
    TlJsonReader reader = reader_at(walk, list->at, UINT64_MAX);
    list->is_lost = list->is_lost && !find_entry(&reader, reader.end, walk->is_last);
    bool is_closed = skip_separator(&reader) == ']';
    list->at = offset_of(walk, &reader);
    *end = is_closed ? TL_CHROME_LIST_CLOSED : TL_CHROME_LIST_OPEN;
    if (list->is_lost || is_closed || is_cut(&reader))
        return false;
    TlChromeEntry entry;
    if (piece->first == list->at && piece->count > 0) {
        tl_chrome_indexer_add_prepared(walk->indexer, &walk->own, piece->entries, piece->count);
        walk->own.lasts_until = MAX(walk->own.lasts_until, piece->lasts_until);
        list->at = piece->stop;
    } else if (tl_chrome_entry_read(&reader, TL_CHROME_ALL_MEMBERS, &entry)) {
        tl_chrome_indexer_add(walk->indexer, &walk->own, &entry, list->at);
        list->at = offset_of(walk, &reader);
    } else if (is_cut(&reader) || (reader.is_unsure && !walk->is_last)) {
        *end = TL_CHROME_LIST_CUT;
        return false;
    } else {
        tl_chrome_report_fault(walk->indexer, &reader, "Reading goes on at the next event.");
        tl_v8_chunks_add_fault(walk->indexer->chunks, list->at);
        reader.at = place_after_fault(walk->text.data + list->at, reader.at);
        *list = (TlChromeList){offset_of(walk, &reader), true};
    }
    return true;
}

static bool walk_pieces(Walk *walk, size_t n_pieces, TlChromeListEnd *end)
{
    walk->start = walk->list->at;
    n_pieces = CLAMP((walk->text.size - walk->start) / PIECE_BYTES, 1, n_pieces);
    tl_parallel_for(n_pieces, prepare_piece, walk);
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < n_pieces; i++) {
        while (goes_on && walk->list->at < walk->start + (i + 1) * PIECE_BYTES)
            goes_on = step(walk, &walk->pieces[i], end);
    }
    tl_progress_advance(tl_load_progress(walk->indexer->load), walk->list->at - walk->start);
    return goes_on;
}

TlChromeListEnd tl_chrome_list_walk(TlChromeList *list, TlChromeIndexer *indexer, uint64_t end, bool is_last)
{
    const size_t most = MIN(PIECES_PER_WORKER * tl_parallel_workers(), MAX_PIECES);
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_autofree Piece *pieces = g_new0(Piece, most);
    Walk walk = {list,
                 indexer,
                 tl_bytes_clip(indexer->log->bytes, 0, end),
                 is_last,
                 {buffer, NULL, INT64_MIN},
                 .pieces = pieces};
    indexer->writer = tl_index_builder_begin_job(tl_load_builder(indexer->load), 0);
    TlChromeListEnd outcome = TL_CHROME_LIST_OPEN;
    /* Few at first, while most names and threads are still new. */
    for (size_t count = 1; walk_pieces(&walk, count, &outcome); count = MIN(2 * count, most)) {
        if (tl_progress_is_cancelled(tl_load_progress(indexer->load)))
            break;
    }
    tl_load_extend_to(indexer->load, walk.own.lasts_until);
    for (size_t i = 0; i < most; i++)
        g_free(pieces[i].entries);
    return outcome;
}
