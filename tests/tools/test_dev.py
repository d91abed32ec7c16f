"""Runs `dev` on a machine that has no tools, with a stand-in for apt-get."""
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

DEV = Path(__file__).resolve().parents[2] / "dev"


class MissingPackages(unittest.TestCase):
    def run_dev(self, command: str, scripts: dict[str, str]) -> subprocess.CompletedProcess[str]:
        with tempfile.TemporaryDirectory() as folder:
            for name in ("bash", "dirname", "env"):
                Path(folder, name).symlink_to(str(shutil.which(name)))
            for name, script in scripts.items():
                Path(folder, name).write_text(f"#!/bin/sh\n{script}\n")
                Path(folder, name).chmod(0o755)
            return subprocess.run([DEV, command], env={"PATH": folder}, capture_output=True, text=True)

    def test_they_are_named_without_apt(self) -> None:
        result = self.run_dev("test", {})
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"\Adev: please install .* libgtk-3-dev .* xvfb .*\n\Z")

    def test_only_what_is_needed_and_missing_is_installed(self) -> None:
        result = self.run_dev("run", {"apt-get": 'echo "$@"; exit 7', "sudo": 'exec "$@"', "meson": ""})
        self.assertEqual(result.returncode, 7)
        installed = result.stdout.splitlines()[-1].split()
        self.assertIn("libgtk-3-dev", installed)
        self.assertNotIn("meson", installed)
        self.assertNotIn("xvfb", installed)
