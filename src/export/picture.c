#include "export/picture.h"

#include "base/atomic-file.h"
#include "base/error.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <pango/pangocairo.h>

#define DEFAULT_FONT "Sans 10"
#define FITTED_TRACKS_HEIGHT 700
#define LEAST_FITTED_HEIGHT 120
#define MOST_FITTED_HEIGHT 4096

static bool has_ending(const char *path, const char *ending)
{
    return strlen(path) >= strlen(ending) &&
           g_ascii_strcasecmp(path + strlen(path) - strlen(ending), ending) == 0;
}

bool tl_picture_check_path(const char *path, GError **error)
{
    if (has_ending(path, ".png") || has_ending(path, ".svg") || has_ending(path, ".pdf"))
        return true;
    g_set_error(error, TL_ERROR, TL_ERROR_USAGE,
                "The name of a picture ends in .png, .svg or .pdf, and %s does not.", path);
    return false;
}

static TlScene *make_scene(const TlPicture *picture)
{
    TlView *view = tl_view_copy(picture->view);
    int height = picture->height > 0 ? picture->height : TL_TRACKS_TOP + FITTED_TRACKS_HEIGHT;
    TlScene *scene = tl_scene_new(view, picture->content, picture->width, height);
    if (picture->analyses) {
        tl_scene_set_analyses(scene, picture->analyses);
        tl_scene_scroll_to(scene, picture->view->scroll);
    }
    if (picture->height == 0) {
        view->track_height = scene->rows->track_height;
        int needed = TL_TRACKS_TOP + scene->rows->pinned_height + scene->rows->scrolling_height;
        tl_scene_resize(scene, picture->width, CLAMP(needed, LEAST_FITTED_HEIGHT, MOST_FITTED_HEIGHT));
    }
    return scene;
}

static void paint(const TlPicture *picture, TlScene *scene, cairo_surface_t *surface)
{
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    PangoFontDescription *fallback = pango_font_description_from_string(DEFAULT_FONT);
    pango_context_set_font_description(context, picture->font ? picture->font : fallback);
    pango_font_description_free(fallback);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);

    g_autoptr(TlPainter) painter = tl_painter_new(context, &picture->theme, TL_PAINT_PICTURE);
    g_object_unref(context);
    cairo_t *cr = cairo_create(surface);
    tl_painter_paint(painter, cr, scene);
    tl_painter_paint_overlay(painter, cr, scene, NULL);
    cairo_destroy(cr);
}

cairo_surface_t *tl_picture_image(const TlPicture *picture)
{
    g_autoptr(TlScene) scene = make_scene(picture);
    int scale = MAX(picture->scale, 1);
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, scene->width * scale, scene->height * scale);
    cairo_surface_set_device_scale(image, scale, scale);
    if (cairo_surface_status(image) == CAIRO_STATUS_SUCCESS)
        paint(picture, scene, image);
    return image;
}

static cairo_status_t collect(void *bytes, const unsigned char *data, unsigned size)
{
    g_string_append_len(bytes, (const char *)data, size);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t encode_image(const TlPicture *picture, GString *bytes)
{
    cairo_surface_t *image = tl_picture_image(picture);
    cairo_status_t status = cairo_surface_write_to_png_stream(image, collect, bytes);
    cairo_surface_destroy(image);
    return status;
}

static cairo_status_t encode_vectors(const TlPicture *picture, bool as_pdf, GString *bytes)
{
    g_autoptr(TlScene) scene = make_scene(picture);
    cairo_surface_t *surface =
        as_pdf ? cairo_pdf_surface_create_for_stream(collect, bytes, scene->width, scene->height)
               : cairo_svg_surface_create_for_stream(collect, bytes, scene->width, scene->height);
    if (!as_pdf)
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    paint(picture, scene, surface);
    cairo_surface_finish(surface);
    cairo_status_t status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    return status;
}

bool tl_picture_write(const TlPicture *picture, const char *path, GError **error)
{
    if (!tl_picture_check_path(path, error))
        return false;
    g_autoptr(TlAnalyses) analyses =
        tl_analyses_build(picture->content, picture->view, picture->analyses, NULL, error);
    if (!analyses)
        return false;
    TlPicture complete = *picture;
    complete.analyses = analyses;
    g_autoptr(GString) bytes = g_string_new(NULL);
    cairo_status_t status = has_ending(path, ".png")
                                ? encode_image(&complete, bytes)
                                : encode_vectors(&complete, has_ending(path, ".pdf"), bytes);
    if (status != CAIRO_STATUS_SUCCESS) {
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "%s cannot be drawn: %s.", path,
                    cairo_status_to_string(status));
        return false;
    }
    if (!tl_timeline_check(picture->content->whole, error))
        return false;
    g_autoptr(TlAtomicFile) file = tl_atomic_file_new(path, error);
    return file && tl_sink_write(tl_atomic_file_sink(file), bytes->str, bytes->len, error) &&
           tl_atomic_file_commit(file, error);
}
