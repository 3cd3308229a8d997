"""The sandbox's limits, result and errors."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    seconds: float = 120
    memory_bytes: int = 1024 * 2**20
    processes: int = 256  # Threads count as processes.
    disk_bytes: int = 256 * 2**20  # The size of each of /workspace, /tmp and /dev/shm.
    output_bytes: int = 2**20
    file_bytes: int = 25 * 2**20  # A larger changed file is skipped.
    changed_files: int = 500  # Further changed files are skipped.


@dataclass(frozen=True)
class CommandResult:
    exit_code: int | None  # None if the command was stopped.
    stopped_by: str | None  # "time", "memory", "output" or "abandoned".
    output: bytes  # Standard output and standard error together.
    changed: dict[str, bytes]  # New or altered regular files, by path within the working folder.
    removed: list[str]  # Given files that are gone, not counting skipped files.
    skipped: dict[str, str]  # The reason for each skipped path. The path "." stands for all unlisted paths.


class Unavailable(Exception):
    """No sandbox could be made, so the command did not run."""


class DoesNotFit(Exception):
    """The given files need more than `disk_bytes`, so the command did not run."""
