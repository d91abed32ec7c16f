/* The event types of some traces, grouped by provider ("ros2:", "lib.eal.") or, where names have none, by the
 * words that they begin with ("sched_", "syscall_entry_"). A name that several traces share is one type. */
#pragma once

#include "model/trace.h"

typedef struct {
    const TlEventType *type; /* of the first trace that has it */
    char *name;              /* printable */
    uint64_t count;
    size_t prefix_length; /* of the start of its name that its group stands for */
} TlListedType;

/* A type that belongs with no other is a group of one, and has no heading. */
typedef struct {
    guint first, n_types;
    uint64_t count;
} TlTypeGroup;

typedef struct {
    GArray *types;  /* TlListedType: those that have records, group by group and then by name */
    GArray *groups; /* TlTypeGroup: the busiest first, or by name if the types are too few to be grouped */
} TlTypeGroups;

/* The result points into the traces (TlTrace). */
TlTypeGroups *tl_type_groups_new(const GPtrArray *traces);
void tl_type_groups_free(TlTypeGroups *groups);

/* Takes the counts of later snapshots, and points into those. False, with nothing changed, if they have other
 * types. */
bool tl_type_groups_recount(TlTypeGroups *groups, const GPtrArray *traces);

/* The length of "sched:" in "sched:sched_switch", or 0. */
size_t tl_type_provider_length(const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlTypeGroups, tl_type_groups_free)
