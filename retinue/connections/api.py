"""Routes for OAuth apps and connections."""

from datetime import timedelta
from typing import Any

import django_filters
from django.conf import settings
from django_filters.rest_framework import FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.connections import code_flow, discovery, links, oauth_apps, services
from retinue.connections.models import Connection, ConnectionStatus, OAuthApp
from retinue.connections.token_requests import TOKEN_PATTERN
from retinue.core.actors import Role
from retinue.core.addresses import parse_url
from retinue.core.api.filters import IdsFilter, ReferenceFilter
from retinue.core.api.serializers import Parsed, ResourceSerializer, Seconds, StrictSerializer, Title, as_id_field
from retinue.core.api.views import NamedResourceView, ResourceView, make_roles, post_action
from retinue.core.errors import Forbidden
from retinue.core.scope import database_now
from retinue.platform import tenants
from retinue.platform.api.credentials import Origin

_DISCOVERED = ("client_id", "authorize_url", "token_url", "origins")


class UserId(serializers.CharField):
    """The tenant's own id for an end user."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=200, **options)


class WebAddress(Parsed):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=2000, **options)

    def parse(self, text: str) -> str:
        parse_url(text)
        return text


def _get_redirect_uri() -> str:
    return f"{settings.RETINUE_PUBLIC_URL}{links.CALLBACK_PATH}"


class OAuthAppSerializer(ResourceSerializer):
    name = Title(help_text="Users see this name when they connect, so name the system, such as `Gitea`.")
    client_id = serializers.RegexField(r"^[ -~]+$", max_length=500, help_text="The client id that the system gave you.")
    credential = serializers.CharField(
        source="credential_id",
        required=False,
        allow_null=True,
        help_text="The id or name of the credential that holds the client secret. A public client has none.",
    )
    authorize_url = WebAddress(
        help_text="The page on which a user grants access. Its own query is kept, such as `?access_type=offline`."
    )
    token_url = WebAddress(help_text="The URL that issues and refreshes tokens.")
    origins = serializers.ListField(
        child=Origin(max_length=300),
        min_length=1,
        max_length=20,
        help_text="The only origins that users' tokens are sent to, such as `https://git.example`.",
    )
    scope = serializers.CharField(
        max_length=2000, required=False, allow_null=True, help_text="The scopes to ask for, separated by spaces."
    )
    confirm_url = WebAddress(
        required=False,
        allow_null=True,
        help_text="A page of your own product that makes sure that a link was opened by its user. The browser arrives "
        "there with a `confirmation` parameter, and nothing is connected until you confirm it for the user who is "
        "signed in.",
    )
    connect_within_seconds = Seconds(
        required=False, help_text="How long a link lasts, and a call waits for its user. The default is one day."
    )
    secret_in = serializers.ChoiceField(
        ["header", "body"],
        required=False,
        help_text="Where a token request carries the client secret. The default is `header`.",
    )
    resource = serializers.CharField(
        max_length=2000, required=False, allow_null=True, help_text="The `resource` to ask for, as MCP servers need."
    )
    issuer = serializers.CharField(
        max_length=2000,
        required=False,
        allow_null=True,
        help_text="The `iss` that the system's answers must have, if they have one. By default, `iss` must be on the "
        "origin of `authorize_url` or `token_url`.",
    )
    requires_iss = serializers.BooleanField(required=False, help_text="True refuses an answer that has no `iss`.")
    disconnect_users = serializers.BooleanField(
        required=False,
        write_only=True,
        help_text="A new `token_url`, `client_id`, origin or scope deletes every user's tokens, so while users are "
        "connected it needs this to be true. The users are then asked to connect again.",
    )
    redirect_uri = serializers.SerializerMethodField(help_text="The redirect URI to register with the system.")

    def get_redirect_uri(self, app: OAuthApp) -> str:
        return _get_redirect_uri()


class NewOAuthAppSerializer(OAuthAppSerializer):
    """An app needs `client_id`, `authorize_url`, `token_url` and `origins`, unless it has an `mcp_url`."""

    mcp_url = WebAddress(
        required=False,
        help_text="The URL of an MCP server that requires OAuth. Retinue reads the settings that you leave out from "
        "the server. With no `client_id`, Retinue also registers a public client, if the server allows that.",
    )

    def get_fields(self) -> Any:
        fields = super().get_fields()
        del fields["disconnect_users"]
        for name in _DISCOVERED:
            fields[name].required = False
        return fields


class OAuthAppView(NamedResourceView[OAuthApp]):
    """An OAuth app is a system in which each of your users has their own account. A tool or a source with
    `"auth": {"oauth_app": NAME}` calls that system with the token of the run's `user`.
    """

    roles = make_roles(write={Role.ADMIN}, read={Role.INTEGRATOR, Role.AUDITOR})
    descriptions = {
        "destroy": "Delete an OAuth app and its connections. Returns 409 `in_use` while a tool or a source uses it.",
    }
    queryset = OAuthApp.objects.all()
    serializer_class = OAuthAppSerializer
    create_service = oauth_apps.create_app
    update_service = oauth_apps.update_app
    delete_service = oauth_apps.delete_app

    @extend_schema(request=NewOAuthAppSerializer, responses={201: OAuthAppSerializer})
    def create(self, request: Request, **_: str) -> Response:
        """Add an OAuth app. Register its `redirect_uri` with the other system."""
        mcp_url, found = self.body(NewOAuthAppSerializer).get("mcp_url"), {}
        given = {name: value for name, value in dict(request.data).items() if name != "mcp_url"}
        if mcp_url:
            tenants.require_released(tenant := tenants.current_tenant())
            networks, register_uri = tenant.networks, None if "client_id" in given else _get_redirect_uri()
            with self.outside_scope():
                found = discovery.discover(mcp_url, networks, register_uri=register_uri)
        whole = OAuthAppSerializer(data=found | given)
        whole.is_valid(raise_exception=True)
        return self.reply(oauth_apps.create_app(actor=self.actor, **whole.validated_data), 201)


def _make_token_field(help_text: str) -> serializers.RegexField:
    messages = {"invalid": "A token is printable ASCII with no spaces."}
    return serializers.RegexField(
        rf"^{TOKEN_PATTERN}$", required=False, write_only=True, error_messages=messages, help_text=help_text
    )


class ConnectionTokensSerializer(StrictSerializer):
    access_token = _make_token_field("The user's access token, if you have one. The API never returns a token.")
    refresh_token = _make_token_field("The user's refresh token. From now on, only Retinue may use this token.")
    expires_in = Seconds(
        required=False,
        write_only=True,
        help_text="The seconds until `access_token` expires. Without this, the token is used until it is refused.",
    )


class ConnectionSerializer(ConnectionTokensSerializer):
    id = serializers.CharField(read_only=True)
    app = serializers.CharField(source="app_id", help_text="The id or name of the OAuth app.")
    app_name = as_id_field("app.name")
    user = UserId(help_text="Your own id for the end user, as runs and agent keys give it.")
    status = serializers.ChoiceField(
        ConnectionStatus.values, read_only=True, help_text="`disconnected` means that the user must connect again."
    )
    disconnect_reason = serializers.CharField(
        read_only=True,
        allow_null=True,
        help_text="`revoked` if the system refused the tokens, `expired` if there was no refresh token, or "
        "`app_changed`.",
    )
    url = serializers.SerializerMethodField(
        help_text="The link for this user to open, for admins and integrators. It works until it has been used, or "
        "for the app's `connect_within_seconds`. For a connected user, only a POST with no tokens gives a link."
    )
    connected_at = serializers.DateTimeField(read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)

    def get_fields(self) -> Any:
        fields = super().get_fields()  # The tokens go last in forms and documents.
        return dict(sorted(fields.items(), key=lambda field: field[1].write_only))

    def get_url(self, connection: Connection) -> str | None:
        return _make_url(connection) if not connection.is_connected and links.are_shown(self) else None


class ConnectionConfirmationSerializer(StrictSerializer):
    confirmation = serializers.CharField(
        max_length=20_000, help_text="The `confirmation` parameter with which the browser came to your `confirm_url`."
    )
    user = UserId(help_text="The user who is signed in to your product in that browser.")


def _make_url(connection: Connection) -> str:
    return links.make_url(connection, database_now() + timedelta(seconds=connection.app.connect_within_seconds))


class ConnectionFilters(FilterSet):
    ids = IdsFilter()
    app = ReferenceFilter(OAuthApp)
    user = django_filters.CharFilter(help_text="Only the connections of this user.")
    status = django_filters.ChoiceFilter(choices=ConnectionStatus.choices, help_text="Only those with this status.")


class UserConnectionView(ResourceView[Connection]):
    """A connection holds one end user's tokens for one OAuth app. The tokens are encrypted, are never returned, and are
    redacted if a tool's response contains them.
    """

    roles = {**make_roles(write=links.ROLES, read={Role.AUDITOR}), "confirm": links.ROLES}
    descriptions = {
        "partial_update": "Replace a connection's tokens.",
        "destroy": """Delete a connection and its tokens, and end its links. The user's next call asks them to connect
            again. The grant stays at the other system until the user revokes it there.""",
    }
    secret_fields = ["url"]
    queryset = Connection.objects.select_related("app")
    serializer_class = ConnectionSerializer
    patch_serializer_class = ConnectionTokensSerializer
    filterset_class = ConnectionFilters
    update_service = services.update_connection
    delete_service = services.delete_connection

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if self.actor.agent_ids is not None and self.action != "confirm":
            detail = (
                "Every agent uses the same connections, so a key that is limited to some agents cannot manage them."
            )
            raise Forbidden("limited_key", detail)

    def create(self, request: Request, **_: str) -> Response:
        """Store a user's tokens or, if you give none, get a `url` for that user to open.

        A user has one connection to each app, so a second request is about the same connection. A connected user keeps
        their tokens until you replace them or the user opens the new link.
        """
        fields = self.body(ConnectionSerializer)
        connection = self.get_queryset().get(pk=services.create_connection(actor=self.actor, **fields).pk)
        return self.reply(connection, 201, url=_make_url(connection) if fields.keys() == {"app_id", "user"} else None)

    @post_action(ConnectionConfirmationSerializer, detail=False)
    def confirm(self, request: Request) -> Response:
        """Finish connecting a user of an app that has a `confirm_url`.

        Returns 403 `wrong_user` if the link was made for another user. Then nothing is connected.
        """
        endpoint, visit = code_flow.accept_confirmation(**self.body(ConnectionConfirmationSerializer))
        with self.outside_scope():
            issued = code_flow.exchange(endpoint, visit)
        return self.reply(code_flow.store(visit, issued, actor=self.actor))
