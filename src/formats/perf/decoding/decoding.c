#include "formats/perf/decoding/decoding.h"

TlResolver *tl_perf_resolver(TlPerfDecoding *decoding)
{
    if (!decoding->resolver_is_ready) {
        const TlEvent *event = decoding->event;
        tl_resolver_seek(
            decoding->resolver, event->pid,
            tl_perf_recording_moment(decoding->recording, event->entry.time, event->entry.locator),
            decoding->parts);
        decoding->resolver_is_ready = true;
    }
    return decoding->resolver;
}

void tl_perf_find_frame(TlPerfDecoding *decoding, uint64_t address, TlPerfMode mode, TlFrame *frame)
{
    if (mode > TL_PERF_MODE_USER) {
        *frame = (TlFrame){.address = address};
        return;
    }
    tl_resolver_find(tl_perf_resolver(decoding), address, mode == TL_PERF_MODE_KERNEL, frame);
    if (mode == TL_PERF_MODE_UNKNOWN && !frame->symbol && !frame->module)
        tl_resolver_find(decoding->resolver, address, true, frame);
    if (decoding->parts & TL_DECODE_NO_WAIT)
        decoding->event->provisional |= tl_resolver_is_provisional(decoding->resolver);
}

const char *tl_perf_name_address(TlPerfDecoding *decoding, uint64_t address, TlPerfMode mode)
{
    TlFrame frame;
    tl_perf_find_frame(decoding, address, mode, &frame);
    return tl_linux_name_frame(decoding->event->arena, &frame);
}

void tl_perf_find_code(void *decoding, uint64_t address, TlFrame *frame)
{
    tl_perf_find_frame(decoding, address, TL_PERF_MODE_UNKNOWN, frame);
}
