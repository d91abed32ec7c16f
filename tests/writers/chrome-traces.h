/* Chrome JSON as PyTorch's profiler writes it: operators that nest on threads, and launch kernels on a GPU's
 * streams, with a flow from each launch to its kernel. */
#pragma once

#include "writers/recipe.h"

bool tl_generate_chrome(const char *path, const TlRecipe *recipe, GError **error);
