"""Running an item's tests without bubblewrap, where the consumer answers for the isolation.

That is inside one of Inspect's sandboxes, or after lm-evaluation-harness's consent to unsafe code.
The product itself never imports this module.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from benchwright.sandbox import jail
from exports.formats.item import Item
from exports.formats.scoring.scores import check


def replace_bubblewrap() -> None:
    jail.run = run


def run(program: jail.Program, stdin: str = "", limit: int | None = None) -> jail.ProgramResult:
    """As `jail.run`, with its limits on time, memory and output, and none of its isolation."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as given:
        for name, text in program.files.items():
            Path(folder, name).write_bytes(text.encode(errors="replace"))
        given.write(stdin.encode())
        given.seek(0)
        with subprocess.Popen(
            # The memory limit is measured on the process's children, so the program must be one.
            ["sh", "-c", '"$@"; exit $?', "sh", *program.command],
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=jail.ENVIRONMENT | {"HOME": folder, "TMPDIR": folder},
            cwd=folder,
            start_new_session=True,
        ) as process:
            try:
                output, exceeded = jail._watch(process, limit or jail.seconds())
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    return jail.ProgramResult(process.returncode, output.decode(errors="replace"), exceeded)


def main() -> None:
    """Read an item and an answer, and print the score. Inspect runs this in its sandbox."""
    request = json.load(sys.stdin)
    replace_bubblewrap()
    result = check(Item.from_dict(request["item"]), request["answer"], request["finished"])
    print(json.dumps(asdict(result)))


if __name__ == "__main__":
    main()
