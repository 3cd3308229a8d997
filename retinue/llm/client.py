"""Makes one streamed call to a model provider, with the provider's credential and through the guarded HTTP client."""

import json
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from operator import methodcaller

import httpx2

from retinue.core import jsontext, outbound, token_cache
from retinue.core.redaction import MARK, redact
from retinue.llm import errors
from retinue.llm.assembler import ReplyAssembler
from retinue.llm.exchange import MALFORMED, Endpoint, Failure, ModelError, ModelRequest, Reply
from retinue.llm.kinds import KINDS
from retinue.llm.kinds.base import Authorization

MAX_REPLY_BYTES = 32 * 2**20

_SHORTEST_REAL_KEY = 16
_HEADERS = {"Content-Type": "application/json", "Accept": "application/json", "User-Agent": outbound.USER_AGENT}


def ask(
    endpoint: Endpoint,
    request: ModelRequest,
    *,
    seconds: float,
    on_text: Callable[[str], None] = lambda _: None,
    abandoned: Callable[[], bool] = lambda: False,
) -> Reply:
    """Make one streamed call, with no retry. Raises ModelError for anything but a whole reply."""
    kind, assembler = KINDS[endpoint.kind], ReplyAssembler(request.estimated_tokens)
    url, authorization, response = kind.build_url(endpoint, request.model), Authorization({}), None
    # A server may quote a header's token without its scheme, such as `Bearer`.
    secrets = [part for value in endpoint.secret_headers.values() for part in (value, value.rpartition(" ")[2])]

    def watch(chunks: Iterable[bytes]) -> Iterator[bytes]:
        events_seen, progressed_at = 0, time.monotonic()
        for chunk in chunks:
            yield chunk
            if abandoned():
                raise ModelError("The model call was abandoned.", Failure.TRANSIENT)
            if assembler.events > events_seen or assembler.may_pause:
                events_seen, progressed_at = assembler.events, time.monotonic()
            elif time.monotonic() - progressed_at > endpoint.silence_seconds:
                raise httpx2.ReadTimeout("it sent nothing but pings")

    try:
        post = httpx2.Request("POST", url, headers=_HEADERS, content=kind.encode(endpoint, _label(request, endpoint)))
        for headers in (kind.build_headers(endpoint), endpoint.headers, endpoint.secret_headers):
            post.headers.update(headers)
        authorization = kind.authorize(endpoint, post)
        for headers in (authorization.headers, endpoint.secret_headers):  # An admin's own `Authorization` wins.
            post.headers.update(headers)
        secrets += authorization.secrets
        with outbound.stream(
            post,
            endpoint.networks,
            seconds=seconds,
            max_bytes=MAX_REPLY_BYTES,
            is_json=kind.streams_json(endpoint),
            silence_seconds=endpoint.silence_seconds,
        ) as (response, chunks):
            if not response.is_success:
                raise errors.explain_status(response, b"".join(chunks), request, kind.advice)
            for events in kind.read_events(endpoint, request, watch(chunks)):
                for event in events:
                    if event["type"] == "error":
                        raise errors.explain_status(response, jsontext.encode(event), request, kind.advice)
                    if text := assembler.add(event):
                        on_text(text)
            return _redact_reply(assembler.finish(errors.get_request_id(response)), secrets)
    except (ModelError, httpx2.HTTPError, *MALFORMED) as error:
        failure = errors.explain(error, response)
        if response and response.status_code == 401 and authorization.cached_token_key:
            token_cache.forget(authorization.cached_token_key)
            failure.kind = Failure.TRANSIENT  # The token may have been revoked, and a new one may work.
        for secret in secrets:
            failure.message = redact(failure.message, secret)
        failure.usage, failure.is_usage_estimated = assembler.count_usage()
        failure.message, failure.url = jsontext.clean_text(failure.message)[:1000], url
        if endpoint.is_private:
            failure = errors.hide_account(failure, endpoint)
        raise failure from None  # The cause may quote the key.


def _redact_reply(reply: Reply, secrets: Collection[str]) -> Reply:
    for secret in secrets:
        # A placeholder key such as "test" must not be cut out of the reply.
        if len(secret) >= _SHORTEST_REAL_KEY and jsontext.encode(secret)[1:-1] in jsontext.encode(reply.blocks):
            reply = replace(reply, blocks=jsontext.map_strings(reply.blocks, methodcaller("replace", secret, MARK)))
    return reply


def _label(request: ModelRequest, endpoint: Endpoint) -> ModelRequest:
    if not endpoint.cache_label:
        return request
    prefix = json.loads(b"{%s}" % request.system_and_tools)
    prefix["system"] = [{"type": "text", "text": endpoint.cache_label}, *prefix.get("system", ())]
    return replace(request, system_and_tools=jsontext.encode(prefix)[1:-1])
