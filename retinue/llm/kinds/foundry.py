"""Claude on Microsoft Foundry, with an API key, or with a service principal for which MSAL gets a token."""

import json
from dataclasses import dataclass, field
from functools import partial

import httpx2

from retinue.llm.exchange import MALFORMED, Endpoint, ModelError
from retinue.llm.kinds import tokens
from retinue.llm.kinds.base import Authorization, Kind, require_extra, strip_version

_SCOPE = "https://ai.azure.com/.default"
_ENTRA_URL = "https://login.microsoftonline.com"


@dataclass(frozen=True)
class _ServicePrincipal:
    client_id: str
    client_secret: str = field(repr=False)
    authority: str


class Foundry(Kind):
    telemetry_name = "azure.ai.inference"
    optional_fields = ()
    advice = {
        403: "Check the provider's `credential`. A service principal needs a role on the Foundry resource, such as "
        "`Cognitive Services User`.",
        404: "Check that `base_url` is `https://RESOURCE.services.ai.azure.com`, and that the provider's `tiers` or "
        "the agent's `model` name a deployment of that resource.",
    }

    def check_secret(self, secret: str) -> None:
        _parse_principal(secret)

    def get_default_url(self, region: str) -> None:
        return None

    def build_url(self, endpoint: Endpoint, model: str) -> str:
        return f"{strip_version(endpoint.base_url).removesuffix('/anthropic')}/anthropic/v1/messages"

    def authorize(self, endpoint: Endpoint, post: httpx2.Request) -> Authorization:
        if principal := _parse_principal(endpoint.secret):
            return tokens.authorize(endpoint, partial(_fetch_token, principal))
        return Authorization({"X-Api-Key": endpoint.secret, "Api-Key": endpoint.secret}, [endpoint.secret])


def _parse_principal(secret: str) -> _ServicePrincipal | None:
    """Read what `az ad sp create-for-rbac` prints, with or without `--json-auth`. None means an API key."""
    if not secret.startswith("{"):
        return None
    require_extra("foundry", "msal")
    try:
        printed = json.loads(secret)
        names = ("appId", "password", "tenant") if "appId" in printed else ("clientId", "clientSecret", "tenantId")
        client_id, client_secret, tenant = (printed[name].strip() for name in names)
        entra_url = printed.get("activeDirectoryEndpointUrl", _ENTRA_URL).rstrip("/")
        return _ServicePrincipal(client_id, client_secret, f"{entra_url}/{tenant}")
    except MALFORMED:
        advice = "Store the resource's API key, or the JSON that `az ad sp create-for-rbac` prints."
        raise ModelError("The credential is not a whole service principal.", advice=advice) from None


def _fetch_token(principal: _ServicePrincipal, client: tokens.TokenClient) -> tuple[str, float]:
    from msal import ConfidentialClientApplication

    client.secret = principal.client_secret
    application = ConfidentialClientApplication(
        principal.client_id,
        principal.client_secret,
        principal.authority,
        http_client=client,
        instance_discovery=False,
        azure_region=False,  # Otherwise MSAL reads a region from the host's environment.
    )
    answer = application.acquire_token_for_client([_SCOPE])
    return answer["access_token"], float(answer["expires_in"])
