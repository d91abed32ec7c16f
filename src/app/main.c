/* The program tracelane-gui, which tracelane starts when it is asked for a window. */
#include "app/actions/actions.h"
#include "app/desktop/installation.h"
#include "app/session/live.h"
#include "app/session/loading.h"
#include "app/session/recording.h"
#include "base/hangup.h"
#include "base/text.h"
#include "open/out-of-memory.h"

#include <glib-unix.h>
#include <locale.h>
#include <signal.h>

#define STATUS_FAILED 1
#define STATUS_USAGE 2

static void load_style(void)
{
    g_autoptr(GtkCssProvider) style = gtk_css_provider_new();
    gtk_css_provider_load_from_resource(style, TL_RESOURCE("style.css"));
    gtk_style_context_add_provider_for_screen(gdk_screen_get_default(), GTK_STYLE_PROVIDER(style),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    gtk_window_set_default_icon_name(TL_APPLICATION_ID);
}

/* Closing the window saves where the user was. */
static gboolean close_windows(void *application)
{
    for (GList *windows; (windows = gtk_application_get_windows(application));)
        gtk_widget_destroy(windows->data);
    return G_SOURCE_CONTINUE;
}

typedef struct {
    GtkApplication *application;
    TlSession *session;
    bool has_producer; /* that Ctrl+C in the terminal reaches too */
} Program;

/* Ctrl+C is how a recording is ended, and that must not take away what it recorded. */
static gboolean interrupt(void *data)
{
    Program *program = data;
    TlSession *session = program->session;
    bool ends_producer =
        program->has_producer &&
        (tl_session_loading(session) || tl_live_is_following(session) || tl_recording_is_running(session));
    program->has_producer = false;
    if (!ends_producer)
        return close_windows(program->application);
    tl_recording_stop(session);
    return G_SOURCE_CONTINUE;
}

static void activate(GtkApplication *application, Program *program)
{
    TlSession *session = program->session;
    load_style();
    tl_actions_set_accelerators(application);
    g_unix_signal_add(SIGTERM, close_windows, application);
    if (!tl_hangup_is_ignored())
        g_unix_signal_add(SIGHUP, close_windows, application);
    g_unix_signal_add(SIGINT, interrupt, program);
    TlWindow *window = tl_window_new(application, session);
    /* A small trace has loaded by now, and can be in the very first picture. */
    while (g_main_context_iteration(NULL, FALSE)) {
    }
    tl_actions_add(window);
    gtk_window_present(GTK_WINDOW(window));
}

static int fail(int status, const char *message)
{
    g_autofree char *printable = tl_text_printable(message);
    fprintf(stderr, "tracelane: %s\n", printable);
    return status;
}

static int record_unseen(const TlOptions *options)
{
    g_autoptr(GError) error = NULL;
    TlRecordRequest request = tl_options_record_request(options);
    return tl_record_to_the_end(&request, &error) ? 0 : fail(STATUS_FAILED, error->message);
}

/* Only the window does this, so the commands print the same in every locale. */
static void use_locale(void)
{
    setlocale(LC_ALL, "");
    /* Times and counts are written with a decimal point, as filters and options read them. */
    setlocale(LC_NUMERIC, "C");
    g_autofree char *translations = tl_installation_folder(TL_FOLDER_TRANSLATIONS);
    bindtextdomain(GETTEXT_PACKAGE, translations);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
}

/* GDK would load the OpenGL driver, which the window never uses, to choose its visuals. The variable must be
 * gone before there are threads, and before programs that the window starts could inherit it. */
static void do_without_opengl(void)
{
    if (g_getenv("GDK_GL"))
        return;
    g_setenv("GDK_GL", "disable", TRUE);
    gdk_parse_args(&(int){0}, &(char **){NULL});
    g_unsetenv("GDK_GL");
    /* GTK has GDK work this out once more, without freeing it. */
    gdk_set_program_class(NULL);
}

/* The first icon costs several times as much as the others, since it loads the library that reads SVG. */
static void *prepare_icons(void *data G_GNUC_UNUSED)
{
    G_GNUC_UNUSED g_autoptr(GdkPixbuf) icon = gdk_pixbuf_new_from_resource(
        TL_RESOURCE("icons/scalable/actions/tracelane-pages-symbolic.svg"), NULL);
    return NULL;
}

int main(int argc, char **argv)
{
    tl_explain_running_out_of_memory();
    use_locale();
    g_autoptr(GError) error = NULL;
    bool records = argc > 1 && g_str_equal(argv[1], "record");
    g_autoptr(TlOptions) options =
        argc > 0
            ? tl_options_parse(argv + 1 + records, records ? TL_TAKES_RECORDING : TL_TAKES_FOLLOW, &error)
            : NULL;
    if (!options || options->help || options->version)
        return fail(STATUS_USAGE,
                    error ? error->message : _("This is the window of tracelane. See \"tracelane --help\"."));

    g_set_prgname(TL_APPLICATION_ID);
    do_without_opengl();

    /* The trace is loaded and analysed while GTK starts. */
    g_autoptr(TlSession) session = tl_session_new();
    Program program = {.session = session, .has_producer = records};
    for (guint i = 0; i < options->paths->len; i++)
        program.has_producer |= tl_path_is_pipe(options->paths->pdata[i]);
    if (options->paths->len > 0 || options->view)
        tl_loading_open(session, g_steal_pointer(&options));

    g_set_application_name("Tracelane");
    gtk_disable_setlocale();
    if (!gtk_init_check(NULL, NULL)) {
        tl_loading_cancel(session);
        if (records)
            return record_unseen(options);
        return fail(STATUS_FAILED, _("There is no display to open a window on. \"tracelane --help\" lists "
                                     "the commands that need none."));
    }
    if (records)
        tl_recording_start(session, g_steal_pointer(&options));
    /* Pango now looks for the fonts on a thread of its own, while GTK reads its theme. */
    pango_cairo_font_map_get_default();
    g_thread_unref(g_thread_new("icons", prepare_icons, NULL));

    /* Each start is a process of its own, since its trace may come through its standard input. */
    g_autoptr(GtkApplication) application = gtk_application_new(TL_APPLICATION_ID, G_APPLICATION_NON_UNIQUE);
    program.application = application;
    g_signal_connect(application, "activate", G_CALLBACK(activate), &program);
    return g_application_run(G_APPLICATION(application), 1, argv);
}
