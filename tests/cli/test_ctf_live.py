"""`dump --follow` on a real LTTng-UST session of the benchmark's workload, with a session daemon of its own."""
import json
import signal
import subprocess
import sys
from contextlib import ExitStack

from harness import ROOT, TRACELANE, CliTest

sys.path.insert(0, str(ROOT / "tests"))
from bench import lttng  # noqa: E402

EVENTS = 2000


class LiveSession(CliTest):
    def setUp(self):
        super().setUp()
        self.options = lttng.private_options(self.folder)
        self.workload = lttng.build_workload(self.folder)
        self.cleanups = ExitStack()
        self.addCleanup(self.cleanups.close)
        self.cleanups.enter_context(lttng.session_daemon(self.folder, self.options))

    def lttng(self, *commands):
        for command in commands:
            subprocess.run(["lttng", "--no-sessiond", *command.split()], check=True, **self.options)

    def follow(self, channel_options, events):
        self.lttng("create live --output=trace",
                   f"enable-channel -u --switch-timer=100000 --blocking-timeout=inf {channel_options} channel",
                   "add-context -u --type=vpid --type=vtid --type=procname",
                   f"enable-event -u --channel=channel {events}", "start")
        process = self.cleanups.enter_context(subprocess.Popen(
            [TRACELANE, "dump", "--follow", "--format=jsonl", self.folder / "trace"], env=self.environment,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        self.cleanups.callback(process.kill)
        return process

    def run_and_read(self, process, share=1):
        """The events of one run come while the session goes on. `share` of its events are enabled."""
        subprocess.run([self.workload, str(EVENTS - 1)], check=True, **self.options)
        return [json.loads(process.stdout.readline()) for _ in range(round(EVENTS * share))]

    def end(self, process):
        self.lttng("destroy")
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.stdout.read(), process.stderr.read(), process.wait()), ("", "", 0))

    def assert_as_babeltrace(self, records):
        text = subprocess.check_output(["babeltrace2", "--clock-seconds", "--no-delta", self.folder / "trace"],
                                       text=True)
        theirs = [(int(line[1:line.index("]")].replace(".", "")), line.split()[2].rstrip(":"),
                   int(line.split("vtid = ")[1].split(",")[0])) for line in text.splitlines()]
        self.assertEqual(sorted((record["ts"], record["name"], record["tid"]) for record in records), sorted(theirs))

    def test_new_events_and_rotated_chunks(self):
        process = self.follow("", "bench:job_*")
        records = self.run_and_read(process, share=2 / 5)
        self.lttng("enable-event -u --channel=channel bench:block,bench:message")
        records += self.run_and_read(process)
        self.lttng("rotate --no-wait")
        records += self.run_and_read(process)
        self.end(process)
        self.assert_as_babeltrace(records)

    def test_buffers_for_each_process_in_files_of_one_packet(self):
        process = self.follow("--buffers-pid --subbuf-size=4096 --tracefile-size=4096", "bench:*")
        records = self.run_and_read(process) + self.run_and_read(process)
        self.end(process)
        self.assertEqual(len({record["pid"] for record in records}), 2)
        self.assert_as_babeltrace(records)
