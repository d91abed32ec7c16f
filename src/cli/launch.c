#include "cli/launch.h"

#include "base/error.h"

#include <errno.h>
#include <unistd.h>

#define WINDOW_PROGRAM "tracelane-gui"

static char *find_window_program(void)
{
    /* Installed, the programs lie side by side. In a build tree each has its folder. */
    static const char *const positions[] = {".", "../app"};

    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = self ? g_path_get_dirname(self) : NULL;
    for (size_t i = 0; folder && i < G_N_ELEMENTS(positions); i++) {
        g_autofree char *path = g_build_filename(folder, positions[i], WINDOW_PROGRAM, NULL);
        if (access(path, X_OK) == 0)
            return g_canonicalize_filename(path, NULL);
    }
    return g_find_program_in_path(WINDOW_PROGRAM);
}

void tl_launch_window(char **argv, GError **error)
{
    g_autofree char *program = find_window_program();
    if (!program) {
        g_set_error(error, TL_ERROR, TL_ERROR_IO,
                    "The window's program, " WINDOW_PROGRAM ", is not installed; "
                    "\"tracelane --help\" lists the commands that work without it.");
        return;
    }
    g_auto(GStrv) arguments = g_strdupv(argv);
    g_free(arguments[0]);
    arguments[0] = g_strdup(program);
    /* An older GLib's own allocator keeps what workers free, and gives it back on whichever thread comes by
     * later. After a table of a million rows, that stops the window. GLib reads this before main() runs. */
    if (glib_check_version(2, 76, 0))
        g_setenv("G_SLICE", "always-malloc", FALSE);
    execv(program, arguments);
    g_set_error(error, TL_ERROR, TL_ERROR_IO, "Cannot start %s: %s.", program, g_strerror(errno));
}
