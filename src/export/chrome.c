/* The Trace Event Format of Chrome and Perfetto. Slices come before instants, and flows last, because readers
 * keep the file's order among equal times. */
#include "export/chrome.h"

#include "export/json.h"
#include "export/records.h"

void tl_chrome_append_struct(GString *out, const char *key, const TlValue *value)
{
    if (value->kind == TL_VALUE_NULL || value->length == 0)
        return;
    tl_json_key(out, key);
    tl_json_value(out, value);
}

static void append_stack(GString *out, const TlEvent *event, GString *scratch)
{
    if (event->stack_depth == 0)
        return;
    tl_json_member_open(out, "stack", '[');
    for (size_t depth = 0; depth < event->stack_depth; depth++) {
        const TlFrame *frame = &event->stack[depth];
        if (!frame->symbol)
            tl_text_append_hex(g_string_truncate(scratch, 0), frame->address);
        tl_json_item(out);
        tl_json_string(out, frame->symbol ? frame->symbol : scratch->str);
    }
    g_string_append_c(out, ']');
}

static void append_instant(GString *out, const TlRecord *record)
{
    const TlChrome *chrome = record->context;
    const TlEvent *event = record->event;
    /* What tells the state before the trace began is no moment in it. */
    if (event->entry.time < chrome->export->scope.timeline->traces[record->ref->trace_id].trace->begin)
        return;
    tl_chrome_begin_event(chrome, out, 'i', tl_kind_name(event->type->kind), event->name,
                          chrome->track_rows[record->ref->trace_id][record->ref->track], record->time);
    tl_text_append_string(out, ",\"s\":\"t\",\"args\":{\"label\":");
    tl_json_text(out, event->label->str, event->label->len);
    if (event->cpu != TL_UNKNOWN)
        tl_json_member_int(out, "cpu", event->cpu);
    tl_chrome_append_struct(out, "fields", &event->fields);
    tl_chrome_append_struct(out, "context", &event->context);
    append_stack(out, event, record->scratch);
    tl_text_append_string(out, "}}");
}

static bool name_tracks(TlChrome *chrome, const TlTimeline *records, GError **error)
{
    for (uint32_t number = 0; number < records->n_traces; number++) {
        const TlAlignedTrace *aligned = &records->traces[number];
        for (size_t track = 0; track < aligned->grouping->n_tracks; track++) {
            if (tl_index_rank(aligned->index, track, aligned->trace->begin) <
                tl_index_count(aligned->index, track))
                tl_chrome_row_of(chrome, number, track);
            if (!tl_export_drain(chrome->text, chrome->sink, chrome->progress, error))
                return false;
        }
    }
    return true;
}

bool tl_export_chrome(const TlExport *export, TlSink sink, TlProgress *progress, GError **error)
{
    const TlScope *scope = &export->scope;
    g_autoptr(TlTimeline) records = tl_export_records(scope, false, progress, error);
    if (!records)
        return false;
    g_auto(TlChrome) chrome = {0};
    tl_chrome_init(&chrome, export, sink, progress);
    /* It comes first, so that Tracelane knows its own file from the start. */
    tl_text_append_string(chrome.text, "{\"otherData\":{\"origin_ns\":\"");
    tl_text_append_int(chrome.text, chrome.origin);
    tl_text_append_string(chrome.text, "\"},\"traceEvents\":[");
    if (!name_tracks(&chrome, records, error) || !tl_chrome_write_analyses(&chrome, error) ||
        !tl_sink_write(sink, chrome.text->str, chrome.text->len, error))
        return false;

    const TlRecordFormat instants = {.parts = TL_DECODE_FIELDS | TL_DECODE_LABEL | TL_DECODE_STACK,
                                     .append_record = append_instant,
                                     .context = &chrome};
    g_string_truncate(chrome.text, 0);
    if (!tl_records_write(records, scope->from, scope->to, &instants, sink, progress, error) ||
        !tl_chrome_write_flows(&chrome, error))
        return false;
    tl_text_append_string(chrome.text, "\n],\n\"displayTimeUnit\":\"ns\"}\n");
    return tl_sink_write(sink, chrome.text->str, chrome.text->len, error);
}
