"""Sends one call, and turns whatever comes back into a bounded result."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import httpx2

from retinue.core import cel, jsontext, outbound
from retinue.core.addresses import Networks
from retinue.core.redaction import MARK, redact
from retinue.platform import credentials
from retinue.platform.models import Credential
from retinue.tools.models import Effects, ToolVersion
from retinue.tools.requests import build_request, with_parameter
from retinue.tools.sieve import Sieve, Withheld

MAX_REPLY_BYTES = 2**20

_BINARY_TYPES = re.compile(r"(image|audio|video|font)/.*|application/(pdf|zip|gzip)")


class Delivery(Enum):
    SUCCEEDED = auto()
    REFUSED = auto()  # The other system said no.
    NOT_SENT = auto()
    UNCERTAIN = auto()  # It may have arrived, and there is no answer that says what became of it.


@dataclass(frozen=True)
class Result:
    delivery: Delivery
    note: str = ""  # Our words.
    body: str | None = None  # The other system's words.
    http_status: int | None = None
    retry_after: float = 0  # Seconds that the other system asked for.
    is_whole: bool = False
    found_it_down: bool = False

    @property
    def may_pass(self) -> bool:
        """Whether another attempt could fare better."""
        return self.found_it_down or self.delivery == Delivery.UNCERTAIN or self.http_status in (408, 429)


@dataclass(frozen=True)
class Dispatch:
    """All that sending needs, gathered in a scope so that sending touches no database."""

    version: ToolVersion
    effects: Effects
    arguments: dict[str, Any]
    headers: dict[str, str]
    facts: dict[str, Any]
    networks: Networks
    max_characters: int
    sieve: Sieve
    secret: str | None = field(repr=False)


def secret_for(version: ToolVersion) -> str | None:
    """Raises CredentialUnusable."""
    if not (auth := (version.http or {}).get("auth")):
        return None
    return credentials.reveal(Credential.objects.get(pk=auth["credential"]), version.http["url"])


def send(dispatch: Dispatch) -> Result:
    if dispatch.version.http is None:
        receipt = {"sample": True, "detail": "This tool does nothing.", "received": dispatch.arguments}
        text, note = _sifted(jsontext.dumps(receipt), Delivery.SUCCEEDED, dispatch)
        return Result(Delivery.SUCCEEDED, note or "", text[: dispatch.max_characters] or None)
    try:
        response, content, cut_short = _exchange(dispatch)
    except outbound.NEVER_SENT as error:
        is_down = not isinstance(error, outbound.AddressRefused)
        return Result(Delivery.NOT_SENT, f"Could not connect: {_reason(error, dispatch)}", found_it_down=is_down)
    except httpx2.HTTPError as error:
        return Result(Delivery.UNCERTAIN, f"There was no answer: {_reason(error, dispatch)}", found_it_down=True)

    text, binary_note = _as_text(response, content)
    delivery, verdict_note = _judge(response.status_code, text, dispatch)
    text, withheld_note = _sifted(text, delivery, dispatch)
    # Redacted before it is cut, or half a secret could be left at the end.
    body = jsontext.clean_text(redact(text, dispatch.secret))
    if cut_short and dispatch.secret:
        body = body[: -len(dispatch.secret)]
    notes = [verdict_note, binary_note, withheld_note, cut_short and f"The reply is incomplete: {cut_short}"]
    if len(body) > dispatch.max_characters:
        notes.append(f"Only the first {dispatch.max_characters:,} characters of the reply are shown.")
    shown = body[: dispatch.max_characters]
    return Result(
        delivery,
        " ".join(filter(None, notes)),
        shown if shown.strip() else None,
        response.status_code,
        retry_after=outbound.retry_after(response),
        is_whole=not any(notes),
        found_it_down=response.is_server_error,
    )


def as_value(body: str | None) -> Any:
    """A result as JSON where it is JSON, and as text otherwise."""
    try:
        return body and jsontext.clean(jsontext.loads(body, keep_digits=True))
    except ValueError:
        return body


def request_as_sent(version: ToolVersion, arguments: dict[str, Any], own_headers: dict[str, str]) -> dict[str, Any]:
    """For the record, with a mark in place of the credential."""
    url, headers, body = _request(version.http, arguments, own_headers, MARK)
    return {"method": version.http["method"], "url": url, "headers": dict(headers), "body": body and body.decode()}


def _request(
    http: dict[str, Any], arguments: dict[str, Any], own_headers: dict[str, str], secret: str | None
) -> tuple[str, httpx2.Headers, bytes | None]:
    request = build_request(http, arguments)
    url, headers = request.url, httpx2.Headers({"Accept": "application/json, */*;q=0.5", "User-Agent": "Retinue"})
    if request.body is not None:
        headers["Content-Type"] = "application/json"
    headers.update(http.get("headers") or {})
    headers.update(own_headers)
    if auth := http.get("auth"):
        value = f"{auth.get('prefix', '')}{secret}"
        if auth.get("query"):
            url = with_parameter(url, auth["query"], value)
        else:
            headers[auth["header"]] = value
    return url, headers, request.body


def _exchange(dispatch: Dispatch) -> tuple[httpx2.Response, bytes, str | None]:
    http = dispatch.version.http
    url, headers, body = _request(http, dispatch.arguments, dispatch.headers, dispatch.secret)
    with (
        outbound.client(
            dispatch.networks,
            seconds=dispatch.version.timeout_seconds,
            max_bytes=MAX_REPLY_BYTES,
            reuse=dispatch.effects.safe_to_repeat,
        ) as client,
        client.stream(http["method"], url, headers=headers, content=body) as response,
    ):
        content = bytearray()
        try:
            for chunk in response.iter_bytes():
                content += chunk
        except httpx2.HTTPError as error:  # The status has arrived, and still says what happened.
            return response, bytes(content), _reason(error, dispatch)
        return response, bytes(content), None


def _as_text(response: httpx2.Response, content: bytes) -> tuple[str, str | None]:
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if binary := _BINARY_TYPES.fullmatch(media_type):
        return (
            "",
            f"The reply is {len(content):,} bytes of {binary[1] or binary[2]} data, which cannot be shown.",
        )
    try:
        return content.decode(response.encoding or "utf-8", "replace").removeprefix("\ufeff"), None
    except (LookupError, ValueError):
        return "", f"The reply is {len(content):,} bytes in a character set that cannot be read."


def _sifted(text: str, delivery: Delivery, dispatch: Dispatch) -> tuple[str, str | None]:
    try:
        return dispatch.sieve.apply(text, dispatch.facts), None
    except Withheld as withheld:
        # A model that took silence for failure would make the write again.
        return "", f"The call succeeded. {withheld}" if delivery == Delivery.SUCCEEDED else str(withheld)


def _judge(status: int, text: str, dispatch: Dispatch) -> tuple[Delivery, str | None]:
    if 400 <= status < 500:
        return Delivery.REFUSED, f"The tool answered HTTP {status}."
    if not 200 <= status < 300:
        return Delivery.UNCERTAIN, f"The tool answered HTTP {status}."
    if not (condition := dispatch.version.http.get("succeeded_when")):
        return Delivery.SUCCEEDED, None
    match cel.evaluate(condition, {**dispatch.facts, "result": as_value(text)}, bool):
        case True:
            return Delivery.SUCCEEDED, None
        case False:
            return Delivery.REFUSED, f"The tool answered HTTP {status}, and its reply reports a failure."
        case _:
            return (
                Delivery.UNCERTAIN,
                f"The tool answered HTTP {status}, but its reply does not say if it worked.",
            )


def _reason(error: Exception, dispatch: Dispatch) -> str:
    if isinstance(error, httpx2.TimeoutException):
        return f"the time limit of {dispatch.version.timeout_seconds:g} seconds was reached."
    return jsontext.clean_text(redact(str(error) or type(error).__name__, dispatch.secret))[:500].rstrip(".") + "."
