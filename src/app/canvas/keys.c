/* The canvas's keys. They are not accelerators, so they do not interfere with typing elsewhere. Letters are
 * matched by their position on the keyboard, whatever the layout. */
#include "app/canvas/canvas-private.h"
#include "scene/navigate.h"

#include <math.h>

/* A key held this long starts to move smoothly, at so many steps a second. */
#define HOLD_DELAY_MS 200
#define STEPS_PER_SECOND 9.0
#define LONGEST_TICK_S 0.05

#define PIN_STEP 20

typedef struct {
    guint16 code; /* evdev's, plus 8, as X11 and Wayland report it */
    char letter;  /* on a US keyboard */
} Position;

static const Position positions[] = {
    {24, 'q'}, {25, 'w'}, {26, 'e'}, {27, 'r'}, {28, 't'}, {33, 'p'}, {34, '['}, {35, ']'},
    {38, 'a'}, {39, 's'}, {40, 'd'}, {41, 'f'}, {42, 'g'}, {45, 'k'}, {46, 'l'}, {52, 'z'},
    {53, 'x'}, {54, 'c'}, {55, 'v'}, {56, 'b'}, {57, 'n'}, {58, 'm'}, {61, '/'},
};

typedef struct {
    char letter;
    int zoom, pan, scroll;
} Movement;

static const Movement movements[] = {
    {'w', .zoom = 1}, {'s', .zoom = -1},   {'a', .pan = -1},
    {'d', .pan = 1},  {'r', .scroll = -1}, {'f', .scroll = 1},
};

typedef struct {
    guint key; /* a letter by its position, or the value of any other key */
    GdkModifierType modifiers;
    const char *action;
} Binding;

static const Binding bindings[] = {
    {'t', 0, "taller-tracks"},
    {'g', 0, "shorter-tracks"},
    {'q', 0, "quiet-tracks"},
    {'e', 0, "summary"},
    {'c', 0, "color-by-track"},
    {'x', 0, "take-snapshot"},
    {'z', 0, "next-snapshot"},
    {'p', 0, "save-view"},
    {'l', 0, "apply-view"},
    {'m', 0, "add-marker"},
    {'v', 0, "extend-range"},
    {'b', 0, "follow-back"},
    {'b', GDK_SHIFT_MASK, "follow-flow"},
    {'k', 0, "critical-path"},
    {'[', 0, "previous-marker"},
    {']', 0, "next-marker"},
    {'/', 0, "search"},
    {'n', 0, "next-match"},
    {'n', GDK_SHIFT_MASK, "previous-match"},
    {GDK_KEY_Left, 0, "previous-event"},
    {GDK_KEY_Right, 0, "next-event"},
    {GDK_KEY_Up, 0, "event-above"},
    {GDK_KEY_Down, 0, "event-below"},
    {GDK_KEY_Up, GDK_SHIFT_MASK, "lane-above"},
    {GDK_KEY_Down, GDK_SHIFT_MASK, "lane-below"},
    {GDK_KEY_Home, 0, "go-to-start"},
    {GDK_KEY_End, 0, "go-to-end"},
    {GDK_KEY_Home, GDK_CONTROL_MASK, "scroll-to-top"},
    {GDK_KEY_End, GDK_CONTROL_MASK, "scroll-to-bottom"},
    {GDK_KEY_Page_Up, 0, "page-up"},
    {GDK_KEY_Page_Down, 0, "page-down"},
    {GDK_KEY_Return, 0, "pin-event"},
    {GDK_KEY_KP_Enter, 0, "pin-event"},
    {GDK_KEY_space, 0, "zoom-to-selection"},
    {GDK_KEY_space, GDK_SHIFT_MASK, "select-track"},
    {GDK_KEY_Escape, 0, "clear-selection"},
    {GDK_KEY_F2, 0, "rename-track"},
    {GDK_KEY_Delete, 0, "hide-tracks"},
};

/* Some remote X servers number their keys differently. The code of Escape shows whether this one does. */
static bool has_evdev_codes(GtkWidget *widget)
{
    GdkKeymap *keymap = gdk_keymap_get_for_display(gtk_widget_get_display(widget));
    return gdk_keymap_lookup_key(keymap, &(GdkKeymapKey){.keycode = 9}) == GDK_KEY_Escape;
}

static guint key_of(GtkWidget *widget, const GdkEventKey *event)
{
    if (!has_evdev_codes(widget))
        return gdk_keyval_to_lower(event->keyval);
    for (size_t i = 0; i < G_N_ELEMENTS(positions); i++) {
        if (positions[i].code == event->hardware_keycode)
            return (guint)positions[i].letter;
    }
    return event->keyval > GDK_KEY_space && event->keyval <= GDK_KEY_asciitilde ? 0 : event->keyval;
}

static unsigned movement_bit(guint key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(movements); i++) {
        if ((guint)movements[i].letter == key)
            return 1U << i;
    }
    return 0;
}

/* The point that stays fixed in a zoom: the selection if it is in view, else the pointer, else the middle. */
static double zoom_position(TlCanvas *canvas)
{
    const TlScene *scene = tl_canvas_scene(canvas);
    bool is_on_tracks = canvas->pointer.is_inside && canvas->pointer.x >= tl_scene_left(scene);
    return tl_navigate_position_of_interest(
        scene, is_on_tracks ? tl_scene_position_at(scene, canvas->pointer.x) : 0.5);
}

static void move(TlCanvas *canvas, unsigned keys, double steps)
{
    g_auto(TlEdit) edit = tl_session_navigate(canvas->session);
    TlScene *scene = edit.scene;
    for (size_t i = 0; i < G_N_ELEMENTS(movements); i++) {
        const Movement *movement = &movements[i];
        if (!(keys >> i & 1))
            continue;
        scene->held_y = movement->zoom && canvas->pointer.is_inside ? (int)canvas->pointer_y : 0;
        if (movement->zoom)
            tl_navigate_zoom(scene, pow(TL_ZOOM_STEP, movement->zoom * steps), zoom_position(canvas));
        else if (movement->pan)
            tl_navigate_pan(scene, movement->pan * steps * TL_PAN_STEP);
        else
            tl_scene_scroll_to(scene,
                               scene->view->scroll + (int)round(movement->scroll * steps * TL_SCROLL_STEP));
    }
}

static gboolean tick(GtkWidget *widget, GdkFrameClock *clock, void *data G_GNUC_UNUSED)
{
    TlCanvas *canvas = TL_CANVAS(widget);
    int64_t now = gdk_frame_clock_get_frame_time(clock);
    if (canvas->last_tick > 0)
        move(canvas, canvas->held_keys,
             MIN((double)(now - canvas->last_tick) / 1e6, LONGEST_TICK_S) * STEPS_PER_SECOND);
    canvas->last_tick = now;
    return G_SOURCE_CONTINUE;
}

/* The frame clock is started only for a held key, since it would make a single tap wait for the next frame.
 */
static gboolean begin_smooth_movement(void *data)
{
    TlCanvas *canvas = data;
    canvas->hold_timer = 0;
    canvas->last_tick = 0;
    canvas->ticker = gtk_widget_add_tick_callback(GTK_WIDGET(canvas), tick, NULL, NULL);
    return G_SOURCE_REMOVE;
}

static void release(TlCanvas *canvas, unsigned keys)
{
    canvas->held_keys &= ~keys;
    if (canvas->held_keys)
        return;
    g_clear_handle_id(&canvas->hold_timer, g_source_remove);
    if (canvas->ticker)
        gtk_widget_remove_tick_callback(GTK_WIDGET(canvas), canvas->ticker);
    canvas->ticker = 0;
}

static void press_movement(TlCanvas *canvas, unsigned bit)
{
    if (canvas->held_keys & bit)
        return;
    if (!canvas->held_keys)
        canvas->hold_timer = g_timeout_add(HOLD_DELAY_MS, begin_smooth_movement, canvas);
    canvas->held_keys |= bit;
    if (!canvas->ticker)
        move(canvas, bit, 1);
}

/* The arrows move the selected event's pinned box. False for any other key. */
static bool move_pin(TlCanvas *canvas, guint key)
{
    int right = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
    int down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
    const TlScene *scene = tl_canvas_scene(canvas);
    if ((!right && !down) || !scene->has_selection)
        return false;
    TlPinOffset offset = tl_painter_pin_offset(tl_canvas_painter(canvas), scene, scene->selection);
    offset.x += right * PIN_STEP;
    offset.y += down * PIN_STEP;
    g_auto(TlEdit) edit = tl_session_edit(canvas->session);
    if (offset.is_set)
        tl_scene_move_pin(edit.scene, scene->selection, offset);
    return offset.is_set;
}

static gboolean key_pressed(TlCanvas *canvas, GdkEventKey *event)
{
    GtkWidget *widget = GTK_WIDGET(canvas);
    GdkModifierType modifiers = event->state & gtk_accelerator_get_default_mod_mask();
    guint key = key_of(widget, event);
    if (!tl_canvas_scene(canvas))
        return GDK_EVENT_PROPAGATE;
    if (event->keyval == GDK_KEY_Escape && canvas->drag.kind != TL_DRAG_NONE) {
        tl_canvas_end_drag(canvas);
        return GDK_EVENT_STOP;
    }
    if (tl_widget_is_copy_key(event)) {
        tl_widget_activate(widget, "copy-event", NULL);
        return GDK_EVENT_STOP;
    }
    if (modifiers == GDK_CONTROL_MASK && move_pin(canvas, key))
        return GDK_EVENT_STOP;
    if ((modifiers & ~GDK_SHIFT_MASK) == 0 && movement_bit(key)) {
        press_movement(canvas, movement_bit(key));
        return GDK_EVENT_STOP;
    }
    for (const Binding *binding = bindings; binding < bindings + G_N_ELEMENTS(bindings); binding++) {
        if (binding->key == key && binding->modifiers == modifiers) {
            tl_canvas_focus_pointer(canvas);
            tl_widget_activate(widget, binding->action, NULL);
            tl_session_focus_time(canvas->session, NULL);
            return GDK_EVENT_STOP;
        }
    }
    return GDK_EVENT_PROPAGATE;
}

static gboolean key_released(TlCanvas *canvas, GdkEventKey *event)
{
    release(canvas, movement_bit(key_of(GTK_WIDGET(canvas), event)));
    return GDK_EVENT_PROPAGATE;
}

static gboolean release_all(TlCanvas *canvas)
{
    release(canvas, ~0U);
    return GDK_EVENT_PROPAGATE;
}

static gboolean menu_key_pressed(TlCanvas *canvas)
{
    if (tl_canvas_scene(canvas))
        tl_canvas_show_menu(canvas, NULL);
    return TRUE;
}

void tl_canvas_init_keys(TlCanvas *canvas)
{
    gtk_widget_add_events(GTK_WIDGET(canvas),
                          GDK_KEY_PRESS_MASK | GDK_KEY_RELEASE_MASK | GDK_FOCUS_CHANGE_MASK);
    g_signal_connect(canvas, "key-press-event", G_CALLBACK(key_pressed), NULL);
    g_signal_connect(canvas, "key-release-event", G_CALLBACK(key_released), NULL);
    g_signal_connect(canvas, "popup-menu", G_CALLBACK(menu_key_pressed), NULL);
    g_signal_connect(canvas, "focus-out-event", G_CALLBACK(release_all), NULL);
    g_signal_connect(canvas, "grab-notify", G_CALLBACK(release_all), NULL);
    g_signal_connect(canvas, "unmap", G_CALLBACK(release_all), NULL);
}
