"""Checks and chooses ports for the servers that Retinue starts."""

import itertools
import os
import random
import socket
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from click import ClickException

LOOPBACK = "127.0.0.1"
# These are below the ports that kernels give to outgoing connections. Such a connection could otherwise
# take the chosen port in the seconds before its server listens.
SPARE_PORTS = range(20_000, 32_768)


def require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise ClickException(f"Cannot listen on {host}:{port} ({reason}). Choose another with --port.") from error


def find_free_port(*preferred: int) -> int:
    """Return a free loopback port: the first free port in `preferred`, or else one of `SPARE_PORTS`."""
    for port in itertools.chain(preferred, itertools.islice(_cycle_spare_ports(), len(SPARE_PORTS))):
        with suppress(ClickException):
            require_free(LOOPBACK, port)
            return port
    raise ClickException(f"Cannot listen on any port of {LOOPBACK} from {SPARE_PORTS[0]} to {SPARE_PORTS[-1]}.")


@cache
def _cycle_spare_ports() -> Iterator[int]:
    """Cycle through the ports, so that successive servers get different ports, in a random order for each process."""
    return itertools.cycle(random.Random().sample(SPARE_PORTS, len(SPARE_PORTS)))
