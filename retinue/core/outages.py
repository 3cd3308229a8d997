"""Tells temporary database failures from other errors."""

from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError

# Lost connections, deadlocks, a server that is full or shutting down, and a transaction cut off for idling.
_TRANSIENT_STATES = ("08", "40", "53", "57", "25P03")

OUTAGE_PAUSE_SECONDS = 0.5  # Between tries at saving a result.


def is_outage(error: BaseException) -> bool:
    """Say whether the database failed in a way that a retry may fix."""
    if state := isinstance(error, DatabaseError) and getattr(error.__cause__, "sqlstate", None):
        return str(state).startswith(_TRANSIENT_STATES)
    return isinstance(error, OperationalError | InterfaceError)
