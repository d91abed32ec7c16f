#pragma once

#include "writers/recipe.h"

/* Writes data/samples/router.elog. There is only one, so the recipe is not used and may be NULL. */
bool tl_generate_router_sample(const char *path, const TlRecipe *recipe, GError **error);
