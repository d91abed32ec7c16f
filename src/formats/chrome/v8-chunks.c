#include "formats/chrome/v8-chunks.h"

#include "base/bisect.h"
#include "base/hash.h"
#include "formats/common/tally.h"

/* `startTime` is exact, but may be of another clock than `ts`, which is taken just after it. */
#define MOST_START_DELAY (100 * TL_NS_PER_MS)
#define MOST_AT_ONCE 32
#define MOST_RECENT 32 /* of which half are dropped at a time */

typedef struct {
    int64_t time;
    uint64_t locator;
} Event;

typedef struct {
    const TlChromeTrack *track;
    int64_t latest; /* of the events of its profiles that were read */
    uint32_t slots; /* a bit for each profile that runs */
} Thread;

typedef struct {
    uint64_t key;   /* of its pid and id */
    Thread *thread; /* NULL while nothing began it */
    uint32_t number;
    uint32_t slot; /* its bit, or 0 once it has ended */
    uint16_t type;
    int64_t time, lead;             /* of the last sample, or of the start */
    int64_t lag;                    /* from there to its chunk */
    Event last;                     /* the chunk that was read last */
    TlV8Weight recent[MOST_RECENT]; /* the latest samples, in time order */
    size_t n_recent;
    bool has_earlier; /* than those */
} Profile;

struct TlV8Chunks {
    GArray *events;
    GArray *faults;
    GHashTable *threads; /* by track */
    GHashTable *profiles;
    TlTally unbegun, unsound, crowded, disordered;
};

/* The tokens in an event's `args.data` and in its `cpuProfile`. Those that it lacks are empty. */
typedef struct {
    TlBytes start, end, nodes, samples, deltas, lines;
} Chunk;

typedef struct {
    TlV8Chunks *chunks;
    TlChromeLog *log;
    TlLoad *load;
    TlIndexWriter *writer;
    GArray *runs;
    GString *buffer;
    TlV8Outcome outcome;
} Reading;

TlV8Chunks *tl_v8_chunks_new(void)
{
    TlV8Chunks *chunks = g_new0(TlV8Chunks, 1);
    chunks->events = g_array_new(FALSE, FALSE, sizeof(Event));
    chunks->faults = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    chunks->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    chunks->profiles = g_hash_table_new_full(tl_hash_int64, g_int64_equal, g_free, NULL);
    return chunks;
}

void tl_v8_chunks_free(TlV8Chunks *chunks)
{
    g_hash_table_unref(chunks->profiles);
    g_hash_table_unref(chunks->threads);
    g_array_unref(chunks->faults);
    g_array_unref(chunks->events);
    g_free(chunks);
}

void tl_v8_chunks_add(TlV8Chunks *chunks, int64_t time, uint64_t locator)
{
    g_array_append_vals(chunks->events, &(Event){time, locator}, 1);
}

void tl_v8_chunks_add_fault(TlV8Chunks *chunks, uint64_t offset)
{
    /* One for each stretch between two events will do. */
    const GArray *events = chunks->events;
    GArray *faults = chunks->faults;
    const uint64_t after = events->len > 0 ? g_array_index(events, Event, events->len - 1).locator : 0;
    if (faults->len > 0 && g_array_index(faults, uint64_t, faults->len - 1) > after && events->len > 0)
        return;
    if (events->len > 0 || g_hash_table_size(chunks->profiles) > 0)
        g_array_append_val(faults, offset);
}

static bool has_fault_between(const GArray *faults, uint64_t begin, uint64_t end)
{
    guint low = TL_BISECT(i, 0, faults->len, g_array_index(faults, uint64_t, i) < begin);
    return low < faults->len && g_array_index(faults, uint64_t, low) < end;
}

static void find_tokens(TlBytes object, bool is_outermost, Chunk *chunk)
{
    const struct {
        const char *name;
        TlBytes *token;
    } wanted[] = {{"startTime", &chunk->start}, {"endTime", &chunk->end},       {"nodes", &chunk->nodes},
                  {"samples", &chunk->samples}, {"timeDeltas", &chunk->deltas}, {"lines", &chunk->lines}};
    TlJsonReader members = tl_json_members(object);
    for (TlBytes name, token; tl_json_next_member(&members, &name, &token);) {
        if (is_outermost && tl_chrome_name_is(name, "cpuProfile"))
            find_tokens(token, false, chunk);
        for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
            if (tl_chrome_name_is(name, wanted[i].name))
                *wanted[i].token = token;
        }
    }
}

static Thread *thread_of(Reading *reading, const TlChromeEntry *entry)
{
    const TlChromeOwner owner = tl_chrome_owner_of(reading->log->tracks, entry, reading->buffer);
    const TlChromeTrack *track = tl_chrome_tracks_find(reading->log->tracks, &owner);
    Thread *thread = g_hash_table_lookup(reading->chunks->threads, track);
    if (!thread && track) {
        thread = g_memdup2(&(Thread){track, INT64_MIN, 0}, sizeof *thread);
        g_hash_table_insert(reading->chunks->threads, (void *)track, thread);
    }
    return thread;
}

static Profile *profile_of(Reading *reading, const TlChromeEntry *entry)
{
    const uint64_t key =
        tl_hash_mix(tl_chrome_hash_text(tl_chrome_entry_get(entry, TL_CHROME_PID), reading->buffer) * 3,
                    tl_chrome_hash_text(tl_chrome_entry_get(entry, TL_CHROME_ID), reading->buffer));
    Profile *profile = g_hash_table_lookup(reading->chunks->profiles, &key);
    if (!profile) {
        profile = g_memdup2(&(Profile){.key = key, .last.time = INT64_MIN}, sizeof *profile);
        g_hash_table_add(reading->chunks->profiles, profile);
    }
    return profile;
}

static void end_profile(Profile *profile)
{
    if (profile->thread)
        profile->thread->slots &= ~profile->slot;
    profile->slot = 0;
}

/* Profiles that watch one thread at once must not be added up, so each gets a type of its own. */
static void begin_profile(Reading *reading, Profile *profile, Thread *thread, int64_t start)
{
    end_profile(profile);
    *profile = (Profile){.key = profile->key, .time = start, .last = profile->last};
    if (!thread)
        return;
    const int slot = MIN(__builtin_ctzll(~(uint64_t)thread->slots), MOST_AT_ONCE);
    if (slot == MOST_AT_ONCE)
        return;
    g_autofree char *name = slot > 0 ? g_strdup_printf("js-sample-%d", slot + 1) : g_strdup("js-sample");
    profile->type = tl_load_add_type(
        reading->load, &(TlEventType){.name = name, .kind = TL_KIND_META, .sampling = TL_SAMPLES_WALL_TIME});
    profile->thread = thread;
    profile->number = tl_v8_profiles_add(reading->log->profiles, thread->track->number);
    profile->slot = 1U << slot;
    thread->slots |= profile->slot;
}

/* Counts the samples, and sums up their deltas. False if the lists do not go together. */
static bool measure(const Chunk *chunk, size_t *count, int64_t *length)
{
    TlJsonReader ids = tl_json_members(chunk->samples), deltas = tl_json_members(chunk->deltas);
    bool is_sound = true;
    TlBytes id;
    for (TlBytes token; tl_json_next_item(&deltas, &token); (*count)++) {
        int64_t delta = 0;
        is_sound &= tl_chrome_parse_microseconds(token, &delta) && tl_json_next_item(&ids, &id) &&
                    g_ascii_isdigit(*id.data);
        *length = tl_time_add(*length, delta);
    }
    return is_sound && deltas.at == deltas.end && !tl_json_peek(&ids);
}

static size_t count_items(TlBytes list)
{
    size_t count = 0;
    TlJsonReader items = tl_json_members(list);
    for (TlBytes item; tl_json_next_item(&items, &item);)
        count++;
    return count;
}

/* A sample that lies `lead` before the latest takes its share of the time from the one that follows it.
 * False beyond the limits. */
static bool place_sample(TlV8Profiles *profiles, Profile *profile, TlV8Weight sample)
{
    TlV8Weight *recent = profile->recent;
    if (profile->n_recent == MOST_RECENT) {
        profile->n_recent /= 2;
        profile->has_earlier = true;
        memcpy(recent, recent + profile->n_recent, profile->n_recent * sizeof *recent);
    }
    size_t at = profile->n_recent;
    if (profile->lead > 0) {
        int64_t gap = profile->lead;
        for (at--; at > 0 && gap > recent[at].weight; at--)
            gap -= recent[at].weight;
        const TlV8Weight next = {recent[at].locator, gap};
        sample.weight = MAX(recent[at].weight - gap, 0);
        if ((profile->has_earlier && gap > recent[at].weight) ||
            !tl_v8_profiles_reweigh(profiles, sample, next))
            return false;
        recent[at] = next;
        memmove(recent + at + 1, recent + at, (profile->n_recent - at) * sizeof *recent);
    }
    recent[at] = sample;
    profile->n_recent++;
    return true;
}

static void add_samples(Reading *reading, Profile *profile, Event event, const Chunk *chunk, bool has_lines)
{
    const uint8_t *text = reading->log->bytes.data, *start = text + event.locator;
    TlJsonReader ids = tl_json_members(chunk->samples), deltas = tl_json_members(chunk->deltas),
                 lines = tl_json_members(chunk->lines);
    TlBytes id, token, line = {start, 0};
    for (size_t i = 0; tl_json_next_item(&ids, &id) && tl_json_next_item(&deltas, &token); i++) {
        int64_t delta = 0;
        tl_chrome_parse_microseconds(token, &delta);
        if (has_lines)
            tl_json_next_item(&lines, &line);
        /* Before the first sample the profiler was starting, and nothing tells what else the thread did. */
        if (profile->n_recent == 0)
            profile->lead = delta;
        if (i % TL_V8_RUN_SAMPLES == 0) {
            const TlV8Run run = {event.locator,
                                 (uint32_t)(id.data - start),
                                 (uint32_t)(token.data - start),
                                 (uint32_t)(line.data - start),
                                 profile->number,
                                 profile->lead};
            g_array_append_val(reading->runs, run);
        }
        const TlV8Weight sample = {(uint64_t)(id.data - text), tl_v8_weigh(delta, &profile->lead)};
        if (!place_sample(reading->log->profiles, profile, sample))
            tl_tally_add(&reading->chunks->disordered, sample.locator);
        profile->time = tl_time_add(profile->time, delta);
        reading->outcome.lateness =
            MAX(reading->outcome.lateness, tl_time_subtract(event.time, profile->time));
        if (!tl_v8_profiles_is_idle(reading->log->profiles, profile->number, id))
            tl_index_writer_add(reading->writer, profile->thread->track->key, profile->time, profile->type,
                                sample.locator);
    }
}

/* Each time builds on all before it. V8 writes a chunk when it has taken its last sample, so after a chunk
 * that was lost, the next one's `ts` tells where to go on. */
static void bridge_damage(const Reading *reading, Profile *profile, Event event, int64_t length)
{
    const int64_t start = tl_time_subtract(tl_time_subtract(event.time, profile->lag), length);
    if (tl_time_subtract(start, profile->time) > length / 8 &&
        has_fault_between(reading->chunks->faults, profile->last.locator, event.locator))
        profile->time = start;
}

static void read_chunk(Reading *reading, Profile *profile, Event event, const Chunk *chunk, TlBytes args)
{
    TlV8Chunks *chunks = reading->chunks;
    if (!profile->thread) {
        tl_tally_add(&chunks->unbegun, event.locator);
        return;
    }
    if (chunk->nodes.size > 0 &&
        !tl_v8_profiles_add_nodes(reading->log->profiles, profile->number, chunk->nodes))
        tl_tally_add(&chunks->crowded, event.locator);
    size_t count = 0;
    int64_t length = 0;
    const uint64_t reach = (uint64_t)(args.data + args.size - reading->log->bytes.data) - event.locator;
    const bool is_sound = measure(chunk, &count, &length) && reach <= UINT32_MAX;
    bridge_damage(reading, profile, event, length);
    if (is_sound) {
        add_samples(reading, profile, event, chunk, count_items(chunk->lines) == count);
    } else {
        tl_tally_add(&chunks->unsound, event.locator);
        profile->time = tl_time_subtract(event.time, profile->lag);
    }
    if (count > 0)
        profile->lag = tl_time_subtract(event.time, profile->time);
    if (chunk->end.size > 0)
        end_profile(profile);
}

static void read_event(Reading *reading, Event event)
{
    TlChromeEntry entry;
    tl_chrome_log_read(reading->log, event.locator, TL_CHROME_ALL_MEMBERS, &entry);
    const TlBytes name = tl_chrome_entry_name(&entry, reading->buffer);
    const bool is_whole = entry.phase == 'I', begins = is_whole || tl_json_text_is(name, "Profile");
    if (!begins && !tl_json_text_is(name, "ProfileChunk"))
        return;
    const TlBytes args = tl_chrome_entry_get(&entry, TL_CHROME_ARGS), none = {args.data, 0};
    Chunk chunk = {none, none, none, none, none, none};
    find_tokens(tl_chrome_find_member(args, "data"), true, &chunk);

    Profile whole = {.last = event};
    Profile *profile = is_whole ? &whole : profile_of(reading, &entry);
    int64_t start = 0;
    if (!tl_chrome_parse_microseconds(chunk.start, &start) ||
        (!is_whole && (uint64_t)tl_time_subtract(event.time, start) > MOST_START_DELAY))
        start = event.time;
    if (begins)
        begin_profile(reading, profile, thread_of(reading, &entry), start);
    reading->outcome.is_misread |= event.time < profile->last.time;
    if (profile->thread && (begins || chunk.end.size > 0)) {
        reading->outcome.is_misread |= event.time < profile->thread->latest;
        profile->thread->latest = MAX(profile->thread->latest, event.time);
    }
    if (is_whole || !begins)
        read_chunk(reading, profile, event, &chunk, args);
    if (is_whole)
        end_profile(profile);
    profile->last = event;
}

static int compare_events(const void *left_data, const void *right_data)
{
    const Event *left = left_data, *right = right_data;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left->locator > right->locator) - (left->locator < right->locator);
}

static void report(TlTally *tally, const Reading *reading, TlSeverity severity, const char *sentence)
{
    tl_tally_report(tally, tl_load_report(reading->load), severity, tl_mapped_file_name(reading->log->file),
                    sentence);
    *tally = (TlTally){0};
}

TlV8Outcome tl_v8_chunks_read(TlV8Chunks *chunks, TlChromeLog *log, TlLoad *load, bool is_last)
{
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(TlV8Run));
    g_autoptr(GString) buffer = g_string_new(NULL);
    Reading reading = {chunks, log, load, .runs = runs, .buffer = buffer};
    GArray *events = chunks->events;
    if (events->len > 0)
        reading.writer = tl_index_builder_begin_job(tl_load_builder(load), 0);
    g_array_sort(events, compare_events);
    for (guint i = 0; i < events->len && !tl_progress_is_cancelled(tl_load_progress(load)); i++)
        read_event(&reading, g_array_index(events, Event, i));
    g_array_set_size(events, 0);
    tl_v8_profiles_add_runs(log->profiles, (const TlV8Run *)runs->data, runs->len);

    report(&chunks->unsound, &reading, TL_SEVERITY_DAMAGE,
           "The samples of a profile's chunk are left out: they do not go with its \"timeDeltas\".");
    report(&chunks->crowded, &reading, TL_SEVERITY_WARNING,
           "Some stacks of this chunk are unknown: the profiles have more than 2 million nodes.");
    report(&chunks->disordered, &reading, TL_SEVERITY_WARNING,
           "A sample is not weighed, and its time goes to the next: it comes after more than 15 later ones, "
           "or over a million are out of order.");
    if (is_last)
        report(
            &chunks->unbegun, &reading, TL_SEVERITY_WARNING,
            "A \"ProfileChunk\" gives no samples: the \"Profile\" event that tells their thread and time is "
            "missing, or that thread has over 32 profiles at once.");
    return reading.outcome;
}
