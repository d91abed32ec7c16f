#include "symbols/elf-links.h"

TlElfLinks *tl_elf_links_read(const TlElfFile *file, const char *path)
{
    TlElfLinks *links = g_new0(TlElfLinks, 1);
    links->needed = g_ptr_array_new_with_free_func(g_free);
    GElf_Shdr header = {0};
    Elf_Scn *section = tl_elf_file_section(file, SHT_DYNAMIC, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag != DT_NEEDED && entry.d_tag != DT_SONAME)
            continue;
        const char *name = elf_strptr(file->elf, header.sh_link, entry.d_un.d_val);
        if (name && entry.d_tag == DT_SONAME)
            path = name;
        else if (name)
            g_ptr_array_add(links->needed, g_path_get_basename(name));
    }
    links->name = g_path_get_basename(path);
    return links;
}

void tl_elf_links_free(TlElfLinks *links)
{
    g_free(links->name);
    g_ptr_array_unref(links->needed);
    g_free(links);
}
