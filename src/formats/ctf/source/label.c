#include "formats/ctf/source/label.h"

#include "base/digits.h"
#include "base/text.h"
#include "formats/ctf/source/decode.h"

void tl_ctf_append_label(GString *label, const TlCtfEventClass *event_class, const TlValue *payload,
                         TlArena *arena)
{
    TlValue shown = *payload;
    if (event_class->meaning.has_quiet_fields) {
        shown = tl_value_container(NULL, TL_VALUE_STRUCT, arena, payload->length);
        for (uint32_t i = 0; i < payload->length; i++) {
            if (!event_class->payload->children[i].quiet)
                tl_value_add(&shown, payload->items[i]);
        }
    }
    tl_value_append_members(label, &shown, TL_CTF_MAX_LABEL);
}

/* Gives the end of the text, or NULL for anything but a usual number or name that is all there. */
static inline char *write_simple(char *at, const TlCtfField *field, TlCtfWalker *walker)
{
    uint64_t position = tl_ctf_align(walker->position, field->align);
    if (field->kind == TL_CTF_TEXT && field->length == TL_CTF_COMM_SIZE && field->unit == 1 &&
        !field->source) {
        uint64_t end = position + UINT64_C(8) * TL_CTF_COMM_SIZE;
        if (end > walker->end)
            return NULL;
        const char *text = (const char *)walker->bytes.data + position / 8;
        if (field->store) {
            walker->registers[field->store] = position / 8;
            walker->registers[field->store + 1] = TL_CTF_COMM_SIZE;
        }
        walker->position = end;
        memcpy(at, text, TL_CTF_COMM_SIZE);
        return at + strnlen(text, TL_CTF_COMM_SIZE);
    }
    if (field->kind != TL_CTF_INTEGER || field->is_enum || field->roles || field->base == 8 ||
        field->base == 2 || position + field->size > walker->end)
        return NULL;
    uint64_t bits = tl_ctf_load(walker->bytes, position, field);
    walker->registers[field->store] = bits;
    walker->position = position + field->size;
    bool is_negative = field->is_signed & ((int64_t)bits < 0);
    *at = '-';
    at += is_negative;
    bits = is_negative ? -bits : bits;
    if (field->base != 16)
        return tl_write_decimal(at, bits);
    at[0] = '0';
    at[1] = 'x';
    return tl_write_hex(at + 2, bits);
}

static bool append_member(GString *label, const TlCtfField *field, TlCtfWalker *walker, bool *is_cut)
{
    TlValue value;
    bool is_whole = tl_ctf_read(walker, field, &value);
    if (field->quiet || *is_cut)
        return is_whole;
    if (label->len > 0)
        g_string_append_c(label, ' ');
    *is_cut = label->len >= TL_CTF_MAX_LABEL;
    tl_text_append_string(label, *is_cut ? "…" : field->name);
    if (!*is_cut)
        tl_value_append(g_string_append_c(label, '='), &value, TL_CTF_MAX_LABEL);
    return is_whole;
}

bool tl_ctf_read_label(GString *label, const TlCtfEventClass *event_class, TlCtfWalker *walker)
{
    const TlCtfField *payload = event_class->payload;
    bool is_cut = false;
    walker->position = tl_ctf_align(walker->position, payload->align);
    for (uint32_t i = 0; i < payload->n_children; i++) {
        const TlCtfField *field = &payload->children[i];
        const TlCtfLead *lead = &event_class->leads[i];
        if (G_LIKELY(lead->length && !field->quiet && label->len + 1 < TL_CTF_MAX_LABEL)) {
            size_t is_first = label->len == 0;
            char *start = tl_text_reserve(label, TL_CTF_LEAD_SIZE + strlen("-0x") + TL_DIGITS_ROOM);
            memcpy(start, (const char *)lead + is_first, TL_CTF_LEAD_SIZE);
            char *end = write_simple(start + lead->length - is_first, field, walker);
            tl_text_commit(label, end ? end : start);
            if (end)
                continue;
        }
        if (!append_member(label, field, walker, &is_cut))
            return false;
    }
    return true;
}
