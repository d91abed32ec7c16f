/* Turning JSON into the values that an event's fields are made of. */
#pragma once

#include "formats/chrome/entry.h"
#include "model/record/value.h"

#define TL_CHROME_MAX_VALUES 1000000
#define TL_CHROME_MAX_TEXT (16 << 20)

/* Builds the values of one event. */
typedef struct {
    TlArena *arena;
    GArray *pending; /* TlValue: room for the items of containers whose length is not yet known */
    size_t n_values;
    bool failed; /* some token was no JSON or beyond the limits, and became a text */
} TlChromeValues;

/* `name` is a member's as written, and is copied. */
const char *tl_chrome_value_name(TlChromeValues *values, TlBytes name);

TlValue tl_chrome_value_of(TlChromeValues *values, const char *name, TlBytes token);

/* Makes a list or a struct of the pending values from number `first` on. */
TlValue tl_chrome_value_gather(TlChromeValues *values, const char *name, TlValueKind kind, guint first);

/* Takes a number in quotes too. */
bool tl_chrome_parse_real(TlBytes token, double *number);
