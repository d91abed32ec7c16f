#include "analysis/filter/stack-term.h"

#include <string.h>

/* A C++ function also answers to its name without the parameters. */
static bool is_called(const TlTerm *term, const char *name)
{
    return strncmp(name, term->text, term->length) == 0 &&
           (name[term->length] == '\0' || (term->length > 0 && name[term->length] == '('));
}

bool tl_stack_term_test(TlMatcher *matcher, const TlTerm *term, const TlEvent *event)
{
    bool needs_all = term->accepts & TL_ORDER_NONE;
    bool by_name = needs_all || term->accepts == TL_ORDER_EQUAL;
    for (size_t depth = 0; depth < event->stack_depth; depth++) {
        const TlFrame *frame = &event->stack[depth];
        if (frame->symbol &&
            (by_name ? is_called(term, frame->symbol)
                     : tl_matcher_test_text(matcher, term, frame->symbol, strlen(frame->symbol))))
            return !needs_all;
    }
    return needs_all;
}
