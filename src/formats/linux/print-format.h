/* Makes a tracepoint's label from its `print fmt`. The format is compiled once into steps that need neither
 * parsing nor printf. */
#pragma once

#include "formats/linux/expression.h"
#include "model/sieve.h"

/* Finds the symbols that %ps and its like show. */
typedef struct {
    void (*find)(void *data, uint64_t address, TlFrame *frame);
    void *data;
} TlLinuxCodeNamer;

/* NULL if the format is malformed or needs a function of the kernel. The result lives in `arena`. Sets
 * `is_code` on the fields that it shows as symbols. */
const TlLinuxPrintFormat *tl_linux_print_format_compile(const char *text, const TlLinuxTracepoint *tracepoint,
                                                        const TlLinuxKernel *kernel, TlArena *arena);

/* Any payload is safe: what lies outside it reads as zero or as nothing. Without a `namer`, code is shown by
 * its address. */
void tl_linux_print(const TlLinuxPrintFormat *format, TlBytes payload, const TlLinuxCodeNamer *namer,
                    GString *out);

/* For searching (see model/sieve.h). The first adds the parts of a form that was begun with the limit
 * TL_LINUX_MAX_LABEL, and the second judges a payload by that form. */
void tl_linux_print_describe(const TlLinuxPrintFormat *format, TlSieve *sieve);
TlVerdict tl_linux_print_sift(const TlLinuxPrintFormat *format, const TlLabelForm *form, TlBytes payload,
                              const TlLinuxCodeNamer *namer, TlSifting *sifting);

/* For trace_printk(), which logs its arguments packed. From where they do not fit the format, that is shown
 * as it is. */
void tl_linux_print_packed(const char *format, TlBytes arguments, const TlLinuxKernel *kernel,
                           const TlLinuxCodeNamer *namer, GString *out);
