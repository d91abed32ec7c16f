#include "symbols/demangle.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The demangler works on the stack, in proportion to the name. */
#define MAX_MANGLED_LENGTH 1024
#define RUST_HASH_DIGITS 16

/* libstdc++ declares it only for C++. */
char *cxx_demangle(const char *name, char *buffer, size_t *length, int *status) __asm__("__cxa_demangle");

/* A legacy Rust name is a C++ path whose last part is a hash. Returns where that begins, or NULL. */
static const char *find_rust_hash(const char *name)
{
    const char *hash = g_strrstr(name, "::h");
    if (!hash)
        return NULL;
    const char *digits = hash + strlen("::h");
    bool is_hash = strspn(digits, "0123456789abcdef") == RUST_HASH_DIGITS && !digits[RUST_HASH_DIGITS];
    return is_hash ? hash : NULL;
}

/* Reads "$LT$" or "$u7b$". Returns its length, or 0 if there is no escape. */
static size_t append_rust_escape(GString *out, const char *text)
{
    static const struct {
        const char *code;
        char meaning;
    } escapes[] = {{"$SP$", '@'}, {"$BP$", '*'}, {"$RF$", '&'}, {"$LT$", '<'},
                   {"$GT$", '>'}, {"$LP$", '('}, {"$RP$", ')'}, {"$C$", ','}};
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++) {
        if (g_str_has_prefix(text, escapes[i].code)) {
            g_string_append_c(out, escapes[i].meaning);
            return strlen(escapes[i].code);
        }
    }
    if (!g_str_has_prefix(text, "$u"))
        return 0;
    char *end;
    uint64_t character = g_ascii_strtoull(text + 2, &end, 16);
    if (*end != '$' || character == 0 || character > G_MAXINT32 || !g_unichar_validate((gunichar)character))
        return 0;
    g_string_append_unichar(out, (gunichar)character);
    return (size_t)(end + 1 - text);
}

static void append_rust_path(GString *out, const char *name, const char *end)
{
    for (const char *at = name; at < end;) {
        size_t escape_length = append_rust_escape(out, at);
        if (escape_length > 0) {
            at += escape_length;
        } else if (g_str_has_prefix(at, "..")) {
            g_string_append(out, "::");
            at += 2;
        } else if (g_str_has_prefix(at, "_$") && (at == name || at[-1] == ':')) {
            at++;
        } else {
            g_string_append_c(out, *at++);
        }
    }
}

char *tl_demangle(const char *name)
{
    if (!g_str_has_prefix(name, "_Z"))
        return NULL;
    const char *version = strchrnul(name, '@');
    const char *link_time_suffix = g_strstr_len(name, version - name, ".llvm.");
    size_t length = (size_t)((link_time_suffix ? link_time_suffix : version) - name);
    if (length > MAX_MANGLED_LENGTH)
        return NULL;

    g_autofree char *mangled = g_strndup(name, length);
    int status;
    char *plain = cxx_demangle(mangled, NULL, NULL, &status);
    if (!plain)
        return NULL;
    GString *out = g_string_new(NULL);
    const char *hash = find_rust_hash(plain);
    if (hash)
        append_rust_path(out, plain, hash);
    else
        g_string_append(out, plain);
    free(plain);
    return g_string_free(g_string_append(out, version), FALSE);
}
