#include "scene/scope-memory.h"

/* Both are NULL, or neither. */
typedef struct {
    GPtrArray *seals;
    TlSceneScope *scene_scope;
} Past;

struct TlScopeMemory {
    GMutex lock;
    Past past;
};

static Past copy_past(Past past)
{
    return past.seals ? (Past){g_ptr_array_ref(past.seals), tl_scene_scope_ref(past.scene_scope)} : (Past){0};
}

static void clear_past(Past *past)
{
    g_clear_pointer(&past->seals, g_ptr_array_unref);
    g_clear_pointer(&past->scene_scope, tl_scene_scope_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Past, clear_past)

TlScopeMemory *tl_scope_memory_new(void)
{
    TlScopeMemory *memory = g_atomic_rc_box_new0(TlScopeMemory);
    g_mutex_init(&memory->lock);
    return memory;
}

TlScopeMemory *tl_scope_memory_ref(TlScopeMemory *memory)
{
    return g_atomic_rc_box_acquire(memory);
}

static void clear_memory(void *data)
{
    TlScopeMemory *memory = data;
    clear_past(&memory->past);
    g_mutex_clear(&memory->lock);
}

void tl_scope_memory_unref(TlScopeMemory *memory)
{
    g_atomic_rc_box_release_full(memory, clear_memory);
}

TlGrowth tl_scope_memory_recall(TlScopeMemory *memory, const TlSceneScope *scene_scope)
{
    g_mutex_lock(&memory->lock);
    g_auto(Past) past = copy_past(memory->past);
    g_mutex_unlock(&memory->lock);
    int64_t changed_from =
        past.seals ? tl_scene_scope_changed_from(scene_scope, past.scene_scope) : INT64_MIN;
    return (TlGrowth){g_steal_pointer(&past.seals), changed_from, NULL};
}

void tl_scope_memory_keep(TlScopeMemory *memory, TlSceneScope *scene_scope, const TlGrowth *growth)
{
    g_mutex_lock(&memory->lock);
    G_GNUC_UNUSED g_auto(Past) outdated = memory->past;
    memory->past = copy_past((Past){growth->next, scene_scope});
    g_mutex_unlock(&memory->lock);
}
