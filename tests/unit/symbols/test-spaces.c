#include "world.h"

#define N_PIDS 5
#define N_ADDRESSES 48
#define N_FACTS 300

typedef enum {
    MAP,
    UNLOAD,
    FORK,
    EXEC
} Kind;

typedef struct {
    Kind kind;
    int pid, parent;
    unsigned start, size;
    char path[16];
    bool is_dumped;
} Fact;

/* The twin: the fact that mapped each address of each process. */
typedef const Fact *Memory[N_PIDS][N_ADDRESSES];

static TlMoment moment_of(int index)
{
    return (TlMoment){index / 4, (uint64_t)(index % 4)};
}

static Fact random_fact(GRand *random, int index)
{
    static const Kind kinds[] = {MAP, MAP, MAP, MAP, MAP, MAP, MAP, UNLOAD, UNLOAD, UNLOAD, FORK, EXEC};
    Fact fact = {.kind = kinds[g_rand_int_range(random, 0, G_N_ELEMENTS(kinds))]};
    fact.pid = g_rand_int_range(random, 0, N_PIDS);
    fact.parent = g_rand_int_range(random, 0, N_PIDS);
    fact.start = g_rand_int_range(random, 0, N_ADDRESSES - 12);
    fact.size = g_rand_int_range(random, 0, 12);
    g_snprintf(fact.path, sizeof fact.path, "[%d]", index);
    return fact;
}

static void play_naively(Memory memory, const Fact *fact)
{
    const Fact **own = memory[fact->pid];
    const Fact *range = fact->kind == UNLOAD ? own[fact->start] : fact;
    for (unsigned address = 0; address < N_ADDRESSES; address++) {
        if (fact->kind == FORK)
            own[address] = memory[fact->parent][address];
        else if (fact->kind == EXEC)
            own[address] = NULL;
        else if (range && range->start == fact->start && address - range->start < range->size)
            own[address] = fact->kind == MAP ? fact : NULL;
    }
}

static void give(TlSymbols *symbols, const Fact *fact, TlMoment moment)
{
    TlMapping mapping = {.start = fact->start,
                         .size = fact->size,
                         .path = fact->path,
                         .path_length = SIZE_MAX,
                         .already_there = fact->is_dumped};
    if (fact->kind == MAP)
        tl_symbols_add_mapping(symbols, fact->pid, moment, &mapping);
    else if (fact->kind == UNLOAD)
        tl_symbols_add_unload(symbols, fact->pid, moment, fact->start);
    else if (fact->kind == FORK)
        tl_symbols_add_fork(symbols, fact->pid, moment, fact->parent);
    else
        tl_symbols_add_exec(symbols, fact->pid, moment);
}

static const char *module_at(TlResolver *resolver, int64_t pid, TlMoment moment, uint64_t address)
{
    TlFrame frame;
    tl_resolver_seek(resolver, pid, moment, 0);
    tl_resolver_find(resolver, address, false, &frame);
    return frame.module ? frame.module : "none";
}

static int count_differences(TlResolver *resolver, Memory memory, TlMoment moment)
{
    int count = 0;
    for (int pid = 0; pid < N_PIDS; pid++) {
        for (unsigned address = 0; address < N_ADDRESSES; address++) {
            const Fact *fact = memory[pid][address];
            count += strcmp(module_at(resolver, pid, moment, address), fact ? fact->path : "none") != 0;
        }
    }
    return count;
}

START_TEST(spaces_equal_their_naive_twin)
{
    for (uint32_t seed = 0; seed < 30; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(TlSymbols) symbols = tl_symbols_new(NULL);
        g_autoptr(TlResolver) resolver = tl_resolver_new(symbols);
        Fact facts[N_FACTS];
        for (int i = 0; i < N_FACTS; i++) {
            int index = i * 77 % N_FACTS; /* each once, out of order */
            facts[index] = random_fact(random, index);
            give(symbols, &facts[index], moment_of(index));
            if (i == N_FACTS / 2) /* later facts must outdate what this has cached */
                module_at(resolver, 0, LATER, 20);
        }
        Memory memory = {0};
        for (int i = 0; i < N_FACTS; i++) {
            play_naively(memory, &facts[i]);
            ck_assert_msg(count_differences(resolver, memory, moment_of(i)) == 0, "seed %u, fact %d", seed,
                          i);
        }
    }
}
END_TEST

static bool is_same_everywhere(TlResolver *left, TlResolver *right, int n_facts)
{
    bool is_same = true;
    for (int i = 0; i < n_facts; i += 7) {
        for (unsigned place = 0; place < N_PIDS * N_ADDRESSES; place++)
            is_same &= g_str_equal(module_at(left, place % N_PIDS, moment_of(i), place / N_PIDS),
                                   module_at(right, place % N_PIDS, moment_of(i), place / N_PIDS));
    }
    return is_same;
}

START_TEST(spaces_that_grow_in_steps_equal_those_made_at_once)
{
    for (uint32_t seed = 0; seed < 20; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(TlSymbols) grown = tl_symbols_new(NULL);
        g_autoptr(TlSymbols) whole = tl_symbols_new(NULL);
        for (int i = 0; i < N_FACTS; i++) {
            Fact fact = random_fact(random, i);
            fact.is_dumped = seed % 2 && g_rand_int_range(random, 0, 8) == 0;
            int lateness = g_rand_int_range(random, 0, 4) == 0 ? g_rand_int_range(random, 0, 12) : 0;
            give(grown, &fact, moment_of(i - MIN(i, lateness)));
            give(whole, &fact, moment_of(i - MIN(i, lateness)));
            if (g_rand_int_range(random, 0, 6) == 0)
                tl_symbols_update(grown, false);
        }
        tl_symbols_update(grown, true);
        g_autoptr(TlResolver) left = tl_resolver_new(grown);
        g_autoptr(TlResolver) right = tl_resolver_new(whole);
        ck_assert_msg(is_same_everywhere(left, right, N_FACTS), "seed %u", seed);
    }
}
END_TEST

static void map_at(TlSymbols *symbols, int64_t time, const char *path, uint64_t start, uint64_t size,
                   bool dumped)
{
    TlMapping mapping = {
        .start = start, .size = size, .path = path, .path_length = SIZE_MAX, .already_there = dumped};
    tl_symbols_add_mapping(symbols, PID, (TlMoment){time, 0}, &mapping);
}

START_TEST(a_state_dump_reaches_back_to_the_start_of_its_program)
{
    g_autoptr(World) world = world_new(NULL);
    tl_symbols_add_exec(world->symbols, PID, (TlMoment){10, 0});
    map_at(world->symbols, 20, "[first]", 100, 10, true);
    map_at(world->symbols, 25, "[opened]", 300, 10, false);
    tl_symbols_add_exec(world->symbols, PID, (TlMoment){30, 0});
    map_at(world->symbols, 40, "[second]", 100, 110, true);

    ck_assert_str_eq(module_at(world->resolver, PID, (TlMoment){5, 0}, 105), "[first]");
    ck_assert_str_eq(module_at(world->resolver, PID, (TlMoment){22, 0}, 305), "none");
    ck_assert_str_eq(module_at(world->resolver, PID, (TlMoment){26, 0}, 205), "none");
    ck_assert_str_eq(module_at(world->resolver, PID, (TlMoment){35, 0}, 105), "[second]");
}
END_TEST

START_TEST(a_mapping_may_run_past_the_last_address)
{
    g_autoptr(World) world = world_new(NULL);
    map_at(world->symbols, 0, "[high]", UINT64_MAX - 10, 1000, false);
    ck_assert_str_eq(module_at(world->resolver, PID, LATER, UINT64_MAX), "[high]");
    ck_assert_str_eq(module_at(world->resolver, PID, LATER, 5), "none");
}
END_TEST

/* With a copy for each fork, this would take many gigabytes. */
START_TEST(forks_share_their_mappings)
{
    enum {
        COUNT = 30000
    };
    g_autoptr(World) world = world_new(NULL);
    for (int i = 0; i < COUNT; i++) {
        map_at(world->symbols, i, "[code]", (uint64_t)i * 16, 8, false);
        tl_symbols_add_fork(world->symbols, 100 + i, (TlMoment){i, 1}, PID);
    }
    TlMoment end = {COUNT, 0};
    ck_assert_str_eq(module_at(world->resolver, 100 + 20000, end, 20000 * 16), "[code]");
    ck_assert_str_eq(module_at(world->resolver, 100 + 20000, end, 20001 * 16), "none");
}
END_TEST

TL_TEST_MAIN("spaces", spaces_equal_their_naive_twin, spaces_that_grow_in_steps_equal_those_made_at_once,
             a_state_dump_reaches_back_to_the_start_of_its_program, a_mapping_may_run_past_the_last_address,
             forks_share_their_mappings)
