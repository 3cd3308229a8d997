"""Manages one bubblewrap sandbox, which starts, waits for its files, runs its command and is destroyed."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from retinue.sandbox import layout, owner
from retinue.sandbox.datatypes import Limits, Unavailable

_START_SECONDS = 30
_READY = b"sandbox ready\n"
# This runs outside the sandbox, and makes the kernel take memory and CPU from the sandbox before the worker.
_LAUNCHER = 'echo 1000 > /proc/self/oom_score_adj && exec nice "$@"'
# This runs inside as process 1, whose exit ends all other processes. Only a process limit that is set here counts
# for this sandbox alone. Dash calls the limit -p. The last line keeps the command from becoming process 1.
_FIRST_PROCESS = f"""
    ulimit -u "$1" 2>/dev/null || ulimit -p "$1" || exit
    ulimit -c 0; ulimit -n 4096 2>/dev/null
    printf '{_READY.decode()}'; read -r go || exit
    exec </dev/null
    "$(command -v bash || echo /bin/sh)" {layout.SCRIPT}
    exit $?
"""


@dataclass(frozen=True)
class Sandbox:
    """A started sandbox. The integers are file descriptors. A folder's descriptor keeps its files after the end."""

    process: subprocess.Popen[bytes]
    first_process: int
    start_pipe: int
    output: int
    proc: int
    writable: dict[str, int]

    def start_command(self) -> None:
        os.write(self.start_pipe, b"\n")

    def read(self, seconds: float) -> bytes | None:
        """Return more output, None if there is none yet, or b"" once the sandbox ends, when bwrap closes the pipe."""
        return _read(self.output, seconds)

    def destroy(self) -> None:
        """Kill the sandbox, and wait until none of its processes is left."""
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(self.first_process, signal.SIGKILL)
        _await(self.first_process, None)
        self.process.wait()


@contextmanager
def started(command: str, toolchain: Path, limits: Limits) -> Iterator[Sandbox]:
    """Yield a sandbox that waits for `start_command`. The sandbox dies with the calling thread, however that ends."""
    with ExitStack() as stack:
        try:
            sandbox = _start(command, toolchain, limits, stack)
        except OSError as error:
            raise Unavailable(f"The sandbox could not be made: {error}") from error
        stack.callback(sandbox.destroy)
        yield sandbox


def _start(command: str, toolchain: Path, limits: Limits, stack: ExitStack) -> Sandbox:
    if sys.platform != "linux" or not (bwrap := shutil.which("bwrap")):
        raise Unavailable("The sandbox needs Linux and bubblewrap, and there is no bwrap on PATH.")
    passed: list[int] = []

    def close_later(descriptor: int) -> int:
        stack.callback(os.close, descriptor)
        return descriptor

    def make_descriptor(content: bytes) -> int:
        passed.append(descriptor := close_later(os.memfd_create("sandbox")))
        os.pwrite(descriptor, content, 0)
        return descriptor

    info = make_descriptor(b"")
    arguments = [*layout.build_arguments(command, toolchain, limits, make_descriptor), "--info-fd", str(info)]
    packed = make_descriptor(b"".join(os.fsencode(argument) + b"\0" for argument in arguments))
    inside = ["/bin/sh", "-c", _FIRST_PROCESS, "sh", str(limits.processes)]
    user = owner.get_host_user()
    # We hold both ends of the start pipe, so that writing to it is no error if the sandbox has died.
    start_pipe_inside, start_pipe = map(close_later, os.pipe())
    with owner.making_files():  # Otherwise the command could not open /dev/stdout.
        output, output_inside = os.pipe()
    os.set_blocking(close_later(output), False)
    try:
        process = subprocess.Popen(
            ["/bin/sh", "-c", _LAUNCHER, "sh", bwrap, "--args", str(packed), *inside],
            stdin=start_pipe_inside,
            stdout=output_inside,
            stderr=output_inside,
            pass_fds=passed,
            env={},
            cwd="/",
            umask=0o022,
            user=user,
            group=user,
            extra_groups=None if user is None else [],
            start_new_session=True,
        )
    finally:
        os.close(output_inside)
    stack.callback(process.wait)
    stack.callback(process.kill)

    printed = b""
    while not printed.endswith(_READY):
        if not (more := _read(output, _START_SECONDS)):
            raise Unavailable(f"The sandbox did not start: {printed.decode(errors='replace').strip() or 'no answer'}")
        printed += more
    pid = json.loads(os.pread(info, 4096, 0))["child-pid"]

    def open_folder(path: str) -> int:
        return close_later(os.open(f"/proc/{pid}/root{path}", os.O_RDONLY | os.O_DIRECTORY))

    writable = {path: open_folder(path) for path in layout.WRITABLE}
    return Sandbox(process, close_later(os.pidfd_open(pid)), start_pipe, output, open_folder("/proc"), writable)


def _read(descriptor: int, seconds: float) -> bytes | None:
    _await(descriptor, seconds)
    # The read must not block, because the command can open its own output and take the bytes first.
    with suppress(BlockingIOError):
        return os.read(descriptor, 2**16)
    return None


def _await(descriptor: int, seconds: float | None) -> None:
    poller = select.poll()  # `select` fails on the high descriptors of a busy worker.
    poller.register(descriptor, select.POLLIN)
    poller.poll(None if seconds is None else max(seconds, 0) * 1000)
