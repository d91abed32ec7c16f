"""The v1.1 RFC and the v1.6 proposal of CTF."""
import bz2
import gzip
import struct

from draft_writer import (BZIP2, CRC32, GZIP, HEADER_SIZE, IDENTITY, MAGIC, MD5, SHA1, UUID, V11, V16, XZ, Content,
                          RandomTrace, packet)
from harness import CliTest

DIALECTS = (V11, V16)
FOREIGN = bytes(range(1, 17))
SECTION = "section { name = s; event { header_type = type2; } }\n"
STREAM = "stream { event { header_type = event_header_2; }; };\n"
SIMPLE = {
    V11: SECTION + "event { name = e; section = s; fields = type { parent = struct; fields = {{ uint8_t, n }} } }",
    V16: STREAM + "event { name = e; fields = struct { uint8_t n; }; };",
}


def event(n, time=0):
    return struct.pack("<IHB", time, 0, n)


def enum(value, *labels):
    return {"value": value, "labels": list(labels)}


class DraftTest(CliTest):
    def trace(self, metadata, **streams):
        self.count = getattr(self, "count", 0) + 1
        folder = self.folder / f"trace{self.count}"
        folder.mkdir()
        (folder / "metadata").write_bytes(metadata.encode() if isinstance(metadata, str) else metadata)
        for name, content in streams.items():
            (folder / name).write_bytes(content)
        return folder

    def simple(self, dialect, *packets):
        return self.trace(packet(dialect, SIMPLE[dialect].encode()), s=b"".join(packets))

    def numbers(self, trace, status=0):
        return [record["fields"]["n"] for record in self.records(trace, status=status) if record["kind"] == "event"]

    def only(self, dialect, metadata, body, order="<"):
        """The record of one event, which follows a header of type 2."""
        content = Content(HEADER_SIZE[dialect], order).header(2, 0, 0).raw(body).bytes()
        record, = self.records(self.trace(metadata, s=packet(dialect, content, order=order)))
        return record

    def assert_damage(self, trace, numbers, offset, words):
        self.assertEqual(self.numbers(trace, status=3), numbers)
        diagnostic, = self.info(trace, status=3)["diagnostics"]
        self.assertIn(words, diagnostic["message"])
        self.assertEqual(diagnostic.get("offset"), offset)


class LayoutTest(DraftTest):
    def test_random_traces_are_read_as_written(self):
        for dialect in DIALECTS:
            for seed in range(60):
                with self.subTest(dialect=dialect, seed=seed):
                    trace = RandomTrace(dialect, seed)
                    records = self.records(self.trace(trace.metadata, s_0=trace.stream))
                    keys = trace.records[0].keys()
                    self.assertEqual([{key: record[key] for key in keys} for record in records], trace.records)

    def test_bit_fields_lie_where_gcc_puts_them(self):
        metadata = STREAM + """event { fields = struct { uint8_t lead;
            struct { short a:12; short b:5; unsigned short c:11; } bits; }; };"""
        for order, words in (("<", [0x0ffe, 0xffe3]), (">", [0xffe0, 0x1fff])):
            record = self.only(V16, metadata, struct.pack(order + "Bx2H", 9, *words), order)
            self.assertEqual(record["fields"], {"lead": 9, "bits": {"a": -2, "b": 3, "c": 2047}})

    def test_only_what_is_written_char_is_text(self):
        metadata = STREAM + """typedef char letter; typedef char word[2];
            event { fields = struct { char a[3]; letter b[1]; unsigned char c[1]; word d[2]; char e[uint8_t];
                typedef integer { size = 8; align = 16; } char; char f[2]; }; };"""
        self.assertEqual(self.only(V16, metadata, b"a\0zbcd1d2\2ee" + b"f-g")["fields"],
                         {"a": "a", "b": [98], "c": [99], "d": ["d1", "d2"], "e": "ee", "f": "fg"})

    def test_a_missing_field_is_null_in_filters_and_labels(self):
        content = Content(HEADER_SIZE[V16]).header(2, 0, 5, [1]).put(7, 8).header(2, 0, 6, [0]).put(7, 8)
        trace = self.simple(V16, packet(V16, content.bytes()))
        self.assertEqual(self.labels(trace), ["n=null", "n=7"])
        self.assertEqual([record["ts"] for record in self.records(trace, "--filter=n == 7")], [6])


class V11Test(DraftTest):
    def test_inheritance_and_scopes(self):
        metadata = SECTION + """
            abstract_type wire { .byte_order = network; colour = { 1, { 2 } } .parent = integer; }
            type port { size = 16; parent = wire; signed = true; };
            type small { parent = uint8_t; size = 4; }
            type state { parent = enum; size = 4; signed = true; map = { { -1, gone }, { 2, "at work", }, } }
            type local { parent = uint8_t; }
            event { type local { parent = port; signed = false; }
                name = "a:b"; level = 3;
                fields = type { parent = struct; fields = { { port, a }, { local, _b }, { small, c },
                    { type { parent = state; }, d }, { unsigned long, checksum }, { uint8_t, checksum, } } } }
            trace { word_size = 16; note = word_size; }"""
        record = self.only(V11, metadata, b"\xff\xfe\xff\xfe\xf3\1\2\3")
        self.assertEqual(record["name"], "a:b")
        self.assertEqual(record["fields"], {"a": -2, "_b": 65534, "c": 3, "d": enum(-1, "gone"),
                                            "checksum": 513, "checksum_scheme": 3})

    def test_only_what_is_written_char_is_text(self):
        members = ", ".join("{ type { parent = array; length = 1; elem_type = %s; }, %s }" % member for member in
                            [("char", "a"), ("char *", "b"), ("type { parent = char; }", "c")])
        metadata = SECTION + "type char * { parent = uint8_t; } event { fields = type { parent = struct; "
        record = self.only(V11, metadata + "fields = { %s } } }" % members, b"abc")
        self.assertEqual(record["fields"], {"a": "a", "b": [98], "c": [99]})

    def test_the_context_is_declared_anywhere_in_its_section(self):
        context = "type per_section_event_ctx { parent = struct; fields = { { uint8_t, pid }, %s } }"
        cases = [(context % "", "", b"\5\0", {"payload_size": 5}),
                 ("", context % "", b"\7\5\0", {"pid": 7, "payload_size": 5}),
                 ("", context % "{ uint8_t, payload_size }", b"\7\5", {"pid": 7, "payload_size": 5})]
        for outside, inside, body, expected in cases:
            metadata = f"""{outside} section {{ name = s;
                event {{ header_type = type2; context {{ event_size = true; {inside} }} }} }} event {{ name = e; }}"""
            record = self.only(V11, metadata, body)
            self.assertEqual((record["context"], record.get("pid")), (expected, expected.get("pid")))

    def test_a_file_belongs_to_the_section_of_its_name(self):
        metadata = "".join(f"section {{ name = {name}; event {{ header_type = type2; }} }}"
                           f"event {{ name = in_{name}; section = {name}; }}" for name in ("net", "net_4"))
        files = {name: packet(V11, struct.pack("<IH", time, 0))
                 for time, name in enumerate(["net", "net_4", "net_12", "net_4_0", "net_x"])}
        result = self.records(self.trace(metadata, **files), status=3)
        self.assertEqual([(record["name"], record.get("cpu")) for record in result],
                         [("in_net", None), ("in_net_4", None), ("in_net", 12), ("in_net_4", 0)])
        record, = self.records(self.trace(SIMPLE[V11], other_3=packet(V11, event(1))))
        self.assertNotIn("cpu", record)


class V16Test(DraftTest):
    def test_declarations(self):
        metadata = STREAM + """
            typedef integer { size = 8; base = 16; } struct page *;
            typedef floating_point { exp_dig = 8; mant_dig = 24; byte_order = be; } float;
            struct event_header_1_ext { uint32_t id; uint64_t timestamp; uint1_t missing_fields[NR_FIELDS]; }
            enum <uint8_t> level { LOW = 0 ... 9, "very high" = 10 ... 19, OFF, ANY = 5 ... 12, }
            array { length = 1; elem_type = string; };
            struct point { int8_t x; }; typedef struct point pair[2];
            event { struct point { uint8_t y; } name = e; colour = "red"
                ; fields = struct { struct page *page; float _real; enum level level; enum { A, B } plain; pair pair;
                    struct inner { struct point p; } struct inner nested; uint8_t rows[2][uint8_t]; } }"""
        body = b"\x10" + struct.pack(">f", 1.5) + b"\x0b\1\0\0\0\xff\2\3" + b"\0\2\4\5"
        self.assertEqual(self.only(V16, metadata, body)["fields"], {
            "page": 16, "_real": 1.5, "level": enum(11, "ANY", "very high"), "plain": enum(1, "B"),
            "pair": [{"x": -1}, {"x": 2}], "nested": {"p": {"y": 3}}, "rows": [[], [4, 5]]})

    def test_a_packet_context_needs_only_its_sizes(self):
        metadata = """stream { id = 7; event { header_type = event_header_2; context_type = struct { int8_t tid; } }
            packet { context_type = struct { uint8_t packet_size; uint8_t content_size; uint16_t checksum;
                uint8_t checksum; uint3_t events_discarded; } } }
            event { stream = 7; fields = struct { uint8_t n; } }"""
        stream = b"".join(struct.pack("<I16sIBBHBBIHbB", MAGIC, IDENTITY, 7, 38, 38, 1, CRC32, discarded, time, 0, 9, 1)
                          for discarded, time in ((6, 0xfffffff0), (5, 0x10)))
        self.assertEqual([(record["ts"], record.get("tid"), record["fields"])
                          for record in sorted(self.records(self.trace(metadata, s=stream)), key=lambda r: r["kind"])],
                         [(0xfffffff0, 9, {"n": 1}), (0x100000010, 9, {"n": 1}), (0xfffffff0, None, {"events": 7})])

    def test_a_pid_in_the_context_makes_tracks(self):
        metadata = """stream { event { header_type = event_header_2; context_type = struct { uint8_t pid; }; }; };
            event { name = e; };"""
        trace = self.trace(metadata, s=packet(V16, event(7) + event(8) + event(7), cpu=3))
        self.assertEqual([(track["label"], track["events"]) for track in self.info(trace)["tracks"]],
                         [("process (7)", 2), ("process (8)", 1)])
        self.assertEqual({record["cpu"] for record in self.records(trace)}, {3})

    def test_the_trace_block_tells_the_uuid(self):
        stream = packet(V16, event(1), identity=FOREIGN) + packet(V16, event(2))
        text = f'trace {{ uuid = "{UUID.upper()}"; }};' + SIMPLE[V16]
        self.assert_damage(self.trace(packet(V16, text.encode(), identity=FOREIGN), s=stream), [2], 0, "UUID")
        self.assertEqual(self.numbers(self.trace(SIMPLE[V16], s=stream)), [1, 2])


class PacketTest(DraftTest):
    def test_a_packet_that_cannot_be_used_is_skipped(self):
        for dialect in DIALECTS:
            def bad(**header):
                return packet(dialect, event(2), **header)
            cases = [(bad(checksum=scheme)[:-1] + b"\3", f"the {name} checksum")
                     for scheme, name in ((MD5, "MD5"), (SHA1, "SHA-1"), (CRC32, "CRC-32"))]
            cases += [(bad(compression=scheme, stored=b"no compressed data at all"), f"sound {name} data")
                      for scheme, name in ((BZIP2, "bzip2"), (GZIP, "gzip"), (XZ, "xz"))]
            cases += [(bad(compression=GZIP, stored=gzip.compress(event(2))[:-2]), "cut short"),
                      (bad(encryption=1), "encrypted with scheme 1 (AES), for which the drafts of CTF define no key"),
                      (bad(encryption=9), "encrypted with scheme 9,"),
                      (bad(compression=4), "compression scheme from 0 to 3, found 4"),
                      (bad(checksum=4), "checksum scheme from 0 to 3, found 4"),
                      (bad(identity=FOREIGN), "session ID" if dialect == V11 else "UUID")]
            first, last = packet(dialect, event(1), compression=XZ), packet(dialect, event(3), compression=GZIP)
            for middle, words in cases:
                with self.subTest(dialect=dialect, words=words):
                    self.assert_damage(self.simple(dialect, first, middle, last), [1, 3], len(first), words)

    def test_a_bomb_costs_its_packet(self):
        bomb = packet(V16, compression=BZIP2, stored=bz2.compress(bytes(1 << 20)) * 65)
        trace = self.simple(V16, bomb, packet(V16, event(3), compression=GZIP))
        self.assert_damage(trace, [3], 0, "limit of 67,108,864 bytes")

    def test_a_bad_header_ends_the_file(self):
        for dialect, header, words in [(V11, {"magic": 1}, "magic number"), (V16, {"order": ">"}, "magic number"),
                                       (V16, {"stream": 5}, "declares, found 5"),
                                       (V11, {"sizes": (47, 55)}, "47 bytes of content in 55"),
                                       (V16, {"sizes": (76, 75)}, "76 bytes of content in 75"),
                                       (V16, {"sizes": (9999, 9999)}, "a packet of 9999 bytes")]:
            good = packet(dialect, event(1))
            trace = self.simple(dialect, good, packet(dialect, event(2), **header), good)
            self.assert_damage(trace, [1], len(good), words)

    def test_a_cut_packet_gives_the_events_that_can_be_trusted(self):
        for header, numbers in [({}, [1]), ({"checksum": CRC32}, []), ({"compression": GZIP}, []),
                                ({"checksum": CRC32, "padding": 8}, [1, 2])]:
            trace = self.simple(V11, packet(V11, event(1) + event(2), **header)[:-3])
            self.assert_damage(trace, numbers, 0, "found the end of the file")

    def test_damage_inside_a_compressed_packet_points_to_the_packet(self):
        first = packet(V11, event(1))
        trace = self.simple(V11, first, packet(V11, event(2) * 99 + struct.pack("<IH", 0, 8), compression=GZIP))
        self.assert_damage(trace, [1] + [2] * 99, len(first), "declares, found 8")

    def test_losses_count_modulo_their_width_and_through_skipped_packets(self):
        for dialect in DIALECTS:
            headers = [{"count": 14, "discarded": 5}, {"count": 15, "discarded": 4, "encryption": 1},
                       {"count": 9, "discarded": 77, "identity": FOREIGN}, {"count": 0x12, "discarded": 6},
                       {"count": 0x13, "discarded": 6}]
            trace = self.simple(dialect, *(packet(dialect, begin=100 * i, end=100 * i + 50, count_bits=4, **header)
                                           for i, header in enumerate(headers)))
            self.assertCountEqual([(record["ts"], record["fields"]) for record in self.records(trace, status=3)],
                                  [(50, {"events": 2**32 - 1}), (150, {"events": 2}), (150, {"packets": 2})])


class MetadataTest(DraftTest):
    def test_plain_text_takes_the_byte_order_of_the_first_stream_with_a_magic_number(self):
        content = struct.pack(">IHB", 258, 0, 1)
        trace = self.trace(SIMPLE[V16] + "\0\0", a=b"notes", b=packet(V16, content, order=">"), c=packet(V16))
        self.assertEqual([record["ts"] for record in self.records(trace / "b", status=3)], [258])

    def test_unreadable_packets_refuse_the_trace(self):
        for dialect in DIALECTS:
            good = packet(dialect, SIMPLE[dialect].encode())
            for metadata, words in [(good[:-1], "byte 0: Expected a packet header of CTF's draft"),
                                    (good + good[:-1], f"byte {len(good)}: Expected a whole metadata packet"),
                                    (good + packet(dialect, identity=FOREIGN), "one of another"),
                                    (packet(dialect, b"a", checksum=MD5)[:-1] + b"b", "MD5 checksum"),
                                    (packet(dialect, encryption=1), "encrypted"),
                                    (packet(dialect, b"trace { }"), "block, found the end")]:
                self.assert_refused(["info", self.trace(metadata)], 1, words)

    def test_an_error_gives_its_place(self):
        def used(attributes):
            return SECTION + "type t { parent = struct; fields = { { type { %s }, x } } }" % attributes
        sections = "".join("section { name = s%d; type per_section_event_ctx { parent = big; } }" % i
                           for i in range(300))
        for metadata, words in [
            (SECTION + "type t { parent = later; }", 'line 2, column 19: The type "later" is not declared'),
            (SECTION + "type t { size = 8; }", "has no parent"),
            (used("parent = integer;"), "a size from 1 to 64 bits"),
            (used("parent = array; elem_type = int;"), "an elem_type and a length"),
            (used("parent = int; unit_size = 16;"), "holds its 32 bits"),
            (SECTION + "type t {" + " parent = type {" * 200, "nested deeper"),
            (SECTION + SECTION, "Two sections"),
            (SECTION + "event { section = t; }", 'section "t" is not declared'),
            ("section { name = s; }", "no header_type"),
            ("section { name = s; event { header_type = type3; } }", "type1 or type2"),
            ("type big { parent = struct; fields = {" + "{ int, a }," * 1000 + "} }" + sections, "the limit for"),
            (STREAM + "struct s { uint65_t a; };", 'line 2, column 12: The type "uint65_t" is not declared'),
            (STREAM + "event { typedef int t; }; typedef t u;", '"t" is not declared'),
            (STREAM + "typedef int t[string];", "must have an integer type"),
            (STREAM + "typedef int t[int]; event { fields = t; };", "must be a structure"),
            (STREAM + "struct s { uint24_t a:3; };", "power of two"),
            (STREAM + "struct {" * 200, "nested deeper"),
            (STREAM + "event { stream = 1; };", "stream 1, which is not declared"),
            (STREAM + 'trace { uuid = "1"; };', "not a UUID"),
            (STREAM + "trace { word_size = 65; }; long;", "word_size from 1 to 64"),
            ("stream { event { header_type = event_header_1; } packet { context_type = struct { int packet_size; } } }",
             "content_size and packet_size"),
        ]:
            with self.subTest(words):
                self.assert_refused(["info", self.trace(metadata)], 1, words)
