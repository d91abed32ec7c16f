/* A form's id is the event's code. */
#include "formats/cpel/sift.h"

#include "formats/common/sifting.h"
#include "formats/cpel/render.h"

#define UNDEFINED_CODE UINT64_MAX
#define MAX_NAMES_TRIED (1 << 20)

static void describe_form(TlSieve *sieve, const char *name, uint64_t id, TlBytes format)
{
    if (!tl_sieve_begin_form(sieve, name, id, TL_MAX_LABEL))
        return;
    for (TlDirective directive; tl_sieve_next_directive(sieve, &format, &directive);) {
        TlDirective *kept = tl_arena_new0(tl_sieve_arena(sieve), TlDirective, 1);
        *kept = directive;
        if (tl_directive_base(kept))
            tl_sieve_add_integer(sieve, kept, kept);
        else
            tl_sieve_add_field(sieve, NULL, SIZE_MAX, kept);
    }
    tl_sieve_end_form(sieve);
}

static void describe(void *source, TlSieve *sieve)
{
    const TlCpelLog *log = source;
    if ((uint64_t)log->codes->len * log->tables->len > MAX_NAMES_TRIED)
        return;
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; i < log->codes->len; i++) {
        const TlCpelDefinition *code = &g_array_index(log->codes, TlCpelDefinition, i);
        guint n_names = tl_cpel_format_uses_strings(code->text) ? log->tables->len : 1;
        for (guint table = 0; table < n_names; table++) {
            tl_cpel_append_name(g_string_truncate(name, 0), log, table, code->key);
            describe_form(sieve, name->str, code->key, code->datum_format);
            /* Codes without a definition have such names, and no label. */
            if (name->str[0] == 'E' && !name->str[1 + strspn(name->str + 1, TL_DECIMAL_CHARACTERS)])
                describe_form(sieve, name->str, UNDEFINED_CODE, (TlBytes){0});
        }
    }
}

static TlVerdict sift(void *source, void *scratch G_GNUC_UNUSED, const TlEntry *entry, TlSifting *sifting)
{
    const TlCpelLog *log = source;
    const TlCpelEvents *section = tl_cpel_log_section_of(log, entry->locator);
    const TlCpelEntry event = tl_cpel_entry(tl_cpel_events_at(section, entry->locator), log->big_endian);
    const TlLabelForm *form = tl_sieve_form(sifting->sieve, entry->type, event.code);
    TlVerdict verdict = form->verdict;
    for (size_t i = 0; i < form->n_fields && verdict == TL_VERDICT_DROP; i++) {
        const TlDirective *directive = form->fields[i].detail;
        if (tl_directive_is_signed(directive))
            verdict = tl_sift_integer(sifting, &form->fields[i], directive, (uint64_t)(int32_t)event.datum);
        else if (directive->letter != 's' && tl_directive_base(directive))
            verdict = tl_sift_integer(sifting, &form->fields[i], directive, event.datum);
        else
            verdict = TL_VERDICT_ASK; /* strings and symbols recur, so the key settles them */
    }
    sifting->key[0] = (uint64_t)section->table + 1;
    sifting->key[1] = (uint64_t)event.code << 32 | event.datum;
    return verdict;
}

const TlSieveClass tl_cpel_sieve_class = {describe, sift};
