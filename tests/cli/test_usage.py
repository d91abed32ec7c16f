import re
import shutil

from harness import ROOT, TRACELANE, CliTest


class Usage(CliTest):
    def test_version(self):
        self.assertRegex(self.output("--version"), r"\Atracelane \d+\.\d+\.\d+\n\Z")

    def test_manual_has_every_command_and_option(self):
        manual = (ROOT / "docs/command-line.md").read_text()
        commands = re.findall(r"^ +tracelane (\w+) ", self.output("--help"), re.MULTILINE)
        self.assertIn("dump", commands)
        for command in commands:
            self.assertIn(f"## {command}\n", manual)
            for option in re.findall(r"--[a-z-]+", self.output(command, "--help")):
                self.assertIn(option, manual)

    def test_wrong_usage_is_found_before_any_trace_is_read(self):
        cases = {
            "info": "needs a trace",
            "dump --colour missing": "no option --colour",
            "dump --format=json missing": "text, jsonl or csv",
            "info --format=csv missing": "text or json",
            "dump --from=5 missing": "--from needs a time",
            "dump missing --to": "--to needs a value",
            "dump --width=100 missing": "--width",
            "--format=csv missing": "--format",
            "--group=core missing": "thread or cpu",
            "dmup missing": "no command or trace named dmup",
            "--no-cache dump missing": "must come before",
        }
        for line, words in cases.items():
            with self.subTest(line):
                self.assert_refused(line.split(), 2, words)

    def test_flags_of_g2(self):
        for flag in ("--cpel-input", "--cpel", "--clib-input", "--clib", "--event-log"):
            self.assertEqual(self.info(flag, self.small_trace())["events"], 4)


class Window(CliTest):
    def setUp(self):
        super().setUp()
        for name in ("bin", "app", "elsewhere"):
            (self.folder / name).mkdir()
        self.program = shutil.copy(TRACELANE, self.folder / "bin")
        self.environment["PATH"] = str(self.folder / "elsewhere")

    def test_gets_the_same_arguments_from_the_nearest_place(self):
        for place in ("elsewhere", "app", "bin"):
            script = f'#!/bin/sh\nprintf "%s|" {place} "$@"\n'
            self.write(f"{place}/tracelane-gui", script.encode()).chmod(0o755)
            self.assertEqual(self.output("--from", "1s", "a b", program=self.program),
                             f"{place}|--from|1s|a b|")

    def test_not_installed(self):
        self.assert_refused([], 1, "tracelane-gui, is not installed", program=self.program)
