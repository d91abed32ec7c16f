/* Joins the packets of all files into streams, and numbers their events' positions with locators. */
#pragma once

#include "formats/ctf/source/source.h"

/* Call it once the packets of every file are found. */
bool tl_ctf_source_build_streams(TlCtfSource *source, GError **error);

/* The steps of that, for a trace that is followed. */

/* Equal for the files of one trace, in all its chunks. */
char *tl_ctf_trace_of(const TlCtfFile *file);

/* Equal for the files of one stream. NULL for a file that is a stream by itself. The file has packets. */
char *tl_ctf_stream_key(const TlCtfFile *file);

/* Borrowed. The caller gives it its first packet. */
TlCtfStream *tl_ctf_source_add_stream(TlCtfSource *source, const TlCtfFile *file, bool has_many_folders);

/* Sorts the packets of one stream, and removes those that are copies. */
void tl_ctf_order_packets(GPtrArray *all);

/* For packets of one stream in different files: below 0 if `left` comes first, and 0 if nothing tells. */
int tl_ctf_compare_packets(const TlCtfPacket *left, const TlCtfPacket *right);
bool tl_ctf_packet_is_copy(const TlCtfPacket *packet, const TlCtfPacket *other);
