"""CTF traces written for one purpose each: opening, metadata, time, losses, damage, limits and threads."""
import json
import os
import random
import resource
import shutil
import struct
import subprocess
from collections import Counter
from pathlib import Path

from ctf_writer import MAGIC, SECOND, fragments, packetize, write_trace
from harness import MAKE_TRACE, ROOT, CliTest

SAMPLE = ROOT / "data/samples/web-server.ctf"
TYPES = """/* CTF 1.8 */
typealias integer { size = 8; } := u8; typealias integer { size = 16; } := u16;
typealias integer { size = 32; } := u32; typealias integer { size = 64; } := u64;
"""
BARE = TYPES + "trace { byte_order = le; };\n"
PACKET_HEADER = 44
U8 = {"type": "fixed-length-unsigned-integer", "length": 8, "byte-order": "little-endian"}


def metadata(events, context="", extra="", uuid="a"):
    """Streams for packet(). `events` maps names to members, and their ids count from 0."""
    return TYPES + f"""
trace {{ byte_order = le; uuid = "{uuid}";
        packet.header := struct {{ u32 magic; u32 stream_instance_id; }}; }};
stream {{
    packet.context := struct {{ u64 timestamp_begin; u64 timestamp_end; u32 content_size; u32 packet_size;
                               u32 packet_seq_num; u32 events_discarded; u32 cpu_id; }};
    event.header := struct {{ u8 id; u32 timestamp; }};
    event.context := struct {{ {context} }};
}};
{extra}
""" + "".join(f'event {{ name = "{name}"; id = {id_}; fields := struct {{ {members} }}; }};\n'
              for id_, (name, members) in enumerate(events.items()))


def event(id_, time, *values):
    """Numbers are u32, text is a string, and bytes go as they are."""
    parts = [struct.pack("<I", value) if isinstance(value, int)
             else value.encode() + b"\0" if isinstance(value, str) else value for value in values]
    return struct.pack("<BI", id_, time) + b"".join(parts)


def packet(*events, cpu=0, stream=None, sequence=0, discarded=0, size=None):
    begin, end = (struct.unpack_from("<I", events[at], 1)[0] for at in (0, -1))
    body = b"".join(events)
    bits = (PACKET_HEADER + len(body)) * 8
    return struct.pack("<IIQQ5I", MAGIC, cpu if stream is None else stream, begin, end, bits, size or bits,
                       sequence, discarded, cpu) + body


TICKS = metadata({"tick": "u32 n;"})


def ticks(*times, **options):
    return packet(*(event(0, time, time) for time in times), **options)


def structure(**members):
    return {"type": "structure",
            "member-classes": [{"name": name, "field-class": member} for name, member in members.items()]}


def json_event(**members):
    return fragments({"type": "data-stream-class"},
                     {"type": "event-record-class", "name": "e", "payload-field-class": structure(**members)})


class CtfTest(CliTest):
    def trace(self, text, *streams, name="trace"):
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return write_trace(self.folder / name, text, *streams)

    def times(self, path, **options):
        return [record["ts"] for record in self.records(path, **options) if record["kind"] == "event"]

    def fields(self, text, stream):
        return [record["fields"] for record in self.records(self.trace(text, stream))]

    def tracks(self, path):
        return [record["track"] for record in self.records(path)]

    def assert_damage(self, path, words):
        self.assertIn(words, self.run_program("dump", path, status=3).stderr.decode())


class Opening(CtfTest):
    def test_any_path_of_a_trace_opens_it(self):
        folder = self.trace(TICKS, ticks(1, 3), ticks(2, cpu=1), name="session/ust/uid")
        (folder / ".hidden").write_bytes(b"no stream")
        (folder / "loop").symlink_to(self.folder)
        for path in (folder, folder / "metadata", folder / "stream_1", self.folder / "session", "session/"):
            self.assertEqual(self.times(path), [1, 2, 3])

    def test_a_folder_without_a_trace(self):
        self.assert_refused(["info", self.trace("name: another program's")], 1, "holds no trace")

    def test_chunks_are_one_stream_whatever_their_names(self):
        self.trace(TICKS, ticks(30, sequence=2), ticks(20, sequence=1), name="all/a")
        self.trace(TICKS, ticks(10) + ticks(20, sequence=1), name="all/b")
        self.assertEqual([(record["kind"], record["ts"]) for record in self.records("all")],
                         [("event", 10), ("event", 20), ("event", 30)])

    def test_more_files_than_descriptors(self):
        folder = self.trace(TICKS, *(ticks(cpu, cpu=cpu) for cpu in range(1500)))
        info = self.info(folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
        self.assertEqual((info["events"], len(info["tracks"])), (1500, 1500))

    def test_bad_metadata_costs_only_its_folder(self):
        self.trace(TICKS, ticks(1), name="all/good")
        self.trace(TICKS + "event {", ticks(2), name="all/bad")
        self.assertEqual(self.times("all", status=3), [1])

    def test_the_sample_is_what_its_generator_writes(self):
        made = self.make_trace("ctf-sample", 1)
        self.assertEqual(*({path.relative_to(root): path.read_bytes() for path in root.glob("*/*")}
                           for root in (made, SAMPLE)))
        self.assertIn("httpd-1 (1201)", [track["label"] for track in self.info(SAMPLE)["tracks"]])


class Metadata(CtfTest):
    def test_tsdl_declarations(self):
        text = BARE + """
            env { count = 2; };
            typealias integer { size = 0x10UL; byte_order = network; } := unsigned short *;
            typealias integer { size = 010; signed = TRUE; } := int;
            typedef u8 pair[2], single;  // as in C
            enum mood { SAD = -1, "so\\x20so", GLAD, };
            variant either { u8 SAD; string GLAD; };
            struct outer { typealias u16 := u8; u8 wide; };
            callsite { name = "e"; line = 3; };
            event { name = e; context := struct { u8 n; }; fields := struct {
                unsigned short *_port; pair grid[env.count]; enum mood __mood; variant either <__mood> choice;
                struct outer align; single low:3, high:5; u8 tail[event.context.n];
            }; };"""
        self.assertEqual(self.fields(text, b"\1" b"\1\2" b"\1\2\3\4" b"\1" b"hi\0" b"\1\1" b"\x0b" b"\7"), [{
            "port": 258, "grid": [[1, 2], [3, 4]], "_mood": {"value": 1, "labels": ["GLAD"]}, "choice": "hi",
            "align": {"wide": 257}, "low": 3, "high": 1, "tail": [7]}])

    def test_a_length_in_the_packet_context(self):
        text = BARE + """stream { packet.context := struct { u8 packet_size; u8 n; }; };
                         event { name = e; fields := struct { u8 a[stream.packet.context.n]; }; };"""
        self.assertEqual(self.fields(text, bytes([32, 1, 5, 6, 32, 2, 7, 8])),
                         [{"a": [5]}, {"a": [6]}, {"a": [7, 8]}])

    def test_ctf2_field_classes(self):
        def selected(**members):
            return {"selector-field-location": {"path": ["on"]}, **members}

        options = [{"field-class": structure(n=U8), "selector-field-ranges": [[0, 0]]},
                   {"field-class": structure(pad=U8, n=U8), "selector-field-ranges": [[1, 1]]}]
        text = json_event(
            big={**U8, "length": 64, "mappings": {"top": [[1 << 63, (1 << 64) - 1]], "one": [[1, 1]]}},
            small={"type": "variable-length-signed-integer"},
            mirrored={**U8, "bit-order": "last-to-first"},
            half={**U8, "type": "fixed-length-floating-point-number", "length": 16},
            flag={**U8, "type": "fixed-length-boolean"},
            wide={"type": "null-terminated-string", "encoding": "utf-16be"},
            on=U8,
            absent=selected(type="optional", **{"field-class": U8, "selector-field-ranges": [[2, 3]]}),
            v=selected(type="variant", options=options),
            blob={"type": "dynamic-length-blob", "length-field-location": {"path": ["v", "n"]}})
        stream = b"".join([b"\xff" * 8, b"\x80\x7f", b"\1", b"\0\xbe", b"\2", "é😀\0".encode("utf-16be"),
                           b"\1", b"\0\2", b"\x09\x08"])
        self.assertEqual(self.fields(text, stream), [{
            "big": {"value": (1 << 64) - 1, "labels": ["top"]}, "small": -128, "mirrored": 128, "half": -1.5,
            "flag": True, "wide": "é😀", "on": 1, "absent": None, "v": {"pad": 0, "n": 2}, "blob": [9, 8]}])

    def test_ctf2_integers_are_exact_whatever_json_glib_makes_of_them(self):
        low, middle, top = -1 << 63, 1 << 63, (1 << 64) - 1
        unsigned = {**U8, "length": 64, "mappings": {"middle": [[middle, middle]], "top": [[top, 1 << 70]]}}
        signed = {**unsigned, "type": "fixed-length-signed-integer", "mappings": {"low": [[low, low]]}}
        text = json_event(u=unsigned, s=signed)
        stream = struct.pack("<QqQqQq", middle - 1, low + 1, middle, low, top, -1)
        self.assertEqual([(fields["u"]["labels"], fields["s"]["labels"]) for fields in self.fields(text, stream)],
                         [([], []), (["middle"], ["low"]), (["top"], [])])
        text = fragments({"type": "trace-class", "environment": {"top": top, "low": low, "text": '"-1\\'}})
        self.assertRegex(self.output("info", self.trace(text)), rf'top +{top}\n +low +{low}\n +text +"-1')
        self.assert_refused(["info", self.trace(json_event(a={**U8, "length": top + 9}))], 1, "integer of 64 bits")

    def test_an_event_id_declared_twice(self):
        def tsdl(events):
            return BARE + "stream { event.header := struct { u8 id; }; };" + "".join(
                f"event {{ id = {id_}; name = {name}; fields := struct {{ u{size} n; }}; }};"
                for id_, name, size in events)

        def ctf2(events):
            header = structure(id={**U8, "roles": ["event-record-class-id"]})
            return fragments({"type": "data-stream-class", "event-record-header-field-class": header},
                             *({"type": "event-record-class", "id": id_, "name": name,
                                "payload-field-class": structure(n={**U8, "length": size})}
                               for id_, name, size in events))

        events = [(1, "a", 8), (2, "b", 8), (3, "d", 8), (1, "a", 8), (2, "c", 8), (3, "e", 16), (4, "f", 8)]
        for write in (tsdl, ctf2):
            with self.subTest(write.__name__):
                folder = self.trace(write(events), bytes([1, 7, 2, 8, 4, 9]))
                self.assertEqual([(record["name"], record["label"]) for record in self.records(folder)],
                                 [("a", "n=7"), ("b or c", "n=8"), ("f", "n=9")])
                self.assertEqual(self.run_program("dump", folder).stderr.count(b"is declared twice"), 3)
                records = self.records(self.trace(write(events), bytes([1, 7, 3, 8, 0])), status=3)
                self.assertEqual([record["name"] for record in records if record["kind"] == "event"], ["a"])

    def test_errors_give_line_and_column(self):
        extension = b'\x1e{"type": "preamble", "version": 2, "extensions": {"a.org": {"b": 1}}}'
        for text, words in [
            (BARE + "event {\n  name = ; };", 'line 6, column 10: Expected a number, found ";"'),
            (BARE + "struct a { long b; };", 'line 5, column 12: The type "long" is not declared'),
            (BARE + "event { fields := struct { u8 a[b]; u8 b; }; };",
             'column 33: The length "b" is not an earlier'),
            (BARE + "/* open", "line 5, column 1: The comment does not end"),
            (TYPES, "Expected a trace block"),
            (packetize(TICKS.encode())[:230], "byte 140: Expected the rest of a metadata packet"),
            (fragments() + b'\x1e{\n"type" 1}', "line 3, column 8: This is not valid JSON: expected a colon"),
            (fragments() + b'\x1e{"type": "trace-class"}\n{"type": "clock-class"}',
             "line 3, column 1: This is not valid JSON: expected nothing after the value"),
            (json_event(a="u8"), 'line 3, column 2: The field class alias "u8" is not declared'),
            (extension, 'an extension of "a.org"'),
        ]:
            with self.subTest(words):
                self.assert_refused(["info", self.trace(text)], 1, words)


class Limits(CtfTest):
    def test_metadata_beyond_a_limit_is_refused(self):
        doubling = "".join(f"struct s{n + 1} {{ struct s{n} a, b; }};" for n in range(60))
        chain = "".join(f"struct s{n + 1} {{ struct s{n} a; }};" for n in range(5000))
        for text, words in [
            (BARE + "struct {" * 100_000, "nested deeper than the limit of 100"),
            (BARE + "typedef u8 a" + "[1]" * 100_000, "nested deeper than the limit of 100"),
            (BARE + f"struct s0 {{}}; {chain} event {{ fields := struct s5000; }};", "nested deeper"),
            (b"\x1e" + b"[" * 100_000, "nested deeper than the limit of 100"),
            (BARE + f"struct s0 {{ u8 a; }}; {doubling} event {{ fields := struct s60; }};", "expand to more than"),
            (BARE + "event { fields := struct { u8 a[4194305]; }; };", "above the limit of 4194304"),
        ]:
            with self.subTest(words):
                self.assert_refused(["info", self.trace(text)], 1, words)
        os.truncate(self.trace(BARE) / "metadata", (64 << 20) + 1)
        self.assert_refused(["info", "trace"], 1, "limit of 64 MiB")

    def test_events_that_would_never_end(self):
        for members, words in [("u32 n; struct {} a[n];", "limit of 4194304 values"),
                               ("u32 n; struct {} a[4000][4000][4000];", "limit of 4194304 values"),
                               ("", "found an empty one")]:
            with self.subTest(members):
                text = BARE + f"event {{ fields := struct {{ {members} }}; }};"
                self.assert_damage(self.trace(text, b"\xff\xff\x0f\0"), words)


class Time(CtfTest):
    def clocked(self, clock, *cycles):
        text = BARE + f"""clock {{ name = c; {clock} }};
                          stream {{ event.header := struct {{ u64 timestamp; }}; }}; event {{}};"""
        return self.trace(text, struct.pack(f"<{len(cycles)}Q", *cycles))

    def test_clock_arithmetic_is_exact(self):
        cycles, offset, frequency = (1 << 62) + 1, -(10 ** 12) - 1, 2_999_999_999
        self.assertEqual(self.times(self.clocked(f"freq = {frequency}; offset_s = -5; offset = {offset};", 0,
                                                 cycles)),
                         [-5 * SECOND + (offset + value) * SECOND // frequency for value in (0, cycles)])

    def test_lttng_traces_of_one_boot_line_up_by_its_clock(self):
        def lttng(name, boot, offset, tracer="lttng-ust"):
            text = BARE + f"""env {{ tracer_name = "{tracer}"; hostname = "here"; }};
                clock {{ name = monotonic; uuid = "{boot}"; offset_s = 1700000000; offset = {offset};
                         absolute = true; }};
                stream {{ event.header := struct {{ u64 timestamp; }}; }}; event {{}};"""
            return self.trace(text, struct.pack("<Q", 50), name=name)

        def second_after_first(other):
            times = {record["trace"]: record["ts"] for record in self.records(first, other)}
            return times[2] - times[1]

        first = lttng("first", "a", 0)
        self.assertEqual(second_after_first(lttng("same-boot", "a", 700)), 0)
        self.assertEqual(second_after_first(lttng("other-boot", "b", 700)), 700)
        self.assertEqual(second_after_first(lttng("other-tracer", "a", 700, "barectf")), 700)

    def test_times_out_of_range(self):
        self.assertEqual(self.times(self.clocked("offset_s = 1700000000000000000;", 7)), [7])
        self.assertEqual(self.times(self.clocked("", 7, 1 << 63), status=3), [7])

    def test_short_timestamps_wrap_across_packets(self):
        text = BARE + """stream { packet.context := struct { u8 packet_size; };
                                  event.header := struct { u8 timestamp; }; }; event {};"""
        self.assertEqual(self.times(self.trace(text, bytes([32, 200, 200, 10, 24, 5, 6]))),
                         [200, 200, 266, 517, 518])

    def test_losses(self):
        counts = [(5, 40), (6, 47), (7, 0), (10, 50)]
        stream = b"".join(ticks(10 * n, 10 * n + 1, sequence=n, discarded=total) for n, total in counts)
        wrapping = ticks(1, cpu=1, sequence=1, discarded=(1 << 32) - 2) + ticks(2, cpu=1, sequence=2, discarded=1)
        records = self.records(self.trace(TICKS, stream, wrapping))
        self.assertEqual([(record["ts"], record["fields"]) for record in records if record["kind"] == "loss"],
                         [(1, {"events": 3}), (51, {"events": 7}), (71, {"events": 3}), (71, {"packets": 2})])

    def bounds(self, *streams, text=TICKS, status=0):
        return [(loss["begin"], loss["end"], loss["cpu"])
                for loss in self.info(self.trace(text, *streams), status=status)["losses"]]

    def test_events_discarded_in_the_first_packet(self):
        info = self.info(self.trace(TICKS, ticks(5, 9, discarded=7) + ticks(12, sequence=1, discarded=7)))
        self.assertEqual([(loss["events"], loss["begin"], loss["end"]) for loss in info["losses"]], [(7, 5, 9)])
        self.assertEqual(self.bounds(ticks(5, 9, sequence=3, discarded=7)), [])
        self.assertIn(b"had discarded 7 events", self.run_program("dump", "trace").stderr)

    def test_a_loss_bounds_what_may_be_missing(self):
        self.assertEqual(self.bounds(ticks(1, 2, cpu=3) + ticks(5, 6, cpu=3, sequence=2, discarded=1)),
                         [(2, 6, 3), (2, 5, 3)])
        forgotten = ticks(1, 2, sequence=1, discarded=4) + ticks(5, 6, sequence=2) + ticks(8, sequence=3, discarded=5)
        self.assertEqual(self.bounds(forgotten), [(2, 8, 0)])
        without_times = TICKS.replace("timestamp_begin", "a").replace("timestamp_end", "b")
        stream = ticks(1, 2) + ticks(5, 6, sequence=2, discarded=1) + ticks(9, sequence=3, discarded=1)
        self.assertEqual(self.bounds(stream, text=without_times), [(2, 9, 0), (2, 5, 0)])
        unknown = packet(event(0, 3, 3), event(9, 4, 4), event(0, 6, 6))
        self.assertEqual(self.bounds(unknown + ticks(8, sequence=1), status=3), [(3, 6, 0)])
        unnumbered = TICKS.replace("packet_seq_num", "a")
        self.assertEqual(self.bounds(ticks(1, 2) + b"\0" + ticks(4)[1:] + ticks(7), text=unnumbered, status=3),
                         [(2, 7, 0)])

    def test_packets_with_only_an_end_time(self):
        text = BARE + """stream { packet.context := struct { u8 packet_size; u16 timestamp_end; }; };
                         event { fields := struct { u8 n; }; };"""
        stream = struct.pack("<BHBBBHB", 40, 60_000, 1, 2, 32, 10, 3)
        self.assertEqual(self.times(self.trace(text, stream)), [60_000, 60_000, 65_546])


class Damage(CtfTest):
    def test_it_costs_the_rest_of_one_packet(self):
        first, last = ticks(1, 2), ticks(7, 8, sequence=2)
        middle = ticks(3, 4, 5, sequence=1)
        for broken, times, words in [
            (middle[:53] + b"\x09" + middle[54:], [3], "byte 115: Expected the ID of an event"),
            (b"\0" + middle[1:], [],
             "byte 62: Expected a packet's magic number 0xc1fc1fc1, found 0xc1fc1f00"),
            (ticks(3, 4, 5, sequence=1, size=8), [], "byte 62: Expected a packet's sizes"),
            (ticks(3, 4, 5, sequence=1, size=1 << 30), [3, 4, 5], "found the next packet after 71"),
            (ticks(3, 4, 5, sequence=1, size=800), [3, 4, 5], "byte 162: Expected a packet's"),
        ]:
            with self.subTest(words):
                folder = self.trace(TICKS, first + broken + last)
                self.assertEqual(self.times(folder, status=3), [1, 2, *times, 7, 8])
                self.assert_damage(folder, words)
                self.assert_damage(folder, "stream_0, byte")

    def test_a_cut_file_keeps_every_whole_event(self):
        stream = ticks(1, 2) + ticks(3, 4, sequence=1)
        for size in range(63, len(stream), 3):
            with self.subTest(size):
                self.assertEqual(self.times(self.trace(TICKS, stream[:size]), status=3),
                                 [1, 2, 3][:2 + (size >= 115)])


KERNEL = metadata({
    "work": "",
    "sched_switch": "string prev_comm; u32 prev_tid; string next_comm; u32 next_tid;",
    "sched_process_fork": "u32 parent_tid; string child_comm; u32 child_tid; u32 child_pid;",
    "sched_process_exec": "string filename; u32 tid;",
    "lttng_statedump_process_state": "u32 tid; u32 pid; string name;",
})


class Threads(CtfTest):
    def test_kernel_threads_follow_switches_forks_and_execs(self):
        first = packet(event(0, 1), event(2, 2, 5, "sh", 9, 9), event(1, 3, "sh", 5, "sh", 9), event(0, 4),
                       event(3, 5, "/bin/a-very-long-program-name", 9),
                       event(1, 6, "a-very-long-pro", 9, "swapper/0", 0),
                       event(4, 7, 5, 4, "sh"))
        second = packet(event(0, 8), event(1, 9, "swapper/1", 0, "sh", 5), event(2, 10, 5, "sh", 9, 9),
                        event(1, 11, "sh", 5, "sh", 9), event(0, 12), cpu=1)
        records = self.records(self.trace(KERNEL, first, second, packet(event(0, 13), cpu=2)))
        self.assertEqual([record["track"] for record in records],
                         ["sh (5)"] * 3 + ["a-very-long-pro (9)"] * 3 + ["swapper/0 (0)"]
                         + ["swapper/1 (0)"] * 2
                         + ["sh (5)"] * 2 + ["sh (9)", "CPU 2"])
        self.assertEqual([(record["pid"], record["comm"]) for record in (records[0], records[3])],
                         [(4, "sh"), (9, "sh")])

    def test_a_thread_that_gets_its_old_name_back_on_another_cpu(self):
        def comm(name):
            return name.encode().ljust(16, b"\0")

        def named(name, *times):
            return [event(0, time, 7, comm(name)) for time in times]

        def visits(name, *times):
            return [switch for time in times for switch in (event(0, time, comm("other"), 3, comm(name), 7),
                                                            event(0, time + 1, comm(name), 7, comm("other"), 3))]

        types = ("typealias integer { size = 8; encoding = UTF8; } := c8;"
                 "typealias integer { size = 32; signed = true; } := s32;")
        switch = "c8 prev_comm[16]; s32 prev_tid; c8 next_comm[16]; s32 next_tid;"
        for text, seen in ((metadata({"work": ""}, "u32 vtid; c8 procname[16];"), named),
                           (metadata({"sched_switch": switch}), visits)):
            path = self.trace(text.replace("trace {", types + "trace {"),
                              packet(*seen("idle", *range(10, 40, 2), *range(60, 90, 2))),
                              packet(*seen("job", 50), cpu=1))
            self.assertEqual(set(self.tracks(path)) - {"other (3)"}, {"idle (7)"})
            for seed in range(10):
                rng, names, cpus = random.Random(seed), ["idle"], [[], [], []]
                for time in range(10, 2000, 10):
                    names.append(rng.choice(["idle", "job", "gc"]) if rng.random() < 0.5 ** (seed % 5) else names[-1])
                    rng.choice(cpus).append(seen(names[-1], time))
                path = self.trace(text.replace("trace {", types + "trace {"), *(
                    b"".join(packet(*sum(turns[at:at + 9], []), cpu=cpu, sequence=at // 9)
                             for at in range(0, len(turns), 9)) for cpu, turns in enumerate(cpus)))
                self.assertEqual([record["comm"] for record in self.records("--filter=tid == 7", path)], names[1:])

    def test_another_channel_follows_the_switches_of_its_cpu(self):
        text = KERNEL.replace("stream_instance_id", "stream_id").replace("event { ", "event { stream_id = 0;")
        stream_block = KERNEL[KERNEL.index("stream {"):KERNEL.index("event { ")]
        text += stream_block.replace("stream {", "stream { id = 1;")
        text += "event { stream_id = 1; name = other; };"
        switches = packet(event(1, 10, "a", 1, "b", 2), event(1, 20, "b", 2, "c", 3))
        others = packet(*(event(0, time) for time in (5, 6, 12, 13, 14, 25, *range(30, 60))), stream=1)
        records = self.records(self.trace(text, others, switches))
        self.assertEqual([(record["track"], record["tid"])
                          for record in records if record["name"] == "other"],
                         [("a (1)", 1)] * 2 + [("b (2)", 2)] * 3 + [("c (3)", 3)] * 31)

    def test_a_trace_of_many_jobs_agrees_with_the_plain_rule(self):
        running, counts = {}, Counter()
        folder = self.make_trace("ctf-kernel", 200_000)
        for record in self.records(folder):
            tid = running.get(record["cpu"], 0)
            self.assertEqual(record["tid"], tid)
            self.assertEqual(record["track"], f"{record['comm']} ({tid})")
            counts[record["track"]] += 1
            if record["name"] == "sched_switch":
                running[record["cpu"]] = record["fields"]["next_tid"]
        self.assertEqual({track["label"]: track["events"] for track in self.info(folder)["tracks"]}, counts)

    def test_contexts(self):
        for context, values, track in [("u32 vtid; string procname;", (8, "worker"), "worker (8)"),
                                       ("u32 vtid; u32 tid;", (1, 80), "thread (80)"),
                                       ("u32 vpid; string procname;", (7, "worker"), "worker (7)"),
                                       ("u32 vpid;", (7,), "process (7)"),
                                       ("", (), "CPU 0")]:
            with self.subTest(context):
                self.assertEqual(self.tracks(self.trace(metadata({"e": ""}, context),
                                                        packet(event(0, 1, *values)))),
                                 [track])

    def test_machines_do_not_share_threads(self):
        for host in "ab":
            text = metadata({"e": ""}, "u32 vtid; string procname;", f"env {{ hostname = {host}; }};",
                            uuid=host)
            self.trace(text, packet(event(0, 1, 8, f"on-{host}")), name=f"all/{host}")
        self.assertEqual(self.tracks("all"), ["on-a (8)", "on-b (8)"])

    def test_zephyr(self):
        members = "u32 thread_id; string name;"
        text = metadata({"isr_enter": "", "thread_switched_out": members, "thread_switched_in": members})
        stream = packet(event(0, 1), event(1, 2, 0x80000010, "main"), event(2, 3, 32, "idle"), event(0, 4))
        self.assertEqual(self.tracks(self.trace(text, stream)), ["main (2147483664)"] * 2 + ["idle (32)"] * 2)

    def test_zephyr_readies_only_a_thread_that_is_not_ready(self):
        members = "u32 thread_id; string name;"
        text = metadata({"thread_ready": members, "thread_switched_out": members, "thread_switched_in": members})
        stream = packet(event(2, 1, 16, "main"), event(0, 100, 32, "radio"), event(0, 9000, 32, "radio"),
                        event(1, 9010, 16, "main"), event(2, 9020, 32, "radio"), event(1, 9500, 32, "radio"))
        lines = self.output("stats", "--by=thread", "--format=jsonl", self.trace(text, stream)).splitlines()
        [radio] = [json.loads(line) for line in lines if "radio" in line]
        self.assertEqual(radio["runnable_ns"], 20)

    def test_perf(self):
        sample = "u32 perf_tid; u32 perf_pid; u32 perf_cpu; u32 common_type;"
        text = metadata({"sched:sched_switch": sample + "string prev_comm; u32 prev_pid;"})
        (record,) = self.records(self.trace(text, packet(event(0, 1, 6, 5, 3, 99, "make", 6))))
        self.assertEqual([record[key] for key in ("track", "pid", "cpu", "label")],
                         ["make (6)", 5, 3, "prev_comm=make prev_pid=6"])

    def test_dpdk(self):
        text = BARE + """env { tracer_name = dpdk; }; event { fields := struct { u8 a; }; };
                         stream { packet.context := struct { u8 cpu_id; string name; }; };"""
        self.assertEqual(self.tracks(self.trace(text, b"\1worker-1\0\7", b"\1\0\7")), ["worker-1", "CPU 1"])


class Symbols(CtfTest):
    def test_the_values_of_a_section_of_info_stand_in_one_column(self):
        text = metadata({"tick": "u32 n;"}, "u32 vpid;") + 'env { a = "one"; a_name_of_more_than_twenty = "two"; };'
        self.assertIn(f"  {'a':26}  one\n  a_name_of_more_than_twenty  two\n",
                      self.output("info", self.trace(text, packet(event(0, 1, 7, 1)))))

    def test_addresses_are_named_from_the_statedump(self):
        symbols = subprocess.check_output(["nm", MAKE_TRACE], text=True).splitlines()
        main = next(int(line.split()[0], 16) for line in symbols if line.lower().endswith(" t main"))
        is_pic = Path(MAKE_TRACE).read_bytes()[16] == 3
        base = 0x10000000 if is_pic else 0
        (self.folder / "root/opt").mkdir(parents=True)
        shutil.copy(MAKE_TRACE, self.folder / "root/opt/program")
        text = metadata({"lttng_ust_statedump:bin_info": "u32 baddr; u32 memsz; string path;",
                         "lttng_ust_cyg_profile:func_entry": "u32 addr;"}, "u32 vpid;")
        address = base + main + 0x1c
        folder = self.trace(text,
                            packet(event(0, 1, 7, base, 1 << 26, "/opt/program"), event(1, 2, 7, address),
                                   event(1, 3, 8, address)))
        self.assertEqual(self.labels("--symfs=root", folder)[1:], ["addr=main+0x1c", f"addr={address}"])
        self.assertIn(b"--symfs", self.run_program("dump", folder).stderr)
