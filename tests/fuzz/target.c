#include "fuzz/target.h"

#include "fuzz/extremes.h"
#include "writers/recipe.h"

#include <fcntl.h>
#include <unistd.h>

#define SEPARATOR_SIZE (sizeof TL_FUZZ_SEPARATOR - 1)

/* GLib would end with SIGTRAP, on which libFuzzer does not keep the input. */
static void abort_at_warning(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    g_log_default_handler(domain, level & ~G_LOG_FLAG_FATAL, message, data);
    if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING))
        abort();
}

const TlFuzzTarget *tl_fuzz_begin(const char *name, const char *folder)
{
    const TlFuzzTarget *target = tl_fuzz_targets;
    while (target->name && g_strcmp0(target->name, name) != 0)
        target++;
    if (!target->name || !folder || chdir(folder) != 0) {
        g_printerr("A known target and a folder to work in are needed.\n");
        exit(2);
    }
    g_log_set_default_handler(abort_at_warning, NULL);
    g_setenv("PERF_BUILDID_DIR", "none", TRUE);
    g_autofree char *here = g_get_current_dir();
    g_setenv("XDG_CACHE_HOME", here, TRUE);
    return target;
}

/* Returns how many files the input has, at least one. */
static size_t split(const TlFuzzTarget *target, TlBytes input, TlBytes files[TL_FUZZ_MAX_FILES])
{
    size_t count = 0;
    for (; count + 1 < TL_FUZZ_MAX_FILES && target->files[count + 1]; count++) {
        const uint8_t *end = memmem(input.data, input.size, TL_FUZZ_SEPARATOR, SEPARATOR_SIZE);
        if (!end)
            break;
        files[count] = (TlBytes){input.data, (size_t)(end - input.data)};
        input = (TlBytes){end + SEPARATOR_SIZE, input.size - files[count].size - SEPARATOR_SIZE};
    }
    files[count] = input;
    return count + 1;
}

static void write_file(const char *path, TlBytes bytes)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    unlink(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0 || write(descriptor, bytes.data, bytes.size) != (ssize_t)bytes.size)
        g_error("%s cannot be written.", path);
    close(descriptor);
}

void tl_fuzz_run(const TlFuzzTarget *target, TlBytes input)
{
    TlBytes files[TL_FUZZ_MAX_FILES];
    size_t count = split(target, input, files);
    for (size_t i = 0; i < TL_FUZZ_MAX_FILES && target->files[i]; i++)
        write_file(target->files[i], i < count ? files[i] : (TlBytes){input.data, 0});
    g_autoptr(GBytes) bytes = g_bytes_new_static(input.data, input.size);
    uint64_t hash = g_bytes_hash(bytes);
    target->run((uint32_t)tl_random_next(&hash));
}

size_t tl_fuzz_mutate(const TlFuzzTarget *target, TlMutateFunc mutate, uint8_t *data, size_t size,
                      size_t capacity, uint64_t *random)
{
    TlBytes files[TL_FUZZ_MAX_FILES];
    size_t count = split(target, (TlBytes){data, size}, files);
    size_t first = MIN(target->n_kept, count - 1);
    /* The first of them is the one that the target is about. */
    bool takes_any = tl_random_below(random, 3) == 0;
    TlBytes file = files[first + (takes_any ? tl_random_below(random, (uint32_t)(count - first)) : 0)];

    size_t before = (size_t)(file.data - data), after = size - before - file.size;
    if (before + after >= capacity || size > capacity)
        return MIN(size, capacity);
    memmove(data + capacity - after, file.data + file.size, after);
    if (tl_random_below(random, 4) == 0)
        mutate = tl_mutate_to_extreme;
    size_t changed = mutate(data + before, file.size, capacity - before - after, random);
    memmove(data + before + changed, data + capacity - after, after);
    return before + changed + after;
}
