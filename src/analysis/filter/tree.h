/* A parsed filter: a tree of `and` and `or` clauses whose leaves are terms, such as `tid == 5`. For the
 * filter's own files. */
#pragma once

#include "analysis/filter/filter.h"
#include "analysis/number.h"

typedef enum {
    TL_KEY_NAME,
    TL_KEY_LABEL,
    TL_KEY_TRACK,
    TL_KEY_CPU,
    TL_KEY_PID,
    TL_KEY_TID,
    TL_KEY_COMM,
    TL_KEY_GAP,
    TL_KEY_STACK,
    TL_KEY_FIELD,
    TL_KEY_NONE, /* a bare word: it is looked for in the name and the label */
} TlKey;

/* For the keys before TL_KEY_FIELD. */
const char *tl_key_name(TlKey key);
TlKey tl_key_named(const char *name);

/* Where the path of a field is looked up. */
typedef enum {
    TL_ROOT_FIELDS,
    TL_ROOT_CONTEXT,
    TL_ROOT_DETAILS,
    TL_ROOT_UNSTATED, /* the fields, then the context */
} TlRoot;

/* "fields.", "context.", "details." or "" */
const char *tl_root_prefix(TlRoot root);
TlRoot tl_root_of_path(const char *path);

/* What a term asks of a span. Of a record, each of these keys is a field like any other. */
typedef enum {
    TL_ASKS_EITHER_EVENT,
    TL_ASKS_BEGIN,    /* begin.KEY */
    TL_ASKS_END,      /* end.KEY */
    TL_ASKS_DURATION, /* duration, span.duration */
    TL_ASKS_NAME,     /* span.name */
} TlSpanQuestion;

typedef struct TlTerm TlTerm;
struct TlTerm {
    TlKey key;
    TlRoot root;
    char *path;       /* without the root's prefix */
    unsigned accepts; /* a set of TlOrder; empty for a search */
    char *text;
    size_t length;
    bool quoted;
    TlValue number; /* what `text` reads as, or TL_VALUE_NULL */
    char *pattern;  /* for a search, unless it is for a bare word in ASCII, which `text` has in lower case */
    bool is_sole_field; /* the filter needs nothing else decoded */
    size_t index;       /* among the filter's terms */
    TlSpanQuestion question;
    const TlTerm *inner; /* of begin.KEY and end.KEY: the same term on KEY */
    bool is_inner;       /* it is in no clause */
};

typedef enum {
    TL_CLAUSE_TERM,
    TL_CLAUSE_ALL,
    TL_CLAUSE_ANY,
} TlClauseKind;

/* Before a parenthesis: a span passes if its begin or its end passes as a record. */
#define TL_ONE_EVENT "span.event"

typedef struct TlClause TlClause;
struct TlClause {
    TlClauseKind kind;
    bool negated;
    bool is_of_one_event; /* see TL_ONE_EVENT. It has one part. */
    const TlTerm *term;
    TlClause *first_part;
    TlClause *next; /* among its parent's parts */
};

struct TlFilter {
    TlClause *root;
    GPtrArray *terms;
    TlArena arena; /* of the clauses */
};

GRegex *tl_term_compile(const TlTerm *term, GError **error);
