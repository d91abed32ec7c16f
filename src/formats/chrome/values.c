#include "formats/chrome/values.h"

#define MAX_NUMBER_LENGTH 400
#define MAX_EXACT_DIGITS 15
#define MOST_NAMES_TO_COMPARE 32

/* With few enough digits, one division gives the nearest double. */
static bool parse_short_real(TlBytes text, double *number)
{
    bool is_negative = *text.data == '-';
    uint64_t digits = 0, scale = 0;
    for (size_t at = is_negative; at < text.size; at++) {
        unsigned digit = (unsigned)text.data[at] - '0';
        if (digit > 9 && (text.data[at] != '.' || scale > 0 || at == is_negative))
            return false;
        digits = digit > 9 ? digits : digits * 10 + digit;
        scale = digit > 9 ? 1 : scale * 10;
    }
    *number = (is_negative ? -(double)digits : (double)digits) / (double)MAX(scale, 1);
    return text.size > is_negative;
}

bool tl_chrome_parse_real(TlBytes token, double *number)
{
    TlBytes text = tl_json_unquote(token);
    if (text.size == 0 || text.size > MAX_NUMBER_LENGTH)
        return false;
    if (text.size <= MAX_EXACT_DIGITS && parse_short_real(text, number))
        return true;
    char copy[MAX_NUMBER_LENGTH + 1], *end = NULL;
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    *number = g_ascii_strtod(copy, &end);
    return end == copy + text.size;
}

static TlValue word_of(TlChromeValues *values, const char *name, TlBytes token)
{
    int64_t integer = 0;
    if (tl_chrome_parse_integer(token, &integer))
        return tl_value_int(name, integer);
    if (tl_json_text_is(token, "true") || tl_json_text_is(token, "false"))
        return tl_value_bool(name, *token.data == 't');
    if (tl_json_text_is(token, "null"))
        return (TlValue){.name = name};
    double real = 0;
    if (!tl_chrome_parse_real(token, &real))
        return tl_value_text(name, (const char *)token.data, MIN(token.size, TL_CHROME_MAX_TEXT));
    guint64 large = 0;
    if (real >= 0x1p63 &&
        g_ascii_string_to_unsigned(tl_arena_strndup(values->arena, (const char *)token.data, token.size), 10,
                                   0, UINT64_MAX, &large, NULL))
        return tl_value_uint(name, large);
    return tl_value_real(name, real);
}

static TlValue text_of(TlChromeValues *values, const char *name, TlBytes token)
{
    TlBytes text = tl_bytes_clip(tl_json_unquote(token), 0, TL_CHROME_MAX_TEXT);
    if (!memchr(text.data, '\\', text.size))
        return tl_value_text(name, (const char *)text.data, text.size);
    char *plain = tl_arena_alloc(values->arena, text.size);
    return tl_value_text(name, plain, tl_json_unescape(text, plain));
}

const char *tl_chrome_value_name(TlChromeValues *values, TlBytes name)
{
    name = tl_bytes_clip(name, 0, TL_CHROME_MAX_NAME);
    char *copy = tl_arena_alloc(values->arena, name.size + 1);
    copy[tl_json_unescape(name, copy)] = '\0';
    return copy;
}

static TlValue *find_named(TlValue *members, guint count, const char *name)
{
    for (guint i = 0; i < count; i++) {
        if (*members[i].name == *name && g_str_equal(members[i].name, name))
            return &members[i];
    }
    return NULL;
}

/* A name keeps its first place and its last value, as in JavaScript. Returns how many are left. */
static guint merge_repeats(TlValue *members, guint count)
{
    g_autoptr(GHashTable) by_name =
        count > MOST_NAMES_TO_COMPARE ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    guint n_kept = 0;
    for (guint i = 0; i < count; i++) {
        const char *name = members[i].name;
        TlValue *place = by_name ? g_hash_table_lookup(by_name, name) : find_named(members, n_kept, name);
        place = place ? place : &members[n_kept++];
        *place = members[i];
        if (by_name)
            g_hash_table_insert(by_name, (char *)name, place);
    }
    return n_kept;
}

TlValue tl_chrome_value_gather(TlChromeValues *values, const char *name, TlValueKind kind, guint first)
{
    guint count = values->pending->len - first;
    if (kind == TL_VALUE_STRUCT && count > 1)
        count = merge_repeats(&g_array_index(values->pending, TlValue, first), count);
    TlValue container = tl_value_container(name, kind, values->arena, count);
    for (guint i = first; i < first + count; i++)
        tl_value_add(&container, g_array_index(values->pending, TlValue, i));
    g_array_set_size(values->pending, first);
    return container;
}

static bool read_value(TlChromeValues *values, TlJsonReader *reader, unsigned max_depth, TlValue *value);

static bool read_container(TlChromeValues *values, TlJsonReader *reader, unsigned max_depth, TlValue *value)
{
    const uint8_t closing = *reader->at++ == '{' ? '}' : ']';
    const guint first = values->pending->len;
    while (!tl_json_take(reader, closing)) {
        TlBytes name = {0};
        if (closing == '}' && !tl_json_read_name(reader, &name))
            return false;
        TlValue item = {.name = closing == '}' ? tl_chrome_value_name(values, name) : NULL};
        if (!read_value(values, reader, max_depth - 1, &item) || !tl_json_end_item(reader, closing))
            return false;
        g_array_append_val(values->pending, item);
    }
    *value =
        tl_chrome_value_gather(values, value->name, closing == '}' ? TL_VALUE_STRUCT : TL_VALUE_LIST, first);
    return true;
}

/* `value` comes with its name. */
static bool read_value(TlChromeValues *values, TlJsonReader *reader, unsigned max_depth, TlValue *value)
{
    uint8_t first = tl_json_peek(reader);
    if (++values->n_values > TL_CHROME_MAX_VALUES)
        return false;
    if ((first | 0x20) == '{')
        return max_depth > 0 && read_container(values, reader, max_depth, value);
    TlBytes token;
    if (!tl_json_read_token(reader, 0, &token))
        return false;
    *value = (first == '"' ? text_of : word_of)(values, value->name, token);
    return true;
}

TlValue tl_chrome_value_of(TlChromeValues *values, const char *name, TlBytes token)
{
    TlJsonReader reader = tl_json_reader(token);
    const guint n_pending = values->pending->len;
    TlValue value = {.name = name};
    if (read_value(values, &reader, TL_CHROME_MAX_DEPTH, &value))
        return value;
    g_array_set_size(values->pending, n_pending);
    values->failed = true;
    return tl_value_text(name, (const char *)token.data, MIN(token.size, TL_CHROME_MAX_TEXT));
}
