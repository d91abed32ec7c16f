"""All cores give what one gives, on traces large enough to be shared out. `./dev races` runs this too."""
import os
import shutil

from harness import CliTest, ROOT

COMMANDS = [
    ["dump", "--filter=label ~ 77"],
    ["stats", "--by=span"],
    ["stats", "--by=thread"],
    ["stats", "--by=track", "--group=cpu"],
]


def use_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


class ThreadsTest(CliTest):
    def assert_alike(self, trace, commands):
        for command in commands:
            with self.subTest(trace=trace.name, command=command):
                alone = self.output(*command, trace, preexec_fn=use_one_core)
                self.assertTrue(self.output(*command, trace) == alone)

    def test_generated_traces(self):
        for kind, events in (("cpel", 150_000), ("perf", 90_000), ("ctf-session", 60_000)):
            self.assert_alike(self.make_trace(kind, events), COMMANDS)
        self.assert_alike(self.make_trace("elog", 600_000), [["stats"]])

    def test_call_stacks(self):
        trace = shutil.copy(ROOT / "data/samples/pipeline.perf.data", self.folder / "sample")
        self.assert_alike(trace, [["dump"], ["stats", "--by=symbol"], ["export", "-o", "-", "--format=folded"]])
