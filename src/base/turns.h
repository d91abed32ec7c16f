/* Lets the jobs of a parallel loop pass through stages in the order of their numbers. One job at a time is in
 * a stage, but different stages run at the same time, as does all that the jobs do outside them. */
#pragma once

#include <glib.h>

typedef struct TlTurns TlTurns;

TlTurns *tl_turns_new(unsigned n_stages);
void tl_turns_free(TlTurns *turns);

/* Returns once all jobs before this one have left the stage. Every job must enter and leave every stage. */
void tl_turns_enter(TlTurns *turns, unsigned stage, size_t job);
void tl_turns_leave(TlTurns *turns, unsigned stage);

/* Into how many stages to divide work that is a small part of each job, so that it keeps no core waiting. A
 * power of 2. */
unsigned tl_turns_share_count(void);

#define TL_MAX_SHARES 16

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlTurns, tl_turns_free)
