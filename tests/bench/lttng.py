"""Records the workloads in ust/ with a session daemon of its own."""
import os
import pwd
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

SOURCES = Path(__file__).parent / "ust"
START_SECONDS = 10


def private_options(home: Path) -> dict[str, Any]:
    """For root, LTTng ignores LTTNG_HOME and takes the system's sockets, so root records as nobody."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "LTTNG_HOME": str(home),
                   "LTTNG_UST_ALLOW_BLOCKING": "1", "LTTNG_UST_REGISTER_TIMEOUT": "-1"}
    options: dict[str, Any] = {"env": environment, "cwd": home, "stdout": subprocess.DEVNULL}
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        os.chown(home, nobody.pw_uid, nobody.pw_gid)
        options.update(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
    return options


@contextmanager
def session_daemon(home: Path, options: dict[str, Any]) -> Iterator[None]:
    with subprocess.Popen(["lttng-sessiond", "--no-kernel", "--quiet"], **options) as daemon:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not (home / ".lttng/client-lttng-sessiond").exists() or subprocess.run(
                    ["lttng", "--no-sessiond", "list"], stderr=subprocess.DEVNULL, **options).returncode != 0:
                if daemon.poll() is not None or time.monotonic() > deadline:
                    raise OSError("lttng-sessiond did not start")
                time.sleep(0.1)
            yield
        finally:
            daemon.terminate()


def build_workload(folder: Path, calls: bool = False) -> Path:
    inputs = ([f"{SOURCES}/calls.c", "-finstrument-functions", "-llttng-ust-cyg-profile"] if calls else
              [f"{SOURCES}/workload.c", "-llttng-ust", "-ldl"])
    subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", "-pthread", "-I", SOURCES, "-o", folder / "workload", *inputs],
                   check=True)
    return folder / "workload"


def record(path: Path, count: int, calls: bool = False) -> None:
    """Writes a session with about `count` events, none of them lost, to the folder `path`. They are those of
    eight threads' jobs, or else the `calls` of functions in one thread."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        options = private_options(home)
        workload = build_workload(home, calls)

        def lttng(arguments: str) -> None:
            subprocess.run(["lttng", "--no-sessiond", *arguments.split()], check=True, **options)

        with session_daemon(home, options):
            lttng("create bench --output=trace")
            lttng("enable-channel --userspace --subbuf-size=1M --num-subbuf=8 --blocking-timeout=inf channel")
            lttng("add-context --userspace --type=vpid --type=vtid --type=procname")
            events = "lttng_ust_cyg_profile:*,lttng_ust_statedump:*" if calls else "bench:*"
            lttng(f"enable-event --userspace --channel=channel {events}")
            lttng("start")
            subprocess.run([workload, str(count)], check=True, **options)
            lttng("destroy")
        shutil.move(home / "trace", path)
