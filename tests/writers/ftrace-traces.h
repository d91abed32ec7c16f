/* The generator of trace.dat for make-trace. */
#pragma once

#include "writers/recipe.h"

/* Threads that make system calls, take interrupts and wake each other, on up to 4 CPUs. They write markers
 * too, and function_graph follows their calls into the kernel. */
bool tl_generate_ftrace(const char *path, const TlRecipe *recipe, GError **error);
