/* From addresses to function names and source lines. While it reads the trace, a loader reports to a
 * TlSymbols how the address spaces change: mappings, forks and execs. A TlResolver then looks addresses
 * up. No other file is opened, and nothing is worked out, until the first lookup. */
#pragma once

#include "base/progress.h"
#include "model/record/event.h"
#include "model/record/report.h"
#include "symbols/program.h"

/* Each text may be NULL; all are copied. */
typedef struct {
    const char *symfs;          /* --symfs: the root under which the trace's paths are looked for */
    const char *kallsyms;       /* --kallsyms */
    const char *kcore_dir;      /* the folder that `perf record --kcore` wrote; it need not exist */
    const char *build_id_cache; /* NULL for $PERF_BUILDID_DIR or ~/.debug */
    const char *recording; /* the file whose times tell when mappings without a `wall_time` were in use */
    bool no_inline;        /* TL_DECODE_INLINED is ignored */
} TlSymbolOptions;

typedef struct TlSymbols TlSymbols;

TlSymbols *tl_symbols_new(const TlSymbolOptions *options);
void tl_symbols_free(TlSymbols *symbols);

/* Changes may be reported from any thread and in any order. The next lookup applies those that are new, and
 * all that are dated after them, so report them in bulk. Texts are copied, up to a NUL or their length. */

void tl_symbols_add_mapping(TlSymbols *symbols, int64_t pid, TlMoment moment, const TlMapping *mapping);

/* These three are about the mapping that begins at `start` at that moment. */
void tl_symbols_add_unload(TlSymbols *symbols, int64_t pid, TlMoment moment, uint64_t start);
void tl_symbols_add_build_id(TlSymbols *symbols, int64_t pid, TlMoment moment, uint64_t start,
                             const TlBuildId *build_id);
void tl_symbols_add_debug_link(TlSymbols *symbols, int64_t pid, TlMoment moment, uint64_t start,
                               const char *name, uint32_t crc);

/* A new process starts with its parent's mappings. A new thread (pid == parent) is ignored. */
void tl_symbols_add_fork(TlSymbols *symbols, int64_t pid, TlMoment moment, int64_t parent);

/* The process has no mappings from now on. */
void tl_symbols_add_exec(TlSymbols *symbols, int64_t pid, TlMoment moment);

/* For the mappings of that path that bring no id of their own. The kernel's is "[kernel.kallsyms]". */
void tl_symbols_add_path_build_id(TlSymbols *symbols, const char *path, size_t path_length,
                                  const TlBuildId *build_id);

/* Code that the kernel made, such as a BPF program. It ends with an unload in TL_KERNEL_PID. */
void tl_symbols_add_kernel_symbol(TlSymbols *symbols, TlMoment moment, uint64_t start, uint64_t size,
                                  const char *name, size_t name_length);

/* The recording machine's `uname -m` and `uname -r`. Either may be NULL. */
void tl_symbols_set_machine(TlSymbols *symbols, const char *architecture, const char *kernel_release);

/* Its `uname -n`, or NULL. */
void tl_symbols_set_host(TlSymbols *symbols, const char *host);

/* The time of its last record, in nanoseconds since 1970 and since it booted. Either may be 0. */
void tl_symbols_set_last_record(TlSymbols *symbols, int64_t wall_time, int64_t uptime);

/* For a trace that is followed, after each update. From the first call on, changes take effect only here, so
 * that lookups on other threads never wait for them. No file is read twice, but for a perf map that grows. */
void tl_symbols_update(TlSymbols *symbols, bool is_last);

/* Drops the changes to address spaces before a moment. First report again, at that moment, what still counts.
 */
void tl_symbols_forget(TlSymbols *symbols, TlMoment before);

/* Drops all changes to the address spaces of a set of int64_t pids. */
void tl_symbols_forget_processes(TlSymbols *symbols, GHashTable *pids);

/* Write to the cache, and read back, all that was reported except the machine. Restoring comes before the
 * first lookup. */
void tl_symbols_save(const TlSymbols *symbols, TlPack *pack);
void tl_symbols_restore(TlSymbols *symbols, TlReader *reader);

/* Adds a note for each file that the lookups so far could not find or had to reject, with the way to
 * supply it. It reads nothing and does not wait. */
void tl_symbols_report(TlSymbols *symbols, TlReport *report);

/* Whether that report would name a file. */
bool tl_symbols_are_missing(TlSymbols *symbols);

/* Downloads the files that this machine lacks: see debuginfod.h. It comes before the first lookup, and before
 * other threads have the symbols. */
bool tl_symbols_fetch(TlSymbols *symbols, TlProgress *progress, GError **error);

/* Looks addresses up, for one thread at a time. Making one is cheap. Free it before its TlSymbols. */
typedef struct TlResolver TlResolver;

TlResolver *tl_resolver_new(TlSymbols *symbols);
void tl_resolver_free(TlResolver *resolver);

/* Chooses the process and the moment for the calls below. Of `parts`, TL_DECODE_LINES, TL_DECODE_INLINED and
 * TL_DECODE_NO_WAIT count. */
void tl_resolver_seek(TlResolver *resolver, int64_t pid, TlMoment moment, TlDecodeParts parts);

/* Fills in all of `frame`. Its strings are raw bytes, valid until the TlSymbols is freed. */
void tl_resolver_find(TlResolver *resolver, uint64_t address, bool in_kernel, TlFrame *frame);

/* The same for a return address. The symbol and the line are those of the call before it, which may be the
 * last instruction of its function. The address and the offset are the return address's. */
void tl_resolver_find_caller(TlResolver *resolver, uint64_t address, bool in_kernel, TlFrame *frame);

/* How many functions are inlined, one into the other, at the frame found last. 0 unless they were asked for.
 */
size_t tl_resolver_count_inlined(const TlResolver *resolver);

/* One of those, counted from the innermost. */
TlFrame tl_resolver_inlined(const TlResolver *resolver, const TlFrame *found, size_t index);

/* The global or static variable at an address of the process, even where only its file's code is known to be
 * mapped. Sets the address, the symbol and the offset. */
void tl_resolver_find_variable(TlResolver *resolver, uint64_t address, TlFrame *variable);

/* Whether the frame found last is where an interrupt entered the kernel. If so, the next address of its call
 * chain is the interrupted instruction and no return address. */
bool tl_resolver_found_interrupt(const TlResolver *resolver);

/* Equal for two seeks if the addresses of the process, or of the kernel, mean the same in both. */
uint64_t tl_resolver_space_identity(TlResolver *resolver, bool in_kernel);

/* Whether anything is known to be mapped in the process or in the kernel. */
bool tl_resolver_has_mappings(TlResolver *resolver);

/* 32 or 64 for the program that the process runs, by its mappings or else its ELF file. 0 if unknown. */
unsigned tl_resolver_program_bits(TlResolver *resolver);

#define TL_MAX_UNWOUND_FRAMES 256

typedef struct {
    uint64_t address;
    bool is_return_address; /* not so the first, a signal's trampoline, and what the signal interrupted */
} TlUnwoundFrame;

/* A user call chain, innermost first, from its DWARF call frame information. Returns how many frames were
 * written. */
size_t tl_resolver_unwind(TlResolver *resolver, const TlUserState *state,
                          TlUnwoundFrame frames[TL_MAX_UNWOUND_FRAMES]);

/* Whether TL_DECODE_NO_WAIT cut an answer short since the last seek. */
bool tl_resolver_is_provisional(const TlResolver *resolver);

/* "function+0x1c", "function" at offset 0, or the address in hex where there is no symbol. */
void tl_frame_append_name(GString *out, const TlFrame *frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSymbols, tl_symbols_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlResolver, tl_resolver_free)
