"""Models for OAuth apps, and for each end user's connection to one."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from retinue.core.constraints import make_name_constraint
from retinue.core.fields import IdField, TenantKey
from retinue.core.models import Resource, Timestamped
from retinue.platform.models import Credential


class OAuthApp(Resource):
    """Retinue's registration with a system in which each end user has an account."""

    recorded = (
        *("name", "client_id", "credential_id", "secret_in", "authorize_url", "token_url", "origins", "scope"),
        *("resource", "issuer", "requires_iss", "confirm_url", "connect_within_seconds"),
    )

    id = IdField("oapp", primary_key=True)
    name = models.TextField()
    client_id = models.TextField()
    credential = TenantKey(Credential, null=True)  # The client secret. A public client has none.
    secret_in = models.TextField(default="header")
    authorize_url = models.TextField()
    token_url = models.TextField()
    origins = ArrayField(models.TextField())  # Where users' access tokens may be sent.
    scope = models.TextField(null=True, default=None)
    resource = models.TextField(null=True, default=None)
    issuer = models.TextField(null=True, default=None)
    requires_iss = models.BooleanField(default=False)
    confirm_url = models.TextField(null=True, default=None)
    connect_within_seconds = models.PositiveIntegerField(default=86_400)

    class Meta:
        verbose_name = "OAuth app"
        constraints = [make_name_constraint("An OAuth app", name="one_oauth_app_a_name")]


class ConnectionStatus(models.TextChoices):
    NOT_CONNECTED = "not_connected"
    CONNECTED = "connected"
    DISCONNECTED = "disconnected"  # The user was connected, and must connect again.


class Connection(Timestamped):
    """One end user's grant to one app. Deleting a connection removes the row, and with it the user's id."""

    recorded = ("app_id",)  # The user's id is left out, because these events cannot be erased.

    id = IdField("conn", primary_key=True)
    app = TenantKey(OAuthApp)
    user = models.TextField()
    status = models.TextField(choices=ConnectionStatus, default=ConnectionStatus.NOT_CONNECTED)
    disconnect_reason = models.TextField(null=True)
    connected_at = models.DateTimeField(null=True)
    declined_at = models.DateTimeField(null=True)  # When the user last said no at the provider.

    ciphertext = models.TextField(default="")  # `Tokens` as JSON, while the user is connected.
    version = models.PositiveIntegerField(default=0)  # Counts the changes of the tokens.
    expires_at = models.DateTimeField(null=True)  # Of the access token.
    refresh_at = models.DateTimeField(null=True)
    refreshing_until = models.DateTimeField(null=True)  # The lease of the one process that may refresh the tokens.

    # Nothing is stored for a link or a visit to the provider. Each holds one of these numbers, and ends when it grows.
    link_number = models.PositiveIntegerField(default=0)
    visit_number = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["app", "user"], name="one_connection_a_user")]

    @property
    def is_connected(self) -> bool:
        return self.status == ConnectionStatus.CONNECTED
