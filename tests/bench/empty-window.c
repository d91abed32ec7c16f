/* The least that a GTK program can do, as a peer for the time that the window takes to start. */
#include <gtk/gtk.h>

int main(int argc, char **argv)
{
    gtk_init(&argc, &argv);
    gtk_widget_show(gtk_window_new(GTK_WINDOW_TOPLEVEL));
    gtk_main();
    return 0;
}
