/* A simulated Linux machine, traced in LTTng's manner. The recipe's tracks are its threads; `path` is a
 * folder. */
#pragma once

#include "writers/recipe.h"

/* Scheduling, system calls and interrupts. Only sched_switch tells whose they are. */
bool tl_generate_ctf_kernel(const char *path, const TlRecipe *recipe, GError **error);

/* The same under kernel/, and under ust/ what the threads log, with vpid, vtid and procname. */
bool tl_generate_ctf_session(const char *path, const TlRecipe *recipe, GError **error);

/* data/samples/web-server.ctf, a small session. It ignores the recipe. */
bool tl_generate_ctf_sample(const char *path, const TlRecipe *recipe, GError **error);
