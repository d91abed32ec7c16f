/* The event types in their groups, with colours, counts and a switch for each type and group. */
#include "app/sidebar/sidebar.h"
#include "app/sidebar/type-tree.h"
#include "paint/palette.h"
#include "scene/describe.h"

G_DECLARE_FINAL_TYPE(TlTypeList, tl_type_list, TL, TYPE_LIST, GtkBox)

/* Groups are open at first while the list stays about so long. */
#define OPEN_LINES 36
#define OPEN_LINES_IN_SEARCH 2000
#define CHECK_WIDTH 26
#define INDENT 12

struct _TlTypeList {
    GtkBox parent;
    TlSession *session;
    GPtrArray *traces;    /* that `groups` points into */
    TlTypeGroups *groups; /* these three are NULL until a trace has loaded */
    TlPalette *palette;
    TlTypeTree *lines;
    GtkTreeView *tree;
    GtkEntry *search;
    GtkLabel *title;
    TlTheme theme;
};

G_DEFINE_TYPE(TlTypeList, tl_type_list, GTK_TYPE_BOX)

static void fill_tree(TlTypeList *list)
{
    if (!list->groups)
        return;
    const char *search = gtk_entry_get_text(list->search);
    gtk_tree_view_set_model(list->tree, NULL);
    g_clear_pointer(&list->lines, tl_type_tree_free);
    list->lines = tl_type_tree_new(list->groups, search);
    tl_type_tree_follow(list->lines, tl_session_view(list->session));
    gtk_tree_view_set_model(list->tree, list->lines->model);
    tl_type_tree_unfold(list->lines, list->tree, *search ? OPEN_LINES_IN_SEARCH : OPEN_LINES);
}

static void gather_types(TlTypeList *list, bool have_grown)
{
    G_GNUC_UNUSED g_autoptr(GPtrArray) earlier = list->traces;
    list->traces = g_ptr_array_ref(tl_session_traces(list->session));
    g_clear_pointer(&list->palette, tl_palette_free);
    list->palette = tl_palette_of_types(tl_session_scene(list->session)->content->whole);
    if (have_grown && tl_type_groups_recount(list->groups, list->traces)) {
        tl_type_tree_recount(list->lines);
        return;
    }
    gtk_tree_view_set_model(list->tree, NULL);
    g_clear_pointer(&list->groups, tl_type_groups_free);
    list->groups = tl_type_groups_new(list->traces);
    fill_tree(list);
}

static void update_title(TlTypeList *list)
{
    guint hidden = 0;
    for (guint i = 0; i < list->groups->types->len; i++)
        hidden += !tl_view_shows_type(tl_session_view(list->session),
                                      g_array_index(list->groups->types, TlListedType, i).type);
    g_autofree char *text =
        hidden ? g_strdup_printf(_("Types, %u hidden"), hidden) : g_strdup(_("Event types"));
    gtk_label_set_text(list->title, text);
}

static void follow_session(TlTypeList *list, TlChange change)
{
    if (change & (TL_CHANGE_TRACES | TL_CHANGE_TOTALS))
        gather_types(list, !(change & TL_CHANGE_TRACES));
    if (change & (TL_CHANGE_TRACES | TL_CHANGE_TOTALS | TL_CHANGE_EVENTS)) {
        tl_type_tree_follow(list->lines, tl_session_view(list->session));
        update_title(list);
        gtk_widget_queue_draw(GTK_WIDGET(list->tree));
    }
}

static void show_check(GtkTreeViewColumn *column G_GNUC_UNUSED, GtkCellRenderer *cell,
                       GtkTreeModel *model G_GNUC_UNUSED, GtkTreeIter *row, void *data)
{
    const TlTypeLine *line = tl_type_tree_line(((TlTypeList *)data)->lines, row);
    /* The tree's own indentation would push the count out at the other end. */
    bool is_indented = line->n_children == 0 && line->type->prefix_length > 0;
    g_object_set(cell, "width", CHECK_WIDTH + (is_indented ? INDENT : 0), "active",
                 (gboolean)!line->any_hidden, "inconsistent", (gboolean)(line->any_shown && line->any_hidden),
                 NULL);
}

/* A heading has its expander where a type has its colour. */
static void show_swatch(GtkTreeViewColumn *column G_GNUC_UNUSED, GtkCellRenderer *cell,
                        GtkTreeModel *model G_GNUC_UNUSED, GtkTreeIter *row, void *data)
{
    TlTypeList *list = data;
    const TlTypeLine *line = tl_type_tree_line(list->lines, row);
    g_autofree char *swatch =
        tl_widget_swatch(tl_palette_color_of_type(list->palette, &list->theme, line->type->type));
    g_object_set(cell, "markup", swatch, "visible", (gboolean)(line->n_children == 0), NULL);
}

static void show_expander(GtkTreeViewColumn *column G_GNUC_UNUSED, GtkCellRenderer *cell, GtkTreeModel *model,
                          GtkTreeIter *row, void *list G_GNUC_UNUSED)
{
    gboolean is_open = FALSE;
    g_object_get(cell, "is-expanded", &is_open, NULL);
    g_object_set(cell, "visible", gtk_tree_model_iter_has_child(model, row), "icon-name",
                 is_open ? "pan-down-symbolic" : "pan-end-symbolic", NULL);
}

static char *name_markup(const TlTypeLine *line)
{
    const TlListedType *type = line->type;
    const int alpha = line->any_shown ? 100 : 55;
    if (line->n_children > 0) {
        g_autofree char *prefix = g_strndup(type->name, type->prefix_length);
        return g_markup_printf_escaped("<span alpha='%d%%' weight='bold'>%s</span>", alpha, prefix);
    }
    /* The provider of a type without a group says least. It goes last, where it is cut off first. */
    size_t provider_length = type->prefix_length > 0 ? 0 : tl_type_provider_length(type->name);
    g_autofree char *provider = g_strndup(type->name, provider_length > 0 ? provider_length - 1 : 0);
    return g_markup_printf_escaped("<span alpha='%d%%'>%s</span> <span alpha='50%%' size='small'>%s</span>",
                                   alpha, type->name + type->prefix_length + provider_length, provider);
}

static void show_name(GtkTreeViewColumn *column G_GNUC_UNUSED, GtkCellRenderer *cell,
                      GtkTreeModel *model G_GNUC_UNUSED, GtkTreeIter *row, void *data)
{
    g_autofree char *markup = name_markup(tl_type_tree_line(((TlTypeList *)data)->lines, row));
    g_object_set(cell, "markup", markup, NULL);
}

/* Each count takes only its own width, which leaves the rest to the name. */
static void show_count(GtkTreeViewColumn *column G_GNUC_UNUSED, GtkCellRenderer *cell,
                       GtkTreeModel *model G_GNUC_UNUSED, GtkTreeIter *row, void *data)
{
    g_autofree char *count = tl_units_count(tl_type_tree_line(((TlTypeList *)data)->lines, row)->count);
    g_autofree char *markup = g_strdup_printf("<span alpha='62%%' size='small'>%s</span>", count);
    g_object_set(cell, "markup", markup, NULL);
}

static const TlTypeLine *line_of_path(TlTypeList *list, GtkTreePath *path)
{
    GtkTreeIter row;
    gtk_tree_model_get_iter(list->lines->model, &row, path);
    return tl_type_tree_line(list->lines, &row);
}

/* All and None act on the types that the search box leaves. */
static void show_listed(TlTypeList *list, bool shown)
{
    g_auto(TlEdit) edit = tl_session_edit(list->session);
    for (guint i = 0; i < list->lines->lines->len; i++)
        tl_view_show_type(edit.view, g_array_index(list->lines->lines, TlTypeLine, i).type->type->name,
                          shown);
}

static void show_all(TlTypeList *list)
{
    show_listed(list, true);
}

static void show_none(TlTypeList *list)
{
    show_listed(list, false);
}

/* With Ctrl, a click or Enter shows one type or group alone. */
static void choose_line(TlTypeList *list, GtkTreePath *path, GdkModifierType modifiers)
{
    g_auto(TlEdit) edit = tl_session_edit(list->session);
    const bool alone = modifiers & GDK_CONTROL_MASK;
    for (guint i = 0; alone && i < list->groups->types->len; i++)
        tl_view_show_type(edit.view, g_array_index(list->groups->types, TlListedType, i).type->name, false);
    const TlTypeLine *line = line_of_path(list, path);
    tl_type_line_show(line, edit.view, alone || line->any_hidden);
}

static void toggle_line(TlTypeList *list, GtkTreePath *path)
{
    choose_line(list, path, 0);
}

/* Only a screen reader works the check box itself. */
static void check_toggled(TlTypeList *list, const char *where)
{
    g_autoptr(GtkTreePath) path = gtk_tree_path_new_from_string(where);
    toggle_line(list, path);
}

static gboolean key_pressed(TlTypeList *list, GdkEventKey *event)
{
    g_autoptr(GtkTreePath) path = NULL;
    gtk_tree_view_get_cursor(list->tree, &path, NULL);
    if (!path)
        return GDK_EVENT_PROPAGATE;
    switch (event->keyval) {
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
    case GDK_KEY_space:
        choose_line(list, path, event->state);
        return GDK_EVENT_STOP;
    case GDK_KEY_Right:
        gtk_tree_view_expand_row(list->tree, path, FALSE);
        return GDK_EVENT_STOP;
    case GDK_KEY_Left:
        if (gtk_tree_path_get_depth(path) > 1 && gtk_tree_path_up(path))
            gtk_tree_view_set_cursor(list->tree, path, NULL, FALSE);
        else
            gtk_tree_view_collapse_row(list->tree, path);
        return GDK_EVENT_STOP;
    default:
        return GDK_EVENT_PROPAGATE;
    }
}

static gboolean button_pressed(TlTypeList *list, GdkEventButton *event)
{
    g_autoptr(GtkTreePath) path = NULL;
    int x = 0;
    if (event->type != GDK_BUTTON_PRESS || event->button != GDK_BUTTON_PRIMARY ||
        !gtk_tree_view_get_path_at_pos(list->tree, (int)event->x, (int)event->y, &path, NULL, &x, NULL))
        return GDK_EVENT_STOP;
    if (gtk_widget_get_direction(GTK_WIDGET(list)) == GTK_TEXT_DIR_RTL)
        x = gtk_widget_get_allocated_width(GTK_WIDGET(list->tree)) - x;
    if (line_of_path(list, path)->n_children == 0 || x <= CHECK_WIDTH || event->state & GDK_CONTROL_MASK)
        choose_line(list, path, event->state);
    else if (!gtk_tree_view_collapse_row(list->tree, path))
        gtk_tree_view_expand_row(list->tree, path, FALSE);
    return GDK_EVENT_STOP;
}

static gboolean query_tooltip(TlTypeList *list, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    g_autoptr(GtkTreePath) path = NULL;
    if (!gtk_tree_view_get_tooltip_context(list->tree, &x, &y, by_keyboard, NULL, &path, NULL))
        return FALSE;
    const TlTypeLine *line = line_of_path(list, path);
    g_autofree char *types = tl_describe_count(line->n_children, "%s type", "%s types");
    g_autofree char *markup =
        g_markup_printf_escaped("<b>%s</b>\n%s", line->n_children > 0 ? types : line->type->name,
                                line->n_children > 0 ? _("Ctrl+click shows this group alone")
                                                     : _("Ctrl+click shows this type alone"));
    gtk_tooltip_set_markup(tooltip, markup);
    gtk_tree_view_set_tooltip_row(list->tree, tooltip, path);
    return TRUE;
}

static void take_theme(TlTypeList *list)
{
    list->theme = tl_widget_theme(GTK_WIDGET(list->tree));
}

static void add_cell(TlTypeList *list, GtkCellRenderer *cell, GtkTreeCellDataFunc show, bool expand)
{
    GtkTreeViewColumn *column = gtk_tree_view_get_column(list->tree, 0);
    gtk_cell_area_add_with_properties(gtk_cell_layout_get_area(GTK_CELL_LAYOUT(column)), cell, "expand",
                                      (gboolean)expand, "align", FALSE, "fixed-size", FALSE, NULL);
    gtk_tree_view_column_set_cell_data_func(column, cell, show, list, NULL);
}

static GtkWidget *make_tree(TlTypeList *list)
{
    list->tree = g_object_new(GTK_TYPE_TREE_VIEW, "headers-visible", FALSE, "enable-search", FALSE,
                              "has-tooltip", TRUE, "show-expanders", FALSE, NULL);
    tl_widget_set_name_for_reader(GTK_WIDGET(list->tree), _("Event types"));
    gtk_tree_view_append_column(list->tree,
                                g_object_new(GTK_TYPE_TREE_VIEW_COLUMN, "sizing", GTK_TREE_VIEW_COLUMN_FIXED,
                                             "fixed-width", 100, "expand", TRUE, NULL));
    GtkCellRenderer *check = g_object_new(GTK_TYPE_CELL_RENDERER_TOGGLE, "xalign", 1.0, NULL);
    g_signal_connect_swapped(check, "toggled", G_CALLBACK(check_toggled), list);
    add_cell(list, check, show_check, false);
    add_cell(list, g_object_new(GTK_TYPE_CELL_RENDERER_TEXT, "xpad", 2, "ypad", 1, NULL), show_swatch, false);
    add_cell(list, g_object_new(GTK_TYPE_CELL_RENDERER_PIXBUF, NULL), show_expander, false);
    add_cell(list,
             g_object_new(GTK_TYPE_CELL_RENDERER_TEXT, "ellipsize", PANGO_ELLIPSIZE_END, "ypad", 1, NULL),
             show_name, true);
    add_cell(list, g_object_new(GTK_TYPE_CELL_RENDERER_TEXT, "xalign", 1.0, "xpad", 6, "ypad", 1, NULL),
             show_count, false);
    gtk_tree_view_set_fixed_height_mode(list->tree, TRUE);
    g_signal_connect_swapped(list->tree, "row-activated", G_CALLBACK(toggle_line), list);
    g_signal_connect_swapped(list->tree, "button-press-event", G_CALLBACK(button_pressed), list);
    g_signal_connect_swapped(list->tree, "key-press-event", G_CALLBACK(key_pressed), list);
    g_signal_connect_swapped(list->tree, "query-tooltip", G_CALLBACK(query_tooltip), list);
    g_signal_connect_swapped(list->tree, "style-updated", G_CALLBACK(take_theme), list);
    take_theme(list);
    GtkWidget *scrolled = tl_widget_scrolled(GTK_WIDGET(list->tree));
    g_object_set(scrolled, "hscrollbar-policy", GTK_POLICY_NEVER, NULL);
    return scrolled;
}

static void add_button(TlTypeList *list, GtkWidget *box, const char *label, const char *tooltip,
                       void (*clicked)(TlTypeList *))
{
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", label, "relief", GTK_RELIEF_NONE,
                                     "focus-on-click", FALSE, "tooltip-text", tooltip, NULL);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(clicked), list);
    gtk_container_add(GTK_CONTAINER(box), button);
}

static void finalize(GObject *object)
{
    TlTypeList *list = TL_TYPE_LIST(object);
    g_clear_pointer(&list->lines, tl_type_tree_free);
    g_clear_pointer(&list->groups, tl_type_groups_free);
    g_clear_pointer(&list->palette, tl_palette_free);
    g_clear_pointer(&list->traces, g_ptr_array_unref);
    G_OBJECT_CLASS(tl_type_list_parent_class)->finalize(object);
}

static void tl_type_list_class_init(TlTypeListClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void tl_type_list_init(TlTypeList *list)
{
    gtk_orientable_set_orientation(GTK_ORIENTABLE(list), GTK_ORIENTATION_VERTICAL);

    GtkWidget *heading = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    tl_widget_add_class(heading, "side-title");
    list->title =
        g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    gtk_container_add(GTK_CONTAINER(heading), GTK_WIDGET(list->title));
    add_button(list, heading, _("All"), _("Show all the types listed"), show_all);
    add_button(list, heading, _("None"), _("Hide all the types listed"), show_none);

    list->search =
        g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _("Find types"), "width-chars", 8, NULL);
    tl_widget_set_name_for_reader(GTK_WIDGET(list->search), _("Find types"));
    g_signal_connect_swapped(list->search, "search-changed", G_CALLBACK(fill_tree), list);
    gtk_container_add(GTK_CONTAINER(list), heading);
    gtk_container_add(GTK_CONTAINER(list), GTK_WIDGET(list->search));
    gtk_container_add(GTK_CONTAINER(list), make_tree(list));
    gtk_widget_show_all(GTK_WIDGET(list));
}

GtkWidget *tl_type_list_new(TlSession *session)
{
    TlTypeList *list = g_object_new(tl_type_list_get_type(), NULL);
    list->session = session;
    tl_session_observe(session, (TlChangedFunc)follow_session, list);
    return GTK_WIDGET(list);
}
