/* Tells AddressSanitizer about memory that is there but must not be read. Otherwise it does nothing. */
#pragma once

#if defined(__SANITIZE_ADDRESS__)
#define TL_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TL_ADDRESS_SANITIZER 1
#endif
#endif

#ifdef TL_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define TL_FORBID_MEMORY(start, size) ASAN_POISON_MEMORY_REGION(start, size)
#define TL_ALLOW_MEMORY(start, size) ASAN_UNPOISON_MEMORY_REGION(start, size)
#else
#define TL_ADDRESS_SANITIZER 0
#define TL_FORBID_MEMORY(start, size) ((void)(start), (void)(size))
#define TL_ALLOW_MEMORY(start, size) ((void)(start), (void)(size))
#endif
