#include "base/json-check.h"
#include "base/json-reader.h"
#include "support/suite.h"

#define MAX_DEPTH 6

/* The length up to the closing bracket, or 0. */
static size_t container_length(const char *text, size_t size)
{
    int depth = 0;
    bool in_string = false;
    for (size_t at = 0; at < size && text[at] && depth <= MAX_DEPTH; at++) {
        if (text[at] == '\\' && at + 1 < size && (text[at + 1] == '"' || text[at + 1] == '\\'))
            at++;
        else if (text[at] == '"')
            in_string = !in_string;
        else if (!in_string && strchr("{[", text[at]))
            depth++;
        else if (!in_string && strchr("}]", text[at]) && --depth == 0)
            return at + 1;
    }
    return 0;
}

START_TEST(vectors_find_what_a_walk_by_bytes_finds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned n_long = 0;
    for (int round = 0; round < 30000; round++) {
        static const char marks[] = "\\\\\\\\\\\"\"\"\"{{[[[}}]]\xfb\xdd;=";
        size_t size = (size_t)g_rand_int_range(random, 1, 400);
        g_autofree char *text = g_malloc(size);
        int rarity = g_rand_int_range(random, 1, 20);
        for (size_t at = 0; at < size; at++) {
            int n_marks = (int)sizeof marks - (round % 8 != 0); /* some with a NUL */
            int choice = g_rand_int_range(random, 0, n_marks * rarity);
            text[at] = *(choice < n_marks ? &marks[choice] : "a");
        }
        text[0] = '{';
        const uint8_t *start = (const uint8_t *)text;
        const uint8_t *end = tl_json_scan_container(start, start + size, MAX_DEPTH);
        ck_assert_uint_eq(end ? (size_t)(end - start) : 0, container_length(text, size));
        n_long += end && end - start > 128;
        g_autofree char *ended = g_strndup(text, size);
        ck_assert_ptr_eq(tl_json_scan_string(start, start + size), start + strcspn(ended, "\"\\"));
    }
    ck_assert_uint_gt(n_long, 500);
}

static TlBytes bytes_of(const char *text)
{
    return (TlBytes){(const uint8_t *)text, strlen(text)};
}

START_TEST(escapes_are_resolved)
{
    g_autoptr(GString) text = g_string_new(NULL);
    tl_json_append_unescaped(text, bytes_of("\"\\\"\\\\\\/\\n\\u00e9\\ud83d\\ude00\\ud83d.\\u0000\\q\\u12\""),
                             SIZE_MAX);
    ck_assert_str_eq(text->str, "\"\\/\né😀\xef\xbf\xbd.\xef\xbf\xbd\\q\\u12");
}

START_TEST(only_the_check_is_strict)
{
    static const char *const texts[] = {"[1,]", "{\"a\":1,}", "[NaN]", "[01]", "[1.]", "[\"\\q\"]"};
    TlJsonFault fault;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        TlJsonReader reader = tl_json_reader(bytes_of(texts[i]));
        ck_assert(tl_json_check_value(&reader, MAX_DEPTH));
        ck_assert(!tl_json_check(bytes_of(texts[i]), MAX_DEPTH, &fault));
    }
    ck_assert(tl_json_check(bytes_of(" {\"a\": [-0.5e+3, true, null, {}, [], \"\\u00e9\"]} "), 3, &fault));
}

TL_TEST_MAIN("json", vectors_find_what_a_walk_by_bytes_finds, escapes_are_resolved, only_the_check_is_strict)
