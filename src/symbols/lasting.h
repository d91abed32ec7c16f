/* Which files of an address map from one moment were there at every moment.
 *
 * The program is, and so are the libraries that it is linked against, since they are never unloaded. Any
 * other may have been loaded later, at the addresses of one that was unloaded. */
#pragma once

#include "symbols/lookup.h"

/* For a region of the kind TL_MAPPING_WHOLE_FILE in that space. If not, its binary gets the reason. */
bool tl_region_is_lasting(const TlSpace *space, const TlRegion *region, TlLookup *lookup);
