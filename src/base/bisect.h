/* Binary search by a condition, where bsearch() finds only what is equal. */
#pragma once

/* The first `number` from `first` up to `end` for which `is_before` is false, or else `end`. That is an
 * expression in `number`, and is true for all numbers before the answer. `number` has the type of `end`. */
#define TL_BISECT(number, first, end, is_before)                                    \
    __extension__({                                                                 \
        __typeof__((end) + 0) bisect_low = (first), bisect_high = (end);            \
        while (bisect_low < bisect_high) {                                          \
            const __auto_type number = bisect_low + (bisect_high - bisect_low) / 2; \
            if (is_before)                                                          \
                bisect_low = (number) + 1;                                          \
            else                                                                    \
                bisect_high = (number);                                             \
        }                                                                           \
        bisect_low;                                                                 \
    })
