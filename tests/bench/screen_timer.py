"""Times a program's window from outside, by watching the pixels of a private X server.

    PYTHONPATH=tests python3 -m bench.screen_timer [--keys=KEYS] -- COMMAND...

The screen is compared with its last picture whenever the server tells that something was drawn. A picture is
complete when it has not changed for a while and the program has been idle; its time is that of the last change.
"""
import argparse
import ctypes
import json
import mmap
import os
import select
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Iterator, Mapping

from bench.harness import Command

WIDTH, HEIGHT = 1920, 1080
POLL_SECONDS = 0.02
QUIET_SECONDS = 0.3
PATIENCE_SECONDS = 600
PING_SECONDS = 0.004
# From the headers of X.
DAMAGE_REPORT_NON_EMPTY, CLIENT_MESSAGE, SUBSTRUCTURE_NOTIFY_MASK = 3, 33, 1 << 19


class Message(ctypes.Structure):
    """An XClientMessageEvent, with room for any other event."""
    _fields_ = [("type", ctypes.c_int), ("serial", ctypes.c_ulong), ("send_event", ctypes.c_int),
                ("display", ctypes.c_void_p), ("window", ctypes.c_ulong), ("message_type", ctypes.c_ulong),
                ("format", ctypes.c_int), ("data", ctypes.c_long * 24)]


@dataclass(frozen=True)
class Drawing:
    """Seconds from a cause, such as the start of the program or a key, to what it draws."""
    first: float
    complete: float


@dataclass(frozen=True)
class Timing:
    start: Drawing
    keys: list[Drawing]


@contextmanager
def running(command: Command, **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def is_busy(process: "subprocess.Popen[bytes]") -> bool:
    """Whether any of its threads runs, or waits for a CPU or the disk."""
    if process.poll() is not None:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    try:
        return any((thread / "stat").read_text().rpartition(")")[2].split()[0] != "S"
                   for thread in Path(f"/proc/{process.pid}/task").iterdir())
    except (FileNotFoundError, ProcessLookupError):
        return True  # a thread has just ended


class Connection:
    """Sends keys from this process, since starting xdotool takes longer than a frame, and hears of drawing."""

    def __init__(self, display: str) -> None:
        self.xlib, self.xtest, self.xdamage = map(ctypes.CDLL, ("libX11.so.6", "libXtst.so.6", "libXdamage.so.1"))
        self.xlib.XOpenDisplay.restype = ctypes.c_void_p
        self.xlib.XKeysymToKeycode.restype = ctypes.c_ubyte
        for function in (self.xlib.XDefaultRootWindow, self.xlib.XStringToKeysym, self.xlib.XInternAtom,
                         self.xdamage.XDamageCreate):
            function.restype = ctypes.c_ulong
        self.display = ctypes.c_void_p(self.xlib.XOpenDisplay(display.encode()))
        if not self.display:
            raise OSError(f"cannot open the display {display}")
        root = ctypes.c_ulong(self.xlib.XDefaultRootWindow(self.display))
        self.xlib.XSelectInput(self.display, root, ctypes.c_long(SUBSTRUCTURE_NOTIFY_MASK))
        self.damage = ctypes.c_ulong(self.xdamage.XDamageCreate(self.display, root, DAMAGE_REPORT_NON_EMPTY))

    def tap(self, keys: str) -> None:
        """Presses keys together, such as "w" or "Alt_L+3"."""
        codes = [self.xlib.XKeysymToKeycode(self.display, ctypes.c_ulong(self.xlib.XStringToKeysym(key.encode())))
                 for key in keys.split("+")]
        for is_down in (True, False):
            for code in codes if is_down else reversed(codes):
                self.xtest.XTestFakeKeyEvent(self.display, code, is_down, ctypes.c_ulong(0))
        self.xlib.XFlush(self.display)

    def await_drawing(self, seconds: float) -> bool:
        if not self.xlib.XPending(self.display):
            select.select([self.xlib.XConnectionNumber(self.display)], [], [], seconds)
        if not self.xlib.XPending(self.display):
            return False
        while self.xlib.XPending(self.display):
            self.xlib.XNextEvent(self.display, ctypes.byref(Message()))
        self.xdamage.XDamageSubtract(self.display, self.damage, ctypes.c_ulong(0), ctypes.c_ulong(0))
        self.xlib.XSync(self.display, False)
        return True

    def ping(self, window: int) -> float:
        """Seconds until a window answers the question by which window managers tell whether it hangs. GTK
        answers from its main loop."""
        protocols, ping = (self.xlib.XInternAtom(self.display, name, False)
                           for name in (b"WM_PROTOCOLS", b"_NET_WM_PING"))
        message = Message(type=CLIENT_MESSAGE, window=window, message_type=protocols, format=32)
        message.data[0], message.data[2] = ping, window
        start = time.perf_counter()
        self.xlib.XSendEvent(self.display, ctypes.c_ulong(window), False, ctypes.c_long(0), ctypes.byref(message))
        while time.perf_counter() - start < PATIENCE_SECONDS:
            if not self.xlib.XPending(self.display):
                select.select([self.xlib.XConnectionNumber(self.display)], [], [], 1)
                continue
            self.xlib.XNextEvent(self.display, ctypes.byref(message))
            if message.type == CLIENT_MESSAGE and message.data[0] == ping:
                return time.perf_counter() - start
        raise TimeoutError("the window does not answer")

    def close(self) -> None:
        self.xlib.XCloseDisplay(self.display)


class Screen:
    """An X server with a window manager, which run until `stack` is closed."""

    def __init__(self, stack: ExitStack, environment: Mapping[str, str]) -> None:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        server = stack.enter_context(running(
            ["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp", "-nocursor",
             "-noreset", "-fbdir", folder], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        number = server.stdout.readline().decode().strip() if server.stdout else ""
        if not number:
            raise OSError("Xvfb did not start")
        self.variables = {"DISPLAY": f":{number}", "GDK_BACKEND": "x11", "NO_AT_BRIDGE": "1"}
        self.environment = {**environment, **self.variables}
        self.manager = stack.enter_context(running(
            ["openbox", "--sm-disable"], env={**self.environment, "HOME": folder},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        with open(Path(folder, "Xvfb_screen0"), "rb") as file:
            self.pixels = stack.enter_context(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))
        self.picture = bytearray(self.pixels)
        self.connection = Connection(f":{number}")
        stack.callback(self.connection.close)
        self.changes_until_quiet(self.manager)

    def has_changed(self) -> bool:
        # Unlike ==, startswith() compares with the mapping without copying it.
        if self.picture.startswith(self.pixels):
            return False
        memoryview(self.picture)[:] = self.pixels
        return True

    def changes_until_quiet(self, process: "subprocess.Popen[bytes]", at_least: int = 0) -> list[float]:
        """The times at which the screen changed, until it stands still and the process is idle."""
        changes: list[float] = []
        start = last_activity = time.perf_counter()
        while (now := time.perf_counter()) - last_activity < QUIET_SECONDS or len(changes) < at_least:
            if now - start > PATIENCE_SECONDS:
                raise TimeoutError("the window drew nothing, or never came to rest")
            is_drawn = self.connection.await_drawing(POLL_SECONDS)
            now = time.perf_counter()
            if is_drawn and self.has_changed():
                changes.append(now)
                last_activity = now
            elif is_busy(process):
                last_activity = now
        return changes

    def drawing(self, process: "subprocess.Popen[bytes]", since: float) -> Drawing:
        changes = self.changes_until_quiet(process, at_least=1)
        return Drawing(changes[0] - since, changes[-1] - since)

    def time_start(self, command: Command, environment: Mapping[str, str]) -> Drawing:
        """Ends the command again, and leaves the screen empty for the next."""
        since = time.perf_counter()
        with running(command, env={**environment, **self.variables}, stdout=subprocess.DEVNULL) as process:
            drawing = self.drawing(process, since)
        self.changes_until_quiet(self.manager)
        return drawing

    def active_window(self, process: "subprocess.Popen[bytes]") -> int:
        while not (found := subprocess.run(["xdotool", "getactivewindow"], env=self.environment,
                                           capture_output=True).stdout):
            is_busy(process)
            time.sleep(POLL_SECONDS)
        return int(found)

    def longest_pause(self, process: "subprocess.Popen[bytes]", window: int) -> float:
        """The longest time for which the main loop stands still, until the process is idle."""
        longest = 0.0
        last_activity = time.perf_counter()
        while time.perf_counter() - last_activity < QUIET_SECONDS:
            longest = max(longest, self.connection.ping(window))
            time.sleep(PING_SECONDS)
            if is_busy(process):
                last_activity = time.perf_counter()
        return longest

    def fill_with_window(self, process: "subprocess.Popen[bytes]") -> None:
        """Gives the active window the whole screen, and puts the pointer in its middle."""
        script = f"getactivewindow windowmove 0 0 windowsize {WIDTH} {HEIGHT} mousemove {WIDTH // 2} {HEIGHT // 2}"
        subprocess.run(["xdotool", *script.split()], env=self.environment, check=True)
        self.changes_until_quiet(process)


def time_window(command: Command, keys: str = "", environment: Mapping[str, str] = os.environ) -> Timing:
    """Starts the command, and then taps each of the keys, which must each change the picture."""
    with ExitStack() as stack:
        screen = Screen(stack, environment)
        since = time.perf_counter()
        process = stack.enter_context(running(command, env=screen.environment, stdout=subprocess.DEVNULL))
        timing = Timing(screen.drawing(process, since), [])
        if keys:
            screen.fill_with_window(process)
        for key in keys:
            since = time.perf_counter()
            screen.connection.tap(key)
            timing.keys.append(screen.drawing(process, since))
    return timing


def time_pauses(command: Command, steps: Mapping[str, str],
                environment: Mapping[str, str] = os.environ) -> dict[str, float]:
    """The longest pause of the main loop in each step, which is keys with spaces between them. The first step
    begins once the window has drawn itself, and may have no keys."""
    with ExitStack() as stack:
        screen = Screen(stack, environment)
        process = stack.enter_context(running(command, env=screen.environment, stdout=subprocess.DEVNULL))
        window = screen.active_window(process)
        while not screen.has_changed():
            screen.connection.await_drawing(POLL_SECONDS)
        screen.connection.ping(window)
        pauses = dict.fromkeys(steps, 0.0)
        for name, keys in steps.items():
            for key in keys.split(" "):
                if key:
                    screen.connection.tap(key)
                pauses[name] = max(pauses[name], screen.longest_pause(process, window))
    return pauses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--keys", default="", help="letters to tap, one at a time, once the window is complete")
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_args()
    print(json.dumps(asdict(time_window(arguments.command, arguments.keys))))


if __name__ == "__main__":
    main()
