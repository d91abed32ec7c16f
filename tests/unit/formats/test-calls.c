/* The names of system calls that are recorded by number. */
#include "formats/linux/calls.h"
#include "support/analyses.h"
#include "support/fixtures.h"
#include "support/suite.h"
#include "writers/ctf-writer.h"
#include "writers/perf-writer.h"

#include <elf.h>

#define PERF_ARCHITECTURE 6
#define PERF_SAMPLE_REGS_USER (1 << 12)
#define HIGH UINT64_C(0x7f0000000000)
#define PARTS (TL_PW_USUAL | TL_PW_RAW | PERF_SAMPLE_REGS_USER)

START_TEST(test_numbers_have_the_kernels_names)
{
    static const struct {
        const char *machine;
        int32_t number;
        const char *name;
    } calls[] = {
        {"x86_64", 17, "pread64"},       {"x86_64", 262, "newfstatat"},
        {"x86_64", 452, "fchmodat2"},    {"x86_64", 469, "file_setattr"},
        {"x86_64", 400, "syscall 400"},  {"x86_64", -1, "syscall -1"},
        {"x86_64", 0x40000001, "write"}, {"x86_64", 0x40000000 + 520, "execve"},
        {"i686", 192, "mmap2"},          {"armv7l", 322, "openat"},
        {"armv7l", 0xf0005, "set_tls"},  {"aarch64", 79, "newfstatat"},
        {"aarch64", 259, "syscall 259"}, {"riscv64", 259, "riscv_flush_icache"},
        {"riscv32", 62, "llseek"},       {"loongarch64", 291, "statx"},
        {"ppc64le", 291, "newfstatat"},  {"ppc", 291, "fstatat64"},
        {"s390x", 293, "newfstatat"},    {"s390", 293, "fstatat64"},
        {"mips64", 4004, "write"},       {"mips64", 5001, "write"},
        {"mips64", 6435, "clone3"},      {"mips64", 435, "syscall 435"},
        {"alpha", 435, "syscall 435"},   {NULL, 435, "clone3"},
        {NULL, 1, "syscall 1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_autoptr(GString) name = g_string_new(NULL);
        TlLinuxAbi abi = tl_linux_abi_of_machine(calls[i].machine);
        tl_linux_call_append_name(tl_linux_call(abi, calls[i].number, false), name);
        ck_assert_str_eq(name->str, calls[i].name);
    }
    /* GLib's patterns abort on text that is not UTF-8. */
    ck_assert_int_eq(tl_linux_abi_of_machine("abcdefg\xf0").family, TL_LINUX_OTHER);
    ck_assert_int_eq(tl_linux_abi_of_release("6.1.0-18-amd64").family, TL_LINUX_X86);
    ck_assert_int_eq(tl_linux_abi_of_release("5.14.0-70.el9.aarch64").family, TL_LINUX_ARM);
    ck_assert_int_eq(tl_linux_abi_of_release("4.15.0-43-generic").family, TL_LINUX_OTHER);
}
END_TEST

/* The names of the spans, track by track, with "?" after an open one. */
static void check_names(const char *path, const char *expected)
{
    g_autoptr(TlTrace) trace = tl_test_open(path, &(TlLoadOptions){0});
    g_autofree char *listing = tl_test_list_spans(trace, NULL);
    g_autoptr(GRegex) line = g_regex_new(".*\\|0\\|(.*)\\|\\d+-\\d+([?]?)\n", 0, 0, NULL);
    g_autofree char *names = g_regex_replace(line, listing, -1, 0, "\\1\\2;", 0, NULL);
    ck_assert_str_eq(names, expected);
}

typedef struct {
    TlPerfWriter *writer;
    uint64_t time;
    uint64_t argument, registers_abi; /* of the calls that follow */
} Recording;

static Recording record(const char *path)
{
    static const char fields[] = "\tfield:long id;\toffset:8;\tsize:8;\tsigned:1;\n"
                                 "\tfield:unsigned long args[1];\toffset:16;\tsize:8;\tsigned:0;\n";

    static const TlPerfWriterEvent events[] = {
        {"raw_syscalls:sys_enter", PARTS, .register_mask = 1, .fields = fields, .print_format = "\"\""},
        {"raw_syscalls:sys_exit", PARTS, .register_mask = 1, .fields = fields, .print_format = "\"\""}};
    return (Recording){.writer =
                           tl_perf_writer_new(path, &(TlPerfWriterSetup){.events = events, .n_events = 2})};
}

static TlPerfWriterOrigin next(Recording *recording, int32_t pid)
{
    return (TlPerfWriterOrigin){++recording->time, pid, pid, 0};
}

static void log_call(Recording *recording, int32_t pid, bool is_exit, uint64_t number)
{
    tl_perf_writer_begin_tracepoint(recording->writer, is_exit, next(recording, pid), 20);
    TL_PERF_WRITER_WORDS(recording->writer, number, recording->argument);
    tl_perf_writer_number(recording->writer, 0, 4);
    TL_PERF_WRITER_WORDS(recording->writer, recording->registers_abi, 0);
    tl_perf_writer_end(recording->writer);
}

static void call(Recording *recording, int32_t pid, uint64_t number)
{
    log_call(recording, pid, false, number);
    log_call(recording, pid, true, number);
}

static void map(Recording *recording, int32_t pid, uint64_t start, const char *path)
{
    tl_perf_writer_mmap(recording->writer, next(recording, pid), start, 0x1000, path);
}

static void finish(Recording *recording, const char *machine)
{
    tl_perf_writer_begin_feature(recording->writer, PERF_ARCHITECTURE);
    tl_perf_writer_string(recording->writer, machine);
    tl_perf_writer_end_feature(recording->writer);
    ck_assert(tl_perf_writer_close(recording->writer, NULL));
}

START_TEST(test_the_abi_follows_exec_and_fork)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = tl_scratch_path(scratch, "exec");
    Recording recording = record(path);
    tl_perf_writer_lost(recording.writer, next(&recording, 1), 1); /* so that exits are compared too */
    map(&recording, 1, 0x400000, "/no/shell");
    map(&recording, 1, HIGH, "[vdso]");
    call(&recording, 1, 4);
    tl_perf_writer_fork(recording.writer, next(&recording, 1), 2, 2);
    log_call(&recording, 1, false, 59);
    tl_perf_writer_comm(recording.writer, next(&recording, 1), "old", true);
    map(&recording, 1, HIGH, "//anon");
    map(&recording, 1, 0x8048000, "/no/old");
    map(&recording, 1, 0xf7f91000, "[vdso]");
    log_call(&recording, 1, true, 11);
    call(&recording, 1, 4);
    tl_perf_writer_fork(recording.writer, next(&recording, 1), 3, 3);
    call(&recording, 2, 3);
    call(&recording, 3, 3);
    call(&recording, 3, 0x40000003);
    finish(&recording, "x86_64");
    check_names(path, "stat;execve;write;close;read;close;");
}
END_TEST

START_TEST(test_other_signs_of_the_abi)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const Elf32_Ehdr header = {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS32,
                                           G_BYTE_ORDER == G_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB,
                                           EV_CURRENT},
                               .e_type = ET_EXEC,
                               .e_machine = EM_ARM,
                               .e_version = EV_CURRENT,
                               .e_ehsize = sizeof header};
    const char *program = tl_scratch_path(scratch, "program");
    ck_assert(g_file_set_contents(program, (const char *)&header, sizeof header, NULL));

    const char *path = tl_scratch_path(scratch, "signs");
    Recording recording = record(path);
    map(&recording, -1, UINT64_C(0xffffffff81000000), "[kernel.kallsyms]_text");
    map(&recording, 1, 0x10000, program);
    map(&recording, 2, 0x10000, "/no/program");
    map(&recording, 3, 0xf7000000, "/no/library");
    for (int32_t pid = 1; pid <= 4; pid++)
        call(&recording, pid, 63);
    for (recording.registers_abi = 1; recording.registers_abi <= 2; recording.registers_abi++)
        call(&recording, 5, 63);
    recording.registers_abi = 0;
    recording.argument = HIGH;
    call(&recording, 6, 63);
    finish(&recording, "aarch64");
    check_names(path, "dup2;syscall 63;dup2;syscall 63;dup2;read;read;");
}
END_TEST

/* `calls` are pairs of an event's index and its id. A negative index ends them. */
static void check_ctf(const TlCtfEventSpec *events, size_t n_events, const int *calls, const char *expected)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = tl_scratch_path(scratch, "lttng");
    TlCtfWriter *writer =
        tl_ctf_writer_new(path, &(TlCtfTraceSpec){"kernel", "s32 tid;", events, n_events, 1, 4096}, NULL);
    for (size_t i = 0; calls[i] >= 0; i += 2) {
        tl_ctf_writer_event(writer, 0, (unsigned)calls[i], 10 + i);
        tl_ctf_writer_number(writer, 7, 4);
        tl_ctf_writer_number(writer, (uint32_t)calls[i + 1], 4);
        tl_ctf_writer_number(writer, 0, 8);
    }
    ck_assert(tl_ctf_writer_close(writer, NULL));
    check_names(path, expected);
}

#define WIDE "s32 id; u64 args[1];"
#define NARROW "u32 id; u32 args[2];"

START_TEST(test_each_unknown_call_of_lttng_has_its_own_name)
{
    static const TlCtfEventSpec events[] = {{"syscall_entry_unknown", WIDE},
                                            {"syscall_exit_unknown", WIDE},
                                            {"compat_syscall_entry_unknown", WIDE},
                                            {"compat_syscall_exit_unknown", WIDE},
                                            {"syscall_entry_read", WIDE},
                                            {"syscall_exit_read", WIDE},
                                            {"x86_exceptions_page_fault_user", WIDE}};
    static const int calls[] = {0, 15, 1, -1, 2, 15, 3, 15, 4, 0, 5, 0, 0, 435, 1, 435, -1};
    check_ctf(events, 6, calls, "syscall 15;compat syscall 15;read;clone3;");
    check_ctf(events, 7, calls, "rt_sigreturn;chmod;read;clone3;");

    static const TlCtfEventSpec old[] = {
        {"sys_unknown", NARROW}, {"exit_syscall", NARROW}, {"sys_arm_fadvise64_64", NARROW}};
    check_ctf(old, 3, (const int[]){0, 119, 1, 0, 2, 0, 1, 0, 0, 0xf0005, 1, 0, -1},
              "sigreturn;arm_fadvise64_64;set_tls;");
}
END_TEST

START_TEST(test_zephyr_ends_an_interrupt_in_two_ways)
{
    static const TlCtfEventSpec events[] = {
        {"isr_enter", WIDE}, {"isr_exit", WIDE}, {"isr_exit_to_scheduler", WIDE}};
    check_ctf(events, 3, (const int[]){0, 0, 2, 0, 0, 0, 1, 0, -1}, "isr;isr;");
    check_ctf(events, 3, (const int[]){0, 0, 2, 0, -1}, "isr;");
}
END_TEST

TL_TEST_MAIN("calls", test_numbers_have_the_kernels_names, test_the_abi_follows_exec_and_fork,
             test_other_signs_of_the_abi, test_each_unknown_call_of_lttng_has_its_own_name,
             test_zephyr_ends_an_interrupt_in_two_ways)
