/* Which system call a sample of raw_syscalls is about. That depends on the ABI of its process. */
#pragma once

#include "formats/perf/records/sample.h"
#include "model/meaning.h"

/* `id` is the tracepoint's field of that name. False if the event does not tell its call. */
bool tl_perf_read_call(const TlPerfRecording *recording, TlResolver *resolver, TlEntry entry, TlRole role,
                       const TlLinuxField *id, TlLinuxCall *call);

/* The same for many events: see TlMeaningClass.read_numbers. */
size_t tl_perf_read_calls(void *source, void *scratch, const TlEntry *entries, size_t count,
                          const TlMeaning *meanings, TlEventNumber *numbers);
