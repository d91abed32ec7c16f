#include "formats/perf/expression.h"

#include "base/text.h"

#include <event-parse.h>
#include <stdlib.h>

#define MAX_DEPTH 200

/* An operator of C as a number: OPERATOR('<', '=') */
#define OPERATOR(first, second) ((first) | (second) << 8)

typedef enum {
    CONSTANT, /* `number` and `text` */
    FIELD,
    LENGTH,   /* of the field, in bytes */
    ITEM,     /* operands[0][operands[1]] */
    BINARY,   /* `number` is the operator; a cast is an `and` with a mask */
    CHOICE,   /* operands[0] ? operands[1] : operands[2] */
    FLAGS,    /* __print_flags(operands[0], text, names) */
    SYMBOLIC, /* __print_symbolic(operands[0], names) */
    HEX,      /* __print_hex(operands[0], operands[1]), with `text` between the bytes */
    ARRAY,    /* __print_array(operands[0], operands[1], operands[2]) */
    BITMASK,
} Kind;

typedef struct {
    uint64_t value;
    const char *text;
    bool is_known; /* else the kernel left the name of a constant in its place */
} Name;

struct TlPerfExpression {
    Kind kind;
    uint64_t number;
    const char *text;
    TlPerfField *field;
    const TlPerfExpression *operands[3];
    Name *names;
    size_t n_names;
};

typedef struct {
    const TlPerfTracepoint *tracepoint;
    TlArena *arena;
    unsigned depth;
    bool failed;
} Compiler;

static const TlPerfExpression *compile(Compiler *compiler, const struct tep_print_arg *argument);

const char *tl_perf_unescape(const char *literal, TlArena *arena)
{
    char *text = tl_arena_strdup(arena, literal);
    char *out = text;
    for (const char *in = literal; *in; in++) {
        const char *letter = in[0] == '\\' && in[1] ? strchr("ntr\\\"", in[1]) : NULL;
        if (letter) {
            *out++ = "\n\t\r\\\""[strcspn("ntr\\\"", (const char[]){*letter, '\0'})];
            in++;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return text;
}

/* As in perf, all is done in 64 bits without a sign. */
static uint64_t operate(uint64_t operation, uint64_t left, uint64_t right)
{
    switch (operation) {
    case '&':
        return left & right;
    case '|':
        return left | right;
    case '^':
        return left ^ right;
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '/':
        return right ? left / right : 0;
    case '%':
        return right ? left % right : 0;
    case '~':
        return ~right;
    case '!':
        return !right;
    case '<':
        return left < right;
    case '>':
        return left > right;
    case OPERATOR('<', '<'):
        return left << (right & 63);
    case OPERATOR('>', '>'):
        return left >> (right & 63);
    case OPERATOR('<', '='):
        return left <= right;
    case OPERATOR('>', '='):
        return left >= right;
    case OPERATOR('=', '='):
        return left == right;
    case OPERATOR('!', '='):
        return left != right;
    case OPERATOR('&', '&'):
        return left && right;
    case OPERATOR('|', '|'):
        return left || right;
    default:
        return 0;
    }
}

static uint64_t mask_of_type(const char *type)
{
    static const struct {
        const char *type;
        uint64_t mask;
    } masks[] = {
        {"u8", UINT8_MAX},   {"s8", UINT8_MAX},   {"char", UINT8_MAX},
        {"u16", UINT16_MAX}, {"s16", UINT16_MAX}, {"short", UINT16_MAX},
        {"u32", UINT32_MAX}, {"s32", UINT32_MAX}, {"int", UINT32_MAX},
    };
    if (g_str_has_prefix(type, "unsigned "))
        type += strlen("unsigned ");
    for (size_t i = 0; i < G_N_ELEMENTS(masks); i++) {
        if (g_str_equal(type, masks[i].type))
            return masks[i].mask;
    }
    return UINT64_MAX;
}

static TlPerfExpression constant(uint64_t number, const char *text)
{
    return (TlPerfExpression){.kind = CONSTANT, .number = number, .text = text};
}

static const TlPerfExpression *keep(Compiler *compiler, TlPerfExpression expression)
{
    TlPerfExpression *kept = tl_arena_alloc(compiler->arena, sizeof expression);
    *kept = expression;
    return kept;
}

static TlPerfExpression fail(Compiler *compiler)
{
    compiler->failed = true;
    return constant(0, "");
}

static TlPerfExpression about_field(Compiler *compiler, Kind kind, const char *name)
{
    TlPerfField *field = tl_perf_tracepoint_field(compiler->tracepoint, name);
    return field ? (TlPerfExpression){.kind = kind, .field = field} : fail(compiler);
}

static TlPerfExpression with_operands(Compiler *compiler, Kind kind, const struct tep_print_arg *first,
                                      const struct tep_print_arg *second, const struct tep_print_arg *third)
{
    return (TlPerfExpression){
        .kind = kind,
        .operands = {compile(compiler, first), compile(compiler, second), compile(compiler, third)}};
}

static TlPerfExpression binary(uint64_t operation, const TlPerfExpression *left,
                               const TlPerfExpression *right)
{
    if (left->kind == CONSTANT && right->kind == CONSTANT)
        return constant(operate(operation, left->number, right->number), "");
    return (TlPerfExpression){.kind = BINARY, .number = operation, .operands = {left, right}};
}

static TlPerfExpression compile_cast(Compiler *compiler, const struct tep_print_arg_typecast *cast)
{
    const TlPerfExpression *item = compile(compiler, cast->item);
    uint64_t mask = cast->type ? mask_of_type(cast->type) : UINT64_MAX;
    return mask == UINT64_MAX ? *item : binary('&', item, keep(compiler, constant(mask, "")));
}

static TlPerfExpression compile_operator(Compiler *compiler, const struct tep_print_arg_op *op)
{
    if (!op->op || !op->op[0])
        return fail(compiler);
    if (op->op[0] == '[')
        return with_operands(compiler, ITEM, op->left, op->right, NULL);
    if (op->op[0] != '?') {
        const TlPerfExpression *left = compile(compiler, op->left);
        return binary(OPERATOR((uint8_t)op->op[0], (uint8_t)op->op[1]), left, compile(compiler, op->right));
    }
    if (!op->right || op->right->type != TEP_PRINT_OP)
        return fail(compiler);
    return with_operands(compiler, CHOICE, op->left, op->right->op.left, op->right->op.right);
}

/* Kernels before 4.1 left these unexpanded. */
static bool find_old_constant(const char *name, uint64_t *value)
{
    static const char *const softirqs[] = {
        "HI_SOFTIRQ",           "TIMER_SOFTIRQ",   "NET_TX_SOFTIRQ", "NET_RX_SOFTIRQ",  "BLOCK_SOFTIRQ",
        "BLOCK_IOPOLL_SOFTIRQ", "TASKLET_SOFTIRQ", "SCHED_SOFTIRQ",  "HRTIMER_SOFTIRQ", "RCU_SOFTIRQ",
    };
    for (*value = 0; *value < G_N_ELEMENTS(softirqs); ++*value) {
        if (g_str_equal(name, softirqs[*value]))
            return true;
    }
    return false;
}

static TlPerfExpression with_names(Compiler *compiler, Kind kind, const struct tep_print_arg *value,
                                   const struct tep_print_flag_sym *list, const char *separator)
{
    TlPerfExpression expression = with_operands(compiler, kind, value, NULL, NULL);
    expression.text = tl_perf_unescape(separator ? separator : "", compiler->arena);
    size_t count = 0;
    for (const struct tep_print_flag_sym *item = list; item; item = item->next)
        count++;
    expression.names = tl_arena_new0(compiler->arena, Name, count);
    for (; list; list = list->next) {
        if (!list->value || !list->str)
            continue;
        Name *name = &expression.names[expression.n_names++];
        name->text = tl_perf_unescape(list->str, compiler->arena);
        name->value = g_ascii_strtoull(list->value, NULL, 0);
        name->is_known = g_ascii_isdigit(list->value[list->value[0] == '-']) ||
                         find_old_constant(list->value, &name->value);
    }
    return expression;
}

static TlPerfExpression literal(Compiler *compiler, const char *text)
{
    return text ? constant(g_ascii_strtoull(text, NULL, 0), tl_perf_unescape(text, compiler->arena))
                : fail(compiler);
}

static TlPerfExpression translate(Compiler *compiler, const struct tep_print_arg *argument)
{
    switch (argument->type) {
    case TEP_PRINT_NULL:
        return constant(0, "");
    case TEP_PRINT_ATOM:
        return literal(compiler, argument->atom.atom);
    case TEP_PRINT_FIELD:
        return about_field(compiler, FIELD, argument->field.name);
    case TEP_PRINT_STRING:
        return about_field(compiler, FIELD, argument->string.string);
    case TEP_PRINT_DYNAMIC_ARRAY:
    case TEP_PRINT_DYNAMIC_ARRAY_LEN:
        return about_field(compiler, argument->type == TEP_PRINT_DYNAMIC_ARRAY ? FIELD : LENGTH,
                           argument->dynarray.field ? argument->dynarray.field->name : NULL);
    case TEP_PRINT_BITMASK:
        return about_field(compiler, BITMASK, argument->bitmask.bitmask);
    case TEP_PRINT_TYPE:
        return compile_cast(compiler, &argument->typecast);
    case TEP_PRINT_OP:
        return compile_operator(compiler, &argument->op);
    case TEP_PRINT_FLAGS:
        return with_names(compiler, FLAGS, argument->flags.field, argument->flags.flags,
                          argument->flags.delim);
    case TEP_PRINT_SYMBOL:
        return with_names(compiler, SYMBOLIC, argument->symbol.field, argument->symbol.symbols, NULL);
    case TEP_PRINT_HEX:
    case TEP_PRINT_HEX_STR: {
        TlPerfExpression hex = with_operands(compiler, HEX, argument->hex.field, argument->hex.size, NULL);
        hex.text = argument->type == TEP_PRINT_HEX ? " " : "";
        return hex;
    }
    case TEP_PRINT_INT_ARRAY:
        return with_operands(compiler, ARRAY, argument->int_array.field, argument->int_array.count,
                             argument->int_array.el_size);
    default:
        return fail(compiler);
    }
}

static const TlPerfExpression *compile(Compiler *compiler, const struct tep_print_arg *argument)
{
    static const TlPerfExpression nothing = {.kind = CONSTANT, .text = ""};
    compiler->failed |= compiler->depth == MAX_DEPTH;
    if (!argument || compiler->failed)
        return &nothing;
    compiler->depth++;
    TlPerfExpression expression = translate(compiler, argument);
    compiler->depth--;
    return keep(compiler, expression);
}

const TlPerfExpression *tl_perf_expression_compile(const struct tep_print_arg *argument,
                                                   const TlPerfTracepoint *tracepoint, TlArena *arena)
{
    Compiler compiler = {.tracepoint = tracepoint, .arena = arena};
    const TlPerfExpression *expression = compile(&compiler, argument);
    return compiler.failed ? NULL : expression;
}

TlPerfField *tl_perf_expression_field(const TlPerfExpression *expression)
{
    return expression->kind == FIELD ? expression->field : NULL;
}

TlBytes tl_perf_expression_bytes(const TlPerfExpression *expression, const TlPerfScope *scope)
{
    if (expression->kind == FIELD || expression->kind == LENGTH || expression->kind == BITMASK)
        return tl_perf_field_bytes(expression->field, scope->payload, scope->kernel->big_endian);
    return (TlBytes){scope->payload.data, 0};
}

static uint64_t item_at(TlBytes array, uint64_t index, size_t item_size, const TlPerfScope *scope)
{
    return index < array.size && (index + 1) * item_size <= array.size
               ? tl_perf_peek_number(array.data + index * item_size, item_size, scope->kernel->big_endian)
               : 0;
}

uint64_t tl_perf_expression_number(const TlPerfExpression *expression, const TlPerfScope *scope)
{
    const TlPerfExpression *const *operands = expression->operands;
    switch (expression->kind) {
    case CONSTANT:
        return expression->number;
    case FIELD:
        return tl_perf_field_number(expression->field, scope->payload, scope->kernel->big_endian);
    case LENGTH:
        return tl_perf_expression_bytes(expression, scope).size;
    case ITEM:
        return operands[0]->kind != FIELD ? 0
                                          : item_at(tl_perf_expression_bytes(operands[0], scope),
                                                    tl_perf_expression_number(operands[1], scope),
                                                    operands[0]->field->item_size, scope);
    case BINARY:
        return operate(expression->number, tl_perf_expression_number(operands[0], scope),
                       tl_perf_expression_number(operands[1], scope));
    case CHOICE:
        return tl_perf_expression_number(operands[tl_perf_expression_number(operands[0], scope) ? 1 : 2],
                                         scope);
    default:
        return 0;
    }
}

static void append_field(const TlPerfExpression *expression, const TlPerfScope *scope, GString *out)
{
    const TlPerfKernel *kernel = scope->kernel;
    if (expression->field->shape != TL_PERF_SHAPE_NUMBER || expression->field->size < 4) {
        TlBytes bytes = tl_perf_expression_bytes(expression, scope);
        tl_text_append(out, (const char *)bytes.data, strnlen((const char *)bytes.data, bytes.size));
        return;
    }
    const TlPerfKernelString wanted = {.address = tl_perf_expression_number(expression, scope)};
    const TlPerfKernelString *string = kernel->n_strings > 0
                                           ? bsearch(&wanted, kernel->strings, kernel->n_strings,
                                                     sizeof wanted, tl_perf_kernel_string_compare)
                                           : NULL;
    if (string)
        tl_text_append_string(out, string->text);
    else
        tl_text_append_digits(out, wanted.address, 16, 1);
}

static void append_flags(const TlPerfExpression *expression, uint64_t flags, GString *out)
{
    const char *separator = "";
    for (size_t i = 0; i < expression->n_names && flags != 0 && out->len < TL_PERF_MAX_LABEL; i++) {
        const Name *name = &expression->names[i];
        if (!name->is_known || name->value == 0 || (flags & name->value) != name->value)
            continue;
        tl_text_append_string(out, separator);
        tl_text_append_string(out, name->text);
        separator = expression->text;
        flags &= ~name->value;
    }
    if (flags != 0) {
        tl_text_append_string(out, separator);
        tl_text_append_hex(out, flags);
    }
}

static void append_symbolic(const TlPerfExpression *expression, uint64_t value, GString *out)
{
    for (size_t i = 0; i < expression->n_names; i++) {
        if (expression->names[i].is_known && expression->names[i].value == value) {
            tl_text_append_string(out, expression->names[i].text);
            return;
        }
    }
    tl_text_append_hex(out, value);
}

static void append_items(const TlPerfExpression *expression, const TlPerfScope *scope, GString *out)
{
    bool is_hex = expression->kind == HEX;
    TlBytes array = tl_perf_expression_bytes(expression->operands[0], scope);
    uint64_t count = tl_perf_expression_number(expression->operands[1], scope);
    uint64_t item_size = is_hex ? 1 : tl_perf_expression_number(expression->operands[2], scope);
    for (uint64_t i = 0; item_size > 0 && i < count && i < array.size / item_size; i++) {
        if (i > 0)
            tl_text_append_string(out, is_hex ? expression->text : " ");
        tl_text_append_digits(out, item_at(array, i, item_size, scope), is_hex ? 16 : 10, is_hex ? 2 : 1);
    }
}

/* As the kernel shows a mask of CPUs: groups of 32 bits, the highest first. */
static void append_bitmask(TlBytes mask, const TlPerfKernel *kernel, GString *out)
{
    size_t n_groups = mask.size / kernel->long_size * (kernel->long_size / 4);
    for (size_t left = n_groups; left > 0; left--) {
        size_t group = kernel->big_endian && kernel->long_size == 8 ? (left - 1) ^ 1 : left - 1;
        tl_text_append_digits(out, tl_peek_u32(mask.data + group * 4, kernel->big_endian), 16, 8);
        if (left > 1)
            g_string_append_c(out, ',');
    }
}

void tl_perf_expression_append(const TlPerfExpression *expression, const TlPerfScope *scope, GString *out)
{
    const TlPerfExpression *const *operands = expression->operands;
    switch (expression->kind) {
    case CONSTANT:
        tl_text_append_string(out, expression->text);
        break;
    case FIELD:
        append_field(expression, scope, out);
        break;
    case CHOICE:
        tl_perf_expression_append(operands[tl_perf_expression_number(operands[0], scope) ? 1 : 2], scope,
                                  out);
        break;
    case FLAGS:
        append_flags(expression, tl_perf_expression_number(operands[0], scope), out);
        break;
    case SYMBOLIC:
        append_symbolic(expression, tl_perf_expression_number(operands[0], scope), out);
        break;
    case HEX:
    case ARRAY:
        append_items(expression, scope, out);
        break;
    case BITMASK:
        append_bitmask(tl_perf_expression_bytes(expression, scope), scope->kernel, out);
        break;
    default:
        break;
    }
}
