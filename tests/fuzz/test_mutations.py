"""Every fuzz target on its seeds and on a fixed series of mutations. TL_BUILD names the build folder."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from fuzz import seeds

BUILD = Path(os.environ.get("TL_BUILD", seeds.TESTS.parent / "build"))
ROUNDS = 500
CACHE_ROUNDS = 60  # each writes an index of megabytes, and opens it many times


class Mutations(unittest.TestCase):
    def test_no_target_fails(self) -> None:
        for target in seeds.targets(BUILD):
            with self.subTest(target), tempfile.TemporaryDirectory() as folder:
                paths = seeds.write(BUILD, target, Path(folder, "seeds"))
                rounds = CACHE_ROUNDS if target.startswith("cache") else ROUNDS
                result = subprocess.run([BUILD / "tests/fuzz/mutate", target, folder, str(rounds), *paths],
                                        env={**os.environ, "XDG_CACHE_HOME": folder}, capture_output=True)
                kept = BUILD / f"tests/fuzz/failed-{target}"
                if result.returncode != 0 and Path(folder, "input").exists():
                    kept.write_bytes(Path(folder, "input").read_bytes())
                self.assertEqual(result.returncode, 0, f"{kept}\n{result.stderr.decode(errors='replace')}")
