#include "app/canvas/canvas-private.h"

G_DEFINE_TYPE(TlCanvas, tl_canvas, GTK_TYPE_DRAWING_AREA)

const TlScene *tl_canvas_scene(TlCanvas *canvas)
{
    return tl_session_scene(canvas->session);
}

TlPainter *tl_canvas_painter(TlCanvas *canvas)
{
    if (!canvas->painter) {
        TlTheme theme = tl_widget_theme(GTK_WIDGET(canvas));
        canvas->painter =
            tl_painter_new(gtk_widget_get_pango_context(GTK_WIDGET(canvas)), &theme, TL_PAINT_WINDOW);
        canvas->picture_is_stale = true;
        if (tl_canvas_scene(canvas))
            tl_session_scene_to_paint(canvas->session)->fitting_label_width = 0;
    }
    return canvas->painter;
}

static void update_adjustments(TlCanvas *canvas)
{
    const TlScene *scene = tl_canvas_scene(canvas);
    const TlViewport *bounds = &scene->content->bounds;
    double page = scene->view->viewport.span / bounds->span;
    double room = MAX(scene->height - tl_scene_scroll_top(scene), 1);
    canvas->setting_adjustments = true;
    gtk_adjustment_configure(canvas->horizontal, tl_viewport_position_of_edge(bounds, &scene->view->viewport),
                             0, 1, page * TL_PAN_STEP, page, page);
    gtk_adjustment_configure(canvas->vertical, scene->view->scroll, 0,
                             MAX(scene->rows->scrolling_height, room), TL_SCROLL_STEP, room, room);
    canvas->setting_adjustments = false;
}

static void follow_scrollbar(TlCanvas *canvas, GtkAdjustment *adjustment)
{
    if (canvas->setting_adjustments || !tl_canvas_scene(canvas))
        return;
    g_auto(TlEdit) edit = tl_session_navigate(canvas->session);
    TlScene *scene = edit.scene;
    if (adjustment == canvas->vertical) {
        tl_scene_scroll_to(scene, (int)gtk_adjustment_get_value(adjustment));
    } else {
        TlViewport viewport = scene->content->bounds;
        tl_viewport_pan(&viewport, gtk_adjustment_get_value(adjustment));
        viewport.span = scene->view->viewport.span;
        tl_scene_set_viewport(scene, viewport);
    }
}

static void fit_scene(TlCanvas *canvas)
{
    int width = gtk_widget_get_allocated_width(GTK_WIDGET(canvas));
    int height = gtk_widget_get_allocated_height(GTK_WIDGET(canvas));
    if (!tl_canvas_scene(canvas) || width <= 1)
        return;
    tl_session_resize(canvas->session, width, height);
    update_adjustments(canvas);
}

static void follow_session(TlCanvas *canvas, TlChange change)
{
    if (!tl_canvas_scene(canvas))
        return;
    if (change & TL_CHANGE_TRACES) {
        /* The painter keeps references to the old traces, which would stay in memory. */
        g_clear_pointer(&canvas->painter, tl_painter_free);
        canvas->drag.kind = TL_DRAG_NONE;
        canvas->pointer.zoom.active = false;
        fit_scene(canvas);
    }
    if (change & (TL_CHANGE_CONTENT | TL_CHANGE_SYMBOLS | TL_CHANGE_MOVED | TL_CHANGE_LOOK)) {
        canvas->picture_is_stale = true;
        canvas->pointer.has_event = canvas->pointer.has_interval = false;
        canvas->pointer_is_resting |= change != TL_CHANGE_SYMBOLS && !(change & TL_CHANGE_GROWN);
        update_adjustments(canvas);
    }
    bool scrolls_on = change & TL_CHANGE_TOTALS && change & TL_CHANGE_VIEWPORT;
    if (change == TL_CHANGE_SYMBOLS || scrolls_on)
        gtk_widget_trigger_tooltip_query(GTK_WIDGET(canvas));
    if (change & (TL_CHANGE_SELECTION | TL_CHANGE_CONTENT | TL_CHANGE_SYMBOLS))
        tl_canvas_speak(canvas);
    if (change != TL_CHANGE_STATE)
        gtk_widget_queue_draw(GTK_WIDGET(canvas));
}

static void repaint_picture(TlCanvas *canvas)
{
    TlScene *scene = tl_session_scene_to_paint(canvas->session);
    int scale = gtk_widget_get_scale_factor(GTK_WIDGET(canvas));
    int width = scene->width * scale;
    int height = scene->height * scale;
    if (!canvas->picture || cairo_image_surface_get_width(canvas->picture) != width ||
        cairo_image_surface_get_height(canvas->picture) != height) {
        g_clear_pointer(&canvas->picture, cairo_surface_destroy);
        canvas->picture = gdk_window_create_similar_image_surface(gtk_widget_get_window(GTK_WIDGET(canvas)),
                                                                  CAIRO_FORMAT_RGB24, width, height, scale);
    } else if (!canvas->picture_is_stale) {
        return;
    }
    cairo_t *cr = cairo_create(canvas->picture);
    tl_painter_paint(canvas->painter, cr, scene);
    cairo_destroy(cr);
    canvas->picture_is_stale = false;
    tl_session_resolve(canvas->session, tl_painter_provisional(canvas->painter),
                       TL_DECODE_LABEL | TL_DECODE_FIELDS | TL_DECODE_LOCKS);
    tl_session_painted(canvas->session);
}

TlPainter *tl_canvas_fresh_painter(TlCanvas *canvas)
{
    TlPainter *painter = tl_canvas_painter(canvas);
    repaint_picture(canvas);
    return painter;
}

static gboolean draw(GtkWidget *widget, cairo_t *cr)
{
    TlCanvas *canvas = TL_CANVAS(widget);
    const TlScene *scene = tl_canvas_scene(canvas);
    if (!scene)
        return GDK_EVENT_PROPAGATE;
    TlPainter *painter = tl_canvas_fresh_painter(canvas);
    cairo_save(cr);
    cairo_set_operator(cr, CAIRO_OPERATOR_SOURCE);
    cairo_set_source_surface(cr, canvas->picture, 0, 0);
    cairo_paint(cr);
    cairo_restore(cr);
    tl_painter_paint_overlay(painter, cr, scene, &canvas->pointer);
    return GDK_EVENT_PROPAGATE;
}

static void size_allocate(GtkWidget *widget, GtkAllocation *allocation)
{
    GTK_WIDGET_CLASS(tl_canvas_parent_class)->size_allocate(widget, allocation);
    fit_scene(TL_CANVAS(widget));
}

static void style_updated(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(tl_canvas_parent_class)->style_updated(widget);
    g_clear_pointer(&TL_CANVAS(widget)->painter, tl_painter_free);
    gtk_widget_queue_draw(widget);
}

static void finalize(GObject *object)
{
    TlCanvas *canvas = TL_CANVAS(object);
    g_clear_pointer(&canvas->painter, tl_painter_free);
    g_clear_pointer(&canvas->picture, cairo_surface_destroy);
    g_clear_object(&canvas->pinch);
    g_object_unref(canvas->horizontal);
    g_object_unref(canvas->vertical);
    g_object_unref(canvas->session);
    g_free(canvas->anchor_row);
    G_OBJECT_CLASS(tl_canvas_parent_class)->finalize(object);
}

static void tl_canvas_class_init(TlCanvasClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    widget_class->draw = draw;
    widget_class->size_allocate = size_allocate;
    widget_class->style_updated = style_updated;
}

static GtkAdjustment *make_adjustment(TlCanvas *canvas)
{
    GtkAdjustment *adjustment = g_object_ref_sink(gtk_adjustment_new(0, 0, 1, 1, 1, 1));
    g_signal_connect_object(adjustment, "value-changed", G_CALLBACK(follow_scrollbar), canvas,
                            G_CONNECT_SWAPPED);
    return adjustment;
}

static void tl_canvas_init(TlCanvas *canvas)
{
    g_object_set(canvas, "can-focus", TRUE, "expand", TRUE, "width-request", 240, "height-request", 130,
                 NULL);
    tl_widget_set_name_for_reader(GTK_WIDGET(canvas), _("Timeline"));
    canvas->horizontal = make_adjustment(canvas);
    canvas->vertical = make_adjustment(canvas);
    tl_canvas_init_pointer(canvas);
    tl_canvas_init_keys(canvas);
    tl_canvas_init_tooltip(canvas);
}

GtkWidget *tl_canvas_new(TlSession *session)
{
    TlCanvas *canvas = g_object_new(TL_TYPE_CANVAS, NULL);
    canvas->session = g_object_ref(session);
    tl_session_observe(session, (TlChangedFunc)follow_session, canvas);
    canvas->pointer.flags = tl_session_flags(session);
    g_signal_connect_object(session, "flags-changed", G_CALLBACK(gtk_widget_queue_draw), canvas,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(canvas);
}

/* Hides the slider when there is nothing to scroll. The scrollbar stays, so that the picture does not move.
 */
static void hide_full_slider(GtkAdjustment *adjustment, GtkWidget *scrollbar)
{
    GtkStyleContext *style = gtk_widget_get_style_context(scrollbar);
    if (gtk_adjustment_get_page_size(adjustment) >= gtk_adjustment_get_upper(adjustment))
        gtk_style_context_add_class(style, "unneeded");
    else
        gtk_style_context_remove_class(style, "unneeded");
}

static GtkWidget *make_scrollbar(GtkOrientation orientation, GtkAdjustment *adjustment, const char *name)
{
    GtkWidget *scrollbar = gtk_scrollbar_new(orientation, adjustment);
    tl_widget_set_name_for_reader(scrollbar, name);
    g_signal_connect_object(adjustment, "changed", G_CALLBACK(hide_full_slider), scrollbar, 0);
    hide_full_slider(adjustment, scrollbar);
    return scrollbar;
}

GtkWidget *tl_canvas_with_scrollbars(TlCanvas *canvas)
{
    GtkGrid *grid = GTK_GRID(gtk_grid_new());
    tl_widget_add_class(GTK_WIDGET(grid), "timeline");
    gtk_grid_attach(grid, GTK_WIDGET(canvas), 0, 0, 1, 1);
    gtk_grid_attach(grid, make_scrollbar(GTK_ORIENTATION_VERTICAL, canvas->vertical, _("Scroll the tracks")),
                    1, 0, 1, 1);
    gtk_grid_attach(grid, make_scrollbar(GTK_ORIENTATION_HORIZONTAL, canvas->horizontal, _("Move in time")),
                    0, 1, 1, 1);
    gtk_widget_show_all(GTK_WIDGET(grid));
    return GTK_WIDGET(grid);
}
