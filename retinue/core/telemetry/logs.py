"""Log lines that say whose work they are about."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

_ATTACHED = "log_facts"

_about: ContextVar[dict[str, object] | None] = ContextVar("about", default=None)


@contextmanager
def about(**facts: object) -> Iterator[dict[str, object]]:
    """One request, or one worker's time with a run."""
    token = _about.set(facts)
    try:
        yield facts
    finally:
        _about.reset(token)


def note(**facts: object) -> None:
    """Add to the work at hand. What it says already stands, since a run also reads and starts others."""
    if (known := _about.get()) is not None:
        known.update(facts | known)


def attach(error: Exception, **facts: object) -> None:
    """For the line that reports it. A sweep goes through many tenants, and is about none until it fails."""
    vars(error)[_ATTACHED] = facts | vars(error).get(_ATTACHED, {})


def _facts_of(record: logging.LogRecord) -> dict[str, object]:
    error = record.exc_info[1] if record.exc_info else None
    return {**getattr(error, _ATTACHED, {}), **(_about.get() or {})}


def without_path(record: logging.LogRecord) -> bool:
    """Django names a failed request by its path, which may hold the name of a tenant's file."""
    match = getattr(getattr(record, "request", None), "resolver_match", None)
    record.msg, record.args = "A request failed in %s", (match.view_name if match else "no view",)
    return True


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            **_facts_of(record),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


class TextFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        ids = (f" {name}={value}" for name, value in _facts_of(record).items() if name.endswith("_id"))
        return f"{self.formatTime(record)} {record.levelname} {record.name}: {record.message}{''.join(ids)}"
