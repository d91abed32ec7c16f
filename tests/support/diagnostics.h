/* What a trace's report says, as text for a test to compare. */
#pragma once

#include "model/trace.h"

/* A line "SEVERITY@OFFSET: MESSAGE\n" for every diagnostic. */
char *tl_test_diagnostics(const TlTrace *trace);

/* The value of the first property of that name, or "". */
char *tl_test_property(const TlTrace *trace, const char *name);

/* Compares a text that the caller would have to free. */
#define tl_assert_text(made, expected)           \
    do {                                         \
        g_autofree char *made_text = (made);     \
        ck_assert_str_eq(made_text, (expected)); \
    } while (0)
