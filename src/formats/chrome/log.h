/* What is known of a Chrome JSON file once it is indexed. It is the format's source (see source.h). */
#pragma once

#include "base/mapped-file.h"
#include "formats/chrome/stacks.h"
#include "formats/chrome/tracks.h"
#include "formats/chrome/v8-profiles.h"

/* A type is a name, and its events may be of any phase. These say which occur. */
typedef enum {
    TL_CHROME_USES_SPANS = 1 << 0,
    TL_CHROME_USES_ID_SPANS = 1 << 1,
    TL_CHROME_USES_COUNTERS = 1 << 2,
    TL_CHROME_USES_FLOWS = 1 << 3,
    TL_CHROME_USES_STACKS = 1 << 4,
    TL_CHROME_USES_SAMPLES = 1 << 5,
    TL_CHROME_USES_STRAY_ENDS = 1 << 6,
} TlChromeUses;

typedef struct {
    TlMappedFile *file;
    TlBytes bytes;
    TlChromeTracks *tracks;
    GArray *uses; /* a byte of TlChromeUses for each type */
    TlChromeStacks *stacks;
    TlV8Profiles *profiles;
    uint64_t frames_offset; /* of `stackFrames`, or 0 */
    bool has_nameless_ends; /* of async spans, whose ids then leave out their names */
    bool has_repeats;       /* some entry has a member twice, so each must be read to its end */
    bool is_own_export;
    _Atomic uint64_t bad_args; /* the locator of an event whose args could not be decoded, or 0 */
} TlChromeLog;

/* Keeps a reference to `file`. */
TlChromeLog *tl_chrome_log_new(TlMappedFile *file);
TlChromeLog *tl_chrome_log_copy(const TlChromeLog *log);
void tl_chrome_log_free(TlChromeLog *log);

/* For the same file, once it has grown. Keeps a reference to it. */
void tl_chrome_log_set_file(TlChromeLog *log, TlMappedFile *file);

void tl_chrome_log_save(const TlChromeLog *log, TlPack *pack);
void tl_chrome_log_restore(TlChromeLog *log, TlReader *reader);

static inline TlJsonReader tl_chrome_log_reader(const TlChromeLog *log, uint64_t offset)
{
    return tl_json_reader(tl_bytes_clip(log->bytes, offset, SIZE_MAX));
}

/* It was whole when it was indexed. If the file has changed since, it lacks members. */
static inline void tl_chrome_log_read(const TlChromeLog *log, uint64_t locator, uint32_t wanted,
                                      TlChromeEntry *entry)
{
    TlJsonReader reader = tl_chrome_log_reader(log, locator);
    tl_chrome_entry_read(&reader, log->has_repeats ? TL_CHROME_ALL_MEMBERS : wanted, entry);
}

/* What sift.c has worked out about the word that is searched for. */
typedef struct {
    char *text;   /* or NULL */
    TlBytes part; /* the longest that `args` would have as it is */
    bool has_marks, needs_label, may_be_in_real;
} TlChromeWord;

/* What each decoder has for itself. */
typedef struct {
    GString *text, *buffer;
    GArray *values;             /* TlValue: the items of the containers that are being decoded */
    GArray *frames;             /* TlFrame */
    TlJsonReader series;        /* the counter's values that are still to be read */
    size_t counter_name_length; /* in `text` */
    TlChromeWord word;
} TlChromeScratch;

TlChromeScratch *tl_chrome_scratch_new(void);
void tl_chrome_scratch_free(TlChromeScratch *scratch);

/* The name of an event whose type does not tell it, in the scratch's `text`. Otherwise NULL. */
const char *tl_chrome_further_name(const TlChromeLog *log, TlEntry entry, TlChromeScratch *scratch);
