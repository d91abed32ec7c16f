#include "cli/progress-line.h"

#include "base/pace.h"

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define LOOK_MS 200
/* Work that ends sooner shows nothing. */
#define QUIET_LOOKS 3
#define STACK_SIZE ((size_t)256 << 10)
#define WIPE_LINE "\033[K"

struct TlProgressLine {
    const TlProgress *progress;
    int stop; /* an eventfd */
    pthread_t thread;
};

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

/* A line that wrapped could not be wiped. The cursor goes back to its start, so other text replaces it. */
static void show(const TlPace *pace)
{
    g_autofree char *text = tl_pace_describe(pace);
    struct winsize size = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 &&
        g_utf8_strlen(text, -1) >= size.ws_col)
        *g_utf8_offset_to_pointer(text, size.ws_col - 1) = '\0';
    fprintf(stderr, "%s" WIPE_LINE "\r", text);
}

static void *watch(void *data)
{
    const TlProgressLine *line = data;
    TlPace pace = {0};
    bool is_shown = false;
    for (unsigned looks = 1; poll(&(struct pollfd){line->stop, POLLIN, 0}, 1, LOOK_MS) <= 0; looks++) {
        tl_pace_look(&pace, line->progress, g_get_monotonic_time());
        if (looks >= QUIET_LOOKS && !is_in_background()) {
            show(&pace);
            is_shown = true;
        }
    }
    if (is_shown && !is_in_background())
        fputs(WIPE_LINE, stderr);
    return NULL;
}

TlProgressLine *tl_progress_line_new(const TlProgress *progress)
{
    if (!isatty(STDERR_FILENO) || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return NULL;
    g_autofree TlProgressLine *line = g_new(TlProgressLine, 1);
    *line = (TlProgressLine){.progress = progress, .stop = eventfd(0, EFD_CLOEXEC)};
    if (line->stop < 0)
        return NULL;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = pthread_create(&line->thread, &attributes, watch, line) == 0;
    pthread_attr_destroy(&attributes);
    if (!started)
        close(line->stop);
    return started ? g_steal_pointer(&line) : NULL;
}

void tl_progress_line_free(TlProgressLine *line)
{
    eventfd_write(line->stop, 1);
    pthread_join(line->thread, NULL);
    close(line->stop);
    g_free(line);
}
