/* An ELF file of any class and byte order. It keeps no descriptor open. */
#pragma once

#include "base/mapped-file.h"
#include "symbols/recorded.h"

#include <gelf.h>
#include <glib.h>

typedef struct {
    Elf *elf; /* not thread-safe, unlike the rest */
    char *path;
    GElf_Ehdr header;
    TlBuildId build_id;
    GArray *segments;      /* GElf_Phdr of type PT_LOAD */
    bool has_code;         /* false in a separate debug file */
    GElf_Shdr first_code;  /* the first section with code in it, or zeros */
    TlMappedFile *mapping; /* the bytes, if they are a plain file's */
    void *image;           /* the bytes, if they are from no file */
} TlElfFile;

/* NULL unless it is a regular file with a program, a library or a kernel module, which may be compressed. */
TlElfFile *tl_elf_file_open(const char *path);

/* Takes `image`, which g_free() frees. `path` is for messages. NULL unless it is an ELF file. */
TlElfFile *tl_elf_file_from_image(void *image, size_t size, const char *path);

/* The vdso of the running kernel, or NULL. */
TlElfFile *tl_elf_file_open_own_vdso(void);

void tl_elf_file_free(TlElfFile *file);

/* False once the file was overwritten or truncated. Stop using libdw on it then, since libdw does not check
 * again what it has checked before. */
bool tl_elf_file_is_intact(const TlElfFile *file);

/* The first section of this type, or NULL. */
Elf_Scn *tl_elf_file_section(const TlElfFile *file, GElf_Word type, GElf_Shdr *header);

/* "" if it has none. */
const char *tl_elf_file_section_name(const TlElfFile *file, const GElf_Shdr *header);

/* The checksum that a debug link holds. */
uint32_t tl_elf_file_crc(const TlElfFile *file);

/* Whether loading the file gives this mapping of the kind TL_MAPPING_WHOLE_FILE. */
bool tl_elf_file_has_extent(const TlElfFile *file, const TlMapping *mapping);

/* From an address in a mapping of the file to the address that its symbols use. */
bool tl_elf_file_translate(const TlElfFile *file, const TlMapping *mapping, uint64_t address,
                           uint64_t *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlElfFile, tl_elf_file_free)
