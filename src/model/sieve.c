/* The word is matched by a bit-parallel automaton (shift-and), whose state is the set of places in the word
 * at which a match may stand. It can be run over the characters that a field may have as well as over a text.
 * Texts are read backwards, because that is how the digits of a number come. */
#include "model/sieve.h"

#include "base/hash.h"
#include "base/text.h"
#include "model/decoder-private.h"
#include "model/trace-private.h"

#define MAX_WORD_LENGTH 62
#define MAX_HEX_DIGITS 16
#define EVERY_HEX_PLACE UINT64_C(0x1111111111111111)

/* A literal, or else a field. */
typedef struct {
    size_t start, length; /* in `literals` */
    bool is_field;
    uint64_t places; /* of the word, that have a character of the field */
    TlLabelField field;
} Part;

typedef struct {
    const TlLabelForm *first;
    GHashTable *others; /* by id, or NULL */
    TlVerdict verdict;
} Forms;

struct TlSieve {
    uint64_t places[256]; /* for each byte, bit i says that the word has it at i */
    uint64_t end;         /* the bit after those */
    /* A smaller number has too few digits to hold the word. */
    uint64_t least_decimal, least_hex;
    /* If the word is two or more hex digits: each, from the last on, in all 16 places of a number. */
    uint64_t hex_digits[MAX_HEX_DIGITS];
    size_t n_hex_digits;
    char *word;
    Forms *types;
    size_t n_types;
    GHashTable *type_numbers; /* by name */
    TlArena arena;

    /* The form that is being described. */
    TlLabelForm *form;
    Forms *owner;
    GArray *parts;
    GString *literals;
    size_t room;
};

static uint64_t step_forward(uint64_t state, uint64_t places)
{
    return ((state | 1) & places) << 1;
}

static inline uint64_t step_back(const TlSieve *sieve, uint64_t state, uint64_t places)
{
    return (state | sieve->end) >> 1 & places;
}

bool tl_sieve_begin_form(TlSieve *sieve, const char *type_name, uint64_t id, size_t limit)
{
    sieve->owner = g_hash_table_lookup(sieve->type_numbers, type_name);
    if (!sieve->owner)
        return false;
    sieve->form = tl_arena_new0(&sieve->arena, TlLabelForm, 1);
    sieve->form->id = id;
    sieve->room = limit;
    g_array_set_size(sieve->parts, 0);
    g_string_truncate(sieve->literals, 0);
    return true;
}

static void add_part(TlSieve *sieve, Part part, size_t max_length)
{
    part.field.room = sieve->room;
    sieve->room -= MIN(sieve->room, max_length);
    g_array_append_val(sieve->parts, part);
}

void tl_sieve_add_literal(TlSieve *sieve, const char *text, size_t length)
{
    if (length == 0)
        return;
    add_part(sieve, (Part){.start = sieve->literals->len, .length = length}, length);
    tl_text_append(sieve->literals, text, length);
}

void tl_sieve_add_field(TlSieve *sieve, const char *characters, size_t max_length, const void *detail)
{
    Part part = {.is_field = true, .places = characters ? 0 : sieve->end - 1, .field.detail = detail};
    for (; characters && *characters; characters++)
        part.places |= sieve->places[(guchar)*characters];
    add_part(sieve, part, max_length);
}

/* The states that one or more of a field's characters lead to. */
static uint64_t through_field(uint64_t state, const Part *part)
{
    uint64_t reached = 0;
    for (uint64_t next = step_forward(state, part->places); next != reached;) {
        reached = next;
        next |= step_forward(reached, part->places);
    }
    return reached;
}

/* Sets `before` of each field, and says whether the literals have the word by themselves. */
static TlVerdict look_forward(TlSieve *sieve)
{
    TlVerdict verdict = TL_VERDICT_DROP;
    uint64_t state = 0;
    uint64_t literal_state = 0;
    for (guint i = 0; i < sieve->parts->len; i++) {
        Part *part = &g_array_index(sieve->parts, Part, i);
        if (part->is_field) {
            part->field.before = state & ~sieve->end;
            state |= through_field(state, part);
            literal_state = 0;
        }
        for (size_t at = 0; at < part->length; at++) {
            uint64_t places = sieve->places[(guchar)sieve->literals->str[part->start + at]];
            state = step_forward(state, places);
            literal_state = step_forward(literal_state, places);
            if (literal_state & sieve->end && verdict == TL_VERDICT_DROP)
                verdict = at < part->field.room ? TL_VERDICT_KEEP : TL_VERDICT_ASK;
        }
    }
    return verdict;
}

/* Sets `after` of each field. */
static void look_back(TlSieve *sieve)
{
    uint64_t state = 0;
    for (guint i = sieve->parts->len; i-- > 0;) {
        Part *part = &g_array_index(sieve->parts, Part, i);
        part->field.after = state & ~UINT64_C(1);
        for (uint64_t earlier = ~state; part->is_field && state != earlier;) {
            earlier = state;
            state |= step_back(sieve, state, part->places);
        }
        for (size_t at = part->length; at-- > 0;)
            state = step_back(sieve, state, sieve->places[(guchar)sieve->literals->str[part->start + at]]);
    }
}

static void choose_fields(TlSieve *sieve, TlLabelForm *form)
{
    TlLabelField *fields = tl_arena_new0(&sieve->arena, TlLabelField, sieve->parts->len);
    form->fields = fields;
    for (guint i = 0; i < sieve->parts->len; i++) {
        const Part *part = &g_array_index(sieve->parts, Part, i);
        if (!part->is_field)
            continue;
        bool may_be_spanned = part->field.before & part->field.after;
        if (may_be_spanned && part->field.room == 0) { /* it may be left out, whatever it holds */
            *form = (TlLabelForm){.id = form->id, .verdict = TL_VERDICT_ASK};
            return;
        }
        if (may_be_spanned || through_field(part->field.before, part) & (part->field.after | sieve->end))
            fields[form->n_fields++] = part->field;
    }
}

void tl_sieve_end_form(TlSieve *sieve)
{
    TlLabelForm *form = sieve->form;
    form->verdict = look_forward(sieve);
    if (form->verdict == TL_VERDICT_DROP) {
        look_back(sieve);
        choose_fields(sieve, form);
    }
    Forms *forms = sieve->owner;
    TlVerdict verdict = form->n_fields > 0 ? TL_VERDICT_ASK : form->verdict;
    if (!forms->first) {
        *forms = (Forms){.first = form, .verdict = verdict};
        return;
    }
    if (!forms->others)
        forms->others = g_hash_table_new(tl_hash_int64, g_int64_equal);
    g_hash_table_insert(forms->others, &form->id, form);
    if (verdict != forms->verdict)
        forms->verdict = TL_VERDICT_ASK;
}

TlArena *tl_sieve_arena(TlSieve *sieve)
{
    return &sieve->arena;
}

const TlLabelForm *tl_sieve_form(const TlSieve *sieve, uint16_t type, uint64_t id)
{
    static const TlLabelForm unknown = {.verdict = TL_VERDICT_ASK};
    const Forms *forms = &sieve->types[type];
    if (G_LIKELY(forms->first && forms->first->id == id))
        return forms->first;
    const TlLabelForm *form = forms->others ? g_hash_table_lookup(forms->others, &id) : NULL;
    return form ? form : &unknown;
}

/* A run of the automaton over a field, from its end to its start. */
typedef struct {
    uint64_t state;
    uint64_t seen; /* all states so far. Bit 0 is a match. */
} Scan;

static inline void scan_byte(Scan *scan, const TlSieve *sieve, guchar byte)
{
    scan->state = step_back(sieve, scan->state, sieve->places[byte]);
    scan->seen |= scan->state;
}

static inline TlVerdict judge(Scan scan, const TlLabelField *field, size_t length)
{
    if (G_LIKELY(!((scan.seen & 1) | (scan.state & field->before))))
        return TL_VERDICT_DROP;
    return scan.seen & 1 && !field->after && length <= field->room ? TL_VERDICT_KEEP : TL_VERDICT_ASK;
}

TlVerdict tl_sift_text(const TlSifting *sifting, const TlLabelField *field, const char *text, size_t length)
{
    Scan scan = {field->after, 0};
    for (size_t at = length; at-- > 0;)
        scan_byte(&scan, sifting->sieve, (guchar)text[at]);
    return judge(scan, field, length);
}

TlVerdict tl_sift_decimal(const TlSifting *sifting, const TlLabelField *field, uint64_t bits, bool is_signed)
{
    const TlSieve *sieve = sifting->sieve;
    bool is_negative = is_signed && (int64_t)bits < 0;
    uint64_t rest = is_negative ? -bits : bits;
    if (rest < sieve->least_decimal && !(field->before | field->after))
        return TL_VERDICT_DROP;
    Scan scan = {field->after, 0};
    do {
        scan_byte(&scan, sieve, (guchar)('0' + rest % 10));
        rest /= 10;
    } while (rest > 0);
    if (is_negative)
        scan_byte(&scan, sieve, '-');
    return judge(scan, field, sizeof "18446744073709551615");
}

/* Compares the word with all places at once. Leading zeros may make it say yes in vain. */
static inline bool may_have_hex_digits(const TlSieve *sieve, uint64_t value)
{
    uint64_t differences = 0;
    for (size_t i = 0; i < sieve->n_hex_digits; i++)
        differences |= (value >> 4 * i) ^ sieve->hex_digits[i];
    return sieve->n_hex_digits == 0 ||
           ((differences - EVERY_HEX_PLACE) & ~differences & EVERY_HEX_PLACE * 8) != 0;
}

TlVerdict tl_sift_hex(const TlSifting *sifting, const TlLabelField *field, uint64_t value, bool with_0x)
{
    const TlSieve *sieve = sifting->sieve;
    if (!(field->before | field->after) && (value < sieve->least_hex || !may_have_hex_digits(sieve, value)))
        return TL_VERDICT_DROP;
    Scan scan = {field->after, 0};
    do {
        scan_byte(&scan, sieve, (guchar) "0123456789abcdef"[value % 16]);
        value /= 16;
    } while (value > 0);
    if (with_0x) {
        scan_byte(&scan, sieve, 'x');
        scan_byte(&scan, sieve, '0');
    }
    return judge(scan, field, sizeof "0xffffffffffffffff");
}

TlVerdict tl_sift_written(TlSifting *sifting, const TlLabelField *field)
{
    TlVerdict verdict = tl_sift_text(sifting, field, sifting->text->str, sifting->text->len);
    tl_text_commit(sifting->text, sifting->text->str);
    return verdict;
}

TlVerdict tl_sift_value(TlSifting *sifting, const TlLabelField *field, const TlValue *value, size_t limit)
{
    if (value->kind == TL_VALUE_TEXT)
        return tl_sift_text(sifting, field, value->text, value->length);
    bool is_signed = value->kind == TL_VALUE_INT;
    if ((is_signed || value->kind == TL_VALUE_UINT) && !value->labels && !value->symbol) {
        if (value->base == 16 && !(is_signed && value->sint < 0))
            return tl_sift_hex(sifting, field, value->uint, true);
        if (value->base != 16 && value->base != 8 && value->base != 2)
            return tl_sift_decimal(sifting, field, value->uint, is_signed);
    }
    /* Further into a label a container is cut short sooner, which brings no new run of ASCII. */
    tl_value_append(sifting->text, value, limit);
    return tl_sift_written(sifting, field);
}

const char *tl_sieve_word(const TlSieve *sieve)
{
    return sieve->word;
}

static uint64_t least_number(const char *word, uint64_t base)
{
    if (!word[1] || strpbrk(word, "-xX"))
        return 0;
    uint64_t least = 1;
    for (word++; *word && least <= UINT64_MAX / base; word++)
        least *= base;
    return least;
}

static void set_word(TlSieve *sieve, const char *word, bool heeds_case)
{
    sieve->word = g_strdup(word);
    sieve->least_decimal = least_number(word, 10);
    sieve->least_hex = least_number(word, 16);
    size_t length = strlen(word);
    if (length > 1 && length <= MAX_HEX_DIGITS && strspn(word, "0123456789abcdefABCDEF") == length)
        sieve->n_hex_digits = length;
    for (size_t i = 0; i < sieve->n_hex_digits; i++)
        sieve->hex_digits[i] = (uint64_t)g_ascii_xdigit_value(word[length - 1 - i]) * EVERY_HEX_PLACE;
    for (sieve->end = 1; *word; word++, sieve->end <<= 1) {
        sieve->places[(guchar)(heeds_case ? *word : g_ascii_tolower(*word))] |= sieve->end;
        sieve->places[(guchar)(heeds_case ? *word : g_ascii_toupper(*word))] |= sieve->end;
    }
}

TlSieve *tl_sieve_new(const TlTrace *trace, const TlIndex *index, const char *word, bool heeds_case)
{
    const TlTracePrivate *inside = tl_trace_private(trace);
    const TlSieveClass *sieve_class = inside->source_class->sieve;
    size_t length = strlen(word);
    if (!sieve_class || length == 0 || length > MAX_WORD_LENGTH || tl_text_count_plain(word, length) < length)
        return NULL;
    TlSieve *sieve = g_new0(TlSieve, 1);
    set_word(sieve, word, heeds_case);
    sieve->n_types = trace->n_types;
    sieve->types = g_new(Forms, trace->n_types);
    g_autoptr(GHashTable) type_numbers = sieve->type_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t type = 0; type < trace->n_types; type++) {
        sieve->types[type] = (Forms){.verdict = TL_VERDICT_ASK};
        if (trace->types[type].kind == TL_KIND_EVENT && type < TL_MAX_NAMED_TYPES &&
            tl_index_type_count(index, (uint16_t)type) > 0)
            g_hash_table_insert(type_numbers, (char *)trace->types[type].name, &sieve->types[type]);
    }
    G_GNUC_UNUSED g_autoptr(GArray) parts = sieve->parts = g_array_new(FALSE, FALSE, sizeof(Part));
    G_GNUC_UNUSED g_autoptr(GString) literals = sieve->literals = g_string_new(NULL);
    if (sieve_class->describe)
        sieve_class->describe(inside->source, sieve);
    return sieve;
}

void tl_sieve_free(TlSieve *sieve)
{
    for (size_t type = 0; type < sieve->n_types; type++)
        g_clear_pointer(&sieve->types[type].others, g_hash_table_unref);
    tl_arena_clear(&sieve->arena);
    g_free(sieve->types);
    g_free(sieve->word);
    g_free(sieve);
}

TlVerdict tl_sieve_type_verdict(const TlSieve *sieve, uint16_t type)
{
    return sieve->types[type].verdict;
}

TlVerdict tl_decoder_sift(TlDecoder *decoder, const TlEntry *entry, TlSifting *sifting)
{
    memset(sifting->key, 0, sizeof sifting->key);
    if (!tl_decoder_is_in_source(decoder, entry->locator) || entry->type >= TL_MAX_NAMED_TYPES)
        return TL_VERDICT_ASK;
    return decoder->source_class->sieve->sift(decoder->source, decoder->scratch, entry, sifting);
}
