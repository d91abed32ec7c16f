/* What an ELF file tells the dynamic linker: its own name, and those of the libraries that it needs. */
#pragma once

#include "symbols/elf-file.h"

/* The names have no folder. */
typedef struct {
    char *name;        /* its DT_SONAME, or else the name of the file */
    GPtrArray *needed; /* of char */
} TlElfLinks;

/* `path` is where the file was when it ran. */
TlElfLinks *tl_elf_links_read(const TlElfFile *file, const char *path);
void tl_elf_links_free(TlElfLinks *links);
