"""Chooses a sandbox's user on the host: the worker's user, but never root, whom the process limit does not bind."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager

_NOBODY = 65534
_libc = ctypes.CDLL(None)


def get_host_user() -> int | None:
    """Return the id of the user and group to switch to, or None to keep the current user."""
    return _NOBODY if os.geteuid() == 0 else None


@contextmanager
def making_files() -> Iterator[None]:
    """Create this thread's files as the sandbox's user. Its file systems refuse files of other users, even root."""
    if (owner := get_host_user()) is None:
        yield
        return
    group, user = _libc.setfsgid(owner), _libc.setfsuid(owner)
    try:
        yield
    finally:
        _libc.setfsuid(user)
        _libc.setfsgid(group)
