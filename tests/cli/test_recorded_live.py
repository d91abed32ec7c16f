"""Follows a real perf that records a program of our own, and holds what was printed meanwhile to the finished
recording. It is skipped where perf may not record.
"""
import json
import subprocess
import time

import test_recorded
from harness import TRACELANE
from test_recorded import PROGRAM

# The recording cannot end before the test has seen some of it, and closes the shell's input.
COMMAND = ["sh", "-c", '"$0" </dev/null; read line; true', PROGRAM]
SAMPLES = ["-g", "-e", "cpu-clock", "--switch-events", "--no-buffering"]


class FollowingTest(test_recorded.RecordingTest):
    def start(self, *command, **options):
        process = self.enterContext(subprocess.Popen(command, cwd=self.folder, env=self.environment, **options))
        self.addCleanup(process.kill)
        return process

    def follow(self, perf, trace, awaited, **options):
        """All records. The awaited one comes while perf runs."""
        follower = self.start(TRACELANE, "dump", "--follow", "--format=jsonl", trace, stdout=subprocess.PIPE,
                              **options)
        early = []
        for line in follower.stdout:
            early.append(json.loads(line))
            if awaited(early[-1]):
                break
        self.assertIsNone(perf.poll())
        perf.stdin.close()
        records = early + [json.loads(line) for line in follower.stdout]
        self.assertEqual((follower.wait(), perf.wait()), (0, 0))
        return records

    def assert_same_records(self, found, trace):
        """One that came late is printed late. A track is called after its thread's last name, which may be yet to
        come, so `tid` and `comm` stand for it."""
        def texts(records):
            return sorted(json.dumps({**record, "track": None}, sort_keys=True) for record in records)
        found, expected = texts(found), texts(self.records(trace))
        self.assertEqual(len(found), len(expected))
        for pair in zip(found, expected):
            self.assertEqual(*pair)

    def follow_pipe(self, *options):
        perf = self.start(*self.recorder([*SAMPLES, *options]), "-o", "-", "--", *COMMAND, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        tee = self.start("tee", "saved", stdin=perf.stdout, stdout=subprocess.PIPE)
        records = self.follow(perf, "-", is_of_worker, stdin=tee.stdout)
        self.assert_same_records(records, "saved")
        script = self.run_tool("perf", "script", "-G", "-F", "time", "-i", "saved").stdout
        self.assertEqual(sum(record["kind"] == "event" for record in records), len(script.splitlines()))

    def follow_file(self, awaited, *options):
        perf = self.start(*self.recorder(options), "-o", "perf.data", "--", *COMMAND, stdin=subprocess.PIPE,
                          stderr=subprocess.DEVNULL)
        while not (self.folder / "perf.data").exists() and perf.poll() is None:
            time.sleep(0.01)
        records = self.follow(perf, "perf.data", awaited)
        self.assert_same_records(records, "perf.data")

    def test_a_pipe(self):
        self.follow_pipe()

    def test_a_compressed_pipe(self):
        self.follow_pipe("-z")

    def test_a_file(self):
        self.follow_file(is_of_worker, *SAMPLES)

    def test_a_file_names_its_tracepoints_while_perf_runs(self):
        self.follow_file(lambda record: "prev_comm=steady" in record["label"], "-e", "sched:sched_switch",
                         "--no-buffering")


def is_of_worker(record):
    return record.get("comm") == "steady" and record["kind"] == "event"
