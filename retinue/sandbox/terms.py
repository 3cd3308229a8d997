"""What a command is allowed, and how it can end."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    seconds: float = 120
    memory_bytes: int = 1024 * 2**20
    processes: int = 256  # Threads count too.
    disk_bytes: int = 256 * 2**20  # For each of /workspace, /tmp and /dev/shm.
    output_bytes: int = 2**20
    file_bytes: int = 25 * 2**20  # A larger changed file is skipped.
    changed_files: int = 500  # Those past it are skipped.


@dataclass(frozen=True)
class CommandResult:
    exit_code: int | None  # None if it was stopped.
    stopped_by: str | None  # "time", "memory", "output" or "abandoned".
    output: bytes  # Standard output and standard error together.
    changed: dict[str, bytes]  # New or altered regular files, by path within the working folder.
    removed: list[str]  # Given files that are gone. One that was skipped is not among them.
    skipped: dict[str, str]  # Path to reason. The path "." stands for any that are not listed.


class Unavailable(Exception):
    """No sandbox could be made, so the command did not run."""


class DoesNotFit(Exception):
    """The given files need more than `disk_bytes`, so the command did not run."""
