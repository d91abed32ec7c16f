#include "analysis/filter/lexer.h"
#include "analysis/filter/tree.h"
#include "base/error.h"
#include "base/text.h"

#define MAX_NESTING 100
#define MAX_TERMS 1000

typedef struct {
    const char *text;
    TlFilter *filter;
    TlToken token, previous;
    unsigned nesting, n_terms;
    TlTextRange mistake;
    GError **error;
} Parser;

static void advance(Parser *parser)
{
    parser->previous = parser->token;
    parser->token = tl_token_read(parser->text, parser->token.range.end);
}

static bool accept(Parser *parser, TlTokenKind kind)
{
    if (parser->token.kind != kind)
        return false;
    advance(parser);
    return true;
}

static void *fail(Parser *parser, TlToken token, const char *reason)
{
    parser->mistake = token.range;
    g_set_error_literal(parser->error, TL_ERROR, TL_ERROR_USAGE, reason);
    return NULL;
}

/* The reason goes on from the token's own text. */
static void *blame(Parser *parser, TlToken token, const char *reason)
{
    g_autoptr(GString) sentence = g_string_new("“");
    tl_text_append_printable(sentence, parser->text + token.range.begin, token.range.end - token.range.begin);
    g_string_append_printf(sentence, "” %s", reason);
    return fail(parser, token, sentence->str);
}

static TlClause *new_clause(Parser *parser, TlClauseKind kind)
{
    TlClause *clause = tl_arena_new0(&parser->filter->arena, TlClause, 1);
    clause->kind = kind;
    return clause;
}

static void free_term(void *data)
{
    TlTerm *term = data;
    g_free(term->path);
    g_free(term->text);
    g_free(term->pattern);
    g_free(term);
}

static bool parse_operator(Parser *parser, TlTerm *term)
{
    static const struct {
        const char *signs;
        unsigned accepts;
    } operators[] = {
        {"==", TL_ORDER_EQUAL},
        {"!=", TL_ORDER_LESS | TL_ORDER_GREATER | TL_ORDER_NONE},
        {"<", TL_ORDER_LESS},
        {"<=", TL_ORDER_LESS | TL_ORDER_EQUAL},
        {">", TL_ORDER_GREATER},
        {">=", TL_ORDER_GREATER | TL_ORDER_EQUAL},
        {"~", 0},
    };
    g_autofree char *signs = tl_token_text(parser->text, parser->token, false);
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (g_str_equal(signs, operators[i].signs)) {
            term->accepts = operators[i].accepts;
            advance(parser);
            return true;
        }
    }
    blame(parser, parser->token,
          g_str_equal(signs, "=")
              ? "is not an operator: write == to compare, or put the whole text in quotes."
              : "is not an operator: use ==, !=, <, <=, >, >= or ~.");
    return false;
}

static bool check_pattern(Parser *parser, const TlTerm *term, TlToken token)
{
    if (!g_utf8_validate(term->pattern, -1, NULL)) {
        fail(parser, token, "This text is not valid UTF-8.");
        return false;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(GRegex) regex = tl_term_compile(term, &cause);
    if (regex)
        return true;
    /* GLib's message repeats the pattern, and ends in the reason. */
    const char *reason = g_strrstr(cause->message, ": ");
    g_autofree char *printable = tl_text_printable(reason ? reason + 2 : cause->message);
    g_autofree char *sentence = g_strdup_printf("This is not a regular expression: %s.", printable);
    fail(parser, token, sentence);
    return false;
}

static bool refuse_value(Parser *parser)
{
    TlTokenKind kind = parser->token.kind;
    if (kind == TL_TOKEN_UNCLOSED)
        fail(parser, parser->token, "The closing quote is missing.");
    else if (kind == TL_TOKEN_END || kind == TL_TOKEN_CLOSE)
        blame(parser, parser->previous, "needs a value after it.");
    else
        blame(parser, parser->token, "stands where a value should: put a value like this in quotes.");
    return false;
}

static void set_key(TlTerm *term, const char *key)
{
    term->key = tl_key_named(key);
    term->root = tl_root_of_path(key);
    term->path = g_strdup(key + strlen(tl_root_prefix(term->root)));
}

static TlSpanQuestion question_of(const char *key)
{
    if (g_str_equal(key, "duration") || g_str_equal(key, "span.duration"))
        return TL_ASKS_DURATION;
    if (g_str_equal(key, "span.name"))
        return TL_ASKS_NAME;
    if (g_str_has_prefix(key, "begin."))
        return TL_ASKS_BEGIN;
    return g_str_has_prefix(key, "end.") ? TL_ASKS_END : TL_ASKS_EITHER_EVENT;
}

static void add_inner_term(GPtrArray *terms, TlTerm *term)
{
    TlTerm *inner = g_memdup2(term, sizeof *term);
    set_key(inner, strchr(term->path, '.') + 1);
    inner->text = g_strdup(term->text);
    inner->pattern = g_strdup(term->pattern);
    inner->question = TL_ASKS_EITHER_EVENT;
    inner->is_inner = true;
    inner->index = terms->len;
    g_ptr_array_add(terms, inner);
    term->inner = inner;
}

static bool parse_comparison(Parser *parser, TlTerm *term)
{
    g_autofree char *key = tl_token_text(parser->text, parser->previous, false);
    set_key(term, key);
    term->question = question_of(key);
    if (!parse_operator(parser, term))
        return false;
    if (!accept(parser, TL_TOKEN_WORD) && !accept(parser, TL_TOKEN_QUOTED))
        return refuse_value(parser);

    if (term->accepts == 0) {
        term->pattern = tl_token_text(parser->text, parser->previous, true);
        return check_pattern(parser, term, parser->previous);
    }
    term->text = tl_token_text(parser->text, parser->previous, false);
    term->length = strlen(term->text);
    term->quoted = parser->previous.kind == TL_TOKEN_QUOTED;
    term->number = tl_number_parse(term->text);
    return true;
}

static bool parse_bare_word(Parser *parser, TlTerm *term)
{
    g_autofree char *word = tl_token_text(parser->text, parser->previous, false);
    term->key = TL_KEY_NONE;
    term->text = g_ascii_strdown(word, -1);
    term->length = strlen(word);
    if (g_str_is_ascii(word) || !g_utf8_validate(word, -1, NULL))
        return true;
    term->pattern = g_regex_escape_string(word, -1);
    return check_pattern(parser, term, parser->previous);
}

static TlClause *parse_term(Parser *parser)
{
    GPtrArray *terms = parser->filter->terms;
    if (parser->n_terms++ == MAX_TERMS)
        return fail(parser, parser->token, "A filter can have " G_STRINGIFY(MAX_TERMS) " terms at most.");
    TlTerm *term = g_new0(TlTerm, 1);
    term->index = terms->len;
    g_ptr_array_add(terms, term);
    advance(parser);
    if (!(parser->token.kind == TL_TOKEN_OPERATOR ? parse_comparison : parse_bare_word)(parser, term))
        return NULL;
    if (term->question == TL_ASKS_BEGIN || term->question == TL_ASKS_END)
        add_inner_term(terms, term);
    TlClause *clause = new_clause(parser, TL_CLAUSE_TERM);
    clause->term = term;
    return clause;
}

static TlClause *parse_list(Parser *parser, TlClauseKind kind);

static TlClause *parse_group(Parser *parser)
{
    TlToken open = parser->token;
    if (parser->nesting == MAX_NESTING)
        return fail(parser, open, "Parentheses can be nested " G_STRINGIFY(MAX_NESTING) " deep at most.");
    advance(parser);
    parser->nesting++;
    TlClause *clause = parse_list(parser, TL_CLAUSE_ANY);
    parser->nesting--;
    if (clause && !accept(parser, TL_TOKEN_CLOSE))
        return blame(parser, open, "is never closed.");
    return clause;
}

static TlClause *parse_one_event(Parser *parser)
{
    advance(parser);
    TlClause *clause = new_clause(parser, TL_CLAUSE_ALL);
    clause->is_of_one_event = true;
    clause->first_part = parse_group(parser);
    return clause->first_part ? clause : NULL;
}

static TlClause *parse_operand(Parser *parser)
{
    if (g_str_has_prefix(parser->text + parser->token.range.begin, TL_ONE_EVENT "("))
        return parse_one_event(parser);
    switch (parser->token.kind) {
    case TL_TOKEN_WORD:
    case TL_TOKEN_QUOTED:
        return parse_term(parser);
    case TL_TOKEN_OPEN:
        return parse_group(parser);
    case TL_TOKEN_UNCLOSED:
        return fail(parser, parser->token, "The closing quote is missing.");
    case TL_TOKEN_OPERATOR:
        return blame(parser, parser->token, "needs a key before it, such as name or tid.");
    case TL_TOKEN_AND:
    case TL_TOKEN_OR:
        return blame(parser, parser->token, "needs a term before it.");
    default:
        return blame(parser, parser->previous, "needs a term after it.");
    }
}

static TlClause *parse_negation(Parser *parser)
{
    bool negated = false;
    while (accept(parser, TL_TOKEN_NOT))
        negated = !negated;
    TlClause *clause = parse_operand(parser);
    if (clause)
        clause->negated ^= negated;
    return clause;
}

/* Terms side by side are joined by `and`. */
static bool list_goes_on(Parser *parser, TlClauseKind kind)
{
    TlTokenKind next = parser->token.kind;
    if (kind == TL_CLAUSE_ANY)
        return accept(parser, TL_TOKEN_OR);
    return accept(parser, TL_TOKEN_AND) ||
           (next != TL_TOKEN_END && next != TL_TOKEN_CLOSE && next != TL_TOKEN_OR);
}

static TlClause *parse_list(Parser *parser, TlClauseKind kind)
{
    TlClause *list = new_clause(parser, kind);
    TlClause **end = &list->first_part;
    do {
        *end = kind == TL_CLAUSE_ANY ? parse_list(parser, TL_CLAUSE_ALL) : parse_negation(parser);
        if (!*end)
            return NULL;
        end = &(*end)->next;
    } while (list_goes_on(parser, kind));
    return list->first_part->next ? list : list->first_part;
}

static TlClause *parse_whole(Parser *parser)
{
    bool is_empty = parser->token.kind == TL_TOKEN_END || parser->token.kind == TL_TOKEN_CLOSE;
    TlClause *root = is_empty ? new_clause(parser, TL_CLAUSE_ALL) : parse_list(parser, TL_CLAUSE_ANY);
    if (root && parser->token.kind == TL_TOKEN_CLOSE)
        return blame(parser, parser->token, "has no “(” before it.");
    return root;
}

static void mark_sole_field(const GPtrArray *terms)
{
    const char *path = NULL;
    for (guint i = 0; i < terms->len; i++) {
        const TlTerm *term = terms->pdata[i];
        if (term->key == TL_KEY_NAME || term->key == TL_KEY_TRACK)
            continue;
        if ((term->key != TL_KEY_FIELD && term->key != TL_KEY_GAP) ||
            (path && !g_str_equal(path, term->path)))
            return;
        path = term->path;
    }
    for (guint i = 0; i < terms->len; i++)
        ((TlTerm *)terms->pdata[i])->is_sole_field = true;
}

TlFilter *tl_filter_parse(const char *text, TlTextRange *mistake, GError **error)
{
    g_autoptr(TlFilter) filter = g_atomic_rc_box_new0(TlFilter);
    filter->terms = g_ptr_array_new_with_free_func(free_term);
    Parser parser = {text, filter, tl_token_read(text, 0), .error = error};
    filter->root = parse_whole(&parser);
    mark_sole_field(filter->terms);
    if (mistake)
        *mistake = parser.mistake;
    return filter->root ? g_steal_pointer(&filter) : NULL;
}

TlFilter *tl_filter_ref(const TlFilter *filter)
{
    return g_atomic_rc_box_acquire((TlFilter *)filter);
}

static void clear_filter(void *data)
{
    TlFilter *filter = data;
    g_ptr_array_unref(filter->terms);
    tl_arena_clear(&filter->arena);
}

void tl_filter_free(TlFilter *filter)
{
    g_atomic_rc_box_release_full(filter, clear_filter);
}
