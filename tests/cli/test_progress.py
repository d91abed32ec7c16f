"""Progress of the commands. An input that stays open makes a load as long as a test needs."""
import os
import pty
import select
import subprocess

from harness import CliTest, TRACELANE

WIPE = b"\033[K"


class ProgressTest(CliTest):
    def start(self, errors, term="xterm"):
        process = subprocess.Popen([TRACELANE, "dump", "-"], env={**self.environment, "TERM": term},
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)
        self.addCleanup(process.kill)
        return process

    def terminal(self):
        screen, device = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, device)
        return screen, device

    def test_only_a_terminal_gets_a_line_and_it_is_wiped(self):
        dumb_screen, dumb_device = self.terminal()
        screen, device = self.terminal()
        processes = [self.start(subprocess.PIPE), self.start(dumb_device, "dumb"), self.start(device)]
        shown = b""
        while shown.count(b"\r") < 3:
            self.assertTrue(select.select([screen], [], [], 60)[0], "no progress was shown")
            shown += os.read(screen, 4096)
        self.assertTrue(shown.startswith(b"Reading the input" + WIPE + b"\r"), shown)

        trace = self.small_trace()
        for process in processes:
            printed, errors = process.communicate(trace.read_bytes(), timeout=120)
            self.assertEqual((process.returncode, printed.decode()), (0, self.output("dump", trace)))
            self.assertFalse(errors)
        self.assertFalse(select.select([dumb_screen], [], [], 0)[0])
        self.assertTrue((shown + os.read(screen, 65536)).endswith(b"\r" + WIPE))
