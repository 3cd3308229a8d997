"""The Python client for Retinue."""

from retinue_client._generated import models, params
from retinue_client._generated.models import ClaimedCall, Run, TypedEvent
from retinue_client.client import AsyncRetinue, Retinue
from retinue_client.errors import (
    APIConnectionError,
    APIError,
    AuthenticationError,
    BadRequestError,
    CallError,
    ConflictError,
    NotFoundError,
    PermissionDeniedError,
    RateLimitError,
    RetinueError,
    SecretNotShownError,
    ServerError,
    SignatureError,
    TooLargeError,
    ToolError,
    WaitTimeoutError,
)
from retinue_client.paging import AsyncPage, Page
from retinue_client.signatures import ToolRequest, verify_tool_request, verify_webhook

__all__ = [
    "APIConnectionError",
    "APIError",
    "AsyncPage",
    "AsyncRetinue",
    "AuthenticationError",
    "BadRequestError",
    "CallError",
    "ClaimedCall",
    "ConflictError",
    "NotFoundError",
    "Page",
    "PermissionDeniedError",
    "RateLimitError",
    "Retinue",
    "RetinueError",
    "Run",
    "SecretNotShownError",
    "ServerError",
    "SignatureError",
    "TooLargeError",
    "ToolError",
    "ToolRequest",
    "TypedEvent",
    "WaitTimeoutError",
    "models",
    "params",
    "verify_tool_request",
    "verify_webhook",
]
