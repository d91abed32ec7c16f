"""A machine without GTK gets the commands."""
import json
import os
import unittest
from pathlib import Path

from staging import run
from harness import ROOT, TRACELANE, CliTest


class WithoutGtk(CliTest):
    def test_the_build_can_be_set_up(self):
        libraries = self.folder / "pkgconfig"
        libraries.mkdir()
        folders = run("pkg-config", "--variable=pc_path", "pkg-config").strip().split(":")
        folders = [*os.environ.get("PKG_CONFIG_PATH", "").split(":"), *folders]
        found = {path.name: path for folder in reversed(folders) if folder for path in Path(folder).glob("*.pc")}
        for name, path in found.items():
            if not name.startswith(("gtk", "gdk", "atk")):
                (libraries / name).symlink_to(path)
        environment = {**self.environment, "PKG_CONFIG_LIBDIR": str(libraries), "PKG_CONFIG_PATH": ""}
        run("meson", "setup", self.folder / "build", ROOT, "-Dgui=false", env=environment)
        installed = json.loads((self.folder / "build/meson-info/intro-installed.json").read_text())
        self.assertCountEqual([Path(path).name for path in installed],
                              ["tracelane", "tracelane.1", "tracelane.bash", "_tracelane", "samples"])

    def test_the_commands_do_not_link_it(self):
        libraries = run("ldd", TRACELANE)
        self.assertIn("libglib", libraries)
        self.assertNotRegex(libraries, "libg[td]k")


if __name__ == "__main__":
    unittest.main()
