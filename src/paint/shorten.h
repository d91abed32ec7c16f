/* Fits names and event labels into a width by leaving out first what says least. Each function takes raw text
 * from a trace and sets `out` to printable text, which is empty if nothing useful fits. */
#pragma once

#include "model/meaning.h"
#include "paint/font.h"

/* For a function, a span or a thread. A C++ or Rust name never shows its return type. It then loses its
 * parameters, its template arguments, its scopes from the outermost, and last of all its end. */
void tl_shorten_name(GString *out, const char *name, TlFont *font, double width);

/* For the label of a track or a process, which is printable already. It loses its id first. A name that is
 * still too long keeps its end if that tells it from its siblings, as in "python3.10, GPU 0" or "worker-12".
 */
void tl_shorten_track(GString *out, const char *label, TlFont *font, double width);

/* A sample leads with its function. A value that is text outlives the name of the type, and the name outlives
 * numbers and lists of fields. */
void tl_shorten_event(GString *out, const TlEvent *event, TlFont *font, double width);

/* A system call loses a result of 0, then its arguments from the last, and then the rest as a name does. */
void tl_shorten_call(GString *out, const TlCallPhrase *call, TlFont *font, double width);
