"""Classifies the media types that a document lists, and chooses the one to ask for."""

import re
from contextlib import suppress
from typing import Any

from retinue.tools.openapi.documents import Document

_JSON = re.compile(
    r"application/([\w.-]+\+)?json|application/x-amz-json[\d.-]*|text/json|\*/\*|application/\*(\+json)?"
)
_TEXT = re.compile(r"text/.*|application/(.*[+-])?(xml|yaml|ndjson|jsonl|jsonlines|graphql|sql|jwt|sparql-query)")
_SENDABLE = re.compile(r"[\w.+*-]+/[\w.+*-]+( ?;[ -~]{0,200})?", re.ASCII)


def strip_parameters(media_type: str) -> str:
    return media_type.partition(";")[0].strip().lower()


def is_json(media_type: str) -> bool:
    return bool(_JSON.fullmatch(strip_parameters(media_type)))


def is_text(media_type: str) -> bool:
    return bool(_TEXT.fullmatch(strip_parameters(media_type)))


def is_exact(media_type: str) -> bool:
    """Say whether this is one type that a Content-Type header can name."""
    return bool(_SENDABLE.fullmatch(media_type)) and "*" not in media_type


def choose_accept(document: Document, operation: dict[str, Any]) -> str | None:
    """Return the `Accept` header for an operation, or None if it answers with plain JSON or does not say."""
    declared: list[str] = []
    with suppress(ValueError):  # A call can be made whatever is wrong with the description of its response.
        for status, response in document.resolve(operation.get("responses") or {}, "`responses`").items():
            if status.startswith("2"):
                declared += document.resolve(document.resolve(response, "A response").get("content") or {}, "`content`")
    declared = [one for one in dict.fromkeys(declared) if _SENDABLE.fullmatch(one)]
    if {"application/json", "*/*"} & set(map(strip_parameters, declared)):
        return None
    return ", ".join([one for one in declared if is_json(one)][:1] or declared[:8]) or None
