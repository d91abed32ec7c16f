/* An event's label and fields. The n-th directive of the format takes the n-th argument. */
#include "formats/elog/decode.h"

#include "formats/elog/argument.h"

static const char *field_name(size_t index, TlArena *arena)
{
    static const char *const names[] = {"arg0", "arg1", "arg2", "arg3", "arg4", "arg5", "arg6", "arg7"};
    return index < G_N_ELEMENTS(names) ? names[index] : tl_arena_printf(arena, "arg%zu", index);
}

/* The directive decides the sign and the base, but a field keeps all its bits. */
static TlValue make_field(const char *name, const TlDirective *directive, const TlElogArgumentValue *argument)
{
    const TlElogArgument kind = argument->kind;
    if (kind.code == 'f')
        return tl_value_real(name, tl_elog_real(argument->bits, kind.size));
    if (kind.code != 't' && argument->text.data)
        return tl_value_text(name, (const char *)argument->text.data, argument->text.size);
    if (kind.code == 'i' && tl_directive_is_signed(directive))
        return tl_value_int(
            name,
            (int64_t)(kind.size == 8 ? argument->bits : tl_elog_visible_bits(directive, argument->bits)));
    TlValue field = tl_value_uint(name, argument->bits);
    field.base = (uint8_t)tl_directive_base(directive);
    field.labels = argument->labels;
    return field;
}

static void decode_arguments(TlReader *reader, const TlElog *log, const TlElogType *type, TlEvent *event,
                             TlDecodeParts parts)
{
    GString *label = parts & TL_DECODE_LABEL ? event->label : NULL;
    if (parts & TL_DECODE_FIELDS)
        event->fields = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, type->n_arguments);

    TlBytes format = type->format;
    TlDirective directive;
    for (size_t i = 0; i < type->n_arguments; i++) {
        TlElogArgumentValue argument;
        tl_elog_read_argument(reader, log, type, i, &argument);
        if (!tl_directive_next(&format, label, &directive))
            directive = (TlDirective){0};
        else if (label && label->len < TL_MAX_LABEL)
            tl_elog_append_argument(label, &directive, &argument);
        if (parts & TL_DECODE_FIELDS)
            tl_value_add(&event->fields, make_field(field_name(i, event->arena), &directive, &argument));
    }
    while (label && tl_directive_next(&format, label, &directive))
        tl_directive_append_source(label, &directive);
}

void tl_elog_decode(const TlElog *log, TlEvent *event, TlDecodeParts parts)
{
    TlReader reader = tl_reader(tl_bytes_clip(log->bytes, event->entry.locator, log->bytes.size), true);
    const uint16_t index = tl_reader_u16(&reader), track = tl_reader_u16(&reader);
    tl_reader_u64(&reader);    /* the time */
    if (index >= log->n_types) /* the file has changed since it was indexed */
        return;

    const TlElogType *type = &log->types[index];
    if (parts & (TL_DECODE_LABEL | TL_DECODE_FIELDS))
        decode_arguments(&reader, log, type, event, parts);
    if (parts & TL_DECODE_DETAILS) {
        event->details = tl_value_container(NULL, TL_VALUE_STRUCT, event->arena, 3);
        tl_value_add(&event->details,
                     tl_value_text("format", (const char *)type->format.data, type->format.size));
        tl_value_add(&event->details, tl_value_uint("code", index + 1U));
        tl_value_add(&event->details, tl_value_uint("track_id", track));
    }
}

bool tl_elog_read_field(const TlElog *log, uint64_t locator, const char *name, TlValue *value)
{
    if (name[0] != 'a' || name[1] != 'r' || name[2] != 'g' || !g_ascii_isdigit(name[3]) || name[4])
        return false;
    const size_t wanted = (size_t)(name[3] - '0');
    TlReader reader = tl_reader(tl_bytes_clip(log->bytes, locator, log->bytes.size), true);
    const uint16_t index = tl_reader_u16(&reader);
    tl_reader_take(&reader, sizeof(uint16_t) + sizeof(uint64_t)); /* the track and the time */
    if (index >= log->n_types || wanted >= log->types[index].n_arguments)
        return false;
    const TlElogArgument *kinds = log->types[index].arguments;
    if (kinds[wanted].code != 'i')
        return false;
    for (size_t i = 0; i < wanted; i++) {
        if (kinds[i].code == 's')
            return false;
        tl_elog_read_integer(&reader, kinds[i].size);
    }
    const uint64_t bits = tl_elog_read_integer(&reader, kinds[wanted].size);
    *value = tl_value_uint(name, bits);
    /* Only the directive says whether a larger number is negative. */
    return bits <= INT32_MAX;
}
