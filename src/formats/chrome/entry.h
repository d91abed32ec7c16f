/* One entry of a Chrome JSON file: an object in `traceEvents` or `samples`. Reading it only notes where the
 * members that matter lie; their values are worked out when they are asked for. */
#pragma once

#include "base/json-reader.h"

#define TL_CHROME_MAX_DEPTH 200
#define TL_CHROME_MAX_NAME 4096

typedef enum {
    TL_CHROME_PH,
    TL_CHROME_NAME,
    TL_CHROME_CAT,
    TL_CHROME_PID,
    TL_CHROME_TID,
    TL_CHROME_TS,
    TL_CHROME_DUR,
    TL_CHROME_ARGS,
    TL_CHROME_ID,
    TL_CHROME_ID2,
    TL_CHROME_SCOPE,
    TL_CHROME_BIND_ID,
    TL_CHROME_FLOW_IN,
    TL_CHROME_FLOW_OUT,
    TL_CHROME_SF,
    TL_CHROME_STACK,
    TL_CHROME_WEIGHT,
    TL_CHROME_OTHER,
} TlChromeMember;

#define TL_CHROME_BIT(member) (1U << (member))
#define TL_CHROME_ALL_MEMBERS UINT32_MAX

typedef struct {
    uint32_t present; /* a bit for each member, without which its token is not set */
    char phase;       /* or 0 */
    TlBytes tokens[TL_CHROME_OTHER + 1];
} TlChromeEntry;

TlChromeMember tl_chrome_member_of(TlBytes name);

/* Reads the object that comes next, but stops as soon as it has all `wanted` members. */
bool tl_chrome_entry_read(TlJsonReader *reader, uint32_t wanted, TlChromeEntry *entry);

static inline bool tl_chrome_entry_has(const TlChromeEntry *entry, TlChromeMember member)
{
    return entry->present & TL_CHROME_BIT(member);
}

/* Empty if the entry lacks it. */
static inline TlBytes tl_chrome_entry_get(const TlChromeEntry *entry, TlChromeMember member)
{
    return tl_chrome_entry_has(entry, member) ? entry->tokens[member] : (TlBytes){(const uint8_t *)"", 0};
}

/* The name of its event type. It lies in the file, in `buffer` or in a literal, and has no NUL at its end. */
TlBytes tl_chrome_entry_name(const TlChromeEntry *entry, GString *buffer);

/* These take a number in quotes too. */
bool tl_chrome_parse_integer(TlBytes token, int64_t *number);

/* From the decimal digits, exactly. What is finer than a nanosecond is rounded. */
bool tl_chrome_parse_microseconds(TlBytes token, int64_t *ns);

/* The same for all ways to write one text. */
uint64_t tl_chrome_hash_text(TlBytes token, GString *buffer);
