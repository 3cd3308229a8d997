"""Fills the working folder before the command runs, and reads the changes back once every process is dead.

No process is left to race against, so a path is safe to use once none of its folders is a link.
"""

import errno
import hashlib
import os
import stat
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import BufferedReader
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from retinue.sandbox import owner
from retinue.sandbox.datatypes import DoesNotFit, Limits

MAX_NEW_ENTRIES = 50_000
MAX_PATH_BYTES = 1024
MAX_SKIPPED = 100

_KINDS = {stat.S_IFLNK: "a symbolic link", stat.S_IFIFO: "a named pipe", stat.S_IFSOCK: "a socket"}


class Original(NamedTuple):
    size: int
    digest: bytes


def fill(root: int, files: Iterable[tuple[str, bytes]], folders: Iterable[str]) -> dict[str, Original]:
    given = {}
    try:
        for folder in folders:
            _make_folders(root, [*_list_parents(folder), folder])
        for path, content in files:
            _make_folders(root, _list_parents(path))
            with owner.making_files(), open(path, "wb", opener=partial(os.open, dir_fd=root)) as stream:
                os.fchmod(stream.fileno(), 0o755)
                stream.write(content)
            given[path] = Original(len(content), hashlib.sha256(content).digest())
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise DoesNotFit("The files do not fit on the sandbox's disk.") from error
        raise
    return given


def _make_folders(root: int, paths: list[str]) -> None:
    with owner.making_files():
        for path in paths:
            with suppress(FileExistsError):
                os.mkdir(path, 0o755, dir_fd=root)


def _list_parents(path: str) -> list[str]:
    """List the folders above `path`, outermost first."""
    if path.startswith("/") or ".." in path.split("/"):
        raise ValueError(f"{path!r} is not within the working folder.")
    return [str(parent) for parent in reversed(PurePosixPath(path).parents[:-1])]


class Changes:
    """The files that a command changed. Given and shallow files come first, so build output crowds out no edit."""

    def __init__(self, root: int, given: dict[str, Original], limits: Limits) -> None:
        self.changed: dict[str, bytes] = {}
        self.removed: list[str] = []
        self.skipped: dict[str, str] = {}
        self._root, self._limits = root, limits
        self._bytes_left = limits.disk_bytes  # Sparse files and hard links can add up to more than the disk holds.
        os.fchmod(root, 0o700)
        for path, original in sorted(given.items()):
            has_parents = all(map(self._unlock_folder, _list_parents(path)))
            if has_parents and self._stat(path) and not self._unlock_folder(path):
                self._collect(path, original)
            else:
                self.removed.append(path)
        known = {*given, *(parent for path in given for parent in _list_parents(path))}
        entries = self._walk()
        for path, is_folder in islice(entries, len(known) + MAX_NEW_ENTRIES):
            if not is_folder and path not in given:
                self._collect(path, None)
        if next(entries, None):
            self.skipped["."] = "too many files to look at them all"

    def _walk(self) -> Iterator[tuple[str, bool]]:
        waiting = deque(["."])
        while waiting:
            folder = waiting.popleft()
            for name in self._list_names(folder):
                path = name if folder == "." else f"{folder}/{name}"
                is_folder = self._unlock_folder(path)
                if is_folder and len(os.fsencode(path)) > MAX_PATH_BYTES:
                    self._skip(path, "its path is too long")
                elif is_folder:
                    waiting.append(path)
                yield path, is_folder

    def _list_names(self, path: str) -> Iterator[str]:
        folder = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=self._root)
        try:
            with os.scandir(folder) as entries:
                yield from (entry.name for entry in entries)
        finally:
            os.close(folder)

    def _collect(self, path: str, original: Original | None) -> None:
        status = os.lstat(path, dir_fd=self._root)
        if not stat.S_ISREG(status.st_mode):
            self._skip(path, _KINDS.get(stat.S_IFMT(status.st_mode), "not a regular file"))
        elif original and original.size == status.st_size and original.digest == self._hash(path):
            return
        elif _as_printable(path) != path:
            self._skip(path, "its name is not UTF-8")
        elif status.st_size > self._limits.file_bytes:
            self._skip(path, "too large")
        elif len(self.changed) >= self._limits.changed_files:
            self._skip(path, "too many changed files")
        elif status.st_size > self._bytes_left:
            self._skip(path, "too many changed bytes")
        else:
            self._bytes_left -= status.st_size
            with self._open(path) as stream:
                self.changed[path] = stream.read()

    def _skip(self, path: str, reason: str) -> None:
        if len(self.skipped) < MAX_SKIPPED:
            self.skipped[_as_printable(path)] = reason
        else:
            self.skipped["."] = "more were skipped than are listed"

    def _stat(self, path: str) -> os.stat_result | None:
        with suppress(FileNotFoundError):
            return os.lstat(path, dir_fd=self._root)
        return None

    def _unlock_folder(self, path: str) -> bool:
        """Make a folder readable, which the command may have prevented. Return False if `path` is not a folder."""
        if not ((status := self._stat(path)) and stat.S_ISDIR(status.st_mode)):
            return False
        os.chmod(path, 0o700, dir_fd=self._root)
        return True

    def _open(self, path: str) -> BufferedReader:
        os.chmod(path, 0o600, dir_fd=self._root)
        return os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW, dir_fd=self._root), "rb")

    def _hash(self, path: str) -> bytes:
        with self._open(path) as stream:
            return hashlib.file_digest(stream, "sha256").digest()


def _as_printable(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")
