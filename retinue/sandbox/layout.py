"""Builds bubblewrap's arguments, which set the files and the environment that a command sees."""

from collections.abc import Callable, Iterator
from pathlib import Path

from retinue.sandbox import syscalls
from retinue.sandbox.datatypes import Limits, Unavailable

WORKSPACE = "/workspace"
WRITABLE = (WORKSPACE, "/tmp", "/dev/shm")
SCRIPT = "/run/command"

_ENVIRONMENT = {
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/tmp/home",
    "TMPDIR": "/tmp",
    "LANG": "C.UTF-8",
}
_FROM_TOOLCHAIN = (
    *("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32"),
    *("etc/alternatives", "etc/ld.so.cache", "etc/ld-musl-*.path", "etc/os-release", "etc/ssl/openssl.cnf"),
    *("etc/fonts", "etc/chromium.d", "etc/java-*-openjdk", "etc/mime.types", "etc/protocols", "etc/services"),
)
_GENERATED_FILES = {
    "/etc/passwd": "agent:x:1000:1000::/tmp/home:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
    "/etc/group": "agent:x:1000:\nnogroup:x:65534:\n",
    "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}


def build_arguments(
    command: str, toolchain: Path, limits: Limits, make_descriptor: Callable[[bytes], int]
) -> Iterator[str]:
    # By itself, --unshare-all continues without a user namespace if it cannot create one.
    yield from ("--unshare-all", "--unshare-user", "--disable-userns", "--uid", "1000", "--gid", "1000")
    yield from ("--die-with-parent", "--new-session", "--as-pid-1", "--hostname", "sandbox", "--clearenv")
    yield from ("--seccomp", str(make_descriptor(syscalls.build_filter())))
    for name, value in _ENVIRONMENT.items():
        yield from ("--setenv", name, value)
    yield from _mount_toolchain(toolchain.resolve())
    for path, text in (_GENERATED_FILES | {SCRIPT: command}).items():
        yield from ("--file", str(make_descriptor(text.encode(errors="replace"))), path)
    yield from ("--proc", "/proc", "--dev", "/dev")
    for path in WRITABLE:
        yield from ("--size", str(limits.disk_bytes), "--tmpfs", path)
    yield from ("--dir", _ENVIRONMENT["HOME"], "--chdir", WORKSPACE)
    # / and /dev have no size limit. Through /proc a command could lower its OOM score or rewrite process 1.
    for path in ("/", "/dev", "/proc"):
        yield from ("--remount-ro", path)


def _mount_toolchain(root: Path) -> Iterator[str]:
    if not (root / "usr").is_dir():
        raise Unavailable(f"The toolchain {root} is not a root file system: it has no usr folder.")
    for pattern in _FROM_TOOLCHAIN:
        for path in root.glob(pattern):
            inside = f"/{path.relative_to(root)}"
            # A link is never followed outside the sandbox, where it could lead to the host's files.
            if path.is_symlink():
                yield from ("--symlink", str(path.readlink()), inside)
            elif path.resolve() == path:
                yield from ("--ro-bind", str(path), inside)
