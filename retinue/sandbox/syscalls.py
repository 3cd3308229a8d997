"""A seccomp filter that blocks the dangerous system calls which namespaces leave open."""

import errno
import platform
import socket
import struct

from retinue.sandbox.datatypes import Unavailable

_MACHINES = ("x86_64", "aarch64")
# Each pair below has a number for each of `_MACHINES`.
_AUDIT_ARCH = (0xC000003E, 0xC00000B7)
_SOCKET = (41, 198)
_REFUSED = {
    # The worker's session keyring and the kernel's log belong to no namespace.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "syslog": (103, 116),
    # With these, process 1 could be made to outlive the worker.
    "ptrace": (101, 117),
    "process_vm_writev": (311, 271),
    # These are common ways into kernel bugs. An io_uring can also make sockets that this filter never sees.
    "io_uring_setup": (425, 425),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
}
# Not every family stays within a network namespace: AF_VSOCK reaches a virtual machine's host.
_FAMILIES = ("AF_UNIX", "AF_INET", "AF_INET6", "AF_NETLINK")

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCH, _FIRST_ARGUMENT = 0, 4, 16
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
_X32 = 0x40000000


def build_filter() -> bytes:
    if platform.machine() not in _MACHINES:
        raise Unavailable(f"The sandbox runs on {' and '.join(_MACHINES)}, not on {platform.machine()}.")
    machine = _MACHINES.index(platform.machine())
    allow, refuse = _encode(_RETURN, _ALLOW), _encode(_RETURN, _FAIL | errno.ENOSYS)
    # The 32-bit interfaces number their calls differently, so they are refused entirely.
    steps = [_encode(_LOAD, _ARCH), _encode(_IF_EQUAL, _AUDIT_ARCH[machine], skip_if_so=1), refuse]
    steps += [_encode(_LOAD, _NUMBER), _encode(_IF_AT_LEAST, _X32, skip_if_not=1), refuse]
    for numbers in _REFUSED.values():
        steps += [_encode(_IF_EQUAL, numbers[machine], skip_if_not=1), refuse]
    steps += [_encode(_IF_EQUAL, _SOCKET[machine], skip_if_so=1), allow, _encode(_LOAD, _FIRST_ARGUMENT)]
    for family in _FAMILIES:
        steps += [_encode(_IF_EQUAL, getattr(socket, family), skip_if_not=1), allow]
    return b"".join([*steps, _encode(_RETURN, _FAIL | errno.EAFNOSUPPORT)])


def _encode(code: int, value: int, *, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_so, skip_if_not, value)
