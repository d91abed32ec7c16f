#include "app/pages/profile/store.h"

#include "app/session/task.h"
#include "scene/scope-memory.h"

typedef struct {
    GMutex lock;
    TlScopeMemory *memory; /* handed from store to store */
    TlProfile *profile;
    TlCallTree *trees[2]; /* by direction */
} Form;

typedef struct {
    TlProfileStore public;
    TlProfileStore *plain; /* the same without transforms, or NULL if it has none */
    Form forms[2];         /* without and with lines */
    gatomicrefcount references;
} Store;

static Store *new_store(TlSceneScope *scene_scope, bool by_thread, const Store *previous)
{
    Store *store = g_new0(Store, 1);
    store->public = (TlProfileStore){tl_scene_scope_ref(scene_scope), tl_transforms_new(), by_thread};
    g_atomic_ref_count_init(&store->references);
    for (size_t i = 0; i < G_N_ELEMENTS(store->forms); i++) {
        g_mutex_init(&store->forms[i].lock);
        store->forms[i].memory =
            previous ? tl_scope_memory_ref(previous->forms[i].memory) : tl_scope_memory_new();
    }
    return store;
}

TlProfileStore *tl_profile_store_new(TlSceneScope *scene_scope, const TlView *view, bool by_thread,
                                     TlProfileStore *previous)
{
    bool shares = previous && previous->by_thread == by_thread &&
                  tl_scene_scope_equal(previous->scene_scope, scene_scope);
    if (shares && tl_transforms_equal(previous->transforms, view->transforms))
        return tl_profile_store_ref(previous);
    if (shares && ((Store *)previous)->plain)
        previous = ((Store *)previous)->plain;
    TlProfileStore *plain = shares ? tl_profile_store_ref(previous)
                                   : &new_store(scene_scope, by_thread, (const Store *)previous)->public;
    if (view->transforms->len == 0)
        return plain;
    Store *store = new_store(scene_scope, by_thread, (const Store *)previous);
    store->plain = plain;
    tl_transforms_add_all(store->public.transforms, view->transforms);
    return &store->public;
}

TlProfileStore *tl_profile_store_ref(TlProfileStore *store)
{
    g_atomic_ref_count_inc(&((Store *)store)->references);
    return store;
}

static void free_store(void *data)
{
    Store *store = data;
    for (Form *form = store->forms; form < store->forms + G_N_ELEMENTS(store->forms); form++) {
        g_clear_pointer(&form->trees[TL_TOP_DOWN], tl_call_tree_free);
        g_clear_pointer(&form->trees[TL_BOTTOM_UP], tl_call_tree_free);
        g_clear_pointer(&form->profile, tl_profile_unref);
        tl_scope_memory_unref(form->memory);
        g_mutex_clear(&form->lock);
    }
    g_clear_pointer(&store->plain, tl_profile_store_unref);
    g_ptr_array_unref(store->public.transforms);
    tl_scene_scope_unref(store->public.scene_scope);
    g_free(store);
}

void tl_profile_store_unref(TlProfileStore *store)
{
    if (g_atomic_ref_count_dec(&((Store *)store)->references))
        tl_task_discard(store, free_store);
}

static const TlProfile *read_trace(Store *store, bool with_lines, TlProgress *progress, GError **error)
{
    Form *form = &store->forms[with_lines];
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&form->lock);
    TlProfileFlags flags =
        (store->public.by_thread ? TL_PROFILE_BY_THREAD : 0) | (with_lines ? TL_PROFILE_LINES : 0);
    if (form->profile)
        return form->profile;
    TlSceneScope *scene_scope = store->public.scene_scope;
    g_auto(TlGrowth) growth = tl_scope_memory_recall(form->memory, scene_scope);
    form->profile = tl_profile_carry_on(&scene_scope->scope, flags, &growth, progress, error);
    if (form->profile)
        tl_scope_memory_keep(form->memory, scene_scope, &growth);
    return form->profile;
}

const TlProfile *tl_profile_store_profile(TlProfileStore *store, bool with_lines, TlProgress *progress,
                                          GError **error)
{
    Store *own = (Store *)store;
    const TlProfile *plain = read_trace(own->plain ? (Store *)own->plain : own, with_lines, progress, error);
    if (!plain || !own->plain)
        return plain;
    Form *form = &own->forms[with_lines];
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&form->lock);
    g_autofree TlTransform *transforms = g_new(TlTransform, store->transforms->len);
    for (guint i = 0; i < store->transforms->len; i++)
        transforms[i] = *(const TlTransform *)store->transforms->pdata[i];
    if (!form->profile)
        form->profile = tl_profile_transform(plain, transforms, store->transforms->len, progress, error);
    return form->profile;
}

const TlCallTree *tl_profile_store_tree(TlProfileStore *store, bool with_lines, TlTreeDirection direction,
                                        TlProgress *progress, GError **error)
{
    const TlProfile *profile = tl_profile_store_profile(store, with_lines, progress, error);
    if (!profile)
        return NULL;
    Form *form = &((Store *)store)->forms[with_lines];
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&form->lock);
    if (!form->trees[direction])
        form->trees[direction] = tl_call_tree_new(profile, direction);
    return form->trees[direction];
}
