#pragma once

#include "symbols/elf-file.h"
#include "symbols/symbol-table.h"

/* The functions and variables of SHT_SYMTAB or SHT_DYNSYM, or NULL if there are none. Those of a kernel
 * module count from the start of its code. */
TlSymbolTable *tl_elf_read_symbols(const TlElfFile *file, GElf_Word section_type);

/* The value of a symbol in .symtab, or 0. */
uint64_t tl_elf_symbol_value(const TlElfFile *file, const char *name);
