"""Spans, scheduling and counters."""
import json
import shutil
import struct
from pathlib import Path

from window import HEIGHT, MS, WIDTH, WindowTest, cpel_bytes

SERVER = Path(__file__).resolve().parents[2] / "data/samples/web-server.ctf"
FIRST_FIELD_Y = 580


class Lanes(WindowTest):
    def jobs(self):
        events = [(0, b"job-begin"), (10, b"step-begin"), (30, b"step-end"), (50, b"job-end"),
                  (60, b"job-begin"), (90, b"job-end")]
        return self.write("jobs", cpel_bytes([(ms * MS, b"a", name, b"") for ms, name in events]))

    def test_spans_appear_and_tell_their_times(self):
        self.open(self.jobs())
        self.press("shift+Down", "Left")
        self.press("Left")
        self.assertEqual([self.details()[name] for name in ("Name", "Duration", "Self time")],
                         ["job", "50 ms", "30 ms"])
        self.press("shift+Down", "space")
        view = self.remembered()
        self.assertEqual(view["selected_interval"]["length_ns"], 20 * MS)
        self.assertLess(view["range"]["length_ns"], 30 * MS)

    def test_two_events_make_a_rule_and_its_span_can_be_clicked(self):
        steps, _ = self.open_bare(self.ladder())
        self.click(*steps[1], button=3)
        self.press("g")
        self.click(*steps[2], button=3)
        self.press("d")
        x = (steps[4][0] + steps[5][0]) // 2
        column = [struct.unpack_from("BBB", row, 4 * x) for row in self.pixels()]
        y = next(y for y in range(steps[4][1], HEIGHT) if max(column[y]) - min(column[y]) > 20)
        self.click(x, y + 4)
        self.assertEqual([self.details()[name] for name in ("Begins", "Duration")], ["40 ms", "10 ms"])
        self.assertEqual(self.remembered()["spans"], [{"begin": "step", "end": "step"}])

    def test_a_key_follows_the_wake_up_back(self):
        self.open(shutil.copytree(SERVER, self.folder / "server"))
        self.press("shift+Down")
        self.assertEqual(self.details()["Name"], "CPU load")
        self.press("shift+Down")
        for _ in range(40):
            waker = self.details().get("Woken by", "")
            if waker.endswith(")"):
                break
            self.press("Right")
        self.press("b")
        self.assertEqual(self.details()["Name"], waker)

    def test_keys_follow_a_flow_both_ways(self):
        entries = [{"ph": phase, "name": name, "ts": time, "dur": 20, "pid": 1, "tid": tid, "id": 1}
                   for phase, name, time, tid in [("X", "launch", 0, 1), ("s", "flow", 0, 1),
                                                  ("X", "kernel", 50, 2), ("f", "flow", 50, 2)]]
        self.open(self.write("flows", json.dumps(entries).encode()))
        self.press("shift+Down", "shift+b")
        self.assertEqual(self.details()["Name"], "kernel")
        self.press("b")
        self.assertEqual(self.details()["Name"], "launch")

    def test_the_dialog_names_scheduling_events(self):
        self.open(self.ladder())
        self.x("key", "ctrl+shift+r")
        self.wait_for_title("Spans, Scheduling and Counters")
        self.press("alt+u")
        self.type("drop")
        self.assertEqual(self.remembered()["running"], "drop")

    def test_a_field_is_plotted_and_removed(self):
        steps, _ = self.open_bare(self.ladder())
        self.click(*steps[3])
        self.click(3 * WIDTH // 4, FIRST_FIELD_Y, button=3)
        self.press("p")
        self.click(*steps[3])
        self.press("shift+Down")
        self.assertEqual([self.details()[name] for name in ("Name", "Value", "Event type")],
                         ["code", "1", "step"])
        self.press("Menu")
        self.press("r")
        self.assertNotIn("counters", self.remembered())
