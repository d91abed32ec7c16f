/* A binary: a program, library, kernel or JIT map that a trace refers to. It is found and read when first
 * needed, by whichever thread comes first, and every function here is thread-safe. */
#pragma once

#include "symbols/call-frame.h"
#include "symbols/elf-links.h"
#include "symbols/lookup.h"
#include "symbols/search.h"

typedef struct TlBinary TlBinary;

typedef enum {
    TL_BINARY_ELF,
    TL_BINARY_JIT_MAP,
} TlBinaryKind;

/* The search and the identity's strings must outlive it. */
TlBinary *tl_binary_new(const TlSearch *search, TlBinaryKind kind, const TlFileIdentity *identity);

/* vmlinux, whose symbol `anchor_name` was at `anchor` (0 if unknown). Lookups in it need no mapping. */
TlBinary *tl_binary_new_kernel(const TlSearch *search, const TlBuildId *id, const char *anchor_name,
                               uint64_t anchor);
void tl_binary_free(TlBinary *binary);

/* Sets what it knows of symbol, offset, file and line for the frame's address. A symbol already set stays. */
void tl_binary_describe(TlBinary *binary, const TlMapping *mapping, TlLookup *lookup, TlFrame *frame);

/* Sets the symbol and the offset, if the address is in a variable of the file whose code `code` maps. */
void tl_binary_describe_variable(TlBinary *binary, const TlMapping *code, TlLookup *lookup,
                                 TlFrame *variable);

const TlCallFrame *tl_binary_call_frame(TlBinary *binary, const TlMapping *mapping, TlLookup *lookup,
                                        uint64_t address);

/* 32 or 64 by its ELF class; 0 if the file is not at hand. */
unsigned tl_binary_bits(TlBinary *binary, TlLookup *lookup);

/* NULL if the file is not at hand. It waits for the file, but reads no symbols. */
const TlElfLinks *tl_binary_links(TlBinary *binary);

/* Keeps a reason for which it names no address of some mapping. The text is not copied. */
void tl_binary_refuse(TlBinary *binary, const char *reason);

const TlFileIdentity *tl_binary_identity(const TlBinary *binary);

/* Why it gave no names, and what to do about it. NULL if it did, or was not needed so far. */
const char *tl_binary_problem(const TlBinary *binary);
