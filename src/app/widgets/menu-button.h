/* A menu button that makes its menu when it is first pressed. Making it sooner would delay the first picture.
 */
#pragma once

#include <gtk/gtk.h>

#define TL_TYPE_MENU_BUTTON tl_menu_button_get_type()
G_DECLARE_FINAL_TYPE(TlMenuButton, tl_menu_button, TL, MENU_BUTTON, GtkMenuButton)

/* `id` is that of a menu in menus.ui, and is not copied. */
void tl_menu_button_set_menu(TlMenuButton *button, const char *id);
