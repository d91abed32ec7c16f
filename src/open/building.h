/* Builds the content of opened traces, and filters no more of them than its purpose needs. For open.c. */
#pragma once

#include "open/open.h"

/* Also sets the range that the options or the view ask for. */
bool tl_opened_build_content(TlOpened *opened, const TlOptions *options, TlOpenPurpose purpose,
                             TlProgress *progress, GError **error);

/* Under the view as it stands. */
bool tl_opened_build_for_window(TlOpened *opened, TlProgress *progress, GError **error);
