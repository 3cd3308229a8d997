"""The kinds of origin and of destination, and the shape in which calls and approvals store an origin."""

from typing import TypedDict

from django.db import models


class OriginKind(models.TextChoices):
    """Where a value came from. If a value is in several places, the kind that is listed first is reported."""

    CONTEXT = "context"
    INSTRUCTIONS = "instructions"
    REQUESTER = "requester"
    REVIEWER = "reviewer"
    RESULT_FIELD = "result_field"
    RESULT_TEXT = "result_text"
    FILE = "file"
    MEMORY = "memory"
    TRIGGER = "trigger"
    NOWHERE = "nowhere"


# These are trusted, except for a field of a result that strangers can write.
TRUSTED_KINDS = frozenset(
    {OriginKind.CONTEXT, OriginKind.INSTRUCTIONS, OriginKind.REQUESTER, OriginKind.REVIEWER, OriginKind.RESULT_FIELD}
)


class DestinationKind(models.TextChoices):
    EMAIL = "email"
    URL = "url"
    PHONE = "phone"
    BANK_ACCOUNT = "bank_account"
    LISTED = "listed"  # The tool lists the argument in `destinations`.


class Place(TypedDict):
    kind: str
    trusted: bool
    destination: str | None  # The kind of destination that the value is, if it is one.
    host_only: bool  # The model composed this URL, and the place is where the URL's host came from.
    run: str | None
    tool_call: str | None
    tool_name: str | None
    file: str | None  # The path as the agent names it, such as `run/input/invoice.pdf`.
    message: str | None
    memory: str | None


class Part(Place):
    path: str  # For example `cc[1]` or `payee.iban`.


class Origin(Place):
    """An argument's origin. For a list or an object, this is the origin of its least trusted part."""

    parts: list[Part]


Origins = dict[str, Origin]
