/* Pairing in pieces: those of a long track, and those of a trace that grows. */
#include "support/analyses.h"
#include "support/suite.h"
#include "support/synthetic.h"

#define N_FAMILIES 5
#define MAX_NESTING 40
#define MAX_TRACKS 4

enum {
    CALL = 2, /* after two pairs by name */
    IRQ,
    FUNCTION,
};

static const char *const type_names[N_FAMILIES][2] = {
    {"a_begin", "a_end"}, {"b_begin", "b_end"}, {"call+", "call-"}, {"irq+", "irq-"}, {"fn+", "fn-"}};

static void describe(const char *name, TlMeaning *meaning)
{
    static const TlSpanKind kinds[] = {
        [CALL] = TL_SPAN_SYSCALL, [IRQ] = TL_SPAN_IRQ, [FUNCTION] = TL_SPAN_FUNCTION};
    for (int family = CALL; family < N_FAMILIES; family++) {
        for (int ends = 0; ends < 2; ends++) {
            if (g_str_equal(name, type_names[family][ends]))
                *meaning = (TlMeaning){
                    .role = ends ? TL_ROLE_END : TL_ROLE_BEGIN, .kind = kinds[family], .numbered = true};
        }
    }
}

typedef struct {
    GArray *events, *meanings, *losses;
} Recording;

static void clear_recording(Recording *recording)
{
    g_array_unref(recording->events);
    g_array_unref(recording->meanings);
    g_array_unref(recording->losses);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recording, clear_recording)

static TlSynthetic synthetic_of(const Recording *recording, bool with_meanings)
{
    return (TlSynthetic){.events = (const TlSyntheticEvent *)recording->events->data,
                         .n_events = recording->events->len,
                         .losses = (const TlLoss *)recording->losses->data,
                         .n_losses = recording->losses->len,
                         .meanings =
                             with_meanings ? (const TlSyntheticMeaning *)recording->meanings->data : NULL,
                         .describe = describe};
}

typedef struct {
    int families[MAX_NESTING];
    int64_t values[MAX_NESTING];
    int depth;
} Nesting;

static bool one_in(GRand *random, int odds)
{
    return odds > 0 && g_rand_int_range(random, 0, odds) == 0;
}

static bool is_inside(const Nesting *nesting, int family)
{
    for (int i = 0; i < nesting->depth; i++) {
        if (nesting->families[i] == family)
            return true;
    }
    return false;
}

/* Spans nest well, but for one event in `odds`. */
static void choose_paired(GRand *random, Nesting *nesting, int odds, TlSyntheticEvent *event)
{
    int family = g_rand_int_range(random, 0, N_FAMILIES);
    event->value = g_rand_int_range(random, 0, 9);
    if (one_in(random, odds)) {
        event->name = type_names[family][g_rand_boolean(random)];
        event->value--;
    } else if (nesting->depth == MAX_NESTING ||
               (nesting->depth > 0 && g_rand_int_range(random, 0, 100) < 52)) {
        event->name = type_names[nesting->families[--nesting->depth]][1];
        event->value = nesting->values[nesting->depth];
    } else if ((family != CALL && family != IRQ) || !is_inside(nesting, family)) {
        event->name = type_names[family][0];
        nesting->values[nesting->depth] = event->value;
        nesting->families[nesting->depth++] = family;
    }
}

static void choose_other(GRand *random, TlSyntheticEvent *event, TlSpanEvent *span)
{
    static const char *const names[] = {"slice", "slice", "slice", "async", "async",
                                        "async", "async", "issue", "done"};
    static const char *const span_names[] = {"x", "y", "z"};
    int choice = g_rand_int_range(random, 0, G_N_ELEMENTS(names));
    event->name = names[choice];
    event->value = g_rand_int_range(random, 0, 6);
    *span = (TlSpanEvent){.phase = choice < TL_PHASE_ID_RECEIVE ? TL_PHASE_COMPLETE + choice : TL_PHASE_NONE,
                          .duration = g_rand_int_range(random, -1, 9) * (one_in(random, 20) ? 300 : 1),
                          .id = (uint64_t)event->value,
                          .name = span_names[event->value % 3],
                          .next_id = g_rand_int_range(random, 0, 6)};
    if (span->phase == TL_PHASE_ID_BEGIN || span->phase == TL_PHASE_ID_END)
        span->qualifiers = (TlIdQualifiers){span->next_id / 2, span->next_id % 2};
}

static Recording record(uint32_t seed, size_t count, int odds, bool with_others)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Recording recording = {g_array_new(FALSE, FALSE, sizeof(TlSyntheticEvent)),
                           g_array_new(FALSE, FALSE, sizeof(TlSyntheticMeaning)),
                           g_array_new(FALSE, FALSE, sizeof(TlLoss))};
    Nesting nestings[MAX_TRACKS] = {0};
    int64_t time = 0;
    for (size_t i = 0; i < count; i++) {
        time += g_rand_int_range(random, seed % 2, 3);
        if (seed % 3 == 2 && one_in(random, (int)count / 4)) {
            TlLoss loss = {time, time, time + g_rand_int_range(random, 1, 30), TL_UNKNOWN, 1, 0, false};
            g_array_append_val(recording.losses, loss);
        }
        /* The tracks appear one after another, and not in the order of their keys. */
        int track = one_in(random, 4) ? g_rand_int_range(random, 0, 1 + (int)(i * MAX_TRACKS / count)) : 0;
        TlSyntheticEvent event = {time, tl_track_key(TL_TRACK_NAMED, (uint64_t)(MAX_TRACKS - track)), "tick",
                                  0, 0};
        TlSyntheticMeaning meaning = {0};
        if (with_others && g_rand_boolean(random))
            choose_other(random, &event, &meaning.span);
        else
            choose_paired(random, &nestings[track], odds, &event);
        g_array_append_val(recording.events, event);
        g_array_append_val(recording.meanings, meaning);
    }
    return recording;
}

typedef struct {
    int family;
    size_t position;
    TlSyntheticEvent event;
    guint depth;
} Open;

/* The obvious way, for one track. */
typedef struct {
    GArray *opens;
    GPtrArray *lanes; /* of GString */
    bool *is_endless; /* by position */
    bool reads_ends_of_calls;
    uint64_t n_broken;
} Naive;

static Open *open_at(const Naive *naive, int at)
{
    return &g_array_index(naive->opens, Open, at);
}

static int find_innermost(const Naive *naive, int family, int below)
{
    while (--below >= 0 && open_at(naive, below)->family != family) {
    }
    return below;
}

static void close_at(Naive *naive, int at, int64_t time, bool open)
{
    const Open *span = open_at(naive, at);
    char name = (char)(span->family < CALL ? 'a' + span->family : '0' + span->event.value);
    g_string_append_printf(naive->lanes->pdata[span->depth],
                           "%c %" G_GINT64_FORMAT "-%" G_GINT64_FORMAT "%s\n", name, span->event.time, time,
                           open ? "?" : "");
    g_array_remove_index(naive->opens, (guint)at);
}

static void close_all(Naive *naive, int64_t time)
{
    for (int at = (int)naive->opens->len; at-- > 0;) {
        int family = open_at(naive, at)->family;
        naive->is_endless[open_at(naive, at)->position] |=
            family < CALL && find_innermost(naive, family, at) >= 0;
        close_at(naive, at, time, true);
    }
}

static void begin_naively(Naive *naive, Open span)
{
    if (span.family >= CALL && span.event.value < 0)
        return;
    int innermost = find_innermost(naive, span.family, (int)naive->opens->len);
    if (innermost >= 0 && (span.family == CALL || span.family == IRQ || naive->is_endless[span.position]))
        close_at(naive, innermost, span.event.time, true);
    g_autofree bool *is_taken = g_new0(bool, naive->lanes->len + 1);
    for (int at = 0; at < (int)naive->opens->len; at++)
        is_taken[open_at(naive, at)->depth] = true;
    while (is_taken[span.depth])
        span.depth++;
    if (span.depth == naive->lanes->len)
        g_ptr_array_add(naive->lanes, g_string_new(NULL));
    g_array_append_val(naive->opens, span);
}

static void end_naively(Naive *naive, int family, const TlSyntheticEvent *event)
{
    int innermost = find_innermost(naive, family, (int)naive->opens->len);
    bool by_number = family >= CALL && event->value >= 0 && (family != CALL || naive->reads_ends_of_calls);
    int own = innermost;
    while (by_number && own >= 0 && open_at(naive, own)->event.value != event->value)
        own = find_innermost(naive, family, own);
    if (own < 0 && innermost >= 0 && family != FUNCTION)
        close_at(naive, innermost, event->time, true);
    for (; own >= 0 && innermost >= own; innermost = find_innermost(naive, family, innermost))
        close_at(naive, innermost, event->time, innermost != own);
}

static void walk_naively(Naive *naive, const Recording *recording, TlTrackKey key)
{
    int64_t before = INT64_MIN;
    for (size_t position = 0; position < recording->events->len; position++) {
        const TlSyntheticEvent *event = &g_array_index(recording->events, TlSyntheticEvent, position);
        if (event->key != key)
            continue;
        for (guint i = 0; i < recording->losses->len; i++) {
            const TlLoss *loss = &g_array_index(recording->losses, TlLoss, i);
            if (loss->end > before && loss->begin < event->time) {
                naive->n_broken += naive->opens->len;
                close_all(naive, MAX(loss->begin, before));
            }
        }
        for (int family = 0; family < N_FAMILIES; family++) {
            if (event->name == type_names[family][0])
                begin_naively(naive, (Open){family, position, *event, 0});
            else if (event->name == type_names[family][1])
                end_naively(naive, family, event);
        }
        before = event->time;
    }
    close_all(naive, before);
}

static void free_text(void *text)
{
    g_string_free(text, TRUE);
}

static char *list_lane(const TlSpans *spans, size_t track, size_t depth)
{
    GString *out = g_string_new(NULL);
    const TlLane *lane = tl_spans_lane(spans, track, depth);
    TlInterval span;
    for (bool more = tl_lane_seek(lane, INT64_MIN, &span); more; more = tl_lane_next(lane, &span)) {
        g_string_append_printf(out, "%s %" G_GINT64_FORMAT "-%" G_GINT64_FORMAT "%s\n",
                               tl_spans_name(spans, span.label), span.begin, span.end, span.open ? "?" : "");
    }
    return g_string_free(out, FALSE);
}

/* Returns how many spans are broken. */
static uint64_t check_track(const Recording *recording, const TlSpans *spans, size_t track, TlTrackKey key)
{
    g_autoptr(GArray) opens = g_array_new(FALSE, FALSE, sizeof(Open));
    g_autoptr(GPtrArray) lanes = g_ptr_array_new_with_free_func(free_text);
    g_autofree bool *is_endless = g_new0(bool, recording->events->len);
    Naive naive = {opens, lanes, is_endless, recording->losses->len > 0, 0};
    walk_naively(&naive, recording, key);
    g_ptr_array_set_size(lanes, 0);
    naive.n_broken = 0;
    walk_naively(&naive, recording, key);
    ck_assert_uint_eq(tl_spans_n_lanes(spans, track), lanes->len);
    for (guint depth = 0; depth < lanes->len; depth++) {
        g_autofree char *found = list_lane(spans, track, depth);
        ck_assert_msg(g_str_equal(found, ((const GString *)lanes->pdata[depth])->str), "lane %u", depth);
    }
    return naive.n_broken;
}

static void check_events(const Recording *recording, const TlSpans *spans, size_t track)
{
    for (TlSpan span = {.track = (uint32_t)track}; span.depth < tl_spans_n_lanes(spans, track);
         span.depth += 7) {
        const TlLane *lane = tl_spans_lane(spans, track, span.depth);
        bool right = true;
        for (bool more = tl_lane_seek(lane, INT64_MIN, &span.interval); more;
             more = tl_lane_next(lane, &span.interval)) {
            TlSpanEvents events = tl_spans_events(spans, &span);
            const TlSyntheticEvent *all = (const TlSyntheticEvent *)recording->events->data;
            const char *begin = all[events.begin.locator / TL_SYNTHETIC_STRIDE].name;
            bool is_pair = false;
            for (int family = 0; family < N_FAMILIES; family++)
                is_pair |= begin == type_names[family][0] &&
                           (!events.has_end ||
                            all[events.end.locator / TL_SYNTHETIC_STRIDE].name == type_names[family][1]);
            right &= is_pair;
        }
        ck_assert(right);
    }
}

START_TEST(test_long_tracks_agree_with_naive_pairing)
{
    static const int odds[] = {0, 20000, 3000, 100};
    for (uint32_t seed = 0; seed < 8; seed++) {
        g_auto(Recording) recording = record(seed, 130000, odds[seed / 2], false);
        TlSynthetic synthetic = synthetic_of(&recording, false);
        g_autoptr(TlTrace) trace = tl_synthetic_trace(&synthetic);
        g_autoptr(TlSpans) spans = tl_test_spans(trace, NULL);
        uint64_t n_broken = 0;
        for (size_t track = 0; track < trace->grouping->n_tracks; track++) {
            n_broken += check_track(&recording, spans, track, trace->grouping->tracks[track].key);
            check_events(&recording, spans, track);
        }
        ck_assert_uint_eq(tl_spans_count_broken(spans), n_broken);
    }
}
END_TEST

typedef struct {
    uint32_t seed;
    GPtrArray *rules;
    TlSpans *spans;
    unsigned n_snapshots;
} Following;

static bool is_same_lane(const TlSpans *found, const TlSpans *expected, size_t track, size_t depth)
{
    const TlLane *lanes[] = {tl_spans_lane(found, track, depth), tl_spans_lane(expected, track, depth)};
    TlInterval left;
    TlInterval right;
    bool same = tl_lane_count(lanes[0]) == tl_lane_count(lanes[1]) &&
                tl_lane_seek(lanes[0], INT64_MIN, &left) && tl_lane_seek(lanes[1], INT64_MIN, &right);
    for (bool more = same; more;
         more = same && tl_lane_next(lanes[0], &left) && tl_lane_next(lanes[1], &right))
        same = left.begin == right.begin && left.end == right.end && left.open == right.open &&
               left.begin_tie == right.begin_tie && left.end_tie == right.end_tie &&
               g_str_equal(tl_spans_name(found, left.label), tl_spans_name(expected, right.label));
    return same;
}

static void assert_same_spans(const TlSpans *found, const TlSpans *expected, const TlTrace *trace,
                              uint32_t seed)
{
    for (size_t track = 0; track < trace->grouping->n_tracks; track++) {
        bool same = tl_spans_n_lanes(found, track) == tl_spans_n_lanes(expected, track);
        for (size_t depth = 0; same && depth < tl_spans_n_lanes(found, track); depth++) {
            same = is_same_lane(found, expected, track, depth) &&
                   !tl_spans_lane_rule(found, track, depth) == !tl_spans_lane_rule(expected, track, depth) &&
                   tl_spans_lane_lies_within(found, track, depth) ==
                       tl_spans_lane_lies_within(expected, track, depth);
        }
        ck_assert_msg(same, "seed %u, %" G_GUINT64_FORMAT " events, track %zu", seed, trace->n_events, track);
    }
    ck_assert_uint_eq(tl_spans_count_broken(found), tl_spans_count_broken(expected));
}

static void compare_with_fresh(TlTrace *snapshot, TlTrace *earlier G_GNUC_UNUSED,
                               const TlSynthetic *so_far G_GNUC_UNUSED, void *data)
{
    Following *following = data;
    g_autoptr(TlSpans) before = following->spans;
    following->spans = tl_spans_new_after(before, snapshot, snapshot->grouping, following->rules, NULL, NULL);
    g_autoptr(TlSpans) fresh = tl_spans_new(snapshot, snapshot->grouping, following->rules, NULL, NULL);
    assert_same_spans(following->spans, fresh, snapshot, following->seed);
    if (++following->n_snapshots % 5 == 0) {
        g_autoptr(TlSpans) again =
            tl_spans_new_after(before, snapshot, snapshot->grouping, following->rules, NULL, NULL);
        assert_same_spans(again, fresh, snapshot, following->seed);
    }
}

static void delay_some(Recording *recording, uint32_t seed, int reach)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    TlSyntheticEvent *events = (TlSyntheticEvent *)recording->events->data;
    TlSyntheticMeaning *meanings = (TlSyntheticMeaning *)recording->meanings->data;
    for (guint i = 0; reach > 0 && i + reach < recording->events->len;
         i += g_rand_int_range(random, 1, reach)) {
        guint other = i + g_rand_int_range(random, 0, reach);
        TlSyntheticEvent event = events[i];
        TlSyntheticMeaning meaning = meanings[i];
        events[i] = events[other];
        meanings[i] = meanings[other];
        events[other] = event;
        meanings[other] = meaning;
    }
}

static GPtrArray *make_rules(void)
{
    GPtrArray *rules = g_ptr_array_new_with_free_func((GDestroyNotify)tl_span_rule_free);
    g_ptr_array_add(rules, tl_span_rule_parse("issue,done,value", NULL));
    g_ptr_array_add(rules, tl_span_rule_parse("issue,done,,value", NULL));
    g_ptr_array_add(rules, tl_span_rule_parse("tick,tick", NULL));
    return rules;
}

START_TEST(test_spans_of_a_growing_trace_equal_fresh_ones)
{
    static const int reaches[] = {0, 0, 8, 60, 500};
    g_autoptr(GPtrArray) rules = make_rules();
    for (uint32_t seed = 0; seed < 60; seed++) {
        g_auto(Recording) recording = record(seed, 1500, seed % 4 * 20, true);
        delay_some(&recording, seed, reaches[seed % G_N_ELEMENTS(reaches)]);
        TlSynthetic synthetic = synthetic_of(&recording, true);
        Following following = {seed, rules, NULL, 0};
        tl_synthetic_follow(&synthetic, seed, seed % 7 == 6 ? 300 : 0, compare_with_fresh, &following);
        tl_spans_unref(following.spans);
    }
}
END_TEST

typedef struct {
    TlSpans *spans;
    unsigned n_short_steps;
} Costs;

/* The progress tells how many entries were paired. */
static void check_cost(TlTrace *snapshot, TlTrace *earlier, const TlSynthetic *so_far G_GNUC_UNUSED,
                       void *data)
{
    Costs *costs = data;
    g_autoptr(TlSpans) before = costs->spans;
    TlProgress progress = {0};
    costs->spans = tl_spans_new_after(before, snapshot, snapshot->grouping, NULL, &progress, NULL);
    if (earlier && earlier->n_events > 100 && snapshot->n_events - earlier->n_events < 5) {
        ck_assert_uint_le(progress.total, 10);
        costs->n_short_steps++;
    }
    if (!snapshot->is_growing) {
        g_autoptr(TlSpans) fresh = tl_test_spans(snapshot, NULL);
        assert_same_spans(costs->spans, fresh, snapshot, 0);
    }
}

/* Within one span that lasts throughout. */
START_TEST(test_an_update_pairs_only_what_is_new)
{
    static const char *const names[] = {"a_begin", "b_begin", "b_end", "a_end", "main_end", "main_begin"};
    for (int is_reported = 0; is_reported < 2; is_reported++) {
        g_auto(Recording) recording = record(0, 0, 0, false);
        for (int64_t i = 0; i < 150000; i++) {
            int64_t kind = i < 2 ? 4 + i : (i - 2) % 4;
            TlSyntheticEvent event = {i, tl_track_key(TL_TRACK_NAMED, 0), is_reported ? "slice" : names[kind],
                                      0, 0};
            TlSyntheticMeaning meaning = {
                .span = {kind % 5 < 2 ? TL_PHASE_BEGIN : TL_PHASE_END, .name = names[kind]}};
            g_array_append_val(recording.events, event);
            g_array_append_val(recording.meanings, meaning);
        }
        TlSynthetic synthetic = synthetic_of(&recording, is_reported);
        Costs costs = {0};
        tl_synthetic_follow(&synthetic, 1, 0, check_cost, &costs);
        ck_assert_uint_gt(costs.n_short_steps, 2);
        tl_spans_unref(costs.spans);
    }
}
END_TEST

TL_TEST_MAIN("span-pieces", test_long_tracks_agree_with_naive_pairing,
             test_spans_of_a_growing_trace_equal_fresh_ones, test_an_update_pairs_only_what_is_new)
