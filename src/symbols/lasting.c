#include "symbols/lasting.h"

#include "symbols/binary.h"

#define NOT_LINKED                                                                                       \
    "No symbols: the program is not linked against this library, so another may have had its addresses " \
    "at the time. perf records when each is loaded."
#define NO_FILES                                                                                         \
    "No symbols: this file or the program's was not found, and they tell whether it was loaded all the " \
    "time. Copy the files that ran to the same paths under a folder DIR, and give --symfs=DIR."

static GPtrArray *list_files(const TlSpace *space)
{
    GPtrArray *files = g_ptr_array_new();
    uint64_t address = UINT64_MAX;
    do {
        const TlRegion *region = tl_space_find_stretch(space, &address);
        if (region && region->binary && region->mapping.kind == TL_MAPPING_WHOLE_FILE)
            g_ptr_array_add(files, (void *)region);
    } while (address-- > 0);
    return files;
}

/* A name that two files have leads to neither. */
static GHashTable *index_by_name(const GPtrArray *files)
{
    GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < files->len; i++) {
        TlRegion *file = files->pdata[i];
        const TlElfLinks *links = tl_binary_links(file->binary);
        if (links && !file->mapping.is_program)
            g_hash_table_insert(by_name, links->name,
                                g_hash_table_contains(by_name, links->name) ? NULL : file);
    }
    return by_name;
}

static void mark_linked(TlRegion *program, const GPtrArray *files)
{
    g_autoptr(GHashTable) unreached = index_by_name(files);
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, program);
    for (guint i = 0; i < reached->len; i++) {
        TlRegion *file = reached->pdata[i];
        file->tenure = TL_TENURE_LASTING;
        const GPtrArray *needed = tl_binary_links(file->binary)->needed;
        for (guint n = 0; n < needed->len; n++) {
            void *library = NULL;
            if (g_hash_table_steal_extended(unreached, needed->pdata[n], NULL, &library) && library)
                g_ptr_array_add(reached, library);
        }
    }
}

/* Threads that do this side by side come to the same result. */
static void find_tenures(const TlSpace *space)
{
    g_autoptr(GPtrArray) files = list_files(space);
    TlRegion *program = NULL;
    for (guint i = 0; i < files->len && !program; i++) {
        TlRegion *file = files->pdata[i];
        if (file->mapping.is_program && tl_binary_links(file->binary))
            program = file;
    }
    if (program)
        mark_linked(program, files);
    for (guint i = 0; i < files->len; i++) {
        TlRegion *file = files->pdata[i];
        if (file->tenure == TL_TENURE_UNASKED)
            file->tenure =
                program && tl_binary_links(file->binary) ? TL_TENURE_NOT_LINKED : TL_TENURE_NO_FILES;
    }
}

bool tl_region_is_lasting(const TlSpace *space, const TlRegion *region, TlLookup *lookup)
{
    if (region->mapping.is_program)
        return true;
    if (region->tenure == TL_TENURE_UNASKED && !lookup->may_wait) {
        lookup->provisional = true;
        return false;
    }
    if (region->tenure == TL_TENURE_UNASKED)
        find_tenures(space);
    if (region->tenure == TL_TENURE_LASTING)
        return true;
    if (region->binary)
        tl_binary_refuse(region->binary, region->tenure == TL_TENURE_NOT_LINKED ? NOT_LINKED : NO_FILES);
    return false;
}
