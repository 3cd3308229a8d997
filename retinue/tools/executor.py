"""Sends one call, and turns whatever comes back into a bounded result."""

from dataclasses import replace
from typing import Any

from retinue.core import jsontext
from retinue.core.addresses import Networks
from retinue.tools import auth, hooks, http_calls
from retinue.tools.dispatch import Delivery, Dispatch, Result
from retinue.tools.models import ToolVersion
from retinue.tools.sieve import Withheld


def login_for(version: ToolVersion, networks: Networks) -> auth.Login:
    """Raises CredentialUnusable."""
    remote = version.http or version.mcp or {}
    return auth.login_for(remote.get("auth"), remote.get("url", ""), networks)


def send(dispatch: Dispatch) -> Result:
    result = _call(dispatch)
    text, withheld_note = _sifted(result, dispatch)
    # Redacted before it is cut, or half a secret could be left at the end.
    body = dispatch.login.redact(text)
    if result.is_cut_short and dispatch.login.longest_secret:
        body = body[: -dispatch.login.longest_secret]
    notes = [result.note, withheld_note]
    if len(body) > dispatch.max_characters:
        notes.append(f"Only the first {dispatch.max_characters:,} characters of the reply are shown.")
    shown = body[: dispatch.max_characters]
    note = " ".join(filter(None, notes))
    return replace(result, note=note, body=shown if shown.strip() else None, is_whole=not note)


def request_as_sent(
    version: ToolVersion, arguments: dict[str, Any], own_headers: dict[str, str]
) -> dict[str, Any] | None:
    """For the record, with a mark in place of the credential. None for a tool that sends no request."""
    if version.mcp:
        body = {"method": "tools/call", "params": {"name": version.mcp["tool"], "arguments": arguments}}
        return http_calls.request_as_sent({**version.mcp, "method": "POST"}, body, own_headers)
    return http_calls.request_as_sent(version.http, arguments, own_headers) if version.http else None


def _call(dispatch: Dispatch) -> Result:
    if dispatch.version.http:
        return http_calls.call(dispatch)
    if dispatch.version.mcp:
        from retinue.tools.mcp import calls  # The SDK takes seconds to import.

        return calls.call(dispatch)
    if dispatch.version.builtin:
        return hooks.call_builtin(dispatch)
    receipt = {"sample": True, "detail": "This tool does nothing.", "received": dispatch.arguments}
    return Result(Delivery.SUCCEEDED, body=jsontext.dumps(receipt))


def _sifted(result: Result, dispatch: Dispatch) -> tuple[str, str | None]:
    try:
        return dispatch.sieve.apply(result.body or "", dispatch.facts), None
    except Withheld as withheld:
        # A model that took silence for failure would make the write again.
        return "", f"The call succeeded. {withheld}" if result.delivery == Delivery.SUCCEEDED else str(withheld)
