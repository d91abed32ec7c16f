/* For sorting an array of strings with qsort() or g_ptr_array_sort(). */
#pragma once

#include "base/text.h"

static inline int tl_texts_in_natural_order(const void *left, const void *right)
{
    return tl_text_compare_natural(*(const char *const *)left, *(const char *const *)right);
}

static inline int tl_texts_in_byte_order(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}
