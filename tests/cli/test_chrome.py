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
        self.assertEqual([(entry["name"].split(" on ")[0], entry["ts"], entry["args"]["value"]) for entry in entries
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

    def test_what_real_programs_write_is_no_damage(self):
        path = self.write("trace", b'\xef\xbb\xbf[{"ph":"i","ts":1,"args":{"a":NaN,"b":"x\ty\\q",}}\n'
                                   b'{"ph":"i","ts":2,"args":{"c":}},{},]\n')
        self.assertEqual(self.labels(path), ["a=nan b=x\ty\\q", 'args={"c":}'])

    def test_many_faults_take_no_more_than_their_share_of_time(self):
        path = self.write("trace", b"[" + b'{"ph":"i","ts":1},{"ph":"i","args":{"a":{' * 100_000)
        self.assertGreater(self.info(path, status=3)["events"], 0)


if __name__ == "__main__":
    unittest.main()
