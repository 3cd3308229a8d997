"""The errors with which services refuse a request. Each message names the cause and, if there is one, the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager


class DomainError(Exception):
    status: int

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class Invalid(DomainError):
    status = 400

    def __init__(self, field: str, detail: str, *, code: str = "invalid") -> None:
        super().__init__(code, detail)
        self.field = field


class Forbidden(DomainError):
    status = 403


class NotFound(DomainError):
    status = 404

    def __init__(self, thing: object) -> None:
        super().__init__("not_found", f"There is no such {thing}.")


class Conflict(DomainError):
    status = 409


class TooLarge(DomainError):
    status = 413


class Throttled(DomainError):
    status = 429

    def __init__(self, seconds: int, detail: str = "") -> None:
        super().__init__("throttled", detail or f"There were too many attempts. Wait {-(-seconds // 60)} minutes.")
        self.seconds = seconds


@contextmanager
def as_field_error(field: str) -> Iterator[None]:
    """Report a ValueError as bad input in `field`."""
    try:
        yield
    except ValueError as error:
        raise Invalid(field, str(error)) from error
