/* A label lists the members of the payload. A form's id is the address of its event class, and a field's
 * detail is its member. */
#include "formats/ctf/source/sift.h"

#include "base/text.h"
#include "formats/ctf/source/decode.h"
#include "formats/ctf/source/source.h"

#define MAX_NUMBER_LENGTH sizeof "-2.2250738585072014e-308"

static void add_characters(GString *characters, const char *text)
{
    for (; *text; text++) {
        if (!strchr(characters->str, *text))
            g_string_append_c(characters, *text);
    }
}

/* Adds all that a value of the field may be written with. False if that is anything. */
static bool gather_characters(const TlCtfField *field, GString *characters)
{
    if (field->kind == TL_CTF_STRING || field->kind == TL_CTF_TEXT ||
        (field->kind == TL_CTF_ARRAY && field->unit))
        return false;
    if (tl_ctf_field_is_integer(field)) {
        add_characters(characters, field->base == 16  ? TL_HEX_CHARACTERS
                                   : field->base == 2 ? "-01b"
                                                      : TL_DECIMAL_CHARACTERS);
        for (uint32_t i = 0; field->is_enum && i < field->n_ranges; i++) {
            add_characters(characters, "|");
            add_characters(characters, field->ranges[i].label);
        }
        return true;
    }
    add_characters(characters, field->kind == TL_CTF_REAL       ? TL_REAL_CHARACTERS
                               : field->kind == TL_CTF_BOOLEAN  ? "truefals"
                               : field->kind == TL_CTF_OPTIONAL ? "nul"
                                                                : "[]{}=, ");
    for (uint32_t i = 0; i < field->n_children; i++) {
        if (field->kind == TL_CTF_STRUCT)
            add_characters(characters, field->children[i].name);
        if (!gather_characters(&field->children[i], characters))
            return false;
    }
    return true;
}

static size_t max_length(const TlCtfField *field)
{
    if (field->kind == TL_CTF_TEXT && !field->source && field->unit == 1)
        return field->length;
    bool is_number = field->kind == TL_CTF_REAL || (tl_ctf_field_is_integer(field) && field->base != 2);
    size_t length = is_number ? MAX_NUMBER_LENGTH : SIZE_MAX;
    for (uint32_t i = 0; is_number && field->is_enum && i < field->n_ranges; i++)
        length += strlen(field->ranges[i].label) + 1;
    return length;
}

static void describe_payload(const TlCtfSource *source, const TlCtfEventClass *event_class, TlSieve *sieve)
{
    const TlCtfField *payload = event_class->payload;
    g_autoptr(GString) characters = g_string_new(NULL);
    bool is_first = true;
    for (uint32_t i = 0; payload && i < payload->n_children; i++) {
        const TlCtfField *member = &payload->children[i];
        if (member->quiet && event_class->meaning.has_quiet_fields)
            continue;
        tl_sieve_add_literal(sieve, " ", !is_first);
        is_first = false;
        tl_sieve_add_literal(sieve, member->name, strlen(member->name));
        tl_sieve_add_literal(sieve, "=", 1);
        if (member->is_address && source->has_mappings)
            tl_sieve_add_field(sieve, NULL, SIZE_MAX, member);
        else
            tl_sieve_add_field(
                sieve, gather_characters(member, g_string_truncate(characters, 0)) ? characters->str : NULL,
                max_length(member), member);
    }
}

static bool has_regular_label(const TlCtfSchema *schema, const TlCtfField *payload)
{
    for (guint i = 0; schema->draft && i < schema->stream_classes->len; i++) {
        if (((const TlCtfStreamClass *)schema->stream_classes->pdata[i])->has_missing_fields)
            return false;
    }
    return !payload || (payload->kind == TL_CTF_STRUCT && !payload->is_sequence);
}

static void describe(void *data, TlSieve *sieve)
{
    const TlCtfSource *source = data;
    for (guint number = 0; number < source->schemas->len; number++) {
        const TlCtfSchema *schema = source->schemas->pdata[number];
        for (guint i = 0; i < schema->event_classes->len; i++) {
            const TlCtfEventClass *event_class = schema->event_classes->pdata[i];
            if (!tl_sieve_begin_form(sieve, event_class->name, (uintptr_t)event_class, TL_CTF_MAX_LABEL))
                continue;
            if (has_regular_label(schema, event_class->payload))
                describe_payload(source, event_class, sieve);
            else
                tl_sieve_add_field(sieve, NULL, SIZE_MAX, NULL);
            tl_sieve_end_form(sieve);
        }
    }
}

static inline bool is_simple_integer(const TlCtfField *member)
{
    return member->kind == TL_CTF_INTEGER && !member->store && !member->is_enum;
}

/* These two spare the commonest members the walker's generality. */
static inline bool skip_member(TlCtfWalker *walker, const TlCtfField *member)
{
    if (!member->plain)
        return tl_ctf_skip(walker, member);
    walker->position = tl_ctf_align(walker->position, member->align) + member->bits;
    return walker->position <= walker->end;
}

static inline TlVerdict sift_member(TlCtfWalker *walker, const TlLabelField *field, TlSifting *sifting)
{
    const TlCtfField *member = field->detail;
    TlValue value;
    if (is_simple_integer(member)) {
        if (!skip_member(walker, member))
            return TL_VERDICT_ASK;
        uint64_t bits = tl_ctf_load(walker->bytes, walker->position - member->size, member);
        value = tl_value_scalar(NULL, member->is_signed ? TL_VALUE_INT : TL_VALUE_UINT, member->base, bits);
    } else {
        tl_arena_reset(walker->arena);
        if (!tl_ctf_read(walker, member, &value))
            return TL_VERDICT_ASK;
    }
    return tl_sift_value(sifting, field, &value, TL_CTF_MAX_LABEL);
}

/* The entries and exits of functions have only a few addresses, which recur. */
static void set_key(const TlCtfSource *source, const TlCtfPayload *event, const TlEntry *entry, uint64_t *key)
{
    TlCtfWalker *walker = event->walker;
    const TlCtfField *payload = event->event_class->payload;
    if (payload->n_children > TL_SIEVE_KEY_WORDS - 2)
        return;
    for (uint32_t i = 0; i < payload->n_children; i++) {
        const TlCtfField *member = &payload->children[i];
        walker->position = tl_ctf_align(walker->position, member->align) + member->size;
        if (member->kind != TL_CTF_INTEGER || walker->position > walker->end)
            return;
        key[2 + i] = walker->registers[member->store] =
            tl_ctf_load(walker->bytes, walker->position - member->size, member);
    }
    const TlCtfStreamClass *stream_class = event->packet->stream_class;
    TlCtfOwner owner = tl_ctf_event_owner(source, walker, &event->event_class->meaning, stream_class->schema,
                                          stream_class->clock ? entry->time : (int64_t)entry->locator);
    tl_resolver_seek(event->resolver, owner.address_space, (TlMoment){entry->time, entry->locator}, 0);
    key[1] = tl_resolver_space_identity(event->resolver, false);
    key[0] = (uintptr_t)event->event_class;
}

static TlVerdict sift(void *source, void *scratch, const TlEntry *entry, TlSifting *sifting)
{
    TlCtfPayload event;
    if (!tl_ctf_enter_payload(source, scratch, entry->locator, &event))
        return TL_VERDICT_ASK;
    const TlLabelForm *form = tl_sieve_form(sifting->sieve, entry->type, (uintptr_t)event.event_class);
    if (form->n_fields == 0)
        return form->verdict;
    if (!event.event_class->payload || !form->fields->detail) /* its label is not regular */
        return TL_VERDICT_ASK;
    event.walker->arena = &sifting->arena;
    const TlCtfField *member = event.event_class->payload->children;
    TlVerdict verdict = TL_VERDICT_DROP;
    for (size_t i = 0; i < form->n_fields && verdict == TL_VERDICT_DROP; i++, member++) {
        const TlCtfField *wanted = form->fields[i].detail;
        if (wanted->is_address && event.resolver) {
            if (i == 0) /* the walker is still at the start */
                set_key(source, &event, entry, sifting->key);
            return TL_VERDICT_ASK;
        }
        for (; member < wanted; member++) {
            if (!skip_member(event.walker, member))
                return TL_VERDICT_ASK;
        }
        verdict = sift_member(event.walker, &form->fields[i], sifting);
    }
    return verdict;
}

const TlSieveClass tl_ctf_sieve_class = {describe, sift};
