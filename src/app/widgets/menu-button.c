#include "app/widgets/menu-button.h"

#include "app/widgets/widgets.h"

struct _TlMenuButton {
    GtkMenuButton parent;
    const char *menu_to_make;
};

G_DEFINE_TYPE(TlMenuButton, tl_menu_button, GTK_TYPE_MENU_BUTTON)

static void toggled(GtkToggleButton *button)
{
    const char *id = g_steal_pointer(&TL_MENU_BUTTON(button)->menu_to_make);
    if (id)
        gtk_menu_button_set_menu_model(GTK_MENU_BUTTON(button), tl_widget_menu(id));
    GTK_TOGGLE_BUTTON_CLASS(tl_menu_button_parent_class)->toggled(button);
}

static void tl_menu_button_class_init(TlMenuButtonClass *class)
{
    GTK_TOGGLE_BUTTON_CLASS(class)->toggled = toggled;
}

static void tl_menu_button_init(TlMenuButton *button)
{
    gtk_menu_button_set_use_popover(GTK_MENU_BUTTON(button), FALSE);
}

void tl_menu_button_set_menu(TlMenuButton *button, const char *id)
{
    /* Without a menu the button would be greyed out. */
    g_autoptr(GMenu) empty = g_menu_new();
    gtk_menu_button_set_menu_model(GTK_MENU_BUTTON(button), G_MENU_MODEL(empty));
    button->menu_to_make = id;
}
