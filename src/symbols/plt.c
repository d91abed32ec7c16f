/* Linkers lay the stubs out in many ways, so each is named by the slot of the GOT that it jumps through. */
#include "symbols/plt.h"

#include "base/reader.h"

#define STUB_SIZE 16
#define MAX_NAME_LENGTH 1024

typedef struct {
    const TlElfFile *file;
    GHashTable *imports; /* from the address of a slot to a name in the file */
    GString *names;
    GArray *stubs; /* Stub */
} Reading;

typedef struct {
    uint64_t start, size;
    size_t name; /* in `names` */
} Stub;

static void read_imports(Reading *reading, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf *elf = reading->file->elf;
    GElf_Shdr symbols_header;
    Elf_Scn *symbols_section = elf_getscn(elf, header->sh_link);
    if (!gelf_getshdr(symbols_section, &symbols_header) || symbols_header.sh_type != SHT_DYNSYM)
        return;
    Elf_Data *relocations = elf_getdata(section, NULL), *symbols = elf_getdata(symbols_section, NULL);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        GElf_Sym symbol;
        int index = (int)GELF_R_SYM(relocation.r_info);
        char *name = index > 0 && gelf_getsym(symbols, index, &symbol)
                         ? elf_strptr(elf, symbols_header.sh_link, symbol.st_name)
                         : NULL;
        if (name)
            g_hash_table_insert(reading->imports, g_memdup2(&relocation.r_offset, sizeof(uint64_t)), name);
    }
}

/* [endbr64] [bnd] jmp *slot(%rip) */
static uint64_t x86_64_slot(TlBytes code, uint64_t address)
{
    size_t at = memcmp(code.data, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    at += code.data[at] == 0xf2;
    if (!tl_bytes_has(code, at, 6) || memcmp(code.data + at, "\xff\x25", 2) != 0)
        return 0;
    return address + at + 6 + (uint64_t)(int32_t)tl_peek_u32(code.data + at + 2, false);
}

/* adrp x16, page; ldr x17, [x16, offset] */
static uint64_t aarch64_slot(TlBytes code, uint64_t address)
{
    uint32_t adrp = tl_peek_u32(code.data, false), ldr = tl_peek_u32(code.data + 4, false);
    if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), sign = 1 << 20;
    return (((address >> 12) + (pages ^ sign) - sign) << 12) + (ldr >> 10 & 0xfff) * sizeof(uint64_t);
}

static void read_stubs(Reading *reading, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf)
        return;
    bool is_x86 = reading->file->header.e_machine == EM_X86_64;
    size_t size = is_x86 && header->sh_entsize == STUB_SIZE / 2 ? STUB_SIZE / 2 : STUB_SIZE;
    for (size_t at = 0; at + size <= data->d_size; at += is_x86 ? size : sizeof(uint32_t)) {
        TlBytes code = {(const uint8_t *)data->d_buf + at, size};
        Stub stub = {header->sh_addr + at, size, reading->names->len};
        uint64_t slot = is_x86 ? x86_64_slot(code, stub.start) : aarch64_slot(code, stub.start);
        const char *name = slot ? g_hash_table_lookup(reading->imports, &slot) : NULL;
        if (name && strnlen(name, MAX_NAME_LENGTH) < MAX_NAME_LENGTH) {
            g_string_append_len(g_string_append(reading->names, name), "@plt", sizeof "@plt");
            g_array_append_val(reading->stubs, stub);
        }
    }
}

static void read_sections(Reading *reading)
{
    Elf *elf = reading->file->elf;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        if (header.sh_type == SHT_RELA)
            read_imports(reading, section, &header);
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        if (g_str_has_prefix(tl_elf_file_section_name(reading->file, &header), ".plt"))
            read_stubs(reading, section, &header);
    }
}

TlSymbolTable *tl_plt_read(const TlElfFile *file)
{
    if (file->header.e_machine != EM_X86_64 && file->header.e_machine != EM_AARCH64)
        return NULL;
    g_autoptr(GHashTable) imports = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) stubs = g_array_new(FALSE, FALSE, sizeof(Stub));
    Reading reading = {file, imports, g_string_new(NULL), stubs};
    read_sections(&reading);

    g_autoptr(GBytes) text = g_string_free_to_bytes(reading.names);
    const char *names = g_bytes_get_data(text, NULL);
    TlSymbolTable *table = tl_symbol_table_new(text);
    for (size_t i = 0; i < stubs->len; i++) {
        const Stub *stub = &g_array_index(stubs, Stub, i);
        tl_symbol_table_add(table, (TlSymbol){stub->start, tl_symbol_end(stub->start, stub->size),
                                              names + stub->name, TL_RANK_LOCAL, true});
    }
    return tl_symbol_table_finish(table);
}
