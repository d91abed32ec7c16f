#include "analysis/filter/event-tester.h"

#include "analysis/filter/stack-term.h"
#include "base/hash.h"

#include <string.h>

#define MEMO_BITS 14

/* The answer for the labels that have one key; see TlSifting. */
typedef struct TlLabelMemo {
    uint64_t key[TL_SIEVE_KEY_WORDS];
    uint32_t term;
    uint16_t type;
    bool matches;
} Memo;

/* Labels and symbols cost far more than fields, so each part waits until a term asks for it. */
static inline const TlEvent *decode(TlEventTester *tester, TlDecodeParts parts)
{
    if (!tester->event || (parts & ~tester->parts)) {
        tester->parts |= parts;
        tester->event = tl_decoder_decode(tester->decoder, *tester->entry, tester->parts);
    }
    return tester->event;
}

static inline const TlValue *find_field(TlEventTester *tester, const TlTerm *term, TlDecodeParts parts)
{
    if (term->root == TL_ROOT_DETAILS)
        return tl_value_find(&decode(tester, TL_DECODE_DETAILS)->details, term->path);
    if (term->is_sole_field && !tester->event) {
        tester->event = tl_decoder_decode_field(tester->decoder, tester->entry, term->path);
        tester->parts = TL_DECODE_FIELDS;
    }
    const TlEvent *event = decode(tester, parts);
    const TlValue *value = term->root == TL_ROOT_CONTEXT ? NULL : tl_value_find(&event->fields, term->path);
    return value || term->root == TL_ROOT_FIELDS ? value : tl_value_find(&event->context, term->path);
}

static bool test_integer(TlEventTester *tester, const TlTerm *term, int64_t integer)
{
    TlValue value = tl_value_int(NULL, integer);
    return tl_matcher_test(tester->matcher, term, &value);
}

static bool test_string(TlEventTester *tester, const TlTerm *term, const char *text)
{
    return tl_matcher_test_text(tester->matcher, term, text, strlen(text));
}

static bool compares_integers(const TlTerm *term)
{
    return tl_value_is_integer(&term->number) && !term->quoted;
}

static inline bool test_field(TlEventTester *tester, const TlTerm *term)
{
    TlValue integer;
    if (compares_integers(term) && term->root != TL_ROOT_DETAILS && term->root != TL_ROOT_CONTEXT &&
        tl_decoder_read_integer(tester->decoder, tester->entry, term->path, &integer))
        return (term->accepts & tl_integer_compare(&integer, &term->number)) != 0;
    const TlValue *value = find_field(tester, term, TL_DECODE_FIELDS);
    if (value && tl_value_is_integer(value) && compares_integers(term))
        return (term->accepts & tl_integer_compare(value, &term->number)) != 0;
    if (value && tl_term_wants_symbols(term, value))
        value = find_field(tester, term, TL_DECODE_FIELDS | TL_DECODE_DETAILS);
    if (value)
        return tl_matcher_test(tester->matcher, term, value);
    int64_t gap = 0;
    return term->key == TL_KEY_GAP &&
           tl_gap_walk_measure(&tester->gaps, tester->track, *tester->entry, &gap) &&
           test_integer(tester, term, gap);
}

static bool test_label(TlEventTester *tester, const TlTerm *term)
{
    if (tester->parts & TL_DECODE_INLINED) { /* which would change the label */
        tester->parts &= ~(TlDecodeParts)TL_DECODE_INLINED;
        tester->event = NULL;
    }
    const TlEvent *event = decode(tester, TL_DECODE_LABEL);
    if (term->key == TL_KEY_NONE && event->entry.type >= TL_MAX_NAMED_TYPES &&
        test_string(tester, term, event->name))
        return true;
    bool matches = tl_matcher_test_text(tester->matcher, term, event->label->str, event->label->len);
    /* The window names a sample by its inlined function too. It answers to both labels: for != both must
     * differ. */
    bool needs_both = term->accepts & TL_ORDER_NONE;
    if (matches != needs_both || event->type->sampling == TL_SAMPLES_NOTHING)
        return matches;
    event = decode(tester, TL_DECODE_INLINED);
    return tl_matcher_test_text(tester->matcher, term, event->label->str, event->label->len);
}

static bool sift_label(TlEventTester *tester, const TlTerm *term)
{
    TlSifting *sifting = &tester->sifting;
    sifting->sieve = tester->plan->sieves[term->index];
    if (!sifting->sieve)
        return test_label(tester, term);
    TlVerdict verdict = tl_decoder_sift(tester->decoder, tester->entry, sifting);
    if (verdict != TL_VERDICT_ASK)
        return verdict == TL_VERDICT_KEEP;
    if (sifting->key[0] == 0)
        return test_label(tester, term);

    if (!tester->memos)
        tester->memos = g_new0(Memo, 1 << MEMO_BITS);
    uint16_t type = tester->entry->type;
    const uint64_t *key = sifting->key;
    uint64_t hash =
        tl_hash_mix(key[0] + key[2] * TL_HASH_SEED + (term->index << 16 | type), key[1] ^ key[3] << 7);
    Memo *memo = &tester->memos[hash >> (64 - MEMO_BITS)];
    /* Word by word, as they were just written: a wider load would stall. */
    if (memo->key[0] != key[0] || memo->key[1] != key[1] || memo->key[2] != key[2] ||
        memo->key[3] != key[3] || memo->term != term->index || memo->type != type) {
        *memo = (Memo){.term = (uint32_t)term->index, .type = type, .matches = test_label(tester, term)};
        memcpy(memo->key, key, sizeof memo->key);
    }
    return memo->matches;
}

/* Where there is no stack, a field of that name stands in. */
static bool test_stack(TlEventTester *tester, const TlTerm *term)
{
    const TlEvent *event = decode(tester, TL_DECODE_STACK | TL_DECODE_INLINED);
    return event->stack_depth > 0 ? tl_stack_term_test(tester->matcher, term, event)
                                  : test_field(tester, term);
}

/* Where the trace does not tell these, a field of the same name stands in. */
static bool test_origin(TlEventTester *tester, const TlTerm *term)
{
    const TlEvent *event = decode(tester, 0);
    if (term->key == TL_KEY_COMM)
        return event->comm ? test_string(tester, term, event->comm) : test_field(tester, term);
    int64_t id = term->key == TL_KEY_CPU ? event->cpu : term->key == TL_KEY_PID ? event->pid : event->tid;
    return id != TL_UNKNOWN ? test_integer(tester, term, id) : test_field(tester, term);
}

bool tl_event_tester_term(TlEventTester *tester, const TlTerm *term)
{
    TlVerdict verdict = tl_filter_plan_verdict(tester->plan, term, tester->track, tester->entry->type);
    if (verdict != TL_VERDICT_ASK)
        return verdict == TL_VERDICT_KEEP;
    switch (term->key) {
    case TL_KEY_FIELD:
    case TL_KEY_GAP:
        return test_field(tester, term);
    case TL_KEY_NAME:
        return test_string(tester, term, decode(tester, 0)->name);
    case TL_KEY_STACK:
        return test_stack(tester, term);
    case TL_KEY_LABEL:
    case TL_KEY_NONE:
        return sift_label(tester, term);
    default:
        return test_origin(tester, term);
    }
}

bool tl_event_tester_clause(TlEventTester *tester, const TlClause *clause)
{
    if (clause->term)
        return tl_event_tester_term(tester, clause->term) != clause->negated;
    bool decisive = clause->kind == TL_CLAUSE_ANY;
    for (const TlClause *part = clause->first_part; part; part = part->next) {
        if (tl_event_tester_clause(tester, part) == decisive)
            return decisive != clause->negated;
    }
    return decisive == clause->negated;
}

TlEventTester *tl_event_tester_new(const TlFilter *filter, const TlFilterPlan *plan,
                                   const TlAlignedTrace *aligned)
{
    /* The second one keeps the workers out of each other's cache lines. */
    TlEventTester *tester = g_new0(TlEventTester, 2);
    tester->plan = plan;
    tester->decoder = tl_decoder_new(aligned->trace);
    tester->matcher = tl_matcher_new(filter);
    tester->sifting.text = g_string_new(NULL);
    tester->gaps.index = aligned->grouping->index;
    return tester;
}

void tl_event_tester_free(TlEventTester *tester)
{
    tl_decoder_free(tester->decoder);
    tl_matcher_free(tester->matcher);
    g_string_free(tester->sifting.text, TRUE);
    tl_arena_clear(&tester->sifting.arena);
    g_free(tester->memos);
    g_free(tester);
}
