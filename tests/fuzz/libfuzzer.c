/* A target under libFuzzer. TL_FUZZ_TARGET names it, and TL_FUZZ_FOLDER the folder that it works in. */
#include "fuzz/target.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const TlFuzzTarget *chosen_target(void)
{
    static const TlFuzzTarget *target;
    if (!target)
        target = tl_fuzz_begin(g_getenv("TL_FUZZ_TARGET"), g_getenv("TL_FUZZ_FOLDER"));
    return target;
}

static size_t mutate(uint8_t *data, size_t size, size_t capacity, uint64_t *random G_GNUC_UNUSED)
{
    return LLVMFuzzerMutate(data, size, capacity);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    return tl_fuzz_mutate(chosen_target(), mutate, data, size, capacity, &(uint64_t){seed});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tl_fuzz_run(chosen_target(), (TlBytes){data, size});
    return 0;
}
