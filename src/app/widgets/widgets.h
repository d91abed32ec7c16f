/* Small GTK helpers that many widgets share: theme colours, screen readers, menus and common controls. */
#pragma once

#include "base/pace.h"
#include "paint/theme.h"

#include <glib/gi18n.h>
#include <gtk/gtk.h>

#define TL_RESOURCE(name) "/org/tracelane/Tracelane/" name

/* The timeline's colours under the widget's GTK theme. */
TlTheme tl_widget_theme(GtkWidget *widget);

void tl_widget_add_class(GtkWidget *widget, const char *name);
void tl_widget_empty(GtkContainer *container);
void tl_widget_set_name_for_reader(GtkWidget *widget, const char *name);

/* A screen reader speaks a description while its widget has the focus, and an announcement at any time. The
 * first function returns false if the widget had that description already. */
bool tl_widget_describe_for_reader(GtkWidget *widget, const char *description);
void tl_widget_announce(GtkWidget *widget, const char *text);

void tl_widget_copy_text(GtkWidget *widget, const char *text);

/* Activates a "win." action of the widget's window. `parameter` may be NULL. */
void tl_widget_activate(GtkWidget *widget, const char *action, GVariant *parameter);

/* Borrowed: the menu with this id in ui/menus.ui. */
GMenuModel *tl_widget_menu(const char *id);

/* Opens the menu at the pointer, or on the widget if `event` is NULL. Takes the menu. */
void tl_widget_pop_up(GtkWidget *widget, GtkWidget *menu, const GdkEvent *event);

/* Opens it below the widget, in answer to an event that may be past. Takes the menu. */
void tl_widget_drop_down(GtkWidget *widget, GtkWidget *menu, const GdkEvent *trigger);

/* An empty GtkComboBoxText that cuts long items, with `purpose` as its tooltip and its name for a reader. */
GtkWidget *tl_widget_list_new(const char *purpose, int max_width_chars);

GtkWidget *tl_widget_icon_button(const char *icon, const char *tooltip);

/* A row of linked buttons of which one is pressed. It stores them in `buttons`. Titles may have mnemonics. */
GtkWidget *tl_widget_choices(const char *const *titles, size_t count, GtkWidget **buttons);

/* A dim sentence in the middle of an empty page. */
GtkWidget *tl_widget_placeholder(const char *text);

void tl_widget_show_pace(GtkProgressBar *bar, GtkLabel *status, const TlPace *pace);

GtkWidget *tl_widget_scrolled(GtkWidget *child);

/* Fills a pane with its content and leaves it hidden until it is shown itself. Escape in it activates the
 * action, whose name must outlive the pane. */
void tl_widget_finish_pane(GtkBox *pane, GtkWidget *content, const char *escape_action);

/* Appends a column of plain text. Returns its renderer, borrowed. */
GtkCellRenderer *tl_widget_add_text_column(GtkTreeView *tree, const char *title, int model_column,
                                           bool expand);

/* Markup for a square of that colour. */
char *tl_widget_swatch(TlColor color);

/* How far a wheel or touchpad moved, in notches. */
void tl_widget_scroll_deltas(const GdkEventScroll *event, double *dx, double *dy);

bool tl_widget_is_copy_key(const GdkEventKey *event);
