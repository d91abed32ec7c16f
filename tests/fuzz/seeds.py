"""The inputs that fuzzing starts from: a function for each target, which gives the files of each seed."""
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
SEPARATOR = b"\n--next file--\n"
Seeds = Iterator[list[bytes]]

sys.path.append(str(TESTS / "cli"))
ctf_writer = import_module("ctf_writer")
draft_writer = import_module("draft_writer")
ftrace_writer = import_module("ftrace_writer")


class Writers:
    def __init__(self, build: Path, folder: Path):
        self.build, self.folder = build, folder
        subprocess.run([build / "tests/fuzz/write-seeds", folder], check=True)

    def written(self, pattern: str) -> list[bytes]:
        return [path.read_bytes() for path in sorted(self.folder.glob(pattern))]

    def made(self, kind: str, pattern: str = "") -> list[bytes]:
        """A small trace of make-trace's, or some of the files in it."""
        subprocess.run([self.build / "tests/writers/make-trace", kind, self.folder / kind, "--events=24",
                        "--tracks=3", "--types=6"], check=True)
        return self.written(kind + pattern)

    def session(self) -> Seeds:
        streams = self.made("ctf-session", "/*/channel0_[01]")
        for number, metadata in enumerate(self.written("ctf-session/*/metadata")):
            yield [metadata, *streams[2 * number:2 * number + 2]]


def chrome(writers: Writers) -> Seeds:
    yield writers.made("chrome")
    yield [(TESTS / "cli/phases.json").read_bytes()]
    yield [(TESTS / "cli/v8-profiles.json").read_bytes()]
    yield [b'[{"ph":"B","name":"a\\u00e9\\ud83d\\ude00","ts":1.5e3,"tid":0},\n{"ph":"E","ts":"1600.25","tid":0},']
    yield [b'[{"ph":"M","pid":6,"name":"thread_name","args":{"name":"[6] w"}},{"ph":"B","name":"f","ts":1,"pid":5,'
           b'"tid":6},{"ph":"E","name":"linux:schedule","ts":2,"pid":5,"tid":6}]']


def cpel(writers: Writers) -> Seeds:
    return ([trace] for trace in writers.written("*.cpel") + writers.made("cpel"))


def elog(writers: Writers) -> Seeds:
    return ([trace] for trace in writers.written("*.elog") + writers.made("elog"))


def gist(writers: Writers) -> Seeds:
    log = struct.pack(">I", 4) + b"".join(struct.pack(">QIII", 400 * i, i % 2, i, 7 * i) for i in range(4))
    yield [b"#define RX 1 /* rx packet: len=%u */\n#define ADD EV_NUM( 2 ) /* add:%08x*/\r\n"
           b"#define\tBUSY 3 /*100%d busy %s*/\n", log]


def perf(writers: Writers) -> Seeds:
    kallsyms = b"ffffffff81000000 T _text\nffffffff81000008 t schedule\nffffffffc0000000 t probe\t[module]\n"
    for trace in writers.written("*.perf") + writers.made("perf"):
        yield [trace, kallsyms, b"1000 80 compiled method\n0x1080 10 _ZN4tool3runEv\n"]


def ftrace(writers: Writers) -> Seeds:
    for layout in ftrace_writer.LAYOUTS:
        for story in (ftrace_writer.add_scheduling, ftrace_writer.add_messages, ftrace_writer.add_functions):
            trace = ftrace_writer.Trace(layout, page_size=512)
            story(trace)
            if story is ftrace_writer.add_functions:
                trace.add(1, 5000, 7, "funcgraph_entry", 1, 0, instance="other", lost=3)
                trace.options += [trace.time_shift(True, [[(1000, 50, 1, 0), (9000, 70, 2, 1)]] * 2),
                                  (ftrace_writer.TSC_TO_NS, trace.pack("IIQ", 3, 1, 0))]
            if story is ftrace_writer.add_scheduling:
                trace.enter(1, 8000, 7, 59)
                trace.add(1, 8100, 7, "sched_process_exec", 7, b"/none/tool\0")
                trace.add(1, 8200, 7, "user_stack", 7, trace.pack("LL", 0x401000, 0xf7f00549))
                trace.add(1, 8300, 7, "sched_process_exit", 7)
                trace.options.append(ftrace_writer.address_map(7, "/none/tool (deleted)", [
                    ("400000", "401000", "/none/tool"), ("401000", "402000", "/none/tool"),
                    ("f7f00000", "f7f02000", "[vdso]")]))
            yield [trace.content()]


def ctf_tsdl(writers: Writers) -> Seeds:
    yield from (files[:2] for files in writers.session())
    for number, trace in enumerate(map(ctf_writer.RandomTrace, range(8))):
        yield [trace.tsdl() if number else ctf_writer.packetize(trace.tsdl()), trace.streams[0]]


def ctf_json(writers: Writers) -> Seeds:
    return ([trace.json(), trace.streams[0]] for trace in map(ctf_writer.RandomTrace, range(8)))


def ctf_stream(writers: Writers) -> Seeds:
    yield from writers.session()
    for number, trace in enumerate(map(ctf_writer.RandomTrace, range(8, 20))):
        yield [trace.tsdl() if number % 2 else trace.json(), *trace.streams[:2]]


def draft(dialect: str) -> Seeds:
    traces = (draft_writer.RandomTrace(dialect, seed, n_events=3) for seed in range(8))
    return ([trace.metadata, trace.stream] for trace in traces)


def ctf_v11(writers: Writers) -> Seeds:
    return draft(draft_writer.V11)


def ctf_v16(writers: Writers) -> Seeds:
    return draft(draft_writer.V16)


def ctf_draft_text(writers: Writers) -> Seeds:
    return (files[:1] for dialect in (draft_writer.V11, draft_writer.V16) for files in draft(dialect))


def compressed(writers: Writers) -> Seeds:
    trace = writers.written("little.cpel")[0]
    for compress in [*draft_writer.COMPRESSORS.values(), import_module("test_compressed").zstd]:
        yield [compress(trace)]
        yield [compress(trace[:40]) + bytes(4) + compress(trace[40:])]


def serial_line() -> list[bytes]:
    """Events without packets, with noise and a reset between them."""
    metadata = b"""/* CTF 1.8 */ trace { byte_order = le; }; clock { name = c; };
        stream { event.header := struct { integer { size = 64; map = clock.c.value; } timestamp;
                                          integer { size = 8; } id; }; };
        event { name = thread_switched_in; id = 17; fields := struct { integer { size = 32; } thread_id; }; };
        event { name = note; id = 21; fields := struct { string text; }; };"""
    first, second = (b"".join(struct.pack("<QB4s", ms * 1000003, 21 if ms % 3 else 17, b"ab%d" % (ms % 2))
                              for ms in range(start, start + 60)) for start in (5000, 1))
    return [metadata, first + b"*** Booting ***" + second, first[3:] + second]


def follow(writers: Writers) -> Seeds:
    yield from (files[:1] for files in perf(writers))
    yield from chrome(writers)
    yield from ctf_stream(writers)
    yield from [serial_line()] * 4


def filter(writers: Writers) -> Seeds:
    for text in ['name == "sched:sched_switch" and not next_comm ~ "^(sh|to)+.l"', 'tool or "she\\x6cl"',
                 "(cpu >= 1 or tid != -7) and fields.prev_state < 0x10", 'label ~ "S" and period <= 1.5e3',
                 'track == "tool (8)" or comm > a or pid == 7']:
        yield [*writers.written("plain.perf"), text.encode()]


def view(writers: Writers) -> Seeds:
    for text in [(TESTS / "unit/view/version-1.view.json").read_bytes(),
                 (TESTS / "fuzz/lanes.view.json").read_bytes()]:
        yield [*writers.written("plain.perf"), *writers.written("little.cpel"), text]


def elf(writers: Writers) -> Seeds:
    yield [(writers.build / "tests/unit/symbols/libsample.so").read_bytes()]


def patches(seed: int) -> bytes:
    return b"".join(struct.pack("=HBBI", 97 * seed + 1237 * i, 1 + i % 5, 1 << i % 8, seed) for i in range(16))


def cache(writers: Writers) -> Seeds:
    traces = [*writers.written("*.perf"), *writers.written("little.cpel"), *writers.made("elog"),
              *writers.made("perf-relay"), (TESTS / "cli/phases.json").read_bytes()]
    return ([trace, patches(number)] for number, trace in enumerate(traces))


def cache_ctf(writers: Writers) -> Seeds:
    return ([*files[:2], patches(number)] for number, files in enumerate(writers.session()))


def targets(build: Path) -> list[str]:
    return subprocess.check_output([build / "tests/fuzz/mutate"], text=True).split()


def write(build: Path, target: str, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        seeds = list(globals()[target.replace("-", "_")](Writers(build, Path(scratch))))
    paths = [folder / f"seed-{number}" for number in range(len(seeds))]
    for path, files in zip(paths, seeds):
        path.write_bytes(SEPARATOR.join(files))
    return paths
