/* Trees, costs and transforms of random stacks, against twins that keep each sample as a word: a frame is a
 * letter, which stands for a function and one of its lines. */
#include "analysis/profile/call-tree.h"
#include "analysis/profile/costs.h"
#include "analysis/profile/stack-source.h"
#include "analysis/profile/transform.h"
#include "support/suite.h"

#include <string.h>

#define N_SEEDS 40
#define N_SAMPLES 300
#define MAX_DEPTH 50
#define N_WORKERS 3

static const TlFrame frames[] = {
    {.symbol = "A", .module = "/bin/app", .file = "/src/one.c", .line = 1},
    {.symbol = "A", .module = "/bin/app", .file = "/src/one.c", .line = 2, .inlined = true},
    {.symbol = "B", .module = "/bin/app", .file = "/src/one.c", .line = 2},
    {.symbol = "B", .module = "/bin/app"},
    {.symbol = "C", .module = "/lib/libc.so.6", .file = "/src/two.c", .line = 2},
    {.symbol = "D", .module = "[kernel.kallsyms]", .in_kernel = true},
};

/* What the frames "abcdef" are, by function, by module and by line. */
static const char *const items[] = {
    [TL_COSTS_BY_FUNCTION] = "AABBCD", [TL_COSTS_BY_MODULE] = "ppppck", [TL_COSTS_BY_LINE] = "122345"};

typedef struct {
    char word[MAX_DEPTH + 1]; /* outermost first */
    uint64_t weight;
    bool dropped;
} Sample;

typedef struct {
    TlStackSource source;
    Sample samples[N_SAMPLES];
} Twin;

static char item_of(char letter, TlCostsBy by)
{
    return items[by][letter - 'a'];
}

static char function_of(char letter)
{
    return item_of(letter, TL_COSTS_BY_FUNCTION);
}

static char letter_of(const TlSite *site)
{
    size_t i = 0;
    while (!g_str_equal(frames[i].symbol, site->function->name) || frames[i].line != site->line)
        i++;
    return (char)('a' + i);
}

static bool read_twin(const TlStackSource *source, const TlScope *scope G_GNUC_UNUSED, TlStackSink *sink,
                      TlProgress *progress G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    for (unsigned i = 0; i < N_SAMPLES; i++) {
        const Sample *sample = &((const Twin *)source)->samples[i];
        TlFrame stack[MAX_DEPTH];
        size_t depth = strlen(sample->word);
        for (size_t at = 0; at < depth; at++)
            stack[depth - 1 - at] = frames[sample->word[at] - 'a'];
        tl_stack_sink_add_frames(sink, i % N_WORKERS, stack, depth,
                                 &(TlSample){sample->weight, tl_place_of_time(i, i), NULL});
    }
    return true;
}

/* Most stacks begin as an earlier one does, so that deep ones share long prefixes. */
static TlProfile *make_profile(Twin *twin, GRand *random)
{
    *twin = (Twin){.source = {{"words", TL_SAMPLES_COUNT, N_SAMPLES}, read_twin, NULL}};
    int longest = g_rand_boolean(random) ? 4 : MAX_DEPTH;
    for (int i = 0; i < N_SAMPLES; i++) {
        Sample *sample = &twin->samples[i];
        const char *earlier = twin->samples[g_rand_int_range(random, 0, i + 1)].word;
        int shared = g_rand_int_range(random, 0, 2 * (int)strlen(earlier) + 1);
        int depth = g_rand_int_range(random, 1, longest + 1);
        for (int at = 0; at < depth; at++)
            sample->word[at] =
                (char)(at < shared && earlier[at] ? earlier[at] : g_rand_int_range(random, 'a', 'g'));
        sample->weight = (uint64_t)g_rand_int_range(random, 0, 10);
    }
    const TlScope scope = {.timeline = &(TlTimeline){.n_traces = 1}, .source = &twin->source};
    return tl_profile_new(&scope, TL_PROFILE_LINES, NULL, NULL);
}

static void add_sample(TlCost *cost, const Sample *sample, bool has, bool ends)
{
    cost->total += has && !sample->dropped ? sample->weight : 0;
    cost->n_total += has && !sample->dropped;
    cost->self += ends && !sample->dropped ? sample->weight : 0;
    cost->n_self += ends && !sample->dropped;
}

static bool is_same_cost(const TlCost *left, const TlCost *right)
{
    return left->self == right->self && left->total == right->total && left->n_self == right->n_self &&
           left->n_total == right->n_total;
}

/* Each sample's functions, in the tree's direction. */
typedef struct {
    char of[N_SAMPLES][MAX_DEPTH + 1];
} Paths;

static void check_node(const Twin *twin, const Paths *paths, const TlCallNode *node, char *path)
{
    TlCost wanted = {0};
    for (size_t i = 0; i < N_SAMPLES; i++) {
        bool has = strncmp(paths->of[i], path, node->depth) == 0;
        add_sample(&wanted, &twin->samples[i], has, has && !paths->of[i][node->depth]);
    }
    g_assert_true(
        is_same_cost(&wanted, &(TlCost){NULL, node->self, node->total, node->n_self, node->n_total, NULL}));
    if (node->n_total > 0)
        g_assert_true(strncmp(paths->of[tl_call_node_place(node)->begin], path, node->depth) == 0);
    uint64_t count = node->n_self;
    for (const TlCallNode *child = tl_call_node_first_child(node); child; child = child->next_sibling) {
        g_assert_true(!child->next_sibling || *child->name < *child->next_sibling->name);
        path[node->depth] = *child->name;
        check_node(twin, paths, child, path);
        count += child->n_total;
    }
    g_assert_cmpuint(count, ==, node->n_total);
}

static void check_tree(const Twin *twin, const TlProfile *profile, TlTreeDirection direction)
{
    Paths paths = {0};
    for (size_t i = 0; i < N_SAMPLES; i++) {
        for (size_t at = 0; twin->samples[i].word[at]; at++)
            paths.of[i][at] = function_of(twin->samples[i].word[at]);
        if (direction == TL_BOTTOM_UP)
            g_strreverse(paths.of[i]);
    }
    g_autoptr(TlCallTree) tree = tl_call_tree_new(profile, direction);
    char path[MAX_DEPTH + 1] = "";
    check_node(twin, &paths, tree->root, path);
}

/* Of the frames that are this item and, unless `side` is 0, have `neighbour` as their callee (1) or caller
 * (-1). */
static TlCost cost_naively(const Twin *twin, TlCostsBy by, char item, int side, char neighbour)
{
    TlCost cost = {0};
    for (const Sample *sample = twin->samples; sample < twin->samples + N_SAMPLES; sample++) {
        int depth = (int)strlen(sample->word);
        bool has = false;
        bool ends = false;
        for (int at = MAX(0, -side); at + MAX(0, side) < depth; at++) {
            bool is_it = item_of(sample->word[at], by) == item &&
                         (side == 0 || function_of(sample->word[at + side]) == neighbour);
            has |= is_it;
            ends |= is_it && at + MAX(0, side) == depth - 1;
        }
        add_sample(&cost, sample, has, ends);
    }
    return cost;
}

/* Takes the costs. `expected` has the items that may be among them. */
static void check_costs(const Twin *twin, GArray *costs, TlCostsBy by, const char *expected, int side,
                        char neighbour)
{
    guint found = 0;
    for (const char *item = expected; *item; item++) {
        TlCost wanted = cost_naively(twin, by, *item, side, neighbour);
        TlCost cost = {0};
        for (guint i = 0; i < costs->len; i++) {
            if (item_of(letter_of(g_array_index(costs, TlCost, i).site), by) == *item)
                cost = g_array_index(costs, TlCost, i);
        }
        ck_assert(is_same_cost(&cost, &wanted));
        found += wanted.n_total > 0;
        if (side == 0 && cost.typical && cost.n_self > 0) {
            const char *word = twin->samples[cost.typical->place.begin].word;
            ck_assert_int_eq(item_of(word[strlen(word) - 1], by), *item);
        }
    }
    ck_assert_uint_eq(costs->len, found);
    g_array_unref(costs);
}

static const char *module_of(const TlFrame *frame)
{
    return frame->in_kernel ? frame->module : strrchr(frame->module, '/') + 1;
}

static void check_profile(const Twin *twin, const TlProfile *profile)
{
    check_tree(twin, profile, TL_TOP_DOWN);
    check_tree(twin, profile, TL_BOTTOM_UP);
    check_costs(twin, tl_profile_costs(profile, TL_COSTS_BY_FUNCTION), TL_COSTS_BY_FUNCTION, "ABCD", 0, 0);
    check_costs(twin, tl_profile_costs(profile, TL_COSTS_BY_MODULE), TL_COSTS_BY_MODULE, "pck", 0, 0);
    check_costs(twin, tl_profile_costs(profile, TL_COSTS_BY_LINE), TL_COSTS_BY_LINE, "12345", 0, 0);
    check_costs(twin, tl_profile_costs_in_file(profile, "/src/one.c"), TL_COSTS_BY_LINE, "12", 0, 0);
    for (const TlFrame *frame = frames; frame < frames + G_N_ELEMENTS(frames); frame++) {
        const TlFunction *function =
            tl_function_table_find(profile->functions, frame->symbol, module_of(frame));
        check_costs(twin, tl_profile_callers(profile, function), TL_COSTS_BY_FUNCTION, "ABCD", 1,
                    *frame->symbol);
        check_costs(twin, tl_profile_callees(profile, function), TL_COSTS_BY_FUNCTION, "ABCD", -1,
                    *frame->symbol);
    }
}

static char *find_function(char *word, char function)
{
    while (*word && function_of(*word) != function)
        word++;
    return *word ? word : NULL;
}

static void cut(char *from, const char *to)
{
    memmove(from, to, strlen(to) + 1);
}

static void transform_naively(Sample *sample, const TlTransform *transform)
{
    char *found = transform->name ? find_function(sample->word, *transform->name) : NULL;
    sample->dropped |= transform->kind == (found ? TL_TRANSFORM_DROP : TL_TRANSFORM_FOCUS);
    if (transform->kind == TL_TRANSFORM_FOCUS && found)
        cut(sample->word, found);
    for (; transform->kind == TL_TRANSFORM_MERGE && found; found = find_function(found, *transform->name))
        cut(found, found + 1);
    for (char *at = sample->word; transform->kind == TL_TRANSFORM_COLLAPSE_RECURSION && *at; at++) {
        while ((!transform->name || at == found) && find_function(at + 1, function_of(*at)))
            cut(at, find_function(at + 1, function_of(*at)));
    }
}

START_TEST(test_trees_and_costs_agree_with_the_twin_after_any_transforms)
{
    for (guint32 seed = 0; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Twin twin;
        g_autoptr(TlProfile) profile = make_profile(&twin, random);
        TlTransform transforms[3];
        size_t count = seed % 4;
        for (size_t i = 0; i < count; i++) {
            const TlFrame *frame = &frames[g_rand_int_range(random, 0, G_N_ELEMENTS(frames))];
            transforms[i] = (TlTransform){g_rand_int_range(random, 0, 4), frame->symbol, module_of(frame)};
            if (transforms[i].kind == TL_TRANSFORM_COLLAPSE_RECURSION && g_rand_boolean(random))
                transforms[i].name = NULL;
            for (size_t sample = 0; sample < N_SAMPLES; sample++)
                transform_naively(&twin.samples[sample], &transforms[i]);
        }
        g_autoptr(TlProfile) transformed = tl_profile_transform(profile, transforms, count, NULL, NULL);
        check_profile(&twin, transformed);

        g_autoptr(GHashTable) words = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; i < N_SAMPLES; i++) {
            if (!twin.samples[i].dropped)
                g_hash_table_add(words, twin.samples[i].word);
        }
        ck_assert_uint_eq(transformed->n_stacks, g_hash_table_size(words));
    }
}
END_TEST

START_TEST(test_a_function_is_of_the_kernel_the_application_or_a_library)
{
    static const struct {
        TlFrame frame;
        TlFunctionKind kind;
    } cases[] = {
        {{.symbol = "main", .module = "/opt/app.so.d/server"}, TL_FUNCTION_APPLICATION},
        {{.symbol = "run", .module = "/tmp/perf-12.map"}, TL_FUNCTION_APPLICATION},
        {{.symbol = "run", .module = "/jit/jitted-12-3.so"}, TL_FUNCTION_APPLICATION},
        {{.module = "/lib/libc.so.6"}, TL_FUNCTION_LIBRARY},
        {{.symbol = "time", .module = "[vdso]"}, TL_FUNCTION_LIBRARY},
        {{.symbol = "xmit", .module = "/lib/modules/e1000.ko", .in_kernel = true}, TL_FUNCTION_KERNEL},
        {{.address = 1}, TL_FUNCTION_UNKNOWN},
    };
    g_autoptr(TlFunctionTable) table = tl_function_table_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_int_eq(tl_function_table_add(table, &cases[i].frame)->function->kind, cases[i].kind);
}
END_TEST

TL_TEST_MAIN("profile", test_trees_and_costs_agree_with_the_twin_after_any_transforms,
             test_a_function_is_of_the_kernel_the_application_or_a_library)
