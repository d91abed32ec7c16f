#include "app/pages.h"

GtkWidget *tl_welcome_page_new(void)
{
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(TL_RESOURCE("welcome-page.ui"));
    gtk_container_add(GTK_CONTAINER(gtk_builder_get_object(builder, "column")), tl_recent_list_new());
    GObject *page = g_object_ref(gtk_builder_get_object(builder, "page"));
    g_object_force_floating(page);
    return GTK_WIDGET(page);
}
