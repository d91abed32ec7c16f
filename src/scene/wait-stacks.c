#include "scene/wait-stacks.h"

#include "analysis/sched/waits.h"
#include "base/text.h"
#include "scene/describe.h"
#include "scene/details.h"
#include "scene/row-kind.h"
#include "scene/wake-chain.h"

#include <glib/gi18n.h>

#define BRIEF_FRAMES 3
#define MAX_NAME_BYTES 80
#define STACK_PARTS (TL_DECODE_STACK | TL_DECODE_LINES | TL_DECODE_INLINED | TL_DECODE_NO_WAIT)

static bool find_leaving(const TlScene *scene, const TlIntervalRef *ref, TlEventRef *event)
{
    const TlRowClass *class = tl_row_class(ref->lane.kind);
    *event = (TlEventRef){.trace_id = ref->lane.trace_id, .track = ref->lane.owner};
    return class->is_wait && class->is_wait(ref) &&
           tl_wait_stack_event(scene->content->whole->traces[event->trace_id].trace,
                               scene->analyses->traces[event->trace_id].grouping, event->track,
                               class->thread(scene->analyses, ref), &ref->interval, &event->entry);
}

/* The event is good only for decoding: its track is not looked for. */
static const TlWakeup *find_waking(const TlScene *scene, const TlIntervalRef *ref, TlEventRef *event)
{
    const TlWakeup *wakeup = tl_wake_chain_wakeup(scene, ref);
    if (wakeup)
        *event = (TlEventRef){.entry = tl_wakeup_entry(wakeup), .trace_id = ref->lane.trace_id};
    return wakeup;
}

static bool is_in_c_library(const TlFrame *frame)
{
    const char *slash = frame->module ? strrchr(frame->module, '/') : NULL;
    return slash && (g_str_has_prefix(slash, "/libc.") || g_str_has_prefix(slash, "/libc-") ||
                     g_str_has_prefix(slash, "/libpthread") || g_str_has_prefix(slash, "/ld-musl"));
}

/* All waits end in the same few functions of the kernel and the C library. The story begins with the one that
 * the program called. */
static size_t first_telling_frame(const TlEvent *event)
{
    size_t at = 0;
    while (at < event->stack_depth && event->stack[at].in_kernel)
        at++;
    if (at == event->stack_depth) { /* a thread of the kernel */
        for (at = 0; at + 1 < event->stack_depth && event->stack[at].symbol &&
                     strstr(event->stack[at].symbol, "sched");)
            at++;
        return at;
    }
    size_t user = at;
    while (at + 1 < event->stack_depth && is_in_c_library(&event->stack[at]) &&
           is_in_c_library(&event->stack[at + 1]))
        at++;
    return at + 1 < event->stack_depth ? at : user;
}

static void append_frame(GString *text, const TlFrame *frame)
{
    if (frame->symbol) {
        size_t length = strlen(frame->symbol);
        tl_text_append_printable(text, frame->symbol, MIN(length, MAX_NAME_BYTES));
        g_string_append(text, length > MAX_NAME_BYTES ? "…" : "");
    } else {
        tl_text_append_hex(text, frame->address);
    }
    if (!frame->file || is_in_c_library(frame))
        return;
    g_autofree char *base = g_path_get_basename(frame->file);
    g_autofree char *file = tl_text_printable(base);
    g_string_append_printf(text, " (%s:%u)", file, frame->line);
}

static void add_brief(TlDescription *description, const TlScene *scene, const char *name, TlEventRef ref)
{
    const TlEvent *event = tl_scene_decode(scene, ref, STACK_PARTS);
    if (event->provisional)
        g_array_append_val(description->provisional, ref);
    if (event->provisional || event->stack_depth == 0)
        return;
    GString *text = g_string_new(NULL);
    size_t first = first_telling_frame(event);
    for (size_t at = first; at < MIN(first + BRIEF_FRAMES, event->stack_depth); at++)
        append_frame(g_string_append(text, at > first ? " ← " : ""), &event->stack[at]);
    tl_description_add(description, name, g_string_free(text, FALSE));
}

void tl_description_add_wait_stacks(TlDescription *description, const TlScene *scene,
                                    const TlIntervalRef *ref)
{
    TlEventRef event;
    if (find_leaving(scene, ref, &event))
        add_brief(description, scene, _("Waits in"), event);
    /* Under an interrupt lies the stack of a thread that had no part in the wake-up. */
    const TlWakeup *wakeup = find_waking(scene, ref, &event);
    if (wakeup && wakeup->cause == TL_WAKE_THREAD)
        add_brief(description, scene, _("Woken from"), event);
}

/* The kernel's frames fold into one line, so that the program's are in view. */
static void add_stack(GArray *details, const char *heading, const TlEvent *event)
{
    size_t n_kernel = 0;
    while (n_kernel < event->stack_depth && event->stack[n_kernel].in_kernel)
        n_kernel++;
    if (event->stack_depth == 0)
        return;
    tl_details_add(details, 0, heading, "");
    if (n_kernel == event->stack_depth)
        n_kernel = 0;
    if (n_kernel > 0) {
        g_autofree char *count = tl_describe_count(n_kernel, "%s frame", "%s frames");
        tl_details_add(details, 1, _("Kernel"), count)->is_folded = true;
    }
    tl_details_add_frames(details, 2, event, 0, n_kernel);
    tl_details_add_frames(details, 1, event, n_kernel, event->stack_depth);
}

void tl_details_add_wait_stacks(GArray *details, const TlScene *scene, const TlIntervalRef *ref)
{
    TlEventRef event;
    if (find_leaving(scene, ref, &event))
        add_stack(details, _("Its stack"), tl_scene_decode(scene, event, STACK_PARTS));
    const TlWakeup *wakeup = find_waking(scene, ref, &event);
    if (wakeup && wakeup->cause == TL_WAKE_THREAD)
        add_stack(details, _("Waker's stack"), tl_scene_decode(scene, event, STACK_PARTS));
}
