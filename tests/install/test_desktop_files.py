"""What a desktop reads after `meson install`, put before the tools that read it."""
import configparser
import os
import re
import struct
import unittest
from xml.etree import ElementTree

from staging import ID, install, run
from harness import ROOT, CliTest


class DesktopFiles(CliTest):
    @classmethod
    def setUpClass(cls):
        cls.prefix = install(cls)
        cls.share = cls.prefix / "share"
        cls.entry = cls.share / f"applications/{ID}.desktop"
        cls.metainfo = cls.share / f"metainfo/{ID}.metainfo.xml"

    def entry_value(self, key):
        entry = configparser.ConfigParser(interpolation=None)
        entry.read(self.entry)
        return entry["Desktop Entry"][key]

    def test_the_entry_is_valid_and_names_what_is_installed(self):
        self.assertEqual(run("desktop-file-validate", self.entry), "")
        self.assertTrue(os.access(self.prefix / "bin" / self.entry_value("Exec").split()[0], os.X_OK))
        icon = self.entry_value("Icon")
        for name, size in ((f"scalable/apps/{icon}.svg", "128"), (f"symbolic/apps/{icon}-symbolic.svg", "16")):
            picture = ElementTree.parse(self.share / "icons/hicolor" / name).getroot()
            self.assertEqual((picture.tag, picture.get("width"), picture.get("height")),
                             ("{http://www.w3.org/2000/svg}svg", size, size))

    def test_the_appstream_data_is_valid_and_has_this_version(self):
        # The project has no web site, which the validator holds against it.
        report = run("sh", "-c", 'appstreamcli validate --no-net --format=yaml "$1" || true', "sh", self.metainfo)
        self.assertIn("Passed:", report)
        faults = re.findall(r"tag: (\S+)\s+severity: (?:error|warning)", report)
        self.assertLessEqual(set(faults), {"url-homepage-missing"})
        component = ElementTree.parse(self.metainfo)
        self.assertEqual(component.findtext("launchable"), self.entry.name)
        self.assertEqual(self.output("--version").split()[1], component.find("releases/release").get("version"))

    def test_all_name_the_same_media_types(self):
        defined = [kind.get("type") for kind in ElementTree.parse(self.share / f"mime/packages/{ID}.xml").getroot()]
        self.assertCountEqual(self.entry_value("MimeType").rstrip(";").split(";"), defined)
        self.assertCountEqual([kind.text for kind in ElementTree.parse(self.metainfo).iter("mediatype")], defined)

    def test_traces_are_recognised_without_their_names(self):
        environment = {**self.environment, "XDG_DATA_HOME": str(self.share), "GIO_USE_VFS": "local",
                       "XDG_DATA_DIRS": "/usr/share", "LC_ALL": "C"}
        self.assertEqual(run("update-mime-database", self.share / "mime", env=environment), "")
        samples = self.share / "tracelane/samples"
        for content, expected in (
            (self.small_trace().read_bytes(), "x-cpel"),
            (struct.pack("<BxHIII64s", 0x81, 1, 0, 1, 64, b"table"), "x-cpel"),
            ((samples / "router.elog").read_bytes(), "x-vpp-elog"),
            ((samples / "pipeline.perf.data").read_bytes(), "x-perf-data"),
            (b"\x17\x08Dtracing7\0\0\x08\0\x10\0\0none\0\0", "x-trace-cmd-data"),
            ((samples / "web-server.ctf/ust/metadata").read_bytes(), "x-ctf-metadata"),
            ((ROOT / "tests/cli/phases.json").read_bytes(), "x-chrome-trace+json"),
            (b'[\n{"name": "a", "ph": "X", "ts": 1}', "x-chrome-trace+json"),
            (struct.pack("<I33x", 0x75d11d57), "x-ctf-metadata"),
            (b'\x1e{\n  "type": "preamble",\n  "version": 2\n}\n', "x-ctf-metadata"),
            ((samples / "web-server.ctf/ust/channel0_0").read_bytes(), "x-ctf-stream"),
            (struct.pack(">BxHIII64x", 1, 1, 0, 77, 64), "octet-stream"),
        ):
            with self.subTest(expected):
                answer = run("gio", "info", "-a", "standard::content-type", self.write("nameless", content),
                             env=environment)
                self.assertIn(f"standard::content-type: application/{expected}\n", answer)

    def test_the_schema_compiles_and_has_its_defaults(self):
        schemas = self.share / "glib-2.0/schemas"
        self.assertEqual(run("glib-compile-schemas", "--strict", schemas), "")
        self.assertEqual(run("gsettings", "--schemadir", schemas, "get", ID, "style",
                             env={**self.environment, "GSETTINGS_BACKEND": "memory"}), "'desktop'\n")

    def test_the_installed_program_reads_the_installed_samples(self):
        events = {path.name: self.info(path, program=self.prefix / "bin/tracelane")["events"]
                  for path in (self.share / "tracelane/samples").iterdir() if path.suffix != ".symfs"}
        self.assertEqual(len(events), 4)
        self.assertGreater(min(events.values()), 1000)


if __name__ == "__main__":
    unittest.main()
