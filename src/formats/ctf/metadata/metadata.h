/* Reads a CTF metadata file: unpacks it if it is in packets, finds out which language it is in, and runs that
 * language's parser. */
#pragma once

#include "base/reader.h"
#include "formats/ctf/schema/schema.h"
#include "model/record/report.h"

/* Whether a file called "metadata" is CTF's and not some other program's. */
bool tl_ctf_is_metadata(TlBytes stored);
bool tl_ctf_metadata_is_packetized(TlBytes bytes);

/* Reads plain or packetized metadata of any version into a linked schema. `path` is for messages.
 * A draft's plain text needs the stream files beside it for its byte order. */
TlCtfSchema *tl_ctf_read_metadata(TlBytes bytes, const char *path, const GPtrArray *stream_paths,
                                  TlReport *report, GError **error);
