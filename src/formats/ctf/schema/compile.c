#include "formats/ctf/schema/compile.h"

static bool is_in_context(const TlCtfField *context, TlCtfRegister number)
{
    for (uint32_t i = 0; number && context && i < context->n_children; i++) {
        if (context->children[i].store == number)
            return true;
    }
    return number == 0;
}

static bool allows_fast_path(const TlCtfStreamClass *stream_class, const TlCtfMeaning *meaning)
{
    const TlCtfField *context = stream_class->common_context;
    return stream_class->context_plan.is_fixed && !meaning->report && !meaning->previous.tid &&
           !meaning->next.tid && is_in_context(context, meaning->own.tid) &&
           is_in_context(context, meaning->own.name) && is_in_context(context, meaning->pid) &&
           is_in_context(context, meaning->cpu) && is_in_context(context, meaning->pid_ns);
}

static void note_thread_field(struct TlCtfThreadPlace *place, TlCtfThreadFields fields,
                              const TlCtfField *field, uint64_t position)
{
    if (position % 8 || position / 8 > UINT16_MAX)
        return;
    if (field->store == fields.tid && field->size == 32 && field->is_signed && !field->big_endian &&
        !field->reversed)
        place->tid = (uint16_t)(position / 8);
    else if (field->store == fields.name && field->length == TL_CTF_COMM_SIZE)
        place->name = (uint16_t)(position / 8);
}

/* For an event that starts on a byte and has the usual header. The fast path has no use for the values that
 * the plan stores. */
static TlCtfShortcut measure(const TlCtfStreamClass *stream_class, const TlCtfEventClass *event,
                             TlCtfSwitchPlan *places)
{
    const TlCtfShortcut by_plan = {.plan = event->plan, .type = event->type, .pass = TL_CTF_PASS_BY_PLAN};
    const TlCtfContextPlan *context = &stream_class->context_plan;
    uint32_t known = MAX(stream_class->header_plan.align, 8);
    uint64_t position = tl_ctf_align(stream_class->header_plan.bits, context->align) + context->bits;
    TlCtfShortcut shortcut = {.plan = event->plan, .type = event->type, .pass = TL_CTF_PASS_FIXED};
    for (const TlCtfStep *step = event->plan; context->align <= known && step->align_mask < known; step++) {
        position = tl_ctf_align(position, step->align_mask + 1) + step->skip;
        bool fits = position % 8 == 0 && position / 8 <= UINT16_MAX;
        bool is_after_string = shortcut.pass == TL_CTF_PASS_STRING;
        if (step->action == TL_CTF_STEP_END && fits) {
            *(is_after_string ? &shortcut.rest : &shortcut.size) = (uint16_t)(position / 8);
            return shortcut;
        }
        if (step->action == TL_CTF_STEP_STRING && fits && !is_after_string) {
            shortcut.pass = TL_CTF_PASS_STRING;
            shortcut.size = (uint16_t)(position / 8);
            position = 0;
            known = 8;
        } else if (step->action == TL_CTF_STEP_STORE_INTEGER || step->action == TL_CTF_STEP_STORE_TEXT) {
            note_thread_field(&places->previous, event->meaning.previous, step->field, position);
            note_thread_field(&places->next, event->meaning.next, step->field, position);
        } else if (step->action != TL_CTF_STEP_MOVE) {
            break;
        }
    }
    return by_plan;
}

/* Whether the switch says nothing but who leaves and who comes. */
static bool is_plain_switch(const TlCtfStreamClass *stream_class, const TlCtfMeaning *meaning,
                            const TlCtfSwitchPlan *places)
{
    return places->previous.tid && places->previous.name && places->next.tid && places->next.name &&
           !stream_class->switch_plan.next.tid && stream_class->context_plan.is_fixed && !meaning->report &&
           meaning->own.tid == meaning->previous.tid && meaning->own.name == meaning->previous.name &&
           !(meaning->pid | meaning->cpu | meaning->pid_ns | meaning->inner_ns);
}

static TlCtfShortcut compile_shortcut(TlCtfStreamClass *stream_class, const TlCtfEventClass *event)
{
    TlCtfSwitchPlan places = {0};
    TlCtfShortcut shortcut = measure(stream_class, event, &places);
    if (shortcut.pass == TL_CTF_PASS_FIXED && is_plain_switch(stream_class, &event->meaning, &places)) {
        stream_class->switch_plan = places;
        shortcut.pass = TL_CTF_PASS_SWITCH;
    } else if (!event->allows_fast_path) {
        shortcut.pass = TL_CTF_PASS_SLOWLY;
    }
    return shortcut;
}

static const TlCtfLead *compile_leads(const TlCtfField *payload, TlArena *arena)
{
    if (!payload || payload->kind != TL_CTF_STRUCT || payload->is_sequence)
        return NULL;
    TlCtfLead *leads = tl_arena_new0(arena, TlCtfLead, payload->n_children);
    for (uint32_t i = 0; i < payload->n_children; i++) {
        size_t length = strlen(payload->children[i].name);
        if (length + 2 > TL_CTF_LEAD_SIZE)
            continue;
        leads[i].text[0] = ' ';
        memcpy(leads[i].text + 1, payload->children[i].name, length);
        leads[i].text[length + 1] = '=';
        leads[i].length = (uint8_t)(length + 2);
    }
    return leads;
}

static void compile_event_class(TlCtfStreamClass *stream_class, TlCtfEventClass *event, TlArena *arena)
{
    tl_ctf_field_measure(event->context);
    tl_ctf_field_measure(event->payload);
    event->plan = tl_ctf_plan_new(arena, event->context, event->payload);
    event->leads = compile_leads(event->payload, arena);
    for (uint32_t i = 0; event->payload && i < event->payload->n_children; i++)
        event->has_addresses |= event->payload->children[i].is_address;
    event->allows_fast_path = allows_fast_path(stream_class, &event->meaning);
    if (event->id < stream_class->n_direct)
        stream_class->direct[event->id] = event;
    if (event->id < stream_class->n_shortcuts)
        stream_class->shortcuts[event->id] = compile_shortcut(stream_class, event);
}

static void compile_stream_class(TlCtfStreamClass *stream_class, TlArena *arena)
{
    tl_ctf_field_measure(stream_class->packet_context);
    tl_ctf_field_measure(stream_class->event_header);
    tl_ctf_field_measure(stream_class->common_context);
    stream_class->header_plan = tl_ctf_plan_header(stream_class->event_header);
    stream_class->context_plan = tl_ctf_plan_context(stream_class->common_context);
    stream_class->common_steps = tl_ctf_plan_new(arena, stream_class->common_context, NULL);
    unsigned roles =
        tl_ctf_field_roles(stream_class->packet_context) | tl_ctf_field_roles(stream_class->event_header);
    stream_class->dated_by_end = stream_class->clock && roles & TL_CTF_ROLE(END_TIME) &&
                                 !(roles & (TL_CTF_ROLE(BEGIN_TIME) | TL_CTF_ROLE(TIME)));
    if (stream_class->n_events == 0)
        return;

    uint64_t last_id = stream_class->events[stream_class->n_events - 1]->id;
    stream_class->n_direct = MIN(last_id, stream_class->n_events * 8 + 256) + 1;
    stream_class->direct = tl_arena_new0(arena, TlCtfEventClass *, stream_class->n_direct);
    stream_class->n_shortcuts = MIN(stream_class->n_direct, stream_class->header_plan.n_ids);
    stream_class->shortcuts = tl_arena_new0(arena, TlCtfShortcut, stream_class->n_shortcuts);
    for (size_t i = 0; i < stream_class->n_events; i++)
        compile_event_class(stream_class, stream_class->events[i], arena);
}

void tl_ctf_schema_compile(TlCtfSchema *schema)
{
    tl_ctf_field_measure(schema->packet_header);
    for (unsigned i = 0; i < schema->stream_classes->len; i++)
        compile_stream_class(schema->stream_classes->pdata[i], &schema->arena);
}
