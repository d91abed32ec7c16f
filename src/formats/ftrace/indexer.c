#include "formats/ftrace/indexer.h"

#include "base/parallel.h"
#include "base/read-ahead.h"
#include "formats/ftrace/address-maps.h"
#include "formats/ftrace/kinds.h"
#include "formats/ftrace/renames.h"
#include "formats/ftrace/stack.h"
#include "formats/ftrace/threads.h"

#define JOB_SIZE (UINT64_C(8) << 20)
#define PREFETCH_DISTANCE 1024
#define CACHE_LINE_SIZE 64

/* What was found of a kind. */
enum {
    OCCURS = 1,
    HAS_STACKS = 2,
};

typedef struct {
    const TlFtraceStream *stream;
    uint64_t begin, end;
} Job;

typedef struct {
    TlFtraceThreadFinder finder;
    TlIndexWriter *writer;
    uint8_t *findings;                              /* by kind */
    uint16_t latest[TL_CONTEXT_HARD_INTERRUPT + 1]; /* the kind of the last event in each context */
} Worker;

typedef struct {
    TlFtraceRecording *recording;
    TlLoad *load;
    int64_t begin, end; /* of all streams */
    GArray *jobs;       /* of one instance */
    uint16_t *types;    /* by kind, in that instance */
    Worker *workers[TL_MAX_WORKERS];
    unsigned n_workers;
    TlReadAhead read_ahead;
} Indexing;

static int64_t time_of(const TlFtraceStream *stream, uint64_t reading)
{
    return tl_ftrace_clock_time(&stream->instance->clock, stream->cpu, reading);
}

static bool tells_time(const TlFtracePage *page)
{
    return page->at < page->end || page->follows_loss;
}

/* Of the last event in the pages before that offset. */
static int64_t time_before(const TlFtraceRecording *recording, const TlFtraceStream *stream, uint64_t offset,
                           int64_t otherwise)
{
    uint32_t page_size = stream->instance->page_size;
    for (uint64_t number = (offset + page_size - 1) / page_size; number > 0; number--) {
        TlFtracePage page = tl_ftrace_stream_page(recording, stream, (number - 1) * page_size);
        if (!tells_time(&page))
            continue;
        for (TlFtraceRecord record; tl_ftrace_page_next(&page, recording->big_endian, &record);) {
        }
        return time_of(stream, page.time);
    }
    return otherwise;
}

/* Of the first event in the pages from that offset on. */
static int64_t time_from(const TlFtraceRecording *recording, const TlFtraceStream *stream, uint64_t offset,
                         int64_t otherwise)
{
    for (; offset < stream->bytes.size; offset += stream->instance->page_size) {
        TlFtracePage page = tl_ftrace_stream_page(recording, stream, offset);
        if (!tells_time(&page))
            continue;
        TlFtraceRecord record;
        tl_ftrace_page_next(&page, recording->big_endian, &record);
        return time_of(stream, page.time);
    }
    return otherwise;
}

/* Before a stream's first page, the buffer has wrapped: the CPU lacks what the others still have. */
static void add_loss(const Indexing *indexing, const TlFtraceStream *stream, uint64_t offset, uint64_t count)
{
    int64_t end = time_from(indexing->recording, stream, offset, indexing->end);
    int64_t begin = time_before(indexing->recording, stream, offset, indexing->begin);
    tl_load_add_loss(
        indexing->load,
        &(TlLoss){.time = end, .begin = MIN(begin, end), .end = end, .cpu = stream->cpu, .events = count});
}

/* Between the pages before that offset and those from it on. */
static void add_blind_spot(const Indexing *indexing, const TlFtraceStream *stream, uint64_t offset)
{
    TlBlindSpot spot = {time_before(indexing->recording, stream, offset, indexing->begin),
                        time_from(indexing->recording, stream, offset, indexing->end), stream->cpu};
    if (stream->cpu == TL_UNKNOWN) /* the stream may have been those of several CPUs */
        spot = (TlBlindSpot){indexing->begin, indexing->end, TL_UNKNOWN};
    if (spot.begin < spot.end)
        tl_load_add_blind_spot(indexing->load, &spot);
}

static void report_damaged_pages(const Indexing *indexing, const TlFtraceStream *stream, uint64_t offset,
                                 uint64_t count)
{
    g_autofree char *message = g_strdup_printf(
        "Expected %s, but found other bytes. Pages that are not read to their end, here and in the next few "
        "megabytes: %" G_GUINT64_FORMAT ".",
        stream->is_compressed ? "compressed pages of events" : "a page of events", count);
    tl_ftrace_report_damage(indexing->recording, tl_load_report(indexing->load),
                            stream->offset + (stream->is_compressed ? 0 : offset), message);
}

__attribute__((always_inline)) static inline void index_page(const Indexing *indexing, Worker *worker,
                                                             const TlFtraceStream *stream, TlFtracePage *page,
                                                             bool big_endian)
{
    const TlFtraceRecording *recording = indexing->recording;
    const TlFtraceKind *kinds = tl_ftrace_kind(recording, 0);
    const TlFtraceClock *clock = &stream->instance->clock;
    const bool is_scaled = tl_ftrace_clock_is_scaled(clock);
    const uint64_t offset = (uint64_t)clock->offset;
    const uint64_t first_locator = stream->locator;
    const uint8_t *first_byte = stream->bytes.data;
    const int64_t cpu = stream->cpu;
    TlFtracePage cursor = *page;
    for (TlFtraceRecord record; tl_ftrace_page_next(&cursor, big_endian, &record);) {
        __builtin_prefetch(record.start + PREFETCH_DISTANCE);
        TlFtracePlace place = {is_scaled ? time_of(stream, cursor.time) : (int64_t)(cursor.time + offset),
                               first_locator + (uint64_t)(record.start - first_byte), cpu};
        uint16_t number = recording->kind_of_id[tl_ftrace_id(record.payload, big_endian)];
        TlThreadId id = tl_linux_thread_on(cpu, tl_ftrace_tid(record.payload, big_endian));
        TlFtraceSeen *thread = tl_ftrace_finder_meet(&worker->finder, id, place);
        tl_index_writer_add(worker->writer, tl_track_key(TL_TRACK_THREAD, id), place.time,
                            indexing->types[number], place.locator);
        worker->findings[number] |= OCCURS;
        uint16_t *latest = &worker->latest[tl_linux_context(tl_ftrace_flags(record.payload))];
        if (kinds[number].role != TL_FTRACE_PLAIN)
            tl_ftrace_finder_read(&worker->finder, &kinds[number], record.payload, thread, &place);
        if (G_UNLIKELY(tl_ftrace_is_stack(&kinds[number])))
            worker->findings[*latest] |= HAS_STACKS;
        else
            *latest = number;
    }
    page->is_damaged = cursor.is_damaged;
}

static void run_job(size_t job_number, unsigned worker_number, void *data)
{
    Indexing *indexing = data;
    const TlFtraceRecording *recording = indexing->recording;
    const Job *job = &g_array_index(indexing->jobs, Job, job_number);
    const TlFtraceStream *stream = job->stream;
    if (tl_progress_is_cancelled(tl_load_progress(indexing->load)))
        return;
    TlBytes mapping = tl_mapped_file_bytes(stream->is_compressed ? recording->inflated : recording->file);
    tl_read_ahead(&indexing->read_ahead, mapping, (uint64_t)(stream->bytes.data - mapping.data) + job->begin,
                  job->end - job->begin);
    Worker *worker = indexing->workers[worker_number];
    worker->writer = tl_index_builder_begin_job(tl_load_builder(indexing->load), worker_number);
    memset(worker->latest, 0, sizeof worker->latest);

    uint32_t page_size = stream->instance->page_size;
    uint64_t n_damaged = 0;
    uint64_t first_damaged = 0;
    bool is_blind = false;
    for (uint64_t offset = job->begin; offset < job->end; offset += page_size) {
        TlFtracePage page = tl_ftrace_stream_page(recording, stream, offset);
        is_blind &= !tells_time(&page);
        if (page.follows_loss)
            add_loss(indexing, stream, offset, page.n_lost);
        /* Two copies of the loop, so that neither asks for the byte order. */
        if (recording->big_endian)
            index_page(indexing, worker, stream, &page, true);
        else
            index_page(indexing, worker, stream, &page, false);
        if (!page.is_damaged || (stream->is_cut && offset + page_size > stream->bytes.size))
            continue;
        if (n_damaged++ == 0)
            first_damaged = offset;
        if (!is_blind)
            add_blind_spot(indexing, stream, offset + page_size);
        is_blind = true;
    }
    tl_ftrace_finder_end_job(&worker->finder);
    if (n_damaged > 0)
        report_damaged_pages(indexing, stream, first_damaged, n_damaged);
    tl_progress_advance(tl_load_progress(indexing->load), job->end - job->begin);
}

/* Returns the number of the next instance's first stream. */
static guint plan_jobs(Indexing *indexing, guint number)
{
    const GArray *streams = indexing->recording->streams;
    const TlFtraceInstance *instance = g_array_index(streams, TlFtraceStream, number).instance;
    uint64_t size = MAX(JOB_SIZE / instance->page_size, 1) * instance->page_size;
    g_array_set_size(indexing->jobs, 0);
    for (; number < streams->len && g_array_index(streams, TlFtraceStream, number).instance == instance;
         number++) {
        const TlFtraceStream *stream = &g_array_index(streams, TlFtraceStream, number);
        for (uint64_t begin = 0; begin < stream->bytes.size; begin += size)
            g_array_append_vals(indexing->jobs, &(Job){stream, begin, MIN(begin + size, stream->bytes.size)},
                                1);
        if (stream->is_cut)
            add_blind_spot(indexing, stream, stream->bytes.size);
    }
    return number;
}

/* A tracepoint that is on in two instances is logged twice. The copies get a type of their own, which means
 * nothing, so that no call or switch counts twice. What is written to a buffer goes to that one alone. */
static void choose_types(Indexing *indexing, const TlFtraceInstance *instance, const uint8_t *earlier)
{
    for (guint i = 0; i < indexing->recording->kinds->len; i++) {
        const TlFtraceKind *kind = tl_ftrace_kind(indexing->recording, i);
        bool is_written = kind->role == TL_FTRACE_MARKER || kind->role == TL_FTRACE_PRINTK ||
                          kind->role == TL_FTRACE_PUTS || tl_ftrace_is_stack(kind);
        indexing->types[i] = kind->type;
        if (earlier[i] && !is_written) {
            g_autofree char *name =
                g_strdup_printf("%s (%.64s)", kind->name, *instance->name ? instance->name : "top");
            indexing->types[i] = tl_load_add_type(indexing->load, &(TlEventType){.name = name});
            g_array_append_val(indexing->recording->copy_types, indexing->types[i]);
        }
    }
}

static void gather_findings(Indexing *indexing, uint8_t *occurs)
{
    for (guint i = 0; i < indexing->recording->kinds->len; i++) {
        uint8_t findings = 0;
        for (unsigned worker = 0; worker < indexing->n_workers; worker++) {
            findings |= indexing->workers[worker]->findings[i];
            indexing->workers[worker]->findings[i] = 0;
        }
        occurs[i] |= findings & OCCURS;
        const TlFtraceKind *kind = tl_ftrace_kind(indexing->recording, i);
        bool is_switch = kind->role == TL_FTRACE_SWITCH && indexing->types[i] == kind->type;
        if (findings == (OCCURS | HAS_STACKS))
            tl_load_set_sampling(indexing->load, indexing->types[i],
                                 is_switch ? TL_SAMPLES_SWITCHES : TL_SAMPLES_COUNT);
    }
}

static void parse_kinds(TlFtraceRecording *recording, const uint8_t *occurs, TlReport *report)
{
    for (guint i = 0; i < recording->kinds->len; i++) {
        TlFtraceKind *kind = tl_ftrace_kind(recording, i);
        if (occurs[i] && !tl_ftrace_parse_kind(recording, kind))
            tl_report_diagnostic(report, TL_SEVERITY_WARNING, tl_mapped_file_name(recording->file),
                                 TL_NO_OFFSET,
                                 "Expected a format for the events %s, but found %s; they have no fields.",
                                 kind->name, i == 0 ? "none" : "text that is not understood");
    }
}

static void find_extent(Indexing *indexing)
{
    const TlFtraceRecording *recording = indexing->recording;
    uint64_t total = 0;
    for (guint i = 0; i < recording->streams->len; i++) {
        const TlFtraceStream *stream = &g_array_index(recording->streams, TlFtraceStream, i);
        int64_t begin = time_from(recording, stream, 0, INT64_MAX);
        int64_t end = time_before(recording, stream, stream->bytes.size, INT64_MIN);
        indexing->begin = MIN(indexing->begin, begin);
        indexing->end = MAX(indexing->end, end);
        total += stream->bytes.size;
    }
    tl_progress_begin_reading(tl_load_progress(indexing->load), "Reading events", total);
}

void tl_ftrace_index(TlFtraceRecording *recording, TlLoad *load)
{
    size_t n_kinds = recording->kinds->len;
    g_auto(TlArena) arena = {0};
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    Indexing indexing = {.recording = recording,
                         .load = load,
                         .begin = INT64_MAX,
                         .end = INT64_MIN,
                         .jobs = jobs,
                         .types = tl_arena_new0(&arena, uint16_t, n_kinds),
                         .n_workers = tl_parallel_workers()};
    TlFtraceThreadFinder *finders[TL_MAX_WORKERS];
    for (unsigned i = 0; i < indexing.n_workers; i++) {
        Worker *worker = indexing.workers[i] = tl_arena_new0(&arena, Worker, 1);
        worker->findings = tl_arena_new0(&arena, uint8_t, n_kinds + CACHE_LINE_SIZE);
        finders[i] = &worker->finder;
        tl_ftrace_finder_init(finders[i], recording, tl_load_threads(load));
    }
    find_extent(&indexing);

    uint8_t *occurs = tl_arena_new0(&arena, uint8_t, n_kinds);
    for (guint next = 0; next < recording->streams->len;) {
        choose_types(&indexing, g_array_index(recording->streams, TlFtraceStream, next).instance, occurs);
        next = plan_jobs(&indexing, next);
        tl_parallel_for(jobs->len, run_job, &indexing);
        gather_findings(&indexing, occurs);
    }
    g_autoptr(GArray) clues = tl_ftrace_finders_finish(finders, indexing.n_workers);
    tl_ftrace_settle_names(recording, load);
    tl_ftrace_programs_find(recording->programs, clues, recording->abi.family);
    tl_ftrace_report_address_maps(recording, clues);
    parse_kinds(recording, occurs, tl_load_report(load));
}
