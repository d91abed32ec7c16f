/* Writing comparisons that read back as they were meant. */
#include "analysis/filter/lexer.h"
#include "analysis/filter/tree.h"
#include "base/text.h"

void tl_filter_append_key(GString *out, const char *key)
{
    if (tl_root_of_path(key) == TL_ROOT_FIELDS) {
        const char *rest = key + strlen(tl_root_prefix(TL_ROOT_FIELDS));
        if (tl_key_named(rest) == TL_KEY_FIELD && tl_root_of_path(rest) == TL_ROOT_UNSTATED)
            key = rest;
    }
    if (tl_token_is_word(key))
        tl_text_append_string(out, key);
    else
        tl_token_append_quoted(out, key, strlen(key));
}

static void append_integer(GString *out, const TlValue *value)
{
    /* A leading zero does not make a number octal. */
    TlValue number = *value;
    number.base = value->base == 8 ? 10 : value->base;
    tl_value_append_number(out, &number);
}

void tl_filter_append_value(GString *out, const TlValue *value)
{
    bool is_integer = tl_value_is_integer(value);
    if (is_integer && value->labels && value->labels[0] && !value->labels[1]) {
        tl_token_append_quoted(out, value->labels[0], strlen(value->labels[0]));
    } else if (is_integer) {
        append_integer(out, value);
    } else if (value->kind == TL_VALUE_TEXT || tl_value_is_container(value)) {
        g_autoptr(GString) text = g_string_new(NULL);
        tl_value_append(text, value, SIZE_MAX);
        tl_token_append_quoted(out, text->str, text->len);
    } else {
        tl_value_append(out, value, SIZE_MAX);
    }
}

void tl_filter_append_equality(GString *out, const char *key, const TlValue *value)
{
    tl_filter_append_key(out, key);
    tl_text_append_string(out, " == ");
    tl_filter_append_value(out, value);
}

/* Exactly, in the largest unit that it reaches. */
static void append_duration(GString *out, int64_t duration)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    int unit = 0;
    int64_t size = 1;
    for (; unit < 3 && duration / size >= 1000; unit++)
        size *= 1000;
    g_string_append_printf(out, "%" G_GINT64_FORMAT, duration / size);
    if (duration % size != 0) {
        g_string_append_printf(out, ".%0*" G_GINT64_FORMAT, 3 * unit, duration % size);
        while (out->str[out->len - 1] == '0')
            g_string_truncate(out, out->len - 1);
    }
    g_string_append(out, units[unit]);
}

char *tl_filter_narrow_to_spans(const char *text, bool is_about_spans, const char *name, int64_t least,
                                int64_t most)
{
    GString *out = g_string_new("span.name == ");
    TlValue value = tl_value_text(NULL, name, SIZE_MAX);
    tl_filter_append_value(out, &value);
    g_autofree char *start = g_regex_escape_string(out->str, -1);
    g_autofree char *pattern = g_strconcat("^((" TL_ONE_EVENT ")?\\(.*\\) and )?", start,
                                           " and duration >= \\S+ and duration <= \\S+$", NULL);
    bool is_narrowed = text && g_utf8_validate(text, -1, NULL) && g_regex_match_simple(pattern, text, 0, 0);
    if (is_narrowed) {
        g_string_prepend_len(out, text, g_strrstr(text, out->str) - text);
    } else if (text && tl_token_read(text, 0).kind != TL_TOKEN_END) {
        /* Judged on a whole span, `not ret < 0` would no longer pass by its begin alone. */
        g_autofree char *earlier = g_strdup_printf("%s(%s) and ", is_about_spans ? "" : TL_ONE_EVENT, text);
        g_string_prepend(out, earlier);
    }
    append_duration(g_string_append(out, " and duration >= "), least);
    append_duration(g_string_append(out, " and duration <= "), most);
    return g_string_free(out, FALSE);
}
