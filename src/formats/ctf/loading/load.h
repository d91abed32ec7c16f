/* Loads the finished CTF traces under a folder: their metadata, then their packets, then their events. */
#pragma once

#include "formats/ctf/source/properties.h"

/* The `load` of the TlFormat. */
bool tl_ctf_load_traces(TlLoad *load, const TlInput *input, GError **error);

/* The steps that following takes too. */

/* Any file of a trace stands for its folder. */
char *tl_ctf_root_of(const TlInput *input);

/* Gives an interpreted schema its types and the scope of its threads. It can then be compiled. */
void tl_ctf_introduce_schema(TlCtfSource *source, TlCtfSchema *schema, TlLoad *load);

/* Reports the title, the clock and the properties of a source that has its streams. */
void tl_ctf_describe(const TlCtfSource *source, const char *root, TlCtfCounts counts, TlLoad *load);

/* Takes `source`, and makes it the load's. */
void tl_ctf_hand_over(TlCtfSource *source, TlLoad *load);
