"""Routes for OpenID Connect identity providers."""

from django.conf import settings
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import Role
from retinue.core.api.serializers import Name, ResourceSerializer, Section, StrictSerializer, Title
from retinue.core.api.views import NamedResourceView, make_roles
from retinue.platform.models import IdentityProvider
from retinue.platform.signin import oidc
from retinue.platform.tenants import current_tenant


def _make_values_field(role: str) -> serializers.ListField:
    help_text = f"A person is {role} if the roles claim has any of these values."
    return serializers.ListField(
        child=serializers.CharField(max_length=500), max_length=100, required=False, help_text=help_text
    )


class RoleMappingSerializer(StrictSerializer):
    """The values of the roles claim that give each role. A person with none of them cannot sign in."""

    admin = _make_values_field("an admin")
    integrator = _make_values_field("an integrator")
    reviewer = _make_values_field("a reviewer")
    auditor = _make_values_field("an auditor")


class ProvisioningSerializer(Section):
    """If set, a person's first sign-in creates a member, and each later sign-in updates that member's roles and
    groups. Members whom an admin added keep their roles. Write a nested claim with dots, as in `realm_access.roles`.
    """

    roles = RoleMappingSerializer()
    required_claims = serializers.DictField(
        child=serializers.CharField(max_length=500),
        required=False,
        help_text="Claims that must have these values, such as `org_id` with the value `acme`. Set this if the "
        "provider also serves other organisations, or their people would get roles here too.",
    )
    roles_claim = serializers.CharField(max_length=500, default="roles", help_text="The claim that `roles` looks at.")
    groups_claim = serializers.CharField(
        max_length=500, default="groups", help_text="The claim that lists the person's groups."
    )
    groups = serializers.DictField(
        child=Name(),
        required=False,
        help_text="The group that each value of the groups claim stands for. If not set, each value that is a valid "
        "group name becomes a group.",
    )
    external_id_claim = serializers.CharField(
        max_length=500, default="sub", help_text="The claim that becomes a new member's `external_id`."
    )
    scope = serializers.CharField(
        max_length=1000,
        default="profile",
        help_text="The scopes to ask for besides `openid email`. Some providers need `profile groups`.",
    )


class IdentityProviderChangeSerializer(ResourceSerializer):
    name = Title(help_text="The name that is shown on the sign-in page.")
    client_id = serializers.CharField(
        max_length=500, help_text="The id of the confidential client that you registered with the provider."
    )
    credential = serializers.CharField(
        source="credential_id", help_text="The id or name of the credential that holds the client secret."
    )
    trusts_email = serializers.BooleanField(
        required=False,
        help_text="Accept an email address from this provider even without `email_verified`. Set this only if "
        "the provider's users cannot choose their own address.",
    )
    provisioning = ProvisioningSerializer(required=False, allow_null=True)


class IdentityProviderSerializer(IdentityProviderChangeSerializer):
    issuer = serializers.CharField(
        max_length=2000, help_text="The provider's issuer URL, such as `https://accounts.example.com`."
    )
    redirect_uri = serializers.SerializerMethodField(help_text="The redirect URI to register with the provider.")

    def get_redirect_uri(self, provider: IdentityProvider) -> str:
        return f"{settings.RETINUE_PUBLIC_URL}{oidc.CALLBACK_PATH}"


class IdentityProviderView(NamedResourceView[IdentityProvider]):
    """An identity provider is an OpenID Connect provider that signs members in to the console."""

    roles = make_roles(write={Role.ADMIN}, read={Role.AUDITOR})
    descriptions = {
        "destroy": """Delete an identity provider. Returns 409 if it is the last provider and `allow_passwords` is
            false.""",
    }
    queryset = IdentityProvider.objects.all()
    serializer_class = IdentityProviderSerializer
    patch_serializer_class = IdentityProviderChangeSerializer
    delete_service = oidc.delete_provider

    def create(self, request: Request, **_: str) -> Response:
        """Add an OpenID Connect provider for signing in to the console. Retinue fetches its discovery document.

        Sign-in uses the authorization code flow with PKCE, and accepts ID tokens signed with RS256, PS256 or ES256.
        At the first sign-in, the verified `email` from the ID token or the UserInfo endpoint must match a member,
        unless `provisioning` creates one. After that, the token's subject identifies the member. Disabling a person
        at the provider does not end their sessions or API keys, so remove the member too.
        """
        fields = self.body(IdentityProviderSerializer)
        endpoints = self._discover(fields["issuer"])
        return self.reply(oidc.create_provider(actor=self.actor, endpoints=endpoints, **fields), 201)

    def partial_update(self, request: Request, **_: str) -> Response:
        """Update an identity provider, and fetch its discovery document again. The `issuer` cannot change."""
        provider = self.get_object()
        changes = self.body(IdentityProviderChangeSerializer, patching=provider)
        oidc.update_provider(provider, actor=self.actor, endpoints=self._discover(provider.issuer), **changes)
        return self.reply(provider)

    def _discover(self, issuer: str) -> dict[str, str]:
        networks = current_tenant().networks
        with self.outside_scope():
            return oidc.discover(issuer, networks)
