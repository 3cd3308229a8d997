"""The authorization-code flow with PKCE, from the opening of a link to the stored tokens.

A visit to the provider is kept, encrypted, by the browser that opened the link. It expires, and is good for one answer.
"""

import json
import secrets
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace

from authlib.common.urls import add_params_to_uri
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from django.utils.crypto import constant_time_compare

from retinue.connections import links, services
from retinue.connections.models import Connection, OAuthApp
from retinue.connections.token_requests import Issued, TokenEndpoint, TokenRequestFailed, read_error_code
from retinue.core import encryption
from retinue.core.actors import SYSTEM, Actor
from retinue.core.addresses import get_origin, parse_url
from retinue.core.errors import Conflict, Forbidden, Invalid
from retinue.core.models import one_or_none
from retinue.core.scope import current_tenant_id, database_now, tenant_scope
from retinue.platform.models import Tenant

VISIT_SECONDS = 900

_OF_VISIT, _OF_CONFIRMATION = "visit", "confirmation"  # Each kind of ciphertext is useless as the other.
_START_AGAIN = "This attempt to connect has expired, is already over, or began in another browser. Open the link again."


@dataclass(frozen=True)
class Visit:
    tenant_id: str
    connection_id: str
    number: int  # The connection's `visit_number`.
    expires: float
    redirect_uri: str
    state: str = field(repr=False)
    verifier: str = field(repr=False)
    code: str = field(default="", repr=False)


@dataclass(frozen=True)
class Opening:
    tenant_name: str
    connection: Connection
    authorize_url: str
    state: str
    cookie: str


@dataclass(frozen=True)
class Ending:
    tenant_name: str
    connection: Connection
    is_declined: bool = False
    confirm_url: str | None = None  # Where the browser goes next, if the tenant's product has to confirm the user.


def open_link(token: str, redirect_uri: str) -> Opening:
    """Begin a visit. This changes nothing, so a chat program that previews the link does not use it up."""
    problem = Forbidden("bad_link", "This link has expired or has been used. Ask for a new link.")
    if not (tenant_id := links.parse_tenant_id(token)):
        raise problem
    with tenant_scope(tenant_id):
        if not (connection := links.find_connection(token)):
            raise problem
        tenant_name = _read_tenant_name()
    app, state, verifier = connection.app, secrets.token_urlsafe(32), secrets.token_urlsafe(48)
    url = prepare_grant_uri(
        *(app.authorize_url, app.client_id, "code", redirect_uri, app.scope, state),
        code_challenge=create_s256_code_challenge(verifier),
        code_challenge_method="S256",
        resource=app.resource,
    )
    expires = time.time() + VISIT_SECONDS
    visit = Visit(tenant_id, connection.id, connection.visit_number, expires, redirect_uri, state, verifier)
    return Opening(tenant_name, connection, url, state, _seal(visit, _OF_VISIT))


def finish(cookie: str, answer: Mapping[str, str]) -> Ending:
    """Take the provider's answer, which is the callback's query. Open no transaction. Raises DomainError."""
    visit = _unseal(cookie, _OF_VISIT)
    if not (visit and constant_time_compare(visit.state, answer.get("state", ""))):
        raise Conflict("start_again", _START_AGAIN)
    with tenant_scope(visit.tenant_id):
        connection, visit = _use(visit)
        app, tenant_name = connection.app, _read_tenant_name()
        _check_issuer(app, answer.get("iss"))
        if answer.get("error") == "access_denied":
            connection.update(declined_at=database_now())
            services.record_event(connection, "declined")
            return Ending(tenant_name, connection, is_declined=True)
        if "error" in answer or not answer.get("code"):
            raise Conflict("provider_failed", f"{app.name} answered with {read_error_code(answer.get('error'))}.")
        visit = replace(visit, code=answer["code"])
        if app.confirm_url:
            url = add_params_to_uri(app.confirm_url, [("confirmation", _seal(visit, _OF_CONFIRMATION))])
            return Ending(tenant_name, connection, confirm_url=url)
        endpoint = _load_endpoint(app)
    issued = exchange(endpoint, visit)
    with tenant_scope(visit.tenant_id):
        store(visit, issued, actor=SYSTEM)
    return Ending(tenant_name, connection)


def accept_confirmation(confirmation: str, user: str) -> tuple[TokenEndpoint, Visit]:
    """Check that the user who has come back to the tenant's product is the one for whom the link was made."""
    visit = _unseal(confirmation, _OF_CONFIRMATION)
    if not visit or visit.tenant_id != current_tenant_id():
        raise Invalid("confirmation", "This confirmation is not valid, or has expired. Have the user connect again.")
    connection, visit = _use(visit)
    if connection.user != user:
        raise Forbidden("wrong_user", "The link was made for another user, so no account was connected.")
    _read_tenant_name()
    return _load_endpoint(connection.app), visit


def exchange(endpoint: TokenEndpoint, visit: Visit) -> Issued:
    try:
        return endpoint.exchange(visit.code, visit.verifier, visit.redirect_uri)
    except TokenRequestFailed as error:
        raise _make_provider_error(endpoint.app, error) from None


def store(visit: Visit, issued: Issued, *, actor: Actor) -> Connection:
    connection, _ = _use(visit)
    services.connect(connection, issued, actor=actor)
    return connection


def _use(visit: Visit) -> tuple[Connection, Visit]:
    """Lock the visit's connection, and end every copy of the visit except the one that is returned."""
    connection = one_or_none(services.query_locked().filter(pk=visit.connection_id, visit_number=visit.number))
    if not connection:
        raise Conflict("start_again", _START_AGAIN)
    connection.update(visit_number=visit.number + 1)
    return connection, replace(visit, number=connection.visit_number)


def _check_issuer(app: OAuthApp, given: str | None) -> None:
    """Refuse an answer from another provider, whose code must not go to this app's token endpoint (RFC 9207)."""
    if given is None:
        is_expected = not app.requires_iss
    elif app.issuer:
        is_expected = given == app.issuer
    else:
        origins = (get_origin(parse_url(url)) for url in (app.authorize_url, app.token_url))
        is_expected = any(f"{given}/".startswith(f"{origin}/") for origin in origins)
    if not is_expected:
        raise Forbidden("wrong_issuer", f"The answer does not name {app.name} as its issuer, so it was not used.")


def _read_tenant_name() -> str:
    """Return the name to show the user, or refuse if the tenant may not act now."""
    tenant = Tenant.objects.get()
    if tenant.deleted_at or tenant.suspended_at or tenant.awaits_release:
        raise Forbidden("unavailable", "Accounts cannot be connected at the moment. Try again later.")
    return tenant.name


def _load_endpoint(app: OAuthApp) -> TokenEndpoint:
    try:
        return TokenEndpoint.load(app)
    except TokenRequestFailed as error:
        raise _make_provider_error(app, error) from None


def _make_provider_error(app: OAuthApp, error: TokenRequestFailed) -> Conflict:
    return Conflict("provider_failed", f"{app.name} gave no token: {error} Open the link again.")


def _seal(visit: Visit, purpose: str) -> str:
    return encryption.encrypt(json.dumps(asdict(visit)), owner_id=purpose).rstrip("=")


def _unseal(sealed: str, purpose: str) -> Visit | None:
    text = sealed.isascii() and encryption.decrypt(sealed + "=" * (-len(sealed) % 4), owner_id=purpose)
    visit = Visit(**json.loads(text)) if text else None
    return visit if visit and time.time() < visit.expires else None
