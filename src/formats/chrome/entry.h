/* One entry of a Chrome JSON file: an object in `traceEvents` or `samples`. Reading it only notes where the
 * members that matter lie; their values are worked out when they are asked for. */
#pragma once

#include "base/json-reader.h"

#define TL_CHROME_MAX_DEPTH 200
#define TL_CHROME_MAX_NAME 65536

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
    bool has_repeats; /* a member came twice. The last counts */
    TlBytes tokens[TL_CHROME_OTHER + 1];
} TlChromeEntry;

/* These take a member's name as written, with any escapes. */
TlChromeMember tl_chrome_member_of(TlBytes name);
bool tl_chrome_name_is(TlBytes name, const char *wanted);

/* The token of the object's last member with this name, or nothing. */
TlBytes tl_chrome_find_member(TlBytes object, const char *name);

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

static inline bool tl_chrome_entry_has_name(const TlChromeEntry *entry)
{
    return tl_json_unquote(tl_chrome_entry_get(entry, TL_CHROME_NAME)).size > 0;
}

/* The name of its event type. It lies in the file, in `buffer` or in a literal, and has no NUL at its end. */
TlBytes tl_chrome_entry_name(const TlChromeEntry *entry, GString *buffer);

/* These take a number in quotes too. */
bool tl_chrome_parse_integer(TlBytes token, int64_t *number);

/* From the decimal digits, exactly. What is finer than a nanosecond is rounded. */
bool tl_chrome_parse_microseconds(TlBytes token, int64_t *ns);

/* False if it has no `dur` that is a number and leads from `time` to a time. */
static inline bool tl_chrome_entry_duration(const TlChromeEntry *entry, int64_t time, int64_t *ns)
{
    return tl_chrome_parse_microseconds(tl_chrome_entry_get(entry, TL_CHROME_DUR), ns) &&
           !__builtin_add_overflow(time, *ns, &time);
}

/* The same for all ways to write one text. */
uint64_t tl_chrome_hash_text(TlBytes token, GString *buffer);
