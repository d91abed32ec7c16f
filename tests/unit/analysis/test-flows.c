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

static void write_script(Script *script, GRand *random, uint32_t n_ids)
{
    int64_t time = 0;
    for (int i = 0; i < N_EVENTS; i++) {
        time += 2 * (int64_t)g_rand_int_range(random, 0, 4);
        script->events[i] =
            (TlSyntheticEvent){time, tl_track_key(TL_TRACK_NAMED, g_rand_int(random) % 4), .name = "hop"};
        TlFlowPoint point = {g_rand_int(random) % n_ids, g_rand_boolean(random), g_rand_boolean(random)};
        script->meanings[i] = (TlSyntheticMeaning){.flows = {point}, .n_flows = 1};
        int source = point.arrives ? i - 1 : -1;
        while (source >= 0 && !(script->meanings[source].flows[0].leaves &&
                                script->meanings[source].flows[0].id == point.id))
            source--;
        bool crosses_loss =
            source >= 0 && script->events[source].time < script->loss.time && time > script->loss.time;
        script->sources[i] = crosses_loss ? -1 : source;
    }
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
    for (int i = 0; i < N_EVENTS; i++) {
        if (script->sources[i] >= 0 && (i == event || script->sources[i] == event))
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
