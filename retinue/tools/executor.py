"""Sends one tool call, and turns the reply into a filtered, redacted result of limited size."""

from dataclasses import replace
from typing import Any

from retinue.core import jsontext
from retinue.core.addresses import Networks
from retinue.tools import auth, http_calls, response_headers
from retinue.tools.dispatch import Delivery, Dispatch, Part, Result
from retinue.tools.models import ToolVersion
from retinue.tools.response_filters import Withheld


def load_login(version: ToolVersion, networks: Networks, user: str | None) -> auth.Login:
    """Decrypt the tool's credentials. Raises CredentialUnusable."""
    remote = version.http or version.mcp or {}
    return auth.load_login(remote, remote.get("url", ""), networks, user)


def send(dispatch: Dispatch) -> Result:
    """Send a call and return a truncated result, for a caller that stores no files."""
    return truncate_result(exchange(dispatch), dispatch.max_characters)


def exchange(dispatch: Dispatch) -> Result:
    """Send a call and return its filtered result in full."""
    return filter_result(_call(dispatch), dispatch)


def filter_result(result: Result, dispatch: Dispatch) -> Result:
    """Remove from a result whatever the grant withholds, and redact the credential."""
    result = result.apply_effects(dispatch.effects)
    facts = {**dispatch.facts, "response": response_headers.as_fact(result.http_status, result.headers)}
    text, withheld_note = _apply_filter(result, dispatch, facts)
    # The text is redacted before it is truncated, or half a secret could be left at the end.
    body = dispatch.login.redact(text)
    if result.is_truncated and dispatch.login.longest_secret:
        body = body[: -dispatch.login.longest_secret]
    parts = tuple(part for part in result.parts if _may_be_kept(part, dispatch))
    parts_note = "A file in the reply is withheld, since it cannot be filtered." if parts != result.parts else None
    headers = {} if withheld_note else _filter_headers(result, dispatch, facts)
    filtered = replace(result, body=body if body.strip() else None, parts=parts, headers=headers)
    # With no note, the model would be told that the call returned nothing.
    has_lost_everything = result.headers and not (headers or filtered.body or withheld_note)
    headers_note = "The response had only headers, which this agent may not see." if has_lost_everything else None
    return filtered.noting(withheld_note, parts_note, headers_note)


def truncate_result(result: Result, max_characters: int) -> Result:
    if result.parts:
        result = result.noting(f"The reply holds {len(result.parts)} file(s), which cannot be shown.")
    if result.body and len(result.body) > max_characters:
        result = result.noting(f"Only the first {max_characters:,} characters of the reply are shown.")
    shown = (result.body or "")[:max_characters]
    return replace(result, body=shown if shown.strip() else None, parts=(), is_whole=not result.note)


def describe_request(version: ToolVersion, arguments: dict[str, Any], headers: dict[str, str]) -> dict[str, Any] | None:
    """Return the request for the audit record, with its credential redacted, or None if the tool sends none."""
    if version.mcp:
        body = {"method": "tools/call", "params": {"name": version.mcp["tool"], "arguments": arguments}}
        return http_calls.describe_request({**version.mcp, "method": "POST"}, body, headers)
    return http_calls.describe_request(version.http, arguments, headers) if version.http else None


def _call(dispatch: Dispatch) -> Result:
    if dispatch.version.http:
        return http_calls.call(dispatch)
    if dispatch.version.mcp:
        from retinue.tools.mcp import calls  # The SDK takes seconds to import.

        return calls.call(dispatch)
    receipt = {"sample": True, "detail": "This tool does nothing.", "received": dispatch.arguments}
    return Result(Delivery.SUCCEEDED, body=jsontext.dumps(receipt))


def _apply_filter(result: Result, dispatch: Dispatch, facts: dict[str, Any]) -> tuple[str, str | None]:
    try:
        return dispatch.response_filter.apply(result.body or "", facts, result.wrapper), None
    except Withheld as withheld:
        # A model that took silence for failure would make the write again.
        needs_telling = result.delivery == Delivery.SUCCEEDED and not dispatch.is_companion
        return "", f"The call succeeded. {withheld}" if needs_telling else str(withheld)


def _filter_headers(result: Result, dispatch: Dispatch, facts: dict[str, Any]) -> dict[str, str]:
    kept = dispatch.response_filter.filter_headers(result.headers, result.body or "", facts)
    return {dispatch.login.redact(name): dispatch.login.redact(value) for name, value in kept.items()}


def _may_be_kept(part: Part, dispatch: Dispatch) -> bool:
    as_text = part.data.replace(b"\0", b"").decode("latin-1")
    return not dispatch.response_filter.is_set and dispatch.login.redact(as_text) == as_text
