"""Routes for API keys."""

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import ALL_BUT_RELAY
from retinue.core.api.filters import FlagFilter, ResourceFilters
from retinue.core.api.serializers import Moment, ResourceSerializer
from retinue.core.api.views import ResourceView, make_roles
from retinue.platform import keys
from retinue.platform.api.members import Roles
from retinue.platform.models import ApiKey


class ApiKeyChangeSerializer(ResourceSerializer):
    name = serializers.CharField(max_length=200)


class ApiKeySerializer(ApiKeyChangeSerializer):
    member = serializers.CharField(source="member_id", required=False, help_text="A service, or by default you.")
    roles = Roles(required=False, allow_null=True, help_text="Null follows the member's roles.")
    agents = serializers.ListField(
        child=serializers.CharField(),
        min_length=1,
        max_length=100,
        required=False,
        allow_null=True,
        help_text="The only agents whose runs and approvals it reaches.",
    )
    expires_at = Moment(required=False, allow_null=True)
    is_session = serializers.BooleanField(read_only=True, help_text="Made by signing in to the console.")
    last_four = serializers.CharField(read_only=True)


class NewApiKeySerializer(ApiKeySerializer):
    secret = serializers.CharField(required=False, help_text="Shown once.")


class ApiKeyFilters(ResourceFilters):
    member = django_filters.CharFilter("member_id")
    is_session = FlagFilter(help_text="`true` lists the console's sessions, in place of keys.")

    def filter_queryset(self, queryset: QuerySet[ApiKey]) -> QuerySet[ApiKey]:
        asked = self.form.cleaned_data["is_session"]
        return super().filter_queryset(queryset if asked else queryset.filter(is_session=False))


class ApiKeyView(ResourceView[ApiKey]):
    """Your own keys, or for an admin all of the tenant's. Deleting one ends it at once."""

    roles = make_roles(write=ALL_BUT_RELAY)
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
        key, secret = keys.create_key(actor=self.actor, **self.body(ApiKeySerializer))
        return self.reply(key, 201, secret=secret)
