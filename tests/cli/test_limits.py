"""Small inputs that would take time or memory out of proportion are refused. Those just within are read."""
import json

from ctf_writer import write_trace
from harness import CliTest

START = "/* CTF 1.8 */ typealias integer { size = 8; } := u8; trace { byte_order = le; };"


def repeat(text, count):
    return "".join(text.replace("#", str(number)) for number in range(count))


def event(members):
    return f"event {{ fields := struct {{ {members} }}; }};"


class Limits(CliTest):
    def test_ctf_metadata(self):
        for limit, make in [
            (4096, lambda n: event("u8 n;" + repeat("u8 a#[n];", n))),
            (4096, lambda n: event("u8 n;" + repeat("struct {} a#;", n))),
            (4096, lambda n: event(f"enum : u8 {{ {repeat('a = 0,', n)} }} e; variant <e> {{ u8 a; }} v;")),
            (1024, lambda n: f"stream {{ event.context := struct {{ {repeat('u8 a#;', n)} }}; }};"),
            (1024, lambda n: repeat("clock { name = c#; };", n)),
            (1024, lambda n: f"env {{ {repeat('a# = 1;', n)} }};"),
        ]:
            with self.subTest(make(1)):
                self.assertEqual(self.info(write_trace(self.folder, START + make(limit)))["events"], 0)
                self.assert_refused(["info", write_trace(self.folder, START + make(limit + 1))], 1,
                                    f"than the limit of {limit}")

    def test_ctf_elements_without_bits(self):
        metadata = START + event("integer { size = 16; } n; struct {} a[n];")
        [record] = self.records(write_trace(self.folder, metadata, (4000).to_bytes(2, "little")))
        self.assertEqual(len(record["fields"]["a"]), 4000)
        write_trace(self.folder, metadata, (4100).to_bytes(2, "little"))
        self.assertIn(b"limit of 4194304 values", self.run_program("info", self.folder, status=3).stderr)

    def test_properties(self):
        for folder in "abcdef":
            write_trace(self.folder / folder, START + f"env {{ {repeat(folder + '# = 1;', 1000)} }};")
        text = self.output("info", self.folder)
        self.assertEqual([word in text for word in ("d999", "f999", "beyond the first 5000")],
                         [True, False, True])

    def test_a_header_listed_again_and_again(self):
        log = self.write("log", b"\0\0\0\1" + bytes(20))
        self.write("points.h", b"#define A EV_NUM(0) /* found */\n".ljust(1 << 20))
        line = b"#define POINTS 0 /* pointdefs: points.h */\n"
        self.assertEqual(self.records(log, "--pointdefs", self.write("index", line * 15))[0]["name"], "found")
        self.assert_refused(["info", log, "--pointdefs", self.write("index", line * 16)], 1, "limit of 16 MiB")

    def test_lists_in_a_view(self):
        def arguments(key, items):
            view = json.dumps({"format": "tracelane-view", "version": 1, key: items})
            return ["info", self.small_trace(), "--view", self.write("view", view.encode())]

        for key, limit, item in [("spans", 1000, {"begin": "rx", "end": "tx"}),
                                 ("counters", 1000, {"type": "rx", "field": "datum"}),
                                 ("markers", 10000, {}), ("pins", 10000, {}), ("snapshots", 10000, {})]:
            with self.subTest(key):
                self.run_program(*arguments(key, [item] * limit))
                self.assert_refused(arguments(key, [item] * (limit + 1)), 1,
                                    f"more {key} than the limit of {limit}")
