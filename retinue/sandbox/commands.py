"""Runs a command in a sandbox, and never outside one. Safe to call from many threads."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from retinue.sandbox import bubblewrap, layout, memory
from retinue.sandbox.datatypes import CommandResult, Limits, Unavailable
from retinue.sandbox.files import Changes, fill

_CHECK_SECONDS = 0.05


def run(
    command: str,
    files: Iterable[tuple[str, bytes]],
    *,
    folders: Iterable[str] = (),
    toolchain: Path,
    limits: Limits,
    abandoned: Callable[[], bool] = lambda: False,
) -> CommandResult:
    """Run `command` over `files`, and return its output and changes, even if a limit stopped the command.

    `abandoned` is called twenty times a second, and stops the command by returning True.
    """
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
    """Raise `Unavailable` unless a command can run."""
    outcome = run("true", [], toolchain=toolchain, limits=Limits())
    if outcome.exit_code != 0:
        cause = outcome.output.decode(errors="replace").strip() or outcome.stopped_by or outcome.exit_code
        raise Unavailable(f"The sandbox could not run `true`: {cause}")


def _watch(sandbox: bubblewrap.Sandbox, output: bytearray, limits: Limits, abandoned: Callable[[], bool]) -> str | None:
    """Start the command and collect its output. Return why it must be stopped, or None if it ended by itself."""
    sandbox.start_command()
    check_at = time.monotonic()
    deadline, was_over = check_at + limits.seconds, False
    while (more := sandbox.read(check_at - time.monotonic())) != b"":
        output += more or b""
        if len(output) > limits.output_bytes:
            return "output"
        if time.monotonic() < check_at:
            continue
        if time.monotonic() >= deadline:
            return "time"
        if abandoned():
            return "abandoned"
        # It takes two readings in a row, because a process counts double for an instant while it calls vfork.
        is_over = memory.exceeds(limits.memory_bytes, sandbox.proc, sandbox.writable.values())
        if is_over and was_over:
            return "memory"
        check_at, was_over = time.monotonic() + _CHECK_SECONDS, is_over
    return None
