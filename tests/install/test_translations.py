"""Translators get every text that is marked for them."""
import re
import unittest
from xml.etree import ElementTree

from staging import extract_messages
from harness import ROOT, CliTest

MARK = re.compile(r'\b(N?_|C_|ngettext)\(\s*"|\b(tl_describe_count|tl_progress_begin\w*|tl_scope_walk)\([^;]*"')


class Translations(CliTest):
    def test_every_file_with_marked_text_is_listed(self):
        marked = [path for path in ROOT.glob("src/**/*.c") if MARK.search(path.read_text())]
        needed = {str(path.relative_to(ROOT)) for path in [*marked, *ROOT.glob("ui/*.ui")]}
        self.assertEqual(needed - set((ROOT / "po/POTFILES").read_text().split()), set(), "add to po/POTFILES")

    def test_every_text_of_the_templates_is_marked(self):
        names = {"label", "title", "subtitle", "text", "tooltip-text", "placeholder-text", "accessible-name"}
        texts = [(path.name, element) for path in ROOT.glob("ui/*.ui")
                 for element in ElementTree.parse(path).iter() if element.get("name") in names and element.text]
        self.assertGreater(len(texts), 100)
        self.assertEqual([(name, text.text) for name, text in texts if text.get("translatable") != "yes"], [])

    def test_the_template_has_texts_of_every_kind(self):
        extract_messages(self.folder / "tracelane.pot")
        template = (self.folder / "tracelane.pot").read_text()
        for line in ('msgid "Trace Viewer"', 'msgid "Window size"', 'msgid "_Reload"', 'msgid "Reading events"',
                     'msgid "Since previous"', 'msgid_plural "%s tracks"'):
            self.assertTrue(line in template, line)


if __name__ == "__main__":
    unittest.main()
