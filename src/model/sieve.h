/* A sieve tells whether a word occurs in an event's label without that label being formatted. That is what
 * makes a search about as fast as a load. It gives one of three verdicts: TL_VERDICT_KEEP if the word is
 * surely there, TL_VERDICT_DROP if it surely is not, and TL_VERDICT_ASK if only the label can tell. ASK is
 * always right, and merely slow.
 *
 * A format takes part through a TlSieveClass, in two steps:
 *
 * 1. `describe` lists the forms that labels have. A form is a sequence of literal texts and fields:
 *    "fd=%d name=%s" is the literal "fd=", a field of digits, the literal " name=" and a field of anything.
 *    From that alone most types are ruled in or out, and each form is left with only the fields that could
 *    hold a part of the word.
 * 2. `sift` is called for each event of the other types. It finds the event's form and offers those fields:
 *
 *        const TlLabelForm *form = tl_sieve_form(sifting->sieve, entry.type, id);
 *        TlVerdict verdict = form->verdict;
 *        for (size_t i = 0; i < form->n_fields && verdict == TL_VERDICT_DROP; i++)
 *            verdict = tl_sift_text(sifting, &form->fields[i], text, length);
 *        return verdict;
 *
 * Labels without a fixed form need no `describe`: their `sift` may judge the record's bytes against
 * tl_sieve_word(), or set a `key`. formats/elog/sift.c is a small example, formats/linux/print-format.h
 * does both steps for a tracepoint, and tests/unit/formats/test-sieve.c checks every format's verdicts. */
#pragma once

#include "model/trace.h"

#define TL_SIEVE_KEY_WORDS 4

/* The characters of some common fields. */
#define TL_DECIMAL_CHARACTERS "-0123456789"
#define TL_HEX_CHARACTERS "-0123456789abcdefx"
#define TL_REAL_CHARACTERS "+-.0123456789aefin"

/* For one word and one trace. It never changes once it is made, so threads share it. */
typedef struct TlSieve TlSieve;

/* A field that may hold a part of the word. */
typedef struct {
    const void *detail; /* the format's own, by which it finds the field in an event */
    uint64_t before;    /* bit i: what comes before the field may end with the word's first i bytes */
    uint64_t after;     /* bit i: what follows may begin with the word from byte i on */
    size_t room;        /* this many of its bytes are surely shown */
} TlLabelField;

typedef struct {
    uint64_t id;
    TlVerdict verdict; /* unless one of the fields says otherwise. There are fields only if it is DROP. */
    const TlLabelField *fields;
    size_t n_fields;
} TlLabelForm;

/* What one thread sifts with. */
typedef struct {
    const TlSieve *sieve;
    GString *text; /* for `sift` to write a field to */
    TlArena arena; /* likewise; whoever allocates from it resets it first */
    /* With ASK, `sift` may say what the label depends on. Events of a type that have the same key have the
     * same label, which is then formatted only once. It comes as all zeros, which is no key. */
    uint64_t key[TL_SIEVE_KEY_WORDS];
} TlSifting;

typedef struct TlSieveClass {
    void (*describe)(void *source, TlSieve *sieve); /* optional */
    TlVerdict (*sift)(void *source, void *scratch, const TlEntry *entry, TlSifting *sifting);
} TlSieveClass;

/* For `describe` */

/* Starts a form of the events of a type. A type that has forms must have one for each of its events, told
 * apart by `id`. Once a label has `limit` bytes it may end, or leave fields out. False if the form is of no
 * interest; otherwise its parts follow, in order, and then tl_sieve_end_form(). */
bool tl_sieve_begin_form(TlSieve *sieve, const char *type_name, uint64_t id, size_t limit);
void tl_sieve_add_literal(TlSieve *sieve, const char *text, size_t length);

/* `characters` has all that the field may consist of, or is NULL for any. `max_length` may be SIZE_MAX. */
void tl_sieve_add_field(TlSieve *sieve, const char *characters, size_t max_length, const void *detail);
void tl_sieve_end_form(TlSieve *sieve);

/* For the `detail` of fields. It lasts as long as the sieve. Borrowed. */
TlArena *tl_sieve_arena(TlSieve *sieve);

/* For `sift` */

/* Never NULL: a form that was not described has the verdict ASK. */
const TlLabelForm *tl_sieve_form(const TlSieve *sieve, uint16_t type, uint64_t id);

/* Each judges one field, given exactly as the label would show it. */
TlVerdict tl_sift_text(const TlSifting *sifting, const TlLabelField *field, const char *text, size_t length);
TlVerdict tl_sift_decimal(const TlSifting *sifting, const TlLabelField *field, uint64_t bits, bool is_signed);
TlVerdict tl_sift_hex(const TlSifting *sifting, const TlLabelField *field, uint64_t value, bool with_0x);

/* As tl_value_append() shows it, with the form's limit. */
TlVerdict tl_sift_value(TlSifting *sifting, const TlLabelField *field, const TlValue *value, size_t limit);

/* Judges what was written to `sifting->text`, and empties that. */
TlVerdict tl_sift_written(TlSifting *sifting, const TlLabelField *field);

/* Printable ASCII, never empty. Unless the search heeds case, labels may have its letters in either. */
const char *tl_sieve_word(const TlSieve *sieve);

/* For searching */

/* For the events of `index`. NULL if the format has no sieve, or the word is of a kind that it cannot take.
 */
TlSieve *tl_sieve_new(const TlTrace *trace, const TlIndex *index, const char *word, bool heeds_case);
void tl_sieve_free(TlSieve *sieve);

/* What holds for all events of a type. For the others there is tl_decoder_sift(). */
TlVerdict tl_sieve_type_verdict(const TlSieve *sieve, uint16_t type);

struct TlDecoder;
TlVerdict tl_decoder_sift(struct TlDecoder *decoder, const TlEntry *entry, TlSifting *sifting);
