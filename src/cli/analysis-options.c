#include "cli/analysis-options.h"

#include "analysis/sources/sources.h"
#include "analysis/spans/spans.h"
#include "base/text.h"
#include "model/record/event-key.h"
#include "open/usage.h"

#include <stdio.h>

#define EVENTS_TRIED 64

static bool type_has_field(const TlAlignedTrace *aligned, uint16_t type, const char *field)
{
    g_autoptr(TlDecoder) decoder = tl_decoder_new(aligned->trace);
    unsigned tried = 0;
    for (size_t track = 0; track < aligned->grouping->n_tracks && tried < EVENTS_TRIED; track++) {
        TlCursor cursor = tl_index_cursor(aligned->grouping->index, track, 0);
        for (TlEntry entry; tried < EVENTS_TRIED && tl_cursor_next(&cursor, &entry);) {
            if (entry.type != type)
                continue;
            TlValue value;
            if (tl_event_get(tl_decoder_decode(decoder, entry, tl_event_key_parts(field)), field, &value))
                return true;
            tried++;
        }
    }
    return false;
}

static bool check_type(const TlTimeline *timeline, const char *option, const char *name, const char *field,
                       GError **error)
{
    bool found = false;
    for (const TlAlignedTrace *aligned = timeline->traces;
         name && aligned < timeline->traces + timeline->n_traces; aligned++) {
        uint16_t type = 0;
        if (!tl_trace_find_type(aligned->trace, name, &type))
            continue;
        if (!field || g_str_equal(field, "label") || type_has_field(aligned, type, field))
            return true;
        found = true;
    }
    if (found)
        return tl_usage_error(error, "%s: events of the type \"%s\" have no field \"%s\".", option, name,
                              field);
    return !name || tl_usage_error(error, "%s: there are no events of the type \"%s\".", option, name);
}

static bool check_track_by(const TlTimeline *timeline, const char *field, GError **error)
{
    for (size_t i = 0; field && i < timeline->n_traces; i++) {
        /* The grouping may have only the records of a range. */
        if (tl_grouping_has_values(timeline->traces[i].grouping) ||
            tl_trace_has_field(timeline->traces[i].trace, field))
            return true;
    }
    return !field || tl_usage_error(error, "--track-by: no event has a field \"%s\".", field);
}

static bool check_profile(const TlTimeline *timeline, const char *name, GError **error)
{
    if (g_strcmp0(name, TL_PROFILE_SPANS) == 0)
        return true;
    if (g_strcmp0(name, TL_PROFILE_OFF_CPU) == 0)
        return tl_timeline_has_waits(timeline) ||
               tl_usage_error(error, "--profile=off-cpu: no event here has the stack of a wait. \"perf "
                                     "record -g -e sched:sched_switch --switch-events\" records them.");
    g_autoptr(GArray) types = name ? tl_profile_types(timeline) : NULL;
    if (!name || tl_profile_types_find(types, name))
        return true;
    if (types->len == 0)
        return tl_usage_error(error,
                              "--profile: no event here has a call stack. --profile=spans needs none.");
    g_autofree char *names = tl_profile_types_list(types, NULL);
    return tl_usage_error(
        error, "--profile needs off-cpu, spans or one of the types with call stacks (%s), not \"%s\".", names,
        name);
}

static void note_profile_trace(const TlScope *scope, const TlProfileType *type)
{
    size_t count = 0;
    for (uint32_t number = 1; number <= scope->timeline->n_traces; number++) {
        g_autoptr(GArray) own = tl_profile_types_of_trace(scope->timeline, number);
        count += scope->source || (type && tl_profile_types_find(own, type->name));
    }
    if (count > 1 && scope->profile_trace == TL_FIRST_TRACE_WITH_STACKS)
        fputs("tracelane: note: This is the profile of only the first trace that has such stacks. "
              "--profile-trace=N "
              "chooses another, --profile-trace=all adds them up, and \"tracelane diff\" compares two.\n",
              stderr);
}

void tl_note_profile_type(const TlScope *scope)
{
    bool is_of_one = scope->profile_trace > 0 && (size_t)scope->profile_trace <= scope->timeline->n_traces;
    g_autoptr(GArray) types =
        tl_profile_types_of_trace(scope->timeline, is_of_one ? (uint32_t)scope->profile_trace : 0);
    note_profile_trace(scope, tl_profile_types_find(types, scope->profile));
    bool has_waits = tl_timeline_has_waits(scope->timeline);
    if (scope->profile || (types->len < 2 && !has_waits))
        return;
    const TlProfileType *type = tl_profile_types_find(types, NULL);
    g_autofree char *name = tl_text_printable(type->name);
    g_autofree char *others = tl_profile_types_list(types, type);
    fprintf(stderr, "tracelane: note: This is the profile of %s. --profile=TYPE chooses another: %s%s%s.\n",
            name, others, *others && has_waits ? ", " : "", has_waits ? TL_PROFILE_OFF_CPU : "");
}

bool tl_check_analysis_options(const TlOptions *options, const TlTimeline *timeline, GError **error)
{
    for (guint i = 0; i < options->span_rules->len; i++) {
        const TlSpanRule *rule = options->span_rules->pdata[i];
        g_autofree char *begin_key = tl_span_rule_key(rule, true);
        g_autofree char *end_key = tl_span_rule_key(rule, false);
        if (!check_type(timeline, "--span", rule->begin_type, begin_key, error) ||
            !check_type(timeline, "--span", rule->end_type, end_key, error) ||
            !check_type(timeline, "--span", rule->begin_type, rule->name_field, error))
            return false;
    }
    return check_track_by(timeline, options->track_by, error) &&
           check_profile(timeline, options->profile, error) &&
           check_type(timeline, "--ready", options->sched_rule.ready, NULL, error) &&
           check_type(timeline, "--running", options->sched_rule.running, NULL, error);
}

void tl_note_idle_filter(const TlOptions *options, const TlContent *const *contents, size_t count)
{
    /* The last snapshot of a followed trace may no longer have the records that matched. */
    bool is_idle = options->filter && contents[0]->matches && !options->follow;
    bool has_range = false;
    for (const TlContent *const *content = contents; content < contents + count; content++) {
        has_range |= (*content)->from != INT64_MIN || (*content)->to != INT64_MAX;
        for (size_t i = 0; i < (*content)->shown->n_traces; i++)
            is_idle &= tl_index_total((*content)->shown->traces[i].index) == 0;
    }
    if (contents[0]->missing_key)
        fprintf(stderr, "tracelane: note: %s\n", contents[0]->missing_key);
    else if (is_idle)
        fprintf(stderr, "tracelane: note: No record %smatches the filter.\n",
                has_range ? "in the range " : "");
}
