#include "base/json-scan.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

typedef struct {
    const uint8_t *at;
    unsigned depth, max_depth;
    bool in_string;
    bool is_escaped; /* the byte at `at` follows a backslash */
} Nesting;

typedef enum {
    GOES_ON,
    CLOSED,
    FAILED,
} Outcome;

/* For a byte outside strings, or a NUL. The two kinds of bracket differ in one bit. */
static inline Outcome count_bracket(Nesting *nesting, uint8_t byte)
{
    if ((byte | 0x20) == '{')
        return ++nesting->depth > nesting->max_depth ? FAILED : GOES_ON;
    if ((byte | 0x20) == '}')
        return --nesting->depth == 0 ? CLOSED : GOES_ON;
    return byte == 0 ? FAILED : GOES_ON;
}

static Outcome nest_by_bytes(Nesting *nesting, const uint8_t *end)
{
    Outcome outcome = GOES_ON;
    while (outcome == GOES_ON && nesting->at < end) {
        uint8_t byte = *nesting->at++;
        nesting->in_string ^= byte == '"' && !nesting->is_escaped;
        nesting->is_escaped = byte == '\\' && !nesting->is_escaped;
        if (!nesting->in_string || byte == 0)
            outcome = count_bracket(nesting, byte);
    }
    return outcome;
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,bmi")))
#define BLOCK_SIZE 64

static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}

AVX2 static inline __m256i load(const uint8_t *at)
{
    return _mm256_loadu_si256((const __m256i *)at);
}

/* A bit for each byte that is `wanted`. */
AVX2 static inline uint64_t find(__m256i bytes, char wanted)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(wanted)));
}

AVX2 static inline uint64_t find_in_block(__m256i low, __m256i high, char wanted)
{
    return find(low, wanted) | find(high, wanted) << 32;
}

/* Stops at what it looks for, or where less than a vector is left. */
AVX2 static const uint8_t *string_by_vectors(const uint8_t *at, const uint8_t *end)
{
    for (; end - at >= (ptrdiff_t)sizeof(__m256i); at += sizeof(__m256i)) {
        __m256i bytes = load(at);
        uint64_t stops = find(bytes, '"') | find(bytes, '\\') | find(bytes, 0);
        if (stops)
            return at + __builtin_ctzll(stops);
    }
    return at;
}

static inline uint64_t find_escaped(Nesting *nesting, uint64_t backslashes)
{
    uint64_t escaped = nesting->is_escaped;
    nesting->is_escaped = false;
    for (backslashes &= ~escaped; backslashes; backslashes &= (backslashes - 1) & ~escaped) {
        uint64_t first = backslashes & -backslashes;
        escaped |= first << 1;
        nesting->is_escaped = first >> (BLOCK_SIZE - 1);
    }
    return escaped;
}

/* A byte is in a string if an odd number of quotes lead up to it. */
static inline uint64_t find_strings(Nesting *nesting, uint64_t quotes)
{
    quotes ^= quotes << 1;
    quotes ^= quotes << 2;
    quotes ^= quotes << 4;
    quotes ^= quotes << 8;
    quotes ^= quotes << 16;
    quotes ^= quotes << 32;
    uint64_t inside = quotes ^ -(uint64_t)nesting->in_string;
    nesting->in_string = inside >> (BLOCK_SIZE - 1);
    return inside;
}

AVX2 static Outcome nest_by_vectors(Nesting *nesting, const uint8_t *end)
{
    for (; end - nesting->at >= BLOCK_SIZE; nesting->at += BLOCK_SIZE) {
        __m256i low = load(nesting->at), high = load(nesting->at + sizeof low);
        uint64_t escaped = find_escaped(nesting, find_in_block(low, high, '\\'));
        uint64_t strings = find_strings(nesting, find_in_block(low, high, '"') & ~escaped);
        uint64_t marks = find_in_block(low, high, 0);
        low = _mm256_or_si256(low, _mm256_set1_epi8(0x20));
        high = _mm256_or_si256(high, _mm256_set1_epi8(0x20));
        marks |= (find_in_block(low, high, '{') | find_in_block(low, high, '}')) & ~strings;
        for (; marks; marks &= marks - 1) {
            const uint8_t *mark = nesting->at + __builtin_ctzll(marks);
            Outcome outcome = count_bracket(nesting, *mark);
            if (outcome != GOES_ON) {
                nesting->at = mark + 1;
                return outcome;
            }
        }
    }
    return GOES_ON;
}
#endif

const uint8_t *tl_json_scan_string(const uint8_t *at, const uint8_t *end)
{
#ifdef __x86_64__
    if (has_avx2())
        at = string_by_vectors(at, end);
#endif
    while (at < end && *at != '"' && *at != '\\' && *at != 0)
        at++;
    return at;
}

const uint8_t *tl_json_scan_container(const uint8_t *at, const uint8_t *end, unsigned max_depth)
{
    Nesting nesting = {.at = at, .max_depth = max_depth};
    Outcome outcome = GOES_ON;
#ifdef __x86_64__
    if (has_avx2())
        outcome = nest_by_vectors(&nesting, end);
#endif
    if (outcome == GOES_ON)
        outcome = nest_by_bytes(&nesting, end);
    return outcome == CLOSED ? nesting.at : NULL;
}
