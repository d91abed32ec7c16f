/* Names for the kernel's addresses, from the kallsyms in the file. It is read at the first lookup. */
#pragma once

#include "base/reader.h"
#include "model/record/event.h"
#include "model/record/report.h"

typedef struct TlFtraceSymbols TlFtraceSymbols;

/* `text` must outlive the result. The file at `path`, which may be NULL, is read in its place. */
TlFtraceSymbols *tl_ftrace_symbols_new(TlBytes text, const char *path);
void tl_ftrace_symbols_free(TlFtraceSymbols *symbols);

/* Whether a lookup does not have to wait. */
bool tl_ftrace_symbols_are_read(const TlFtraceSymbols *symbols);

/* Fills in all of `frame`, from any thread. A return address is named after the call before it. */
void tl_ftrace_symbols_find(TlFtraceSymbols *symbols, uint64_t address, bool is_return_address,
                            TlFrame *frame);

/* Adds a note if a lookup found that there are no symbols at all. */
void tl_ftrace_symbols_report(const TlFtraceSymbols *symbols, TlReport *report);
