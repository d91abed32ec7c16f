"""dump --follow, on traces that the test writes bit by bit."""
import json
import os
import resource
import select
import signal
import subprocess
import time
from pathlib import Path

from harness import SECOND, TRACELANE, CliTest, cpel_bytes


def entry(microseconds, name, tid=1, **more):
    return json.dumps({"ph": "i", "ts": microseconds, "name": name, "pid": 1, "tid": tid, **more}).encode() + b",\n"


class FollowTest(CliTest):
    def follow(self, *arguments, form="jsonl", **options):
        self.process = self.enterContext(subprocess.Popen(
            [TRACELANE, "dump", "--follow", f"--format={form}", *arguments], env=self.environment, cwd=self.folder,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0, **options))
        self.addCleanup(self.process.kill)

    def send(self, data):
        self.process.stdin.write(data)

    def append(self, name, data):
        with open(self.folder / name, "ab") as file:
            file.write(data)

    def expect(self, *names):
        self.assertEqual([json.loads(self.process.stdout.readline())["name"] for _ in names], list(names))

    def expect_end(self, status=0):
        rest, messages = self.process.stdout.read(), self.process.stderr.read().decode()
        self.assertEqual((rest, self.process.wait()), (b"", status), messages)
        return messages

    def test_a_file_until_its_closing_bracket(self):
        self.append("live.json", b"[" + entry(20, "b") + entry(10, "a", tid=2))
        self.follow("live.json")
        self.expect("a", "b")
        self.append("live.json", entry(30, "c")[:17])
        time.sleep(0.2)
        self.append("live.json", entry(30, "c")[17:])
        self.expect("c")
        self.append("live.json", entry(40, "d") + b"]")
        self.expect("d")
        self.assertEqual(self.expect_end(), "")

    def test_late_records_are_printed_once(self):
        self.follow("-")
        self.send(b"[" + entry(10, "a") + entry(30, "c") + entry(50, "e"))
        self.expect("a", "c", "e")
        self.send(entry(60, "f") + entry(50, "same time") + entry(20, "b", tid=2))
        self.expect("b", "same time", "f")
        self.process.stdin.close()
        self.assertEqual(self.expect_end(), "")

    def test_a_late_record_is_printed_though_keep_has_dropped_its_neighbours(self):
        self.follow("--keep=1ms", "-")
        self.send(b"[")
        for step in range(1, 4):
            self.send(entry(step * 10_000, "in time"))
            self.expect("in time")
        self.send(entry(15_000, "late") + entry(50_000, "last"))
        self.expect("late", "last")
        self.process.stdin.close()
        self.assertEqual(self.expect_end(), "")

    def test_a_signal_loses_nothing_that_was_written_before_it(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            self.write("live.json", b"[" + entry(10, "a"))
            self.follow("live.json", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
            self.expect("a")
            self.append("live.json", entry(20, "b"))
            self.process.send_signal(number)
            self.expect("b")
            self.assertEqual(self.expect_end(), "")

    def test_an_interrupt_ends_it_and_half_a_record_is_no_damage(self):
        for path in ("live.json", "-"):
            self.write("live.json", b"[" + entry(10, "a") + entry(20, "b")[:20])
            self.follow(path)
            self.send((self.folder / "live.json").read_bytes())
            self.expect("a")
            self.process.send_signal(signal.SIGINT)
            self.assertEqual(self.expect_end(), "")

    def test_an_interrupt_before_the_first_events_waits_for_the_producers_last_words(self):
        for last_words in (entry(10, "a") + b"]", b""):
            self.follow("-")
            self.send(b"[" + b" " * (2 << 20))  # more than a pipe holds, so the program has begun to read
            self.process.send_signal(signal.SIGINT)
            if last_words:
                self.send(last_words)
                self.expect("a")
            self.assertEqual(self.expect_end(), "")

    def test_a_producer_that_dies_within_a_record_leaves_the_rest(self):
        self.follow("-")
        self.send(b"[" + entry(10, "a"))
        self.expect("a")
        self.send(entry(20, "b") + entry(30, "c")[:20])
        self.process.stdin.close()
        self.expect("b")
        self.assertIn("damage", self.expect_end(status=3))

    def test_a_full_disk_stops_it_with_what_it_has(self):
        self.follow("-", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
        self.send(b"[" + entry(10, "a"))
        self.expect("a")
        self.send(entry(20, "b", args={"text": "x" * 5000}))
        self.assertIn("needs a temporary file, which cannot be written", self.expect_end(status=1))

    def test_a_filter_a_range_and_one_header(self):
        self.follow("--filter=tid == 2", "--to=25us", "-", form="csv")
        self.send(b"[" + entry(10, "a") + entry(20, "b", tid=2))
        lines = [self.process.stdout.readline() for _ in range(2)]
        self.send(entry(30, "c", tid=2) + entry(40, "d", tid=2))
        lines.append(self.process.stdout.readline())
        self.expect_end()
        column = lines[0].split(b",").index(b"name")
        self.assertEqual([line.split(b",")[column] for line in lines], [b"name", b"b", b"c"])

    def test_a_file_that_is_saved_again_and_again(self):
        events = [(step * SECOND, b"main", b"step %d" % step, b"") for step in range(1, 7)]
        path = self.write("ring", cpel_bytes(events[:2]))
        self.follow("ring")
        self.expect("step 1", "step 2")
        path.write_bytes(cpel_bytes(events[1:4])[:-10])
        time.sleep(0.2)
        path.write_bytes(cpel_bytes(events[1:4]))
        self.expect("step 3", "step 4")
        self.write("next", cpel_bytes(events[3:])).rename(path)
        self.expect("step 5", "step 6")
        self.process.terminate()
        self.assertEqual(self.expect_end(), "")

    def test_a_file_that_is_replaced_by_a_longer_recording(self):
        path = self.write("live.json", b"[" + entry(10, "a") + entry(20, "b"))
        self.follow("live.json")
        self.expect("a", "b")
        self.write("same", path.read_bytes() + entry(30, "c")).rename(path)
        self.expect("c")
        self.write("other", b"[" + b"".join(entry(time, f"new {time}") for time in (10, 20, 30, 40))).rename(path)
        self.expect("new 10", "new 20", "new 30", "new 40")

    def test_a_file_that_is_moved_away_is_read_to_its_end(self):
        path = self.write("live.json", b"[" + entry(10, "a"))
        self.follow("live.json")
        self.expect("a")
        self.process.send_signal(signal.SIGSTOP)
        self.append("live.json", entry(20, "b") + entry(30, "c"))
        path.rename(self.folder / "old.json")
        self.write("live.json", b"[" + entry(5, "new"))
        self.process.send_signal(signal.SIGCONT)
        self.expect("b", "c", "new")

    def test_a_file_that_is_saved_more_often_than_it_is_looked_at(self):
        content = cpel_bytes([(SECOND, b"main", b"step", b"")])
        path = self.write("ring", content)
        self.follow("ring")
        for _ in range(10_000):
            self.write("next", content).rename(path)
            if select.select([self.process.stdout], [], [], 0.002)[0]:
                return self.expect("step")
        self.fail("no version was printed")

    def spooled_bytes(self, until):
        """How much of the temporary file takes room on the disk, before an offset and in all."""
        [link] = [link for link in Path(f"/proc/{self.process.pid}/fd").iterdir()
                  if os.readlink(link).startswith(str(self.folder))]
        with open(link, "rb") as file:
            step = link.stat().st_blksize
            early = sum(step for at in range(0, until, step) if file.seek(at, os.SEEK_DATA) == at)
        return early, link.stat().st_blocks * 512

    def test_keep_bounds_the_disk_and_loses_no_record(self):
        self.follow("--keep=1ms", "-")
        self.send(b"[")
        piece = 0
        for step in range(12):
            entries = [entry(step * 2000 + at * 50, f"{step}.{at}", args={"text": "x" * 1000}) for at in range(40)]
            piece = sum(map(len, entries))
            self.send(b"".join(entries))
            self.expect(*(f"{step}.{at}" for at in range(40)))
        early, total = self.spooled_bytes(until=6 * piece)
        self.assertLessEqual(early, os.stat(self.folder).st_blksize)
        self.assertIn(total, range(1, 5 * piece))

    def test_a_filter_whose_matches_were_dropped_is_not_called_idle(self):
        self.follow("--keep=1ms", "--filter=tid == 2", "-")
        self.send(b"[" + entry(10, "a", tid=2))
        self.expect("a")
        for step in range(1, 4):
            self.send(entry(step * 5000, "other"))
            time.sleep(0.1)
        self.send(b"]")
        self.assertEqual(self.expect_end(), "")

    def test_wrong_usage(self):
        self.assert_refused(["dump", "--keep=1s", self.small_trace()], 2, "--keep needs --follow")
        self.assert_refused(["dump", "--follow", "--keep=0s", "small"], 2, "a length of time")
        self.assert_refused(["info", "--follow", "small"], 2, "belongs to another command")
        self.assert_refused(["dump", "--follow", "missing"], 1, "missing")
