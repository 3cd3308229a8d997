"""Claude on Google Vertex AI. google-auth is given the tenant's key, and never looks for default credentials."""

import json
from datetime import UTC, datetime
from functools import partial
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

import httpx2

from retinue.llm.exchange import MALFORMED, Endpoint, ModelError, ModelRequest
from retinue.llm.kinds import tokens
from retinue.llm.kinds.base import (
    API_VERSION,
    CACHE_MARK,
    Authorization,
    Kind,
    encode_body,
    require_extra,
    strip_version,
)

_SCOPE = "https://www.googleapis.com/auth/cloud-platform"


class Vertex(Kind):
    telemetry_name = "gcp.vertex_ai"
    required_fields = ("region", "project")
    optional_fields = ()
    advice = {
        403: "Check the provider's `project`. The service account needs the role `roles/aiplatform.user`, and the "
        "model must be enabled in Model Garden. Some models also need data sharing to be turned on.",
        404: "Check the provider's `region`, `project` and `tiers`. The model must be offered in that region, and "
        "enabled in Model Garden.",
    }

    def check_secret(self, secret: str) -> None:
        if secret.startswith("{"):
            _load_service_account(secret)

    def get_default_url(self, region: str) -> str:
        if region in ("us", "eu"):
            return f"https://aiplatform.{region}.rep.googleapis.com"
        return f"https://{'' if region == 'global' else f'{region}-'}aiplatform.googleapis.com"

    def is_regional(self, region: str) -> bool:
        return region != "global"

    def build_url(self, endpoint: Endpoint, model: str) -> str:
        location = f"{strip_version(endpoint.base_url)}/v1/projects/{endpoint.project}/locations/{endpoint.region}"
        return f"{location}/publishers/anthropic/models/{quote(model, safe='@')}:streamRawPredict"

    def build_headers(self, endpoint: Endpoint) -> dict[str, str]:
        return {}

    def encode(self, endpoint: Endpoint, request: ModelRequest) -> bytes:
        return encode_body(request, {"anthropic_version": API_VERSION, "stream": True, **CACHE_MARK})

    def authorize(self, endpoint: Endpoint, post: httpx2.Request) -> Authorization:
        if not endpoint.secret.startswith("{"):
            return super().authorize(endpoint, post)  # The value is an access token.
        return tokens.authorize(endpoint, partial(_fetch_token, endpoint.secret))


def _load_service_account(secret: str) -> Any:
    require_extra("vertex", "google.oauth2.service_account")
    from google.auth.exceptions import GoogleAuthError
    from google.oauth2.service_account import Credentials

    try:
        # Google's other types of credential name files, commands and URLs on the host, so only this type is read.
        if (key := json.loads(secret))["type"] == "service_account":
            needed = {name: key[name] for name in ("client_email", "private_key", "token_uri")}
            needed["private_key_id"] = key.get("private_key_id")
            return Credentials.from_service_account_info(needed, scopes=[_SCOPE])
    except (GoogleAuthError, *MALFORMED):
        pass  # The error may quote the key.
    advice = "Store the whole JSON file that Google gives when you create a key for a service account."
    raise ModelError("The credential is not a service account's key.", advice=advice)


def _fetch_token(secret: str, client: tokens.TokenClient) -> tuple[str, float]:
    account = _load_service_account(secret)
    from google.auth.exceptions import GoogleAuthError

    def send(url: str, method: str = "GET", body: bytes | None = None, headers: Any = None, **_: Any) -> Any:
        response = client.send(method, url, content=body, headers=headers)
        return SimpleNamespace(status=200, headers=response.headers, data=response.content)

    try:
        account.refresh(send)
    except GoogleAuthError as error:
        raise ValueError from error
    return account.token, (account.expiry.replace(tzinfo=UTC) - datetime.now(UTC)).total_seconds()
