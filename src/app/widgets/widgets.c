#include "app/widgets/widgets.h"

static bool look_up_color(GtkStyleContext *style, const char *name, TlColor *color)
{
    GdkRGBA rgba;
    if (!gtk_style_context_lookup_color(style, name, &rgba))
        return false;
    *color = (TlColor)(rgba.red * 255 + 0.5) << 16 | (TlColor)(rgba.green * 255 + 0.5) << 8 |
             (TlColor)(rgba.blue * 255 + 0.5);
    return true;
}

static bool is_high_contrast(GtkWidget *widget)
{
    g_autofree char *name = NULL;
    g_object_get(gtk_widget_get_settings(widget), "gtk-theme-name", &name, NULL);
    const char *forced = g_getenv("GTK_THEME");
    return g_str_has_prefix(forced && *forced ? forced : name, "HighContrast");
}

TlTheme tl_widget_theme(GtkWidget *widget)
{
    GtkStyleContext *style = gtk_widget_get_style_context(widget);
    TlColor background = 0;
    TlColor foreground = 0;
    TlColor accent = 0;
    if (look_up_color(style, "theme_base_color", &background) &&
        look_up_color(style, "theme_fg_color", &foreground) &&
        look_up_color(style, "theme_selected_bg_color", &accent))
        return (is_high_contrast(widget) ? tl_theme_high_contrast : tl_theme_new)(background, foreground,
                                                                                  accent);
    return tl_theme_light();
}

void tl_widget_add_class(GtkWidget *widget, const char *name)
{
    gtk_style_context_add_class(gtk_widget_get_style_context(widget), name);
}

static void destroy_child(GtkWidget *child, void *data G_GNUC_UNUSED)
{
    gtk_widget_destroy(child);
}

void tl_widget_empty(GtkContainer *container)
{
    gtk_container_foreach(container, destroy_child, NULL);
}

void tl_widget_set_name_for_reader(GtkWidget *widget, const char *name)
{
    atk_object_set_name(gtk_widget_get_accessible(widget), name);
}

bool tl_widget_describe_for_reader(GtkWidget *widget, const char *description)
{
    AtkObject *accessible = gtk_widget_get_accessible(widget);
    bool is_new = g_strcmp0(atk_object_get_description(accessible), description) != 0;
    if (is_new)
        atk_object_set_description(accessible, description);
    return is_new;
}

void tl_widget_announce(GtkWidget *widget, const char *text)
{
    /* ATK has had this signal since 2.46. */
    if (g_signal_lookup("announcement", ATK_TYPE_OBJECT))
        g_signal_emit_by_name(gtk_widget_get_accessible(widget), "announcement", text);
}

void tl_widget_copy_text(GtkWidget *widget, const char *text)
{
    gtk_clipboard_set_text(gtk_widget_get_clipboard(widget, GDK_SELECTION_CLIPBOARD), text, -1);
}

void tl_widget_activate(GtkWidget *widget, const char *action, GVariant *parameter)
{
    g_action_group_activate_action(G_ACTION_GROUP(gtk_widget_get_toplevel(widget)), action, parameter);
}

GMenuModel *tl_widget_menu(const char *id)
{
    return G_MENU_MODEL(gtk_application_get_menu_by_id(GTK_APPLICATION(g_application_get_default()), id));
}

static gboolean destroy_menu(void *menu)
{
    gtk_widget_destroy(menu);
    return G_SOURCE_REMOVE;
}

/* The item is activated after the menu has closed. */
static void destroy_menu_soon(GtkWidget *menu)
{
    g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, destroy_menu, g_object_ref(menu), g_object_unref);
}

static void attach_menu(GtkWidget *widget, GtkWidget *menu)
{
    gtk_menu_attach_to_widget(GTK_MENU(menu), widget, NULL);
    tl_widget_add_class(menu, GTK_STYLE_CLASS_CONTEXT_MENU);
    g_signal_connect(menu, "deactivate", G_CALLBACK(destroy_menu_soon), NULL);
    gtk_widget_show_all(menu);
}

void tl_widget_drop_down(GtkWidget *widget, GtkWidget *menu, const GdkEvent *trigger)
{
    attach_menu(widget, menu);
    gtk_menu_popup_at_widget(GTK_MENU(menu), widget, GDK_GRAVITY_SOUTH_WEST, GDK_GRAVITY_NORTH_WEST, trigger);
}

void tl_widget_pop_up(GtkWidget *widget, GtkWidget *menu, const GdkEvent *event)
{
    attach_menu(widget, menu);
    if (event)
        gtk_menu_popup_at_pointer(GTK_MENU(menu), event);
    else
        gtk_menu_popup_at_widget(GTK_MENU(menu), widget, GDK_GRAVITY_CENTER, GDK_GRAVITY_NORTH_WEST, NULL);
}

GtkWidget *tl_widget_icon_button(const char *icon, const char *tooltip)
{
    GtkWidget *button = gtk_button_new_from_icon_name(icon, GTK_ICON_SIZE_BUTTON);
    gtk_widget_set_tooltip_text(button, tooltip);
    gtk_widget_set_focus_on_click(button, FALSE);
    tl_widget_set_name_for_reader(button, tooltip);
    return button;
}

GtkWidget *tl_widget_choices(const char *const *titles, size_t count, GtkWidget **buttons)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    tl_widget_add_class(box, GTK_STYLE_CLASS_LINKED);
    for (size_t i = 0; i < count; i++) {
        buttons[i] = gtk_radio_button_new_with_mnemonic_from_widget(
            i > 0 ? GTK_RADIO_BUTTON(buttons[0]) : NULL, titles[i]);
        g_object_set(buttons[i], "draw-indicator", FALSE, "focus-on-click", FALSE, NULL);
        gtk_container_add(GTK_CONTAINER(box), buttons[i]);
    }
    return box;
}

GtkWidget *tl_widget_placeholder(const char *text)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "justify",
                                    GTK_JUSTIFY_CENTER, "margin", 12, "expand", TRUE, "visible", TRUE, NULL);
    tl_widget_add_class(label, GTK_STYLE_CLASS_DIM_LABEL);
    return label;
}

void tl_widget_show_pace(GtkProgressBar *bar, GtkLabel *status, const TlPace *pace)
{
    if (pace->fraction < 0)
        gtk_progress_bar_pulse(bar);
    else
        gtk_progress_bar_set_fraction(bar, pace->fraction);
    g_autofree char *text = tl_pace_describe(pace);
    gtk_label_set_text(status, text);
}

GtkWidget *tl_widget_scrolled(GtkWidget *child)
{
    GtkWidget *scrolled = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "expand", TRUE, NULL);
    gtk_container_add(GTK_CONTAINER(scrolled), child);
    return scrolled;
}

GtkCellRenderer *tl_widget_add_text_column(GtkTreeView *tree, const char *title, int model_column,
                                           bool expand)
{
    GtkCellRenderer *cell = g_object_new(GTK_TYPE_CELL_RENDERER_TEXT, "xpad", 6, "ypad", 1, "ellipsize",
                                         expand ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, NULL);
    GtkTreeViewColumn *column =
        gtk_tree_view_column_new_with_attributes(title, cell, "text", model_column, NULL);
    gtk_tree_view_column_set_expand(column, expand);
    gtk_tree_view_append_column(tree, column);
    return cell;
}

char *tl_widget_swatch(TlColor color)
{
    return g_strdup_printf("<span foreground='#%06x'>■</span>", color);
}

void tl_widget_scroll_deltas(const GdkEventScroll *event, double *dx, double *dy)
{
    if (gdk_event_get_scroll_deltas((const GdkEvent *)event, dx, dy))
        return;
    *dx = (event->direction == GDK_SCROLL_RIGHT) - (event->direction == GDK_SCROLL_LEFT);
    *dy = (event->direction == GDK_SCROLL_DOWN) - (event->direction == GDK_SCROLL_UP);
}

bool tl_widget_is_copy_key(const GdkEventKey *event)
{
    /* On a layout without Latin letters, the key counts as what it is in the first layout. */
    GdkKeymap *keymap = gdk_keymap_get_for_display(gdk_window_get_display(event->window));
    guint first = gdk_keymap_lookup_key(keymap, &(GdkKeymapKey){.keycode = event->hardware_keycode});
    return (event->state & gtk_accelerator_get_default_mod_mask()) == GDK_CONTROL_MASK &&
           (gdk_keyval_to_lower(event->keyval) == GDK_KEY_c || first == GDK_KEY_c);
}

GtkWidget *tl_widget_list_new(const char *purpose, int max_width_chars)
{
    GtkWidget *list = gtk_combo_box_text_new();
    g_object_set(list, "focus-on-click", FALSE, "tooltip-text", purpose, "popup-fixed-width", FALSE, NULL);
    g_autoptr(GList) cells = gtk_cell_layout_get_cells(GTK_CELL_LAYOUT(list));
    g_object_set(cells->data, "max-width-chars", max_width_chars, "width-chars", max_width_chars / 2,
                 "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
    tl_widget_set_name_for_reader(list, purpose);
    return list;
}

static gboolean activate_on_escape(GtkWidget *pane, const GdkEventKey *event, const char *action)
{
    if (event->keyval != GDK_KEY_Escape)
        return GDK_EVENT_PROPAGATE;
    tl_widget_activate(pane, action, NULL);
    return GDK_EVENT_STOP;
}

void tl_widget_finish_pane(GtkBox *pane, GtkWidget *content, const char *escape_action)
{
    gtk_box_pack_start(pane, content, TRUE, TRUE, 0);
    gtk_widget_show_all(GTK_WIDGET(pane));
    gtk_widget_hide(GTK_WIDGET(pane));
    gtk_widget_set_no_show_all(GTK_WIDGET(pane), TRUE);
    g_signal_connect(pane, "key-press-event", G_CALLBACK(activate_on_escape), (void *)escape_action);
}
