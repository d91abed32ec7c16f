import json
from collections import Counter

from harness import SAMPLE, CliTest, cpel_bytes


class Filter(CliTest):
    def test_dump_prints_what_matches(self):
        trace = self.small_trace()
        self.assertEqual(self.labels("--filter=name == rx and not FIRST", trace), ["third"])
        self.assertEqual(self.labels("--filter", "track == worker or gap > 1ms", trace), ["second", ""])
        self.assertEqual(self.labels("--filter=nothing == 1", trace), [])

    def test_times_count_from_the_whole_trace(self):
        self.assertEqual(self.labels("--filter=track == worker", "--from=1us", self.small_trace()),
                         ["second"])

    def test_a_field_to_track_by_may_lie_outside_the_range(self):
        empty_range = ("--from=1ms", "--to=2ms", self.small_trace())
        self.assertEqual(self.labels("--track-by=datum", *empty_range), [])
        self.assert_refused(["dump", "--track-by=nothing", *empty_range], 2, "no event has a field")

    def test_info_counts_what_matches(self):
        info = self.info("--filter=rx", self.small_trace())
        self.assertEqual((info["events"], info["tracks"]), (2, [{"label": "main", "events": 2}]))
        self.assertEqual(self.info("--filter=nothing", self.small_trace())["events"], 0)

    def test_fields_agree_with_the_dump(self):
        def is_large(value):
            number = value["value"] if isinstance(value, dict) else value
            return isinstance(number, (int, float)) and number > 3

        expected = [record for record in self.records(SAMPLE) if is_large(record["fields"].get("arg1"))]
        self.assertTrue(expected)
        self.assertEqual(self.records("--filter=arg1 > 3", SAMPLE), expected)

    def test_no_type_that_has_a_field_is_ruled_out(self):
        trace = SAMPLE.with_name("web-server.ctf")
        counts = Counter(f"{scope}.{name}" for record in self.records(trace)
                         for scope in ("fields", "context") for name in record.get(scope, {}))
        self.assertGreater(len(counts), 5)
        for key, count in counts.items():
            self.assertEqual(self.info(f"--filter={key} != none-such", trace)["records"], count, key)

    def test_spans_are_judged_as_a_whole(self):
        calls = [(0, b"job-begin"), (1_000_000, b"job-end"), (2_000_000, b"job-begin"), (9_000_000, b"job-end")]
        trace = self.write("jobs", cpel_bytes([(time, b"main", name, b"") for time, name in calls]))
        slow = "--filter=name == job and duration > 5ms"
        self.assertEqual(self.records(slow, trace), self.records(trace)[2:])
        row = json.loads(self.output("stats", "--by=span", "--format=jsonl", slow, trace))
        self.assertEqual((row["count"], row["total_ns"]), (1, 7_000_000))
        self.assertEqual(json.loads(self.output("query", "--format=jsonl", "SELECT duration FROM spans", slow, trace)),
                         {"duration": 7_000_000})

    def test_several_traces(self):
        records = self.records("--filter=second", self.small_trace("a"), self.small_trace("b"))
        self.assertEqual([record["trace"] for record in records], [1, 2])

    def test_mistake_is_marked_before_loading(self):
        for command in (["info"], ["dump"], []):
            result = self.run_program(*command, "--filter=größe\x1b === 1", "missing", status=2)
            self.assertEqual(result.stderr.decode(),
                             "tracelane: --filter: “===” is not an operator: use ==, !=, <, <=, >, >= or ~.\n"
                             "  größe\\x1b === 1\n"
                             "            ^^^\n")
