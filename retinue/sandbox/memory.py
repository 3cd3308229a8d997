"""Measures a sandbox's memory from outside. RLIMIT_AS would stop browsers, which reserve far more than they use."""

import os
import re
from collections.abc import Iterable
from functools import partial

# The kernel's memory for a file, which the size of a tmpfs does not count.
_INODE_BYTES = 1024
_RESIDENT = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s+(\d+) kB", re.MULTILINE)
_PROPORTIONAL = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+) kB", re.MULTILINE)


def exceeds(limit: int, proc: int, folders: Iterable[int]) -> bool:
    """Say whether the sandbox uses more than `limit` bytes. `proc` is its own /proc, which lists only its processes."""
    limit -= sum(usage.f_files - usage.f_ffree for usage in map(os.fstatvfs, folders)) * _INODE_BYTES
    resident = {pid: _measure(proc, pid, "status", _RESIDENT) for pid in _list(proc, ".") if pid.isdigit()}
    # The resident size is quick to read, but counts a shared page once for each process. The exact figure is slow.
    return sum(resident.values()) > limit and (
        sum(_measure(proc, pid, "smaps_rollup", _PROPORTIONAL) or rough for pid, rough in resident.items()) > limit
    )


def _measure(proc: int, pid: str, file: str, fields: re.Pattern[bytes]) -> int:
    # Any live thread reports on the whole process, and the first thread may have ended before the others.
    for thread in _list(proc, f"{pid}/task"):
        try:
            with open(f"{pid}/task/{thread}/{file}", "rb", opener=partial(os.open, dir_fd=proc)) as stream:
                if found := fields.findall(stream.read()):
                    return sum(map(int, found)) * 1024
        except (FileNotFoundError, ProcessLookupError, PermissionError):
            continue
    return 0


def _list(proc: int, path: str) -> list[str]:
    try:
        folder = os.open(path, os.O_RDONLY | os.O_DIRECTORY, dir_fd=proc)
        try:
            return os.listdir(folder)  # noqa: PTH208
        finally:
            os.close(folder)
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return []
