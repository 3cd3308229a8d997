"""Claude on Amazon Bedrock. botocore signs and decodes, but makes no session, so it never looks for credentials."""

import base64
import json
import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import httpx2

from retinue.core import jsontext
from retinue.llm.catalog import find_claude_name
from retinue.llm.exchange import MALFORMED, Endpoint, ModelError, ModelRequest
from retinue.llm.kinds.base import (
    API_VERSION,
    CACHE_MARK,
    Authorization,
    Kind,
    encode_body,
    require_extra,
    strip_version,
)

# The inference profile that keeps requests within a region's geography. `global.` would send them anywhere.
_AREAS = {"us-gov-": "us-gov.", "us-": "us.", "eu-": "eu.", "ap-": "apac."}
_SUFFIXES = {"claude-opus-4-6": "-v1", "claude-opus-4-5": "-20251101-v1:0", "claude-haiku-4-5": "-20251001-v1:0"}
_OLDER_MODELS = re.compile(r"claude-[a-z]+-4(-[0-6])?")  # On Bedrock, the current API version begins with Claude 4.7.


class Bedrock(Kind):
    """Speaks InvokeModel to `bedrock-runtime`, and the plain Messages API to a `bedrock-mantle` URL."""

    telemetry_name = "aws.bedrock"
    required_fields = ("region",)
    optional_fields = ()
    max_file_bytes = 13 * 2**20  # A request holds 20 MB.
    advice = {
        403: "Check the provider's `credential` and `region`. The identity needs the permission "
        "`bedrock:InvokeModelWithResponseStream`, and the account needs access to this model.",
    }

    def check_secret(self, secret: str) -> None:
        require_extra("bedrock", "botocore.auth")
        _parse_access_key(secret)

    def get_default_url(self, region: str) -> str:
        return f"https://bedrock-runtime.{region}.amazonaws.com"

    def spell_model(self, name: str, base_url: str, region: str) -> str:
        area = next((area for start, area in _AREAS.items() if region.startswith(start)), "")
        return f"anthropic.{name}" if _is_mantle(base_url) else f"{area}anthropic.{name}{_SUFFIXES.get(name, '')}"

    def build_url(self, endpoint: Endpoint, model: str) -> str:
        root = strip_version(endpoint.base_url)
        if _is_mantle(endpoint.base_url):
            return f"{root.removesuffix('/anthropic')}/anthropic/v1/messages"
        return f"{root}/model/{quote(model, safe=':')}/invoke-with-response-stream"

    def build_headers(self, endpoint: Endpoint) -> dict[str, str]:
        return super().build_headers(endpoint) if _is_mantle(endpoint.base_url) else {}

    def encode(self, endpoint: Endpoint, request: ModelRequest) -> bytes:
        if _is_mantle(endpoint.base_url):
            return super().encode(endpoint, request)
        is_older = _OLDER_MODELS.fullmatch(find_claude_name(request.model) or "")
        options: dict[str, Any] = {"anthropic_version": "bedrock-2023-05-31" if is_older else API_VERSION}
        if betas := httpx2.Headers(endpoint.headers).get_list("anthropic-beta", split_commas=True):
            options["anthropic_beta"] = betas
        # InvokeModel refuses a cache mark on the request as a whole, so the mark goes on the last block.
        last = json.loads(request.messages[-1])
        last["content"][-1] |= CACHE_MARK
        return encode_body(replace(request, messages=[*request.messages[:-1], jsontext.encode(last)]), options)

    def authorize(self, endpoint: Endpoint, post: httpx2.Request) -> Authorization:
        require_extra("bedrock", "botocore.auth")
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest
        from botocore.credentials import Credentials

        if not (key := _parse_access_key(endpoint.secret)):
            return super().authorize(endpoint, post)
        # A company's proxy may remove its own headers, so they are left out of the signature.
        signed = {name: value for name, value in post.headers.items() if re.match("content-type$|x-amz", name)}
        request = AWSRequest("POST", str(post.url), signed, post.content)
        service = "bedrock-mantle" if _is_mantle(endpoint.base_url) else "bedrock"
        SigV4Auth(Credentials(*key), service, endpoint.region).add_auth(request)
        return Authorization(dict(request.headers), key[1:])

    def streams_json(self, endpoint: Endpoint) -> bool:
        return _is_mantle(endpoint.base_url)

    def read_events(
        self, endpoint: Endpoint, request: ModelRequest, chunks: Iterable[bytes]
    ) -> Iterator[Iterable[Any]]:
        return super().read_events(endpoint, request, chunks) if _is_mantle(endpoint.base_url) else _read_frames(chunks)


def _is_mantle(base_url: str) -> bool:
    return "bedrock-mantle." in base_url or strip_version(base_url).endswith("/anthropic")


def _parse_access_key(secret: str) -> list[str] | None:
    """Return an access key's id, its secret and any session token. None means that this is a Bedrock API key."""
    try:
        if secret.startswith("{"):
            printed = json.loads(secret)
            key = printed.get("AccessKey") or printed.get("Credentials") or printed
            parts = [key["AccessKeyId"], key["SecretAccessKey"], *filter(None, [key.get("SessionToken")])]
        elif ":" in secret or re.fullmatch(r"A[KS]IA[A-Z0-9]{16}", secret):
            parts = secret.split(":", 2)
        else:
            return None
        if len(parts) > 1 and all(re.fullmatch(r"[!-~]+", part) for part in parts):
            return parts
    except MALFORMED:
        pass
    advice = "Store a Bedrock API key, `ACCESS_KEY_ID:SECRET_ACCESS_KEY`, or the JSON that the AWS CLI prints."
    raise ModelError("The credential is not a whole AWS access key.", advice=advice)


def _read_frames(chunks: Iterable[bytes]) -> Iterator[Iterable[Any]]:
    from botocore.eventstream import EventStreamBuffer, ParserError

    frames = EventStreamBuffer()
    for chunk in chunks:
        frames.add_data(chunk)
        try:
            yield from ([event] for frame in frames if (event := _read_frame(frame.headers, frame.payload)))
        except (ParserError, struct.error) as error:
            raise ValueError(f"a frame of the stream is damaged: {error}") from error


def _read_frame(headers: dict[str, Any], payload: bytes) -> Any:
    if headers[":message-type"] == "event":
        is_chunk = headers[":event-type"] == "chunk"
        return jsontext.loads(base64.b64decode(jsontext.loads(payload)["bytes"])) if is_chunk else None
    message = headers.get(":error-message") or jsontext.loads(payload).get("message")
    return {"type": "error", "error": {"type": headers.get(":exception-type", "server_error"), "message": message}}
