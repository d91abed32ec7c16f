/* Where a profile's stacks come from. By default they are the samples of one event type. Anything else that
 * can be weighed under a stack, such as a wait or a span, is a source, which a TlScope names. */
#pragma once

#include "analysis/profile/profile.h"

/* What a source hands its samples to. */
typedef struct TlStackSink TlStackSink;

/* Make it the first member of a struct with what `read` needs. */
struct TlStackSource {
    TlProfileType type; /* its name is a constant */
    /* Adds all samples of the scope that end in the sink's stretch. Both fail only when cancelled. */
    bool (*read)(const TlStackSource *source, const TlScope *scope, TlStackSink *sink, TlProgress *progress,
                 GError **error);
    /* Tells a sealing what the samples rest on. Without it, profiles do not carry on, and the stretch is
     * always all time. */
    bool (*rest_on)(const TlStackSource *source, const TlScope *scope, TlProfileFlags flags,
                    TlSealing *sealing, TlProgress *progress, GError **error);
};

TlStretch tl_stack_sink_stretch(const TlStackSink *sink);

typedef struct {
    uint64_t weight;
    TlPlace place;      /* its time and track, where a row that counts it leads */
    const char *thread; /* its name for people, or NULL */
} TlSample;

/* `worker` is that of a parallel loop, or 0. */

/* A sample under the stack of an event, whose thread it is of unless it names one. False, with nothing added,
 * if the event has no stack. */
bool tl_stack_sink_add_event(TlStackSink *sink, unsigned worker, TlEventRef event, const TlSample *sample);

/* A sample under these frames, innermost first. Only a `symbol` is needed. Their texts must stay unchanged
 * until `read` returns. */
void tl_stack_sink_add_frames(TlStackSink *sink, unsigned worker, const TlFrame *frames, size_t depth,
                              const TlSample *sample);
