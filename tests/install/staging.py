"""Installs the build into a temporary folder."""
import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from harness import ROOT, TRACELANE  # noqa: E402

BUILD = Path(TRACELANE).resolve().parents[2]
ID = "org.tracelane.Tracelane"


def run(*command, **options):
    """What the command prints. It must succeed."""
    if not shutil.which(command[0]):
        raise unittest.SkipTest(f"{command[0]} is not installed")
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300,
                            **options)
    assert result.returncode == 0, f"{command[0]} ended with {result.returncode}:\n{result.stdout}"
    return result.stdout


def install(test_class):
    """Returns the prefix, which lasts as long as the class's tests."""
    folder = tempfile.TemporaryDirectory(suffix=" é")
    test_class.addClassCleanup(folder.cleanup)
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", folder.name)
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    [prefix] = [option["value"] for option in options if option["name"] == "prefix"]
    return Path(folder.name + prefix)


def extract_messages(path):
    """Writes the template for translators with the build's own keywords."""
    keywords = [word for word in (ROOT / "po/meson.build").read_text().split("'") if word.startswith("--")]
    return run("xgettext", "--from-code=UTF-8", "--keyword=_", "--keyword=N_", "--keyword=C_:1c,2", *keywords,
               "--files-from=po/POTFILES", "--output", path, cwd=ROOT)
