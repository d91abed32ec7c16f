/* mutate TARGET FOLDER ROUNDS SEED...: runs a target on each seed, then on ROUNDS mutations of them, which
 * are the same every time. The last input stays in FOLDER/input. Without arguments it lists the targets. */
#include "fuzz/target.h"
#include "writers/recipe.h"

#define ROOM_TO_GROW 256
#define LONGEST_PIECE 32

static size_t mutate(uint8_t *data, size_t size, size_t capacity, uint64_t *random)
{
    if (size == 0)
        return 0;
    size_t at = tl_random_below(random, (uint32_t)size), from = tl_random_below(random, (uint32_t)size);
    size_t wanted = 1 + tl_random_below(random, LONGEST_PIECE);
    size_t length = MIN(wanted, size - MAX(at, from));
    switch (tl_random_below(random, 8)) {
    case 0:
        return at;
    case 1:
        memmove(data + at, data + at + length, size - at - length);
        return size - length;
    case 2:
        length = MIN(length, capacity - size);
        memmove(data + at + length, data + at, size - at);
        return size + length;
    case 3:
        memmove(data + at, data + from, length);
        return size;
    default:
        data[at] ^= 1 << tl_random_below(random, 8);
        return size;
    }
}

static void run_seed(const TlFuzzTarget *target, const char *path, unsigned n_mutations, uint64_t *random)
{
    g_autofree char *seed = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &seed, &size, NULL))
        g_error("%s cannot be read.", path);
    size_t capacity = size + ROOM_TO_GROW;
    g_autofree uint8_t *data = memcpy(g_malloc(capacity), seed, size);
    for (unsigned i = 0; i < n_mutations; i++)
        size = tl_fuzz_mutate(target, mutate, data, size, capacity, random);
    g_file_set_contents_full("input", (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    tl_fuzz_run(target, (TlBytes){data, size});
}

int main(int argc, char **argv)
{
    if (argc < 5) {
        for (const TlFuzzTarget *target = tl_fuzz_targets; target->name; target++)
            g_print("%s\n", target->name);
        return argc == 1 ? 0 : 2;
    }
    const TlFuzzTarget *target = tl_fuzz_begin(argv[1], argv[2]);
    uint64_t n_seeds = (uint64_t)argc - 4, n_runs = n_seeds + g_ascii_strtoull(argv[3], NULL, 10), random = 1;
    for (uint64_t i = 0; i < n_runs; i++)
        run_seed(target, argv[4 + i % n_seeds], i < n_seeds ? 0 : 1 + tl_random_below(&random, 4), &random);
    return 0;
}
