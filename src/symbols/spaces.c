#include "symbols/spaces.h"

#include "symbols/region-tree.h"

struct TlSpace {
    const TlSpaceChange *cause; /* NULL for the time before the first change */
    TlRegionNode *root;
    TlRegionNode *upcoming; /* what a later state dump shows to have been there */
    TlProgram program;
    uint64_t identity;
    bool is_latest; /* of its process. Otherwise the next state follows it in memory. */
};

/* Shared by all spaces in which the process has not changed. */
typedef struct {
    int64_t pid;
    GArray *states;        /* TlSpace, oldest first */
    uint64_t made_in_step; /* only that step may change it */
} History;

/* What spaces share with those that extend them. It only grows, and only the newest adds to it. */
typedef struct {
    GPtrArray *batches; /* the arrays of changes */
    GPtrArray *applied; /* all of those changes, in order */
    TlRegionTrees trees;
    uint64_t step, n_states;
    uint64_t n_redone; /* changes that were applied again, and so left unused nodes */
    bool has_dumps;
} Store;

struct TlSpaces {
    Store *store;
    GHashTable *histories;
};

/* Extending spaces by one batch of changes. */
typedef struct {
    Store *store;
    GHashTable *histories;
    GPtrArray *changed; /* of History */
    const GArray *batch;
    TlMoment from; /* states from then on are made anew */
    bool has_failed;
} Step;

static void clear_history(void *history)
{
    g_array_unref(((History *)history)->states);
}

static void release_history(void *history)
{
    g_atomic_rc_box_release_full(history, clear_history);
}

/* The step's own copy. */
static GArray *states_of(Step *step, int64_t pid)
{
    const History *shared = g_hash_table_lookup(step->histories, &pid);
    if (shared && shared->made_in_step == step->store->step)
        return shared->states;
    History *history = g_atomic_rc_box_new(History);
    *history = (History){pid, g_array_new(FALSE, FALSE, sizeof(TlSpace)), step->store->step};
    if (shared) {
        guint kept = shared->states->len;
        while (kept > 1 && !tl_moment_is_before(
                               g_array_index(shared->states, TlSpace, kept - 1).cause->moment, step->from))
            kept--;
        g_array_append_vals(history->states, shared->states->data, kept);
        g_array_index(history->states, TlSpace, kept - 1).is_latest = false;
    } else {
        g_array_append_vals(history->states, &(TlSpace){.identity = ++step->store->n_states}, 1);
    }
    g_hash_table_replace(step->histories, &history->pid, history);
    g_ptr_array_add(step->changed, history);
    return history->states;
}

static bool is_in_batch(const Step *step, const TlRegion *region)
{
    return (uintptr_t)region - (uintptr_t)step->batch->data < step->batch->len * sizeof(TlSpaceChange);
}

static TlSpace latest_state(const GArray *states)
{
    return g_array_index(states, TlSpace, states->len - 1);
}

/* Applies an unload, a build id or a debug link to the mapping that begins at the change's address. */
static TlRegionNode *apply_amendment(Step *step, TlRegionNode *root, const TlSpaceChange *change)
{
    TlRegion *region = tl_region_tree_find(root, change->region.mapping.start);
    if (!region || region->mapping.start != change->region.mapping.start)
        return root;
    if (change->kind == TL_SPACE_UNLOAD)
        return tl_region_tree_assign(&step->store->trees, root, &region->mapping, NULL);
    if (!is_in_batch(step, region)) { /* other threads read it */
        step->has_failed = true;
    } else if (change->kind == TL_SPACE_BUILD_ID) {
        region->mapping.build_id = change->region.mapping.build_id;
    } else {
        region->debug_link = change->region.debug_link;
        region->debug_link_crc = change->region.debug_link_crc;
    }
    return root;
}

static void apply_change(Step *step, TlSpaceChange *change)
{
    GArray *states = states_of(step, change->region.pid);
    TlSpace state = latest_state(states);
    TlRegionNode *before = state.root;
    if (change->kind == TL_SPACE_MAP) {
        state.root =
            tl_region_tree_assign(&step->store->trees, before, &change->region.mapping, &change->region);
        tl_program_add_mapping(&state.program, &change->region.mapping);
        step->store->has_dumps |= change->region.mapping.already_there;
    } else if (change->kind == TL_SPACE_FORK) {
        state = latest_state(states_of(step, change->parent));
    } else if (change->kind == TL_SPACE_EXEC) {
        state = (TlSpace){0};
    } else {
        state.root = apply_amendment(step, before, change);
    }
    state.cause = change;
    state.identity = ++step->store->n_states;
    if (state.root != before)
        g_array_append_val(states, state);
}

/* A state dump reaches back as far as the start of its program. */
static void apply_dumps_backwards(Store *store, GArray *states)
{
    g_array_index(states, TlSpace, states->len - 1).upcoming = NULL;
    for (size_t i = states->len - 1; i > 0; i--) {
        TlSpace *state = &g_array_index(states, TlSpace, i);
        TlSpaceChange *cause = (TlSpaceChange *)state->cause;
        if (cause->kind == TL_SPACE_MAP && cause->region.mapping.already_there)
            state[-1].upcoming =
                tl_region_tree_assign(&store->trees, state->upcoming, &cause->region.mapping, &cause->region);
        else
            state[-1].upcoming =
                cause->kind == TL_SPACE_EXEC || cause->kind == TL_SPACE_FORK ? NULL : state->upcoming;
    }
}

static int compare_changes(const void *a, const void *b)
{
    const TlSpaceChange *left = a, *right = b;
    return tl_moment_is_before(right->moment, left->moment) -
           tl_moment_is_before(left->moment, right->moment);
}

static int compare_pointers_to_changes(const void *a, const void *b)
{
    return compare_changes(*(const void *const *)a, *(const void *const *)b);
}

/* Those that were applied from the step's moment on, and the new ones, in order. */
static GPtrArray *take_changes_to_apply(Step *step, GArray *batch)
{
    GPtrArray *applied = step->store->applied;
    guint kept = applied->len;
    while (kept > 0 &&
           !tl_moment_is_before(((const TlSpaceChange *)applied->pdata[kept - 1])->moment, step->from))
        kept--;
    GPtrArray *changes = g_ptr_array_new();
    for (guint i = kept; i < applied->len; i++) {
        TlSpaceChange *change = applied->pdata[i];
        step->has_failed |= change->kind == TL_SPACE_BUILD_ID || change->kind == TL_SPACE_DEBUG_LINK;
        g_ptr_array_add(changes, change);
    }
    bool is_late = changes->len > 0;
    step->store->n_redone += changes->len;
    g_ptr_array_set_size(applied, (int)kept);
    for (guint i = 0; i < batch->len; i++)
        g_ptr_array_add(changes, &g_array_index(batch, TlSpaceChange, i));
    if (is_late)
        g_ptr_array_sort(changes, compare_pointers_to_changes);
    return changes;
}

static bool apply_batch(TlSpaces *spaces, GArray *batch)
{
    if (batch->len == 0)
        return true;
    Store *store = spaces->store;
    g_array_sort(batch, compare_changes); /* stable, for the changes of one record */
    g_ptr_array_add(store->batches, g_array_ref(batch));
    store->step++;
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    Step step = {store, spaces->histories, changed, batch, g_array_index(batch, TlSpaceChange, 0).moment,
                 false};
    g_autoptr(GPtrArray) changes = take_changes_to_apply(&step, batch);
    for (guint i = 0; i < changes->len; i++) {
        apply_change(&step, changes->pdata[i]);
        g_ptr_array_add(store->applied, changes->pdata[i]);
    }
    for (guint i = 0; i < changed->len; i++) {
        GArray *states = ((History *)changed->pdata[i])->states;
        if (store->has_dumps) {
            apply_dumps_backwards(store, states);
            store->n_redone += states->len;
        }
        g_array_index(states, TlSpace, states->len - 1).is_latest = true;
    }
    return !step.has_failed;
}

static TlSpaces *new_empty_spaces(Store *store)
{
    TlSpaces *spaces = g_new(TlSpaces, 1);
    *spaces = (TlSpaces){store, g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, release_history)};
    return spaces;
}

TlSpaces *tl_spaces_new(GArray *changes, const TlSpaces *earlier)
{
    Store *store = g_atomic_rc_box_new0(Store);
    store->batches = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    store->applied = g_ptr_array_new();
    store->trees.random = g_rand_new();
    store->n_states = earlier ? earlier->store->n_states : 0;
    TlSpaces *spaces = new_empty_spaces(store);
    apply_batch(spaces, changes);
    store->n_redone = 0;
    return spaces;
}

TlSpaces *tl_spaces_extend(const TlSpaces *earlier, GArray *changes)
{
    if (earlier->store->n_redone > 2 * (uint64_t)earlier->store->applied->len)
        return NULL;
    g_autoptr(TlSpaces) spaces = new_empty_spaces(g_atomic_rc_box_acquire(earlier->store));
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, earlier->histories);
    for (void *pid, *history; g_hash_table_iter_next(&iter, &pid, &history);)
        g_hash_table_insert(spaces->histories, pid, g_atomic_rc_box_acquire(history));
    return apply_batch(spaces, changes) ? g_steal_pointer(&spaces) : NULL;
}

static void clear_store(void *data)
{
    Store *store = data;
    g_ptr_array_unref(store->batches);
    g_ptr_array_unref(store->applied);
    tl_arena_clear(&store->trees.arena);
    g_rand_free(store->trees.random);
}

void tl_spaces_free(TlSpaces *spaces)
{
    g_hash_table_unref(spaces->histories);
    g_atomic_rc_box_release_full(spaces->store, clear_store);
    g_free(spaces);
}

bool tl_space_is_at(const TlSpace *space, int64_t pid, TlMoment moment)
{
    return space && space->cause && space->cause->region.pid == pid &&
           !tl_moment_is_before(moment, space->cause->moment) &&
           (space->is_latest || tl_moment_is_before(moment, space[1].cause->moment));
}

const TlSpace *tl_spaces_at(const TlSpaces *spaces, int64_t pid, TlMoment moment)
{
    const History *history = g_hash_table_lookup(spaces->histories, &pid);
    if (!history)
        return NULL;
    const TlSpace *state = &g_array_index(history->states, TlSpace, 0);
    for (size_t count = history->states->len; count > 1; count -= count / 2) {
        if (!tl_moment_is_before(moment, state[count / 2].cause->moment))
            state += count / 2;
    }
    return state;
}

uint64_t tl_space_identity(const TlSpace *space)
{
    return space ? space->identity : 0;
}

const TlProgram *tl_space_program(const TlSpace *space)
{
    return space && space->root ? &space->program : NULL;
}

const TlRegion *tl_space_find(const TlSpace *space, uint64_t address)
{
    if (!space)
        return NULL;
    const TlRegion *region = tl_region_tree_find(space->root, address);
    return region ? region : tl_region_tree_find(space->upcoming, address);
}

const TlRegion *tl_space_find_stretch(const TlSpace *space, uint64_t *address)
{
    const TlRegionNode *found = space ? tl_region_tree_floor(space->root, *address) : NULL;
    *address = found ? found->start : 0;
    return found ? found->region : NULL;
}
