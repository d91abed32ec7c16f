"""trace.dat, against what `trace-cmd report` reads in the same files and against stories with known answers."""
import gzip
import json
import random
import re

import ftrace_writer as writer
from ftrace_writer import FUNCTIONS, LAYOUTS, Layout, Trace
from harness import SECOND, CliTest

REPORT_LINE = re.compile(r"^.*-(\d+) +\[(\d+)\] *(\d+)\.(\d{9}): (\w+): *(.*)$", re.MULTILINE)


def told(*stories, layout=Layout()):
    trace = Trace(layout)
    for story in stories:
        story(trace)
    return trace


class FtraceTest(CliTest):
    def save(self, trace):
        return self.write("trace.dat", trace.content())

    def reported(self, path):
        """(time, CPU, tid, name, label) by trace-cmd, without its plugins."""
        text = self.output("report", "-t", "-N", "-i", path, program="trace-cmd")
        self.assertRegex(text, REPORT_LINE)
        return sorted((int(seconds) * SECOND + int(rest), int(cpu), int(tid), name, label)
                      for tid, cpu, seconds, rest, name, label in REPORT_LINE.findall(text))

    def dumped(self, path):
        return sorted((event["ts"], event["cpu"], event["tid"], event["name"].partition(":")[2], event["label"])
                      for event in self.records(path) if event["kind"] == "event")

    def assert_as_reported(self, path, count):
        reported, dumped = self.reported(path), self.dumped(path)
        self.assertEqual(len(dumped), count)
        self.assertEqual([event[:4] for event in dumped], [event[:4] for event in reported])
        for ours, theirs in zip(dumped, reported):
            if ours[3] in ("print", "bprint"):
                self.assertEqual(ours[4].strip(), theirs[4].partition(": ")[2].strip())
            elif f"ftrace:{ours[3]}" not in writer.EVENTS:
                self.assertEqual(ours[4], theirs[4])

    def query(self, sql, path, **options):
        lines = self.output("query", "--format=jsonl", sql, path, **options).splitlines()
        return [tuple(json.loads(line).values()) for line in lines]

    def spans(self, path, **options):
        return self.query("SELECT name, tid, ts, duration FROM spans ORDER BY ts", path, **options)

    def test_generated_trace_and_its_conversions(self):
        path = self.make_trace("ftrace", 3000)
        self.assert_as_reported(path, 3000)
        for compression in ("none", "zstd"):
            self.run_program("convert", "-i", path, "-o", compression, "--file-version", "7", "--compression",
                             compression, program="trace-cmd")
            self.assertEqual(self.records(self.folder / compression), self.records(path))
        self.assertEqual(self.records(self.write("packed", gzip.compress(path.read_bytes()))), self.records(path))

    def test_every_layout(self):
        for layout in LAYOUTS:
            for story, count in ((writer.add_scheduling, 15), (writer.add_messages, 13), (writer.add_functions, 5)):
                with self.subTest(layout=layout, story=story.__name__):
                    if layout.codec == "zlib":  # which not every trace-cmd has
                        plain = self.records(self.save(told(story, layout=layout._replace(codec="none"))))
                        self.assertEqual(self.records(self.save(told(story, layout=layout))), plain)
                    else:
                        self.assert_as_reported(self.save(told(story, layout=layout)), count)

    def test_time_corrections(self):
        shifts = [[(1000, 5000, 1, 0), (3000, 5100, 3, 1), (6000, 4800, 1, 0)], [(0, 77, 1, 0)]]
        for layout in (Layout(6), Layout(7, ">")):
            trace = told(writer.add_scheduling, layout=layout)
            tsc = (writer.TSC_TO_NS, trace.pack("IIQ", 715827883, 31, 123))
            offset = (writer.OFFSET, b"-300\0")
            plain = self.dumped(self.save(trace))
            for options in ([offset], [(writer.DATE, b"0x60a24181e4000\0"), offset], [tsc],
                            [trace.time_shift(False, shifts)], [trace.time_shift(True, shifts), tsc, offset]):
                with self.subTest(layout=layout, options=options):
                    trace.options = options
                    self.assert_as_reported(self.save(trace), 15)
                    self.assertNotEqual(self.dumped(self.save(trace)), plain)

    def test_an_old_file_names_its_clock_only_after_the_options(self):
        trace = told(writer.add_scheduling, layout=Layout(6))
        trace.clocks[""], trace.has_empty_clock_option = "mono_raw", True
        self.assertRegex(self.output("info", self.save(trace)), "Clock.* mono_raw")

    def test_a_clock_of_ticks(self):
        trace = told(writer.add_functions)
        trace.clocks[""] = "x86-tsc"
        self.assertIn(b"--ticks-per-us", self.run_program("dump", self.save(trace)).stderr)
        self.assertEqual(self.records("--ticks-per-us=2000", self.save(trace))[0]["ts"], 500)

    def test_scheduling_calls_and_interrupts(self):
        for layout in LAYOUTS[:2]:
            path = self.save(told(writer.add_scheduling, layout=layout))
            self.assertEqual(self.spans(path), [("read", 7, 1500, 4500), ("softirq NET_RX", 9, 4000, 1200)])
            self.assertEqual(
                self.query("SELECT state, ts, duration FROM states WHERE tid = 7 AND ts < 7000 ORDER BY ts", path),
                [("running", 1000, 1000), ("sleeping", 2000, 3000), ("runnable", 5000, 500), ("running", 5500, 1500)])
            self.assertEqual(sorted(self.query("SELECT label FROM tracks", path)),
                             [("client (9)",), ("server (7)",), ("swapper/0 (0)",), ("swapper/1 (0)",)])

    def test_a_stack_belongs_to_the_event_before_it(self):
        for layout in LAYOUTS[:2]:
            path = self.save(told(writer.add_scheduling, layout=layout))
            stacks = {event["ts"]: [frame.get("symbol") or frame["addr"] for frame in event["stack"]]
                      for event in self.records(path) if event.get("stack") and "_stack" not in event["name"]}
            self.assertEqual(stacks, {2000: ["schedule", "pipe_read", "vfs_read", 0x401000],
                                      5000: ["try_to_wake_up", "net_rx_action"]})
            self.assertIn("vfs_read;pipe_read;schedule 3500\n",
                          self.output("export", "-o", "-", "--format=folded", "--profile=off-cpu", path))

    def test_functions(self):
        path = self.save(told(writer.add_functions))
        self.assertEqual(self.spans(path), [("vfs_read", 7, 1000, 1000), ("pipe_read", 7, 1100, 600)])
        self.assertEqual(self.labels(path)[1:3], ["pipe_read", "schedule <- pipe_read"])
        self.assertEqual(len(self.records("--filter=pipe_read", path)), 3)
        kallsyms = self.write("kallsyms", b"%x T other\n" % FUNCTIONS["vfs_read"])
        self.assertEqual(self.labels(f"--kallsyms={kallsyms}", path)[0], "other")

    def test_messages_and_markers(self):
        trace = told(writer.add_messages)
        trace.add(0, 2800, 7, "bprint", 0, list(writer.STRINGS)[2], trace.pack("cxhii", b"x", -2, 4, 7) + b"10.0.0.1\0")
        path = self.save(trace)
        labels = self.labels(path)
        self.assertEqual(labels[:2], ["disk took -3 of 1099511627776, 0xff in vfs_read", 'say "hi"'])
        self.assertIn("x-2|   7|10.0.0.1|%d", labels)
        self.assertEqual(self.spans(path),
                         [("frame", 7, 2000, 1000), ("draw|all", 7, 2100, 300), ("fetch", 7, 2200, 700)])
        self.run_program("export", "-o", "export.json", path)
        for source in (path, "export.json"):
            exported = json.loads(self.output("export", "-o", "-", "--format=chrome", source))["traceEvents"]
            self.assertEqual([(event["name"], *event["args"].values()) for event in exported if event["ph"] == "C"],
                             [("queue (7)", 5), ("queue (7)", 2)])

    def test_threads_and_processes(self):
        trace = Trace()
        trace.add(0, 100, 7, "task_newtask", 20, 0)
        trace.add(0, 110, 7, "sched_process_fork", 20)
        trace.mark(1, 200, 20, "inherits")
        trace.add(1, 300, 20, "sched_process_exec", 20, b"/usr/bin/tool\0")
        trace.add(1, 400, 20, "task_newtask", 21, writer.CLONE_THREAD)
        trace.add(1, 410, 20, "sched_process_fork", 21)
        trace.add(0, 500, 21, "task_rename", 21, b"pool")
        trace.mark(0, 600, 8, "has only a listed name")
        trace.switch(0, 50, writer.IDLE, 0, writer.SERVER, instance="early")
        self.assertEqual([(event["tid"], event.get("pid"), event["comm"]) for event in self.records(self.save(trace))],
                         [(0, 0, "swapper/0"), (7, None, "server"), (7, None, "server"), (20, 20, "server"),
                          (20, 20, "tool"), (20, 20, "tool"), (20, 20, "tool"), (21, 20, "pool"),
                          (8, None, "listed helper")])

    def test_a_thread_that_gets_its_old_name_back_on_another_cpu(self):
        renames, switches = Trace(), Trace()
        for cpu, time, name in ((0, 100, b"idle"), (1, 200, b"job"), (0, 300, b"idle"), (1, 400, b"job"),
                                (0, 500, b"idle")):
            renames.add(cpu, time, 21, "task_rename", 21, name)
            switches.switch(cpu, time, (name, 21), 1, writer.IDLE)
        self.assertEqual([event["comm"] for event in self.records(self.save(renames))],
                         ["idle", "job", "idle", "job", "idle"])
        self.assertEqual([(event["comm"], event["track"]) for event in self.records(self.save(switches))],
                         [(name, "idle (21)") for name in ("idle", "job", "idle", "job", "idle")])

    def test_threads_that_are_renamed_in_their_sleep(self):
        for seed in range(12):
            rng, trace, names, expected = random.Random(seed), Trace(), {}, []
            trace.n_cpus = 3
            for time in range(100, 30000, 100):
                cpu, tid = rng.randrange(3), rng.randrange(21, 25)
                if tid not in names or rng.random() < 0.5 ** (seed % 6):
                    names[tid] = rng.choice([b"idle", b"job", b"gc"])
                trace.switch(cpu, time, writer.IDLE, 0, (names[tid], tid))
                trace.enter(cpu, time + 10, tid, 1)
                trace.switch(cpu, time + 20, (names[tid], tid), 1, writer.IDLE)
                expected += [names[tid].decode()] * 2
            self.assertEqual([event["comm"] for event in self.records("--filter=tid > 0", self.save(trace))], expected)

    def test_the_share_of_the_busiest_thread_says_what_it_is_of(self):
        trace = Trace()
        for time, tid in enumerate([0, 0, 0, 0, 7, 7, 7, 8], 1):
            trace.add(0, 100 * time, tid, "sched_waking", b"other", 9)
        self.assertIn("3 events (75% of those outside the idle tasks)", self.output("highlights", self.save(trace)))

    def test_instances(self):
        for layout in (Layout(6), Layout(codec="zstd")):
            trace = Trace(layout)
            for instance in ("", "copy"):
                trace.enter(0, 1000, 7, 1, instance=instance)
                trace.add(0, 1400, 7, "sys_exit", 1, 0, instance=instance)
            trace.add(1, 1100, 9, "softirq_entry", 1, instance="copy")
            trace.add(1, 1200, 9, "softirq_exit", 1, instance="copy")
            path = self.save(trace)
            self.assertEqual([event[:3] for event in self.dumped(path)], [event[:3] for event in self.reported(path)])
            self.assertEqual(self.spans(path), [("write", 7, 1000, 400), ("softirq TIMER", 9, 1100, 100)])
            self.assertEqual([event["name"] for event in self.records("--filter=instance == copy and id == 1", path)],
                             ["raw_syscalls:sys_enter (copy)", "raw_syscalls:sys_exit (copy)"])
            trace.clocks["copy"] = "mono"
            self.assertIn(b"has the clock mono and not local", self.run_program("dump", self.save(trace)).stderr)

    def test_the_cache_keeps_stacks_and_instances(self):
        trace = told(writer.add_scheduling, layout=Layout(codec="zstd"))
        trace.enter(0, 1500, 7, 0, instance="copy")
        path = self.save(trace)
        self.environment["TRACELANE_CACHE_THRESHOLD"] = "0"
        for arguments in ([], ["--filter=id == 0"]):
            self.assertEqual(self.records(*arguments, path), self.records("--no-cache", *arguments, path))
        self.assertEqual(self.info(path)["traces"][0]["cache"], "reused")

    def test_lost_events(self):
        for layout in LAYOUTS[:2]:
            trace = Trace(layout)
            trace.enter(0, 1000, 7, 1)
            trace.add(0, 5000, 7, "sys_exit", 1, 0, lost=42)
            trace.mark(1, 3000, 9, "after the buffer wrapped", lost=0)
            path = self.save(trace)
            self.assertIn("CPU:0 [42 EVENTS DROPPED]", self.output("report", "-i", path, program="trace-cmd"))
            self.assertEqual([(record["ts"], record["cpu"], record.get("fields") or None)
                              for record in self.records(path) if record["kind"] == "loss"],
                             [(3000, 1, None), (5000, 0, {"events": 42})])
            self.assertNotIn(4000, [span[3] for span in self.spans(path)])

    def pages_of_markers(self, layout):
        trace = Trace(layout)
        for number in range(600):
            trace.mark(number // 300, 1000 + number, 7, f"{number:03}")
        return trace.content()

    def test_a_damaged_page_costs_only_itself(self):
        content = bytearray(self.pages_of_markers(Layout(6)))
        content[2 * 4096 + 8:2 * 4096 + 12] = b"\xff" * 4
        result = self.run_program("dump", self.write("damaged", content), status=3)
        self.assertIn(b"byte 8192: Expected a page of events", result.stderr)
        self.assertEqual(self.labels("damaged", status=3), [f"{n:03}" for n in range(600) if not 144 <= n < 288])

    def test_a_file_that_is_cut_short(self):
        for layout in (Layout(6), Layout(), Layout(codec="zlib")):
            with self.subTest(layout=layout):
                content = self.pages_of_markers(layout)
                labels = self.labels(self.write("cut", content[:-4096 if layout.codec == "none" else -200]), status=3)
                self.assertEqual(labels[:444], [f"{number:03}" for number in range(444)])
                self.assert_refused(["info", self.write("header", content[:60])], 1, "cut short")

    def test_what_is_refused(self):
        content = Trace(Layout(6)).content()
        self.assert_refused(["info", self.write("new", content.replace(b"tracing6", b"tracing8"))], 1, "version")
        self.assert_refused(["info", self.write("text", content.replace(b"flyrecord", b"latency  "))], 1, "latency")
        self.assert_refused(["info", self.write("codec", Trace().content().replace(b"none", b"lz77"))], 1, "zlib")
