"""Routes for API keys."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import READING_ROLES
from retinue.core.api.filters import FlagFilter, ResourceFilters
from retinue.core.api.serializers import JSONObject, Moment, ResourceSerializer
from retinue.core.api.views import ResourceView, make_roles
from retinue.platform import keys
from retinue.platform.api.members import Roles
from retinue.platform.models import ApiKey

_OF_AN_AGENT_KEY: dict[str, Any] = {"read_only": True, "allow_null": True, "help_text": "As given for an agent's key."}


class ApiKeyChangeSerializer(ResourceSerializer):
    name = serializers.CharField(max_length=200)


class ApiKeySerializer(ApiKeyChangeSerializer):
    member = serializers.CharField(
        source="member_id",
        required=False,
        help_text="The id of the member who owns the key. The default is you. An admin can also name a service, "
        "but never another person.",
    )
    roles = Roles(
        required=False,
        allow_null=True,
        help_text="The roles that the key is limited to. If you leave this out, your own key gets the roles of "
        "the key that creates it. A service's key then has no roles of its own, and follows the service's.",
    )
    agents = serializers.ListField(
        child=serializers.CharField(),
        min_length=1,
        max_length=100,
        required=False,
        allow_null=True,
        help_text="The ids or names of the only agents whose runs and approvals the key can access. Such a key "
        "can have only the `integrator`, `reviewer` and `relay` roles. If not set, every agent is allowed.",
    )
    tools = serializers.ListField(
        child=serializers.CharField(),
        min_length=1,
        max_length=100,
        required=False,
        allow_null=True,
        help_text="The ids or names of the only `client` tools whose calls the key can claim. Such a key can have "
        "only the `tool_runner` role. If not set, every tool is allowed.",
    )
    agent = serializers.CharField(
        source="agent_id",
        read_only=True,
        allow_null=True,
        help_text="For an agent's key, the agent that the key acts as.",
    )
    user = serializers.CharField(source="session_settings.user", **_OF_AN_AGENT_KEY)
    input = serializers.CharField(source="session_settings.input", **_OF_AN_AGENT_KEY)
    context: Any = JSONObject(source="session_settings.context", **_OF_AN_AGENT_KEY)
    expires_at = Moment(
        required=False,
        allow_null=True,
        help_text="When the key stops working. If not set, it never does. Your own key cannot outlast the key that "
        "creates it.",
    )
    is_session = serializers.BooleanField(
        read_only=True, help_text="True for a console session, which lasts 12 hours and works only in the console."
    )
    last_four = serializers.CharField(read_only=True, help_text="The last four characters of the secret.")


class NewApiKeySerializer(ApiKeySerializer):
    secret = serializers.CharField(required=False, help_text="The API key itself. It is shown only once.")


class ApiKeyFilters(ResourceFilters):
    member = django_filters.CharFilter("member_id", help_text="Only keys of the member with this id.")
    agent = django_filters.CharFilter("agent_id", help_text="Only keys that act as the agent with this id.")
    is_session = FlagFilter(help_text="`true` lists console sessions instead of API keys.")

    def filter_queryset(self, queryset: QuerySet[ApiKey]) -> QuerySet[ApiKey]:
        asked = self.form.cleaned_data["is_session"]
        return super().filter_queryset(queryset if asked else queryset.filter(is_session=False))


class ApiKeyView(ResourceView[ApiKey]):
    """An admin sees all of the tenant's keys, and other members see their own. A key that is limited in roles,
    agents or time, and is not an admin's, sees only itself and the agent keys that it could have created.
    """

    roles = make_roles(write=READING_ROLES)
    descriptions = {
        "partial_update": "Rename an API key.",
        "destroy": """Revoke an API key or a console session at once, along with its open streams and stream tokens.
            Revoking an agent's key also cancels its sessions, with their calls that have not been sent.
            Returns 409 if this is the tenant's last admin key without an expiry.""",
    }
    secret_fields = ["secret"]
    queryset = ApiKey.objects.none()
    serializer_class = ApiKeySerializer
    patch_serializer_class = ApiKeyChangeSerializer
    filterset_class = ApiKeyFilters
    update_service = keys.rename_key
    delete_service = keys.revoke_key

    def get_queryset(self) -> QuerySet[ApiKey]:
        return keys.find_visible_keys(self.actor)

    @extend_schema(responses={201: NewApiKeySerializer})
    def create(self, request: Request, **_: str) -> Response:
        """Create an API key for yourself or, as an admin, for a service.

        A service's keys keep working when a person's password is reset, so give programs a service's key.
        """
        key, secret = keys.create_key(actor=self.actor, **self.body(ApiKeySerializer))
        return self.reply(key, 201, secret=secret)
