"""CTF traces that are unusual in their numbers: of files, of packets in one file, and of context switches."""
import os
import random
import struct
from pathlib import Path

from ctf_writer import MAGIC, write_trace
from harness import CliTest

METADATA = """/* CTF 1.8 */
typealias integer { size = 8; } := u8; typealias integer { size = 32; } := u32;
typealias integer { size = 32; signed = true; } := s32;
typealias integer { size = 8; encoding = UTF8; } := text;
trace { byte_order = le; packet.header := struct { u32 magic; }; };
clock { name = c; };
stream { packet.context := struct { u32 packet_size; u8 cpu_id; };
         event.header := struct { u8 id; integer { size = 64; map = clock.c.value; } timestamp; }; };
event { name = e; id = 0; fields := struct { u32 n; }; };
event { name = sched_switch; id = 1;
        fields := struct { text prev_comm[16]; s32 prev_tid; text next_comm[16]; s32 next_tid; }; };
event { name = said; id = 2; fields := struct { u8 before; string words; u32 after; }; };
"""


def packet(content):
    return struct.pack("<IIB", MAGIC, (9 + len(content)) * 8, 0) + content


def event(time, number):
    return struct.pack("<BQI", 0, time, number)


def on_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


class Scale(CliTest):
    def test_more_files_than_can_be_mapped(self):
        count = int(Path("/proc/sys/vm/max_map_count").read_text()) + 100
        if count > 100_000:
            self.skipTest("This system allows too many mappings to reach the limit quickly.")
        trace = write_trace(self.folder / "trace", METADATA,
                            *(packet(event(n, n) * (1 + n % 2)) for n in range(count)))
        lines = self.output("dump", trace).splitlines()
        self.assertTrue([line.split("n=")[1] for line in lines]
                        == [str(n) for n in range(count) for _ in range(1 + n % 2)])

    def test_cores_that_share_a_file_find_the_packets_that_one_does(self):
        for seed in range(6):
            rng = random.Random(seed)
            # Each event holds the magic number, so some guesses at a packet's start are wrong.
            data = bytearray(b"".join(packet(event(n, MAGIC) * (rng.randint(1, 3) if seed % 2 else 1))
                                      for n in range(6000)))
            for _ in range(seed // 2 * 3):
                at = rng.randrange(len(data))
                del data[at:at + 20]
            trace = write_trace(self.folder / "trace", METADATA, data)
            shared, alone = (self.run_program("dump", trace, status=3 if seed > 1 else 0, preexec_fn=start)
                             for start in (None, on_one_core))
            self.assertTrue((shared.stdout, shared.stderr) == (alone.stdout, alone.stderr), seed)
            self.assertGreater(shared.stdout.count(b"\n"), 5900)

    def test_switches_give_each_event_its_thread(self):
        rng = random.Random(1)
        names = {tid: f"t{tid}" for tid in range(1, 6)}
        running, content, expected = 1, b"", []
        for time in range(3000):
            choice = rng.random()
            if choice < 0.3 or time == 0:
                # Now and then a switch is missing, or a thread has a new name.
                leaving = rng.choice(list(names)) if time and choice < 0.01 else running
                running = rng.choice(list(names))
                if 0.01 < choice < 0.02 and running != leaving:
                    names[running] = f"renamed at {time}"
                content += struct.pack("<BQ16si16si", 1, time, names[leaving].encode(), leaving,
                                       names[running].encode(), running)
                expected.append((leaving, names[leaving]))
                continue
            words = b"x" * rng.randrange(40)
            content += event(time, 0) if choice < 0.7 else struct.pack("<BQB", 2, time, 0) + words + bytes(5)
            expected.append((running, names[running]))
        records = self.records(write_trace(self.folder / "trace", METADATA, packet(content)))
        self.assertEqual([(record["tid"], record["comm"]) for record in records], expected)
        self.assertEqual([record["track"] for record in records],
                         [f"{names[tid]} ({tid})" for tid, _ in expected])
