"""Parses the `Retry-After` header, which gives either a number of seconds or an HTTP date."""

import math
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime


def parse_retry_after(header: str | None) -> float | None:
    """Return the seconds to wait: 0 for a date in the past, and None if the header is absent or unreadable.

    The other system chooses the value, so the caller should set an upper limit.
    """
    try:
        seconds = float(header or "")
    except ValueError:
        return _count_seconds_until(header or "")
    return seconds if 0 <= seconds < math.inf else None


def _count_seconds_until(date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(date)
    except (ValueError, OverflowError):
        return None
    if moment.tzinfo is None:  # One of HTTP's three date formats names no zone, and means GMT.
        moment = moment.replace(tzinfo=UTC)
    return max(0.0, (moment - datetime.now(UTC)).total_seconds())
