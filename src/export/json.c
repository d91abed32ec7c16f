#include "export/json.h"

#include <math.h>

#define SHORT_STRING 64

static inline bool is_plain(uint8_t byte)
{
    static const bool plain[256] = {[' ' ... '!'] = true, ['#' ... '['] = true, [']' ... '~'] = true};
    return plain[byte];
}

static void append_escape(GString *out, uint8_t code)
{
    g_string_append_c(out, '\\');
    if (code == '"' || code == '\\') {
        g_string_append_c(out, (char)code);
    } else if (code == '\n' || code == '\t') {
        g_string_append_c(out, code == '\n' ? 'n' : 't');
    } else {
        g_string_append_c(out, 'u');
        tl_text_append_digits(out, code, 16, 4);
    }
}

/* Takes a character, or the longest start of one, for which Unicode recommends a single U+FFFD. */
static size_t append_multibyte(GString *out, const uint8_t *bytes, size_t available)
{
    uint8_t lead = bytes[0];
    size_t needed = lead < 0xc2 || lead > 0xf4 ? 0 : 2 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);
    uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    size_t taken = 1;
    while (taken < MIN(needed, available) && bytes[taken] >= low && bytes[taken] <= high) {
        low = 0x80;
        high = 0xbf;
        taken++;
    }

    if (taken != needed)
        tl_text_append_string(out, "\uFFFD");
    else if (lead == 0xc2 && bytes[1] < 0xa0)
        append_escape(out, bytes[1]);
    else
        tl_text_append(out, (const char *)bytes, taken);
    return taken;
}

static void append_escaped(GString *out, const char *text, size_t length)
{
    const uint8_t *bytes = (const uint8_t *)text;
    for (size_t at = 0; at < length;) {
        if (is_plain(bytes[at]))
            g_string_append_c(out, text[at++]);
        else if (bytes[at] < 0x80)
            append_escape(out, bytes[at++]);
        else
            at += append_multibyte(out, bytes + at, length - at);
    }
}

void tl_json_text(GString *out, const char *text, size_t length)
{
    char *at = tl_text_reserve(out, length + 2);
    *at++ = '"';
    size_t plain = 0;
    for (; plain < length && is_plain((uint8_t)text[plain]); plain++)
        at[plain] = text[plain];
    tl_text_commit(out, at + plain);
    if (plain < length)
        append_escaped(out, text + plain, length - plain);
    g_string_append_c(out, '"');
}

void tl_json_string(GString *out, const char *text)
{
    if (!text) {
        tl_text_append_string(out, "null");
        return;
    }
    /* Names are short and plain, and are copied without being measured first. */
    char *at = tl_text_reserve(out, SHORT_STRING + 2);
    *at++ = '"';
    size_t plain = 0;
    for (; plain < SHORT_STRING && is_plain((uint8_t)text[plain]); plain++)
        at[plain] = text[plain];
    if (text[plain] != '\0') {
        tl_json_text(out, text, strlen(text));
        return;
    }
    at[plain] = '"';
    tl_text_commit(out, at + plain + 1);
}

static void append_real(GString *out, double real)
{
    if (!isfinite(real))
        g_string_append_c(out, '"');
    tl_text_append_real(out, real);
    if (!isfinite(real))
        g_string_append_c(out, '"');
}

static void append_container(GString *out, const TlValue *value)
{
    bool is_struct = value->kind == TL_VALUE_STRUCT;
    g_string_append_c(out, is_struct ? '{' : '[');
    for (uint32_t i = 0; i < value->length; i++) {
        if (i > 0)
            g_string_append_c(out, ',');
        if (is_struct) {
            tl_json_string(out, value->items[i].name ? value->items[i].name : "");
            g_string_append_c(out, ':');
        }
        tl_json_value(out, &value->items[i]);
    }
    g_string_append_c(out, is_struct ? '}' : ']');
}

static void append_without_labels(GString *out, const TlValue *value)
{
    switch ((TlValueKind)value->kind) {
    case TL_VALUE_NULL:
        tl_text_append_string(out, "null");
        break;
    case TL_VALUE_BOOL:
        tl_text_append_string(out, value->boolean ? "true" : "false");
        break;
    case TL_VALUE_INT:
        tl_text_append_int(out, value->sint);
        break;
    case TL_VALUE_UINT:
        tl_text_append_uint(out, value->uint);
        break;
    case TL_VALUE_REAL:
        append_real(out, value->real);
        break;
    case TL_VALUE_TEXT:
        tl_json_text(out, value->text, value->length);
        break;
    case TL_VALUE_LIST:
    case TL_VALUE_STRUCT:
        append_container(out, value);
        break;
    }
}

void tl_json_value(GString *out, const TlValue *value)
{
    if (!value->labels) {
        append_without_labels(out, value);
        return;
    }
    tl_text_append_string(out, "{\"value\":");
    append_without_labels(out, value);
    tl_json_member_open(out, "labels", '[');
    for (const char *const *label = value->labels; *label; label++) {
        tl_json_item(out);
        tl_json_string(out, *label);
    }
    tl_text_append_string(out, "]}");
}

void tl_json_stack(GString *out, const TlFrame *frames, size_t depth)
{
    g_string_append_c(out, '[');
    for (const TlFrame *frame = frames; frame < frames + depth; frame++) {
        tl_json_item_open(out);
        tl_json_member_uint(out, "addr", frame->address);
        if (frame->symbol) {
            tl_json_member_string(out, "symbol", frame->symbol);
            tl_json_member_uint(out, "offset", frame->offset);
        }
        if (frame->module)
            tl_json_member_string(out, "module", frame->module);
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, ']');
}
