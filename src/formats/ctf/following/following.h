/* Follows a folder of CTF traces while they are written. Each update looks at the metadata (folders.h) and at
 * the stream files (files.h), chooses the new packets that can be read now (intake.h), and has those indexed
 * as any others are. history.h keeps them for the snapshots.
 *
 * What changes the meaning of events that were shown, such as a packet that belongs before them, makes the
 * follower start over. */
#pragma once

#include "model/load/loader.h"

extern const TlFollowClass tl_ctf_follow_class;
