#include "base/unreadable.h"

#include "base/error.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

void tl_error_set_unreadable(GError **error, const char *path, int code)
{
    struct stat status;
    if (code == ENOENT) {
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "%s does not exist.", path);
    } else if (code == ENOMEM) {
        g_set_error(error, TL_ERROR, TL_ERROR_LIMIT,
                    "There is not enough memory or address space (ulimit -v) to read %s.", path);
    } else if (code == EACCES && stat(path, &status) == 0 && status.st_uid != geteuid()) {
        g_autofree char *quoted = g_shell_quote(path);
        g_set_error(error, TL_ERROR, TL_ERROR_IO,
                    "%s cannot be read, because it belongs to %s. If you recorded it with sudo, "
                    "`sudo chown %s$USER %s` makes it yours.",
                    path, status.st_uid == 0 ? "root" : "another user", S_ISDIR(status.st_mode) ? "-R " : "",
                    quoted);
    } else {
        g_set_error(error, TL_ERROR, TL_ERROR_IO, "%s cannot be read: %s.", path, g_strerror(code));
    }
}
