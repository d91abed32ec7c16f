"""The window on a trace that grows. What the session does with the view is tested in app-live."""
import json
import subprocess

from window import WindowTest
from test_follow import entry


class LiveTest(WindowTest):
    def open_pipe(self, *options):
        self.start(*options, "-", stdin=subprocess.PIPE, bufsize=0)
        self.pipe = self.enterContext(self.process.stdin)
        self.pipe.write(b"[" + entry(1000, "first") + entry(2000, "second"))
        self.wait_for_title("Standard input")

    def send(self, data):
        self.pipe.write(data)
        self.settle()

    def test_every_page_survives_new_tracks_and_the_trigger_selects_a_match(self):
        self.open_pipe()
        for page in range(1, 9):
            self.press(f"alt+{page}")
            self.send(entry(2000 + page, f"type {page}", tid=100 - page, ph="X", dur=1))
        self.press("alt+1", "ctrl+f")
        self.x("type", "duration > 5ms")
        self.press("ctrl+shift+m")
        self.send(entry(3000, "short", ph="X", dur=4000) + entry(8000, "long", ph="X", dur=6000))
        self.send(entry(20000, "later", ph="X", dur=7000))
        self.press("Escape")
        self.assertEqual(self.details()["Name"], "long")

    def wait_for_row(self, *cells):
        self.wait_for(lambda: self.copied().split("\n")[1].split()[:len(cells)] == list(cells), f"the row {cells}")

    def test_a_table_keeps_its_selected_row_when_the_order_changes(self):
        self.open_pipe()
        self.press("alt+3", "Down")
        self.wait_for_row("second", "1")
        self.send(entry(3000, "second") + entry(4000, "second") + entry(5000, "third") + entry(6000, "third"))
        self.wait_for_row("second", "3")

    def test_the_hops_go_on_and_count_from_the_start_when_it_is_dropped(self):
        view = {"format": "tracelane-view", "version": 2, "followed": {"field": "fields.job", "value": "7"}}
        self.open_pipe("--keep=10ms", "--view", self.write("view.json", json.dumps(view).encode()))
        self.send(entry(3000, "old", args={"job": 7}))
        self.press("alt+1")
        self.press("Tab", "Tab")
        self.wait_for_row("old", "thread", "(1)", "2", "ms")
        self.send(entry(51000, "new", args={"job": 7}))
        self.send(entry(52000, "last"))
        self.wait_for_row("new", "thread", "(1)", "50", "ms")

    def test_opening_another_trace_asks_before_it_loses_a_marker(self):
        self.open_pipe()
        self.press("Right")
        self.answer("m", "Add Marker", "mine")
        self.x("key", "ctrl+o")
        self.wait_for_title("Not Saved")
        self.x("key", "alt+d")
        self.wait_for_title("Open")

    def test_a_pipe_with_a_marker_is_saved_before_it_closes(self):
        self.open_pipe()
        self.press("Right")
        self.answer("m", "Add Marker", "mine")
        self.pipe.close()
        self.x("key", "ctrl+w")
        self.wait_for_title("Not Saved")
        self.x("key", "Return")
        self.wait_for_title("Save Trace")
        self.press("ctrl+a")
        self.type(str(self.folder / "saved.json"))
        self.x("key", "Return")
        self.wait_for_title("saved.json")
        self.assertEqual([record["name"] for record in self.records("saved.json")], ["first", "second"])
        self.assertEqual(len(self.remembered()["markers"]), 1)
