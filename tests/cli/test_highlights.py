"""tracelane highlights. The unit test of the same name plants stalls in every format."""
import csv
import json
import random

from harness import CliTest, RECORDED, SECOND, cpel_bytes

MS = SECOND // 1000


class HighlightsTest(CliTest):
    def jobs(self, slow=None, name=b"job"):
        """Two tracks with a job of about 100 µs in each of 1,000 periods, one of which may take 8 ms."""
        rng = random.Random(1)
        events = []
        for track in (b"left", b"right"):
            for period in range(1000):
                begin = 5 * SECOND + period * 10 * MS
                length = 8 * MS if (track, period) == slow else rng.randrange(100_500, 104_000)
                events += [(begin, track, name + b"_begin", b""), (begin + length, track, name + b"_end", b"")]
        return self.write("jobs", cpel_bytes(sorted(events)))

    def rows(self, *arguments):
        return [json.loads(line) for line in self.output("highlights", "--format=jsonl", *arguments).splitlines()]

    def test_a_slow_span_in_each_form(self):
        trace = self.jobs(slow=(b"right", 300))
        text = "job took 8 ms on right, against a median of about 100 µs."
        slow, busy = self.rows(trace)
        self.assertEqual(slow, {"kind": "slow-span", "text": text, "ts": 8 * SECOND, "duration_ns": 8 * MS,
                                "track": "right"})
        self.assertEqual((busy["kind"], busy["ts"], busy["track"]), ("busy", None, "right"))
        self.assertEqual(self.output("highlights", trace), f"{busy['text']}\n\nAt 3 s: {text}\n")
        table = list(csv.reader(self.output("highlights", "--format=csv", trace).splitlines()))
        self.assertEqual(table[:2], [list(slow), [str(value) for value in slow.values()]])

    def test_slow_spans_stand_out_among_some_that_were_preempted(self):
        def trace(slow):
            events = []
            for job in range(600):
                begin = job * 100 * MS
                length = 82 * MS if job in slow else MS + job * 100 + (job % 20 == 0) * (2 + job // 100) * MS
                events += [(begin, b"worker", b"job_begin", b""), (begin + length, b"worker", b"job_end", b"")]
            return self.write("jobs", cpel_bytes(events))

        self.assertEqual(self.rows(trace(slow=())), [])
        self.assertEqual([(row["ts"], row["duration_ns"]) for row in self.rows(trace(slow=(299, 499)))
                          if row["kind"] == "slow-span"], [(29_900 * MS, 82 * MS), (49_900 * MS, 82 * MS)])

    def test_an_even_trace_has_no_rows(self):
        trace = self.jobs()
        self.assertEqual(self.rows(trace), [])
        self.assertRegex(self.output("highlights", trace), r"was busiest: .* in job\..*\n\nNothing stands out\.\n\Z")

    def test_it_follows_the_range_and_the_filter(self):
        trace = self.jobs(slow=(b"right", 300))
        self.assertEqual(self.rows("--from=4s", trace), [])
        self.assertEqual(self.rows("--filter=track == left", trace), [])
        self.assertEqual(self.rows("--from=2s", "--to=4s", "--filter=track == right", trace)[0]["ts"], 8 * SECOND)
        self.assertEqual(self.output("highlights", "--from=60s", trace), "Nothing stands out.\n")

    def test_a_silence_in_a_long_track_is_found_by_the_summaries(self):
        times = [step * 10_000 + (20 * MS if step > 51_234 else 0) for step in range(70_000)]
        silence = self.rows(self.write("long", cpel_bytes([(time, b"rx", b"packet", b"") for time in times])))[0]
        self.assertEqual((silence["kind"], silence["ts"], silence["duration_ns"]),
                         ("silence", 512_340_000, 20 * MS + 10_000))

    def test_one_stall_of_many_tracks_is_one_row(self):
        events = [(step * MS + track, b"t%d" % track, b"tick", b"")
                  for step in range(500) if not 200 < step < 260 for track in range(4)]
        # This one often pauses, so its own silence is no finding.
        events += [(step * MS, b"fitful", b"tick", b"") for step in range(500) if step % 100 > 70]
        silence, _ = self.rows(self.write("all", cpel_bytes(events)))
        self.assertEqual((silence["text"], silence["ts"], silence["track"]),
                         ("All 5 busy tracks fell silent at once for 60 ms.", 200 * MS + 3, None))

    def test_barriers_are_one_row_that_names_their_cause(self):
        barriers = {200: 30, 500: 60, 700: 20}
        events = [(step * MS + track, b"t%d" % track, b"tick", b"") for step in range(1000) for track in range(3)
                  if not any(begin < step < begin + length for begin, length in barriers.items())]
        request = [(500 * MS + 9, b"main", b"request", b"")]
        span = [(501 * MS, b"main", b"sync_begin", b""), (559 * MS, b"main", b"sync_end", b"")]
        for cause, words in (request, "just as the track “main” logged “request”"), (span, "during sync on main"):
            silence, _ = self.rows(self.write("barriers", cpel_bytes(sorted(events + cause))))
            self.assertEqual(silence["text"],
                             f"All 3 busy tracks fell silent at once for 60 ms, {words}. That happened 3 times in all.")

    def test_two_missed_beats_of_a_steady_rhythm_stand_out(self):
        events = [(beat * 5 * MS + step * 20_000, b"t%d" % (step % 2), b"tick", b"")
                  for beat in range(1000) if beat not in (700, 701) for step in range(12)]
        silence, _ = self.rows(self.write("beats", cpel_bytes(events)))
        self.assertEqual((silence["duration_ns"], silence["track"]), (15 * MS - 220_000, None))

    def test_tracks_that_stop_are_one_row(self):
        events = [(step * MS, b"t%d" % track, b"tick", b"") for track in range(1, 5) for step in range(track * 250)]
        stops, _ = self.rows(self.write("stops", cpel_bytes(sorted(events))))
        self.assertEqual((stops["text"], stops["ts"]),
                         ("3 tracks stopped early, each after tick: t1, t2, t3.", 249 * MS))

    def test_names_cannot_reach_the_terminal(self):
        text = self.output("highlights", self.jobs(slow=(b"left", 9), name=b"\x1b[2J"))
        self.assertIn(r"\x1b[2J took 8 ms", text)

    def test_the_hottest_function_is_that_of_the_statistics(self):
        arguments = (f"--symfs={RECORDED / 'symfs'}", RECORDED / "profile.perf.data")
        hottest = json.loads(self.output("stats", "--by=symbol", "--format=jsonl", *arguments).splitlines()[0])
        [row] = [row for row in self.rows(*arguments) if row["kind"] == "function"]
        self.assertIn(f"is {hottest['name']}, with {hottest['percent']:.0f}% of the sampled CPU time", row["text"])
        self.assertIn("symbols", [row["kind"] for row in self.rows(RECORDED / "profile.perf.data")])

    def test_an_unknown_format_is_refused(self):
        self.assert_refused(["highlights", "--format=xml", self.small_trace()], 2, "text, jsonl or csv")
