import csv
import io
import os
import subprocess

from harness import SECOND, TRACELANE, CliTest, cpel_bytes


class Formats(CliTest):
    def labelled(self, *labels):
        return self.write("labels", cpel_bytes([(1, b"main", b"rx", label) for label in labels]))

    def rows(self, *arguments):
        return list(csv.DictReader(io.StringIO(self.output("dump", "--format=csv", *arguments))))

    def test_text(self):
        self.assertEqual(self.output("dump", self.small_trace()),
                         "10.000000000  main    rx first\n"
                         "10.000001000  worker  tx second\n"
                         "10.000002000  main    rx third\n"
                         "11.000000000  main    drop\n")

    def test_json_lines(self):
        record = self.records(self.small_trace())[1]
        self.assertIsInstance(record.pop("fields"), dict)
        self.assertEqual(record.pop("details")["ticks"], 10 * SECOND + 1000)
        self.assertEqual(record, {"kind": "event", "ts": 10 * SECOND + 1000, "name": "tx", "label": "second",
                                  "track": "worker"})

    def test_all_formats_hold_the_same_records_in_order(self):
        trace = self.make_trace("cpel", 50_000)
        records = [(item["ts"], item["track"], item["name"], item["label"]) for item in self.records(trace)]
        self.assertEqual(len(records), 50_000)
        self.assertEqual(records, sorted(records, key=lambda record: record[0]))
        self.assertEqual(records, [(int(row["ts"]), row["track"], row["name"], row["label"])
                                   for row in self.rows(trace)])
        self.assertEqual([int(line.split()[0].replace(".", ""))
                          for line in self.output("dump", trace).splitlines()],
                         [record[0] for record in records])

    def test_json_replaces_bad_bytes_as_python_does(self):
        edges = [0x01, 0x22, 0x5c, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xe0, 0xed, 0xf0,
                 0xf4, 0xf5]
        labels = [bytes([a, b, c]) + end for a in edges for b in edges for c in edges
                  for end in (b"", b"\x80")]
        self.assertEqual(self.labels(self.labelled(*labels)),
                         [label.decode(errors="replace") for label in labels])

    def test_no_control_character_reaches_the_terminal(self):
        text = b"\x1b[2J\x07\r\x7f\xc2\x9b\x9b"
        trace = self.write("escapes\x1b", cpel_bytes([(1, text, text, text)]))
        for command, formats in (("dump", ["text", "jsonl", "csv"]), ("info", ["text", "json"])):
            for name in formats:
                output = self.output(command, "--format", name, trace)
                self.assertIn("[2J", output)
                self.assertNotRegex(output, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")

    def test_csv_holds_no_formula(self):
        trace = self.labelled(b"=1+1", b"+A1", b"-A1", b"@SUM(A1)", b" =1", b"-12", b'a,"b"\nc"\x1b')
        self.assertEqual([row["label"] for row in self.rows(trace)],
                         ["'=1+1", "'+A1", "'-A1", "'@SUM(A1)", "' =1", "-12", 'a,"b"\nc"\\x1b'])


class Range(CliTest):
    def test_both_ends_are_included(self):
        self.assertEqual(self.labels("--from=1us", "--to", "2000ns", self.small_trace()), ["second", "third"])
        self.assertEqual(self.labels("--from=1001ns", "--to=0.9s", self.small_trace()), ["third"])

    def test_on_the_traces_own_clock(self):
        self.assertEqual(self.labels("--to=@10.000001s", self.small_trace()), ["first", "second"])

    def test_beyond_the_trace(self):
        self.assertEqual(self.labels("--from=5s", self.small_trace()), [])

    def test_reversed(self):
        self.assert_refused(["dump", "--from=1s", "--to=@10s", self.small_trace()], 2, "later than --to")


class Streams(CliTest):
    def test_standard_input(self):
        self.assertEqual(self.labels("-", input=self.small_trace().read_bytes()),
                         ["first", "second", "third", ""])

    def test_closed_pipe_ends_it_quietly(self):
        with subprocess.Popen([TRACELANE, "dump", self.make_trace("cpel", 200_000)], env=self.environment,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            self.assertTrue(process.stdout.readline())
            process.stdout.close()
            self.assertEqual(process.stderr.read(), b"")
        self.assertEqual(process.returncode, 0)

    def test_pipe_that_does_not_block_loses_nothing(self):
        reading, writing = os.pipe()
        os.set_blocking(writing, False)
        with subprocess.Popen([TRACELANE, "dump", self.make_trace("cpel", 200_000)], env=self.environment,
                              stdout=writing) as process, open(reading, "rb") as pipe:
            os.close(writing)
            self.assertEqual(sum(1 for _ in pipe), 200_000)
        self.assertEqual(process.returncode, 0)

    def test_full_disk(self):
        with open("/dev/full", "wb") as full:
            for command in ("dump", "info"):
                self.assert_refused([command, self.small_trace()], 1, "No space left", stdout=full)


class SeveralTraces(CliTest):
    def starts(self, second_start, *options):
        records = self.records(*options, self.small_trace(), self.small_trace("other", second_start))
        self.assertEqual(len(records), 8)
        return [(item["trace"], item["ts"], item["source_ts"]) for item in records
                if item["label"] == "first"]

    def test_overlapping_clocks_are_kept(self):
        early = 10 * SECOND - 5
        self.assertEqual(self.starts(early), [(2, early, early), (1, 10 * SECOND, 10 * SECOND)])
        self.assertEqual(self.starts(early, "--align=start")[1], (2, 10 * SECOND, early))

    def test_distant_clocks_start_together(self):
        self.assertEqual(self.starts(99 * SECOND)[1], (2, 10 * SECOND, 99 * SECOND))
        self.assertEqual(self.starts(99 * SECOND, "--align=clock")[1], (2, 99 * SECOND, 99 * SECOND))

    def test_shift(self):
        self.assertEqual(self.starts(99 * SECOND, "--shift=2:-1.5us")[0],
                         (2, 10 * SECOND - 1500, 99 * SECOND))
