"""The window on a trace that grows. What the session does with the view is tested in app-live."""
import subprocess

from window import WindowTest
from test_follow import entry


class LiveTest(WindowTest):
    def open_pipe(self):
        self.start("-", stdin=subprocess.PIPE, bufsize=0)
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
