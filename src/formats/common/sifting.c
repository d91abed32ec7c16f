#include "formats/common/sifting.h"

/* In octal, with its sign. */
#define MAX_INTEGER_LENGTH 24

bool tl_sieve_next_directive(TlSieve *sieve, TlBytes *format, TlDirective *directive)
{
    g_autoptr(GString) literal = g_string_new(NULL);
    bool found = tl_directive_next(format, literal, directive);
    tl_sieve_add_literal(sieve, literal->str, literal->len);
    return found;
}

void tl_sieve_add_integer(TlSieve *sieve, const TlDirective *directive, const void *detail)
{
    const char *digits = directive->letter == 'x'   ? TL_HEX_CHARACTERS
                         : directive->letter == 'X' ? "0123456789ABCDEFX"
                                                    : TL_DECIMAL_CHARACTERS;
    g_autofree char *characters = g_strconcat(digits, directive->width || directive->blank ? " " : "",
                                              directive->plus ? "+" : "", NULL);
    tl_sieve_add_field(sieve, characters,
                       MAX_INTEGER_LENGTH + directive->width + (size_t)MAX(directive->precision, 0), detail);
}
