/* Decompresses the records that `perf record -z` writes. Those of one file together are one zstd stream. */
#pragma once

#include "formats/perf/records/recording.h"

typedef struct TlPerfInflater TlPerfInflater;

TlPerfInflater *tl_perf_inflater_new(const TlMappedFile *file, GError **error);
void tl_perf_inflater_free(TlPerfInflater *inflater);

/* TL_ERROR_MALFORMED means a broken stream: what came before is kept, and what follows is ignored. */
bool tl_perf_inflater_add(TlPerfInflater *inflater, TlBytes compressed, GError **error);

/* Both are about all that was added so far. More may be added afterwards. */
bool tl_perf_inflater_measure(TlPerfInflater *inflater, uint64_t *size, GError **error);
TlMappedFile *tl_perf_inflater_map(TlPerfInflater *inflater, GError **error);

/* The bytes before `end` go once the holds that were given out so far are released. */
TlPerfHold tl_perf_inflater_hold(TlPerfInflater *inflater);
void tl_perf_inflater_discard(TlPerfInflater *inflater, uint64_t end);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlPerfInflater, tl_perf_inflater_free)
