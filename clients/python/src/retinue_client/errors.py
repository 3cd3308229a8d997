"""The errors that the client raises. All of them are a `RetinueError`."""

import httpx2

from retinue_client._generated.models import Error, ErrorDetail, GatewayCall


class RetinueError(Exception):
    # For a POST, the key that was sent. Pass the key to the same method to try again without repeating the change.
    idempotency_key: str | None = None


class APIConnectionError(RetinueError):
    """The server could not be reached, or its response was cut off. The request may have taken effect."""


class APIError(RetinueError):
    """The server answered with an error. `code`, `detail` and `attr` are those of the first of its `errors`."""

    def __init__(self, response: httpx2.Response) -> None:
        self.response, self.status = response, response.status_code
        try:
            first, *others = Error.model_validate_json(response.content).errors
        except ValueError:
            detail = f"{response.url.host} answered HTTP {self.status}, and not in the way that Retinue does."
            first, others = ErrorDetail(code="unknown", detail=detail, attr=None), []
        self.errors, self.code, self.detail, self.attr = [first, *others], first.code, first.detail, first.attr
        super().__init__(" ".join(f"{one.attr}: {one.detail}" if one.attr else one.detail for one in self.errors))

    def __reduce__(self) -> tuple[object, ...]:  # Process pools and task queues pickle errors.
        return type(self), (self.response,), vars(self)


class BadRequestError(APIError):
    """400: the input is invalid. `attr` names the field."""


class AuthenticationError(APIError):
    """401: the key is unknown, expired or revoked."""


class PermissionDeniedError(APIError):
    """403: the key's roles do not allow the request."""


class NotFoundError(APIError):
    """404: the tenant has no such resource."""


class ConflictError(APIError):
    """409: the request conflicts with the current state, such as a second decision on an approval."""


class TooLargeError(APIError):
    """413: the request is too large."""


class RateLimitError(APIError):
    """429: there were too many requests, even after the client's retries."""


class ServerError(APIError):
    """5xx: the server or its database is failing. The request may have taken effect."""


class SecretNotShownError(RetinueError):
    """The request succeeded, but the only response that had its secret was lost. Make or rotate the secret again."""


class SignatureError(RetinueError):
    """A webhook or a request to a tool did not come from Retinue, or is too old."""


class WaitTimeoutError(RetinueError, TimeoutError):
    """A `timeout` passed before the run, batch or call had stopped."""


class CallError(RetinueError):
    """A guarded function's call did not succeed. The message is written for a model, and `call.status` says why."""

    def __init__(self, call: GatewayCall) -> None:
        self.call = call
        super().__init__(call.message)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.call,)


class ToolError(Exception):
    """Raise this in a tool's function to give the model a message.

    An error does not prove that a write did nothing, so a person may have to check. Pass `nothing_happened=True` if you
    are sure, and the call simply fails.
    """

    def __init__(self, message: str, *, nothing_happened: bool = False) -> None:
        self.nothing_happened = nothing_happened
        super().__init__(message)


_BY_STATUS = {
    400: BadRequestError,
    401: AuthenticationError,
    403: PermissionDeniedError,
    404: NotFoundError,
    409: ConflictError,
    413: TooLargeError,
    429: RateLimitError,
}


def make_api_error(response: httpx2.Response) -> APIError:
    return _BY_STATUS.get(response.status_code, ServerError if response.is_server_error else APIError)(response)
