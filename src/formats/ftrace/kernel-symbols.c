#include "formats/ftrace/kernel-symbols.h"

#include "symbols/symbol-lists.h"

#include <stdatomic.h>

struct TlFtraceSymbols {
    TlBytes text;
    char *path;
    GMutex lock;
    atomic_bool are_read;
    TlKallsyms tables;
};

TlFtraceSymbols *tl_ftrace_symbols_new(TlBytes text, const char *path)
{
    TlFtraceSymbols *symbols = g_new0(TlFtraceSymbols, 1);
    symbols->text = text;
    symbols->path = g_strdup(path);
    g_mutex_init(&symbols->lock);
    return symbols;
}

void tl_ftrace_symbols_free(TlFtraceSymbols *symbols)
{
    tl_kallsyms_clear(&symbols->tables);
    g_mutex_clear(&symbols->lock);
    g_free(symbols->path);
    g_free(symbols);
}

bool tl_ftrace_symbols_are_read(const TlFtraceSymbols *symbols)
{
    return symbols->are_read;
}

static void read_once(TlFtraceSymbols *symbols)
{
    g_mutex_lock(&symbols->lock);
    if (!symbols->are_read && symbols->path)
        symbols->tables = tl_kallsyms_read(symbols->path, "");
    if (!symbols->are_read && !symbols->tables.core && symbols->text.size > 0) {
        tl_kallsyms_clear(&symbols->tables);
        g_autoptr(GBytes) copy = g_bytes_new_take(
            g_strndup((const char *)symbols->text.data, symbols->text.size), symbols->text.size + 1);
        symbols->tables = tl_kallsyms_parse(copy, "");
    }
    symbols->are_read = true;
    g_mutex_unlock(&symbols->lock);
}

void tl_ftrace_symbols_find(TlFtraceSymbols *symbols, uint64_t address, bool is_return_address,
                            TlFrame *frame)
{
    if (G_UNLIKELY(!symbols->are_read))
        read_once(symbols);
    *frame = (TlFrame){.address = address, .in_kernel = true};
    if (tl_symbol_table_find(symbols->tables.core, address - is_return_address, frame))
        frame->module = "[kernel.kallsyms]";
    else if (!tl_symbol_table_find(symbols->tables.modules, address - is_return_address, frame))
        return;
    frame->offset += is_return_address;
}

void tl_ftrace_symbols_report(const TlFtraceSymbols *symbols, TlReport *report)
{
    if (symbols->are_read && !symbols->tables.core)
        tl_report_diagnostic(report, TL_SEVERITY_NOTE, NULL, TL_NO_OFFSET,
                             "The recording has no addresses of the kernel's functions. Give a copy of "
                             "/proc/kallsyms from the same boot with --kallsyms.");
}
