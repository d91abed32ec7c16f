#include "analysis/profile/stack-source.h"

#include "analysis/profile/profile-private.h"
#include "analysis/profile/stack-reader.h"
#include "analysis/profile/unnamed.h"
#include "base/parallel.h"
#include "base/units.h"
#include "model/growth.h"

#define BATCH_EVENTS 256
#define PREFETCH_EVENTS 8

typedef struct {
    _Alignas(64) TlStackSums sums;
    TlStackReader *reader;
    GHashTable *threads; /* from a name to its site */
    TlDecoder *decoder;
    uint32_t trace_id; /* of that */
    TlUnnamed unnamed;
} Worker;

struct TlStackSink {
    Worker workers[TL_MAX_WORKERS];
    const TlTimeline *timeline;
    TlProfileFlags flags;
    TlFunctionTable *functions;
    TlStretch stretch;
    TlUnnamed *unnamed; /* NULL unless the profile is for a seal */
};

TlStretch tl_stack_sink_stretch(const TlStackSink *sink)
{
    return sink->stretch;
}

static void note_unnamed(const TlEvent *event, TlDecodeParts parts, void *data)
{
    Worker *worker = data;
    tl_unnamed_note(&worker->unnamed, worker->trace_id, event, parts);
}

static Worker *get_worker(TlStackSink *sink, unsigned number)
{
    Worker *worker = &sink->workers[number];
    if (!worker->reader) {
        worker->reader =
            tl_stack_reader_new(sink->functions, &worker->sums.set, sink->flags & TL_PROFILE_LINES);
        if (sink->flags & TL_PROFILE_NO_INLINED)
            tl_stack_reader_skip_inlined(worker->reader);
        if (sink->unnamed)
            tl_stack_reader_watch(worker->reader, note_unnamed, worker);
        worker->threads = g_hash_table_new(g_str_hash, g_str_equal);
    }
    return worker;
}

static TlDecoder *get_decoder(const TlStackSink *sink, Worker *worker, uint32_t trace_id)
{
    TlTrace *trace = sink->timeline->traces[trace_id].trace;
    if (!worker->decoder || tl_decoder_trace(worker->decoder) != trace) {
        g_clear_pointer(&worker->decoder, tl_decoder_free);
        worker->decoder = tl_decoder_new(trace);
    }
    worker->trace_id = trace_id;
    return worker->decoder;
}

static void clear_worker(Worker *worker)
{
    g_clear_pointer(&worker->reader, tl_stack_reader_free);
    g_clear_pointer(&worker->threads, g_hash_table_unref);
    g_clear_pointer(&worker->decoder, tl_decoder_free);
    tl_unnamed_clear(&worker->unnamed);
}

static const TlSite *root_of(const TlStackSink *sink, Worker *worker, const char *thread)
{
    if (!(sink->flags & TL_PROFILE_BY_THREAD))
        return NULL;
    thread = thread ? thread : "[unknown]";
    const TlSite *site = g_hash_table_lookup(worker->threads, thread);
    if (!site) {
        site = tl_function_table_add_thread(sink->functions, thread);
        g_hash_table_insert(worker->threads, (char *)site->function->name, (TlSite *)site);
    }
    return site;
}

static const char *name_thread(const TlAlignedTrace *aligned, const TlEvent *event)
{
    const char *title = NULL;
    if (aligned->titles && event->tid != TL_UNKNOWN) {
        TlThreadId id = tl_thread_id(event->thread_scope, event->tid);
        int64_t time = aligned->trace->timed ? event->entry.time : (int64_t)event->entry.locator;
        TlTrack track = {tl_track_key(TL_TRACK_THREAD, id),
                         .thread = tl_threads_find(aligned->trace->threads, id, time)};
        title = tl_titles_of_track(aligned->titles, &track);
    }
    return title ? title : event->comm;
}

static inline const TlSite *root_of_event(const TlStackSink *sink, Worker *worker, uint32_t trace_id,
                                          const TlEntry *entry)
{
    if (!(sink->flags & TL_PROFILE_BY_THREAD))
        return NULL;
    const TlEvent *event = tl_decoder_decode(worker->decoder, *entry, 0);
    return root_of(sink, worker, name_thread(&sink->timeline->traces[trace_id], event));
}

static void add_sample(Worker *worker, const TlStack *stack, uint64_t weight, TlPlace place)
{
    if (stack)
        tl_stack_sums_add(&worker->sums, &(TlWeighedStack){stack, weight, 1, weight, place});
}

bool tl_stack_sink_add_event(TlStackSink *sink, unsigned worker, TlEventRef event, const TlSample *sample)
{
    Worker *own = get_worker(sink, worker);
    uint64_t period = 0;
    TlDecoder *decoder = get_decoder(sink, own, event.trace_id);
    const TlSite *root = sample->thread ? root_of(sink, own, sample->thread)
                                        : root_of_event(sink, own, event.trace_id, &event.entry);
    const TlStack *stack = tl_stack_reader_read(own->reader, decoder, event.entry, root, &period);
    add_sample(own, stack, sample->weight, sample->place);
    return stack != NULL;
}

void tl_stack_sink_add_frames(TlStackSink *sink, unsigned worker, const TlFrame *frames, size_t depth,
                              const TlSample *sample)
{
    Worker *own = get_worker(sink, worker);
    add_sample(own, tl_stack_reader_add(own->reader, frames, depth, root_of(sink, own, sample->thread)),
               sample->weight, sample->place);
}

/* The default source: the events of one type. */
typedef struct {
    TlStackSink *sink;
    int *types; /* its number in each trace, or -1 */
} Samples;

static void add_part(TlScopePart part, unsigned number, void *data)
{
    const Samples *samples = data;
    int type = samples->types[part.trace_id];
    if (type < 0)
        return;
    Worker *worker = get_worker(samples->sink, number);
    TlDecoder *decoder = get_decoder(samples->sink, worker, part.trace_id);
    const TlTimeline *timeline = samples->sink->timeline;
    int64_t shift = tl_aligned_shift(&timeline->traces[part.trace_id], part.track);
    /* A batch at a time, to know which records to fetch ahead. */
    TlEntry batch[BATCH_EVENTS];
    while (part.count > 0) {
        size_t count = 0;
        for (; count < BATCH_EVENTS && part.count > 0; part.count--) {
            if (tl_cursor_next(&part.cursor, &batch[count]) && batch[count].type == type)
                count++;
        }
        for (size_t i = 0; i < MIN(count, PREFETCH_EVENTS); i++)
            tl_decoder_prefetch(decoder, batch[i]);
        for (size_t i = 0; i < count; i++) {
            if (i + PREFETCH_EVENTS < count)
                tl_decoder_prefetch(decoder, batch[i + PREFETCH_EVENTS]);
            uint64_t weight = 0;
            const TlSite *root = root_of_event(samples->sink, worker, part.trace_id, &batch[i]);
            const TlStack *stack = tl_stack_reader_read(worker->reader, decoder, batch[i], root, &weight);
            if (stack &&
                !tl_stack_sums_add_lesser(&worker->sums, stack, weight, tl_time_add(batch[i].time, shift)))
                add_sample(worker, stack, weight,
                           tl_place_of_event(timeline, (TlEventRef){batch[i], part.trace_id, part.track}));
        }
    }
}

static int find_type(const TlTrace *trace, const char *name)
{
    int type = (int)trace->n_types - 1;
    while (type >= 0 &&
           (trace->types[type].sampling == TL_SAMPLES_NOTHING || !g_str_equal(trace->types[type].name, name)))
        type--;
    return type;
}

static bool read_samples(const TlStackSource *source, const TlScope *scope, TlStackSink *sink,
                         TlProgress *progress, GError **error)
{
    if (!source->type.name)
        return true;
    g_autofree int *types = g_new(int, scope->timeline->n_traces);
    for (size_t i = 0; i < scope->timeline->n_traces; i++)
        types[i] = find_type(scope->timeline->traces[i].trace, source->type.name);
    TlScope part = tl_scope_within(scope, sink->stretch);
    return tl_scope_walk(&part, add_part, &(Samples){sink, types}, "Reading call stacks", progress, error);
}

static bool rest_on_samples(const TlStackSource *source G_GNUC_UNUSED, const TlScope *scope G_GNUC_UNUSED,
                            TlProfileFlags flags G_GNUC_UNUSED, TlSealing *sealing, TlProgress *progress,
                            GError **error)
{
    tl_sealing_rest_on_events(sealing);
    return tl_progress_check(progress, error);
}

static TlStackSource source_of_samples(const TlScope *scope)
{
    g_autoptr(GArray) types = tl_profile_types_of_trace(scope->timeline, scope->only_trace);
    const TlProfileType *type = tl_profile_types_find(types, scope->profile);
    return (TlStackSource){type ? *type : (TlProfileType){0}, read_samples, rest_on_samples};
}

typedef struct {
    const TlStackSource *source;
    const TlScope *scope;
    TlProfileFlags flags;
    TlProgress *progress;
} Request;

typedef struct {
    TlProfile *profile;
    TlUnnamed unnamed;
} Sealed;

static void free_sealed(void *data)
{
    Sealed *sealed = data;
    g_clear_pointer(&sealed->profile, tl_profile_unref);
    tl_unnamed_clear(&sealed->unnamed);
    g_free(sealed);
}

/* The samples of a stretch, and those of the seal before it, which may be NULL. `moving` is NULL if that is
 * of this snapshot. `unnamed` is NULL, or is added to. */
static TlProfile *read_after(const Request *request, TlStretch stretch, const Sealed *before,
                             const TlSealing *moving, TlUnnamed *unnamed, GError **error)
{
    g_autoptr(TlFunctionTable) functions = tl_function_table_new();
    TlStackSink sink = {.timeline = request->scope->timeline,
                        .flags = request->flags,
                        .functions = functions,
                        .stretch = stretch,
                        .unnamed = unnamed};
    bool done = request->source->read(request->source, request->scope, &sink, request->progress, error);

    TlStackSums *parts[TL_MAX_WORKERS];
    for (size_t i = 0; i < TL_MAX_WORKERS; i++) {
        if (unnamed)
            tl_unnamed_add_all(unnamed, &sink.workers[i].unnamed);
        clear_worker(&sink.workers[i]);
        parts[i] = &sink.workers[i].sums;
    }
    g_autoptr(TlProfile) profile = tl_profile_of_sums_after(
        request->source->type, functions, parts, TL_MAX_WORKERS, before ? before->profile : NULL, moving);
    return done ? g_steal_pointer(&profile) : NULL;
}

static const char *title_of(const TlAlignedTrace *aligned, const TlTrack *track)
{
    return tl_titles_of_track(aligned->titles, track);
}

static void rest_on_thread_names(TlSealing *sealing)
{
    tl_sealing_rest_on_names(sealing, title_of);
    const TlTimeline *timeline = tl_sealing_scope(sealing)->timeline;
    for (size_t id = 0; sealing->earlier && id < timeline->n_traces; id++) {
        const TlTrace *earlier = tl_sealing_earlier_scope(sealing)->timeline->traces[id].trace;
        int64_t time = tl_threads_changed_from(timeline->traces[id].trace, earlier);
        if (time < INT64_MAX)
            tl_sealing_limit(sealing, tl_time_add(time, timeline->traces[id].shift));
    }
}

static const Sealed *seal_profile(const Request *request, TlSealing *sealing, GError **error)
{
    const Sealed *earlier = sealing->earlier;
    if (earlier)
        tl_sealing_limit(sealing, g_strcmp0(earlier->profile->type.name, request->source->type.name) == 0
                                      ? tl_unnamed_first_named(&earlier->unnamed, request->scope->timeline)
                                      : INT64_MIN);
    if (request->flags & TL_PROFILE_BY_THREAD)
        rest_on_thread_names(sealing);
    if (!request->source->rest_on(request->source, request->scope, request->flags, sealing, request->progress,
                                  error))
        return NULL;
    earlier = sealing->earlier;
    Sealed *sealed = g_new0(Sealed, 1);
    tl_sealing_keep(sealing, sealed, free_sealed);
    if (earlier)
        tl_unnamed_add_all(&sealed->unnamed, &earlier->unnamed);
    sealed->profile = read_after(request, sealing->newly, earlier, sealing, &sealed->unnamed, error);
    return sealed->profile ? sealed : NULL;
}

static TlProfile *read_profile(const Request *request, TlGrowth *growth, GError **error)
{
    g_auto(TlSealing) sealing = {.rest = TL_ALL_TIME};
    const char *name = request->scope->source ? request->source->type.name : "samples";
    const Sealed *sealed = NULL;
    if (request->source->rest_on &&
        tl_sealing_begin(&sealing, growth, name, request->flags, request->scope)) {
        sealed = seal_profile(request, &sealing, error);
        if (!sealed)
            return NULL;
    }
    return read_after(request, sealing.rest, sealed, NULL, NULL, error);
}

TlProfile *tl_profile_new(const TlScope *scope, TlProfileFlags flags, TlProgress *progress, GError **error)
{
    return tl_profile_carry_on(scope, flags, NULL, progress, error);
}

TlProfile *tl_profile_carry_on(const TlScope *scope, TlProfileFlags flags, TlGrowth *growth,
                               TlProgress *progress, GError **error)
{
    TlScope part = *scope;
    size_t n_traces = scope->timeline->n_traces;
    if (!part.only_trace && scope->profile_trace > 0 && (size_t)scope->profile_trace <= n_traces)
        part.only_trace = (uint32_t)scope->profile_trace;
    const TlStackSource samples = scope->source ? (TlStackSource){0} : source_of_samples(&part);
    const Request request = {scope->source ? scope->source : &samples, &part, flags, progress};
    if (part.only_trace || n_traces == 1 || scope->profile_trace == TL_SUM_OF_TRACES)
        return read_profile(&request, growth, error);
    for (part.only_trace = 1;; part.only_trace++) {
        g_autoptr(TlProfile) profile = read_profile(&request, growth, error);
        if (!profile || profile->count > 0 || part.only_trace == n_traces)
            return g_steal_pointer(&profile);
    }
}
