"""Signs members in through a tenant's OpenID Connect provider, by the code flow with PKCE."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import OAuth2Client
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry

from retinue.audit import services as audit
from retinue.core import jsontext, outbound
from retinue.core.actors import Actor
from retinue.core.addresses import Networks, parse_url
from retinue.core.errors import Conflict, Forbidden, Invalid
from retinue.core.models import LIVE
from retinue.core.scope import tenant_scope
from retinue.platform import credentials
from retinue.platform.models import IdentityProvider, Member, Tenant
from retinue.platform.signin import provisioning
from retinue.platform.tenants import current_tenant

CALLBACK_PATH = "/console/sign-in/callback"

_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
_USERINFO = "userinfo_endpoint"
_SIGNATURES = JWSRegistry(algorithms=["RS256", "PS256", "ES256"], strict_check_header=False)
_BOUNDS: dict[str, Any] = {"seconds": 15, "max_bytes": 2**20}


def discover(issuer: str, networks: Networks) -> dict[str, str]:
    """Fetch the issuer's endpoints from its discovery document. Call this outside any scope."""
    try:
        with outbound.client(networks, **_BOUNDS) as client:
            url = parse_url(f"{issuer.rstrip('/')}/.well-known/openid-configuration")
            found = client.get(url).raise_for_status().json()
        if found["issuer"] != issuer:
            raise ValueError(f"it gives the issuer as {str(found['issuer'])[:200]}")
        methods = found.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        method = "client_secret_basic" if "client_secret_basic" in methods else "client_secret_post"
        names = [*_ENDPOINTS, _USERINFO] if found.get(_USERINFO) else _ENDPOINTS
        return {name: str(parse_url(found[name])) for name in names} | {"auth_method": method}
    except (httpx2.HTTPError, ValueError, LookupError, TypeError) as error:
        why = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0][:300]
        raise Invalid("issuer", f"The provider's discovery document cannot be used: {why}.") from None


def create_provider(*, actor: Actor, **fields: Any) -> IdentityProvider:
    return audit.create("identity_provider", IdentityProvider(**_bind_credential(fields, actor)), actor=actor)


def update_provider(provider: IdentityProvider, *, actor: Actor, **changes: Any) -> None:
    provider.lock()
    changes = _bind_credential({"credential_id": provider.credential_id} | changes, actor)
    audit.save_changes("identity_provider", provider, changes, actor=actor)


def delete_provider(provider: IdentityProvider, *, actor: Actor) -> None:
    tenant = Tenant.objects.select_for_update(no_key=True).get()
    audit.archive("identity_provider", provider, actor=actor)
    if not (tenant.allow_passwords or IdentityProvider.objects.filter(LIVE).exists()):
        raise Conflict("last_provider", "Allow passwords or add another provider first, or nobody could sign in.")


def begin(provider: IdentityProvider, redirect_uri: str) -> tuple[str, dict[str, str]]:
    """Return the provider's sign-in URL, and the state that the browser must bring back."""
    state, nonce, verifier = (secrets.token_urlsafe(48) for _ in range(3))
    url = prepare_grant_uri(
        provider.endpoints["authorization_endpoint"],
        provider.client_id,
        "code",
        redirect_uri,
        f"openid email {provider.provisioning['scope']}" if provider.provisioning else "openid email",
        state,
        nonce=nonce,
        code_challenge=create_s256_code_challenge(verifier),
        code_challenge_method="S256",
    )
    about = {"tenant": provider.tenant_id, "provider": provider.id, "redirect_uri": redirect_uri}
    return url, about | {"state": state, "nonce": nonce, "verifier": verifier}


def complete_sign_in(code: str, flow: dict[str, str]) -> Member:
    """Return the member whom `code` signs in, or raise Forbidden. Check `state` first. Call this outside a scope."""
    with _as_provider_error():
        with tenant_scope(flow["tenant"]):
            provider = IdentityProvider.objects.select_related("credential").get(LIVE, pk=flow["provider"])
            secret = credentials.reveal(provider.credential, provider.endpoints["token_endpoint"])
            networks = current_tenant().networks
        claims, access_token, keys = _exchange(code, provider, secret, networks, flow)
        if access_token and _needs_userinfo(claims, provider):
            claims = _add_userinfo(claims, provider, access_token, keys, networks)
    with tenant_scope(provider.tenant_id):
        member = _find_member(claims, provider)
    if provisioning.is_managed(member, provider) and not member.roles:  # The loss of the roles is committed by now.
        raise provisioning.make_no_role_error(provider)
    return member


def _exchange(
    code: str, provider: IdentityProvider, secret: str, networks: Networks, flow: dict[str, str]
) -> tuple[dict[str, Any], str | None, KeySet]:
    """Trade the code for the ID token's verified claims, an access token and the provider's public keys."""
    endpoints = provider.endpoints
    with outbound.guarded_transport(networks, reuse=False, **_BOUNDS) as transport:
        client = OAuth2Client(
            provider.client_id, secret, endpoints["auth_method"], transport=transport, trust_env=False, timeout=15
        )
        token = client.fetch_token(
            endpoints["token_endpoint"], code=code, redirect_uri=flow["redirect_uri"], code_verifier=flow["verifier"]
        )
        published = client.request("GET", endpoints["jwks_uri"], withhold_token=True).raise_for_status().json()
    keys = KeySet.import_key_set(published)
    signed = jwt.decode(token["id_token"], keys, registry=_SIGNATURES)
    expected: Any = {
        "iss": {"essential": True, "value": provider.issuer},
        "aud": {"essential": True, "value": provider.client_id},
    }
    given = {"nonce": flow["nonce"], "client_id": provider.client_id, "access_token": token.get("access_token")}
    claims = CodeIDToken(signed.claims, signed.header, expected, given)
    claims.validate(leeway=60)
    return dict(claims), token.get("access_token"), keys


def _needs_userinfo(claims: dict[str, Any], provider: IdentityProvider) -> bool:
    """Say whether to ask UserInfo. Some providers, such as Okta, leave the email or its status out of the ID token."""
    if provisioning.lacks_claims(provider, claims):
        return True
    if claims.get("email") and (provider.trusts_email or claims.get("email_verified") is not None):
        return False
    identity = jsontext.clean({provider.issuer: str(claims["sub"])})
    with tenant_scope(provider.tenant_id):
        return not Member.objects.filter(LIVE, subjects__contains=identity).exists()


def _add_userinfo(
    claims: dict[str, Any], provider: IdentityProvider, access_token: str, keys: KeySet, networks: Networks
) -> dict[str, Any]:
    # The stored endpoints may be older than the provider's UserInfo endpoint.
    if not (url := provider.endpoints.get(_USERINFO) or discover(provider.issuer, networks).get(_USERINFO)):
        return claims
    with outbound.client(networks, **_BOUNDS) as client:
        response = client.get(url, headers={"Authorization": f"Bearer {access_token}"}).raise_for_status()
    is_signed = response.headers.get("Content-Type", "").startswith("application/jwt")
    info = dict(jwt.decode(response.text.strip(), keys, registry=_SIGNATURES).claims if is_signed else response.json())
    if str(info["sub"]) != str(claims["sub"]):
        raise Forbidden("provider_failed", f"{provider.name} returned the details of a different account.")
    given = {name: info[name] for name in ("email", "email_verified") if info.get(name) is not None}
    others = {name: value for name, value in (info | claims).items() if name not in ("email", "email_verified")}
    if claims.get("email") and str(given.get("email", claims["email"])).lower() != str(claims["email"]).lower():
        return others | given  # One address's verification says nothing of another.
    return claims | others | given


def _find_member(claims: Any, provider: IdentityProvider) -> Member:
    """Find the member by email the first time, and then by subject, because an address can pass to someone else."""
    people = Member.objects.filter(LIVE, kind=Member.Kind.PERSON).select_for_update(no_key=True)
    identity, email = {provider.issuer: str(claims["sub"])}, str(claims.get("email", "")).lower()
    if jsontext.clean([identity, email]) != [identity, email]:
        raise Forbidden(
            "provider_failed", f"{provider.name} sent an account id or email with characters that cannot be stored."
        )
    if member := people.filter(subjects__contains=identity).first():
        if provisioning.is_managed(member, provider):
            provisioning.update_member(member, provider, claims)
        return member
    if not email:
        raise Forbidden("no_email", f"{provider.name} did not give your email address. Tell an admin.")
    # Amazon Cognito's UserInfo gives `email_verified` as a string.
    if not (provider.trusts_email or claims.get("email_verified") in (True, "true")):
        raise Forbidden("unverified_email", f"{provider.name} does not say that your email address is verified.")
    if provider.provisioning and not Member.objects.filter(LIVE, email=email).exists():
        return provisioning.create_member(provider, claims, email, identity)
    if (member := people.filter(email=email).exclude(subjects__has_key=provider.issuer).first()) is None:
        raise Forbidden("not_a_member", "No member of this tenant has this account. Ask an admin to add you.")
    audit.save_changes("member", member, {"subjects": member.subjects | identity}, actor=member.as_actor())
    return member


def _bind_credential(fields: dict[str, Any], actor: Actor) -> dict[str, Any]:
    token_url = fields["endpoints"]["token_endpoint"]
    credential = credentials.bind(fields["credential_id"], token_url, actor=actor, field="credential")
    return fields | {"credential_id": credential.id}


@contextmanager
def _as_provider_error() -> Iterator[None]:
    unusable = (IdentityProvider.DoesNotExist, credentials.CredentialUnusable, ValueError, LookupError, TypeError)
    try:
        yield
    except (httpx2.HTTPError, AuthlibBaseError, JoseError, Invalid, *unusable) as error:
        # Only the error's type is shown, because its message could hold the secret.
        detail = f"The provider's answer could not be used ({type(error).__name__}). Try again, or tell an admin."
        raise Forbidden("provider_failed", detail) from None
