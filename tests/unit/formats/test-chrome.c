#include "analysis/flows.h"
#include "base/json-check.h"
#include "model/track-list.h"
#include "support/analyses.h"
#include "support/fixtures.h"
#include "support/following.h"
#include "support/string-sink.h"
#include "support/suite.h"

#include <stdio.h>

/* What looks like events, in a string and in a list, lies wherever a worker may start. */
static void append_decoys(GString *text, GRand *random, int count)
{
    bool in_string = g_rand_boolean(random);
    g_string_append(text, in_string ? "\"text\":\"\\\\" : "\"list\":[");
    for (int i = 0; i < count; i++)
        g_string_append(text, in_string ? "},{\\\"ph\\\":\\\"i\\\",\\\"ts\\\":1},{}]"
                                        : "{\"ph\":\"X\",\"name\":\"decoy\",\"ts\":1,\"dur\":1e12},");
    g_string_append(text, in_string ? "\\\\\"" : "0]");
}

/* Event number i is at i µs, give or take a few. With `damage`, about one in so many loses a byte. */
static GString *random_trace(uint32_t seed, int n_events, int most_decoys, int damage)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *text = g_string_new(seed % 2 ? "[" : "{\"version\": 12, \"traceEvents\": [\n");
    for (int i = 0; i < n_events; i++) {
        int tid = g_rand_int_range(random, 0, 2 + i * 8 / n_events);
        if (i % 50 == 7)
            g_string_append_printf(
                text,
                "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":%d,\"args\":{\"name\":\"t%d\"}},",
                tid, i);
        size_t start = text->len;
        g_string_append_printf(text, "{\"ph\":\"%c\", \"name\":\"n%d\",\"ts\":%d.5,\"dur\":3,\"id\":1,",
                               "XXBEibeCsf"[g_rand_int_range(random, 0, 10)],
                               g_rand_int_range(random, 0, 1 + i / 20), i + g_rand_int_range(random, 0, 5));
        g_string_append_printf(text, "\"pid\":%s,\"tid\":%d,\"args\":{\"i\":%d,", i % 5 ? "1" : "\"gpu\"",
                               tid, i);
        append_decoys(text, random, g_rand_int_range(random, 0, i % 200 == 199 ? most_decoys : 3));
        g_string_append(text, i + 1 < n_events ? "}},\n" : "}}");
        if (damage > 0 && i > 0 && g_rand_int_range(random, 0, damage) == 0)
            g_string_erase(text, g_rand_int_range(random, (int)start, (int)text->len), 1);
    }
    return g_string_append(text, seed % 4 == 1 ? "" : seed % 2 ? "]" : "], \"last\": 345}\n");
}

static const char *write_text(TlScratch *scratch, GString *taken)
{
    g_autoptr(GString) text = taken;
    return tl_scratch_write(scratch, "trace", text->str, text->len);
}

START_TEST(pieces_give_each_event_once_whatever_they_start_in)
{
    const int n_events = 4000;
    for (uint32_t seed = 0; seed < 4; seed++) {
        g_autoptr(TlScratch) scratch = tl_scratch_new();
        g_autoptr(TlTrace) trace =
            tl_test_open(write_text(scratch, random_trace(seed, n_events, 1000 << seed * 3 / 2, 0)), NULL);
        ck_assert(!tl_trace_is_damaged(trace));
        ck_assert_uint_eq(trace->n_events, n_events);
        ck_assert_int_lt(trace->end, (n_events + 10) * INT64_C(1000));
        g_autoptr(GArray) records = tl_test_records(trace);
        g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
        g_autofree bool *seen = g_new0(bool, n_events);
        for (guint i = 0; i < records->len; i++) {
            TlEntry entry = g_array_index(records, TlEventRef, i).entry;
            uint64_t number = 0;
            ck_assert(tl_value_find_integer(&tl_decoder_decode(decoder, entry, TL_DECODE_FIELDS)->fields, "i",
                                            &number));
            ck_assert(!seen[number] && (uint64_t)entry.time / 1000 - number < 5);
            seen[number] = true;
        }
    }
}

START_TEST(a_file_cut_anywhere_gives_what_is_whole)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(GString) text = random_trace(3, 3, 0, 0);
    uint64_t n_whole = 0;
    for (size_t size = strlen("[{\"ph\":\"X\","); size <= text->len; size++) {
        bool ends_event = memcmp(text->str + size - 2, "}}", 2) == 0;
        n_whole += ends_event;
        g_autoptr(TlTrace) trace = tl_test_open(tl_scratch_write(scratch, "cut", text->str, size), NULL);
        ck_assert_uint_eq(trace->n_events, n_whole);
        bool is_between =
            ends_event || memcmp(text->str + size - 3, "}}", 2) == 0 || text->str[size - 1] == '\n';
        ck_assert(tl_trace_is_damaged(trace) == !is_between);
    }
    ck_assert_uint_eq(n_whole, 3);
}

static bool list_flow(const TlFlow *flow, void *text)
{
    g_string_append_printf(text, "%d>%d ", (int)flow->from.entry.time, (int)flow->to.entry.time);
    return true;
}

START_TEST(flows_go_by_id_and_by_binding)
{
    static const char text[] =
        "[{\"ph\":\"s\",\"id\":1,\"ts\":1},{\"ph\":\"s\",\"id\":1,\"cat\":\"other\",\"ts\":2},"
        "{\"ph\":\"t\",\"id\":\"0x1\",\"ts\":3,\"tid\":2},{\"ph\":\"f\",\"id\":1,\"ts\":4},"
        "{\"ph\":\"X\",\"bind_id\":1,\"flow_out\":true,\"ts\":5},{\"ph\":\"f\",\"id\":2,\"ts\":6},"
        "{\"ph\":\"X\",\"bind_id\":1,\"flow_in\":true,\"ts\":7},{\"ph\":\"X\",\"bind_id\":1,\"ts\":8}]";
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(TlTrace) trace = tl_test_open(write_text(scratch, g_string_new(text)), NULL);
    g_autoptr(TlFlows) flows = tl_flows_new(NULL, NULL, trace, trace->grouping, NULL, NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    tl_flows_visit(flows, INT64_MIN, INT64_MAX, list_flow, found);
    ck_assert_str_eq(found->str, "1000>3000 3000>4000 5000>7000 ");
}

START_TEST(tracks_go_by_their_sort_indexes_under_their_processes)
{
    static const char text[] =
        "[{\"ph\":\"i\",\"ts\":1,\"pid\":1,\"tid\":1},{\"ph\":\"i\",\"ts\":1,\"pid\":1,\"tid\":2},"
        "{\"ph\":\"i\",\"ts\":1,\"pid\":2,\"tid\":1},{\"ph\":\"i\",\"ts\":1,\"pid\":\"gpu\",\"tid\":\"copy\"}"
        ","
        "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":2,\"args\":{\"name\":\"GPU 2\"}},"
        "{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":1,\"args\":{\"sort_index\":5}},"
        "{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":\"gpu\",\"args\":{\"sort_index\":3}},"
        "{\"ph\":\"M\",\"name\":\"thread_sort_index\",\"pid\":1,\"tid\":2,\"args\":{\"sort_index\":-1}}]";
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    g_autoptr(TlTrace) trace = tl_test_open(write_text(scratch, g_string_new(text)), NULL);
    g_autoptr(TlTimeline) timeline =
        tl_timeline_new(&(TlAlignedTrace){trace, trace->grouping, trace->grouping->index, .shift = 0}, 1);
    g_autoptr(TlTrackList) list = tl_track_list_new(timeline);
    g_autoptr(GString) found = g_string_new(NULL);
    for (const TlTrackInfo *info = list->tracks; info < list->tracks + list->n_tracks; info++)
        g_string_append_printf(found, "%s in %s\n", info->label, info->group ? info->group->label : "none");
    ck_assert_str_eq(found->str, "thread (1) in GPU 2 (2)\ncopy (gpu) in none\nthread (2) in process (1)\n"
                                 "thread (1) in process (1)\n");
}

START_TEST(following_in_pieces_gives_the_finished_trace)
{
    unsigned n_snapshots = 0;
    for (uint32_t seed = 0; seed < 32; seed++) {
        g_autoptr(TlScratch) scratch = tl_scratch_new();
        GString *text = random_trace(seed, seed < 2 ? 3000 : 250, seed < 2 ? 8000 : 200, seed < 16 ? 0 : 20);
        n_snapshots += tl_test_follow_in_pieces(write_text(scratch, text), seed, NULL, NULL);
    }
    ck_assert_uint_gt(n_snapshots, 32 * 8);
}

static void append_to(const char *path, const char *text)
{
    FILE *file = fopen(path, "a");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

START_TEST(the_first_nameless_end_does_not_carry_on_the_earlier_ids)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = write_text(scratch, g_string_new("[{\"ph\":\"b\",\"name\":\"a\",\"id\":1,\"ts\":1},"));
    g_autoptr(TlFollower) follower = tl_follower_new(path, NULL, NULL);
    g_autoptr(TlTrace) first = tl_follower_poll(follower, TL_KEEP_ALL, NULL);
    append_to(path, "{\"ph\":\"e\",\"id\":1,\"ts\":3},");
    g_autoptr(TlTrace) second = tl_follower_poll(follower, TL_KEEP_ALL, NULL);
    ck_assert(!tl_trace_continues(second, first));
    tl_assert_listing(tl_test_list_spans(second, NULL), "events|0|a|1000-3000\n");
}

START_TEST(what_was_kept_is_saved_as_whole_json_with_its_names)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = write_text(
        scratch,
        g_string_new("{\"traceEvents\":[{\"ph\":\"M\",\"name\":\"thread_name\",\"tid\":1,"
                     "\"args\":{\"name\":\"main\"}},{\"ph\":\"i\",\"name\":\"old\",\"tid\":1,\"ts\":1},"
                     "{\"ph\":\"i\",\"name\":\"new\",\"tid\":1,\"ts\":100},"));
    g_autoptr(TlFollower) follower = tl_follower_new(path, NULL, NULL);
    const TlKeep keep = {10000, INT64_MAX};
    g_autoptr(TlTrace) first = tl_follower_poll(follower, keep, NULL);
    append_to(path, "{\"ph\":\"i\",\"name\":\"late\",\"tid\":1,\"ts\":99},\n{\"ph\":");
    g_autoptr(TlTrace) second = tl_follower_poll(follower, keep, NULL);
    ck_assert_int_eq(first->settled, 100000);
    ck_assert_int_eq(second->settled, 99000);

    GString *saved = g_string_new(NULL);
    TlJsonFault fault;
    ck_assert(tl_follower_save(follower, tl_sink_for_string(saved), NULL));
    ck_assert(tl_json_check((TlBytes){(const uint8_t *)saved->str, saved->len}, 4, &fault));
    g_autoptr(TlScratch) other = tl_scratch_new();
    g_autoptr(TlTrace) again = tl_test_open(write_text(other, saved), NULL);
    g_autofree char *listing = tl_test_listing(again);
    ck_assert_str_eq(listing, "99000|main (1)|late|\n100000|main (1)|new|\n");
    tl_test_assert_same_trace(second, again);
}

#define PROFILE_EVENT "{\"ph\":\"P\",\"id\":1,\"pid\":1,\"tid\":%d,\"ts\":%d,\"name\":\"Profile"

/* Each has a new function, and two samples in it 10 µs apart. Number 0 begins the profile. */
static void append_chunk(GString *text, int number)
{
    g_string_append_printf(text, PROFILE_EVENT, number == 0 ? 1 : 2, 20 * number);
    if (number == 0)
        g_string_append(text, "\"},\n");
    else
        g_string_append_printf(
            text,
            "Chunk\",\"args\":{\"data\":{\"timeDeltas\":[10,10],\"cpuProfile\":{\"nodes\":["
            "{\"id\":%d,\"callFrame\":{\"functionName\":\"f%d\"}}],\"samples\":[%d,%d]}}}},\n",
            number, number, number, number);
}

START_TEST(following_a_profile_whose_chunks_come_late)
{
    for (uint32_t seed = 0; seed < 8; seed++) {
        g_autoptr(TlScratch) scratch = tl_scratch_new();
        GString *text = g_string_new("[");
        for (int i = 0; i < 64; i++)
            append_chunk(text, i ^ (int)(seed * seed % 64));
        tl_test_follow_in_pieces(write_text(scratch, text), seed, NULL, NULL);
    }
}

START_TEST(kept_samples_outlive_the_start_of_their_profile)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    const char *path = write_text(scratch, g_string_new("["));
    g_autoptr(TlFollower) follower = tl_follower_new(path, NULL, NULL);
    g_autoptr(TlTrace) last = NULL;
    for (int i = 0; i < 40; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_chunk(text, i);
        append_to(path, text->str);
        g_clear_pointer(&last, tl_trace_unref);
        last = tl_follower_poll(follower, (TlKeep){100000, INT64_MAX}, NULL);
    }
    g_autofree char *listing = tl_test_listing(last);
    ck_assert(last->has_dropped && !strstr(listing, "|js-sample|\n"));
    ck_assert_ptr_nonnull(strstr(listing, "\n690000|thread (1)|js-sample|f35\n"));

    GString *saved = g_string_new(NULL);
    TlJsonFault fault;
    ck_assert(tl_follower_save(follower, tl_sink_for_string(saved), NULL));
    ck_assert(tl_json_check((TlBytes){(const uint8_t *)saved->str, saved->len}, 9, &fault));
    g_string_free(saved, TRUE);
}

START_TEST(a_preview_has_the_samples_of_its_whole_chunks)
{
    g_autoptr(TlScratch) scratch = tl_scratch_new();
    GString *text = g_string_new("[");
    for (int i = 0; i < 64; i++)
        append_chunk(text, i);
    const char *path = write_text(scratch, text);
    g_autoptr(TlTrace) whole = tl_test_open(path, NULL);
    g_autofree char *all = tl_test_listing(whole);
    for (int percent = 5; percent < 100; percent += 7) {
        g_autoptr(TlTrace) preview = tl_test_open(path, &(TlLoadOptions){.preview_share = percent / 100.0});
        g_autofree char *listing = tl_test_listing(preview);
        ck_assert(!tl_trace_is_damaged(preview) && strstr(listing, "|js-sample|f1\n"));
        ck_assert(g_str_has_prefix(all, listing) && strlen(listing) < strlen(all));
    }
}

TL_TEST_MAIN("chrome", a_preview_has_the_samples_of_its_whole_chunks,
             pieces_give_each_event_once_whatever_they_start_in, a_file_cut_anywhere_gives_what_is_whole,
             flows_go_by_id_and_by_binding, tracks_go_by_their_sort_indexes_under_their_processes,
             following_in_pieces_gives_the_finished_trace,
             the_first_nameless_end_does_not_carry_on_the_earlier_ids,
             what_was_kept_is_saved_as_whole_json_with_its_names, following_a_profile_whose_chunks_come_late,
             kept_samples_outlive_the_start_of_their_profile)
