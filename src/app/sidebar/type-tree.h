/* The lines of the side bar's list of types, as a model for a GtkTreeView: a heading for each group with its
 * types under it, less those that a search leaves out. */
#pragma once

#include "scene/type-groups.h"
#include "view/view.h"

#include <gtk/gtk.h>

/* A type, or a heading, which stands for the types that are listed under it. */
typedef struct {
    const TlListedType *type; /* of a heading, its first */
    guint n_children;         /* the lines that follow a heading */
    uint64_t count;
    bool any_shown, any_hidden;
} TlTypeLine;

typedef struct {
    GArray *lines; /* TlTypeLine, from the top */
    GtkTreeModel *model;
} TlTypeTree;

/* The result points into `groups`. */
TlTypeTree *tl_type_tree_new(const TlTypeGroups *groups, const char *search);
void tl_type_tree_free(TlTypeTree *tree);

const TlTypeLine *tl_type_tree_line(const TlTypeTree *tree, GtkTreeIter *row);

/* Takes the counts that the types have now. */
void tl_type_tree_recount(TlTypeTree *tree);

/* Sets which lines are shown and hidden. */
void tl_type_tree_follow(TlTypeTree *tree, const TlView *view);

/* Opens the groups from the top that fit into about `room` lines. */
void tl_type_tree_unfold(const TlTypeTree *tree, GtkTreeView *widget, guint room);

/* Shows or hides all the types that the line stands for. */
void tl_type_line_show(const TlTypeLine *line, TlView *view, bool shown);
