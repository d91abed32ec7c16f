/* The notes on a trace from a pipe are remembered nowhere, so a command that would lose them asks first. */
#pragma once

#include "app/window/window.h"

/* False if there is nothing to lose. Otherwise the user is asked, and may have the action activated again, or
 * with a NULL `action` the window closed. */
bool tl_ask_before_losing_notes(TlWindow *window, const char *action, GVariant *parameter);
