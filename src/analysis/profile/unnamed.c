#include "analysis/profile/unnamed.h"

#include "base/hash.h"

typedef struct {
    uint64_t key; /* what it stands for */
    TlEntry entry;
    uint32_t trace_id;
    TlDecodeParts parts;
    size_t n_lacking;
} Sample;

static size_t count_lacking(const TlEvent *event)
{
    size_t count = 0;
    for (size_t i = 0; i < event->stack_depth; i++)
        count += (size_t)!event->stack[i].symbol + !event->stack[i].module;
    return count;
}

static void add_sample(TlUnnamed *unnamed, const Sample *sample)
{
    uint32_t *is_known = tl_id_map_at(&unnamed->known, sample->key);
    if (*is_known)
        return;
    *is_known = true;
    if (!unnamed->samples)
        unnamed->samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    g_array_append_vals(unnamed->samples, sample, 1);
}

void tl_unnamed_note(TlUnnamed *unnamed, uint32_t trace_id, const TlEvent *event, TlDecodeParts parts)
{
    Sample sample = {0, event->entry, trace_id, parts, count_lacking(event)};
    for (size_t i = 0; i < event->stack_depth; i++) {
        const TlFrame *frame = &event->stack[i];
        if (frame->symbol)
            continue;
        sample.key = tl_hash_mix(tl_hash_mix(TL_HASH_SEED, (uint64_t)trace_id << 1 | frame->in_kernel),
                                 frame->module ? g_str_hash(frame->module) : 0);
        if (frame->awaits_name)
            sample.key = tl_hash_mix(tl_hash_mix(sample.key, (uint64_t)event->pid), frame->address);
        add_sample(unnamed, &sample);
    }
}

void tl_unnamed_add_all(TlUnnamed *unnamed, const TlUnnamed *more)
{
    for (guint i = 0; more->samples && i < more->samples->len; i++)
        add_sample(unnamed, &g_array_index(more->samples, Sample, i));
}

void tl_unnamed_clear(TlUnnamed *unnamed)
{
    g_clear_pointer(&unnamed->samples, g_array_unref);
    tl_id_map_clear(&unnamed->known);
}

int64_t tl_unnamed_first_named(const TlUnnamed *unnamed, const TlTimeline *timeline)
{
    int64_t first = INT64_MAX;
    for (uint32_t id = 0; unnamed->samples && id < timeline->n_traces; id++) {
        g_autoptr(TlDecoder) decoder = tl_decoder_new(timeline->traces[id].trace);
        for (guint i = 0; i < unnamed->samples->len; i++) {
            const Sample *sample = &g_array_index(unnamed->samples, Sample, i);
            int64_t time = tl_time_add(sample->entry.time, timeline->traces[id].shift);
            if (sample->trace_id == id && time < first &&
                count_lacking(tl_decoder_decode(decoder, sample->entry, sample->parts)) != sample->n_lacking)
                first = time;
        }
    }
    return first;
}
