"""Formats log lines, adds the ids of the current request or run, and keeps tenants' data out."""

import json
import logging
import os
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import psycopg
import redis
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import OperationalError

from retinue.core.context_vars import override

_ATTACHED = "log_facts"
_SAFE_ERRORS = (OperationalError, psycopg.OperationalError, redis.ConnectionError, redis.TimeoutError, ImportError)

_context: ContextVar[dict[str, object] | None] = ContextVar("log_context", default=None)


@contextmanager
def context(**facts: object) -> Iterator[dict[str, object]]:
    """Add these facts to every line that is logged in the block, which serves one request or drives one run."""
    with override(_context, facts):
        yield facts


def add_context(**facts: object) -> None:
    """Add facts to the current log context. Existing facts win, because a run also reads and starts other runs."""
    if (known := _context.get()) is not None:
        known.update(facts | known)


def attach_context(error: Exception, **facts: object) -> None:
    """Attach facts to an error, for the line that logs it outside their context, as the sweeper does."""
    vars(error)[_ATTACHED] = facts | vars(error).get(_ATTACHED, {})


def _collect_facts(record: logging.LogRecord) -> dict[str, object]:
    error = record.exc_info[1] if record.exc_info else None
    return {**getattr(error, _ATTACHED, {}), **(_context.get() or {})}


def is_failure(record: logging.LogRecord) -> bool:
    """Say whether Django's line about a request reports a failure. A 503 from `/readyz` is only an answer."""
    path = getattr(getattr(record, "request", None), "path_info", None)
    return (path, getattr(record, "status_code", None)) != ("/readyz", 503)


def hide_path(record: logging.LogRecord) -> bool:
    """Log a failed request by its view. Django would log the path, which may hold the name of a tenant's file."""
    match = getattr(getattr(record, "request", None), "resolver_match", None)
    record.msg, record.args = "A request failed in %s", (match.view_name if match else "no view",)
    return True


def describe(error: BaseException) -> str:
    """Describe an error without its message, which may quote a tenant's data.

    The message is kept if it is about a connection or the machine, or if RETINUE_LOG_CONTENT is set.
    """
    name = type(error).__name__
    driver_error = error.__cause__ if isinstance(error, DatabaseError) else error
    state = getattr(driver_error, "sqlstate", None)
    if settings.RETINUE_LOG_CONTENT or (isinstance(error, _SAFE_ERRORS) and not state):
        return f"{name}: {error}"
    if isinstance(driver_error, psycopg.Error) and state:
        constraint = driver_error.diag.constraint_name
        return f"{type(driver_error).__name__} (SQLSTATE {state}{f', {constraint}' if constraint else ''})"
    return f"{name}: {os.strerror(error.errno)}" if isinstance(error, OSError) and error.errno else name


def _format_traceback(error: BaseException, depth: int = 0) -> str:
    earlier = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    inner = [*filter(None, [earlier]), *(error.exceptions if isinstance(error, BaseExceptionGroup) else ())]
    before = "".join(f"{_format_traceback(one, depth + 1)}\n\nThis led to:\n\n" for one in inner if depth < 10)
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{before}Traceback (most recent call last):\n{frames}{describe(error)}"


def report_uncaught(failure: threading.ExceptHookArgs) -> None:
    """Log a thread's uncaught error. Python's own report would print the error's message."""
    logging.getLogger(__name__).error("A thread failed", exc_info=failure.exc_value)


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        return _format_traceback(ei[1]) if ei[1] else ""


class JsonFormatter(_Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            **_collect_facts(record),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


class TextFormatter(_Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # Another handler may have left its own rendering here.
        return super().format(record)

    def formatMessage(self, record: logging.LogRecord) -> str:
        ids = (f" {name}={value}" for name, value in _collect_facts(record).items() if name.endswith("_id"))
        return f"{self.formatTime(record)} {record.levelname} {record.name}: {record.message}{''.join(ids)}"
