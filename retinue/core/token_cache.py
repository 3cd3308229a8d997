"""Keeps access tokens in this process's memory until shortly before they expire."""

import time
from collections.abc import Callable

MAX_TOKEN_LIFE = 86_400

_tokens: dict[str, tuple[str, float]] = {}


def get_token(key: str, fetch: Callable[[], tuple[str, float]]) -> tuple[str, bool]:
    """Return a token, and whether it came from the cache. `fetch` returns a new token and its life in seconds."""
    now = time.monotonic()
    token, good_until = _tokens.get(key, ("", now))
    if good_until > now:
        return token, True
    token, life = fetch()
    for expired in [other for other, (_, until) in _tokens.copy().items() if until <= now]:
        forget(expired)
    _tokens[key] = (token, now + min(life, MAX_TOKEN_LIFE) - min(60, life / 2))
    return token, False


def forget(key: str) -> None:
    _tokens.pop(key, None)
