#include "formats/perf/perf.h"

#include "formats/perf/following/follow.h"
#include "formats/perf/header/header.h"
#include "formats/perf/loading/load.h"

static bool recognise(const TlInput *input)
{
    g_autoptr(TlMappedFile) file = tl_perf_open_header_file(input, NULL);
    return file && tl_perf_has_magic(tl_mapped_file_bytes(file));
}

const TlFormat tl_perf_format = {
    .recognise = recognise, .load = tl_perf_load, .follow = &tl_perf_follow_class};
