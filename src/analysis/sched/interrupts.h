/* Follows the interrupts that each CPU is in, to tell what is behind a wake-up. */
#pragma once

#include "analysis/id-map.h"
#include "analysis/loss-lookup.h"
#include "model/meaning.h"

/* Set `losses`, unless there are none, and zero the rest. */
typedef struct {
    const TlLossLookup *losses;
    TlIdMap positions; /* by CPU number: the position in `cpus`, plus 1 */
    GArray *cpus;
} TlInterrupts;

void tl_interrupts_clear(TlInterrupts *interrupts);

/* Into one that has played nothing, and keeps its own `losses`. */
void tl_interrupts_copy(TlInterrupts *interrupts, const TlInterrupts *other);

/* Call it in time order for each event that begins, ends or describes an interrupt. */
void tl_interrupts_play(TlInterrupts *interrupts, int64_t time, const TlSchedMeaning *meaning,
                        const TlSchedEvent *event);

/* No interrupt outlasts a switch, even if its end was not recorded. */
void tl_interrupts_switch(TlInterrupts *interrupts, int64_t cpu);

/* For a wake-up: TL_WAKE_THREAD, unless the event or its CPU tells of an interrupt. */
TlWakeCause tl_interrupts_cause(TlInterrupts *interrupts, int64_t time, const TlSchedEvent *event);
