"""Routes for tenants: the operator's routes, and a tenant's own settings."""

from ipaddress import ip_network
from typing import Any

from django.conf import settings
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import OPERATOR, READING_ROLES, Role
from retinue.core.api.rotation import RotatedSerializer, RotationSerializer
from retinue.core.api.serializers import Bounds, Dollars, PausableSerializer, StrictSerializer
from retinue.core.api.views import ApiView, RecordView, post_action
from retinue.core.scope import current_tenant_id
from retinue.platform import tenants
from retinue.platform.api.members import Email
from retinue.platform.models import Tenant

_AWAITS_RELEASE = "True after a database restore. Nothing is sent until the operator releases the tenant."


class Network(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        try:
            return str(ip_network(super().to_internal_value(data)))
        except ValueError as error:
            raise serializers.ValidationError(f"Give a network such as 10.0.0.0/8: {error}.") from error


class OperatorTenantChangeSerializer(StrictSerializer):
    name = serializers.CharField(max_length=200)
    allowed_networks = serializers.ListField(
        child=Network(),
        max_length=100,
        required=False,
        help_text="Private networks that the tenant's tools, providers and webhooks may connect to, such as "
        "`10.0.0.0/8`.",
    )
    storage_quota_bytes = serializers.IntegerField(
        min_value=0,
        max_value=2**60,
        required=False,
        help_text="The maximum size of the tenant's files, including every version and runs' own files. The "
        "default is 5 GiB.",
    )
    max_concurrent_runs = serializers.IntegerField(
        min_value=1,
        max_value=10**6,
        required=False,
        help_text="How many runs workers may process at once, 200 by default. Further runs stay `queued`. Runs "
        "that are waiting do not count, and eval trials are counted separately.",
    )
    max_requests_per_minute = serializers.IntegerField(
        min_value=1,
        max_value=10**9,
        required=False,
        help_text="The request limit for all of the tenant's keys together, 6,000 by default. Further requests "
        "get 429 until the next clock minute. The console and customers' streams are each counted separately.",
    )


class OperatorTenantSerializer(OperatorTenantChangeSerializer):
    id = serializers.CharField(read_only=True)
    slug = serializers.RegexField(
        r"^[a-z0-9][a-z0-9-]{0,62}$",
        error_messages={"invalid": "Use up to 63 lower-case letters, digits or '-'."},
        help_text="The tenant's short name, such as `acme`. People enter the slug when they sign in.",
    )
    admin_email = Email(write_only=True, help_text="The email address of the tenant's first member.")
    awaits_release = serializers.BooleanField(read_only=True, help_text=_AWAITS_RELEASE)
    created_at = serializers.DateTimeField(read_only=True)


class NewTenantSerializer(OperatorTenantSerializer):
    admin = serializers.CharField(
        help_text="The id of the first member, a person with the admin, integrator, reviewer and auditor roles."
    )
    admin_key = serializers.CharField(required=False, help_text="The first member's API key. It is shown only once.")
    invite_token = serializers.CharField(
        required=False,
        help_text="The token with which the first member sets a console password. It is shown only once.",
    )
    signing_secret = serializers.CharField(
        required=False, help_text="The secret that signs the tenant's requests to HTTP tools. It is shown only once."
    )
    next_step = serializers.CharField(help_text="What to do next, for a person to read.")


class OperatorTenantView(RecordView[Tenant]):
    """The operator sees a tenant's name and limits, but none of the tenant's data."""

    roles = dict.fromkeys(["list", "retrieve", "create", "partial_update", "release"], OPERATOR.roles)
    secret_fields = ["admin_key", "invite_token", "signing_secret"]
    queryset = Tenant.objects.filter(deleted_at=None)
    serializer_class = OperatorTenantSerializer
    patch_serializer_class = OperatorTenantChangeSerializer

    @extend_schema(responses={201: NewTenantSerializer})
    def create(self, request: Request) -> Response:
        """Create a tenant and its first member. The response contains that member's API key and invite token."""
        new = tenants.create_tenant(actor=self.actor, **self.body(OperatorTenantSerializer))
        add_provider = (
            "POST /v1/credentials {name, value: your model's key}, then POST /v1/model-providers {name, credential}"
        )
        next_step = (
            f"Open {settings.RETINUE_PUBLIC_URL}/console/join and enter `invite_token`. Or use `admin_key` as your API "
            f"key, and {'' if settings.RETINUE_FAKE_MODEL else add_provider + ', then '}POST /v1/tenant/sample. "
            f"Every route is described at {reverse('docs')}."
        )
        secrets = {name: getattr(new, name) for name in self.secret_fields}
        return self.reply(new.tenant, 201, admin=new.admin.id, **secrets, next_step=next_step)

    def partial_update(self, request: Request, id: str) -> Response:
        """Update a tenant's name, limits or allowed networks."""
        tenant = self.get_object()
        changes = self.body(self.patch_serializer_class, patching=tenant)
        return self.reply(tenants.update_tenant(tenant.id, actor=self.actor, **changes))

    @post_action(None)
    def release(self, request: Request, id: str) -> Response:
        """Let a tenant send calls again after a database restore.

        Check first: a call that was unsent when the backup was taken may have been sent after the backup.
        """
        self.body(StrictSerializer)
        return self.reply(tenants.release_tenant(self.get_object().id, actor=self.actor))


class BudgetsSerializer(Bounds):
    """Limits on model spending across all runs, in US dollars. A run that stops on a budget has to be resumed, even
    after the budget is raised. Null removes a budget.
    """

    daily_usd = Dollars(required=False, allow_null=True, help_text="The maximum spending in one calendar day, in UTC.")
    monthly_usd = Dollars(
        required=False, allow_null=True, help_text="The maximum spending in one calendar month, in UTC."
    )


class TenantSerializer(PausableSerializer):
    id = serializers.CharField(read_only=True)
    name = serializers.CharField(max_length=200)
    slug = serializers.CharField(
        read_only=True, help_text="The tenant's short name. People enter the slug when they sign in."
    )
    allow_self_review = serializers.BooleanField(
        help_text="If true, a reviewer may decide a `review` in a run that they started or steered, or that was "
        "started for them."
    )
    budgets = BudgetsSerializer()
    email_notices = serializers.BooleanField(
        help_text="If true (the default), people get an email when an inbox item waits for them. The operator "
        "must have set `RETINUE_EMAIL_URL`."
    )
    allow_passwords = serializers.BooleanField(
        help_text="If false, people can sign in to the console only through an identity provider. API keys still work."
    )
    require_totp = serializers.BooleanField(
        help_text="If true, everyone who signs in with a password must set up an authenticator app."
    )
    retention_days = serializers.IntegerField(
        min_value=1,
        max_value=36_500,
        allow_null=True,
        help_text="A run is erased this many days after it ends. If not set, runs are kept. A thread, fork or "
        "run tree is kept until its youngest run is due. A run is also kept while it has a legal hold, an unknown "
        "outcome in the inbox, or a schedule that it created.",
    )
    legal_hold = serializers.BooleanField(
        help_text="While true, no run or file can be erased, and the tenant cannot be deleted."
    )
    allowed_networks = serializers.ListField(
        child=serializers.CharField(),
        read_only=True,
        help_text="The private networks that the operator lets this tenant connect to.",
    )
    storage_quota_bytes = serializers.IntegerField(
        read_only=True, help_text="The maximum size of the tenant's files. The operator sets this limit."
    )
    stored_bytes = serializers.IntegerField(
        read_only=True, help_text="The size of the tenant's files, including every version and runs' own files."
    )
    max_concurrent_runs = serializers.IntegerField(
        read_only=True, help_text="How many runs workers may process at once. The operator sets this limit."
    )
    max_requests_per_minute = serializers.IntegerField(
        read_only=True,
        help_text="The request limit for all of the tenant's keys together. The operator sets this limit.",
    )
    awaits_release = serializers.BooleanField(read_only=True, help_text=_AWAITS_RELEASE)
    created_at = serializers.DateTimeField(read_only=True)


class TenantView(ApiView[Tenant]):
    """The tenant that the key belongs to."""

    roles = {"retrieve": READING_ROLES, "partial_update": {Role.ADMIN}, "rotate_secret": {Role.ADMIN}}
    secret_fields = ["secret"]
    serializer_class = TenantSerializer

    def retrieve(self, request: Request) -> Response:
        """Get the settings and limits of the tenant that the API key belongs to."""
        return self.reply(tenants.current_tenant())

    def partial_update(self, request: Request) -> Response:
        """Update the settings of the tenant that the API key belongs to."""
        changes = self.body(TenantSerializer, patching=tenants.current_tenant())
        return self.reply(tenants.update_tenant(current_tenant_id(), actor=self.actor, **changes))

    @extend_schema(request=RotationSerializer, responses=RotatedSerializer)
    def rotate_secret(self, request: Request) -> Response:
        """Create a new secret for signing the tenant's requests to HTTP tools.

        A tool checks the `Retinue-Signature` header with this secret. During the overlap, each request has a signature
        for each secret.
        """
        rotated = tenants.rotate_secret(actor=self.actor, **self.body(RotationSerializer))
        return Response(RotatedSerializer(rotated).data)
