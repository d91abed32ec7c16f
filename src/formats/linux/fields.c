#include "formats/linux/fields.h"

#include "symbols/symbols.h"

const char *tl_linux_name_frame(TlArena *arena, const TlFrame *frame)
{
    if (!frame->symbol)
        return NULL;
    g_autoptr(GString) name = g_string_new(NULL);
    tl_frame_append_name(name, frame);
    return tl_arena_strdup(arena, name->str);
}

static inline TlValue number_value(const char *name, const uint8_t *at, unsigned size, bool is_signed,
                                   bool big_endian)
{
    uint64_t number = tl_linux_peek_number(at, size, big_endian);
    return is_signed ? tl_value_int(name, tl_linux_sign_extend(number, size)) : tl_value_uint(name, number);
}

TlValue tl_linux_list_value(TlArena *arena, const char *name, TlBytes bytes, unsigned item_size,
                            bool is_signed, bool big_endian)
{
    TlValue list = tl_value_container(name, TL_VALUE_LIST, arena, bytes.size / item_size);
    for (size_t at = 0; at + item_size <= bytes.size; at += item_size)
        tl_value_add(&list, number_value(NULL, bytes.data + at, item_size, is_signed, big_endian));
    return list;
}

static void show_as_address(TlEvent *event, TlValue *value, const TlLinuxField *field,
                            const TlLinuxCodeNamer *namer)
{
    value->base = 16;
    if (field->is_code && namer) {
        TlFrame frame;
        namer->find(namer->data, value->uint, &frame);
        value->symbol = tl_linux_name_frame(event->arena, &frame);
    }
}

void tl_linux_add_fields(TlEvent *event, TlValue *fields, const TlLinuxTracepoint *tracepoint,
                         TlBytes payload, bool common, const TlLinuxCodeNamer *namer)
{
    size_t room = 2 * payload.size; /* fields that overlap must not multiply the payload */
    bool big_endian = tracepoint->big_endian;
    size_t end = common ? tracepoint->n_common_fields : tracepoint->n_fields;
    for (size_t i = common ? 0 : tracepoint->n_common_fields; i < end; i++) {
        const TlLinuxField *field = &tracepoint->fields[i];
        if (!tl_bytes_has(payload, field->offset, field->size))
            continue;
        if (field->shape == TL_LINUX_SHAPE_NUMBER) {
            TlValue *value = tl_value_add(fields, number_value(field->name, payload.data + field->offset,
                                                               field->size, field->is_signed, big_endian));
            if (field->is_pointer || field->is_code)
                show_as_address(event, value, field, namer);
            continue;
        }
        TlBytes bytes = tl_bytes_clip(tl_linux_field_bytes(field, payload, big_endian), 0, room);
        room -= bytes.size;
        if (event->sole_path && !tl_path_starts_at(event->sole_path, field->name))
            continue;
        if (field->shape == TL_LINUX_SHAPE_TEXT)
            tl_value_add(fields, tl_value_text(field->name, (const char *)bytes.data, bytes.size));
        else
            tl_value_add(fields, tl_linux_list_value(event->arena, field->name, bytes, field->item_size,
                                                     field->is_signed, big_endian));
    }
}

void tl_linux_set_label(TlEvent *event, const TlLinuxTracepoint *tracepoint, TlBytes payload,
                        const TlLinuxCodeNamer *namer)
{
    if (tracepoint->print_format) {
        tl_linux_print(tracepoint->print_format, payload, namer, event->label);
        return;
    }
    TlValue fields = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, tracepoint->n_fields);
    tl_linux_add_fields(event, &fields, tracepoint, payload, false, namer);
    tl_value_append_members(event->label, &fields, TL_LINUX_MAX_LABEL);
}

bool tl_linux_find_number(const TlLinuxTracepoint *tracepoint, TlBytes payload, const char *name,
                          TlValue *value)
{
    for (size_t i = tracepoint->n_common_fields; i < tracepoint->n_fields; i++) {
        const TlLinuxField *field = &tracepoint->fields[i];
        if (!tl_path_starts_at(name, field->name))
            continue;
        if (field->shape != TL_LINUX_SHAPE_NUMBER || strchr(name, '.') ||
            !tl_bytes_has(payload, field->offset, field->size))
            return false;
        *value = number_value(field->name, payload.data + field->offset, field->size, field->is_signed,
                              tracepoint->big_endian);
        return true;
    }
    return false;
}

bool tl_linux_may_have_path(const TlLinuxTracepoint *tracepoint, const char *path)
{
    for (size_t i = 0; i < tracepoint->n_fields; i++) {
        if (tl_path_starts_at(path, tracepoint->fields[i].name))
            return true;
    }
    return false;
}
