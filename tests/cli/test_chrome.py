"""Chrome JSON, against Python's own reader and against what was written."""
import gzip
import json
import random
import unittest
from decimal import ROUND_HALF_UP, Decimal, localcontext

from harness import RECORDED, ROOT, SAMPLE, CliTest

PHASES = ROOT / "tests/cli/phases.json"


def random_value(rng, depth):
    kind = rng.randrange(8 if depth else 5)
    if kind == 0:
        return rng.choice([None, True, False, 2**64 - 1, -2**63 + 1, rng.randrange(-999, 10**9)])
    if kind == 1:
        return rng.choice([round(rng.uniform(-100, 100), 3), rng.random() * 10.0**rng.randrange(-30, 15)])
    if kind < 5:
        return "".join(rng.choices('ab"\\{}[],: \n\té😀', k=rng.randrange(70)))
    if kind == 5:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return {f'k{i}"é': random_value(rng, depth - 1) for i in range(rng.randrange(4))}


class ChromeTest(CliTest):
    def trace(self, *entries):
        return self.write("trace", json.dumps(entries).encode())

    def rows(self, *arguments):
        return [json.loads(line) for line in self.output(*arguments, "--format=jsonl").splitlines()]

    def spans(self, *arguments):
        return {row["name"]: (row["count"], row["total_ns"]) for row in self.rows("stats", "--by=span", *arguments)}


class Events(ChromeTest):
    def test_a_summary_is_no_busy_thread(self):
        def span(tid, name, duration, **fields):
            return {"ph": "X", "pid": 1, "tid": tid, "ts": 0, "dur": duration, "name": name, "args": fields}

        path = self.trace(span(1, "Frontend", 500), span(2, "Total Frontend", 900, **{"count": 2, "avg ms": 0}),
                          span(3, "PyTorch Profiler (0)", 1000, **{"Op count": 0}), span(4, "Total recall", 300))
        self.assertRegex(self.output("highlights", path), r"^thread \(1\) was busiest.* Next is thread \(4\),")

    def test_fields_are_what_python_reads(self):
        rng = random.Random(1)
        entries = [{"ph": "i", "ts": i, "name": f'n"é{i % 7}', "args": {"a": random_value(rng, 4)}}
                   for i in range(1500)]
        for options in ({}, {"indent": 2, "ensure_ascii": False}, {"separators": (",", ":"), "sort_keys": True}):
            path = self.write("trace", json.dumps({"traceEvents": entries}, **options).encode())
            self.assertEqual([(record["name"], record["fields"]) for record in self.records(path)],
                             [(entry["name"], entry["args"]) for entry in entries])

    def test_times_are_exact(self):
        rng = random.Random(2)
        times = ["1712195495406752.797", "9223372036854775.807", "-0.0005", "1e3", "1.5E-3", "17e+14", '"2.25"',
                 "0.30000000000000004", "1.9999999", "0e999", "123456789012345678901234567890e-20"]
        times += [f"{rng.randrange(10**rng.randrange(1, 16))}.{rng.randrange(10**6)}" for _ in range(300)]
        path = self.write("trace", ("[" + ",".join(f'{{"ph":"i","ts":{time}}}' for time in times)).encode())
        with localcontext() as context:
            context.prec = 60
            expected = [int((Decimal(time.strip('"')) * 1000).to_integral(ROUND_HALF_UP)) for time in times]
        self.assertEqual([record["ts"] for record in self.records(path)], sorted(expected))

    def test_a_search_finds_what_the_labels_have(self):
        path = self.write("trace", b'[{"ph":"i","ts":1,"args":{"Big":1e5,"t":"h\\u0065llo","l":[1,2],"n":1e999}},'
                                   b'{"ph":"i","ts":2,"args":{"word":"Stream"}},{"ph":"i","ts":3,"args":7}]')
        labels = self.labels(path)
        self.assertEqual(labels[1:], ["word=Stream", "args=7"])
        for word in ("hello", "stream", "WORD=s", "[1, 2]", "00000", "inf", "args", "absent", "big"):
            self.assertEqual(self.labels(f'--filter="{word}"', path),
                             [label for label in labels if word.lower() in label.lower()], word)

    def test_names_beyond_the_limit_of_types_are_kept(self):
        path = self.trace(*({"ph": "X", "ts": i, "dur": 1, "name": f"n{i}"} for i in range(66_000)))
        self.assertEqual([record["name"] for record in self.records("--from=65.998ms", path)], ["n65998", "n65999"])
        self.assertEqual(self.spans("--filter=n65999", path), {"n65999": (1, 1000)})

    def test_kernels_may_differ_only_after_thousands_of_bytes(self):
        names = ["void kernel<" + "T, " * 3000 + last for last in ("float>", "half>")]
        path = self.trace(*({"ph": "X", "ts": i, "dur": 1, "name": name} for i, name in enumerate(names)))
        self.assertEqual(self.spans(path), dict.fromkeys(names, (1, 1000)))

    def test_a_trace_that_mentions_views_is_none(self):
        text = json.dumps({"traceEvents": [{"ph": "i", "ts": 1, "name": "tracelane-view"}]})
        self.assertEqual(self.info(self.write("trace", gzip.compress(text.encode())))["events"], 1)
        self.assertEqual(self.info(self.write("trace", text.encode()))["events"], 1)


class Phases(ChromeTest):
    def test_spans(self):
        self.assertEqual(self.spans(PHASES), {"kernel": (2, 40_000), "load": (2, 11_000), "outer": (1, 10_000),
                                              "old": (1, 6000), "inner": (1, 3500)})
        self.assertEqual(self.spans("--filter=cat == task", PHASES), {"outer": (1, 10_000)})
        self.assertEqual((self.info(PHASES)["begin"], self.info(PHASES)["end"]), (-2000, 48_000))

    def test_an_async_end_may_lack_its_name(self):
        path = self.trace({"ph": "b", "ts": 1, "id": 1, "name": "a"}, {"ph": "e", "ts": 3, "id": 1})
        self.assertEqual(self.spans(path), {"a": (1, 2000)})

    def test_threads_and_processes_have_their_names(self):
        entries = json.loads(self.output("export", "--format=chrome", "-o", "-", PHASES))["traceEvents"]
        self.assertEqual({entry["args"]["name"] for entry in entries if entry["name"] == "process_name"},
                         {"browser", "GPU 0", "Spans", "phases.json"})
        self.assertCountEqual([track["label"] for track in self.info(PHASES)["tracks"]],
                              ["events", "Profiler (Spans)", "stream (7)", "thread (0)", "thread (8)", "counters (1)",
                               "main (7)"])
        self.assertEqual({(record["pid"], record["comm"]) for record in self.records("--filter=tid == 7", PHASES)
                          if "tid" in record}, {(1, "main"), (2, "stream")})

    def test_counters_belong_to_their_process(self):
        entries = json.loads(self.output("export", "--format=chrome", "-o", "-", PHASES))["traceEvents"]
        self.assertEqual([(entry["name"], entry["ts"], entry["args"]["value"]) for entry in entries
                          if entry["ph"] == "C"],
                         [("memory: free", 6, 1.5), ("memory: used", 6, 3), ("memory: used", 8, 4)])

    def test_samples_have_stacks_and_weights(self):
        self.assertEqual(self.output("export", "--format=folded", "-o", "-", PHASES),
                         "main;main;run 2\nmain;main;run;memcpy 5\n")
        record, = self.records("--filter=work_begin", PHASES)
        self.assertEqual([frame["symbol"] for frame in record["stack"]], ["0x2a", "root"])

    def test_an_export_reads_back(self):
        for trace in (SAMPLE, PHASES, RECORDED / "jobs.ctf"):
            self.run_program("export", "--format=chrome", "-o", "export", trace)
            self.assertEqual(self.spans("export"), self.spans(trace))
            self.assertCountEqual([(row["name"], row["label"]) for row in self.records("--filter=ph == i", "export")],
                                  [(row["name"], row["label"]) for row in self.records(trace)])
            before, after = ({row["label"] for row in self.rows("query", "SELECT label FROM tracks", path)}
                             for path in (trace, "export"))
            self.assertLessEqual(before, after)

    def test_counters_read_back_with_their_names_on_their_track(self):
        self.environment["TRACELANE_CACHE_THRESHOLD"] = "0"
        self.run_program("export", "--format=chrome", "-o", "export", PHASES)
        for _ in ("stored", "reused"):
            entries = json.loads(self.output("export", "--format=chrome", "-o", "-", "export"))["traceEvents"]
            self.assertEqual([(entry["name"], entry["args"]["value"]) for entry in entries if entry["ph"] == "C"],
                             [("memory: free", 1.5), ("memory: used", 3), ("memory: used", 4)])
            self.assertEqual([track["label"] for track in self.info("export")["tracks"]].count("counters (1)"), 1)

    def test_tracks_with_one_label_are_told_apart_by_their_process(self):
        path = self.trace(*(entry for gpu in (0, 1) for entry in (
            {"ph": "M", "name": "process_name", "pid": gpu, "args": {"name": "python"}},
            {"ph": "M", "name": "process_labels", "pid": gpu, "args": {"labels": f"GPU {gpu}"}},
            {"ph": "M", "name": "thread_name", "pid": gpu, "tid": 7, "args": {"name": "stream"}},
            {"ph": "X", "name": "kernel", "pid": gpu, "tid": 7, "ts": 0, "dur": 1 + gpu})))
        self.run_program("export", "--format=chrome", "-o", "export", path)
        for by, source in (("track", path), ("thread", path), ("track", "export")):
            self.assertCountEqual([row["name"] for row in self.rows("stats", f"--by={by}", source)],
                                  ["stream (7), in GPU 0 (0)", "stream (7), in GPU 1 (1)"])
        self.assertEqual(self.spans('--filter=track == "stream (7), in GPU 1 (1)"', path), {"kernel": (1, 2000)})
        self.assertEqual(self.spans('--filter=track == "stream (7)"', path), {"kernel": (2, 3000)})


class Uftrace(ChromeTest):
    def test_threads_are_named_by_entries_without_a_tid(self):
        names = [{"ph": "M", "pid": tid, "name": what, "args": {"name": f"[{tid}] {name}"}}
                 for tid, name in ((5, "app"), (6, "worker"), (7, "old")) for what in ("process_name", "thread_name")]
        events = [{"ph": "i", "ts": 1, "pid": 5}, *({"ph": "i", "ts": tid, "pid": 5, "tid": tid} for tid in (6, 7, 8)),
                  {"ph": "M", "pid": 5, "tid": 7, "name": "thread_name", "args": {"name": "[7] renamed"}}]
        for entries in (names + events, events + names):
            self.assertEqual([(record["track"], record.get("comm")) for record in self.records(self.trace(*entries))],
                             [("app (5)", "app"), ("worker (6)", "worker"), ("renamed (7)", "renamed"),
                              ("thread (8)", None)])

    def test_a_preemption_ends_no_function(self):
        events = [("B", "main", 0), ("E", "linux:schedule", 2), ("B", "linux:schedule", 3), ("E", "linux:schedule", 5),
                  ("B", "linux:schedule (pre-empted)", 6), ("E", "linux:schedule", 7), ("E", "main", 10)]
        path = self.trace(*({"ph": phase, "name": name, "ts": time, "pid": 5} for phase, name, time in events))
        self.assertEqual(self.spans(path),
                         {"main": (1, 10_000), "linux:schedule": (1, 2000), "linux:schedule (pre-empted)": (1, 1000)})


def begin(time, **members):
    return {"ph": "b", "ts": time, "pid": 1, "id": 1, "name": "a", **members}


def end(time, **members):
    return begin(time, ph="e", **members)


class Matching(ChromeTest):
    def durations(self, *entries):
        """In microseconds, by the `args.n` of the begin."""
        rows = self.rows("stats", "--by=span", "--split-by=n", self.trace(*entries))
        return {int(row["split"]): row["total_ns"] // 1000 for row in rows if row["count"]}

    def test_an_end_prefers_its_own_process(self):
        entries = [begin(0, args={"n": 1}), begin(1, pid=2, args={"n": 2}), begin(2, pid=3, args={"n": 3}),
                   end(5), end(12, pid=4), end(100, pid=2)]
        self.assertEqual(self.durations(*entries), {1: 5, 2: 99, 3: 10})
        self.assertEqual(self.durations(*({**entry, "ph": {"b": "S", "e": "F"}[entry["ph"]]} for entry in entries)),
                         {1: 5, 2: 99, 3: 10})

    def test_the_workers_of_node_have_ids_of_their_own(self):
        entries = [begin(0, tid=1, args={"n": 1}), begin(1, tid=2, args={"n": 2}), end(3, tid=3), end(5, tid=1),
                   end(100, tid=2)]
        self.assertEqual(self.durations(*({**entry, "cat": "node,node.async_hooks"} for entry in entries)),
                         {1: 5, 2: 99})

    def test_a_nameless_end_leaves_named_ones_alone(self):
        path = self.trace(begin(0), begin(1, name="b"), begin(2, name="c"), begin(3, name="d"), end(5),
                          end(6, name="d"), end(9, name=None), end(20, name="b"))
        self.assertEqual(self.spans(path), {"a": (1, 5000), "b": (1, 19_000), "c": (1, 7000), "d": (1, 3000)})

    def test_touching_spans_written_out_of_order(self):
        def pair(name, first, last):
            return [{"ph": "B", "ts": first, "name": name}, {"ph": "E", "ts": last}]
        self.assertEqual(self.spans(self.trace(*pair("second", 10, 25), *pair("first", 0, 10))),
                         {"first": (1, 10_000), "second": (1, 15_000)})
        self.assertEqual(self.spans(self.trace(*pair("child", 0, 4), *pair("parent", 0, 10))),
                         {"child": (1, 4000), "parent": (1, 10_000)})

    def test_an_end_of_another_name_leaves_no_child_running(self):
        steps = [("B", 0, "parent"), ("B", 2, "child"), ("B", 5, "none"), ("E", 5, "none"), ("E", 5, "parent"),
                 ("E", 9, "child")]
        self.assertEqual(self.spans(self.trace(*({"ph": ph, "ts": ts, "name": name} for ph, ts, name in steps))),
                         {"parent": (1, 9000), "child": (1, 3000), "none": (1, 0)})

    def test_call_trees_read_back_in_whatever_order_they_are_written(self):
        def calls(rng, first, last, depth):
            times = sorted(rng.randint(first, last) for _ in range(rng.randrange(6) if depth else 0))
            for call in zip(times, times[1:]):
                yield call
                yield from calls(rng, *call, depth - 1)

        rng = random.Random(4)
        for order in ("by begin", "by end", "shuffled", "begins first"):
            truth = [call for at in range(0, 3000, 10) for call in [(at, at + 10), *calls(rng, at, at + 10, 3)]]
            pairs = [({"ph": "B", "ts": first, "name": str(n), "args": {"n": n}},
                      {"ph": "E", "ts": last, "args": {"m": n}}) for n, (first, last) in enumerate(truth)]
            if order == "by end":
                pairs.sort(key=lambda pair: (pair[1]["ts"], -pair[0]["args"]["n"]))
            elif order != "by begin":
                rng.shuffle(pairs)
            entries = [entry for pair in pairs for entry in pair]
            if order == "begins first":
                entries = [pair[0] for pair in pairs] + [{**pair[1], "name": pair[0]["name"]} for pair in pairs]
            rows = self.rows("query", "select name, duration, field(end_id, 'm') as m from spans", self.trace(*entries))
            self.assertEqual({row["name"]: (row["duration"], row["m"]) for row in rows},
                             {str(n): ((last - first) * 1000, n) for n, (first, last) in enumerate(truth)}, order)

    def test_tied_begins_go_by_the_file(self):
        written = [(10, 10), (10, 20), (20, 25), (10, 30), (10, 90), (100, 110), (95, 100)]
        entries = [entry for n, (first, last) in enumerate(written)
                   for entry in (begin(first, args={"n": n}), end(last))]
        self.assertEqual(self.durations(*entries), {n: last - first for n, (first, last) in enumerate(written)})
        self.assertEqual(self.durations(begin(1, args={"n": 1}), begin(1, args={"n": 2}), end(3), end(9)), {1: 8, 2: 2})

    def test_async_spans_agree_with_a_naive_twin(self):
        rng = random.Random(3)
        entries = [rng.choice([begin, end])(time, pid=rng.randrange(4), id=rng.randrange(3), args={"n": time},
                                            name=rng.choice(["a", "b", None])) for time in range(600)]
        opens, expected = [], {}
        for entry in entries:
            fitting = [other for other in opens
                       if other["id"] == entry["id"] and entry["name"] in (None, other["name"])]
            if entry["ph"] == "b":
                opens.append(entry)
            elif fitting:
                partner = max(fitting, key=lambda other, pid=entry["pid"]: (other["pid"] == pid, other["ts"]))
                opens.remove(partner)
                expected[partner["ts"]] = entry["ts"] - partner["ts"]
        self.assertEqual(self.durations(*entries), expected)

    def test_flows_whose_events_tie_or_share_an_id(self):
        for written, expected in [("f5 s5", [(1, 0)]), ("f5 t5 s5", [(1, 0), (2, 1)]), ("s1 f5 t5", [(0, 2), (2, 1)]),
                                  ("s1 f2 f5 s5", [(0, 1), (3, 2)]), ("s1 f5 s5 f7", [(0, 1), (2, 3)]),
                                  ("s5 f5 s5 f5", [(0, 1), (2, 3)]), ("s1 s2 f3 f3", [(0, 2), (1, 3)]),
                                  ("s1 s2 f3 s4 f5 f6", [(0, 2), (3, 4), (3, 5)])]:
            path = self.trace(*({"ph": word[0], "ts": int(word[1]), "id": 1, "pid": 1, "tid": 10 + i}
                                for i, word in enumerate(written.split())))
            entries = json.loads(self.output("export", "--format=chrome", "-o", "-", path))["traceEvents"]
            ends = [[entry["tid"] - 10 for entry in entries if entry["ph"] == phase] for phase in "sf"]
            self.assertCountEqual(zip(*ends), expected, written)


class Members(ChromeTest):
    def test_a_sample_may_share_its_name(self):
        entries = [{"ph": "i", "ts": 2, "name": "s"}, {"ph": "P", "ts": 3, "name": "s", "stack": ["m", "g"]}]
        alone = self.output("export", "--format=folded", "-o", "-", self.trace(entries[1]))
        self.assertRegex(alone, r"m;g 1\n$")
        for order in (entries, entries[::-1]):
            self.assertEqual(self.output("export", "--format=folded", "-o", "-", self.trace(*order)), alone)

    def test_counters_differ_by_id2(self):
        path = self.trace(*({"ph": "C", "ts": i, "name": "m", "id2": {"local": f"0x{i}"}, "args": {"a": i}}
                            for i in (1, 2)))
        entries = json.loads(self.output("export", "--format=chrome", "-o", "-", path))["traceEvents"]
        self.assertEqual({entry["name"]: entry["args"]["value"] for entry in entries
                          if entry["ph"] == "C"}, {"m 0x1: a": 1, "m 0x2: a": 2})

    def test_the_last_of_two_members_counts(self):
        many = ",".join(f'"k{i % 40}":{i}' for i in range(50))
        text = ('[{"ph":"X","dur":9,"name":"a","name":"b","ts":1,"ts":2,"dur":3,"args":{"a":"old","b":1,"a":2}},'
                '{"ph":"i","ts":3,"args":{"x":1},"args":{' + many + "}}]")
        path = self.write("trace", text.encode())
        self.assertEqual(self.spans(path), {"b": (1, 3000)})
        self.assertEqual([(record["ts"], record["fields"]) for record in self.records(path)],
                         [(entry["ts"] * 1000, entry["args"]) for entry in json.loads(text)])
        self.assertEqual(self.output("dump", "--format=jsonl", path).count('"dur"'), 1)
        self.assertEqual(self.labels(path)[0], "a=2 b=1")
        self.assertEqual(self.labels("--filter=old", path), [])

    def test_names_and_phases_may_have_escapes(self):
        path = self.write("trace", rb'{"trace\u0045vents":[{"ph":"X","t\u0073":1,"dur":1,"n\u0061me":"a"},'
                                   rb'{"ph":"\u0058","name":"b","ts":3,"dur":2}]}')
        self.assertEqual(self.spans(path), {"a": (1, 1000), "b": (1, 2000)})


class Damage(ChromeTest):
    def test_a_fault_costs_its_entry_and_says_where(self):
        good = b'{"ph":"i","ts":1,"name":"good"},\n'
        for entry, offset, words in [
            (b'{"ph":"i","ts" 2}', 15, "expected a colon"),
            (b'{"ph":"i","ts":2,"args":{"a":{"b":[1}', 36, 'expected a comma or "]"'),
            (b'{"ph":"i","ts":2,"name":"a' + bytes(50), 26, "expected the end of a string"),
            (b'{"ph":"i","ts":2,"args":' + b"[" * 300 + b"]" * 300 + b"}", 224, "deeper than the limit of 200"),
            (b'{"ph":"i","ts":1e17}', 0, "within 292 years"),
            (b'"text"', 0, "expected an event in braces"),
        ]:
            with self.subTest(words):
                path = self.write("trace", b"[" + good + entry + b",\n" + good * 2)
                result = self.run_program("dump", path, status=3)
                self.assertEqual(result.stdout.count(b"good"), 3)
                self.assertRegex(result.stderr.decode(), rf"byte {1 + len(good) + offset}: .*{words}")

    def test_a_string_without_its_end_costs_only_its_entry(self):
        good = b'{ "ph":"i","ts":1,"name":"good"},\n'
        for entry in (rb'{"ph":"i","ts":2,"args":{"p":"C:\"}},', b'{"ph":"i","ts":2,"name":"cut', b'{"ph":"i","na'):
            path = self.write("trace", b"[" + good + entry + good + entry * 2 + good)
            self.assertEqual(self.info(path, status=3)["events"], 3, entry)

    def test_a_duration_that_is_none_is_reported(self):
        for duration in ("5us", 1e30, 9e15, [1]):
            path = self.trace({"ph": "X", "ts": 9e15, "dur": duration, "name": "kept"})
            result = self.run_program("dump", path, status=3)
            self.assertIn(b"kept", result.stdout)
            self.assertRegex(result.stderr.decode(), 'byte 1: A span is left open: its "dur"')

    def test_what_real_programs_write_is_no_damage(self):
        path = self.write("trace", b'\xef\xbb\xbf[{"ph":"i","ts":1,"args":{"a":NaN,"b":"x\ty\\q",}}\n'
                                   b'{"ph":"i","ts":2,"args":{"c":}},{},]\n')
        self.assertEqual(self.labels(path), ["a=nan b=x\ty\\q", 'args={"c":}'])

    def test_many_faults_take_no_more_than_their_share_of_time(self):
        path = self.write("trace", b"[" + b'{"ph":"i","ts":1},{"ph":"i","args":{"a":{' * 100_000)
        self.assertGreater(self.info(path, status=3)["events"], 0)


if __name__ == "__main__":
    unittest.main()
