/* Decides which types of a trace begin and end which spans. */
#include "analysis/scope.h"
#include "analysis/spans/spans-private.h"
#include "analysis/spans/words.h"

#include <string.h>

static size_t trimmed_length(const char *name)
{
    size_t length = strlen(name);
    while (length > 0 && (name[length - 1] == ':' || name[length - 1] == ' '))
        length--;
    return length;
}

static bool has_events(const TlTrace *trace, size_t type)
{
    return tl_index_type_count(trace->grouping->index, (uint16_t)type) > 0;
}

bool tl_trace_find_type(const TlTrace *trace, const char *name, uint16_t *type)
{
    size_t length = trimmed_length(name);
    bool found = false;
    for (size_t i = 0; i < trace->n_types; i++) {
        const char *other = trace->types[i].name;
        bool alike = trimmed_length(other) == length && strncmp(other, name, length) == 0;
        if (alike && has_events(trace, i) && (!found || g_str_equal(other, name))) {
            *type = (uint16_t)i;
            found = true;
        }
    }
    return found;
}

/* What the two types of a pair have in common: the letter of their last words, and then their stem. It is
 * "cip4-lookup" for "ip4-lookup-call:". NULL if the name does not end in such a word. */
static char *family_key(const char *name, bool *begins)
{
    size_t length = trimmed_length(name);
    const TlSpanWord *word = tl_span_word_strip(name, &length);
    if (!word)
        return NULL;
    g_autofree char *stem = g_strndup(name, length);
    stem[trimmed_length(stem)] = '\0';
    *begins = word->begins;
    return *stem ? g_strdup_printf("%c%s", word->pair, stem) : NULL;
}

/* The stem where the types are named alike, since the rule then stands in for the automatic pair. */
static char *name_own_spans(const char *begin, const char *end)
{
    bool first_begins = false;
    bool second_begins = false;
    g_autofree char *begin_key = family_key(begin, &first_begins);
    g_autofree char *end_key = family_key(end, &second_begins);
    if (first_begins && !second_begins && g_strcmp0(begin_key, end_key) == 0)
        return g_strdup(begin_key + 1);
    return g_strdup_printf("%.*s → %.*s", (int)trimmed_length(begin), begin, (int)trimmed_length(end), end);
}

static bool has_rule(const TlSpans *spans, const TlOwnSpans *wanted, const char *field)
{
    for (const TlOwnSpans *own = spans->own; own < spans->own + spans->n_own; own++) {
        if (own->begin_type == wanted->begin_type && own->end_type == wanted->end_type &&
            g_strcmp0(own->rule->field, field) == 0)
            return true;
    }
    return false;
}

static void plan_own(TlSpans *spans, const TlSpanRule *rule)
{
    const TlTrace *trace = spans->trace;
    TlOwnSpans own = {0};
    if (!tl_trace_find_type(trace, rule->begin_type, &own.begin_type) ||
        !tl_trace_find_type(trace, rule->end_type, &own.end_type) || has_rule(spans, &own, rule->field))
        return;
    g_autofree char *name =
        name_own_spans(trace->types[own.begin_type].name, trace->types[own.end_type].name);
    own.name = tl_span_names_add(spans->names, name);
    own.rule = tl_span_rule_copy(rule);
    spans->own[spans->n_own++] = own;
}

static bool is_span_role(TlRole role)
{
    return role == TL_ROLE_BEGIN || role == TL_ROLE_END;
}

static void plan_by_format(TlSpans *spans, size_t type)
{
    const TlMeaning *meaning = &spans->meanings[type];
    /* A thread has one system call at a time, so an end need not be read unless events are missing. */
    bool end_is_certain = meaning->role == TL_ROLE_END && meaning->kind == TL_SPAN_SYSCALL &&
                          spans->trace->n_losses == 0 && spans->trace->n_blind_spots == 0 &&
                          !tl_trace_is_damaged(spans->trace);
    spans->steps[type] = (TlPairingStep){
        .begins = meaning->role == TL_ROLE_BEGIN,
        .ends = meaning->role == TL_ROLE_END,
        .exclusive = meaning->kind != TL_SPAN_FUNCTION,
        .family = meaning->kind,
        .name = meaning->name ? tl_span_names_add(spans->names, meaning->name) : TL_NO_NAME,
        .numbers = meaning->numbered && !end_is_certain ? meaning : NULL,
    };
}

/* A family is numbered after its first type, even if that has no events yet, so the numbers hold while a
 * trace grows. */
static void plan_by_name(TlSpans *spans, size_t type, GHashTable *families)
{
    bool begins = false;
    const char *alias = spans->meanings[type].name;
    g_autofree char *key = family_key(alias ? alias : spans->trace->types[type].name, &begins);
    if (!key)
        return;
    uint32_t family = GPOINTER_TO_UINT(g_hash_table_lookup(families, key));
    if (family == 0) {
        family = TL_FIRST_NAMED_FAMILY + (uint32_t)type;
        g_hash_table_insert(families, g_strdup(key), GUINT_TO_POINTER(family));
    }
    if (!has_events(spans->trace, type))
        return;
    uint32_t name = tl_span_names_add(spans->names, key + 1);
    spans->steps[type] = (TlPairingStep){.begins = begins,
                                         .ends = !begins,
                                         .is_named = begins && spans->meanings[type].naming,
                                         .family = family,
                                         .name = name};
}

typedef enum {
    HAS_BEGIN = 1,
    HAS_END = 2,
    HAS_BOTH = 3,
} Sides;

static Sides side_of(const TlPairingStep *step)
{
    return (step->begins ? HAS_BEGIN : 0) | (step->ends ? HAS_END : 0);
}

/* A pair is made only where both its types occur. Where one pair of types tells every system call by
 * number, the types of single calls would count each call twice. */
static void drop_unpaired(TlSpans *spans)
{
    size_t n_types = spans->trace->n_types;
    g_autofree uint8_t *by_name = g_new0(uint8_t, tl_span_names_count(spans->names) + 1);
    g_autofree uint8_t *by_family = g_new0(uint8_t, n_types + TL_FIRST_NAMED_FAMILY);
    uint8_t nameless[TL_FIRST_NAMED_FAMILY] = {0};
    for (const TlPairingStep *step = spans->steps; step < spans->steps + n_types; step++) {
        by_family[step->family] |= side_of(step);
        if (step->family < TL_FIRST_NAMED_FAMILY)
            *(step->name == TL_NO_NAME ? &nameless[step->family] : &by_name[step->name]) |= side_of(step);
    }
    for (TlPairingStep *step = spans->steps; step < spans->steps + n_types; step++) {
        bool paired = by_family[step->family] == HAS_BOTH;
        if (step->family < TL_FIRST_NAMED_FAMILY && step->name != TL_NO_NAME)
            paired = nameless[step->family] != HAS_BOTH &&
                     (nameless[step->family] | by_name[step->name]) == HAS_BOTH;
        if (!paired)
            *step = (TlPairingStep){0};
    }
}

/* A rule for the two types of an automatic pair would show each span twice. */
static void give_way(TlSpans *spans, TlOwnSpans *own)
{
    TlPairingStep *begin = &spans->steps[own->begin_type];
    const TlPairingStep *end = &spans->steps[own->end_type];
    own->replaces_pair = begin->begins && end->ends && begin->family == end->family &&
                         (begin->name == own->name || (begin->is_named && own->rule->name_field));
    own->only_names = own->replaces_pair && own->rule->name_field && !own->rule->field &&
                      begin->family >= TL_FIRST_NAMED_FAMILY;
    if (own->only_names) {
        begin->is_named = true;
        begin->name_field = own->rule->name_field;
    } else if (own->replaces_pair) {
        own->name = begin->name;
        *begin = (TlPairingStep){0};
    }
}

/* The end of a span that its begin has named fits whatever that name is. */
static void free_ends_of_named(TlSpans *spans)
{
    size_t n_types = spans->trace->n_types;
    g_autofree bool *is_named = g_new0(bool, n_types + TL_FIRST_NAMED_FAMILY);
    for (const TlPairingStep *step = spans->steps; step < spans->steps + n_types; step++)
        is_named[step->family] |= step->is_named;
    for (TlPairingStep *step = spans->steps; step < spans->steps + n_types; step++) {
        if (step->ends && is_named[step->family])
            step->name = TL_NO_NAME;
    }
}

void tl_spans_plan(TlSpans *spans, const GPtrArray *rules)
{
    const TlTrace *trace = spans->trace;
    spans->own = g_new0(TlOwnSpans, rules ? rules->len + 1 : 1);
    for (guint i = 0; rules && i < rules->len; i++)
        plan_own(spans, rules->pdata[i]);

    g_autoptr(GHashTable) families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    /* A thread can leave its CPU in the middle of any span but an interrupt. */
    bool only_interrupts = tl_grouping_splits_threads(spans->grouping, trace);
    spans->steps = g_new0(TlPairingStep, trace->n_types + 1);
    for (size_t type = 0; type < trace->n_types; type++) {
        TlMeaning *meaning = &spans->meanings[type];
        if ((meaning->has_spans || meaning->has_id_spans) && !meaning->reader) {
            meaning->has_spans &= !only_interrupts;
            continue;
        }
        if (only_interrupts && meaning->kind != TL_SPAN_IRQ && meaning->kind != TL_SPAN_SOFTIRQ)
            continue;
        if (is_span_role(meaning->role))
            plan_by_format(spans, type);
        else if (trace->types[type].kind == TL_KIND_EVENT)
            plan_by_name(spans, type, families);
    }
    for (TlOwnSpans *own = spans->own; own < spans->own + spans->n_own; own++)
        give_way(spans, own);
    drop_unpaired(spans);
    free_ends_of_named(spans);
    /* The name of a numbered type only serves to find its partner: the events name their spans. */
    for (size_t type = 0; type < trace->n_types; type++) {
        if (spans->meanings[type].numbered)
            spans->steps[type].name = TL_NO_NAME;
    }
}
