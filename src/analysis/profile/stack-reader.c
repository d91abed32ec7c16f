#include "analysis/profile/stack-reader.h"

#include "base/hash.h"

#define N_RECENT 65536

typedef struct {
    uint64_t hash;
    const TlStack *stack;
} RecentStack;

/* The texts of frames stay where they are, so their pointers find a site without the table's lock. */
typedef struct {
    const char *symbol, *module, *file;
    uint32_t line;
    bool inlined;
    const TlSite *site;
} KnownFrame;

struct TlStackReader {
    TlFunctionTable *table;
    TlStackSet *set;
    TlDecodeParts parts;
    GArray *known_frames;
    TlIdMap known_positions; /* plus 1 */
    GPtrArray *sites;        /* of the stack at hand */
    RecentStack *recent;
    TlStackWatchFunc watch; /* or NULL */
    void *watch_data;
};

TlStackReader *tl_stack_reader_new(TlFunctionTable *table, TlStackSet *set, bool with_lines)
{
    TlStackReader *reader = g_new(TlStackReader, 1);
    *reader =
        (TlStackReader){.table = table,
                        .set = set,
                        .parts = TL_DECODE_STACK | TL_DECODE_INLINED | (with_lines ? TL_DECODE_LINES : 0),
                        .known_frames = g_array_new(FALSE, FALSE, sizeof(KnownFrame)),
                        .sites = g_ptr_array_new(),
                        .recent = g_new0(RecentStack, N_RECENT)};
    return reader;
}

void tl_stack_reader_free(TlStackReader *reader)
{
    g_array_unref(reader->known_frames);
    tl_id_map_clear(&reader->known_positions);
    g_ptr_array_unref(reader->sites);
    g_free(reader->recent);
    g_free(reader);
}

void tl_stack_reader_skip_inlined(TlStackReader *reader)
{
    reader->parts &= ~(TlDecodeParts)TL_DECODE_INLINED;
}

void tl_stack_reader_watch(TlStackReader *reader, TlStackWatchFunc watch, void *data)
{
    reader->watch = watch;
    reader->watch_data = data;
}

static inline const TlSite *site_of(TlStackReader *reader, const TlFrame *frame)
{
    bool with_line = reader->parts & TL_DECODE_LINES;
    KnownFrame wanted = {
        frame->symbol,  frame->module, with_line ? frame->file : NULL, with_line ? frame->line : 0,
        frame->inlined, NULL};
    uint64_t key = tl_hash_mix((uintptr_t)wanted.symbol, (uint64_t)wanted.line << 40) +
                   (uintptr_t)wanted.module + (uintptr_t)wanted.file * 31 + wanted.inlined;
    uint32_t *position = tl_id_map_at(&reader->known_positions, key);
    const KnownFrame *known =
        *position ? &g_array_index(reader->known_frames, KnownFrame, *position - 1) : NULL;
    if (G_LIKELY(known && known->symbol == wanted.symbol && known->module == wanted.module &&
                 known->file == wanted.file && known->line == wanted.line &&
                 known->inlined == wanted.inlined))
        return known->site;
    TlFrame added = *frame;
    added.file = wanted.file;
    wanted.site = tl_function_table_add(reader->table, &added);
    if (!known)
        *position = g_array_append_val(reader->known_frames, wanted)->len;
    return wanted.site;
}

const TlStack *tl_stack_reader_add(TlStackReader *reader, const TlFrame *frames, size_t depth,
                                   const TlSite *root)
{
    if (depth == 0)
        return NULL;
    if (reader->sites->len <= depth)
        g_ptr_array_set_size(reader->sites, (int)depth + 1);
    const TlSite **sites = (const TlSite **)reader->sites->pdata;
    size_t count = 0;
    if (root)
        sites[count++] = root;
    for (size_t i = depth; i-- > 0;)
        sites[count++] = site_of(reader, &frames[i]);
    return tl_stack_set_add(reader->set, sites, count);
}

const TlStack *tl_stack_reader_read(TlStackReader *reader, TlDecoder *decoder, TlEntry entry,
                                    const TlSite *root, uint64_t *weight)
{
    uint64_t hash = 0;
    RecentStack *recent = NULL;
    if (tl_decoder_hash_stack(decoder, entry, &hash, weight)) {
        hash = tl_hash_mix(tl_hash_mix(hash, (uintptr_t)root), (uintptr_t)tl_decoder_trace(decoder));
        recent = &reader->recent[hash % N_RECENT];
        if (recent->stack && recent->hash == hash)
            return recent->stack;
    }
    const TlEvent *event = tl_decoder_decode(decoder, entry, reader->parts);
    *weight = event->weight;
    if (reader->watch)
        reader->watch(event, reader->parts, reader->watch_data);
    const TlStack *stack = tl_stack_reader_add(reader, event->stack, event->stack_depth, root);
    if (recent)
        *recent = (RecentStack){hash, stack};
    return stack;
}
