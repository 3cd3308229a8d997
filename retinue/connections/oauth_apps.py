"""Creates, changes and deletes OAuth apps, and checks where their users' tokens may go."""

from typing import Any

from django.db.models import F

from retinue.audit import services as audit
from retinue.connections import services
from retinue.connections.models import Connection, ConnectionStatus, OAuthApp
from retinue.core.actors import Actor
from retinue.core.addresses import get_origin, parse_url
from retinue.core.errors import Conflict, Invalid
from retinue.core.models import find
from retinue.platform import credentials, tenants


def create_app(*, actor: Actor, disconnect_users: bool = False, **fields: Any) -> OAuthApp:
    return audit.create("oauth_app", OAuthApp(**_check_endpoint(fields, actor)), actor=actor)


def update_app(app: OAuthApp, *, actor: Actor, disconnect_users: bool = False, **changes: Any) -> None:
    app.lock()
    changes = _check_endpoint({"token_url": app.token_url, "credential_id": app.credential_id} | changes, actor)
    changed = audit.find_differences(app, changes).keys()
    # If the tokens followed such a change, an admin could have them sent to a server of their own.
    is_redirected = changed & {"token_url", "client_id"} or set(changes.get("origins", ())) - set(app.origins)
    # Tokens that lack the new scope would fail every call that needs it, and nothing would ask for new ones.
    is_widened = set((changes.get("scope") or "").split()) - set((app.scope or "").split())
    if is_redirected or is_widened or (disconnect_users and "scope" in changed):
        _disconnect_everyone(app, actor, is_agreed=disconnect_users)
    audit.save_changes("oauth_app", app, changes, actor=actor)


def delete_app(app: OAuthApp, *, actor: Actor) -> None:
    audit.archive("oauth_app", app, actor=actor)
    Connection.objects.filter(app=app).delete()


def bind(reference: str, url: str, *, field: str) -> OAuthApp:
    """Return the referenced app if its users' tokens may be sent to `url`, or raise Invalid."""
    app = find(OAuthApp, reference, field=field)
    app.lock()  # So that the app is not deleted meanwhile.
    if problem := explain_refusal(app, url):
        raise Invalid(field, problem)
    return app


def explain_refusal(app: OAuthApp, url: str) -> str | None:
    """Return why the app's tokens may not be sent to `url`, or None if they may."""
    if app.archived_at:
        return f"The OAuth app {app.name} was deleted."
    if (origin := get_origin(parse_url(url))) not in app.origins:
        return f"Tokens of the OAuth app {app.name} may be sent only to {', '.join(app.origins)}, and not to {origin}."
    return None


def _check_endpoint(fields: dict[str, Any], actor: Actor) -> dict[str, Any]:
    tenants.check_reachable(fields["token_url"], field="token_url")
    if not fields.get("credential_id"):
        return fields
    credential = credentials.bind(fields["credential_id"], fields["token_url"], actor=actor, field="credential")
    return fields | {"credential_id": credential.id}


def _disconnect_everyone(app: OAuthApp, actor: Actor, *, is_agreed: bool) -> None:
    # This comes first: it locks every row, and ends the visits to the provider that began under the old settings.
    Connection.objects.filter(app=app).update(visit_number=F("visit_number") + 1)
    connected = list(Connection.objects.filter(app=app, status=ConnectionStatus.CONNECTED))
    if connected and not is_agreed:
        raise Conflict(
            "users_connected",
            f"A new `token_url`, `client_id`, origin or scope would disconnect the app's users ({len(connected):,}), "
            "because they have not agreed to it. To go ahead, also set `disconnect_users` to true.",
        )
    for connection in connected:
        services.disconnect(connection, "app_changed", actor=actor)
