#include "analysis/sources/sources-private.h"

void tl_scope_set_profile(TlScope *scope, const char *name, TlAnalysedSource *storage, const TlRules *rules,
                          const TlAnalyses *earlier)
{
    /* Without times, the length of a span is a number of records. */
    bool timed = scope->timeline->timed;
    const TlStackSource sources[] = {
        {{.name = TL_PROFILE_OFF_CPU, .sampling = timed ? TL_SAMPLES_WAIT_TIME : TL_SAMPLES_COUNT},
         tl_read_waits,
         tl_rest_on_waits},
        {{.name = TL_PROFILE_SPANS, .sampling = timed ? TL_SAMPLES_SPAN_TIME : TL_SAMPLES_COUNT},
         tl_read_spans,
         tl_rest_on_spans},
    };
    scope->profile = name;
    scope->source = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        if (g_strcmp0(name, sources[i].type.name) == 0) {
            *storage = (TlAnalysedSource){sources[i], rules, earlier};
            scope->source = &storage->source;
        }
    }
}

bool tl_timeline_has_waits(const TlTimeline *timeline)
{
    g_autoptr(GArray) types = tl_profile_types(timeline);
    for (guint i = 0; i < types->len; i++) {
        TlSampling sampling = g_array_index(types, TlProfileType, i).sampling;
        if (sampling == TL_SAMPLES_SWITCHES || sampling == TL_SAMPLES_WAIT_TIME)
            return true;
    }
    return false;
}

TlAnalyses *tl_source_analyse(const TlStackSource *source, const TlScope *scope, TlAnalysisParts parts,
                              TlProgress *progress, GError **error)
{
    const TlAnalysedSource *own = (const TlAnalysedSource *)source;
    return tl_analyses_build(scope->timeline, own->rules, parts, own->earlier, progress, error);
}

const char *tl_source_thread_name(const TlAlignedTrace *aligned, const TlTrack *track)
{
    const char *title = aligned->titles ? tl_titles_of_track(aligned->titles, track) : NULL;
    const TlThread *thread = track->thread;
    return title                           ? title
           : thread && thread->n_names > 0 ? thread->names[thread->n_names - 1].name
                                           : track->label;
}
