"""The life of one sandbox. It is made, waits to be filled, runs its command and is destroyed."""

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
from retinue.sandbox.terms import Limits, Unavailable

_START_SECONDS = 30
_READY = b"sandbox ready\n"
# Outside: the kernel takes memory and processor time from a sandbox before it takes them from the worker.
_LAUNCHER = 'echo 1000 > /proc/self/oom_score_adj && exec nice "$@"'
# Inside, as process 1, whose end is the end of all the others. Only a limit on processes that is set in here
# counts for this sandbox alone. Dash calls it -p. The last line keeps the command from becoming process 1.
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
    """All but `process` are descriptors. Those of folders keep their files after the sandbox has gone."""

    process: subprocess.Popen[bytes]
    first_process: int
    gate: int
    output: int
    proc: int
    writable: dict[str, int]

    def release(self) -> None:
        os.write(self.gate, b"\n")

    def read(self, seconds: float) -> bytes | None:
        """None if there is no output yet. Empty once the sandbox has ended, since bwrap holds the pipe until then."""
        return _read(self.output, seconds)

    def destroy(self) -> None:
        """When this returns, no process of the sandbox is left."""
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(self.first_process, signal.SIGKILL)
        _await(self.first_process, None)
        self.process.wait()


@contextmanager
def started(command: str, toolchain: Path, limits: Limits) -> Iterator[Sandbox]:
    """The sandbox dies with the calling thread, however that ends."""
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

    def held(descriptor: int) -> int:
        stack.callback(os.close, descriptor)
        return descriptor

    def descriptor_of(content: bytes) -> int:
        passed.append(descriptor := held(os.memfd_create("sandbox")))
        os.pwrite(descriptor, content, 0)
        return descriptor

    info = descriptor_of(b"")
    arguments = [*layout.arguments(command, toolchain, limits, descriptor_of), "--info-fd", str(info)]
    packed = descriptor_of(b"".join(os.fsencode(argument) + b"\0" for argument in arguments))
    inside = ["/bin/sh", "-c", _FIRST_PROCESS, "sh", str(limits.processes)]
    user = owner.host_user()
    # We hold both ends of the gate, so that opening it for a sandbox that has died is no error.
    gate_inside, gate = map(held, os.pipe())
    with owner.making_files():  # Or the command could not open /dev/stdout.
        output, output_inside = os.pipe()
    os.set_blocking(held(output), False)
    try:
        process = subprocess.Popen(
            ["/bin/sh", "-c", _LAUNCHER, "sh", bwrap, "--args", str(packed), *inside],
            stdin=gate_inside,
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

    said = b""
    while not said.endswith(_READY):
        if not (more := _read(output, _START_SECONDS)):
            raise Unavailable(f"The sandbox did not start: {said.decode(errors='replace').strip() or 'no answer'}")
        said += more
    pid = json.loads(os.pread(info, 4096, 0))["child-pid"]

    def folder(path: str) -> int:
        return held(os.open(f"/proc/{pid}/root{path}", os.O_RDONLY | os.O_DIRECTORY))

    writable = {path: folder(path) for path in layout.WRITABLE}
    return Sandbox(process, held(os.pidfd_open(pid)), gate, output, folder("/proc"), writable)


def _read(descriptor: int, seconds: float) -> bytes | None:
    _await(descriptor, seconds)
    # Never a blocking read: the command can open its own output and take what we were woken for.
    with suppress(BlockingIOError):
        return os.read(descriptor, 2**16)
    return None


def _await(descriptor: int, seconds: float | None) -> None:
    poller = select.poll()  # `select` fails on the high descriptors of a busy worker.
    poller.register(descriptor, select.POLLIN)
    poller.poll(None if seconds is None else max(seconds, 0) * 1000)
