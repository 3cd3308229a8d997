"""Calls a tool over HTTP."""

import mimetypes
import re
from dataclasses import replace
from email.message import Message
from typing import Any

import httpx2

from retinue.core import cel, encodings, jsontext, outbound
from retinue.tools import response_headers
from retinue.tools.auth import Login, NoToken, RedactedLogin
from retinue.tools.dispatch import (
    CALLBACK_HEADER,
    MAX_REPLY_BYTES,
    Delivery,
    Dispatch,
    Part,
    Result,
    classify_error,
    classify_response,
)
from retinue.tools.redirects import Exchange
from retinue.tools.requests import SAFE_METHODS, Http, build_request

_DEFAULT_HEADERS = {"Accept": "application/json, */*;q=0.5", "User-Agent": outbound.USER_AGENT}
_TEXT_TYPES = re.compile(r"text/.*|application/(.*\+)?(json|xml|yaml)")
_FILE_TYPES = re.compile(r"(image|audio|video|font)/.*")
_UNTYPED = ("", "application/octet-stream", "binary/octet-stream")
# APIs use these words to say that a request with the same Idempotency-Key is still in progress.
_KEY_IN_FLIGHT = re.compile(
    r"(?=.*idempoten)(?=.*(in.use|in.flight|in.progress|outstanding|process|concurrent))", re.IGNORECASE | re.DOTALL
)
_SUCCESS_NOTES = {
    202: "The tool answered HTTP 202: it has accepted the request, and may not have done the work yet.",
    303: "The call succeeded. The tool answered HTTP 303, and its result is at the address in the `location` header.",
    304: "The tool answered HTTP 304: nothing has changed.",
}


def describe_request(http: Http, arguments: dict[str, Any], call_headers: dict[str, str]) -> dict[str, Any]:
    sent = _prepare_exchange(http, arguments, call_headers, RedactedLogin(http))
    url = sent.login.sign(sent.url, sent.headers)
    return {"method": sent.method, "url": url, "headers": dict(sent.headers), "body": sent.body and sent.body.decode()}


def _prepare_exchange(http: Http, arguments: dict[str, Any], call_headers: dict[str, str], login: Login) -> Exchange:
    request = build_request(http, arguments, call_headers["Idempotency-Key"], login.make_body_fields())
    # The tool's own `idempotency_key` may be this same header in another format.
    own_key = {name: value for name, value in request.headers.items() if name.lower() == "idempotency-key"}
    layers = (_DEFAULT_HEADERS, request.headers, http.get("headers") or {}, call_headers, own_key)
    latest = {name.lower(): (name, value) for layer in layers for name, value in layer.items()}
    if http.get("body") == "multipart" and request.body:  # Only this header names the boundary.
        latest["content-type"] = "Content-Type", request.headers["Content-Type"]
    return Exchange(http["method"], request.url, httpx2.Headers(list(latest.values())), request.body, login)


def call(dispatch: Dispatch, *, is_retry: bool = False) -> Result:
    http, seconds = dispatch.version.http, dispatch.version.timeout_seconds
    content, cut_short = bytearray(), None
    try:
        exchange = _prepare_exchange(http, dispatch.arguments, dispatch.headers, dispatch.login)
        exchange.signer = dispatch.signer
        with exchange.stream(
            dispatch.networks,
            seconds=seconds,
            max_bytes=MAX_REPLY_BYTES,
            reuse=dispatch.effects.safe_to_retry,
            follow=not dispatch.effects.writes,  # Some servers redirect after they have acted, even with 307.
        ) as (response, chunks):
            try:
                for chunk in chunks:
                    content += chunk
            except httpx2.HTTPError as error:  # The status has arrived, and still says what happened.
                cut_short = dispatch.login.describe_error(error, seconds)
    except (httpx2.HTTPError, NoToken) as error:
        return classify_error(error, dispatch)
    # A 401 says that the request was not acted on. After a redirect to another origin, the login is an empty one.
    if response.status_code == 401 and not is_retry and exchange.login.drop_token():
        return call(dispatch, is_retry=True)
    result = _as_result(response, bytes(content), exchange, dispatch)
    if cut_short and result.delivery != Delivery.DEFERRED:
        result = replace(result, is_truncated=True).noting(f"The reply is incomplete: {cut_short}")
    return result


def _as_result(response: httpx2.Response, content: bytes, exchange: Exchange, dispatch: Dispatch) -> Result:
    status, result = response.status_code, classify_response(response)
    if status == 202 and CALLBACK_HEADER in dispatch.headers:
        return Result(Delivery.DEFERRED, http_status=202)
    if exchange.redirect_problem:
        result = replace(result, delivery=Delivery.ERRORED).noting(exchange.redirect_problem)
    elif status in _SUCCESS_NOTES and (status != 304 or exchange.method in SAFE_METHODS):
        # A companion's result counts only if it has no note.
        note = "" if dispatch.is_companion and status == 202 else _SUCCESS_NOTES[status]
        result = Result(Delivery.SUCCEEDED, note, http_status=status)
    headers = response_headers.select(response, exchange.method, has_body=bool(content))
    result = _add_content(replace(result, headers=headers), response, content)
    return _classify_body(result, result.body or "", dispatch)


def _add_content(result: Result, response: httpx2.Response, content: bytes) -> Result:
    content_type = response.headers.get("content-type", "")
    media_type = content_type.partition(";")[0].strip().lower()
    # Any other media type is unreliable, so the bytes decide.
    is_file = _FILE_TYPES.fullmatch(media_type) or not (_TEXT_TYPES.fullmatch(media_type) or _is_text(content))
    if not is_file:
        return replace(result, body=encodings.decode(content, content_type)[1])
    if media_type in _UNTYPED:  # A download's name is then all that says what the file is.
        (disposition := Message())["Content-Disposition"] = response.headers.get("content-disposition", "")
        media_type = mimetypes.guess_type(f"x/{disposition.get_filename('')}")[0] or media_type
    return replace(result, parts=(Part(media_type, content),) if content else ())


def _is_text(content: bytes) -> bool:
    return encodings.detect_encoding(content[:65_536]) is not None and b"%PDF-" not in content[:16]


def _classify_body(result: Result, text: str, dispatch: Dispatch) -> Result:
    if result.http_status == 409 and _KEY_IN_FLIGHT.match(text[:2000]):
        return replace(result, delivery=Delivery.UNCERTAIN, is_busy=True)
    condition = dispatch.version.http.get("succeeded_when")
    if not (condition and result.delivery == Delivery.SUCCEEDED):
        return result
    answered = f"The tool answered HTTP {result.http_status}"
    response = response_headers.as_fact(result.http_status, result.headers)
    match cel.evaluate(condition, {**dispatch.facts, "result": jsontext.as_value(text), "response": response}, bool):
        case True:
            return result
        case False:
            return replace(result, delivery=Delivery.ERRORED, note=f"{answered}, and its reply reports a failure.")
        case _:
            note = f"{answered}, but its reply does not say if it worked."
            return replace(result, delivery=Delivery.UNCERTAIN, note=note)
