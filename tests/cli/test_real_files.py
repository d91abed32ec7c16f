"""Files as people really have them, files that are no traces, and too little memory."""
import io
import os
import resource
import shutil
import subprocess
import unittest
import zipfile
from pathlib import Path

from ctf_writer import RandomTrace, write_trace
from harness import ROOT, TRACELANE, CliTest

NOBODY = 65534
SAMPLES = ROOT / "data/samples"
MARKED_ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be"]


def sample_traces():
    return [path for path in SAMPLES.iterdir() if path.suffix != ".symfs"]


def as_windows_saves(text, encoding):
    return ("\ufeff" + text.decode().replace("\n", "\r\n")).encode(encoding)


class Saving(CliTest):
    def test_names_with_spaces_accents_and_other_bytes(self):
        for sample in sample_traces():
            expected = self.output("dump", sample, "--to=1ms")
            for name in ("mon relevé (2) %s", os.fsdecode(b"latin \xe9\n")):
                copy = self.folder / f"{name}{sample.name}" / name
                copy.parent.mkdir()
                (shutil.copytree if sample.is_dir() else shutil.copy)(sample, copy)
                if (symbols := Path(f"{sample}.symfs")).exists():
                    shutil.copytree(symbols, f"{copy}.symfs")
                self.assertEqual(self.output("dump", copy, "--to=1ms"), expected)
                self.assertEqual(self.info(copy)["events"], self.info(sample)["events"])

    def test_metadata_from_a_windows_editor(self):
        trace = RandomTrace(3)
        for text in (trace.tsdl(), trace.json()):
            expected = self.records(write_trace(self.folder / "trace", text, *trace.streams))
            self.assertEqual(len(expected), len(trace.records))
            for saved in (b"\r\n" + text, *(as_windows_saves(text, name) for name in MARKED_ENCODINGS)):
                with self.subTest(saved[:8]):
                    self.assertEqual(self.records(write_trace(self.folder / "trace", saved)), expected)

    def test_view_from_a_windows_editor(self):
        text = b'{\n"format": "tracelane-view", "version": 1,\n"filter": "tx"\n}\n'
        for encoding in MARKED_ENCODINGS:
            view = self.write("view", as_windows_saves(text, encoding))
            self.assertEqual(self.labels("--view", view, self.small_trace()), ["second"])

    def test_locale_with_a_decimal_comma(self):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "de_DE"], check=True)
        commands = [["info"], ["stats", "--format=csv"], ["dump", "--from=0.5ms", "--to=1.5ms"]]
        expected = [self.output(*command, SAMPLES / "router.elog") for command in commands]
        self.environment.update(LOCPATH=str(self.folder), LC_ALL="de_DE")
        self.assertEqual(self.output("decimal_point", program="locale"), ",\n")
        self.assertEqual([self.output(*command, SAMPLES / "router.elog") for command in commands], expected)
        self.assert_refused(["dump", "--from=1,5ms", SAMPLES / "router.elog"], 2, "1,5ms")


class Permissions(CliTest):
    def setUp(self):
        """Root may read and write anything, so then the program runs as another user, from a copy."""
        super().setUp()
        self.folder.chmod(0o755)
        self.as_user = {}
        if os.geteuid() == 0:
            self.as_user = {"user": NOBODY, "group": NOBODY, "extra_groups": [],
                            "program": shutil.copy(TRACELANE, self.folder)}

    def test_read_only_folder(self):
        shutil.copytree(SAMPLES, self.folder / "traces")
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "traces")
        (self.folder / "traces").chmod(0o555)
        for sample in sample_traces():
            self.assertGreater(self.info(Path("traces", sample.name), **self.as_user)["events"], 0)
        self.assert_refused(["render", "-o", "traces/out.png", "traces/router.elog"], 1, "Permission denied",
                            **self.as_user)

    @unittest.skipUnless(os.geteuid() == 0, "only root can make root's files")
    def test_recordings_that_belong_to_root(self):
        Path(shutil.copy(SAMPLES / "pipeline.perf.data", self.folder / "my perf.data")).chmod(0o600)
        shutil.copytree(SAMPLES / "web-server.ctf", self.folder / "all/session").chmod(0o770)
        for path, words in [("my perf.data", "$USER 'my perf.data'`"), ("all", "-R $USER 'all/session'`"),
                            ("all/session", "-R $USER 'all/session'`")]:
            self.assert_refused(["info", path], 1, "`sudo chown " + words, **self.as_user)

    def test_named_paths_are_opened_only_if_regular(self):
        """Opening a pipe that has no writer would wait for ever."""
        session = shutil.copytree(SAMPLES / "web-server.ctf", self.folder / "session")
        os.mkfifo(session / "ust/channel0_9")
        self.assertEqual(self.info(session)["events"], self.info(SAMPLES / "web-server.ctf")["events"])
        index = self.write("index", b"#define A 0 /* pointdefs: session/ust/channel0_9 */")
        log = self.write("log", b"\0\0\0\1" + bytes(20))
        self.assertIn("not a regular file", str(self.info(log, "--pointdefs", index)["diagnostics"]))
        for members in ('"traces": ["session/ust/channel0_9"]',
                        '"traces": ["log"], "pointdefs": "session/ust/channel0_9"'):
            view = self.write("view", b'{"format": "tracelane-view", "version": 1, %s}' % members.encode())
            self.assert_refused(["info", "--view", view], 1, "not a regular file")


class MixUps(CliTest):
    def test_each_is_named(self):
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as writer:
            writer.writestr("trace", "")
        babeltrace = subprocess.check_output(["babeltrace2", SAMPLES / "web-server.ctf"])
        for content, words in [
            (b"   Web Content  812/815  [001] 52.000123: sched:sched_switch: a ==> b\n", "`perf script`"),
            (b"# ========\n#\nls  812 52.000123:     250000 cycles:u: \n\t  4a0 main (/ls)\n", "`perf script`"),
            (b"    spin 812     500000 cpu-clock:u:      40115e [unknown] (/spin)\n", "`perf script`"),
            (b"#\n# Samples: 4K of event 'cycles'\n", "`perf report`"),
            (babeltrace, "babeltrace"),
            (as_windows_saves(babeltrace, "utf-16-le"), "babeltrace"),
            (b"cpus=2\n   <idle>-0     [001] d..2.  52.000123: sched_switch: a ==> b\n", "ftrace"),
            (b'{"name": "a", "ph": "X", "ts": 1}\n', "like Chrome JSON"),
            (b'{"name": "left-pad", "version": "1.3.0"}', "JSON, but no trace"),
            (b'[{"directory": "/src", "file": "a.c"}]', "JSON, but no trace"),
            (b"\n\x13\xa2\x02\x10" + bytes.fromhex("82477a76b28d42ba81dc33326d57a079"), "a Perfetto trace"),
            (b"\xd4\xc3\xb2\xa1\2\0\4\0" + bytes(16), "packet capture"),
            (archive.getvalue(), "zip archive"),
            (Path(TRACELANE).read_bytes()[:4096], "a program"),
            ((SAMPLES / "web-server.ctf/ust/channel0_0").read_bytes(), "one stream of a CTF trace"),
            ((SAMPLES / "web-server.ctf/ust/metadata").read_bytes(), "metadata of a CTF trace"),
            (b"#define RX 1 /* rx: %d */\n", "--pointdefs"),
            (b"\nat 12.5 we had lunch: [soup]\n" * 1000, "not a trace in any format"),
        ]:
            with self.subTest(words):
                self.assert_refused(["info", self.write("file", content)], 1, words)


@unittest.skipIf(b"__asan_init" in Path(TRACELANE).read_bytes(), "the sanitizer needs unlimited memory")
class Memory(CliTest):
    def test_running_out_is_a_message(self):
        events = "".join(f"event {{ name = e{n}; id = {n}; fields := struct {{ string a; }}; }};"
                         for n in range(30_000))
        metadata = ("/* CTF 1.8 */ trace { byte_order = le; };"
                    "stream { event.header := struct { integer { size = 16; } id; }; };" + events)
        for trace in (write_trace(self.folder / "many", metadata, bytes(3)), self.make_trace("cpel", 10**6)):
            statuses = set()
            for megabytes in (4, 6, 8, 12, 16, 24, 32, 256):
                result = subprocess.run(
                    [TRACELANE, "info", trace], capture_output=True, env=self.environment, timeout=120,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20,) * 2))
                statuses.add(result.returncode)
                if result.returncode != 0:
                    self.assertRegex(result.stderr, rb"tracelane: There is not enough memory.*\.\n\Z")
            self.assertEqual(statuses - {1}, {0})
            self.assertTrue(1 in statuses or trace.is_file(), "an index can go to disk, but metadata cannot")
