#include "export/record-format.h"

#include "base/digits.h"
#include "base/text.h"
#include "base/units.h"

/* One very long label should not push all other lines to the right. */
#define MAX_TRACK_COLUMN 28

static void append_track(GString *out, const char *label, size_t widest)
{
    size_t start = out->len;
    tl_text_append_printable(out, label, strlen(label));
    for (size_t width = g_utf8_strlen(out->str + start, -1); width < MIN(widest, MAX_TRACK_COLUMN); width++)
        g_string_append_c(out, ' ');
    tl_text_append_string(out, "  ");
}

/* Nearly every line is plain, so it is written in place and escaped only where that proves necessary. */
static void append_line(GString *out, const TlRecord *record)
{
    size_t start = out->len;
    tl_event_append_line(out, record->event);
    size_t plain_end = start + tl_text_count_plain(out->str + start, out->len - start);
    if (plain_end == out->len)
        return;
    GString *rest = g_string_truncate(record->scratch, 0);
    tl_text_append(rest, out->str + plain_end, out->len - plain_end);
    tl_text_append_printable(g_string_truncate(out, plain_end), rest->str, rest->len);
}

static void append_cpu(GString *out, uint64_t cpu)
{
    static const char pattern[] = "[000]  ";
    char *at = tl_text_reserve(out, sizeof pattern + TL_DIGITS_ROOM);
    memcpy(at, pattern, sizeof pattern);
    if (cpu >= 1000) {
        tl_text_commit(out, stpcpy(tl_write_decimal(at + 1, cpu), "]  "));
        return;
    }
    at[1] = (char)('0' + cpu / 100);
    at[2] = (char)('0' + cpu / 10 % 10);
    at[3] = (char)('0' + cpu % 10);
    tl_text_commit(out, at + strlen(pattern));
}

static void append_record(GString *out, const TlRecord *record)
{
    if (record->timed) {
        tl_units_append_seconds(out, record->time);
        tl_text_append_string(out, "  ");
    }
    if (record->trace) {
        g_string_append_c(out, '#');
        tl_text_append_uint(out, record->trace);
        tl_text_append_string(out, "  ");
    }
    tl_text_append(out, record->track->str, record->track->len);
    if (record->event->cpu >= 0)
        append_cpu(out, (uint64_t)record->event->cpu);

    append_line(out, record);
    g_string_append_c(out, '\n');
}

const TlRecordFormat tl_records_as_text = {
    .parts = TL_DECODE_LABEL,
    .append_track = append_track,
    .append_record = append_record,
};
