/* Owns a followed source and its packets, for as long as the follower or a snapshot needs them. */
#pragma once

#include "formats/ctf/source/source.h"

typedef struct TlCtfHistory TlCtfHistory;

TlCtfHistory *tl_ctf_history_new(const TlLoadOptions *options);
void tl_ctf_history_free(TlCtfHistory *history);

/* Borrowed. Each packet that is added to its streams is allocated by itself, and has a reference to its file.
 * Packets own their `running`. */
TlCtfSource *tl_ctf_history_source(TlCtfHistory *history);

TlCtfSource *tl_ctf_history_snapshot(TlCtfHistory *history);

/* Frees the packets that lie wholly before `locator`, and the switches before `time`, once the snapshots so
 * far are gone. */
void tl_ctf_history_forget(TlCtfHistory *history, int64_t time, uint64_t locator);
