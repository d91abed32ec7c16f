#include "symbols/debug-info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

typedef struct {
    uint64_t start, end;
    Dwarf_Die unit;
} UnitRange;

struct TlDebugInfo {
    const TlSearch *search;
    const TlElfFile *file, *debug_file;
    Dwarf_CFI *eh_frame;
    bool tried_eh_frame;
    Dwarf *dwarf;
    bool tried_dwarf;
    TlElfFile *shared_file; /* what dwz moved out of the debug file */
    Dwarf *shared_dwarf;
    GArray *ranges; /* made here because clang writes no .debug_aranges */
};

TlDebugInfo *tl_debug_info_new(const TlSearch *search, const TlElfFile *file, const TlElfFile *debug_file)
{
    TlDebugInfo *info = g_new(TlDebugInfo, 1);
    *info = (TlDebugInfo){.search = search, .file = file, .debug_file = debug_file ? debug_file : file};
    return info;
}

void tl_debug_info_free(TlDebugInfo *info)
{
    g_clear_pointer(&info->ranges, g_array_unref);
    g_clear_pointer(&info->eh_frame, dwarf_cfi_end);
    g_clear_pointer(&info->dwarf, dwarf_end);
    g_clear_pointer(&info->shared_dwarf, dwarf_end);
    g_clear_pointer(&info->shared_file, tl_elf_file_free);
    g_free(info);
}

static Dwarf *get_dwarf(TlDebugInfo *info)
{
    /* The addresses in a kernel module's DWARF mean nothing until it is relocated. */
    if (!info->tried_dwarf && info->debug_file->header.e_type != ET_REL)
        info->dwarf = dwarf_begin_elf(info->debug_file->elf, DWARF_C_READ, NULL);
    info->tried_dwarf = true;
    return info->dwarf;
}

/* False if libdw, left to look for the shared file, would open something that was turned down here. */
static bool attach_shared_file(TlDebugInfo *info)
{
    const char *name;
    const void *id_bytes;
    ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &id_bytes);
    if (id_size <= 0)
        return true;
    TlBuildId id = tl_build_id_new(id_bytes, (size_t)id_size);
    info->shared_file = tl_search_shared_debug_file(info->search, info->debug_file, name, &id);
    if (info->shared_file)
        info->shared_dwarf = dwarf_begin_elf(info->shared_file->elf, DWARF_C_READ, NULL);
    if (!info->shared_dwarf)
        return !g_file_test(name, G_FILE_TEST_EXISTS);
    dwarf_setalt(info->dwarf, info->shared_dwarf);
    return true;
}

static int compare_ranges(const void *a, const void *b)
{
    const UnitRange *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

static void read_ranges(TlDebugInfo *info)
{
    info->ranges = g_array_new(FALSE, FALSE, sizeof(UnitRange));
    if (!get_dwarf(info) || !attach_shared_file(info))
        return;
    Dwarf_CU *unit = NULL;
    UnitRange range;
    while (dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &range.unit, NULL) == 0) {
        Dwarf_Addr base;
        for (ptrdiff_t next = 0;
             (next = dwarf_ranges(&range.unit, next, &base, &range.start, &range.end)) > 0;) {
            if (range.start > 0 && range.start < range.end) /* the linker puts discarded code at 0 */
                g_array_append_val(info->ranges, range);
        }
    }
    g_array_sort(info->ranges, compare_ranges);
}

static Dwarf_Die *find_unit(TlDebugInfo *info, uint64_t address)
{
    if (!info->ranges)
        read_ranges(info);
    if (info->ranges->len == 0)
        return NULL;
    UnitRange *range = &g_array_index(info->ranges, UnitRange, 0);
    for (size_t count = info->ranges->len; count > 1; count -= count / 2)
        range += range[count / 2].start <= address ? count / 2 : 0;
    return range->start <= address && address < range->end ? &range->unit : NULL;
}

TlSourceLine *tl_debug_info_line(TlDebugInfo *info, uint64_t address)
{
    Dwarf_Die *unit = find_unit(info, address);
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int number;
    if (!file || dwarf_lineno(row, &number) != 0 || number <= 0)
        return NULL;

    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    g_autofree char *path =
        file[0] != '/' && folder && folder[0] == '/' ? g_canonicalize_filename(file, folder) : g_strdup(file);
    size_t size = strlen(path) + 1;
    TlSourceLine *line = g_malloc(sizeof *line + size);
    line->line = (uint32_t)number;
    memcpy(line->file, path, size);
    return line;
}

TlCallFrame *tl_debug_info_call_frame(TlDebugInfo *info, uint64_t address)
{
    if (!info->tried_eh_frame && info->file->has_code)
        info->eh_frame = dwarf_getcfi_elf(info->file->elf);
    info->tried_eh_frame = true;
    TlCallFrame *frame = tl_call_frame_new(info->eh_frame, address);
    return frame || !get_dwarf(info) ? frame : tl_call_frame_new(dwarf_getcfi(info->dwarf), address);
}
