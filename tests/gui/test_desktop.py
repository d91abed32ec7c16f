"""Settings, samples and translations, from the build folder and installed."""
import configparser
import shutil
import sys
import unittest
from pathlib import Path

from window import WindowTest
from harness import ROOT, SAMPLE, TRACELANE

sys.path.insert(0, str(ROOT / "tests/install"))
from staging import extract_messages, install, run  # noqa: E402


class Settings(WindowTest):
    def setUp(self):
        super().setUp()
        # Without a session bus they are saved in a file, here in the test's own folder.
        del self.desktop["GSETTINGS_BACKEND"], self.desktop["GTK_THEME"]
        self.file = self.folder / "config/tracelane/settings.ini"

    def saved(self):
        self.close()
        file = configparser.ConfigParser()
        file.read(self.file)
        return dict(file["Tracelane"])

    def keep_settings(self, text):
        self.file.parent.mkdir()
        self.file.write_text("[Tracelane]\n" + text)

    def size(self):
        return self.x("getactivewindow", "getwindowgeometry").split()[-1]

    def is_dark(self):
        return self.pixels()[400][4 * 700] < 100

    def test_size_panes_and_style_come_back(self):
        self.open(self.ladder())
        self.assertFalse(self.is_dark())
        self.x("getactivewindow", "windowsize", 1000, 620)
        self.press("F9", "F10")
        self.press("d")
        first = self.saved()
        self.assertEqual((first["show-sidebar"], first["show-pages"], first["style"]), ("false", "true", "'dark'"))
        self.open(self.ladder())
        self.assertEqual(self.size(), "1000x620")
        self.assertTrue(self.is_dark())
        self.assertEqual(self.saved(), first)

    def test_the_bottom_pane_follows_the_trace_until_its_divider_is_moved(self):
        self.open(self.ladder())
        self.assertEqual(self.saved().get("pages-height", "0"), "0")
        self.open(self.ladder())
        self.press("F8", "Page_Up", "Return")
        self.assertGreater(int(self.saved()["pages-height"]), 0)

    def test_the_height_that_the_first_release_chose_is_not_the_users(self):
        self.keep_settings("pages-height=216\n")
        self.open(self.ladder())
        self.assertEqual(self.saved()["pages-height"], "0")

    def test_a_hidden_pane_keeps_its_size(self):
        self.keep_settings("sidebar-width=333\npages-height=300\nshow-pages=false\n")
        self.open(self.ladder())
        self.press("ctrl+F9")
        self.press("F9")
        saved = self.saved()
        self.assertEqual((saved["sidebar-width"], saved["pages-height"], saved["show-pages"]), ("333", "300", "true"))

    def test_what_was_saved_on_a_larger_screen_is_made_to_fit(self):
        self.keep_settings("window-size=(3000, 2000)\nsidebar-width=2500\npages-height=1900\nstyle=7\n")
        self.open(self.ladder())
        self.assertEqual(self.size(), "1280x800")

    def test_without_a_schema_nothing_is_saved(self):
        self.desktop["XDG_DATA_DIRS"] = str(self.folder / "share")
        (self.folder / "share/glib-2.0/schemas").mkdir(parents=True)
        for name in ("mime", "icons"):
            (self.folder / "share" / name).symlink_to(f"/usr/share/{name}")
        (self.folder / "bin").mkdir()
        self.program = shutil.copy(Path(TRACELANE).parents[1] / "app/tracelane-gui", self.folder / "bin")
        self.open(self.ladder())
        self.press("F10")
        self.press("d")
        self.assertTrue(self.is_dark())
        self.close()
        self.assertFalse(self.file.exists())

    def test_the_menu_has_its_items_as_soon_as_the_window_is_up(self):
        self.start(self.ladder())
        self.wait_for(lambda: "ladder" in self.x("getactivewindow", "getwindowname"), "the window")
        self.wait_for(lambda: not self.is_dark(), "its first picture")
        self.press("F10")
        self.press("d")
        self.assertEqual(self.saved().get("style"), "'dark'")


class Samples(WindowTest):
    def open_every_sample(self):
        for steps, name in enumerate(["router.elog", "web-server.ctf", "pipeline.perf.data", "convoy.perf.data"]):
            self.start()
            self.wait_for_title("Tracelane")
            self.press(*["Tab"] * (3 + steps), "Return")
            self.wait_for_title(name)
            self.close()
        return (self.folder / "data/recently-used.xbel").read_text()

    def test_the_build_folder_offers_them(self):
        self.assertIn("/data/samples/router.elog", self.open_every_sample())

    def test_an_installation_offers_its_own(self):
        self.program = install(type(self)) / "bin/tracelane"
        self.assertIn("/share/tracelane/samples/router.elog", self.open_every_sample())


class Translated(WindowTest):
    """In a locale with a decimal comma, and with a catalogue that has every text in capitals."""

    def test_the_window_is_translated_and_files_are_not(self):
        prefix = install(type(self))
        self.program = prefix / "bin/tracelane"
        catalogue = prefix / "share/locale/de/LC_MESSAGES/tracelane.mo"
        catalogue.parent.mkdir(parents=True, exist_ok=True)
        extract_messages(self.folder / "all.pot")
        run("localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "de_DE.UTF-8")
        run("sh", "-c", r"""msginit --no-translator -l en_US.UTF-8 -i all.pot -o all.po &&
                            msgfilter --keep-header -i all.po sed 's/[A-Z][a-z]*/\U&/g' | msgfmt -o "$0" -""",
            catalogue, cwd=self.folder)
        commands = [["stats", "--by=span", f"--format={name}", SAMPLE] for name in ("text", "csv", "jsonl")]
        in_english = [self.output(*command) for command in commands]
        german = {"LOCPATH": str(self.folder), "LC_ALL": "de_DE.UTF-8", "LANGUAGE": "de"}
        self.desktop |= german
        self.environment |= german
        self.assertEqual([self.output(*command, program=self.program) for command in commands], in_english)

        self.open(self.ladder())
        self.answer("ctrl+j", "GO to TIME", "20.5ms")
        self.press("Right", "Right", "w")
        self.assertEqual(self.details()["SINCE previous"], "10 ms")
        self.assertEqual(self.remembered()["format"], "tracelane-view")


if __name__ == "__main__":
    unittest.main()
