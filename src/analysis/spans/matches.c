#include "analysis/spans/matches.h"

#include "base/hash.h"
#include "base/pages.h"

#include <string.h>

/* The journal keeps what is not settled, within these bounds. */
#define SHORTEST_JOURNAL (1U << 15)
#define LONGEST_JOURNAL (1U << 20)

#define MATCHES_PER_MARK 64
#define MOST_TIED_BEGINS 256

/* A begin with qualifiers lies in a stack for each way in which an end may ask for it. The stacks are
 * numbered by these bits. An end leaves its begin in them, for later ends to take off. */
enum {
    BY_PROCESS = 1,
    BY_NAME = 2
};

typedef struct {
    uint64_t locator;
    uint32_t below[(BY_PROCESS | BY_NAME) + 1];
} Qualified;

typedef struct {
    uint32_t first, last;
    uint32_t length;
    GArray *marks; /* with a journal: the position of each MATCHES_PER_MARK-th match, for seeking */
} Chain;

/* What something was before the event of that time changed it. */
typedef struct {
    int64_t time;
    enum {
        LATEST,
        MATCH,
        CHAIN,
    } kind;
    uint32_t count; /* of the matches */
    uint64_t key;   /* or a position, or the number of a chain */
    union {
        uint32_t latest;
        TlMatch match;
        Chain chain;
    } old;
} Change;

static Chain *chain_at(const TlMatches *matches, uint64_t number)
{
    return &g_array_index(matches->chains, Chain, number);
}

static void trim_journal(TlMatches *matches)
{
    GArray *journal = matches->journal;
    guint count = journal->len - MIN(journal->len, LONGEST_JOURNAL);
    while (journal->len - count > SHORTEST_JOURNAL &&
           g_array_index(journal, Change, count).time < matches->settled)
        count++;
    if (count > 0)
        matches->forgotten_until = g_array_index(journal, Change, count - 1).time;
    g_array_remove_range(journal, 0, count);
    matches->journal_limit = 2 * journal->len;
}

static inline void note(TlMatches *matches, Change change)
{
    if (G_LIKELY(!matches->journal))
        return;
    change.time = matches->ties.time;
    change.count = matches->count;
    if (g_array_append_val(matches->journal, change)->len > matches->journal_limit)
        trim_journal(matches);
}

static inline TlMatch *edit_match(TlMatches *matches, uint32_t position)
{
    note(matches, (Change){.kind = MATCH, .key = position, .old.match = matches->items[position]});
    return &matches->items[position];
}

/* Where the latest open span with that key is noted. Valid until the next call. */
static inline uint32_t *edit_latest(TlMatches *matches, uint64_t key, int64_t time)
{
    uint32_t *latest = tl_id_map_at(&matches->latest, key);
    note(matches, (Change){.kind = LATEST, .key = key, .old.latest = *latest});
    if (*latest != 0 && tl_matches_trusted_until(matches, matches->items[*latest].begin) < time)
        *latest = 0;
    return latest;
}

/* For a match that comes, goes or is closed. */
static inline void note_shown(TlMatches *matches, const TlMatch *match)
{
    if (match->closed || !match->is_message)
        matches->changed_from = MIN(matches->changed_from, match->begin);
}

/* The receiver's span follows the message in its chain, which so stays in time order. */
static void receive(TlMatches *matches, const TlMatchKey *key, int64_t time)
{
    uint32_t sent = *edit_latest(matches, key->begin_key, time);
    uint32_t position = 0;
    if (sent != 0) {
        TlMatch *message = edit_match(matches, sent);
        position = ++matches->count;
        matches->items[position] = *message;
        matches->items[position].below = 0;
        message->next_on_track = position;
        note_shown(matches, message);
    }
    *edit_latest(matches, key->end_key, time) = position;
}

static void append_to_chain(TlMatches *matches, uint32_t number, uint32_t position)
{
    Chain *chain = chain_at(matches, number);
    if (matches->journal && !chain->marks)
        chain->marks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    note(matches, (Change){.kind = CHAIN, .key = number, .old.chain = *chain});
    uint32_t last = chain->last;
    while (last && matches->items[last].next_on_track) /* past the receivers of the last message */
        last = matches->items[last].next_on_track;
    *(last ? &edit_match(matches, last)->next_on_track : &chain->first) = chain->last = position;
    if (++chain->length % MATCHES_PER_MARK == 0 && chain->marks)
        g_array_append_val(chain->marks, position);
}

static inline void close_match(TlMatches *matches, uint32_t position, int64_t time, uint8_t tie)
{
    TlMatch *match = edit_match(matches, position);
    match->end = time;
    match->end_tie = tie;
    match->closed = true;
    note_shown(matches, match);
}

static inline uint32_t open_match(TlMatches *matches, const TlEventRef *event, const TlMatchKey *key,
                                  uint8_t tie, uint32_t below)
{
    matches->items[++matches->count] = (TlMatch){.begin = event->entry.time,
                                                 .below = below,
                                                 .label = key->label,
                                                 .begin_tie = tie,
                                                 .is_message = key->sends};
    append_to_chain(matches, matches->chain_of[event->track], matches->count);
    return matches->count;
}

static Qualified *qualified_at(const TlMatches *matches, uint32_t position)
{
    return &g_array_index(matches->qualified, Qualified, position);
}

static uint32_t *edit_stack(TlMatches *matches, const TlMatchKey *key, unsigned stack, int64_t time)
{
    TlIdQualifiers asked = {stack & BY_PROCESS ? key->qualifiers.process : 0,
                            stack & BY_NAME ? key->qualifiers.name : 0};
    return edit_latest(
        matches,
        tl_hash_mix(tl_hash_mix(TL_HASH_SEED, key->begin_key), (uint64_t)asked.name << 32 | asked.process),
        time);
}

/* The latest open begin, or 0. But times do not tell the order of those that tie with it, or with the end: of
 * these it is the nearest before the end in the file. */
static uint32_t find_begin(TlMatches *matches, const TlMatchKey *key, unsigned stack, TlEntry end)
{
    uint32_t *top = edit_stack(matches, key, stack, end.time);
    while (*top != 0 && matches->items[*top].closed)
        *top = qualified_at(matches, *top)->below[stack];
    uint32_t latest = 0, nearest = 0;
    int64_t earliest = INT64_MIN;
    for (uint32_t at = *top, n_seen = 0; at != 0 && n_seen < MOST_TIED_BEGINS;
         at = qualified_at(matches, at)->below[stack], n_seen++) {
        const TlMatch *match = &matches->items[at];
        if (match->begin < earliest || tl_matches_trusted_until(matches, match->begin) < end.time)
            break;
        if (match->closed)
            continue;
        latest = latest ? latest : at;
        earliest = match->begin < end.time ? match->begin : earliest;
        uint64_t locator = qualified_at(matches, at)->locator;
        if (locator < end.locator && (nearest == 0 || locator > qualified_at(matches, nearest)->locator))
            nearest = at;
    }
    return nearest ? nearest : latest;
}

static void add_qualified(TlMatches *matches, const TlEventRef *event, const TlMatchKey *key, uint8_t tie)
{
    const unsigned by_name = key->qualifiers.name ? BY_NAME : 0;
    if (key->ends) {
        uint32_t position = find_begin(matches, key, by_name | BY_PROCESS, event->entry);
        position = position ? position : find_begin(matches, key, by_name, event->entry);
        if (position != 0)
            close_match(matches, position, event->entry.time, tie);
    } else if (key->begins) {
        Qualified begin = {.locator = event->entry.locator};
        for (unsigned stack = 0; stack <= (by_name | BY_PROCESS); stack++) {
            uint32_t *top = edit_stack(matches, key, stack, event->entry.time);
            begin.below[stack] = *top;
            *top = matches->count + 1;
        }
        uint32_t position = open_match(matches, event, key, tie, 0);
        g_array_append_val(g_array_set_size(matches->qualified, position), begin);
    }
}

void tl_matches_add(TlMatches *matches, const TlEventRef *event, const TlMatchKey *key)
{
    int64_t time = event->entry.time;
    uint8_t tie = tl_ties_next(&matches->ties, time);
    if (key->qualifiers.process) {
        add_qualified(matches, event, key, tie);
        return;
    }
    if (key->receives)
        receive(matches, key, time);
    uint32_t *latest = key->ends ? edit_latest(matches, key->end_key, time) : NULL;
    if (latest && *latest != 0) {
        close_match(matches, *latest, time, tie);
        *latest = matches->items[*latest].below;
    }
    if (key->begins) {
        latest = edit_latest(matches, key->begin_key, time);
        *latest = open_match(matches, event, key, tie, *latest);
    }
}

static void undo(TlMatches *matches, const Change *change)
{
    while (matches->count > change->count)
        note_shown(matches, &matches->items[matches->count--]);
    if (change->kind == LATEST) {
        *tl_id_map_at(&matches->latest, change->key) = change->old.latest;
    } else if (change->kind == MATCH) {
        if (matches->items[change->key].closed != change->old.match.closed)
            note_shown(matches, &matches->items[change->key]);
        matches->items[change->key] = change->old.match;
    } else {
        *chain_at(matches, change->key) = change->old.chain;
        g_array_set_size(change->old.chain.marks, change->old.chain.length / MATCHES_PER_MARK);
    }
}

/* False if the journal does not reach that far. */
static bool go_back(TlMatches *matches, int64_t time)
{
    GArray *journal = matches->journal;
    if (time <= matches->forgotten_until)
        return false;
    matches->changed_from = time;
    while (journal->len > 0 && g_array_index(journal, Change, journal->len - 1).time >= time) {
        undo(matches, &g_array_index(journal, Change, journal->len - 1));
        g_array_set_size(journal, journal->len - 1);
    }
    return true;
}

static void clear_chain(void *chain)
{
    g_clear_pointer(&((Chain *)chain)->marks, g_array_unref);
}

static TlMatches *new_matches(bool grows)
{
    TlMatches *matches = g_new(TlMatches, 1);
    *matches = (TlMatches){.chains = g_array_new(FALSE, TRUE, sizeof(Chain)),
                           .qualified = g_array_new(FALSE, FALSE, sizeof(Qualified)),
                           .journal = grows ? g_array_new(FALSE, FALSE, sizeof(Change)) : NULL,
                           .journal_limit = SHORTEST_JOURNAL,
                           .forgotten_until = INT64_MIN,
                           .changed_from = INT64_MIN};
    g_array_set_clear_func(matches->chains, clear_chain);
    return matches;
}

static TlMatches *take_over(const TlSpans *spans, unsigned part, int64_t *from)
{
    const TlSpansPast *past = spans->past;
    TlMatches *matches = tl_spans_part_resumes(spans, part)
                             ? atomic_exchange(&past->earlier->memory[part].matches, NULL)
                             : NULL;
    *from = matches ? past->losses_from : INT64_MIN;
    for (size_t track = 0; matches && track < spans->grouping->n_tracks; track++)
        *from = MIN(*from, past->changes[track].changed_from);
    if (matches && !go_back(matches, *from)) {
        g_clear_pointer(&matches, tl_matches_free);
        *from = INT64_MIN;
    }
    return matches;
}

static void assign_chains(TlMatches *matches, const TlSpans *spans)
{
    g_autofree uint32_t *earlier = matches->chain_of;
    uint32_t n_chains = matches->chains->len;
    matches->chain_of = g_new(uint32_t, spans->grouping->n_tracks + 1);
    for (size_t track = 0; track < spans->grouping->n_tracks; track++) {
        size_t before = earlier ? spans->past->changes[track].earlier : TL_NEW_TRACK;
        matches->chain_of[track] = earlier && before != TL_NEW_TRACK ? earlier[before] : n_chains++;
    }
    g_array_set_size(matches->chains, n_chains);
}

static bool make_room(TlMatches *matches, uint64_t n_begins, TlStorage storage)
{
    if (n_begins < matches->room)
        return true;
    uint64_t room = MAX(n_begins + 1, matches->room * 2);
    TlMatch *items = n_begins < UINT32_MAX ? tl_pages_alloc(room * sizeof(TlMatch), storage) : NULL;
    if (!items)
        return false;
    if (matches->items)
        memcpy(items, matches->items, ((size_t)matches->count + 1) * sizeof(TlMatch));
    tl_pages_free(matches->items, matches->room * sizeof(TlMatch));
    matches->items = items;
    matches->room = room;
    return true;
}

TlMatches *tl_matches_start(TlSpans *spans, unsigned part, uint64_t n_begins, int64_t *from)
{
    TlMatches *matches = take_over(spans, part, from);
    if (!matches)
        matches = new_matches(spans->trace->is_growing);
    matches->ties = (TlTies){0};
    matches->losses = spans->losses;
    matches->settled = spans->trace->settled;
    assign_chains(matches, spans);
    if (!make_room(matches, n_begins, tl_index_storage(spans->grouping->index)))
        g_clear_pointer(&matches, tl_matches_free);
    return matches;
}

void tl_matches_free(TlMatches *matches)
{
    tl_pages_free(matches->items, matches->room * sizeof(TlMatch));
    g_array_unref(matches->chains);
    g_array_unref(matches->qualified);
    g_free(matches->chain_of);
    tl_id_map_clear(&matches->latest);
    g_clear_pointer(&matches->journal, g_array_unref);
    g_free(matches);
}

uint32_t tl_matches_seek(const TlMatches *matches, size_t track, int64_t time)
{
    const Chain *chain = chain_at(matches, matches->chain_of[track]);
    uint32_t position = chain->first;
    for (guint mark = chain->marks && time > INT64_MIN ? chain->marks->len : 0; mark-- > 0;) {
        if (matches->items[g_array_index(chain->marks, uint32_t, mark)].begin < time) {
            position = g_array_index(chain->marks, uint32_t, mark);
            break;
        }
    }
    while (position != 0 && matches->items[position].begin < time)
        position = matches->items[position].next_on_track;
    return position;
}
