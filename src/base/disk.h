/* Temporary files that hold data too large for memory, and reserving disk space for them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A private file that ends with its last descriptor or mapping, in the first of these that has room: the
 * user's cache folder, $TMPDIR, /var/tmp and /tmp. `size` bytes are reserved. -1, with errno set, if there is
 * none. */
int tl_disk_open_nameless(uint64_t size);

/* Whether so much more can be written without taking the last of the disk. Sets errno if not. */
bool tl_disk_has_room(int descriptor, uint64_t size);

/* Sets blocks aside, so that writing to a mapping of them cannot fail later. It never takes the last of a
 * disk. */
bool tl_disk_reserve(int descriptor, uint64_t offset, uint64_t size);

/* False, with errno set, unless all was written. */
bool tl_disk_write(int descriptor, uint64_t offset, const void *data, size_t size);
