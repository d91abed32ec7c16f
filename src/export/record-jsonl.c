#include "export/record-format.h"

#include "export/json.h"

static void append_track(GString *out, const char *label, G_GNUC_UNUSED size_t widest)
{
    tl_json_string(out, label);
}

static inline void append_id(GString *out, const char *key, int64_t id)
{
    if (id != TL_UNKNOWN)
        tl_json_member_int(out, key, id);
}

static inline void append_struct(GString *out, const char *key, const TlValue *value)
{
    if (value->kind == TL_VALUE_NULL)
        return;
    tl_json_key(out, key);
    tl_json_value(out, value);
}

static void append_payload(GString *out, const TlEvent *event)
{
    if (event->fields.kind == TL_VALUE_NULL)
        tl_text_append_string(out, ",\"fields\":{}");
    append_struct(out, "fields", &event->fields);
    append_struct(out, "context", &event->context);
    append_struct(out, "details", &event->details);
    if (event->stack_depth > 0) {
        tl_json_key(out, "stack");
        tl_json_stack(out, event->stack, event->stack_depth);
    }
}

static void append_record(GString *out, const TlRecord *record)
{
    const TlEvent *event = record->event;
    g_string_append_c(out, '{');
    tl_json_member_string(out, "kind", tl_kind_name(event->type->kind));
    if (record->timed)
        tl_json_member_int(out, "ts", record->time);
    if (record->trace)
        tl_json_member_uint(out, "trace", record->trace);
    if (record->trace && record->timed)
        tl_json_member_int(out, "source_ts", event->entry.time);
    tl_json_member_string(out, "name", event->name);
    tl_json_key(out, "label");
    tl_json_text(out, event->label->str, event->label->len);
    tl_json_key(out, "track");
    tl_text_append(out, record->track->str, record->track->len);
    append_id(out, "cpu", event->cpu);
    append_id(out, "pid", event->pid);
    append_id(out, "tid", event->tid);
    if (event->comm)
        tl_json_member_string(out, "comm", event->comm);
    append_payload(out, event);
    tl_text_append_string(out, "}\n");
}

const TlRecordFormat tl_records_as_jsonl = {
    .parts = TL_DECODE_FIELDS | TL_DECODE_LABEL | TL_DECODE_STACK | TL_DECODE_DETAILS,
    .append_track = append_track,
    .append_record = append_record,
};
