#include "analysis/spans/names.h"

#include "analysis/id-map.h"
#include "analysis/lanes/builder.h"
#include "base/hash.h"

#include <string.h>

#define N_RECENT 16384

typedef struct {
    uint32_t label;
    char text[];
} Name;

struct TlSpanNames {
    _Atomic(const Name *) recent[N_RECENT]; /* by the hash of the text. It spares the workers the lock */
    GMutex lock;
    GPtrArray *texts;
    GHashTable *by_text; /* of Name */
    TlArena arena;
    GArray *calls;
    TlIdMap noted_calls;
};

TlSpanNames *tl_span_names_new(void)
{
    TlSpanNames *names = g_atomic_rc_box_new0(TlSpanNames);
    g_mutex_init(&names->lock);
    names->texts = g_ptr_array_new();
    names->by_text = g_hash_table_new(g_str_hash, g_str_equal);
    names->calls = g_array_new(FALSE, FALSE, sizeof(TlNamedCall));
    return names;
}

TlSpanNames *tl_span_names_ref(TlSpanNames *names)
{
    return g_atomic_rc_box_acquire(names);
}

static void clear_names(void *data)
{
    TlSpanNames *names = data;
    g_mutex_clear(&names->lock);
    g_ptr_array_unref(names->texts);
    g_hash_table_unref(names->by_text);
    tl_arena_clear(&names->arena);
    g_array_unref(names->calls);
    tl_id_map_clear(&names->noted_calls);
}

void tl_span_names_unref(TlSpanNames *names)
{
    g_atomic_rc_box_release_full(names, clear_names);
}

static const Name *find_or_add(TlSpanNames *names, const char *text)
{
    if (names->texts->len >= TL_LANE_MAX_LABELS - 1 && !g_hash_table_contains(names->by_text, text))
        text = "(further names)";
    Name *name = g_hash_table_lookup(names->by_text, text);
    if (name)
        return name;
    size_t size = strlen(text) + 1;
    name = tl_arena_alloc(&names->arena, sizeof(Name) + size);
    name->label = names->texts->len;
    memcpy(name->text, text, size);
    g_ptr_array_add(names->texts, name->text);
    g_hash_table_insert(names->by_text, name->text, name);
    return name;
}

uint32_t tl_span_names_add(TlSpanNames *names, const char *text)
{
    _Atomic(const Name *) *recent = &names->recent[g_str_hash(text) % N_RECENT];
    const Name *name = atomic_load_explicit(recent, memory_order_acquire);
    if (name && g_str_equal(name->text, text))
        return name->label;
    g_mutex_lock(&names->lock);
    name = find_or_add(names, text);
    g_mutex_unlock(&names->lock);
    atomic_store_explicit(recent, name, memory_order_release);
    return name->label;
}

const char *tl_span_names_text(TlSpanNames *names, uint32_t label)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&names->lock);
    return names->texts->pdata[label];
}

size_t tl_span_names_count(TlSpanNames *names)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&names->lock);
    return names->texts->len;
}

TlRevision *tl_span_names_list(TlSpanNames *names, const TlRevision *earlier)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&names->lock);
    size_t kept = earlier ? earlier->size : 0;
    TlRevision *list = tl_revision_new(earlier, kept, names->texts->len * sizeof(char *), TL_IN_MEMORY);
    if (list && list->size > kept)
        memcpy((char *)list->data + kept, (const char *)names->texts->pdata + kept, list->size - kept);
    return list;
}

void tl_span_names_note_call(TlSpanNames *names, int64_t process, TlNamedCall call)
{
    uint64_t key =
        tl_hash_mix(tl_hash_mix(tl_hash_mix(TL_HASH_SEED, (uint64_t)process), call.address), call.label);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&names->lock);
    uint32_t *is_noted = tl_id_map_at(&names->noted_calls, key);
    if (!*is_noted)
        g_array_append_val(names->calls, call);
    *is_noted = true;
}

GArray *tl_span_names_calls(TlSpanNames *names)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&names->lock);
    return g_array_copy(names->calls);
}

bool tl_span_names_still_hold(TlSpanNames *names, TlTrace *trace, const TlMeaning *meanings)
{
    g_autoptr(GArray) calls = tl_span_names_calls(names);
    g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < calls->len; i++) {
        const TlNamedCall *call = &g_array_index(calls, TlNamedCall, i);
        const TlMeaning *meaning = &meanings[call->entry.type];
        if (!meaning->numbered)
            return false;
        tl_decoder_name_number(decoder, call->entry, meaning, call->address, g_string_truncate(text, 0));
        if (!g_str_equal(text->str, tl_span_names_text(names, call->label)))
            return false;
    }
    return true;
}
