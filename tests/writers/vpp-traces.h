/* The workload of workload.h as a file. Both formats get the same events from one recipe. */
#pragma once

#include "writers/recipe.h"

bool tl_generate_cpel(const char *path, const TlRecipe *recipe, GError **error);
bool tl_generate_elog(const char *path, const TlRecipe *recipe, GError **error);

/* Not that workload: calls and returns, where each call is of a function with a name of its own. */
bool tl_generate_cpel_names(const char *path, const TlRecipe *recipe, GError **error);
