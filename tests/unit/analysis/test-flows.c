#include "analysis/flows.h"
#include "support/suite.h"
#include "support/synthetic.h"

#define N_EVENTS 500

typedef struct {
    TlSyntheticEvent events[N_EVENTS];
    TlSyntheticMeaning meanings[N_EVENTS];
    TlLoss loss;
    int sources[N_EVENTS]; /* the naive twin: where the flow to each event comes from, or -1 */
} Script;

static TlFlowPoint point_of(const Script *script, int event)
{
    return script->meanings[event].flows[0];
}

/* Of the events with the id and the time of `event`, from `first` on: the first start, or -1. */
static int find_start(const Script *script, int event, int first)
{
    for (int i = first; i < N_EVENTS && script->events[i].time <= script->events[event].time; i++) {
        TlFlowPoint point = point_of(script, i);
        if (script->events[i].time == script->events[event].time && point.id == point_of(script, event).id &&
            point.leaves && !point.arrives)
            return i;
    }
    return -1;
}

/* Events of one time take their turns by this: a start, the steps after it, the ends after it. */
static int turn_of(const Script *script, int event, bool is_under_way)
{
    int start = find_start(script, event, 0), n_starts = start >= 0 && !is_under_way;
    for (start = n_starts ? find_start(script, event, start + 1) : start; start >= 0 && start <= event;
         start = find_start(script, event, start + 1))
        n_starts++;
    TlFlowPoint point = point_of(script, event);
    return (n_starts * 3 + point.arrives + !point.leaves) * N_EVENTS + event;
}

static void join_naively(Script *script, uint64_t id)
{
    bool is_done[N_EVENTS] = {0}, is_under_way = false;
    int queue[N_EVENTS], length = 0, n_taken = 0;
    for (int previous = -1;;) {
        int next = -1;
        for (int i = 0; i < N_EVENTS; i++) {
            if (is_done[i] || point_of(script, i).id != id)
                continue;
            if (next < 0 && (previous < 0 || script->events[previous].time < script->events[i].time))
                is_under_way = n_taken < length;
            if (next < 0 || (script->events[i].time == script->events[next].time &&
                             turn_of(script, i, is_under_way) < turn_of(script, next, is_under_way)))
                next = i;
        }
        if (next < 0)
            return;
        TlFlowPoint point = point_of(script, next);
        int source = length > 0 ? queue[MIN(n_taken, length - 1)] : -1;
        bool crosses_loss = source >= 0 && script->events[source].time < script->loss.time &&
                            script->events[next].time > script->loss.time;
        script->sources[next] = point.arrives && !crosses_loss ? source : -1;
        n_taken += point.arrives && length > 0;
        if (point.leaves && n_taken > 0)
            length = n_taken = 0;
        if (point.leaves)
            queue[length++] = next;
        is_done[previous = next] = true;
    }
}

static void write_script(Script *script, GRand *random, uint32_t n_ids)
{
    int64_t time = 0;
    for (int i = 0; i < N_EVENTS; i++) {
        time += 2 * (int64_t)g_rand_int_range(random, 0, 4);
        script->events[i] =
            (TlSyntheticEvent){time, tl_track_key(TL_TRACK_NAMED, g_rand_int(random) % 4), .name = "hop"};
        TlFlowPoint point = {g_rand_int(random) % n_ids, g_rand_boolean(random), g_rand_boolean(random)};
        script->meanings[i] = (TlSyntheticMeaning){.flows = {point}, .n_flows = 1};
    }
    for (uint64_t id = 0; id < n_ids; id++)
        join_naively(script, id);
}

static bool list_flow(const TlFlow *flow, void *out)
{
    g_string_append_printf(out, "%d>%d ", (int)(flow->from.entry.locator / TL_SYNTHETIC_STRIDE),
                           (int)(flow->to.entry.locator / TL_SYNTHETIC_STRIDE));
    return true;
}

static void check_range(const Script *script, const TlFlows *flows, int64_t first, int64_t last)
{
    g_autoptr(GString) found = g_string_new(NULL);
    g_autoptr(GString) expected = g_string_new(NULL);
    tl_flows_visit(flows, first, last, list_flow, found);
    for (int i = 0; i < N_EVENTS; i++) {
        int source = script->sources[i];
        if (source >= 0 && script->events[source].time <= last && script->events[i].time >= first)
            g_string_append_printf(expected, "%d>%d ", source, i);
    }
    ck_assert_str_eq(found->str, expected->str);
}

static void check_event(const Script *script, const TlFlows *flows, int event)
{
    g_autoptr(GString) found = g_string_new(NULL);
    g_autoptr(GString) expected = g_string_new(NULL);
    tl_flows_visit_event(
        flows, (TlEntry){script->events[event].time, .locator = (uint64_t)event * TL_SYNTHETIC_STRIDE},
        list_flow, found);
    if (script->sources[event] >= 0)
        g_string_append_printf(expected, "%d>%d ", script->sources[event], event);
    for (int i = 0; i < N_EVENTS; i++) {
        if (script->sources[i] == event)
            g_string_append_printf(expected, "%d>%d ", script->sources[i], i);
    }
    ck_assert_str_eq(found->str, expected->str);
}

START_TEST(agrees_with_the_naive_twin)
{
    for (uint32_t seed = 0; seed < 20; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Script script = {.loss = {.time = 701, .begin = 701, .end = 701, .cpu = TL_UNKNOWN}};
        write_script(&script, random, 1 + seed * 3);
        g_autoptr(TlTrace) trace = tl_synthetic_trace(&(TlSynthetic){
            script.events, N_EVENTS, 64, .losses = &script.loss, .n_losses = 1, .meanings = script.meanings});
        g_autoptr(TlFlows) flows = tl_flows_new(NULL, NULL, trace, trace->grouping, NULL, NULL);
        ck_assert_uint_gt(tl_flows_count(flows), 50);
        check_range(&script, flows, INT64_MIN, INT64_MAX);
        for (int i = 0; i < 50; i++) {
            int64_t first = g_rand_int_range(random, -10, 1600);
            check_range(&script, flows, first, first + g_rand_int_range(random, 0, 100));
            check_event(&script, flows, g_rand_int_range(random, 0, N_EVENTS));
        }
    }
}
END_TEST

TL_TEST_MAIN("flows", agrees_with_the_naive_twin)
