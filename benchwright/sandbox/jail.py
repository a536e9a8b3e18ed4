"""Running a program inside bubblewrap. There is no way to run one outside it."""

import os
import selectors
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchwright import home
from benchwright.errors import Refused
from benchwright.notices import Notice, quoted

MEMORY = 1024**3
DISK = 64 * 1024**2
OUTPUT = 1024**2
PROCESSES = 64
WORK = "/sandbox"
ENVIRONMENT = {
    **dict.fromkeys(["HOME", "TMPDIR"], WORK),
    "PATH": "/usr/bin:/bin",
    "LANG": "C.UTF-8",
    # Each thread and each arena takes address space.
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MALLOC_ARENA_MAX"], "1"),
    "MPLBACKEND": "Agg",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "PYTHONHASHSEED": "0",
}
_SYSTEM = [
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share", "/usr/local/lib"),
    *("/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"),
]
_NOBODY = "65534"
_REMEDY = Notice(
    "Install bubblewrap 0.8 or newer (`apt install bubblewrap`, or conda-forge's) "
    "on Linux, and allow it user namespaces."
)
# More at once would make honest programs run out of time.
MAX_AT_ONCE = min(8, os.cpu_count() or 1)
_slots = threading.BoundedSemaphore(MAX_AT_ONCE)


class Unavailable(Refused):
    """Code cannot be run safely here. The message has the reason and the remedy."""

    status = 409

    def __init__(self, reason: str, remedy: str = _REMEDY) -> None:
        super().__init__(
            Notice("Code cannot be run here: %(reason)s. %(remedy)s", reason=reason, remedy=remedy)
        )


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    # By name, in the working folder.
    files: Mapping[str, str]
    # What it may read, besides the system's programs and libraries.
    readable: Sequence[str] = ()


@dataclass(frozen=True)
class ProgramResult:
    status: int
    output: str
    # The limit that stopped it: time, memory or output.
    limit: str = ""


def seconds() -> int:
    given = os.environ.get("BENCHWRIGHT_SANDBOX_SECONDS") or "30"
    if not (given.isdecimal() and int(given)):
        raise Unavailable(
            Notice("its time limit is not a number"), Notice("Mend BENCHWRIGHT_SANDBOX_SECONDS.")
        )
    return int(given)


def run(program: Program, stdin: str = "", limit: int | None = None) -> ProgramResult:
    limit = limit or seconds()
    _find("bwrap")
    with _slots, ExitStack() as stack:

        def memory_file(text: str) -> int:
            file = stack.enter_context(open(os.memfd_create("file"), "w+b"))  # noqa: PTH123
            file.write(text.encode(errors="replace"))
            file.seek(0)
            return file.fileno()

        files = {name: memory_file(text) for name, text in program.files.items()}
        process = subprocess.Popen(
            _command(program, files, limit),
            stdin=memory_file(stdin),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=list(files.values()),
            # This replaces bubblewrap's own environment too, which the program could read in /proc.
            env=ENVIRONMENT,
            cwd="/",
            start_new_session=True,
        )
        with process:
            try:
                output, exceeded = _watch(process, limit)
            finally:
                # The sandbox's first process dies with it, and takes all the others along.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    return ProgramResult(process.returncode, output.decode(errors="replace"), exceeded)


def require() -> None:
    result = run(Program(["echo", "ready"], {}), limit=30)
    if result.output != "ready\n":
        raise Unavailable(
            Notice(
                "the sandbox does not start (%(output)s)",
                output=quoted(result.output.strip()[:300]),
            )
        )


def _watch(process: "subprocess.Popen[bytes]", limit: int) -> tuple[bytes, str]:
    """Collect its output until it ends. Also returns the limit that stopped it, if any did."""
    assert process.stdout
    output = bytearray()
    memory_checked_at = time.monotonic()
    deadline = memory_checked_at + limit
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while (now := time.monotonic()) < deadline:
            if selector.select(0.1):
                block = os.read(process.stdout.fileno(), 65536)
                if not block:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(1)
                    return bytes(output), ""
                output += block
            if len(output) > OUTPUT:
                return bytes(output), "output"
            if now - memory_checked_at > 0.1:
                memory_checked_at = now
                if _memory_of(process.pid) > MEMORY:
                    return bytes(output), "memory"
    return bytes(output), "time"


def _memory_of(pid: int) -> int:
    """The kernel's limit is for each process, and a program may start several."""
    total = 0
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                total += child.memory_info().rss
    return total


def _command(program: Program, files: Mapping[str, int], limit: int) -> list[str]:
    bwrap = _find("bwrap")
    view = _mount_arguments([*_SYSTEM, *program.readable])
    rlimits = {"data": MEMORY, "as": 4 * MEMORY, "fsize": DISK, "nproc": PROCESSES}
    rlimits |= {"nofile": 128, "core": 0}
    jail = [
        # In case this process is killed, and nobody is left to watch.
        *(_find("timeout"), "--foreground", "--signal=KILL", str(limit + 5)),
        *(bwrap, "--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
        *("--die-with-parent", "--new-session", "--hostname", "sandbox"),
        *("--proc", "/proc", "--dev", "/dev", "--chdir", WORK),
        *(w for path in (WORK, "/tmp", "/dev/shm") for w in ("--size", str(DISK), "--tmpfs", path)),
        *view,
        *(w for name, fd in files.items() for w in ("--file", str(fd), f"{WORK}/{name}")),
        *("--remount-ro", "/dev", "--remount-ro", "/", "--", _find("prlimit")),
        *(f"--{name}={value}" for name, value in rlimits.items()),
        *("--", *program.command),
    ]
    if os.geteuid():
        return jail
    # Root is exempt from the limit on processes, and owns /proc/sys. So the sandbox is started as
    # nobody, from a view in which nobody can reach what lies under root's own folders.
    installed = Path(bwrap).parents[1]
    own = _mount_arguments([bwrap, str(installed / "lib")]) if installed != Path("/usr") else []
    return [
        *(bwrap, "--die-with-parent", *own, *view, "--bind", "/proc", "/proc", "--dev", "/dev"),
        *("--dir", "/tmp", "--", _find("setpriv"), "--reuid", _NOBODY, "--regid", _NOBODY),
        *("--clear-groups", "--no-new-privs", *jail),
    ]


def _mount_arguments(paths: Iterable[str]) -> list[str]:
    """Bubblewrap's arguments that show these paths read-only, and hide the home among them."""
    shown = [path for path in map(Path, dict.fromkeys(paths)) if path.exists()]
    words = []
    for path in shown:
        # Made here, or they would be open to their owner alone.
        words += [w for folder in reversed(path.parents[:-1]) for w in ("--dir", str(folder))]
        words += ["--ro-bind", str(path), str(path)]
    secret = home.locate().resolve()
    for path in shown:
        if secret.exists() and secret.is_relative_to(path.resolve()):
            inside = str(path / secret.relative_to(path.resolve()))
            words += ["--tmpfs", inside, "--remount-ro", inside]
    return words


def _find(name: str) -> str:
    # The helpers run inside the sandbox too, where only the system's folders are.
    found = shutil.which(name, path=None if name == "bwrap" else ENVIRONMENT["PATH"])
    if found is None:
        raise Unavailable(Notice("%(name)s is not installed", name=name))
    return str(Path(found).resolve()) if name == "bwrap" else found
