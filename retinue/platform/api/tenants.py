"""Routes for tenants: the operator's routes, and a tenant's own settings."""

from ipaddress import ip_network
from typing import Any

from django.conf import settings
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import ALL_BUT_RELAY, OPERATOR, Role
from retinue.core.api.serializers import Bounds, Dollars, PausableSerializer, StrictSerializer
from retinue.core.api.views import ApiView, RecordView, post_action
from retinue.core.scope import current_tenant_id
from retinue.platform import tenants
from retinue.platform.api.members import Email
from retinue.platform.models import Tenant

_AWAITS_RELEASE = "The database was restored, and nothing is sent until the operator releases the tenant."


class Network(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        try:
            return str(ip_network(super().to_internal_value(data)))
        except ValueError as error:
            raise serializers.ValidationError(f"Give a network such as 10.0.0.0/8: {error}.") from error


class OperatorTenantChangeSerializer(StrictSerializer):
    name = serializers.CharField(max_length=200)
    allowed_networks = serializers.ListField(
        child=Network(), max_length=100, required=False, help_text="Private networks that it may reach."
    )
    storage_quota_bytes = serializers.IntegerField(
        min_value=0, max_value=2**60, required=False, help_text="For every version of its files; 5 GiB by default."
    )
    max_concurrent_runs = serializers.IntegerField(
        min_value=1, max_value=10**6, required=False, help_text="That have a worker at once; 200 by default."
    )
    max_requests_per_minute = serializers.IntegerField(
        min_value=1, max_value=10**9, required=False, help_text="Of all its keys together; 6,000 by default."
    )


class OperatorTenantSerializer(OperatorTenantChangeSerializer):
    id = serializers.CharField(read_only=True)
    slug = serializers.RegexField(
        r"^[a-z0-9][a-z0-9-]{0,62}$", error_messages={"invalid": "Use up to 63 lower-case letters, digits or '-'."}
    )
    admin_email = Email(write_only=True)
    awaits_release = serializers.BooleanField(read_only=True, help_text=_AWAITS_RELEASE)
    created_at = serializers.DateTimeField(read_only=True)


class NewTenantSerializer(OperatorTenantSerializer):
    admin = serializers.CharField(help_text="The first member: a person with all four roles.")
    admin_key = serializers.CharField(required=False, help_text="Shown once.")
    invite_token = serializers.CharField(required=False, help_text="Shown once.")
    next_step = serializers.CharField(help_text="What to do next, for a person to read.")


class OperatorTenantView(RecordView[Tenant]):
    """The operator's view of tenants. It shows none of their data."""

    roles = dict.fromkeys(["list", "retrieve", "create", "partial_update", "release"], OPERATOR.roles)
    secret_fields = ["admin_key", "invite_token"]
    queryset = Tenant.objects.filter(deleted_at=None)
    serializer_class = OperatorTenantSerializer
    patch_serializer_class = OperatorTenantChangeSerializer

    @extend_schema(responses={201: NewTenantSerializer})
    def create(self, request: Request) -> Response:
        new = tenants.create_tenant(actor=self.actor, **self.body(OperatorTenantSerializer))
        next_step = (
            f"Open {settings.RETINUE_PUBLIC_URL}/console/join and give it `invite_token`. Or, with `admin_key` "
            "as your key: POST /v1/credentials {name, value: your Anthropic key}, then "
            "POST /v1/model-providers {name, credential}, then POST /v1/tenant/sample. "
            f"Every route is at {reverse('docs')}."
        )
        secrets = {"admin_key": new.admin_key, "invite_token": new.invite_token}
        return self.reply(new.tenant, 201, admin=new.admin.id, **secrets, next_step=next_step)

    def partial_update(self, request: Request, id: str) -> Response:
        tenant = self.get_object()
        changes = self.body(self.patch_serializer_class, patching=tenant)
        return self.reply(tenants.update_tenant(tenant.id, actor=self.actor, **changes))

    @post_action(None)
    def release(self, request: Request, id: str) -> Response:
        """After a restore, let it send again. Calls that were unsent at the backup may have been sent since."""
        self.body(StrictSerializer)
        return self.reply(tenants.release_tenant(self.get_object().id, actor=self.actor))


class BudgetsSerializer(Bounds):
    """Dollars for the model, by the calendar in UTC. Null takes a budget away."""

    daily_usd = Dollars(required=False, allow_null=True)
    monthly_usd = Dollars(required=False, allow_null=True)


class TenantSerializer(PausableSerializer):
    id = serializers.CharField(read_only=True)
    name = serializers.CharField(max_length=200)
    slug = serializers.CharField(read_only=True)
    allow_self_review = serializers.BooleanField(help_text="Lets a reviewer decide calls of their own runs.")
    budgets = BudgetsSerializer()
    email_notices = serializers.BooleanField(help_text="Mail people about what waits for them. On by default.")
    allow_passwords = serializers.BooleanField(help_text="Off, only an identity provider signs people in.")
    require_totp = serializers.BooleanField(help_text="Whoever signs in with a password needs an authenticator app.")
    retention_days = serializers.IntegerField(
        min_value=1, max_value=36_500, allow_null=True, help_text="A run is erased this long after it has ended."
    )
    legal_hold = serializers.BooleanField(help_text="While it is set, no run, file or tenant is erased.")
    allowed_networks = serializers.ListField(child=serializers.CharField(), read_only=True)
    storage_quota_bytes = serializers.IntegerField(read_only=True)
    stored_bytes = serializers.IntegerField(read_only=True)
    max_concurrent_runs = serializers.IntegerField(read_only=True)
    max_requests_per_minute = serializers.IntegerField(read_only=True)
    awaits_release = serializers.BooleanField(read_only=True, help_text=_AWAITS_RELEASE)
    created_at = serializers.DateTimeField(read_only=True)


class TenantView(ApiView[Tenant]):
    """The tenant that the key belongs to."""

    roles = {"retrieve": ALL_BUT_RELAY, "partial_update": {Role.ADMIN}}
    serializer_class = TenantSerializer

    def retrieve(self, request: Request) -> Response:
        return self.reply(tenants.current_tenant())

    def partial_update(self, request: Request) -> Response:
        changes = self.body(TenantSerializer, patching=tenants.current_tenant())
        return self.reply(tenants.update_tenant(current_tenant_id(), actor=self.actor, **changes))
