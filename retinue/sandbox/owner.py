"""Who a sandbox is on the host: the worker's user, but never root, whom the limit on processes does not bind."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager

_NOBODY = 65534
_libc = ctypes.CDLL(None)


def host_user() -> int | None:
    """The user and group to take, or None to stay as we are."""
    return _NOBODY if os.geteuid() == 0 else None


@contextmanager
def making_files() -> Iterator[None]:
    """A sandbox's file systems take no file from a user they do not know, even root. Affects only this thread."""
    if (owner := host_user()) is None:
        yield
        return
    group, user = _libc.setfsgid(owner), _libc.setfsuid(owner)
    try:
        yield
    finally:
        _libc.setfsuid(user)
        _libc.setfsgid(group)
