#include "formats/perf/format-check.h"

char *tl_perf_check_format(TlBytes text)
{
    return g_strndup((const char *)text.data, text.size);
}
