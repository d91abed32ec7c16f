#include "formats/linux/calls.h"

#include "formats/linux/call-tables.inc"

#include <fnmatch.h>

#define X32_BIT 0x40000000
#define ARM_PRIVATE_BASE 0xf0000
#define MIPS_O32_BASE 4000
#define MIPS_BLOCK 1000

/* A TlLinuxCall is an index into call_names, or a call's number with these flags. */
#define NAMELESS (UINT64_C(1) << 32)
#define COMPAT (UINT64_C(1) << 33)

typedef struct {
    const uint16_t *indices;
    uint32_t size;
} Table;

#define TABLE(calls)               \
    {                              \
        calls, G_N_ELEMENTS(calls) \
    }

static const Table common = TABLE(common_calls);
static const Table arm_private = TABLE(arm_private_calls);
static const Table x32 = TABLE(x32_calls);
static const Table mips_blocks[] = {TABLE(mips_o32_calls), TABLE(mips_n64_calls), TABLE(mips_n32_calls)};

static const struct {
    Table narrow, wide;
} families[] = {
    [TL_LINUX_ARM] = {TABLE(arm_calls), TABLE(arm64_calls)},
    [TL_LINUX_LOONGARCH] = {.wide = TABLE(loongarch64_calls)},
    [TL_LINUX_POWERPC] = {TABLE(powerpc32_calls), TABLE(powerpc64_calls)},
    [TL_LINUX_RISCV] = {TABLE(riscv32_calls), TABLE(riscv64_calls)},
    [TL_LINUX_S390] = {TABLE(s390_calls), TABLE(s390x_calls)},
    [TL_LINUX_X86] = {TABLE(i386_calls), TABLE(x86_64_calls)},
};

TlLinuxAbi tl_linux_abi_of_machine(const char *machine)
{
    static const struct {
        const char *pattern;
        TlLinuxAbi abi;
    } machines[] = {
        {"x86_64", {TL_LINUX_X86, 64}},
        {"amd64", {TL_LINUX_X86, 64}},
        {"i?86", {TL_LINUX_X86, 32}},
        {"686", {TL_LINUX_X86, 32}},
        {"x86", {TL_LINUX_X86, 32}},
        {"aarch64*", {TL_LINUX_ARM, 64}},
        {"arm64", {TL_LINUX_ARM, 64}},
        {"arm", {TL_LINUX_ARM, 32}},
        {"armv*", {TL_LINUX_ARM, 32}},
        {"armeb", {TL_LINUX_ARM, 32}},
        {"armmp", {TL_LINUX_ARM, 32}},
        {"riscv64", {TL_LINUX_RISCV, 64}},
        {"riscv32", {TL_LINUX_RISCV, 32}},
        {"loongarch64", {TL_LINUX_LOONGARCH, 64}},
        {"loong64", {TL_LINUX_LOONGARCH, 64}},
        {"ppc64*", {TL_LINUX_POWERPC, 64}},
        {"powerpc64*", {TL_LINUX_POWERPC, 64}},
        {"ppc*", {TL_LINUX_POWERPC, 32}},
        {"powerpc", {TL_LINUX_POWERPC, 32}},
        {"s390x", {TL_LINUX_S390, 64}},
        {"s390", {TL_LINUX_S390, 32}},
        {"mips64*", {TL_LINUX_MIPS, 64}},
        {"mips*", {TL_LINUX_MIPS, 32}},
        {"alpha", {TL_LINUX_ALPHA, 64}},
    };
    for (size_t i = 0; machine && i < G_N_ELEMENTS(machines); i++) {
        if (fnmatch(machines[i].pattern, machine, 0) == 0)
            return machines[i].abi;
    }
    return (TlLinuxAbi){0};
}

TlLinuxAbi tl_linux_abi_of_release(const char *release)
{
    g_auto(GStrv) words = g_strsplit_set(release ? release : "", "-.+", 0);
    TlLinuxAbi abi = {0};
    for (char **word = words; *word && abi.family == TL_LINUX_OTHER; word++)
        abi = tl_linux_abi_of_machine(*word);
    return abi;
}

static uint16_t index_in(Table table, uint32_t number)
{
    return number < table.size ? table.indices[number] : 0;
}

static uint16_t own_or_common(Table table, uint32_t number)
{
    uint16_t index = index_in(table, number);
    return index ? index : index_in(common, number);
}

/* On MIPS, and for x32 and Arm's private calls, the number itself tells the ABI. */
static uint16_t find_index(TlLinuxAbi abi, uint32_t number)
{
    if (abi.family == TL_LINUX_ALPHA) /* it does not share the common numbers */
        return 0;
    if (abi.family == TL_LINUX_MIPS) {
        uint32_t block = (number - MIPS_O32_BASE) / MIPS_BLOCK;
        return block < G_N_ELEMENTS(mips_blocks) ? own_or_common(mips_blocks[block], number % MIPS_BLOCK) : 0;
    }
    if (abi.family == TL_LINUX_X86 && number & X32_BIT)
        return own_or_common(x32, number - X32_BIT);
    if (abi.family == TL_LINUX_ARM && number >= ARM_PRIVATE_BASE)
        return index_in(arm_private, number - ARM_PRIVATE_BASE);
    if (abi.bits != 32 && abi.bits != 64)
        return index_in(common, number);
    return own_or_common(abi.bits == 32 ? families[abi.family].narrow : families[abi.family].wide, number);
}

TlLinuxCall tl_linux_call(TlLinuxAbi abi, int32_t number, bool is_compat)
{
    uint16_t index = find_index(abi, (uint32_t)number);
    return index ? index : NAMELESS | (is_compat ? COMPAT : 0) | (uint32_t)number;
}

void tl_linux_call_append_name(TlLinuxCall call, GString *name)
{
    if (call < G_N_ELEMENTS(call_names))
        g_string_append(name, call_names[call]);
    else
        g_string_append_printf(name, "%ssyscall %d", call & COMPAT ? "compat " : "", (int32_t)call);
}

bool tl_linux_may_be_exec(TlLinuxAbi abi, int32_t number)
{
    for (unsigned bits = 32; bits <= 64; bits *= 2) {
        if ((abi.bits == 0 || abi.bits == bits) &&
            g_str_has_prefix(call_names[find_index((TlLinuxAbi){abi.family, bits}, (uint32_t)number)],
                             "execve"))
            return true;
    }
    return false;
}

bool tl_linux_exit_identifies_call(TlLinuxFamily family, int32_t number)
{
    return number >= 0 && !tl_linux_may_be_exec((TlLinuxAbi){family, 0}, number);
}
