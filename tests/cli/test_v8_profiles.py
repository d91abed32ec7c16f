"""V8's CPU profiles in Chrome JSON, against what was written and against the .cpuprofile that Node saves."""
import itertools
import json
import random
import shutil
import unittest

from harness import ROOT, CliTest

PROFILES = ROOT / "tests/cli/v8-profiles.json"
SCRIPT = """function spin(ms) { for (const end = Date.now() + ms; Date.now() < end;); }
function alpha() { spin(90); }
function beta() { spin(30); }
alpha();
beta();
"""


def head(time, tid=1, pid=1, number=1, start=None):
    return {"ph": "P", "name": "Profile", "id": hex(number), "pid": pid, "tid": tid, "ts": time,
            "args": {"data": {"startTime": time if start is None else start}}}


def chunk(time, samples, deltas, nodes=(), pid=1, number=1, **more):
    return {"ph": "P", "name": "ProfileChunk", "id": hex(number), "pid": pid, "tid": 99, "ts": time,
            "args": {"data": {"cpuProfile": {"nodes": nodes, "samples": samples}, "timeDeltas": deltas, **more}}}


def node(number, name, parent=None):
    return {"id": number, "callFrame": {"functionName": name}, **({"parent": parent} if parent else {})}


NODES = [node(1, "(root)"), node(2, "f", 1)]


class V8Test(CliTest):
    def trace(self, *entries):
        return self.write("trace", json.dumps(entries).encode())

    def samples(self, *arguments, **options):
        """(µs, tid, weight in µs, stack from the outside in)"""
        return [(record["ts"] // 1000, record["tid"], record["fields"]["period"] // 1000,
                 ";".join(frame.get("symbol") or "?" for frame in reversed(record["stack"])))
                for record in self.records(*arguments, **options) if record["kind"] == "meta"]

    def weights(self, by, *arguments):
        lines = self.output("stats", f"--by={by}", "--format=jsonl", *arguments).splitlines()
        return {row["name"]: row["weight"] // 1000 for row in map(json.loads, lines) if row["weight"]}


class Written(V8Test):
    def test_samples_have_their_times_threads_and_stacks(self):
        self.assertEqual(self.samples("--filter=name == js-sample", PROFILES), [
            (1100, 1, 0, "(program)"), (1200, 1, 100, "(anonymous 1:1);work"),
            (1290, 1, 90, "(anonymous 1:1)"), (1300, 1, 10, "(anonymous 1:1);work;sort"),
            (1400, 1, 100, "(garbage collector)"), (2000, 1, 100, "(anonymous 1:1);work"),
            (5010, 7, 0, "whole"), (5030, 7, 20, "whole")])
        self.assertEqual(self.info(PROFILES)["events"], 7)

    def test_tables(self):
        self.assertEqual(self.weights("symbol", PROFILES),
                         {"work": 200, "(anonymous 1:1)": 90, "sort": 10, "(garbage collector)": 100, "whole": 20})
        self.assertEqual(self.weights("module", PROFILES), {"file:///app/main%20file.js": 290, "[unknown]": 130})
        lines = self.weights("line", PROFILES)
        self.assertEqual([lines[f"main file.js:{line}"] for line in (12, 14, 20)], [100, 100, 90])

    def test_profiles_of_one_thread_at_once_are_not_added_up(self):
        self.assertEqual(self.weights("symbol", "--profile=js-sample-2", PROFILES), {"other": 500})
        path = self.trace(head(0), chunk(30, [2, 2], [10, 10], NODES, endTime=30),
                          head(40, number=2), chunk(70, [2, 2], [10, 15], NODES, number=2))
        self.assertEqual(self.weights("symbol", path), {"f": 25})

    def test_a_start_on_another_clock_is_not_used(self):
        for start, first in ((9_000_000 - 30, 8_999_980), (2_000_000, 9_000_010)):
            path = self.trace(head(9_000_000, start=start), chunk(9_000_020, [2], [10], NODES))
            self.assertEqual(self.samples(path), [(first, 1, 0, "f")])

    def test_shuffled_chunks_agree_with_a_naive_twin(self):
        rng = random.Random(3)
        entries, expected = [], []
        for pid, number in itertools.product((1, 2), (1, 2)):
            tid, time, taken, stacks = 10 * pid + number, 1000, [], {1: ()}
            entries.append(head(time, tid, pid, number))
            for count in range(1, 30):
                nodes = [node(1, "(root)")] if count == 1 else []
                for _ in range(rng.randrange(count == 1, 4)):
                    parent, name = rng.choice(list(stacks)), f"f{rng.randrange(9)}"
                    stacks[len(stacks) + 1] = (*stacks[parent], name)
                    nodes.append(node(len(stacks), name, parent))
                samples = rng.choices(list(stacks)[1:], k=rng.randrange(70))
                deltas = [rng.randrange(-20, 60) for _ in samples]
                entries.append(chunk(5000 * count, samples, deltas, nodes, pid, number))
                for sample, delta in zip(samples, deltas):
                    time += delta
                    taken.append((time, ";".join(stacks[sample])))
            taken.sort(key=lambda sample: sample[0])
            expected += [(time, tid, time - before, stack)
                         for (time, stack), (before, _) in zip(taken, taken[:1] + taken)]
        rng.shuffle(entries)
        path = self.write("trace", json.dumps(entries, indent=1).encode())
        self.environment["TRACELANE_CACHE_THRESHOLD"] = "0"
        for _ in ("stored", "reused"):
            self.assertEqual(sorted(self.samples(path)), sorted(expected))
        self.assertEqual(self.info(path)["traces"][0]["cache"], "reused")

    def test_a_late_sample_takes_its_share_from_the_next(self):
        path = self.trace(head(0), chunk(60, [2, 2], [20, 30], NODES), chunk(70, [2, 2, 2], [-40, 35, 15]))
        self.assertEqual([(time, weight) for time, _, weight, _ in self.samples(path)],
                         [(10, 0), (20, 10), (45, 25), (50, 5), (60, 10)])

    def test_a_sample_that_is_too_late_to_be_weighed_is_reported(self):
        for n_later, warns in ((15, False), (40, True)):
            path = self.trace(head(0), chunk(2000, [2] * 101, [10] * 100 + [5 - 10 * n_later], NODES))
            self.assertEqual(b"A sample is not weighed" in self.run_program("info", path).stderr, warns)
            self.assertIn((1005 - 10 * n_later, 1, 0 if warns else 5, "f"), self.samples(path))

    def test_a_search_finds_samples(self):
        self.assertEqual([sample[0] for sample in self.samples("--filter=sort", PROFILES)], [1300])


class Damaged(V8Test):
    def test_a_lost_chunk_does_not_shift_the_later_ones(self):
        for sound, damaged in ((b'"ts": 43', b'"ts" 43'), (b"[11, 9]", b"[11]")):
            text = json.dumps([head(0), chunk(23, [2, 2], [10, 10], NODES), chunk(43, [2, 2], [11, 9]),
                               chunk(63, [2, 3], [10, 10])]).encode()
            path = self.write("trace", text.replace(sound, damaged))
            self.assertEqual(self.samples(path, status=3),
                             [(10, 1, 0, "f"), (20, 1, 10, "f"), (50, 1, 10, "f"), (60, 1, 10, "?")])

    def test_chunks_without_their_start_are_reported(self):
        path = self.trace(chunk(23, [2, 2], [10, 10], NODES))
        self.assertEqual(self.samples(path), [])
        self.assertIn(b'the "Profile" event', self.run_program("info", path).stderr)

    def test_a_node_that_is_its_own_parent(self):
        (sample,) = self.samples(self.trace(head(0), chunk(9, [2], [5], [node(2, "f", 2)])))
        self.assertEqual(sample[3].count("f"), 4096)

    def test_a_cut_file_gives_its_whole_chunks(self):
        text = json.dumps([head(0), chunk(23, [2], [10], NODES), chunk(43, [2, 2], [11, 9])]).encode()
        self.assertEqual(self.samples(self.write("trace", text[:-8]), status=3), [(10, 1, 0, "f")])


@unittest.skipUnless(shutil.which("node"), "needs Node")
class Node(V8Test):
    def test_it_agrees_with_cpu_prof(self):
        self.run_program("--cpu-prof", "--cpu-prof-name=saved", "--trace-event-file-pattern=trace",
                         "--trace-event-categories=disabled-by-default-v8.cpu_profiler",
                         self.write("script.js", SCRIPT.encode()), program="node")
        saved = json.loads((self.folder / "saved").read_text())
        stacks = {saved["nodes"][0]["id"]: ()}
        for parent, child in itertools.product(saved["nodes"], repeat=2):
            if child["id"] in parent.get("children", []):
                frame = child["callFrame"]
                place = f" {frame['lineNumber'] + 1}:{frame['columnNumber'] + 1}" if frame["lineNumber"] >= 0 else ""
                stacks[child["id"]] = (*stacks[parent["id"]], frame["functionName"] or f"(anonymous{place})")
        times = list(itertools.accumulate(saved["timeDeltas"], initial=saved["startTime"]))[1:]
        expected = sorted((time, ";".join(stacks[sample]) or "(root)") for time, sample in zip(times, saved["samples"])
                          if stacks[sample] != ("(idle)",))
        self.assertTrue(any(";alpha" in stack for _, stack in expected))
        # The category may start a profile of its own.
        found = [sorted((time, stack) for time, _, _, stack in self.samples(f"--filter=name == {name}", "trace"))
                 for name in ("js-sample", "js-sample-2")]
        self.assertIn(expected, found)
