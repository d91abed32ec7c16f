"""Seeded random CTF traces: against their writer, against babeltrace2, and with bytes changed."""
import json
import random
import re
import subprocess

from ctf_writer import SECOND, RandomTrace, packetize, write_trace
from harness import TRACELANE, CliTest

KEYS = ("ts", "name", "cpu", "pid", "tid", "comm")


def essence(record):
    return {**{key: record.get(key) for key in KEYS}, "context": record.get("context", {}),
            "fields": record["fields"]}


def leaves(value):
    """The numbers, texts and labels in a value, in the order that babeltrace2 prints them."""
    if isinstance(value, dict) and "labels" in value:
        return [value["labels"], value["value"]]
    if isinstance(value, (dict, list)):
        return [leaf for item in (value.values() if isinstance(value, dict) else value)
                for leaf in leaves(item)]
    return [value]


def parse_babeltrace(line):
    seconds, nanoseconds, name, rest = re.fullmatch(r"\[(\d+)\.(\d{9})\] (\w+): (.*)", line).groups()
    values = []
    for labels, scalar in re.findall(r'\( ([^:]*) :|(?:= |{ )("[^"]*"|-?\d[\d.]*)', rest):
        values.append(sorted(re.findall(r'"([^"]*)"', labels)) if labels else json.loads(scalar))
    return int(seconds) * SECOND + int(nanoseconds), name, values


def by_time_and_cpu(records):
    return sorted(map(essence, records), key=lambda record: (record["ts"], record["cpu"]))


class RandomTraces(CliTest):
    def test_labels_are_the_same_without_the_fields(self):
        for seed in range(30):
            trace = RandomTrace(seed)
            folder = write_trace(self.folder / str(seed), trace.tsdl(), *trace.streams)
            labels = [f"{record['name']} {record['label']}".strip() for record in self.records(folder)]
            lines = self.output("dump", folder).splitlines()
            self.assertEqual([line.split("]  ", 1)[1].strip() for line in lines], labels, seed)

    def test_both_versions_give_what_was_written(self):
        for seed in range(60):
            trace = RandomTrace(seed)
            forms = {"tsdl": trace.tsdl(), "packets": packetize(trace.tsdl(), trace.order),
                     "json": trace.json()}
            for form, metadata in forms.items():
                with self.subTest(seed=seed, form=form):
                    records = self.records(write_trace(self.folder / f"{form}{seed}", metadata,
                                                       *trace.streams))
                    self.assertEqual(by_time_and_cpu(records), by_time_and_cpu(trace.records))
                    for record in records:
                        track = f"CPU {record['cpu']}" if "tid" not in record else f"({record['tid']})"
                        self.assertTrue(record["track"].endswith(track), record)

    def test_babeltrace_reads_the_same(self):
        for seed in range(100, 140):
            with self.subTest(seed=seed):
                trace = RandomTrace(seed, tame=True)
                folder = write_trace(self.folder / str(seed), trace.tsdl(), *trace.streams)
                text = subprocess.check_output(["babeltrace2", "--clock-seconds", "--no-delta", folder],
                                               text=True)
                theirs = sorted(map(parse_babeltrace, text.splitlines()), key=lambda row: (row[0], row[2][0]))
                ours = [(record["ts"], record["name"],
                         leaves([record["cpu"], record["context"], record["fields"]]))
                        for record in by_time_and_cpu(self.records(folder))]
                self.assertEqual(ours, theirs)


def mutate(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at, source = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        digit = re.compile(rb"\d+").search(data, at)
        number = b"%d" % rng.choice([0, 1, 7, 63, 65, 1 << 22, 1 << 31, 1 << 63, (1 << 64) - 1])
        if digit and rng.random() < 0.5:
            data[digit.start():digit.end()] = number
            continue
        removed, added = rng.choice([(1, rng.randbytes(1)), (4, b"\xff" * 4), (8, bytes(8)),
                                     (rng.randrange(40), b""),
                                     (0, data[source:source + 60]), (len(data), b"")])
        data[at:at + removed] = added
    return bytes(data)


class Mutations(CliTest):
    def survive(self, folder):
        """Gives the exit status. A trace is read, refused or called damaged, with an explanation."""
        result = subprocess.run([TRACELANE, "dump", "--format=jsonl", folder], capture_output=True,
                                timeout=60,
                                env=self.environment)
        self.assertIn(result.returncode, (0, 1, 3), result.stderr)
        self.assertNotRegex(result.stderr, rb"Sanitizer|runtime error|CRITICAL")
        self.assertTrue(result.returncode == 0 or result.stderr)
        times = [json.loads(line).get("ts", 0) for line in result.stdout.splitlines()]
        self.assertEqual(times, sorted(times))
        return result.returncode

    def test_random_traces(self):
        statuses = set()
        for seed in range(200, 220):
            trace, rng = RandomTrace(seed), random.Random(seed)
            for turn in range(15):
                with self.subTest(seed=seed, turn=turn):
                    files = [rng.choice([trace.tsdl(), trace.json(), packetize(trace.tsdl())]),
                             *trace.streams]
                    victim = rng.choice([0, rng.randrange(1, len(files))])
                    files[victim] = mutate(rng, files[victim])
                    statuses.add(self.survive(write_trace(self.folder / str(seed), *files)))
        self.assertEqual(statuses, {0, 1, 3})

    def test_a_session_with_switches(self):
        folder, rng = self.make_trace("ctf-session", 1000), random.Random(1)
        paths = sorted(folder.glob("*/*"))
        statuses = set()
        for turn in range(80):
            path = rng.choice(paths)
            original = path.read_bytes()
            path.write_bytes(mutate(rng, original))
            with self.subTest(turn=turn):
                statuses.add(self.survive(folder))
            path.write_bytes(original)
        self.assertLessEqual({0, 3}, statuses)
