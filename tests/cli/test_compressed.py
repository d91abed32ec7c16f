"""Traces that are compressed as a whole."""
import bz2
import gzip
import io
import lzma
import struct
import subprocess
import tarfile

from harness import CliTest


def zstd(content):
    return subprocess.run(["zstd", "-1", "-c"], input=content, stdout=subprocess.PIPE, check=True).stdout


CODECS = {
    "gzip": lambda content: gzip.compress(content, 1),
    "bzip2": lambda content: bz2.compress(content, 1),
    "xz": lambda content: lzma.compress(content, preset=0),
    "zstd": zstd,
}


class CompressedTest(CliTest):
    def test_each_format_opens_like_the_plain_file(self):
        for kind in ("cpel", "elog", "perf"):
            plain = self.make_trace(kind, 2000)
            expected = self.records(plain)
            self.assertGreaterEqual(len(expected), 2000)
            for codec, compress in CODECS.items():
                with self.subTest(kind=kind, codec=codec):
                    path = self.write("no-suffix", compress(plain.read_bytes()))
                    self.assertEqual(self.records(path), expected)
                    self.assertRegex(self.output("info", path), f"Compression +{codec}")

    def test_standard_input(self):
        content = self.small_trace().read_bytes()
        for compress in CODECS.values():
            self.assertEqual(self.labels("-", input=compress(content)), ["first", "second", "third", ""])

    def test_streams_in_a_row_are_one_file(self):
        plain = self.small_trace()
        content = plain.read_bytes()
        for compress in CODECS.values():
            parts = [compress(content[:50]), compress(b""), bytes(8), compress(content[50:]), bytes(4)]
            path = self.write("parts", b"".join(parts))
            self.assertEqual(self.records(path), self.records(plain))

    def test_zstd_may_begin_with_a_skippable_frame(self):
        plain = self.small_trace()
        path = self.write("skips", struct.pack("<II3s", 0x184D2A53, 3, b"abc") + zstd(plain.read_bytes()))
        self.assertEqual(self.records(path), self.records(plain))

    def test_a_cut_file_gives_its_first_part(self):
        plain = self.make_trace("cpel", 30000)
        whole = set(self.output("dump", "--format=jsonl", plain).splitlines())
        for codec, compress in CODECS.items():
            with self.subTest(codec):
                packed = compress(plain.read_bytes())
                path = self.write("cut", packed[:len(packed) * 3 // 4])
                result = self.run_program("dump", "--format=jsonl", path, status=3)
                self.assertIn(f"cut, byte {path.stat().st_size}: Expected more {codec} data",
                              result.stderr.decode())
                lines = result.stdout.decode().splitlines()
                self.assertGreater(len(lines), 15000)
                self.assertLess(set(lines), whole)

    def test_damage_after_the_last_event_is_still_damage(self):
        content = self.small_trace().read_bytes()
        packed = gzip.compress(content)
        cases = [(packed[:-1], "cut short"), (packed[:-8] + bytes(4) + packed[-4:], "corrupt")]
        cases += [(compress(content) + b"signature", "other bytes") for compress in CODECS.values()]
        for damaged, words in cases:
            info = self.info(self.write("damaged", damaged), status=3)
            self.assertEqual(info["events"], 4)
            self.assertEqual([words in item["message"] for item in info["diagnostics"]], [True])

    def test_nothing_readable_is_refused(self):
        for codec, compress in CODECS.items():
            self.assert_refused(["info", self.write("a", compress(b"text" * 9)[:8])], 1, f"more {codec} data")
            self.assert_refused(["info", self.write("b", compress(b"text" * 9))], 1, "(decompressed) is not")
            self.assert_refused(["info", self.write("c", compress(b""))], 1, "is empty")

    def test_an_archive_is_named_as_such(self):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            tar.add(self.small_trace(), "small")
        self.assert_refused(["info", self.write("a.tgz", archive.getvalue())], 1, "is a tar archive")

    def test_a_bomb_is_refused(self):
        self.assert_refused(["info", self.write("bomb", zstd(bytes(16 << 20)) * 1000)], 1, "limit of 256 MiB")
