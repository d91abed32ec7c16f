#include "analysis/filter/tree.h"

const char *tl_key_name(TlKey key)
{
    static const char *const names[] = {"name", "label", "track", "cpu",  "pid",
                                        "tid",  "comm",  "gap",   "stack"};
    return names[key];
}

TlKey tl_key_named(const char *name)
{
    TlKey key = 0;
    while (key < TL_KEY_FIELD && !g_str_equal(name, tl_key_name(key)))
        key++;
    return key;
}

const char *tl_root_prefix(TlRoot root)
{
    static const char *const prefixes[] = {"fields.", "context.", "details.", ""};
    return prefixes[root];
}

TlRoot tl_root_of_path(const char *path)
{
    TlRoot root = 0;
    while (!g_str_has_prefix(path, tl_root_prefix(root)))
        root++;
    return root;
}

GRegex *tl_term_compile(const TlTerm *term, GError **error)
{
    GRegexCompileFlags flags = G_REGEX_OPTIMIZE | (term->key == TL_KEY_NONE ? G_REGEX_CASELESS : 0);
    return g_regex_new(term->pattern, flags, 0, error);
}
