/* Opens traces in a session, in the background. The old traces stay until the new ones, or a preview of them,
 * are ready. */
#pragma once

#include "app/session/session.h"

/* Takes the options. A path that is a saved view counts as --view. */
void tl_loading_open(TlSession *session, TlOptions *options);

/* `paths` ends with NULL. */
void tl_loading_open_paths(TlSession *session, const char *const *paths);
void tl_loading_add_paths(TlSession *session, const char *const *paths);

void tl_loading_reload(TlSession *session);

/* Reloads, and goes on reading while the traces are written. */
void tl_loading_follow(TlSession *session);

/* Reloads, with a file that holds the same recording in place of one trace. */
void tl_loading_replace_trace(TlSession *session, guint number, const char *path);

/* Reloads, with the traced programs looked for in a folder. */
void tl_loading_find_symbols(TlSession *session, const char *folder);

/* These reload too: with symbols from debuginfod servers, and with or without inlined functions as the view
 * says. */
void tl_loading_download_symbols(TlSession *session);
void tl_loading_follow_inlined(TlSession *session);

/* Applies a saved view to the traces that are open. */
void tl_loading_apply_view(TlSession *session, const char *path);

void tl_loading_cancel(TlSession *session);

/* Takes one of several traces off the timeline, and keeps the view. */
void tl_loading_remove_trace(TlSession *session, guint number);
