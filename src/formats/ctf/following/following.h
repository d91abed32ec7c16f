/* Follows a folder of CTF traces while they are written. Each update looks at the metadata (folders.h) and at
 * the stream files (files.h), takes the new packets that can be read now (intake.h), gives them locators
 * (feeds.h), and has them indexed as any others are. history.h keeps them for the snapshots, until
 * forgetting.h lets go of them.
 *
 * What changes the meaning of events that were shown, such as a packet that belongs before them, is dealt
 * with in revising.h. Only a new recording in the same place makes the follower start over. */
#pragma once

#include "model/load/loader.h"

extern const TlFollowClass tl_ctf_follow_class;
