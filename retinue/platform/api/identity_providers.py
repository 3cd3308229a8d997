"""Routes for OpenID Connect identity providers."""

from django.conf import settings
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import Role
from retinue.core.api.serializers import ResourceSerializer, Title
from retinue.core.api.views import NamedResourceView, make_roles
from retinue.platform.models import IdentityProvider
from retinue.platform.signin import oidc
from retinue.platform.tenants import current_tenant


class IdentityProviderChangeSerializer(ResourceSerializer):
    name = Title(help_text="Shown on the sign-in page.")
    client_id = serializers.CharField(max_length=500)
    credential = serializers.CharField(source="credential_id", help_text="That holds the client's secret.")
    trusts_email = serializers.BooleanField(
        required=False,
        help_text="Take its word for an address without `email_verified`. Only if users cannot set theirs.",
    )


class IdentityProviderSerializer(IdentityProviderChangeSerializer):
    issuer = serializers.CharField(max_length=2000, help_text="Such as https://accounts.example.com.")
    redirect_uri = serializers.SerializerMethodField(help_text="To register with the provider.")

    def get_redirect_uri(self, provider: IdentityProvider) -> str:
        return f"{settings.RETINUE_PUBLIC_URL}{oidc.CALLBACK_PATH}"


class IdentityProviderView(NamedResourceView[IdentityProvider]):
    """OpenID Connect providers that sign members in to the console. Each change reads its discovery document again."""

    roles = make_roles(write={Role.ADMIN}, read={Role.AUDITOR})
    queryset = IdentityProvider.objects.all()
    serializer_class = IdentityProviderSerializer
    patch_serializer_class = IdentityProviderChangeSerializer
    delete_service = oidc.delete_provider

    def create(self, request: Request, **_: str) -> Response:
        fields = self.body(IdentityProviderSerializer)
        endpoints = self._discover(fields["issuer"])
        return self.reply(oidc.create_provider(actor=self.actor, endpoints=endpoints, **fields), 201)

    def partial_update(self, request: Request, **_: str) -> Response:
        provider = self.get_object()
        changes = self.body(IdentityProviderChangeSerializer, patching=provider)
        oidc.update_provider(provider, actor=self.actor, endpoints=self._discover(provider.issuer), **changes)
        return self.reply(provider)

    def _discover(self, issuer: str) -> dict[str, str]:
        networks = current_tenant().networks
        with self.outside_scope():
            return oidc.discover(issuer, networks)
