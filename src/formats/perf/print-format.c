#include "formats/perf/print-format.h"

#include "base/text.h"
#include "formats/directive.h"
#include "formats/perf/expression-parser.h"
#include "formats/perf/print-pointer.h"

#define NO_PRECISION (-1)

/* Some text, and then a conversion. */
typedef struct {
    const char *text;
    size_t text_length;
    TlDirective directive; /* its letter is NUL for none */
    uint8_t size;          /* of an integer */
    bool is_plain;         /* without flags, width and precision */
    char suffix[8];        /* the letters behind %p */
    const TlPerfExpression *argument, *width_argument, *precision_argument;
} Step;

struct TlPerfPrintFormat {
    const TlPerfKernel *kernel;
    const Step *steps;
    size_t n_steps;
};

typedef struct {
    const char *at;
    TlPerfExpressionParser arguments;
    bool failed;
} Parser;

static const TlPerfExpression *take_argument(Parser *parser)
{
    const TlPerfExpression *expression = tl_perf_parse_argument(&parser->arguments);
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

static int parse_amount(Parser *parser, const TlPerfExpression **argument)
{
    int amount = 0;
    if (take_character(parser, '*'))
        *argument = take_argument(parser);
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
    step->argument = take_argument(parser);
    if (step->argument && step->argument->kind == TL_PERF_EXPRESSION_FIELD && shows_symbol(step))
        step->argument->field->is_code = true;
}

const TlPerfPrintFormat *tl_perf_print_format_compile(const char *text, const TlPerfTracepoint *tracepoint,
                                                      const TlPerfKernel *kernel, TlArena *arena)
{
    Parser parser = {.arguments = {.at = text, .tracepoint = tracepoint, .kernel = kernel, .arena = arena}};
    const TlPerfExpression *literal = take_argument(&parser);
    if (!literal || literal->kind != TL_PERF_EXPRESSION_CONSTANT)
        return NULL;
    parser.at = literal->text;
    size_t room = 1;
    for (const char *at = parser.at; *at; at++)
        room += *at == '%';
    Step *steps = tl_arena_new0(arena, Step, room);
    size_t n_steps = 0;
    while (*parser.at && !parser.failed) {
        Step *step = &steps[n_steps++];
        step->text = parser.at;
        step->text_length = strcspn(parser.at, "%");
        parser.at += step->text_length;
        if (!take_character(&parser, '%'))
            break;
        if (take_character(&parser, '%'))
            step->text_length++;
        else
            parse_conversion(&parser, step);
    }
    if (parser.failed)
        return NULL;
    TlPerfPrintFormat *format = tl_arena_new0(arena, TlPerfPrintFormat, 1);
    *format = (TlPerfPrintFormat){kernel, steps, n_steps};
    return format;
}

/* With the amounts that a * stands for. */
static TlDirective complete_directive(const Step *step, const TlPerfScope *scope)
{
    TlDirective directive = step->directive;
    if (step->width_argument) {
        int width = (int32_t)tl_perf_expression_number(step->width_argument, scope);
        width = CLAMP(width, -TL_MAX_WIDTH, TL_MAX_WIDTH);
        directive.left |= width < 0;
        directive.width = (unsigned)ABS(width);
    }
    if (step->precision_argument) {
        int precision = (int32_t)tl_perf_expression_number(step->precision_argument, scope);
        directive.precision = CLAMP(precision, NO_PRECISION, TL_PERF_MAX_LABEL);
    }
    return directive;
}

static inline uint64_t integer_of(const Step *step, const TlPerfScope *scope)
{
    uint64_t number = tl_perf_expression_number(step->argument, scope);
    return tl_directive_is_signed(&step->directive) ? (uint64_t)tl_perf_sign_extend(number, step->size)
                                                    : number & UINT64_MAX >> (64 - 8 * step->size);
}

static void append_symbol(GString *out, const Step *step, TlPerfDecoding *decoding, uint64_t address)
{
    TlFrame frame;
    tl_perf_find_frame(decoding, address, TL_PERF_MODE_UNKNOWN, &frame);
    if (g_ascii_islower(step->suffix[0]))
        frame.offset = 0;
    tl_frame_append_name(out, &frame);
}

static void append_pointer(GString *out, const Step *step, const TlDirective *directive,
                           const TlPerfScope *scope, TlPerfDecoding *decoding)
{
    TlBytes pointee = tl_perf_expression_bytes(step->argument, scope);
    if (step->suffix[0] == 'h') /* the width says how many bytes there are */
        pointee = tl_bytes_clip(pointee, 0, step->is_plain ? 1 : directive->width);
    uint64_t address = tl_perf_expression_number(step->argument, scope);
    if (shows_symbol(step))
        append_symbol(out, step, decoding, address);
    else if (!tl_perf_append_pointee(out, step->suffix, pointee, scope->kernel))
        tl_text_append_hex(out, address);
}

static void append_conversion(GString *out, const Step *step, const TlPerfScope *scope,
                              TlPerfDecoding *decoding)
{
    const TlDirective directive = complete_directive(step, scope);
    size_t start = out->len;
    if (directive.letter == 's') {
        tl_perf_expression_append(step->argument, scope, out);
        if (directive.precision != NO_PRECISION)
            g_string_truncate(out, start + (size_t)directive.precision);
        tl_directive_pad(out, start, &directive);
    } else if (directive.letter == 'p') {
        append_pointer(out, step, &directive, scope, decoding);
        if (step->suffix[0] != 'b') /* a mask's width is its number of bits */
            tl_directive_pad(out, start, &directive);
    } else if (directive.letter == 'c') {
        tl_directive_append_byte(out, &directive, (uint8_t)integer_of(step, scope));
    } else {
        tl_directive_append_integer(out, &directive, integer_of(step, scope));
    }
}

/* Nearly all conversions are one of these. */
static inline bool append_plain(GString *out, const Step *step, const TlPerfScope *scope)
{
    switch (step->directive.letter) {
    case 's':
        tl_perf_expression_append(step->argument, scope, out);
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

void tl_perf_print(const TlPerfPrintFormat *format, TlPerfDecoding *decoding, TlBytes payload, GString *out)
{
    const TlPerfScope scope = {format->kernel, payload};
    for (size_t i = 0; i < format->n_steps && out->len < TL_PERF_MAX_LABEL; i++) {
        const Step *step = &format->steps[i];
        tl_text_append(out, step->text, step->text_length);
        if (step->directive.letter && !(step->is_plain && append_plain(out, step, &scope)))
            append_conversion(out, step, &scope, decoding);
    }
    if (out->len > 0 && out->str[out->len - 1] == '\n')
        g_string_truncate(out, out->len - 1);
}
