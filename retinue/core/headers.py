"""Decides which HTTP headers a tenant may have Retinue send."""

import re

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]{1,100}")
_OUR_HEADERS = re.compile(
    r"host|content-length|transfer-encoding|connection|upgrade|te|expect|idempotency-key|retinue-.*", re.IGNORECASE
)
SECRET_HEADERS = re.compile(r"(proxy-)?authorization|cookie|(x-)?api-?key", re.IGNORECASE)
# Servers and proxies read these as another method, host or path.
_ROUTING_HEADERS = re.compile(
    r"forwarded|x-forwarded-.*|x-(http-)?method(-override)?|x-(original|rewrite)-ur[li]|content-type", re.IGNORECASE
)


def check_header_name(name: str, *, from_argument: bool = False) -> None:
    """Raise ValueError if an admin, or with `from_argument` a tool's argument, may not set this header."""
    if not _HEADER_NAME.fullmatch(name):
        raise ValueError(f"{name[:100]!r} is not a valid header name.")
    if _OUR_HEADERS.fullmatch(name):
        raise ValueError(f"Retinue sets {name} itself.")
    if from_argument and (SECRET_HEADERS.fullmatch(name) or _ROUTING_HEADERS.fullmatch(name)):
        raise ValueError(f"No argument may set {name}.")
