/* Opening traces, and saving views and pictures. */
#include "app/actions/prompt.h"
#include "app/dialogs/export-dialog.h"
#include "app/session/loading.h"
#include "export/picture.h"
#include "paint/caption.h"

static void open_chosen(const TlActionContext *context, const char *const *paths)
{
    tl_loading_open_paths(context->session, paths);
}

static void add_chosen(const TlActionContext *context, const char *const *paths)
{
    tl_loading_add_paths(context->session, paths);
}

static void open_trace(const TlActionContext *context)
{
    const char *title =
        context->argument == GTK_FILE_CHOOSER_ACTION_OPEN ? _("Open a Trace") : _("Open a Trace Folder");
    tl_prompt_for_files(context, &(TlFilePrompt){title, context->argument, true, NULL, open_chosen});
}

static void add_trace(const TlActionContext *context)
{
    tl_prompt_for_files(context, &(TlFilePrompt){_("Add a Trace to the Timeline"), context->argument, true,
                                                 NULL, add_chosen});
}

static bool can_remove_trace(const TlActionContext *context)
{
    return tl_session_traces(context->session)->len > 1 && !tl_session_loading(context->session);
}

static void remove_trace(const TlActionContext *context)
{
    guint number = g_variant_get_uint32(context->parameter);
    if (number < tl_session_traces(context->session)->len)
        tl_loading_remove_trace(context->session, number);
}

static void choose_trace_to_remove(const TlActionContext *context)
{
    tl_window_show_page(context->window, "info");
    GtkNotebook *pages = context->window->pages;
    gtk_window_set_focus(GTK_WINDOW(context->window), NULL);
    gtk_widget_child_focus(gtk_notebook_get_nth_page(pages, gtk_notebook_get_current_page(pages)),
                           GTK_DIR_TAB_BACKWARD);
}

static void open_path(const TlActionContext *context)
{
    gtk_popover_popdown(GTK_POPOVER(gtk_widget_get_parent(context->window->recent_box)));
    tl_loading_open_paths(context->session,
                          (const char *[]){g_variant_get_bytestring(context->parameter), NULL});
}

static void open_dropped(const TlActionContext *context)
{
    g_autofree const char **paths = g_variant_get_bytestring_array(context->parameter, NULL);
    if (paths[0])
        tl_loading_open_paths(context->session, paths);
}

static void reload(const TlActionContext *context)
{
    tl_loading_reload(context->session);
}

static void take_symbols_folder(const TlActionContext *context, const char *const *paths)
{
    tl_loading_find_symbols(context->session, paths[0]);
}

static void find_symbols(const TlActionContext *context)
{
    tl_prompt_for_files(context, &(TlFilePrompt){_("Choose the Folder With the Traced Programs"),
                                                 GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, false, NULL,
                                                 take_symbols_folder});
}

static void download_symbols(const TlActionContext *context)
{
    tl_loading_download_symbols(context->session);
}

static void toggle_inlined(const TlActionContext *context)
{
    context->view->hide_inlined = !context->view->hide_inlined;
}

static GVariant *shows_inlined(const TlActionContext *context)
{
    return g_variant_new_boolean(!context->view || !context->view->hide_inlined);
}

static void cancel_loading(const TlActionContext *context)
{
    tl_loading_cancel(context->session);
}

static bool is_loading(const TlActionContext *context)
{
    return tl_session_loading(context->session) != NULL;
}

static void tell_of_writing(TlSession *session, const char *path, const GError *error)
{
    g_autofree char *name = error ? NULL : g_path_get_basename(path);
    if (error)
        tl_session_say(session, TL_MESSAGE_ERROR, "%s", error->message);
    else
        tl_session_say(session, TL_MESSAGE_HINT, _("Saved %s"), name);
}

static void write_view(const TlActionContext *context, const char *const *paths)
{
    g_autoptr(TlViewFile) file = tl_view_file_copy(tl_session_file(context->session));
    const GPtrArray *traces = tl_session_traces(context->session);
    file->width = context->scene->width;
    file->height = context->scene->height + tl_caption_height(context->scene);
    file->dark = tl_widget_theme(context->window->canvas).dark;
    g_autoptr(GError) error = NULL;
    if (tl_open_check_output(traces, paths[0], &error))
        tl_view_file_write(file, traces, paths[0], &error);
    tell_of_writing(context->session, paths[0], error);
}

static void save_view(const TlActionContext *context)
{
    tl_prompt_for_files(context, &(TlFilePrompt){_("Save View"), GTK_FILE_CHOOSER_ACTION_SAVE, false,
                                                 ".view.json", write_view});
}

static void apply_chosen(const TlActionContext *context, const char *const *paths)
{
    tl_loading_apply_view(context->session, paths[0]);
}

static void apply_view(const TlActionContext *context)
{
    tl_prompt_for_files(context, &(TlFilePrompt){_("Apply a Saved View"), GTK_FILE_CHOOSER_ACTION_OPEN, false,
                                                 NULL, apply_chosen});
}

static TlPicture picture_of_canvas(const TlActionContext *context)
{
    GtkWidget *canvas = context->window->canvas;
    return (TlPicture){
        .view = context->view,
        .content = context->scene->content,
        .analyses = context->scene->analyses ? tl_analyses_ref(context->scene->analyses) : NULL,
        .width = context->scene->width,
        .height = context->scene->height,
        .scale = gtk_widget_get_scale_factor(canvas),
        .theme = tl_widget_theme(canvas),
        .font = pango_context_get_font_description(gtk_widget_get_pango_context(canvas)),
    };
}

/* A picture waits for symbols and a PDF is slow to write, so it is made from copies, off the main thread. */
typedef struct {
    TlPicture picture;
    char *path; /* NULL for the clipboard */
    cairo_surface_t *image;
} Drawing;

static void *draw_picture(void *input, TlProgress *progress G_GNUC_UNUSED, GError **error)
{
    Drawing *drawing = input;
    if (drawing->path)
        return tl_picture_write(&drawing->picture, drawing->path, error) ? drawing : NULL;
    drawing->image = tl_picture_image(&drawing->picture);
    return drawing;
}

static void finish_drawing(void *owner, void *result, const GError *error)
{
    TlWindow *window = owner;
    const Drawing *drawing = result;
    tl_window_show_state(window);
    if (!drawing || drawing->path) {
        tell_of_writing(window->session, drawing ? drawing->path : NULL, error);
        return;
    }
    cairo_surface_set_device_scale(drawing->image, 1, 1);
    g_autoptr(GdkPixbuf) pixels =
        gdk_pixbuf_get_from_surface(drawing->image, 0, 0, cairo_image_surface_get_width(drawing->image),
                                    cairo_image_surface_get_height(drawing->image));
    gtk_clipboard_set_image(gtk_widget_get_clipboard(GTK_WIDGET(window), GDK_SELECTION_CLIPBOARD), pixels);
    tl_session_say(window->session, TL_MESSAGE_HINT, _("Copied the picture"));
}

static void free_drawing(void *input)
{
    Drawing *drawing = input;
    tl_view_free((TlView *)drawing->picture.view);
    tl_content_unref(drawing->picture.content);
    g_clear_pointer(&drawing->picture.analyses, tl_analyses_unref);
    pango_font_description_free((PangoFontDescription *)drawing->picture.font);
    g_clear_pointer(&drawing->image, cairo_surface_destroy);
    g_free(drawing->path);
    g_free(drawing);
}

static void start_drawing(const TlActionContext *context, const char *path)
{
    static const TlTaskClass task_class = {draw_picture, finish_drawing, free_drawing, NULL};
    Drawing *drawing = g_new(Drawing, 1);
    *drawing = (Drawing){picture_of_canvas(context), g_strdup(path), NULL};
    drawing->picture.view = tl_view_copy(context->view);
    drawing->picture.font = pango_font_description_copy(drawing->picture.font);
    tl_content_ref(drawing->picture.content);
    tl_action_start_task(context, &task_class, drawing);
}

static void write_picture(const TlActionContext *context, const char *const *paths)
{
    g_autoptr(GError) error = NULL;
    if (tl_open_check_output(tl_session_traces(context->session), paths[0], &error))
        start_drawing(context, paths[0]);
    else
        tell_of_writing(context->session, paths[0], error);
}

static void save_picture(const TlActionContext *context)
{
    tl_prompt_for_files(context, &(TlFilePrompt){_("Save Picture as PNG, SVG or PDF"),
                                                 GTK_FILE_CHOOSER_ACTION_SAVE, false, ".png", write_picture});
}

static void copy_picture(const TlActionContext *context)
{
    start_drawing(context, NULL);
}

static void export(const TlActionContext *context)
{
    tl_export_dialog_open(GTK_WINDOW(context->window), context->session);
}

const TlAction tl_file_actions[] = {
    {"open", open_trace, GTK_FILE_CHOOSER_ACTION_OPEN, .accelerators = "<Control>o",
     .works_without_trace = true, .replaces_traces = true},
    {"open-folder", open_trace, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, .accelerators = "<Control><Shift>o",
     .works_without_trace = true, .replaces_traces = true},
    {"open-path", open_path, .parameter_type = "ay", .works_without_trace = true, .replaces_traces = true},
    {"open-dropped", open_dropped, .parameter_type = "aay", .works_without_trace = true,
     .replaces_traces = true},
    {"add-trace", add_trace, GTK_FILE_CHOOSER_ACTION_OPEN, .accelerators = "<Control>t"},
    {"add-folder", add_trace, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, .accelerators = "<Control><Shift>t"},
    {"remove-trace", remove_trace, .parameter_type = "u", .is_enabled = can_remove_trace},
    {"choose-trace-to-remove", choose_trace_to_remove, .is_enabled = can_remove_trace},
    {"reload", reload, .accelerators = "<Control>r"},
    {"find-symbols", find_symbols, .accelerators = "<Control><Shift>l"},
    {"download-symbols", .run = download_symbols},
    {"show-inlined", toggle_inlined, .state = shows_inlined},
    {"cancel-loading", cancel_loading, .accelerators = "<Control>period", .is_enabled = is_loading,
     .works_without_trace = true},
    {"save-view", save_view, .accelerators = "<Control>s"},
    {"apply-view", apply_view, .accelerators = "<Control>l"},
    {"export", export, .accelerators = "<Control><Shift>e"},
    {"save-picture", save_picture, .accelerators = "<Control>p"},
    {"copy-picture", copy_picture, .accelerators = "<Control><Shift>c"},
    {0},
};
