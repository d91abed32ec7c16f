"""A trace that changes while a command reads it. A full pipe holds the command still meanwhile."""
import os
import subprocess

from harness import CliTest, TRACELANE


class ChangingTest(CliTest):
    def dump_around(self, trace, change):
        command = [TRACELANE, "dump", trace]
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              bufsize=0) as process:
            first = process.stdout.read(1)
            change()
            rest, errors = process.communicate(timeout=120)
        return process.returncode, first + rest, errors.decode()

    def test_a_file_that_is_cut_short_fails_and_nothing_wrong_is_printed(self):
        for kind in ("cpel", "elog", "perf", "ctf-kernel"):
            with self.subTest(kind):
                trace = self.make_trace(kind, 100_000)
                whole = self.run_program("dump", trace).stdout
                file = max(trace.rglob("*_0")) if trace.is_dir() else trace
                status, printed, errors = self.dump_around(trace, lambda: os.truncate(file, 0))
                self.assertEqual(status, 1)
                self.assertRegex(errors, rf"\Atracelane: {file} changed while it was being read\. [^\n]+\n\Z")
                self.assertTrue(whole.startswith(printed))
                self.assertLess(len(printed), len(whole))

    def test_a_file_that_grows_or_is_replaced_is_read_as_it_was(self):
        def append():
            with trace.open("ab") as file:
                file.write(bytes(5000))

        for change in (append, lambda: self.small_trace().replace(trace)):
            trace = self.make_trace("cpel", 100_000)
            whole = self.run_program("dump", trace).stdout
            status, printed, errors = self.dump_around(trace, change)
            self.assertEqual((status, errors), (0, ""))
            self.assertTrue(printed == whole)
