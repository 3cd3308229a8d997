"""Routes for a tenant's own settings."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.rotation import RotatedSerializer, RotationSerializer
from retinue.core.api.serializers import Bounds, Dollars, PausableSerializer
from retinue.core.api.views import ApiView
from retinue.core.scope import current_tenant_id
from retinue.platform import tenants
from retinue.platform.api.operator import AWAITS_RELEASE
from retinue.platform.api.operator_providers import SpendingCeilingSerializer
from retinue.platform.models import Tenant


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
    spending_ceiling = SpendingCeilingSerializer(read_only=True)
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
    awaits_release = serializers.BooleanField(read_only=True, help_text=AWAITS_RELEASE)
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
