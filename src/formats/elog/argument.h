/* Reads one argument of an event, and shows it as its directive asks. */
#pragma once

#include "formats/common/directive.h"
#include "formats/elog/encoding.h"
#include "formats/elog/tables.h"

typedef struct {
    TlElogArgument kind;
    uint64_t bits;
    TlBytes text;              /* `data` is NULL if there is none */
    const char *const *labels; /* of an enumeration */
} TlElogArgumentValue;

static inline void tl_elog_read_argument(TlReader *reader, const TlElog *log, const TlElogType *type,
                                         size_t index, TlElogArgumentValue *argument)
{
    static const char *const no_labels[] = {NULL};
    *argument = (TlElogArgumentValue){.kind = type->arguments[index]};
    if (argument->kind.code == 's') {
        argument->text = tl_bytes_until_nul(tl_elog_read_string(reader),
                                            argument->kind.size ? argument->kind.size : TL_MAX_LABEL);
        return;
    }
    argument->bits = tl_elog_read_integer(reader, argument->kind.size);
    if (argument->kind.code == 'T') {
        tl_string_table_find(log->strings, argument->bits, TL_MAX_LABEL, &argument->text);
    } else if (argument->kind.code == 't') {
        argument->labels =
            argument->bits < type->n_enum_strings ? &type->labels[2 * argument->bits] : no_labels;
        if (*argument->labels)
            argument->text =
                (TlBytes){(const uint8_t *)*argument->labels, strnlen(*argument->labels, TL_MAX_LABEL)};
    }
}

/* Without l, L or w a directive sees only the low 32 bits. */
static inline uint64_t tl_elog_visible_bits(const TlDirective *directive, uint64_t bits)
{
    if (directive->wide)
        return bits;
    return tl_directive_is_signed(directive) ? (uint64_t)(int32_t)bits : (uint32_t)bits;
}

/* Whether it is shown as a number or a character, and the directive of C that gives the same number. */
bool tl_elog_shows_integer(TlElogArgument kind, const TlDirective *directive);
TlDirective tl_elog_integer_directive(TlDirective directive);

void tl_elog_append_argument(GString *out, const TlDirective *directive, const TlElogArgumentValue *argument);
