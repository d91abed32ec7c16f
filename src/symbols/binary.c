#include "symbols/binary.h"

#include "symbols/build-id.h"
#include "symbols/debug-info.h"
#include "symbols/elf-symbols.h"
#include "symbols/mini-debug-info.h"
#include "symbols/perf-map.h"
#include "symbols/plt.h"

#include <elfutils/libdwelf.h>

typedef enum {
    ANSWER_LINE,
    ANSWER_CALL_FRAME,
    N_ANSWER_KINDS
} AnswerKind;

struct TlBinary {
    const TlSearch *search;
    TlBinaryKind kind;
    TlFileIdentity identity;
    const char *anchor_name; /* the kernel's only */
    uint64_t anchor;

    GMutex reading; /* held while files are read, so a lookup that may not wait never takes it */
    TlElfFile *debug_file;
    bool sought_debug_file;
    TlDebugInfo *debug_info;
    TlElfLinks *links;
    bool sought_links;

    atomic_bool is_loaded; /* from then on these do not change: */
    TlElfFile *file;       /* the debug file if there is no other */
    TlSymbolTable *table, *stubs;
    uint64_t shift;    /* from the kernel's addresses to the file's */
    TlFileStamp stamp; /* of a file that was found by its path alone; else zeros */
    char *problem;

    _Atomic(const char *) objection; /* why the file did not serve one of its mappings, or NULL */

    /* A perf map is read again as it grows. Its `table` is used with `answering` held, and the names that it
     * gave are copied. */
    atomic_uint map_version;
    GStringChunk *names;

    GMutex answering;                    /* held only for a moment */
    GHashTable *answers[N_ANSWER_KINDS]; /* by address in the file; NULL is an answer too */
};

TlBinary *tl_binary_new(const TlSearch *search, TlBinaryKind kind, const TlFileIdentity *identity)
{
    TlBinary *binary = g_new0(TlBinary, 1);
    binary->search = search;
    binary->kind = kind;
    binary->identity = *identity;
    g_mutex_init(&binary->reading);
    g_mutex_init(&binary->answering);
    return binary;
}

TlBinary *tl_binary_new_kernel(const TlSearch *search, const TlBuildId *id, const char *anchor_name,
                               uint64_t anchor)
{
    TlBinary *binary =
        tl_binary_new(search, TL_BINARY_ELF, &(TlFileIdentity){.path = TL_KERNEL_NAME, .build_id = *id});
    binary->anchor_name = anchor_name;
    binary->anchor = anchor;
    return binary;
}

void tl_binary_free(TlBinary *binary)
{
    for (size_t i = 0; i < N_ANSWER_KINDS; i++)
        g_clear_pointer(&binary->answers[i], g_hash_table_unref);
    g_clear_pointer(&binary->debug_info, tl_debug_info_free);
    g_clear_pointer(&binary->links, tl_elf_links_free);
    g_clear_pointer(&binary->table, tl_symbol_table_free);
    g_clear_pointer(&binary->stubs, tl_symbol_table_free);
    g_clear_pointer(&binary->debug_file, tl_elf_file_free);
    g_clear_pointer(&binary->file, tl_elf_file_free);
    g_clear_pointer(&binary->names, g_string_chunk_free);
    g_free(binary->problem);
    g_mutex_clear(&binary->reading);
    g_mutex_clear(&binary->answering);
    g_free(binary);
}

static TlElfFile *get_debug_file(TlBinary *binary)
{
    if (!binary->sought_debug_file)
        binary->debug_file = tl_search_debug_file(binary->search, &binary->identity, binary->file);
    binary->sought_debug_file = true;
    return binary->debug_file;
}

static char *explain_absence(const TlBinary *binary, const char *rejection)
{
    if (binary->identity.path[0] == '[' && !rejection)
        return g_strdup("No symbols: it is not in the build-id cache. Run `perf archive` where the trace was "
                        "recorded, and unpack the result in ~/.debug.");
    const char *advice = "Copy the file that ran to the same path under a folder DIR, and give --symfs=DIR.";
    if (rejection)
        return g_strdup_printf("No symbols: %s %s", rejection, advice);
    g_autofree char *id = tl_build_id_text(&binary->identity.build_id);
    return g_strdup_printf("No symbols: no ELF file%s%s was found. %s", id[0] ? " with build id " : "", id,
                           advice);
}

/* A build id, the checksum in a debug link, or the user's --symfs says that it is the right file. */
static bool is_vouched_for(const TlBinary *binary)
{
    const TlFileIdentity *identity = &binary->identity;
    GElf_Word crc;
    return identity->build_id.size > 0 || binary->search->options.symfs || binary->file->image ||
           (identity->debug_link && dwelf_elf_gnu_debuglink(binary->file->elf, &crc) &&
            crc == identity->debug_link_crc);
}

static void load_elf(TlBinary *binary)
{
    g_autofree char *rejection = NULL;
    binary->file = tl_search_binary(binary->search, &binary->identity, &rejection);
    if (binary->file && !is_vouched_for(binary))
        binary->stamp = tl_file_stamp(binary->file->path);
    if (!binary->file && get_debug_file(binary))
        binary->file = g_steal_pointer(&binary->debug_file);
    if (!binary->file) {
        binary->problem = explain_absence(binary, rejection);
        return;
    }

    const TlElfFile *source = binary->file;
    binary->table = tl_elf_read_symbols(source, NULL);
    if (!binary->table && get_debug_file(binary)) {
        source = binary->debug_file;
        binary->table = tl_elf_read_symbols(source, NULL);
    }
    if (!binary->table) {
        g_autoptr(TlElfFile) unexported = tl_mini_debug_info_open(binary->file);
        binary->table = tl_elf_read_symbols(unexported, binary->file);
        if (!unexported && binary->identity.path[0] != '[')
            binary->problem =
                g_strdup("The file is stripped, so only exported functions have names. Install its "
                         "debug symbols, put an unstripped copy under --symfs, or give --debuginfod.");
    }
    binary->stubs = tl_plt_read(binary->file);
    uint64_t linked_anchor = binary->anchor ? tl_elf_symbol_value(source, binary->anchor_name) : 0;
    if (linked_anchor)
        binary->shift = linked_anchor - binary->anchor;
}

static void load_jit_map(TlBinary *binary, const TlSpaces *spaces)
{
    unsigned version = binary->search->map_version;
    const char *problem = NULL;
    g_autoptr(TlSymbolTable) table = tl_perf_map_find(binary->search, spaces, binary->identity.pid, &problem);
    g_mutex_lock(&binary->answering);
    if (table) { /* a runtime may delete its map when it ends */
        TlSymbolTable *outdated = binary->table;
        binary->table = table;
        table = outdated;
    }
    binary->objection = binary->table ? NULL : problem;
    g_mutex_unlock(&binary->answering);
    binary->map_version = version;
}

static bool load(TlBinary *binary, TlLookup *lookup)
{
    if (binary->is_loaded)
        return true;
    if (!lookup->may_wait) {
        lookup->provisional = true;
        return false;
    }
    g_mutex_lock(&binary->reading);
    if (!binary->is_loaded) {
        if (binary->kind == TL_BINARY_JIT_MAP)
            load_jit_map(binary, lookup->spaces);
        else
            load_elf(binary);
        binary->is_loaded = true;
    }
    g_mutex_unlock(&binary->reading);
    return true;
}

static bool find_cached_answer(TlBinary *binary, AnswerKind kind, uint64_t address, void **answer)
{
    g_mutex_lock(&binary->answering);
    bool found =
        binary->answers[kind] && g_hash_table_lookup_extended(binary->answers[kind], &address, NULL, answer);
    g_mutex_unlock(&binary->answering);
    return found;
}

static void *read_answer(TlBinary *binary, AnswerKind kind, uint64_t address)
{
    if (!tl_elf_file_is_intact(binary->file) ||
        (binary->debug_file && !tl_elf_file_is_intact(binary->debug_file)))
        return NULL;
    if (!binary->debug_info)
        binary->debug_info = tl_debug_info_new(binary->search, binary->file, get_debug_file(binary));
    void *answer = kind == ANSWER_LINE ? (void *)tl_debug_info_lines(binary->debug_info, address)
                                       : (void *)tl_debug_info_call_frame(binary->debug_info, address);
    g_mutex_lock(&binary->answering);
    if (!binary->answers[kind])
        binary->answers[kind] = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    g_hash_table_insert(binary->answers[kind], g_memdup2(&address, sizeof address), answer);
    g_mutex_unlock(&binary->answering);
    return answer;
}

static const void *ask_debug_info(TlBinary *binary, AnswerKind kind, TlLookup *lookup, uint64_t address)
{
    void *answer = NULL;
    if (!binary->file || find_cached_answer(binary, kind, address, &answer))
        return answer;
    if (!lookup->may_wait) {
        lookup->provisional = true;
        return NULL;
    }
    g_mutex_lock(&binary->reading);
    if (!find_cached_answer(binary, kind, address, &answer))
        answer = read_answer(binary, kind, address);
    g_mutex_unlock(&binary->reading);
    return answer;
}

/* 32-bit processes have a vdso of their own, under the same name. */
static bool is_wrong_vdso(const TlBinary *binary, const TlMapping *mapping)
{
    return mapping->start <= UINT32_MAX && binary->file->header.e_ident[EI_CLASS] == ELFCLASS64 &&
           strcmp(binary->identity.path, TL_VDSO_NAME) == 0;
}

static bool translate(TlBinary *binary, const TlMapping *mapping, uint64_t address, uint64_t *result)
{
    /* Asked for each mapping, because a program may be rebuilt between two runs in one trace. */
    const char *objection = tl_provenance_objection(&binary->search->provenance, &binary->stamp, mapping);
    if (!objection && binary->file && mapping && mapping->kind == TL_MAPPING_WHOLE_FILE &&
        !tl_elf_file_has_extent(binary->file, mapping))
        objection =
            "No symbols: the file does not fit the addresses at which it was mapped. Copy the file that "
            "ran to the same path under a folder DIR, and give --symfs=DIR.";
    if (objection) {
        binary->objection = objection;
        return false;
    }
    if (!mapping) {
        *result = address + binary->shift;
        return true;
    }
    return binary->file && !is_wrong_vdso(binary, mapping) &&
           tl_elf_file_translate(binary->file, mapping, address, result);
}

static bool find_in_jit_map(TlBinary *binary, TlFrame *frame)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&binary->answering);
    if (!tl_symbol_table_find(binary->table, frame->address, frame))
        return false;
    if (!binary->names)
        binary->names = g_string_chunk_new(4096);
    frame->symbol = g_string_chunk_insert_const(binary->names, frame->symbol);
    return true;
}

static void describe_generated_code(TlBinary *binary, TlLookup *lookup, TlFrame *frame)
{
    if (!load(binary, lookup) || frame->symbol || find_in_jit_map(binary, frame) ||
        binary->map_version == binary->search->map_version)
        return;
    if (!lookup->may_wait) {
        lookup->provisional = true;
        return;
    }
    g_mutex_lock(&binary->reading);
    if (binary->map_version != binary->search->map_version)
        load_jit_map(binary, lookup->spaces);
    g_mutex_unlock(&binary->reading);
    find_in_jit_map(binary, frame);
}

void tl_binary_describe(TlBinary *binary, const TlMapping *mapping, TlLookup *lookup, TlFrame *frame)
{
    if (binary->kind == TL_BINARY_JIT_MAP) {
        describe_generated_code(binary, lookup, frame);
        frame->awaits_name = !frame->symbol;
        return;
    }
    uint64_t address;
    if (!load(binary, lookup) || !translate(binary, mapping, frame->address, &address))
        return;
    if (!frame->symbol && !tl_symbol_table_find(binary->table, address, frame))
        tl_symbol_table_find(binary->stubs, address, frame);
    if (!lookup->wants_line)
        return;
    const TlInlineChain *chain = ask_debug_info(binary, ANSWER_LINE, lookup, address);
    if (chain) {
        lookup->chain = chain;
        frame->file = chain->lines[0].file;
        frame->line = chain->lines[0].line;
    }
}

void tl_binary_describe_variable(TlBinary *binary, const TlMapping *code, TlLookup *lookup, TlFrame *variable)
{
    if (binary->kind != TL_BINARY_ELF || !load(binary, lookup) || !binary->file)
        return;
    /* The pages of a mapping reach beyond its segment, and may show parts of others at other addresses. */
    uint64_t anchor = code->start;
    for (guint i = 0; i < binary->file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(binary->file->segments, GElf_Phdr, i);
        if (binary->file->has_code && segment->p_flags & PF_X &&
            segment->p_offset - code->file_offset < code->size)
            anchor = code->start + (segment->p_offset - code->file_offset);
    }
    uint64_t address;
    if (!translate(binary, code, anchor, &address))
        return;
    address += variable->address - anchor;
    for (guint i = 0; i < binary->file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(binary->file->segments, GElf_Phdr, i);
        if (segment->p_flags & PF_W && address - segment->p_vaddr < segment->p_memsz)
            tl_symbol_table_find(binary->table, address, variable);
    }
}

const TlCallFrame *tl_binary_call_frame(TlBinary *binary, const TlMapping *mapping, TlLookup *lookup,
                                        uint64_t address)
{
    if (binary->kind == TL_BINARY_JIT_MAP || !load(binary, lookup) ||
        !translate(binary, mapping, address, &address))
        return NULL;
    return ask_debug_info(binary, ANSWER_CALL_FRAME, lookup, address);
}

unsigned tl_binary_bits(TlBinary *binary, TlLookup *lookup)
{
    if (binary->kind != TL_BINARY_ELF || !load(binary, lookup) || !binary->file)
        return 0;
    return binary->file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32;
}

const TlElfLinks *tl_binary_links(TlBinary *binary)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&binary->reading);
    if (binary->kind == TL_BINARY_ELF && !binary->sought_links) {
        g_autofree char *rejection = NULL;
        g_autoptr(TlElfFile) file = tl_search_binary(binary->search, &binary->identity, &rejection);
        binary->links = file ? tl_elf_links_read(file, binary->identity.path) : NULL;
    }
    binary->sought_links = true;
    return binary->links;
}

void tl_binary_refuse(TlBinary *binary, const char *reason)
{
    binary->objection = reason;
}

const TlFileIdentity *tl_binary_identity(const TlBinary *binary)
{
    return &binary->identity;
}

const char *tl_binary_problem(const TlBinary *binary)
{
    const char *objection = binary->objection;
    return objection || !binary->is_loaded ? objection : binary->problem;
}
