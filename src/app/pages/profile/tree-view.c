#include "app/pages/profile/tree-view.h"

#include "app/pages/profile/commands.h"
#include "app/pages/profile/cost-list.h"
#include "app/session/live.h"

/* Bottom up, a longer path or more rows would push the other costly functions out of sight. */
#define CALLERS_OPENED 2
#define MOST_CALLERS_OPENED 8

struct _TlCallTreeView {
    GtkBox parent;
    TlSession *session;
    TlCostList *list;
    TlProfileResult *latest; /* or NULL */
    TlProfileResult *shown;  /* what `rows` are of: older while there is a task */
    GArray *rows;            /* TlCostRow */
    TlTask *task;
};

G_DEFINE_TYPE(TlCallTreeView, tl_call_tree_view, GTK_TYPE_BOX)

/* A node may have very many children, so a task makes their rows. */
typedef struct {
    TlProfileResult *result;
    const TlCallNode *node;     /* to open; the root for all rows anew */
    const TlFunction *selected; /* or NULL */
    GArray *rows;
    guint row; /* of `node` or, for the root, of the end of the open path */
} Opening;

static int compare_rows(const void *left_data, const void *right_data)
{
    const TlCostRow *left = left_data;
    const TlCostRow *right = right_data;
    return (left->total < right->total) - (left->total > right->total);
}

static GArray *rows_of_children(const TlProfileResult *result, const TlCallNode *parent)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(TlCostRow));
    bool is_top_down = result->tree->direction == TL_TOP_DOWN;
    for (const TlCallNode *node = tl_call_node_first_child(parent); node; node = node->next_sibling) {
        TlCostRow row = {node->name, node->function, node, .total = node->total};
        row.self = is_top_down ? node->self : node->depth == 1 ? node->total : 0;
        row.is_match = result->matches && result->matches->functions[node->function->number];
        g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_rows);
    return rows;
}

/* The row through which most of the weight of `goal` passes. */
static guint row_towards(const GArray *rows, const TlFlameMatches *goal)
{
    guint best = 0;
    uint64_t most = 0;
    for (guint i = 0; goal && i < rows->len; i++) {
        const TlCallNode *node = g_array_index(rows, TlCostRow, i).node;
        if (node->tree->direction == TL_BOTTOM_UP && goal->functions[node->function->number])
            return i;
        uint64_t weight = tl_flame_matches_under(goal, node);
        best = weight > most ? i : best;
        most = MAX(weight, most);
    }
    return best;
}

static bool path_goes_on(const TlCallNode *node, const TlFlameMatches *goal)
{
    if (goal)
        return !goal->functions[node->function->number];
    return node->tree->direction == TL_TOP_DOWN ? node->self < node->total - node->self
                                                : node->depth <= CALLERS_OPENED;
}

static void open_path(Opening *opening)
{
    const TlProfileResult *result = opening->result;
    g_autoptr(TlFlameMatches) own = opening->selected ? tl_flame_find(result->tree, opening->selected) : NULL;
    opening->selected = own && own->weight > 0 ? opening->selected : NULL;
    const TlFlameMatches *goal = opening->selected ? own : result->matches;
    goal = goal && goal->weight > 0 ? goal : NULL;
    opening->row = row_towards(opening->rows, goal);
    while (opening->row < opening->rows->len) {
        TlCostRow *row = &g_array_index(opening->rows, TlCostRow, opening->row);
        if (!tl_call_node_has_children(row->node) || !path_goes_on(row->node, goal))
            break;
        g_autoptr(GArray) children = rows_of_children(result, row->node);
        if (!goal && result->tree->direction == TL_BOTTOM_UP && children->len > MOST_CALLERS_OPENED)
            break;
        row->is_open = true;
        g_array_insert_vals(opening->rows, opening->row + 1, children->data, children->len);
        opening->row += 1 + row_towards(children, goal);
    }
}

static void *run_opening(void *input, TlProgress *progress G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    Opening *opening = input;
    opening->rows = rows_of_children(opening->result, opening->node);
    if (!opening->node->parent)
        open_path(opening);
    return opening;
}

static void free_opening(void *input)
{
    Opening *opening = input;
    g_clear_pointer(&opening->rows, g_array_unref);
    tl_profile_result_unref(opening->result);
    g_free(opening);
}

static TlRowWindow *window_of(TlCallTreeView *view)
{
    return (TlRowWindow *)view->list;
}

static void show_rows(TlCallTreeView *view, uint64_t cursor)
{
    const TlProfile *profile = view->shown ? view->shown->profile : NULL;
    tl_cost_list_set(view->list, view->rows, profile, profile ? profile->weight : 0);
    tl_row_window_select(window_of(view), cursor);
}

static void drop_rows(TlCallTreeView *view)
{
    g_clear_pointer(&view->rows, g_array_unref);
    g_clear_pointer(&view->shown, tl_profile_result_unref);
}

static void finish_opening(void *owner, void *result, const GError *error G_GNUC_UNUSED)
{
    TlCallTreeView *view = owner;
    Opening *opening = result;
    if (opening->node->parent) {
        uint64_t cursor = window_of(view)->cursor;
        g_array_index(view->rows, TlCostRow, opening->row).is_open = true;
        g_array_insert_vals(view->rows, opening->row + 1, opening->rows->data, opening->rows->len);
        show_rows(view, cursor != TL_NO_ROW && cursor > opening->row ? cursor + opening->rows->len : cursor);
        return;
    }
    drop_rows(view);
    view->shown = tl_profile_result_ref(opening->result);
    view->rows = g_steal_pointer(&opening->rows);
    show_rows(view, opening->selected ? opening->row : TL_NO_ROW);
    bool has_goal = opening->selected || view->shown->matches || view->shown->tree->direction == TL_TOP_DOWN;
    tl_cost_list_bring_forward(view->list, has_goal ? opening->row : 0);
}

static const TlFunction *selected_function(const TlCallTreeView *view)
{
    return tl_profile_selected_function(view->latest->profile, tl_session_view(view->session));
}

static void start_opening(TlCallTreeView *view, const TlCallNode *node, guint row, const TlFunction *selected)
{
    static const TlTaskClass task_class = {run_opening, finish_opening, free_opening, NULL};
    Opening *opening = g_new(Opening, 1);
    *opening = (Opening){tl_profile_result_ref(view->latest), node, selected, NULL, row};
    tl_task_start(&view->task, &task_class, opening, view);
}

void tl_call_tree_view_set(TlCallTreeView *view, TlProfileResult *result)
{
    bool is_new_search = result && result->matches && view->latest && result->tree == view->latest->tree;
    tl_task_cancel(&view->task);
    g_clear_pointer(&view->latest, tl_profile_result_unref);
    if (result) {
        view->latest = tl_profile_result_ref(result);
        start_opening(view, result->tree->root, 0, is_new_search ? NULL : selected_function(view));
    } else {
        drop_rows(view);
        show_rows(view, TL_NO_ROW);
    }
}

void tl_call_tree_view_follow_selection(TlCallTreeView *view)
{
    const TlFunction *selected = view->latest ? selected_function(view) : NULL;
    const TlCostRow *row = tl_cost_list_current(view->list);
    if (selected && (!row || row->function != selected))
        start_opening(view, view->latest->tree->root, 0, selected);
    else if (!selected && row && row->function->kind != TL_FUNCTION_THREAD)
        tl_row_window_select(window_of(view), TL_NO_ROW);
}

static uint32_t depth_at(const TlCallTreeView *view, guint row)
{
    return g_array_index(view->rows, TlCostRow, row).node->depth;
}

static void toggle(TlCallTreeView *view)
{
    tl_live_hold(view->session);
    if (view->shown != view->latest)
        return;
    guint number = (guint)window_of(view)->cursor;
    TlCostRow *row = &g_array_index(view->rows, TlCostRow, number);
    if (!row->is_open) {
        if (tl_call_node_has_children(row->node))
            start_opening(view, row->node, number, NULL);
        return;
    }
    tl_task_cancel(&view->task);
    guint end = number + 1;
    while (end < view->rows->len && depth_at(view, end) > row->node->depth)
        end++;
    row->is_open = false;
    g_array_remove_range(view->rows, number + 1, end - number - 1);
    show_rows(view, number);
}

static void pick(TlCallTreeView *view)
{
    tl_function_select(view->session, tl_cost_list_current(view->list)->function);
}

static void visit(TlCallTreeView *view)
{
    tl_function_visit(view->session, view->shown->store->scene_scope->scope.timeline,
                      tl_call_node_place(tl_cost_list_current(view->list)->node));
}

static gboolean key_pressed(TlCallTreeView *view, GdkEventKey *event)
{
    const TlCostRow *row = tl_cost_list_current(view->list);
    bool inwards = event->keyval == GDK_KEY_Right;
    if (!row || (!inwards && event->keyval != GDK_KEY_Left))
        return GDK_EVENT_PROPAGATE;
    if (row->is_open != inwards) {
        toggle(view);
        return GDK_EVENT_STOP;
    }
    guint number = (guint)window_of(view)->cursor + inwards;
    while (!inwards && row->node->depth > 1 && depth_at(view, number) >= row->node->depth)
        number--;
    tl_row_window_select(window_of(view), number);
    tl_row_window_reveal(window_of(view), number);
    pick(view);
    return GDK_EVENT_STOP;
}

static void destroy(GtkWidget *widget)
{
    TlCallTreeView *view = TL_CALL_TREE_VIEW(widget);
    if (view->latest)
        tl_call_tree_view_set(view, NULL);
    GTK_WIDGET_CLASS(tl_call_tree_view_parent_class)->destroy(widget);
}

static void tl_call_tree_view_class_init(TlCallTreeViewClass *class)
{
    GTK_WIDGET_CLASS(class)->destroy = destroy;
}

static void tl_call_tree_view_init(TlCallTreeView *view G_GNUC_UNUSED)
{
}

TlCallTreeView *tl_call_tree_view_new(TlSession *session)
{
    TlCallTreeView *view = g_object_new(TL_TYPE_CALL_TREE_VIEW, NULL);
    view->session = session;
    view->list = tl_cost_list_new(session, TL_COST_LIST_TREE, _("Function"));
    tl_widget_set_name_for_reader(GTK_WIDGET(window_of(view)->tree), _("Call tree"));
    g_signal_connect_swapped(view->list, "picked", G_CALLBACK(pick), view);
    g_signal_connect_swapped(view->list, "activated", G_CALLBACK(visit), view);
    g_signal_connect_swapped(view->list, "toggled", G_CALLBACK(toggle), view);
    g_signal_connect_swapped(window_of(view)->tree, "key-press-event", G_CALLBACK(key_pressed), view);
    gtk_container_add(GTK_CONTAINER(view), GTK_WIDGET(view->list));
    return view;
}
