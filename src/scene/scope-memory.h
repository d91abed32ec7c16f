/* What a page remembers of its results for growing traces, so that those for the next snapshot carry on from
 * them (see analysis/seal.h). Any thread may use it. */
#pragma once

#include "analysis/seal.h"
#include "scene/scene-scope.h"

typedef struct TlScopeMemory TlScopeMemory;

TlScopeMemory *tl_scope_memory_new(void);
TlScopeMemory *tl_scope_memory_ref(TlScopeMemory *memory);
void tl_scope_memory_unref(TlScopeMemory *memory);

/* The growth from the scope whose results were kept last. The caller clears it. */
TlGrowth tl_scope_memory_recall(TlScopeMemory *memory, const TlSceneScope *scene_scope);

/* For a growth whose work has succeeded. */
void tl_scope_memory_keep(TlScopeMemory *memory, TlSceneScope *scene_scope, const TlGrowth *growth);
