"""Which spans and states a CTF trace leaves certain, and what its system calls are called."""
import json
import struct

import test_ctf
from test_ctf import event, metadata, packet

LTTNG = 'env { tracer_name = "lttng-ust"; };'
JOB = {"job_begin": "u8 filler[91];", "job_end": "u8 filler[91];"}
JOBS = metadata(JOB, context="u32 vtid;", extra=LTTNG)


def jobs(*times, first=0, **options):
    """Events of 100 bytes, which begin and end a job in turns."""
    return packet(*(event((first + place) % 2, time, 7, bytes(91)) for place, time in enumerate(times)), **options)


class SpanTest(test_ctf.CtfTest):
    def table(self, by, text, *streams, status=0):
        output = self.output("stats", f"--by={by}", "--format=jsonl", self.trace(text, *streams), status=status)
        return {row["name"]: row for row in map(json.loads, output.splitlines())}

    def spans(self, *streams, text=JOBS, status=0):
        row = self.table("span", text, *streams, status=status).get("job", {})
        return row.get("count", 0), row.get("max_ns")


class ProducersPairs(SpanTest):
    def totals(self, events, *records):
        """Each record is the name of its type, its time, its thread and its fields."""
        stream = packet(*(event(list(events).index(name), *values) for name, *values in records))
        table = self.table("span", metadata(events, context="u32 vtid;"), stream)
        return {name: (row["count"], row["total_ns"]) for name, row in table.items()}

    def test_a_ros_message_ends_at_each_callback_that_gets_it(self):
        events = {"dds:create_writer": "u32 writer; string topic_name;", "dds:write": "u32 writer; u32 timestamp;",
                  "ros2:rmw_take": "u32 source_timestamp; u32 taken;", "ros2:rclcpp_executor_execute": "",
                  "ros2:callback_start": "u32 callback;"}
        totals = self.totals(
            events, ("dds:create_writer", 1, 7, 5, "rt/scan"), ("dds:write", 10, 7, 5, 91),
            ("ros2:rmw_take", 20, 8, 91, 1), ("dds:write", 21, 7, 5, 92), ("ros2:rmw_take", 22, 9, 91, 1),
            ("ros2:callback_start", 30, 9, 1), ("ros2:callback_start", 50, 8, 1),
            # This message gets no callback, and the next one is a timer's.
            ("ros2:rmw_take", 60, 8, 92, 1), ("ros2:rclcpp_executor_execute", 70, 8),
            ("ros2:callback_start", 80, 8, 2))
        self.assertEqual(totals, {"message /scan": (2, 20 + 40)})

    def test_a_service_has_the_name_that_was_registered_last(self):
        register, begin, end = (f"lib.eal.service.{name}" for name in ("component.register", "run.begin", "run.end"))
        totals = self.totals(
            {register: "u32 id; string service_name;", begin: "u32 id;", end: "u32 id;"},
            (begin, 1, 7, 3), (end, 2, 7, 3), (register, 10, 8, 3, "rx"), (begin, 11, 7, 3), (end, 13, 7, 3),
            (register, 20, 8, 3, "tx"), (begin, 21, 7, 3), (end, 24, 7, 3))
        self.assertEqual(totals, {"lib.eal.service.run 3": (1, 1), "lib.eal.service.run rx": (1, 2),
                                  "lib.eal.service.run tx": (1, 3)})

    def test_block_requests_are_told_apart_by_device(self):
        fields = "u32 dev; u32 sector; u32 nr_sector; u32 rwbs;"
        totals = self.totals(
            {"block_rq_issue": fields, "block_rq_complete": fields},
            ("block_rq_issue", 1, 7, 1, 64, 8, 4), ("block_rq_issue", 2, 7, 2, 64, 8, 4),
            ("block_rq_issue", 3, 7, 1, 80, 8, 1), ("block_rq_complete", 11, 9, 1, 64, 8, 4),
            ("block_rq_complete", 33, 9, 1, 80, 8, 1))
        self.assertEqual(totals, {"block read": (1, 10), "block write": (1, 30)})

    def test_a_request_in_flight_does_not_make_its_thread_busy(self):
        fields = "u32 dev; u32 sector; u32 nr_sector; u32 rwbs;"
        events = {"block_rq_issue": fields, "block_rq_complete": fields, "job_begin": "", "job_end": ""}
        stream = packet(event(0, 1, 7, 1, 64, 8, 1), event(2, 10, 8), event(3, 30, 8), event(1, 101, 9, 1, 64, 8, 1))
        text = self.output("highlights", self.trace(metadata(events, context="u32 vtid;"), stream))
        self.assertRegex(text, r"\(8\) was busiest: 20 ns \(20% of the time\) in job\.\n")

    def test_a_process_without_a_name_is_exported_without_its_id(self):
        path = self.trace(metadata({"tick": ""}, context="u32 vtid; u32 vpid;"), packet(event(0, 1, 8, 7)))
        exported = json.loads(self.output("export", "--format=chrome", "-o", "-", path))["traceEvents"]
        self.assertEqual([(item["pid"], item["args"]["name"]) for item in exported if item["name"] == "process_name"],
                         [(7, "process")])

    def test_a_frequency_is_one_counter_whichever_thread_sets_it(self):
        text = metadata({"power_cpu_frequency": "u32 state; u32 cpu_id;"}, context="u32 vtid;")
        stream = packet(event(0, 1000, 8, 800_000, 2), event(0, 2000, 7, 1_200_000, 2), event(0, 3000, 8, 900_000, 2))
        exported = json.loads(self.output("export", "--format=chrome", "-o", "-", self.trace(text, stream)))
        values = [(item["name"], *item["args"].values()) for item in exported["traceEvents"] if item["ph"] == "C"]
        self.assertEqual([value for _, value in values], [800, 1200, 900])
        self.assertEqual({name for name, _ in values}, {"CPU 2 MHz"})


class BlindSpots(SpanTest):
    def test_lttng_discards_at_the_tail_of_a_packet(self):
        stream = (jobs(1, 2) + jobs(*range(10, 111), sequence=1, discarded=2)
                  + jobs(500, 501, 502, first=1, sequence=2, discarded=2))
        # Of the middle packet's 101 events, 99 begin before the room for two more.
        self.assertEqual(self.spans(stream), (1 + 49 + 1, 1))
        self.assertIn(b"note: 2 spans of the trace have no duration",
                      self.run_program("stats", "--by=span", "trace").stderr)
        self.assertEqual([(loss["begin"], loss["end"]) for loss in self.info("trace")["losses"]], [(2, 110)])

    def test_other_tracers_may_discard_anywhere(self):
        stream = jobs(1, 2) + jobs(*range(10, 111), sequence=1, discarded=2)
        self.assertEqual(self.spans(stream, text=JOBS.replace("lttng-ust", "barectf")), (1, 1))

    def test_or_before_its_first_event(self):
        self.assertEqual(self.spans(jobs(1) + jobs(*range(10, 111), first=1, sequence=1, discarded=2)), (49, 1))

    def test_a_large_packet_is_in_doubt_for_its_last_4_kib(self):
        self.assertEqual(self.spans(jobs(1, 2) + jobs(*range(10, 1010), sequence=1, discarded=2)), (1 + 480, 1))

    def test_a_small_first_packet_keeps_its_spans(self):
        self.assertEqual(self.spans(jobs(*range(10, 40), discarded=2)), (14, 1))

    def test_damage_at_either_end_of_another_stream(self):
        own, other = jobs(1, 5, 100, 101, 200, 250), jobs(99, 102, cpu=1)
        later = jobs(210, 211, cpu=1, sequence=1)
        for damaged in (later[:10], b"oops" + later[4:]):
            self.assertEqual(self.spans(own, other + damaged, status=3), (3, 4))
        self.assertEqual(self.spans(jobs(1, 50, 200, 201), b"oops" + other[4:] + jobs(99, 102, cpu=1), status=3)[0], 2)

    def test_a_stream_that_begins_late(self):
        early = jobs(1, 50, 200, 201)
        self.assertEqual(self.spans(early, jobs(100, 101, cpu=1, sequence=5)), (2, 1))
        self.assertEqual(self.info("trace")["losses"], [])
        self.assertEqual(self.spans(early, jobs(100, 101, cpu=1)), (3, 49))

    def test_a_stream_that_is_cut_short(self):
        late = jobs(1, 2, 200, 250)
        self.assertEqual(self.spans(late, jobs(100, 101, 102, cpu=1)[:-50], status=3), (2, 1))
        self.assertEqual(self.spans(late, jobs(100, 101, cpu=1)), (3, 50))

    def test_another_channel_keeps_its_spans(self):
        self.trace(JOBS.replace('uuid = "a"', 'uuid = "b"'), jobs(1, 50), name="both/whole")
        self.trace(JOBS, jobs(60, 61), jobs(100, 101, cpu=1, sequence=5), name="both/overwritten")
        self.assertEqual(json.loads(self.output("stats", "--by=span", "--format=jsonl", "both"))["max_ns"], 49)


class RawCalls(SpanTest):
    TEXT = metadata({"raw_syscalls:sys_enter": "u32 perf_tid; u64 id; u64 args[1];",
                     "raw_syscalls:sys_exit": "u32 perf_tid; u64 id; u64 ret;",
                     "perf_mmap2": "u32 pid; u32 tid; u64 start; string filename;"},
                    extra='env { tracer_name = "perf"; domain = "kernel"; machine = "x86_64"; };')
    HIGH = 0x7f00_0000_0000

    def names(self, *steps):
        """A step is a call's number and argument, or the address of the vDSO."""
        events = []
        for time, step in enumerate(steps):
            if isinstance(step, int):
                events.append(event(2, 2 * time, 7, 7, struct.pack("<Q", step), "[vdso]"))
            else:
                events += [event(0, 2 * time, 7, struct.pack("<QQ", *step)),
                           event(1, 2 * time + 1, 7, struct.pack("<QQ", step[0], 0))]
        return {name: row["count"] for name, row in self.table("span", self.TEXT, packet(*events)).items()}

    def test_a_wide_argument_tells_for_the_whole_program(self):
        self.assertEqual(self.names((20, 0), (11, self.HIGH), (20, 0)), {"writev": 2, "munmap": 1})

    def test_an_exec_ends_what_is_known(self):
        self.assertEqual(self.names((59, self.HIGH), (20, 0)), {"execve": 1, "syscall 20": 1})
        self.assertEqual(self.names((20, 0), (11, 0), (20, self.HIGH)),
                         {"syscall 20": 1, "syscall 11": 1, "writev": 1})

    def test_the_vdso_tells_either_width(self):
        self.assertEqual(self.names(0xf7f7_2000, (20, 0), (11, 0), self.HIGH, (20, 0)),
                         {"getpid": 1, "execve": 1, "writev": 1})
