"""`tracelane record` without a display. The tests with a real perf are skipped where it may not record."""
import json
import os
import signal
import subprocess
import time

import test_recorded
from harness import TRACELANE, CliTest
from test_recorded import PROGRAM


class WithoutPerfTest(CliTest):
    def stand_in(self, script):
        self.write("perf", b"#!/bin/sh\n" + script).chmod(0o755)
        self.environment["PATH"] = f"{self.folder}:{self.environment['PATH']}"

    def test_says_how_to_get_perf(self):
        self.environment["PATH"] = str(self.folder)
        self.assert_refused(["record", "--", "/bin/true"], 1, "linux-perf")

    def test_says_what_to_set_where_perf_is_refused(self):
        self.stand_in(b"echo 'Error:' >&2; echo 'Access is limited.' >&2; exit 255")
        self.assert_refused(["record", "--", "true"], 1, "sysctl kernel.perf_event_paranoid=2")
        self.assertFalse((self.folder / "perf.data").exists())

    def test_does_without_tracepoints_and_passes_the_command_as_it_is(self):
        self.stand_in(b'case "$*" in *sched:*) exit 1;; */dev/null*) exit 0;; esac; printf "%s\\n" "$@" > perf.data')
        result = self.run_program("record", "echo", "$HOME; x", "-o")
        self.assertIn(b"System calls and wake-ups are not recorded", result.stderr)
        arguments = (self.folder / "perf.data").read_text().splitlines()
        self.assertEqual(arguments[-4:], ["--", "echo", "$HOME; x", "-o"])

    def test_takes_user_stacks_where_the_kernel_refuses_its_own(self):
        self.stand_in(b'case "$*" in *--user-callchains*--control*) echo "$@" > perf.data;;'
                      b' *--user-callchains*) ;; *) exit 1;; esac')
        self.run_program("record", "true")
        self.assertIn(" -g ", (self.folder / "perf.data").read_text())

    def test_leaves_no_file_if_perf_writes_none(self):
        self.stand_in(b"exit 0")
        self.run_program("record", "--", "true", status=1)
        self.assertFalse((self.folder / "perf.data").exists())

    def test_refusals(self):
        self.stand_in(b"exit 0")
        self.assert_refused(["record"], 2, "either -p PID or a command")
        self.assert_refused(["record", "-p", "1", "--", "true"], 2, "either -p PID or a command")
        self.assert_refused(["record", "--", "no-such-program"], 1, "no program no-such-program")
        self.assert_refused(["record", "-p", "2147483647"], 1, "no process")
        self.assert_refused(["record", "-o", self.write("mine", b"kept"), "--", "true"], 1, "exists already")
        self.assertEqual((self.folder / "mine").read_bytes(), b"kept")


class WithPerfTest(test_recorded.RecordingTest):
    def setUp(self):
        super().setUp()
        self.recorder(["-e", "cpu-clock"])

    def check_recording(self, name):
        script = self.run_tool("perf", "script", "-G", "-F", "time", "-i", name)
        self.assertEqual(self.info(name)["events"], len(script.stdout.splitlines()))
        rows = map(json.loads, self.output("stats", "--by=thread", "--format=jsonl", name).splitlines())
        self.assertTrue(any(row["running_ns"] and row["slices"] for row in rows))

    def test_a_command_beside_an_earlier_recording(self):
        self.write("perf.data", b"earlier")
        self.run_program("record", "--", PROGRAM, stdin=subprocess.DEVNULL)
        self.assertEqual((self.folder / "perf.data").read_bytes(), b"earlier")
        self.check_recording("perf-2.data")

    def test_a_command_that_cannot_be_started_leaves_no_file_and_one_that_fails_does(self):
        self.write("script", b"#!/no/such/shell\n").chmod(0o755)
        self.run_program("record", "--", "./script", status=1)
        self.assertFalse((self.folder / "perf.data").exists())
        self.run_program("record", "--", "false")
        self.assertTrue((self.folder / "perf.data").exists())

    def record_until_a_hangup(self, disposition, last_words):
        """A closing terminal signals the whole group. The command runs until then, or until its input ends."""
        script = '"$0" </dev/null >/dev/null; echo ran; exec cat'
        with subprocess.Popen([TRACELANE, "record", "--", "sh", "-c", script, PROGRAM],
                              cwd=self.folder, env=self.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL, start_new_session=True, bufsize=0,
                              preexec_fn=lambda: signal.signal(signal.SIGHUP, disposition)) as recording:
            self.assertEqual(recording.stdout.readline(), b"ran\n")
            os.killpg(recording.pid, signal.SIGHUP)
            if last_words:
                self.assertEqual(recording.communicate(last_words)[0], last_words)
            self.assertEqual(recording.wait(), 0)
        self.check_recording("perf.data")

    def test_closing_the_terminal_finishes_the_file(self):
        self.record_until_a_hangup(signal.SIG_DFL, None)

    def test_under_nohup_it_goes_on(self):
        self.record_until_a_hangup(signal.SIG_IGN, b"still there")

    def test_a_process_until_an_interrupt(self):
        with subprocess.Popen(["sh", "-c", "while :; do sleep 0.01; done"]) as busy:
            try:
                recording = subprocess.Popen([TRACELANE, "record", "-o", "out", "-p", str(busy.pid)], cwd=self.folder,
                                             env=self.environment, stderr=subprocess.DEVNULL)
                path = self.folder / "out"
                while recording.poll() is None and not (path.exists() and path.stat().st_size):
                    time.sleep(0.05)
                time.sleep(1)
                recording.send_signal(signal.SIGINT)
                self.assertEqual(recording.wait(), 0)
                self.assertIsNone(busy.poll())
            finally:
                busy.kill()
        self.check_recording("out")
