#pragma once

#include <glib.h>

/* Replaces this process with the window's program, which gets the same arguments. Returns only on failure. */
void tl_launch_window(char **argv, GError **error);
