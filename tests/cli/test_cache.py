"""The cached index: a reused one must tell what a fresh one does, whatever happened in between."""
import gzip
import os
import resource
import shutil
import stat
import subprocess
import unittest
from pathlib import Path

from harness import ROOT, SAMPLE, SECOND, TRACELANE, CliTest, cpel_bytes

SEGMENT = 6 << 20
SAMPLES = ROOT / "data/samples"


def limit_to(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


class CacheTest(CliTest):
    def setUp(self):
        super().setUp()
        self.environment["TRACELANE_CACHE_THRESHOLD"] = "0"
        self.environment.pop("TRACELANE_CACHE_LIMIT", None)
        self.cache = self.folder / "tracelane"

    def use(self, *arguments, **options):
        return self.info(*arguments, **options)["traces"][0]["cache"]

    def kept(self):
        return sorted(self.cache.iterdir()) if self.cache.exists() else []

    def dump(self, *arguments, **options):
        result = self.run_program("dump", "--format=jsonl", *arguments, **options)
        return result.stdout, result.stderr

    def assert_reused_alike(self, *arguments, **options):
        self.assertEqual(self.use(*arguments, **options), "reused")
        self.assertTrue(self.dump(*arguments, **options) == self.dump("--no-cache", *arguments, **options))

    def start_dump(self, trace):
        """A process that has opened the trace, and waits for its output to be read."""
        process = self.enterContext(subprocess.Popen([TRACELANE, "dump", trace], stdout=subprocess.PIPE,
                                                     env=self.environment))
        self.addCleanup(process.kill)
        self.assertTrue(process.stdout.peek(1))
        return process

    def enterContext(self, manager):
        self.addCleanup(manager.__exit__, None, None, None)
        return manager.__enter__()


class Reuse(CacheTest):
    def test_every_format_reads_the_same(self):
        kinds = ("chrome", "cpel", "elog", "perf", "ftrace", "ctf-kernel", "ctf-session")
        made = [self.make_trace(kind, 20000) for kind in kinds]
        packed = self.write("packed", gzip.compress(SAMPLE.read_bytes()))
        empty = self.write("empty", cpel_bytes([]))
        for trace in [*made, packed, empty, ROOT / "tests/cli/phases.json",
                      SAMPLES / "pipeline.perf.data", SAMPLES / "web-server.ctf"]:
            with self.subTest(trace.name):
                self.assertEqual(self.use(trace), "stored")
                self.assert_reused_alike(trace)
                for command in (["stats", "--by=span"], ["stats", "--by=track", "--group=cpu", "--filter=gap > 1000"]):
                    self.assertEqual(self.output(*command, trace), self.output(*command, "--no-cache", trace))

    def test_damage_of_the_trace_is_told_again_under_the_name_given(self):
        self.write("cut", SAMPLE.read_bytes()[:-1001])
        self.assertEqual(self.use("cut", status=3), "stored")
        self.assert_reused_alike(self.folder / "cut", status=3)
        self.assertIn(f"{self.folder}/cut, byte".encode(), self.dump(self.folder / "cut", status=3)[1])

    def test_it_is_private(self):
        self.use(SAMPLE, umask=0)
        self.assertEqual([stat.S_IMODE(path.stat().st_mode) for path in (self.cache, *self.kept())], [0o700, 0o600])
        self.kept()[0].chmod(0o666)
        self.assertEqual(self.use(SAMPLE), "stored")

    def test_threshold(self):
        trace = self.small_trace()
        for threshold, use in (("", "none"), ("5", "none"), ("4", "stored")):
            self.environment["TRACELANE_CACHE_THRESHOLD"] = threshold
            self.assertEqual(self.use(trace), use)
            self.assertEqual(self.cache.exists(), use == "stored")

    def test_an_index_that_began_in_memory(self):
        self.environment["TRACELANE_CACHE_THRESHOLD"] = "1k"
        trace = self.make_trace("cpel", 3_000_000)
        first = self.output("stats", "--by=track", "--filter=datum > 7", trace)
        self.assertEqual(self.use(trace), "reused")
        self.assertEqual(self.output("stats", "--by=track", "--filter=datum > 7", trace), first)
        self.assertEqual(self.output("stats", "--by=track", "--filter=datum > 7", "--no-cache", trace), first)

    def test_no_cache_neither_reads_nor_keeps(self):
        self.assertEqual(self.use("--no-cache", SAMPLE), "none")
        self.assertFalse(self.cache.exists())
        self.use(SAMPLE)
        self.assertEqual(self.use("--no-cache", SAMPLE), "none")

    def test_a_pipe_is_not_kept(self):
        for path in ("-", "/dev/stdin"):
            self.assertEqual(self.use(path, input=SAMPLE.read_bytes()), "none")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_wrong_settings_are_refused(self):
        self.environment["TRACELANE_CACHE_LIMIT"] = "much"
        for arguments in (["cache"], ["info", SAMPLE]):
            self.assert_refused(arguments, 2, "TRACELANE_CACHE_LIMIT needs a whole number")


class Stale(CacheTest):
    def test_rewritten_with_the_same_size_and_times(self):
        trace = self.small_trace()
        before = trace.stat()
        self.use(trace)
        self.small_trace(start=20 * SECOND)
        os.utime(trace, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual((trace.stat().st_size, trace.stat().st_ino), (before.st_size, before.st_ino))
        self.assertEqual(self.info(trace)["begin"], 20 * SECOND)
        self.assertEqual(len(self.kept()), 1)

    def test_replaced(self):
        trace, other = self.small_trace(), self.small_trace("other", start=20 * SECOND)
        self.use(trace)
        shutil.copystat(trace, other)
        other.rename(trace)
        self.assertEqual(self.info(trace)["begin"], 20 * SECOND)

    def test_grown(self):
        content = cpel_bytes([(time, b"main", b"rx", b"") for time in range(10)])
        trace = self.write("growing", content[:-100])
        self.assertEqual(self.info(trace, status=3)["events"], 5)
        with trace.open("ab") as file:
            file.write(content[-100:])
        self.assertEqual(self.info(trace)["events"], 10)

    def test_any_file_of_a_folder(self):
        trace = shutil.copytree(SAMPLES / "web-server.ctf", self.folder / "session")
        metadata, stream = trace / "kernel/metadata", trace / "kernel/channel0_1"
        changes = [
            lambda: stream.rename(self.folder / "aside"),
            lambda: (self.folder / "aside").rename(stream),
            lambda: metadata.write_bytes(metadata.read_bytes().replace(b"sched_switch", b"sched_swotch")),
            lambda: (trace / "ust").rename(trace / "apps"),
        ]
        self.use(trace)
        for change in changes:
            change()
            self.assertEqual(self.use(trace), "stored")
            self.assert_reused_alike(trace)

    def test_options_of_a_gist_log(self):
        trace = self.write("gist", b"".join(word.to_bytes(4, "big") for word in (1, 0, 4000, 7, 1, 0)))
        for rate, name in ((1000, "first"), (2000, "first"), (2000, "other")):
            self.write("points.h", f"#define EV_POINT 1 /* {name} */\n".encode())
            arguments = [f"--ticks-per-us={rate}", "--pointdefs=points.h", trace]
            self.assertEqual(self.use(*arguments), "stored")
            self.assert_reused_alike(*arguments)


class Damaged(CacheTest):
    def overwrite(self, offset, content):
        with self.kept()[0].open("r+b") as file:
            file.seek(offset, os.SEEK_END if offset < 0 else os.SEEK_SET)
            file.write(content)

    def test_cut_emptied_or_with_other_facts(self):
        changes = [
            lambda: os.truncate(self.kept()[0], SEGMENT),
            lambda: os.truncate(self.kept()[0], 0),
            lambda: self.overwrite(-1, b"??"),
            lambda: self.overwrite(-4200, b"other"),
            lambda: self.overwrite(-4184, b"Tracelane later"),
        ]
        self.use(SAMPLE)
        for change in changes:
            change()
            self.assertEqual(self.use(SAMPLE), "stored")
            self.assert_reused_alike(SAMPLE)

    def test_blocks_are_repaired_when_first_used(self):
        for kind in ("cpel", "perf", "ctf-session"):
            trace = self.make_trace(kind, 40000)
            fresh = self.dump("--no-cache", trace)
            for part in ("stamps", "locators", "summary", "checksums"):
                with self.subTest(kind=kind, part=part):
                    self.run_program("cache", "--clear")
                    self.use(trace)
                    damaged = self.kept()[0].stat()
                    summary = damaged.st_size // SEGMENT * SEGMENT
                    offsets = {"stamps": 40000, "locators": (4 << 20) + 40000, "summary": summary + 20000,
                               "checksums": summary + (2 << 20)}
                    self.overwrite(offsets[part], b"\xff" * 100)
                    with self.kept()[0].open():
                        self.assertTrue(self.dump(trace) == fresh)
                        self.assertNotEqual(self.kept()[0].stat().st_ino, damaged.st_ino)
                    self.assertEqual(self.use(trace), "reused")

    def test_a_repair_gives_the_very_same_picture(self):
        trace = self.make_trace("cpel", 300000)
        commands = [["render", "-o", "out.png"], ["render", "-o", "out.png", "--from=100ms", "--to=101ms"],
                    ["stats", "--by=track", "--filter=gap > 100000"], ["stats", "--by=track", "--track-by=code"]]
        picture = self.write("out.png", b"")
        for command in commands:
            for block in (1, 9, 16):
                self.run_program("cache", "--clear")
                sound = self.output(*command, trace), picture.read_bytes()
                summary = self.kept()[0].stat().st_size // SEGMENT * SEGMENT
                self.overwrite(summary + block * 16384 + 300, b"\xff" * 16000)
                self.assertTrue((self.output(*command, trace), picture.read_bytes()) == sound, (command, block))


class Spans(CacheTest):
    def spans(self, *arguments):
        return self.output("stats", "--by=span", *arguments)

    def kept_spans(self, trace):
        """Starts with an empty cache, and returns the file that pairing adds to it."""
        self.run_program("cache", "--clear")
        self.use(trace)
        index = set(self.kept())
        self.spans(trace)
        (added,) = set(self.kept()) - index
        return added

    def test_they_are_kept_and_read_alike(self):
        for kind in ("cpel", "elog", "ctf-kernel"):
            with self.subTest(kind):
                trace = self.make_trace(kind, 200000)
                kept = self.kept_spans(trace)
                with kept.open() as first:
                    for command in (["stats", "--by=span"], ["export", "--format=chrome", "--to=20ms", "-o", "-"]):
                        self.assertTrue(self.output(*command, trace) == self.output(*command, "--no-cache", trace))
                    self.assertEqual(kept.stat().st_ino, os.fstat(first.fileno()).st_ino)
                self.assertIn(f"{trace} (spans)\n", self.output("cache"))

    def test_a_changed_trace_is_paired_again(self):
        for length in (5, 7):
            events = [(0, b"main", b"rx-call", b""), (length, b"main", b"rx-return", b"")]
            trace = self.write("calls", cpel_bytes(events))
            self.assertEqual(self.spans(trace), self.spans("--no-cache", trace))
            self.assertEqual(len(self.kept()), 2)

    def test_they_go_with_an_outdated_index(self):
        self.kept_spans(self.make_trace("cpel", 1000).rename(self.write("trace", b"")))
        self.use(self.write("trace", cpel_bytes([(0, b"main", b"tick", b"")])))
        self.assertEqual(len(self.kept()), 1)

    def assert_read_from(self, kept, *arguments):
        with kept.open() as first:
            self.assertEqual(self.spans(*arguments), self.spans("--no-cache", *arguments))
            self.assertEqual(kept.stat().st_ino, os.fstat(first.fileno()).st_ino)

    def test_those_of_the_last_rules_are_kept_beside_them(self):
        trace = self.write("calls", cpel_bytes([(time, b"main", name, b"") for time, name in
                                                enumerate([b"rx-call", b"ask", b"rx-return", b"answer"])]))
        automatic = self.kept_spans(trace)
        before = set(self.kept())
        for rule in ("ask,answer", "ask,rx-return", "ask,answer,datum", "ask,answer,,datum"):
            self.assertEqual(self.spans(f"--span={rule}", trace), self.spans(f"--span={rule}", "--no-cache", trace))
            (by_rules,) = set(self.kept()) - before
            self.assert_read_from(by_rules, f"--span={rule}", trace)
        self.assertIn(f"{trace} (spans by rules)\n", self.output("cache"))
        self.assert_read_from(automatic, "--track-by=code", trace)
        self.assert_read_from(automatic, trace)

    def test_functions_are_kept_until_their_symbols_change(self):
        trace = ROOT / "tests/recordings/recorded/jobs.ctf"
        symbols = f"--symfs={ROOT}/tests/recordings/recorded/symfs"
        kept = self.kept_spans(trace)
        self.assert_read_from(kept, trace)
        self.assertIn("0x", self.spans(trace))
        self.assertNotIn("0x", self.spans(symbols, trace))
        self.assert_read_from(kept, symbols, trace)
        self.assertIn("0x", self.spans(trace))

    def test_damage_is_repaired_when_first_met(self):
        trace = self.make_trace("ctf-kernel", 200000)
        picture = self.write("out.png", b"")

        def results():
            return self.output("render", "-o", picture, trace), picture.read_bytes(), self.spans(trace)
        for offset in (0, 16384 - 50, 100000, 500000, 2 << 20):
            with self.subTest(offset):
                kept = self.kept_spans(trace)
                sound = results()
                with kept.open("r+b", buffering=0) as file:
                    file.seek(offset)
                    file.write(b"\xff" * 100)
                    self.assertTrue(results() == sound)
                    self.assertEqual(os.fstat(file.fileno()).st_nlink, 0)

    def test_they_never_push_out_their_index(self):
        trace = self.make_trace("cpel", 100000)
        kept = self.kept_spans(trace)
        size = kept.stat().st_size
        kept.unlink()
        for room in (1000, size - 1):
            self.environment["TRACELANE_CACHE_LIMIT"] = str(self.kept()[0].stat().st_size + room)
            self.assertEqual(self.spans(trace), self.spans("--no-cache", trace))
            self.assertEqual(len(self.kept()), 1)
            self.assertEqual(self.use(trace), "reused")


class Scheduling(CacheTest):
    def results(self, *arguments):
        picture = self.write("out.png", b"")
        return [self.output("render", "-o", picture, *arguments), picture.read_bytes(),
                self.output("stats", "--by=thread", "--from=1ms", *arguments),
                self.output("query", "SELECT * FROM states", "--format=csv", *arguments)]

    def file_of(self, what):
        """Of the two files with scheduling and load, which are the newest."""
        return sorted(self.kept(), key=lambda path: path.stat().st_mtime_ns)[-2 if what == "scheduling" else -1]

    def test_it_is_kept_read_alike_and_repaired(self):
        trace = self.make_trace("ctf-kernel", 60000)
        fresh = self.results("--no-cache", trace)
        for what, offset in (("scheduling", 0), ("scheduling", 450000), ("load", 0)):  # the second is of wake-ups
            with self.subTest(what=what, offset=offset):
                self.run_program("cache", "--clear")
                self.output("highlights", trace)
                self.assertIn(f"{trace} ({what})\n", self.output("cache"))
                kept = self.file_of(what)
                with kept.open("r+b", buffering=0) as file:
                    if offset == 0:
                        self.assertTrue(self.results(trace) == fresh)
                        self.assertEqual(os.fstat(file.fileno()).st_nlink, 1)
                    file.seek(offset)
                    file.write(b"\xff" * 100)
                    self.assertTrue(self.results(trace) == fresh)
                    self.assertEqual(os.fstat(file.fileno()).st_nlink, 0)


class Sharing(CacheTest):
    def start_info(self, trace):
        return self.enterContext(subprocess.Popen([TRACELANE, "stats", "--by=track", trace], stdout=subprocess.PIPE,
                                                  env=self.environment))

    def test_many_at_once(self):
        trace = self.make_trace("cpel", 1_000_000)
        processes = [self.start_info(trace) for _ in range(4)]
        results = {(process.stdout.read().decode(), process.wait()) for process in processes}
        self.assertEqual(results, {(self.output("stats", "--by=track", "--no-cache", trace), 0)})
        self.assertEqual(len(self.kept()), 1)
        self.assertEqual(self.use(trace), "reused")

    def is_writing(self, process):
        with open(f"/proc/{process.pid}/maps") as maps:
            return str(self.cache) in maps.read()

    def test_killed_while_writing(self):
        trace = self.make_trace("cpel", 3_000_000)
        for _ in range(20):
            self.run_program("cache", "--clear")
            process = self.start_info(trace)
            while process.poll() is None and not self.is_writing(process):
                pass
            process.kill()
            if process.wait() != 0 and not list(self.cache.glob("*.index")):
                break
        else:
            self.fail("No process was caught while it wrote.")
        self.write("tracelane/left by a kill.draft", b"half")
        self.assertEqual(self.use(trace), "stored")
        self.assertEqual([path.suffix for path in self.kept()], [".index"])

    def listed(self, *arguments):
        return [line.rsplit("/", 1)[1] for line in self.output("cache", *arguments).splitlines()[5:]]

    def test_the_longest_unused_goes_first(self):
        self.environment["TRACELANE_CACHE_LIMIT"] = "20M"
        first, second, third = (self.small_trace(name) for name in ("first", "second", "third"))
        for trace in (first, second):
            self.use(trace)
        for path in self.kept():
            os.utime(path, (1, 1))
        for trace in (first, third):
            self.use(trace)
        self.assertEqual(sorted(self.listed()), ["first", "third"])
        self.assertEqual(self.listed("--clear"), [])
        self.assertEqual(self.kept(), [])

    def test_one_in_use_stays(self):
        self.environment["TRACELANE_CACHE_LIMIT"] = "10M"
        trace = self.make_trace("cpel", 100000)
        fresh = self.run_program("dump", "--no-cache", trace).stdout
        for _ in ("while it is stored", "while it is reused"):
            process = self.start_dump(trace)
            self.assertEqual(self.use(self.small_trace()), "stored")
            self.assertEqual(self.listed("--clear"), [trace.name])
            self.assertIn("in use", self.output("cache"))
            self.assertTrue(process.stdout.read() == fresh)
            self.assertEqual(process.wait(), 0)

    def test_one_beyond_the_limit_is_not_kept(self):
        self.environment["TRACELANE_CACHE_LIMIT"] = "1M"
        self.assertEqual(self.use(SAMPLE), "none")
        self.assertEqual(self.kept(), [])


class NoRoom(CacheTest):
    def assert_carries_on(self, trace, *wrapper, **options):
        command = ["stats", "--by=track", "--filter=datum > 7", trace]
        found = self.output(*wrapper[1:], *command, program=wrapper[0] if wrapper else TRACELANE, **options)
        self.assertEqual(found, self.output(*command, "--no-cache"))

    def test_a_write_fails_at_any_stage(self):
        trace = self.make_trace("cpel", 1_000_000)
        for size in (0, *(count * SEGMENT + more for count in (1, 2, 3) for more in (0, 2 << 20))):
            self.assert_carries_on(trace, preexec_fn=limit_to(resource.RLIMIT_FSIZE, size))
            if self.kept():
                self.assertGreater(size, 2 * SEGMENT)
                self.assertEqual(self.use(trace), "reused")

    def test_the_folder_cannot_be_made(self):
        self.write("tracelane", b"a file")
        self.assertEqual(self.use(SAMPLE), "none")

    def test_full_and_read_only_disks(self):
        self.cache.mkdir()
        trace = self.make_trace("cpel", 1_000_000)
        for options in ("size=1m", "size=8m", "ro"):
            mount = f'mount -t tmpfs -o {options} none tracelane && "$@" && test -z "$(ls tracelane)"'
            wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
            if subprocess.run([*wrapper, "true"], cwd=self.folder, capture_output=True).returncode != 0:
                self.skipTest("This system gives no private mounts.")
            self.assert_carries_on(trace, *wrapper, TRACELANE)

    @unittest.skipIf(b"__asan_init" in Path(TRACELANE).read_bytes(), "AddressSanitizer needs a larger data segment.")
    def test_an_index_larger_than_memory(self):
        trace = self.make_trace("cpel", 8_000_000)
        two_cores = sorted(os.sched_getaffinity(0))[:2]

        def confine():
            os.sched_setaffinity(0, two_cores)
            resource.setrlimit(resource.RLIMIT_DATA, (48 << 20, 48 << 20))
        for options in ([], ["--no-cache"], ["--track-by=code"]):
            info = self.info(*options, trace, preexec_fn=confine)
            self.assertEqual(info["events"], 8_000_000)
            self.assertGreater(info["index_bytes"], 96 << 20)
