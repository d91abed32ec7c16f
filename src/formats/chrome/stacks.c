#include "formats/chrome/stacks.h"

#include "model/record/event.h"

#include <stdatomic.h>

typedef struct Node {
    const char *name, *category;
    const struct Node *parent;
    bool is_defined;
} Node;

struct TlChromeStacks {
    GMutex lock;
    GStringChunk *texts;
    GHashTable *nodes; /* by id. It needs no lock once `has_nodes` is set */
    atomic_bool has_nodes;
};

TlChromeStacks *tl_chrome_stacks_new(void)
{
    TlChromeStacks *stacks = g_atomic_rc_box_new0(TlChromeStacks);
    g_mutex_init(&stacks->lock);
    stacks->texts = g_string_chunk_new(4096);
    stacks->nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return stacks;
}

TlChromeStacks *tl_chrome_stacks_ref(TlChromeStacks *stacks)
{
    return g_atomic_rc_box_acquire(stacks);
}

static void clear_stacks(void *data)
{
    TlChromeStacks *stacks = data;
    g_hash_table_unref(stacks->nodes);
    g_string_chunk_free(stacks->texts);
    g_mutex_clear(&stacks->lock);
}

void tl_chrome_stacks_unref(TlChromeStacks *stacks)
{
    g_atomic_rc_box_release_full(stacks, clear_stacks);
}

static const char *text_of(TlBytes token, GString *buffer)
{
    tl_json_append_unescaped(g_string_truncate(buffer, 0), token, TL_CHROME_MAX_NAME);
    return buffer->str;
}

static const char *keep_text(TlChromeStacks *stacks, TlBytes token, GString *buffer)
{
    return *text_of(token, buffer) ? g_string_chunk_insert_const(stacks->texts, buffer->str) : NULL;
}

static Node *node_of(TlChromeStacks *stacks, TlBytes id, GString *buffer)
{
    Node *node = g_hash_table_lookup(stacks->nodes, text_of(id, buffer));
    if (!node) {
        node = g_new0(Node, 1);
        g_hash_table_insert(stacks->nodes, g_strdup(buffer->str), node);
    }
    return node;
}

static void read_nodes(TlChromeStacks *stacks, TlBytes table, GString *buffer)
{
    TlJsonReader members = tl_json_reader(table);
    bool is_object = tl_json_take(&members, '{');
    for (TlBytes id, frame; is_object && tl_json_next_member(&members, &id, &frame);) {
        Node *node = node_of(stacks, id, buffer);
        TlBytes parent = tl_chrome_find_member(frame, "parent");
        *node = (Node){.name = keep_text(stacks, tl_chrome_find_member(frame, "name"), buffer),
                       .is_defined = true};
        node->category = keep_text(stacks, tl_chrome_find_member(frame, "category"), buffer);
        node->parent = parent.size > 0 ? node_of(stacks, parent, buffer) : NULL;
    }
}

static void read_from_table(TlChromeStacks *stacks, TlBytes table, TlBytes id, GString *buffer,
                            GArray *frames)
{
    if (!stacks->has_nodes) {
        g_mutex_lock(&stacks->lock);
        if (!stacks->has_nodes)
            read_nodes(stacks, table, buffer);
        stacks->has_nodes = true;
        g_mutex_unlock(&stacks->lock);
    }
    for (const Node *node = g_hash_table_lookup(stacks->nodes, text_of(id, buffer));
         node && node->is_defined && frames->len < TL_CHROME_MAX_FRAMES; node = node->parent)
        g_array_append_vals(frames, &(TlFrame){.symbol = node->name, .module = node->category}, 1);
}

/* The list starts with the outermost frame, and has addresses or names. */
static void read_from_list(TlChromeStacks *stacks, TlBytes list, GString *buffer, GArray *frames)
{
    TlJsonReader items = tl_json_members(list);
    g_mutex_lock(&stacks->lock);
    for (TlBytes item; frames->len < TL_CHROME_MAX_FRAMES && tl_json_next_item(&items, &item);) {
        TlFrame frame = {.symbol = keep_text(stacks, item, buffer)};
        if (g_str_has_prefix(buffer->str, "0x"))
            frame.address = g_ascii_strtoull(buffer->str, NULL, 16);
        g_array_append_val(frames, frame);
    }
    g_mutex_unlock(&stacks->lock);
    for (guint i = 0; i < frames->len / 2; i++) {
        TlFrame outer = g_array_index(frames, TlFrame, i);
        g_array_index(frames, TlFrame, i) = g_array_index(frames, TlFrame, frames->len - 1 - i);
        g_array_index(frames, TlFrame, frames->len - 1 - i) = outer;
    }
}

void tl_chrome_stacks_read(TlChromeStacks *stacks, TlBytes table, const TlChromeEntry *entry, GString *buffer,
                           GArray *frames)
{
    g_array_set_size(frames, 0);
    if (tl_chrome_entry_has(entry, TL_CHROME_STACK))
        read_from_list(stacks, entry->tokens[TL_CHROME_STACK], buffer, frames);
    else if (tl_chrome_entry_has(entry, TL_CHROME_SF) && table.size > 0)
        read_from_table(stacks, table, entry->tokens[TL_CHROME_SF], buffer, frames);
}
