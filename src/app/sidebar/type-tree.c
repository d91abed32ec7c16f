#include "app/sidebar/type-tree.h"

static TlTypeLine *line_at(const TlTypeTree *tree, guint number)
{
    return &g_array_index(tree->lines, TlTypeLine, number);
}

/* A GtkTreeStore takes constant time only for a row that goes in front, so it is filled from the bottom. */
static void prepend_group(TlTypeTree *tree, guint number)
{
    GtkTreeStore *store = GTK_TREE_STORE(tree->model);
    GtkTreeIter heading;
    gtk_tree_store_insert_with_values(store, &heading, NULL, 0, 0, number, -1);
    for (guint child = line_at(tree, number)->n_children; child > 0; child--)
        gtk_tree_store_insert_with_values(store, NULL, &heading, 0, 0, number + child, -1);
}

/* False if the search leaves none of its types. */
static bool add_lines(TlTypeTree *tree, const TlListedType *types, guint n_types, const char *search)
{
    const guint first = tree->lines->len;
    for (const TlListedType *type = types; type < types + n_types; type++) {
        if (!strcasestr(type->name, search))
            continue;
        if (n_types > 1 && tree->lines->len == first)
            g_array_append_val(tree->lines, ((TlTypeLine){.type = type}));
        g_array_append_val(tree->lines, ((TlTypeLine){.type = type, .count = type->count}));
        if (n_types > 1) {
            line_at(tree, first)->n_children++;
            line_at(tree, first)->count += type->count;
        }
    }
    return tree->lines->len > first;
}

TlTypeTree *tl_type_tree_new(const TlTypeGroups *groups, const char *search)
{
    TlTypeTree *tree = g_new(TlTypeTree, 1);
    *tree = (TlTypeTree){g_array_new(FALSE, FALSE, sizeof(TlTypeLine)),
                         GTK_TREE_MODEL(gtk_tree_store_new(1, G_TYPE_UINT))};
    g_autoptr(GArray) tops = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < groups->groups->len; i++) {
        const TlTypeGroup *group = &g_array_index(groups->groups, TlTypeGroup, i);
        guint top = tree->lines->len;
        if (add_lines(tree, &g_array_index(groups->types, TlListedType, group->first), group->n_types,
                      search))
            g_array_append_val(tops, top);
    }
    for (guint i = tops->len; i > 0; i--)
        prepend_group(tree, g_array_index(tops, guint, i - 1));
    return tree;
}

void tl_type_tree_free(TlTypeTree *tree)
{
    g_object_unref(tree->model);
    g_array_unref(tree->lines);
    g_free(tree);
}

const TlTypeLine *tl_type_tree_line(const TlTypeTree *tree, GtkTreeIter *row)
{
    guint number = 0;
    gtk_tree_model_get(tree->model, row, 0, &number, -1);
    return line_at(tree, number);
}

void tl_type_tree_recount(TlTypeTree *tree)
{
    for (guint number = tree->lines->len; number > 0; number--) {
        TlTypeLine *line = line_at(tree, number - 1);
        line->count = line->n_children == 0 ? line->type->count : 0;
        for (guint child = 1; child <= line->n_children; child++)
            line->count += line[child].count;
    }
}

void tl_type_tree_follow(TlTypeTree *tree, const TlView *view)
{
    for (guint number = tree->lines->len; number > 0; number--) {
        TlTypeLine *line = line_at(tree, number - 1);
        line->any_shown = line->n_children == 0 && tl_view_shows_type(view, line->type->type);
        line->any_hidden = line->n_children == 0 && !line->any_shown;
        for (guint child = 1; child <= line->n_children; child++) {
            line->any_shown |= line[child].any_shown;
            line->any_hidden |= line[child].any_hidden;
        }
    }
}

void tl_type_tree_unfold(const TlTypeTree *tree, GtkTreeView *widget, guint room)
{
    g_autoptr(GtkTreePath) path = gtk_tree_path_new_first();
    for (guint number = 0; number < tree->lines->len && room > 0; gtk_tree_path_next(path)) {
        const TlTypeLine *line = line_at(tree, number);
        room--;
        if (line->n_children > 0 && line->n_children <= room) {
            gtk_tree_view_expand_row(widget, path, FALSE);
            room -= line->n_children;
        }
        number += 1 + line->n_children;
    }
}

void tl_type_line_show(const TlTypeLine *line, TlView *view, bool shown)
{
    for (guint i = 0; i <= line->n_children; i++)
        tl_view_show_type(view, line[i].type->type->name, shown);
}
