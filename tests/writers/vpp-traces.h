/* The workload of workload.h as a file. Both formats get the same events from one recipe. */
#pragma once

#include "writers/recipe.h"

bool tl_generate_cpel(const char *path, const TlRecipe *recipe, GError **error);
bool tl_generate_elog(const char *path, const TlRecipe *recipe, GError **error);
