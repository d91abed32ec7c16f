/* What the formats with printf-like labels share for searching them (see model/sieve.h). */
#pragma once

#include "formats/common/directive.h"
#include "model/sieve.h"

/* As tl_directive_next(), with the text before the directive added to the sieve's form. */
bool tl_sieve_next_directive(TlSieve *sieve, TlBytes *format, TlDirective *directive);

/* These two are for a field that tl_directive_append_integer() shows. */
void tl_sieve_add_integer(TlSieve *sieve, const TlDirective *directive, const void *detail);

static inline TlVerdict tl_sift_integer(TlSifting *sifting, const TlLabelField *field,
                                        const TlDirective *directive, uint64_t value)
{
    if (directive->width == 0 && directive->precision < 0 && !directive->plus && !directive->blank) {
        if (directive->letter == 'x')
            return tl_sift_hex(sifting, field, value, directive->alternate && value != 0);
        if (directive->letter == 'u' || tl_directive_is_signed(directive))
            return tl_sift_decimal(sifting, field, value, directive->letter != 'u');
    }
    tl_directive_append_integer(sifting->text, directive, value);
    return tl_sift_written(sifting, field);
}
