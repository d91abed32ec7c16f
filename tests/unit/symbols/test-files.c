#include "symbols/demangle.h"
#include "world.h"

#include <sys/stat.h>

#define BASE 0x70000

static const ElfSymbol functions[] = {
    {"__write", 0x5000, 0x40, STB_GLOBAL, STT_FUNC},
    {"weak_write", 0x5000, 0x40, STB_WEAK, STT_FUNC},
    {"write", 0x5000, 0x40, STB_GLOBAL, STT_FUNC},
    {"local_write", 0x5000, 0x40, STB_LOCAL, STT_FUNC},
    {"label_inside", 0x5010, 0, STB_LOCAL, STT_NOTYPE},
    {"outer", 0x5100, 0x100, STB_GLOBAL, STT_FUNC},
    {"inner", 0x5120, 0x10, STB_GLOBAL, STT_FUNC},
    {"_ZN3geo4areaEl", 0x5200, 0x10, STB_GLOBAL, STT_FUNC},
    {"unsized", 0x5300, 0, STB_GLOBAL, STT_NOTYPE},
    {"$x", 0x5310, 0, STB_LOCAL, STT_NOTYPE},
    {0},
};

static const ElfSpec library = {.type = ET_DYN,
                                .machine = EM_X86_64,
                                .code_address = 0x5000,
                                .build_id = "abcdefgh",
                                .symbols = functions};

static World *world_with(const char *place, const ElfSpec *spec, const char *recorded_id)
{
    World *world = world_new(NULL);
    world_write_elf(world, place, spec);
    world_map(world, PID, "/opt/none/lib.so", BASE, CODE_OFFSET, recorded_id);
    return world;
}

START_TEST(names_come_from_every_class_and_byte_order)
{
    for (unsigned variant = 0; variant < 4; variant++) {
        ElfSpec spec = library;
        spec.is_32_bit = variant & 1;
        spec.big_endian = variant & 2;
        g_autoptr(World) world = world_with("root/opt/none/lib.so", &spec, "abcdefgh");
        ck_assert_str_eq(world_name(world, PID, BASE), "write");
        ck_assert_str_eq(world_name(world, PID, BASE + 0x1c), "write+0x1c");
        ck_assert_str_eq(world_name(world, PID, BASE + 0x40), "0x70040");
        ck_assert_str_eq(world_name(world, PID, BASE + 0x121), "inner+0x1");
        ck_assert_str_eq(world_name(world, PID, BASE + 0x130), "outer+0x30");
        ck_assert_str_eq(world_name(world, PID, BASE + 0x200), "geo::area(long)");
        ck_assert_str_eq(world_name(world, PID, BASE + 0x400), "unsized+0x100");
        ck_assert_str_eq(world_report(world), "");
    }
}
END_TEST

START_TEST(thumb_functions_start_at_even_addresses)
{
    static const ElfSymbol thumb[] = {{"thumb", 0x5011, 0x10, STB_GLOBAL, STT_FUNC}, {0}};
    ElfSpec spec = {
        .is_32_bit = true, .type = ET_DYN, .machine = EM_ARM, .code_address = 0x5000, .symbols = thumb};
    g_autoptr(World) world = world_with("root/opt/none/lib.so", &spec, NULL);
    ck_assert_str_eq(world_name(world, PID, BASE + 0x10), "thumb");
}
END_TEST

START_TEST(a_load_base_counts_only_for_position_independent_files)
{
    for (int fixed = 0; fixed < 2; fixed++) {
        ElfSpec spec = library;
        spec.type = fixed ? ET_EXEC : ET_DYN;
        g_autoptr(World) world = world_new(NULL);
        world_write_elf(world, "root/app", &spec);
        uint64_t start = fixed ? 0x4000 : BASE;
        TlMapping mapping = {
            .kind = TL_MAPPING_BY_BASE, .start = start, .size = 0x2000, .path = "/app", .path_length = 4};
        tl_symbols_add_mapping(world->symbols, PID, START, &mapping);
        ck_assert_str_eq(world_name(world, PID, fixed ? 0x5104 : BASE + 0x104), "outer+0x4");

        TlBuildId other = tl_build_id_new("12345678", 8);
        tl_symbols_add_build_id(world->symbols, PID, (TlMoment){1, 0}, start, &other);
        ck_assert_str_eq(world_name(world, PID, fixed ? 0x5104 : BASE + 0x104), fixed ? "0x5104" : "0x70104");
    }
}
END_TEST

START_TEST(a_file_with_another_build_id_is_turned_down)
{
    g_autoptr(World) world = world_with("root/opt/none/lib.so", &library, NULL);
    TlBuildId id = tl_build_id_new("12345678", 8);
    tl_symbols_add_path_build_id(world->symbols, "/opt/none/lib.so", SIZE_MAX, &id);
    ck_assert_str_eq(world_report(world), "");
    ck_assert_str_eq(world_name(world, PID, BASE), "0x70000");
    assert_contains(world_report(world), "expected build id 3132333435363738, found 6162636465666768");
    assert_contains(world_report(world), "--symfs");
}
END_TEST

START_TEST(a_build_id_finds_the_file_elsewhere)
{
    static const char *const places[] = {"cache/" ID_PATH "/elf", "cache/" ID_PATH, "root/lib.so",
                                         "root/usr/lib/debug/" ID_PATH ".debug"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autoptr(World) world = world_with(places[i], &library, "abcdefgh");
        ck_assert_str_eq(world_name(world, PID, BASE), "write");
        g_autoptr(World) without_id = world_with(places[i], &library, NULL);
        ck_assert_str_eq(world_name(without_id, PID, BASE), "0x70000");
    }
}
END_TEST

START_TEST(a_padded_build_id_matches)
{
    g_autoptr(World) world = world_with("cache/" ID_PATH "/elf", &library, NULL);
    TlBuildId id = tl_build_id_new((char[20]){"abcdefgh"}, 20);
    tl_symbols_add_path_build_id(world->symbols, "/opt/none/lib.so", SIZE_MAX, &id);
    ck_assert_str_eq(world_name(world, PID, BASE), "write");
}
END_TEST

START_TEST(a_pipe_is_not_opened)
{
    g_autoptr(World) world = world_new(NULL);
    world_write_text(world, "root/tmp/other", "");
    ck_assert_int_eq(mkfifo(tl_scratch_path(world->scratch, "root/pipe"), 0600), 0);
    ck_assert_int_eq(mkfifo(tl_scratch_path(world->scratch, "root/tmp/perf-7.map"), 0600), 0);
    world_map(world, PID, "/pipe", BASE, 0, NULL);
    world_map(world, PID, "//anon", 0x1000, 0, NULL);
    ck_assert_str_eq(world_name(world, PID, BASE), "0x70000");
    ck_assert_str_eq(world_name(world, PID, 0x1000), "0x1000");
    assert_contains(world_report(world), "/pipe: No symbols");
    assert_contains(world_report(world), "/tmp/perf-7.map: No symbols");
}
END_TEST

START_TEST(a_damaged_file_costs_only_its_names)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        g_autoptr(GByteArray) bytes = elf_write(&library);
        const int places[] = {0, CODE_OFFSET / 2, (int)bytes->len - 384};
        for (int i = 0; i < 6; i++)
            bytes->data[places[i % 3] + g_rand_int_range(random, 0, 384)] = (uint8_t)g_rand_int(random);
        g_autoptr(World) world = world_new(NULL);
        tl_scratch_write(world->scratch, "root/lib.so", bytes->data,
                         bytes->len - (round % 8 == 0 ? round : 0));
        world_map(world, PID, "/lib.so", BASE, CODE_OFFSET, NULL);
        TlFrame frame;
        tl_resolver_seek(world->resolver, PID, LATER, TL_DECODE_LINES);
        tl_resolver_find(world->resolver, BASE + 0x200, false, &frame);
        ck_assert_str_eq(frame.module, "/lib.so");
    }
}
END_TEST

START_TEST(a_jit_map_names_anonymous_code)
{
    g_autoptr(World) world = world_new(NULL);
    world_write_text(world, "root/tmp/perf-7.map",
                     "70040 10 JS:*render app.js:12\r\nnonsense\n70000 20 old\n0x70000 0x10 new");
    world_map(world, PID, "//anon", BASE, BASE, NULL);
    ck_assert_str_eq(world_name(world, PID, BASE + 0x42), "JS:*render app.js:12+0x2");
    ck_assert_str_eq(world_name(world, PID, BASE + 1), "new+0x1");
    ck_assert_str_eq(world_name(world, PID, BASE + 0x50), "0x70050");
}
END_TEST

static bool is_named_without_waiting(World *world)
{
    TlFrame frame;
    tl_resolver_seek(world->resolver, PID, LATER, TL_DECODE_NO_WAIT);
    tl_resolver_find(world->resolver, BASE + 4, false, &frame);
    ck_assert(tl_resolver_is_provisional(world->resolver) == !frame.symbol);
    return frame.symbol != NULL;
}

START_TEST(a_lookup_that_may_not_wait_reads_nothing)
{
    g_autoptr(World) world = world_with("root/opt/none/lib.so", &library, NULL);
    ck_assert(!is_named_without_waiting(world));
    world_name(world, PID, 0); /* plays the facts */
    ck_assert(!is_named_without_waiting(world));
    world_name(world, PID, BASE + 0x100);
    ck_assert(is_named_without_waiting(world));
}
END_TEST

static void *look_up_and_add_facts(void *symbols)
{
    g_autoptr(TlResolver) resolver = tl_resolver_new(symbols);
    TlFrame frame;
    for (int i = 0; i < 100; i++) {
        tl_resolver_seek(resolver, PID, LATER, TL_DECODE_LINES);
        tl_resolver_find(resolver, BASE + 0x200, false, &frame);
        tl_symbols_add_fork(symbols, 100 + i, START, PID);
    }
    return (void *)frame.symbol;
}

START_TEST(threads_share_one_lasting_name)
{
    g_autoptr(World) world = world_with("root/opt/none/lib.so", &library, NULL);
    GThread *threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("lookup", look_up_and_add_facts, world->symbols);
    const char *first = g_thread_join(threads[0]);
    for (size_t i = 1; i < G_N_ELEMENTS(threads); i++)
        ck_assert_ptr_eq(g_thread_join(threads[i]), first);
    ck_assert_str_eq(first, "geo::area(long)");
}
END_TEST

START_TEST(names_are_demangled)
{
    static const char *const cases[][2] = {
        {"main", NULL},
        {"_Znonsense", NULL},
        {"_ZdlPv@@GLIBCXX_3.4", "operator delete(void*)@@GLIBCXX_3.4"},
        {"_ZN4core3fmt5write17h0123456789abcdefE.llvm.123", "core::fmt::write"},
        {"_ZN37_$LT$a..B$u20$as$u20$c..D$C$$RF$T$GT$3run17h0123456789abcdefE", "<a::B as c::D,&T>::run"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = tl_demangle(cases[i][0]);
        ck_assert_pstr_eq(name, cases[i][1]);
    }
}
END_TEST

TL_TEST_MAIN("files", names_come_from_every_class_and_byte_order, thumb_functions_start_at_even_addresses,
             a_load_base_counts_only_for_position_independent_files,
             a_file_with_another_build_id_is_turned_down, a_build_id_finds_the_file_elsewhere,
             a_padded_build_id_matches, a_pipe_is_not_opened, a_damaged_file_costs_only_its_names,
             a_jit_map_names_anonymous_code, a_lookup_that_may_not_wait_reads_nothing,
             threads_share_one_lasting_name, names_are_demangled)
