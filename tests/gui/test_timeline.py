"""Opening, zooming and inspecting."""
import subprocess

from window import MS, WindowTest


class Timeline(WindowTest):
    def test_a_click_shows_the_details_and_arrows_step(self):
        steps, drops = self.open_bare(self.ladder())
        self.assertEqual((len(steps), len(drops)), (10, 2))
        self.click(*steps[3])
        details = self.details()
        self.assertEqual([details[name] for name in ("Name", "Label", "Time", "Since previous", "Track", "code")],
                         ["step", "number 3", "30 ms", "10 ms", "a", "1"])
        self.press("Right")
        self.assertEqual(self.details()["Label"], "number 4")
        self.press("Down")
        self.assertEqual(self.details()["Label"], "early")

    def test_keys_zoom_at_the_pointer(self):
        steps, _ = self.open_bare(self.ladder())
        self.x("mousemove", *steps[5])
        self.press("w", "w", "w")
        self.assertLess(len(self.ticks()[0]), 5)
        self.click(*steps[5])
        self.assertEqual(self.details()["Label"], "number 5")
        self.press("ctrl+0")
        self.assertNotIn("range", self.remembered())

    def test_a_drag_zooms_and_going_back_undoes_it(self):
        steps, _ = self.open_bare(self.ladder())
        self.drag((steps[2][0] - 20, steps[2][1]), (steps[4][0] + 20, steps[4][1]))
        self.assertEqual(len(self.ticks()[-2]), 3)
        self.press("alt+Left")
        self.assertEqual(self.ticks()[0], steps)

    def test_a_right_drag_measures_from_event_to_event(self):
        steps, drops = self.open_bare(self.ladder())
        self.drag((steps[1][0] + 4, steps[1][1]), (drops[1][0] - 3, drops[1][1]), button=3)
        self.assertEqual(self.remembered()["selected_range"], {"from_ns": 10 * MS, "to_ns": 85 * MS})

    def test_a_double_click_pins_and_ctrl_click_sinks(self):
        steps, _ = self.open_bare(self.ladder())
        self.click(*steps[7], repeat=2)
        self.x("keydown", "ctrl")
        self.click(steps[1][0] + 30, steps[1][1])
        self.x("keyup", "ctrl")
        view = self.remembered()
        self.assertEqual([pin["time_ns"] for pin in view["pins"]], [70 * MS])
        self.assertEqual(view["order"], ["b", "a"])

    def test_a_cut_file_shows_what_is_whole(self):
        self.open(self.write("cut", self.ladder().read_bytes()[:-30]))
        self.press("alt+2", "End")
        self.assertIn("number 8", self.copied())

    def test_a_foreign_file_leaves_the_window_usable(self):
        self.open(self.write("notes", b"no trace at all"), title="Tracelane")
        self.x("key", "ctrl+o")
        self.wait_for_title("Open a Trace")
        self.type(str(self.ladder()))
        self.x("key", "Return")
        self.wait_for_title("ladder")
        self.press("Right")
        self.assertEqual(self.details()["Name"], "step")

    def test_a_cancelled_load_shows_nothing(self):
        self.start("-", stdin=subprocess.PIPE, bufsize=0)
        with self.process.stdin as pipe:
            self.wait_for(lambda: self.x("getactivewindow", "getwindowname") == "Tracelane", "the window")
            self.press("ctrl+period")
            self.assertRaises(BrokenPipeError, pipe.write, self.ladder().read_bytes())
        self.settle()
        self.assertEqual(self.x("getactivewindow", "getwindowname"), "Tracelane")
