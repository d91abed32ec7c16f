#include "formats/elog/argument.h"

#include "base/text.h"
#include "formats/elog/real.h"

bool tl_elog_shows_integer(TlElogArgument kind, const TlDirective *directive)
{
    return kind.code == 'i' || (kind.code != 's' && kind.code != 'f' && tl_directive_base(directive));
}

TlDirective tl_elog_integer_directive(TlDirective directive)
{
    if (directive.letter == 'p') {
        directive.letter = 'x';
        directive.alternate = directive.wide = true;
    } else if (!tl_directive_base(&directive)) {
        directive.letter = 'u';
        directive.wide = true;
    }
    directive.plus = false; /* to vppinfra it means "align right" */
    directive.precision = -1;
    return directive;
}

static void append_integer(GString *out, const TlDirective *written, uint64_t bits)
{
    if (written->letter == 'c') {
        tl_directive_append_byte(out, written, (uint8_t)bits);
        return;
    }
    const TlDirective directive = tl_elog_integer_directive(*written);
    tl_directive_append_integer(out, &directive, tl_elog_visible_bits(&directive, bits));
}

static void append_text(GString *out, const TlDirective *directive, const TlElogArgumentValue *argument)
{
    const size_t start = out->len;
    if (argument->text.data)
        tl_directive_append_text(out, directive, argument->text);
    else
        tl_directive_append_missing(out, argument->bits);
    if (directive->letter == 'S')
        g_strdelimit(out->str + start, "_", ' ');
}

/* Where the directive does not suit the argument, the argument is shown in its own plain way. */
void tl_elog_append_argument(GString *out, const TlDirective *directive, const TlElogArgumentValue *argument)
{
    const char code = argument->kind.code;
    if (code == 'f' && (directive->letter == 'f' || directive->letter == 'e' || directive->letter == 'g'))
        tl_elog_append_real(out, directive, tl_elog_real(argument->bits, argument->kind.size));
    else if (code == 'f')
        tl_text_append_real(out, tl_elog_real(argument->bits, argument->kind.size));
    else if (tl_elog_shows_integer(argument->kind, directive))
        append_integer(out, directive, argument->bits);
    else
        append_text(out, directive, argument);
}
