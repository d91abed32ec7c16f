"""`dump --follow` on CTF folders, among them real LTTng-UST sessions with a session daemon of their own."""
import json
import signal
import struct
import subprocess
import sys
from contextlib import ExitStack

from ctf_writer import packetize, write_trace
from harness import ROOT, TRACELANE, CliTest

sys.path.insert(0, str(ROOT / "tests"))
from bench import lttng  # noqa: E402

EVENTS = 2000


class LateParts(CliTest):
    METADATA = """/* CTF 1.8 */ typealias integer { size = 64; } := u64; clock { name = c; };
        trace { byte_order = le; uuid = "2a6422d0-6cee-11e0-8c08-cb07d7b3a564";
                packet.header := struct { u64 stream_instance_id; }; };
        stream { packet.context := struct { u64 packet_size; u64 packet_seq_num; };
                 event.header := struct { integer { size = 64; map = clock.c.value; } timestamp; }; };
        event { name = e; fields := struct { u64 chunk; }; };"""

    def write_chunk(self, number):
        write_trace(self.folder / "session" / str(number), self.METADATA,
                    struct.pack("<7Q", 0, 56 * 8, number, 10 * number, number, 10 * number + 10, number))

    def test_reading_the_folder_again_repeats_no_record_and_skips_none(self):
        self.write_chunk(1)
        with subprocess.Popen([TRACELANE, "dump", "--follow", "--format=jsonl", self.folder / "session"],
                              env=self.environment, stdout=subprocess.PIPE, text=True) as process:
            lines = [process.stdout.readline(), process.stdout.readline()]
            self.write_chunk(0)
            lines += [process.stdout.readline(), process.stdout.readline()]
            process.send_signal(signal.SIGINT)
            lines += process.stdout.readlines()
        self.assertEqual([(record["ts"], record["fields"]["chunk"]) for record in map(json.loads, lines)],
                         [(10, 1), (20, 1), (0, 0), (10, 0)])

    def test_it_says_when_events_wait_for_their_metadata(self):
        self.write_chunk(0)
        with subprocess.Popen([TRACELANE, "dump", "--follow", "--format=jsonl", self.folder / "session"],
                              env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              text=True) as process:
            lines = [process.stdout.readline(), process.stdout.readline()]
            write_trace(self.folder / "session/1", "", struct.pack("<5Q", 0, 40 * 8, 1, 20, 1))
            self.assertIn("note: Events wait for their metadata.", process.stderr.readline())
            (self.folder / "session/1/metadata").write_text(self.METADATA)
            lines.append(process.stdout.readline())
            process.send_signal(signal.SIGINT)
        self.assertEqual([json.loads(line)["ts"] for line in lines], [0, 10, 20])

    def test_so_it_does_before_the_first_events(self):
        write_trace(self.folder / "session", "", struct.pack("<5Q", 0, 40 * 8, 1, 20, 1))
        with subprocess.Popen([TRACELANE, "dump", "--follow", "--format=jsonl", self.folder / "session"],
                              env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              text=True) as process:
            self.assertIn("note: Events wait for their metadata.", process.stderr.readline())
            (self.folder / "session/metadata").write_text(self.METADATA)
            self.assertEqual(json.loads(process.stdout.readline())["ts"], 20)
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.stderr.read(), "")

    def test_metadata_that_is_written_anew_repeats_no_record_that_was_dropped(self):
        self.write_chunk(0)
        with subprocess.Popen([TRACELANE, "dump", "--follow", "--keep=1ns", "--format=jsonl", self.folder / "session"],
                              env=self.environment, stdout=subprocess.PIPE, text=True) as process:
            lines = []
            for number in range(1, 5):
                lines += [process.stdout.readline(), process.stdout.readline()]
                if number == 4:
                    with open(self.folder / "session/3/metadata", "r+") as metadata:
                        metadata.write(self.METADATA.replace("name = c;", "name =c ;") + "\n")
                self.write_chunk(number)
            process.send_signal(signal.SIGINT)
            lines += process.stdout.readlines()
        self.assertEqual([(record["ts"], record["fields"]["chunk"]) for record in map(json.loads, lines)],
                         [(10 * chunk + offset, chunk) for chunk in range(5) for offset in (0, 10)])

    def test_regenerated_metadata_with_another_clock_offset_is_the_same_recording(self):
        def packet(number):
            return struct.pack("<5Q", 0, 40 * 8, number, 1000 + 10 * number, number)

        session = write_trace(self.folder / "session", packetize(self.METADATA.encode()), packet(0))
        with subprocess.Popen([TRACELANE, "dump", "--follow", "--format=jsonl", session],
                              env=self.environment, stdout=subprocess.PIPE, text=True) as process:
            lines = [process.stdout.readline()]
            (session / "metadata").write_bytes(b"")
            with open(session / "stream_0", "ab", buffering=0) as stream:
                stream.write(packet(1))
                lines.append(process.stdout.readline())
                (session / "metadata").write_bytes(
                    packetize(self.METADATA.replace("name = c;", "name = c; offset = 15;").encode()))
                stream.write(packet(2))
            process.send_signal(signal.SIGINT)
            lines += process.stdout.readlines()
        self.assertEqual([json.loads(line)["fields"]["chunk"] for line in lines], [0, 1, 2])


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

    def follow(self, channel_options, events, *commands):
        self.lttng("create live --output=trace",
                   f"enable-channel -u --switch-timer=100000 --blocking-timeout=inf {channel_options} channel",
                   "add-context -u --type=vpid --type=vtid --type=procname",
                   f"enable-event -u --channel=channel {events}", *commands, "start")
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
        # On a busy machine, a run may last so long that its metadata is missed.
        messages = [line for line in process.stderr if "wait for their metadata" not in line]
        self.assertEqual((process.stdout.read(), messages, process.wait()), ("", [], 0))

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

    def test_a_program_that_goes_on_running(self):
        process = self.follow("", "lttng_ust_statedump:procname", "enable-channel -u --switch-timer=100000 metadata")
        options = {**self.options, "env": {**self.options["env"], "LD_PRELOAD": "liblttng-ust.so"}}
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, **options):
            self.assertEqual(json.loads(process.stdout.readline())["fields"], {"procname": "cat"})
        self.end(process)

    def test_buffers_for_each_process_in_files_of_one_packet(self):
        """The buffers hold a whole run, since LTTng drops events from full ones in spite of the timeout."""
        process = self.follow("--buffers-pid --subbuf-size=4096 --num-subbuf=128 --tracefile-size=4096", "bench:*")
        records = self.run_and_read(process) + self.run_and_read(process)
        self.end(process)
        self.assertEqual(len({record["pid"] for record in records}), 2)
        self.assert_as_babeltrace(records)

    def test_a_ring_of_files_that_are_overwritten(self):
        process = self.follow("--subbuf-size=4096 --num-subbuf=128 --tracefile-size=65536 --tracefile-count=4",
                              "bench:*")
        runs = [self.run_and_read(process) for _ in range(7)]
        self.end(process)
        on_disk = subprocess.check_output(["babeltrace2", self.folder / "trace"], text=True).count("\n")
        self.assertLess(on_disk, 7 * EVENTS)
        for records in runs:
            self.assertEqual(len({record["pid"] for record in records}), 1)
            jobs = [record["fields"]["id"] for record in records if record["name"] == "bench:job_begin"]
            self.assertEqual(sorted(jobs), list(range(EVENTS // 5)))
