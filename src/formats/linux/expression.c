#include "formats/linux/expression.h"

#include "base/text.h"
#include "formats/linux/print-pointer.h"

uint64_t tl_linux_operate(uint64_t operation, uint64_t left, uint64_t right)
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
    case TL_LINUX_OPERATOR('<', '<'):
        return left << (right & 63);
    case TL_LINUX_OPERATOR('>', '>'):
        return left >> (right & 63);
    case TL_LINUX_OPERATOR('<', '='):
        return left <= right;
    case TL_LINUX_OPERATOR('>', '='):
        return left >= right;
    case TL_LINUX_OPERATOR('=', '='):
        return left == right;
    case TL_LINUX_OPERATOR('!', '='):
        return left != right;
    case TL_LINUX_OPERATOR('&', '&'):
        return left && right;
    case TL_LINUX_OPERATOR('|', '|'):
        return left || right;
    default:
        return 0;
    }
}

TlBytes tl_linux_expression_bytes(const TlLinuxExpression *expression, const TlLinuxScope *scope)
{
    if (expression->kind == TL_LINUX_EXPRESSION_FIELD || expression->kind == TL_LINUX_EXPRESSION_LENGTH ||
        expression->kind == TL_LINUX_EXPRESSION_BITMASK)
        return tl_linux_field_bytes(expression->field, scope->payload, scope->kernel->big_endian);
    return (TlBytes){scope->payload.data, 0};
}

static uint64_t item_at(TlBytes array, uint64_t index, size_t item_size, const TlLinuxScope *scope)
{
    return index < array.size && (index + 1) * item_size <= array.size
               ? tl_linux_peek_number(array.data + index * item_size, item_size, scope->kernel->big_endian)
               : 0;
}

uint64_t tl_linux_expression_compute(const TlLinuxExpression *expression, const TlLinuxScope *scope)
{
    const TlLinuxExpression *const *operands = expression->operands;
    switch (expression->kind) {
    case TL_LINUX_EXPRESSION_CONSTANT:
        return expression->number;
    case TL_LINUX_EXPRESSION_LENGTH:
        return tl_linux_expression_bytes(expression, scope).size;
    case TL_LINUX_EXPRESSION_ITEM:
        return operands[0]->kind != TL_LINUX_EXPRESSION_FIELD
                   ? 0
                   : item_at(tl_linux_expression_bytes(operands[0], scope),
                             tl_linux_expression_number(operands[1], scope), operands[0]->field->item_size,
                             scope);
    case TL_LINUX_EXPRESSION_BINARY:
        return tl_linux_operate(expression->number, tl_linux_expression_number(operands[0], scope),
                                tl_linux_expression_number(operands[1], scope));
    case TL_LINUX_EXPRESSION_CHOICE:
        return tl_linux_expression_number(operands[tl_linux_expression_number(operands[0], scope) ? 1 : 2],
                                          scope);
    default:
        return 0;
    }
}

static void append_field(const TlLinuxExpression *expression, const TlLinuxScope *scope, GString *out)
{
    if (expression->field->shape != TL_LINUX_SHAPE_NUMBER || expression->field->size < 4) {
        TlBytes bytes = tl_linux_expression_bytes(expression, scope);
        tl_text_append(out, (const char *)bytes.data, strnlen((const char *)bytes.data, bytes.size));
        return;
    }
    uint64_t address = tl_linux_expression_number(expression, scope);
    const char *string = tl_linux_kernel_string(scope->kernel, address);
    if (string)
        tl_text_append_string(out, string);
    else
        tl_text_append_digits(out, address, 16, 1);
}

static void append_flags(const TlLinuxExpression *expression, uint64_t flags, GString *out)
{
    const char *separator = "";
    for (size_t i = 0; i < expression->n_names && flags != 0 && out->len < TL_LINUX_MAX_LABEL; i++) {
        const TlLinuxName *name = &expression->names[i];
        if (name->value == 0 || (flags & name->value) != name->value)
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

static void append_symbolic(const TlLinuxExpression *expression, uint64_t value, GString *out)
{
    for (size_t i = 0; i < expression->n_names; i++) {
        if (expression->names[i].value == value) {
            tl_text_append_string(out, expression->names[i].text);
            return;
        }
    }
    tl_text_append_hex(out, value);
}

static void append_items(const TlLinuxExpression *expression, const TlLinuxScope *scope, GString *out)
{
    bool is_hex = expression->kind == TL_LINUX_EXPRESSION_HEX;
    TlBytes array = tl_linux_expression_bytes(expression->operands[0], scope);
    uint64_t count = tl_linux_expression_number(expression->operands[1], scope);
    uint64_t item_size = is_hex ? 1 : tl_linux_expression_number(expression->operands[2], scope);
    for (uint64_t i = 0; item_size > 0 && i < count && i < array.size / item_size; i++) {
        if (i > 0)
            tl_text_append_string(out, is_hex ? expression->text : " ");
        tl_text_append_digits(out, item_at(array, i, item_size, scope), is_hex ? 16 : 10, is_hex ? 2 : 1);
    }
}

void tl_linux_expression_append(const TlLinuxExpression *expression, const TlLinuxScope *scope, GString *out)
{
    const TlLinuxExpression *const *operands = expression->operands;
    switch (expression->kind) {
    case TL_LINUX_EXPRESSION_CONSTANT:
        tl_text_append_string(out, expression->text);
        break;
    case TL_LINUX_EXPRESSION_FIELD:
        append_field(expression, scope, out);
        break;
    case TL_LINUX_EXPRESSION_CHOICE:
        tl_linux_expression_append(operands[tl_linux_expression_number(operands[0], scope) ? 1 : 2], scope,
                                   out);
        break;
    case TL_LINUX_EXPRESSION_FLAGS:
        append_flags(expression, tl_linux_expression_number(operands[0], scope), out);
        break;
    case TL_LINUX_EXPRESSION_SYMBOLIC:
        append_symbolic(expression, tl_linux_expression_number(operands[0], scope), out);
        break;
    case TL_LINUX_EXPRESSION_HEX:
    case TL_LINUX_EXPRESSION_ARRAY:
        append_items(expression, scope, out);
        break;
    case TL_LINUX_EXPRESSION_BITMASK:
        tl_linux_append_pointee(out, expression->text, tl_linux_expression_bytes(expression, scope),
                                scope->kernel);
        break;
    default:
        break;
    }
}
