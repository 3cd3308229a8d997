"""The interface through which a call finds the MCP session of its run. `calls/mcp_sessions.py` stores sessions."""

from typing import Any, Literal, Protocol

# What a run had done in a session that has ended. After writes, the session may have held state that matters.
Loss = Literal["reads", "writes"]


class KeptSessions(Protocol):
    """The session that one call's run has with the call's server. A session is a JSON object here."""

    def read(self) -> dict[str, Any] | None: ...

    def keep(self, session: dict[str, Any]) -> dict[str, Any]:
        """Store a new session and return it, unless a parallel call has stored another, which is then returned."""

    def forget(self, session: dict[str, Any], *, was_used: bool) -> None: ...

    def note_write(self) -> None: ...

    def take_loss(self) -> Loss | None:
        """Say whether a session was lost that the agent did not know about when it made this call."""
