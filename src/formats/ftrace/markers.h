/* What programs write to trace_marker in Android's form: "B|pid|name" and "E" for a span on the thread,
 * "S|pid|name|cookie" and "F|pid|name|cookie" for one that may end on another, and "C|pid|name|value" for a
 * counter. */
#pragma once

#include "base/reader.h"
#include "model/meaning.h"

typedef struct {
    char letter; /* NUL if the text is in no such form */
    int64_t pid; /* or TL_UNKNOWN */
    TlBytes name;
    TlBytes last; /* the cookie or the value */
} TlFtraceMarker;

/* The text up to a NUL, without the newline that the kernel adds. */
TlBytes tl_ftrace_marker_text(TlBytes buffer);

TlFtraceMarker tl_ftrace_marker_parse(TlBytes text);

extern const TlFieldReader tl_ftrace_marker_reader;
