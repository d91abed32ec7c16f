/* Following a Chrome JSON file that grows. One log of the follower's own learns what is new, and each
 * snapshot gets a copy of it. */
#pragma once

#include "model/load/loader.h"

extern const TlFollowClass tl_chrome_follow_class;
