#include "formats/linux/print-format.h"

#include "base/text.h"
#include "formats/common/sifting.h"
#include "formats/linux/expression-parser.h"
#include "formats/linux/print-pointer.h"
#include "formats/linux/tracing-data.h"
#include "symbols/symbols.h"

#define NO_PRECISION (-1)
#define IS_TEXT 0 /* as the size of an argument */

/* Some text, and then a conversion. */
typedef struct {
    const char *text;
    size_t text_length;
    TlDirective directive; /* its letter is NUL for none */
    uint8_t size;          /* of an integer */
    bool is_plain;         /* without flags, width and precision */
    char suffix[8];        /* the letters behind %p */
    const TlLinuxExpression *argument, *width_argument, *precision_argument;
} Step;

struct TlLinuxPrintFormat {
    const TlLinuxKernel *kernel;
    const Step *steps;
    size_t n_steps;
};

typedef struct {
    const char *at;
    TlLinuxExpressionParser arguments;
    bool failed;
    /* For trace_printk(), whose arguments are values in place of expressions. A step has up to three. */
    TlReader *packed;
    TlLinuxExpression values[3];
    size_t n_values;
} Parser;

/* The kernel's vbin_printf() aligns a number to its size, but to 4 bytes at most. A text lies in place. */
static const TlLinuxExpression *unpack_argument(Parser *parser, unsigned size)
{
    TlReader *packed = parser->packed;
    TlLinuxExpression *value = &parser->values[parser->n_values++ % G_N_ELEMENTS(parser->values)];
    *value = (TlLinuxExpression){.kind = TL_LINUX_EXPRESSION_CONSTANT};
    if (size == IS_TEXT) {
        value->text = tl_linux_read_name(packed);
    } else {
        tl_reader_take(packed, -packed->offset % MIN(size, 4));
        const uint8_t *at = tl_reader_take(packed, size);
        value->number = at ? tl_linux_peek_number(at, size, packed->big_endian) : 0;
    }
    return packed->overrun ? NULL : value;
}

static const TlLinuxExpression *take_argument(Parser *parser, unsigned size)
{
    const TlLinuxExpression *expression =
        parser->packed ? unpack_argument(parser, size) : tl_linux_parse_argument(&parser->arguments);
    parser->failed |= !expression;
    return expression;
}

static bool take_character(Parser *parser, char wanted)
{
    if (*parser->at != wanted)
        return false;
    parser->at++;
    return true;
}

static int parse_amount(Parser *parser, const TlLinuxExpression **argument)
{
    int amount = 0;
    if (take_character(parser, '*'))
        *argument = take_argument(parser, 4);
    for (; g_ascii_isdigit(*parser->at); parser->at++)
        amount = MIN(amount * 10 + *parser->at - '0', TL_MAX_WIDTH);
    return amount;
}

static void parse_style(Parser *parser, Step *step)
{
    const char *start = parser->at;
    TlDirective *directive = &step->directive;
    for (; *parser->at && strchr("-0#+ ", *parser->at); parser->at++) {
        directive->left |= *parser->at == '-';
        directive->zeros |= *parser->at == '0';
        directive->alternate |= *parser->at == '#';
        directive->plus |= *parser->at == '+';
        directive->blank |= *parser->at == ' ';
    }
    directive->width = (unsigned)parse_amount(parser, &step->width_argument);
    directive->precision =
        take_character(parser, '.') ? parse_amount(parser, &step->precision_argument) : NO_PRECISION;
    step->is_plain = parser->at == start;
}

static uint8_t parse_size(Parser *parser)
{
    if (take_character(parser, 'h'))
        return take_character(parser, 'h') ? 1 : 2;
    if (take_character(parser, 'L'))
        return 8;
    if (take_character(parser, 'l'))
        return take_character(parser, 'l') ? 8 : (uint8_t)parser->arguments.kernel->long_size;
    if (take_character(parser, 'z') || take_character(parser, 'Z') || take_character(parser, 't'))
        return (uint8_t)parser->arguments.kernel->long_size;
    return 4;
}

static bool shows_symbol(const Step *step)
{
    return step->directive.letter == 'p' && step->suffix[0] && strchr("sSfFB", step->suffix[0]);
}

static unsigned packed_size(const Parser *parser, const Step *step)
{
    if (step->directive.letter == 'p')
        return parser->arguments.kernel->long_size;
    return step->directive.letter == 's' ? IS_TEXT : step->directive.letter == 'c' ? 1 : step->size;
}

static void parse_conversion(Parser *parser, Step *step)
{
    parse_style(parser, step);
    step->size = parse_size(parser);
    if (!*parser->at || !strchr("diuxXocsp", *parser->at)) {
        parser->failed = true;
        return;
    }
    step->directive.letter = *parser->at++;
    for (size_t length = 0; step->directive.letter == 'p' && g_ascii_isalnum(*parser->at); parser->at++) {
        if (length < sizeof step->suffix - 1)
            step->suffix[length++] = *parser->at;
    }
    /* What a pointer points to may be gone later, so the kernel packs it as finished text. */
    if (parser->packed && step->suffix[0] && !strchr("sSfFxKe", step->suffix[0]))
        step->directive.letter = 's';
    step->argument = take_argument(parser, packed_size(parser, step));
    if (step->argument && step->argument->kind == TL_LINUX_EXPRESSION_FIELD && shows_symbol(step))
        step->argument->field->is_code = true;
}

static void parse_step(Parser *parser, Step *step)
{
    step->text = parser->at;
    step->text_length = strcspn(parser->at, "%");
    parser->at += step->text_length;
    if (!take_character(parser, '%'))
        return;
    if (take_character(parser, '%'))
        step->text_length++;
    else
        parse_conversion(parser, step);
}

const TlLinuxPrintFormat *tl_linux_print_format_compile(const char *text, const TlLinuxTracepoint *tracepoint,
                                                        const TlLinuxKernel *kernel, TlArena *arena)
{
    Parser parser = {.arguments = {.at = text, .tracepoint = tracepoint, .kernel = kernel, .arena = arena}};
    const TlLinuxExpression *literal = take_argument(&parser, IS_TEXT);
    if (!literal || literal->kind != TL_LINUX_EXPRESSION_CONSTANT)
        return NULL;
    parser.at = literal->text;
    size_t room = 1;
    for (const char *at = parser.at; *at; at++)
        room += *at == '%';
    Step *steps = tl_arena_new0(arena, Step, room);
    size_t n_steps = 0;
    while (*parser.at && !parser.failed)
        parse_step(&parser, &steps[n_steps++]);
    if (parser.failed)
        return NULL;
    TlLinuxPrintFormat *format = tl_arena_new0(arena, TlLinuxPrintFormat, 1);
    *format = (TlLinuxPrintFormat){kernel, steps, n_steps};
    return format;
}

/* With the amounts that a * stands for. */
static TlDirective complete_directive(const Step *step, const TlLinuxScope *scope)
{
    TlDirective directive = step->directive;
    if (step->width_argument) {
        int width = (int32_t)tl_linux_expression_number(step->width_argument, scope);
        width = CLAMP(width, -TL_MAX_WIDTH, TL_MAX_WIDTH);
        directive.left |= width < 0;
        directive.width = (unsigned)ABS(width);
    }
    if (step->precision_argument) {
        int precision = (int32_t)tl_linux_expression_number(step->precision_argument, scope);
        directive.precision = CLAMP(precision, NO_PRECISION, TL_LINUX_MAX_LABEL);
    }
    return directive;
}

static inline uint64_t fit_integer(const Step *step, uint64_t number)
{
    return tl_directive_is_signed(&step->directive) ? (uint64_t)tl_linux_sign_extend(number, step->size)
                                                    : number & UINT64_MAX >> (64 - 8 * step->size);
}

static inline uint64_t integer_of(const Step *step, const TlLinuxScope *scope)
{
    return fit_integer(step, tl_linux_expression_number(step->argument, scope));
}

static void append_symbol(GString *out, const Step *step, const TlLinuxCodeNamer *namer, uint64_t address)
{
    TlFrame frame;
    namer->find(namer->data, address, &frame);
    if (g_ascii_islower(step->suffix[0]))
        frame.offset = 0;
    tl_frame_append_name(out, &frame);
}

static void append_pointer(GString *out, const Step *step, const TlDirective *directive,
                           const TlLinuxScope *scope, const TlLinuxCodeNamer *namer)
{
    TlBytes pointee = tl_linux_expression_bytes(step->argument, scope);
    if (step->suffix[0] == 'h') /* the width says how many bytes there are */
        pointee = tl_bytes_clip(pointee, 0, step->is_plain ? 1 : directive->width);
    uint64_t address = tl_linux_expression_number(step->argument, scope);
    if (namer && shows_symbol(step))
        append_symbol(out, step, namer, address);
    else if (!tl_linux_append_pointee(out, step->suffix, pointee, scope->kernel))
        tl_text_append_hex(out, address);
}

static void append_conversion(GString *out, const Step *step, const TlLinuxScope *scope,
                              const TlLinuxCodeNamer *namer)
{
    const TlDirective directive = complete_directive(step, scope);
    size_t start = out->len;
    if (directive.letter == 's') {
        tl_linux_expression_append(step->argument, scope, out);
        if (directive.precision != NO_PRECISION)
            g_string_truncate(out, start + (size_t)directive.precision);
        tl_directive_pad(out, start, &directive);
    } else if (directive.letter == 'p') {
        append_pointer(out, step, &directive, scope, namer);
        if (step->suffix[0] != 'b') /* a mask's width is its number of bits */
            tl_directive_pad(out, start, &directive);
    } else if (directive.letter == 'c') {
        tl_directive_append_byte(out, &directive, (uint8_t)integer_of(step, scope));
    } else {
        tl_directive_append_integer(out, &directive, integer_of(step, scope));
    }
}

/* Nearly all conversions are one of these. */
static inline bool append_plain(GString *out, const Step *step, const TlLinuxScope *scope)
{
    switch (step->directive.letter) {
    case 's':
        tl_linux_expression_append(step->argument, scope, out);
        return true;
    case 'd':
        tl_text_append_int(out, (int64_t)integer_of(step, scope));
        return true;
    case 'u':
        tl_text_append_uint(out, integer_of(step, scope));
        return true;
    case 'x':
        tl_text_append_digits(out, integer_of(step, scope), 16, 1);
        return true;
    default:
        return false;
    }
}

static inline void append_step(GString *out, const Step *step, const TlLinuxScope *scope,
                               const TlLinuxCodeNamer *namer)
{
    tl_text_append(out, step->text, step->text_length);
    if (step->directive.letter && !(step->is_plain && append_plain(out, step, scope)))
        append_conversion(out, step, scope, namer);
}

void tl_linux_print(const TlLinuxPrintFormat *format, TlBytes payload, const TlLinuxCodeNamer *namer,
                    GString *out)
{
    const TlLinuxScope scope = {format->kernel, payload};
    for (size_t i = 0; i < format->n_steps && out->len < TL_LINUX_MAX_LABEL; i++)
        append_step(out, &format->steps[i], &scope, namer);
    if (out->len > 0 && out->str[out->len - 1] == '\n')
        g_string_truncate(out, out->len - 1);
}

static bool is_fixed_integer(const Step *step)
{
    return tl_directive_base(&step->directive) && !step->width_argument && !step->precision_argument;
}

/* A text that is shown as the payload has it. */
static const TlLinuxField *plain_text_field(const Step *step)
{
    bool is_field =
        step->directive.letter == 's' && step->is_plain && step->argument->kind == TL_LINUX_EXPRESSION_FIELD;
    return is_field && step->argument->field->shape == TL_LINUX_SHAPE_TEXT ? step->argument->field : NULL;
}

/* The detail of a label's field. */
typedef struct {
    const Step *step;
    bool is_integer;
    TlLinuxField item; /* where it lies, if it is an item of an array at a fixed place. Else its size is 0 */
} Sifted;

static TlLinuxField find_fixed_item(const TlLinuxExpression *expression)
{
    const TlLinuxExpression *const *operands = expression->operands;
    if (expression->kind != TL_LINUX_EXPRESSION_ITEM || operands[0]->kind != TL_LINUX_EXPRESSION_FIELD ||
        operands[1]->kind != TL_LINUX_EXPRESSION_CONSTANT)
        return (TlLinuxField){0};
    const TlLinuxField *array = operands[0]->field;
    uint64_t index = operands[1]->number;
    if (array->location != TL_LINUX_FIELD_FIXED || index >= array->size / MAX(array->item_size, 1) ||
        array->offset + index * array->item_size > UINT32_MAX)
        return (TlLinuxField){0};
    return (TlLinuxField){.offset = (uint32_t)(array->offset + index * array->item_size),
                          .size = array->item_size};
}

void tl_linux_print_describe(const TlLinuxPrintFormat *format, TlSieve *sieve)
{
    for (const Step *step = format->steps; step < format->steps + format->n_steps; step++) {
        tl_sieve_add_literal(sieve, step->text, step->text_length);
        if (!step->directive.letter)
            continue;
        Sifted *sifted = tl_arena_new0(tl_sieve_arena(sieve), Sifted, 1);
        *sifted = (Sifted){step, is_fixed_integer(step), find_fixed_item(step->argument)};
        const TlLinuxField *text = plain_text_field(step);
        bool is_bounded = text && text->location == TL_LINUX_FIELD_FIXED && text->size > 0;
        if (sifted->is_integer)
            tl_sieve_add_integer(sieve, &step->directive, sifted);
        else
            tl_sieve_add_field(sieve, NULL, is_bounded ? text->size : SIZE_MAX, sifted);
    }
}

static inline TlVerdict sift_step(const TlLabelField *field, const TlLinuxScope *scope,
                                  const TlLinuxCodeNamer *namer, TlSifting *sifting)
{
    const Sifted *sifted = field->detail;
    const Step *step = sifted->step;
    if (sifted->is_integer) {
        uint64_t number = sifted->item.size > 0 ? tl_linux_field_number(&sifted->item, scope->payload,
                                                                        scope->kernel->big_endian)
                                                : tl_linux_expression_number(step->argument, scope);
        return tl_sift_integer(sifting, field, &step->directive, fit_integer(step, number));
    }
    const TlLinuxField *text = plain_text_field(step);
    if (text) {
        TlBytes bytes = tl_linux_field_bytes(text, scope->payload, scope->kernel->big_endian);
        return tl_sift_text(sifting, field, (const char *)bytes.data,
                            strnlen((const char *)bytes.data, bytes.size));
    }
    append_conversion(sifting->text, step, scope, namer);
    return tl_sift_written(sifting, field);
}

TlVerdict tl_linux_print_sift(const TlLinuxPrintFormat *format, const TlLabelForm *form, TlBytes payload,
                              const TlLinuxCodeNamer *namer, TlSifting *sifting)
{
    const TlLinuxScope scope = {format->kernel, payload};
    TlVerdict verdict = form->verdict;
    for (size_t i = 0; i < form->n_fields && verdict == TL_VERDICT_DROP; i++)
        verdict = sift_step(&form->fields[i], &scope, namer, sifting);
    return verdict;
}

void tl_linux_print_packed(const char *format, TlBytes arguments, const TlLinuxKernel *kernel,
                           const TlLinuxCodeNamer *namer, GString *out)
{
    TlReader packed = tl_reader(arguments, kernel->big_endian);
    Parser parser = {.at = format, .arguments.kernel = kernel, .packed = &packed};
    const TlLinuxScope scope = {kernel, arguments};
    while (*parser.at && !parser.failed && out->len < TL_LINUX_MAX_LABEL) {
        Step step = {0};
        parse_step(&parser, &step);
        if (parser.failed)
            tl_text_append(out, step.text, strnlen(step.text, TL_LINUX_MAX_LABEL));
        else
            append_step(out, &step, &scope, namer);
    }
}
