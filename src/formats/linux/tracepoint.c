#include "formats/linux/tracepoint.h"

#include <stdlib.h>

int tl_linux_kernel_string_compare(const void *left, const void *right)
{
    uint64_t a = ((const TlLinuxKernelString *)left)->address;
    uint64_t b = ((const TlLinuxKernelString *)right)->address;
    return (a > b) - (a < b);
}

const char *tl_linux_kernel_string(const TlLinuxKernel *kernel, uint64_t address)
{
    const TlLinuxKernelString wanted = {.address = address};
    const TlLinuxKernelString *string = kernel->n_strings > 0
                                            ? bsearch(&wanted, kernel->strings, kernel->n_strings,
                                                      sizeof wanted, tl_linux_kernel_string_compare)
                                            : NULL;
    return string ? string->text : NULL;
}

TlLinuxField *tl_linux_tracepoint_field(const TlLinuxTracepoint *tracepoint, const char *name)
{
    for (size_t i = 0; name && i < tracepoint->n_fields; i++) {
        if (g_str_equal(tracepoint->fields[i].name, name))
            return &tracepoint->fields[i];
    }
    return NULL;
}

const TlLinuxField *tl_linux_tracepoint_number_field(const TlLinuxTracepoint *tracepoint, const char *name)
{
    const TlLinuxField *field = tl_linux_tracepoint_field(tracepoint, name);
    return field && field->shape == TL_LINUX_SHAPE_NUMBER ? field : NULL;
}
