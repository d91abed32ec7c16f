#include "formats/chrome/v8-profiles.h"

#include "base/bisect.h"
#include "base/hash.h"

#define IDLE "(idle)"
#define ROOT "(root)"

/* All nodes of one function share it. */
typedef struct {
    const char *name, *url, *file; /* only `name` is never NULL */
    bool has_source;               /* it is no builtin, and none of V8's stand-ins such as "(program)" */
} Function;

typedef struct {
    uint64_t key;    /* the profile's number, and the id */
    uint32_t parent; /* its id, or 0 */
    const Function *function;
} Node;

struct TlV8Profiles {
    GRWLock lock;
    GArray *tracks; /* uint32_t, for each profile */
    GArray *runs;   /* in the order of the file */
    GHashTable *nodes, *functions;
    GHashTable *weights; /* a set of TlV8Weight, by locator */
    GStringChunk *texts;
    TlArena arena;
};

static guint hash_function(const void *data)
{
    const Function *function = data;
    return (guint)tl_hash_mix(tl_hash_mix(TL_HASH_SEED, (uintptr_t)function->name), (uintptr_t)function->url);
}

static gboolean is_same_function(const void *left_data, const void *right_data)
{
    const Function *left = left_data, *right = right_data;
    return left->name == right->name && left->url == right->url && left->has_source == right->has_source;
}

TlV8Profiles *tl_v8_profiles_new(void)
{
    TlV8Profiles *profiles = g_atomic_rc_box_new0(TlV8Profiles);
    g_rw_lock_init(&profiles->lock);
    profiles->tracks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    profiles->runs = g_array_new(FALSE, FALSE, sizeof(TlV8Run));
    profiles->nodes = g_hash_table_new(tl_hash_int64, g_int64_equal);
    profiles->functions = g_hash_table_new(hash_function, is_same_function);
    profiles->weights = g_hash_table_new_full(tl_hash_int64, g_int64_equal, g_free, NULL);
    profiles->texts = g_string_chunk_new(4096);
    return profiles;
}

TlV8Profiles *tl_v8_profiles_ref(TlV8Profiles *profiles)
{
    return g_atomic_rc_box_acquire(profiles);
}

static void clear_profiles(void *data)
{
    TlV8Profiles *profiles = data;
    tl_arena_clear(&profiles->arena);
    g_string_chunk_free(profiles->texts);
    g_hash_table_unref(profiles->weights);
    g_hash_table_unref(profiles->functions);
    g_hash_table_unref(profiles->nodes);
    g_array_unref(profiles->runs);
    g_array_unref(profiles->tracks);
    g_rw_lock_clear(&profiles->lock);
}

void tl_v8_profiles_unref(TlV8Profiles *profiles)
{
    g_atomic_rc_box_release_full(profiles, clear_profiles);
}

uint32_t tl_v8_profiles_add(TlV8Profiles *profiles, uint32_t track)
{
    g_rw_lock_writer_lock(&profiles->lock);
    const uint32_t number = g_array_append_val(profiles->tracks, track)->len - 1;
    g_rw_lock_writer_unlock(&profiles->lock);
    return number;
}

static const char *keep_text(TlV8Profiles *profiles, const char *text)
{
    return text && *text ? g_string_chunk_insert_const(profiles->texts, text) : NULL;
}

static const Function *keep_function(TlV8Profiles *profiles, const char *name, const char *url,
                                     bool has_source)
{
    Function wanted = {g_string_chunk_insert_const(profiles->texts, name), keep_text(profiles, url), NULL,
                       has_source};
    Function *function = g_hash_table_lookup(profiles->functions, &wanted);
    if (function)
        return function;
    g_autofree char *path = wanted.url ? g_filename_from_uri(wanted.url, NULL, NULL) : NULL;
    wanted.file = path ? keep_text(profiles, path) : wanted.url;
    function = memcpy(tl_arena_alloc(&profiles->arena, sizeof wanted), &wanted, sizeof wanted);
    g_hash_table_add(profiles->functions, function);
    return function;
}

/* 0 unless it is from 1 to UINT32_MAX, as ids and lines are. */
static uint32_t number_of(TlBytes token)
{
    int64_t number = 0;
    return tl_chrome_parse_integer(token, &number) && (uint64_t)number <= UINT32_MAX ? (uint32_t)number : 0;
}

static uint64_t key_of(uint32_t profile, uint32_t id)
{
    return (uint64_t)profile << 32 | id;
}

/* NULL beyond the limit. */
static Node *keep_node(TlV8Profiles *profiles, uint64_t key)
{
    Node *node = g_hash_table_lookup(profiles->nodes, &key);
    if (node || g_hash_table_size(profiles->nodes) >= TL_V8_MAX_NODES)
        return node;
    node = tl_arena_alloc(&profiles->arena, sizeof *node);
    *node = (Node){.key = key};
    g_hash_table_add(profiles->nodes, node);
    return node;
}

/* Functions without a name are told apart by their place, which V8 counts from 0. */
static const Function *read_function(TlV8Profiles *profiles, TlBytes call_frame, GString *name, GString *url)
{
    int64_t line = -1, column = -1;
    g_string_truncate(name, 0);
    g_string_truncate(url, 0);
    TlJsonReader members = tl_json_members(call_frame);
    for (TlBytes member, token; tl_json_next_member(&members, &member, &token);) {
        if (tl_chrome_name_is(member, "functionName"))
            tl_json_append_unescaped(g_string_truncate(name, 0), token, TL_CHROME_MAX_NAME);
        else if (tl_chrome_name_is(member, "url"))
            tl_json_append_unescaped(g_string_truncate(url, 0), token, TL_CHROME_MAX_NAME);
        else if (tl_chrome_name_is(member, "lineNumber") && !tl_chrome_parse_integer(token, &line))
            line = -1;
        else if (tl_chrome_name_is(member, "columnNumber") && !tl_chrome_parse_integer(token, &column))
            column = -1;
    }
    if (name->len == 0 && line >= 0 && column >= 0)
        g_string_printf(name, "(anonymous %" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT ")", (guint64)line + 1,
                        (guint64)column + 1);
    return keep_function(profiles, name->len > 0 ? name->str : "(anonymous)", url->str, line >= 0);
}

/* A node names its parent or, in the form of the DevTools protocol, its children. */
static bool add_node(TlV8Profiles *profiles, uint32_t profile, TlBytes object, GString *name, GString *url)
{
    const uint32_t id = number_of(tl_chrome_find_member(object, "id"));
    if (id == 0)
        return true;
    Node *node = keep_node(profiles, key_of(profile, id));
    if (!node)
        return false;
    TlJsonReader members = tl_json_members(object);
    for (TlBytes member, token; tl_json_next_member(&members, &member, &token);) {
        if (tl_chrome_name_is(member, "callFrame"))
            node->function = read_function(profiles, token, name, url);
        else if (tl_chrome_name_is(member, "parent"))
            node->parent = number_of(token);
        if (!tl_chrome_name_is(member, "children"))
            continue;
        TlJsonReader children = tl_json_members(token);
        for (TlBytes item; tl_json_next_item(&children, &item);) {
            Node *child = keep_node(profiles, key_of(profile, number_of(item)));
            if (!child)
                return false;
            child->parent = id;
        }
    }
    return true;
}

bool tl_v8_profiles_add_nodes(TlV8Profiles *profiles, uint32_t profile, TlBytes nodes)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) url = g_string_new(NULL);
    bool has_all = true;
    TlJsonReader items = tl_json_members(nodes);
    g_rw_lock_writer_lock(&profiles->lock);
    for (TlBytes node; tl_json_next_item(&items, &node);)
        has_all &= add_node(profiles, profile, node, name, url);
    g_rw_lock_writer_unlock(&profiles->lock);
    return has_all;
}

static uint64_t start_of(const TlV8Run *run)
{
    return run->chunk + run->samples;
}

static int compare_runs(const void *left, const void *right)
{
    return (start_of(left) > start_of(right)) - (start_of(left) < start_of(right));
}

static guint count_runs_up_to(const GArray *runs, uint64_t locator)
{
    return TL_BISECT(i, 0, runs->len, start_of(&g_array_index(runs, TlV8Run, i)) <= locator);
}

void tl_v8_profiles_add_runs(TlV8Profiles *profiles, const TlV8Run *runs, size_t count)
{
    if (count == 0)
        return;
    g_rw_lock_writer_lock(&profiles->lock);
    /* They lie after all that were added before. */
    const guint first = profiles->runs->len;
    g_array_append_vals(profiles->runs, runs, (guint)count);
    qsort(&g_array_index(profiles->runs, TlV8Run, first), count, sizeof *runs, compare_runs);
    g_rw_lock_writer_unlock(&profiles->lock);
}

static void keep_weight(TlV8Profiles *profiles, TlV8Weight weight)
{
    g_hash_table_add(profiles->weights, g_memdup2(&weight, sizeof weight));
}

bool tl_v8_profiles_reweigh(TlV8Profiles *profiles, TlV8Weight one, TlV8Weight other)
{
    g_rw_lock_writer_lock(&profiles->lock);
    const bool has_room = g_hash_table_size(profiles->weights) < TL_V8_MAX_WEIGHTS;
    if (has_room) {
        keep_weight(profiles, one);
        keep_weight(profiles, other);
    }
    g_rw_lock_writer_unlock(&profiles->lock);
    return has_room;
}

static gboolean lies_before(void *weight, void *unused G_GNUC_UNUSED, void *locator)
{
    return ((const TlV8Weight *)weight)->locator < *(const uint64_t *)locator;
}

void tl_v8_profiles_forget(TlV8Profiles *profiles, uint64_t locator)
{
    g_rw_lock_writer_lock(&profiles->lock);
    g_hash_table_foreach_remove(profiles->weights, lies_before, &locator);
    g_array_remove_range(profiles->runs, 0, count_runs_up_to(profiles->runs, locator));
    g_rw_lock_writer_unlock(&profiles->lock);
}

static bool is_stand_in(const Node *node, const char *name)
{
    return node && node->function && !node->function->has_source && g_str_equal(node->function->name, name);
}

bool tl_v8_profiles_is_idle(TlV8Profiles *profiles, uint32_t profile, TlBytes node_id)
{
    const uint64_t key = key_of(profile, number_of(node_id));
    g_rw_lock_reader_lock(&profiles->lock);
    const bool is_idle = is_stand_in(g_hash_table_lookup(profiles->nodes, &key), IDLE);
    g_rw_lock_reader_unlock(&profiles->lock);
    return is_idle;
}

/* Leaves `weight` alone unless the sample was weighed anew. */
static bool find_run(TlV8Profiles *profiles, uint64_t locator, TlV8Run *run, uint32_t *track, int64_t *weight)
{
    g_rw_lock_reader_lock(&profiles->lock);
    const TlV8Weight *known = g_hash_table_lookup(profiles->weights, &locator);
    if (known)
        *weight = known->weight;
    const guint count = count_runs_up_to(profiles->runs, locator);
    if (count > 0)
        *run = g_array_index(profiles->runs, TlV8Run, count - 1);
    const bool found = count > 0 && run->profile < profiles->tracks->len;
    if (found)
        *track = g_array_index(profiles->tracks, uint32_t, run->profile);
    g_rw_lock_reader_unlock(&profiles->lock);
    return found;
}

static TlJsonReader items_at(TlBytes text, const TlV8Run *run, uint32_t offset)
{
    return tl_json_reader(tl_bytes_clip(text, run->chunk + offset, offset > 0 ? SIZE_MAX : 0));
}

bool tl_v8_profiles_find(TlV8Profiles *profiles, TlBytes text, uint64_t locator, TlV8Sample *sample)
{
    TlV8Run run;
    uint32_t track = 0;
    int64_t new_weight = -1;
    if (locator >= text.size || !find_run(profiles, locator, &run, &track, &new_weight))
        return false;
    TlJsonReader ids = items_at(text, &run, run.samples), deltas = items_at(text, &run, run.deltas),
                 lines = items_at(text, &run, run.lines);
    for (int i = 0; i < TL_V8_RUN_SAMPLES; i++) {
        TlBytes id, token;
        int64_t delta = 0;
        if (!tl_json_next_item(&ids, &id) || !tl_json_next_item(&deltas, &token) ||
            !tl_chrome_parse_microseconds(token, &delta))
            break;
        const int64_t weight = tl_v8_weigh(delta, &run.lead);
        const bool has_line = tl_json_next_item(&lines, &token);
        if (id.data == text.data + locator) {
            *sample = (TlV8Sample){run.chunk, track, key_of(run.profile, number_of(id)),
                                   has_line ? number_of(token) : 0,
                                   (uint64_t)(new_weight >= 0 ? new_weight : weight)};
            return true;
        }
    }
    return false;
}

void tl_v8_profiles_read_stack(TlV8Profiles *profiles, const TlV8Sample *sample, size_t most, GArray *frames)
{
    g_array_set_size(frames, 0);
    uint32_t line = sample->line;
    g_rw_lock_reader_lock(&profiles->lock);
    for (uint64_t key = sample->node; frames->len < most;) {
        const Node *node = g_hash_table_lookup(profiles->nodes, &key);
        if (is_stand_in(node, ROOT) && frames->len > 0)
            break;
        /* A node that the file lacks is a frame of which nothing is known. */
        TlFrame frame = {0};
        const Function *function = node ? node->function : NULL;
        if (function)
            frame = (TlFrame){.symbol = function->name, .module = function->url};
        /* A builtin has no lines, so V8 gives that of its caller. It gives none for the other frames. */
        if (line > 0 && (!function || function->has_source)) {
            frame.file = function ? function->file : NULL;
            frame.line = frame.file ? line : 0;
            line = 0;
        }
        g_array_append_val(frames, frame);
        if (!node || node->parent == 0)
            break;
        key = key_of((uint32_t)(key >> 32), node->parent);
    }
    g_rw_lock_reader_unlock(&profiles->lock);
}

void tl_v8_profiles_save(TlV8Profiles *profiles, TlPack *pack)
{
    tl_pack_array(pack, profiles->tracks);
    tl_pack_array(pack, profiles->runs);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); /* from 1 */
    GHashTableIter iter;
    tl_pack_number(pack, g_hash_table_size(profiles->weights));
    g_hash_table_iter_init(&iter, profiles->weights);
    for (TlV8Weight *weight; g_hash_table_iter_next(&iter, (void **)&weight, NULL);)
        tl_pack_raw(pack, weight, sizeof *weight);
    tl_pack_number(pack, g_hash_table_size(profiles->functions));
    g_hash_table_iter_init(&iter, profiles->functions);
    for (Function *function; g_hash_table_iter_next(&iter, (void **)&function, NULL);) {
        g_hash_table_insert(numbers, function, GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
        tl_pack_text(pack, function->name);
        tl_pack_text(pack, function->url);
        tl_pack_number(pack, function->has_source);
    }
    tl_pack_number(pack, g_hash_table_size(profiles->nodes));
    g_hash_table_iter_init(&iter, profiles->nodes);
    for (Node *node; g_hash_table_iter_next(&iter, (void **)&node, NULL);) {
        tl_pack_number(pack, node->key);
        tl_pack_number(pack, node->parent);
        tl_pack_number(pack, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, node->function)));
    }
}

void tl_v8_profiles_restore(TlV8Profiles *profiles, TlReader *reader)
{
    tl_unpack_array(reader, profiles->tracks);
    tl_unpack_array(reader, profiles->runs);
    for (size_t left = tl_unpack_count(reader); left > 0 && !reader->overrun; left--) {
        TlV8Weight weight = {0};
        tl_unpack_raw(reader, &weight, sizeof weight);
        keep_weight(profiles, weight);
    }
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_ptr_array_add(functions, NULL);
    for (size_t left = tl_unpack_count(reader); left > 0 && !reader->overrun; left--) {
        const char *name = tl_unpack_required_text(reader);
        const char *url = tl_unpack_text(reader);
        g_ptr_array_add(functions, (void *)keep_function(profiles, name, url, tl_unpack_number(reader)));
    }
    for (size_t left = tl_unpack_count(reader); left > 0 && !reader->overrun; left--) {
        Node *node = keep_node(profiles, tl_unpack_number(reader));
        const uint32_t parent = (uint32_t)tl_unpack_number(reader);
        const Function *function = functions->pdata[tl_unpack_number_below(reader, functions->len)];
        if (node)
            *node = (Node){node->key, parent, function};
    }
}
