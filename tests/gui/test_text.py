"""Text from a trace is only shown. Bad markup or UTF-8 would be a warning, which ends the program here."""
import os
import subprocess

from window import MS, WindowTest, cpel_bytes

ODD = b"<b>&x _y \x1b[2J\xff\n\xe2\x80\xae"
SHOWN = r"<b>&x _y \x1b[2J" + "\ufffd" + r"\n\u202e"


class Text(WindowTest):
    def test_odd_bytes_in_every_place(self):
        trace = self.write(os.fsdecode(b"odd " + ODD), cpel_bytes([(step * MS, ODD, ODD, ODD)
                                                                   for step in range(3)]))
        self.open(trace, title="odd <b>&x")
        self.press("Right")
        details = self.details()
        self.assertEqual([details[name] for name in ("Name", "Label", "Track")], [SHOWN] * 3)
        # The tooltips of a type, a track and an event, and then each page.
        for place in [(180, 208), (400, 147), (700, 154)]:
            self.x("mousemove", *place, "sleep", "0.2", "mousemove_relative", 1, 1, "sleep", "1")
        for page in range(1, 7):
            self.press(f"alt+{page}")
        self.press("ctrl+f")
        self.type("name == ")
        self.press("Down", "Return")
        self.assertIn("<b>&x", self.remembered()["filter"])

    def test_locale_with_a_decimal_comma(self):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "de_DE.UTF-8"], check=True)
        self.desktop.update(LOCPATH=str(self.folder), LC_ALL="de_DE.UTF-8", LANGUAGE="en")
        trace = self.write("late", cpel_bytes([(time, b"a", b"rx", b"") for time in (0, 1_500_000, 9 * MS)]))
        self.open(trace, "--from=1.25ms", "--to=2.5ms")
        self.press("Right")
        self.assertEqual(self.details()["Time"], "1.5 ms")
        self.assertAlmostEqual(self.remembered()["range"]["length_ns"], 1_250_000, delta=10)
