#include "symbols/demangle.h"
#include "world.h"

#include <lzma.h>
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

static World *world_with(const char *position, const ElfSpec *spec, const char *recorded_id)
{
    World *world = world_new(NULL);
    world_write_elf(world, position, spec);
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

START_TEST(a_caller_is_named_for_its_call)
{
    static const ElfSymbol neighbours[] = {{"ends_in_call", 0x5000, 0x10, STB_GLOBAL, STT_FUNC},
                                           {"next", 0x5010, 0x10, STB_GLOBAL, STT_FUNC},
                                           {"__restore_rt", 0x5020, 0x10, STB_GLOBAL, STT_FUNC},
                                           {"after_unnamed", 0x5100, 0x10, STB_GLOBAL, STT_FUNC},
                                           {"last", 0x5ff0, 0x10, STB_GLOBAL, STT_FUNC},
                                           {0}};
    ElfSpec spec = library;
    spec.symbols = neighbours;
    g_autoptr(World) world = world_with("root/opt/none/lib.so", &spec, NULL);
    for (int cached = 0; cached < 2; cached++) {
        ck_assert_str_eq(world_name(world, PID, BASE + 0x10), "next");
        ck_assert_str_eq(world_caller(world, PID, BASE + 0x10), "ends_in_call+0x10");
    }
    ck_assert_str_eq(world_caller(world, PID, BASE + 0x15), "next+0x5");
    ck_assert_str_eq(world_caller(world, PID, BASE + 0x20), "__restore_rt");
    ck_assert_str_eq(world_caller(world, PID, BASE + 0x100), "0x70100");
    ck_assert_str_eq(world_caller(world, PID, BASE + CODE_SIZE), "last+0x10");
}
END_TEST

START_TEST(mini_debug_info_adds_to_what_is_exported)
{
    static const ElfSymbol hidden[] = {{"hidden", 0x5080, 0, STB_LOCAL, STT_FUNC}, {0}};
    ElfSpec spec = library;
    spec.symbols = hidden;
    g_autoptr(GByteArray) inner = elf_write(&spec);
    g_byte_array_set_size(inner, 200000); /* more than the first buffer holds */
    memset(inner->data + 20000, 0, 180000);
    g_autofree uint8_t *packed = g_malloc(inner->len);
    size_t size = 0;
    ck_assert_int_eq(lzma_easy_buffer_encode(1, LZMA_CHECK_CRC64, NULL, inner->data, inner->len, packed,
                                             &size, inner->len),
                     LZMA_OK);

    for (size_t cut = 0; cut < 2; cut++) {
        spec = library;
        spec.is_stripped = true;
        spec.debug_data = (TlBytes){packed, size - cut};
        g_autoptr(World) world = world_with("root/opt/none/lib.so", &spec, NULL);
        ck_assert_str_eq(world_name(world, PID, BASE + 0x84), cut ? "0x70084" : "hidden+0x4");
        ck_assert_str_eq(world_name(world, PID, BASE + 0x104), "outer+0x4");
        ck_assert_int_eq(strstr(world_report(world), "stripped") != NULL, cut);
    }
}
END_TEST

START_TEST(the_files_of_an_older_perf_inject_are_read)
{
    /* In the last, the recorded offset is the code's address and not its place in the file. */
    static const struct {
        ElfSegment segment;
        uint64_t address;
    } versions[] = {{SEGMENT_MISSING, CODE_OFFSET}, {SEGMENT_AT_ZERO, CODE_OFFSET}, {SEGMENT_AT_ZERO, 0x40}};
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
        uint64_t address = versions[i].address;
        const ElfSymbol method[] = {{"method", address, CODE_SIZE, STB_GLOBAL, STT_FUNC}, {0}};
        g_autoptr(World) world = world_new(NULL);
        world_write_elf(world, "root/jitted-7-1.so",
                        &(ElfSpec){.type = ET_DYN,
                                   .machine = EM_X86_64,
                                   .code_address = address,
                                   .symbols = method,
                                   .segment = versions[i].segment});
        world_map(world, PID, "/jitted-7-1.so", BASE, address, NULL);
        ck_assert_str_eq(world_name(world, PID, BASE), "method");
        ck_assert_str_eq(world_name(world, PID, BASE + 0xfff), "method+0xfff");
    }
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
    static const char *const positions[] = {"cache/" ID_PATH "/elf", "cache/" ID_PATH, "root/lib.so",
                                            "root/usr/lib/debug/" ID_PATH ".debug"};
    for (size_t i = 0; i < G_N_ELEMENTS(positions); i++) {
        g_autoptr(World) world = world_with(positions[i], &library, "abcdefgh");
        ck_assert_str_eq(world_name(world, PID, BASE), "write");
        g_autoptr(World) without_id = world_with(positions[i], &library, NULL);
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
        const int positions[] = {0, CODE_OFFSET / 2, (int)bytes->len - 384};
        for (int i = 0; i < 6; i++)
            bytes->data[positions[i % 3] + g_rand_int_range(random, 0, 384)] = (uint8_t)g_rand_int(random);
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

START_TEST(a_jit_map_is_read_again_when_a_followed_trace_ends)
{
    g_autoptr(World) world = world_new(NULL);
    world_write_text(world, "root/tmp/perf-7.map", "70000 10 early\n");
    world_map(world, PID, "//anon", BASE, BASE, NULL);
    tl_symbols_update(world->symbols, false);
    TlFrame early;
    tl_resolver_seek(world->resolver, PID, LATER, 0);
    tl_resolver_find(world->resolver, BASE, false, &early);
    world_write_text(world, "root/tmp/perf-7.map", "70000 10 early\n70010 10 late\n");
    tl_symbols_update(world->symbols, true);
    ck_assert_str_eq(world_name(world, PID, BASE + 0x10), "late");
    ck_assert_str_eq(early.symbol, "early");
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
        {"_RNvMCs1_3geoINtB2_4GridmE5total", "<geo::Grid<u32>>::total"},
        {"_RNCNvCs1_3geo4main0.llvm.123", "geo::main::{closure#0}"},
        {"_Reset", NULL},
        {"_ZN3geo4areaEl.cold", "geo::area(long) [clone .cold]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = tl_demangle(cases[i][0]);
        ck_assert_pstr_eq(name, cases[i][1]);
    }
}
END_TEST

START_TEST(a_name_that_doubles_at_each_step_is_left_mangled)
{
    g_autoptr(GString) name = g_string_new("_Z1f1A1PIS_S_E");
    for (const char *last = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *last; last++) {
        g_string_append_printf(name, "S0_IS%c_S%c_E", *last, *last);
        g_autofree char *plain = tl_demangle(name->str);
        if (*last <= '9')
            ck_assert_ptr_nonnull(plain);
        else if (*last >= 'G')
            ck_assert_ptr_null(plain);
    }
}
END_TEST

TL_TEST_MAIN("files", a_caller_is_named_for_its_call, mini_debug_info_adds_to_what_is_exported,
             the_files_of_an_older_perf_inject_are_read, a_name_that_doubles_at_each_step_is_left_mangled,
             names_come_from_every_class_and_byte_order, thumb_functions_start_at_even_addresses,
             a_load_base_counts_only_for_position_independent_files,
             a_file_with_another_build_id_is_turned_down, a_build_id_finds_the_file_elsewhere,
             a_padded_build_id_matches, a_pipe_is_not_opened, a_damaged_file_costs_only_its_names,
             a_jit_map_names_anonymous_code, a_jit_map_is_read_again_when_a_followed_trace_ends,
             a_lookup_that_may_not_wait_reads_nothing, threads_share_one_lasting_name, names_are_demangled)
