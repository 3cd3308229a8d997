"""Runs a command in a sandbox, or not at all. Safe to call from many threads."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from retinue.sandbox import bubblewrap, layout, memory
from retinue.sandbox.files import Changes, fill
from retinue.sandbox.terms import CommandResult, Limits, Unavailable

_LOOK_SECONDS = 0.05


def run(
    command: str,
    files: Iterable[tuple[str, bytes]],
    *,
    folders: Iterable[str] = (),
    toolchain: Path,
    limits: Limits,
    abandoned: Callable[[], bool] = lambda: False,
) -> CommandResult:
    """Changes come back even if a limit stopped the command. `abandoned` is asked twenty times a second."""
    with bubblewrap.started(command, toolchain, limits) as sandbox:
        workspace = sandbox.writable[layout.WORKSPACE]
        given = fill(workspace, files, folders)
        output = bytearray()
        stopped_by = "abandoned" if abandoned() else _watch(sandbox, output, limits, abandoned)
        if stopped_by is None:
            sandbox.process.wait()
        sandbox.destroy()
        while len(output) < limits.output_bytes and (rest := sandbox.read(0)):
            output += rest
        changes = Changes(workspace, given, limits)
    exit_code = None if stopped_by else sandbox.process.returncode
    kept = bytes(output[: limits.output_bytes])
    return CommandResult(exit_code, stopped_by, kept, changes.changed, changes.removed, changes.skipped)


def check(toolchain: Path) -> None:
    """Raises `Unavailable` unless a command can run."""
    outcome = run("true", [], toolchain=toolchain, limits=Limits())
    if outcome.exit_code != 0:
        cause = outcome.output.decode(errors="replace").strip() or outcome.stopped_by or outcome.exit_code
        raise Unavailable(f"The sandbox could not run `true`: {cause}")


def _watch(sandbox: bubblewrap.Sandbox, output: bytearray, limits: Limits, abandoned: Callable[[], bool]) -> str | None:
    """Lets the command go and gathers its output, until it ends or there is a reason to stop it."""
    sandbox.release()
    look_at = time.monotonic()
    deadline, was_over = look_at + limits.seconds, False
    while (more := sandbox.read(look_at - time.monotonic())) != b"":
        output += more or b""
        if len(output) > limits.output_bytes:
            return "output"
        if time.monotonic() < look_at:
            continue
        if time.monotonic() >= deadline:
            return "time"
        if abandoned():
            return "abandoned"
        # Twice running, because a process counts double for the instant in which it starts another by vfork.
        is_over = memory.exceeds(limits.memory_bytes, sandbox.proc, sandbox.writable.values())
        if is_over and was_over:
            return "memory"
        look_at, was_over = time.monotonic() + _LOOK_SECONDS, is_over
    return None
