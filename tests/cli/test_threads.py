"""All cores give what one gives, on traces large enough to be shared out. `./dev races` runs this too."""
import os
import struct

from harness import RECORDED, CliTest

COMMANDS = [
    ["dump", "--filter=label ~ 77"],
    ["stats", "--by=span"],
    ["stats", "--by=thread"],
    ["stats", "--by=track", "--group=cpu"],
]


def use_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def repeated(recording, times):
    """A perf.data with its records so many times over. The optional sections after them are left out."""
    offset, size = struct.unpack_from("<QQ", recording, 40)
    start = bytearray(recording[:offset])
    struct.pack_into("<Q", start, 48, size * times)
    struct.pack_into("32x", start, 72)
    return start + recording[offset:offset + size] * times


class ThreadsTest(CliTest):
    def assert_alike(self, trace, commands):
        for command in commands:
            with self.subTest(trace=trace.name, command=command):
                alone = self.output(*command, trace, preexec_fn=use_one_core)
                self.assertTrue(self.output(*command, trace) == alone)

    def test_generated_traces(self):
        for kind, events in (("cpel", 150_000), ("perf", 90_000), ("ftrace", 60_000), ("ctf-session", 60_000)):
            self.assert_alike(self.make_trace(kind, events), COMMANDS)
        self.assert_alike(self.make_trace("elog", 600_000), [["stats"]])

    def test_call_stacks(self):
        trace = self.write("stacks", repeated((RECORDED / "profile.perf.data").read_bytes(), 300))
        symfs = f"--symfs={RECORDED / 'symfs'}"
        folded = ["export", "-o", "-", "--format=folded", symfs]
        self.assertIn(";work;heavy;spin ", self.output(*folded, trace))
        self.assert_alike(trace, [["dump", symfs], ["stats", "--by=symbol", symfs], folded])
