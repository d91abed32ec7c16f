/* The pages of ftrace's ring buffer. Each has a time, and then records that give the distance from the one
 * before. libtraceevent's kbuffer reads them too, but it trusts their lengths. */
#pragma once

#include "base/reader.h"

/* Every event's payload begins with its id, its flags, a count and its thread. */
#define TL_FTRACE_COMMON_SIZE 8

#define TL_FTRACE_DELTA_BITS 27
#define TL_FTRACE_ABSOLUTE_BITS 59
#define TL_FTRACE_PAGE_FOLLOWS_LOSS (UINT32_C(1) << 31)
#define TL_FTRACE_PAGE_COUNTS_LOSS (UINT32_C(1) << 30)

/* From 1 to 28, the type of a record is its length in words. */
enum {
    TL_FTRACE_RECORD_LONG = 0,
    TL_FTRACE_RECORD_PADDING = 29,
    TL_FTRACE_RECORD_TIME_EXTENSION,
    TL_FTRACE_RECORD_ABSOLUTE_TIME,
};

/* A position in a page. */
typedef struct {
    const uint8_t *at, *end;
    uint64_t time; /* of the record that was read last, as the kernel's clock gave it */
    bool is_damaged;
    bool follows_loss;
    uint64_t n_lost; /* 0 if unknown */
} TlFtracePage;

typedef struct {
    const uint8_t *start;
    TlBytes payload; /* at least TL_FTRACE_COMMON_SIZE bytes */
} TlFtraceRecord;

static inline uint64_t tl_ftrace_peek_long(const uint8_t *at, unsigned long_size, bool big_endian)
{
    return long_size == 8 ? tl_peek_u64(at, big_endian) : tl_peek_u32(at, big_endian);
}

/* `bytes` are fewer than `page_size` where the file is cut short. */
static inline TlFtracePage tl_ftrace_page_open(TlBytes bytes, uint32_t page_size, unsigned long_size,
                                               bool big_endian)
{
    size_t header_size = 8 + long_size;
    TlFtracePage page = {.at = bytes.data, .end = bytes.data, .is_damaged = true};
    if (bytes.size < header_size)
        return page;
    uint32_t commit = (uint32_t)tl_ftrace_peek_long(bytes.data + 8, long_size, big_endian);
    size_t end = header_size + (commit & ~(TL_FTRACE_PAGE_FOLLOWS_LOSS | TL_FTRACE_PAGE_COUNTS_LOSS));
    if (end > page_size)
        return page;
    page = (TlFtracePage){.at = bytes.data + header_size,
                          .end = bytes.data + MIN(end, bytes.size),
                          .time = tl_peek_u64(bytes.data, big_endian),
                          .follows_loss = commit & TL_FTRACE_PAGE_FOLLOWS_LOSS};
    if (commit & TL_FTRACE_PAGE_COUNTS_LOSS && tl_bytes_has(bytes, end, long_size))
        page.n_lost = tl_ftrace_peek_long(bytes.data + end, long_size, big_endian);
    return page;
}

/* Takes in a record that is no event, and returns its size. `word` is its second. */
static inline uint64_t tl_ftrace_page_pass(TlFtracePage *page, unsigned type, uint32_t delta, uint32_t word)
{
    uint64_t wide = (uint64_t)word << TL_FTRACE_DELTA_BITS | delta;
    if (type == TL_FTRACE_RECORD_PADDING) {
        page->time += delta;
        return 4 + (uint64_t)word;
    }
    if (type == TL_FTRACE_RECORD_TIME_EXTENSION)
        page->time += wide;
    else
        page->time = page->time >> TL_FTRACE_ABSOLUTE_BITS << TL_FTRACE_ABSOLUTE_BITS | wide;
    return 8;
}

/* The next event. False at the end of the page, and where `is_damaged` is then set. */
__attribute__((always_inline)) static inline bool tl_ftrace_page_next(TlFtracePage *page, bool big_endian,
                                                                      TlFtraceRecord *record)
{
    for (size_t left; (left = (size_t)(page->end - page->at)) >= 8;) {
        uint32_t header = tl_peek_u32(page->at, big_endian);
        unsigned type = big_endian ? header >> TL_FTRACE_DELTA_BITS : header & 31;
        uint32_t delta = big_endian ? header & ((1U << TL_FTRACE_DELTA_BITS) - 1) : header >> 5;
        size_t skipped = 4;
        uint64_t size = 4 + 4 * type;
        if (G_UNLIKELY(type - 1 >= TL_FTRACE_RECORD_PADDING - 1)) {
            uint32_t word = tl_peek_u32(page->at + 4, big_endian);
            if (type == TL_FTRACE_RECORD_PADDING && delta == 0) /* the rest of the page is empty */
                return false;
            if (type != TL_FTRACE_RECORD_LONG) {
                size = tl_ftrace_page_pass(page, type, delta, word);
                page->at += MIN(size, left);
                continue;
            }
            skipped = 8;
            size = ((uint64_t)word + 7) & ~UINT64_C(3);
        }
        if (G_UNLIKELY(size > left || size < skipped + TL_FTRACE_COMMON_SIZE)) {
            page->is_damaged = true;
            return false;
        }
        *record = (TlFtraceRecord){page->at, {page->at + skipped, size - skipped}};
        page->time += delta;
        page->at += size;
        return true;
    }
    return false;
}

static inline uint16_t tl_ftrace_id(TlBytes payload, bool big_endian)
{
    return tl_peek_u16(payload.data, big_endian);
}

static inline uint8_t tl_ftrace_flags(TlBytes payload)
{
    return payload.data[2];
}

static inline int32_t tl_ftrace_tid(TlBytes payload, bool big_endian)
{
    return (int32_t)tl_peek_u32(payload.data + 4, big_endian);
}
