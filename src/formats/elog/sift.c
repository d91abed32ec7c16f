/* A form's id is the number of the event's type in the file. */
#include "formats/elog/sift.h"

#include "formats/common/sifting.h"
#include "formats/elog/argument.h"
#include "formats/elog/indexer.h"

typedef struct {
    size_t index; /* of the argument */
    TlDirective directive;
    bool is_integer; /* and then `directive` is as C has it */
} Field;

static void describe_field(TlSieve *sieve, TlElogArgument kind, Field *field)
{
    field->is_integer = tl_elog_shows_integer(kind, &field->directive) && field->directive.letter != 'c';
    if (field->is_integer) {
        field->directive = tl_elog_integer_directive(field->directive);
        tl_sieve_add_integer(sieve, &field->directive, field);
    } else {
        tl_sieve_add_field(sieve, kind.code == 'f' ? TL_REAL_CHARACTERS " Nty" : NULL, SIZE_MAX, field);
    }
}

static void describe(void *source, TlSieve *sieve)
{
    const TlElog *log = source;
    for (size_t number = 0; number < log->n_types; number++) {
        const TlElogType *type = &log->types[number];
        g_autofree char *name = tl_elog_type_name(type);
        if (!tl_sieve_begin_form(sieve, name, number, TL_MAX_LABEL))
            continue;
        TlBytes format = type->format;
        TlDirective directive;
        for (size_t i = 0; tl_sieve_next_directive(sieve, &format, &directive); i++) {
            if (i >= type->n_arguments) {
                tl_sieve_add_literal(sieve, (const char *)directive.source.data, directive.source.size);
                continue;
            }
            Field *field = tl_arena_new0(tl_sieve_arena(sieve), Field, 1);
            *field = (Field){.index = i, .directive = directive};
            describe_field(sieve, type->arguments[i], field);
        }
        tl_sieve_end_form(sieve);
    }
}

static TlVerdict sift_field(TlSifting *sifting, const TlLabelField *label_field,
                            const TlElogArgumentValue *value)
{
    const Field *field = label_field->detail;
    const TlDirective *directive = &field->directive;
    if (field->is_integer)
        return tl_sift_integer(sifting, label_field, directive, tl_elog_visible_bits(directive, value->bits));
    if (value->text.data && directive->letter == 's' && directive->width == 0 && directive->precision < 0)
        return tl_sift_text(sifting, label_field, (const char *)value->text.data, value->text.size);
    tl_elog_append_argument(sifting->text, directive, value);
    return tl_sift_written(sifting, label_field);
}

static TlVerdict sift(void *source, void *scratch G_GNUC_UNUSED, const TlEntry *entry, TlSifting *sifting)
{
    const TlElog *log = source;
    TlReader reader = tl_reader(tl_bytes_clip(log->bytes, entry->locator, log->bytes.size), true);
    const uint16_t number = tl_reader_u16(&reader);
    tl_reader_take(&reader, TL_ELOG_EVENT_HEAD - sizeof number);
    const TlLabelForm *form = tl_sieve_form(sifting->sieve, entry->type, number);
    TlVerdict verdict = form->verdict;
    for (size_t i = 0, index = 0; i < form->n_fields && verdict == TL_VERDICT_DROP; index++) {
        TlElogArgumentValue value;
        tl_elog_read_argument(&reader, log, &log->types[number], index, &value);
        if (index == ((const Field *)form->fields[i].detail)->index)
            verdict = sift_field(sifting, &form->fields[i++], &value);
    }
    return verdict;
}

const TlSieveClass tl_elog_sieve_class = {describe, sift};
