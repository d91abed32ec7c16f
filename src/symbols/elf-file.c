#include "symbols/elf-file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* libelf keeps its version in a variable, so set it before any thread runs. */
__attribute__((constructor)) static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

static void read_segments(TlElfFile *file)
{
    size_t count;
    if (elf_getphdrnum(file->elf, &count) != 0)
        return;
    GElf_Phdr segment;
    for (size_t i = 0; i < count && gelf_getphdr(file->elf, (int)i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            g_array_append_val(file->segments, segment);
    }
}

static void find_code(TlElfFile *file)
{
    file->has_code = true;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        file->has_code = header.sh_type != SHT_NOBITS;
        if (file->has_code) {
            file->first_code = header;
            return;
        }
    }
}

static TlElfFile *file_new(Elf *elf, const char *path)
{
    GElf_Ehdr header;
    if (!elf || elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &header) || header.e_type == ET_CORE) {
        elf_end(elf);
        return NULL;
    }
    TlElfFile *file = g_new(TlElfFile, 1);
    *file = (TlElfFile){.elf = elf, .path = g_strdup(path), .header = header};
    find_code(file);
    file->segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
    read_segments(file);
    const void *id;
    ssize_t id_size = dwelf_elf_gnu_build_id(elf, &id);
    if (id_size > 0)
        file->build_id = tl_build_id_new(id, (size_t)id_size);
    return file;
}

/* The files of /proc have no size, and reading one can have effects. */
static bool is_ordinary(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_size > 0;
}

static TlElfFile *open_compressed(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return NULL;
    struct stat status;
    Elf *elf = fstat(descriptor, &status) == 0 && is_ordinary(&status) ? dwelf_elf_begin(descriptor) : NULL;
    if (elf && elf_kind(elf) == ELF_K_ELF)
        elf_cntl(elf, ELF_C_FDREAD);
    close(descriptor);
    return file_new(elf, path);
}

/* The mapping is ours and not libelf's, so that it is guarded when the program is rebuilt. */
static TlElfFile *open_plain(const char *path)
{
    g_autoptr(TlMappedFile) mapping = tl_mapped_file_open_writable_copy(path, NULL);
    if (!mapping)
        return NULL;
    TlBytes bytes = tl_mapped_file_bytes(mapping);
    TlElfFile *file = file_new(elf_memory((char *)bytes.data, bytes.size), path);
    if (file)
        file->mapping = g_steal_pointer(&mapping);
    return file;
}

TlElfFile *tl_elf_file_open(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !is_ordinary(&status))
        return NULL;
    bool is_compressed = g_str_has_suffix(path, ".ko.xz") || g_str_has_suffix(path, ".ko.zst") ||
                         g_str_has_suffix(path, ".ko.gz");
    return is_compressed ? open_compressed(path) : open_plain(path);
}

TlElfFile *tl_elf_file_from_image(void *image, size_t size, const char *path)
{
    TlElfFile *file = file_new(elf_memory(image, size), path);
    if (file)
        file->image = image;
    else
        g_free(image);
    return file;
}

TlElfFile *tl_elf_file_open_own_vdso(void)
{
    const ElfW(Ehdr) *header = GSIZE_TO_POINTER(getauxval(AT_SYSINFO_EHDR));
    if (!header)
        return NULL;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return tl_elf_file_from_image(g_memdup2(header, size), size, "[vdso]");
}

void tl_elf_file_free(TlElfFile *file)
{
    elf_end(file->elf);
    g_array_unref(file->segments);
    g_clear_pointer(&file->mapping, tl_mapped_file_unref);
    g_free(file->image);
    g_free(file->path);
    g_free(file);
}

bool tl_elf_file_is_intact(const TlElfFile *file)
{
    return !file->mapping || tl_mapped_file_check(file->mapping, NULL);
}

Elf_Scn *tl_elf_file_section(const TlElfFile *file, GElf_Word type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    }
    return NULL;
}

const char *tl_elf_file_section_name(const TlElfFile *file, const GElf_Shdr *header)
{
    size_t names;
    const char *name =
        elf_getshdrstrndx(file->elf, &names) == 0 ? elf_strptr(file->elf, names, header->sh_name) : NULL;
    return name ? name : "";
}

uint32_t tl_elf_file_crc(const TlElfFile *file)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(file->elf, &size);
    return (uint32_t)crc32_z(0, (const Bytef *)bytes, size);
}

static bool translate_offset(const TlElfFile *file, uint64_t offset, uint64_t *result)
{
    bool found = false;
    for (size_t i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        if (offset - segment->p_offset >= segment->p_filesz)
            continue;
        *result = offset - segment->p_offset + segment->p_vaddr;
        found = true;
        if (segment->p_flags & PF_X)
            break;
    }
    return found;
}

/* A debug file has lost its offsets. The mapping is the code segment if it has just that many pages. */
static bool translate_by_size(const TlElfFile *file, const TlMapping *mapping, uint64_t distance,
                              uint64_t *result)
{
    static const uint64_t page_sizes[] = {1 << 12, 1 << 14, 1 << 16};
    for (size_t i = 0; i < file->segments->len && !mapping->is_data; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        for (size_t j = 0; j < G_N_ELEMENTS(page_sizes) && (segment->p_flags & PF_X); j++) {
            uint64_t first = segment->p_vaddr & -page_sizes[j];
            uint64_t end = (segment->p_vaddr + segment->p_memsz + page_sizes[j] - 1) & -page_sizes[j];
            if (end - first == mapping->size) {
                *result = first + distance;
                return true;
            }
        }
    }
    return false;
}

/* `perf inject --jit` writes a file for each function. Older versions give it no program header, or one
 * that has the size of the code but starts at offset 0. */
static bool has_unsound_segments(const TlElfFile *file)
{
    if (file->segments->len != 1)
        return file->segments->len == 0;
    const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, 0);
    return segment->p_offset == 0 &&
           segment->p_filesz < file->first_code.sh_offset + file->first_code.sh_size;
}

static bool translate_by_section(const TlElfFile *file, const TlMapping *mapping, uint64_t distance,
                                 uint64_t *result)
{
    const GElf_Shdr *code = &file->first_code;
    /* One version records the code's address as its offset, though the code lies further on in the file. */
    if (mapping->file_offset != code->sh_addr)
        distance += mapping->file_offset - code->sh_offset;
    *result = code->sh_addr + distance;
    return distance < code->sh_size;
}

bool tl_elf_file_has_extent(const TlElfFile *file, const TlMapping *mapping)
{
    static const uint64_t page_sizes[] = {1 << 12, 1 << 14, 1 << 16};
    if (file->segments->len == 0)
        return false;
    /* A last segment of only zeros takes nothing from the file, but the gap before it may. */
    uint64_t least = 0, most = 0;
    for (size_t i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        most = segment->p_vaddr + segment->p_filesz;
        least = segment->p_filesz > 0 ? most : least;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(page_sizes); i++) {
        const uint64_t page = page_sizes[i],
                       first = g_array_index(file->segments, GElf_Phdr, 0).p_vaddr & -page;
        const uint64_t end = first + mapping->size;
        if ((mapping->start | mapping->size) % page == 0 && end >= least && end < most + page &&
            (file->header.e_type == ET_DYN || first == mapping->start))
            return true;
    }
    return false;
}

bool tl_elf_file_translate(const TlElfFile *file, const TlMapping *mapping, uint64_t address,
                           uint64_t *result)
{
    uint64_t distance = address - mapping->start;
    if (file->header.e_type == ET_REL) {
        *result = distance;
        return true;
    }
    if (mapping->kind == TL_MAPPING_BY_OFFSET && has_unsound_segments(file))
        return translate_by_section(file, mapping, distance, result);
    if (file->segments->len == 0)
        return false;
    if (mapping->kind == TL_MAPPING_BY_BASE || mapping->kind == TL_MAPPING_WHOLE_FILE) {
        uint64_t base = g_array_index(file->segments, GElf_Phdr, 0).p_vaddr;
        *result = file->header.e_type == ET_DYN ? base + distance : address;
        return true;
    }
    return file->has_code ? translate_offset(file, distance + mapping->file_offset, result)
                          : translate_by_size(file, mapping, distance, result);
}
