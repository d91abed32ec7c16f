#include "paint/shorten.h"

#include "base/text.h"

/* A return type alone can take hundreds of bytes. */
#define LEAST_CUT_NAME 7 /* letters */
#define MAX_NAME_BYTES 2000
#define MAX_LABEL_BYTES 400
/* Less of a name than this, beside a value, is only noise. */
#define LEAST_NAME_BYTES 4
/* Of a track's label, the most that its end may take with the id, and without. */
#define MOST_ID_SHARE 0.4
#define MOST_SUFFIX_SHARE 0.6
#define ELLIPSIS "…"
#define OPERATOR "operator"

static void set_printable(GString *out, const char *text, size_t most)
{
    tl_text_append_printable(g_string_truncate(out, 0), text, strnlen(text, most));
}

static bool is_operator(const char *text, const char *at)
{
    return *at == 'o' && g_str_has_prefix(at, OPERATOR) && (at == text || at[-1] == ':' || at[-1] == ' ') &&
           !g_ascii_isalnum(at[strlen(OPERATOR)]) && at[strlen(OPERATOR)] != '_';
}

/* Steps over one character, a whole pair of brackets, or an operator such as "operator<<" or "operator new".
 */
static const char *step(const char *text, const char *at)
{
    if (is_operator(text, at)) {
        at += strlen(OPERATOR);
        at += g_str_has_prefix(at, "()") ? 2 : strspn(at, "<>=-");
        return at + strcspn(at, "(<");
    }
    int depth = 0;
    do {
        bool is_arrow = *at == '>' && at > text && at[-1] == '-';
        depth += *at == '(' || *at == '<' || *at == '[' || *at == '{';
        depth -= *at == ')' || (*at == '>' && !is_arrow) || *at == ']' || *at == '}';
        at++;
    } while (*at && depth > 0);
    return at;
}

/* The last "(" outside all brackets that follows a name, or NULL. That of "netio(77)" holds an id. */
static const char *find_parameters(const char *text)
{
    const char *found = NULL;
    for (const char *at = text; *at; at = step(text, at)) {
        if (*at == '(' && at > text && at[-1] != ' ' && !g_ascii_isdigit(at[1]))
            found = at;
        else if (*at == ':')
            found = NULL;
    }
    return found;
}

/* Only the name of a template has one, which keeps this away from prose such as "parse file(s)". */
static void drop_return_type(GString *name)
{
    const char *text = name->str;
    const char *parameters = find_parameters(text);
    const char *end = parameters ? parameters : text + name->len;
    if (end == text || (end[-1] != '>' && !(parameters && strstr(text, "::"))))
        return;
    if (!parameters && !strstr(text, "::"))
        return;
    const char *start = text;
    for (const char *at = text; at < end && *at != ')'; at = step(text, at)) {
        if (*at == ' ' && !g_str_has_prefix(at, " const::"))
            start = at + 1;
    }
    g_string_erase(name, 0, start - text);
}

static void drop_parameters(GString *name)
{
    const char *parameters = find_parameters(name->str);
    if (parameters)
        g_string_truncate(name, (size_t)(parameters - name->str));
}

/* Rust's "<Type as Trait>::name" becomes "Type::name". */
static void drop_trait(GString *name)
{
    if (name->str[0] != '<')
        return;
    const char *end = step(name->str, name->str);
    if (!g_str_has_prefix(end, "::"))
        return;
    const char *at = name->str + 1;
    while (at < end - 1 && !g_str_has_prefix(at, " as "))
        at = step(name->str, at);
    g_string_erase(name, MIN(at, end - 1) - name->str, end - MIN(at, end - 1));
    g_string_erase(name, 0, 1);
}

static void drop_template_arguments(GString *name)
{
    drop_trait(name);
    char *kept = name->str;
    for (const char *at = name->str, *next; *at; at = next) {
        next = step(name->str, at);
        bool is_dropped = *at == '<' && at > name->str && at[-1] != ' ' && next[-1] == '>';
        if (!is_dropped)
            kept = (char *)memmove(kept, at, (size_t)(next - at)) + (next - at);
        else if (kept - name->str > 2 && kept[-1] == ':' && kept[-2] == ':')
            kept -= 2;
    }
    g_string_truncate(name, (size_t)(kept - name->str));
}

/* "sched:" in front of "sched_switch" says little. "cycles:u" stays whole. */
static size_t provider_length(const char *name)
{
    size_t length = strcspn(name, ": ");
    return name[length] == ':' && g_ascii_isalpha(name[length + 1]) && strlen(name + length + 1) > 4
               ? length + 1
               : 0;
}

/* Of "lib.eal.service.run" the last two parts stay. "copy.isra.0" and "libc.so.6" are not such paths. */
static size_t dotted_scope_length(const char *name)
{
    unsigned n_dots = 0;
    for (const char *at = name; *at; at++) {
        if (*at == ' ' || *at == '/' || (*at == '.' && !g_ascii_isalpha(at[1])))
            return 0;
        n_dots += *at == '.';
    }
    return n_dots >= 2 ? strcspn(name, ".") + 1 : 0;
}

static size_t scope_length(const char *name)
{
    for (const char *at = name; *at && *at != ' '; at = step(name, at)) {
        /* A closure is known by the function around it. */
        if (g_str_has_prefix(at, "::"))
            return at[2] && at[2] != '{' ? (size_t)(at + 2 - name) : 0;
    }
    /* "THREAD/READY" */
    size_t capitals = strspn(name, G_CSET_A_2_Z);
    if (capitals > 0 && name[capitals] == '/' && g_ascii_isupper(name[capitals + 1]) && capitals > 1)
        return capitals + 1;
    size_t provider = provider_length(name);
    return provider ? provider : dotted_scope_length(name);
}

/* Leaves out whole parts, until the name fits or has none to spare. */
static void drop_parts(GString *name, TlFont *font, double width)
{
    drop_return_type(name);
    if (!tl_font_fits(font, name->str, width))
        drop_parameters(name);
    if (!tl_font_fits(font, name->str, width))
        drop_template_arguments(name);
    for (size_t scope; !tl_font_fits(font, name->str, width) && (scope = scope_length(name->str)) > 0;)
        g_string_erase(name, 0, (gssize)scope);
}

void tl_shorten_name(GString *out, const char *name, TlFont *font, double width)
{
    set_printable(out, name, MAX_NAME_BYTES);
    drop_parts(out, font, width);
    if (tl_font_fits(font, out->str, width))
        return;
    tl_font_cut(font, out, width);
    /* A stub such as "sem…" says nothing. */
    if (g_utf8_strlen(out->str, -1) <= LEAST_CUT_NAME)
        g_string_truncate(out, 0);
}

/* The length of a label without a " (1234)" at its end. */
static size_t length_without_id(const char *label)
{
    const char *id = g_strrstr(label, " (");
    bool is_id = id && g_str_equal(id + 2 + strspn(id + 2, "-" G_CSET_DIGITS), ")");
    return is_id ? (size_t)(id - label) : strlen(label);
}

/* Where the part after the last comma begins, or else a number that ends the name. */
static size_t suffix_start(const GString *name)
{
    const char *comma = g_strrstr(name->str, ", ");
    if (comma)
        return (size_t)(comma + 1 - name->str);
    size_t start = name->len;
    while (start > 0 && g_ascii_isdigit(name->str[start - 1]))
        start--;
    return start - (start > 0 && start < name->len && strchr(" -_/:#", name->str[start - 1]));
}

void tl_shorten_track(GString *out, const char *label, TlFont *font, double width)
{
    g_string_assign(out, label);
    if (tl_font_fits(font, label, width))
        return;
    g_string_truncate(out, length_without_id(label));
    if (tl_font_fits(font, out->str, width)) {
        if (tl_font_fits(font, out->str, width - tl_font_width(font, ELLIPSIS)))
            g_string_append(out, ELLIPSIS);
        return;
    }
    size_t start = suffix_start(out);
    g_autofree char *suffix = g_strdup(out->str + start);
    const char *kept = tl_font_fits(font, label + start, width * MOST_ID_SHARE) ? label + start
                       : tl_font_fits(font, suffix, width * MOST_SUFFIX_SHARE)  ? suffix
                                                                                : "";
    tl_font_cut(font, g_string_truncate(out, *kept ? start : out->len), width - tl_font_width(font, kept));
    g_string_append(out, kept);
}

static bool try_call(GString *out, const TlCallPhrase *call, size_t n_arguments, bool with_result,
                     TlFont *font, double width)
{
    g_autoptr(GString) text = g_string_new(NULL);
    tl_call_phrase_append(text, call, n_arguments, with_result);
    set_printable(out, text->str, MAX_NAME_BYTES);
    return tl_font_fits(font, out->str, width);
}

void tl_shorten_call(GString *out, const TlCallPhrase *call, TlFont *font, double width)
{
    bool result_tells = call->result && !g_str_equal(call->result, "0");
    if (try_call(out, call, call->arguments->len, true, font, width))
        return;
    for (size_t count = call->arguments->len + 1; count-- > !result_tells;) {
        if (try_call(out, call, count, result_tells, font, width))
            return;
    }
    tl_shorten_name(out, call->name, font, width);
}

static bool is_sample(const TlEvent *event)
{
    /* Tracepoints can have stacks too, but their labels are their fields. */
    return event->type->sampling != TL_SAMPLES_NOTHING && provider_length(event->name) == 0 &&
           event->label->len > 0;
}

static void shorten_sample(GString *out, const TlEvent *event, TlFont *font, double width)
{
    const char *offset = g_strrstr(event->label->str, "+0x");
    size_t function_length = offset ? (size_t)(offset - event->label->str) : event->label->len;
    g_autofree char *function = g_strndup(event->label->str, function_length);
    tl_shorten_name(out, function, font, width);
    size_t length = out->len;
    if (length == 0)
        return;
    tl_text_append_printable(g_string_append(out, " · "), event->name, strnlen(event->name, MAX_LABEL_BYTES));
    if (!tl_font_fits(font, out->str, width))
        g_string_truncate(out, length);
}

/* A label that is a whole line mostly begins with its type's name, as in "link is up: eth0". */
static size_t head_length(const char *name, const char *line)
{
    if (!g_str_has_prefix(line, name))
        return 0;
    const char *space = strchr(line + strlen(name), ' ');
    return space ? (size_t)(space - line) : 0;
}

/* The text in a label such as "eth0" or "device=eth0". NULL for a number or a list of fields. */
static const char *find_text_value(const char *label)
{
    const char *equals = strchr(label, '=');
    const char *value = equals ? equals + 1 : label;
    return *value && !strchr(value, '=') && !g_ascii_isdigit(value[*value == '-']) ? value : NULL;
}

/* Padding lines values up in a listing, and here only takes room. */
static void squeeze_spaces(GString *text)
{
    size_t length = 0;
    for (const char *at = text->str; *at; at++) {
        if (*at != ' ' || (length > 0 && at[1] && at[1] != ' '))
            text->str[length++] = *at;
    }
    g_string_truncate(text, length);
}

static void join(GString *out, const char *name, const char *label)
{
    g_string_append(g_string_assign(out, name), *name && *label ? " " : "");
    g_string_append(out, label);
}

static void keep_value(GString *out, GString *name, const char *value, TlFont *font, double width)
{
    double rest = width - tl_font_width(font, value) - tl_font_width(font, " ");
    drop_parts(name, font, rest);
    tl_font_cut(font, name, rest);
    if (name->len >= LEAST_NAME_BYTES + strlen(ELLIPSIS) ||
        (name->len && !g_str_has_suffix(name->str, ELLIPSIS)))
        join(out, name->str, value);
    else
        tl_shorten_name(out, value, font, width);
}

static void keep_name(GString *out, GString *name, const char *label, TlFont *font, double width)
{
    /* The name gives up its scopes for the label's sake only if all of that then fits. */
    g_autoptr(GString) brief = g_string_new(name->str);
    drop_parts(brief, font, width - tl_font_width(font, label) - tl_font_width(font, " "));
    join(out, brief->str, label);
    if (tl_font_fits(font, out->str, width))
        return;
    drop_parts(name, font, width);
    join(out, name->str, label);
    tl_font_cut(font, out, width);
    /* A field's name without its value says nothing. */
    const char *last_word = strrchr(out->str, ' ');
    if (last_word && last_word >= out->str + name->len && strchr(label, '=') &&
        g_str_has_suffix(last_word, ELLIPSIS) &&
        (!strchr(last_word, '=') || g_str_has_suffix(last_word, "=" ELLIPSIS)))
        g_string_append(g_string_truncate(out, (size_t)(last_word - out->str)), ELLIPSIS);
    if (out->len <= name->len + strlen(ELLIPSIS) && name->len > 0 && tl_font_fits(font, name->str, width))
        g_string_assign(out, name->str);
}

void tl_shorten_event(GString *out, const TlEvent *event, TlFont *font, double width)
{
    if (is_sample(event)) {
        shorten_sample(out, event, font, width);
        return;
    }
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) label = g_string_new(NULL);
    const char *line = event->label->str;
    if (event->type->label_includes_name && *line) {
        size_t head = head_length(event->name, line);
        set_printable(name, line, MIN(head, MAX_LABEL_BYTES));
        line += head + (head > 0);
    } else {
        set_printable(name, event->name + provider_length(event->name), MAX_LABEL_BYTES);
    }
    set_printable(label, line, MAX_LABEL_BYTES);
    squeeze_spaces(label);
    join(out, name->str, label->str);
    if (tl_font_fits(font, out->str, width))
        return;
    const char *value = name->len > 0 ? find_text_value(label->str) : NULL;
    if (value)
        keep_value(out, name, value, font, width);
    else
        keep_name(out, name, label->str, font, width);
}
