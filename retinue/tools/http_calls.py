"""Calls a tool over HTTP."""

import re
from dataclasses import replace
from typing import Any

import httpx2

from retinue.core import cel, encodings, jsontext, outbound
from retinue.tools.auth import NoToken, sign_with_mark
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
from retinue.tools.requests import Http, build_request

_DEFAULT_HEADERS = {"Accept": "application/json, */*;q=0.5", "User-Agent": outbound.USER_AGENT}
_TEXT_TYPES = re.compile(r"text/.*|application/(.*\+)?(json|xml|yaml)")
_FILE_TYPES = re.compile(r"(image|audio|video|font)/.*")
# APIs use these words to say that a request with the same Idempotency-Key is still in progress.
_KEY_IN_FLIGHT = re.compile(
    r"(?=.*idempoten)(?=.*(in.use|in.flight|in.progress|outstanding|process|concurrent))", re.IGNORECASE | re.DOTALL
)


def call(dispatch: Dispatch) -> Result:
    try:
        response, content, cut_short = _exchange(dispatch)
        # A 401 says that the request was not acted on.
        if response.status_code == 401 and dispatch.login.drop_token():
            response, content, cut_short = _exchange(dispatch)
    except (httpx2.HTTPError, NoToken) as error:
        return classify_error(error, dispatch)
    if response.status_code == 202 and CALLBACK_HEADER in dispatch.headers:
        return Result(Delivery.DEFERRED, http_status=202)
    result = _add_content(classify_response(response), response, content)
    result = _classify_body(result, result.body or "", dispatch)
    return replace(result, is_truncated=True).noting(f"The reply is incomplete: {cut_short}") if cut_short else result


def describe_request(http: Http, arguments: dict[str, Any], call_headers: dict[str, str]) -> dict[str, Any]:
    url, headers, body = _prepare_request(http, arguments, call_headers)
    url = sign_with_mark(http.get("auth"), url, headers)
    return {"method": http["method"], "url": url, "headers": dict(headers), "body": body and body.decode()}


def _prepare_request(
    http: Http, arguments: dict[str, Any], call_headers: dict[str, str]
) -> tuple[str, httpx2.Headers, bytes | None]:
    request = build_request(http, arguments)
    layers = (_DEFAULT_HEADERS, request.headers, http.get("headers") or {}, call_headers)
    latest = {name.lower(): (name, value) for layer in layers for name, value in layer.items()}
    return request.url, httpx2.Headers(list(latest.values())), request.body


def _exchange(dispatch: Dispatch) -> tuple[httpx2.Response, bytes, str | None]:
    http, seconds = dispatch.version.http, dispatch.version.timeout_seconds
    url, headers, body = _prepare_request(http, dispatch.arguments, dispatch.headers)
    url = dispatch.login.sign(url, headers)
    headers.setdefault("Accept-Encoding", "gzip, deflate")
    request, may_reuse = (
        httpx2.Request(http["method"], url, headers=headers, content=body),
        dispatch.effects.safe_to_retry,
    )
    with outbound.stream(request, dispatch.networks, seconds=seconds, max_bytes=MAX_REPLY_BYTES, reuse=may_reuse) as (
        response,
        chunks,
    ):
        content = bytearray()
        try:
            for chunk in chunks:
                content += chunk
        except httpx2.HTTPError as error:  # The status has arrived, and still says what happened.
            return response, bytes(content), dispatch.login.describe_error(error, seconds)
        return response, bytes(content), None


def _add_content(result: Result, response: httpx2.Response, content: bytes) -> Result:
    content_type = response.headers.get("content-type", "")
    media_type = content_type.partition(";")[0].strip().lower()
    # Any other media type is unreliable, so the bytes decide.
    is_file = _FILE_TYPES.fullmatch(media_type) or not (_TEXT_TYPES.fullmatch(media_type) or _is_text(content))
    if not is_file:
        return replace(result, body=encodings.decode(content, content_type)[1])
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
    match cel.evaluate(condition, {**dispatch.facts, "result": jsontext.as_value(text)}, bool):
        case True:
            return result
        case False:
            return replace(result, delivery=Delivery.ERRORED, note=f"{answered}, and its reply reports a failure.")
        case _:
            note = f"{answered}, but its reply does not say if it worked."
            return replace(result, delivery=Delivery.UNCERTAIN, note=note)
