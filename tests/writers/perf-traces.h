#pragma once

#include "writers/recipe.h"

/* The system calls of `n_tracks` threads, as perf records raw_syscalls. */
bool tl_generate_perf(const char *path, const TlRecipe *recipe, GError **error);
